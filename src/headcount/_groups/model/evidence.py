"""What each group's serials say about its size, given what all groups show of their numbering."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from headcount._core.arrays import Bools, Ints
from headcount._core.errors import InputError
from headcount._core.progress import progress
from headcount._core.spelling import option, spelled
from headcount._core.wording import counted
from headcount._distributions.priors import DEFAULT_PRIOR
from headcount._groups.model.pooling import Summaries
from headcount._groups.model.screening import Stated, screen
from headcount._groups.model.spacings import GroupedSerials
from headcount._inference.posterior import Posterior, combine
from headcount._serials.api.serials import Serials
from headcount._serials.model.likelihood import SerialLikelihood
from headcount._serials.model.sample import Chances, First, Sample

# Two groups that do not overlap are commonly just a small one and a large one.
_FEWEST_IN_A_RUN = 3
_RUN_CHANCE = 1e-3
_REPORT_EVERY = 200
_LEAST_CHANCE = 1e-9


class GroupEvidence:
    """The likelihood of every group. Only those whose summaries raise doubt are read in full.

    Parameters
    ----------
    firsts
        The first numbers that were stated for single groups.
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

    def __init__(
        self, groups: GroupedSerials, stated: Stated, firsts: Mapping[int, First], *, last: bool
    ) -> None:
        self.groups, self.stated, self.last = groups, stated, last and stated.detect
        self.numbering, self._starts, suspect = screen(groups, stated)
        self.firsts, suspect[list(firsts)] = firsts, True
        spacings, step = groups.spacings, self.numbering.step
        self.tally, self.repeats = groups.tally, groups.tally.listed - int(spacings.seen.sum())
        self.lowest, self.highest = spacings.lowest, spacings.highest.copy()
        self.seen = (groups.listed if stated.replace else spacings.seen).copy()
        for index, ranges in groups.masked.items():
            suspect[index], self.seen[index] = True, self.seen[index] + len(ranges)
            self.highest[index] = max(self.highest[index], ranges[:, 0].max())
        self.usable: Bools = self.seen > 0
        self.notes = dict.fromkeys(
            np.flatnonzero(~self.usable).tolist(), "It has no readable serials."
        )
        unknown = self._starts.unknown
        covered = (self.highest - np.where(unknown, self.lowest, self._starts.origin)) // step + 1
        self.averaged: dict[int, Posterior] = {}
        if (suspects := np.flatnonzero(suspect & self.usable)).size:
            self._read_in_full(suspects)
        draws, open_ends = self.seen.copy(), 1 + unknown
        for index, posterior in self.averaged.items():
            draws[index], covered[index], open_ends[index] = _nearest_summary(posterior)
        self.summaries = Summaries(draws, covered, open_ends, stated.replace)

    def sample(self, index: int) -> Serials:
        """Return one usable group as evidence for a single estimate."""
        if index in self.averaged:
            (serials,) = self.averaged[index].evidence
            assert isinstance(serials, Serials)
            return serials
        ends = sorted({int(self.lowest[index]), int(self.highest[index])})
        seen = int(self.seen[index])
        first: First = "unknown" if self._starts.unknown[index] else int(self._starts.origin[index])
        sample = Sample(ends, unlisted=seen - 2) if ends[1:] else Sample(ends * seen)
        # Its two ends are all that is kept, and they decide its likelihood.
        detect = self.last and seen > 2
        plain = Stated(self.stated.replace, first, self.numbering.step, None, detect)
        return plain.serials(sample)

    def step(self, index: int) -> int:
        """Return the most probable step of one usable group."""
        own = self.averaged[index].numbering if index in self.averaged else None
        return (own or self.numbering).step

    def fetch(self, indices: Ints) -> list[Sample]:
        """Return the serials of some groups, with what the other groups lead one to expect."""
        shared, starts, samples = self.numbering, self._starts, []
        step = shared.step if shared.step > 1 else None
        for index, serials in zip(indices.tolist(), self.groups.serials(indices), strict=True):
            late = float(np.clip(1 - starts.chance[index], _LEAST_CHANCE, 1 - _LEAST_CHANCE))
            origin = int(starts.origin[index])
            chances = Chances(origin, late, step, shared.wide, shared.uneven, self.last)
            sample = Sample(serials[serials >= 0])
            if len(sample.values):
                sample = sample._replace(chances=chances)
            masked = self.groups.masked.get(index)
            samples.append(sample if masked is None else sample._replace(masked=masked))
        return samples

    def refuse_one_counter(self) -> None:
        """Refuse groups that continue each other, whose numbers would be counted several times."""
        if len(self.numbering.starts) == 1 or self.firsts or self.numbering.first == "unknown":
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
        groups = counted(len(suspects), "group")
        for done, sample in enumerate(self.fetch(suspects)):
            if done % _REPORT_EVERY == 0:
                progress.info("Weighing numberings: %s of %s", done, groups)
            index = int(suspects[done])
            try:
                stated = self.stated._replace(first=self.firsts.get(index, self.stated.first))
                self.averaged[index] = combine(DEFAULT_PRIOR, (stated.serials(sample),))
            except InputError as error:
                self.usable[index], self.notes[index] = False, str(error)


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
