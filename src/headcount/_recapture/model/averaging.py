"""Which models of recaptures are averaged, and how probable each is beforehand."""

import math

from headcount._recapture.model.base import STRENGTHS, CaptureModel
from headcount._recapture.model.equal import UNEQUAL, EqualCatchability
from headcount._recapture.model.loglinear import MOST_LISTS, DependentLists, UnequalCatchability
from headcount._recapture.model.sequential import Prior, Sequential
from headcount._recapture.model.two_samples import EQUAL_WEIGHT, DependentSamples

_RESPONSE_MEAN, _RESPONSE_SD = 0.8, 0.5
"""A typical response to capture halves or doubles the hazard."""
_STEADY_EFFORT = {0.02: 0.3, 0.2: 0.4, 0.5: 0.3}
"""Traps are set much alike on each occasion. Shyness hides in uneven effort, so it allows more."""
_SHY = Prior((0.0,), -_RESPONSE_MEAN, _RESPONSE_SD, {0.02: 0.3, 0.2: 0.3, 0.6: 0.4})
_HAPPY = Prior((0.0,), _RESPONSE_MEAN, _RESPONSE_SD, _STEADY_EFFORT)
_BOTH = Prior((1.0,), -0.6, 0.8, _SHY.occasion_sds)
"""It leans to shyness, which heterogeneity masks and no other model would then allow for."""
_UNEQUAL = Prior(tuple(STRENGTHS))


def weighted_models(equal: EqualCatchability) -> list[tuple[float, CaptureModel]]:
    """Return each model that the form of the data allows, after the log of its prior weight.

    Trap-shy animals get more weight than trap-happy ones, because the other models resemble the
    second, but only shyness allows the count to be lower than the textbook's. A Schnabel table
    has nothing with which to confirm equal catchability, which starts higher there.
    """
    tally, histories = equal.tally, equal.tally.histories
    models: list[tuple[float, CaptureModel]]
    if not any(tally.recaptures):
        models = [(1, equal)]
    elif len(tally.catches) == 2:
        models = [(EQUAL_WEIGHT, equal), (1 - EQUAL_WEIGHT, DependentSamples(tally))]
    else:
        models = [
            (15 if histories else 35, equal),
            (50, Sequential("trap-shy", equal, _SHY)),
            (5, Sequential("trap-happy", equal, _HAPPY)),
        ]
        if histories:
            models.append((20, Sequential(f"{UNEQUAL} with a trap response", equal, _BOTH)))
            few = histories.occasions <= MOST_LISTS
            models.append((20 if few else 45, UnequalCatchability(equal, histories)))
            models += [(25, DependentLists(equal, histories))] if few else []
        else:
            models.append((30, Sequential(UNEQUAL, equal, _UNEQUAL)))
    total = sum(weight for weight, _ in models)
    return [(math.log(weight / total), model) for weight, model in models]
