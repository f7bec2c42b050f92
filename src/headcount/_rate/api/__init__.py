"""Production over time, from a table of serial numbers and dates."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Unpack, get_args

import numpy as np

from headcount._core.arrays import Ints, TableLike
from headcount._core.errors import InputError, check_choice, probability, whole_number
from headcount._core.questions import Question
from headcount._core.spelling import option
from headcount._core.wording import listed
from headcount._rate.api.production import Rate, Serial, Setting
from headcount._rate.api.rates import Rates
from headcount._rate.model.arrangements import Arrangement, Stated, charted, side_by_side
from headcount._rate.model.calendar import Period, days, period_of
from headcount._rate.model.counter import HIGHEST_PROB
from headcount._rate.model.numbering import Numbering
from headcount._rate.model.rows import Rows
from headcount._rate.model.series import Series, date_code, join_series, renewed_series
from headcount._rate.model.sightings import screen
from headcount._rate.reader import Dated, find_columns, grouping_choices
from headcount._serials.reader.formats import SerialFormat
from headcount._serials.reader.values import as_array
from headcount._tables.dates import Spans
from headcount._tables.labels import Labels, read_labels
from headcount._tables.options import ReadOptions
from headcount._tables.sources import open_source

# Each counter is fitted on its own, in about a tenth of a second, and keeps some MB of draws.
_MOST_COUNTERS = 300

_FOLLOW_ON = "Prefixes that follow on are one counter: {}."
_RENEWED = (
    "The counter starts afresh with each prefix, {}, whose digits are put before its numbers. What "
    "it issued between the rows of two prefixes is estimated from its pace."
)

_Key = tuple[str | int | None, ...]


def rate(
    data: TableLike,
    *,
    serial: str | None = None,
    date: str | None = None,
    last: str | None = None,
    every: Period | None = None,
    prob: float = 0.9,
    by: str | Sequence[str] | None = None,
    forecast: int = 0,
    when: Sequence[Serial] = (),
    late: bool | None = None,
    jumps: bool | None = None,
    restarts: bool | None = None,
    counters: int | None = None,
    last_serials: bool | None = None,
    first_serials: bool = False,
    day_first: bool | None = None,
    year_first: bool | None = None,
    pattern: str | re.Pattern[str] | None = None,
    step: int | None = None,
    base: int = 10,
    detect: bool = True,
    skip_unreadable: bool = False,
    **reading: Unpack[ReadOptions],
) -> Rate | Rates:
    """Estimate how many numbers were issued in each period, from serial numbers with dates.

    The count between two serials is known exactly. What is estimated is how it was spread over
    time, under a rate that grows, drifts, follows the week and the year, comes in bursts and
    pauses. Restarts, skipped blocks, a step, mistyped rows and late dates are averaged over. The
    rows need not be a random sample.

    Parameters
    ----------
    data
        One or more paths, or a pandas, Polars, PyArrow, DuckDB or Spark table.
    serial, date
        The names of the columns. Either may be left out if only one column could be it.
    last
        In a maker's chart, the column with each date's last serial. `serial` then has its first.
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
    when
        Serials for the answer to date, as `Rate.date_of` does.
    late
        Whether dates may be later than the issue, as a delivery or a sighting is. By default both
        are weighed, if any serial is out of order.
    jumps, restarts
        Whether the counter skipped a block, and whether it started afresh. By default both
        readings are weighed.
    counters
        How many counters run side by side, where no column tells them apart.
    last_serials, first_serials
        Whether each row is the last serial of its date's year, month or day, as makers publish, or
        the first. By default a header such as "Last serial" says so.
    day_first, year_first
        Whether 03/04/2024 is in April, and whether 25-01-15 is in 2025. By default this is read
        from the other dates.
    pattern, step, base, skip_unreadable
        As for `Serials`. Unreadable dates are skipped too.
    detect
        Whether to look for a step, a jump, a restart, a second counter, and a mistyped end row.
    **reading
        How to read a file, such as its ``encoding`` or ``sheet``.

    Returns
    -------
    Rate or Rates
        A table of each period's count and growth. With several counters it is a `Rates`, which has
        their labels in front, and whose ``posterior(label)`` is the `Rate` of each.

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
    if sum(map(bool, (late, last_serials, first_serials))) > 1:
        either = [option(name, True) for name in ("late", "last_serials", "first_serials")]
        raise InputError(
            f"A period's first or last serial is not dated late. Give one of {listed(either)}."
        )
    counters = None if counters is None else whole_number(counters, "counters", least=1)
    source, form = open_source(data, **reading), SerialFormat(pattern, base)
    columns = find_columns(source, form, by, date, serial, last)
    table = Dated(source, form, columns, day_first, year_first, skip_unreadable)
    if table.last is not None:
        last_serials, jumps = True, False
    elif first_serials or (last_serials is None and not late and table.named_end):
        if first_serials or table.named_end == "first":
            table.close_periods_before(step or 1)
        last_serials = True
    late = False if last_serials else late
    stated = Stated(step, late, jumps, restarts, detect, bool(last_serials), counters)
    names, found, joined = _counters(table, step or 1, joining=detect and pattern is None)
    every, notes = every or period_of(table.precision), [*source.remarks(), *table.notes, *joined]
    when = [when] if isinstance(when, str | int) else list(when)
    left_out = table.read.serials.size - table.usable.size
    setting = Setting(table, stated, every, prob, forecast, when, notes, source.questions, left_out)
    names += ["counter"] * ((counters or 1) > 1)
    own = replace(setting, left_out=0, when=(), questions=()) if names else setting
    results: dict[_Key, Rate | str] = {}
    for key, series in found.items():
        try:
            fitted = _fitted(table, series, own)
        except InputError as error:
            if len(found) == 1 and isinstance(error, Question):
                raise Question(error.text, [*grouping_choices(source), *error.choices]) from None
            if len(found) == 1:
                raise
            results[(*key, None)[: len(names)]] = str(error)
        else:
            results |= {(*key, at)[: len(names)]: each for at, each in enumerate(fitted, 1)}
    result = Rates(names, results, setting) if names else fitted[0]
    result.date_of(setting.when)
    return result


