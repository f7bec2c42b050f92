"""When a serial was issued."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Ints
from headcount._core.errors import probability
from headcount._core.results import Result
from headcount._rate.model.calendar import Unit, period_numbers, period_starts
from headcount._rate.model.counter import Counter
from headcount._rate.model.intervals import summarised

# A serial farther than this from the data is dated as if it were this far, for 64-bit integers.
_FARTHEST = 10**17
# Days since 1970 just within the years 1 and 9999, beyond which Python has no dates.
_EARLIEST, _LATEST = -719_000, 2_932_000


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
        Sorted draws of the date, in whole units since 1970.
    unit
        What the data's dates name: a year, quarter, month or day, or else a second.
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
    draws: Ints
    unit: Unit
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
        return cls(dates[0].serial, draws, dates[0].unit, beyond, skipped, None, tuple(dates))

    def median(self) -> datetime:
        """Return the median date: the middle of its day, month or year, if the data are such."""
        median = self.draws[(self.draws.size - 1) // 2]
        start, end = period_starts(np.array([median, median + 1]), self.unit)
        middle: datetime = (start + (end - start) // 2).item()
        return middle

    def interval(self, prob: float = 0.9) -> DateInterval:
        """Return an equal-tailed interval, in whole days, months or years if the data are."""
        _, low, high = summarised(self.draws[None], probability(prob))
        start, end = period_starts(np.append(low, high + 1), self.unit).tolist()
        return DateInterval(start, end - timedelta(seconds=1))

    def __repr__(self) -> str:
        return self.summary()


def passages(
    counters: list[Counter], least: Ints, greatest: Ints, unit: Unit, *, as_dated: bool
) -> Iterator[tuple[int, Ints, bool, float]]:
    """Invert the draws of a counter, at serials that each lie between `least` and `greatest`.

    For each time that one comes round, give its index, its dates, whether it is beyond the data,
    and the chance that it was skipped. Rows that are out of order may have been made out of turn.
    So a serial `as_dated` is as late as any row, drawn at random.
    """
    best, parts = counters[0].reading, []
    asked, places, _ = best.numbering.places(least)
    beyond = (places < best.places[best.kept[0]]) | (places > best.places[best.kept[-1]])
    for counter in counters:
        reading, anchors = counter.reading, counter.reading.anchors
        which, places, issued = reading.numbering.places(least)
        # A less probable reading that differs in how often a serial comes round is left out.
        if not np.array_equal(which, asked):
            continue
        position = ((places - reading.origin) // reading.step).clip(-_FARTHEST, _FARTHEST)
        position = position.astype(np.int64)[:, None]
        hidden = np.linspace(0, (greatest - least)[which].astype(float), counter.draws).T
        times, skipped = counter.times(position + hidden.astype(np.int64) // reading.step)
        if as_dated and reading.late:
            delays = np.append(reading.delays, np.zeros(reading.kept.size))
            times += np.random.default_rng(0).choice(delays, counter.draws)
            times += np.interp(position, anchors.position, anchors.lag)
        parts.append((times, skipped | ~issued[:, None]))
    times, skipped = (np.hstack(each) for each in zip(*parts, strict=True))
    dates = period_numbers(np.sort(times).clip(_EARLIEST, _LATEST), unit)
    return zip(asked.tolist(), dates, beyond.tolist(), skipped.mean(axis=1).tolist(), strict=True)
