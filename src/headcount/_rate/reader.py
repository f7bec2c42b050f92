"""Serials with dates, from a table: which columns they are, and how they are written."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import takewhile
from typing import Any

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._core.wording import listed
from headcount._rate.model.calendar import days
from headcount._rate.model.series import Series
from headcount._serials.reader.columns import SERIALS, serial_role
from headcount._serials.reader.formats import SerialFormat
from headcount._serials.reader.values import as_array, read_serials
from headcount._tables.cells import as_text, is_blank, read_count
from headcount._tables.date_text import NUMBER, YEAR
from headcount._tables.dates import Spans, read_date, read_spans, resembles_date
from headcount._tables.labels import read_labels
from headcount._tables.messages import shown
from headcount._tables.names import name_key
from headcount._tables.roles import BY, Role, candidates, filled, resolve
from headcount._tables.sources import Source

_PARTS = re.compile("month|monat|mois|mes"), re.compile("day|jour|d[ií]a")
_FIRST = re.compile("first|from|start|begin|von|low")
_RANGE = re.compile(r"(.*\d\w*?)( *(?:to|thru|through|bis|[\u2013\u2014]) *| - |-)(\D*\d\S*)", re.I)
_OPEN_END = re.compile(r"( +\D+| *[-+\u2013])$")
_ONE_END = re.compile("((first|start|begin)|last|final|end)(n?ing)?(serial|number|no).*")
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


class Dated:
    """The rows of a table, and how it writes the dates and serials that may be asked about.

    Attributes
    ----------
    read, last
        Each row's serial, and in a maker's chart its last one too.
    usable
        The rows that have a serial and a date.
    precision
        The length of the usual date, in days.
    """

    def __init__(
        self,
        source: Source,
        form: SerialFormat,
        columns: tuple[list[str], list[str], list[str]],
        day_first: bool | None,
        year_first: bool | None,
        skip: bool,
    ) -> None:
        by, dates, serials = columns
        rows = source.fetch(*serials, *dates, *by)
        ends = [rows[column] for column in serials]
        ends = ends if ends[1:] else _ranges(ends[0]) if form.is_default else ends
        read = [read_serials(end, form, skip_unreadable=skip, place=rows.place) for end in ends]
        cells = _joined(*(rows[column] for column in dates)) if dates[1:] else rows[dates[0]]
        self.spans = read_spans(
            cells,
            day_first=day_first,
            year_first=year_first,
            skip_unreadable=skip,
            place=rows.place,
        )
        first, last = read[0].serials, read[-1].serials
        self.usable = np.flatnonzero((first >= 0) & (last >= 0) & ~np.isnat(self.spans.start))
        if not self.usable.size:
            raise InputError(
                f"No row of {source.name} has both a serial in {serials[0]!r} and a date in "
                f"{dates[0]!r}. Check the columns."
            )
        if backwards := self.usable[(last < first)[self.usable]].tolist():
            raise Question(
                f"The last serial in {rows.place(backwards[0])} is below its first. Leave it out?",
                [Choice("Leave out such rows", rows.skipping(backwards))],
            )
        self.column, self.read, self.last = serials[0], read[0], last if read[1:] else None
        self.labels = {name: read_labels(rows[name], name, source) for name in by}
        self.notes = [*self.read.notes, *(n for each in self.labels.values() for n in each.notes)]
        lengths = (self.spans.end - self.spans.start)[self.usable] / np.timedelta64(1, "D")
        self.precision = float(np.quantile(lengths, 0.5, method="lower"))
        some = self.usable[:: 1 + self.usable.size // _CONTEXT].tolist()
        self._form, self._serials = form, [ends[0][at] for at in some]
        self._day_first, self._date = day_first, cells[some[0]]

    @property
    def named_end(self) -> str | None:
        """Return "first" or "last" if the header says so, and each period has one row."""
        starts, named = self.spans.start[self.usable], _ONE_END.fullmatch(name_key(self.column))
        if named and self.precision > 7 and np.unique(starts).size == starts.size:
            return "first" if named[2] else "last"
        return None

    def close_periods_before(self, step: int) -> None:
        """Replace the first serial of each period by the last one of the period before."""
        start, end = (each.astype("M8[M]") if self.precision > 7 else each for each in self.spans)
        self.spans = Spans((start - (end - start)).astype("M8[s]"), self.spans.start)
        self.read = self.read._replace(serials=self.read.serials - step)

    def read_date(self, cell: object) -> Floats:
        """Return the start and the end of a date, in days since 1970."""
        return days(np.concatenate(read_date(cell, self._day_first, self._date)))

    def read_serials(self, series: Series, values: Sequence[Any]) -> tuple[Ints, Ints, Ints]:
        """Return the index of each value that is of `series`, and its least and greatest serial."""
        # Which part of a serial counts may depend on the others, as with a check digit.
        tries = [([*values, *self._serials], self._form), (values, self._form)]
        if all(isinstance(value, int | np.integer) for value in values):
            tries = [(list(map(int, values)), SerialFormat())]
        for cells, form in tries:
            with suppress(InputError):
                if ((read := read_serials(cells, form)).serials[: len(values)] >= 0).all():
                    break
        else:
            raise InputError(
                f"{listed(list(map(shown, values)))} cannot be dated. Write each serial as in the "
                f"data, like {shown(self._serials[0])}, or as its number alone."
            )
        labels = (read.labels or [read.names[0]] * len(values))[: len(values)]
        if self.last is not None:  # A chart is one counter, whatever its prefixes.
            labels = [self.read.names[0] if at in self.read.names else at for at in labels]
        offsets = list(map(cache(series.offsets), labels))
        which = np.repeat(np.arange(len(values)), list(map(len, offsets)))
        added = as_array([offset for each in offsets for offset in each])
        greatest = read.serials if read.greatest is None else read.greatest
        return which, read.serials[which] + added, greatest[which] + added


def find_columns(
    source: Source, form: SerialFormat, by: Any, date: str | None, *ends: str | None
) -> tuple[list[str], list[str], list[str]]:
    """Return the columns of labels, of the date or its parts, and of the serial or its two ends."""
    if len(source.columns) < 2:
        raise InputError(
            f"{source.name} has only the column {source.columns[0]!r}. A rate needs one column of "
            "serials and one of dates."
        )
    serials = replace(serial_role(form), wide=None if ends[1] else _as_a_chart)
    given = {
        role: name for role, name in zip((BY, serials, LAST), (by, *ends), strict=True) if name
    }
    taken = [each for names in resolve(source, given).found.values() for each in names]
    free = [each for each in source.columns if each not in taken]
    role = DATES if date or candidates(source, replace(DATES, names=""), free) else YEARS
    dates = [resolve(source, {role: date}, taken)[role]]
    if not date and (parts := _parts(source, dates[0], free)):
        source.guessed[role.what] = dates = [*dates, *parts]
        source.roles |= dict.fromkeys(parts, role)
    free = [each for each in free if each not in dates]
    pair = candidates(source, replace(serials, names=""), free)
    if not any(ends) and _is_a_chart(source, pair):
        given |= zip((serials := replace(serials, wide=None), LAST), pair, strict=True)
    elif len(free) == 1 and not ends[0]:
        # Beside nothing but dates, even 1, 2, 3 are serials.
        serials = replace(serials, unlikely=lambda name, cells: False)
    small = [each for each in pair if _are_small(filled(source, each))]
    columns = resolve(source, {serials: None, **given}, [*dates, *small * (small != pair)])
    return columns.all(BY), dates, [columns[serials], *columns.all(LAST)]


def _are_small(cells: list[Any]) -> bool:
    """Tell whether all are numbers below half their count, such as the items in each order."""
    return all(read_count(cell) in range(len(cells) // 2) for cell in cells)


def grouping_choices(source: Source) -> list[Choice]:
    """Offer each unused column that sorts the rows into a few kinds, as telling counters apart."""
    by = [each for each, role in source.roles.items() if role is BY]
    return [
        Choice(f"One for each {column}", {"by": [*by, column]})
        for column, cells in source.sample.items()
        if column not in source.roles and 1 < len(set(map(as_text, cells))) <= len(cells) / 2
    ]


def _parts(source: Source, column: str, free: list[str]) -> list[str]:
    """Return the columns of months and then of days that go with `column`, if it holds years."""
    parts: list[str] = []
    for usual in _PARTS * all(YEAR.fullmatch(_written(each)) for each in filled(source, column)):
        named = [each for each in free if usual.fullmatch(name_key(each))]
        texts = list(map(_written, filled(source, named[0]))) if len(named) == 1 else []
        # Months may be words, but days that are words are days of the week.
        if not texts or (parts and not any(map(str.isdigit, texts))):
            break
        parts += named
    return parts


def _as_a_chart(source: Source, columns: list[str]) -> Iterator[Choice]:
    if len(columns) == 2 and _FIRST.search(name_key(columns[0])):
        label = f"{columns[0]} and {columns[1]}: the first and the last serial of each date"
        yield Choice(label, {"serial": columns[0], "last": columns[1]})


def _is_a_chart(source: Source, pair: list[str]) -> bool:
    """Tell whether two columns are a first and a last serial: most rows follow on from another."""
    if len(pair) != 2:
        return False
    return _follow_on(list(zip(*(source.sample[each] for each in pair), strict=True)))


def _follow_on(pairs: Sequence[Sequence[object]]) -> bool:
    """Tell whether these are ranges, of which half start at 1 or where another ends."""
    numbers = [read_count(re.sub(r"\D", "", as_text(end))) for each in pairs for end in each]
    first, last = np.array(numbers, float).reshape(-1, 2).T
    starts = np.unique(first[first >= 0])
    following = np.isin(starts, [1, *last + 1]).sum() >= max(starts.size / 2, 1)
    return bool(following and first.size > 1 and np.mean(first < last) > 0.5)


def _ranges(cells: list[Any]) -> list[list[Any]]:
    """Split cells such as "0001 to 6000" into their two ends, if that is what the column holds.

    A bare hyphen also follows a code, as in 2403-0045. There the numbers must follow on, too.
    """
    texts = [as_text(cell) for cell in cells[:_CONTEXT] if not is_blank(cell)]
    found = [each for each in map(_RANGE.fullmatch, texts) if each]
    doubtful = all(each[2] == "-" for each in found)
    if 2 * len(found) <= len(texts) or (doubtful and not _follow_on(list(map(_ends, texts)))):
        return [cells]
    return list(map(list, zip(*map(_ends, cells), strict=True)))


def _ends(cell: object) -> tuple[str, str]:
    """Return the first and the last serial of a range. The last is blank if it is left open.

    >>> [_ends(cell) for cell in ("A1 to A9", "2118-950", "1843", "2951 onwards")]
    [('A1', 'A9'), ('2118', '2950'), ('1843', '1843'), ('2951', '')]
    """
    if found := _RANGE.fullmatch(text := as_text(cell)):
        first, last = found.group(1, 3)
        shortened = (
            last.isdigit() and first[-len(last) - 1 :].isdigit() and last >= first[-len(last) :]
        )
        return first, first[: -len(last) * shortened] + last
    start = _OPEN_END.sub("", text)
    return start, text * (start == text)


def _joined(*columns: Sequence[Any]) -> list[str]:
    """Write each row's year, month and day as one date, as far as they are filled in.

    Examples
    --------
    >>> _joined([2024, "2024.0", None], ["Apr", 5, 6], [1, None, 3])
    ['2024-Apr-01', '2024-05', '']
    """

    @cache
    def joined(*cells: object) -> str:
        return "-".join(map(_written, takewhile(lambda cell: not is_blank(cell), cells)))

    return list(map(joined, *columns))


def _written(cell: object) -> str:
    return as_text(cell) if (number := read_count(cell)) is None else f"{number:02}"
