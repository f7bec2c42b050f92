"""What one counter issued: between two dates, by a date, and period by period."""

import datetime
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_args, overload

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats, Ints
from headcount._core.errors import InputError
from headcount._core.questions import Question
from headcount._core.results import Table
from headcount._distributions.discrete import Discrete, Joint
from headcount._rate.model import calendar
from headcount._rate.model.arrangements import Stated
from headcount._rate.model.calendar import Period, days, mean_days
from headcount._rate.model.counter import Counter
from headcount._rate.model.dating import Dating, passages
from headcount._rate.model.intervals import changes, summarised
from headcount._rate.model.pace import fit_clock
from headcount._rate.model.series import Series
from headcount._rate.model.sightings import Sightings
from headcount._rate.reader import Dated

# This is 55 years of days.
MOST_PERIODS = 20_000
# Enough to place the ends of a 90% interval within about 2% of its width. A long table has fewer,
# so that its time and memory stay bounded, and so have dates, which are printed coarsely.
_DRAWS, _FEWEST_DRAWS, _DATE_DRAWS, _MOST_CELLS = 2000, 400, 600, 500_000
# Long enough to tell two times apart in floating point, and far less than a second.
_MOMENT = 1e-8
# Nine exponential lags in ten are shorter than this many times their mean.
_LONG_LAG = np.log(10)
# The data cover a period if they reach over this share of it.
_MOSTLY = 0.8
_IN_A_YEAR = {"day": 364, "week": 52, "month": 12, "quarter": 4, "year": 1}

# Not "partial", which could be taken to mean that the count is for only part of the period.
PARTLY, FINER = "partly extrapolated", "finer than dates"

DateLike = str | int | datetime.date | np.datetime64
"""A date or a time, or a month, a quarter or a year by its name, such as ``"2016 Q3"``."""
Serial = str | int | np.integer


@dataclass(frozen=True)
class Setting:
    """A table, what was asked of it, and what there is to say about reading it."""

    table: Dated
    stated: Stated
    every: Period
    prob: float
    forecast: int
    when: Sequence[Serial]
    notes: Sequence[str]
    questions: Sequence[Question]
    left_out: int


class Datable:
    """A result that can date serials."""

    def datings(self, serials: Sequence[Serial]) -> list[list[Dating]]:
        """Return the dates that each serial could have: none, if it has another prefix."""
        raise NotImplementedError

    @overload
    def date_of(self, serial: Serial) -> Dating: ...  # type: ignore[overload-overlap]
    @overload
    def date_of(self, serial: Iterable[Serial]) -> list[Dating]: ...
    def date_of(self, serial: Any) -> Dating | list[Dating]:
        """Return the distribution of the date on which a serial was issued, or a list for several.

        A serial may be written as in the data, or as its number alone.
        """
        several = isinstance(serial, Iterable) and not isinstance(serial, str)
        serials = list(serial) if several else [serial]
        found = self.datings(serials) if serials else []
        if [] in found:
            raise InputError(
                f"{serials[found.index([])]!r} has a prefix that no dated counter has. Check it, "
                "or give its number alone."
            )
        return list(map(Dating.among, found)) if several else Dating.among(found[0])


