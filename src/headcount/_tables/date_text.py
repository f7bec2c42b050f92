"""One date or time, as people and programs write it."""

from __future__ import annotations

import re
from collections import defaultdict
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from functools import cache
from typing import TYPE_CHECKING

from headcount._tables.cells import UnreadableError

if TYPE_CHECKING:
    from dateutil.parser import parserinfo

NO_DATE = "is not a date. Write it like 2024-03-25, 25/03/2024 or 25 March 2024."
_EPOCH = datetime(1970, 1, 1)
DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)([./ -]) ?(\d\d?)\2 ?(\d\d|\d{4})(?![\d:])")
NUMBER = re.compile(r"\d+([.,]\d+)?")
YEAR = re.compile(r"(1\d|20)\d\d")

_QUARTER = re.compile(r"(?:(\d{4})\W*)?(?:Q([1-4])|([1-4])Q)(?(1)|\W*(\d{4}))", re.IGNORECASE)
YEARS = re.compile(r"(1\d\d\d|20\d\d) ?(?:[-/\u2013\u2014]|to) ?(\d\d|\d{4})")
_DECADE = re.compile(r"(\d{3}0)['\u2019]?(?:s|er)", re.IGNORECASE)
_CIRCA = re.compile(r"(?:(ca?|circa|about|abt|approx|around|um|vers|~)\.? ?)?(.+?) ?(\?)?", re.I)
_PART = re.compile(r"^(early|mid|late)\W*", re.IGNORECASE)
_CIRCA_YEARS = 2
_EXCEL_MONTH = re.compile(r"[^\W\d]{3,}\.?-\d\d")
# dateutil loses or inverts the offset in UTC +2, and refuses the remark in +0100 (Paris time).
_NAME_BEFORE_OFFSET = re.compile(r"(:[\d.,]+|(?i:[ap]\.?m\.?))\s*[A-Z]{3,4}\s*(?=[+-]\d)")
_REMARK = re.compile(r"\s*\(\D+\)$|(?<=\d[日일]) ?[^\s\d]{3}$")
_DOTTED_TIME = re.compile(r"((?:\d{4}\D*|/\d\d,?) \d\d?)\.(\d\d)(?:\.(\d\d))?(?![\d.])")
# Bare numbers, by their digits before any point: days as Excel counts them, then Unix time.
_COUNTS = {
    5: (datetime(1899, 12, 30), timedelta(days=1)),
    10: (_EPOCH, timedelta(seconds=1)),
    13: (_EPOCH, timedelta(milliseconds=1)),
}
# Hours from UTC, for the abbreviations that nearly always mean one zone.
_ZONES = {"PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CST": -6, "CDT": -5, "EST": -5, "EDT": -4}
_ZONES |= {"BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "AEST": 10, "AEDT": 11}
_ZONES |= {"Z": 0, "UTC": 0, "GMT": 0}
_LANGUAGES = "en ca cs da de de_AT el es fi fr hu id it nb nl pl pt ro ru sk sv tr uk"
_FILLERS = "à d de del den er le r uhr um"
_SEPARATORS = str.maketrans("年月日년월일\u2019", "-- --  ")


def read_moment(text: str, day_first: bool, *, ranges: bool = False) -> tuple[datetime, int]:
    """Return the first moment that `text` names, with any zone, and how many whole months it names.

    With `ranges`, 1904-06 is three years and not a month.

    Examples
    --------
    >>> read_moment("4. März 2025", day_first=True), read_moment("c. 1960", day_first=True)
    ((datetime.datetime(2025, 3, 4, 0, 0), 0), (datetime.datetime(1958, 1, 1, 0, 0), 60))
    """
    try:
        if NUMBER.fullmatch(text):
            return _number(text)
        with suppress(ValueError):
            return datetime.fromisoformat(text), 0
        if years := named_years(text, ranges=ranges):
            return datetime(years.start, 1, 1), 12 * len(years)
        if quarter := _QUARTER.fullmatch(text):
            month = 3 * int(quarter[2] or quarter[3]) - 2
            return datetime(int(quarter[1] or quarter[4]), month, 1), 3
        if _EXCEL_MONTH.fullmatch(text):
            return _parse(f"1-{text}", day_first=False)[0], 1
        text = _DOTTED_TIME.sub(lambda found: ":".join(filter(None, found.groups())), text)
        return _parse(_NAME_BEFORE_OFFSET.sub(r"\1 ", _REMARK.sub("", text)), day_first)
    except (ValueError, ArithmeticError, KeyError):
        raise UnreadableError(NO_DATE) from None


def named_years(text: str, *, ranges: bool) -> range:
    """Return the years that a text such as 1960, c. 1960, 1960s or 1958-60 allows, or none."""
    if not (parts := _CIRCA.fullmatch(text)):
        return range(0)
    margin, text = _CIRCA_YEARS * bool(parts[1] or parts[3]), _PART.sub("", parts[2])
    if YEAR.fullmatch(text):
        first = last = int(text)
    elif decade := _DECADE.fullmatch(text):
        first, last = int(decade[1]), int(decade[1]) + 9
    elif (ends := YEARS.fullmatch(text)) and (ranges or not 1 <= int(ends[2]) <= 12):
        first, last = int(ends[1]), int(ends[2])
        if last < 100:
            last = first + (last - first) % 100
        # A range ends within a generation, so 2024-13 is a slip and 1001-1840 are serials.
        if not 0 < last - first <= 30:
            return range(0)
    else:
        return range(0)
    return range(first - margin, last + margin + 1)


def _number(text: str) -> tuple[datetime, int]:
    whole = re.split("[.,]", text)[0]
    if YEAR.fullmatch(whole) and float(text.replace(",", ".")).is_integer():
        return datetime(int(whole), 1, 1), 12
    if len(whole) in (8, 14):
        return _parse(whole, day_first=False)
    origin, unit = _COUNTS[len(whole)]
    # Half a second more, because Excel's fractions of a day fall just short of the second.
    return origin + unit * float(text.replace(",", ".")) + timedelta(seconds=0.499), 0


def _zone(name: str | None, offset: int | None) -> timezone | None:
    """Return the zone that a text names. dateutil would look its name up on this machine."""
    if offset is not None:
        return timezone(timedelta(seconds=offset))
    if name and name not in _ZONES:
        raise UnreadableError(f"has the unknown time zone {name}. Write an offset, like +05:30.")
    return timezone(timedelta(hours=_ZONES[name])) if name else None


def _parse(text: str, day_first: bool) -> tuple[datetime, int]:
    from dateutil.parser import parse

    numeric = DAY_AND_MONTH.search(text)
    text = text.translate(_SEPARATORS).strip("- ").replace("μ.μ.", "PM").replace("π.μ.", "AM")
    english = _vocabulary(translated=False)
    known = all(
        english.jump(word)
        or word in _ZONES
        or any(kind(word) is not None for kind in (english.month, english.weekday, english.ampm))
        for word in re.findall(r"[^\W\d]+", text)
    )
    # What differs between two defaults is missing from the text. With dayfirst, dateutil would
    # also swap the ends of 2024-03-05.
    one, other = (
        parse(
            text,
            _vocabulary(translated=not known),
            default=default,
            dayfirst=day_first and bool(numeric),
            tzinfos=_zone,
        )
        for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
    )
    if (one.year, one.month) != (other.year, other.month):
        raise UnreadableError("lacks a year or a month. Write it like 2024-03-25.")
    if numeric and one.day != int(numeric[1 if day_first else 3]):
        order = "day" if day_first else "month"
        raise UnreadableError(f"is not a date with the {order} first. Write all the dates one way.")
    return one, int(one.day != other.day)


@cache
def _vocabulary(*, translated: bool) -> parserinfo:
    """Return dateutil's words, in many languages if `translated`, and its rule for the century."""
    from dateutil.parser import parserinfo

    class Vocabulary(parserinfo):
        def convertyear(self, year: int, century_specified: bool = False) -> int:
            now = date.today().year
            return year if year >= 100 or century_specified else now - (now - year) % 100

    if translated:
        from babel import Locale

        months, fillers = defaultdict(set, mrz={3}, sept={9}), _FILLERS.split()
        for locale in map(Locale.parse, _LANGUAGES.split()):
            formats = [*locale.date_formats.values(), *locale.datetime_formats.values()]
            words = re.findall("'([^']+)'", " ".join(map(str, formats)))
            for context in ("format", "stand-alone"):
                words += locale.days[context]["wide"].values()
                for width in ("wide", "abbreviated"):
                    for month, name in locale.months[context][width].items():
                        months[re.findall(r"\w+", name.lower())[-1]].add(month)
            fillers += re.findall(r"\w+", " ".join(words))
        Vocabulary.JUMP = [*parserinfo.JUMP, *fillers]
        Vocabulary.MONTHS = [
            tuple(name for name in months if months[name] == {month})  # type: ignore[misc]
            for month in range(1, 13)
        ]
    return Vocabulary()
