"""From marks, or sets of individuals, to the tally that the models need."""

from collections.abc import Callable, Hashable, Iterable, Sequence, Set
from typing import Any

import numpy as np

from headcount._core.arrays import Bools, Ints
from headcount._core.errors import InputError
from headcount._core.wording import counted
from headcount._recapture.model.tally import Histories, Tally
from headcount._tables.cells import is_blank
from headcount._tables.messages import shown

_CAUGHT = ("true", "t", "yes", "y", "x", "✓", "✔")
_MISSED = ("false", "f", "no", "n", "-")
_MARKS = dict.fromkeys(_CAUGHT, True) | dict.fromkeys(_MISSED, False)
_MOST_INDIVIDUALS = 10**15
"""Counts are added up as floats, which are exact below this."""


def read_mark(cell: object) -> bool | None:
    """Return whether `cell` says caught, or None if it is no such mark."""
    text = str(cell).strip().casefold()
    try:
        return {0.0: False, 1.0: True}.get(float(text.replace(",", ".")))
    except ValueError:
        return _MARKS.get(text)


def read_marks(columns: Iterable[Sequence[Any]], place: Callable[[int, int], str]) -> Bools:
    """Read a column of marks for each occasion. Blanks mean missed only if nothing else does.

    `place` says where a cell stands, given its column and its row.
    """
    texts = [["" if is_blank(cell) else str(cell).strip() for cell in cells] for cells in columns]
    meaning = {text: read_mark(text) for text in set().union(*texts)}
    if False not in meaning.values():
        meaning[""] = False
    for column, cells in enumerate(texts if None in meaning.values() else ()):
        for row, text in enumerate(cells):
            if meaning[text] is None:
                raise InputError(
                    f"There is {shown(text) if text else 'a blank'} in {place(column, row)}. "
                    "Write 1 where an individual was caught and 0 where it was not."
                )
    return np.array([[meaning[text] for text in cells] for cells in texts], dtype=bool).T


def read_patterns(patterns: Sequence[Any], place: Callable[[int], str]) -> Bools:
    """Read histories that are each one text, such as 0101, or one row of marks."""
    rows = [list(each.strip() if isinstance(each, str) else each) for each in patterns]
    for index, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise InputError(
                f"Found {counted(len(row), 'mark')} in {place(index)}, but {len(rows[0])} in "
                f"{place(0)}. Give each history one 0 or 1 for every occasion, leading zeros too."
            )
    return read_marks(zip(*rows, strict=True), lambda column, row: place(row))


def tally_histories(marks: Bools, counts: Ints | None = None) -> Tally:
    """Tally a row of marks for each individual, or for each pattern that `counts` share."""
    weights = np.ones(len(marks)) if counts is None else counts.astype(float)
    if not marks.size:
        raise InputError("There are no capture histories. Give one for each individual caught.")
    if weights.sum() > _MOST_INDIVIDUALS:
        raise InputError(f"The counts add up to more than {_MOST_INDIVIDUALS:.0e}. Check them.")
    never = int(weights[~marks.any(axis=1)].sum())
    note = f"Not counted: {counted(never, 'history', 'histories')} with no capture."
    return Tally.from_histories(Histories.from_marks(marks, weights), [note] * bool(never))


def tally_sets(catches: Sequence[Set[Hashable]], *notes: str) -> Tally:
    """Tally the individuals that were caught on each occasion."""
    places: dict[Hashable, int] = {}
    individuals = [places.setdefault(each, len(places)) for caught in catches for each in caught]
    sizes = list(filter(None, map(len, catches)))
    occasions, order = np.repeat(np.arange(len(sizes)), sizes), np.argsort(individuals, stable=True)
    histories = Histories(np.array(individuals, int)[order], occasions[order], np.ones(len(places)))
    return Tally.from_histories(histories, notes)
