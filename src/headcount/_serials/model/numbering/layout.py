"""One reading of the serials: which numbers were issued, and which serials do not belong."""

from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Bools

First = int | Literal["unknown"]

SerialArray = NDArray[Any]
"""Distinct serials in order, as int64 or, beyond that, as Python integers."""


class Block(NamedTuple):
    """An unbroken stretch of issued numbers, and the serials seen in it."""

    first: int | None
    """The first number issued, or None if it is unknown."""
    lowest: int
    highest: int
    seen: int
    """The count of distinct serials."""
    draws: int
    """How many random serials they are worth: fewer than `seen` if they come in clumps."""

    @property
    def start(self) -> int:
        """The lowest number that is known to have been issued."""
        return self.lowest if self.first is None else self.first

    def covered(self, step: int) -> int:
        """Count the numbers that are known to have been issued."""
        return (self.highest - self.start) // step + 1

    @property
    def open_ends(self) -> int:
        """At how many ends there may be further numbers."""
        return 2 if self.first is None else 1


class Layout(NamedTuple):
    """The blocks of a series in rising order, their common step, and the serials set aside."""

    blocks: tuple[Block, ...]
    step: int
    strays: tuple[int, ...] = ()

    @property
    def seen(self) -> int:
        """The count of distinct serials, less the strays."""
        return sum(block.seen for block in self.blocks)

    @property
    def draws(self) -> int:
        """How many random serials they are worth."""
        return sum(block.draws for block in self.blocks)

    def is_stray(self, serials: SerialArray) -> Bools:
        """Mark those of the sorted `serials` that were set aside."""
        strays = [stray for stray in self.strays if stray <= int(serials[-1])]
        return np.isin(serials, np.array(strays, dtype=serials.dtype))
