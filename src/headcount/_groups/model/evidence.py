"""What each group's serials say about its size, under the numbering that the groups share."""

from __future__ import annotations

import math
from typing import NamedTuple, Protocol

import numpy as np

from headcount._core.arrays import Bools, Ints
from headcount._core.errors import InputError
from headcount._core.progress import progress
from headcount._core.wording import counted, listed
from headcount._groups.model.pooling import Summaries
from headcount._serials.api.serials import Serials
from headcount._serials.model.likelihood import SerialLikelihood
from headcount._serials.model.numbering import Numbering, read_numbering
from headcount._serials.model.numbering.criteria import DECISIVE
from headcount._serials.model.numbering.layout import First
from headcount._serials.model.numbering.shared import SharedNumbering, read_shared_numbering
from headcount._serials.model.numbering.spacing import Spacings
from headcount._serials.model.numbering.step import choose_step
from headcount._serials.model.sample import Sample

# The screen is twice as fast while its intermediate arrays stay in the cache.
_BLOCK = 16_384
# Two groups that do not overlap are commonly just a small one and a large one.
_FEWEST_IN_A_RUN = 3
_RUN_CHANCE = 1e-3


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

    def check_step(self, step: int) -> int: ...
    def serials(self, groups: Ints) -> list[Ints]: ...


class GroupEvidence:
    """The likelihood of every group. Only those whose summaries look suspect are read in full.

    Attributes
    ----------
    seen, highest
        As for one sample, with an entry for each group.
    summaries
        Each group's likelihood. It means nothing where `usable` is False.
    redrawn
        Whose draws are with replacement. The repeats in a clumped group never are.
    notes
        By group: why it is not usable, or how it departs from the shared numbering.
    """

    def __init__(
        self,
        groups: GroupedSerials,
        *,
        replace: bool,
        first: First | None,
        step: int | None,
        detect: bool,
    ) -> None:
        self.numbering = _settle_numbering(groups, first, step, detect)
        spacings = groups.spacings
        if detect and first is None and isinstance(self.numbering.first, int):
            _refuse_one_counter(spacings.take(spacings.seen > 0))
        self.tally = groups.tally
        self.repeats = self.tally.listed - int(spacings.seen.sum())
        self.seen = groups.listed if replace else spacings.seen
        self.lowest, self.highest = spacings.lowest, spacings.highest
        self.usable: Bools = self.seen > 0
        self.notes = dict.fromkeys(
            np.flatnonzero(~self.usable).tolist(), "It has no readable serials."
        )
        self.replace, self._step_stated = replace, step is not None
        draws, covered = self.seen.copy(), self.numbering.covered(spacings)
        open_ends, blocks = np.full_like(draws, self.numbering.open_ends), np.ones_like(draws)
        self.redrawn: Bools = np.full(len(draws), replace)
        self._samples: dict[int, Serials] = {}
        suspects = np.flatnonzero(_screen(self.numbering, spacings) & self.usable)
        if len(suspects):
            progress.info("Looking for strays and blocks in %s", counted(len(suspects), "group"))
            for index, serials in zip(suspects.tolist(), groups.serials(suspects), strict=True):
                if found := self._read_in_full(index, serials):
                    draws[index], covered[index] = sum(found.draws) + found.redraws, found.covered
                    open_ends[index], blocks[index] = found.open_ends, found.blocks
                    self.redrawn[index] = found.redraws > 0
        self.summaries = Summaries(draws, covered, open_ends, blocks, replace)

    def sample(self, index: int) -> Serials:
        """Return one usable group as evidence for a single estimate."""
        if index in self._samples:
            return self._samples[index]
        lowest, highest = int(self.lowest[index]), int(self.highest[index])
        step = self.numbering.step
        counted_from = highest - step * (int(self.summaries.covered[index]) - 1)
        ends = sorted({lowest, highest})
        return Serials(
            Sample(ends, unlisted=int(self.seen[index]) - len(ends)),
            detect=False,
            replace=self.replace,
            first="unknown" if self.numbering.open_ends == 2 else counted_from,
            step=step,
        )

    def _read_in_full(self, index: int, serials: Ints) -> SerialLikelihood | None:
        shared = self.numbering
        mistyped = _off_step(serials, 1 if self._step_stated else shared.step)
        serials, strays = serials[~mistyped], serials[mistyped].tolist()
        try:
            sample = Serials(
                serials,
                replace=self.replace,
                first=shared.first_of(np.unique(serials)),
                step=shared.step,
                detect=shared.detect,
            )
            numbering = read_numbering([sample])
        except InputError as error:
            self.usable[index], self.notes[index] = False, str(error)
            return None
        self._samples[index] = sample
        if note := _departures(numbering, shared, strays):
            self.notes[index] = note
        return numbering.likelihood


