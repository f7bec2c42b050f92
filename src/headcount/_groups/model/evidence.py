"""What each group's serials say about its size, given what all groups show of their numbering."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Bools, Floats, Ints
from headcount._core.errors import InputError
from headcount._core.progress import progress
from headcount._core.wording import counted, listed, number
from headcount._distributions.priors import DEFAULT_PRIOR
from headcount._groups.model.numbering import Stated, learn
from headcount._groups.model.pooling.summaries import LEVELS, Summaries, Tabulated, interpolated
from headcount._groups.model.priors import NEGLIGIBLE
from headcount._serials.api.serials import Serials
from headcount._serials.model import pretest
from headcount._serials.model.mixture import Mixture
from headcount._serials.model.posterior import SerialPosterior
from headcount._serials.model.priors import BLOCKS, CLUMPS, MODELS, PLAIN, STEPS, STRAYS, Beliefs
from headcount._serials.model.runs import log_start_density
from headcount._serials.model.sample import First, Sample
from headcount._serials.model.weighing import Weighed

MOST_GROUPS, MOST_SERIALS = 500, 500_000
"""The serials of so many groups are fetched to learn from, if they are no more than this."""
FIRST_ROWS = 50
"""These are fetched with them, to see whether a larger table may have one counter."""
_BLOCK = 16_384
"""The pretest is twice as fast while its intermediate arrays stay in the cache."""
_GOLDEN = 0.618034
"""Its multiples spread evenly over any range."""


class Spacings(NamedTuple):
    """What the numbering needs to know of each group's distinct serials, one entry a group."""

    seen: Ints
    lowest: Ints
    highest: Ints
    widest: Ints
    """The widest gap. Like `log_gaps`, it is 0 for a lone serial."""
    log_gaps: Floats
    """The sum of the gaps' natural logarithms."""

    @property
    def divisor(self) -> Ints:
        """A multiple of the gaps' greatest common divisor, which no engine has as an aggregate."""
        divisor: Ints = np.gcd(self.highest - self.lowest, self.widest)
        return divisor

    def take(self, groups: Ints | Bools | slice) -> Spacings:
        """Return the entries of some `groups`."""
        return Spacings._make(column[groups] for column in self)


class RowCounts(NamedTuple):
    """How many rows of the data held a serial, a blank, or an unreadable value that was skipped."""

    listed: int
    blanks: int
    skipped: int


class GroupedSerials(Protocol):
    """Groups that are known by their summaries, and whose rows cost a pass over the data."""

    spacings: Spacings
    series: NDArray[Any]
    listed: Ints
    row_counts: RowCounts

    @property
    def masked(self) -> Mapping[int, Ints]: ...
    def off_step(self, step: int) -> Bools: ...
    def serials(self, groups: Ints) -> list[Ints]: ...


