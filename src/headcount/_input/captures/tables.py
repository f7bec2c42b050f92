"""Captures in files and frames, in whichever of the usual layouts they come.

Wide: a column of marks for each occasion, or one of patterns such as 0101, perhaps with counts.
Long: a row for each capture, with its identifier and its occasion. Lists: a column, or a file, of
identifiers for each occasion.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from headcount._common.errors import InputError
from headcount._evidence.recaptures import CaptureTally
from headcount._input.captures import roles
from headcount._input.captures.tallying import (
    read_marks,
    read_patterns,
    tally_histories,
    tally_lists,
)
from headcount._input.columns import whole_numbers
from headcount._input.serial_values import is_blank
from headcount._input.sources import Rows, Source
from headcount._input.wording import names_listed, shown

_INCIDENTAL = re.compile(r"^0+(?=\d+$)|(?<=\d)\.0+$|[.,;]$")
_DIGITS = re.compile(r"(\d{1,100})")


def tally_table(
    source: Source,
    occasions: Sequence[str] = (),
    identifier: str | None = None,
    count: str | None = None,
) -> CaptureTally:
    """Tally one table. Columns that are not named are told by their names and contents."""
    identifier, count = (name and source.column(name) for name in (identifier, count))
    chosen = list(dict.fromkeys(map(source.column, occasions)))
    chosen = chosen or roles.occasion_columns(source, exclude=(identifier, count))
    if len(chosen) == 1 and not roles.holds_patterns(source, chosen[0]):
        return _tally_long(source, chosen[0], roles.identifier_column(source, identifier, chosen))
    if len(chosen) > 1 and not any(roles.holds_marks(source, name) for name in chosen):
        rows = source.fetch(*chosen)
        return _tally_texts([rows[name] for name in chosen], f"Lists: {names_listed(chosen)}.")
    return _tally_wide(source, chosen, identifier, count)


def tally_files(sources: Sequence[Source], identifier: str | None = None) -> CaptureTally:
    """Tally one table of identifiers for each occasion."""
    columns = [(source, roles.identifier_column(source, identifier)) for source in sources]
    return _tally_texts([source.fetch(column)[column] for source, column in columns])


def _tally_wide(
    source: Source, occasions: list[str], identifier: str | None, count: str | None
) -> CaptureTally:
    count = count or roles.count_column(source, occasions, identifier)
    identifier = identifier or roles.named_identifier(source, [*occasions, count])
    rows = source.fetch(*occasions, *filter(None, [identifier, count]))
    if identifier and not count:
        _refuse_repeats(rows, identifier)
    if len(occasions) == 1:
        marks = read_patterns([_text(cell) for cell in rows[occasions[0]]], rows.place)
    else:
        marks = read_marks(
            (rows[name] for name in occasions),
            lambda column, row: f"column {occasions[column]!r}, {rows.place(row)}",
        )
    note = f"Occasions: {names_listed(occasions)}" + (
        f"; counts: {shown(count)}." if count else "."
    )
    return tally_histories(marks, whole_numbers(rows, count) if count else None, note)


def _refuse_repeats(rows: Rows, identifier: str) -> None:
    first: dict[Any, int] = {}
    for index, cell in enumerate(rows[identifier]):
        if cell is not None and first.setdefault(cell, index) != index:
            raise InputError(
                f"{shown(cell)} has a history in {rows.place(first[cell])} and another in "
                f"{rows.place(index)}. Merge the rows, or give each individual its own identifier."
            )


def _tally_long(source: Source, occasion: str, identifier: str) -> CaptureTally:
    rows = source.fetch(occasion, identifier)
    lists = defaultdict(list)
    for index, (when, who) in enumerate(zip(rows[occasion], rows[identifier], strict=True)):
        if is_blank(when):
            raise InputError(
                f"Column {occasion!r} has a blank in {rows.place(index)}. Write the occasion there."
            )
        lists[_text(when).casefold()].append(who)
    note = f"Each row is a capture of {shown(identifier)} on {shown(occasion)}."
    return _tally_texts([lists[when] for when in sorted(lists, key=_in_number_order)], note)


def _in_number_order(text: str) -> list[Any]:
    return [int(part) if at % 2 else part for at, part in enumerate(_DIGITS.split(text))]


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if is_blank(cell) else " ".join(unicodedata.normalize("NFKC", str(cell)).split())


def _tally_texts(lists: Sequence[Sequence[Any]], *notes: str) -> CaptureTally:
    """Tally identifiers as text, since one missed match would inflate the estimate."""
    texts = [list(map(_text, cells)) for cells in lists]
    spellings: dict[str, str] = {}
    for text in (text for each in texts for text in each):
        if (other := spellings.setdefault(_loosely(text), text)) != text:
            raise InputError(
                f"The identifiers {shown(other)} and {shown(text)} may be one individual or two. "
                "Spell each individual one way; if they are two, rename one."
            )
    return tally_lists(texts, *notes)


def _loosely(text: str) -> str:
    """Drop what typing and spreadsheets change: case, leading zeros, a final .0 or full stop."""
    return _INCIDENTAL.sub("", text).casefold()
