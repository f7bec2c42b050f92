"""Pooled proportions, against a plain fine grid and against published and simulated truths."""

import numpy as np
import pytest
from scipy import stats

from headcount._proportion.model.pooling import pooled_posterior


def pooled(successes, trials):
    return stats.beta(*pooled_posterior(*np.broadcast_arrays(np.array(successes, float), trials)))


def read(shared, name):
    return np.loadtxt(shared / "data" / name, delimiter=",", skiprows=1)[:, 1:].T


def test_moments_agree_with_a_plain_grid():
    successes, trials = np.array([2, 9, 4, 14, 1, 6]), np.array([20, 30, 25, 60, 5, 40])
    mean = np.linspace(0.0025, 0.9975, 200)[:, None, None]
    spread = np.linspace(0.01, 3.99, 200)[:, None]
    a, b = 1 / (1 - mean) / spread**2, 1 / mean / spread**2
    ordinary = 0.98 * stats.betabinom.pmf(successes, trials, a, b)
    either = ordinary + 0.02 * stats.betabinom.pmf(successes, trials, 0.5, 0.5)
    weight = stats.chi.pdf(spread, 1.5) * either.prod(axis=2, keepdims=True) * ordinary / either
    updated = stats.beta(a + successes, b + trials - successes)
    first = np.average(updated.mean(), (0, 1), weight)
    variance = np.average(updated.var() + (updated.mean() - first) ** 2, (0, 1), weight)
    found = pooled(successes, trials)
    assert found.mean() == pytest.approx(first, rel=1e-3)
    assert found.var() == pytest.approx(variance, rel=1e-2)


@pytest.mark.parametrize("groups", [15, 3000])
def test_intervals_hold(groups):
    rng, ranks = np.random.default_rng(1), []
    for _ in range(3000 // groups // 2 or 1):
        truth, trials = rng.beta(3, 12, groups), rng.integers(5, 400, groups)
        ranks += [*pooled(rng.binomial(trials, truth), trials).cdf(truth)]
    assert np.mean(np.abs(np.array(ranks) - 0.5) < 0.45) == pytest.approx(0.9, abs=0.025)


@pytest.mark.parametrize(("groups", "trials"), [(2, 10), (20, 20), (5000, 10), (20, 10**6)])
def test_a_table_of_zeros_is_bounded_between_one_group_and_all_together(groups, trials):
    zeros = pooled(np.zeros(groups), trials)
    assert (zeros.ppf(0.95) > 1.9 / (groups * trials + 2)).all()
    assert (zeros.ppf(0.95) < stats.beta.ppf(0.95, 1, trials + 1)).all()
    assert pooled(np.full(groups, trials), trials).mean() == pytest.approx(1 - zeros.mean())


def test_an_odd_group_stays_odd():
    means = pooled([5] * 300 + [30], 50).mean()
    assert (means[0], means[-1]) == pytest.approx((0.1, 0.6), abs=0.01)


def test_a_group_without_trials_is_like_the_others():
    assert pooled([31, 28, 33, 27, 0], [100] * 4 + [0]).mean()[-1] == pytest.approx(0.3, abs=0.02)


def test_efron_and_morris(shared):
    hits, tries, later_hits, later_tries = read(shared, "proportion_efron_morris.csv")
    assert ((pooled(hits, tries).mean() - later_hits / later_tries) ** 2).sum() <= 0.028


def test_rat_tumours_are_close_to_the_published_prior_but_less_sure(shared):
    tumours, rats = read(shared, "proportion_rat_tumours.csv")
    found, plugged = pooled(tumours, rats), stats.beta(2.342 + tumours, 14.115 + rats - tumours)
    assert found.mean() == pytest.approx(plugged.mean(), abs=0.015)
    assert found.std().mean() > plugged.std().mean()
