"""In a large register, the very last number may have been sought out.

The reading predicts the serials just as well as a random sample does, so its probability stays
what it was beforehand. That is enough to keep the highest serial inside a 90% interval.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from headcount._core.arrays import Floats
from headcount._distributions.counts import CountDistribution
from headcount._distributions.priors import DEFAULT_PRIOR
from headcount._inference.average import Average
from headcount._numerics.elementwise import functions_for
from headcount._numerics.tail import PowerTail
from headcount._serials.model.likelihood import Numbered, SerialLikelihood
from headcount._serials.model.priors import PRIORS


def odds_on_last(seen: int) -> float:
    """Return the odds that the highest of so many serials is there because it is the last."""
    return PRIORS.last if seen >= PRIORS.large else 0.0


class Exactly(Numbered):
    """The likelihood that allows one count alone."""

    def __init__(self, count: int) -> None:
        self.lower = self.upper = count

    def log_likelihood(self, n: Floats) -> Floats:
        return np.full(n.shape, self.level)


class TailOrLast(NamedTuple):
    """The closed form `tail`, with added mass at 0 that has these `odds` under `default`."""

    tail: PowerTail
    default: PowerTail
    odds: float

    def _share(self, covered: Any) -> Any:
        return 1 / (1 + self.tail.total(covered) / (self.odds * self.default.total(covered)))

    def mean(self, covered: Any) -> Any:
        return (1 - self._share(covered)) * self.tail.mean(covered)

    def quantile(self, covered: Any, p: Any) -> Any:
        covered = covered + 0.0 * p
        share, xp = self._share(covered), functions_for(covered)
        rest = xp.maximum((p - share) / (1 - share), math.ulp(1.0))
        return xp.where(p > share, self.tail.quantile(covered, rest), 0.0)


class PlainOrLast(Average):
    """The likelihood `plain`, or with these `odds` under the default prior, its least count."""

    def __init__(self, plain: SerialLikelihood, odds: float) -> None:
        self._plain, self._odds = plain, odds
        # This is the posterior's sum in units of its first term: a mean gap for each open end.
        draws, ends = sum(plain.draws) + plain.redraws, plain.open_ends
        total = (1 + plain.lower / draws) ** ends
        if tail := plain.closed_form(DEFAULT_PRIOR):
            total = tail.total(float(plain.lower))
        log_weight = plain.log_level + math.log(odds * total)
        super().__init__([(0.0, plain), (log_weight, Exactly(plain.lower))])

    def closed_form(self, prior: CountDistribution) -> TailOrLast | None:
        tail, default = self._plain.closed_form(prior), self._plain.closed_form(DEFAULT_PRIOR)
        return TailOrLast(tail, default, self._odds) if tail and default else None
