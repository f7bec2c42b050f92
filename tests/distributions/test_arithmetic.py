"""Arithmetic, against plain enumeration and against closed forms."""

import itertools
import math
from collections import Counter
from fractions import Fraction
from operator import mul, sub, truediv

import numpy as np
import pytest
from scipy import stats

import headcount as hc
from contract import Contract
from headcount._distributions.discrete import Joint

LEVELS = np.array([0.01, 0.05, 0.25, 0.5, 0.75, 0.95])


def serials(seen, highest):
    return hc.estimate(hc.Serials.from_summary(seen, highest))


def enumerated(function, *counts):
    """Return the function of every combination of likely values, in order, and the CDF there."""
    values = [np.arange(each.ppf(0), each.ppf(1 - 1e-6) + 1) for each in counts]
    results = function(*np.ix_(*values)).ravel()
    masses = math.prod(np.ix_(*(each.pmf(x) for each, x in zip(counts, values, strict=True))))
    order = results.argsort()
    return results[order], masses.ravel()[order].cumsum()


@pytest.mark.parametrize("operation", [mul, truediv, sub])
def test_dice_are_exact(operation):
    die, faces = hc.Uniform(upper=6), map(Fraction, range(1, 7))
    ways = Counter(itertools.starmap(operation, itertools.product(faces, repeat=2)))
    found = operation(die, die).pmf(list(map(float, ways)))
    assert found * 36 == pytest.approx(list(ways.values()))


@pytest.mark.parametrize("operation", [mul, truediv, sub])
@pytest.mark.parametrize("seen", [((5, 9), (8, 12)), ((4, 90), (5, 45)), ((30, 1500), (40, 1400))])
def test_unbounded_counts_agree_with_enumeration(operation, seen):
    a, b = (serials(*each) for each in seen)
    result, (values, cdf) = operation(a, b), enumerated(operation, a, b)
    assert result.ppf(LEVELS) == pytest.approx(values[cdf.searchsorted(LEVELS)], rel=1e-3)
    assert result.mean() == pytest.approx(values @ np.diff(cdf, prepend=0), rel=1e-3)


@pytest.mark.parametrize("seen", [((5, 9), (8, 10)), ((4, 90), (5, 95)), ((6, 9000), (5, 9100))])
def test_the_chance_that_one_is_larger_leaves_out_ties(seen):
    a, b = (serials(*each) for each in seen)
    n = np.arange(300_000)
    assert (a - b).sf(0) == pytest.approx(b.pmf(n) @ a.sf(n), abs=2e-5)
    assert (a - b).pmf(0) == pytest.approx(b.pmf(n) @ a.pmf(n), rel=0.02)
    assert (a / b).sf(1) == pytest.approx((a - b).sf(0), abs=2e-4)


@pytest.mark.parametrize("sigmas", [(1, 0.1), (0.1, 1), (1, 1), (0.001, 0.002), (2, 1)])
@pytest.mark.parametrize(("operation", "median"), [(mul, 1400), (truediv, 1400 / 49)])
def test_log_normals_give_a_log_normal(sigmas, operation, median):
    first = hc.Discrete([200]) * stats.lognorm(sigmas[0])
    result = operation(first, stats.lognorm(sigmas[1], scale=7))
    exact, levels = stats.lognorm(math.hypot(*sigmas), scale=median), [0.001, *LEVELS, 0.999]
    assert result.ppf(levels) == pytest.approx(exact.ppf(levels), rel=1e-3)
    assert result.mean() == pytest.approx(exact.mean(), rel=1e-3)


def test_values_of_both_signs():
    normal = hc.Discrete([1]) * stats.Normal()
    assert (normal / normal).ppf(LEVELS) == pytest.approx(stats.cauchy.ppf(LEVELS), 1e-3, 1e-4)
    assert (1 / normal).cdf(-1) == pytest.approx(stats.norm.cdf(0) - stats.norm.cdf(-1), abs=1e-4)
    assert (normal * normal).var() == pytest.approx(1, rel=1e-3)
    assert (normal + hc.Beta(1, 1)).var() == pytest.approx(13 / 12, rel=1e-3)
    assert (normal / normal).mean() == math.inf


def test_a_count_that_may_be_zero_keeps_that_chance():
    revenue = hc.Discrete([0, 1, 100], [2, 1, 1]) * hc.Beta(2, 1)
    assert revenue.cdf([-1e-9, 0, 0.5, 50]) == pytest.approx([0, 0.5, 9 / 16, 13 / 16], abs=1e-4)
    assert revenue.ppf(0.4) == 0


