"""The general forms, on distributions that supply nothing but the five required methods."""

import math

import numpy as np
import pytest
from scipy import stats

from headcount import InputError
from headcount._distributions.continuous import ContinuousDistribution
from headcount._numerics.search import first_true


class Bare(ContinuousDistribution):
    def __init__(self, frozen):
        vars(self).update(frozen=frozen)

    def _call(self, name, x):
        with np.errstate(all="ignore"):
            return np.asarray(getattr(self.frozen, name)(x))

    def support(self):
        return tuple(map(float, self.frozen.support()))

    def _logpdf(self, x):
        return self._call("logpdf", x)

    def _cdf(self, x):
        return self._call("cdf", x)

    def _sf(self, x):
        return self._call("sf", x)

    def _ppf(self, p):
        return self._call("ppf", p)


@pytest.mark.parametrize(
    ("frozen", "mode"),
    [
        (stats.norm(1e6, 3), 1e6),
        (stats.gamma(0.3), 0),
        (stats.gamma(7.5, scale=1e-9), 6.5e-9),
        (stats.lognorm(2), math.exp(-4)),
        (stats.pareto(2.05), 1),
        (stats.pareto(2), 1),
        (stats.pareto(1), 1),
        (stats.laplace_asymmetric(2, loc=5), 5),
    ],
)
def test_moments_and_mode_match_closed_forms(frozen, mode):
    bare = Bare(frozen)
    assert bare.mean() == pytest.approx(frozen.mean(), rel=1e-10, abs=0)
    assert bare.var() == pytest.approx(frozen.var(), rel=1e-9, abs=0)
    assert bare.mode() == pytest.approx(mode, rel=1e-9, abs=0)


def test_a_mean_that_diverges_on_both_sides_is_infinite():
    assert Bare(stats.cauchy()).mean() == math.inf


def test_expect_crosses_jumps_and_keeps_to_its_range():
    normal = Bare(stats.norm())
    assert normal.expect(lambda x: x > 0.3) == pytest.approx(stats.norm.sf(0.3), rel=1e-11)
    assert normal.expect(lambda x: x, low=8) == pytest.approx(stats.norm.pdf(8), rel=1e-11, abs=0)
    assert normal.expect(lambda x: x, low=2, high=1) == 0
    with pytest.raises(InputError, match="NaN"):
        normal.expect(np.sqrt, -1, 1)


def test_bisection_reaches_the_last_digit_at_any_scale():
    targets = np.array([-1e300, -2.5, 0.0, 3e-310, 0.1, 1e200])
    found = first_true(lambda x: x >= targets, np.full(6, -np.inf), np.inf)
    assert found.tolist() == targets.tolist()
