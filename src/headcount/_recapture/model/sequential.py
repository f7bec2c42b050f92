"""Models in which the chance of capture depends on how often an individual was caught before."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Floats
from headcount._recapture.model.base import TabulatedModel
from headcount._recapture.model.equal import EqualCatchability, expected_counts
from headcount._recapture.model.hazards import Fit, fit_hazards

_VARIANCE_MEAN, _VARIANCE_SD = 0.4, 0.3
_ANY_EFFORT = {0.02: 0.25, 0.2: 0.25, 0.5: 0.25, 1.3: 0.25}


class Prior(NamedTuple):
    """What is assumed of the heterogeneity, of the response to capture and of the occasions."""

    strengths: Sequence[float] = (0.0,)
    """Equally likely factors for the heterogeneity."""
    response_mean: float = 0.0
    response_sd: float = 0.0
    occasion_sds: Mapping[float, float] = _ANY_EFFORT
    """The deviation of the occasions' log hazards, as values with their probabilities."""


class Sequential(TabulatedModel):
    """Models M_th, M_tb and M_tbh (Otis and others 1978), written occasion by occasion.

    An individual with k earlier captures is caught on occasion j with the log hazard

        a + u_j + r [k > 0] + g(k) - (the mean of g on that occasion).

    r is the response to capture. It changes the size of later catches, and is told from the u
    because these scatter about 0. g is heterogeneity, which leaves those sizes alone: if hazards
    are gamma with the squared coefficient of variation c, then g(k) = log(1 + c k). Here g is
    2 c log(1 + k / 2), which is close to that. r and c have normal priors. A Schnabel table gives
    only the mean k of the marked, which is enough since 1 + c k is linear.

    The likelihood is that of equal catchability, times the ratio of this regression's marginal
    likelihood to that of the regression without r and g.
    """

    def __init__(self, name: str, equal: EqualCatchability, prior: Prior) -> None:
        self.name, self.lower, self.decay = name, equal.lower, sum(equal.tally.recaptures)
        self._equal, self._prior = equal, prior

    def integrate(self, unseen: Floats) -> Floats:
        own, plain = (
            np.logaddexp.reduce(self._fit(unseen, prior).log_marginal.reshape(-1, unseen.size))
            for prior in (self._prior, Prior())
        )
        logs: Floats = self._equal.log_given(unseen) + own - plain
        return logs

    def fitted(self, unseen: float) -> Floats:
        fit = self._fit(np.array([unseen]), self._prior)
        return expected_counts(self._equal.tally, fit.chances[fit.log_marginal.argmax()], unseen)

    def _fit(self, unseen: Floats, prior: Prior) -> Fit:
        """Fit each number unseen under each of the prior's components, with its weight."""
        components = product(prior.strengths, prior.occasion_sds.items(), unseen)
        strength, occasion_sd, weight, unseen = np.array([(s, *u, n) for s, u, n in components]).T
        seen, caught = self._equal.tally.risk_table
        earlier = self._equal.tally.earlier_captures
        at_risk = seen + unseen[:, None, None] * (np.arange(seen.shape[1]) == 0)

        marked, curve = 1.0 * (earlier > 0), 2 * np.log1p(earlier / 2)
        shares = at_risk / np.maximum(at_risk.sum(axis=2, keepdims=True), 1)
        bend = strength[:, None, None] * (curve - np.vecdot(shares, curve)[..., None])
        offset = prior.response_mean * marked + _VARIANCE_MEAN * bend
        terms = np.broadcast_arrays(prior.response_sd * marked, _VARIANCE_SD * bend)
        fit = fit_hazards(at_risk, caught, offset, np.stack(terms, axis=-1), occasion_sd, shape=0)
        return Fit(fit.log_marginal + np.log(weight / len(prior.strengths)), fit.chances)
