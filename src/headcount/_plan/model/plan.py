"""How much more evidence it takes to narrow an interval.

The width after a study depends on its outcome. For each size, the posterior is therefore computed
exactly for outcomes from low to high, which are quantiles of what the present belief predicts, and
the widest interval counts.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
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


@dataclass(frozen=True, repr=False)
class Plan(Table):
    """The size of a study that reaches a goal, usually an interval of some width. `plan` makes one.

    Its rows give the `width_percent` to expect for some smaller and larger values of `size`. For a
    goal in kinds or in novelty, they give the `kinds` and the `novelty_percent` instead.

    Attributes
    ----------
    size
        How many more it takes, of what `unit` names. It is 0 if the goal is met already.
    width, prob, chance
        What was asked for. The width is infinite if there is another goal.
    """

    study: Study
    width: float
    prob: float
    chance: float
    size: int = field(init=False)

    def __post_init__(self) -> None:
        # Each try costs several posteriors, so this is no search for `first_true`, which tries
        # dozens of values at a time. The size is multiplied until it is enough, and then bisected.
        short, enough, largest = -1, 0, self.study.largest
        while not self._is_enough(enough):
            if enough == largest:
                raise InputError(self._out_of_reach(largest))
            short, enough = enough, min(enough * _GROWTH or 1, largest)
        while enough - short > max(enough // self.study.resolution, 1):
            middle = (short + enough) // 2
            short, enough = (short, middle) if self._is_enough(middle) else (middle, enough)
        vars(self).update(size=enough)

    def _out_of_reach(self, largest: int) -> str:
        reached = self.width_after(largest)
        return (
            f"A width of {percent(self.width)} is out of reach: even "
            f"{counted(largest, self.study.unit)} would leave "
            f"{'no estimate' if reached == math.inf else percent(reached)}. {self.study.remedy}"
        )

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
        around = (-(-self.size * quarters // 4) for quarters in (1, 2, 4, 8, 16))
        rows = [self._row(size) for size in sorted({min(n, self.study.largest) for n in around})]
        return {name: np.array([row[name] for row in rows]) for name in rows[0]}

    def _row(self, size: int) -> dict[str, float]:
        return {"size": size, "width_percent": 100 * self.width_after(size)}
