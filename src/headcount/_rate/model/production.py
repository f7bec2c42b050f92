"""What one counter issued: between two dates, by a date, and period by period."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats, Ints
from headcount._core.errors import InputError
from headcount._core.results import Table
from headcount._distributions.discrete import Discrete
from headcount._rate.model.calendar import (
    Period,
    days,
    is_coarse,
    mean_days,
    period_number,
    period_starts,
    shifted,
    written,
)
from headcount._rate.model.counter import Counter
from headcount._rate.model.sightings import Sightings

# Each takes a few milliseconds. This is 55 years of days.
MOST_PERIODS = 20_000
# Long enough to tell two times apart in floating point, and far less than a second.
_MOMENT = 1e-8
# A surplus of probability smaller than this is a matter of a few draws.
_SPARE = 0.001
# Nine exponential lags in ten are shorter than this many times their mean.
_LONG_LAG = np.log(10)

# Not "partial", which could be taken to mean that the count is for only part of the period.
PARTLY = "partly extrapolated"

DateReader = Callable[[Any], np.datetime64]


class Rate(Table):
    """The numbers that one counter issued in each period.

    Attributes
    ----------
    columns
        ``period`` (its first day), ``median``, ``low``, ``high``, ``seen`` (the serials dated in
        it) and ``basis``. That is ``"spanned"`` if the data reach both ends of the period,
        ``"partly extrapolated"`` if they do not, and ``"forecast"`` after them. The figures are
        always for the whole period.
    sightings
        The serials with their dates, and what was made of them.
    column
        The name of the column of serials.
    left_out
        How many rows had a blank or skipped serial or date.
    """

    def __init__(
        self,
        sightings: Sightings,
        *,
        every: Period,
        prob: float,
        forecast: int,
        read_date: DateReader,
        column: str,
        left_out: int = 0,
    ) -> None:
        self.sightings, self.every, self.prob, self.left_out = sightings, every, prob, left_out
        self.column, self._read_date = column, read_date
        self._first, self._last = sightings.dates[sightings.kept[[0, -1]]]
        end = shifted(self._last, 1).astype("datetime64[s]")
        self._span = float(days(self._first)), float(days(end))
        first = period_number(self._first, every)
        last = period_number(shifted(end, -1), every) + forecast
        if last - first >= MOST_PERIODS:
            raise InputError(
                f"From {written(self._first)} the table would have {last - first + 1:,} {every}s, "
                f"and the limit is {MOST_PERIODS:,}. Choose a longer period or a shorter forecast."
            )
        self.edges = period_starts(first, last + 1, every)
        anchors = sightings.anchors()
        self._counter = Counter(anchors)
        # A late date vouches for the counter only until its number was issued.
        self._known_until = self._span[1] - _LONG_LAG * anchors.lag[-1]

    @cached_property
    def columns(self) -> Mapping[str, NDArray[Any]]:
        times = days(self.edges)
        counts = (
            np.diff(self.positions(times[at : at + 2]), axis=0) for at in range(times.size - 1)
        )
        median, low, high = np.transpose([_summarise(each[0], self.prob) for each in counts])
        opens, closes = self._span
        spanned = (times[:-1] >= opens) & (times[1:] <= self._known_until)
        dated = days(np.delete(self.sightings.dates, self.sightings.slips))
        return {
            "period": self.edges[:-1],
            "median": median,
            "low": low,
            "high": high,
            "seen": np.diff(np.searchsorted(dated, times)),
            "basis": np.select([spanned, times[:-1] < closes], ["spanned", PARTLY], "forecast"),
        }

    @property
    def issued(self) -> int:
        """The exact count issued after the first serial that was kept, up to the last."""
        first, last = self.sightings.serials[self.sightings.kept[[0, -1]]]
        return int(last - first) // self.sightings.step

    def between(self, start: Any, end: Any) -> Discrete:
        """Return the distribution of the count issued from `start` up to `end`.

        A day without a time means the midnight at its start. A month or a year is included whole,
        so April to June is a quarter.
        """
        first, last = map(self._read_date, (start, end))
        times = np.array([days(first), days(shifted(last, int(is_coarse(last))))])
        if days(first) > days(last) and times[0] >= times[1]:
            raise InputError(f"The start, {start}, is after the end, {end}. Swap them.")
        return Discrete(np.diff(self.positions(times), axis=0)[0])

    def at(self, date: Any) -> Discrete:
        """Return the distribution of the last serial issued by `date`, or by its first moment."""
        return Discrete(self.serials(days(self._read_date(date))[None] + _MOMENT)[0])

    def growth(self, earlier: Any, later: Any) -> Discrete:
        """Return the distribution of the change from one period's count to another's.

        Name each period by any date in it. A value of 0.25 means 25% more. The distribution is
        conditional on something having been issued in the earlier period.
        """
        numbers = [period_number(self._read_date(date), self.every) for date in (earlier, later)]
        spans = [days(period_starts(number, number + 1, self.every)) for number in numbers]
        change = self._change(spans[0], spans[1])
        if change is None:
            raise InputError(
                f"Probably nothing was issued in the {self.every} of {earlier}, so growth from it "
                "has no meaning. Compare the two counts instead."
            )
        return change

    @cached_property
    def lately(self) -> Discrete:
        """The count in a period of average length, at the pace of the last quarter of the data."""
        start, end = self._span
        window = max((end - start) / 4, min(mean_days(self.every), end - start))
        count = np.diff(self.positions(np.array([end - window, end])), axis=0)[0]
        return Discrete(count * (mean_days(self.every) / window))

    @cached_property
    def trend(self) -> Discrete | None:
        """The growth in each `trend_every`, if it has a meaning. A value of 0.02 means 2%.

        It is the steady growth that turns the count of the first half of the time spanned into
        that of the second.
        """
        times = np.linspace(*self._span, 3)
        power = mean_days(self.trend_every) / (times[1] - times[0])
        # Less than two days of data cannot speak for growth from one day to the next.
        return self._change(times[:2], times[1:], power) if power <= 1 else None

    @property
    def trend_every(self) -> Period:
        """The table's period, or the longest that fits into half the time spanned, if shorter."""
        half, periods = (self._span[1] - self._span[0]) / 2, get_args(Period)
        shorter: tuple[Period, ...] = periods[: periods.index(self.every) + 1]
        return next((each for each in shorter[::-1] if mean_days(each) <= half), "day")

    def positions(self, times: Floats) -> Ints:
        """Draw the counter at sorted times, in days since 1970, as steps from the origin."""
        lowest = self.sightings.serials[self.sightings.kept[0]]
        # Looking back, the counter stops where the serials would turn negative.
        floor = -(self.sightings.origin // self.sightings.step) - (lowest < self.sightings.step)
        return np.maximum(self._counter.positions(times), max(floor, np.iinfo(np.int64).min))

    def serials(self, times: Floats) -> NDArray[Any]:
        """Draw the last serial issued at sorted times: as floats, if they outgrow 64 bits."""
        positions, origin, step = self.positions(times), self.sightings.origin, self.sightings.step
        if origin + step * int(np.abs(positions).max()) < 2**63:
            return origin + step * positions
        return float(origin) + float(step) * positions

    def _change(self, earlier: Floats, later: Floats, power: float = 1) -> Discrete | None:
        times, index = np.unique([*earlier, *later], return_inverse=True)
        before, after = np.diff(self.positions(times)[index], axis=0)[::2]
        some = before > 0
        return Discrete((after[some] / before[some]) ** power - 1) if some.mean() >= 0.5 else None


def _summarise(counts: Ints, prob: float) -> tuple[int, int, int]:
    """Return the median and the equal-tailed interval, less an end that it can spare.

    Both ends are included, so an interval of a few whole numbers may hold far more than `prob`.
    """
    median, low, high = Discrete(counts).ppf([0.5, (1 - prob) / 2, (1 + prob) / 2])
    held = {
        (least, most): np.mean((least <= counts) & (counts <= most))
        for least, most in ((low + 1, high), (low, high - 1))
    }
    narrower = max(held, key=held.__getitem__)
    return (median, *narrower) if held[narrower] > max(prob, 0.5) + _SPARE else (median, low, high)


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
        groups: Mapping[Any, Rate],
        refused: Mapping[Any, str],
        left_out: int,
    ) -> None:
        self.names, self.groups, self.refused, self.left_out = names, groups, refused, left_out

    @cached_property
    def columns(self) -> Mapping[str, NDArray[Any]]:
        rates = list(self.groups.values())
        labels = np.array(list(self.groups), dtype=object).reshape(len(rates), -1)
        labels = np.repeat(labels, list(map(len, rates)), axis=0)
        figures = {
            name: np.concatenate([rate[name] for rate in rates]) for name in rates[0].columns
        }
        # A label must not hide a figure of the same name.
        names = [f"{name}_label" if name in figures else name for name in self.names]
        return dict(zip(names, labels.T, strict=True)) | figures