def _fitted(table: Dated, series: Series, setting: Setting) -> list[Rate]:
    """Fit one counter, or those that run side by side over its whole span."""
    read, stated = table.read, setting.stated
    members = np.concatenate(list(series.rows.values()))
    offsets = as_array([date_code(prefix) * series.room for prefix in series.rows])
    added = np.repeat(offsets, list(map(len, series.rows.values())))
    least, spans = read.serials[members] + added, Spans(*(each[members] for each in table.spans))
    known = None
    if table.last is not None:
        rows, known = charted(least, table.last[members], spans, stated.step or 1)
    else:
        greatest = None if read.greatest is None else read.greatest[members] + added
        rows = Rows.of(least, greatest, spans, closing=stated.last_serials)
        known = Arrangement(Numbering(room=series.room), rows.serials) if series.room else None
    if stated.counters in (None, 1):
        return [Rate(screen(rows, stated, known), setting, series)]
    span = rows.opens[0], rows.closes[-1]
    parts = side_by_side(rows, stated.counters)
    return [Rate(screen(part, stated), setting, series, span) for part in parts]


def _split(labels: list[Labels], rows: Ints) -> dict[_Key, Ints]:
    """Return the rows that share each combination of labels, in order of label."""
    if not labels:
        return {(): rows}
    rows = rows[np.lexsort([each.codes[rows] for each in labels[::-1]])]
    starts = np.flatnonzero(np.diff([each.codes[rows] for each in labels]).any(axis=0)) + 1
    return {
        tuple(each.values[each.codes[members[0]]] for each in labels): members
        for members in np.split(rows, starts)
    }


def _counters(
    table: Dated, step: int, *, joining: bool
) -> tuple[list[str], dict[_Key, Series], list[str]]:
    """Split the rows by label and by prefix. Return the labels' names, the counters and notes."""
    read, names = table.read, list(table.labels)
    groups = _split(list(table.labels.values()), table.usable)
    _check_counters(len(groups))
    if read.series is None or table.last is not None:
        return names, {key: Series({read.names[0]: rows}) for key, rows in groups.items()}, []
    prefixes = read_labels(read.names, table.column)
    prefixes, time = prefixes._replace(codes=prefixes.codes[read.series]), days(table.spans.start)
    counters: dict[_Key, Series] = {}
    joined: dict[str, list[str]] = {}
    for key, rows in groups.items():
        labels, parts = zip(*_split([prefixes], rows).items(), strict=True)
        texts = ["" if label is None else str(label) for (label,) in labels]
        runs, reason = [[index] for index in range(len(parts))], _FOLLOW_ON
        if joining and len(parts) <= _MOST_COUNTERS:
            runs = join_series(parts, read.serials, time)
        if joining and len(runs) == len(parts):
            runs, reason = renewed_series(parts, texts, time), _RENEWED
        for run in sorted(runs):
            name, room = " to ".join(dict.fromkeys([texts[run[0]], texts[run[-1]]])), 0
            if run[1:]:
                joined.setdefault(reason, []).append(name)
            if run[1:] and reason == _RENEWED:
                highest = max(read.serials[parts[at]].max() for at in run)
                room = math.lcm(10 ** len(str(highest)), step)
            counters[*key, name or None] = Series({texts[at]: parts[at] for at in run}, room)
    _check_counters(len(counters))
    notes = [sentence.format(listed(runs)) for sentence, runs in joined.items()]
    if len(counters) == len(groups):
        return names, {key[:-1]: counter for key, counter in counters.items()}, notes
    return [*names, "series" if "group" in names else "group"], counters, notes


def _check_counters(count: int) -> None:
    if count > _MOST_COUNTERS:
        raise InputError(
            f"There are {count:,} groups, and the limit for rates is {_MOST_COUNTERS}. "
            f"Check the column given to {option('by')}, or split the data."
        )