class GroupEvidence:
    """The likelihood of every group. Those that fail the pretest are averaged over numberings.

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
    shared
        What was stated, with all that the groups share.
    summaries
        Each plain group's likelihood. For the others they give only the least count.
    averaged
        Which groups are not plain.
    models, log_evidence
        For the groups that have been weighed: the probability of each model, and the evidence.
    notes
        By group: how its numbering probably departs from the shared one.
    reasons
        By group: why it has no likelihood.
    """

    def __init__(
        self, groups: GroupedSerials, stated: Stated, firsts: Mapping[int, First], *, last: bool
    ) -> None:
        self.groups, self.stated, self.firsts = groups, stated, firsts
        self.last, spacings = last and stated.detect, groups.spacings
        self.repeats = groups.row_counts.listed - int(spacings.seen.sum())
        self.lowest, self.highest = spacings.lowest, spacings.highest.copy()
        self.seen = (groups.listed if stated.replace else spacings.seen).copy()
        for index, ranges in groups.masked.items():
            self.seen[index] += len(ranges)
            self.highest[index] = max(self.highest[index], ranges[:, 0].max())
        self.reasons = dict.fromkeys(
            np.flatnonzero(self.seen == 0).tolist(), "It has no readable serials."
        )
        self.fetched: dict[int, Ints] = {}
        self.teachers = self._teachers()
        self.numbering = learn(self.distinct(self.teachers), stated)
        step, self.shared = self.numbering.step, self.numbering.applied(stated)
        self._off_step = groups.off_step(step) if step > 1 else np.zeros(len(self.seen), dtype=bool)
        self._origin = self.numbering.origins(self.lowest)
        self._unknown = np.full(len(self.seen), self.shared.first == "unknown")
        lead = (self.lowest - self._origin) // step + 1
        covered = (self.highest - self.lowest) // step + np.maximum(lead, 1)
        self.models, self.log_evidence = np.zeros((len(lead), len(MODELS))), np.zeros(len(lead))
        self._batches: list[tuple[Ints, Weighed]] = []
        self._tried = np.zeros(len(lead), dtype=bool)
        self.notes: dict[int, str] = {}
        self.averaged = self._suspects(lead * ~self._unknown)
        self._average(covered)
        self._unknown |= self._lone_and_late(covered)
        covered -= (np.maximum(lead, 1) - 1) * (self._unknown & ~self.averaged)
        self.summaries = Summaries(self.seen, covered, 1 + self._unknown, stated.replace)

    def fetch(self, indices: Ints) -> None:
        """Fetch the serials of some groups, in one pass over the data."""
        if missing := [index for index in indices.tolist() if index not in self.fetched]:
            found = self.groups.serials(np.array(missing))
            self.fetched |= zip(missing, found, strict=True)

    def distinct(self, indices: Ints) -> list[Ints]:
        """Return each group's sorted distinct serials, with a stand-in for each masked one."""
        self.fetch(indices)
        samples = []
        for index in indices.tolist():
            values = self.fetched[index]
            if index in self.groups.masked:
                least, most = self.groups.masked[index].T
                places = (np.arange(len(least)) + index / np.pi) * _GOLDEN % 1
                values = np.append(values, least + ((most - least) * places).astype(np.int64))
            is_distinct = len(values) == self.groups.spacings.seen[index]
            samples.append(values if is_distinct else np.unique(values))
        return samples

    def weigh(self, indices: Ints) -> None:
        """Weigh groups under the learnt beliefs, once, in a batch for each stated numbering.

        Those that contradict it, or show no size, are in no batch.
        """
        self.fetch(indices := indices[~self._tried[indices]])
        self._tried[indices], parts = True, defaultdict(list)
        for index in indices.tolist():
            parts[self._stated(index)].append(index)
        for stated, rows in zip(parts, map(np.array, parts.values()), strict=True):
            weighed = stated.weigh(self.distinct(rows), self._beliefs(rows))
            if (fit := rows[weighed.fits]).size:
                if fit.size < rows.size:
                    weighed = stated.weigh(self.distinct(fit), self._beliefs(fit))
                self._batches.append((fit, weighed))
                self.models[fit], self.log_evidence[fit] = weighed.models, weighed.log_evidence

    def counts(
        self, indices: Ints, kind: Callable[[Weighed], Mixture]
    ) -> Iterator[tuple[Ints, Mixture]]:
        """Yield groups in batches, each with one `kind` of count under the default prior."""
        self.weigh(indices)
        for rows, weighed in self._batches:
            if (places := np.flatnonzero(np.isin(rows, indices))).size:
                yield rows[places], kind(weighed)[places]

    def origin(self, indices: Ints) -> int:
        """Return the first number of a plain counter that these groups would share."""
        return int(self._origin[indices].min())

    def are_prefixes(self, indices: Ints) -> bool:
        """Tell whether these groups differ in how their serials are written."""
        return len(set(self.groups.series[indices])) == len(indices)

    def sample(self, index: int) -> Serials:
        """Return one group as evidence for a single estimate."""
        spacings = self.groups.spacings
        whole = spacings.seen[index] == self.seen[index] > self._unknown[index]
        if index in self.fetched and (whole or self.averaged[index]):
            masked = self.groups.masked.get(index, Sample([]).masked)
            sample = Sample(self.fetched[index], masked, beliefs=self._beliefs(index))
            return self._stated(index).serials(sample)
        # Its two ends are all that is kept, and they decide its likelihood.
        ends, seen = sorted({int(self.lowest[index]), int(self.highest[index])}), self.seen[index]
        sample = Sample(ends, unlisted=int(seen) - 2) if ends[1:] else Sample(ends * seen)
        origin, step = int(self._origin[index]), self.numbering.step
        first: First = "unknown" if self._unknown[index] else origin + (ends[0] - origin) % step
        plain = Stated(self.stated.replace, first, step, None, self.last and seen > 2)
        return plain.serials(sample)

    def exact(self, indices: Ints) -> Ints:
        """Return the groups whose distinct serials are all that counts, as they are in a batch."""
        usual = self.stated.detect and not self.stated.replace
        return indices[~np.isin(indices, [*self.groups.masked]) & usual]

    def quantiles(self, indices: Ints, *, pretested: bool = True) -> Tabulated:
        """Tabulate the counts of those groups that may not be plain, under the default prior.

        They are numbered by their places among the sorted `indices`.
        """
        doubted, parts = self.averaged[indices], [Tabulated()]
        if not pretested:
            self.weigh(indices)
            doubted |= (self.models[indices, PLAIN] < 1 - NEGLIGIBLE) & (self.seen[indices] > 1)
        kind = Weighed.issued if pretested else Weighed.average
        for rows, counts in self.counts(indices[doubted], kind):
            # Among many groups, every fourth quantile is enough.
            levels = LEVELS[:: 1 if len(rows) <= MOST_GROUPS else 4]
            tables = interpolated(counts.quantiles(levels), len(LEVELS))
            parts.append(Tabulated(np.searchsorted(indices, rows), tables))
        return Tabulated(*map(np.concatenate, zip(*parts, strict=True)))

    def _stated(self, index: int) -> Stated:
        step = self.stated.step if self._off_step[index] else self.shared.step
        return self.shared._replace(first=self.firsts.get(index, self.shared.first), step=step)

    def _beliefs(self, indices: Any) -> Beliefs:
        origin = self._origin[indices]
        return Beliefs(self.numbering.weights, origin if origin.ndim else int(origin), self.last)

    def _teachers(self) -> Ints:
        """Choose the groups to learn from, as a seeded sample, and fetch them."""
        able = (self.seen > 0) & self.stated.detect
        able[list(self.firsts)] = False
        rows, first = np.flatnonzero(able), np.flatnonzero(able)[:FIRST_ROWS]
        # A lone serial can only be read as plain, so it teaches only where most groups have one.
        if 2 * np.count_nonzero(self.seen[rows] > 1) > len(rows):
            rows = rows[self.seen[rows] > 1]
        room = MOST_SERIALS * len(rows) // max(int(self.groups.listed.sum()), 1)
        count = min(room, MOST_GROUPS, len(rows))
        teachers = np.sort(np.random.default_rng(0).choice(rows, count, replace=False))
        teachers = teachers[self.groups.listed[teachers] <= MOST_SERIALS]
        self.fetch(np.union1d(teachers, first[self.groups.listed[first].cumsum() <= MOST_SERIALS]))
        return np.asarray(teachers)

    def _suspects(self, lead: Ints) -> Bools:
        """Mark the groups that may not be plain, from their summaries."""
        stated, spacings, step = self.stated, self.groups.spacings, self.numbering.step
        suspect = self._off_step | (lead < 1) & ~self._unknown | bool(stated.gaps)
        if isinstance(stated.first, int) and step > 1:
            suspect |= (self.lowest - stated.first) % step != 0
        # A summary only bounds a group's own step. That counts in a group whose serials are at
        # hand, and in all if one of those showed a step.
        known = np.array([*self.fetched], dtype=np.int64)
        repeated = self.seen[known] > spacings.seen[known]
        suspect[known[(spacings.take(known).divisor > step) | repeated]] = True
        weights = self.numbering.weights
        stepped = weights and not self.shared.step and weights[STEPS] * MOST_GROUPS > 1
        for start in range(0, len(lead) * stated.detect, _BLOCK):
            block = slice(start, start + _BLOCK)
            part = spacings.take(block)
            gaps = (part.seen - 1).astype(np.float64)
            with np.errstate(all="ignore"):
                doubt = pretest.doubt(
                    gaps,
                    (part.highest - part.lowest) / step,
                    part.widest / step,
                    part.log_gaps - gaps * np.log(step),
                    lead[block].clip(0).astype(np.float64),
                    part.divisor.astype(np.float64) if stepped else 1.0,
                    Beliefs(weights),
                    late=self.shared.first is None,
                )
            suspect[block] |= (doubt > 0) & (gaps > 0)
        suspect[[*self.groups.masked, *self.firsts]] = True
        return np.asarray(suspect & (self.seen > 0))

    def _average(self, least: Ints) -> None:
        """Weigh the suspects, clear those that prove plain, and note the others' `least` counts."""
        progress.info("Weighing the numberings of %s", counted(int(self.averaged.sum()), "group"))
        self.weigh(np.union1d(np.flatnonzero(self.averaged), [*self.fetched]).astype(np.int64))
        unfit = self.averaged.copy()
        for rows, weighed in self._batches:
            unfit[rows] = False
            plain = self.exact(rows[(weighed.doubt == 0) & ~self._off_step[rows]])
            self.averaged[np.setdiff1d(plain, [*self.firsts])] = False
            if (doubted := self.averaged[rows]).any():
                least[rows[doubted]] = np.minimum(weighed.issued().least, least[rows])[doubted]
                notes = _departures(weighed, self.distinct(rows), self.numbering.step)
                self.notes |= {int(rows[at]): note for at, note in notes if doubted[at]}
        for index in np.flatnonzero(unfit).tolist():
            try:
                SerialPosterior.of(DEFAULT_PRIOR, (self.sample(index),))
            except InputError as error:
                self.reasons[index] = str(error)
        self.averaged &= ~unfit

    def _lone_and_late(self, covered: Ints) -> Bools:
        """Mark the lone serials that more probably start late than make so large a group."""
        lone = (self.seen == 1) & ~self.averaged
        if self.numbering.weights and self.shared.first is None and lone.sum() > 0:
            sizes, counts = np.sort(covered[self.seen > 1]), covered[lone]
            larger = (len(sizes) - np.searchsorted(sizes, counts) + 1) / (len(sizes) + 1)
            late = np.exp(log_start_density(self.lowest[lone].astype(np.float64), Beliefs().priors))
            lone[lone] = self.numbering.late * late > (1 - self.numbering.late) * larger / counts
            return np.asarray(lone)
        return np.zeros(len(lone), dtype=bool)


