"""Tight clumps: serials that were sampled together, and so say little more than one of them."""

import numpy as np

from headcount._core.arrays import Floats
from headcount._serials.model.numbering.criteria import Criteria
from headcount._serials.model.numbering.spacing import FEWEST_GAPS, Number

# A gap is tight below this share of the mean gap between clumps. A tenth of random gaps are too,
# so the count of clumps errs a little low, which makes room for their own width.
_TIGHT = 0.1

# Clumping is large when the serials are worth no more than this share of as many random ones.
_LARGE = 2 / 3


def roominess(seen: Number, span: Number) -> Number:
    """Score how unlike a run some serials are: how many were seen, times how many lie between."""
    return seen * (span - seen + 2)


def independent_draws(gaps: Floats, criteria: Criteria) -> int:
    """Return how many random serials a sample is worth, from its `gaps` counted in steps.

    That is all of them, unless they come in clumps. Then the unseen numbers beyond the last clump
    are like those between any two, and the answer is the count of random serials that would leave
    so many between them. In a sparse sample it is the count of clumps.
    """
    seen, span = len(gaps) + 1, float(gaps.sum())
    unseen = span - len(gaps)
    if len(gaps) < FEWEST_GAPS or unseen <= 0:
        return seen
    loose = _count_loose(gaps - 1)
    draws = 1 + round(loose * span / (unseen + loose))
    if draws > _LARGE * seen:
        return seen
    tight = np.sort(gaps)[: len(gaps) - loose]
    return draws if _chance_of_tight(tight, len(gaps), span) < criteria.chance else seen


def _count_loose(unseen: Floats) -> int:
    """Count the gaps that are not tight. Each one found tight raises the mean of the rest."""
    while len(loose := unseen[unseen > _TIGHT * unseen.mean()]) < len(unseen):
        unseen = loose
    return len(loose)


def _chance_of_tight(tight: Floats, gaps: int, span: float) -> float:
    """Bound the chance that so many random gaps are as small as the sorted `tight` ones.

    This is Chernoff's bound on the binomial tail, at the most surprising rank. The smallest few
    ranks are passed over: one pair of neighbours is no pattern.
    """
    found = np.arange(1, len(tight) + 1) / gaps
    expected = -np.expm1(tight * np.log1p(-gaps / span))
    telling = (found > expected) & (found >= 1 - _LARGE)
    found, expected = found[telling], expected[telling]
    divergence = found * np.log(found / expected) + (1 - found) * np.log(
        (1 - found) / (1 - expected)
    )
    return float(np.exp(-gaps * divergence.max(initial=0)))
