"""Sums over groups, and the rows of groups that may share a counter."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats, Ints
from headcount._core.errors import InputError
from headcount._distributions.discrete import DiscreteDistribution
from headcount._distributions.sums import add_counts, mix_counts
from headcount._groups.model.counters import Evidence, log_readings
from headcount._groups.model.evidence import FIRST_ROWS, MOST_GROUPS, GroupEvidence
from headcount._groups.model.pooling.summaries import approximate
from headcount._groups.model.pooling.total import DRAWS, from_draws
from headcount._groups.model.priors import NEGLIGIBLE
from headcount._inference.posterior import Prior
from headcount._numerics.special import log_sum_exp
from headcount._serials.model.posterior import SerialPosterior
from headcount._serials.model.priors import BLOCKS, CLUMPS, LATE, PLAIN, Beliefs
from headcount._serials.model.sample import Sample

Count = DiscreteDistribution[int]

_MOST_WEIGHED = 2000
"""The evidence of a larger family is that of so many of its labels."""


@dataclass(frozen=True)
class Sharing:
    """Rows that may share a counter: how probable that is, and how far the counter then ran."""

    rows: Ints
    probability: float
    running: bool
    """Whether its labels more probably follow each other than are mixed."""
    counter: SerialPosterior
    samples: Sequence[Ints]
    origin: int
    step: int

    def parts(self, count: Count) -> Callable[[int], Count]:
        """Return a function from a row to its part of `count`, which belongs to the counter."""
        sizes = np.array([len(each) for each in self.samples])
        seen, whole = int(sizes.sum()), _draws(count)
        known: dict[int, Count] = {}

        def share(row: int) -> Count:
            """Divide what was not seen, with a uniform prior on the labels' shares."""
            if (own := int(sizes[np.searchsorted(self.rows, row)])) not in known:
                rng = np.random.default_rng(0)
                shares = rng.beta(own + 1, seen - own + len(sizes) - 1, DRAWS)
                unseen = (whole - seen).clip(0, 2.0**62).astype(np.int64)
                known[own] = from_draws(own, None, rng.binomial(unseen, shares).astype(float))
            return known[own]

        def stretch(row: int) -> Count:
            place = int(np.searchsorted(self.rows, row))
            least, excess = self._stretch(place)
            if count is self.counter:
                return from_draws(least, None, excess)
            thinned = (least + excess) * whole / self._issued
            return from_draws(int(sizes[place]), None, thinned - sizes[place])

        return stretch if self.running and len(self.rows) <= MOST_GROUPS else share

    @cached_property
    def _issued(self) -> Floats:
        return _draws(self.counter)

    def _stretch(self, place: int) -> tuple[int, Floats]:
        """Draw the length of a label's stretch, which ends anywhere before the next serial."""
        middles = [each[len(each) // 2] for each in self.samples]
        order = np.argsort(middles, kind="stable").tolist()
        start = sum(len(self.samples[each]) for each in order[: order.index(place)])
        stop = start + len(self.samples[place])
        serials = (np.sort(np.concatenate(self.samples)) - self.origin) // self.step
        gaps, (u, v) = np.diff(serials) - 1, np.random.default_rng(0).random((2, DRAWS))
        # What lies beyond all serials reaches down to the origin, if it is enough for that.
        beyond = np.maximum(self._issued - float(serials[-1] - serials[0] + 1), 0)
        lead = np.where((beyond >= serials[0]) & (serials[0] >= 0), serials[0], u * beyond)
        below = u * gaps[start - 1] if start else lead
        above = v * gaps[stop - 1] if stop < len(serials) else beyond - lead
        return int(serials[stop - 1] - serials[start]) + 1, below + above


def _draws(count: Count) -> Floats:
    """Return evenly spread values of `count`, in rising order."""
    levels = (np.arange(DRAWS) + 0.5) / DRAWS
    nodes = np.r_[0:8, 8 : DRAWS - 8 : 32, DRAWS - 8 : DRAWS]
    quantiles = np.asarray(count.ppf(levels[nodes]), dtype=np.float64)
    return np.asarray(np.interp(levels, levels[nodes], quantiles))


def find_sharings(
    evidence: GroupEvidence, families: list[Ints], prior: Prior, *, stated: bool, mixable: bool
) -> Iterator[Sharing]:
    """Yield the families of rows that may share a counter, or all if that is `stated`.

    A large table is looked into only if its first rows, whose serials are at hand, may share one.
    """
    if not (stated or all(row in evidence.fetched for each in families for row in each)):
        first = np.intersect1d(families[0][:FIRST_ROWS], [*evidence.fetched]).astype(np.int64)
        if len(first) < 2 or _weigh(evidence, [first], mixable=mixable)[0, 0] > 1 - NEGLIGIBLE**3:
            return
    evidence.fetch(np.concatenate(families))
    weights = _weigh(
        evidence, [each[:_MOST_WEIGHED] for each in families], mixable=mixable or stated
    )
    for rows, (separate, mixed, running) in zip(families, weights.tolist(), strict=True):
        probability = 1.0 if stated or separate < NEGLIGIBLE else 1 - separate
        if probability < NEGLIGIBLE:
            continue
        values = np.concatenate([evidence.fetched[row] for row in rows.tolist()])
        masks = [ranges for row, ranges in evidence.groups.masked.items() if row in rows]
        origin, step = _origin(evidence, rows), evidence.numbering.step
        sample = Sample(values, beliefs=Beliefs(origin=origin))
        sample = sample._replace(masked=np.concatenate([sample.masked, *masks]))
        try:
            counter = SerialPosterior.of(prior, (evidence.on_step.serials(sample),))
        except InputError:
            if stated:
                raise
            continue  # The prior rules it out.
        samples = evidence.distinct(rows)
        yield Sharing(rows, probability, running > mixed, counter, samples, origin, step)


def _origin(evidence: GroupEvidence, rows: Ints) -> int:
    return int(evidence.numbering.origins(evidence.lowest[rows]).min())


def _weigh(evidence: GroupEvidence, families: list[Ints], *, mixable: bool) -> Floats:
    """Return a row for each family: the probabilities of separate, mixed and running counters."""
    every = np.sort(np.concatenate(families))
    weights = np.array(evidence.numbering.weights or Beliefs().priors.weights)
    by_model = np.zeros((len(every), len(weights)))
    for rows, weighed in evidence.weigh(every):
        logs = weighed.log_evidence[:, None] + np.log(weighed.models / weights + 1e-300)
        by_model[np.searchsorted(every, rows)] = logs + evidence.numbering.scatter

    def apart(rows: Ints) -> float:
        """Separate series each have a numbering of their own or, as probably, all are one run."""
        logs = by_model[np.searchsorted(every, rows)]
        own, alike = log_sum_exp(logs + np.log(weights), 1).sum(), logs.sum(0) + np.log(weights)
        return float(np.logaddexp(own, log_sum_exp(alike[[PLAIN, LATE]])) - np.log(2))

    sizes = approximate(evidence.summaries[every], evidence.quantiles(every))
    samples = [evidence.distinct(rows) for rows in families]
    origins = np.array([_origin(evidence, rows) for rows in families])
    merged = evidence.on_step.weigh(
        [np.unique(np.concatenate(each)) for each in samples],
        Beliefs(evidence.numbering.weights, origins),
    )
    with np.errstate(divide="ignore"):
        whole = np.where(merged.fits, merged.log_evidence, -np.inf)
        even = whole + np.log(np.delete(merged.models, [BLOCKS, CLUMPS], axis=1).sum(axis=1))
    logs = np.array(
        [
            log_readings(
                samples[at],
                sizes.take(np.searchsorted(every, rows)),
                Evidence(apart(rows), whole[at], even[at]),
            )
            for at, rows in enumerate(families)
        ]
    )
    # Labels with starts of their own are not mixed, and those with one start do not run on.
    first = evidence.shared.first
    logs[:, [False, first == "unknown" or not mixable, isinstance(first, int)]] = -np.inf
    odds = np.exp(logs - logs.max(axis=1, keepdims=True)) + np.array([0, 1e-300, 0])
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


@dataclass(frozen=True)
class Sums:
    """One quantity, such as the numbers issued, for any row and for any sum of rows.

    Attributes
    ----------
    own, separate
        The quantity for a row, and for a sum of rows, that have counters of their own.
    of_counter
        The quantity, from the posterior of a shared counter.
    """

    sharings: Sequence[Sharing]
    own: Callable[[int], Count]
    separate: Callable[[Ints], Count]
    of_counter: Callable[[SerialPosterior], Count]
    _parts: dict[int, Callable[[int], Count]] = field(default_factory=dict)

    @cached_property
    def shared(self) -> dict[int, int]:
        """For each row that probably shares a counter, the place of its sharing."""
        likely = (each for each in enumerate(self.sharings) if each[1].probability > 1 / 2)
        return {row: place for place, each in likely for row in each.rows.tolist()}

    def row(self, index: int) -> Count:
        """Return a row's own count or, if it probably shares a counter, allow for both."""
        if (place := self.shared.get(index)) is None:
            return self.own(index)
        sharing = self.sharings[place]
        if place not in self._parts:
            self._parts[place] = sharing.parts(self.of_counter(sharing.counter))
        return _either(sharing, self._parts[place](index), lambda: self.own(index))

    def total(self, rows: Ints) -> Count:
        """Return the sum of `rows`, in which a counter that they share is counted once."""
        terms: list[Count] = []
        for sharing in self.sharings:
            inside = np.isin(rows, sharing.rows)
            if inside.sum() == len(sharing.rows):
                apart = partial(self.separate, sharing.rows)
                terms.append(_either(sharing, self.of_counter(sharing.counter), apart))
            else:
                terms += map(self.row, rows[inside].tolist())
            rows = rows[~inside]
        return add_counts([*terms, self.separate(rows)] if len(rows) else terms)


def _either(sharing: Sharing, shared: Count, apart: Callable[[], Count]) -> Count:
    if sharing.probability == 1:
        return shared
    return mix_counts([sharing.probability, 1 - sharing.probability], [shared, apart()])


def rows_by_label(columns: Sequence[NDArray[Any]], count: int) -> list[Ints]:
    """Return the rows of each distinct label in `columns`, in the order of their first rows."""
    if not columns:
        return [np.arange(count)]
    rows: dict[tuple[object, ...], list[int]] = {}
    for row, label in enumerate(zip(*(each.tolist() for each in columns), strict=True)):
        rows.setdefault(label, []).append(row)
    return list(map(np.array, rows.values()))
