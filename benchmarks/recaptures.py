"""Recaptures, probes and plans: accuracy, coverage on real and simulated data, and speed."""

import sys

import mpmath as mp
import numpy as np
from scipy import special, stats

import harness
import headcount as hc

RUNS = 60
REAL = {"taxicabs": 420, "cottontails": 135, "golftees": 250, "hares": None, "hepatitis": None}
MUST_HOLD = ("taxicabs", "cottontails")
STUDIES = [(200, 5, 0.2), (400, 8, 0.12), (300, 3, 0.3)]
"""Population, occasions and typical chance of capture."""
CATCHABILITY = {
    "equal": lambda rng, size, p: np.full(size, special.logit(p)),
    "logit-normal, sd 1": lambda rng, size, p: rng.normal(special.logit(p), 1, size),
    "beta(2, b)": lambda rng, size, p: special.logit(rng.beta(2, 2 / p - 2, size)),
    "two classes, 1 to 3": lambda rng, size, p: special.logit(p * rng.choice([0.5, 1.5], size)),
}


def accuracy():
    n = hc.estimate(hc.Recaptures.from_counts(23, 19, 4), prior=hc.Uniform(lower=50, upper=500))
    found = n.mode(), round(n.mean(), 9), *n.interval()
    expected = 109, 173.798806271, 77, 363
    harness.show("Think Bayes: mode, mean, interval", str(found), "the book's", found == expected)

    size, sample, both = 10**12, 10**7, 100
    with mp.workdps(60):
        ways = mp.binomial(sample, both) * mp.binomial(size - sample, sample - both)
        exact = float(mp.log(ways / mp.binomial(size, sample)))
    ours = hc.Recaptures.from_counts(sample, sample, both).log_likelihood(np.array([1e12])).item()
    theirs = stats.hypergeom.logpmf(both, size, sample, sample)
    figure = f"{abs(ours - exact):.0e} (SciPy {abs(theirs - exact):.0e})"
    harness.show("Error of the likelihood at 1e12", figure, "1e-9", abs(ours - exact) < 1e-9)


def real_data():
    for name, truth in REAL.items():
        path = harness.DATA / f"recapture_{name}.csv"
        n = hc.estimate(hc.Recaptures(path))
        low, high = n.interval()
        equal = hc.estimate(hc.Recaptures(path, equal_catchability=True)).interval()
        figure = f"{n.median()}, {low} to {high} (equal: {equal.low} to {equal.high})"
        label = f"{name}, truth {truth or 'unknown'}"
        if name in MUST_HOLD:
            harness.show(label, figure, f"holds {truth}", low <= truth <= high)
        else:
            harness.show(label + (", missed" if truth and not low <= truth <= high else ""), figure)

    taxis = harness.DATA / "recapture_taxicabs.csv"
    inside, outside = harness.seconds(
        lambda: hc.estimate(hc.Recaptures(taxis)).interval(),
        harness.command(sys.executable, "-m", "headcount", "recapture", taxis),
        rounds=3,
    )
    harness.show("The taxis, from the file", harness.duration(inside), "about 1 s", inside < 1.5)
    harness.show("The taxis, as a command", harness.duration(outside))


def holds(evidence, truth):
    low, high = hc.estimate(evidence).interval()
    return low <= truth <= high


def coverage():
    for name, boldness in CATCHABILITY.items():
        rng, held = np.random.default_rng(1), []
        for size, occasions, p in STUDIES:
            for _ in range(RUNS):
                log_odds = boldness(rng, size, p)[:, None] + rng.normal(0, 0.4, occasions)
                histories = rng.random(log_odds.shape) < special.expit(log_odds)
                held.append(holds(hc.Recaptures(histories), size))
        each = ", ".join(f"{share:.0%}" for share in np.reshape(held, (-1, RUNS)).mean(axis=1))
        figure = f"{np.mean(held):.1%} of {len(held)} ({each})"
        harness.show(f"90% coverage, catchability {name}", figure, "85%", np.mean(held) >= 0.85)

    rng = np.random.default_rng(1)
    for name, study, size in [("two samples", two_samples, 200), ("probes", probes, 10**7)]:
        share = np.mean([holds(study(rng, 3000, size), 3000) for _ in range(1000)])
        harness.show(f"90% coverage, {name}", f"{share:.1%} of 1000", "85%", share >= 0.85)


def serials(rng, count, size):
    return hc.Serials(rng.choice(count, size, replace=False) + 1)


def two_samples(rng, count, size):
    return hc.Recaptures.from_counts(size, size, rng.hypergeometric(size, count - size, size))


def probes(rng, count, size):
    return hc.Probes(rng.binomial(size, count / 2**32), size, 2**32)


def plans():
    rng = np.random.default_rng(1)
    earlier = hc.estimate([3000, 6000, 9000])
    options = {serials: {}, two_samples: {"using": "recaptures"}, probes: {"space": 2**32}}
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
        n = hc.estimate(hc.Recaptures.from_counts(230, 190, 40), prior=hc.PowerLaw(upper=10**6))
        return n.ppf([0.05, 0.5, 0.95])

    def grid(likelihood):
        n = np.arange(380, 10**6 + 1)
        total = np.cumsum(likelihood(40, n, 230, 190) / n)
        return n[np.searchsorted(total / total[-1], [0.05, 0.5, 0.95])]

    def by_logs():
        return grid(lambda *counts: np.exp(stats.hypergeom.logpmf(*counts)))

    assert (ours() == by_logs()).all()
    times = harness.seconds(ours, lambda: grid(stats.hypergeom.pmf), rounds=1)
    harness.show_speedup("Two samples against a hypergeom.pmf grid to 1e6", *times, 100)

    # The grid empties the processor's caches, which doubles the time of the next short call.
    first, batch, theirs = harness.seconds(ours, lambda: [ours() for _ in range(20)], by_logs)
    harness.show_speedup("The same against logpmf, mean of 20 calls", batch / 20, theirs, 100)
    figure = f"{theirs / first:.1f}x ({harness.duration(first)})"
    harness.show("The same against logpmf, one call straight after the grid", figure)


def main():
    accuracy()
    speed()
    if harness.DATA.is_dir():
        real_data()
    plans()
    coverage()
