"""Production over time, from a table of serial numbers and dates."""

import math
import re
from collections.abc import Hashable, Sequence
from functools import partial
from typing import NamedTuple, get_args

import numpy as np

from headcount._core.arrays import Floats, Ints, TableLike
from headcount._core.errors import InputError, check_choice, probability, whole_number
from headcount._core.spelling import option
from headcount._core.wording import listed
from headcount._rate.model.calendar import Period, days, default_period
from headcount._rate.model.counter import HIGHEST_PROB
from headcount._rate.model.production import Rate, Rates
from headcount._rate.model.series import date_code, join_series, renewed_series
from headcount._rate.model.sightings import Stated, screen
from headcount._serials.reader.columns import serial_column
from headcount._serials.reader.formats import SerialFormat
from headcount._serials.reader.values import as_array, read_serials
from headcount._tables.date_parts import date_parts, join_parts
from headcount._tables.dates import date_column, read_date, read_dates
from headcount._tables.labels import Labels, read_labels
from headcount._tables.sources import open_source

# Each counter is fitted on its own, in about a tenth of a second, and keeps 4 MB of draws.
_MOST_COUNTERS = 300

_FOLLOW_ON = "Prefixes that follow on are one counter: {}."
_RENEWED = (
    "The counter starts afresh with each prefix, {}, whose digits are put before its numbers. What "
    "it issued between the rows of two prefixes is estimated from its pace."
)

_Key = tuple[str | int | None, ...]


class _Counter(NamedTuple):
    rows: Ints
    codes: list[int] | None = None
    """The date code of each row, if the numbers start afresh with each."""


def rate(
    data: TableLike,
    *,
    serial: str | None = None,
    date: str | None = None,
    every: Period | None = None,
    prob: float = 0.9,
    by: str | Sequence[str] | None = None,
    forecast: int = 0,
    late: bool | None = None,
    last_serials: bool = False,
    day_first: bool | None = None,
    pattern: str | re.Pattern[str] | None = None,
    step: int | None = None,
    base: int = 10,
    detect: bool = True,
    skip_unreadable: bool = False,
) -> Rate | Rates:
    """Estimate how many numbers were issued in each period, from serial numbers with dates.

    The count between two serials is known exactly. What is estimated is how it was spread over
    time, under a rate that grows, drifts, follows the week and the year, comes in bursts and
    pauses. Skipped blocks, a step, mistyped rows and late dates are averaged over. The rows need
    not be a random sample, but they must come from one rising counter for each group.

    Parameters
    ----------
    data
        One or more paths, or a pandas, Polars, PyArrow, DuckDB or Spark table.
    serial, date
        The names of the columns. Either may be left out if only one column could be it.
    every
        ``"day"``, ``"week"`` (from Monday), ``"month"``, ``"quarter"`` or ``"year"``. By default
        a month, or the quarter or year that the dates name.
    prob
        The probability of each interval, at most 0.995.
    by
        One or more columns that tell separate counters apart, as a serial's prefix also does,
        unless its numbers follow on from another's, or it is the code of the next year or month.
    forecast
        How many periods to add after the data.
    late
        Whether dates may be later than the issue, as a delivery or a sighting is. By default both
        are weighed, if any serial is out of order.
    last_serials
        Whether each row is the last serial of its date's year, month or day, as makers publish.
    day_first
        Whether 03/04/2024 is in April. By default this is read from the other dates.
    pattern, step, base, skip_unreadable
        As for `Serials`. Unreadable dates are skipped too.
    detect
        Whether to look for a step, a jump, a restart, a second counter, and a mistyped end row.

    Returns
    -------
    Rate or Rates
        A table of ``period, median, low, high, seen, basis, growth``. With several counters it is
        a `Rates`, which has their labels in front and a `Rate` for each in ``.groups``.

    Examples
    --------
    >>> orders = {"order": [1000, 51000], "placed": ["2024-01-01 09:30", "2024-03-01 17:00"]}
    >>> shop = rate(orders)
    >>> shop["period"].astype(str).tolist(), shop.issued
    (['2024-01-01', '2024-02-01', '2024-03-01'], 50000)
    >>> shop.between("2024-01-01 09:30", "2024-03-01 17:00").median()
    50000
    """
    check_choice(every or "month", "every", get_args(Period))
    if (prob := probability(prob)) > HIGHEST_PROB:
        raise InputError(f"prob is {prob:g}, too far out to simulate. Give {HIGHEST_PROB} or less.")
    forecast = whole_number(forecast, "forecast")
    step = None if step is None else whole_number(step, "step", least=1)
    if late and last_serials:
        raise InputError(
            f"A period's last serial is not dated late. Give {option('late', True)} or "
            f"{option('last_serials', True)}, not both."
        )
    stated = Stated(step, late, detect, last_serials)
    form = SerialFormat(pattern, base)

    source = open_source(data)
    if len(source.columns) < 2:
        raise InputError(
            f"{source.name} has only the column {source.columns[0]!r}. A rate needs one column of "
            "serials and one of dates."
        )
    names = list(dict.fromkeys(map(source.column, [by] if isinstance(by, str) else by or [])))
    serial = None if serial is None else source.column(serial)
    named, date = date, date_column(source, date, exclude=[*names, serial or ""])
    parts = [] if named else date_parts(source, date)
    serial = serial_column(source, serial, form, exclude=[*names, date, *parts])
    rows = source.fetch(serial, date, *parts, *names)
    read = read_serials(rows[serial], form, skip_unreadable=skip_unreadable, place=rows.place)
    cells = join_parts(*(rows[each] for each in (date, *parts))) if parts else rows[date]
    dates = read_dates(
        cells, day_first=day_first, skip_unreadable=skip_unreadable, place=rows.place
    )
    usable = np.flatnonzero((read.serials >= 0) & ~np.isnat(dates))
    if not usable.size:
        raise InputError(
            f"No row of {source.name} has both a serial in {serial!r} and a date in {date!r}. "
            "Check the columns."
        )
    left_out = len(rows) - usable.size

    labels = {name: read_labels(rows[name], name) for name in names}
    notes = [
        *source.remarks(),
        *read.notes,
        *(note for each in labels.values() for note in each.notes),
    ]
    groups = _split(list(labels.values()), usable)
    counters = {key: _Counter(members) for key, members in groups.items()}
    if read.labels:
        series = read_labels(read.labels, serial)
        joining = detect and pattern is None
        counters, joined = _split_series(groups, series, read.serials, days(dates), joining=joining)
        notes += [sentence.format(listed(runs)) for sentence, runs in joined.items()]
        if len(counters) > len(groups):
            names = [*names, "series" if "group" in names else "group"]

    def fit(members: Ints, codes: list[int] | None) -> Rate:
        least, room = read.serials[members], None
        greatest = None if read.greatest is None else read.greatest[members]
        if codes:
            room = math.lcm(10 ** len(str(least.max())), step or 1)
            least = least + (starts := as_array([code * room for code in codes]))
            greatest = None if greatest is None else greatest + starts
        return Rate(
            screen(least, greatest, dates[members], stated._replace(room=room)),
            every=every or default_period(dates[usable[:1]]),
            prob=prob,
            forecast=forecast,
            read_date=partial(_read_date, day_first=day_first, like=cells[usable[0]]),
            column=serial,
            notes=tuple(notes),
            left_out=0 if names else left_out,
        )

    if not names:
        return fit(*counters.popitem()[1])
    fitted: dict[Hashable, Rate] = {}
    refused: dict[Hashable, str] = {}
    for key, counter in counters.items():
        label = key[: len(names)] if len(names) > 1 else key[0]
        try:
            fitted[label] = fit(*counter)
        except InputError as error:
            refused[label] = str(error)
    if not fitted:
        first, reason = next(iter(refused.items()))
        remedy = (
            " Prefixes are joined only where one follows on from another. If several counters "
            f"share them, name the column that tells those apart with {option('by')}. If each "
            "starts afresh, count them as serials without dates."
        )
        raise InputError(
            f"No group has a rate. For {first!r}: {reason}{remedy * bool(read.labels)}"
        )
    return Rates(names, fitted, refused, left_out)


