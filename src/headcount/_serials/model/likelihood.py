"""The likelihood of serial numbers: one formula for every numbering."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._distributions.counts import CountDistribution
from headcount._distributions.priors import PowerLaw
from headcount._inference.evidence import Evidence
from headcount._numerics.special import log_rising, log_rising_growth
from headcount._numerics.tail import PowerTail, power_tail


class SerialLikelihood(Evidence):
    """The probability of drawing the serials that were seen from N numbers.

    The slack S = N - covered lies beyond the series' e open ends: one if its first number is
    known, and two if every first number is equally likely. Then::

        L(N) = C(S + e - 1, e - 1) / N^r / product of N (N-1) ... (N-k+1)

    A serial with hidden digits is one more draw, times the share of its range that was issued.

    Parameters
    ----------
    draws
        k for each sample drawn without replacement.
    covered
        How many numbers are known to exist: those from the first number (or from the lowest
        serial, if the first is unknown) to the highest serial.
    redraws
        r, the draws made with replacement.
    open_ends
        e.
    masked
        The least and greatest place in the series of each such serial that may lie above `covered`.
    """

    noun = "the serials"

    def __init__(
        self,
        draws: tuple[int, ...],
        covered: int,
        *,
        redraws: int = 0,
        open_ends: int = 1,
        masked: Sequence[tuple[int, int]] = (),
    ) -> None:
        self.draws, self.covered, self.redraws = draws, covered, redraws
        self.open_ends, self.masked = open_ends, masked
        self.lower = max(covered, *draws, 1)

    def _rising_factors(self, n: int) -> list[tuple[int, float, int]]:
        return rising_factors(self.draws, self.redraws, self.open_ends, self.covered, n)

    @cached_property
    def log_level(self) -> float:
        factors = self._rising_factors(self.lower)
        logs = (power * log_rising(start, length) for power, start, length in factors)
        return float(sum(logs)) - math.lgamma(self.open_ends)

    def log_likelihood(self, n: Floats) -> Floats:
        return self.log_level + self.log_shape(self.lower, np.maximum(n - float(self.lower), 0.0))

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        total = np.zeros(offset.shape)
        for power, start, length in self._rising_factors(origin):
            total += power * log_rising_growth(start, length, offset)
        for (least, most), copies in Counter(self.masked).items():
            issued = (offset + float(origin - least + 1)) / float(most - least + 1)
            total += copies * np.log(np.minimum(issued, 1.0))
        return total

    def landmarks(self) -> Sequence[float]:
        return [most for _, most in self.masked]

    def closed_form(self, prior: CountDistribution) -> PowerTail | None:
        if (
            isinstance(prior, PowerLaw)
            and prior.upper is None
            and prior.lower <= self.covered == self.lower
            and not self.masked
            and len(self.draws) <= 1
        ):
            return power_tail(sum(self.draws), prior.alpha + self.redraws, self.open_ends)
        return None


def rising_factors(
    draws: tuple[int, ...], redraws: int, open_ends: int, covered: int | Ints, n: int | Ints
) -> list[tuple[int, Any, int]]:
    """Return `SerialLikelihood` at n as rising factorials: exponent, first factor and length."""
    factors = [(1, n - covered + 1, open_ends - 1), (-redraws, n, 1)]
    factors += [(-1, n - k + 1, k) for k in draws]
    return [(power, 1.0 * start, length) for power, start, length in factors if power * length]
