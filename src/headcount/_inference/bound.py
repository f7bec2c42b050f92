"""What can still be said when a search found nothing."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from headcount._core.errors import probability
from headcount._core.results import Result
from headcount._core.wording import number, percent
from headcount._numerics.search import first_true

if TYPE_CHECKING:
    from headcount._inference.evidence import Evidence

_FARTHEST = 2.0**1000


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
        offset = first_true(
            lambda x: evidence.log_shape(evidence.lower, x) >= limit, 0, _FARTHEST, whole=True
        )
        return cls(evidence, evidence.lower + int(offset), math.inf, prob)

    @classmethod
    def from_above(cls, evidence: Evidence, prob: float) -> Bound:
        """Return the bound for evidence whose likelihood falls from 1 at a count of 0."""
        limit = math.log1p(-probability(prob))
        last = _FARTHEST if evidence.upper is None else float(evidence.upper)
        high = first_true(lambda x: evidence.log_shape(0, x + 1) < limit, 0, last, whole=True)
        return cls(evidence, 0, int(high), prob)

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
