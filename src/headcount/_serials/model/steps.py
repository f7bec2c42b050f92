"""The step between issued numbers that serials suggest, and the unit they may be rounded to."""

import math
import operator
from collections.abc import Sequence

from headcount._numerics.elementwise import Real, functions_for

_BATCH = 4
"""So many serials usually have the step itself as their divisor, and usually include no typo."""
HEAD = 12 * _BATCH
"""The lowest so many serials suggest the step."""


def common_step(serials: Sequence[int]) -> int:
    """Return the greatest step that sorted `serials` keep to, but for one in each dozen.

    Examples
    --------
    >>> common_step([3, 10, 24, 59]), common_step([5, 6, *range(15, 150, 10)])
    (7, 10)
    """
    gaps = list(map(operator.sub, serials[1:], serials))
    common = math.gcd(*gaps) or 1
    if len(serials) < 3 * _BATCH:
        return common
    starts = range(0, len(serials) - _BATCH + 1, _BATCH)
    divisors = sorted([math.gcd(*gaps[at : at + _BATCH - 1]) for at in starts])
    # Most batches have the step as a divisor, and some of them a multiple of it by chance.
    for step in sorted(set(divisors[: (len(divisors) + 1) // 2]) - {common}, reverse=True):
        offsets = sorted([serial % step for serial in serials])
        if offsets.count(offsets[len(offsets) // 2]) >= len(serials) - len(divisors) // 2 - 1:
            return step
    return common


def log_step_prior(step: Real) -> Real:
    """Return the log probability of a step above 1 and of one offset from its multiples."""
    log = functions_for(step).log
    logs: Real = -log(step - 1) - 2 * log(step)
    return logs


def round_unit(serial: int, step: int) -> int:
    """Return the greatest power of ten that divides all the serials on this `step`."""
    unit = 1
    while step % (10 * unit) == serial % (10 * unit) == 0:
        unit *= 10
    return unit
