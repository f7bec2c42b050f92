"""Where a series, or a block of one, starts."""

import math
from typing import Any, TypeVar

from headcount._core.arrays import Ints
from headcount._serials.model.numbering.criteria import Criteria
from headcount._serials.model.numbering.spacing import Number

Whole = TypeVar("Whole", int, Ints)

# A round number is taken as the start at these odds. One unround start in thirty reaches them by
# luck, and is then misplaced by a gap or two, which is about the uncertainty that it had anyway.
_ROUND_ODDS = 10
_LEAST_UNIT = 100

# Roundness may tip a doubtful case against a start at 1, but never make the case alone.
MOST_ROUND_ODDS = 30


def first_on_step(origin: Whole | int, serial: Whole, step: int) -> Whole:
    """Return the first number from `origin` on that is a whole number of steps below `serial`."""
    return origin + (serial - origin) % step


def chance_of_start(gaps: Number, span: Number, lead: Number) -> Any:
    """Return how often a random sample leaves `lead` unseen numbers, or more, below its `span`."""
    return (span / (span + lead)) ** gaps


def round_unit(*blocks: tuple[int, float]) -> tuple[int | None, float]:
    """Find a power of ten at whose multiples all `blocks` start, as at 100001 and 300001.

    Each block is given as its lowest serial and the mean gap between its serials. The lowest lies
    an exponential distance above the start. If starts were arbitrary, it would lie anywhere
    between two multiples. The product of the ratios of those densities is the odds on the unit.

    Returns
    -------
    unit : int or None
        None if the odds are too low to rely on.
    odds : float
    """
    best, most, unit = 1, 0.0, _LEAST_UNIT
    while unit <= blocks[-1][0]:
        log_odds = sum(
            math.log(unit / spacing) - (lowest - round_first(lowest, unit)) / spacing
            for lowest, spacing in blocks
        )
        if log_odds > most:
            best, most = unit, log_odds
        unit *= 10
    odds = math.exp(min(most, math.log(MOST_ROUND_ODDS)))
    return (best if odds >= _ROUND_ODDS else None), odds


def round_first(lowest: int, unit: int) -> int:
    """Return one more than the multiple of `unit` below `lowest`, unless that itself was seen."""
    return lowest - max(lowest % unit - 1, 0)


def starts_late(lowest: int, span: int, draws: int, widest: float, criteria: Criteria) -> bool:
    """Tell whether so many independent `draws` rule out a series that starts at 1."""
    share = lowest / (lowest + span)
    if share < criteria.share or lowest <= widest:
        return False
    # The less there is to gain, the more evidence it takes.
    bar = criteria.chance if share > 0.5 else criteria.chance * (2 * share) ** 2
    excess: float = chance_of_start(draws - 1, span, lowest) / bar
    return excess < MOST_ROUND_ODDS and excess < round_unit((lowest, span / (draws - 1)))[1]
