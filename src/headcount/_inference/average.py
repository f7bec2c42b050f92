"""Averaging over models, so that an interval carries the doubt about which of them is right."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from headcount._core.arrays import Floats
from headcount._core.errors import InputError, check_choice, real_number
from headcount._inference.evidence import Evidence
from headcount._numerics.special import log_sum_exp


def model_weights(
    usual: Mapping[str, float], given: Mapping[str, float] | None
) -> dict[str, float]:
    """Return the prior probabilities of the models, less those that have none.

    The models that `given` does not name share what it leaves of 1, in their `usual` proportions.
    If it leaves nothing, or names them all, its weights are scaled to add up to 1.

    >>> model_weights({"equal": 0.25, "unequal": 0.5, "shy": 0.25}, {"shy": 0, "equal": 0.75})
    {'equal': 0.75, 'unequal': 0.25}
    """
    named = {}
    for name, weight in (given or {}).items():
        check_choice(name, "A model's name", usual)
        named[name] = real_number(weight, f"The weight of {name}")
    others = sum(weight for name, weight in usual.items() if name not in named)
    scale = max(1 - sum(named.values()), 0) / others if others else 0
    weights = {name: named.get(name, scale * weight) for name, weight in usual.items()}
    if min(weights.values()) < 0 or not (total := sum(weights.values())):
        raise InputError("The models' weights must be 0 or more, and not all 0. Change them.")
    return {name: weight / total for name, weight in weights.items() if weight}


class Average(Evidence):
    """The likelihood L(N) = sum of w_m L_m(N) of one observation under several models m.

    This is Bayesian model averaging (Hoeting and others 1999): the posterior is a mixture of those
    that the models give, each weighted by how well it predicted the data.

    Parameters
    ----------
    models
        Each model's log weight, log w_m, and its likelihood. The log likelihoods must keep every
        constant that differs between the models. Their bounds may differ.
    """

    def __init__(self, models: Sequence[tuple[float, Evidence]]) -> None:
        self._models = models
        self.lower = min(model.lower for _, model in models)
        uppers = [model.upper for _, model in models if model.upper is not None]
        self.upper = max(uppers) if len(uppers) == len(models) else None
        self.smooth = all(model.smooth for _, model in models)

    def models(self) -> Sequence[tuple[float, Evidence]]:
        return self._models

    def log_likelihood(self, n: Floats) -> Floats:
        return self.log_shape(0, n)

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        logs = np.full((len(self._models), offset.size), -np.inf)
        for row, level, (_, model) in zip(logs, self._levels, self._models, strict=True):
            own = offset + float(origin - model.lower)
            last = math.inf if model.upper is None else float(model.upper - model.lower)
            inside = (own >= 0) & (own <= last)
            row[inside] = level + model.log_shape(model.lower, own[inside])
        return log_sum_exp(logs)

    @cached_property
    def _levels(self) -> list[float]:
        """Each model's log weight, plus the constant that its `log_shape` leaves out."""
        return [log_weight + model.log_level for log_weight, model in self._models]

    def landmarks(self) -> Sequence[float]:
        # The sum jumps where a model begins or ends, so both sides of each bound are marked.
        marks: list[float] = []
        for _, model in self._models:
            marks += [model.lower - 1, model.lower, *model.landmarks()]
            marks += [] if model.upper is None else [model.upper, model.upper + 1]
        return marks
