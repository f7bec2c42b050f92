"""Catches that are not put back."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from headcount._core.arrays import Floats
from headcount._core.errors import InputError, real_number
from headcount._core.questions import Question
from headcount._numerics.special import log_rising
from headcount._recapture.model.base import Expected, Normal, OneOf, TabulatedModel
from headcount._recapture.model.captures import whole_series
from headcount._recapture.model.hazards import HazardFit, HazardPriors, fit_hazards

_WIDEST_EFFORTS = 1e6
_ROUNDING = 1e-12
UNEVEN = HazardPriors(effort=OneOf((0.2, 0.6)))
DECLINING = HazardPriors(
    None, Normal(0.7, 0.4), OneOf((0.6, 1.4)), OneOf((1, 4)), OneOf((0.02, 0.1, 0.3))
)
"""The fall levels off early at the shape 1, as with two classes of individuals, and goes on at 4,
as with gamma catchabilities."""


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

    priors: HazardPriors
    description = "after Moran 1951 and Zippin 1956"

    def __init__(self, name: str, passes: Passes, priors: HazardPriors) -> None:
        self.name, self.priors = name, priors
        self.lower, self.decay = sum(passes.catches), int(passes.falling)
        self._catches = np.array(passes.catches, dtype=float)
        self._later = np.cumsum(self._catches[::-1])[::-1]
        self._effort = np.array(passes.effort) / np.mean(passes.effort)

    def integrate(self, unseen: Floats) -> Floats:
        mean = self.priors.mix(self._fit(unseen, self.priors).log_marginal, unseen.size)
        orders = sum(log_rising(1.0, caught) for caught in self._catches.tolist())
        total: Floats = mean + log_rising(unseen + 1, float(self.lower)) - orders
        return total

    def expected(self, unseen: float) -> Expected:
        # The u could match any catches, so they count as scatter, at the widest of their sds.
        sd = max(self.priors.effort.values) if self.priors.effort else 0.0
        widest = replace(self.priors, effort=OneOf((sd,)) if sd else None)
        fit, at_risk = self._fit(np.array([unseen]), widest), unseen + self._later
        best = fit.log_marginal.argmax()
        own = fit.chances[best, :, 0]
        with np.errstate(divide="ignore"):
            hazard = -np.log1p(-own) * np.exp(-fit.occasions[best])
        usual = -np.expm1(-hazard)
        variance = at_risk * usual * (1 - usual) + (sd * at_risk) ** 2 * usual * own
        return Expected(self._catches, at_risk * usual, variance, parameters=2)

    def _fit(self, unseen: Floats, priors: HazardPriors) -> HazardFit:
        variation = priors.variation or Normal()
        strength, shape, sd, weight, unseen = priors.components(unseen)
        at_risk = unseen[:, None] + self._later
        cumulative = np.log((at_risk[:, :1] + 0.5) / (at_risk + 0.5))
        decline = -(strength * shape)[:, None] * np.log1p(cumulative / shape[:, None])
        offset = np.log(self._effort) + variation.mean * decline
        terms = variation.sd * decline[..., None, None]
        caught = self._catches[:, None]
        fit = fit_hazards(at_risk[..., None], caught, offset[..., None], terms, sd, self.decay)
        return fit._replace(log_marginal=fit.log_marginal + np.log(weight))
