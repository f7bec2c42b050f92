"""Shortest intervals for a table of proportions, against SciPy's vectorised root finder."""

import numpy as np
from scipy import special
from scipy.optimize import elementwise

import harness
import headcount as hc

ROWS, PROB = 100_000, 0.9


def with_find_root(a, b):
    """Find the lower tail at which the two ends are equally dense, as an expert's script would."""

    def ends(tail, a, b):
        return special.betaincinv(a, b, tail), special.betaincinv(a, b, tail + PROB)

    def imbalance(tail, a, b):
        low, high = ends(tail, a, b)
        return (a - 1) * np.log(low / high) + (b - 1) * np.log((1 - low) / (1 - high))

    bracket = 1e-9, 1 - PROB - 1e-9
    root = elementwise.find_root(imbalance, bracket, args=(a, b), tolerances={"xatol": 1e-12})
    return ends(root.x, a, b)


def show_batters():
    path = harness.DATA / "proportion_efron_morris.csv"
    hits, tries, later_hits, later_tries = np.loadtxt(
        path, delimiter=",", skiprows=1, usecols=range(1, 5), unpack=True
    )
    guesses = hc.proportion(hits, tries, pool=True).mean(), hits / tries
    pooled, raw = (((each - later_hits / later_tries) ** 2).sum() for each in guesses)
    figure = f"{pooled:.4f} (raw {raw:.4f})"
    harness.show("Efron and Morris's batters: squared error", figure, "0.028", pooled <= 0.028)


def main():
    if harness.DATA.exists():
        show_batters()
    rng = np.random.default_rng(0)
    trials = rng.integers(10, 1000, ROWS)
    # The script cannot answer for 0 of n or n of n, so there are none.
    successes = rng.binomial(trials, rng.beta(2, 5, ROWS)).clip(1, trials - 1)

    def ours():
        return hc.proportion(successes, trials).interval(PROB, "hdi")

    def theirs():
        return with_find_root(successes + 1.0, trials - successes + 1.0)

    harness.show_speedup("Beta HDIs for 100,000 rows", *harness.seconds(ours, theirs, rounds=3), 2)
    gap = np.abs(np.subtract(ours(), theirs())).max()
    harness.show("Largest difference between the two", f"{gap:.1e}", "1e-9", gap <= 1e-9)

    truth = rng.random(ROWS)
    low, high = hc.proportion(rng.binomial(trials, truth), trials).interval(PROB, "hdi")
    covered = ((low <= truth) & (truth <= high)).mean()
    met = abs(covered - PROB) < 0.005
    harness.show("Coverage of the 90% HDI, proportions uniform", f"{covered:.1%}", "90%", met)


if __name__ == "__main__":
    main()
