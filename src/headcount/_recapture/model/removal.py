"""Catches that are not put back."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from headcount._core.arrays import Floats
from headcount._core.errors import InputError, real_number
from headcount._core.parameters import parameter
from headcount._core.questions import Question
from headcount._numerics.special import log_rising
from headcount._recapture.model.base import (
    JUDGED,
    Expected,
    Normal,
    OneOf,
    TabulatedModel,
)
from headcount._recapture.model.captures import whole_series
from headcount._recapture.model.hazards import HazardFit, fit_hazards

_WIDEST_EFFORTS = 1e6
_NO_SD = 1e-7
_ROUNDING = 1e-12


@dataclass(frozen=True)
class DepletionPriors:
    """The priors of `Depletion`. What is None is left out of the model.

    The fall in catchability levels off early if the shape is 1, as with two classes of individuals,
    and goes on if it is 4, as with gamma catchabilities.
    """

    variation: Normal | None = parameter(None, "the squared CV of catchability", JUDGED)
    strength: OneOf | None = parameter(None, "a factor for that CV squared", JUDGED)
    shape: OneOf | None = parameter(None, "the shape of the fall in catchability", JUDGED)
    passes: OneOf | None = parameter(None, "the sd of the passes' log hazards", JUDGED)


UNEVEN = DepletionPriors(passes=OneOf((0.2, 0.6)))
DECLINING = DepletionPriors(
    Normal(0.7, 0.4), OneOf((0.6, 1.4)), OneOf((1, 4)), OneOf((0.02, 0.1, 0.3))
)


@dataclass(frozen=True)
class Passes:
    """The catch and the effort of each pass, with what there is to say of their reading."""

    catches: Sequence[int]
    effort: Sequence[float]
    notes: Sequence[str] = ()
    questions: Sequence[Question] = ()

    @property
    def falling(self) -> bool:
        """Whether the mean capture came before half the effort, as a finite best fit needs."""
        progress = (np.cumsum(self.effort) - np.divide(self.effort, 2)) / sum(self.effort)
        return bool(np.average(progress, weights=self.catches) < 0.5 - _ROUNDING)


def checked_passes(catches: Iterable[int], effort: Iterable[float] | None) -> Passes:
    """Check the catches and efforts. A pass without effort and without a catch is left out."""
    if isinstance(catches, str | os.PathLike) or hasattr(type(catches), "columns"):
        raise InputError("catches is a path or a table. Read it with Removals.from_file(data).")
    counts = whole_series(catches, "The catch")
    given = [1.0] * len(counts) if effort is None else effort
    values = list(given) if isinstance(given, Iterable) else []
    if len(values) != len(counts):
        raise InputError(f"effort is {effort!r}. Give one for each of the {len(counts)} catches.")
    efforts = [real_number(each, f"The effort of pass {at}") for at, each in enumerate(values, 1)]
    for at, (caught, spent) in enumerate(zip(counts, efforts, strict=True), 1):
        if (caught or spent) and spent <= max(*efforts, 0) / _WIDEST_EFFORTS:
            raise InputError(
                f"The effort of pass {at} is {spent:g}, which could catch nothing. Give efforts "
                f"above 0, and within a factor of {_WIDEST_EFFORTS:,.0f} of each other."
            )
    made = [at for at, spent in enumerate(efforts) if spent]
    return Passes([counts[at] for at in made], [efforts[at] for at in made])


class Depletion(TabulatedModel):
    """The removal model (Moran 1951; Zippin 1956), in which catchability may fall.

    Pass j, with the effort e_j, takes each remaining individual with the hazard

        q e_j (1 + H_j / s)^(-c s) exp(u_j),

    where H_j, the cumulative hazard, is minus the log of the share that remains before it. The
    easiest go first, so the hazard of the rest falls. At the start, c is the squared coefficient of
    variation of catchability. c and the u have normal priors, or are 0.
    The chance of capture in a first pass of mean effort is uniform.

    If the catches do not fall, that prior alone would limit the count. It is then replaced by one
    without a scale, so that the likelihood levels off.
    """

    priors: DepletionPriors
    description = "after Moran 1951 and Zippin 1956"

    def __init__(self, name: str, passes: Passes, priors: DepletionPriors) -> None:
        self.name, self.priors = name, priors
        self.lower, self.decay = sum(passes.catches), int(passes.falling)
        self._sds = priors.passes.values if priors.passes else (_NO_SD,)
        self._catches = np.array(passes.catches, dtype=float)
        self._later = np.cumsum(self._catches[::-1])[::-1]
        self._effort = np.array(passes.effort) / np.mean(passes.effort)

    def integrate(self, unseen: Floats) -> Floats:
        strengths = len(self.priors.strength.values) if self.priors.strength else 1
        logs = self._fit(unseen, self._sds).log_marginal.reshape(strengths, -1, unseen.size)
        mean: Floats = np.logaddexp.reduce(logs, axis=1) - np.log(logs.shape[1])
        orders = sum(log_rising(1.0, caught) for caught in self._catches.tolist())
        total: Floats = mean + log_rising(unseen + 1, float(self.lower)) - orders
        return total

    def expected(self, unseen: float) -> Expected:
        # The u could match any catches, so they count as scatter, at the widest of their sds.
        sd, at_risk = max(self._sds), unseen + self._later
        fit = self._fit(np.array([unseen]), [sd])
        best = fit.log_marginal.argmax()
        own = fit.chances[best, :, 0]
        with np.errstate(divide="ignore"):
            hazard = -np.log1p(-own) * np.exp(-fit.occasions[best])
        usual = -np.expm1(-hazard)
        variance = at_risk * usual * (1 - usual) + (sd * at_risk) ** 2 * usual * own
        return Expected(self._catches, at_risk * usual, variance, parameters=2)

    def _fit(self, unseen: Floats, sds: Sequence[float]) -> HazardFit:
        priors, variation = self.priors, self.priors.variation or Normal()
        strengths, shapes = (
            each.values if each else [1] for each in (priors.strength, priors.shape)
        )
        problems = product(strengths, shapes, sds, unseen)
        strength, shape, pass_sd, unseen = np.array(list(problems)).T
        at_risk = unseen[:, None] + self._later
        cumulative = np.log((at_risk[:, :1] + 0.5) / (at_risk + 0.5))
        decline = -(strength * shape)[:, None] * np.log1p(cumulative / shape[:, None])
        offset = np.log(self._effort) + variation.mean * decline
        terms = variation.sd * decline[..., None, None]
        caught = self._catches[:, None]
        return fit_hazards(
            at_risk[..., None], caught, offset[..., None], terms, pass_sd, self.decay
        )
