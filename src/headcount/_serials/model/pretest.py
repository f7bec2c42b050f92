"""The pretest: whether the serials give any reason to doubt one evenly sampled run.

The serials of a random sample cut their range into gaps that are, but for their sum, independent
and exponential. Four statistics test that, and need only a summary of the serials. While all are
ordinary, the textbook answer stands. Beyond that the average over numberings comes in gradually,
so that the answer never jumps. The formulas are quick on Python numbers and on arrays alike.
"""

from typing import Any

import numpy as np

from headcount._numerics.elementwise import Real, functions_for
from headcount._serials.model.priors import BLOCKS, CLUMPS, LATE, STEPS, STRAYS, Beliefs, Priors
from headcount._serials.model.steps import log_step_prior

_TINY = 1e-300
_MOST_GAPS = 1000
"""More gaps count for no more, or the test would find the error in its own approximation."""


def doubt(
    gaps: Real,
    span: Real,
    widest: Real,
    log_gaps: Real,
    lead: Real,
    divisor: Real | float,
    beliefs: Beliefs,
    *,
    late: bool = True,
    unit: Real | float = 1.0,
) -> Any:
    """Return the share of the answer, from 0 to 1, that goes to the average over numberings.

    Parameters
    ----------
    gaps, span, widest, log_gaps
        The count of gaps, at least 1, and in steps their sum, maximum and sum of logarithms.
    lead
        The lowest serial's place in the series, which is one more gap; 0 if that is unknown.
    divisor
        The step that the serials share, or 1.
    late
        Whether the start is open to doubt.
    unit
        The greatest power of ten that divides all the serials.
    """
    xp, priors = functions_for(span), beliefs.priors
    count, extent = gaps + (lead > 0), span + lead
    far = (span / (span + xp.maximum(lead - 1, 0))) ** gaps
    wide = count * (1 - widest / extent) ** (count - 1)
    uneven = _moran_test(xp, count, extent, log_gaps + xp.log(xp.maximum(lead, 1)))
    # A test's level follows the weight of the models that it looks for.
    start, holes, clumps, step = _changes(beliefs.weights, priors) if beliefs.weights else (1,) * 4
    most = xp.maximum(holes / (wide + _TINY), clumps / count / (uneven + _TINY)) * (gaps > 1)
    most = xp.maximum(most, late * start / (far + _TINY))
    # A p-value falls faster among more gaps as one serial moves, so the ramp lengthens with them.
    share = xp.log(most * priors.level / (gaps + 1) + _TINY) / gaps**0.5
    odds = step * priors.steps / (1 + priors.late + priors.blocks + priors.clumps + priors.strays)
    log_odds = log_step_prior(xp.maximum(divisor, 2.0)) + (gaps + 1) * xp.log(divisor)
    share = xp.maximum(share, log_odds + xp.log(odds / unit + _TINY))
    return xp.minimum(xp.maximum(share / priors.ramp, 0.0), 1.0)


def moran(count: Real, total: Real, log_gaps: Real) -> Any:
    """Return Moran's statistic, the log of the gaps' mean over their geometric mean.

    The last term makes up for whole numbers, which lower it as a sample nears a census.
    """
    mean = total / count
    return functions_for(mean).log(mean) - log_gaps / count + np.euler_gamma * mean**-0.5


def _moran_test(xp: Any, count: Real, total: Real, log_gaps: Real) -> Any:
    """Return the p-value of Moran's statistic.

    For exponential gaps it is nearly chi-squared (Bartlett 1937). The tail is that of Wilson and
    Hilferty (1931) and of Lin (1989).
    """
    statistic, size = moran(count, total, log_gaps), xp.minimum(count, _MOST_GAPS)
    freedom = xp.maximum(size - 1, 1)
    ratio = xp.maximum(statistic, 0) * size / (freedom * (np.euler_gamma + 1 / (12 * size)))
    score = xp.maximum((ratio ** (1 / 3) - 1) * (4.5 * freedom) ** 0.5 + (4.5 * freedom) ** -0.5, 0)
    return xp.exp(-score * (0.717 + 0.416 * score)) / 2


def _changes(weights: tuple[float, ...], priors: Priors) -> list[float]:
    """Return how many times the usual weight lies on the models that each test looks for."""
    sought = [LATE, BLOCKS], [BLOCKS, STRAYS], [BLOCKS, CLUMPS], [STEPS]
    return [float(np.take(weights, each).sum() / priors.weights[each].sum()) for each in sought]
