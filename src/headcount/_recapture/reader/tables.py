"""Captures in files and frames, in whichever of the usual layouts they come.

Wide: a column of marks for each occasion, or one of patterns such as 0101, perhaps with counts.
Long: a row for each capture, with its identifier and its occasion. Lists: a column, or a file, of
identifiers for each occasion. Counts: a Schnabel table, or three counts for each site.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from headcount._core.errors import InputError
from headcount._core.spelling import option
from headcount._recapture.model.tally import Tally
from headcount._recapture.reader import roles
from headcount._recapture.reader.counts import counts_layout
from headcount._recapture.reader.identifiers import tally_lists, typed
from headcount._recapture.reader.layout import Layout, Studies, group_columns, read_studies
from headcount._recapture.reader.mark import is_inp, read_inp
from headcount._recapture.reader.occasions import as_days, in_order
from headcount._recapture.reader.tallying import read_marks, read_patterns, tally_histories
from headcount._tables.cells import read_count, whole_numbers
from headcount._tables.messages import names_listed, shown
from headcount._tables.sources import Rows, Source, open_source
from headcount._tables.sources.frames import open_dict

_MOST_NAMED = 4


@dataclass(frozen=True)
class Choices:
    """What the user said of the columns, and of the spelling of identifiers."""

    occasions: str | Sequence[str] = ()
    identifier: str | None = None
    count: str | None = None
    exact: bool | None = None


def read_captures(data: Any, choices: Choices, by: str | Sequence[str] = ()) -> Studies[Tally]:
    """Read one table. Columns that are not named are told by their names and contents."""
    if is_inp(data):
        source = open_source(columns := read_inp(data))
        groups = len(set(columns["group"]))
        note = f"The {groups} groups are counted together; {option('by', 'group')} parts them."
        layout = Layout(["ch", "freq"], _read_records, [note] * (groups > 1 and not by))
    else:
        source = _name_secr_columns(_split_at_spaces(open_source(data)))
        layout = _layout(source, choices, group_columns(source, by))
    return read_studies(source, layout, group_columns(source, by))


def tally_files(sources: Sequence[Source], choices: Choices) -> Tally:
    """Tally one table of identifiers for each occasion."""
    columns = [(each, roles.identifier_column(each, choices.identifier)) for each in sources]
    return tally_lists((source.fetch(column)[column] for source, column in columns), choices.exact)


def _split_at_spaces(source: Source) -> Source:
    """Make columns of a matrix that has no header, which other commands would take for a list."""
    first = source.columns[0]
    if len(source.columns) > 1 or {" " in str(cell) for cell in source.sample[first]} != {True}:
        return source
    rows = source.fetch(first)
    fields = [str(cell).split() for cell in rows[first]]
    if uneven := [at for at, row in enumerate(fields) if len(row) != len(fields[0])]:
        raise InputError(
            f"The length of {rows.place(uneven[0])} differs from the first's. Check it."
        )
    columns = enumerate(zip(*fields, strict=True), 1)
    return open_dict({f"column {at}": list(cells) for at, cells in columns}, source.name)


def _name_secr_columns(source: Source) -> Source:
    """Know secr's file without its header by its few sessions and its numbered occasions."""
    if source.columns[:4] != [f"column {at}" for at in (1, 2, 3, 4)]:
        return source
    sessions, _, occasions = (source.sample[name] for name in source.columns[:3])
    numbers = {read_count(str(cell).removeprefix("-")) for cell in occasions}
    if not all(numbers) or len(numbers) < 2 or 2 * len(set(sessions)) > len(sessions):
        return source
    columns = source.fetch(*source.columns[:3]).columns.values()
    return open_dict(dict(zip(["Session", "ID", "Occasion"], columns, strict=True)), source.name)