class Rate(Table, Datable):
    """The numbers that one counter issued in each period.

    Its counts vary together, so sums, differences and ratios of them use their joint draws.

    Attributes
    ----------
    columns
        ``period`` (its first day), ``median``, ``low``, ``high``, ``seen`` (the serials dated in
        it), ``basis``, ``growth`` (on the period before) and ``year_on_year``. Those two have a
        ``_low`` and a ``_high`` too. The basis is ``"spanned"`` if the data reach both ends of the
        period, ``"finer than dates"`` if they do but the dates are too coarse to place a serial in
        it, ``"partly extrapolated"`` if they do not, and ``"forecast"`` after them. The figures are
        always for the whole period.
    readings, sightings
        The serials with their dates, under each reading that is averaged over, and under the most
        probable one.
    column
        The name of the column of serials.
    notes
        What was noticed in reading that column.
    left_out, repeats
        How many rows had a blank or skipped serial or date, and how many repeated a serial.
    """

    def __init__(
        self,
        readings: list[Sightings],
        setting: Setting,
        series: Series,
        span: tuple[float, float] | None = None,
    ) -> None:
        self.readings, self.sightings, self.setting = readings, readings[0], setting
        self.every, self.prob, self.column = setting.every, setting.prob, setting.table.column
        self.notes, self.left_out = tuple(setting.notes), setting.left_out
        self.repeats = 0 if span else sum(map(len, series.rows.values())) - len(readings[0].rows)
        self._series, self._table, self._ends = series, setting.table, span or (-np.inf, np.inf)
        rows = self.sightings.rows[self.sightings.kept[[0, -1]]]
        opens, closes = self.span = span or (rows.opens[0], rows.closes[1])
        first, last = calendar.period_numbers(np.array([opens, closes - 1 / 86400]), self.every)
        if (periods := int(last - first) + 1 + setting.forecast) > MOST_PERIODS:
            raise InputError(
                f"From {rows.date(0)} the table would have {periods:,} {self.every}s, and the "
                f"limit is {MOST_PERIODS:,}. Choose a longer period or a shorter forecast."
            )
        self.edges = calendar.period_starts(first + np.arange(periods + 1), self.every).astype(
            "M8[D]"
        )
        self._grid = np.union1d(days(self.edges), self._ends)
        # The readings share the draws, in proportion to their probabilities.
        draws = min(max(_MOST_CELLS // periods, _FEWEST_DRAWS), _DRAWS)
        shares = np.round(draws * np.cumsum([0, *(each.probability for each in readings)]))
        self._counters = [
            Counter(each, fit_clock(each.anchors.bridged(), share))
            for each, share in zip(readings, np.diff(shares.astype(int)), strict=True)
        ]

    @cached_property
    def columns(self) -> Mapping[str, NDArray[Any]]:
        times, rows, counts = days(self.edges), self.sightings.rows, self.paths().T
        median, low, high = summarised(np.sort(counts), self.prob)
        finer = calendar.is_finer(self.every, self._table.precision)
        kinds = [self._covered > 1 - _MOMENT, times[:-1] < self.span[1]]
        dated = np.sort(days(np.delete(rows.dates, self.sightings.mistyped)))
        columns = {
            "period": self.edges[:-1],
            "median": median,
            "low": low,
            "high": high,
            "seen": np.diff(np.searchsorted(dated, times)),
            "basis": np.select(kinds, [FINER if finer else "spanned", PARTLY], "forecast"),
        }
        for name, back in (("growth", 1), ("year_on_year", _IN_A_YEAR[self.every])):
            figures = np.full((3, len(counts)), np.nan)
            if not finer:
                figures[:, back:] = changes(counts[:-back], counts[back:], self.prob)
            names = name, f"{name}_low", f"{name}_high"
            columns |= dict(zip(names, np.ma.masked_invalid(figures), strict=True))
        return columns

    @cached_property
    def total(self) -> Discrete[int]:
        """The count issued after the first serial, up to the last, less any skipped blocks."""
        return self._count(*self._ends)

    @property
    def issued(self) -> int:
        """The median of `total`: exact, unless a jump, a step or an end serial is in doubt."""
        return self.total.median()

    @property
    def latest(self) -> int:
        """The row of the latest period that the data cover, or else of the one they cover most."""
        return int(np.flatnonzero(self._covered >= min(_MOSTLY, self._covered.max()))[-1])

    @cached_property
    def lately(self) -> Discrete[int]:
        """The count in a recent period: any one in the last quarter of the data, at random."""
        starts, (opens, closes) = days(self.edges[:-1]), self.span
        recent = (self._covered >= _MOSTLY) & (starts > closes - (closes - opens) / 4)
        recent[self.latest] = True
        return Discrete(self.paths()[:, recent].ravel())

    @cached_property
    def trend(self) -> Discrete[float] | None:
        """The steady growth in each `trend_every`, free of the season. A value of 0.02 means 2%."""
        opens, closes = self.span
        # Less than two days of data cannot speak for growth from one day to the next.
        if closes - opens < 2:
            return None
        slopes = np.concatenate([each.clock.growth(opens, closes) for each in self._counters])
        return Discrete(np.expm1(slopes * mean_days(self.trend_every)))

    @property
    def trend_every(self) -> Period:
        """The table's period, or the longest that fits into half the time spanned, if shorter."""
        half, periods = (self.span[1] - self.span[0]) / 2, get_args(Period)
        shorter: tuple[Period, ...] = periods[: periods.index(self.every) + 1]
        return next((each for each in shorter[::-1] if mean_days(each) <= half), "day")

    @cached_property
    def season(self) -> Floats:
        """The median rate in each month from January on, relative to the year's mean."""
        return np.asarray(np.median(np.vstack([each.clock.year for each in self._counters]), 0))

    def paths(self) -> Ints:
        """Return the joint draws behind the table: the counts, by draw and period."""
        return np.diff(self._paths(days(self.edges)), axis=0).T

    def count_of_row(self, row: int) -> Discrete[int]:
        """Return the distribution of the count in one row of the table."""
        return self._count(*days(self.edges[row : row + 2]))

    def between(self, start: DateLike, end: DateLike) -> Discrete[int]:
        """Return the distribution of the count issued from `start` up to `end`.

        A day without a time means the midnight at its start. A month, a quarter or a year is
        included whole, so April to June is ``"2016 Q2"`` to ``"2016 Q2"``.
        """
        (first, _), (opens, last) = map(self._table.read_date, (start, end))
        if first > opens and first >= last:
            raise InputError(f"The start, {start}, is after the end, {end}. Swap them.")
        return self._count(first, last)

    def at(self, date: DateLike) -> Discrete[int]:
        """Return the distribution of the last serial issued by `date`, or by its first moment."""
        time = self._table.read_date(date)[:1] + _MOMENT * (not self.setting.stated.last_serials)
        return Joint(self._paths, time, lambda paths: self._serials(paths)[0])

    def growth(self, earlier: DateLike, later: DateLike) -> Discrete[float]:
        """Return the distribution of the change from one period's count to another's.

        Name each period by any date in it, or name a longer month, quarter or year. A value of
        0.25 means 25% more. It is conditional on something being issued in the earlier period.
        """
        spans = [self._table.read_date(date) for date in (earlier, later)]
        times = np.concatenate([calendar.named_span(span, self.every) for span in spans])
        before, _, after = np.diff(self._paths(times), axis=0)
        if (some := before > 0).mean() < 0.5:
            raise InputError(
                f"Probably nothing was issued in the {self.every} of {earlier}, so growth from it "
                "has no meaning. Compare the two counts instead."
            )
        if not some.all():
            return Discrete(after[some] / before[some] - 1)
        return Joint(self._paths, times, lambda at: (at[3] - at[2]) / (at[1] - at[0]).clip(1) - 1)

    def serials(self, times: Floats) -> Ints:
        """Draw the last serial issued at some times, in days since 1970, by time and draw."""
        return self._serials(self._paths(times))

    def datings(self, serials: Sequence[Serial]) -> list[list[Dating]]:
        """Return the dates that each serial could have: none, if it has another prefix."""
        found: list[list[Dating]] = [[] for _ in serials]
        asked, least, greatest = self._table.read_serials(self._series, serials)
        if asked.size:
            unit, as_dated = calendar.unit_of(self._table.precision), not self.setting.stated.late
            dates = passages(self._few_draws, least, greatest, unit, as_dated=as_dated)
            for at, draws, beyond, skipped in dates:
                found[asked[at]].append(Dating(serials[asked[at]], draws, unit, beyond, skipped))
        return found

    @cached_property
    def _few_draws(self) -> list[Counter]:
        every = max(sum(each.draws for each in self._counters) // _DATE_DRAWS, 1)
        return [Counter(each.reading, each.clock.thinned(every)) for each in self._counters]

    def _serials(self, paths: Ints) -> Ints:
        parts = np.hsplit(paths, np.cumsum([each.draws for each in self._counters]))
        return np.hstack(list(map(Counter.serials, self._counters, parts)))

    @cached_property
    def _covered(self) -> Floats:
        """The share of each period that the data reach over."""
        # A late date vouches for the counter only until its number was issued.
        times, lag = days(self.edges), _LONG_LAG * self.sightings.anchors.lag[-1]
        # Of a range of years, only the middle is likely to have been reached.
        lag += max(self.sightings.rows.width[self.sightings.kept[-1]] - 366, 0) / 2
        closes = max(self.span[1] - lag, self.span[0] + _MOMENT)
        return np.asarray(np.diff(times.clip(self.span[0], closes)) / np.diff(times))

    def _count(self, start: float, end: float) -> Discrete[int]:
        return Joint(self._paths, np.array([start, end]), lambda paths: paths[1] - paths[0])

    def _paths(self, times: Floats) -> Ints:
        """Draw a running count at any times, from the table's own draws if they include those."""
        if (self._grid[rows := np.searchsorted(self._grid[:-1], times)] == times).all():
            return self._on_the_grid[rows]
        distinct, index = np.unique(times, return_inverse=True)
        return np.hstack([each.paths(distinct) for each in self._counters])[index]

    @cached_property
    def _on_the_grid(self) -> Ints:
        return np.hstack([each.paths(self._grid) for each in self._counters])
