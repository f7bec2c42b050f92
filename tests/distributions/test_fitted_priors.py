"""`fit_prior`, against likelihoods that are summed plainly or known in closed form."""

import csv
from dataclasses import replace

import numpy as np
import pytest
from scipy import optimize, special

import headcount as hc


@pytest.mark.parametrize("lower", [1, 4])
def test_a_power_law_is_recognised_and_maximises_the_zeta_likelihood(lower):
    sizes = np.random.default_rng(1).zipf(1.8, 3000)
    logs = np.log(sizes[sizes >= lower])
    best = optimize.minimize_scalar(
        lambda alpha: alpha * logs.mean() + np.log(special.zeta(alpha, lower)), bounds=(1.1, 4)
    )
    prior = hc.fit_prior(sizes, lower=lower)
    assert isinstance(prior, hc.PowerLaw)
    assert (prior.alpha, prior.lower) == (pytest.approx(best.x, abs=1e-4), lower)


def test_a_log_normal_of_small_sizes_maximises_the_discrete_likelihood():
    sizes = np.ceil(np.random.default_rng(2).lognormal(0.5, 0.8, 1000)).astype(int)
    logs = np.log(np.arange(1, 20_000))

    def loss(point):
        weights = -logs - ((logs - point[0]) / point[1]) ** 2 / 2
        return special.logsumexp(weights) - weights[sizes - 1].mean()

    prior = hc.fit_prior(sizes)
    assert isinstance(prior, hc.LogNormal)
    assert (prior.mu, prior.sigma) == pytest.approx(optimize.minimize(loss, [1, 1]).x, abs=1e-4)


def test_a_log_normal_of_huge_sizes_has_their_log_moments():
    sizes = np.random.default_rng(3).lognormal(38, 1.5, 50).round()
    prior = hc.fit_prior(sizes)
    assert (prior.mu, prior.sigma) == pytest.approx((np.log(sizes).mean(), np.log(sizes).std()))


def test_a_family_can_be_demanded():
    assert isinstance(hc.fit_prior([900, 1000, 1200], "power"), hc.PowerLaw)
    assert isinstance(
        hc.fit_prior(np.random.default_rng(4).zipf(2, 500), "lognormal"), hc.LogNormal
    )


def test_zeros_are_left_out_and_counted():
    prior, clean = hc.fit_prior([0, 0, 20, 35, 90]), hc.fit_prior([20, 35, 90])
    assert (prior.mu, prior.sigma) == (clean.mu, clean.sigma)
    assert "fitted to 3 sizes, leaving out 2 below 1" in replace(prior, upper=500).describe()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([],), "0 different sizes"),
        (([0, 5, 5, 9],), "2 different sizes"),
        (([3, -4, 5],), "-4"),
        (([3, 4.5, 5],), "4.5"),
        (([3, np.inf, 5],), "inf"),
        (([3, None, 5],), "none missing"),
        (([10**12, 10**12 + 1, 10**12 + 2],), "all but equal"),
        (([3, 4, 5], "gamma"), "gamma"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(hc.InputError, match=message):
        hc.fit_prior(*arguments)


def test_a_prior_from_half_of_the_fleets_serves_the_others(shared):
    with (shared / "data" / "fleet_sizes.csv").open() as file:
        sizes = [int(row["vehicles"]) for row in csv.DictReader(file)]
    rng = np.random.default_rng(5)
    known, unknown = np.array_split(rng.permutation(sizes), 2)
    prior, figures = hc.fit_prior(known), []
    for size in unknown[unknown > 0][:400]:
        serials = hc.Serials.from_summary(1, rng.integers(1, size + 1))
        fitted = hc.estimate(serials, prior=prior)
        low, high = fitted.interval()
        gain = fitted.logpmf(size) - hc.estimate(serials).logpmf(size)
        figures.append((gain, low <= size <= high))
    gain, coverage = np.mean(figures, axis=0)
    assert gain > 0
    assert coverage >= 0.87
