"""How sizes scatter about the trend: most of them normally in log N, and a few much further.

An *odd* group is either *wayward*, a few times larger or smaller than the trend, or *unrelated* to
it, with a prior so wide that it is estimated much as if it were alone.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Bools, Floats
from headcount._groups.model.pooling.mixture import Mixture
from headcount._groups.model.pooling.summaries import Sketch

LEAST_ODD_SHARE = 0.06
"""The prior chance that a group is odd, however alike all the others look."""

ODD_SHARE_STIFFNESS = 20
"""A larger share is learnt from the groups, as if this many more ordinary ones had been seen."""

WAYWARD_PART, WAYWARD_SPREAD = 2 / 3, 1.3
"""The part of odd groups that are wayward, and their extra standard deviation in log N."""

GRAIN = 0.6
"""The least standard deviation of a prior, in units of N, for whole numbers to sample it fairly."""


class Verdict(NamedTuple):
    """How each group's serials sit with what the other groups say of its place on the trend."""

    cavity_mean: Floats
    cavity_variance: Floats
    log_predictive: Floats
    """The group's log likelihood, given the others."""
    pull: Floats
    firmness: Floats
    """The slope of `log_predictive` in `cavity_mean`, and its downward curvature."""
    ordinary: Floats
    """The probability that the group is not odd."""
    size_variance: Floats
    """The posterior variance of its log size, if so."""
    odd_share: Floats


@dataclass(frozen=True)
class Scatter:
    """The groups' likelihoods, with the centre and width of the unrelated groups' prior."""

    sketch: Sketch
    origin: float
    width: float

    def judge(self, mean: Floats, variance: Floats, spread: float, odd_share: Floats) -> Verdict:
        """Weigh each group against a normal belief about its typical log size."""
        prior_variance = (
            variance + spread**2 + _grain(mean) + np.array([0, WAYWARD_SPREAD**2])[:, None, None]
        )
        overlap = self.sketch.overlap(mean, prior_variance)
        related = overlap.log_mass + np.log([1 - odd_share, WAYWARD_PART * odd_share])
        unrelated = self._log_mass_if_unrelated + np.log((1 - WAYWARD_PART) * odd_share)
        greatest = np.maximum(related.max(axis=0), unrelated)
        chance = np.exp(related - greatest)
        total = chance.sum(axis=0) + np.exp(unrelated - greatest)
        chance /= total
        # Each reading counts by its chance. Leaving out their disagreement keeps firmness positive.
        pull = chance * (overlap.mean - mean) / prior_variance
        firmness = chance * np.maximum(prior_variance - overlap.variance, 0) / prior_variance**2
        odd = (1 - chance[0]).sum(axis=1, keepdims=True) / (mean.shape[1] + ODD_SHARE_STIFFNESS)
        return Verdict(
            cavity_mean=mean,
            cavity_variance=variance,
            log_predictive=greatest + np.log(total),
            pull=pull.sum(axis=0),
            firmness=firmness.sum(axis=0),
            ordinary=chance[0],
            size_variance=overlap.variance[0],
            odd_share=np.maximum(odd, LEAST_ODD_SHARE),
        )

    def allow_for_odd(self, ordinary: Mixture, odd_share: float, measured: Bools) -> Mixture:
        """Add the wayward and the unrelated to the priors that groups have if they are ordinary.

        A group that is not `measured` could never rule out the widest prior, whose tail would then
        be all of its mean. So it is taken to be wayward at worst.
        """
        weight, centre, variance = ordinary
        middle = np.vecdot(weight, centre)
        wayward = np.vecdot(weight, variance + (centre - middle[:, None]) ** 2) + WAYWARD_SPREAD**2
        shares = odd_share * np.array([WAYWARD_PART, 1 - WAYWARD_PART])
        return Mixture(
            np.column_stack([weight * (1 - odd_share), np.tile(shares, (len(weight), 1))]),
            np.column_stack([centre, middle, np.where(measured, self.origin, middle)]),
            np.column_stack(
                [variance + _grain(centre), wayward, np.where(measured, self.width**2, wayward)]
            ),
        )

    @staticmethod
    def log_prior(odd_share: Floats) -> Floats:
        """Return the log prior density of the share of odd groups."""
        return ODD_SHARE_STIFFNESS * np.log1p(-odd_share)

    @cached_property
    def _log_mass_if_unrelated(self) -> Floats:
        return self.sketch.overlap(self.origin, self.width**2).log_mass


def _grain(log_size: Floats) -> Floats:
    """Return the variance that log N is given just for being a whole number."""
    variance: Floats = GRAIN**2 * np.exp(-2 * np.maximum(log_size, 0))
    return variance
