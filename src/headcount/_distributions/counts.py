"""Distributions on whole numbers of any size, defined by a log weight and summed exactly."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from headcount._core.arrays import Bools, Floats, Function, apply, exact_numbers
from headcount._core.errors import InputError
from headcount._distributions.base import HDI_GRID
from headcount._distributions.discrete import DiscreteDistribution
from headcount._numerics.convolution import TAIL, CdfTable
from headcount._numerics.panels import NotANumberError
from headcount._numerics.rough import LogWeight, extrapolate_past_noise
from headcount._numerics.search import first_true
from headcount._numerics.summation import Summation

_FARTHEST = 1e200
"""The end of a table whose tail is too heavy for floats to reach `TAIL`."""
_FAR = 2.0**128
"""A regular function is summed up to here, if nothing is left of it by then."""
_FEW_STARTS = 4096
"""With no more possible starts than this, the shortest interval is found by trying them all."""


class CountDistribution(DiscreteDistribution[int]):
    """A distribution on lower..upper. A subclass supplies the bounds and `log_shape`.

    All work is done on offsets from `lower`, which is a Python integer, so that a spread of a few
    units around an 18-digit count is not lost to floats.
    """

    lower: int
    upper: int | None
    smooth: bool = True
    """Whether `log_shape` is an analytic function, valid between the integers too."""

    @abstractmethod
    def log_shape(self, origin: int, offset: Floats) -> Floats:
        """Return log P(N = origin + offset) within the bounds, up to a constant for each origin."""

    def landmarks(self) -> Sequence[float]:
        """Return a count near each peak, if the weight may have several narrow ones."""
        return ()

    @property
    def proper(self) -> bool:
        """Whether the weights have a finite sum. If not, this can only serve as a prior."""
        return self._summation.log_total < math.inf

    @cached_property
    def cdf_table(self) -> CdfTable:
        """The distribution of the excess over `lower`, in the form in which counts are added."""
        first, last = np.minimum(self._quantile_offsets(np.array([TAIL, 1 - TAIL])), _FARTHEST)
        return CdfTable.from_sf(partial(self._share, above=True), first, last)

    def support(self) -> tuple[int, float]:
        return self.lower, math.inf if self.upper is None else self.upper

    def _logpmf(self, x: NDArray[Any]) -> Floats:
        offset = self._offsets(x)
        possible = (offset >= 0) & (offset <= self._last) & np.isfinite(offset)
        possible &= offset == np.floor(offset)
        logs = np.full(offset.shape, -np.inf)
        logs[possible] = self._log_weight(offset[possible]) - self._sums.log_total
        return np.asarray(np.minimum(logs, 0.0))

    def _cdf(self, x: NDArray[Any]) -> Floats:
        return self._share(self._offsets(x), above=False)

    def _sf(self, x: NDArray[Any]) -> Floats:
        return self._share(self._offsets(x), above=True)

    def mode(self) -> int:
        return self._count(self._sums.peak())

    def mean(self) -> float:
        return self.lower + self._mean_offset

    def var(self) -> float:
        mean = self._mean_offset
        return self._moment(lambda x: 2 * np.log(np.abs(x - mean))) if mean < math.inf else math.inf

    def expect_regular(self, function: Function, low: float, high: float) -> float:
        far = self.lower + _FAR
        with suppress(InputError):  # It is less regular than was hoped.
            total = self._expect(function, low, min(high, far), smooth=self.smooth)
            beyond = abs(apply(function, np.array([far])).item()) * self.pmf(far) * _FAR
            if high < far or beyond <= math.ulp(total):
                return total
        return self._expect(function, low, high)

    def _expect(self, function: Function, low: float, high: float, smooth: bool = False) -> float:
        first = max(np.ceil(self._offsets(low)).item(), 0.0)
        last = min(np.floor(self._offsets(high)).item(), self._last)
        if first > last:
            return 0.0
        least = [0.0]

        def log_part(sign: int, x: Floats) -> Floats:
            logs, values = self._log_weight(first + x), apply(function, self.lower + first + x)
            least.append(np.fmin.reduce(values, initial=0.0))
            return np.where(logs > -np.inf, logs + np.log(np.maximum(sign * values, 0.0)), -np.inf)

        def part(sign: int) -> float:
            log_term: LogWeight = partial(log_part, sign)
            if not smooth:
                marks = self._landmark_offsets - first
                log_term = extrapolate_past_noise(log_term, last - first, marks)
            return self._relative(self._sum(log_term, first, last, smooth))

        above = part(1)
        return above if above == math.inf or (smooth and not min(least)) else above - part(-1)

    @cached_property
    def _last(self) -> float:
        return math.inf if self.upper is None else float(self.upper - self.lower)

    @cached_property
    def _log_weight(self) -> LogWeight:
        log_weight = partial(self.log_shape, self.lower)
        if self.smooth:
            return log_weight
        return extrapolate_past_noise(log_weight, self._last, self._landmark_offsets)

    @cached_property
    def _landmark_offsets(self) -> Floats:
        return np.array(self.landmarks(), dtype=np.float64) - float(self.lower)

    def _sum(self, log_term: LogWeight, first: float, last: float, smooth: bool) -> Summation:
        """Sum over the offsets first..last, which `log_term` knows as 0..last - first."""
        landmarks = self._landmark_offsets - first
        try:
            return Summation(log_term, last - first, smooth=smooth, landmarks=landmarks)
        except NotANumberError as error:
            raise InputError(
                f"The function is NaN at {self._count(first + error.args[0])}. Define it for every "
                "count; a log likelihood is -inf where the count is impossible, or takes lower=."
            ) from None

    @cached_property
    def _summation(self) -> Summation:
        summation = self._sum(self._log_weight, 0, self._last, self.smooth)
        if not summation.resolved:
            raise InputError(
                "These numbers are too large to compute with: they fix the count to more than 12 "
                "digits, or put the prior and the evidence too far apart. Check them for typing "
                "errors, or count in larger units."
            )
        return summation

    @property
    def _sums(self) -> Summation:
        if not self.proper:
            raise InputError(
                f"{self!r} is improper: its weights have no finite sum. "
                "Give it an upper bound, or use it as the prior of an estimate."
            )
        return self._summation

    @cached_property
    def _mean_offset(self) -> float:
        return self._sums.mean() or self._moment(np.log)

    def _moment(self, log_factor: LogWeight) -> float:
        def log_term(x: Floats) -> Floats:
            return self._log_weight(x) + log_factor(x)

        return self._relative(self._sum(log_term, 0, self._last, self.smooth))

    def _relative(self, part: Summation) -> float:
        with np.errstate(over="ignore"):
            return float(np.exp(part.log_total - self._sums.log_total))

    def _offsets(self, x: ArrayLike) -> Floats:
        """Subtract `lower`, before any rounding to floats."""
        exact = exact_numbers(x, "x")
        if exact.dtype.kind == "f":
            return np.asarray(exact - float(self.lower) + (int(float(self.lower)) - self.lower))
        small = exact.dtype.kind == "i" and self.lower < 2**62
        return np.asarray(exact.astype(np.int64 if small else object) - self.lower, dtype=float)

    def _count(self, offset: float) -> int:
        """Add `lower` to one offset. The end of an unbounded range is ``inf``."""
        return cast("int", self.support()[1]) if offset >= self._last else self.lower + int(offset)

    def _share(self, offset: Floats, *, above: bool) -> Floats:
        inside = (offset >= 0) & (offset < self._last)
        shares = np.array((offset < 0) == above, dtype=float)
        shares[inside] = self._sums.share(np.floor(offset[inside]), above=above)
        return shares

    def _quantile_offsets(self, p: Floats) -> Floats:
        """Return the quantiles less `lower`, for a flat array with 0 < p < 1."""
        return self._sums.quantile(p)

    def _ppf(self, p: Floats) -> NDArray[Any]:
        offsets = np.where(p < 1, 0.0, self._last)
        inside = (p > 0) & (p < 1)
        offsets[inside] = self._quantile_offsets(p[inside])
        return self._counts(offsets)

    def _counts(self, offsets: Floats) -> NDArray[Any]:
        """Add `lower` to each offset, in Python's integers if 64 bits are too few."""
        if not offsets.ndim:
            return np.asarray(self._count(offsets.item()))
        if self.lower + offsets.max(initial=0) < 2.0**63:
            most = min(self.support()[1], 2**63 - 1)
            return np.minimum(self.lower + offsets.astype(np.int64), most)
        return np.array(list(map(self._count, offsets.flat)), dtype=object).reshape(offsets.shape)

    def _hdi_starts(self, prob: float) -> NDArray[Any]:
        def ends(start: Floats) -> Floats:
            reach = self._share(start - 1, above=False) + prob
            return self._sums.quantile(np.minimum(reach, 1 - 2.0**-53))

        def should_move_left(start: Floats) -> Bools:
            return self._log_weight(np.maximum(start - 1, 0)) > self._log_weight(ends(start))

        # Find the best region on a coarse grid, and within it the start as dense as its end.
        spread = np.linspace(0, 1 - prob, HDI_GRID)[1:]
        starts = np.unique(np.append(0.0, self._sums.quantile(spread)))
        low, high = 0.0, starts[-1] + 1
        if high > _FEW_STARTS:
            widths = ends(starts) - starts
            near = np.flatnonzero(widths <= widths.min() + 1)
            low, high = starts[max(near[0] - 1, 0)], starts[min(near[-1] + 1, starts.size - 1)]
            falls = near[0] == 0 and self._sums.peak() == 0
            middle = 0.0 if falls else first_true(should_move_left, max(low, 1), high, whole=True)
            low, high = max(middle - 3, 0), middle + 3 * (not falls)
        return self._counts(low + np.arange(min(high, self._last) - low + 1))


class Shifted(CountDistribution):
    """The distribution of N - `amount`, where N follows `base`."""

    _base: CountDistribution
    _amount: int

    def __init__(self, base: CountDistribution, amount: int) -> None:
        upper = None if base.upper is None else base.upper - amount
        vars(self).update(
            lower=base.lower - amount, upper=upper, smooth=base.smooth, _base=base, _amount=amount
        )
        vars(self)["formula"] = partial(np.add, -float(amount)), [base]

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        return self._base.log_shape(origin + self._amount, offset)

    def landmarks(self) -> Sequence[float]:
        return [count - self._amount for count in self._base.landmarks()]