def _departures(weighed: Weighed, samples: list[Ints], step: int) -> Iterator[tuple[int, str]]:
    """Yield each sample that probably departs from one even run, with its likeliest reading."""
    chances, readings, kept = (
        weighed.models * weighed.doubt[:, None],
        weighed.issued(),
        weighed.subsets,
    )
    table, rows = readings.table, readings.rows
    models = table.model.astype(int)
    probable = np.isin(models, (BLOCKS, CLUMPS, STRAYS, STEPS)) & (chances[rows, models] > 1 / 2)
    rising = np.flatnonzero(probable)[np.argsort(table.weight[probable], kind="stable")]
    for row, at in dict(zip(rows[rising].tolist(), rising.tolist(), strict=True)).items():
        subset, chance = int(table.subset[at]), chances[row, models[at]]
        _, own, serials, _ = weighed.lattices[int(kept.lattice[subset])]
        serials = serials[int(kept.below[subset]) :][: int(kept.gaps[subset]) + 1]
        strays = sorted({*samples[row].tolist()} - {*serials.tolist()})
        parts = [f"{listed(list(map(str, strays)), 3)} set aside"] if strays else []
        parts += [f"in steps of {number(own)}"] * (own != step)
        parts += [f"{int(table.wide[at]) + 1} blocks"] * int(models[at] == BLOCKS)
        parts += ["seen in clumps"] * int(models[at] == CLUMPS)
        if text := "; ".join(parts).capitalize():
            yield row, text + f" ({chance:.0%} likely)" * int(chance < 1 - NEGLIGIBLE) + "."
