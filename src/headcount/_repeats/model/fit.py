"""The posterior over the models of abundance, and what it predicts.

Under the 1/N prior, a model's likelihood is the zero-truncated one (Sanathanan 1972). No family is
exactly true, so the number f_j of kinds in class j is taken to miss its expectation by a relative
error t_j, besides chance. That gives it the quasi-likelihood weight w_j = 1 / (1 + t_j**2 f_j)
(Wedderburn 1974), and a model with the chances p_j the log likelihood

    sum of w_j f_j log p_j  -  (sum of w_j f_j) log(sum of w_j p_j).

With S kinds seen, the number of new ones is then negative binomial with the mean
S P(unseen now, seen later) / P(seen now), and the shape 1 / (1/S + e**2) for a relative error e.
"""

import math
from functools import cached_property

import numpy as np

from headcount._core.arrays import Floats
from headcount._inference.evidence import Evidence
from headcount._numerics.threads import one_blas_thread
from headcount._repeats.model.abundance import (
    CLASSES,
    FAMILIES,
    FixedSizes,
    PoissonMixtures,
    poisson_mixtures,
)
from headcount._repeats.model.kinds import Kinds, NoRepeats, TotalLikelihood

_CLASS_ERRORS = np.minimum(0.01 * CLASSES**1.5, 0.5)
"""The t_j. They grow with the count, since common kinds say little about those not seen."""
_DEGREES_OF_FREEDOM = CLASSES.size - 3
_NEGLIGIBLE = 11.0
"""Models whose log posterior is this far below the best are dropped."""
_ERROR = 0.08
"""The relative error of a model's prediction, beyond what its fit reveals."""
_COLLECTION_SIZES = np.exp(np.linspace(1, 6, 16))
"""Equally likely sizes of a collection of unknown size, in units of f_1 / (2 f_2) samples.
In such a sample a rare kind is seen about once."""

Models = PoissonMixtures | FixedSizes


