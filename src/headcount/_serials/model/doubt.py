"""How much reason the serials give to doubt one evenly sampled block, for one series or a million.

The serials of a random sample cut their range into gaps that are, but for their sum, independent
and exponential. Three statistics test that, and need only a summary of the serials. While all are
ordinary, the exact answer for one block stands. Beyond that the other readings come in gradually,
so that the answer never jumps. The formulas are quick on Python numbers and on arrays alike.
"""

import math
import operator
from typing import Any, NamedTuple

import numpy as np

from headcount._numerics.elementwise import Real, functions_for
from headcount._serials.model.sample import SerialArray

_START_LEVEL, _WIDE_LEVEL, _UNEVEN_LEVEL = 0.12, 0.10, 0.05
_STRICTNESS = 0.87
"""The p-values at which doubt begins, and the power of the count of gaps that divides them."""
_SLIGHT_UNEVENNESS = 0.1
"""No real sample is quite even, and a large one would fail any test for less than this."""
_FULL_DOUBT = 1.25
"""With one gap, the doubt from which the other readings have all of their probability."""
_TINY = 1e-300
_SHORT = 100
"""Up to this many gaps, Python's own arithmetic is quicker than calls to NumPy."""


class Doubt(NamedTuple):
    """Each statistic's level divided by its p-value. Below 1 there is no doubt."""

    late: float
    """The lowest serial lies far from the first number."""
    wide: float
    """One gap is far wider than the rest: a stray or a hole."""
    uneven: float
    """Many gaps are far narrower than their mean: clumps or blocks."""


def doubt(serials: SerialArray, step: int, lead: int) -> Doubt:
    """Test two or more sorted distinct `serials`.

    `lead` is the lowest one's place in the series, which is one more gap; 0 if that is unknown.
    """
    count = len(serials) - 1
    if count <= _SHORT:
        values = serials.tolist()
        gaps = list(map(operator.sub, values[1:], values))
        span, widest, log_gaps = values[-1] - values[0], max(gaps), sum(map(math.log, gaps))
    else:
        lengths = np.diff(serials).astype(np.float64)
        span, widest, log_gaps = lengths.sum().item(), lengths.max().item(), np.log(lengths).sum()
    span, log_gaps = span / step, float(log_gaps) - count * math.log(step)
    p_value = (span / (span + max(lead - 1, 0))) ** count
    late = _START_LEVEL / (count**_STRICTNESS * p_value + _TINY)
    return Doubt(late, *gap_doubts(float(count), span, widest / step, log_gaps, float(lead)))


def gap_doubts(gaps: Real, span: Real, widest: Real, log_gaps: Real, lead: Real) -> tuple[Any, Any]:
    """Return the doubts `wide` and `uneven` for so many `gaps`, measured in steps.

    Parameters
    ----------
    span, widest, log_gaps
        The sum of the gaps, their maximum, and the sum of their logarithms.
    """
    xp = functions_for(span)
    count, extent = gaps + (lead > 0), span + lead
    wide = count * (1 - widest / extent) ** (count - 1)
    # Moran's statistic is the log of the arithmetic over the geometric mean. For exponential gaps
    # it is nearly chi-squared, and whole numbers lower it as a sample nears a census.
    mean, freedom = extent / count, xp.maximum(count - 1, 1)
    moran = xp.log(mean) - (log_gaps + xp.log(xp.maximum(lead, 1))) / count
    moran += np.euler_gamma * mean**-0.5 - _SLIGHT_UNEVENNESS * gaps / (gaps + 20)
    ratio = xp.maximum(moran, 0) * count / (freedom * (np.euler_gamma + 0.08 / count))
    score = (ratio ** (1 / 3) - 1) * (4.5 * freedom) ** 0.5 + (4.5 * freedom) ** -0.5
    score = xp.maximum(score, 0)
    uneven = xp.exp(-score * (0.717 + 0.416 * score)) / 2  # The normal tail (Lin 1989).
    level = (gaps > 1) * gaps**-_STRICTNESS
    return level * _WIDE_LEVEL / (wide + _TINY), level * _UNEVEN_LEVEL / (uneven + _TINY)


def log_ramp(doubt: float, gaps: int = 1) -> float:
    """Return the log of the share of their probability that other readings get at this doubt.

    A p-value falls with the power `gaps` as one serial moves, so the ramp lengthens with that.
    """
    if doubt <= 1:
        return -math.inf
    return math.log(min(math.log(doubt) / (math.log(_FULL_DOUBT) * min(gaps, 6)), 1))
