"""Values from the literature. Only the numbers are borrowed."""

import math

import pytest
from scipy import stats

import headcount as hc

GOODMAN = [
    83, 135, 274, 380, 668, 895, 955, 964, 1113, 1174, 1210, 1344, 1387, 1414, 1610, 1668, 1689,
    1756, 1865, 1874, 1880, 1936, 2005, 2006, 2065, 2157, 2220, 2224, 2396, 2543, 2787,
]  # fmt: skip


def trains(serials, prior):
    return hc.estimate(hc.Serials(serials, replace=True), prior=prior)


@pytest.mark.parametrize(
    ("serials", "alpha", "means"),
    [
        ([60], 0, [207.079228, 333.419893, 552.179017]),
        ([30, 60, 90], 0, [151.849588, 164.305586, 171.338181]),
        ([30, 60, 90], 1, [130.708470, 133.275231, 133.997463]),
    ],
)
def test_think_bayes_means(serials, alpha, means):
    found = [trains(serials, hc.PowerLaw(alpha, upper=upper)).mean() for upper in (500, 1000, 2000)]
    assert found == pytest.approx(means, abs=1e-6)


def test_think_bayes_quantiles():
    n = trains([30, 60, 90], hc.PowerLaw(1, upper=2000))
    assert (n.median(), n.interval(0.9), n.mode()) == (113, (91, 243), 90)
    assert n.cdf(100) == pytest.approx(0.2937469222495771, rel=1e-13)


def test_think_bayes_two_hypotheses():
    assert trains([108], hc.Discrete([200, 2000])).pmf(200) == pytest.approx(10 / 11)


def test_held_and_sabanes_bove():
    n = hc.estimate(hc.Serials.from_summary(48, 1812), prior=hc.Uniform())
    assert n.mean() == pytest.approx(1850.37, abs=0.005)
    assert n.interval(0.95, "hdi") == (1812, 1929)


def test_simon_2023():
    n = hc.estimate([15, 14, 3], prior=hc.Uniform(upper=35))
    assert (n.median(), n.interval(0.8, "hdi")) == (19, (15, 25))
    assert n.sf(30) == pytest.approx(0.066, abs=5e-4)


def test_wikipedia_tanks():
    n = hc.estimate([19, 40, 42, 60], prior=hc.Uniform())
    assert (n.mean(), n.std()) == pytest.approx((88.5, 50.22), abs=0.005)


def test_goodman_furniture():
    n = hc.estimate(hc.Serials(GOODMAN, first="unknown"), prior=hc.Uniform())
    assert (n.mean(), n.median()) == pytest.approx((2896.0714, 2861), abs=1e-4)


def test_one_train():
    bounded, free = trains([60], hc.PowerLaw(1, upper=1000)), trains([60], hc.PowerLaw(1))
    assert (bounded.median(), bounded.interval()) == (112, (62, 559))
    assert (bounded.mean(), bounded.interval().mass) == pytest.approx((178.547353, 0.915585))
    assert (free.mean(), free.median(), free.interval()) == (math.inf, 119, (63, 1190))


def test_three_trains():
    assert trains([30, 60, 90], hc.PowerLaw(1)).mean() == pytest.approx(134.2541896, abs=1e-7)
    n = hc.estimate([30, 60, 90])
    assert (n.median(), n.interval()) == (113, (91, 242))
    assert n.mean() == pytest.approx(133.8768942, abs=1e-7)


@pytest.mark.parametrize(
    ("highest", "mean", "std"),
    [
        (10**6, 1000000.000001, 0.001000002000003),
        (2 * 10**6, 2000001.000002, 1.4142170979126578),
        (10**12, 1.000001e12, 1000001.500002875),
    ],
)
def test_a_million_serials(highest, mean, std):
    n = hc.estimate(hc.Serials.from_summary(10**6, highest))
    assert n.mean() == pytest.approx(mean, rel=1e-15)
    assert n.std() == pytest.approx(std, rel=1e-12)


def test_taxis():
    bounded = hc.estimate([33, 125, 246], prior=hc.Uniform(upper=10**6))
    assert (bounded.median(), bounded.ppf(0.95)) == (347, 1094)
    assert bounded.mean() == pytest.approx(489.880469, abs=1e-6)
    free = hc.estimate([33, 125, 246], prior=hc.Uniform())
    assert (free.mean(), free.var()) == (pytest.approx(490, rel=1e-14), math.inf)


def test_an_exact_tie_counts():
    # P(N > n) is 59/n here. The second prior is the same, but has no closed form.
    for prior in (hc.Uniform(), hc.Uniform(upper=10**40)):
        n = hc.estimate([10, 60], prior=prior)
        assert (n.median(), n.ppf(0.95), n.ppf([0.5, 0.95]).tolist()) == (118, 1180, [118, 1180])


def test_geometric_prior():
    n = hc.estimate([203], prior=stats.geom(0.01))
    assert (n.mean(), n.std()) == pytest.approx((279.0885, 79.96), rel=1e-4)
