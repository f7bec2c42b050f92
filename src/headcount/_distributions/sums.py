"""The sum of independent counts."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from headcount._core.arrays import Floats
from headcount._distributions.counts import CountDistribution
from headcount._distributions.discrete import Discrete, DiscreteDistribution
from headcount._numerics.convolution import CdfTable

MOST_PAIRS = 1_000_000
"""Two lists of values are combined exactly if they make no more pairs than this."""

Term = DiscreteDistribution[Any]


def add_counts(counts: Iterable[DiscreteDistribution[Any]]) -> DiscreteDistribution[Any]:
    """Return the distribution of the sum of independent counts, as ``a + b`` and `sum` do."""
    terms: list[Term] = []
    listed: Discrete[Any] = Discrete([0])
    for count in counts:
        for term in count.terms if isinstance(count, Sum) else [count]:
            if isinstance(term, Discrete) and listed.values.size * term.values.size <= MOST_PAIRS:
                listed = combine_lists(np.add, listed, term)
            else:
                terms.append(term)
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
    tables = [_tabulate(count) for count in counts]
    shifts = [float(int(low) - lower) for low in lows]
    parts = list(zip(weights, tables, shifts, strict=True))

    def sf(excess: Floats) -> Floats:
        return np.asarray(sum(weight * table.sf(excess - shift) for weight, table, shift in parts))

    first = min(table.start + shift for _, table, shift in parts)
    last = max(table.stop + shift for _, table, shift in parts)
    return Total(lower, upper, CdfTable.from_sf(sf, first, last))


def combine_lists(
    operation: np.ufunc, first: Discrete[Any], second: Discrete[Any]
) -> Discrete[Any]:
    """Return the distribution of ``operation(X, Y)`` from every pair of values."""
    x, y = (float(max(map(abs, each.support()))) for each in (first, second))
    extent = x * y if operation is np.multiply else x + y
    # Results that would overflow 64 bits are taken in floats.
    results = operation.outer(first.values * (1 if extent < 2**63 else 1.0), second.values)
    logs = np.add.outer(first.log_probabilities, second.log_probabilities)
    return Discrete(results.ravel(), np.exp(logs.ravel()))


class Total(CountDistribution):
    """A total on lower..upper, from a `table` of its excess over `lower`."""

    _kind, proper = "Total", True

    def __init__(self, lower: int, upper: int | None, table: CdfTable) -> None:
        vars(self).update(lower=lower, upper=upper, cdf_table=table)

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        return self.cdf_table.logpmf(float(origin - self.lower) + offset)

    def landmarks(self) -> Sequence[float]:
        # The weight jumps a little after each knot, so both sides are marked.
        knots = self.lower + self.cdf_table.start + np.append(-1, self.cdf_table.knots)
        return [*knots, *(knots + np.maximum(1, knots * 2.0**-44))]

    def _share(self, offset: Floats, *, above: bool) -> Floats:
        offset = np.where(offset < self._last, np.floor(offset), np.inf)
        shares = self.cdf_table.sf(offset) if above else self.cdf_table.cdf(offset)
        return np.where(offset == np.inf, float(not above), shares)

    def _quantile_offsets(self, p: Floats) -> Floats:
        return np.minimum(self.cdf_table.quantile(p), self._last)


class Sum(Total):
    """The sum of independent `terms`. Its bounds, mean and variance are exact."""

    terms: tuple[Term, ...]

    def __init__(self, terms: Sequence[Term]) -> None:
        lows, highs = zip(*(term.support() for term in terms), strict=True)
        upper = None if math.inf in highs else sum(map(int, highs))
        vars(self).update(lower=sum(map(int, lows)), upper=upper, terms=tuple(terms))

    @cached_property
    def cdf_table(self) -> CdfTable:
        # Adding the two narrowest first lets errors pile up over the fewest steps.
        tables = list(map(_tabulate, self.terms))
        while len(tables) > 1:
            first, second, *others = sorted(tables, key=lambda each: each.knots[-1])
            tables = [*others, first + second]
        return tables[0]

    def mean(self) -> float:
        return math.fsum(term.mean() for term in self.terms)

    def var(self) -> float:
        return math.fsum(term.var() for term in self.terms)


def _tabulate(term: Term) -> CdfTable:
    """Tabulate the excess of `term` over its least value."""
    if isinstance(term, CountDistribution):
        return term.cdf_table
    assert isinstance(term, Discrete)
    excess = Discrete(term.values - term.values[0], np.exp(term.log_probabilities))
    return CdfTable.from_sf(excess.sf, 0.0, float(excess.values[-1]))
