"""Dates whose year, month and day stand in columns of their own."""

import re
from collections.abc import Sequence
from functools import cache
from itertools import takewhile
from typing import Any

from headcount._tables.cells import as_text, is_blank, read_count
from headcount._tables.columns import filled
from headcount._tables.date_text import YEAR
from headcount._tables.sources import Source
from headcount._tables.sources.base import name_key

_NAMES = {"months": re.compile("month|monat|mois|mes"), "days": re.compile("day|jour|d[ií]a")}


def date_parts(source: Source, column: str) -> list[str]:
    """Return the columns of months and then of days that go with `column`, if it holds years."""
    parts: list[str] = []
    if all(YEAR.fullmatch(_written(cell)) for cell in filled(source, column)):
        for what, usual in _NAMES.items():
            named = [each for each in source.columns if usual.fullmatch(name_key(each))]
            texts = list(map(_written, filled(source, named[0]))) if len(named) == 1 else []
            # Months may be words, but days that are words are days of the week.
            if not texts or (parts and not any(map(str.isdigit, texts))):
                break
            parts.append(source.chosen.setdefault(what, named[0]))
    return parts


def join_parts(*columns: Sequence[Any]) -> list[str]:
    """Write each row's year, month and day as one date, as far as they are filled in.

    Examples
    --------
    >>> join_parts([2024, "2024.0", None], ["Apr", 5, 6], [1, None, 3])
    ['2024-Apr-01', '2024-05', '']
    """

    @cache
    def joined(*cells: object) -> str:
        return "-".join(map(_written, takewhile(lambda cell: not is_blank(cell), cells)))

    return list(map(joined, *columns))


def _written(cell: object) -> str:
    return as_text(cell) if (number := read_count(cell)) is None else f"{number:02}"
