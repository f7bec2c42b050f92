"""What serials out of order mean: mistyped rows, or dates that are later than the issue.

The longest rising chain of rows says roughly when each serial was due. A row's delay, from then to
its date, has a two-piece density: exponential if it is ahead, and Lomax if it is behind, since real
lags have a long tail. If the dates are exact, that density is cut off where the row would break the
order. Either way an unknown share of the rows is mistyped, with a log-uniform delay. Both scales
and that share are averaged over a grid.

Everything here takes rows sorted by time and then by position.
"""

from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._rate.model.anchors import Anchors, behind_neighbours
from headcount._rate.model.chains import longest_chain
from headcount._rate.model.gaussian import stratified

# The grid: the scale ahead as a share of the span, the scale behind as a multiple of that, and the
# share of mistyped rows with its prior probability.
_AHEAD, _SKEW, _MISTYPED = (
    axis.reshape(-1, 1)
    for axis in np.meshgrid(np.geomspace(1e-5, 0.3, 20), [1, 4, 16], [0.003, 0.015, 0.06])
)
_LOG_PRIOR = np.log(np.where(_MISTYPED < 0.05, 0.45, 0.1))[:, 0]
# A mistyped row is off by between these shares of the span.
_LEAST_ERROR, _GREATEST_ERROR = 1e-3, 10
# The grid is weighed on this many rows at most, and then represented by this many points.
_MOST_ROWS, _POINTS = 1000, 10


class Order(NamedTuple):
    """Which rows pin the counter, and which are mistyped. The rest were dated late."""

    probability: float
    kept: Ints
    mistyped: Ints
    late: bool


def explain_order(position: Ints, opens: Floats, width: Floats, late: bool | None) -> list[Order]:
    """Return the ways to account for the rows that are out of order, with their probabilities."""
    rows, chain = np.arange(position.size), longest_chain(position, opens)
    strays = np.delete(rows, chain)
    orders = [Order(1.0, chain, strays, bool(late))]
    if not strays.size or late is False or opens[chain[0]] == opens[chain[-1]]:
        return orders
    delays = _Delays(position, opens, width, chain)
    judged = np.delete(rows, chain[[0, -1]])
    judged = judged[:: -(-judged.size // _MOST_ROWS)]
    sound, wrong = delays.likelihoods(judged)
    if_late = _LOG_PRIOR + np.log(sound + wrong).sum(axis=1)
    if_exact = _LOG_PRIOR + np.log(sound / delays.in_order(judged) + wrong).sum(axis=1)
    # Late and exact dates are equally probable beforehand.
    evidence = np.logaddexp.reduce([if_late, if_exact], axis=1)
    p_late = 1.0 if late else float(np.exp(evidence[0] - np.logaddexp(*evidence)))

    sound, wrong = delays.likelihoods(strays, stratified(if_late, _POINTS))
    doubted = (wrong / (sound + wrong)).mean(axis=0) > 0.5
    if doubted.all():
        return orders
    # A row that is behind pins nothing either way, and may well be late.
    mistyped = strays[doubted & (delays.start[strays] < 0)]
    trusted = np.delete(rows, mistyped)
    kept = trusted[position[trusted] == np.maximum.accumulate(position[trusted])]
    return [orders[0]._replace(probability=1 - p_late), Order(p_late, kept, mistyped, True)]


class _Delays:
    """How long after it was due each row is dated, in shares of the span: a range, as a date is."""

    def __init__(self, position: Ints, opens: Floats, width: Floats, chain: Ints) -> None:
        at, when = position[chain], Anchors.of(position[chain], opens[chain], width[chain]).time
        span = when[-1] - when[0]
        # Taking the trend out first lets the chain reach beyond its own ends.
        trend = (position - at[0]) * (span / max(at[-1] - at[0], 1))
        due = trend + np.interp(position, at, when - trend[chain])
        due[chain] = when - behind_neighbours(at, when)
        self.start, self._width = (opens - due) / span, np.maximum(width / span, 1e-7)
        self._room = np.zeros((2, position.size))
        ends = np.array([opens[chain[:-2]], (opens + width)[chain[2:]]])
        self._room[:, chain[1:-1]] = (ends - due[chain[1:-1]]) / span + [[0], [1e-7]]

    def likelihoods(self, rows: Ints, grid: Ints | slice = slice(None)) -> tuple[Floats, Floats]:
        """Return the joint chance of each row's date with its being sound, and with its not."""
        start, width, share = self.start[rows], self._width[rows], _MISTYPED[grid]
        error = np.abs(start + width / 2) + width + _LEAST_ERROR
        wrong = width / error / (2 * np.log(_GREATEST_ERROR / _LEAST_ERROR))
        return (1 - share) * _mass(start, start + width, grid), share * wrong

    def in_order(self, rows: Ints) -> Floats:
        """Return the chance that each row keeps the order, or infinity if it does not keep it."""
        mass = _mass(self._room[0, rows], self._room[1, rows], slice(None))
        return np.where(mass > 0, mass, np.inf)


def _mass(low: Floats, high: Floats, grid: Ints | slice) -> Floats:
    """Return the chance of a delay between `low` and `high`, by point of the grid and row."""
    ends, skew = np.array([low, high])[:, None] / _AHEAD[grid], _SKEW[grid]
    below = np.exp(np.minimum(ends, 0))
    above = skew / (1 + np.maximum(ends, 0) / (2 * skew)) ** 2
    return np.asarray((below[1] - below[0] + (above[0] - above[1])) / (1 + skew))
