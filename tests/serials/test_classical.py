import itertools
import math
from collections import Counter
from functools import cache

import numpy as np
import pytest

import headcount as hc

FURNITURE = [
    *(83, 135, 274, 380, 668, 895, 955, 964, 1113, 1174, 1210, 1344, 1387, 1414, 1610, 1668),
    *(1689, 1756, 1865, 1874, 1880, 1936, 2005, 2006, 2065, 2157, 2220, 2224, 2396, 2543, 2787),
]
TAXIS = [33, 125, 246]


def test_published_unbiased_estimates():
    assert hc.classical([19, 40, 42, 60]).unbiased == 74
    assert hc.classical(hc.Serials.from_summary(48, 1812)).unbiased == 1848.75
    goodman = hc.classical(hc.Serials(FURNITURE, first="unknown", detect=False))
    assert goodman.unbiased == pytest.approx(2883.3, abs=0.05)


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize(("first", "seen"), [(1, 1), (1, 3), ("unknown", 2), ("unknown", 4)])
def test_coverage_and_bias_by_listing_every_sample(replace, first, seen):
    @cache
    def answer(covered):
        draws = [1] * (seen - 1) if replace else list(range(1, seen))
        serials = hc.Serials([*draws, covered], first=first, replace=replace, detect=False)
        return hc.classical(serials, prob=0.8)

    @cache
    def chances(count):
        numbers = range(1, count + 1)
        samples = (
            itertools.product(numbers, repeat=seen)
            if replace
            else itertools.combinations(numbers, seen)
        )
        ways = Counter(max(s) - (min(s) - 1) * (first == "unknown") for s in samples)
        return {covered: each / ways.total() for covered, each in ways.items()}

    for count in range(seen, 15):
        outcomes = chances(count).items()
        assert sum(p * answer(c).unbiased for c, p in outcomes) == pytest.approx(count, rel=1e-12)
        assert (
            sum(p for c, p in outcomes if answer(c).low <= count <= answer(c).high) >= 0.8 - 1e-12
        )
        for covered in chances(count):  # No count is kept that could have been left out.
            as_low = sum(p for c, p in outcomes if c <= covered)
            assert (count <= answer(covered).high) == (as_low > 0.2 + 1e-12)


def test_it_counts_in_the_numbering_that_an_estimate_reads():
    plain = hc.classical([19, 40, 42, 60])
    assert hc.classical(hc.Serials([1090, 1195, 1205, 1295], first=1000, step=5)) == plain
    late = [100234, 100412, 100871, 100655, 100090, 1008120]
    assert hc.classical(late).mle == hc.estimate(late).readings[0].posterior.support()[0] == 871


def test_nothing_cancels_at_eighteen_digits():
    span = 9 * 10**17
    serials = hc.Serials([5, 10**17, 5 + span], first="unknown", replace=True, detect=False)
    assert hc.classical(serials).unbiased == pytest.approx(2 * span, rel=1e-14)
    high = hc.classical(hc.Serials.from_summary(10**6, span, replace=True)).high
    assert high - span == pytest.approx(span * math.expm1(math.log(10) / 1e6), rel=1e-9)


def test_classical_explains_and_draws_itself():
    result = hc.classical([19, 40, 42, 60])
    assert "90% confidence interval 60 to 105" in result.summary()
    assert result.plot().get_xlim()[1] > 105


def test_the_published_pareto_approximation():
    for prior in (hc.Uniform(), hc.Uniform(upper=10**6)):
        pareto = hc.approximate(TAXIS, prior=prior)
        assert (pareto.mode(), pareto.mean(), pareto.var()) == (246, 492, math.inf)
        assert pareto.median() == pytest.approx(347.897, abs=5e-4)
        assert tuple(pareto.interval(0.95, "upper")) == pytest.approx((246, 1100.145), abs=5e-4)
        assert pareto.pdf(400) == pytest.approx(2 / 246 * (400 / 246) ** -3, rel=1e-13)


@pytest.mark.parametrize(
    ("seen", "highest", "upper"), [(3, 246, 10**5), (3, 246, 600), (40, 60, 999)]
)
def test_the_distance_is_the_widest_gap_between_the_two_cdfs(seen, highest, upper):
    n = np.arange(highest, upper + 1)
    weights = np.array([1 / math.comb(each, seen) for each in n])
    exact = weights.cumsum() / weights.sum()
    gap = max(np.abs(exact - 1 + (highest / x) ** (seen - 1)).max() for x in (n, n + 1))
    pareto = hc.approximate(hc.Serials.from_summary(seen, highest), hc.Uniform(upper=upper))
    assert pareto.distance == pytest.approx(gap, rel=1e-9)


def test_the_approximation_is_shown_beside_the_exact_posterior():
    pareto = hc.approximate(TAXIS, prior=hc.Uniform())
    assert "Median 347," in pareto.summary()
    assert [line.get_label().split()[0] for line in pareto.plot().lines] == ["Exact", "Pareto"]


BLOCKS = [*range(1001, 1400, 37), *range(700_003, 700_400, 41)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hc.classical(hc.Serials([60], first="unknown")), "one serial"),
        (lambda: hc.classical(BLOCKS), "separate blocks"),
        (lambda: hc.classical(TAXIS, prob=90), "0.9"),
        (lambda: hc.classical(hc.Likelihood(np.log)), "not serial numbers"),
        (lambda: hc.approximate(TAXIS, hc.LogNormal.between(10, 900)), "power law"),
        (lambda: hc.approximate(hc.Serials(TAXIS, first="unknown")), "unknown first"),
        (lambda: hc.approximate([60], hc.Uniform(upper=1000)), "too few"),
    ],
)
def test_what_has_no_such_answer_is_refused(call, message):
    with pytest.raises(hc.InputError, match=message):
        call()
