"""The posterior predictive check, against SciPy and simulation."""

import numpy as np
import pytest
from scipy import stats

import headcount as hc
from headcount._inference.check import FitCheck, Widened, check_fit

FITTED = np.array([400.0, 300, 200, 100, 50, 30, 20, 10])


@pytest.mark.parametrize("scale", [1, 1.4, 1.7])
def test_the_p_value_is_that_of_chi_squared(scale):
    seen = FITTED + scale * np.array([20, -15, 12, -9, -7, 5, -4, -2])
    expected = stats.chisquare(seen, FITTED, ddof=1).pvalue
    assert check_fit(seen, FITTED, FITTED, 2).p_value == pytest.approx(expected, rel=0.05)


def test_a_true_model_is_seldom_refuted_even_with_sparse_counts():
    rng, means = np.random.default_rng(0), 40 * 0.6 ** np.arange(20)
    checks = [check_fit(rng.poisson(means), means, means, 0) for _ in range(2000)]
    assert np.mean([not each.fits for each in checks]) < 0.02
    assert np.mean([each.dispersion**0.5 for each in checks]) < 1.06


def test_scatter_widens_but_the_same_misfit_in_one_run_refutes():
    size = 1.8 * np.sqrt(FITTED)
    scatter = check_fit(FITTED + size * np.tile([1, -1], 4), FITTED, FITTED, 0)
    assert scatter.fits
    assert scatter.dispersion == pytest.approx(1.8**2, rel=0.02)
    assert not check_fit(FITTED + size * np.repeat([1, -1], 4), FITTED, FITTED, 0).fits


def test_too_few_counts_leave_nothing_to_check():
    assert check_fit(FITTED[:2], FITTED[:2] / 2, FITTED[:2], 2) == FitCheck()


def test_four_times_the_dispersion_doubles_the_width():
    samples = hc.Recaptures.from_counts(9000, 9000, 900, equal_catchability=True)
    plain, wide = (hc.estimate(each).std() for each in (samples, Widened(samples, 4)))
    assert wide / plain == pytest.approx(2, rel=0.02)
