"""The likelihoods of the count when not every number in the range of the serials was issued."""

from collections.abc import Sequence

import numpy as np

from headcount._core.arrays import Floats
from headcount._inference.evidence import Evidence
from headcount._numerics.special import log_sum_exp
from headcount._serials.model.likelihood import SerialLikelihood

_MOST_COMPONENTS = 8


class RepeatLikelihood(Evidence):
    """The probability that the `actual` draws repeat as they did, given `seen` distinct serials.

    It is their likelihood over that of the distinct serials alone, N! / (N - seen)! / N^r for r
    draws with replacement, and owes nothing to the numbers themselves.
    """

    noun = "the serials"

    def __init__(self, seen: int, actual: SerialLikelihood) -> None:
        self.lower = seen
        self._actual = SerialLikelihood(actual.draws, seen, redraws=actual.redraws)
        self._distinct = SerialLikelihood((seen,), seen)

    def log_likelihood(self, n: Floats) -> Floats:
        return self._actual.log_likelihood(n) - self._distinct.log_likelihood(n)


class BlockLikelihood(Evidence):
    """A likelihood that, under the prior 1/N, makes log(N - seen + 1/2) a mixture of normals.

    Parameters
    ----------
    weight, mean, variance
        A mixture of any size, by the moments of N - `seen`. Neighbours are merged.
    actual
        The likelihood of the draws as they were made, whose repeats say more about N.
    """

    noun = "the serials"

    def __init__(
        self, seen: int, weight: Floats, mean: Floats, variance: Floats, actual: SerialLikelihood
    ) -> None:
        self.lower = seen
        spread = np.log1p((variance + 0.02) / (mean + 0.5) ** 2)
        centre = np.log(mean + 0.5) - spread / 2
        # Bins as wide as a typical component merge what no plot or quantile could tell apart.
        width = 1.5 * np.exp(weight @ np.log(spread) / 2 / weight.sum())
        while True:
            member = np.unique(
                (centre - centre[weight.argmax()] + width / 2) // width, return_inverse=True
            )[1]
            share = np.bincount(member, weight)
            if np.count_nonzero(kept := share > 1e-3) <= _MOST_COMPONENTS:
                break
            width *= 1.5
        middle = np.bincount(member, weight * centre) / share
        spread = np.bincount(member, weight * (spread + (centre - middle[member]) ** 2)) / share
        self._centre, self._variance = middle[kept, None], spread[kept, None]
        self._log_height = np.log(share[kept, None] / np.sqrt(2 * np.pi * self._variance))
        self._repeats = None if actual.draws == (seen,) else RepeatLikelihood(seen, actual)

    def log_likelihood(self, n: Floats) -> Floats:
        return self.log_shape(0, n)

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        unseen = offset + float(origin - self.lower)
        place = np.log(unseen + 0.5)
        logs = self._log_height - (place - self._centre) ** 2 / (2 * self._variance)
        total: Floats = log_sum_exp(logs) - place + np.log(unseen + float(self.lower))
        return total + self._repeats.log_shape(origin, offset) if self._repeats else total

    def landmarks(self) -> Sequence[float]:
        return list(self.lower + np.exp(self._centre.ravel()))
