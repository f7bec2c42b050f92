"""The step between a counter's numbers."""

import math

import numpy as np

from headcount._core.arrays import Bools, Ints
from headcount._core.errors import InputError
from headcount._rate.model.priors import NEGLIGIBLE
from headcount._rate.model.step_odds import OFF_STEP_SHARE, STEP_DOUBT, step_odds

# Leaves room, within 64-bit integers, for a forecast.
_FARTHEST = 10**17
# Serials that are all round may be milestones, however many there are. If they lie one step apart,
# that is as probable as a true step of this size. Smaller steps and wider gaps favour a true step.
_ROUND_STEP = 10
# In a maker's table, serials are rounded whatever their gaps, so those count as this many steps.
_TABLE_GAP = 0.1


def step_probabilities(serials: Ints, *, table: bool) -> dict[int, float]:
    """Return the probability of each step that the serials allow.

    A `table` has one row for each year or month, and may list 1001 or 1999 as round numbers.
    """
    if serials.size < 2:
        return {1: 1.0}
    log_odds = {1: 0.0}
    gaps = np.asarray(np.ediff1d(np.sort(serials)), serials.dtype)
    for step, odds in step_odds(gaps[gaps > 0], int(serials.min())).items():
        offsets = np.unique(serials % step, return_counts=True)[1]
        if odds < math.log(STEP_DOUBT) or offsets.max() < (1 - OFF_STEP_SHARE) * serials.size:
            continue
        log_odds[step] = odds
        if step % 10 == 0 and np.mean((serials + table) % 10 <= 2 * table) > 1 - OFF_STEP_SHARE:
            apart = _TABLE_GAP if table else max(float(np.median(gaps)) / step, 1)
            limit = _ROUND_STEP / step * math.sqrt(apart)
            log_odds[1] = max(log_odds[1], odds - math.log(limit))
    total = np.logaddexp.reduce(list(log_odds.values()))
    chances = {step: math.exp(odds - total) for step, odds in log_odds.items()}
    return {step: chance for step, chance in chances.items() if chance > NEGLIGIBLE}


def on_step(serials: Ints, exact: Bools, step: int) -> tuple[int, Bools]:
    """Return a middling serial that is on the step, and which serials can be counted from it."""
    if step > max(serials.max() - serials.min(), 1):
        raise InputError(f"The step is {step:,}, more than the serials differ. Correct the step.")
    known = exact if exact.any() else np.arange(serials.size) == 0
    offsets, counts = np.unique(serials[known] % step, return_counts=True)
    fitting = serials % step == offsets[counts.argmax()]
    if np.count_nonzero(off := exact & ~fitting) > OFF_STEP_SHARE * serials.size:
        raise InputError(
            f"The step is {step:,}, but {serials[fitting][0]} and {serials[off][0]} are not "
            "a whole number of steps apart. Correct the step, or leave it out."
        )
    origin = int(np.sort(serials[fitting])[counts.max() // 2])
    far = np.abs(serials - origin) // step >= _FARTHEST
    if np.count_nonzero(far) > OFF_STEP_SHARE * serials.size:
        raise InputError(
            f"{origin} and {serials[far][0]} are more than {_FARTHEST:.0e} apart, too far for a "
            "counter. If only part of each serial counts, pick it out with a pattern."
        )
    return origin, ~(off | far)
