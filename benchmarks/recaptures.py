"""Recaptures, removals, probes and plans: accuracy, coverage on real and simulated data, speed."""

import csv
import sys
from collections import Counter, defaultdict
from itertools import combinations

import mpmath as mp
import numpy as np
from scipy import special, stats

import harness
import headcount as hc

EQUAL = {"equal_catchability": True}
STUDIES = [(200, 5, 0.25), (400, 8, 0.15), (400, 6, 0.3), (300, 4, 0.35)]
SMALL_STUDIES = [(100, 4, 0.25), (200, 5, 0.2), (300, 3, 0.3)]
STREAMS = [(100, 3, 0.5), (300, 3, 0.3), (500, 5, 0.3), (1000, 7, 0.15), (3000, 4, 0.4)]
"""Population, occasions and typical chance of capture."""
CATCHABILITY = {
    "equal": lambda rng, size, p: np.full(size, special.logit(p)),
    "logit-normal, sd 1": lambda rng, size, p: rng.normal(special.logit(p), 1, size),
    "beta(2, b)": lambda rng, size, p: special.logit(rng.beta(2, 2 / p - 2, size)),
    "two classes, 1 to 3": lambda rng, size, p: special.logit(p * rng.choice([0.5, 1.5], size)),
}


def accuracy():
    bears = hc.Recaptures.from_counts(23, 19, 4, **EQUAL)
    n = hc.estimate(bears, prior=hc.Uniform(lower=50, upper=500))
    found = n.mode(), round(n.mean(), 9), *n.interval()
    expected = 109, 173.798806271, 77, 363
    harness.show("Think Bayes: mode, mean, interval", str(found), "the book's", found == expected)

    size, sample, both = 10**12, 10**7, 100
    with mp.workdps(60):
        ways = mp.binomial(sample, both) * mp.binomial(size - sample, sample - both)
        exact = float(mp.log(ways / mp.binomial(size, sample)))
    ours = (
        hc.Recaptures.from_counts(sample, sample, both, **EQUAL)
        .log_likelihood(np.array([1e12]))
        .item()
    )
    theirs = stats.hypergeom.logpmf(both, size, sample, sample)
    figure = f"{abs(ours - exact):.0e} (SciPy {abs(theirs - exact):.0e})"
    harness.show("Error of the likelihood at 1e12", figure, "1e-9", abs(ours - exact) < 1e-9)


def judge(cases, prob=0.9):
    """Return, for pairs of evidence and truth: held, log error, log width and interval score."""
    rows = []
    for evidence, truth in cases:
        if bound := evidence.bound(prob):
            rows.append((bound.low <= truth, np.nan, np.inf, np.nan))
            continue
        n = hc.estimate(evidence)
        low, high = np.log(np.divide(tuple(n.interval(prob)), truth))
        outside = max(low, -high, 0)
        error = abs(np.log(n.median() / truth))
        rows.append((not outside, error, high - low, high - low + 2 / (1 - prob) * outside))
    return np.array(rows).T


def show_coverage(name, cases, least):
    held, _, width, _ = judge(cases)
    figure = f"{held.mean():.1%} of {held.size}, high / low {np.exp(np.median(width)):.2f}"
    harness.show(f"90% coverage, {name}", figure, f"{least:.0%}", held.mean() >= least)


