"""Weigh every numbering that samples of serials could have, for one sample or many at once."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from headcount._core.arrays import Bools, Floats, Ints
from headcount._serials.model import pretest, subsets
from headcount._serials.model.mixture import Components, Mixture
from headcount._serials.model.priors import (
    BLOCKS,
    CLUMPS,
    LATE,
    MODELS,
    PLAIN,
    STEPS,
    STRAYS,
    Beliefs,
)
from headcount._serials.model.runs import Runs, Splits, Starts, one_run
from headcount._serials.model.sample import First, SerialArray
from headcount._serials.model.steps import HEAD, common_step, round_unit
from headcount._serials.model.subsets import Lattice

EVEN, UNEVEN, CLUMPED, HOLED, LAST = range(5)
"""The kinds of reading. In the last, the highest serial is the last number."""
_KINDS = EVEN, UNEVEN, CLUMPED, UNEVEN, HOLED
"""Of an even run, an uneven one, tight clumps, stretches seldom listed, and blocks."""
_MODEL_OF = LATE, CLUMPS, CLUMPS, BLOCKS
_NEGLIGIBLE = 0.003
"""Readings with less probability are dropped. They could move no interval by much."""
_IMPOSSIBLE = -1e300
_CELLS = 20_000
"""So many serials are weighed at a time, so that the arrays stay in the processor's cache."""
_LOSSES, _LOSS_WEIGHTS = np.array([[0.41577, 2.29428, 6.28995], [0.71109, 0.27852, 0.01039]])
"""Gauss and Laguerre's three points, which stand for an exponential distribution."""


class Stated(NamedTuple):
    """What the user said of the numbering."""

    first: First
    step: int | None
    gaps: bool | None
    strays: bool


class Subsets(NamedTuple):
    """The serials that readings keep, with an entry in every array for each such set."""

    lattice: Floats
    below: Floats
    above: Floats
    """How many strays are set aside at each end."""
    model: Floats
    """`STEPS`, `STRAYS`, or else `PLAIN`."""
    gaps: Floats
    span: Floats
    widest: Floats
    log_gaps: Floats
    lead: Floats


class Table(NamedTuple):
    """Readings, with an entry in every array for each."""

    subset: Floats
    kind: Floats
    model: Floats
    weight: Floats
    lead: Floats
    """The lowest serial's place, or 0 for an unknown start."""
    wide: Floats
    """The count of holes, or of gaps between clumps."""
    least: Floats
    scale: Floats
    shape: Floats
    power: Floats
    ends: Floats

    @property
    def components(self) -> Components:
        """The count under each reading."""
        return Components(*self[-5:])


class Readings(Mixture):
    """A mixture whose components each come from one reading in its `table`."""

    def __init__(self, rows: Ints, cells: Floats) -> None:
        order = rows.argsort(kind="stable")
        self.table = Table(*cells[:, order])
        super().__init__(rows[order], self.table.weight, self.table.components)


def weigh(
    serials: SerialArray,
    sizes: Any,
    beliefs: Beliefs = Beliefs(),  # noqa: B008 (it is immutable)
    *,
    first: First = None,
    step: int | None = None,
    gaps: bool | None = None,
    strays: bool = True,
) -> Weighed:
    """Weigh samples whose distinct `serials` follow each other in order, and have these `sizes`."""
    with np.errstate(all="ignore"):
        return Weighed(serials, np.asarray(sizes), beliefs, Stated(first, step, gaps, strays))


