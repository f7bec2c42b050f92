"""The posterior of the trend for a given spread, by expectation propagation (Minka 2001).

Each group's likelihood, as a function of its typical log size, is stood in for by a Gaussian
*site*. Taking a group's site out leaves its *cavity*: what the other groups say about it. Sites are
adjusted until each, with its cavity, has the mean and variance that the real likelihood gives.
Unlike a fit at the mode, this respects the hard edge that the highest serial sets.

All kinds of trend are fitted together: every array has a row for each.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Floats
from headcount._groups.model.pooling.residuals import LEAST_OUTLIER_SHARE, Residuals, Tilted

DAMPING = 0.7
"""All sites move at once, so each goes only this part of its way."""

TOLERANCE = 0.02
"""Sites have converged when the trend moves by less than this part of its own uncertainty."""

MOST_ROUNDS = 30
"""A spread that suits the data converges in a few. Others may not, but have no weight."""


class Sites(NamedTuple):
    """Where the iteration stands."""

    coefficients: Floats
    covariance: Floats
    precision: Floats
    slope: Floats
    """Of each site's logarithm, at the trend that the coefficients give."""
    outlier_share: Floats


class Fit(NamedTuple):
    """The converged posterior for one spread."""

    sites: Sites
    tilted: Tilted
    log_evidence: Floats


@dataclass(frozen=True)
class Regression:
    """Log sizes scattered about ``origin + features @ coefficients``."""

    residuals: Residuals
    features: Floats
    variances: Floats
    """Of the coefficients' independent normal priors."""

    def start(self, spread: float) -> Sites:
        """Begin from a flat trend, with sites that suit a spread wider than the data's."""
        precision = np.full((len(self.variances), len(self.features)), spread**-2)
        return Sites(
            np.zeros_like(self.variances),
            self._covariance(precision),
            precision,
            np.zeros_like(precision),
            np.full((len(precision), 1), LEAST_OUTLIER_SHARE),
        )

    def fit(self, spread: float, sites: Sites) -> Fit:
        """Iterate from `sites`, which should come from a similar spread."""
        for _ in range(MOST_ROUNDS):
            variance = sites.covariance.reshape(len(sites.covariance), -1) @ self._products.T
            cavity_variance = variance / (1 - sites.precision * variance)
            cavity_mean = self._trend(sites) - cavity_variance * sites.slope
            tilted = self.residuals.tilt(cavity_mean, cavity_variance, spread, sites.outlier_share)
            previous, sites = sites, self._advance(sites, tilted, spread)
            moved = np.abs(self._trend(sites) - self._trend(previous)) / np.sqrt(variance)
            sharpened = np.abs(sites.precision - previous.precision) * variance
            if max(moved.max(), sharpened.max()) < TOLERANCE:
                break
        return Fit(sites, tilted, self._log_evidence(sites, tilted))

    def _advance(self, sites: Sites, tilted: Tilted, spread: float) -> Sites:
        """Move the sites towards those that match the tilted moments, and the trend with them."""
        trend = self._trend(sites)
        remaining = 1 - tilted.curvature * tilted.cavity_variance
        slope = tilted.gradient + tilted.curvature * (tilted.cavity_mean - trend)
        slope = sites.slope + DAMPING * (slope / remaining - sites.slope)
        precision = sites.precision + DAMPING * (tilted.curvature / remaining - sites.precision)
        covariance = self._covariance(precision)
        score = slope @ self.features - sites.coefficients / self.variances
        step = np.vecdot(covariance, score[:, None, :])
        # Above every group's edge the likelihood has no curvature to stop a step, so cap it.
        length = np.abs(step @ self.features.T) / np.sqrt(tilted.cavity_variance + spread**2)
        step /= np.maximum(length.max(axis=1, keepdims=True), 1)
        slope -= precision * (step @ self.features.T)
        return Sites(sites.coefficients + step, covariance, precision, slope, tilted.outlier_share)

    def _log_evidence(self, sites: Sites, tilted: Tilted) -> Floats:
        """Integrate the prior times the sites, each scaled to give its group's true likelihood."""
        variance = tilted.cavity_variance
        scales = np.log1p(sites.precision * variance) + variance * sites.slope**2
        prior = np.log(self.variances) + sites.coefficients**2 / self.variances
        volume = np.linalg.slogdet(sites.covariance).logabsdet
        gaussian = (scales.sum(axis=1) - prior.sum(axis=1) + volume) / 2
        evidence: Floats = tilted.log_predictive.sum(axis=1) + gaussian
        return evidence + self.residuals.log_prior(sites.outlier_share[:, 0])

    def _trend(self, sites: Sites) -> Floats:
        return self.residuals.origin + sites.coefficients @ self.features.T

    @cached_property
    def _products(self) -> Floats:
        """Each group's outer product of features, flattened so that sums are matrix products."""
        outer = self.features[:, :, None] * self.features[:, None, :]
        return outer.reshape(len(outer), -1)

    def _covariance(self, precision: Floats) -> Floats:
        count = self.features.shape[1]
        information = (precision @ self._products).reshape(-1, count, count)
        return np.linalg.inv(information + np.eye(count) / self.variances[:, None, :]).astype(float)