def real_lists():
    tables = defaultdict(dict)
    with (harness.DATA / "lists_known_totals.csv").open() as file:
        for row in csv.DictReader(file):
            tables[row["case"], int(row["truth"])][row["history"]] = int(row["count"])
    held, error, width, score = judge(((hc.Recaptures(t), n) for (_, n), t in tables.items()), 0.95)
    harness.show("31 tables, 95%: held", f"{held.sum():.0f}", "28", held.sum() >= 28)
    for name, figure, most in [
        ("mean log error", error.mean(), 0.29),
        ("median high / low", np.exp(np.median(width)), 2.3),
        ("interval score", score.mean(), 2.4),
    ]:
        harness.show(f"31 tables, 95%: {name}", f"{figure:.2f}", f"{most}", figure <= most)

    pairs = []
    for (_, truth), table in tables.items():
        for first, second in combinations(range(len(next(iter(table)))), 2):
            pair = Counter()
            for history, count in table.items():
                pair[history[first] + history[second]] += count
            pairs += [(hc.Recaptures(pair), truth)] if pair["11"] >= 3 else []
    held, _, width, _ = judge(pairs)
    harness.show("Their pairs, 90%: held", f"{held.mean():.0%}", "80%", held.mean() >= 0.8)
    harness.show("Their pairs: mean log width", f"{width.mean():.2f}", "1.5", width.mean() <= 1.5)
    return tables


def real_data():
    tables = real_lists()
    studies = [
        ("Kosovo", hc.Recaptures, tables["kosovo", 9790], 9790),
        ("Hepatitis A", hc.Recaptures, tables["hepatitis_a", 545], 545),
        ("Taxis", hc.Recaptures, harness.DATA / "recapture_taxicabs.csv", 420),
        ("Rabbits", hc.Recaptures, harness.DATA / "recapture_cottontails.csv", 135),
        ("Darters", hc.Removals.from_file, harness.DATA / "removal_darters.csv", 1151),
        ("Golf tees, truth 250", hc.Recaptures, harness.DATA / "recapture_golftees.csv", None),
        ("Hares", hc.Recaptures, harness.DATA / "recapture_hares.csv", None),
        ("Sunfish", hc.Recaptures, harness.DATA / "schnabel_sunfish.csv", None),
    ]
    for name, read, data, truth in studies:
        n, equal = (hc.estimate(read(data, **options)) for options in ({}, EQUAL))
        low, high = n.interval()
        figure = f"{n.median()}, {low} to {high} (equal: {equal.ppf(0.05)} to {equal.ppf(0.95)})"
        harness.show(
            name, figure, f"holds {truth}" if truth else "", not truth or low <= truth <= high
        )

    taxis = harness.command(sys.executable, "-m", "headcount", "recapture", studies[2][2])
    harness.show("The taxis, as a command", harness.duration(*harness.seconds(taxis, rounds=2)))


def histories(rng, study, boldness="equal", response=0.0, occasion_sd=0.4):
    size, occasions, p = study
    log_odds, caught = CATCHABILITY[boldness](rng, size, p), np.zeros((size, occasions), bool)
    for at, effect in enumerate(rng.normal(0, occasion_sd, occasions)):
        chances = special.expit(log_odds + effect + response * caught.any(axis=1))
        caught[:, at] = rng.random(size) < chances
    return caught


def schnabel(caught):
    again = caught & (caught.cumsum(axis=1) > 1)
    return hc.Recaptures.from_schnabel(caught.sum(axis=0), again.sum(axis=0))


def coverage():
    rng = np.random.default_rng(1)

    def trapped(runs, **options):
        return ((hc.Recaptures(histories(rng, s, **options)), s[0]) for s in STUDIES * runs)

    def removed(boldness):
        for size, passes, p in STREAMS * 20:
            first = rng.geometric(special.expit(boldness(rng, size, p)))
            yield hc.Removals([np.sum(first == at + 1) for at in range(passes)]), size

    for name in CATCHABILITY:
        show_coverage(f"catchability {name}", trapped(10, boldness=name), 0.85)
    for name, response in [("trap-shy", -1), ("trap-happy", 1)]:
        for effort, sd in [("steady", 0), ("varying", 0.3)]:
            cases = trapped(10, response=response, occasion_sd=sd)
            show_coverage(f"{name}, {effort} effort", cases, 0.8)
    small = ((hc.Recaptures(histories(rng, s, "equal", -1, 0.5)), s[0]) for s in SMALL_STUDIES * 30)
    show_coverage("trap-shy, small studies with very uneven effort", small, 0.8)
    for name, boldness in CATCHABILITY.items():
        show_coverage(f"removals, catchability {name}", removed(boldness), 0.85)
    samples = ((two_samples(rng, 3000, size), 3000) for size in [100, 200, 1000, 2500] * 75)
    show_coverage("two samples, equal catchability", samples, 0.85)
    show_coverage("probes", ((probes(rng, 3000, 10**7), 3000) for _ in range(500)), 0.85)
    rng = np.random.default_rng(11)
    for name in CATCHABILITY:
        tables = ((schnabel(histories(rng, s, name)), s[0]) for s in STUDIES * 25)
        show_coverage(f"Schnabel tables, catchability {name}", tables, 0.8)
    rng = np.random.default_rng(12)
    cases = trapped(50, boldness="logit-normal, sd 1", response=-1, occasion_sd=0.3)
    show_coverage("trap-shy and unequally catchable", cases, 0.8)


