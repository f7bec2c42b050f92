"""How much reason the serials give to doubt one evenly sampled block, for one series or a million.

The serials of a random sample cut their range into gaps that are, but for their sum, independent
and exponential. Three statistics test that, and need only a summary of the serials. While all are
ordinary, the exact answer for one block stands. Beyond that the other readings come in gradually,
so that the answer never jumps. The formulas are quick on Python numbers and on arrays alike.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from headcount._numerics.elementwise import Real, functions_for

_START_LEVEL, _WIDE_LEVEL, _UNEVEN_LEVEL = 0.135, 0.10, 0.05
"""The p-values at which doubt begins. They fall as the gaps grow in number and show more."""
_SLIGHT_UNEVENNESS = 0.1
"""No real sample is quite even, and a large one would fail any test for less than this."""
_FULL_DOUBT = 1.3


class Doubt(NamedTuple):
    """Each statistic's level divided by its p-value. Below 1 there is no doubt."""

    late: Any
    """The lowest serial lies far from the first number."""
    wide: Any
    """One gap is far wider than the rest: a stray or a hole."""
    uneven: Any
    """Many gaps are far narrower than their mean: clumps or blocks."""


def doubt(gaps: Real, span: Real, widest: Real, log_gaps: Real, lead: Real) -> Doubt:
    """Test serials that have one or more `gaps` between them, all measured in steps.

    Parameters
    ----------
    span, widest, log_gaps
        The sum of the gaps, their maximum, and the sum of their logarithms.
    lead
        The lowest serial's place in the series, which is one more gap; 0 if the start is unknown.
    """
    xp = functions_for(span)
    strictness = gaps**0.8
    late = (span / (span + xp.maximum(lead - 1, 0))) ** gaps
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
    several = gaps > 1
    return Doubt(
        _START_LEVEL / (strictness * late + 1e-300),
        several * _WIDE_LEVEL / (strictness * wide + 1e-300),
        several * _UNEVEN_LEVEL / (strictness * uneven + 1e-300),
    )


def log_ramp(doubt: float) -> float:
    """Return the log of the share of their weight that other readings get at this much doubt."""
    return math.log(min((doubt - 1) / (_FULL_DOUBT - 1), 1)) if doubt > 1 else -math.inf


_SHORT = 100
"""Up to this many gaps, Python's own arithmetic is quicker than calls to NumPy."""


def doubt_of(gaps: Any, step: int, lead: int) -> Doubt:
    """Test one series, from the list or the array of the `gaps` between its serials."""
    if len(gaps) <= _SHORT:
        gaps = gaps if type(gaps) is list else gaps.tolist()
        span, widest, log_gaps = sum(gaps), max(gaps), sum(map(math.log, gaps))
    else:
        lengths = np.asarray(gaps, dtype=float)
        span, widest, log_gaps = lengths.sum().item(), lengths.max().item(), np.log(lengths).sum()
    count = float(len(gaps))
    return doubt(count, span / step, widest / step, log_gaps - count * math.log(step), float(lead))