def test_numbers_on_either_side_are_exact():
    n, x = serials(3, 90), np.arange(90, 120)
    for result, values in (n * 55, x * 55), (np.float64(2) * n, 2 * x), (n / 8, x / 8):
        assert result.pmf(values) == pytest.approx(n.pmf(x), rel=1e-12)
    for result, values in (3 / n, 3 / x), (n - 100, x - 100), (5 - n, 5 - x), (n + 0.5, x + 0.5):
        assert result.pmf(values) == pytest.approx(n.pmf(x), rel=1e-12)
    assert (n * 0).support() == (0 / n).support() == (0, 0)


def test_it_knows_which_moments_exist():
    no_mean, no_variance, light = serials(1, 60), serials(2, 45), serials(9, 300)
    price = hc.LogNormal.between(45, 65)
    for result in no_mean * price, no_mean / light, no_mean - light, light / hc.Beta(1, 5):
        assert result.mean() == math.inf
    assert (light - no_mean).mean() == -math.inf
    assert (no_variance * price).mean() == pytest.approx(no_variance.mean() * price.mean(), 1e-3)
    assert (no_variance * price).var() == (no_variance - light).var() == math.inf
    assert (light / hc.Beta(2, 5)).mean() == pytest.approx(6 * light.mean(), rel=1e-3)
    assert (light / no_mean).var() < math.inf
    a, b = serials(5, 9), serials(8, 12)
    assert (a - b).var() == pytest.approx(a.var() + b.var(), rel=1e-3)


def test_the_shortest_interval_of_a_difference_has_whole_ends():
    a, b = serials(30, 150), serials(40, 140)
    values, cdf = enumerated(sub, a, b)
    x = np.unique(values)
    reached = cdf[values.searchsorted(x, "right") - 1]
    stops = reached.searchsorted(np.append(0, reached[:-1]) + 0.9)
    low, high = (a - b).interval(0.9, "hdi")
    assert (type(low), type(high)) == (int, int)
    assert high - low == (x[stops[stops < x.size]] - x[stops < x.size]).min()


def test_one_distribution_on_both_sides_is_two_that_are_alike():
    n = serials(5, 60)
    assert (n - n).var() == pytest.approx((n + n).var(), rel=1e-3)


@pytest.mark.parametrize(
    "formula", [lambda a, b: a / (a + b), lambda a, b: (a - b) / b, lambda a, b: 3 * a * b - a]
)
def test_within_a_formula_it_is_one_quantity(formula):
    a, b = serials(30, 1500), serials(40, 1400)
    values, cdf = enumerated(formula, a, b)
    found = cdf[values.searchsorted(formula(a, b).ppf(LEVELS), "right") - 1]
    assert found == pytest.approx(LEVELS, abs=1e-3)
    assert ((a - 30) / a).ppf(LEVELS) == pytest.approx(1 - 30 / a.ppf(LEVELS), rel=1e-4)


def test_joint_draws_stay_together():
    paths = np.random.default_rng(0).poisson(np.linspace(50, 500, 1000), (3, 1000)).cumsum(axis=0)

    def source(points):
        return paths[points]

    may, june = (Joint(source, np.array([i, i + 1]), lambda n: n[1] - n[0]) for i in (0, 1))
    first, second = np.diff(paths, axis=0)
    assert (june - may).sf(0) == pytest.approx((second > first).mean())
    assert (sum([may, june]) * 2).var() == pytest.approx(4 * (first + second).var())
    assert (may - may).support() == (0, 0)
    price = hc.Beta(30, 30)
    assert (june * price - may * price).sf(0) == pytest.approx((second > first).mean(), abs=2e-3)


def test_what_has_no_answer_is_refused():
    n = serials(3, 90)
    for divisor in 0, hc.Discrete([0, 1]), n - 90:
        with pytest.raises(hc.InputError, match="divisor is 0"):
            n / divisor
    for other in math.nan, hc.Beta([1, 2], 3), hc.PowerLaw(1):
        with pytest.raises(hc.InputError):
            n * other
    with pytest.raises(TypeError):
        n * "55"


CASES = {
    "revenue": lambda: serials(4, 5000) * hc.LogNormal.between(45, 65),
    "ratio": lambda: serials(3, 90) / serials(2, 45),
    "difference": lambda: serials(3, 90) - serials(4, 50),
    "density": lambda: serials(3, 90) * hc.Beta(4, 8),
}


class TestArithmetic(Contract):
    @pytest.fixture(scope="class", params=CASES)
    @classmethod
    def distribution(cls, request):
        return CASES[request.param]()
