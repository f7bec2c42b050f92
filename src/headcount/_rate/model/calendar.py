"""Dates as numbers, and the periods of the calendar."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats

Dates = NDArray[np.datetime64]
Period = Literal["day", "week", "month", "quarter", "year"]

# The length of each period, and a date on which one starts, both in the unit of that date.
_PERIODS = {
    "day": (1, np.datetime64("1970-01-01")),
    "week": (7, np.datetime64("1970-01-05")),
    "month": (1, np.datetime64("1970-01")),
    "quarter": (3, np.datetime64("1970-01")),
    "year": (12, np.datetime64("1970-01")),
}


def days(dates: Any) -> Floats:
    """Return dates as days since 1970."""
    return np.asarray(dates.astype("datetime64[s]").astype(np.int64) / 86400)


def shifted(dates: Any, steps: Any) -> Any:
    """Move dates on by whole `steps` of their own unit: from seconds to years."""
    unit, multiple = np.datetime_data(dates.dtype)
    return dates + np.asarray(steps, dtype=f"timedelta64[{multiple}{unit}]")


def is_coarse(dates: Any) -> bool:
    """Tell whether dates name only a month, a quarter or a year."""
    return np.datetime_data(dates.dtype)[0] in ("M", "Y")


def mean_days(every: Period) -> float:
    """Return the average length of a period."""
    length, origin = _PERIODS[every]
    return length * (365.25 / 12 if is_coarse(origin) else 1)


def written(date: Any) -> str:
    """Write a date for a sentence, without any time of day."""
    if date.dtype == "datetime64[3M]":
        return period_name(date, "quarter")
    return str(date).partition("T")[0]


def dated(serial: int, date: Any) -> str:
    """Write a serial with its date, as in "412 on 2024-03-25" or "412 in 2024"."""
    return f"{serial} {'in' if is_coarse(date) else 'on'} {written(date)}"


def period_name(start: Any, every: Period) -> str:
    """Name a period, given its first day.

    >>> [period_name(np.datetime64("2016-07-01"), every) for every in ("day", "month", "quarter")]
    ['2016-07-01', '2016-07', '2016 Q3']
    """
    if every == "quarter":
        return f"{start.astype('datetime64[Y]')} Q{period_number(start, every) % 4 + 1}"
    return str(
        start.astype({"month": "datetime64[M]", "year": "datetime64[Y]"}.get(every, start.dtype))
    )


def is_finer(every: Period, dates: Any) -> bool:
    """Tell whether a period is shorter than the months, quarters or years that the dates name."""
    # The margin allows for months and years of unequal length.
    return bool(np.min(days(shifted(dates, 1)) - days(dates)) > 1.5 * mean_days(every))


def default_period(dates: Dates) -> Period:
    """Return the month, or the quarter or the year if the dates name no month."""
    periods: tuple[Period, ...] = ("month", "quarter", "year")
    return next(every for every in periods if not is_finer(every, dates))


def named_span(date: Any, every: Period) -> Floats:
    """Return the ends of the period that holds `date`, or of `date` itself if that is longer."""
    if is_finer(every, date):
        return days(shifted(date, [0, 1]))
    number = period_number(date, every)
    return days(period_starts(number, number + 1, every))


def period_number(date: Any, every: Period) -> int:
    """Return which period holds `date`, counting from 1970."""
    length, origin = _PERIODS[every]
    return int((date.astype(origin.dtype) - origin).astype(np.int64) // length)


def period_starts(first: int, last: int, every: Period) -> Dates:
    """Return the first day of each period from `first` to `last`, by their numbers.

    >>> quarter = period_number(np.datetime64("2024-05-17"), "quarter")
    >>> period_starts(quarter, quarter + 1, "quarter")
    array(['2024-04-01', '2024-07-01'], dtype='datetime64[D]')
    """
    length, origin = _PERIODS[every]
    return np.asarray(shifted(origin, length * np.arange(first, last + 1)), dtype="datetime64[D]")
