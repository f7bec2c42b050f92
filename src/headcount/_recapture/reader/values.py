"""Captures in whichever form they are given in Python."""

import os
import reprlib
from collections.abc import Hashable, Iterable, Mapping, Set
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np

from headcount._core.arrays import TableLike
from headcount._core.errors import InputError, whole_number
from headcount._recapture.model.tally import Tally
from headcount._recapture.reader.identifiers import tally_lists
from headcount._recapture.reader.roles import names_a_role
from headcount._recapture.reader.tables import Choices, read_captures, tally_files
from headcount._recapture.reader.tallying import read_mark, read_patterns, tally_histories
from headcount._tables.sources import open_source

Captures: TypeAlias = (
    TableLike | Iterable[Iterable[Hashable]] | Mapping[Any, int | Iterable[Hashable]] | Tally
)
"""A table, rows of marks, patterns with their counts, or identifiers for each occasion."""

_FORMS = (
    "Give a row of 0s and 1s for each individual, or a list of identifiers for each occasion. "
    "For three counts, use Recaptures.from_counts(marked, caught, recaptured)."
)


def tally_captures(data: Any, choices: Choices) -> Tally:
    """Tally the one study in `data`."""
    if isinstance(data, Tally):
        return data
    if isinstance(data, list | tuple) and data and all(map(_is_path, data)):
        if len(data) > 1:
            return tally_files(list(map(open_source, data)), choices)
        data = data[0]
    if isinstance(data, Mapping) and all(isinstance(each, Iterable) for each in data.values()):
        if not (choices.occasions or choices.identifier or _is_table(data)):
            return tally_identifiers(data.values(), choices.exact)
    elif not (isinstance(data, str | os.PathLike) or hasattr(type(data), "columns")):
        return _tally_values(data, choices.exact)
    return read_captures(data, choices).only("recapture_groups")


def _is_path(value: object) -> bool:
    return isinstance(value, os.PathLike) or (isinstance(value, str) and not value.isdecimal())


def _tally_values(values: Any, exact: bool | None) -> Tally:
    """Tally rows of marks, a mapping from patterns to counts, or lists of identifiers."""
    if isinstance(values, np.ndarray) and values.ndim == 2:
        is_plain = np.isin(values, (0, 1)).all()
        return tally_histories(
            values == 1 if is_plain else read_patterns(values.tolist(), _history)
        )
    if isinstance(values, Mapping):
        counts = [whole_number(count, f"The count of {key!r}") for key, count in values.items()]
        marks = read_patterns(_rows(values), _history)
        return tally_histories(marks, np.array(counts, dtype=object))
    rows = _rows(values)
    if _are_histories(rows):
        return tally_histories(read_patterns(rows, _history))
    return tally_identifiers(rows, exact)


def tally_identifiers(lists: Iterable[Any], exact: bool | None) -> Tally:
    """Tally one collection of identifiers for each occasion."""
    rows = _rows(lists)
    if not any(isinstance(row, str) for row in rows):
        with suppress(TypeError):  # Raised by identifiers that cannot be hashed.
            return tally_lists(rows, exact)
    raise InputError(f"{reprlib.repr(rows)} are not lists of numbers or texts. {_FORMS}")


def _is_table(columns: Mapping[Any, Any]) -> bool:
    """Tell a dict of columns from a dict that holds each occasion's identifiers."""
    return any(map(names_a_role, columns)) or _are_histories(columns.values())


def _are_histories(rows: Iterable[Any]) -> bool:
    """Tell whether most cells are marks, so that one stray value is an error and not an id."""
    rows = _rows(rows)
    if any(isinstance(row, Set) for row in rows):
        return False
    cells = [cell for row in rows for cell in row]
    marks = sum(read_mark(cell) is not None for cell in cells)
    return 2 * marks > len(cells) or not cells


def _rows(values: Any) -> list[Any]:
    try:
        return [row if isinstance(row, str | Set) else list(row) for row in values]
    except TypeError:
        raise InputError(f"histories is {reprlib.repr(values)}. {_FORMS}") from None


def _history(index: int) -> str:
    return f"history {index + 1}"
