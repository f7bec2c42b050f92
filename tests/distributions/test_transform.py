import math

import numpy as np
import pytest
from scipy import special, stats

import headcount as hc

RATE = 0.3


def close(expected, rel=1e-9):
    return pytest.approx(expected, rel=rel, abs=0)


@pytest.mark.parametrize(("alive", "cells"), [(3, 10), (9, 10), (0, 10), (10, 10), (400, 1000)])
@pytest.mark.parametrize("log", [np.log, math.log])
def test_time_since_infection_matches_its_closed_form(alive, cells, log):
    time = hc.proportion(alive, cells).transform(lambda p: -log(p) / RATE)
    a, b = alive + 1, cells - alive + 1
    t = -np.log(stats.beta.ppf([1e-12, 0.1, 0.5, 0.9, 1 - 1e-5], a, b)) / RATE
    density = RATE * np.exp(-RATE * a * t) * (-np.expm1(-RATE * t)) ** (b - 1) / special.beta(a, b)
    assert time.pdf(t) == close(density)
    assert time.sf(t) == close([1e-12, 0.1, 0.5, 0.9, 1 - 1e-5])
    assert time.mean() == close((special.digamma(a + b) - special.digamma(a)) / RATE)
    assert time.var() == close((special.polygamma(1, a) - special.polygamma(1, a + b)) / RATE**2)
    assert time.mode() == close(math.log((cells + 1) / a) / RATE)
    assert time.pdf(0) == pytest.approx(RATE * a * (b == 1), abs=1e-10)
    assert time.support() == (0, math.inf)


def test_the_hdi_is_its_own_and_has_equally_dense_ends():
    share = hc.Beta(4, 8)
    odds = share.transform(lambda p: p / (1 - p))
    low, high = odds.interval(0.9, "hdi")
    exact = stats.betaprime(4, 8)
    assert exact.pdf(low) == close(exact.pdf(high))
    assert exact.cdf(high) - exact.cdf(low) == close(0.9)
    assert high / (1 + high) < share.interval(0.9, "hdi").high - 0.005


@pytest.mark.parametrize(("a", "b"), [(0.5, 0.5), (1, 11), (1.1, 3), (2, 11), (2.5, 4), (75, 1e8)])
def test_moments_are_infinite_exactly_where_none_exists(a, b):
    mean = b / (a - 1) if a > 1 else math.inf
    variance = mean * (a + b - 1) / (a - 1) / (a - 2) if a > 2 else math.inf
    # The same odds, with the pole at 0 and at 1, where floats are far coarser.
    at_zero = hc.Beta(a, b).transform(lambda p: (1 - p) / p)
    at_one = hc.Beta(b, a).transform(lambda p: p / (1 - p))
    assert (at_zero.mean(), at_zero.var()) == close((mean, variance))
    assert (at_one.mean(), at_one.var()) == close((mean, variance), rel=1e-7)


def test_rounding_in_the_function_does_not_hide_a_pole():
    assert hc.Beta(1, 1).transform(lambda p: np.tan(np.pi / 2 * p)).mean() == math.inf
    assert hc.Beta(1, 5).transform(lambda p: 1 / (1 - (1 - p))).mean() == math.inf
    assert hc.Beta(1.5, 5).transform(lambda p: 1 / (1 - (1 - p))).mean() == close(11, rel=1e-8)


def test_moments_of_a_count_are_infinite_exactly_where_none_exists():
    trains = hc.estimate([30, 60, 90])  # Its probabilities fall as N to the power -4.
    assert trains.transform(np.square).mean() == close(trains.var() + trains.mean() ** 2)
    assert trains.transform(np.square).var() == math.inf
    assert trains.transform(lambda n: n**3).mean() == math.inf
    assert trains.transform(np.exp).mean() == math.inf
    assert math.isfinite(hc.estimate([60]).transform(np.log).mean())