class Weighed:
    """The readings of some samples, with their probabilities under the prior 1/N.

    Attributes
    ----------
    fits
        False for a sample that contradicts what was stated, or shows no size. Its figures mean
        nothing.
    log_evidence
        The log probability of each set of serials, given their count.
    lattices, subsets
        The serials on each step that was tried, and what the readings keep of them.
    """

    def __init__(self, serials: SerialArray, sizes: Ints, beliefs: Beliefs, stated: Stated) -> None:
        self.beliefs, self._stated, self._sizes = beliefs, stated, sizes
        self.fits: Bools = np.ones(len(sizes), dtype=bool)
        self._divisors, self._units = np.ones((2, len(sizes)))
        self.lattices: list[Lattice] = []
        alike, stops = defaultdict(list), sizes.cumsum().tolist()
        for row, (start, stop) in enumerate(zip([0, *stops], stops, strict=False)):
            for lattice in self._lattices(Lattice(row, 1, serials[start:stop], 0.0)):
                alike[len(lattice.serials)].append(len(self.lattices))
                self.lattices.append(lattice)
        parts, count = [], 0
        for size, places in alike.items():
            for at in range(0, len(places), chunk := _CELLS // size + 1):
                parts.append(self._read(places[at : at + chunk], count))
                count += parts[-1][0].shape[1]
        kept, cells = (np.concatenate(each, axis=1) for each in zip(*parts, strict=True))
        self.subsets, table = Subsets(*kept), Table(*cells)
        self._owners = np.array([each.row for each in self.lattices])[kept[0].astype(int)]
        self._whole = np.empty(len(sizes), dtype=int)
        whole = (self.subsets.model == PLAIN).nonzero()[0]
        self._whole[self._owners[whole]] = whole
        self._subset = table.subset.astype(int)
        rows, logs = self._owners[self._subset], table.weight
        if self._units.max() > 1:
            logs += self._log_rounding(table, rows)
        peaks = np.full(len(sizes), _IMPOSSIBLE)
        np.maximum.at(peaks, rows, logs)
        self.fits &= peaks > _IMPOSSIBLE
        weights = np.exp(logs - peaks[rows])
        totals = np.bincount(rows, weights)
        table.weight[:] = weights / totals[rows]
        self.log_evidence: Floats = np.where(self.fits, peaks + np.log(totals), -np.inf)
        self._rows, self._cells, self._table = rows, cells, table

    def _lattices(self, whole: Lattice) -> Iterator[Lattice]:
        """Yield the stated step, or else a step of 1 and then those that the serials suggest."""
        first, step, priors = self._stated.first, self._stated.step, self.beliefs.priors
        if step is None:
            yield whole
            head = whole.serials[:HEAD].tolist()
            if (step := common_step(head)) > 1:
                self._divisors[whole.row] = step
                self._units[whole.row] = round_unit(head[len(head) // 2], step)
                yield from subsets.stepped(whole, step, first, priors)
            return
        lattice = subsets.on_step(whole, step, first, priors) if step > 1 else whole
        kept, every = lattice.serials, whole.serials
        if len(kept) < len(every):  # A stated step allows only a few serials off it, and far ones.
            few = self._stated.strays and 3 * len(kept) > 2 * len(every)
            reach = few and kept[-1] - kept[0]
            near = few and np.sum((kept[0] - every <= reach) & (every - kept[-1] <= reach))
            self.fits[whole.row] = few and near == len(kept)
        yield lattice if self.fits[whole.row] else whole

    def _read(self, places: list[int], count: int) -> tuple[Floats, Floats]:
        """Return the `Subsets` and `Table` of lattices of one size, numbered from `count` on."""
        stated, priors, first = self._stated, self.beliefs.priors, self._stated.first
        rows, steps, arrays, log_priors = zip(*map(self.lattices.__getitem__, places), strict=True)
        origin = first if isinstance(first, int) else self.beliefs.origin
        serials = np.array(arrays, dtype=object if max(steps) >= 2**63 else None)
        sample, below, above, logs = subsets.trimmings(
            serials, priors, high=stated.strays, low=not isinstance(first, int)
        )
        lowest, step = serials[sample, below], np.array(steps, dtype=serials.dtype)[sample]
        gaps = ((serials[:, 1:] - serials[:, :-1])[sample].T // step).astype(float)
        place = np.arange(len(gaps))[:, None]
        gaps *= (place >= below) & (place[::-1] >= above)
        order = np.argsort(-gaps, axis=0, kind="stable")
        in_order, gaps = gaps, gaps[order, np.arange(len(sample))]
        after = serials[sample, order + 1]
        if isinstance(origin, np.ndarray):
            origin = origin[np.array(rows)[sample]]
        lead = (np.maximum(lowest - origin, -1) // step + 1).astype(float) * (first != "unknown")
        if first is None:
            lead[lowest == 0] = 1  # A serial 0 shows that a plain series starts there.
        aside = below + above
        log_gaps, inner = np.log(np.maximum(gaps, 1)), len(gaps) - aside * 1.0
        runs = Runs(gaps, log_gaps, after, lowest, step, lead, inner, gaps.sum(axis=0), in_order)
        starts = Starts(runs, priors, rounds=first is None)
        splits = Splits(runs, starts, priors)
        found = *one_run(runs, starts, priors), splits.clumps(), *splits.blocks()

        log_kinds, log_strays, log_steps = _log_priors(self.beliefs, stated)
        columns = sum(each[0].size for each in found) // len(sample)
        cells = np.empty((len(Table._fields), columns, len(sample)))
        table, at = Table(*cells), 0
        for kind, (log_evidence, *fields) in zip(_KINDS, found, strict=True):
            log_evidence[0] += log_kinds[kind][0]
            log_evidence[1:] += log_kinds[kind][1]
            width = log_evidence.size // len(sample)
            part = cells[1:, at : at + width].reshape(-1, *log_evidence.shape)
            for field, values in enumerate((kind, _MODEL_OF[kind], log_evidence, *fields)):
                part[field] = values
            at += width
        stepped, trimmed = (step > 1) & (stated.step is None), aside > 0
        model = np.maximum(trimmed * STRAYS, stepped * STEPS)
        logs += np.array(log_priors)[sample] + np.where(trimmed, *log_strays)
        table.weight[:] += logs + np.where(stepped, *log_steps)
        table.subset[:], table.model[0] = np.arange(count, count + len(sample)), PLAIN
        np.maximum(table.model, model, out=table.model)
        np.maximum(table.weight[0], _IMPOSSIBLE, out=table.weight[0])
        summary = runs.inner, runs.span, gaps.max(axis=0, initial=0), log_gaps.sum(axis=0)
        kept = np.array([np.array(places)[sample], below, above, model, *summary, lead])
        return kept, cells[:, table.weight >= table.weight.max(axis=0) + 2 * math.log(_NEGLIGIBLE)]

    def _log_rounding(self, table: Table, rows: Ints) -> Floats:
        """Return the log odds that rounding adds. Nobody rounds to a unit as long as a block."""
        unit, holed = self._units[rows], table.kind == HOLED
        block = (table.least + holed * table.scale) / (1 + holed * table.wide)
        logs = self._sizes[rows] * np.log(unit * np.maximum(1 - unit / block, 0))
        logs = np.logaddexp(0, logs + np.log(self.beliefs.priors.rounding / self._sizes[rows] ** 2))
        return np.asarray(logs * ((table.model != STEPS) & (unit > 1)))

    @cached_property
    def models(self) -> Floats:
        """A row for each sample, with the probability of each of `MODELS`, without the pretest."""
        places = self._rows * len(MODELS) + self._table.model.astype(int)
        sums = np.bincount(places, self._table.weight, len(self.fits) * len(MODELS))
        return np.asarray(sums.reshape(-1, len(MODELS)), dtype=float)

    @cached_property
    def _doubts(self) -> Floats:
        """The share of each subset's probability that the pretest leaves to the average."""
        *_, gaps, span, widest, log_gaps, lead = self.subsets
        if self._stated.gaps or not self.beliefs.pretest:
            return np.ones(len(gaps))
        late, (divisors, units) = self._stated.first is None, np.ones((2, len(gaps)))
        divisors[self._whole], units[self._whole] = self._divisors, self._units
        with np.errstate(all="ignore"):
            shares = pretest.doubt(
                gaps, span, widest, log_gaps, lead, divisors, self.beliefs, late=late, unit=units
            )
        return np.where((lead == 0) & late, 1.0, np.where(gaps > 0, shares, 0.0))

    @property
    def doubt(self) -> Floats:
        """The share of each first figure that the pretest gives to the average."""
        return self._doubts[self._whole]

    def average(self) -> Readings:
        """Return how many numbers were issued, averaged over numberings without the pretest."""
        return Readings(*self._with_last(self._rows, self._cells))

    def issued(self) -> Readings:
        """Return how many numbers were issued: the textbook answer, unless the pretest fails.

        Once a step or strays are allowed for, what is left of the serials is pretested again.
        """
        doubts, kept = self._doubts.copy(), self.subsets
        if doubts.min() == 1:
            return self.average()
        weights = self._table.weight * self.doubt[self._rows]
        plain = np.bincount(self._subset, weights, len(doubts)).astype(float)
        plain[self._whole] = 1
        plain *= 1 - doubts
        doubts[self._whole] = 1
        unknown = 1.0 * (kept.lead == 0)
        covered, gaps = kept.span + kept.lead + unknown, np.maximum(kept.gaps + 1 - unknown, 1)
        cells = np.concatenate([self._cells, np.zeros((len(self._cells), len(doubts)))], axis=1)
        Table(*cells).weight[: len(weights)] = weights * doubts[self._subset]
        own = np.arange(len(doubts)), EVEN, np.maximum(kept.model, unknown * LATE), plain, kept.lead
        for at, values in enumerate((*own, 0, *Components.of_run(covered, gaps, unknown))):
            cells[at, len(weights) :] = values
        return Readings(*self._with_last(np.concatenate([self._rows, self._owners]), cells))

    def in_use(self) -> Readings:
        """Return how many things bear a number: the whole average, times the share in use."""
        rows, cells = self._with_last(self._rows, self._cells)
        priors = self.beliefs.priors
        if self._stated.gaps is False or not priors.skips:
            return Readings(rows, cells)
        table = Table(*cells)
        kept = Subsets(*np.array(self.subsets)[:, table.subset.astype(int)])
        centre, spread = table.components.moments(seen := kept.gaps + 1)
        # Uneven gaps may be uneven use as well as uneven sampling, so they allow for more skips.
        excess = pretest.moran(np.maximum(kept.gaps, 1), np.maximum(kept.span, 1), kept.log_gaps)
        excess = np.maximum(excess - np.euler_gamma, 0) * (table.kind == UNEVEN)
        losses = (priors.skip_size + excess) * _LOSSES[:, None]
        cells = np.repeat(cells[:, None], 1 + len(losses), axis=1)
        thinned = Components.of_moments(seen, centre - losses, np.hypot(spread, losses / 2))
        for row, values in zip(cells[-5:, 1:], thinned, strict=True):
            row[:] = values
        weights = Table(*cells).weight
        weights[1:] *= priors.skips * _LOSS_WEIGHTS[:, None]
        keep = weights > _NEGLIGIBLE / len(weights)
        return Readings(rows[keep.nonzero()[1]], cells[:, keep])

    def _with_last(self, rows: Ints, cells: Floats) -> tuple[Ints, Floats]:
        """Drop negligible readings, and add those that end at a large sample's highest serial."""
        keep, priors = Table(*cells).weight > _NEGLIGIBLE, self.beliefs.priors
        rows, cells = rows[keep], cells[:, keep]
        if not self.beliefs.last or self._sizes.max() < priors.large:
            return rows, cells
        large = (self._sizes[rows] >= priors.large) & (Table(*cells).kind < HOLED)
        last = Table(*(added := cells[:, large]))
        last.kind[:], last.weight[:], last.ends[:] = LAST, last.weight * priors.last, 0
        last.scale[:], last.shape[:] = np.finfo(float).eps, priors.large
        return np.append(rows, rows[large]), np.append(cells, added, axis=1)


def share_in_use(levels: Floats, beliefs: Beliefs, gaps: bool | None) -> Floats:
    """Return quantiles of the share of the unseen numbers that anything bears."""
    odds = beliefs.priors.skips if gaps is not False else 0.0
    skipped = np.minimum(levels * (1 + odds) / odds, 1) if odds else np.ones(levels.shape)
    return np.asarray(skipped**beliefs.priors.skip_size)


def _log_priors(beliefs: Beliefs, stated: Stated) -> tuple[Any, Any, Any]:
    """Return the log priors of each kind by its start, of strays or none, and of a step or none."""
    priors = beliefs.priors
    weights = priors.weights
    if beliefs.weights is not None:  # Models without weight keep their ratios, for use in others.
        weights = beliefs.weights + weights * _NEGLIGIBLE**16
    plain, late, blocks, clumps, strays, steps = weights.tolist()
    if stated.first is None:
        run = plain / (plain + late), late / (plain + late)
        block = (
            plain / (plain + late * priors.late_blocks),
            late / (plain / priors.late_blocks + late),
        )
    else:
        run = block = (0, 1) if stated.first == "unknown" else (1, 0)
    whole = plain + late + blocks + clumps
    kinds = [(plain + late, run), (clumps, run), (clumps, run), (blocks, block)]
    allowed = [*[not stated.gaps] * HOLED, stated.gaps is not False]
    rows = [
        [may * weight / whole * each for each in starts]
        for may, (weight, starts) in zip(allowed, kinds, strict=True)
    ]
    rows.append([strays / (whole + strays), whole / (whole + strays)])
    rows.append([steps, whole + strays] if stated.step is None else [0, 1])
    *log_kinds, log_strays, log_steps = np.log(rows).tolist()
    return log_kinds, log_strays, log_steps
