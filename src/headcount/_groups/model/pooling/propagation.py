"""The posterior of the trend for a given spread, by expectation propagation (Minka 2001).

Each group's likelihood, as a function of its typical log size, is stood in for by a Gaussian
*site*. Taking a group's site out leaves its *cavity*: what the other groups say about it. Sites are
adjusted until each, with its cavity, has the mean and variance that the real likelihood gives.
Unlike a fit at the mode, this respects the hard edge that the highest serial sets.

A few groups are outliers (Tukey 1960): unrelated to the trend, and estimated much as if alone.
All kinds of trend are fitted together: every array has a row for each.
"""

from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Floats
from headcount._groups.model.pooling.summaries import GammaApproximation
from headcount._groups.model.priors import PRIORS

DAMPING = 0.7
"""All sites move at once, so each goes only this part of its way."""

TOLERANCE = 0.02
"""Sites have converged when the trend moves by less than this part of its own uncertainty."""

MOST_ROUNDS = 30
"""A spread that suits the data converges in a few. Others may not, but have no weight."""


class Fit(NamedTuple):
    """The posterior of the coefficients, each group's site and cavity, and the evidence."""

    coefficients: Floats
    covariance: Floats
    precision: Floats
    slope: Floats
    """Of each site's logarithm, at the trend that the coefficients give."""
    cavity_mean: Floats
    cavity_variance: Floats
    log_predictive: Floats
    """The group's log likelihood, given the others."""
    inlier: Floats
    """The probability that the group is an inlier."""
    log_evidence: Floats


class Regression:
    """Log sizes about ``origin + features @ coefficients``, whose priors have these `variances`."""

    def __init__(
        self, likelihoods: GammaApproximation, origin: float, features: Floats, variances: Floats
    ) -> None:
        self._likelihoods, self._origin = likelihoods, origin
        self._features, self._variances = features, variances
        unrelated = likelihoods.times_normal(origin, PRIORS.vague**2)
        self._log_outlier = unrelated.log_mass + np.log(PRIORS.outliers)
        # Each group's outer product of features, flattened so that sums are matrix products.
        self._products = (features[:, :, None] * features[:, None, :]).reshape(len(features), -1)

    def fit(self, spread: float, start: Fit | None) -> Fit:
        """Iterate from the fit of a similar spread or, for a very wide one, from a flat trend."""
        features, variances = self._features, self._variances
        if start:
            coefficients, covariance, precision, slope = start[:4]
        else:
            precision = np.full((len(variances), len(features)), spread**-2)
            coefficients, covariance, slope = (
                0 * variances,
                self._covariance(precision),
                0 * precision,
            )
        for _ in range(MOST_ROUNDS):
            trend = self._origin + coefficients @ features.T
            variance = covariance.reshape(len(covariance), -1) @ self._products.T
            cavity_variance = variance / (1 - precision * variance)
            cavity_mean = trend - cavity_variance * slope

            # Multiply each cavity by the true likelihood. Leaving out the variance between inliers
            # and outliers keeps the curvature of that product's log mass positive.
            wider = cavity_variance + spread**2 + rounding_variance(cavity_mean)
            tilted = self._likelihoods.times_normal(cavity_mean, wider)
            log_inlier = tilted.log_mass + np.log1p(-PRIORS.outliers)
            log_predictive = np.logaddexp(log_inlier, self._log_outlier)
            inlier = np.exp(log_inlier - log_predictive)
            gradient = inlier * (tilted.mean - cavity_mean) / wider
            curvature = inlier * np.maximum(wider - tilted.variance, 0) / wider**2

            # Move the sites towards those that match its moments, and the trend with them.
            remaining = 1 - curvature * cavity_variance
            matching = (gradient + curvature * (cavity_mean - trend)) / remaining
            slope = slope + DAMPING * (matching - slope)
            sharpening = DAMPING * (curvature / remaining - precision)
            covariance = self._covariance(precision := precision + sharpening)
            step = np.vecdot(covariance, (slope @ features - coefficients / variances)[:, None, :])
            # Above every group's edge the likelihood has no curvature to stop a step, so cap it.
            length = np.abs(step @ features.T) / np.sqrt(cavity_variance + spread**2)
            step /= np.maximum(length.max(axis=1, keepdims=True), 1)
            coefficients, moved = coefficients + step, step @ features.T
            slope -= precision * moved
            if np.abs([moved / np.sqrt(variance), sharpening * variance]).max() < TOLERANCE:
                break
        # Integrate the prior times the sites, each scaled to give its group's true likelihood.
        scales = np.log1p(precision * cavity_variance) + cavity_variance * slope**2
        prior = (np.log(variances) + coefficients**2 / variances).sum(axis=1)
        volume = np.linalg.slogdet(covariance).logabsdet
        log_evidence = (log_predictive + scales / 2).sum(axis=1) + (volume - prior) / 2
        sites = coefficients, covariance, precision, slope
        return Fit(*sites, cavity_mean, cavity_variance, log_predictive, inlier, log_evidence)

    def _covariance(self, precision: Floats) -> Floats:
        count = self._features.shape[1]
        information = (precision @ self._products).reshape(-1, count, count)
        return np.linalg.inv(information + np.eye(count) / self._variances[:, None]).astype(float)


def rounding_variance(log_size: Floats) -> Floats:
    """Return the variance that log N is given for being a whole number: a third in units of N.

    Whole numbers sample a narrower normal curve unevenly.
    """
    variance: Floats = np.exp(-2 * np.maximum(log_size, 0)) / 3
    return variance
