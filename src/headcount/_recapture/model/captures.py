"""Capture data, reduced to what the models need."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, compress

import numpy as np

from headcount._core.arrays import Bools, Floats, Ints
from headcount._core.errors import InputError, whole_number
from headcount._core.questions import Question
from headcount._core.wording import counted, number

MOST_CLASSES = 8
"""Individuals are followed up to this many captures. Later ones say little about the unseen."""


@dataclass(frozen=True, eq=False)
class Histories:
    """Capture histories, with an entry for each capture so that long studies stay small.

    Attributes
    ----------
    history, occasion
        For each capture, the index of its history and of its occasion, sorted in that order.
    counts
        How many individuals share each history.
    """

    history: Ints
    occasion: Ints
    counts: Floats

    @classmethod
    def from_marks(cls, marks: Bools, counts: Floats) -> Histories:
        """Take a row of marks for each history. Occasions without a capture are left out."""
        marks, counts = marks[counts > 0], counts[counts > 0]
        history, occasion = np.nonzero(marks[:, marks.any(axis=0)])
        return cls(history, occasion, counts)

    @classmethod
    def from_sets(cls, catches: Sequence[Set[Hashable]]) -> Histories:
        """Take the individuals caught on each occasion, likewise."""
        places: dict[Hashable, int] = {}
        history = np.array([places.setdefault(at, len(places)) for each in catches for at in each])
        sizes, order = list(filter(None, map(len, catches))), history.argsort(stable=True)
        occasion = np.repeat(np.arange(len(sizes)), sizes)
        return cls(history[order].astype(int), occasion[order], np.ones(len(places)))

    @cached_property
    def occasions(self) -> int:
        """The number of occasions."""
        return int(self.occasion.max(initial=-1)) + 1

    @cached_property
    def earlier(self) -> Ints:
        """For each capture, how often its individual had been caught before."""
        return np.arange(self.history.size) - np.searchsorted(self.history, self.history)

    @cached_property
    def frequencies(self) -> Floats:
        """How many individuals were caught once, twice and so on."""
        times = np.bincount(self.history, minlength=self.counts.size)
        return np.bincount(times, self.counts, self.occasions + 1)[1:].astype(float)

    @property
    def contingency_table(self) -> Floats:
        """How many have each of the 2^t histories, whose bit j says caught on occasion j."""
        codes = np.bincount(self.history, 2**self.occasion, self.counts.size).astype(int)
        table = np.bincount(codes, self.counts, 2**self.occasions).astype(float)
        table[0] = 0
        return table

    def caught(self, values: Floats | float = 1.0) -> Floats:
        """Add up a value for each capture, by occasion and by the number of earlier captures."""
        return self._sums(self.earlier, values)

    def at_risk(self, values: Floats | float = 1.0) -> Floats:
        """Add up the value of each individual's latest capture before each occasion, likewise.

        The first column, for individuals without an earlier capture, is 0.
        """
        change = self._sums(self.earlier + 1, values) - self.caught(self.previous(values))
        totals: Floats = np.cumsum(change, axis=0) - change
        return totals

    def previous(self, values: Floats | float) -> Floats:
        """For each capture, return the value of its individual's last one, or 0 if it has none."""
        shifted = np.roll(np.broadcast_to(values, self.history.shape), 1)
        return np.where(self.earlier > 0, shifted, 0.0)

    def _sums(self, classes: Ints, values: Floats | float) -> Floats:
        width = min(self.occasions, MOST_CLASSES)
        weights = self.counts[self.history] * values * (classes < width)
        cells = self.occasion * width + np.minimum(classes, width - 1)
        return np.bincount(cells, weights, self.occasions * width).reshape(-1, width).astype(float)


