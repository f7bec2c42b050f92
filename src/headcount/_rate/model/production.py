"""What one counter issued: between two dates, by a date, and period by period."""

import datetime
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats, Ints
from headcount._core.errors import InputError
from headcount._core.results import Table
from headcount._distributions.discrete import Discrete
from headcount._rate.model import calendar
from headcount._rate.model.calendar import Period, days, mean_days, shifted
from headcount._rate.model.mixture import Mixture
from headcount._rate.model.sightings import Sightings

# This is 55 years of days.
MOST_PERIODS = 20_000
# Enough to place the ends of a 90% interval within about 1% of its width. A long table has fewer,
# so that its time and memory stay bounded.
_DRAWS, _FEWEST_DRAWS, _MOST_CELLS = 4000, 400, 1_500_000
# Long enough to tell two times apart in floating point, and far less than a second.
_MOMENT = 1e-8
# A surplus of probability smaller than this is a matter of a few draws.
_SPARE = 0.001
# Nine exponential lags in ten are shorter than this many times their mean.
_LONG_LAG = np.log(10)

# Not "partial", which could be taken to mean that the count is for only part of the period.
PARTLY, FINER = "partly extrapolated", "finer than dates"

DateLike = str | int | datetime.date | np.datetime64
"""A date or a time, or a month, a quarter or a year by its name, such as ``"2016 Q3"``."""


class _Summary(NamedTuple):
    columns: Mapping[str, NDArray[Any]]
    lately: Discrete[int]
    trend: Discrete[float] | None


