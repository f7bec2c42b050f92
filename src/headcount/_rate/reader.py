"""Serials with dates, from a table: which columns they are, and how they are written."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import takewhile
from typing import Any, NamedTuple

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._core.errors import InputError
from headcount._core.questions import Choice
from headcount._rate.model.calendar import days
from headcount._rate.model.series import date_code
from headcount._serials.reader.columns import SERIALS, serial_role
from headcount._serials.reader.formats import SerialFormat
from headcount._serials.reader.values import ReadSerials, as_array, read_serials
from headcount._tables.cells import as_text, is_blank, read_count
from headcount._tables.date_text import NUMBER, YEAR
from headcount._tables.dates import Spans, read_date, read_spans, resembles_date
from headcount._tables.labels import Labels, label_key, read_labels
from headcount._tables.roles import BY, Role, candidates, filled, resolve
from headcount._tables.sources import Source
from headcount._tables.sources.base import name_key

_PARTS = re.compile("month|monat|mois|mes"), re.compile("day|jour|d[ií]a")
_FIRST, _LAST = (
    re.compile("first|from|start|begin|von|low"),
    re.compile("last|^to|to$|end|bis|high"),
)
_RANGE = re.compile(r"(.*\d\w*?)( *(?:to|thru|through|bis|[\u2013\u2014]) *| - |-)(\D*\d\S*)", re.I)
# A serial that is asked about is read beside so many of the column's own.
_CONTEXT = 50


def _mostly_dates(cells: list[Any], *, years: bool = False) -> bool:
    # Other bare numbers could be anything, so they count only in a column whose name says so.
    texts = list(map(as_text, cells))
    texts = [t for t in texts if not NUMBER.fullmatch(t) or (years and YEAR.fullmatch(t))]
    needed = iter(filter(resembles_date, texts))
    return all(next(needed, None) for _ in range((len(cells) + 1) // 2))


DATES = Role("date", "dates", names="date|datum|fecha", plausible=_mostly_dates)
YEARS = replace(
    DATES,
    names="date|datum|fecha|.*year|year.*|yr|built|made|.*jahr|ann[eé]e|a[nñ]n?o|timestamp",
    plausible=lambda cells: _mostly_dates(cells, years=True),
)
"""The role of dates, in a table none of whose columns has full ones."""
LAST = replace(SERIALS, option="last", what="last serials", names="", required=False)


@dataclass(frozen=True)
class Spelling:
    """How a table writes its dates and serials, for reading those that are asked about.

    Attributes
    ----------
    dates, serials
        Some of its cells.
    prefixes
        The prefixes of one counter, each with what it adds to a number.
    room
        If that is a date code, what each unit of it adds.
    """

    form: SerialFormat
    day_first: bool | None
    dates: Sequence[Any]
    serials: Sequence[Any]
    prefixes: Mapping[str, int] = field(default_factory=dict)
    room: int | None = None

    def read_date(self, cell: object) -> Floats:
        """Return the start and the end of a date, in days since 1970."""
        return days(np.concatenate(read_date(cell, self.day_first, self.dates[0])))

    def read_serials(self, values: Sequence[Any]) -> tuple[Ints, Ints, Ints]:
        """Return the index of each value of this counter, with its least and greatest serial."""
        plain = all(isinstance(value, int | np.integer) for value in values)
        read = None
        with suppress(InputError):
            # Which part of a serial counts may depend on the others, as with a check digit.
            read = None if plain else read_serials([*values, *self.serials], self.form)
        if read is None or (read.serials[: len(values)] < 0).any():
            read = read_serials(values, SerialFormat() if plain else self.form)
        if (read.serials[: len(values)] < 0).any():
            raise InputError("A serial to be dated is blank. Give its number.")
        labels = (read.labels or [read.names[0]] * len(values))[: len(values)]
        offsets = {label: self._offsets(label) for label in set(labels)}
        which = np.array([at for at, label in enumerate(labels) for _ in offsets[label]], np.int64)
        added = as_array([offset for label in labels for offset in offsets[label]])
        greatest = read.serials if read.greatest is None else read.greatest
        return which, read.serials[which] + added, greatest[which] + added

    def _offsets(self, prefix: str) -> list[int]:
        if not prefix or set(self.prefixes) == {""}:
            return sorted(set(self.prefixes.values()))
        if self.room and date_code(prefix):
            return [date_code(prefix) * self.room]
        return [0] * (label_key(prefix) in map(label_key, self.prefixes))


class Dated(NamedTuple):
    """Every row of a table. A maker's chart has a `last` serial in each, beside the first."""

    read: ReadSerials
    last: Ints | None
    spans: Spans
    labels: dict[str, Labels]
    column: str
    usable: Ints
    spelling: Spelling


