"""The likelihoods of serial numbers: exact for one run, and in closed form for an average."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._distributions.counts import CountDistribution
from headcount._distributions.priors import DEFAULT_PRIOR, PowerLaw
from headcount._inference.evidence import Evidence
from headcount._numerics.special import log_rising, log_rising_growth, log_sum_exp, summary_levels
from headcount._numerics.tail import PowerTail, power_tail
from headcount._serials.model.mixture import Mixture
from headcount._serials.model.register import Register

if TYPE_CHECKING:
    from headcount._serials.model.numbering import Numbering

_USUAL_LEVELS = summary_levels(0.9)


class Numbered(Evidence):
    """A likelihood of serials, which may know the samples and the reading that it comes from."""

    noun = "the serials"
    register: Register | None = None
    numbering: Numbering | None = None
    level = 0.0
    """The log of a constant factor, which weighs it against other readings."""


class SerialLikelihood(Numbered):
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


class RepeatLikelihood(Numbered):
    """The probability that the draws repeat as they did, given `seen` distinct serials.

    It is their likelihood over that of the distinct serials alone, N! / (N - seen)! / N^r for r
    draws with replacement, and owes nothing to the numbers themselves.
    """

    def __init__(self, seen: int, draws: tuple[int, ...], redraws: int) -> None:
        self.lower = seen
        self._actual = SerialLikelihood(draws, seen, redraws=redraws)
        self._distinct = SerialLikelihood((seen,), seen)

    def log_likelihood(self, n: Floats) -> Floats:
        n = np.maximum(n, self.lower)  # Strays may be among those seen, but not among the N.
        return self.level + self._actual.log_likelihood(n) - self._distinct.log_likelihood(n)


class MixtureLikelihood(Numbered):
    """The likelihood that turns the prior 1/N into a `mixture`, times that of any `repeats`."""

    def __init__(
        self, register: Register, mixture: Mixture, level: float, repeats: RepeatLikelihood | None
    ) -> None:
        self.register, self.unit = register, register.unit
        self.mixture, self.level, self.repeats = mixture, level, repeats
        self.lower = int(mixture.least[0])

    def log_likelihood(self, n: Floats) -> Floats:
        return self.log_shape(0, n)

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        parts = self.mixture.components.select((slice(None), None))
        excess = offset + (float(origin - self.lower) - self.mixture.above[:, None])
        with np.errstate(all="ignore"):
            logs = np.where(excess < 0, -np.inf, parts.log_pmf(np.maximum(excess, 0)))
        n = offset + float(origin)
        logs = log_sum_exp(logs + np.log(self.mixture.weights)[:, None]) + np.log(n) + self.level
        return logs + self.repeats.log_likelihood(n) if self.repeats else logs

    def landmarks(self) -> Sequence[float]:
        # The sum jumps where a component begins, so both sides are marked.
        least, scale, *_ = self.mixture.components
        return [*(least - 1), *least, *(least + 1), *(least + scale)]

    def closed_form(self, prior: object) -> MixtureLikelihood | None:
        return self if prior == DEFAULT_PRIOR and not self.repeats else None

    def mean(self, lower: float) -> float:
        """Return the mean of the mixture less `lower`."""
        return float(self.mixture.mean()[0] - lower)

    def quantile(self, lower: float, p: Any) -> Any:
        """Return its quantiles less `lower`."""
        if np.ndim(p):
            return self.mixture.excesses(p)[0] if len(p) else p
        return self._usual[p] if p in _USUAL_LEVELS else self.mixture.excesses([p])[0, 0]

    @cached_property
    def _usual(self) -> dict[float, float]:
        """Three quantiles cost no more than one, and these are nearly always asked for."""
        return dict(zip(_USUAL_LEVELS, self.mixture.excesses(_USUAL_LEVELS)[0], strict=True))


def rising_factors(
    draws: tuple[int, ...], redraws: int, open_ends: int, covered: int | Ints, n: int | Ints
) -> list[tuple[int, Any, int]]:
    """Return `SerialLikelihood` at n as rising factorials: exponent, first factor and length."""
    factors = [(1, n - covered + 1, open_ends - 1), (-redraws, n, 1)]
    factors += [(-1, n - k + 1, k) for k in draws]
    return [(power, 1.0 * start, length) for power, start, length in factors if power * length]
