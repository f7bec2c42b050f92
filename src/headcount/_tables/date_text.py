"""One date or time, as people and programs write it."""

from __future__ import annotations

import re
from collections import defaultdict
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal

from headcount._tables.cells import UnreadableError

if TYPE_CHECKING:
    from dateutil.parser import parserinfo

Unit = Literal["Y", "3M", "M", "s"]
"""How much a text names, as NumPy's unit: a year, a quarter, a month, or a day or time."""

NO_DATE = "is not a date. Write it like 2024-03-25, 25/03/2024 or 25 March 2024."
EPOCH = datetime(1970, 1, 1)
DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([./ -]) ?(\d\d?)\2 ?(\d\d|\d{4})(?![\d:])")
NUMBER = re.compile(r"\d+([.,]\d+)?")
YEAR = re.compile(r"(1\d|20)\d\d")

_QUARTER = re.compile(r"(?:(\d{4})\W*)?(?:Q([1-4])|([1-4])Q)(?(1)|\W*(\d{4}))", re.IGNORECASE)
_EXCEL_MONTH = re.compile(r"[^\W\d]{3,}\.?-\d\d")
# dateutil misreads several ways of writing a zone, so it is given the day alone.
_CLOCK = re.compile(
    r"""(?:\b|(?<=\d)T)(?P<hour>\d\d?)(?=:\d\d|\s*(?i:[ap]\.?m\b))
    (?::(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:[.,]\d+)?)?)? \s* (?i:(?P<half>[ap])\.?m\b\.?)?
    \s* (?P<zone>Z\b|[A-Z]{3,4}\b)? \s* (?:(?P<hours>[+-]\d\d?):?(?P<minutes>\d\d)?\b)?
    (?:\s*\(.*\))?
    """,
    re.VERBOSE,
)
# Bare numbers, by their digits before any point: days as Excel counts them, then Unix time.
_COUNTS = {
    5: (datetime(1899, 12, 30), timedelta(days=1)),
    10: (EPOCH, timedelta(seconds=1)),
    13: (EPOCH, timedelta(milliseconds=1)),
}
# Hours from UTC, for the abbreviations that nearly always mean one zone.
_ZONES = {"PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CST": -6, "CDT": -5, "EST": -5, "EDT": -4}
_ZONES |= {"BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11}
_ZONES |= {"Z": 0, "UTC": 0, "GMT": 0}
_LANGUAGES = "en ca cs da de de_AT el es fi fr hu id it nb nl pl pt ro ru sk sv tr uk"
_FILLERS = "de del den er le um uhr à r \N{CYRILLIC SMALL LETTER GHE}"
_EAST_ASIAN = str.maketrans("年月日년월일", "-- -- ")


def read_moment(text: str, day_first: bool) -> tuple[datetime, Unit]:
    """Return the first moment that `text` names, with its zone if it has one, and its unit.

    Examples
    --------
    >>> read_moment("4. März 2025", day_first=True), read_moment("2016 Q3", day_first=True)
    ((datetime.datetime(2025, 3, 4, 0, 0), 's'), (datetime.datetime(2016, 7, 1, 0, 0), '3M'))
    """
    try:
        if NUMBER.fullmatch(text):
            return _number(text)
        with suppress(ValueError):
            return datetime.fromisoformat(text), "s"
        if quarter := _QUARTER.fullmatch(text):
            month = 3 * int(quarter[2] or quarter[3]) - 2
            return datetime(int(quarter[1] or quarter[4]), month, 1), "3M"
        if _EXCEL_MONTH.fullmatch(text):
            return _day(f"1-{text}", day_first=False)[0], "M"
        if clock := _CLOCK.search(text):
            day, unit = _day(f"{text[: clock.start()]} {text[clock.end() :]}", day_first)
            return _at_time(day, clock), unit
        return _day(text, day_first)
    except (ValueError, ArithmeticError, KeyError):
        raise UnreadableError(NO_DATE) from None


def _number(text: str) -> tuple[datetime, Unit]:
    whole = re.split("[.,]", text)[0]
    if YEAR.fullmatch(whole) and float(text.replace(",", ".")).is_integer():
        return datetime(int(whole), 1, 1), "Y"
    if len(whole) in (8, 14):
        return _day(whole, day_first=False)
    origin, unit = _COUNTS[len(whole)]
    # Half a second more, because Excel's fractions of a day fall just short of the second.
    return origin + unit * float(text.replace(",", ".")) + timedelta(seconds=0.499), "s"


def _at_time(day: datetime, clock: re.Match[str]) -> datetime:
    hour, minute, second = (int(clock[part] or 0) for part in ("hour", "minute", "second"))
    if clock["half"] and hour <= 12:
        hour = hour % 12 + 12 * (clock["half"] in "pP")
    if clock["hours"]:
        minutes = int(clock["hours"][0] + (clock["minutes"] or "0"))
        zone = timezone(timedelta(hours=int(clock["hours"]), minutes=minutes))
    elif clock["zone"] and clock["zone"] not in _ZONES:
        raise UnreadableError(
            f"has the unknown time zone {clock['zone']}. Write an offset, like +05:30."
        )
    elif clock["zone"]:
        zone = timezone(timedelta(hours=_ZONES[clock["zone"]]))
    else:
        zone = None
    return day.replace(hour=hour, minute=minute, second=second, tzinfo=zone)


@lru_cache(maxsize=2**17)
def _day(text: str, day_first: bool) -> tuple[datetime, Unit]:
    from dateutil.parser import parse

    numeric = DAY_AND_MONTH.search(text)
    english = _vocabulary(translated=False)
    words = re.findall(r"[^\W\d]+", text := text.translate(_EAST_ASIAN).strip("- "))
    known = all(
        english.month(w) or english.jump(w) or english.weekday(w) is not None for w in words
    )
    # What differs between two defaults is missing from the text. With dayfirst, dateutil would
    # also swap the ends of 2024-03-05.
    one, other = (
        parse(
            text,
            _vocabulary(translated=not known),
            default=default,
            dayfirst=day_first and bool(numeric),
            ignoretz=True,
        )
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    )
    if (one.year, one.month) != (other.year, other.month):
        raise UnreadableError("lacks a year or a month. Write it like 2024-03-25.")
    if numeric and one.day != int(numeric[1 if day_first else 3]):
        order = "day" if day_first else "month"
        raise UnreadableError(f"is not a date with the {order} first. Write all the dates one way.")
    return one, "s" if one.day == other.day else "M"


@cache
def _vocabulary(*, translated: bool) -> parserinfo:
    """Return dateutil's words, in many languages if `translated`, and its rule for the century."""
    from dateutil.parser import parserinfo

    class Vocabulary(parserinfo):
        def convertyear(self, year: int, century_specified: bool = False) -> int:
            now = date.today().year
            return year if year >= 100 or century_specified else now - (now - year) % 100

    if translated:
        from babel.dates import get_day_names, get_month_names

        months, fillers = defaultdict(set, mrz={3}, sept={9}), _FILLERS.split()
        for language in _LANGUAGES.split():
            fillers += get_day_names("wide", locale=language).values()
            for width in ("wide", "abbreviated"):
                for context in ("format", "stand-alone"):
                    for month, name in get_month_names(width, context, language).items():
                        months[name.lower().rstrip(".")].add(month)
        Vocabulary.JUMP = [*parserinfo.JUMP, *fillers]
        Vocabulary.MONTHS = [
            tuple(name for name in months if months[name] == {month})  # type: ignore[misc]
            for month in range(1, 13)
        ]
    return Vocabulary()
