"""Dated serials of one counter, sorted into those that pin it down and those that do not."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Bools, Ints
from headcount._core.errors import InputError
from headcount._core.wording import counted
from headcount._rate.model.anchors import Anchors
from headcount._rate.model.calendar import Dates, days, shifted, written
from headcount._rate.model.order import sort_out, wild_ends
from headcount._rate.model.restarts import find_restart, find_two_counters, is_shuffled
from headcount._serials.model.numbering.step import OFF_STEP_SHARE, find_step

# Leaves room, within 64-bit integers, for a forecast.
_FARTHEST = 10**17


@dataclass(frozen=True)
class Sightings:
    """The distinct serials of one counter, each at its earliest date, in order of date.

    Attributes
    ----------
    kept
        The rows that pin the counter down, in rising order.
    slips
        The rows taken to be mistyped. Any others were overtaken, so their dates are late.
    origin, step
        A serial is ``origin + step * position``.
    repeats
        How many rows repeated a serial.
    """

    serials: NDArray[Any]
    dates: Dates
    kept: Ints
    slips: Ints
    late: bool
    origin: int
    step: int
    repeats: int

    @property
    def overtaken(self) -> int:
        """How many rows are dated after a higher serial, slips apart."""
        return self.serials.size - self.kept.size - self.slips.size

    def anchors(self) -> Anchors:
        """Return what the kept rows say about when the counter reached each position."""
        dates = self.dates[self.kept]
        position = ((self.serials[self.kept] - self.origin) // self.step).astype(np.int64)
        # One more row counts as overtaken, so that dates stated to be late get some lag.
        prompt = self.kept.size / (self.kept.size + self.overtaken + 1) if self.late else 1.0
        return Anchors.of(position, days(dates), days(shifted(dates, 1)) - days(dates), prompt)


def screen(
    serials: NDArray[Any], dates: Dates, *, step: int | None, late: bool | None, detect: bool
) -> Sightings:
    """Find the step, the slips and the late dates, refusing what is not one rising counter."""
    given = serials.size
    distinct, rank = np.unique(serials, return_inverse=True)
    rows = np.lexsort((rank, dates))
    if detect:
        _check_one_counter(serials[rows], dates[rows])
    rows = rows[np.sort(np.unique(rank[rows], return_index=True)[1])]
    serials, dates = serials[rows], dates[rows]
    _check_enough(dates, f"There {'is' if rows.size == 1 else 'are'}")

    step = step or (find_step(np.diff(distinct)) if detect else 1)
    if step > distinct[-1] - distinct[0]:
        raise InputError(f"The step is {step:,}, more than the serials differ. Correct the step.")
    origin, usable = _on_step(serials, step)
    rows = np.flatnonzero(usable)
    position, time = ((serials[rows] - origin) // step).astype(np.int64), days(dates[rows])
    order = sort_out(position, time, late)
    if late is None and 2 * order.kept.size <= rows.size and is_shuffled(position, time):
        raise InputError(
            "The serials do not rise with their dates, so they are not from one counter. If it "
            "restarts or there are several, separate them with --by or a pattern's group. If the "
            "dates are much later than the issue, use --late."
        )
    kept, slips = order.kept, order.slips
    if detect:
        wild = wild_ends(
            position[kept], time[kept], float(days(shifted(dates[0], 1)) - days(dates[0]))
        )
        kept, slips = kept[~wild], np.append(slips, kept[wild])
    _check_enough(
        dates[rows[kept]], "Once the rows that are out of order are set aside, that leaves"
    )
    slips = np.union1d(rows[slips], np.flatnonzero(~usable))
    return Sightings(
        serials, dates, rows[kept], slips, order.late, origin, step, given - dates.size
    )


def _check_one_counter(serials: NDArray[Any], dates: Dates) -> None:
    def named(rows: tuple[int, int]) -> list[str]:
        return [f"{serials[row]} on {written(dates[row])}" for row in rows]

    position, time = serials - serials.min(), days(dates)
    if hole := find_two_counters(position, time):
        raise InputError(
            "The serials seem to come from several counters at once: none lies between "
            f"{' and '.join(named(hole))}, yet those on both sides share the same dates. Name the "
            "column that tells them apart with --by. If it is one counter, use --no-detect."
        )
    if restart := find_restart(position, time):
        raise InputError(
            f"The counter restarts: it falls from {' to '.join(named(restart))}, and rises again. "
            "Give each run its own label, with --by or a pattern's group. If it is one run, use "
            "--no-detect."
        )


def _on_step(serials: NDArray[Any], step: int) -> tuple[int, Bools]:
    """Return a middling serial that is on the step, and which serials can be counted from it."""
    offsets, counts = np.unique(serials % step, return_counts=True)
    fitting = serials % step == offsets[counts.argmax()]
    if np.count_nonzero(~fitting) > OFF_STEP_SHARE * serials.size:
        raise InputError(
            f"The step is {step:,}, but {serials[fitting][0]} and {serials[~fitting][0]} are not "
            "a whole number of steps apart. Correct the step, or leave it out."
        )
    origin = int(np.sort(serials[fitting])[counts.max() // 2])
    far = np.abs(serials - origin) // step >= _FARTHEST
    if np.count_nonzero(far) > OFF_STEP_SHARE * serials.size:
        raise InputError(
            f"{origin} and {serials[far][0]} are more than {_FARTHEST:.0e} apart, too far for a "
            "counter. If only part of each serial counts, pick it out with a pattern."
        )
    return origin, fitting & ~far


def _check_enough(dates: Dates, there_are: str) -> None:
    if dates[0] == dates[-1]:
        raise InputError(
            f"{there_are} {counted(dates.size, 'distinct serial')}, dated {written(dates[0])}. "
            "A rate needs two serials with different dates, the higher one later."
        )
