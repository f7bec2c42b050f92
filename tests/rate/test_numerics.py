import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from headcount._inference.rate import cycle
from headcount._numerics.chains import chain_levels
from headcount._numerics.gaussian import ScaledGaussian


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


def test_the_tangent_of_the_cycle_matches_finite_differences():
    rng = np.random.default_rng(0)
    weights, nudge = rng.normal(size=(2, len(cycle.PATTERNS))) * [[1], [1e-5]]
    times = np.array([-3.2, -2.9, 1.5, 40.01])
    intercept, slope = cycle.tangent(weights, times)
    busy = cycle.busy_days(cycle.profiles((weights + nudge)[None]), times)[0]
    expected = np.log(busy / np.diff(times))
    assert intercept + slope @ (weights + nudge) == pytest.approx(expected, abs=1e-9)
