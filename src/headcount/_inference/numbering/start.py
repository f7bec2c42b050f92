"""Where a series, or a block of one, starts."""

import math
from typing import Any, TypeVar

from headcount._common.arrays import Ints
from headcount._inference.numbering.criteria import Criteria
from headcount._inference.numbering.spacing import Number

Whole = TypeVar("Whole", int, Ints)

# A round number is taken as the start at these odds. One unround start in thirty reaches them by
# luck, and is then misplaced by a gap or two, which is about the uncertainty that it had anyway.
_ROUND_ODDS = 10

# Roundness may tip a doubtful case against a start at 1, but never make the case alone.
MOST_ROUND_ODDS = 30


def first_on_step(origin: int, serial: Whole, step: int) -> Whole:
    """Return the first number from `origin` on that is a whole number of steps below `serial`."""
    return origin + (serial - origin) % step


def chance_of_start(gaps: Number, span: Number, lead: Number) -> Any:
    """Return how often a random sample leaves `lead` unseen numbers, or more, below its `span`."""
    return (span / (span + lead)) ** gaps


def round_start(lowest: int, spacing: float) -> tuple[int | None, float]:
    """Find a round number, such as 100001, just below the `lowest` of serials `spacing` apart.

    The lowest serial lies an exponential distance above the start. If starts were arbitrary, it
    would lie anywhere between two multiples of a power of ten. The ratio of the two densities is
    the odds on the multiple.

    Returns
    -------
    start : int or None
        One more than the multiple, unless that itself was seen. None if the odds are too low.
    odds : float
    """
    start, odds, unit = lowest, 1.0, 100
    while unit <= lowest:
        unseen = max(lowest % unit - 1, 0)
        if (ratio := unit / spacing * math.exp(-unseen / spacing)) > odds:
            start, odds = lowest - unseen, ratio
        unit *= 10
    return (start if odds >= _ROUND_ODDS else None), odds


def starts_late(lowest: int, span: int, draws: int, widest: float, criteria: Criteria) -> bool:
    """Tell whether so many independent `draws` rule out a series that starts at 1."""
    share = lowest / (lowest + span)
    if share < criteria.share or lowest <= widest:
        return False
    # The less there is to gain, the more evidence it takes.
    bar = criteria.chance if share > 0.5 else criteria.chance * (2 * share) ** 2
    excess: float = chance_of_start(draws - 1, span, lowest) / bar
    return excess < MOST_ROUND_ODDS and excess < round_start(lowest, span / (draws - 1))[1]
