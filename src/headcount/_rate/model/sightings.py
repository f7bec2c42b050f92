"""Dated serials of one counter, and the readings of them that are probable."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._core.wording import counted
from headcount._rate.model import arrangements
from headcount._rate.model.anchors import Anchors
from headcount._rate.model.arrangements import Arrangement, Stated
from headcount._rate.model.calendar import Dates
from headcount._rate.model.jumps import Breaks, find_breaks
from headcount._rate.model.numbering import Numbering
from headcount._rate.model.order import explain_order
from headcount._rate.model.priors import NEGLIGIBLE
from headcount._rate.model.rows import Rows
from headcount._rate.model.steps import on_step, step_probabilities

# Each reading needs a fit of its own.
_MOST_READINGS = 8


@dataclass
class Sightings:
    """One reading of a counter's distinct serials, each at its earliest date, in order of date.

    Attributes
    ----------
    numbering, places
        How the serials lie on one rising counter, and the place of each row there.
    kept
        The rows that pin the counter down, in rising order.
    mistyped
        The rows that are set aside. Any others were overtaken, so their dates are late.
    probability
        The posterior probability of this reading.
    origin, step
        A place is ``origin + step * position``.
    late
        Whether the dates may be later than the issue.
    jumps
        The rows before and after each block that the counter skipped.
    """

    rows: Rows
    numbering: Numbering
    places: Ints
    kept: Ints
    mistyped: Ints
    probability: float = 1.0
    origin: int = 0
    step: int = 1
    late: bool = False
    jumps: tuple[tuple[int, int], ...] = ()

    @property
    def serials(self) -> Ints:
        """The serial of each row. A masked one is given as a likely value."""
        return self.rows.serials

    @property
    def dates(self) -> Dates:
        """The first second of each row's date."""
        return self.rows.dates

    @property
    def overtaken(self) -> int:
        """How many rows are dated after a higher serial, and are not mistyped."""
        return len(self.rows) - self.kept.size - self.mistyped.size

    @cached_property
    def delays(self) -> Floats:
        """How many days each overtaken row is dated after the kept rows had passed its serial."""
        rows = np.delete(np.arange(len(self.rows)), np.append(self.kept, self.mistyped))
        places, kept = (self.places - self.origin).astype(float), self.kept
        time = Anchors.of(self.places[kept], self.rows[kept]).time
        return np.asarray(self.rows.middles[rows] - np.interp(places[rows], places[kept], time))

    @property
    def like_a_table(self) -> bool:
        """Whether each row has a year, a quarter or a month to itself, as in a maker's table."""
        coarse = self.rows.ends - self.dates > np.timedelta64(1, "W")
        return bool(coarse.mean() > 0.5 and (np.diff(self.rows.middles) > 0).all())

    @cached_property
    def anchors(self) -> Anchors:
        """What the kept rows say about when the counter reached each position."""
        position = ((self.places[self.kept] - self.origin) // self.step).astype(np.int64)
        delays = self.delays if self.late else None
        anchors = Anchors.of(position, self.rows[self.kept], self.step, delays)
        anchors = replace(anchors, row=self.kept).restarting(self.numbering, self.origin, self.step)
        jumped = np.isin(anchors.row, [after for _, after in self.jumps])
        return replace(anchors, run=anchors.run + jumped.cumsum(), number=anchors.number * ~jumped)


_Variants = Iterator[tuple[float, Sightings]]
"""Readings with their weights."""


def screen(rows: Rows, stated: Stated, known: Arrangement | None = None) -> list[Sightings]:
    """Return the probable readings, the best first. The arrangement may be `known` already."""
    _check_enough(rows, f"There {'is' if len(rows) == 1 else 'are'}")
    for row in np.flatnonzero(np.diff(rows.opens) == 0)[: int(stated.last_serials)]:
        raise Question(
            f"{rows.serials[row]} and {rows.serials[row + 1]} cannot both be the last serial of "
            f"{rows.date(row)}. Are there several counters?",
            [Choice("One counter, and these are any of its serials", {"last_serials": False})],
        )
    readings = _refined(
        _most_probable(_arranged(rows, stated, known)), _with_steps_and_orders, stated
    )
    _check_enough(
        readings[0].rows[readings[0].kept],
        "The serials do not rise with their dates. Setting aside those out of order leaves",
    )
    if not any(map(_shows_a_pace, readings)):
        raise InputError("No two serials in order share a prefix, so they show no pace.")
    return _refined(readings, _with_breaks, stated)


def _arranged(rows: Rows, stated: Stated, known: Arrangement | None) -> _Variants:
    found = [known] if known else arrangements.arranged(rows, stated)
    logs = np.nan_to_num([each.log_posterior for each in found])
    for (numbering, places, _), weight in zip(found, np.exp(logs - logs.max()), strict=True):
        if weight > NEGLIGIBLE:
            order = np.lexsort((places, rows.middles))
            if not stated.last_serials:
                order = order[np.sort(np.unique(places[order], return_index=True)[1])]
            yield weight, Sightings(rows[order], numbering, places[order], order, order[:0])


def _with_steps_and_orders(plain: Sightings, stated: Stated) -> _Variants:
    places, exact = plain.places, plain.rows.below + plain.rows.above == 0
    steps = {stated.step or 1: 1.0}
    if stated.step is None and stated.detect and not stated.last_serials:
        steps = step_probabilities(places[exact], table=plain.like_a_table)
    for step, chance in (each for each in steps.items() if each[1] > NEGLIGIBLE):
        origin, usable = on_step(places, exact, step)
        rows, off_step = np.flatnonzero(usable), np.flatnonzero(~usable)
        position = ((places[rows] - origin) // step).astype(np.int64)
        for share, kept, mistyped, late in explain_order(position, plain.rows[rows], stated.late):
            aside = np.union1d(rows[mistyped], off_step)
            reading = replace(plain, kept=rows[kept], mistyped=aside, late=late)
            yield chance * share, replace(reading, origin=origin, step=step)


def _with_breaks(reading: Sightings, stated: Stated) -> _Variants:
    """Yield the reading with and without its end rows, in which a mistake breaks no order."""
    if not _shows_a_pace(reading):
        return
    breaks = find_breaks(reading.anchors)
    doubt = breaks.ends * (stated.detect and not stated.last_serials)
    yield from _with_jumps(reading, breaks, (1 - doubt).prod(), stated)
    for dropped in np.array([[True, False], [False, True], [True, True]]):
        chance, ends = np.where(dropped, doubt, 1 - doubt).prod(), reading.kept[[0, -1]][dropped]
        if chance > NEGLIGIBLE:
            kept, mistyped = np.setdiff1d(reading.kept, ends), np.union1d(reading.mistyped, ends)
            if _shows_a_pace(rest := replace(reading, kept=kept, mistyped=mistyped)):
                yield from _with_jumps(rest, find_breaks(rest.anchors), chance, stated)


def _with_jumps(reading: Sightings, breaks: Breaks, chance: float, stated: Stated) -> _Variants:
    """Yield the reading with its k likeliest jumps, for each k. Jumps tend to recur."""
    sought = stated.detect if stated.jumps is None else stated.jumps
    order, row = np.argsort(-breaks.jumps), reading.anchors.row.tolist()
    weights = -np.diff(sought * breaks.jumps[order].clip(0, 1), prepend=1, append=0)
    weights[0] *= not (stated.jumps and order.size)
    for count in np.flatnonzero(weights > NEGLIGIBLE * weights.max()):
        jumps = tuple((row[gap], row[gap + 1]) for gap in np.sort(breaks.gaps[order[:count]]))
        if _shows_a_pace(variant := replace(reading, jumps=jumps) if jumps else reading):
            yield chance * weights[count], variant


def _shows_a_pace(reading: Sightings) -> bool:
    dated = reading.kept.size > 1 and np.ptp(reading.rows[reading.kept[[0, -1]]].middles) > 0
    return bool(dated) and not reading.anchors.hidden.all()


def _refined(
    readings: list[Sightings], variants: Callable[[Sightings, Stated], _Variants], stated: Stated
) -> list[Sightings]:
    return _most_probable(
        (each.probability * chance, variant)
        for each in readings
        for chance, variant in variants(each, stated)
    )


def _most_probable(variants: _Variants) -> list[Sightings]:
    weights, readings = zip(
        *sorted(variants, key=lambda each: -each[0])[:_MOST_READINGS], strict=True
    )
    weights = tuple(weight for weight in weights if weight > NEGLIGIBLE * sum(weights))
    for reading, weight in zip(readings, weights, strict=False):
        reading.probability = float(weight / sum(weights))
    return list(readings[: len(weights)])


def _check_enough(rows: Rows, there_are: str) -> None:
    if rows.middles[0] == rows.middles[-1] or (rows.serials == rows.serials[0]).all():
        raise InputError(
            f"{there_are} {counted(np.unique(rows.serials).size, 'distinct serial')}, dated "
            f"{rows.date(0)}. A rate needs two serials with different dates, the higher one later."
        )
