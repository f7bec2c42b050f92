"""Catches that are not put back."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from headcount._core.arrays import Floats
from headcount._numerics.special import log_rising
from headcount._recapture.model.base import STRENGTHS, TabulatedModel
from headcount._recapture.model.equal import EQUAL, UNEQUAL
from headcount._recapture.model.hazards import Fit, fit_hazards

_VARIANCE_MEAN, _VARIANCE_SD = 0.7, 0.4
_SHAPES = 1.0, 4.0
"""Equally likely values of s. The fall levels off early at 1, as with two classes of individuals,
and goes on at 4, as with gamma catchabilities."""
_PASS_SDS = 0.02, 0.1, 0.3
"""Equally likely deviations of the passes' log hazards."""
_NO_SD = 1e-7
_ROUNDING = 1e-12


@dataclass(frozen=True)
class Passes:
    """The catch and the effort of each pass, with sentences on how they were read."""

    catches: Sequence[int]
    effort: Sequence[float]
    notes: Sequence[str] = ()

    @property
    def falling(self) -> bool:
        """Whether the mean capture came before half the effort, as a finite best fit needs."""
        progress = (np.cumsum(self.effort) - np.divide(self.effort, 2)) / sum(self.effort)
        return bool(np.average(progress, weights=self.catches) < 0.5 - _ROUNDING)


class Depletion(TabulatedModel):
    """The removal model (Moran 1951; Zippin 1956), in which catchability may fall.

    Pass j, with the effort e_j, takes each remaining individual with the hazard

        q e_j (1 + H_j / s)^(-c s) exp(u_j),

    where H_j, the cumulative hazard, is minus the log of the share that remains before it. The
    easiest go first, so the hazard of the rest falls. At the start, c is the squared coefficient of
    variation of catchability. c and the u have normal priors, or are 0 under equal catchability.
    The chance of capture in a first pass of mean effort is uniform.

    If the catches do not fall, that prior alone would limit the count. It is then replaced by one
    without a scale, so that the likelihood levels off.
    """

    def __init__(self, passes: Passes, *, equal: bool) -> None:
        self.name = EQUAL if equal else UNEQUAL
        self.lower, self.decay = sum(passes.catches), int(passes.falling)
        self._catches = np.array(passes.catches, dtype=float)
        self._effort = np.array(passes.effort) / np.mean(passes.effort)
        self._components = (
            [(0.0, 1.0, _NO_SD)] if equal else [*product(STRENGTHS, _SHAPES, _PASS_SDS)]
        )

    def integrate(self, unseen: Floats) -> Floats:
        logs = self._fit(unseen).log_marginal.reshape(-1, unseen.size)
        mean: Floats = np.logaddexp.reduce(logs) - np.log(len(logs))
        orders = sum(log_rising(1.0, caught) for caught in self._catches.tolist())
        total: Floats = mean + log_rising(unseen + 1, float(self.lower)) - orders
        return total

    def fitted(self, unseen: float) -> Floats:
        fit = self._fit(np.array([unseen]))
        chances = fit.chances[fit.log_marginal.argmax(), :, 0]
        catches: Floats = -np.diff((self.lower + unseen) * np.cumprod([1, *(1 - chances)]))
        return catches

    def _fit(self, unseen: Floats) -> Fit:
        problems = [(*component, each) for component in self._components for each in unseen]
        strength, shape, pass_sd, unseen = np.array(problems).T
        at_risk = unseen[:, None] + np.cumsum(self._catches[::-1])[::-1]
        cumulative = np.log((at_risk[:, :1] + 0.5) / (at_risk + 0.5))
        decline = -(strength * shape)[:, None] * np.log1p(cumulative / shape[:, None])
        offset = np.log(self._effort) + _VARIANCE_MEAN * decline
        terms = _VARIANCE_SD * decline[..., None, None]
        caught = self._catches[:, None]
        return fit_hazards(
            at_risk[..., None], caught, offset[..., None], terms, pass_sd, self.decay
        )
