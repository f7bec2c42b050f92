"""Serial numbers as they were read, before any numbering is inferred from them."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

First = int | Literal["unknown"] | None

SerialArray = NDArray[Any]
"""Serials as int64 or, beyond that, as Python integers."""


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


class Draws(Protocol):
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

    @property
    def counts(self) -> NDArray[np.intp]: ...
