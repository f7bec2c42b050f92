"""Kinds from repeats: accuracy on real censuses and in simulation, and speed."""

import shutil
import statistics
import subprocess
import sys
import tempfile
from itertools import groupby
from pathlib import Path

import duckdb
import numpy as np

import headcount as hc
from _censuses import census_samples, log, random_ids, stored_samples
from harness import DATA, command, duration, seconds, show, show_speedup

LEVELS = [0.025, 0.5, 0.975]
ROWS = 20_000_000
ABUNDANCES = {
    "equal": lambda rng, n: np.ones(n),
    "gamma": lambda rng, n: rng.gamma(1, size=n),
    "log-normal": lambda rng, n: rng.lognormal(0, 1.5, n),
    "Zipf": lambda rng, n: 1 / np.arange(1, n + 1),
    "Weibull, which the model lacks": lambda rng, n: rng.weibull(0.7, n),
    "log-logistic, which it lacks": lambda rng, n: np.exp(rng.logistic(0, 0.7, n)),
    "three classes, which it lacks": lambda rng, n: rng.choice([1.0, 4.0, 20.0], n),
}
# Each prints its time for every sample, with 95% intervals at ten times the sample.
PEERS = {
    "iNEXT": "estimateD(counts, q=0, base='size', level=10 * sum(counts))",
    "preseqR": "{fit <- preseqR.rSAC.bootstrap(table); fit$lb(10); fit$ub(10)}",
}
R_TIMER = """
library({peer})
for (line in readLines("stdin")) {{
  table <- matrix(as.numeric(strsplit(line, " ")[[1]]), ncol=2)
  counts <- rep(table[, 1], table[, 2])
  cat(system.time({call})[["elapsed"]], "\\n")
}}
"""
PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak if sys.platform == "darwin" else 1024 * peak)
"""


def scores(answers):
    """Return the error, the share held, the width and the interval score of (answer, truth)s."""
    low, median, high = np.log([answer.ppf(LEVELS) / int(truth) for answer, truth in answers]).T
    outside = np.maximum(low, 0) + np.maximum(-high, 0)
    width = high - low
    return (
        abs(median).mean(),
        np.mean(outside == 0),
        np.exp(np.median(width)),
        np.mean(width + 40 * outside),
    )


def evidence(case):
    return hc.Repeats.from_frequencies(case.frequencies, fraction=case.fraction)


def censuses(cases):
    samples = [(hc.Repeats.from_frequencies(case.frequencies), case) for case in cases]
    for times, most in (2, 0.03), (5, 0.065), (10, 0.10):
        error, held, width, _ = scores(
            (each.extrapolate(times), case.later[times])
            for each, case in samples
            if times in case.later
        )
        show(
            f"Kinds at {times} times the sample",
            f"error {error:.3f}, holds {held:.0%}, width {width:.2f}",
            f"{most}, 90%, 1.8",
            error <= most and held >= 0.9 and width <= 1.8,
        )
    error, held, width, _ = scores((hc.estimate(evidence(case)), case.total) for case in cases)
    figure = f"error {error:.3f}, holds {held:.0%}, width {width:.2f}"
    show(
        "Kinds in the census, given the fraction",
        figure,
        "0.15, 88%",
        error <= 0.15 and held >= 0.88,
    )
    error, held, _, score = scores((hc.estimate(each), case.total) for each, case in samples)
    figure = f"score {score:.2f}, error {error:.2f}, holds {held:.0%}"
    show("The same, without the fraction", figure, "4.0", score <= 4)


def show_held(name, samples):
    """Show how the 90% intervals do, for pairs of a sample and its true total."""
    low, high, fits = np.transpose(
        [(*np.divide(hc.estimate(each).interval(), n), each.fit.check.fits) for each, n in samples]
    )
    held = np.mean((low <= 1) & (high >= 1))
    figure = f"holds {held:.0%}, width {np.median(high / low):.2f}, misfit {1 - fits.mean():.0%}"
    show(name, figure, "85%", held >= 0.85)


def more_censuses(runs=20):
    cases = census_samples(np.random.default_rng(1), runs)
    for name, own in groupby(cases, lambda case: case.population):
        show_held(f"Given the fraction: {name}", [(evidence(case), case.total) for case in own])


def known_totals():
    for name, counts, truth in [
        ("Taxis", {1: 142, 2: 81, 3: 49, 4: 7, 5: 3, 6: 1}, 420),
        ("Rabbits", {1: 43, 2: 16, 3: 8, 4: 6, 6: 2, 7: 1}, 135),
    ]:
        total = hc.estimate(hc.Repeats.from_frequencies(counts))
        low, high = total.interval()
        show(name, f"{total.median()} ({low} to {high})", f"holds {truth}", low <= truth <= high)


def simulations(runs=60):
    rng = np.random.default_rng(1)

    def sample(abundances):
        weights = abundances(rng, kinds := round(10 ** rng.uniform(2, 4)))
        draws = round(kinds * 10 ** rng.uniform(-0.3, 0.7))
        return hc.Repeats(rng.multinomial(draws, weights / weights.sum())), kinds

    def incidence():
        chances = rng.beta(1.5, 6, kinds := rng.integers(30, 300))
        return hc.Repeats.from_incidence(rng.random((rng.integers(3, 20), kinds)) < chances), kinds

    for name, abundances in ABUNDANCES.items():
        show_held(f"Simulated totals: {name}", [sample(abundances) for _ in range(runs)])
    show_held("Presence in 3 to 19 units", [incidence() for _ in range(runs)])
    for name, cases in {
        "200 draws from 1,000 equal kinds": [random_ids(rng, 1000, 200) for _ in range(5 * runs)],
        "1% of a log of 50,000 users": [log(rng, 50_000, 8, 0.01) for _ in range(2 * runs)],
        "The same, 50 being bots": [log(rng, 49_950, 8, 0.01, 50) for _ in range(2 * runs)],
    }.items():
        show_held(name, [(evidence(case), case.total) for case in cases])


def fit_speed(samples):
    def job(counts):
        return lambda: hc.Repeats.from_frequencies(counts).extrapolate(10).ppf(LEVELS)

    ours = statistics.median(seconds(*(job(each) for each in samples)))
    show("A fit with its extrapolation", duration(ours), "10 ms", ours <= 0.01)
    lines = "".join(" ".join(map(str, [*each, *each.values()])) + "\n" for each in samples)
    for peer, call in PEERS.items():
        if (
            not shutil.which("Rscript")
            or subprocess.run(["Rscript", "-e", f"library({peer})"], capture_output=True).returncode
        ):
            show(f"Against {peer}", "skipped: it needs Rscript with that package")
            continue
        script = R_TIMER.format(peer=peer, call=call)
        done = subprocess.run(
            ["Rscript", "-e", script], input=lines, text=True, capture_output=True, check=True
        )
        show_speedup(
            f"Against {peer}", ours, statistics.median(map(float, done.stdout.split())), 10
        )


def command_speed(folder):
    users = f"SELECT 'u' || (hash(i) % (1 + hash(i + 1) % 8000000)) AS user FROM range({ROWS}) t(i)"
    path = folder / "log.csv"
    duckdb.sql("SET enable_progress_bar = false")
    duckdb.sql(f"COPY ({users}) TO '{path}'")
    query = f"SELECT n, count(*) FROM (SELECT count(*) n FROM '{path}' GROUP BY user) GROUP BY n"
    bare = command(sys.executable, "-c", f"import duckdb; duckdb.sql({query!r}).fetchall()")
    arguments = [sys.executable, "-m", "headcount", "repeats", path, "--fraction", "1%"]
    ours, peaks = command(sys.executable, "-c", PEAK_MEMORY, *arguments), []
    mine, theirs = seconds(lambda: peaks.append(int(ours().stdout)), bare, rounds=2)
    figure = f"{mine / theirs:.2f}x ({duration(mine)} against {duration(theirs)})"
    show("The command on 20 million rows, over DuckDB's group-by", figure, "2x", mine <= 2 * theirs)
    show("Peak memory for those rows", f"{max(peaks) / 1e9:.2f} GB", "2 GB", max(peaks) < 2e9)


def main():
    if (DATA / "repeats_samples.csv").exists():
        censuses(cases := list(stored_samples()))
        more_censuses()
        fit_speed([case.frequencies for case in cases[::62]])
    known_totals()
    simulations()
    with tempfile.TemporaryDirectory() as folder:
        command_speed(Path(folder))
