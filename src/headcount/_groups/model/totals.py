"""Sums over groups, which carry the doubt about each one's numbering and about shared counters."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats, Ints
from headcount._distributions.base import DiscreteDistribution
from headcount._distributions.sums import add_counts, mix_counts
from headcount._groups.model.counters import MOST_SERIES, Series, Sharing, sharings
from headcount._groups.model.evidence import GroupEvidence
from headcount._groups.model.pooling import Pool
from headcount._inference.posterior import Posterior, Prior, combine
from headcount._serials.model.sample import Sample

Count = DiscreteDistribution[Any]

_MOST_ADDED_APART = 24
"""So many averaged groups, the most uncertain, are added exactly. The pool adds the others."""
_MOST_COMPARED = 500
"""In a table with more rows, a shared counter has to be stated."""
_MANY_LATE = 0.3
"""Groups that carry on from each other show as at least this share of unknown starts."""


class Counters(NamedTuple):
    """What is known of the counters behind the values of a table's last labelling column."""

    prefixed: bool
    """Whether those values are prefixes of the serials."""
    shared: bool | None


class Totals:
    """The sum of any of the groups that have an estimate, which are the `members` of the `pool`."""

    def __init__(
        self,
        labels: Sequence[NDArray[Any]],
        evidence: GroupEvidence,
        members: Ints,
        pool: Callable[[], Pool],
        prior: Prior,
        counters: Counters,
    ) -> None:
        self._evidence, self._members, self._pool, self._prior = evidence, members, pool, prior
        self._counters = counters
        late = evidence.numbering.starts.get("unknown", 0.0) > _MANY_LATE
        may_share = (
            counters.shared is None and evidence.stated.detect and (counters.prefixed or late)
        )
        self._families: list[Ints] = []
        if counters.shared or (may_share and len(members) <= _MOST_COMPARED):
            if not counters.shared:  # A series whose start is stated has a counter of its own.
                members = np.setdiff1d(members, list(evidence.firsts)).astype(np.int64)
            families = rows_by_label([each[members] for each in labels[:-1]], len(members))
            most = len(members) if counters.shared else MOST_SERIES
            self._families = [members[each] for each in families if 1 < len(each) <= most]
        self._merged: dict[tuple[int, ...], Posterior] = {}

    @cached_property
    def _samples(self) -> dict[int, Sample]:
        rows = np.concatenate(self._families)
        return dict(zip(rows.tolist(), self._evidence.fetch(rows), strict=True))

    @cached_property
    def sharings(self) -> list[list[Sharing]]:
        """For each family that may share counters, the readings of which rows do."""
        found = []
        for rows in self._families:
            if self._counters.shared:
                found.append([Sharing(1.0, [rows.tolist()])])
                continue
            series = [_as_series(self._samples[row]) for row in rows.tolist()]
            readings = sharings(series, prefixed=self._counters.prefixed)
            if len(readings) > 1 or len(readings[0].counters) < len(rows):
                found.append([Sharing(p, [rows[c].tolist() for c in each]) for p, each in readings])
        return found

    def of(self, rows: Ints, unseen: Sequence[int] = ()) -> Count:
        """Return the sum of `rows`, and of the groups of the pool at `unseen`, without a serial."""
        parts: list[Count] = []
        for readings in self.sharings:
            counters = [
                [[row for row in c if row in rows] for c in each.counters] for each in readings
            ]
            if own := [row for counter in counters[0] for row in counter]:
                sums = [self._on_counters([*filter(None, each)]) for each in counters]
                parts.append(mix_counts([each.probability for each in readings], sums))
                rows = rows[~np.isin(rows, own)]
        return add_counts([*parts, *self._separate(rows, unseen)])

    def _on_counters(self, counters: list[list[int]]) -> Count:
        alone = np.array([counter[0] for counter in counters if len(counter) == 1], dtype=np.int64)
        merged = [self._one_counter(tuple(counter)) for counter in counters if len(counter) > 1]
        return add_counts([*merged, *self._separate(alone)])

    def _one_counter(self, rows: tuple[int, ...]) -> Posterior:
        if rows not in self._merged:
            samples = [self._samples[row] for row in rows]
            values = np.concatenate([each.values for each in samples])
            sample = Sample(values, np.concatenate([each.masked for each in samples]))
            # A sum must count in the steps that its rows do.
            step = math.gcd(*map(self._evidence.step, rows))
            serials = self._evidence.stated._replace(step=step).serials(sample)
            self._merged[rows] = combine(self._prior, (serials,))
        return self._merged[rows]

    def _separate(self, rows: Ints, unseen: Sequence[int] = ()) -> list[Count]:
        """Return terms that add up to the sum of groups with a counter each."""
        evidence = self._evidence
        if len(self._members) == 1 and len(rows) and not unseen:
            return [combine(self._prior, (evidence.sample(int(rows[0])),))]
        averaged = np.intersect1d(rows, np.fromiter(evidence.averaged, np.int64))
        summaries = evidence.summaries
        doubt: Floats = summaries.covered[averaged] / summaries.draws[averaged]
        apart = averaged[np.argsort(-doubt, kind="stable")[:_MOST_ADDED_APART]]
        terms: list[Count] = [
            combine(self._pool().prior(int(place)), (evidence.sample(row),))
            for row, place in zip(
                apart.tolist(), np.searchsorted(self._members, apart), strict=True
            )
        ]
        rest = np.searchsorted(self._members, rows[~np.isin(rows, apart)])
        rest = np.append(rest, unseen).astype(np.int64)
        return [*terms, self._pool().total(rest)] if len(rest) else terms


def _as_series(sample: Sample) -> Series:
    serials = np.union1d(sample.values, sample.masked.sum(axis=1) // 2).tolist()
    origin, late = (sample.chances.first, sample.chances.late) if sample.chances else (1, 0.5)
    # The share of late starts was learnt with this series among them, so it counts for half.
    return Series(serials, 1 if origin is None else origin, (1 - late) / 2 + 0.25)


def rows_by_label(columns: Sequence[NDArray[Any]], count: int) -> list[Ints]:
    """Return the rows of each distinct label in `columns`, in the order of their first rows."""
    rows: dict[tuple[object, ...], list[int]] = {}
    for row, *label in zip(range(count), *(each.tolist() for each in columns), strict=True):
        rows.setdefault(tuple(label), []).append(row)
    return list(map(np.array, rows.values()))
