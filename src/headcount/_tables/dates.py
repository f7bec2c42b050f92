"""A column of dates: which column it is, the order of day and month, its clock and precision."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.errors import InputError
from headcount._core.spelling import option
from headcount._tables.cells import UnreadableError, as_text, check_skipped, is_blank, unreadable
from headcount._tables.columns import choose_column, filled
from headcount._tables.date_text import DAY_AND_MONTH, NO_DATE, NUMBER, Unit, read_moment
from headcount._tables.messages import shown
from headcount._tables.sources import Source

Dates = NDArray[np.datetime64]

_DATE_NAME = re.compile("date|datum|fecha")
_YEAR_NAME = re.compile("date|.*year|year.*|yr|built|.*jahr|ann[eé]e|a[nñ]n?o|timestamp")
_SHORT_FIELDS = re.compile(r"(\d\d)([./-])(0[1-9]|1[0-2])\2([0-3]\d)\b")
_HOUR = re.compile(r"(?<![\d+-])([01]?\d|2[0-3])$")
_MINUTES = re.compile(r"([0-5]\d)(?::([0-5]\d)(?:[.,]\d+)?)?")
# Lines that NumPy reads as `read_moment` would, and many times faster.
_ISO_LINES = re.compile(
    r"(?:(?:\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?)?\n)*+", re.ASCII
)
# If more of a column than this is at midnight, it holds days, whatever times the rest have.
_MIDNIGHT_SHARE = 0.1
# A place changes its clocks by an hour, and not twice within a month.
_CLOCK_CHANGE, _BETWEEN_CHANGES = np.timedelta64(1, "h"), np.timedelta64(30, "D")


def date_column(source: Source, name: str | None, exclude: Collection[str] = ()) -> str:
    """Return the column called `name`, or else the one that evidently holds the dates."""

    def plausible(cells: list[Any]) -> bool:
        # Bare numbers could be anything, so they count only in a column whose name says so.
        texts = [text for text in map(as_text, cells) if not NUMBER.fullmatch(text)]
        return bool(cells) and 2 * sum(map(_resembles_date, texts)) >= len(cells)

    others = (column for column in source.columns if name is None and column not in exclude)
    dated = any(plausible(filled(source, column)) for column in others)
    return choose_column(
        source,
        name,
        what="dates",
        option=option("date"),
        usual=_DATE_NAME if dated else _YEAR_NAME,
        plausible=plausible,
        exclude=exclude,
    )


def read_dates(
    cells: Sequence[Any],
    *,
    day_first: bool | None = None,
    skip_unreadable: bool = False,
    place: Callable[[int], str] = lambda index: f"item {index + 1}",
) -> Dates:
    """Read text, date objects, Excel's numbers or Unix times.

    The unit of the result, from years through quarters (``3M``) to seconds, is the precision of
    the column. Blanks and skipped values are NaT. Whether the day comes first is read from the
    column unless stated. Times from one zone stay as its clocks showed them, and times from
    several are converted to UTC.

    Examples
    --------
    >>> read_dates(["5/3/2024", "25/3/24", None, "April 1st, 2024", 45384])
    array(['2024-03-05', '2024-03-25',        'NaT', '2024-04-01',
           '2024-04-02'], dtype='datetime64[D]')
    >>> read_dates(["2023-05", "June 2023"])
    array(['2023-05', '2023-06'], dtype='datetime64[M]')
    """
    texts = [_text(cell) if type(cell) is not str else cell for cell in cells]
    if _ISO_LINES.fullmatch("\n".join(texts) + "\n"):
        with suppress(ValueError):
            return _to_their_precision(np.array(texts, dtype="datetime64[s]"))
    starts, seconds = _by_half_days(texts)
    distinct = [start for start in dict.fromkeys(starts) if not is_blank(start)]

    def quote(start: str) -> str:
        return f"{shown(texts[row := starts.index(start)])} ({place(row)})"

    day_first = _is_day_first(distinct, quote) if day_first is None else day_first
    moments: dict[str, datetime] = {}
    examples: dict[Unit, str] = {}
    skipped: dict[str, UnreadableError] = {}
    for start in distinct:
        try:
            moments[start], unit = read_moment(start.strip(), day_first)
            examples.setdefault(unit, start)
        except UnreadableError as reason:
            if not skip_unreadable:
                raise unreadable(texts[row := starts.index(start)], place(row), reason) from None
            skipped[start] = reason
    if len(examples) > 1 and "Y" in examples:
        raise InputError(
            f"{quote(examples['Y'])} is only a year, unlike the other dates. Give its month too, "
            "or give only years."
        )
    position = {start: index for index, start in enumerate(moments)}
    rows = np.array([position.get(start, -1) for start in starts], dtype=np.intp)
    local = [moment.replace(tzinfo=None) for moment in moments.values()]
    offsets = [moment.utcoffset() for moment in moments.values()]
    dates = _on_one_clock(
        np.array([*local, None], dtype="datetime64[s]")[rows] + seconds,
        np.array([*offsets, None], dtype="timedelta64[s]")[rows],
    )
    if skipped:
        start, cause = next(iter(skipped.items()))
        read = int(np.count_nonzero(~np.isnat(dates)))
        check_skipped(sum(map(skipped.__contains__, starts)), read, f" {quote(start)} {cause}")
    coarsest = next((unit for unit in ("Y", "3M", "M") if unit in examples), None)
    return _in_unit(dates, coarsest) if coarsest else _to_their_precision(dates)


def read_date(cell: Any, day_first: bool | None = None, like: Any = None) -> np.datetime64:
    """Read one date that was given as an argument, in the unit that it names.

    A time with a zone is put on the clock of `like`, a cell of the column that it refers to.
    """
    if is_blank(cell):
        raise InputError(f"{cell!r} {NO_DATE}")
    text = as_text(cell)
    try:
        moment, unit = read_moment(
            text, _is_day_first([text], shown) if day_first is None else day_first
        )
    except UnreadableError as reason:
        raise InputError(f"{shown(cell)} {reason}") from None
    if moment.tzinfo:
        zone = None
        with suppress(UnreadableError):
            zone = read_moment(as_text(like), bool(day_first))[0].tzinfo
        moment = moment.astimezone(zone or UTC).replace(tzinfo=None)
    date: np.datetime64 = _in_unit(np.array([moment], dtype="datetime64[s]"), unit)[0]
    return date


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


def _in_unit(dates: Dates, unit: str) -> Dates:
    return dates.astype(f"datetime64[{unit}]")


def _on_one_clock(local: Dates, offsets: NDArray[np.timedelta64]) -> Dates:
    zoned = np.flatnonzero(~np.isnat(offsets))
    if not zoned.size:
        return local
    zoned = zoned[np.argsort((local - offsets)[zoned])]
    changes = local[zoned[1:]][offsets[zoned[1:]] != offsets[zoned[:-1]]]
    if np.ptp(offsets[zoned]) > _CLOCK_CHANGE or (np.diff(changes) < _BETWEEN_CHANGES).any():
        local[zoned] -= offsets[zoned]
    return local


def _to_their_precision(dates: Dates) -> Dates:
    known = dates[~np.isnat(dates)]
    if np.count_nonzero(known == known.astype("datetime64[D]")) > _MIDNIGHT_SHARE * known.size:
        return dates.astype("datetime64[D]")
    units = ("datetime64[h]", "datetime64[m]", "datetime64[s]")
    return dates.astype(next(unit for unit in units if (known == known.astype(unit)).all()))


def _is_day_first(texts: Collection[str], quote: Callable[[str], str]) -> bool:
    _check_year_last(texts, quote)
    examples: dict[bool | None, str] = {}
    separators: dict[str, dict[bool | None, str]] = defaultdict(dict)
    for text in texts:
        if found := DAY_AND_MONTH.search(text):
            first, second = int(found[1]), int(found[3])
            if first != second and min(first, second) <= 12:
                day_first = first > 12 if max(first, second) > 12 else None
                examples.setdefault(day_first, text)
                separators[found[2]].setdefault(day_first, text)
    if True in examples and False in examples:
        raise InputError(
            f"{quote(examples[True])} has the day first, but {quote(examples[False])} has the "
            "month first. Write all the dates one way."
        )
    # 1/15/2025 is American, which says nothing of a 03.02.2025 from someone else's hand.
    unsettled = [each[None] for each in separators.values() if list(each) == [None]]
    if unsettled and True not in examples:
        raise InputError(
            f"{quote(unsettled[0])} could have the day or the month first, and no date written "
            f"like it settles that. Say which with {option('day_first', True)} or "
            f"{option('day_first', False)}."
        )
    return True in examples


def _check_year_last(texts: Collection[str], quote: Callable[[str], str]) -> None:
    """Refuse dates like 25-01-15 if they would lie closer together with the year in front."""
    found = [_SHORT_FIELDS.match(text) for text in texts if text]
    ends = [(int(each[1]), int(each[4])) for each in found if each]
    if ends and len(ends) == len(found):
        front, back = np.ptp(ends, axis=0)
        if front + 1 < back:
            raise InputError(
                f"{quote(next(filter(None, texts)))} could have the year first or last. Write "
                f"years with four digits, or use {option('day_first', True)} if the year is last."
            )


def _resembles_date(text: str) -> bool:
    with suppress(UnreadableError):
        return bool(DAY_AND_MONTH.search(text) or read_moment(text, False)[0].year >= 1700)
    return False
