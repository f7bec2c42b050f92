"""Dates as numbers, and the periods of the calendar."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats, Ints

Dates = NDArray[np.datetime64]
Period = Literal["day", "week", "month", "quarter", "year"]
Unit = Period | Literal["second"]
# The periods that a date can name.
_DATES: tuple[Period, ...] = ("day", "month", "quarter", "year")

# The length of each period, and a date on which one starts, both in the unit of that date.
_PERIODS = {
    "second": (1, np.datetime64("1970-01-01T00:00:00")),
    "day": (1, np.datetime64("1970-01-01")),
    "week": (7, np.datetime64("1970-01-05")),
    "month": (1, np.datetime64("1970-01")),
    "quarter": (3, np.datetime64("1970-01")),
    "year": (12, np.datetime64("1970-01")),
}


def days(dates: Any) -> Floats:
    """Return dates as days since 1970."""
    return np.asarray(dates.astype("datetime64[s]").astype(np.int64) / 86400)


def mean_days(every: Period) -> float:
    """Return the average length of a period."""
    length, origin = _PERIODS[every]
    return length * (365.25 / 12 if origin.dtype == "datetime64[M]" else 1)


def written(start: Any, end: Any) -> str:
    """Write a stretch of time by the days, months, quarter or years that it covers.

    >>> written(np.datetime64("1958", "s"), np.datetime64("1961", "s"))
    '1958 to 1960'
    """
    every = period_of(min(float(days(end) - days(start)), 366), _DATES)
    names = period_name(start, every), period_name(end - np.timedelta64(1, "s"), every)
    return " to ".join(dict.fromkeys(names))


def period_name(start: Any, every: Period) -> str:
    """Name a period, given its first day.

    >>> [period_name(np.datetime64("2016-07-01"), every) for every in ("day", "month", "quarter")]
    ['2016-07-01', '2016-07', '2016 Q3']
    """
    if every == "quarter":
        return f"{start.astype('datetime64[Y]')} Q{period_numbers(days(start), every) % 4 + 1}"
    return str(start.astype(f"datetime64[{ {'month': 'M', 'year': 'Y'}.get(every, 'D') }]"))


def is_finer(every: Period, length: float) -> bool:
    """Tell whether a period is shorter than a date that is `length` days long."""
    # The margin allows for months and years of unequal length.
    return length > 1.5 * mean_days(every)


def period_of(length: float, periods: tuple[Period, ...] = _DATES[1:]) -> Period:
    """Return the first of the `periods` that is no finer than a date of `length` days."""
    return next((every for every in periods if not is_finer(every, length)), periods[-1])


def unit_of(length: float) -> Unit:
    """Return what a date of `length` days names."""
    return period_of(length, _DATES) if length >= 1 else "second"


def named_span(span: Floats, every: Period) -> Floats:
    """Return the ends of the period in which a date starts, or its own if it is longer."""
    if is_finer(every, span[1] - span[0]):
        return span
    return days(period_starts(period_numbers(span[:1], every) + np.arange(2), every))


def period_numbers(times: Floats, every: Unit) -> Ints:
    """Return which period holds each time, counting from 1970."""
    length, origin = _PERIODS[every]
    dates = np.floor(times * 86400 + 1e-3).astype("datetime64[s]").astype(origin.dtype)
    return np.asarray((dates - origin).astype(np.int64) // length)


def period_starts(numbers: Ints, every: Unit) -> Dates:
    """Return the first second of the periods with these numbers.

    >>> quarter = period_numbers(days(np.datetime64("2024-05-17")), "quarter")
    >>> period_starts(quarter + np.arange(2), "quarter").astype("datetime64[D]")
    array(['2024-04-01', '2024-07-01'], dtype='datetime64[D]')
    """
    length, origin = _PERIODS[every]
    return (origin.view(np.int64) + length * numbers).view(origin.dtype).astype("datetime64[s]")
