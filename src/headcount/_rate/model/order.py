"""What serials out of order mean: mistyped rows, or dates that are later than the issue.

The longest rising chain of rows says roughly when each serial was due. Any other row strays from
it. If the dates are exact, a few rows do so, by a log-uniform amount. If they are late, any share
does, mostly by a delay with a two-piece density: exponential if it is ahead, and Lomax if it is
behind, since real lags have a long tail. Their scale is averaged over a grid.

Everything here takes rows sorted by time and then by position.
"""

import math
from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._rate.model.anchors import Anchors
from headcount._rate.model.priors import PRIORS, log_beta
from headcount._rate.model.rows import Rows

# The grid of scales ahead, as a share of the span. The scale behind is so many times that.
_AHEAD, _SKEW = np.geomspace(1e-5, 0.3, 20)[:, None], 4
# A mistyped row is off by between these shares of the span.
_LEAST_ERROR, _GREATEST_ERROR = 1e-3, 10
# The grid is weighed on this many rows at most.
_MOST_ROWS = 1000


class Order(NamedTuple):
    """Which rows pin the counter, and which are mistyped. The rest were dated late."""

    probability: float
    kept: Ints
    mistyped: Ints
    late: bool


class Strays:
    """The rows that are not in a `chain` of anchors.

    Attributes
    ----------
    if_exact, if_late
        The log density of which rows stray and of their positions, for each kind of date.
    too_early
        Whether each is so far ahead that it is probably mistyped even among late dates.
    unsupported
        Whether each overtakes a longer run of the chain than so few late rows could explain.
    """

    def __init__(self, position: Ints, rows: Rows, chain: Anchors) -> None:
        span = max(float(np.ptp(chain.bridged().position)), 1)
        # Taking the trend out first lets the chain reach beyond its own ends.
        times, pace = np.array([rows.opens, rows.closes]), span / np.ptp(chain.time)
        due = pace * times + np.interp(times, chain.time, chain.position - pace * chain.time)
        start, width = (due[0] - position) / span, np.maximum(np.ptp(due, axis=0) / span, 1e-7)
        error = np.abs(start + width / 2) + width + _LEAST_ERROR
        wrong = 1 / (error * 2 * np.log(_GREATEST_ERROR / _LEAST_ERROR))

        def sound(some: slice, scales: Floats) -> Floats:
            ends = np.array([start, start + width])[:, None, some] / scales
            ahead, behind = np.exp(ends.clip(max=0)), _SKEW / (1 + ends.clip(0) / (2 * _SKEW)) ** 2
            mass = ahead[1] - ahead[0] + (behind[0] - behind[1])
            return np.asarray(mass / (1 + _SKEW) / width[some])

        size, some = position.size, slice(None, None, 1 + position.size // _MOST_ROWS)
        # Among late dates, the mistyped rows are a smaller part of the strays.
        total = size + len(chain)
        share = min(PRIORS.mistyped * total / max(size, 1), 0.5)
        grid = np.log((1 - share) * sound(some, _AHEAD) + share * wrong[some]).sum(axis=1)
        likeliest, scale = sound(slice(None), _AHEAD[grid.argmax()])[0], -size * math.log(span)
        self.too_early = (start < 0) & (share * wrong > (1 - share) * likeliest)
        passed = np.searchsorted(chain.position, position) - np.searchsorted(chain.time, times[1])
        self.unsupported = (size / total) ** passed.clip(0) < PRIORS.mistyped / total
        self.if_late = some.step * float(np.logaddexp.reduce(grid) - math.log(grid.size))
        self.if_late += log_beta(1 + size, 1 + len(chain)) + scale
        self.if_exact = float(np.log(wrong).sum()) + math.log(1 / PRIORS.mistyped) + scale
        self.if_exact += log_beta(1 + size, 1 / PRIORS.mistyped + len(chain))


def explain_order(position: Ints, dated: Rows, late: bool | None) -> list[Order]:
    """Return the ways to account for the rows that are out of order, with their probabilities."""
    rows, chain = np.arange(position.size), longest_chain(position, dated.middles)
    others = np.delete(rows, chain)
    exact = Order(1.0, chain, others, bool(late))
    if not others.size or late is False or not np.ptp(dated.middles[chain]):
        return [exact]
    strays = Strays(position[others], dated[others], Anchors.of(position[chain], dated[chain]))
    if strays.too_early.all():
        return [exact]
    # Late and exact dates are equally probable beforehand.
    p_late = (
        1.0 if late else math.exp(strays.if_late - np.logaddexp(strays.if_late, strays.if_exact))
    )
    mistyped = others[strays.too_early]
    trusted = np.delete(rows, others[strays.too_early | strays.unsupported])
    kept = trusted[position[trusted] == np.maximum.accumulate(position[trusted])]
    return [exact._replace(probability=1 - p_late), Order(p_late, kept, mistyped, True)]


def longest_chain(position: Ints, time: Floats) -> Ints:
    """Return the most rows that are in order, preferring those nearest the curve of the rest.

    Examples
    --------
    >>> longest_chain(np.array([10, 99, 35, 28, 40]), np.array([1.0, 2, 2.5, 3, 4]))
    array([0, 3, 4])
    """
    if (np.diff(position) >= 0).all():
        return np.arange(position.size)
    level, after = _patience_sort(position), _patience_sort(-position[::-1])[::-1]
    rows = np.flatnonzero(level + after == level.max() + 1)
    # Rows that share a level are alternatives to one another.
    alone = np.bincount(level[rows])[level[rows]] == 1
    guide = rows[alone] if np.count_nonzero(alone) > 1 else rows
    # Taking the trend out first lets the guide reach beyond its own ends.
    excess = position - time * np.ptp(position[guide]) / (np.ptp(time[guide]) or np.inf)
    miss = np.abs(excess[rows] - np.interp(time[rows], time[guide], excess[guide]))
    rows = rows[np.lexsort((miss, level[rows]))]
    chain: list[int] = []
    last = -1, -np.inf
    for row, place, value in zip(
        *(each.tolist() for each in (rows, level[rows], position[rows])), strict=True
    ):
        if place > len(chain) and row > last[0] and value >= last[1]:
            chain.append(row)
            last = row, value
    return np.array(chain)


def _patience_sort(values: Ints) -> Ints:
    """Return the length of the longest chain that ends at each value."""
    piles: list[int] = []
    lengths = []
    for value in values.tolist():
        pile = bisect_right(piles, value)
        piles[pile : pile + 1] = [value]
        lengths.append(pile + 1)
    return np.array(lengths)
