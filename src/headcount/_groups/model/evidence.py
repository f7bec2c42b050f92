"""What each group's serials say about its size, given what all groups show of their numbering."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np

from headcount._core.arrays import Bools, Ints
from headcount._core.errors import InputError
from headcount._core.posterior import Posterior, combine
from headcount._core.progress import progress
from headcount._core.spelling import option, spelled
from headcount._core.wording import counted
from headcount._distributions.priors import DEFAULT_PRIOR
from headcount._groups.model.pooling import Summaries
from headcount._groups.model.shared import (
    SharedFirst,
    SharedNumbering,
    Spacings,
    Starts,
    choose_starts,
    doubts,
    learn_factor,
    learn_starts,
    origins,
)
from headcount._serials.api.serials import Serials
from headcount._serials.model.likelihood import SerialLikelihood
from headcount._serials.model.sample import Chances, First, Sample
from headcount._serials.model.step import PROPOSERS, STEP_DOUBT, propose_steps, weigh_steps

_SURE_STEP = math.log(50)
# Two groups that do not overlap are commonly just a small one and a large one.
_FEWEST_IN_A_RUN = 3
_RUN_CHANCE = 1e-3
_REPORT_EVERY = 200


class Tally(NamedTuple):
    """How many rows of the data held a serial, a blank, or an unreadable value that was skipped."""

    listed: int
    blanks: int
    skipped: int


class GroupedSerials(Protocol):
    """Groups that are known by their summaries, and whose rows cost a pass over the data."""

    spacings: Spacings
    listed: Ints
    tally: Tally

    @property
    def masked(self) -> Mapping[int, Ints]: ...
    def check_step(self, step: int) -> int: ...
    def serials(self, groups: Ints) -> list[Ints]: ...


class Stated(NamedTuple):
    """The arguments of `Serials` that apply to every group."""

    replace: bool
    first: First
    step: int | None
    gaps: bool | None
    detect: bool

    def serials(self, sample: Sample) -> Serials:
        """Return `sample` as evidence."""
        return Serials(sample, **self._asdict())


class GroupEvidence:
    """The likelihood of every group. Only those whose summaries raise doubt are read in full.

    Parameters
    ----------
    last
        Whether a large group's highest serial may have been sought out.

    Attributes
    ----------
    seen, highest
        As for one sample, with an entry for each group.
    averaged
        The posterior under the default prior, for each group that was read in full.
    summaries
        Each group's likelihood, or for those the nearest of that form. It means nothing where
        `usable` is False.
    notes
        By group: why it is not usable.
    """

    def __init__(self, groups: GroupedSerials, stated: Stated, *, last: bool) -> None:
        self.groups, self.stated, self.last = groups, stated, last and stated.detect
        step, unsettled = _shared_step(groups, stated)
        spacings = groups.spacings
        self.tally, self.lowest, self.highest = (
            groups.tally,
            spacings.lowest,
            spacings.highest.copy(),
        )
        self.repeats = self.tally.listed - int(spacings.seen.sum())
        self.seen = (groups.listed if stated.replace else spacings.seen).copy()
        self.numbering, self._starts, suspect = _screen(spacings, stated, step)
        for each in unsettled:
            suspect |= (spacings.divisor % each == 0) & (spacings.seen > 1)
        for index, ranges in groups.masked.items():
            suspect[index], self.seen[index] = True, self.seen[index] + len(ranges)
            self.highest[index] = max(self.highest[index], ranges[:, 0].max())
        self.usable: Bools = self.seen > 0
        self.notes = dict.fromkeys(
            np.flatnonzero(~self.usable).tolist(), "It has no readable serials."
        )
        unknown = self._starts.unknown
        covered = (self.highest - np.where(unknown, self.lowest, self._starts.origin)) // step + 1
        self._figures = np.array([self.seen, covered, 1 + unknown])
        self.averaged: dict[int, Posterior] = {}
        self._read_in_full(np.flatnonzero(suspect & self.usable))
        draws, covered, open_ends = self._figures
        self.summaries = Summaries(draws, covered, open_ends, stated.replace)

    def sample(self, index: int) -> Serials:
        """Return one usable group as evidence for a single estimate."""
        if index in self.averaged:
            (serials,) = self.averaged[index].evidence
            assert isinstance(serials, Serials)
            return serials
        ends, seen = (
            sorted({int(self.lowest[index]), int(self.highest[index])}),
            int(self.seen[index]),
        )
        first: First = "unknown" if self._starts.unknown[index] else int(self._starts.origin[index])
        sample = Sample(ends, unlisted=seen - 2) if ends[1:] else Sample(ends * seen)
        # Its two ends are all that is kept, and they decide its likelihood.
        detect = self.last and seen > 2
        plain = Stated(self.stated.replace, first, self.numbering.step, None, detect)
        return plain.serials(sample)

    def fetch(self, indices: Ints) -> list[Sample]:
        """Return the serials of some groups, with what the other groups lead one to expect."""
        shared, starts, samples = self.numbering, self._starts, []
        for index, serials in zip(indices.tolist(), self.groups.serials(indices), strict=True):
            origin, late = int(starts.origin[index]), min(1 - float(starts.chance[index]), 1 - 1e-9)
            step = shared.step if shared.step > 1 else None
            chances = Chances(origin, late, step, shared.wide, shared.uneven, self.last)
            sample = Sample(
                serials[serials >= 0], chances=chances if self.groups.spacings.seen[index] else None
            )
            masked = self.groups.masked.get(index)
            samples.append(sample if masked is None else sample._replace(masked=masked))
        return samples

    def refuse_one_counter(self) -> None:
        """Refuse groups that continue each other, whose numbers would be counted several times."""
        if (
            self.stated.first is not None
            or not self.stated.detect
            or self.numbering.first == "unknown"
        ):
            return
        groups = self.groups.spacings
        groups = groups.take(groups.seen > 0) if self.notes else groups
        if len(groups.seen) < _FEWEST_IN_A_RUN or (groups.lowest[1:] <= groups.highest[:-1]).any():
            return
        # The chance that the serials of alike groups fall into this order.
        seen = groups.seen.tolist()
        log_chance = sum(math.lgamma(count + 1) for count in seen) - math.lgamma(sum(seen) + 1)
        if log_chance < math.log(_RUN_CHANCE):
            raise InputError(
                "Each group's serials lie above those of the one before, so they look like one "
                "running counter, whose numbers would be counted several times over. For the count "
                f"in each period use {spelled(python='rate()', command='`headcount rate`')}, and "
                "for the whole series do not group. If every group does start afresh, give "
                f"{option('first', 1)}."
            )

    def _read_in_full(self, suspects: Ints) -> None:
        if not len(suspects):
            return
        for done, (index, sample) in enumerate(
            zip(suspects.tolist(), self.fetch(suspects), strict=True)
        ):
            if done % _REPORT_EVERY == 0:
                progress.info(
                    "Weighing numberings: %s of %s", done, counted(len(suspects), "group")
                )
            try:
                self.averaged[index] = combine(DEFAULT_PRIOR, (self.stated.serials(sample),))
            except InputError as error:
                self.usable[index], self.notes[index] = False, str(error)
                continue
            self._figures[:, index] = _nearest_summary(self.averaged[index])


def _nearest_summary(posterior: Posterior) -> tuple[int, int, int]:
    """Return the draws, the numbers covered and the open ends that give much the same posterior.

    With one open end the posterior is nearly Pareto. That is matched by its median and its width.
    """
    (factor,) = posterior.factors
    if isinstance(factor, SerialLikelihood) and not factor.masked:
        return sum(factor.draws) + factor.redraws, factor.covered, factor.open_ends
    low, median, high = map(float, posterior.ppf([0.05, 0.5, 0.95]))
    draws = max(round(math.log(19) / math.log((high + 1) / low)), 1)
    covered = max(round(min(median * 0.5 ** (1 / draws), 2.0**62)), 1)
    return min(draws, covered), covered, 1


def _shared_step(groups: GroupedSerials, stated: Stated) -> tuple[int, list[int]]:
    """Return the step of all groups, and the steps that only their own serials can settle."""
    several = groups.spacings.seen > 1
    if stated.step or not (stated.detect and several.any()):
        return stated.step or 1, []
    checked: set[int] = set()
    while True:
        gaps, divisor = groups.spacings.seen[several] - 1, groups.spacings.divisor[several]
        lowest = groups.spacings.lowest[several]
        if isinstance(stated.first, int):
            divisor = np.gcd(divisor, lowest - stated.first)
        proposals = propose_steps(np.resize(divisor[:PROPOSERS], PROPOSERS).tolist())
        fits = {step: int(gaps[divisor % step == 0].sum()) for step in proposals}
        odds = weigh_steps(fits, int(gaps.sum()), int(np.gcd.reduce(lowest[:PROPOSERS])))
        odds = {step: log for step, log in odds.items() if log > math.log(STEP_DOUBT)}
        best = max(odds, key=odds.__getitem__, default=1)
        if best in checked or best == 1:
            return (best, []) if odds.get(best, 0) > _SURE_STEP else (1, list(odds))
        # The summaries' divisors only suggest a step, so it is checked against every gap.
        fitting = int(gaps.sum()) - groups.check_step(best)
        if weigh_steps({best: fitting}, int(gaps.sum()), int(lowest[0])).get(best, 0) > _SURE_STEP:
            return best, []
        checked.add(best)


def _screen(groups: Spacings, stated: Stated, step: int) -> tuple[SharedNumbering, Starts, Bools]:
    """Learn what the groups share, give each its start, and mark those that raise doubt."""
    count, filled = len(groups.seen), groups.seen > 0
    listed = groups if filled.all() else groups.take(filled)
    learns = stated.detect and stated.first is None and filled.any()
    chances: dict[SharedFirst, float] = {1 if stated.first is None else stated.first: 1.0}
    if learns:
        chances = learn_starts(listed, step)
    first = max(chances, key=chances.__getitem__)
    origin = origins(first, groups.lowest, 1 if stated.first is not None else step).copy()
    chance = chances[first] / (chances[first] + chances.get("unknown", 0.0))
    starts = Starts(
        origin, np.full(count, chance), np.full(count, first == "unknown"), np.zeros(count, bool)
    )
    found = doubts(groups, origin, starts.unknown, step)
    if len(chances) > 1:
        before, was_unknown = origin.copy(), starts.unknown.copy()
        choose_starts(groups, chances, step, starts, found.late)
        moved = np.flatnonzero(
            (origin != before) & ~starts.unknown | (starts.unknown != was_unknown)
        )
        for column, again in zip(
            found,
            doubts(groups.take(moved), origin[moved], starts.unknown[moved], step),
            strict=True,
        ):
            column[moved] = again
    suspect = starts.doubtful | (origin > groups.lowest) & ~starts.unknown
    if step > 1:
        suspect |= (groups.divisor % step != 0) | (
            (groups.lowest - origin) % step != 0
        ) & ~starts.unknown
    if stated.gaps:
        suspect |= groups.seen > 1
    if not stated.detect:
        return SharedNumbering(first, step, chances), starts, suspect
    tested = groups.seen > 2
    wide, uneven = learn_factor(found.wide[tested]), learn_factor(found.uneven[tested])
    suspect |= (found.wide * wide > 1) | (found.uneven * uneven > 1)
    return SharedNumbering(first, step, chances, wide, uneven), starts, suspect