def _settle_numbering(
    groups: GroupedSerials, first: First | None, step: int | None, detect: bool
) -> SharedNumbering:
    """Read the shared numbering, checking every gap against any step that the summaries suggest."""
    checked = {1, step}
    while True:
        spacings = groups.spacings.take(groups.spacings.seen > 0)
        shared = read_shared_numbering(spacings, first, step, detect=detect)
        if shared.step in checked:
            return shared
        gaps = int((spacings.seen - 1).sum())
        fitting = gaps - groups.check_step(shared.step)
        if choose_step({shared.step: fitting}, gaps, DECISIVE) > 1:
            return shared
        checked.add(shared.step)


def _refuse_one_counter(groups: Spacings) -> None:
    """Refuse groups that continue each other, as each would count the earlier ones' numbers too."""
    if len(groups.seen) < _FEWEST_IN_A_RUN or (groups.lowest[1:] <= groups.highest[:-1]).any():
        return
    # The chance that the serials of alike groups fall into this order.
    seen = groups.seen.tolist()
    log_chance = sum(math.lgamma(count + 1) for count in seen) - math.lgamma(sum(seen) + 1)
    if log_chance < math.log(_RUN_CHANCE):
        raise InputError(
            "Each group's serials lie above those of the one before, so they look like one running "
            "counter, whose numbers would be counted several times over. For the count in each "
            "period use `headcount rate` (rate), and for the whole series do not group. If every "
            "group does start afresh, give --first 1 (first=1)."
        )


def _screen(shared: SharedNumbering, spacings: Spacings) -> Bools:
    """Mark the suspect groups, a block at a time."""
    blocks = (slice(start, start + _BLOCK) for start in range(0, len(spacings.seen), _BLOCK))
    parts = (Spacings._make(column[block] for column in spacings) for block in blocks)
    return np.concatenate([shared.suspect(part) for part in parts])


def _off_step(serials: Ints, step: int) -> Bools:
    """Mark the serials that are out of step with a majority of their group."""
    offsets = serials % step
    off: Bools = offsets != np.sort(offsets)[len(offsets) // 2]  # A majority holds the middle.
    return off & (2 * np.count_nonzero(off) < len(off))


def _departures(numbering: Numbering, shared: SharedNumbering, off_step: list[int]) -> str:
    """Say briefly how a group was read differently from the rest, if it was."""
    layout, notes = numbering.layout, []
    if strays := sorted({*numbering.strays, *off_step}):
        notes.append(f"Set aside: {listed([str(stray) for stray in strays])}.")
    if len(numbering.blocks) > 1:
        notes.append(f"The sum of {len(numbering.blocks)} separate blocks.")
    elif numbering.first is None and shared.first != "unknown":
        notes.append("Starts later than the other groups.")
    elif numbering.first is not None and shared.first == "unknown":
        notes.append(f"Taken to start at {numbering.first}.")
    if layout.draws < layout.seen:
        notes.append(f"Clumped, so worth {counted(layout.draws, 'random serial')}.")
    return " ".join(notes)
