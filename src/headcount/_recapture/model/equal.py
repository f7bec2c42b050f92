"""The textbook model, in which all individuals are equally easy to catch."""

from collections.abc import Sequence

import numpy as np

from headcount._core.arrays import Floats
from headcount._numerics.special import log_hypergeometric
from headcount._recapture.model.base import EQUAL, CaptureModel, Expected, TabulatedModel
from headcount._recapture.model.captures import Captures, Histories

_BLOCK_CELLS = 2000
"""So many pairs of an occasion and a count are computed at once, which bounds the memory."""
_EMPTY = 1e-9


class EqualCatchability(CaptureModel):
    """Model M_t (Darroch 1958): the number of marked individuals in each catch is hypergeometric.

    Like all the models of recaptures, it is conditional on the sizes of the catches.
    """

    name, description = EQUAL, "model Mt, Darroch 1958"

    def __init__(self, captures: Captures) -> None:
        self.captures, self.lower, self.decay = captures, captures.seen, sum(captures.recaptures)
        self.baselines: dict[bytes, Floats] = {}
        cells, later = [], captures.seen
        for caught, again, marked in zip(
            captures.catches, captures.recaptures, captures.marked, strict=True
        ):
            later -= caught - again
            cells.append((again, marked - again, caught - again, later))
        self._cells = np.array(cells[1:], dtype=float)

    def log_given(self, unseen: Floats) -> Floats:
        total, step = np.zeros(unseen.size), 1 + _BLOCK_CELLS // (1 + unseen.size)
        for start in range(0, len(self._cells), step):
            block = self._cells[start : start + step]
            again, missed, fresh, later = block.T.repeat(unseen.size, axis=1)
            logs = log_hypergeometric(again, missed, fresh, later + np.tile(unseen, len(block)))
            total += logs.reshape(len(block), unseen.size).sum(axis=0)
        return total

    def expected(self, unseen: float) -> Expected:
        catches = np.array(self.captures.catches, dtype=float)
        lost = catches - self.captures.releases
        chances = catches / (self.lower + unseen - np.cumsum(lost) + lost)
        cells = np.outer(chances, np.ones(self.captures.risk_table[0].shape[1]))
        return expected_counts(self.captures, cells, unseen)

    def landmarks(self) -> Sequence[float]:
        return [chapman(self.captures)]


class Interpolated(TabulatedModel, EqualCatchability):
    """The same model as a spline, which is quicker, for where it is averaged or widened."""

    def integrate(self, unseen: Floats) -> Floats:
        return EqualCatchability.log_given(self, unseen)[None]


def expected_counts(captures: Captures, chances: Floats, unseen: float) -> Expected:
    """Return what to expect, from the chance of capture in each cell of the risk table."""
    at_risk, caught = captures.risk_table
    if not captures.histories:
        at_risk = at_risk + np.array([unseen, 0])
        # Given the size of a catch, its 2 x 2 table has one free cell, with Cornfield's variance.
        hits = chances * at_risk
        hits *= (caught.sum(axis=1) / hits.sum(axis=1))[:, None]
        cells = np.maximum(np.hstack([hits, at_risk - hits]), _EMPTY)
        return Expected(caught[:, 1], hits[:, 1], 1 / (1 / cells).sum(axis=1), parameters=1)
    counts = np.zeros(chances.shape[1] + 1)
    counts[0] = captures.seen + unseen
    for chance in chances:
        moved = counts[:-1] * chance
        counts[:-1] -= moved
        counts[1:] += moved
    return expected_frequencies(captures.histories, counts[1:])


def expected_frequencies(histories: Histories, fitted: Floats) -> Expected:
    """Set the numbers caught once, twice and so on beside these. The last class has the rest."""
    last = min(fitted.size, np.flatnonzero(histories.frequencies)[-1] + 2)
    seen, fitted = (np.add.reduceat(each, range(last)) for each in (histories.frequencies, fitted))
    return Expected(seen, fitted, fitted, parameters=2)


def chapman(captures: Captures) -> float:
    """Return Chapman's estimate or, from three occasions on, his form of Schnabel's.

    Either can fall below the number seen, and is then raised to it.
    """
    again = sum(captures.recaptures)
    if len(captures.catches) == 2:
        lost = captures.catches[0] - captures.marked[1]
        estimate = (captures.marked[1] + 1) * (captures.catches[1] + 1) / (again + 1) - 1 + lost
    else:
        pairs = zip(captures.catches, captures.marked, strict=True)
        estimate = sum(caught * marked for caught, marked in pairs) / (again + 1)
    return max(estimate, float(captures.seen))


def chao(captures: Captures) -> float | None:
    """Return Chao's lower estimate, if it is known how often each individual was caught."""
    if captures.frequencies is None:
        return None
    once, twice = captures.frequencies[:2].tolist()
    unseen: float = once * once / (2 * twice) if twice else once * (once - 1) / 2
    return captures.seen + unseen * (1 - 1 / len(captures.catches))
