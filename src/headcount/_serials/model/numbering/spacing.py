"""A cheap screen on the gaps between serials, for one sample or a million groups.

The serials of a random sample cut their range into gaps that are, but for their sum, independent
and exponential. Strays, blocks and clumps all show as gaps that are less even than that. Only a
sample that fails this screen is searched for them, so a group that passes needs no more than its
summary. The formulas use arithmetic alone, to be quick on Python numbers and on arrays alike.
"""

import math
from typing import Any, NamedTuple, TypeVar

import numpy as np

from headcount._core.arrays import Bools, Floats, Ints
from headcount._serials.model.numbering.criteria import Criteria

Number = TypeVar("Number", float, Floats)

# Among three serials, any two are a "cluster" and the third a "stray".
FEWEST_GAPS = 3


class Spacings(NamedTuple):
    """What the numbering needs to know of each group's distinct serials, one entry a group."""

    seen: Ints
    lowest: Ints
    highest: Ints
    divisor: Ints
    """The greatest common divisor of the gaps between neighbours, or of some of them."""
    widest: Ints
    """The widest gap. Like `divisor` and `log_gaps`, it is 0 for a lone serial."""
    log_gaps: Floats
    """The sum of the gaps' natural logarithms."""

    def take(self, groups: Bools) -> "Spacings":
        """Return the entries of the marked `groups`."""
        return self if groups.all() else Spacings._make(column[groups] for column in self)


def is_irregular(
    gaps: Number, span: Number, widest: Number, log_gaps: Number, lead: Number, criteria: Criteria
) -> Any:
    """Tell whether a sample has to be searched for strays, blocks and clumps.

    Lengths are in steps. `lead` is the lowest serial's place in the series, which is one more gap,
    or 0 if the start is unknown.
    """
    wide = is_too_wide(gaps + (lead > 0), span + lead, widest, criteria)
    return (gaps >= FEWEST_GAPS) & (wide | _is_bunched(gaps, span, log_gaps))


def is_too_wide(gaps: Number, extent: Number, widest: Number, criteria: Criteria) -> Any:
    """Tell whether `widest` is too wide for one of so many `gaps` that add up to `extent`.

    The chance that some gap takes a share s or more is at most ``gaps (1 - s)^(gaps - 1)``.
    """
    share = widest / extent
    return (share >= criteria.share) & (gaps * (1 - share) ** (gaps - 1) < criteria.chance)


def _is_bunched(gaps: Number, span: Number, log_gaps: Number) -> Any:
    """Tell whether the typical gap is far below the mean gap (Moran's statistic).

    The log of the arithmetic over the geometric mean is Euler's constant for exponential gaps,
    and falls to 0 as a sample nears a census. The margin is set by simulation, so that about one
    random sample in a thousand exceeds it at ten serials, and far fewer at four or two hundred.
    """
    mean = span / gaps
    expected = np.euler_gamma * (1 - mean**-0.5)
    margin = 0.25 + 4 / gaps + 6 / gaps**2
    return mean > math.e ** (log_gaps / gaps + expected + margin)
