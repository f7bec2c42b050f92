"""A constant step between issued numbers."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._serials.model.numbering.criteria import DECISIVE, Criteria

# One gap proposes the step, and one more is discounted because people give round examples:
# 30, 60, 90 is no evidence of a step of 30.
_FREE_GAPS = 2

# The share of gaps that may be off the step. A mistyped serial spoils two.
OFF_STEP_SHARE = 0.2

# Three gaps usually have the step itself as their divisor, and usually include no typo.
_BATCH = 3
PROPOSERS = 12 * _BATCH


def find_step(gaps: NDArray[Any], criteria: Criteria = DECISIVE) -> int:
    """Return the step that nearly all `gaps` between distinct serials share, or else 1.

    Examples
    --------
    >>> find_step(np.diff([30, 60, 90]))
    1
    >>> find_step(np.diff([3, 28, 53, 128, 178, 303, 378]))
    25
    """
    proposals = propose_steps(gaps[:PROPOSERS].tolist())
    fits = {step: int(np.count_nonzero(gaps % step == 0)) for step in proposals}
    return choose_step(fits, len(gaps), criteria)


def may_have_step(head: Sequence[int], criteria: Criteria) -> bool:
    """Rule out a step quickly, for most samples, from the `head` of their gaps."""
    proposals = propose_steps(head)
    return bool(proposals) and choose_step({proposals[-1]: len(head)}, len(head), criteria) > 1


def propose_steps(gaps: Sequence[int]) -> list[int]:
    """List the steps that the first few batches of `gaps` suggest, if most suggest one."""
    starts = range(0, min(len(gaps) - _BATCH + 1, PROPOSERS), _BATCH)
    divisors = [math.gcd(*gaps[start : start + _BATCH]) for start in starts]
    if 2 * divisors.count(1) > len(divisors):
        return []
    return sorted({*divisors, math.gcd(*gaps)} - {0, 1})


def choose_step(fits: dict[int, int], gaps: int, criteria: Criteria) -> int:
    """Return the most convincing step, given how many of the `gaps` each one divides, or else 1."""
    best, least = 1, math.log(criteria.chance)
    for step, fitting in fits.items():
        off = gaps - fitting
        log_chance = log_choose(gaps, off) - (fitting - _FREE_GAPS) * math.log(step)
        if off <= OFF_STEP_SHARE * gaps and log_chance < least:
            best, least = step, log_chance
    return best


def log_choose(total: float, chosen: float) -> float:
    """Return the log of a binomial coefficient, well enough for a test."""
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)
