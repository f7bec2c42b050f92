"""What can still be said when a search found nothing."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from headcount._core.arrays import Bools, Floats
from headcount._core.errors import probability
from headcount._core.results import Result
from headcount._core.wording import number, percent
from headcount._numerics.search import first_true

if TYPE_CHECKING:
    from headcount._core.evidence import Evidence

_OCTAVES = np.exp2(np.arange(1001, dtype=np.float64))


@dataclass(frozen=True, repr=False)
class Bound(Result):
    """A one-sided confidence interval, from evidence that limits a count on one side only.

    It holds every count at which finding nothing has a chance of at least ``1 - prob``, and owes
    nothing to a prior.

    Attributes
    ----------
    low, high
        Its ends. Without recaptures `high` is infinite, and without hits `low` is 0.
    """

    evidence: Evidence
    low: int
    high: float
    prob: float

    @classmethod
    def from_below(cls, evidence: Evidence, prob: float) -> Bound:
        """Return the bound for evidence whose likelihood rises with the count."""
        limit = math.log1p(-probability(prob))
        offset = _first(lambda x: evidence.log_shape(evidence.lower, x) >= limit, math.inf)
        return cls(evidence, evidence.lower + offset, math.inf, prob)

    @classmethod
    def from_above(cls, evidence: Evidence, prob: float) -> Bound:
        """Return the bound for evidence whose likelihood falls from 1 at a count of 0."""
        limit = math.log1p(-probability(prob))
        last = math.inf if evidence.upper is None else float(evidence.upper)
        return cls(evidence, 0, _first(lambda x: evidence.log_shape(0, x + 1) < limit, last), prob)

    @property
    def missing(self) -> str:
        """What was not found."""
        return "recaptures" if self.high == math.inf else "hits"

    def describe(self) -> str:
        """State the bound in a phrase."""
        side = f"least {number(self.low)}" if self.high == math.inf else f"most {number(self.high)}"
        return f"at {side}, with {percent(self.prob)} confidence"

    def __repr__(self) -> str:
        return f"<Bound: {self.describe()}>"


def _first(holds: Callable[[Floats], Bools], last: float) -> int:
    """Return the least whole number from which `holds` is true, or else `last`."""
    octaves = _OCTAVES[last > _OCTAVES]
    high = octaves[holds(octaves)].min(initial=min(last, _OCTAVES[-1]))
    return int(first_true(holds, 0, high, whole=True)) if high else 0
