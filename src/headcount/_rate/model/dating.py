"""When a serial was issued."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Bools, Floats, Ints
from headcount._core.errors import probability
from headcount._core.results import Result
from headcount._rate.model import calendar
from headcount._rate.model.calendar import Period
from headcount._rate.model.intervals import summarised
from headcount._rate.model.mixture import Mixture

_EPOCH = datetime(1970, 1, 1)
# A serial farther than this from the data is dated as if it were this far, for 64-bit integers.
_FARTHEST = 10**17


class DateInterval(NamedTuple):
    """A stretch of time that includes both ends."""

    low: datetime
    high: datetime


@dataclass(frozen=True, eq=False)
class Dating(Result):
    """The posterior distribution of the date on which a serial was issued.

    Attributes
    ----------
    serial
        The serial, as it was given.
    draws
        Sorted draws of the date, in days since 1970.
    precision
        The period that the data's dates name, or None if they have a time of day.
    extrapolated
        Whether it lies beyond the serials that were seen.
    skipped
        The probability that it lies in a block that was never issued. It then has the jump's date.
    group
        The label of its counter, if there are several.
    alternatives
        Each of its dates, if a restart or several counters give it more than one. The other
        attributes are then for all of them together.
    """

    serial: object
    draws: Floats
    precision: Period | None
    extrapolated: bool = False
    skipped: float = 0.0
    group: str | None = None
    alternatives: tuple[Dating, ...] = ()

    @classmethod
    def among(cls, dates: Sequence[Dating]) -> Dating:
        """Join the dates that one serial could have, less those at which it was skipped."""
        dates = [each for each in dates if each.skipped < 1] or dates[:1]
        # A counter that has restarted is not known to have come round to it again.
        if dates[1:] and dates[-1].extrapolated and not dates[-2].extrapolated:
            dates = dates[:-1]
        if not dates[1:]:
            return dates[0]
        draws = np.sort(np.concatenate([each.draws for each in dates]))
        beyond, skipped = all(d.extrapolated for d in dates), min(d.skipped for d in dates)
        return cls(dates[0].serial, draws, dates[0].precision, beyond, skipped, None, tuple(dates))

    def median(self) -> datetime:
        """Return the median date: the middle of its day, month or year, if the data are such."""
        median = self.draws[(self.draws.size - 1) // 2]
        if self.precision:
            period = calendar.period_numbers(median, self.precision)
            median = sum(_ends(period, period, self.precision)) / 2
        return _moment(median)

    def interval(self, prob: float = 0.9) -> DateInterval:
        """Return an equal-tailed interval, in whole days, months or years if the data are."""
        if self.precision is None:
            _, low, high = summarised(self.draws[None], probability(prob))
            return DateInterval(_moment(low[0]), _moment(high[0]))
        periods = calendar.period_numbers(self.draws, self.precision)
        _, low, high = summarised(periods[None], probability(prob))
        first, end = _ends(low, high, self.precision)
        return DateInterval(_moment(first), _moment(end) - timedelta(seconds=1))

    def __repr__(self) -> str:
        return self.summary()


class Passages(NamedTuple):
    """For each time that a counter passed one of some serials: which it was, and when."""

    which: Ints
    draws: Floats
    extrapolated: list[bool]
    skipped: list[float]


def passages(mixture: Mixture, least: Ints, greatest: Ints, *, as_dated: bool) -> Passages:
    """Invert the draws of a counter, at serials that each lie between `least` and `greatest`.

    Rows that are out of order may have been made out of turn. So a serial `as_dated` is as late
    as any row, drawn at random.
    """
    parts: list[tuple[Floats, Bools]] = []
    for reading, counter in mixture.counters:
        which, places, issued = reading.numbering.places(least)
        if not parts:
            first, last = reading.places[reading.kept[[0, -1]]]
            asked, beyond = which, (places < first) | (places > last)
        elif not np.array_equal(which, asked):
            # A less probable reading that differs in how often a serial comes round is left out.
            continue
        position = ((places - reading.origin) // reading.step).clip(-_FARTHEST, _FARTHEST)
        hidden = ((greatest - least)[which] // reading.step).astype(float)[:, None]
        hidden = hidden * np.linspace(0, 1, counter.clock.burst.size)
        times, skipped = counter.times(position.astype(np.int64)[:, None] + hidden.astype(np.int64))
        if as_dated and reading.late:
            delays = np.append(reading.delays, np.zeros(reading.kept.size))
            times += np.random.default_rng(0).choice(delays, times.shape[1])
            times += np.interp(
                position.astype(float), reading.anchors.position, reading.anchors.lag
            )[:, None]
        parts.append((times, skipped | ~issued[:, None]))
    times, skipped = (np.hstack(each) for each in zip(*parts, strict=True))
    return Passages(asked, np.sort(times), beyond.tolist(), skipped.mean(axis=1).tolist())


def _ends(first: Ints, last: Ints, every: Period) -> Floats:
    return calendar.days(calendar.period_starts(np.append(first, last + 1), every))


def _moment(days: float) -> datetime:
    return _EPOCH + timedelta(seconds=round(days * 86400))
