"""Priors from other libraries, users' likelihoods, and numbers at the edge of floating point."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import headcount as hc


@pytest.mark.parametrize("kind", [dict, pd.Series])
def test_a_table_of_weights_is_a_prior(kind):
    posterior = hc.estimate([60], prior=kind({50: 5, 200: 3, 2000: 10}))
    assert posterior.pmf([50, 200, 2000]) == pytest.approx([0, 0.75, 0.25])


def test_empiricaldist_gives_its_own_answer_in_any_representation():
    empiricaldist = pytest.importorskip("empiricaldist")
    prior = empiricaldist.Pmf(np.full(1000, 0.001), np.arange(1, 1001))
    theirs = prior * (prior.qs >= 60) / prior.qs
    theirs.normalize()
    for given in (prior, prior.make_cdf()):
        assert hc.estimate([60], prior=given).mean() == pytest.approx(theirs.mean())


def test_a_scipy_prior_off_the_whole_numbers_is_refused():
    with pytest.raises(hc.InputError, match=r"loc=0\.5.*not counts"):
        hc.estimate([30, 60, 90], prior=stats.poisson(300, loc=0.5))


def test_a_pole_of_a_scipy_prior_has_the_probability_that_rounds_to_it():
    frozen, n = stats.weibull_min(0.8, loc=100, scale=300), np.arange(100, 100_000)
    weights = np.append(frozen.cdf(100.5), frozen.pdf(n[1:])) / n
    assert hc.estimate([60], prior=frozen).mean() == pytest.approx(np.average(n, weights=weights))


@pytest.mark.parametrize(
    "prior",
    [
        *(hc.Discrete(np.arange(size) / size) for size in (2, 9, 11)),
        hc.Uniform(upper=5),
        {3: 1, 4: 1},
    ],
)
def test_a_likelihood_without_its_logarithm_is_refused_whatever_came_before(prior):
    likelihood = hc.Likelihood(lambda p: p / 5)
    assert hc.estimate(likelihood, prior=hc.Discrete([1, 20])).mode() == 20
    with pytest.raises(hc.InputError, match=r"np\.log"):
        hc.estimate(likelihood, prior=prior)


def test_a_log_density_may_lie_between_0_and_1_near_its_peak():
    posterior = hc.estimate(
        hc.Likelihood(lambda n: 0.9 - ((n - 5000) / 500) ** 2), prior=hc.Uniform()
    )
    assert posterior.mode() == 5000


@pytest.mark.parametrize("digits", [16, 18, 21, 24])
def test_a_very_sharp_peak_is_computed(digits):
    # The share of the space in use is Beta(hits, 9 hits + 1).
    posterior = hc.estimate(hc.Probes(10**digits, 10 ** (digits + 1), 10**100))
    deviation = 1e99 * math.sqrt(0.9 / 10**digits)
    expected = 1e99 + deviation * stats.norm.ppf([0.05, 0.5, 0.95])
    found = posterior.ppf([0.05, 0.5, 0.95]).astype(float)
    assert found == pytest.approx(expected, rel=0, abs=0.01 * deviation)


@pytest.mark.parametrize("low", [10**6, 10**9, 10**12])
def test_a_very_sharp_prior_is_computed(low):
    posterior = hc.estimate([30, 60, 90], prior=hc.LogNormal.between(low, low + 1))
    assert posterior.interval() == (low, low + 1)


@pytest.mark.parametrize(
    "evidence", [hc.Probes(10**30, 10**31, 10**100), hc.Likelihood(lambda n: -1e15 - n / 1000)]
)
def test_what_floats_cannot_resolve_is_refused(evidence):
    with pytest.raises(hc.InputError, match="too large to compute"):
        hc.estimate(evidence)


def test_one_table_of_weights_is_one_prior_for_a_posterior_too():
    table = hc.sensitivity(hc.estimate([60]), priors={50: 9, 100: 1, 900: 1})
    assert table["median"].tolist() == [100]
