"""Sums of counts, against plain convolution and against families that are closed under sums."""

import math

import numpy as np
import pytest
from scipy import signal, stats

import headcount as hc
from contract import Contract
from headcount._distributions.priors import as_prior
from headcount._distributions.sums import Total

LEVELS = np.array([1e-6, 0.001, 0.05, 0.25, 0.5, 0.75, 0.95, 0.999])
TOLERANCE = 1e-4
"""Of the cumulative probability, as the manual states."""


def serials(seen, highest):
    return hc.estimate(hc.Serials.from_summary(seen, highest))


def test_dice_are_exact():
    total = sum([hc.Uniform(upper=6)] * 3)
    ways = [1, 3, 6, 10, 15, 21, 25, 27, 27, 25, 21, 15, 10, 6, 3, 1]
    assert total.support() == (3, 18)
    assert total.pmf(np.arange(3, 19)) * 216 == pytest.approx(ways, rel=1e-11)
    assert (total.median(), total.ppf(4 / 216), total.mean()) == (10, 4, pytest.approx(10.5))


def test_lists_add_exactly_whatever_their_values():
    total = hc.Discrete([0.5, 10**9], [3, 1]) + hc.Discrete([0, 2]) + 1
    assert total.values.tolist() == [1.5, 3.5, 10**9 + 1, 10**9 + 3]
    assert total.pmf(total.values) == pytest.approx([3 / 8, 3 / 8, 1 / 8, 1 / 8])
    assert (hc.Discrete([2**62]) + 2**62).median() == 2.0**63


@pytest.mark.parametrize(
    "terms",
    [
        lambda: [serials(1, 60), serials(1, 45)],
        lambda: [serials(3, 9000), serials(40, 50), serials(2, 700)],
        lambda: [hc.Uniform(upper=50_000), hc.Uniform(upper=3000)],
        lambda: [hc.LogNormal.between(90_000, 91_000), serials(5, 300)],
    ],
    ids=["no mean", "three scales", "edges", "far from its bound"],
)
def test_against_plain_convolution(terms):
    terms, x = terms(), np.arange(2**17)
    total, pmf = sum(terms), np.ones(1)
    for term in terms:
        pmf = signal.fftconvolve(pmf, term.pmf(term.support()[0] + x))[: x.size]
    assert np.abs(total.cdf(total.lower + x) - pmf.cumsum()).max() < TOLERANCE
    assert total.mean() == pytest.approx(sum(term.mean() for term in terms))


def test_a_sharp_second_peak_is_blurred_by_under_a_hundredth_of_its_distance():
    count, x = serials(4, 5000), np.arange(2**17)
    total = count + hc.Discrete([0, 30_000], [3, 1])
    least, most = (
        0.75 * count.cdf(5000 + x * blur) + 0.25 * count.cdf(5000 + x * blur - 30_000)
        for blur in (0.99, 1.01)
    )
    found = total.cdf(5000 + x)
    assert ((least - TOLERANCE < found) & (found < most + TOLERANCE)).all()


def test_many_terms_against_the_negative_binomial():
    total = sum([as_prior(stats.nbinom(1, 1e-4))] * 100)
    exact = stats.nbinom(100, 1e-4)
    assert total.cdf(exact.ppf(LEVELS)) == pytest.approx(LEVELS, abs=TOLERANCE)


def test_a_heavy_tail_is_the_sum_of_the_tails():
    first, second = serials(1, 10**6), serials(1, 3 * 10**6)
    total, far = first + second, np.array([1e13, 1e15, 1e20])
    assert total.sf(far) == pytest.approx(first.sf(far) + second.sf(far), rel=1e-3)
    assert (total.mean(), total.var()) == (math.inf, math.inf)


def test_eighteen_digits_keep_their_last_one():
    highest = 999_999_999_999_999_989
    count = serials(highest // 10 * 9, highest)
    total = count + count + 1
    assert total.pmf([2 * highest + 1, 2 * highest + 2]) == pytest.approx([0.81, 0.162])


def test_a_sum_serves_as_a_prior():
    total, n = hc.Uniform(upper=3000) + hc.Uniform(upper=5000), np.arange(2000, 8001)
    mean = np.average(n, weights=total.pmf(n) / n)
    assert hc.estimate([2000], prior=total).mean() == pytest.approx(mean, rel=1e-9)


def test_the_table_has_the_moments_that_the_terms_give():
    total = serials(4, 10**6) + serials(5, 50_000)
    assert total.expect(lambda n: n) == pytest.approx(total.mean(), rel=TOLERANCE)
    assert total.expected_loss(total.mean(), "squared") == pytest.approx(total.var(), rel=1e-3)
    assert (serials(1, 60) + serials(3, 90)).expect(lambda n: n) == math.inf


class TestTotals(Contract):
    @pytest.fixture(params=[(3, 90), (6, 10**6)])
    def distribution(self, request):
        total = serials(*request.param) + serials(4, 50)
        return Total(total.lower, total.upper, total.cdf_table)
