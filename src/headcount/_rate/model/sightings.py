"""Dated serials of one counter, and the readings of them that are probable."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._core.errors import InputError
from headcount._core.spelling import option
from headcount._core.wording import counted
from headcount._rate.model.anchors import Anchors
from headcount._rate.model.calendar import Dates, days, is_coarse, shifted, written
from headcount._rate.model.jumps import NEGLIGIBLE, NO_JUMPS, Jumps, judge_gaps
from headcount._rate.model.masks import impute
from headcount._rate.model.order import explain_order
from headcount._rate.model.restarts import check_one_counter
from headcount._rate.model.steps import on_step, step_probabilities

# Each reading needs a fit of its own.
_MOST_READINGS = 4


class Stated(NamedTuple):
    """What the user has said about a counter. None leaves it to the data."""

    step: int | None = None
    late: bool | None = None
    detect: bool = True
    last_serials: bool = False
    room: int | None = None
    """If the counter starts afresh with each date code, a serial is ``code * room + number``."""


@dataclass(frozen=True)
class Sightings:
    """One reading of a counter's distinct serials, each at its earliest date, in order of date.

    Attributes
    ----------
    serials
        A masked serial is given as a likely value, and may be up to `below` less or `above` more.
    repeats
        How many rows repeated a serial.
    detect, last_serials, room
        As in `Stated`.
    probability
        The posterior probability of this reading.
    origin, step
        A serial is ``origin + step * position``.
    kept
        The rows that pin the counter down, in rising order.
    mistyped
        The rows that are set aside. Any others were overtaken, so their dates are late.
    late
        Whether the dates may be later than the issue.
    """

    serials: Ints
    below: Ints
    above: Ints
    dates: Dates
    repeats: int
    detect: bool
    last_serials: bool
    room: int | None
    kept: Ints
    mistyped: Ints
    probability: float = 1.0
    origin: int = 0
    step: int = 1
    late: bool = False

    @property
    def overtaken(self) -> int:
        """How many rows are dated after a higher serial, and are not mistyped."""
        return self.serials.size - self.kept.size - self.mistyped.size

    @property
    def like_a_table(self) -> bool:
        """Whether each row has a year, a quarter or a month to itself, as in a maker's table."""
        return is_coarse(self.dates) and bool((self.dates[1:] > self.dates[:-1]).all())

    @property
    def middles(self) -> Floats:
        """When each row was most likely issued, by its date alone, in days since 1970."""
        closes = days(shifted(self.dates, 1))
        return closes if self.last_serials else (days(self.dates) + closes) / 2

    @cached_property
    def _anchors(self) -> Anchors:
        """What the kept rows say about when the counter reached each position."""
        dates, kept = self.dates[self.kept], self.kept
        position = ((self.serials[kept] - self.origin) // self.step).astype(np.int64)
        opens, closes = days(dates), days(shifted(dates, 1))
        if self.last_serials:
            opens = closes
        # One more row counts as overtaken, so that dates stated to be late get some lag.
        prompt = kept.size / (kept.size + self.overtaken + 1) if self.late else 1.0
        anchors = Anchors.of(position, opens, closes - opens, prompt)
        below, above = self.below[kept] // self.step, self.above[kept] // self.step
        if self.room:
            anchors = replace(anchors, series=self.serials[kept] // self.room)
            if anchors.restarts.all():
                raise InputError("No two serials in order share a prefix, so they show no pace.")
        return replace(anchors, below=below, above=above)

    @cached_property
    def _jumps(self) -> Jumps:
        """Where the counter may have skipped a block."""
        return judge_gaps(self._anchors)[0] if self.detect else NO_JUMPS

    @property
    def jumps(self) -> list[tuple[int, int, float]]:
        """The rows before and after each possible jump, and its probability."""
        before, after = self.kept[self._jumps.row], self.kept[self._jumps.row + 1]
        return list(zip(before, after, self._jumps.probability, strict=True))


def screen(least: Ints, greatest: Ints | None, dates: Dates, stated: Stated) -> list[Sightings]:
    """Return the probable readings, the best first, refusing what is not one rising counter."""
    rows = np.lexsort((least, dates))
    serials, dates = least[rows], dates[rows]
    below = above = np.zeros(rows.size, np.int64)
    if greatest is not None:
        serials, below, above = impute(serials, greatest[rows])
        rows = np.lexsort((serials, dates))
        serials, below, above = serials[rows], below[rows], above[rows]
    check_one_counter(serials, dates, detect=stated.detect, late=stated.late)
    if stated.last_serials:
        rows = _one_for_each_date(serials, dates)
    else:
        rows = np.sort(np.unique(serials, return_index=True)[1])
    _check_enough(dates[rows], f"There {'is' if rows.size == 1 else 'are'}")

    table = serials[rows], below[rows], above[rows], dates[rows]
    repeats = least.size - rows.size
    options = stated.detect, stated.last_serials, stated.room
    plain = Sightings(*table, repeats, *options, rows, rows[:0])
    readings = _most_probable(list(_with_steps_and_orders(plain, stated)))
    _check_enough(
        readings[0].dates[readings[0].kept],
        "The serials do not rise with their dates. Setting aside those out of order leaves",
    )
    readings = [each for each in readings if len(set(each.dates[each.kept[[0, -1]]])) > 1]
    if stated.detect and not stated.last_serials:
        readings = [variant for each in readings for variant in _with_ends_judged(each)]
    return _most_probable(readings)


def _with_steps_and_orders(plain: Sightings, stated: Stated) -> Iterator[Sightings]:
    serials, dates = plain.serials, plain.dates
    exact = plain.below + plain.above == 0
    steps = {stated.step or 1: 1.0}
    if stated.step is None and stated.detect and not stated.last_serials:
        steps = step_probabilities(serials[exact], table=plain.like_a_table)
    late = False if stated.last_serials else stated.late
    for step, chance in steps.items():
        origin, usable = on_step(serials, exact, step)
        rows, off_step = np.flatnonzero(usable), np.flatnonzero(~usable)
        position, opens = ((serials[rows] - origin) // step).astype(np.int64), days(dates[rows])
        for order in explain_order(position, opens, days(shifted(dates[rows], 1)) - opens, late):
            yield replace(
                plain,
                kept=rows[order.kept],
                mistyped=np.union1d(rows[order.mistyped], off_step),
                probability=chance * order.probability,
                origin=origin,
                step=step,
                late=order.late,
            )


def _with_ends_judged(reading: Sightings) -> Iterator[Sightings]:
    """Yield the reading with and without its end rows, in which a mistake breaks no order."""
    doubt = judge_gaps(reading._anchors)[1]
    for dropped in product((False, True), repeat=2):
        probability = reading.probability * float(np.where(dropped, doubt, 1 - doubt).prod())
        kept = reading.kept[int(dropped[0]) : reading.kept.size - dropped[1]]
        mistyped = np.union1d(reading.mistyped, reading.kept[[0, -1]][list(dropped)])
        if probability and reading.dates[kept[0]] < reading.dates[kept[-1]]:
            yield replace(reading, probability=probability, kept=kept, mistyped=mistyped)


def _most_probable(readings: list[Sightings]) -> list[Sightings]:
    best, *others = sorted(readings, key=lambda each: -each.probability)[:_MOST_READINGS]
    readings = [best, *(each for each in others if each.probability > NEGLIGIBLE)]
    total = sum(each.probability for each in readings)
    return [replace(each, probability=each.probability / total) for each in readings]


def _one_for_each_date(serials: Ints, dates: Dates) -> Ints:
    same = dates[1:] == dates[:-1]
    for row in np.flatnonzero(same & (serials[1:] != serials[:-1]))[:1]:
        raise InputError(
            f"{serials[row]} and {serials[row + 1]} cannot both be the last serial of "
            f"{written(dates[row])}. Separate several counters with {option('by')}, or leave out "
            f"{option('last_serials', True)}."
        )
    return np.flatnonzero(np.append(True, ~same))


def _check_enough(dates: Dates, there_are: str) -> None:
    if dates[0] == dates[-1]:
        raise InputError(
            f"{there_are} {counted(dates.size, 'distinct serial')}, dated {written(dates[0])}. "
            "A rate needs two serials with different dates, the higher one later."
        )
