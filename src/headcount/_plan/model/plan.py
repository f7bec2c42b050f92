"""How much more evidence it takes to reach a goal.

The width after a study depends on its outcome. For each size, the posterior is therefore computed
exactly for outcomes from low to high, which are quantiles of what the present belief predicts, and
the widest interval counts.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.errors import InputError
from headcount._core.results import Table
from headcount._core.spelling import option
from headcount._core.wording import counted, number, percent
from headcount._inference.posterior import Posterior, combine
from headcount._plan.model.studies import Knowledge, Study
from headcount._repeats.api import Repeats

_OUTCOMES = 9
"""The lowest is not always the worst: an earlier bound may cut its interval short."""
_GROWTH = 8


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

    known: Knowledge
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

    @property
    def unit(self) -> str:
        """What `size` counts: serials, recaptures, individuals, hits, probes or items."""
        return self.study.unit + "s"

    @property
    def width_now(self) -> float:
        """The relative width of the present interval; infinite if nothing has been seen."""
        return self._width(self.known.now)

    def width_after(self, size: int) -> float:
        """Return the relative width that a study of this size reaches with the planned chance."""
        return max(self._widths(size))

    @cached_property
    def columns(self) -> Mapping[str, NDArray[Any]]:
        around = (-(-self.size * quarters // 4) for quarters in (1, 2, 4, 8, 16))
        rows = [self._row(size) for size in sorted({min(n, self.study.largest) for n in around})]
        return {name: np.array([row[name] for row in rows]) for name in rows[0]}

    def _width(self, posterior: Posterior | None) -> float:
        if posterior is None or (ends := posterior.interval(self.prob)).high == math.inf:
            return math.inf
        return float((ends.high - ends.low) / max(posterior.median(), 1))

    def _widths(self, size: int) -> Iterator[float]:
        if not size:
            yield self.width_now
            return
        levels = np.linspace(1 - self.chance, self.chance, _OUTCOMES)
        for evidence in self.study.outcomes(size, levels):
            try:
                yield self._width(combine(self.known.prior, tuple(evidence)) if evidence else None)
            except InputError:  # The posterior is improper.
                yield math.inf

    def _is_enough(self, size: int) -> bool:
        return all(width <= self.width for width in self._widths(size))

    def _out_of_reach(self, largest: int) -> str:
        reached = self.width_after(largest)
        return (
            f"A width of {percent(self.width)} is out of reach: even "
            f"{counted(largest, self.study.unit)} would leave "
            f"{'no estimate' if reached == math.inf else percent(reached)}. {self.study.remedy}"
        )

    def _row(self, size: int) -> dict[str, float]:
        return {"size": size, "width_percent": 100 * self.width_after(size)}


@dataclass(frozen=True, repr=False)
class DiscoveryPlan(Plan):
    """The further items that reach a goal in `kinds` or in `novelty`, with the planned chance."""

    repeats: Repeats
    kinds: int | None
    novelty: float | None

    def times(self, size: int) -> float:
        """Return the whole sample after `size` more items, as a multiple of the present one."""
        return 1 + size / self.repeats.draws

    def kinds_after(self, size: int) -> int:
        """Return the kinds that will have been seen after `size` more items, or be exceeded."""
        return self.repeats.extrapolate(self.times(size)).ppf(1 - self.chance)

    def novelty_after(self, size: int) -> float:
        """Return the most that the chance of a new kind will then be."""
        if not size:
            return self.repeats.novelty.ppf(self.chance)
        # Even where no kind is seen once, the next item may be new.
        singletons = self.repeats.fit.singletons(self.times(size)).ppf(self.chance)
        return (singletons + 1) / (self.repeats.draws + size + 1)

    def _is_enough(self, size: int) -> bool:
        if self.kinds and self.kinds_after(size) < self.kinds:
            return False
        return not self.novelty or self.novelty_after(size) <= self.novelty

    def _out_of_reach(self, largest: int) -> str:
        return (
            f"The goal is out of reach: even {counted(largest, 'more item')} are "
            f"{percent(self.chance)} sure to give only {number(self.kinds_after(largest))} "
            f"kinds, and a novelty of {percent(self.novelty_after(largest))}. "
            f"Ask for less, or accept a lower {option('chance')}."
        )

    def _row(self, size: int) -> dict[str, float]:
        novelty = 100 * self.novelty_after(size)
        return {"size": size, "kinds": self.kinds_after(size), "novelty_percent": novelty}
