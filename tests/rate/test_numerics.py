import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from headcount._rate.model import cycle, lags
from headcount._rate.model.chains import chain_levels
from headcount._rate.model.gaussian import ScaledGaussian


@given(st.lists(st.integers(0, 20), min_size=1, max_size=8, unique=True))
def test_chain_levels_match_a_search_of_all_subsequences(values):
    chains = [
        rows
        for size in range(1, len(values) + 1)
        for rows in itertools.combinations(range(len(values)), size)
        if all(values[a] < values[b] for a, b in itertools.pairwise(rows))
    ]
    expected = np.full(len(values), -1)
    for rows in chains:
        if len(rows) == len(chains[-1]):
            expected[list(rows)] = range(len(rows))
    assert chain_levels(np.array(values)).tolist() == expected.tolist()


def test_scaled_gaussian_matches_the_plain_formulas():
    rng = np.random.default_rng(0)
    fixed, scaled = (root @ root.T for root in rng.normal(size=(2, 5, 7)))
    vectors, scales = rng.normal(size=(2, 5)), np.array([0.01, 30])
    gaussian = ScaledGaussian(fixed, scaled)
    for row, scale in enumerate(scales):
        covariance = fixed + scale * scaled
        density = stats.multivariate_normal(cov=covariance).logpdf(vectors[0])
        ours = gaussian.log_density(vectors[0], scales)[row] - 2.5 * np.log(2 * np.pi)
        assert ours == pytest.approx(density)
        solved = np.linalg.solve(covariance, vectors[row])
        assert gaussian.solve(vectors, scales)[row] == pytest.approx(solved)


def test_issues_are_drawn_from_the_gaussian_chain():
    dated, lag = np.array([0.0, 12, 19, 33]), np.array([2.0, 3, 1, 4])
    count, noise = np.array([10.0, 10, 10]), np.array([1.0, 4, 2])
    steps = np.diff(np.eye(4), axis=0)
    weighted = steps.T / (noise + lags._HIDDEN_BURSTS * lag[1:] * lag[:-1])
    covariance = np.linalg.inv(np.diag(lag**-2) + weighted @ steps)
    mean = covariance @ ((dated - lag) / lag**2 + weighted @ count)
    rng = np.random.default_rng(0)
    expected = np.minimum(rng.multivariate_normal(mean, covariance, 50_000), dated).T

    dated, lag, noise = (np.tile(each[:, None], 50_000) for each in (dated, lag, noise))
    drawn = lags.draw_issues(dated, lag, count, noise, rng)
    assert drawn.mean(axis=1) == pytest.approx(expected.mean(axis=1), abs=0.03)
    assert np.cov(drawn) == pytest.approx(np.cov(expected), abs=0.06)


def test_the_tangent_of_the_cycle_matches_finite_differences():
    rng = np.random.default_rng(0)
    weights, nudge = rng.normal(size=(2, len(cycle.PATTERNS))) * [[1], [1e-5]]
    times = np.array([-3.2, -2.9, 1.5, 40.01])
    intercept, slope = cycle.tangent(weights, times)
    busy = cycle.busy_days(cycle.profiles((weights + nudge)[None]), times)[0]
    expected = np.log(busy / np.diff(times))
    assert intercept + slope @ (weights + nudge) == pytest.approx(expected, abs=1e-9)
