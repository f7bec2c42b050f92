"""Models in which the chance of capture depends on how often an individual was caught before."""

import numpy as np

from headcount._core.arrays import Floats
from headcount._recapture.model.base import Expected, Normal, OneOf, TabulatedModel
from headcount._recapture.model.equal import EqualCatchability, expected_counts
from headcount._recapture.model.hazards import HazardFit, HazardPriors, fit_hazards

_PLAIN = HazardPriors(effort=OneOf((0.02, 0.2, 0.5, 1.3)))
# A typical response halves or doubles the hazard. Traps are set much alike on each occasion, but
# shyness hides in uneven effort, so it allows more.
HAPPY = HazardPriors(Normal(0.8, 0.5), effort=OneOf((0.02, 0.2, 0.5), (0.3, 0.4, 0.3)))
SHY = HazardPriors(Normal(-0.8, 0.5), effort=OneOf((0.02, 0.2, 0.6), (0.3, 0.3, 0.4)))
VARIED = HazardPriors(variation=Normal(0.4, 0.3), strength=OneOf((0.6, 1.4)), effort=_PLAIN.effort)
BOTH = HazardPriors(Normal(-0.6, 0.8), VARIED.variation, effort=SHY.effort)
"""It leans to shyness, which heterogeneity masks and no other model would then allow for."""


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

    priors: HazardPriors

    def __init__(self, name: str, equal: EqualCatchability, priors: HazardPriors) -> None:
        self.name, self._equal, self.priors = name, equal, priors
        self.lower, self.decay = equal.lower, equal.decay
        kind = "b" * bool(priors.response) + "h" * bool(priors.variation)
        self.description = f"model Mt{kind}, Otis and others 1978"

    def integrate(self, unseen: Floats) -> Floats:
        # The models of one study are first computed at the same counts, and share this part.
        if (key := unseen.tobytes()) not in self._equal.baselines:
            plain = self._log_marginals(unseen, _PLAIN)
            self._equal.baselines[key] = self._equal.log_given(unseen) - plain
        return self._log_marginals(unseen, self.priors) + self._equal.baselines[key]

    def _log_marginals(self, unseen: Floats, priors: HazardPriors) -> Floats:
        return priors.mix(self._fit(unseen, priors).log_marginal, unseen.size)

    def expected(self, unseen: float) -> Expected:
        fit = self._fit(np.array([unseen]), self.priors)
        return expected_counts(self._equal.captures, fit.chances[fit.log_marginal.argmax()], unseen)

    def _fit(self, unseen: Floats, priors: HazardPriors) -> HazardFit:
        """Fit each number unseen under each of the prior's components, with its weight."""
        response, variation = priors.response or Normal(), priors.variation or Normal()
        strength, _, occasion_sd, weight, unseen = priors.components(unseen)
        seen, caught = self._equal.captures.risk_table
        earlier = self._equal.captures.earlier_captures
        at_risk = seen + unseen[:, None, None] * (np.arange(seen.shape[1]) == 0)

        marked, curve = 1.0 * (earlier > 0), 2 * np.log1p(earlier / 2)
        shares = at_risk / np.maximum(at_risk.sum(axis=2, keepdims=True), 1)
        bend = strength[:, None, None] * (curve - np.vecdot(shares, curve)[..., None])
        offset = response.mean * marked + variation.mean * bend
        terms = np.broadcast_arrays(response.sd * marked, variation.sd * bend)
        fit = fit_hazards(at_risk, caught, offset, np.stack(terms, axis=-1), occasion_sd, shape=0)
        return fit._replace(log_marginal=fit.log_marginal + np.log(weight))