class Fit:
    """The models that could have given `counts`, the number of kinds in each of the `CLASSES`."""

    @one_blas_thread
    def __init__(self, counts: Floats, draws: int, fraction: float | None) -> None:
        self.counts, self.draws, self.fraction = counts, draws, fraction
        self.greatest_times = 1 / fraction if fraction else math.inf
        """The size of the collection as a multiple of the sample."""
        self.seen: int = round(counts.sum())
        self._class_weights = 1 / (1 + _CLASS_ERRORS**2 * counts)
        self._shape = 1 / (1 / self.seen + _ERROR**2)

        candidates: list[Models] = [poisson_mixtures()]
        log_priors = [candidates[0].log_prior]
        if fraction:
            # A scale matters only while kinds repeat within the collection. All smaller ones make
            # every item unique, which is the fixed size 1.
            once, twice = candidates[0].chances.T[:2]
            candidates.append(FixedSizes(fraction))
            log_priors = [
                log_priors[0] - np.log1p(fraction * once / (2 * twice)),
                candidates[1].log_prior,
            ]
        deviances = [self._deviance(models) for models in candidates]
        # Where even the best model fits badly, the differences between them count for less.
        dispersion = max(min(each.min() for each in deviances) / _DEGREES_OF_FREEDOM, 1)
        logs = [a - b / (2 * dispersion) for a, b in zip(log_priors, deviances, strict=True)]
        best = max(each.max() for each in logs)
        kept = [np.flatnonzero(each > best - _NEGLIGIBLE) for each in logs]

        self._kept = [pair for pair in zip(candidates, kept, strict=True) if pair[1].size]
        weights = np.exp(np.concatenate([a[b] for a, b in zip(logs, kept, strict=True)]) - best)
        if fraction:
            weights *= self._collection_prior(fraction)
        self._weights = weights / weights.sum()
        self._family = np.concatenate([models.family[which] for models, which in self._kept])
        self._chances = np.concatenate([models.chances[which] for models, which in self._kept])
        self._totals = self.seen / self._chances.sum(axis=1)

    def _deviance(self, models: Models) -> Floats:
        weighted = self._class_weights * self.counts
        saturated = weighted @ np.log(np.maximum(self.counts, 1) / weighted.sum())
        log_seen = np.log(models.chances @ self._class_weights)
        deviance: Floats = 2 * (
            saturated - models.log_chances @ weighted + weighted.sum() * log_seen
        )
        return deviance

    def _once_and_more(self, times: float) -> Floats:
        """Return each model's chances that a kind is seen once, and more often, by then."""
        chances = [models.classes(which, times, CLASSES[:2]) for models, which in self._kept]
        return np.concatenate(chances).T

    def _collection_prior(self, fraction: float) -> Floats:
        """Favour the models under which about a third of the collection's kinds have one item.

        That is usual in real collections, and makes a model up to six times as probable.
        """
        once, more = self._once_and_more(1 / fraction)
        weights: Floats = 1 + 5 * np.exp(-(((once / (once + more) - 0.35) / 0.2) ** 2) / 2)
        return weights

    @cached_property
    def fitted(self) -> Floats:
        """The expected number of kinds in each class."""
        fitted: Floats = (self._weights * self._totals) @ self._chances
        return fitted

    @cached_property
    def novelty(self) -> tuple[float, float]:
        """The parameters of a beta distribution for the chance that the next item is new.

        The mean is Good and Turing's f_1 / n and the variance Esty's (1983), with each f_j moved
        towards its fitted value by the share w_j / 2. Jeffreys's prior is added.
        """
        once, twice = (self.counts + self._class_weights / 2 * (self.fitted - self.counts))[:2]
        share = min(once / self.draws, 1)
        binomial = once * (1 - share) + 0.5
        trials = self.draws * binomial / (binomial + 2 * twice)
        return float(trials * share + 0.5), float(trials * (1 - share) + 0.5)

    def _new(self, times: float) -> Floats:
        """Return each model's mean number of new kinds."""
        chances = [models.discovered(which, times) for models, which in self._kept]
        means: Floats = self._totals * np.concatenate(chances)
        return means

    def kinds(self, times: float) -> Kinds:
        """Return the kinds seen by the time that the sample is `times` as large."""
        times = min(times, self.greatest_times)
        further = round(self.draws * (times - 1))
        return Kinds(self.seen, self._new(times), self._weights, self._shape, further)

    def singletons(self, times: float) -> Kinds:
        """Return the kinds that will have been seen exactly once by then."""
        once, draws = self._once_and_more(times)[0], round(self.draws * times)
        return Kinds(0, self._totals * once, self._weights, self._shape, draws)

    @cached_property
    def _missed(self) -> Floats:
        """Each model's mean number of kinds not seen, with a row for each size of collection."""
        if self.fraction:
            return self._new(self.greatest_times)[None]
        once, twice = self._chances.T[:2]
        unit = math.exp(max(self._weights @ np.log(once / (2 * twice)), 0))
        return np.array([self._new(times) for times in unit * _COLLECTION_SIZES])

    def _total(self, weights: Floats, name: str = "") -> Evidence:
        further = round(self.draws * (self.greatest_times - 1)) if self.fraction else None
        weights = np.tile(weights, len(self._missed))
        kinds = Kinds(self.seen, self._missed.ravel(), weights, self._shape, further)
        return TotalLikelihood(kinds, name)

    @cached_property
    def likelihood(self) -> Evidence:
        """The likelihood of the number of kinds in the whole collection."""
        if self.seen == self.draws and not self.fraction:
            return NoRepeats(self.draws)
        return self._total(self._weights)

    @cached_property
    def families(self) -> list[tuple[float, Evidence]]:
        """Each family's log probability, and the likelihood under that family alone."""
        if isinstance(self.likelihood, NoRepeats):
            return [(0.0, self.likelihood)]
        parts = (self._weights * (self._family == at) for at in range(len(FAMILIES)))
        return [
            (math.log(weights.sum()), self._total(weights, f"{name} abundances"))
            for name, weights in zip(FAMILIES, parts, strict=True)
            if weights.any()
        ]

    def enlarged(self, times: float, level: float, scores: Floats) -> "Fit":
        """Return the fit of a larger sample, drawn from the model at this quantile of the total.

        Each class of counts misses its expectation by one of the standard normal `scores`.
        """
        order = np.argsort(self._missed[len(self._missed) // 2], kind="stable")
        at = order[np.searchsorted(self._weights[order].cumsum(), level)]
        in_first = at < self._kept[0][1].size
        models, which = self._kept[0 if in_first else 1]
        model = which[[at if in_first else at - order.size]]
        expected = self._totals[at] * models.classes(model, times)[0]
        counts = np.maximum(expected + scores * np.sqrt(expected * (1 - 1 / times)), 0)
        fraction = self.fraction and min(self.fraction * times, 1)
        return Fit(counts, round(self.draws * times), fraction)
