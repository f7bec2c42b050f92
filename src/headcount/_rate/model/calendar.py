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
    """Move dates on by whole `steps` of their own unit: seconds, days, months or years."""
    return dates + np.asarray(steps, dtype=f"timedelta64[{np.datetime_data(dates.dtype)[0]}]")


def is_coarse(dates: Any) -> bool:
    """Tell whether dates name only a month or a year."""
    return np.datetime_data(dates.dtype)[0] in ("M", "Y")


def mean_days(every: Period) -> float:
    """Return the average length of a period."""
    length, origin = _PERIODS[every]
    return length * (365.25 / 12 if is_coarse(origin) else 1)


def written(date: Any) -> str:
    """Write a date for a sentence, without any time of day."""
    return str(date).partition("T")[0]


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
