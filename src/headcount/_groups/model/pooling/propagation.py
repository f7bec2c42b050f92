"""The posterior of the trend for a given spread, by expectation propagation (Minka 2001).

Each group's likelihood, as a function of its typical log size, is stood in for by a Gaussian
*site*. Taking a group's site out leaves its *cavity*: what the other groups say about it. Sites are
adjusted until each, with its cavity, has the mean and variance that the real likelihood gives.
Unlike a fit at the mode, this respects the hard edge that the highest serial sets.

A few groups are outliers (Tukey 1960): unrelated to the trend, and estimated much as if alone.
All kinds of trend are fitted together: every array has a row for each.
"""

from dataclasses import dataclass
from functools import cached_property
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


class Sites(NamedTuple):
    """Where the iteration stands."""

    coefficients: Floats
    covariance: Floats
    precision: Floats
    slope: Floats
    """Of each site's logarithm, at the trend that the coefficients give."""


class Tilted(NamedTuple):
    """Each group's cavity, and the tilted distribution: the cavity times the true likelihood."""

    cavity_mean: Floats
    cavity_variance: Floats
    log_predictive: Floats
    """The group's log likelihood, given the others."""
    inlier: Floats
    """The probability that the group is an inlier."""
    gradient: Floats
    curvature: Floats
    """The slope of `log_predictive` in `cavity_mean`, and its downward curvature."""


class Converged(NamedTuple):
    """The posterior for one spread."""

    sites: Sites
    tilted: Tilted
    log_evidence: Floats


@dataclass(frozen=True)
class Regression:
    """Log sizes scattered about ``origin + features @ coefficients``."""

    likelihoods: GammaApproximation
    origin: float
    features: Floats
    variances: Floats
    """Of the coefficients' independent normal priors."""

    def start(self, spread: float) -> Sites:
        """Begin from a flat trend, with sites that suit a spread wider than the data's."""
        precision = np.full((len(self.variances), len(self.features)), spread**-2)
        return Sites(0 * self.variances, self._covariance(precision), precision, 0 * precision)

    def fit(self, spread: float, sites: Sites) -> Converged:
        """Iterate from `sites`, which should come from a similar spread."""
        for _ in range(MOST_ROUNDS):
            variance = sites.covariance.reshape(len(sites.covariance), -1) @ self._products.T
            cavity_variance = variance / (1 - sites.precision * variance)
            cavity_mean = self._trend(sites) - cavity_variance * sites.slope
            tilted = self._tilt(cavity_mean, cavity_variance, spread)
            previous, sites = sites, self._advance(sites, tilted, spread)
            moved = np.abs(self._trend(sites) - self._trend(previous)) / np.sqrt(variance)
            sharpened = np.abs(sites.precision - previous.precision) * variance
            if max(moved.max(), sharpened.max()) < TOLERANCE:
                break
        return Converged(sites, tilted, self._log_evidence(sites, tilted))

    def _tilt(self, mean: Floats, variance: Floats, spread: float) -> Tilted:
        """Multiply each group's cavity, a normal distribution of its trend, by its likelihood."""
        wider = variance + spread**2 + rounding_variance(mean)
        moments = self.likelihoods.times_normal(mean, wider)
        related = moments.log_mass + np.log1p(-PRIORS.outliers)
        total = np.logaddexp(related, self._log_unrelated)
        inlier = np.exp(related - total)
        # Leaving out the variance between the two kinds keeps the curvature positive.
        gradient = inlier * (moments.mean - mean) / wider
        curvature = inlier * np.maximum(wider - moments.variance, 0) / wider**2
        return Tilted(mean, variance, total, inlier, gradient, curvature)

    @cached_property
    def _log_unrelated(self) -> Floats:
        log_mass = self.likelihoods.times_normal(self.origin, PRIORS.vague**2).log_mass
        return np.asarray(log_mass + np.log(PRIORS.outliers))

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
        return Sites(sites.coefficients + step, covariance, precision, slope)

    def _log_evidence(self, sites: Sites, tilted: Tilted) -> Floats:
        """Integrate the prior times the sites, each scaled to give its group's true likelihood."""
        variance = tilted.cavity_variance
        scales = np.log1p(sites.precision * variance) + variance * sites.slope**2
        prior = np.log(self.variances) + sites.coefficients**2 / self.variances
        volume = np.linalg.slogdet(sites.covariance).logabsdet
        gaussian = (scales.sum(axis=1) - prior.sum(axis=1) + volume) / 2
        evidence: Floats = tilted.log_predictive.sum(axis=1) + gaussian
        return evidence

    def _trend(self, sites: Sites) -> Floats:
        return self.origin + sites.coefficients @ self.features.T

    @cached_property
    def _products(self) -> Floats:
        """Each group's outer product of features, flattened so that sums are matrix products."""
        outer = self.features[:, :, None] * self.features[:, None, :]
        return outer.reshape(len(outer), -1)

    def _covariance(self, precision: Floats) -> Floats:
        count = self.features.shape[1]
        information = (precision @ self._products).reshape(-1, count, count)
        return np.linalg.inv(information + np.eye(count) / self.variances[:, None, :]).astype(float)


def rounding_variance(log_size: Floats) -> Floats:
    """Return the variance that log N is given for being a whole number: a third in units of N.

    Whole numbers sample a narrower normal curve unevenly.
    """
    variance: Floats = np.exp(-2 * np.maximum(log_size, 0)) / 3
    return variance
