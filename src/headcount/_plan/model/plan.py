"""How much more evidence it takes to narrow an interval.

The width after a study depends on its outcome. For each size, the posterior is therefore computed
exactly for outcomes from low to high, which are quantiles of what the present belief predicts, and
the widest interval counts.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.errors import InputError
from headcount._core.results import Table
from headcount._core.wording import counted, percent
from headcount._distributions.base import Distribution
from headcount._plan.model.studies import Study

_OUTCOMES = 9
"""The lowest is not always the worst: an earlier bound may cut its interval short."""
_GROWTH = 8


def relative_width(distribution: Distribution, prob: float) -> float:
    """Return the width of the equal-tailed interval as a share of the median."""
    low, high = distribution.interval(prob)
    return float((high - low) / max(distribution.median(), 1)) if high < math.inf else math.inf


def least_size(is_enough: Callable[[int], bool], largest: int, resolution: int) -> int | None:
    """Multiply the size until it is enough, then bisect. Return None if `largest` is not.

    Each try costs several posteriors, whereas `first_true` tries dozens of values at a time.
    """
    short, enough = -1, 0
    while not is_enough(enough):
        if enough == largest:
            return None
        short, enough = enough, min(enough * _GROWTH or 1, largest)
    while enough - short > max(enough // resolution, 1):
        middle = (short + enough) // 2
        short, enough = (short, middle) if is_enough(middle) else (middle, enough)
    return enough


def sizes_around(size: int, largest: int) -> list[int]:
    """Return the sizes for a plan's table, from a quarter of the planned one to four times it."""
    return sorted({min(-(-size * quarters // 4), largest) for quarters in (1, 2, 4, 8, 16)})


@dataclass(frozen=True, repr=False)
class Plan(Table):
    """The size of a study that gives an interval of the wanted width. `plan` makes one.

    Its rows give the `width_percent` to expect for some smaller and larger values of `size`.

    Attributes
    ----------
    size
        How many more it takes, of what `unit` names. It is 0 if the interval is narrow enough.
    width, prob, chance
        What was asked for.
    """

    study: Study
    width: float
    prob: float
    chance: float
    size: int = field(init=False)

    def __post_init__(self) -> None:
        largest = self.study.largest
        size = least_size(self._is_enough, largest, self.study.resolution)
        if size is None:
            reached = self.width_after(largest)
            raise InputError(
                f"A width of {percent(self.width)} is out of reach: even "
                f"{counted(largest, self.study.unit)} would leave "
                f"{'no estimate' if reached == math.inf else percent(reached)}. {self.study.remedy}"
            )
        vars(self).update(size=size)

    @property
    def unit(self) -> str:
        """What `size` counts: serials, recaptures, individuals, hits, probes or items."""
        return self.study.unit + "s"

    @property
    def width_now(self) -> float:
        """The relative width of the present interval; infinite if nothing has been seen."""
        now = self.study.now
        return math.inf if now is None else relative_width(now, self.prob)

    def width_after(self, size: int) -> float:
        """Return the relative width that a study of this size reaches with the planned chance."""
        return max(self._widths(size)) if size else self.width_now

    def _widths(self, size: int) -> Iterator[float]:
        levels = np.linspace(1 - self.chance, self.chance, _OUTCOMES)
        for outcome in self.study.outcomes(size, levels):
            yield math.inf if outcome is None else relative_width(outcome, self.prob)

    def _is_enough(self, size: int) -> bool:
        widths = self._widths(size) if size else [self.width_now]
        return all(width <= self.width for width in widths)

    @cached_property
    def columns(self) -> Mapping[str, NDArray[Any]]:
        sizes = sizes_around(self.size, self.study.largest)
        widths = np.array(list(map(self.width_after, sizes)))
        return {"size": np.array(sizes), "width_percent": 100 * widths}
