"""Captures in files and frames, in whichever of the usual layouts they come.

Wide: a column of marks for each occasion, or one of patterns such as 0101, perhaps with counts.
Long: a row for each capture, with its identifier and its occasion. Lists: a column, or a file, of
identifiers for each occasion.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from headcount._core.errors import InputError
from headcount._recapture.model.sample import CaptureTally
from headcount._recapture.reader import roles
from headcount._recapture.reader.identifiers import as_text, folded, tally_lists
from headcount._recapture.reader.tallying import read_marks, read_patterns, tally_histories
from headcount._tables.cells import whole_numbers
from headcount._tables.messages import names_listed, shown
from headcount._tables.sources import Rows, Source

_TIME_OF_DAY = re.compile(r"(?<=\d)(?:T|,? |,? at )\d\d?:\d\d.*|(?<=^\d{5})[.,]\d+$")
"""After a date as text, or as the fraction of a day that Excel counts."""
_DIGITS = re.compile(r"(\d{1,100})")


def tally_table(
    source: Source,
    occasions: Sequence[str],
    identifier: str | None,
    count: str | None,
    exact: bool | None,
) -> CaptureTally:
    """Tally one table. Columns that are not named are told by their names and contents."""
    identifier, count = (name and source.column(name) for name in (identifier, count))
    chosen = list(dict.fromkeys(map(source.column, occasions)))
    chosen = chosen or roles.occasion_columns(source, exclude=(identifier, count))
    if len(chosen) == 1 and not roles.holds_patterns(source, chosen[0]):
        identifier = roles.identifier_column(source, identifier, chosen)
        return _tally_long(source, chosen[0], identifier, exact)
    if len(chosen) > 1 and not any(roles.holds_marks(source, name) for name in chosen):
        rows = source.fetch(*chosen)
        return tally_lists(
            (rows[name] for name in chosen), exact, f"Lists: {names_listed(chosen)}."
        )
    return _tally_wide(source, chosen, identifier, count)


def tally_files(
    sources: Sequence[Source], identifier: str | None, exact: bool | None
) -> CaptureTally:
    """Tally one table of identifiers for each occasion."""
    columns = [(source, roles.identifier_column(source, identifier)) for source in sources]
    return tally_lists((source.fetch(column)[column] for source, column in columns), exact)


def _tally_wide(
    source: Source, occasions: list[str], identifier: str | None, count: str | None
) -> CaptureTally:
    count = count or roles.count_column(source, occasions, identifier)
    identifier = identifier or roles.named_identifier(source, [*occasions, count])
    rows = source.fetch(*occasions, *filter(None, [identifier, count]))
    if identifier and not count:
        _refuse_repeats(rows, identifier)
    if len(occasions) == 1:
        marks = read_patterns(list(map(as_text, rows[occasions[0]])), rows.place)
    else:
        marks = read_marks(
            (rows[name] for name in occasions),
            lambda column, row: f"column {occasions[column]!r}, {rows.place(row)}",
        )
    counts = f"; counts: {shown(count)}" if count else ""
    note = f"Occasions: {names_listed(occasions)}{counts}."
    return tally_histories(marks, whole_numbers(rows, count) if count else None, note)


def _refuse_repeats(rows: Rows, identifier: str) -> None:
    first: dict[Any, int] = {}
    for index, cell in enumerate(rows[identifier]):
        if cell is not None and first.setdefault(cell, index) != index:
            raise InputError(
                f"{shown(cell)} has a history in {rows.place(first[cell])} and another in "
                f"{rows.place(index)}. Merge the rows, or give each individual its own identifier."
            )


def _tally_long(source: Source, occasion: str, identifier: str, exact: bool | None) -> CaptureTally:
    rows = source.fetch(occasion, identifier)
    moments = list(map(as_text, rows[occasion]))
    if "" in moments:
        raise InputError(
            f"Column {occasion!r} has a blank in {rows.place(moments.index(''))}. "
            "Write the occasion there."
        )
    keys = {moment: _occasion_key(moment) for moment in set(moments)}
    lists = defaultdict(list)
    for moment, individual in zip(moments, rows[identifier], strict=True):
        lists[keys[moment]].append(individual)
    by_day = ", and each day is one occasion" if any(map(_TIME_OF_DAY.search, keys)) else ""
    note = f"Each row is a capture of {shown(identifier)} on {shown(occasion)}{by_day}."
    return tally_lists((lists[key] for key in sorted(lists)), exact, note)


def _occasion_key(moment: str) -> tuple[int | str, ...]:
    """Return what all spellings of an occasion share, such that day 2 sorts before day 10."""
    parts = _DIGITS.split(folded(_TIME_OF_DAY.sub("", moment)))
    return tuple(int(part) if at % 2 else part for at, part in enumerate(parts))
