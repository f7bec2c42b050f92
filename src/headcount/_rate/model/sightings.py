"""Dated serials of one counter, and the readings of them that are probable."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._core.wording import counted
from headcount._rate.model import arrangements
from headcount._rate.model.anchors import Anchors
from headcount._rate.model.arrangements import Arrangement
from headcount._rate.model.calendar import Dates
from headcount._rate.model.jumps import Breaks, find_breaks
from headcount._rate.model.numbering import Numbering
from headcount._rate.model.order import explain_order
from headcount._rate.model.priors import NEGLIGIBLE
from headcount._rate.model.rows import Rows
from headcount._rate.model.steps import on_step, step_probabilities

# Each reading needs a fit of its own.
_MOST_READINGS = 8


class Stated(NamedTuple):
    """What the user has said about a counter. None leaves it to the data."""

    step: int | None = None
    late: bool | None = None
    jumps: bool | None = None
    restarts: bool | None = None
    detect: bool = True
    last_serials: bool = False
    counters: bool = False
    """Whether the user has said how many counters there are."""


@dataclass(frozen=True)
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

    def varied(self, probability: float, **changes: Any) -> Sightings:
        """Return a reading like this one. If only its probability differs, no work is repeated."""
        other = replace(self, **changes) if changes else copy(self)
        vars(other)["probability"] = probability
        return other

    @cached_property
    def breaks(self) -> Breaks:
        """Where the counter may have jumped, and whether the end rows may be mistyped."""
        return find_breaks(self.anchors)


def screen(rows: Rows, stated: Stated, known: Arrangement | None = None) -> list[Sightings]:
    """Return the probable readings, the best first. The arrangement may be `known` already."""
    _check_enough(rows, f"There {'is' if len(rows) == 1 else 'are'}")
    for row in np.flatnonzero(np.diff(rows.opens) == 0)[: int(stated.last_serials)]:
        raise Question(
            f"{rows.serials[row]} and {rows.serials[row + 1]} cannot both be the last serial of "
            f"{rows.date(row)}. Are there several counters?",
            [Choice("One counter, and these are any of its serials", {"last_serials": False})],
        )
    readings = _most_probable(_arranged(rows, stated, known))

    def refine(variants: Callable[[Sightings], Iterable[Sightings]]) -> list[Sightings]:
        return _most_probable([variant for each in readings for variant in variants(each)])

    readings = refine(partial(_with_steps_and_orders, stated=stated))
    _check_enough(
        readings[0].rows[readings[0].kept],
        "The serials do not rise with their dates. Setting aside those out of order leaves",
    )
    if not (paced := list(filter(_shows_a_pace, readings))):
        raise InputError("No two serials in order share a prefix, so they show no pace.")
    readings = _most_probable(paced)
    if stated.detect and not stated.last_serials:
        readings = refine(_with_ends_judged)
    if stated.jumps or (stated.detect and stated.jumps is None):
        readings = refine(partial(_with_jumps, certain=bool(stated.jumps)))
    return readings


def _arranged(rows: Rows, stated: Stated, known: Arrangement | None) -> Iterator[Sightings]:
    found = [known or Arrangement(Numbering(), rows.serials)]
    falls = bool((found[0].places[1:] < found[0].places[:-1]).any())
    if not known and (falls or stated.detect or stated.restarts):
        found = [arrangements.weighed(rows, Numbering(), rows.serials)]
        if stated.detect or stated.restarts:
            found += arrangements.rearranged(rows, found[0])
        if falls:
            late, none = arrangements.scattered(rows)
            late = late if stated.late is not False and not stated.last_serials else -np.inf
            found[0] = found[0]._replace(log_posterior=np.logaddexp(found[0].log_posterior, late))
            _check_one_counter(rows, stated, found, none)
        wanted = [each for each in found if each.numbering.restarts == stated.restarts]
        found = [each for each in wanted or found if np.isfinite(each.log_posterior)] or found[:1]
    logs = np.nan_to_num([each.log_posterior for each in found])
    for (numbering, places, _), log in zip(found, logs - logs.max(), strict=True):
        if (weight := math.exp(log)) > NEGLIGIBLE:
            order = np.lexsort((places, rows.middles))
            if not stated.last_serials:
                order = order[np.sort(np.unique(places[order], return_index=True)[1])]
            yield Sightings(rows[order], numbering, places[order], order, order[:0], weight)


def _check_one_counter(rows: Rows, stated: Stated, found: list[Arrangement], none: float) -> None:
    log_posterior = max(each.log_posterior for each in found)
    if stated.counters or stated.last_serials or stated.restarts or log_posterior == -np.inf:
        return
    if found[0].log_posterior == -np.inf and stated.restarts is None:
        raise Question(
            "The serials do not rise with their dates. Did the counter start afresh?",
            [Choice("It started from 1 with each period of the calendar", {"restarts": True})],
        )
    two = arrangements.two_counters(rows)[0] if stated.detect else -np.inf
    if none > max(log_posterior, two) and stated.late is None:
        raise Question(
            "The serials do not rise with their dates. Are there several counters?",
            [Choice("One counter, with dates that are much later than the issue", {"late": True})],
        )
    if two > log_posterior:
        count = len(arrangements.side_by_side(rows))
        raise Question(
            "The serials seem to come from several counters that run side by side. How many?",
            [
                Choice(f"{count} counters", {"counters": count}),
                Choice("One counter, with late or mistyped dates", {"counters": 1}),
            ],
        )


def _with_steps_and_orders(plain: Sightings, stated: Stated) -> Iterator[Sightings]:
    places, exact = plain.places, plain.rows.below + plain.rows.above == 0
    steps = {stated.step or 1: 1.0}
    if stated.step is None and stated.detect and not stated.last_serials:
        steps = step_probabilities(places[exact], table=plain.like_a_table)
    late = False if stated.last_serials else stated.late
    for step, chance in (each for each in steps.items() if each[1] > NEGLIGIBLE):
        origin, usable = on_step(places, exact, step)
        rows, off_step = np.flatnonzero(usable), np.flatnonzero(~usable)
        position = ((places[rows] - origin) // step).astype(np.int64)
        for order in explain_order(position, plain.rows[rows], late):
            yield replace(
                plain,
                kept=rows[order.kept],
                mistyped=np.union1d(rows[order.mistyped], off_step),
                probability=plain.probability * chance * order.probability,
                origin=origin,
                step=step,
                late=order.late,
            )


def _with_ends_judged(reading: Sightings) -> Iterator[Sightings]:
    """Yield the reading with and without its end rows, in which a mistake breaks no order."""
    doubt = reading.breaks.ends
    for dropped in product((False, True), repeat=2):
        chance = reading.probability * float(np.where(dropped, doubt, 1 - doubt).prod())
        kept = reading.kept[int(dropped[0]) : reading.kept.size - dropped[1]]
        mistyped = np.union1d(reading.mistyped, reading.kept[[0, -1]][list(dropped)])
        variant = reading.varied(
            chance, **{"kept": kept, "mistyped": mistyped} if any(dropped) else {}
        )
        if chance > NEGLIGIBLE * reading.probability and _shows_a_pace(variant):
            yield variant


def _with_jumps(reading: Sightings, *, certain: bool) -> Iterator[Sightings]:
    """Yield the reading with its k likeliest jumps, for each k. Jumps tend to recur."""
    gaps, chances, _ = reading.breaks
    order, row = np.argsort(-chances), reading.anchors.row.tolist()
    weights = -reading.probability * np.diff(chances[order].clip(0, 1), prepend=1, append=0)
    weights[0] *= not (certain and gaps.size)
    for count in np.flatnonzero(weights > NEGLIGIBLE * weights.max()):
        jumps = tuple((row[gap], row[gap + 1]) for gap in np.sort(gaps[order[:count]]))
        variant = reading.varied(float(weights[count]), **{"jumps": jumps} if jumps else {})
        if _shows_a_pace(variant):
            yield variant


def _shows_a_pace(reading: Sightings) -> bool:
    dated = reading.kept.size > 1 and np.ptp(reading.rows[reading.kept[[0, -1]]].middles) > 0
    return bool(dated) and not reading.anchors.hidden.all()


def _most_probable(readings: Iterable[Sightings]) -> list[Sightings]:
    best, *others = sorted(readings, key=lambda each: -each.probability)[:_MOST_READINGS]
    total = best.probability + sum(each.probability for each in others)
    kept = [best, *(each for each in others if each.probability > NEGLIGIBLE * total)]
    total = sum(each.probability for each in kept)
    return [each.varied(each.probability / total) for each in kept]


def _check_enough(rows: Rows, there_are: str) -> None:
    if rows.middles[0] == rows.middles[-1] or (rows.serials == rows.serials[0]).all():
        raise InputError(
            f"{there_are} {counted(np.unique(rows.serials).size, 'distinct serial')}, dated "
            f"{rows.date(0)}. A rate needs two serials with different dates, the higher one later."
        )
