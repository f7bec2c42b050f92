"""A column of dates, as people and programs write them."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.errors import InputError
from headcount._tables.cells import UnreadableError, is_blank, unreadable
from headcount._tables.columns import choose_column
from headcount._tables.messages import shown
from headcount._tables.sources import Source
from headcount._tables.sources.base import name_key

_DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([./ -]) ?(\d\d?)\2 ?(\d\d|\d{4})(?![\d:])")
_MINUTES = re.compile(r"(?<=\d):([0-5]\d)(?::([0-5]\d)(?:[.,]\d+)?)?")
_SHORT_FIELDS = re.compile(r"(\d\d)([./-])(0[1-9]|1[0-2])\2([0-3]\d)\b")
_EXCEL_MONTH = re.compile(r"[A-Za-z]{3,}-\d\d")
_YEAR = re.compile(r"(19|20)\d\d")
_NUMBER = re.compile(r"\d+([.,]\d+)?")
_EPOCH = datetime(1970, 1, 1)
# Bare numbers, by their digits before any point: days as Excel counts them, then Unix time.
_COUNTS = {
    5: (datetime(1899, 12, 30), timedelta(days=1)),
    10: (_EPOCH, timedelta(seconds=1)),
    13: (_EPOCH, timedelta(milliseconds=1)),
}
# Hours from UTC, for the abbreviations that nearly always mean one zone.
_ZONES = {"PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CST": -6, "CDT": -5, "EST": -5, "EDT": -4}
_ZONES |= {"BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11}
# If more of a column than this is at midnight, it holds days, whatever times the rest have.
_MIDNIGHT_SHARE = 0.1
_NO_DATE = "is not a date. Write it like 2024-03-25, 25/03/2024 or 25 March 2024."


def date_column(source: Source, name: str | None, exclude: Collection[str] = ()) -> str:
    """Return the column called `name`, or else the one that evidently holds the dates."""

    def plausible(cells: list[Any]) -> bool:
        # Bare numbers could be anything, so they count only in a column that is named.
        texts = [text for text in map(str, cells) if not _NUMBER.fullmatch(text)]
        return 2 * sum(map(_resembles_date, texts)) >= len(cells)

    named = [column for column in source.columns if name_key(column) == "date"]
    if name is None and len(named) == 1 and named[0] not in exclude:
        return named[0]
    return choose_column(
        source, name, what="dates", option="--date", plausible=plausible, exclude=exclude
    )


def read_dates(
    cells: Sequence[Any],
    *,
    day_first: bool | None = None,
    skip_unreadable: bool = False,
    place: Callable[[int], str] = lambda index: f"item {index + 1}",
) -> NDArray[np.datetime64]:
    """Read text, date objects or Excel's numbers. Times with a zone are converted to UTC.

    The unit of the result, from years to seconds, is the precision of the column. Blanks and
    skipped values are NaT. Whether the day comes first is read from the column unless stated.

    Examples
    --------
    >>> read_dates(["5/3/2024", "25/3/24", None, "April 1st, 2024", 45384])
    array(['2024-03-05', '2024-03-25',        'NaT', '2024-04-01',
           '2024-04-02'], dtype='datetime64[D]')
    >>> read_dates(["2023-05", "June 2023"])
    array(['2023-05', '2023-06'], dtype='datetime64[M]')
    """
    texts = ["" if is_blank(cell) else str(cell).strip() for cell in cells]
    seconds = dict.fromkeys(texts, np.iinfo(np.int64).min)  # The integer that stands for NaT.
    if all(map(_YEAR.fullmatch, filter(None, seconds))):
        return np.array(texts, dtype="datetime64[Y]")
    if day_first is None:
        day_first = _is_day_first(
            seconds, lambda text: f"{shown(text)} ({place(texts.index(text))})"
        )
    to_the_month = False
    for text in filter(None, seconds):
        try:
            moment, has_day = _read(text, day_first)
        except UnreadableError as reason:
            if skip_unreadable:
                continue
            raise unreadable(text, place(texts.index(text)), reason) from None
        seconds[text] = (moment - _EPOCH) // timedelta(seconds=1)
        to_the_month |= not has_day
    dates = np.array([seconds[text] for text in texts], dtype=np.int64).view("datetime64[s]")
    return dates.astype("datetime64[M]") if to_the_month else _to_their_precision(dates)


def read_date(cell: Any, day_first: bool | None = None) -> np.datetime64:
    """Read one date that was given as an argument, in years or months if it names no day."""
    if is_blank(cell) or not (text := str(cell).strip()):
        raise InputError(f"{cell!r} {_NO_DATE}")
    if _YEAR.fullmatch(text):
        return np.datetime64(text)
    if day_first is None:
        day_first = _is_day_first([text], shown)
    try:
        moment, has_day = _read(text, day_first)
    except UnreadableError as reason:
        raise InputError(f"{shown(cell)} {reason}") from None
    return np.datetime64(moment, "s" if has_day else "M")


def _to_their_precision(dates: NDArray[np.datetime64]) -> NDArray[np.datetime64]:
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
        if found := _DAY_AND_MONTH.search(text):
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
            "like it settles that. Say which with --day-first or --month-first (day_first=True or "
            "False)."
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
                "years with four digits, or use --day-first (day_first=True) if the year is last."
            )


def _resembles_date(text: str) -> bool:
    with suppress(UnreadableError):
        return bool(_DAY_AND_MONTH.search(text) or _read(text, day_first=False)[0].year >= 1900)
    return False


def _read(text: str, day_first: bool) -> tuple[datetime, bool]:
    """Return the moment in UTC, and whether the text names a day or only a month."""
    try:
        moment, has_day = _moment(text, day_first)
        if moment.tzinfo:
            moment = moment.astimezone(UTC).replace(tzinfo=None)
    except (ValueError, ArithmeticError, KeyError):
        raise UnreadableError(_NO_DATE) from None
    return moment, has_day


def _moment(text: str, day_first: bool) -> tuple[datetime, bool]:
    if _NUMBER.fullmatch(text):
        whole = re.split("[.,]", text)[0]
        if len(whole) in (8, 14):
            return _written(whole, day_first=False)
        if _YEAR.fullmatch(text):
            raise UnreadableError("is only a year, unlike the other dates. Give its month too.")
        origin, unit = _COUNTS[len(whole)]
        # Half a second more, because Excel's fractions of a day fall just short of the second.
        return origin + unit * float(text.replace(",", ".")) + timedelta(seconds=0.499), True
    with suppress(ValueError):
        return datetime.fromisoformat(text), True
    if _EXCEL_MONTH.fullmatch(text):
        return _written(f"1-{text}", day_first=False)[0], False
    # Parsing is slow, and a long column repeats itself once minutes and seconds are set aside.
    clock = _MINUTES.search(text)
    moment, has_day = _written(_MINUTES.sub(":00", text, count=1), day_first)
    if clock:
        moment += timedelta(minutes=int(clock[1]), seconds=int(clock[2] or 0))
    return moment, has_day


@lru_cache(maxsize=2**17)
def _written(text: str, day_first: bool) -> tuple[datetime, bool]:
    from dateutil import parser

    numeric = _DAY_AND_MONTH.search(text)

    def parse(default: datetime) -> datetime:
        # dateutil would read UTC+2 as two hours behind, and would swap the ends of 2024-03-05.
        plain = re.sub(r"(GMT|UTC)(?=[+-])", " ", text)
        return parser.parse(
            plain, default=default, dayfirst=day_first and bool(numeric), tzinfos=_zone
        )

    # What differs between two defaults is missing from the text.
    one, other = parse(datetime(2000, 1, 1)), parse(datetime(2004, 3, 2))
    if (one.year, one.month) != (other.year, other.month):
        raise UnreadableError("lacks a year or a month. Write it like 2024-03-25.")
    if numeric and one.day != int(numeric[1 if day_first else 3]):
        order = "day" if day_first else "month"
        raise UnreadableError(f"is not a date with the {order} first. Write all the dates one way.")
    return one, one.day == other.day


def _zone(name: str | None, offset: int | None) -> int | None:
    if name is None or offset is not None:
        return offset
    if name not in _ZONES:
        raise UnreadableError(f"has the unknown time zone {name}. Write an offset, like +05:30.")
    return _ZONES[name] * 3600
