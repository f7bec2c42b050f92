"""The odds on a constant step between issued numbers."""

import math
from collections.abc import Sequence

import numpy as np

from headcount._serials.model.sample import SerialArray

_PRIOR = 0.1
"""A step s has the prior odds 0.1 / s^2 against a step of 1."""
_ROUNDING = 0.5
"""The odds that numbers were rounded to 10, 50, 100 and so on, against such a step."""
STEP_DOUBT = 0.7
"""The odds on a step at which doubt begins."""
OFF_STEP_SHARE = 0.2
"""The share of gaps that may be off the step. A mistyped serial spoils two."""

# Three gaps usually have the step itself as their divisor, and usually include no typo.
_BATCH = 3
PROPOSERS = 12 * _BATCH


def step_odds(gaps: SerialArray, serial: int = 0) -> dict[int, float]:
    """Return the log odds against a step of 1 for each step that the `gaps` suggest.

    `serial` is any one of the serials. If they are all round numbers they may have been rounded,
    which explains them as well as a step does, and so limits the odds.

    Examples
    --------
    >>> step_odds(np.diff([30, 60, 90]))
    {}
    >>> round(math.exp(step_odds(np.diff([3, 10, 24, 59, 66]), 3)[7]), 1)
    4.9
    """
    proposals = propose_steps(gaps[:PROPOSERS].tolist())
    fits = {step: int(np.count_nonzero(gaps % step == 0)) for step in proposals}
    return weigh_steps(fits, len(gaps), serial)


def propose_steps(gaps: Sequence[int]) -> list[int]:
    """List the steps that the first few batches of `gaps` suggest, if most suggest one."""
    starts = range(0, min(len(gaps) - _BATCH + 1, PROPOSERS), _BATCH)
    divisors = [math.gcd(*gaps[start : start + _BATCH]) for start in starts]
    if 2 * divisors.count(1) > len(divisors) or not divisors:
        return []
    common = math.gcd(*gaps)
    # A few multiples of the step often share a further factor, or one beside a power of ten.
    parts = [common // factor for factor in (1, 2, 3) if common % factor == 0]
    return sorted({*divisors, *parts, math.gcd(common, 10 ** len(str(common)))} - {0, 1})


def weigh_steps(fits: dict[int, int], gaps: int, serial: int) -> dict[int, float]:
    """Return the log odds on each step, given how many of the `gaps` it divides.

    Under a step of 1, a gap is a multiple of s with probability 1 / s. People invent examples from
    multiples of ten, so such serials have one more gap discounted.
    """
    tens = serial % 10 == 0 and any(step % 10 == 0 and fits[step] == gaps for step in fits)
    odds = {
        step: math.log(_PRIOR) + (fitting - 2 - tens) * math.log(step) - _log_choose(gaps, fitting)
        for step, fitting in fits.items()
        if gaps - fitting <= OFF_STEP_SHARE * gaps
    }
    rounded = [
        log + math.log(_ROUNDING)
        for step, log in odds.items()
        if step % 10 == serial % step == 0 and str(step).rstrip("0") in ("1", "5")
    ]
    against = float(np.logaddexp.reduce([0.0, *rounded])) if rounded else 0.0
    return {step: log - against for step, log in odds.items()}


def _log_choose(total: int, chosen: int) -> float:
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)
