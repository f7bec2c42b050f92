"""Production over time, from a table of serial numbers and dates."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import Any, get_args

import numpy as np

from headcount._core.errors import InputError, check_choice, probability, whole_number
from headcount._rate.model.calendar import Period
from headcount._rate.model.counter import HIGHEST_PROB
from headcount._rate.model.production import Rate, Rates
from headcount._rate.model.sightings import screen
from headcount._serials.reader.columns import serial_column
from headcount._serials.reader.formats import SerialFormat
from headcount._serials.reader.values import read_serials
from headcount._tables.cells import is_blank
from headcount._tables.dates import date_column, read_date, read_dates
from headcount._tables.sources import open_source

# Each counter is fitted on its own, in about a tenth of a second, and keeps 4 MB of draws.
_MOST_COUNTERS = 300


def rate(
    data: Any,
    *,
    serial: str | None = None,
    date: str | None = None,
    every: Period = "month",
    prob: float = 0.9,
    by: str | Sequence[str] | None = None,
    forecast: int = 0,
    late: bool | None = None,
    day_first: bool | None = None,
    pattern: str | re.Pattern[str] | None = None,
    step: int | None = None,
    base: int = 10,
    detect: bool = True,
    skip_unreadable: bool = False,
) -> Rate | Rates:
    """Estimate how many numbers were issued in each period, from serial numbers with dates.

    The count between two serials is known exactly. What is estimated is how it was spread over
    time, under a rate that grows, drifts, follows the week, comes in bursts, jumps and pauses.
    The rows need not be a random sample, but they must come from one rising counter for each group.

    Parameters
    ----------
    data
        A path, or a pandas, Polars, PyArrow, DuckDB or Spark table.
    serial, date
        The names of the columns. Either may be left out if only one column could be it.
    every
        ``"day"``, ``"week"`` (from Monday), ``"month"``, ``"quarter"`` or ``"year"``.
    prob
        The probability of each interval, at most 0.995.
    by
        One or more columns that tell separate counters apart, as a serial's prefix also does.
    forecast
        How many periods to add after the data.
    late
        Whether dates may be later than the issue, as a delivery or a sighting is. By default they
        are taken to be late if several serials are out of order.
    day_first
        Whether 03/04/2024 is in April. By default this is read from the other dates.
    pattern, step, base, skip_unreadable
        As for `Serials`. Unreadable dates are skipped too.
    detect
        Whether to look for a step, a restart, a second counter, and a mistyped first or last row.

    Returns
    -------
    Rate or Rates
        A table of ``period, median, low, high, seen, basis``. With several counters it is a
        `Rates`, which has their labels in front and a `Rate` for each in ``.groups``.

    Examples
    --------
    >>> orders = {"order": [1000, 51000], "placed": ["2024-01-01 09:30", "2024-03-01 17:00"]}
    >>> shop = rate(orders)
    >>> shop["period"].astype(str).tolist(), shop.issued
    (['2024-01-01', '2024-02-01', '2024-03-01'], 50000)
    >>> shop.between("2024-01-01 09:30", "2024-03-01 17:00").median()
    50000
    """
    check_choice(every, "every", get_args(Period))
    if (prob := probability(prob)) > HIGHEST_PROB:
        raise InputError(f"prob is {prob:g}, too far out to simulate. Give {HIGHEST_PROB} or less.")
    forecast = whole_number(forecast, "forecast")
    step = None if step is None else whole_number(step, "step", least=1)
    form = SerialFormat(pattern, base)

    source = open_source(data)
    if len(source.columns) < 2:
        raise InputError(
            f"{source.name} has only the column {source.columns[0]!r}. A rate needs one column of "
            "serials and one of dates."
        )
    names = list(dict.fromkeys(map(source.column, [by] if isinstance(by, str) else by or [])))
    serial = None if serial is None else source.column(serial)
    date = date_column(source, date, exclude=[*names, serial or ""])
    serial = serial_column(source, serial, form, exclude=[*names, date])
    rows = source.fetch(serial, date, *names)
    read = read_serials(rows[serial], form, skip_unreadable=skip_unreadable, place=rows.place)
    dates = read_dates(
        rows[date], day_first=day_first, skip_unreadable=skip_unreadable, place=rows.place
    )
    usable = np.flatnonzero((read.serials >= 0) & ~np.isnat(dates))
    if not usable.size:
        raise InputError(
            f"No row of {source.name} has both a serial in {serial!r} and a date in {date!r}. "
            "Check the columns."
        )
    left_out = len(rows) - usable.size

    def fit(members: Any, left_out: int = 0) -> Rate:
        sightings = screen(
            read.serials[members], dates[members], step=step, late=late, detect=detect
        )
        return Rate(
            sightings,
            every=every,
            prob=prob,
            forecast=forecast,
            read_date=partial(read_date, day_first=day_first),
            column=serial,
            left_out=left_out,
        )

    labels = {name: _one_spelling(rows[name]) for name in names}
    if read.labels and len({read.labels[row] for row in usable}) > 1:
        labels["series" if "group" in labels else "group"] = read.labels
    if not labels:
        return fit(usable, left_out)
    fitted, refused = {}, {}
    for label, members in _split(list(labels.values()), usable.tolist()).items():
        try:
            fitted[label] = fit(members)
        except InputError as error:
            refused[label] = str(error)
    if not fitted:
        label, reason = next(iter(refused.items()))
        raise InputError(f"No group has a rate. For {label!r}: {reason}")
    return Rates(list(labels), fitted, refused, left_out)


def _one_spelling(cells: list[Any]) -> list[Any]:
    """Write labels that differ only in case or spacing as the first of them is written."""
    first: dict[str, str] = {}
    return [
        first.setdefault(" ".join(cell.casefold().split()), cell) if isinstance(cell, str) else cell
        for cell in cells
    ]


def _split(labels: list[list[Any]], rows: list[int]) -> dict[Any, list[int]]:
    """Return the rows of each counter, in order of label: shop 2 before shop 10."""
    members = defaultdict(list)
    for row in rows:
        members[tuple(None if is_blank(each[row]) else each[row] for each in labels)].append(row)
    if len(members) > _MOST_COUNTERS:
        raise InputError(
            f"There are {len(members):,} groups, and the limit for rates is {_MOST_COUNTERS}. "
            "Check the column given to --by, or split the data."
        )

    def natural(key: tuple[Any, ...]) -> list[str]:
        return [re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(each)) for each in key]

    return {key if len(key) > 1 else key[0]: members[key] for key in sorted(members, key=natural)}
