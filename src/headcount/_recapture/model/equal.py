"""The textbook model, in which all individuals are equally easy to catch."""

from collections.abc import Sequence

import numpy as np

from headcount._core.arrays import Floats
from headcount._numerics.sampling import log_hypergeometric
from headcount._recapture.model.base import CaptureModel
from headcount._recapture.model.tally import Tally

EQUAL = "equal catchability"
UNEQUAL = "unequal catchability"
_BLOCK_CELLS = 2000
"""So many pairs of an occasion and a count are computed at once, which bounds the memory."""


class EqualCatchability(CaptureModel):
    """Model M_t (Darroch 1958): the number of marked individuals in each catch is hypergeometric.

    Like all the models of recaptures, it is conditional on the sizes of the catches.
    """

    name = EQUAL

    def __init__(self, tally: Tally) -> None:
        self.tally, self.lower = tally, tally.seen
        cells, later = [], tally.seen
        for caught, again, marked in zip(
            tally.catches, tally.recaptures, tally.marked, strict=True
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

    def fitted(self, unseen: float) -> Floats:
        at_risk, _ = self.tally.risk_table
        catches = np.array(self.tally.catches, dtype=float)
        lost = catches - self.tally.releases
        chances = catches / (self.lower + unseen - np.cumsum(lost) + lost)
        return expected_counts(self.tally, np.broadcast_to(chances[:, None], at_risk.shape), unseen)

    def landmarks(self) -> Sequence[float]:
        return [chapman(self.tally)]


def expected_counts(tally: Tally, chances: Floats, unseen: float) -> Floats:
    """Return `CaptureModel.fitted`, from the chance of capture in each cell of the risk table."""
    if not tally.histories:
        recaptures: Floats = chances[:, 1] * tally.marked
        return recaptures
    counts = np.zeros(chances.shape[1] + 1)
    counts[0] = tally.seen + unseen
    for chance in chances:
        caught = counts[:-1] * chance
        counts[:-1] -= caught
        counts[1:] += caught
    return counts[1:]


def chapman(tally: Tally) -> float:
    """Return Chapman's estimate or, from three occasions on, his form of Schnabel's.

    Either can fall below the number seen, and is then raised to it.
    """
    again = sum(tally.recaptures)
    if len(tally.catches) == 2:
        lost = tally.catches[0] - tally.marked[1]
        estimate = (tally.marked[1] + 1) * (tally.catches[1] + 1) / (again + 1) - 1 + lost
    else:
        pairs = zip(tally.catches, tally.marked, strict=True)
        estimate = sum(caught * marked for caught, marked in pairs) / (again + 1)
    return max(estimate, float(tally.seen))


def chao(tally: Tally) -> float | None:
    """Return Chao's lower estimate, if it is known how often each individual was caught."""
    if tally.frequencies is None:
        return None
    once, twice = tally.frequencies[:2].tolist()
    unseen: float = once * once / (2 * twice) if twice else once * (once - 1) / 2
    return tally.seen + unseen * (1 - 1 / len(tally.catches))