def serials(rng, count, size):
    return hc.Serials(rng.choice(count, size, replace=False) + 1)


def two_samples(rng, count, size, **options):
    both = rng.hypergeometric(size, count - size, size)
    return hc.Recaptures.from_counts(size, size, both, **options)


def textbook_samples(rng, count, size):
    return two_samples(rng, count, size, **EQUAL)


def probes(rng, count, size):
    return hc.Probes(rng.binomial(size, count / 2**32), size, 2**32)


def plans():
    rng = np.random.default_rng(1)
    earlier = hc.estimate([3000, 6000, 9000])
    options = {
        serials: {},
        textbook_samples: {"using": "recaptures", **EQUAL},
        probes: {"space": 2**32},
    }
    for study, settings in options.items():
        for start, now, about in [("nothing", None, 20_000), ("three serials", earlier, None)]:
            size, reached = hc.plan(0.2, now, about=about, **settings).size, []
            for count in now.sample(300, rng=rng) if now else [about] * 300:
                evidence = study(rng, count, size)
                n = now.update(evidence) if now else hc.estimate(evidence)
                reached.append((n.ppf(0.95) - n.ppf(0.05)) / n.median() <= 0.2)
            label = f"Plans that reach a width of 20%: {study.__name__}, from {start}"
            figure = f"{np.mean(reached):.1%} (size {size:,})"
            harness.show(label, figure, "90%, within noise", np.mean(reached) >= 0.865)


def speed():
    def ours():
        evidence = hc.Recaptures.from_counts(230, 190, 40, **EQUAL)
        return hc.estimate(evidence, prior=hc.PowerLaw(upper=10**6)).ppf([0.05, 0.5, 0.95])

    def grid():
        n = np.arange(380, 10**6 + 1)
        total = np.cumsum(np.exp(stats.hypergeom.logpmf(40, n, 230, 190)) / n)
        return n[np.searchsorted(total / total[-1], [0.05, 0.5, 0.95])]

    assert (ours() == grid()).all()
    # The grid empties the processor's caches, which doubles the time of the next short call.
    batch, theirs = harness.seconds(lambda: [ours() for _ in range(20)], grid, rounds=3)
    harness.show_speedup("Two samples against a hypergeom.logpmf grid", batch / 20, theirs, 100)

    rng = np.random.default_rng(2)
    for study in (300, 3, 0.3), (300, 5, 0.2), (30_000, 5, 0.2), (1000, 100, 0.02):
        caught = histories(rng, study, "logit-normal, sd 1")
        (time,) = harness.seconds(lambda h=caught: hc.estimate(hc.Recaptures(h)).median(), rounds=3)
        few, name = study[1] <= 5, f"A fit of {study[0]:,} individuals on {study[1]} occasions"
        harness.show(name, harness.duration(time), "0.2 s" * few, time <= 0.2 or not few)
    (time,) = harness.seconds(lambda: hc.plan(0.5, using="recaptures", about=2000), rounds=2)
    harness.show("A plan for two samples", harness.duration(time))


def main():
    accuracy()
    speed()
    if harness.DATA.is_dir():
        real_data()
    plans()
    coverage()
