"""Plans for repeats, against carrying them out."""

import numpy as np
import pytest

import headcount as hc

SAMPLE = hc.Repeats.from_frequencies({1: 60, 2: 20, 3: 5, 4: 1})


def samples(runs):
    rng = np.random.default_rng(4)
    for _ in range(runs):
        abundances = rng.lognormal(0, 1.2, 1000)
        shares = abundances / abundances.sum()
        yield rng, shares, rng.multinomial(600, shares)


def test_goals_are_reached_without_much_to_spare():
    kinds, novelty, even_odds = [], [], []
    for rng, shares, counts in samples(10):
        repeats = hc.Repeats(counts)
        more = rng.multinomial(hc.plan(given=repeats, kinds=500).size, shares)
        kinds.append(np.count_nonzero(counts + more))
        for chance, reached in (0.9, novelty), (0.5, even_odds):
            size = hc.plan(given=repeats, novelty="20%", chance=chance).size
            reached.append(shares[counts + rng.multinomial(size, shares) == 0].sum())
    assert np.quantile(kinds, 0.2) >= 500 > np.median(kinds) / 1.15
    assert np.quantile(novelty, 0.8) <= 0.2
    assert np.median(even_odds) == pytest.approx(0.2, rel=0.15)


def test_a_planned_sample_narrows_the_total():
    ((rng, shares, counts),) = samples(1)
    size = hc.plan(0.3, hc.Repeats(counts, fraction=0.05)).size
    widths = []
    for more in rng.multinomial(size, shares, 20):
        total = hc.estimate(hc.Repeats(counts + more, fraction=0.05 * (1 + size / 600)))
        widths.append((total.ppf(0.95) - total.ppf(0.05)) / total.median())
    assert 0.15 < np.quantile(widths, 0.8) <= 0.3


def test_the_size_is_the_least_that_is_enough():
    plan = hc.plan(given=SAMPLE, kinds=120, chance=0.5)
    medians = [SAMPLE.extrapolate(1 + size / 119).median() for size in (plan.size - 1, plan.size)]
    assert medians == [119, 120]
    assert hc.plan(given=SAMPLE, kinds=86).summary().startswith("Nothing more is needed")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"given": SAMPLE}, "one goal"),
        ({"given": SAMPLE, "kinds": 100, "width": 0.2}, "one goal"),
        ({"given": [30, 60], "kinds": 100}, "sample of repeats"),
        ({"width": 0.2, "using": "repeats"}, "sample of repeats"),
        ({"given": SAMPLE, "kinds": 10**4}, "out of reach"),
        ({"given": SAMPLE, "novelty": 5}, "between 0 and 1"),
    ],
)
def test_bad_goals_are_refused(options, message):
    with pytest.raises(hc.InputError, match=message):
        hc.plan(**options)