class Rate(Table):
    """The numbers that one counter issued in each period.

    Attributes
    ----------
    columns
        ``period`` (its first day), ``median``, ``low``, ``high``, ``seen`` (the serials dated in
        it), ``basis``, and ``growth`` (the median's change on the period before). The basis is
        ``"spanned"`` if the data reach both ends of the period, ``"finer than dates"`` if they do
        but the dates are too coarse to place a serial in it, ``"partly extrapolated"`` if they do
        not, and ``"forecast"`` after them. The figures are always for the whole period.
    readings, sightings
        The serials with their dates, under each reading that is averaged over, and under the most
        probable one.
    column
        The name of the column of serials.
    notes
        What was noticed in reading that column.
    left_out
        How many rows had a blank or skipped serial or date.
    """

    def __init__(
        self,
        readings: list[Sightings],
        *,
        every: Period,
        prob: float,
        forecast: int,
        read_date: Callable[[DateLike], np.datetime64],
        column: str,
        notes: tuple[str, ...] = (),
        left_out: int = 0,
    ) -> None:
        self.readings, self.sightings, self.every, self.prob = readings, readings[0], every, prob
        self.column, self.notes, self.left_out, self._read_date = column, notes, left_out, read_date
        first, last = self.sightings.dates[self.sightings.kept[[0, -1]]]
        start = shifted(first, int(self.sightings.last_serials))
        end = shifted(last, 1).astype("datetime64[s]")
        self._span = float(days(start)), float(days(end))
        opening = calendar.period_number(start, every)
        periods = calendar.period_number(shifted(end, -1), every) + 1 + forecast - opening
        if periods > MOST_PERIODS:
            raise InputError(
                f"From {calendar.written(first)} the table would have {periods:,} {every}s, and "
                f"the limit is {MOST_PERIODS:,}. Choose a longer period or a shorter forecast."
            )
        self.edges = calendar.period_starts(opening, opening + periods, every)
        self._halves = np.linspace(*self._span, 3)
        self._grid = np.union1d(days(self.edges), self._halves)
        self._mixture = Mixture(readings, min(max(_MOST_CELLS // periods, _FEWEST_DRAWS), _DRAWS))

    @property
    def columns(self) -> Mapping[str, NDArray[Any]]:
        return self._summary.columns

    @cached_property
    def total(self) -> Discrete[int]:
        """The count issued after the first serial, up to the last, less any skipped blocks."""
        return Discrete(self._mixture.total())

    @property
    def issued(self) -> int:
        """The median of `total`: exact, unless a jump, a step or an end serial is in doubt."""
        return self.total.median()

    @property
    def lately(self) -> Discrete[int]:
        """The count in a recent period: any one in the last quarter of the data, at random."""
        return self._summary.lately

    @property
    def trend(self) -> Discrete[float] | None:
        """The growth in each `trend_every`, if it has a meaning. A value of 0.02 means 2%.

        It is the steady growth that turns the count of the first half of the time spanned into
        that of the second.
        """
        return self._summary.trend

    @property
    def trend_every(self) -> Period:
        """The table's period, or the longest that fits into half the time spanned, if shorter."""
        half, periods = (self._span[1] - self._span[0]) / 2, get_args(Period)
        shorter: tuple[Period, ...] = periods[: periods.index(self.every) + 1]
        return next((each for each in shorter[::-1] if mean_days(each) <= half), "day")

    @cached_property
    def season(self) -> Floats:
        """The median rate in each month from January on, relative to the year's mean."""
        return np.asarray(np.median(self._mixture.season(), axis=0))

    def paths(self) -> Ints:
        """Return the joint draws behind the table: the counts, by draw and period."""
        return np.diff(self._counts(days(self.edges)), axis=0).T

    def between(self, start: DateLike, end: DateLike) -> Discrete[int]:
        """Return the distribution of the count issued from `start` up to `end`.

        A day without a time means the midnight at its start. A month, a quarter or a year is
        included whole, so April to June is ``"2016 Q2"`` to ``"2016 Q2"``.
        """
        first, last = map(self._read_date, (start, end))
        times = np.array([days(first), days(shifted(last, int(calendar.is_coarse(last))))])
        if days(first) > days(last) and times[0] >= times[1]:
            raise InputError(f"The start, {start}, is after the end, {end}. Swap them.")
        return Discrete(np.diff(self._counts(times), axis=0)[0])

    def at(self, date: DateLike) -> Discrete[int]:
        """Return the distribution of the last serial issued by `date`, or by its first moment."""
        moment = _MOMENT * (not self.sightings.last_serials)
        return Discrete(self.serials(days(self._read_date(date))[None] + moment)[0])

    def growth(self, earlier: DateLike, later: DateLike) -> Discrete[float]:
        """Return the distribution of the change from one period's count to another's.

        Name each period by any date in it, or name a longer month, quarter or year. A value of
        0.25 means 25% more. It is conditional on something being issued in the earlier period.
        """
        spans = [
            calendar.named_span(self._read_date(date), self.every) for date in (earlier, later)
        ]
        ratios = _ratios(*np.diff(self._counts(np.concatenate(spans)), axis=0)[::2])
        if ratios is None:
            raise InputError(
                f"Probably nothing was issued in the {self.every} of {earlier}, so growth from it "
                "has no meaning. Compare the two counts instead."
            )
        return Discrete(ratios - 1)

    def serials(self, times: Floats) -> Ints | Floats:
        """Draw the last serial issued at sorted times, in days since 1970, by time and draw."""
        return self._mixture.serials(times)

    def _counts(self, times: Floats) -> Ints:
        """Draw a running count at any times, from the table's own draws if they include those."""
        if np.isin(times, self._grid).all():
            return _on_the_grid(self)[np.searchsorted(self._grid, times)]
        distinct, index = np.unique(times, return_inverse=True)
        return self._mixture.counts(distinct)[index]

    @cached_property
    def _summary(self) -> _Summary:
        times, sightings, (opens, closes) = days(self.edges), self.sightings, self._span
        counts = self.paths().T
        # A late date vouches for the counter only until its number was issued.
        lag = _LONG_LAG * sightings._anchors.lag[-1]
        within, past = (times[:-1] >= opens) & (times[1:] <= closes - lag), times[:-1] < closes
        finer = calendar.is_finer(self.every, sightings.dates)
        figures = _summarise(counts, self.prob)
        before = np.append(0, figures["median"][:-1])
        dated = days(np.delete(sightings.dates, sightings.mistyped))
        columns = {
            "period": self.edges[:-1],
            **figures,
            "seen": np.diff(np.searchsorted(dated, times)),
            "basis": np.select([within, past], [FINER if finer else "spanned", PARTLY], "forecast"),
            "growth": figures["median"] / np.ma.masked_where((before == 0) | finer, before) - 1,
        }
        recent = past & (times[1:] > closes - (closes - opens) / 4)
        recent = next(each for each in (recent & within, recent) if each.any())

        ratio = _ratios(*np.diff(self._counts(self._halves), axis=0))
        power = mean_days(self.trend_every) / (self._halves[1] - opens)
        # Less than two days of data cannot speak for growth from one day to the next.
        trend = None if ratio is None or power > 1 else Discrete(ratio**power - 1)
        return _Summary(columns, Discrete(counts[recent].ravel()), trend)


# The draws are large and can be made again, so only those of the latest rate are kept.
@lru_cache(maxsize=1)
def _on_the_grid(rate: Rate) -> Ints:
    return rate._mixture.counts(rate._grid)


def _ratios(before: Ints, after: Ints) -> Floats | None:
    some = before > 0
    return after[some] / before[some] if some.mean() >= 0.5 else None


def _summarise(counts: Ints, prob: float) -> dict[str, Ints]:
    """Return each row's median and equal-tailed interval, less an end that it can spare.

    Both ends are included, so an interval of a few whole numbers may hold far more than `prob`.
    """
    draws = counts.shape[1]
    ranks = np.ceil(np.round(draws * np.array([0.5, (1 - prob) / 2, (1 + prob) / 2]), 6)) - 1
    median, low, high = np.sort(counts).T[ranks.astype(int)]
    without_low = ((low[:, None] < counts) & (counts <= high[:, None])).mean(axis=1)
    without_high = ((low[:, None] <= counts) & (counts < high[:, None])).mean(axis=1)
    spare = np.maximum(without_low, without_high) > max(prob, 0.5) + _SPARE
    raised = without_low >= without_high
    return {"median": median, "low": low + (spare & raised), "high": high - (spare & ~raised)}


class Rates(Table):
    """The rates of several counters, as one table with their labels in front.

    Attributes
    ----------
    groups
        The `Rate` of each counter, by its label, or by a tuple if it has several.
    refused
        Why each of the other counters has no rate.
    """

    def __init__(
        self,
        names: list[str],
        groups: Mapping[Hashable, Rate],
        refused: Mapping[Hashable, str],
        left_out: int,
    ) -> None:
        self.names, self.groups, self.refused, self.left_out = names, groups, refused, left_out

    @cached_property
    def columns(self) -> Mapping[str, NDArray[Any]]:
        rates = list(self.groups.values())
        labels = np.array(list(self.groups), dtype=object).reshape(len(rates), -1)
        labels = np.repeat(labels, list(map(len, rates)), axis=0)
        figures = {
            name: (np.ma if name == "growth" else np).concatenate([rate[name] for rate in rates])
            for name in rates[0].columns
        }
        # A label must not hide a figure of the same name.
        names = [f"{name}_label" if name in figures else name for name in self.names]
        return dict(zip(names, labels.T, strict=True)) | figures