def read_table(
    source: Source,
    given: Mapping[str, Any],
    form: SerialFormat,
    *,
    day_first: bool | None,
    year_first: bool | None,
    skip_unreadable: bool,
) -> Dated:
    """Read the columns that were `given` by option, or that evidently have each role."""
    if len(source.columns) < 2:
        raise InputError(
            f"{source.name} has only the column {source.columns[0]!r}. A rate needs one column of "
            "serials and one of dates."
        )
    by, dates, serials = _columns(source, given, form)
    rows = source.fetch(*serials, *dates, *by)
    ends = [rows[column] for column in serials]
    ends = ends if ends[1:] else _ranges(ends[0]) if form.is_default else ends
    read, *lasts = (
        read_serials(cells, form, skip_unreadable=skip_unreadable, place=rows.place)
        for cells in ends
    )
    cells = _joined(*(rows[column] for column in dates)) if dates[1:] else rows[dates[0]]
    spans = read_spans(
        cells,
        day_first=day_first,
        year_first=year_first,
        skip_unreadable=skip_unreadable,
        place=rows.place,
    )
    last = lasts[0].serials if lasts else read.serials
    if not (
        usable := np.flatnonzero((read.serials >= 0) & (last >= 0) & ~np.isnat(spans.start))
    ).size:
        raise InputError(
            f"No row of {source.name} has both a serial in {serials[0]!r} and a date in "
            f"{dates[0]!r}. Check the columns."
        )
    for row in usable[last[usable] < read.serials[usable]][:1]:
        raise InputError(
            f"The last serial in {rows.place(row)}, {last[row]}, is below its first, "
            f"{read.serials[row]}. Check the columns, or skip that row."
        )
    some = usable[:: 1 + usable.size // _CONTEXT].tolist()
    spelling = Spelling(form, day_first, [cells[some[0]]], [ends[0][at] for at in some])
    labels = {name: read_labels(rows[name], name, source) for name in by}
    return Dated(read, last if lasts else None, spans, labels, serials[0], usable, spelling)


def grouping_choices(source: Source) -> list[Choice]:
    """Offer each unused column that sorts the rows into a few kinds, as telling counters apart."""
    unused = [each for each in source.columns if each not in source.roles]
    kinds = {each: len(set(filled(source, each))) for each in unused}
    few = [each for each in unused if 1 < kinds[each] <= len(source.sample[each]) / 2]
    by = [each for each, role in source.roles.items() if role is BY]
    return [
        Choice(f"One for each {each}", {"by": [*by, each]})
        for each in sorted(few, key=kinds.__getitem__)
    ]


def _columns(source: Source, given: Mapping[str, Any], form: SerialFormat) -> list[list[str]]:
    """Return the columns of labels, of the date or its parts, and of the serial or its two ends."""
    serials = replace(serial_role(form), wide=_first_and_last)
    named = {BY: given["by"], serials: given["serial"], LAST: given["last"]}
    columns = resolve(source, {role: names for role, names in named.items() if names})
    taken = list(source.roles)
    free = [each for each in source.columns if each not in taken]
    role = DATES if given["date"] or candidates(source, replace(DATES, names=""), free) else YEARS
    dates = [resolve(source, {role: given["date"]}, taken)[role]]
    if not given["date"] and all(
        YEAR.fullmatch(_written(each)) for each in filled(source, dates[0])
    ):
        for usual in _PARTS:
            parts = [each for each in free if usual.fullmatch(name_key(each))]
            texts = list(map(_written, filled(source, parts[0]))) if len(parts) == 1 else []
            # Months may be words, but days that are words are days of the week.
            if not texts or (dates[1:] and not any(map(str.isdigit, texts))):
                break
            dates += parts
        source.guessed[role.what] = resolve(
            source, {(role := replace(role, several=True)): dates}
        ).all(role)
    ends = [*columns.all(serials), *columns.all(LAST)]
    if not columns.all(serials):
        free = [each for each in free if each not in dates]
        pair = candidates(source, replace(serials, names=""), free)
        pair = [each for usual in (_FIRST, _LAST) for each in pair if usual.search(name_key(each))]
        if not ends and len(set(pair)) == len(pair) == 2 and _FIRST.search(name_key(pair[0])):
            resolve(source, {serials: pair[0], LAST: pair[1]})
            return [columns.all(BY), dates, pair]
        if len(free) == 1:
            # Beside nothing but dates, even 1, 2, 3 are serials.
            serials = replace(serials, unlikely=lambda name, cells: False)
        ends.insert(0, resolve(source, {serials: None}, [*taken, *dates])[serials])
    return [columns.all(BY), dates, ends]


def _first_and_last(source: Source, columns: list[str]) -> list[Choice]:
    """Offer two columns as a chart, if each row's numbers end before the next row's begin."""
    ends = [
        read_count(cell)
        for row in zip(*(source.sample[each] for each in columns), strict=True)
        for cell in row
    ]
    numbers = [number for number in ends if number is not None]
    if len(columns) != 2 or len(numbers) < len(ends) / 2 or np.mean(np.diff(numbers) >= 0) < 0.75:
        return []
    label = f"{columns[0]} and {columns[1]}: the first and the last serial of each date"
    return [Choice(label, {"serial": columns[0], "last": columns[1]})]


def _ranges(cells: list[Any]) -> list[list[Any]]:
    """Split cells such as "0001 to 6000" into their two ends, if that is what the column holds.

    A bare hyphen also follows a code, as in 2403-0045. There the numbers must follow on, too.
    """
    texts = [as_text(cell) for cell in cells[:_CONTEXT] if not is_blank(cell)]
    found = [each for each in map(_RANGE.fullmatch, texts) if each]
    if 2 * len(found) <= len(texts):
        return [cells]
    if all(each[2] == "-" for each in found):
        ends = np.array([list(map(read_count, each.group(1, 3))) for each in found], float)
        firsts = np.unique(ends[:, 0])
        following = np.isin(firsts, [1, *ends[:, 1] + 1]).mean() >= 0.5
        if not (found[1:] and following and (ends[:, 0] <= ends[:, 1]).all()):
            return [cells]
    pairs = [each.group(1, 3) if (each := _RANGE.fullmatch(as_text(c))) else (c, c) for c in cells]
    return list(map(list, zip(*pairs, strict=True)))


def _joined(*columns: Sequence[Any]) -> list[str]:
    """Write each row's year, month and day as one date, as far as they are filled in.

    Examples
    --------
    >>> _joined([2024, "2024.0", None], ["Apr", 5, 6], [1, None, 3])
    ['2024-Apr-01', '2024-05', '']
    """

    @cache
    def joined(*cells: object) -> str:
        parts = list(map(_written, takewhile(lambda cell: not is_blank(cell), cells)))
        return "-".join(parts)

    return list(map(joined, *columns))


def _written(cell: object) -> str:
    return as_text(cell) if (number := read_count(cell)) is None else f"{number:02}"
