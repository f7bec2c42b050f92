"""The sum of independent counts."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from headcount._core.arrays import Floats
from headcount._core.errors import InputError
from headcount._distributions.base import DiscreteDistribution
from headcount._distributions.counts import CountDistribution
from headcount._distributions.discrete import Discrete
from headcount._numerics.convolution import TAIL, CdfTable

_MOST_PAIRS = 1_000_000
"""Two lists of values are added exactly if they make no more pairs than this."""
_FARTHEST = 1e200
"""The end of a table whose tail is too heavy for floats to reach `TAIL`."""

Term = CountDistribution | Discrete[Any]


def add_counts(counts: Iterable[DiscreteDistribution[Any]]) -> DiscreteDistribution[Any]:
    """Return the distribution of the sum of independent counts, as ``a + b`` and `sum` do."""
    terms: list[Term] = []
    listed: Discrete[Any] = Discrete([0])
    for count in counts:
        for term in count.terms if isinstance(count, Sum) else [count]:
            if isinstance(term, Discrete) and listed.values.size * term.values.size <= _MOST_PAIRS:
                listed = _add_lists(listed, term)
            else:
                terms.append(_as_term(term))
    if not terms:
        return listed
    if listed.support() != (0, 0):
        terms.append(listed)
    return terms[0] if len(terms) == 1 else Sum(terms)


def mix_counts(
    weights: Sequence[float], counts: Sequence[DiscreteDistribution[Any]]
) -> DiscreteDistribution[Any]:
    """Return the distribution of a count that follows each of `counts` with that probability."""
    if len(counts) == 1:
        return counts[0]
    lows, highs = zip(*(count.support() for count in counts), strict=True)
    lower, upper = int(min(lows)), None if math.inf in highs else int(max(highs))
    tables = [_tabulate(_as_term(count)) for count in counts]
    shifts = [float(int(low) - lower) for low in lows]
    parts = list(zip(weights, tables, shifts, strict=True))

    def sf(excess: Floats) -> Floats:
        return np.asarray(sum(weight * table.sf(excess - shift) for weight, table, shift in parts))

    first = min(table.start + shift for _, table, shift in parts)
    last = max(table.stop + shift for _, table, shift in parts)
    return Total(lower, upper, CdfTable.from_sf(sf, first, last))


def _as_term(count: DiscreteDistribution[Any]) -> Term:
    if isinstance(count, CountDistribution | Discrete):
        return count
    raise InputError(f"{count!r} is not a count. Add the counts, then transform the sum.")


def _add_lists(first: Discrete[Any], second: Discrete[Any]) -> Discrete[Any]:
    extent = sum(max(map(abs, each.support())) for each in (first, second))
    # Sums that would overflow 64 bits are taken in floats.
    sums = np.add.outer(first.values * (1 if extent < 2**63 else 1.0), second.values)
    logs = np.add.outer(first.log_probabilities, second.log_probabilities)
    return Discrete(sums.ravel(), np.exp(logs.ravel()))


class Total(CountDistribution):
    """A total on lower..upper, from a `table` of its excess over `lower`."""

    table: CdfTable

    def __init__(self, lower: int, upper: int | None, table: CdfTable) -> None:
        vars(self).update(lower=lower, upper=upper, table=table)

    @property
    def proper(self) -> bool:
        return True

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        return self.table.logpmf(float(origin - self.lower) + offset)

    def landmarks(self) -> Sequence[float]:
        # The weight jumps a little after each knot, so both sides are marked.
        knots = self.lower + self.table.start + np.append(-1, self.table.knots)
        return [*knots, *(knots + np.maximum(1, knots * 2.0**-44))]

    def _share(self, offset: Floats, *, above: bool) -> Floats:
        offset = np.where(offset < self._last, np.floor(offset), np.inf)
        shares = self.table.sf(offset) if above else self.table.cdf(offset)
        return np.where(offset == np.inf, float(not above), shares)

    def _quantile_offsets(self, p: Floats) -> Floats:
        return np.minimum(self.table.quantile(p), self._last)

    def __repr__(self) -> str:
        return f"<Total: {self.describe()}>"


class Sum(Total):
    """The sum of independent `terms`. Its bounds, mean and variance are exact."""

    terms: tuple[Term, ...]

    def __init__(self, terms: Sequence[Term]) -> None:
        for term in terms:
            if isinstance(term, Discrete) and (term.values % 1).any():
                raise InputError(f"Only whole numbers can be added to a count, not {term!r}.")
        lows, highs = zip(*(term.support() for term in terms), strict=True)
        upper = None if math.inf in highs else sum(map(int, highs))
        vars(self).update(lower=sum(map(int, lows)), upper=upper, terms=tuple(terms))

    @cached_property
    def table(self) -> CdfTable:  # type: ignore[override]
        # Adding the two narrowest first lets errors pile up over the fewest steps.
        heap = [(each.knots[-1], i, each) for i, each in enumerate(map(_tabulate, self.terms))]
        heapq.heapify(heap)
        while len(heap) > 1:
            (_, i, first), (_, _, second) = heapq.heappop(heap), heapq.heappop(heap)
            both = first + second
            heapq.heappush(heap, (both.knots[-1], i, both))
        return heap[0][2]

    def mean(self) -> float:
        return math.fsum(term.mean() for term in self.terms)

    def var(self) -> float:
        return math.fsum(term.var() for term in self.terms)


def _tabulate(term: Term) -> CdfTable:
    """Tabulate the excess of `term` over its least value."""
    if isinstance(term, Total):
        return term.table
    if isinstance(term, Discrete):
        excess = Discrete(term.values - term.values[0], np.exp(term.log_probabilities))
        return CdfTable.from_sf(excess._sf, 0.0, float(excess.values[-1]))
    first, last = np.minimum(term._quantile_offsets(np.array([TAIL, 1 - TAIL])), _FARTHEST)
    return CdfTable.from_sf(partial(term._share, above=True), first, last)
