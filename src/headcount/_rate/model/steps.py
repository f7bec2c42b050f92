"""The step between a counter's numbers.

Under a step of 1, a gap is a multiple of s with probability 1 / s. So each gap that is one
multiplies the odds on that step by s.
"""

import math

import numpy as np

from headcount._core.arrays import Bools, Ints
from headcount._core.errors import InputError
from headcount._rate.model.priors import PRIORS

# Leaves room, within 64-bit integers, for a forecast.
_FARTHEST = 10**17
# The share of serials that may be off a stated step. Half as many may be off one that is found.
_OFF_STEP = 0.2
# A few gaps often share a factor by chance, so a step with lesser odds is not pursued.
_LEAST_ODDS = 0.7


def step_probabilities(serials: Ints, *, table: bool) -> dict[int, float]:
    """Return the probability of each step that the serials allow.

    Round serials may be milestones, however many there are, which limits the odds: most of
    all in a `table` with a row for each year or month, where even 1001 and 1999 are round.
    """
    gaps = np.asarray(np.diff(np.sort(serials)), serials.dtype)
    gaps = gaps[gaps > 0]
    # Three gaps usually have the step itself as their divisor, and usually include no typo.
    threes = gaps[: min(gaps.size // 3, 12) * 3].reshape(-1, 3).tolist()
    # A few multiples of the step often share a further factor.
    common = int(np.gcd.reduce(gaps)) if threes else 1
    steps = {common // factor for factor in (1, 2, 3) if common % factor == 0}
    # People invent examples from multiples of ten, so such serials have one gap discounted.
    rounded = bool(threes) and np.mean((serials + table) % 10 <= 2 * table) > 1 - _OFF_STEP
    log_odds = {1: 0.0}
    for step in sorted(steps.union(math.gcd(*each) for each in threes) - {1}):
        fitting = np.unique(serials % step, return_counts=True)[1].max()
        odds = math.log(PRIORS.step) + (fitting - 3 - rounded) * math.log(step)
        odds += (off := serials.size - fitting) * math.log(PRIORS.mistyped)
        if off > _OFF_STEP * gaps.size / 2 or odds < math.log(_LEAST_ODDS):
            continue
        log_odds[step] = odds
        if step % 10 == 0 and rounded:
            apart = 0.1 if table else np.median(gaps.astype(float)) / step
            log_odds[1] = max(log_odds[1], odds - math.log(min(10 / step * math.sqrt(apart), 2)))
    total = np.logaddexp.reduce(list(log_odds.values()))
    return {step: math.exp(odds - total) for step, odds in log_odds.items()}


def on_step(serials: Ints, exact: Bools, step: int) -> tuple[int, Bools]:
    """Return a middling serial that is on the step, and which serials can be counted from it."""
    if step > max(serials.max() - serials.min(), 1):
        raise InputError(f"The step is {step:,}, more than the serials differ. Correct the step.")
    known = exact if exact.any() else np.arange(serials.size) == 0
    offsets, counts = np.unique(serials[known] % step, return_counts=True)
    fitting = serials % step == offsets[counts.argmax()]
    if np.count_nonzero(off := exact & ~fitting) > _OFF_STEP * serials.size:
        raise InputError(
            f"The step is {step:,}, but {serials[fitting][0]} and {serials[off][0]} are not "
            "a whole number of steps apart. Correct the step, or leave it out."
        )
    origin = int(np.sort(serials[fitting])[counts.max() // 2])
    far = np.abs(serials - origin) // step >= _FARTHEST
    if np.count_nonzero(far) > _OFF_STEP * serials.size:
        raise InputError(
            f"{origin} and {serials[far][0]} are more than {_FARTHEST:.0e} apart, too far for a "
            "counter. If only part of each serial counts, pick it out with a pattern."
        )
    return origin, ~(off | far)
