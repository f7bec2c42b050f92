"""Every feature, through Python and the command line, on small, large and ten times large input."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from scipy import stats

import headcount as hc
from harness import command, duration, seconds, show

HEADCOUNT = Path(sys.executable).with_name("headcount")
rng = np.random.default_rng(0)


def serials(rows):
    return {"serial": [f"INV-{n:09d}" for n in rng.integers(1, 40 * rows, rows)]}


def groups(rows):
    shop = np.arange(rows) // 4
    sizes = rng.lognormal(7 + shop / rows, 0.3)[shop * 4]
    return {"shop": shop, "serial": np.ceil(sizes * rng.random(rows)).astype(int)}


def messy_groups(rows):
    """Each shop starts late, and has a typo and a remark now and then."""
    table = groups(rows)
    numbers = table["serial"] + rng.integers(1, 50, rows)[table["shop"] * 4] * 10_000
    numbers *= np.where(rng.random(rows) < 0.02, 10, 1)
    remarks = np.where(rng.random(rows) < 0.05, " (boxed)", "")
    return table | {"serial": np.char.add(numbers.astype(str), remarks)}


def receipts(rows):
    seconds_in = np.sort(rng.integers(0, 3 * 365 * 86_400, rows))
    orders = rng.poisson(np.diff(seconds_in, prepend=0) * (1 + seconds_in / 5e7)).cumsum()
    dates = (np.datetime64("2021-01-01T00:00:00") + seconds_in.astype("m8[s]")).astype(str)
    return {"order": orders + np.arange(rows), "date": dates}


def histories(rows):
    caught = rng.random((rows, 6)) < rng.beta(2, 4, (rows, 1))
    return {f"day{day}": caught[caught.any(axis=1), day].astype(int) for day in range(6)}


def trials(rows):
    tried = rng.integers(10, 500, rows)
    return {"successes": rng.binomial(tried, rng.beta(3, 20, rows)), "trials": tried}


def vocabulary(rows):
    return {"word": [f"w{rank}" for rank in rng.zipf(1.5, rows)]}


def register(rows):
    model = rng.integers(1, 5, rows)
    numbers = rng.integers(1, 40 * rows, rows) // model + 1
    prefixes = rng.choice(list("ABC"), rows)
    return {
        "model": model,
        "serial": [f"{p}{n:08d}" for p, n in zip(prefixes, numbers, strict=True)],
    }


FILES = {
    "One series": (
        serials,
        (100, 10**5),
        lambda path: hc.estimate(hc.Serials.from_file(path)),
        "serials {}",
    ),
    "Groups, with the total": (
        groups,
        (100, 10**5),
        lambda path: hc.estimate_groups(path, by="shop"),
        "serials {} --by shop",
    ),
    "Messy groups": (
        messy_groups,
        (100, 4000),
        lambda path: hc.estimate_groups(path, by="shop"),
        "serials {} --by shop",
    ),
    "Groups along a trend": (
        groups,
        (100, 10**4),
        lambda path: hc.estimate_groups(path, trend="shop"),
        "serials {} --trend shop",
    ),
    "Groups, log-normal prior": (
        groups,
        (100, 10**4),
        lambda path: hc.estimate_groups(path, by="shop", prior=hc.LogNormal.between(200, 5000)),
        "serials {} --by shop --prior between:200:5000",
    ),
    "A register with subtotals": (
        register,
        (100, 10**4),
        lambda path: hc.estimate_groups(path, by="model"),
        "serials {} --by model",
    ),
    "Repeats": (
        vocabulary,
        (100, 10**5),
        lambda path: hc.estimate(hc.Repeats.from_file(path)),
        "repeats {}",
    ),
    "Rate": (receipts, (100, 10**4), hc.rate, "rate {}"),
    "Recapture histories": (
        histories,
        (100, 10**4),
        lambda path: hc.estimate(hc.Recaptures(path)),
        "recapture {}",
    ),
    "Pooled proportions": (trials, (100, 10**4), hc.proportion_groups, "proportion {}"),
}


def trains():
    return hc.estimate([30, 60, 90])


SINGLE = {
    "Sensitivity": (lambda: hc.sensitivity([30, 60, 90]).columns, "serials 30 60 90"),
    "A stray": (lambda: hc.estimate([19, 40, 42, 60, 504]).interval(), "serials 19 40 42 60 504"),
    "Shortest interval": (lambda: trains().interval(0.9, "hdi"), "serials 30 60 90 --interval hdi"),
    "Unequal costs": (lambda: trains().decide(too_low=19), "serials 30 60 90 --costs 1:19"),
    "A loss function": (lambda: trains().decide(lambda guess, n: abs(guess - n) / n), None),
    "A SciPy prior": (lambda: hc.estimate([203], prior=stats.geom(0.01)).mean(), None),
    "A million draws": (lambda: trains().sample(10**6, rng=0), None),
    "A transformation": (lambda: hc.Beta(4, 8).transform(np.log).summary(), None),
    "Classical and Pareto": (
        lambda: (hc.classical([30, 60, 90]), hc.approximate([30, 60, 90]).distance),
        None,
    ),
    "Proportion": (lambda: hc.proportion(140, 250).interval(), "proportion 140 250"),
    "Two catches": (
        lambda: hc.estimate(hc.Recaptures.from_counts(23, 19, 4)).interval(),
        "recapture 23 19 4",
    ),
    "Removals": (lambda: hc.estimate(hc.Removals([180, 115, 94])).interval(), "removal 180 115 94"),
    "Probes": (lambda: hc.estimate(hc.Probes(12, 10**6, 2**64)).interval(), "probes 12 1e6 2^64"),
    "Plan for serials": (lambda: hc.plan(0.2), "plan --width 20%"),
    "Plan for recaptures": (
        lambda: hc.plan(0.5, using="recaptures", about=2000),
        "plan --width 50% --using recaptures --about 2000",
    ),
}


def both(name, call, words, rounds=2):
    """Show the time in Python, beside that of the whole command."""
    jobs = [call, command(HEADCOUNT, *words.split())] if words else [call]
    times = seconds(*jobs, rounds=rounds)
    show(name, " in Python, ".join(map(duration, times)) + " as a command" * bool(words))


def from_files(name, make, sizes, answer, words, path):
    small, large = sizes
    pl.DataFrame(make(small)).write_csv(path)
    jobs = (command(HEADCOUNT, *each.split()) for each in (words.format(path), "serials 30 60 90"))
    python, ours, least = seconds(lambda: answer(path).summary(), *jobs, rounds=3)
    figure = f"{duration(python)} in Python, {duration(ours)}: {ours / least:.1f}x"
    show(f"{name}, {small} rows", figure, "1.5x three serials", ours <= 1.5 * least)
    times = []
    for rows in (large, 10 * large):
        pl.DataFrame(make(rows)).write_csv(path)
        times += seconds(command(HEADCOUNT, *words.format(path).split()), rounds=1)
    figure = f"{duration(times[0])}, {duration(times[1])}: {times[1] / times[0]:.1f}x"
    show(f"{name}, {large:,} rows and ten times that", figure, "12x", times[1] <= 12 * times[0])


def main():
    for name, (call, words) in SINGLE.items():
        both(name, call, words)
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "report.html")
        both("Report", lambda: trains().report(page), f"serials 30 60 90 --report {page}")
        for name, job in FILES.items():
            from_files(name, *job, Path(folder, "data.csv"))