@pytest.mark.parametrize(
    "function",
    [np.log, np.square, lambda n: 1 / n, lambda n: n // 25, lambda n: -np.minimum(n, 300)],
)
def test_a_count_agrees_with_listing_every_value(function):
    n = np.arange(90.0, 5001)
    weights = 1 / n**2 * np.exp(-((np.log(n / 250)) ** 2))
    likelihood = hc.Likelihood(lambda n: -(np.log(n / 250) ** 2), lower=90)
    result = hc.estimate(likelihood, prior=hc.PowerLaw(2, upper=5000)).transform(function)
    y, position = np.unique(function(n), return_inverse=True)
    pmf = np.bincount(position, weights / weights.sum())
    cdf = pmf.cumsum()
    assert result.pmf(y) == close(pmf)
    assert result.cdf(y) == close(cdf)
    assert not result.pmf((y[1:] + y[:-1]) / 2).any()
    assert result.ppf([0, 0.05, 0.5, 1]).tolist() == [
        *y[np.searchsorted(cdf, [0, 0.05, 0.5])],
        y[-1],
    ]
    assert (result.mean(), result.mode()) == close((y @ pmf, y[pmf.argmax()]))
    stops = np.searchsorted(cdf, cdf - pmf + 0.9)
    widths = y[stops[stops < y.size]] - y[stops < y.size]
    low, high = result.interval(0.9, "hdi")
    assert high - low == close(widths.min())


def test_an_18_digit_count_has_the_logarithm_of_a_pareto_variable():
    highest = 987654321987654321
    log = hc.estimate(hc.Serials.from_summary(1000, highest)).transform(np.log)
    assert (log.mean() - math.log(highest), log.std()) == close((1e-3, 1e-3))


def test_an_exact_tie_counts_when_the_function_falls():
    assert hc.Uniform(upper=4).transform(lambda n: -n).ppf([0.25, 0.5, 0.51]).tolist() == [
        -4,
        -3,
        -2,
    ]


def test_a_transformation_of_a_transformation():
    beta = hc.Beta(3, 5)
    back = beta.transform(special.logit).transform(lambda z: -z).transform(special.expit)
    x = np.linspace(0.01, 0.99, 9)
    assert back.pdf(x) == close(stats.beta.pdf(x, 5, 3))
    assert (back.mean(), back.mode()) == close((5 / 8, 4 / 6))


def test_flat_stretches_and_jumps_of_a_continuous_variable():
    capped = hc.Beta(1, 1).transform(lambda p: np.minimum(p, 0.75))
    assert (capped.cdf(0.7499), capped.cdf(0.75), capped.mode()) == close((0.7499, 1, 0.75))
    assert capped.mean() == close(0.75**2 / 2 + 0.75 / 4)
    stepped = hc.Beta(1, 1).transform(lambda p: p + (p > 0.5))
    assert stepped.pdf([0.25, 1.0, 1.75]) == close([1, 0, 1])


def bowl(x):
    return (x - 0.01) ** 2


@pytest.mark.parametrize(
    ("distribution", "function", "message"),
    [
        (hc.Beta(141, 111), bowl, "bowl is not monotone: it turns near 0.01"),
        (hc.Beta(1, 1), lambda p: p * (1 - p), "turns near 0.5"),
        (hc.Beta(1, 1), lambda p: 1 / (p - 0.3), "not monotone"),
        (hc.estimate([60]), np.sin, "sin is not monotone"),
        (hc.estimate([60]), lambda n: n + 2 * (n % 2), "not monotone"),
        (hc.Discrete([-1, 0, 2]), abs, "abs is not monotone"),
        (hc.Beta(2, 2).transform(special.logit), np.square, "square of logit is not monotone"),
        (hc.Beta(2, 2), lambda p: math.sqrt(p - 0.5), "undefined at"),
        (hc.Discrete([0, 1]), np.log, "infinite at 0"),
        (hc.Beta(2, 2), "log", "not a function"),
        (hc.Beta([1, 2], 2), np.log, r"result\[0\]"),
    ],
)
def test_unsuitable_functions_are_refused_by_name(distribution, function, message):
    with pytest.raises(hc.InputError, match=message):
        distribution.transform(function)
