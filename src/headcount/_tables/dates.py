"""A column of dates: which column it is, the order of day and month, its clock and precision."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._tables.cells import UnreadableError, as_text, check_skipped, is_blank, unreadable
from headcount._tables.date_text import DAY_AND_MONTH, NO_DATE, YEARS, named_years, read_moment
from headcount._tables.messages import shown

Dates = NDArray[np.datetime64]

_SHORT_FIELDS = re.compile(r"(\d\d)([./-] ?)(0?[1-9]|1[0-2])\2([0-3]?\d)\b")
_HOUR = re.compile(r"(?<![\d+-])([01]?\d|2[0-3])$")
_MINUTES = re.compile(r"([0-5]\d)(?::([0-5]\d)(?:[.,]\d+)?)?")
# Lines that NumPy reads as `read_moment` would, and many times faster.
_ISO_LINES = re.compile(
    r"(?:(?:\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?)?\n)*+", re.ASCII
)
# The fewest seconds in each of NumPy's units.
_UNITS = {"Y": 31_536_000, "3M": 7_689_600, "M": 2_419_200, "D": 86_400, "h": 3600, "m": 60, "s": 1}
# If more of a column than this is at midnight, those rows have no time of day.
_MIDNIGHT_SHARE = 0.1
_ORDERS = Choice("Day first", {"day_first": True}), Choice("Month first", {"day_first": False})
_SKIP = {"skip_unreadable": True}
# A place changes its clocks by an hour, and not twice within a month.
_CLOCK_CHANGE, _BETWEEN_CHANGES = np.timedelta64(1, "h"), np.timedelta64(30, "D")


class Spans(NamedTuple):
    """The stretch of time that each date names, from its first second up to its end, or NaT."""

    start: Dates
    end: Dates


def read_spans(
    cells: Sequence[Any],
    *,
    day_first: bool | None = None,
    year_first: bool | None = None,
    skip_unreadable: bool = False,
    place: Callable[[int], str] = lambda index: f"item {index + 1}",
) -> Spans:
    """Read text, date objects, Excel's numbers or Unix times, each at its own precision.

    Blanks and skipped values are NaT. The order of day, month and year is read from the column
    unless stated. Times from one zone stay as its clocks showed them, and times from several are
    converted to UTC.

    Examples
    --------
    >>> read_spans(["1958", "25/3/1959", "1960s"]).end.astype("datetime64[D]")
    array(['1959-01-01', '1959-03-26', '1970-01-01'], dtype='datetime64[D]')
    """
    texts = [_text(cell) if type(cell) is not str else cell for cell in cells]
    if year_first:
        texts = list(map(_with_century, texts))
    if _ISO_LINES.fullmatch("\n".join(texts) + "\n"):
        with suppress(ValueError):
            return _spans(np.array(texts, dtype="datetime64[s]"))
    starts, seconds = _by_half_days(texts)
    numbers: dict[str, int] = defaultdict(count().__next__)
    rows = np.fromiter(map(numbers.__getitem__, starts), np.intp)
    distinct = {start: at for start, at in numbers.items() if not is_blank(start)}

    def quote(start: str) -> str:
        return f"{shown(texts[row := starts.index(start)])} ({place(row)})"

    if day_first is None:
        _check_year_last(distinct, quote, offered=year_first is None)
        day_first = _is_day_first(distinct, quote)
    ranges, fault = _are_ranges(distinct), ""
    local, offsets = (np.full(len(numbers), "NaT", kind) for kind in ("M8[s]", "m8[s]"))
    months, skipped = np.zeros(len(numbers), np.int64), []
    for start, at in distinct.items():
        try:
            moment, months[at] = read_moment(start.strip(), day_first, ranges=ranges)
            local[at], offsets[at] = moment.replace(tzinfo=None), moment.utcoffset()
        except UnreadableError as reason:
            if not skip_unreadable:
                raise unreadable(texts[row := starts.index(start)], place(row), reason) from None
            fault = fault or f" {quote(start)} {reason}"
            skipped.append(at)
    dates = _on_one_clock(local[rows] + seconds, offsets[rows])
    check_skipped(int(np.isin(rows, skipped).sum()), int((~np.isnat(dates)).sum()), fault)
    return _spans(dates, months[rows])


def read_dates(cells: Sequence[Any], **options: Any) -> Dates:
    """Read a column as `read_spans` does, in one unit: that of its coarsest date.

    Examples
    --------
    >>> read_dates(["2023-05-17", "June 2023", None])
    array(['2023-05', '2023-06',     'NaT'], dtype='datetime64[M]')
    """
    start, end = read_spans(cells, year_first=False, **options)
    longest = (end - start)[~np.isnat(start)].astype(np.int64).max(initial=1)
    return start.astype(f"datetime64[{next(u for u, least in _UNITS.items() if longest >= least)}]")


def read_date(cell: Any, day_first: bool | None = None, like: Any = None) -> Spans:
    """Read one date that was given as an argument. A day or a time is a moment, and ends at once.

    A time with a zone is put on the clock of `like`, a cell of the column that it refers to.
    """
    if is_blank(text := as_text(cell)):
        raise InputError(f"{cell!r} {NO_DATE}")
    try:
        moment, months = read_moment(
            text, _is_day_first([text], shown) if day_first is None else day_first
        )
    except Question:
        raise InputError(f"{shown(cell)} is ambiguous. Write it like 2024-03-25.") from None
    except UnreadableError as reason:
        raise InputError(f"{shown(cell)} {reason}") from None
    if moment.tzinfo:
        zone = None
        with suppress(UnreadableError):
            zone = read_moment(as_text(like), bool(day_first))[0].tzinfo
        moment = moment.astimezone(zone or UTC).replace(tzinfo=None)
    start = np.array([moment], dtype="datetime64[s]")
    return _spans(start, np.array([months])) if months else Spans(start, start)


def _spans(start: Dates, months: NDArray[np.int64] | None = None) -> Spans:
    """End each date after its `months`, or its day, or the unit to which the times are given."""
    known, seconds = ~np.isnat(start), start.astype(np.int64) % _UNITS["D"]
    clock = seconds[known]
    unit = next(_UNITS[unit] for unit in "Dhms" if not (clock % _UNITS[unit]).any())
    whole_days = np.count_nonzero(clock == 0) > _MIDNIGHT_SHARE * clock.size
    end = start + np.where(whole_days & (seconds == 0), _UNITS["D"], unit).astype("timedelta64[s]")
    if months is not None and months.any():
        end = np.where(months, start.astype("datetime64[M]") + months.astype("timedelta64[M]"), end)
    return Spans(start, end)


def _are_ranges(texts: Collection[str]) -> bool:
    """Tell whether the likes of 1904-06 are years: if all can be, and some date is surely years."""
    texts = [text.strip() for text in texts if len(text) <= len("circa 1958 to 1960")]
    ranges = [named_years(text, ranges=True) for text in texts if YEARS.fullmatch(text)]
    financial = len(ranges) > 2 and all(len(years) == 2 for years in ranges)
    return all(ranges) and (financial or any(named_years(text, ranges=False) for text in texts))


def _with_century(text: str) -> str:
    if not (found := _SHORT_FIELDS.match(text)):
        return text
    now = datetime.now().year
    return f"{now - (now - int(found[1])) % 100}{text[2:]}"


def _text(cell: object) -> str:
    return cell.isoformat() if type(cell) is datetime else as_text(cell)


def _by_half_days(texts: list[str]) -> tuple[list[str], NDArray[np.timedelta64]]:
    """Split times into the same text with the clock at 0:00 or 12:00, and the time since then.

    Parsing is slow, and a long column repeats itself once its clocks are set back.
    """

    @cache
    def hour(before_colon: str) -> tuple[str, int]:
        # The first colon of 10 AM +05:30 is the zone's.
        if not (found := _HOUR.search(before_colon)):
            return "", 0
        hours = int(found[0])
        return f"{before_colon[: found.start()]}{hours // 12 * 12:02}:00", hours % 12 * 3600

    @cache
    def minutes(after_colon: str) -> tuple[str, int] | None:
        found = _MINUTES.match(after_colon)
        return found and (after_colon[found.end() :], 60 * int(found[1]) + int(found[2] or 0))

    starts, seconds = list(texts), [0] * len(texts)
    for row, text in enumerate(texts):
        before, _, after = text.partition(":")
        if after and (back := minutes(after)) and (front := hour(before))[0]:
            starts[row], seconds[row] = front[0] + back[0], front[1] + back[1]
    return starts, np.array(seconds, dtype=np.int64).view("timedelta64[s]")


def _on_one_clock(local: Dates, offsets: NDArray[np.timedelta64]) -> Dates:
    zoned = np.flatnonzero(~np.isnat(offsets))
    if not zoned.size:
        return local
    zoned = zoned[np.argsort((local - offsets)[zoned])]
    changes = local[zoned[1:]][offsets[zoned[1:]] != offsets[zoned[:-1]]]
    if np.ptp(offsets[zoned]) > _CLOCK_CHANGE or (np.diff(changes) < _BETWEEN_CHANGES).any():
        local[zoned] -= offsets[zoned]
    return local


def _is_day_first(texts: Collection[str], quote: Callable[[str], str]) -> bool:
    examples: dict[bool | None, list[str]] = defaultdict(list)
    separators: dict[str, dict[bool | None, str]] = defaultdict(dict)
    for text in texts:
        if found := DAY_AND_MONTH.search(text):
            first, second = int(found[1]), int(found[3])
            if first != second and min(first, second) <= 12:
                day_first = first > 12 if max(first, second) > 12 else None
                examples[day_first].append(text)
                separators[found[2]].setdefault(day_first, text)
    if True in examples and False in examples:
        usual = _ORDERS[len(examples[True]) < len(examples[False])]
        raise Question(
            f"{quote(examples[True][0])} has the day first, but {quote(examples[False][0])} has "
            "the month first. Which dates are to be trusted?",
            [Choice(f"{usual.label}, leaving out the others", {**usual.options, **_SKIP})],
        )
    # 1/15/2025 is American, which says nothing of a 03.02.2025 from someone else's hand.
    unsettled = [each[None] for each in separators.values() if list(each) == [None]]
    if unsettled and True not in examples:
        raise Question(
            f"{quote(unsettled[0])} could have the day or the month first, and no date written "
            "like it settles that. Which is it?",
            [_ORDERS[1], Choice(_ORDERS[0].label, {**_ORDERS[0].options, **_SKIP})]
            if False in examples
            else _ORDERS,
        )
    return True in examples


def _check_year_last(texts: Collection[str], quote: Callable[[str], str], *, offered: bool) -> None:
    """Ask about dates like 25-01-15 if they would lie closer together with the year in front."""
    found = [_SHORT_FIELDS.match(text) for text in texts if text]
    ends = [(int(each[1]), int(each[4])) for each in found if each]
    if ends and len(ends) == len(found):
        front, back = np.ptp(ends, axis=0)
        if front + 1 < back:
            raise Question(
                f"{quote(next(filter(None, texts)))} could have the year first or last. Which?",
                [*[Choice("Year first", {"year_first": True})] * offered, _ORDERS[0]],
            )


def resembles_date(text: str) -> bool:
    """Tell whether a text could be a date, whether the day or the month comes first."""
    with suppress(UnreadableError):
        return bool(DAY_AND_MONTH.search(text) or read_moment(text, False)[0].year >= 1700)
    return False
