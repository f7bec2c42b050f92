"""Serial numbers as they were read, before any numbering is inferred from them."""

import copy
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from headcount._core.questions import Question
from headcount._inference.evidence import Evidence
from headcount._serials.model.priors import Beliefs

First = int | Literal["unknown"] | None

SerialArray = NDArray[Any]
"""Serials as int64 or, beyond that, as Python integers."""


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


class Sample(NamedTuple):
    """The serials of one series, as a reader found them."""

    values: Sequence[int] | SerialArray
    """The exact serials in any order, repeats included."""
    masked: SerialArray = np.empty((0, 2), dtype=np.int64)
    """A row for each serial with hidden digits: the least and the greatest that it could be."""
    label: str = ""
    """The series that they belong to, such as their prefix."""
    blanks: int = 0
    skipped: int = 0
    notes: Sequence[str] = ()
    """Sentences for the answer, on how they were read."""
    unlisted: int = 0
    """How many more were drawn whose numbers were not kept, none above the highest value."""
    beliefs: Beliefs | None = None
    questions: Sequence[Question] = ()
    """What would settle a doubt about how they were read."""


class Draws(Evidence):
    """What the model needs of one independent sample. `Serials` describes each member."""

    values: SerialArray
    masked: SerialArray
    seen: int
    replace: bool
    first: First
    step: int | None
    gaps: bool | None
    detect: bool
    complete: bool
    label: str
    beliefs: Beliefs | None
    things: bool = False
    _listed: SerialArray

    @property
    def counts(self) -> NDArray[np.intp]:
        """How often each of the `values` is listed."""
        return np.diff(np.searchsorted(self._listed, self.values, side="right"), prepend=0)

    def of_things(self) -> Self:
        """Return the sample as evidence on how many things bear a number, as in `in_use`."""
        other = copy.copy(self)
        vars(other).update(things=True)
        vars(other).pop("_likelihood", None)
        return other