def _read_date(cell: object, day_first: bool | None, like: object) -> np.datetime64:
    start, end = read_date(cell, day_first, like)
    date: np.datetime64 = start[0] if start == end else read_dates([cell])[0]
    return date


def _split(labels: list[Labels], rows: Ints) -> dict[_Key, Ints]:
    """Return the rows that share each combination of labels, in order of label."""
    if not labels:
        return {(): rows}
    rows = rows[np.lexsort([each.codes[rows] for each in labels[::-1]])]
    starts = np.flatnonzero(np.diff([each.codes[rows] for each in labels]).any(axis=0)) + 1
    _check_counters(starts.size + 1)
    return {
        tuple(each.values[each.codes[members[0]]] for each in labels): members
        for members in np.split(rows, starts)
    }


def _split_series(
    groups: dict[_Key, Ints], series: Labels, serials: Ints, time: Floats, *, joining: bool
) -> tuple[dict[_Key, _Counter], dict[str, list[str]]]:
    """Split each group by its serials' prefixes. Also name the runs that are joined, by reason."""
    counters: dict[_Key, _Counter] = {}
    joined: dict[str, list[str]] = {}
    for key, rows in groups.items():
        labels, parts = zip(*_split([series], rows).items(), strict=True)
        names = ["" if label is None else str(label) for (label,) in labels]
        runs, reason = [[index] for index in range(len(parts))], _FOLLOW_ON
        if joining and len(runs := join_series(parts, serials, time)) == len(parts):
            runs, reason = renewed_series(parts, names, time), _RENEWED
        for run in sorted(runs):
            name = " to ".join(dict.fromkeys([names[run[0]], names[run[-1]]]))
            counter = _Counter(np.concatenate([parts[index] for index in run]))
            if run[1:]:
                joined.setdefault(reason, []).append(name)
            if run[1:] and reason == _RENEWED:
                codes = [code for at in run for code in [date_code(names[at])] * len(parts[at])]
                counter = counter._replace(codes=codes)
            counters[*key, name or None] = counter
    _check_counters(len(counters))
    return counters, joined


def _check_counters(count: int) -> None:
    if count > _MOST_COUNTERS:
        raise InputError(
            f"There are {count:,} groups, and the limit for rates is {_MOST_COUNTERS}. "
            f"Check the column given to {option('by')}, or split the data."
        )
