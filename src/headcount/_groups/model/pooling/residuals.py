"""The residuals of log size about the trend: a contaminated normal (Tukey 1960).

Most groups are inliers. A mild outlier is a few times larger or smaller than the trend. A gross
outlier is gross to it, with a prior so wide that it is estimated much as if it were alone.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Bools, Floats
from headcount._groups.model.pooling.mixture import Mixture
from headcount._groups.model.pooling.summaries import GammaApproximation

LEAST_OUTLIER_SHARE = 0.06
"""The prior responsibility that a group is an outlier, however alike all the others look."""

PRIOR_INLIERS = 20
"""A larger share is learnt from the groups, as if this many more inliers had been seen."""

MILD_PART, MILD_SPREAD = 2 / 3, 1.3
"""The part of outliers that are mild, and their extra standard deviation in log N."""

ROUNDING_DEVIATION = 0.6
"""The least standard deviation of a prior, in units of N, for whole numbers to sample it fairly."""


class Tilted(NamedTuple):
    """Each group's cavity, and the tilted distribution: the cavity times the true likelihood."""

    cavity_mean: Floats
    cavity_variance: Floats
    log_predictive: Floats
    """The group's log likelihood, given the others."""
    gradient: Floats
    curvature: Floats
    """The slope of `log_predictive` in `cavity_mean`, and its downward curvature."""
    inlier: Floats
    """The probability that the group is an inlier."""
    size_variance: Floats
    """The posterior variance of its log size, if so."""
    outlier_share: Floats


@dataclass(frozen=True)
class Residuals:
    """The groups' likelihoods, with the centre and width of the gross outliers' prior."""

    approximation: GammaApproximation
    origin: float
    width: float

    def tilt(self, mean: Floats, variance: Floats, spread: float, outlier_share: Floats) -> Tilted:
        """Multiply each group's cavity, a normal distribution of its trend, by its likelihood."""
        prior_variance = (
            variance
            + spread**2
            + _rounding_variance(mean)
            + np.array([0, MILD_SPREAD**2])[:, None, None]
        )
        moments = self.approximation.times_normal(mean, prior_variance)
        related = moments.log_mass + np.log([1 - outlier_share, MILD_PART * outlier_share])
        gross = self._log_mass_if_gross + np.log((1 - MILD_PART) * outlier_share)
        greatest = np.maximum(related.max(axis=0), gross)
        responsibility = np.exp(related - greatest)
        total = responsibility.sum(axis=0) + np.exp(gross - greatest)
        responsibility /= total
        # Leaving out the variance between the components keeps the curvature positive.
        gradient = responsibility * (moments.mean - mean) / prior_variance
        curvature = (
            responsibility * np.maximum(prior_variance - moments.variance, 0) / prior_variance**2
        )
        outliers = (1 - responsibility[0]).sum(axis=1, keepdims=True) / (
            mean.shape[1] + PRIOR_INLIERS
        )
        return Tilted(
            cavity_mean=mean,
            cavity_variance=variance,
            log_predictive=greatest + np.log(total),
            gradient=gradient.sum(axis=0),
            curvature=curvature.sum(axis=0),
            inlier=responsibility[0],
            size_variance=moments.variance[0],
            outlier_share=np.maximum(outliers, LEAST_OUTLIER_SHARE),
        )

    def with_outliers(self, inlier: Mixture, outlier_share: float, measured: Bools) -> Mixture:
        """Add the mild and the gross outliers to the priors that groups have as inliers.

        A group that is not `measured` could never rule out the widest prior, whose tail would then
        be all of its mean. So it is taken to be a mild outlier at worst.
        """
        weight, centre, variance = inlier
        middle = np.vecdot(weight, centre)
        mild = np.vecdot(weight, variance + (centre - middle[:, None]) ** 2) + MILD_SPREAD**2
        shares = outlier_share * np.array([MILD_PART, 1 - MILD_PART])
        return Mixture(
            np.column_stack([weight * (1 - outlier_share), np.tile(shares, (len(weight), 1))]),
            np.column_stack([centre, middle, np.where(measured, self.origin, middle)]),
            np.column_stack(
                [
                    variance + _rounding_variance(centre),
                    mild,
                    np.where(measured, self.width**2, mild),
                ]
            ),
        )

    @staticmethod
    def log_prior(outlier_share: Floats) -> Floats:
        """Return the log prior density of the share of outliers."""
        return PRIOR_INLIERS * np.log1p(-outlier_share)

    @cached_property
    def _log_mass_if_gross(self) -> Floats:
        return self.approximation.times_normal(self.origin, self.width**2).log_mass


def _rounding_variance(log_size: Floats) -> Floats:
    """Return the variance that log N is given just for being a whole number."""
    variance: Floats = ROUNDING_DEVIATION**2 * np.exp(-2 * np.maximum(log_size, 0))
    return variance