@dataclass(frozen=True)
class Captures:
    """A study as the columns of a Schnabel table, with the histories if they are known.

    Attributes
    ----------
    catches, recaptures, releases
        For each occasion, how many were caught, were found marked, and were released with marks.
    notes, questions
        Sentences on how the data were read, and what the user could say about that.
    timed
        Whether the occasions are known to be times, rather than lists in no particular order.
    days
        The time from the first occasion to the last, or 0 if it is not known.
    """

    catches: Sequence[int]
    recaptures: Sequence[int]
    releases: Sequence[int]
    histories: Histories | None = None
    notes: Sequence[str] = ()
    questions: Sequence[Question] = ()
    timed: bool = False
    days: int = 0

    @classmethod
    def from_histories(cls, histories: Histories, notes: Sequence[str]) -> Captures:
        """Count the catches and recaptures of each occasion."""
        weights = histories.counts[histories.history]
        catches, recaptures = (
            list(map(int, np.bincount(histories.occasion, each)))
            for each in (weights, weights * (histories.earlier > 0))
        )
        return cls(catches, recaptures, catches, histories, notes)

    @cached_property
    def seen(self) -> int:
        """The number of different individuals."""
        return sum(self.catches) - sum(self.recaptures)

    @cached_property
    def marked(self) -> list[int]:
        """How many marked individuals were at large before each occasion."""
        added = (out - again for out, again in zip(self.releases, self.recaptures, strict=True))
        return list(accumulate(added, initial=0))[:-1]

    @property
    def frequencies(self) -> Floats | None:
        """How many were caught once, twice and so on, if that is known."""
        if self.histories:
            return self.histories.frequencies
        again = sum(self.recaptures)
        return np.array([self.seen - again, again], float) if len(self.catches) == 2 else None

    def without_empty_occasions(self) -> Captures:
        """Leave out the occasions on which nothing was caught."""
        columns = self.catches, self.recaptures, self.releases
        catches, recaptures, releases = (list(compress(each, self.catches)) for each in columns)
        return replace(self, catches=catches, recaptures=recaptures, releases=releases)

    def with_losses(self, occasions: Ints, counts: Floats | None = None) -> Captures:
        """Allow for deaths on these occasions, as only a Schnabel table's models can."""
        lost = np.bincount(occasions, counts, len(self.catches)).astype(int)
        notes = [*self.notes, f"Lost on capture: {counted(int(lost.sum()), 'individual')}."]
        return replace(self, releases=(self.catches - lost).tolist(), histories=None, notes=notes)

    @cached_property
    def earlier_captures(self) -> Floats:
        """The number of earlier captures in each cell of the risk table, or its mean."""
        if self.histories:
            return np.outer(np.ones(len(self.catches)), range(self.risk_table[0].shape[1]))
        captures = np.cumsum(self.releases) - self.releases
        return np.outer(captures / np.maximum(self.marked, 1), [0, 1])

    @cached_property
    def risk_table(self) -> tuple[Floats, Floats]:
        """How many were at risk, and how many caught, by occasion and number of earlier captures.

        Those never seen are left out. A Schnabel table has two classes: unmarked and marked.
        """
        first = np.array(self.catches, dtype=float) - self.recaptures
        if self.histories:
            at_risk, caught = self.histories.at_risk(), self.histories.caught()
        else:
            at_risk = np.column_stack([first, self.marked]).astype(float)
            caught = np.column_stack([first, self.recaptures])
        at_risk[:, 0] = np.cumsum(first[::-1])[::-1]
        return at_risk, caught


def from_pair(marked: int, caught: int, recaptured: int) -> Captures:
    """Describe two samples."""
    marked = whole_number(marked, "marked", least=1)
    caught = whole_number(caught, "caught", least=1)
    recaptured = whole_number(recaptured, "recaptured")
    if recaptured > min(marked, caught):
        raise InputError(
            f"recaptured is {number(recaptured)}, more than a sample of "
            f"{number(min(marked, caught))} can hold. Give the counts in this order: marked, "
            "caught, recaptured."
        )
    return Captures([marked, caught], [0, recaptured], [marked, caught])


def whole_series(values: Iterable[int], name: str) -> list[int]:
    """Return a count for each occasion."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(f"{name} is {values!r}. Give a list, with a count for each occasion.")
    return [whole_number(value, f"{name} on occasion {at}") for at, value in enumerate(values, 1)]


def from_schnabel(
    caught: Iterable[int], recaptured: Iterable[int], released: Iterable[int] | None
) -> Captures:
    """Describe a series of samples, refusing counts that no study could give."""
    catches, recaptures = whole_series(caught, "caught"), whole_series(recaptured, "recaptured")
    releases = catches if released is None else whole_series(released, "released")
    if not len(catches) == len(recaptures) == len(releases):
        raise InputError("The lists differ in length. Give each a count for every occasion.")
    captures = Captures(catches, recaptures, releases)
    rows = zip(catches, recaptures, releases, captures.marked, strict=True)
    for at, (size, again, out, marked) in enumerate(rows, 1):
        if max(again, out) > size or again > marked:
            raise InputError(
                f"On occasion {at}, {number(size)} were caught, {number(again)} recaptured and "
                f"{number(out)} released, with {number(marked)} marked before. That cannot be. "
                "Check the counts, and start with the sample that gave the first marks."
            )
    return captures
