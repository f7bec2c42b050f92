"""How much more sampling it takes to have seen a number of kinds, or to see few new ones."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from headcount._core.errors import InputError
from headcount._core.results import Table
from headcount._core.spelling import option
from headcount._core.wording import counted, number, percent
from headcount._plan.model.plan import least_size, sizes_around
from headcount._plan.model.studies import most_items
from headcount._repeats.api.repeats import Repeats

_RESOLUTION = 1000


@dataclass(frozen=True, repr=False)
class DiscoveryPlan(Table):
    """The further items that reach a goal in `kinds` or in `novelty`. `plan` makes one.

    For some smaller and larger values of `size`, its rows give the `kinds` and the
    `novelty_percent` that will be reached with the planned `chance`.

    Attributes
    ----------
    size
        How many more items it takes. It is 0 if the goal is met already.
    """

    repeats: Repeats
    kinds: int | None
    novelty: float | None
    chance: float
    size: int = field(init=False)

    unit: ClassVar[str] = "items"

    def __post_init__(self) -> None:
        largest = most_items(self.repeats)
        if (size := least_size(self._is_enough, largest, _RESOLUTION)) is None:
            raise InputError(
                f"The goal is out of reach: even {counted(largest, 'more item')} are "
                f"{percent(self.chance)} sure to give only {number(self.kinds_after(largest))} "
                f"kinds, and a novelty of {percent(self.novelty_after(largest))}. "
                f"Ask for less, or accept a lower {option('chance')}."
            )
        vars(self).update(size=size)

    @property
    def times(self) -> float:
        """The size of the whole sample then, as a multiple of the present one."""
        return self._times(self.size)

    def _times(self, size: int) -> float:
        return 1 + size / self.repeats.draws

    def kinds_after(self, size: int) -> int:
        """Return the kinds that will have been seen after `size` more items, or be exceeded."""
        return self.repeats.extrapolate(self._times(size)).ppf(1 - self.chance)

    def novelty_after(self, size: int) -> float:
        """Return the most that the chance of a new kind will then be."""
        if not size:
            return self.repeats.novelty.ppf(self.chance)
        # Even where no kind is seen once, the next item may be new.
        singletons = self.repeats._fit.singletons(self._times(size)).ppf(self.chance)
        return (singletons + 1) / (self.repeats.draws + size + 1)

    def _is_enough(self, size: int) -> bool:
        if self.kinds and self.kinds_after(size) < self.kinds:
            return False
        return not self.novelty or self.novelty_after(size) <= self.novelty

    @cached_property
    def columns(self) -> Mapping[str, NDArray[Any]]:
        sizes = sizes_around(self.size, most_items(self.repeats))
        return {
            "size": np.array(sizes),
            "kinds": np.array(list(map(self.kinds_after, sizes))),
            "novelty_percent": 100 * np.array(list(map(self.novelty_after, sizes))),
        }
