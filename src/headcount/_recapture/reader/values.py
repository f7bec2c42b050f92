"""Captures in whichever form they are given in Python."""

import os
import reprlib
from collections.abc import Hashable, Iterable, Mapping, Set
from contextlib import suppress
from typing import Any

import numpy as np

from headcount._core.errors import InputError, whole_number
from headcount._recapture.model.captures import Captures
from headcount._recapture.reader.histories import (
    ID,
    ROLE_NAME,
    from_marks,
    read_patterns,
    was_caught,
)
from headcount._recapture.reader.identifiers import from_lists
from headcount._recapture.reader.studies import CatchTable, is_named
from headcount._recapture.reader.tables import capture_table
from headcount._tables.sources import Source

_FORMS = (
    "Give a row of 0s and 1s for each individual, or a list of identifiers for each occasion. "
    "For three counts, use Recaptures.from_counts(marked, caught, recaptured)."
)


def read_captures(data: Any, options: Mapping[str, Any]) -> Captures:
    """Read the one study in `data`."""
    exact = options.get("exact_ids")
    if isinstance(data, list | tuple) and data and all(map(_is_file, data)):
        if data[1:]:
            return from_lists((_identifiers(each, options) for each in data), exact)
        data = data[0]
    if isinstance(data, Mapping) and all(isinstance(each, Iterable) for each in data.values()):
        is_table = any(is_named(str(name), ROLE_NAME) for name in data)
        if not (is_table or options.keys() - {"exact_ids", "closed"} or _are_marks(data.values())):
            return read_lists(data.values(), exact)
    elif not (_is_file(data) or isinstance(data, str | Source) or hasattr(type(data), "columns")):
        return _read_values(data, exact)
    return capture_table(data, options).study()


def read_lists(lists: Iterable[Any], exact: bool | None) -> Captures:
    """Read one collection of identifiers for each occasion."""
    rows = _rows(lists)
    if not any(isinstance(row, str) for row in rows):
        with suppress(TypeError):  # Raised by identifiers that cannot be hashed.
            return from_lists(rows, exact)
    raise InputError(f"{reprlib.repr(rows)} are not lists of numbers or texts. {_FORMS}")


def _identifiers(file: Any, options: Mapping[str, Any]) -> list[Hashable]:
    (column,) = (table := CatchTable[Captures](file, options)).take(ID)
    return table.source.fetch(column)[column]


def _is_file(value: object) -> bool:
    is_name = isinstance(value, str) and not value.replace(" ", "").isdecimal()
    return is_name or isinstance(value, os.PathLike | bytes) or hasattr(value, "read")


def _read_values(values: Any, exact: bool | None) -> Captures:
    """Read rows of marks, a mapping from patterns to counts, or lists of identifiers."""
    if isinstance(values, np.ndarray) and values.ndim == 2:
        is_plain = np.isin(values, (0, 1)).all()
        return from_marks(values == 1 if is_plain else read_patterns(values.tolist(), _history))
    if isinstance(values, Mapping):
        counts = [whole_number(count, f"The count of {key!r}") for key, count in values.items()]
        return from_marks(read_patterns(_rows(values), _history), np.array(counts, dtype=object))
    rows = _rows(values)
    return (
        from_marks(read_patterns(rows, _history)) if _are_marks(rows) else read_lists(rows, exact)
    )


def _are_marks(rows: Iterable[Any]) -> bool:
    """Tell whether most cells are marks, so that one stray value is an error and not an id."""
    rows = _rows(rows)
    if any(isinstance(row, Set) for row in rows):
        return False
    cells = [cell for row in rows for cell in row]
    marks = sum(was_caught(cell) is not None for cell in cells)
    return 2 * marks > len(cells) or not cells


def _rows(values: Any) -> list[Any]:
    try:
        return [row if isinstance(row, str | Set) else list(row) for row in values]
    except TypeError:
        raise InputError(f"histories is {reprlib.repr(values)}. {_FORMS}") from None


def _history(index: int) -> str:
    return f"history {index + 1}"
