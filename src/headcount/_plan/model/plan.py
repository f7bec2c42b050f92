"""How much more evidence it takes to narrow an interval.

The width after a study depends on its outcome. For each size, the posterior is therefore computed
exactly for outcomes from low to high, which are quantiles of what the present belief predicts, and
the widest interval counts. Nothing is simulated.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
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
_RESOLUTION = 10_000
"""Sizes beyond this are found to one part in so many."""


def relative_width(distribution: Distribution, prob: float) -> float:
    """Return the width of the equal-tailed interval as a share of the median."""
    low, high = distribution.interval(prob)
    return float((high - low) / max(distribution.median(), 1)) if high < math.inf else math.inf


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
        vars(self).update(size=self._least_size())

    @property
    def unit(self) -> str:
        """What `size` counts: serials, recaptures, individuals, hits or probes."""
        return self.study.unit + "s"

    @property
    def width_now(self) -> float:
        """The relative width of the present interval; infinite if nothing has been seen."""
        now = self.study.now
        return math.inf if now is None else relative_width(now, self.prob)

    def width_after(self, size: int) -> float:
        """Return the relative width that a study of this size reaches with the planned chance."""
        if not size:
            return self.width_now
        levels = np.linspace(1 - self.chance, self.chance, _OUTCOMES)
        outcomes = self.study.outcomes(size, levels)
        return max(
            math.inf if each is None else relative_width(each, self.prob) for each in outcomes
        )

    @cached_property
    def columns(self) -> Mapping[str, NDArray[Any]]:
        wanted = (-(-self.size * quarters // 4) for quarters in (1, 2, 4, 8, 16))
        sizes = sorted({min(size, self.study.largest) for size in wanted})
        widths = np.array(list(map(self.width_after, sizes)))
        return {"size": np.array(sizes), "width_percent": 100 * widths}

    def _least_size(self) -> int:
        """Multiply the size until it is enough, then bisect."""
        if self.width_now <= self.width:
            return 0
        short, enough = 0, 1
        while (reached := self.width_after(enough)) > self.width:
            if enough == self.study.largest:
                raise InputError(
                    f"A width of {percent(self.width)} is out of reach: even "
                    f"{counted(enough, self.study.unit)} would leave "
                    f"{'no estimate' if reached == math.inf else percent(reached)}. "
                    f"{self.study.remedy}"
                )
            short, enough = enough, min(enough * _GROWTH, self.study.largest)
        while enough - short > max(enough // _RESOLUTION, 1):
            middle = (short + enough) // 2
            if self.width_after(middle) > self.width:
                short = middle
            else:
                enough = middle
        return enough