def _layout(source: Source, choices: Choices, by: list[str]) -> Layout[Tally]:
    identifier, count = (
        name and source.column(name) for name in (choices.identifier, choices.count)
    )
    chosen = list(dict.fromkeys(group_columns(source, choices.occasions)))
    if not (chosen or identifier or count) and (layout := counts_layout(source, by)):
        return layout
    chosen = chosen or roles.occasion_columns(source, exclude=(identifier, count, *by))
    if len(chosen) == 1 and not roles.holds_patterns(source, chosen[0]):
        sites = roles.session_columns(source, chosen[0])
        identifier = roles.identifier_column(source, identifier, [*chosen, *by, *sites])
        source.chosen.clear()
        note = f"Each row is a capture of {shown(identifier)} on {shown(chosen[0])}."
        timed = roles.names_a_time(chosen[0]) or bool(sites)
        read = partial(_read_long, chosen[0], identifier, choices.exact, timed)
        return Layout([*chosen, identifier], read, [note], sites)
    if len(chosen) > 1 and not any(roles.holds_marks(source, name) for name in chosen):
        read = partial(_read_lists, chosen, choices.exact)
        return Layout(chosen, read, [f"Lists: {names_listed(chosen)}."])
    count = count or roles.count_column(source, chosen, identifier, by)
    identifier = identifier or roles.named_identifier(source, [*chosen, count, *by])
    span = f"{len(chosen)} columns, from {shown(chosen[0])} to {shown(chosen[-1])}"
    names = span if len(chosen) > _MOST_NAMED else names_listed(chosen)
    note = f"Occasions: {names}{f'; counts: {shown(count)}' if count else ''}."
    read = partial(_read_wide, chosen, identifier, count, not choices.occasions)
    return Layout([*chosen, *filter(None, [identifier, count])], read, [note])


def _read_lists(columns: list[str], exact: bool | None, rows: Rows) -> Tally:
    return tally_lists((rows[name] for name in columns), exact)


def _read_records(rows: Rows) -> Tally:
    return replace(_read_wide(["ch"], None, "freq", False, rows), timed=True)


def _read_wide(
    occasions: list[str], identifier: str | None, count: str | None, doubted: bool, rows: Rows
) -> Tally:
    if identifier and not count:
        _refuse_repeats(rows, identifier)
    if len(occasions) == 1:
        marks = read_patterns(list(map(typed, rows[occasions[0]])), rows.place)
    else:
        marks = read_marks(
            (rows[name] for name in occasions),
            lambda column, row: f"column {occasions[column]!r}, {rows.place(row)}",
        )
    if count:  # The count of those on no list is the unknown, and is often written as NA or ?.
        for at in np.flatnonzero(~marks.any(axis=1)):
            rows[count][at] = read_count(rows[count][at]) or 0
    counts = whole_numbers(rows, count) if count else np.ones(len(marks), int)
    tally = tally_histories(marks, counts)
    if doubted and len(occasions) > 2:
        roles.refuse_nested(occasions, marks, counts)
    return replace(tally, timed=all(map(roles.names_a_time, occasions)))


def _refuse_repeats(rows: Rows, identifier: str) -> None:
    first: dict[object, int] = {}
    for index, cell in enumerate(rows[identifier]):
        if cell is not None and first.setdefault(cell, index) != index:
            raise InputError(
                f"{shown(cell)} has a history in {rows.place(first[cell])} and another in "
                f"{rows.place(index)}. Merge the rows, or give each individual its own identifier."
            )


def _read_long(
    occasion: str, identifier: str, exact: bool | None, timed: bool, rows: Rows
) -> Tally:
    texts = {cell: typed(cell) for cell in set(rows[occasion])}
    moments = [texts[cell] for cell in rows[occasion]]
    if "" in moments:
        raise InputError(
            f"Column {occasion!r} has a blank in {rows.place(moments.index(''))}. "
            "Write the occasion there."
        )
    if negative := [
        text for text in texts.values() if text[0] == "-" and text[1:] in texts.values()
    ]:
        raise InputError(
            f"The occasion {min(negative)} in column {occasion!r} is negative, which in secr marks "
            "a death on capture. Leave that individual out, and add it to the estimate."
        )
    days = as_days(moments)
    places = in_order(moments) if days is None else days
    lists: list[list[Any]] = [[] for _ in range(places.max() + 1)]
    for place, individual in zip(places.tolist(), rows[identifier], strict=True):
        lists[place].append(individual)
    merged = days is not None and len(lists) < len(set(moments))
    tally = tally_lists(lists, exact, *["Each day is one occasion."] * merged)
    return replace(tally, timed=timed or days is not None)
