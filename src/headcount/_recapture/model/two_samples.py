"""Two samples that are not independent."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from headcount._core.arrays import Floats
from headcount._core.parameters import parameter
from headcount._recapture.model.base import JUDGED, UNEQUAL, CaptureModel, Normal
from headcount._recapture.model.captures import Captures
from headcount._recapture.model.equal import EqualCatchability

EQUAL_WEIGHT = 1 / 3
"""The prior probability that two samples are independent."""


@dataclass(frozen=True)
class PairPriors:
    """The prior of `DependentSamples`, typical of real pairs of lists whose total is known."""

    dependence: Normal = parameter(Normal(0.6, 0.7), "the log odds ratio of the samples", JUDGED)


PAIR = PairPriors()


class DependentSamples(EqualCatchability):
    """Two samples whose log odds ratio has a normal prior, so that the overlap is noncentral.

    Let the cells of the 2 x 2 table be a (in both), b, c and d (in neither), with 1/2 added to the
    three that may be 0. The sample's log odds ratio r = log(a d / (b c)) is close to normal about
    the true one, with the variance v = 1/a + 1/b + 1/c + 1/d (Woolf 1955), and one more recapture
    raises it by v. So

        P(a | N) = v Normal(r; mean, sd^2 + v).

    The data say next to nothing about the true ratio, so its prior sets the interval's least width.
    """

    name, description = UNEQUAL, "dependent samples, with the variance of Woolf 1955"
    priors: PairPriors

    def __init__(self, captures: Captures, priors: PairPriors = PAIR) -> None:
        super().__init__(captures)
        self.priors = priors

    def extremes(self) -> dict[str, CaptureModel]:
        mean, sd = self.priors.dependence
        return {
            name: DependentSamples(self.captures, PairPriors(Normal(times * mean, sd)))
            for name, times in [("unrelated samples", 0), ("closely related samples", 2)]
        }

    def log_given(self, unseen: Floats) -> Floats:
        (a, b, c), (mean, sd) = self._corrected_cells, self.priors.dependence
        ratio = np.log(unseen + 0.5) + math.log(a / b / c)
        noise = 1 / a + 1 / b + 1 / c + 1 / (unseen + 0.5)
        variance = sd**2 + noise
        density = -((ratio - mean) ** 2) / variance - np.log(2 * math.pi * variance)
        logs: Floats = np.log(noise) + density / 2
        return logs

    def landmarks(self) -> Sequence[float]:
        a, b, c = self._corrected_cells
        return [self.lower + b * c / a * math.exp(self.priors.dependence.mean)]

    @property
    def _corrected_cells(self) -> tuple[float, float, float]:
        both = self.captures.recaptures[1]
        return both, self.captures.marked[1] - both + 0.5, self.captures.catches[1] - both + 0.5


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
    ratio = np.exp(dependent * (PAIR.dependence.mean + PAIR.dependence.sd * scores))
    middle = 1 + (first + second) * (ratio - 1)
    root = np.sqrt(middle**2 - 4 * ratio * (ratio - 1) * first * second)
    shares: Floats = 2 * ratio * second / (middle + root)
    return shares
