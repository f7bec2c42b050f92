"""Two samples that are not independent."""

import math
from collections.abc import Sequence

import numpy as np

from headcount._core.arrays import Floats
from headcount._recapture.model.equal import UNEQUAL, EqualCatchability

EQUAL_WEIGHT = 1 / 3
"""The prior probability that two samples are independent."""
_LOG_ODDS_RATIO_MEAN, _LOG_ODDS_RATIO_SD = 0.6, 0.7
"""Typical of real pairs of lists and of observers whose true total is known."""


class DependentSamples(EqualCatchability):
    """Two samples whose log odds ratio has a normal prior, so that the overlap is noncentral.

    Let the cells of the 2 x 2 table be a (in both), b, c and d (in neither), with 1/2 added to the
    three that may be 0. The sample's log odds ratio r = log(a d / (b c)) is close to normal about
    the true one, with the variance v = 1/a + 1/b + 1/c + 1/d (Woolf 1955), and one more recapture
    raises it by v. So

        P(a | N) = v Normal(r; mean, sd^2 + v).

    The data say next to nothing about the true ratio, so its prior sets the interval's least width.
    """

    name = UNEQUAL

    def log_given(self, unseen: Floats) -> Floats:
        a, b, c = self._corrected_cells
        ratio = np.log(unseen + 0.5) + math.log(a / b / c)
        noise = 1 / a + 1 / b + 1 / c + 1 / (unseen + 0.5)
        variance = _LOG_ODDS_RATIO_SD**2 + noise
        density = -((ratio - _LOG_ODDS_RATIO_MEAN) ** 2) / variance - np.log(2 * math.pi * variance)
        logs: Floats = np.log(noise) + density / 2
        return logs

    def landmarks(self) -> Sequence[float]:
        a, b, c = self._corrected_cells
        return [self.lower + b * c / a * math.exp(_LOG_ODDS_RATIO_MEAN)]

    @property
    def _corrected_cells(self) -> tuple[float, float, float]:
        both = self.tally.recaptures[1]
        return both, self.tally.marked[1] - both + 0.5, self.tally.catches[1] - both + 0.5


def overlap_scenarios(first: Floats, second: Floats) -> Floats:
    """Return the share of the first sample to expect in the second, in equally likely scenarios.

    The arguments are the shares of the population in each sample. Every scenario draws its odds
    ratio from the prior, by a sequence that spreads the draws evenly, and solves for the overlap
    (Plackett 1965).
    """
    from scipy.special import ndtri

    levels = np.arange(1, first.size + 1) * (math.sqrt(5) - 1) / 2 % 1
    dependent = levels > EQUAL_WEIGHT
    scores = ndtri(np.where(dependent, (levels - EQUAL_WEIGHT) / (1 - EQUAL_WEIGHT), 0.5))
    ratio = np.exp(dependent * (_LOG_ODDS_RATIO_MEAN + _LOG_ODDS_RATIO_SD * scores))
    middle = 1 + (first + second) * (ratio - 1)
    root = np.sqrt(middle**2 - 4 * ratio * (ratio - 1) * first * second)
    shares: Floats = 2 * ratio * second / (middle + root)
    return shares
