"""Which models are averaged, how probable each is beforehand, and whether any of them fits."""

from collections.abc import Iterable, Sequence

from headcount._inference.check import FitCheck, check_fit
from headcount._recapture.model.base import EQUAL, UNEQUAL, CaptureModel
from headcount._recapture.model.equal import EqualCatchability, Interpolated
from headcount._recapture.model.hazards import HazardPriors
from headcount._recapture.model.loglinear import (
    MOST_LISTS,
    PAIRED,
    RASCH,
    DependentLists,
    UnequalCatchability,
)
from headcount._recapture.model.removal import DECLINING, UNEVEN, Depletion, Passes
from headcount._recapture.model.sequential import BOTH, HAPPY, SHY, VARIED, Sequential
from headcount._recapture.model.two_samples import EQUAL_WEIGHT, DependentSamples

Weighted = Sequence[tuple[float, CaptureModel]]
"""Models, each after its relative prior weight."""


def recapture_models(equal: EqualCatchability) -> Weighted:
    """Return each model that the form of the data allows.

    Trap-shy animals get more weight than trap-happy ones, because the other models resemble the
    second, but only shyness allows the count to be lower than the textbook's. A Schnabel table
    has nothing with which to confirm equal catchability, which starts higher there.
    """
    captures, histories = equal.captures, equal.captures.histories
    if len(captures.catches) == 2:
        return [(EQUAL_WEIGHT, equal), (1 - EQUAL_WEIGHT, DependentSamples(captures))]
    responses: Weighted = [
        (50, Sequential("trap-shy", equal, SHY)),
        (5, Sequential("trap-happy", equal, HAPPY)),
    ]
    if not histories:
        return [(35, Interpolated(captures)), (30, Sequential(UNEQUAL, equal, VARIED)), *responses]
    few = histories.occasions <= MOST_LISTS
    return [
        (15, Interpolated(captures)),
        (20 if few else 45, UnequalCatchability(UNEQUAL, equal, RASCH)),
        *([(25, DependentLists("dependent lists", equal, PAIRED))] if few else []),
        *responses,
        (20, Sequential(f"{UNEQUAL} with a trap response", equal, BOTH)),
    ]


def removal_models(passes: Passes) -> Weighted:
    """Return the models of catchability that is constant, varies by pass, or also falls."""
    return [
        (2, Depletion(EQUAL, passes, HazardPriors())),
        (3, Depletion("uneven passes", passes, UNEVEN)),
        (4, Depletion(UNEQUAL, passes, DECLINING)),
    ]


def check_models(models: Iterable[CaptureModel]) -> FitCheck:
    """Return the check of the model that fits best, or of the first that fits well."""
    checks = []
    for model in models:
        checks.append(check_fit(*model.expected(model.peak)))
        if checks[-1].dispersion == 1:
            break
    return min(checks, key=lambda check: check.dispersion)
