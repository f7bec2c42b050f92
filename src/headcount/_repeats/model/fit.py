"""The posterior over the models of abundance, and what it predicts.

Under the 1/N prior, a model's likelihood is the zero-truncated one (Sanathanan 1972). No family is
exactly true, so the number f_j of kinds in class j is taken to miss its expectation by a relative
error t_j, besides chance. That gives it the quasi-likelihood weight w_j = 1 / (1 + t_j**2 f_j)
(Wedderburn 1974), and a model with the chances p_j the log likelihood

    sum of w_j f_j log p_j  -  (sum of w_j f_j) log(sum of w_j p_j).

The classes from some count upwards may also hold outliers, such as bots among users. A model is
then fitted to the classes below, and must only not expect more kinds above than were seen.

With S kinds seen, the number of new ones is negative binomial with the mean
S P(unseen now, seen later) / P(seen now), and the shape 1 / (1/S + e**2) for a relative error e.
"""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Bools, Floats, Ints
from headcount._inference.check import FitCheck, check_fit
from headcount._inference.evidence import Evidence
from headcount._numerics.special import log_sum_exp
from headcount._numerics.threads import one_blas_thread
from headcount._repeats.model.abundance import CLASSES, FixedSizes, Mixtures, mixtures
from headcount._repeats.model.kinds import Kinds, TotalLikelihood
from headcount._repeats.model.priors import FAMILIES, PRIORS

_CLASS_ERRORS = np.minimum(PRIORS.class_error * CLASSES**1.5, 0.5)
"""The t_j. They grow with the count, since common kinds say little about those not seen."""
_PARAMETERS = 3
"""A model has a total, a scale and a shape, so no fewer classes than this are fitted."""
_RARE_CLASSES = int(np.searchsorted(CLASSES, 10))
_NEGLIGIBLE = 11.0
"""Models whose log posterior is this far below the best are dropped, but for each family's best."""
_MANY_MODELS = 10_000
_COLLECTION_SIZES = np.exp(np.linspace(math.log(PRIORS.least_collection), 6, 16))
"""Equally likely sizes of a collection of unknown size, in units of f_1 / (2 f_2) samples.
In such a sample a rare kind is seen about once."""

Models = Mixtures | FixedSizes


class Sample(NamedTuple):
    """The `counts` of kinds in each of the `CLASSES`, the `draws` in all, and what is assumed."""

    counts: Floats
    draws: int
    units: int | None
    """The number of sampling units, if presence in them is what was counted."""
    fraction: float | None
    families: Mapping[str, float]
    """The prior weights of the families to average."""
    exact: bool
    """Whether one of those is taken to be true, with no outliers and no error in predictions."""
    times: float
    """The multiple of the sample whose kinds are given beside the total."""

    @property
    def outlier_costs(self) -> Floats:
        """What it adds to the deviance to leave each class out. Huge kinds add nothing.

        Singletons alone are fitted alike by every small scale, so without a fraction their evidence
        is infinite, and would outweigh any finite cost. The least repeats can then not be left out.
        """
        counts = self.counts
        if self.exact:
            return np.where(counts > 0, np.inf, 0.0)
        median = CLASSES[np.searchsorted(counts.cumsum(), counts.sum() / 2, "right")]
        costs: Floats = 2 * PRIORS.outlier_cost * (counts > 0) * (PRIORS.huge * median > CLASSES)
        if not self.fraction:
            costs[1 + np.flatnonzero(costs[1:])[:1]] = np.inf
        return costs

    @property
    def unlimited(self) -> bool:
        """Whether nothing limits the total: there is no fraction, and only huge kinds recurred."""
        return not (self.fraction or self.outlier_costs[1:].any())


def _class_weights(counts: Floats) -> Floats:
    weights: Floats = 1 / (1 + _CLASS_ERRORS**2 * counts)
    return weights


def _plausible(models: Models, counts: Floats, allowed: Bools) -> Ints:
    """Return the rows of the `allowed` families that could give the first two counts.

    This only saves time. A few others are included, so that every family has a best model.
    """
    effective = counts[:2] * _class_weights(counts)[:2]
    reach = np.sqrt(_NEGLIGIBLE / np.maximum(effective, 1))
    least = counts[:2] * np.exp(-reach - reach**2 / 2)
    most = np.maximum(counts[:2], 1) * (1 + reach + reach**2 / 2)
    once, twice = models.chances.T[:2]
    near = (twice * most[0] >= once * least[1]) & (twice * least[0] <= once * most[1])
    near[:: 1 + near.size // 2000] = True
    rows = np.flatnonzero(near)
    return rows[allowed[models.family[rows]]]


def _deviances(chances: Floats, counts: Floats, costs: Floats) -> tuple[Floats, Ints]:
    """Return each model's least deviance, outliers' cost included, and how many classes it fits."""
    weights, filled = _class_weights(counts), np.flatnonzero(counts)
    weighted, log_chances = (weights * counts)[filled], np.log(chances[filled])

    def deviance(stop: int) -> Floats:
        own = weighted[filled < stop]
        saturated = own @ np.log(counts[filled[: own.size]] / own.sum())
        fitted = own @ log_chances[: own.size] - own.sum() * np.log(weights[:stop] @ chances[:stop])
        result: Floats = 2 * (saturated - fitted)
        return result

    least, stops = deviance(CLASSES.size), np.full(chances.shape[1], CLASSES.size)
    for stop in filled[:0:-1]:
        if stop < _PARAMETERS or (cost := costs[stop:].sum()) > least.min() + 2 * _NEGLIGIBLE:
            break
        excess = np.where(np.arange(CLASSES.size) < stop, -counts[stop:].sum(), counts[:stop].sum())
        better = ((own := deviance(stop) + cost) < least) & (excess @ chances <= 0)
        least[better], stops[better] = own[better], stop
    return least, stops


def _totals(counts: Floats, chances: Floats, stops: Ints) -> Floats:
    """Return the number of kinds, seen or not, with which each model gives the classes it fits."""
    weights = _class_weights(counts) * (np.arange(CLASSES.size) < stops[..., None])
    totals: Floats = weights @ counts / (weights * chances).sum(axis=-1)
    return totals


def _check(counts: Floats, chances: Floats, stop: int, exact: bool) -> FitCheck:
    """Check the classes that a model fits. Unless it is `exact`, only rare kinds can refute it."""
    fitted = _totals(counts, chances, np.array(stop)) * chances
    variance = fitted / _class_weights(counts)
    whole, rare = (
        check_fit(counts[:end], fitted[:end], variance[:end], 2 if exact else _PARAMETERS)
        for end in (stop, min(stop, _RARE_CLASSES))
    )
    return replace(whole, fits=whole.fits or (rare.fits and not exact))


class AbundanceFit:
    """The models that could have given a `sample`.

    Attributes
    ----------
    check
        How well the best model fits.
    kept
        Each set of models, with the rows of those that count. The arrays follow that order.
    """

    @one_blas_thread
    def __init__(self, sample: Sample) -> None:
        counts, _, units, fraction, weights, exact, times = self.sample = sample
        self.greatest_times = 1 / fraction if fraction else math.inf
        """The size of the collection as a multiple of the sample."""
        self.times = min(times, self.greatest_times)
        self.seen: int = round(counts.sum())
        squared_error = 0 if exact else PRIORS.new_error**2 * self.seen / (counts[0] + 1)
        self.shape = max(1 / (1 / self.seen + squared_error), 1)

        by_family = np.array([weights.get(name, 0) for name in FAMILIES])
        sets: list[Models] = [mixtures(units), *([FixedSizes(fraction)] if fraction else [])]
        rows = [_plausible(each, counts, by_family > 0) for each in sets]
        # Where so many models are plausible, the likelihood is broad, and fewer scales will do.
        stride = min(1 + rows[0].size // _MANY_MODELS, 3)
        rows[0] = rows[0][::stride]
        pairs = list(zip(sets, rows, strict=True))
        family = np.concatenate([each.family[at] for each, at in pairs])
        chances = mixed = sets[0].chances.T.take(rows[0], axis=1)
        if fraction:
            chances = np.hstack([mixed, sets[1].chances.T[:, rows[1]]])
        deviances, stops = _deviances(chances, counts, sample.outlier_costs)
        best = deviances.argmin()
        self.check = _check(counts, chances[:, best], stops[best], exact)

        # Where even the best model fits badly, the differences between them count for less.
        logs = np.concatenate([each.log_prior[at] for each, at in pairs])
        logs += np.log(by_family + (by_family == 0))[family] - deviances / (
            2 * self.check.dispersion
        )
        if not exact:  # Real samples have seldom seen nearly all kinds.
            logs += PRIORS.singleton_slope * chances[0] / chances.sum(axis=0)
        if fraction:
            # A scale matters only while kinds repeat within the collection. All smaller ones make
            # every item unique, which is a family of its own.
            logs[: rows[0].size] -= np.log((1 + fraction * mixed[0] / (2 * mixed[1])) / stride)
        keep = logs > logs.max() - _NEGLIGIBLE
        for start, stop in pairwise([0, *np.flatnonzero(np.diff(family)) + 1, family.size]):
            keep[start + logs[start:stop].argmax()] = True
        parts = zip(pairs, np.split(keep, [rows[0].size]), strict=False)
        self.kept = [(each, at[part]) for (each, at), part in parts if part.any()]
        self.family, self.chances, self._logs = family[keep], chances[:, keep].T, logs[keep]
        self._totals = _totals(counts, self.chances, stops[keep])
        if fraction and not exact:
            self._logs += math.log(PRIORS.collection_odds) * self.usual_collection()
        self._logs -= log_sum_exp(self._logs)
        self.weights: Floats = np.exp(self._logs)

    def _once_and_more(self, times: float) -> Floats:
        """Return each model's chances that a kind is seen once, and more often, by then."""
        chances = [models.classes(which, times, CLASSES[:2]) for models, which in self.kept]
        return np.concatenate(chances).T

    def usual_collection(self) -> Floats:
        """Return how nearly, from 0 to 1, a third of each model's collection has one item.

        That is usual in real collections.
        """
        once, more = self._once_and_more(self.greatest_times)
        nearness: Floats = np.exp(-(((once / (once + more) - 0.35) / 0.2) ** 2) / 2)
        return nearness

    @cached_property
    def fitted(self) -> Floats:
        """The expected number of kinds in each class, outliers apart."""
        fitted: Floats = (self.weights * self._totals) @ self.chances
        return fitted

    @cached_property
    def novelty(self) -> tuple[float, float]:
        """The parameters of a beta distribution for the chance that the next item is new.

        The mean is Good and Turing's f_1 / n and the variance Esty's (1983), with each f_j moved
        towards its fitted value by the share w_j / 2. Jeffreys's prior is added.
        """
        counts = self.sample.counts
        once, twice = (counts + _class_weights(counts) / 2 * (self.fitted - counts))[:2]
        share = min(once / self.sample.draws, 1)
        binomial = once * (1 - share) + 0.5
        trials = self.sample.draws * binomial / (binomial + 2 * twice)
        return float(trials * share + 0.5), float(trials * (1 - share) + 0.5)

    def new(self, times: Floats | float) -> Floats:
        """Return each model's mean number of new kinds, with a row for each of the `times`."""
        chances = [models.discovered(which, times) for models, which in self.kept]
        means: Floats = self._totals * np.hstack(chances)
        return means

    def further(self, times: float) -> int | None:
        """Return the number of further items, which further units leave unknown."""
        if times == math.inf or (self.sample.units and times > 1):
            return None
        return round(self.sample.draws * (times - 1))

    def kinds(self, times: float) -> Kinds:
        """Return the kinds seen by the time that the sample is `times` as large."""
        times = min(times, self.greatest_times)
        return Kinds(self.seen, self.new(times)[0], self.weights, self.shape, self.further(times))

    @cached_property
    def later(self) -> Kinds:
        """The kinds at the sample's own `times`."""
        return self.kinds(self.times)

    def singletons(self, times: float) -> Kinds:
        """Return the kinds that will have been seen exactly once by then."""
        once, draws = self._once_and_more(times)[0], round(self.sample.draws * times)
        return Kinds(0, self._totals * once, self.weights, self.shape, draws)

    @cached_property
    def missed(self) -> Floats:
        """Each model's mean number of kinds not seen, with a row for each size of collection.

        The `later` kinds presume that the collection is large enough to give them. If smaller
        collections would bring the total's median below theirs, the total presumes the same.
        """
        if self.sample.fraction:
            return self.new(self.greatest_times)
        once, twice = self.chances.T[:2]
        sizes = _COLLECTION_SIZES * math.exp(max(self.weights @ np.log(once / (2 * twice)), 0))
        means = self.new(sizes)
        total = Kinds(self.seen, means.ravel(), np.tile(self.weights, sizes.size), self.shape)
        if sizes[0] < self.times and total.median() < self.later.median():
            means[sizes < self.times] = self.new(self.times)
        return means

    def _total(self, rows: Bools, name: str = "", log_factor: float = 0.0) -> Evidence:
        weights = np.tile(np.exp(self._logs[rows] - self._logs[rows].max()), len(self.missed))
        most = self.further(self.greatest_times)
        kinds = Kinds(self.seen, self.missed[:, rows].ravel(), weights, self.shape, most)
        return TotalLikelihood(kinds, name, log_factor)

    @cached_property
    def likelihood(self) -> Evidence:
        """The likelihood of the number of kinds in the whole collection."""
        return self._total(self.weights > 0)

    @cached_property
    def families(self) -> list[tuple[float, Evidence]]:
        """Each family's log prior weight, and the likelihood under that family alone."""
        found = []
        for name, weight in self.sample.families.items():
            rows, log_prior = self.family == list(FAMILIES).index(name), math.log(weight)
            log_factor = float(log_sum_exp(self._logs[rows])) - log_prior
            found.append((log_prior, self._total(rows, name, log_factor)))
        return found

    def enlarged(self, times: float, level: float, scores: Floats) -> "AbundanceFit":
        """Return the fit of a larger sample, drawn from the model at this quantile of the total.

        Each class of counts misses its expectation by one of the standard normal `scores`.
        """
        order = np.argsort(self.missed[len(self.missed) // 2], kind="stable")
        at = order[np.searchsorted(self.weights[order].cumsum(), level)]
        in_first = at < self.kept[0][1].size
        models, which = self.kept[0 if in_first else 1]
        model = which[[at if in_first else at - order.size]]
        expected = self._totals[at] * models.classes(model, times)[0]
        counts = np.maximum(expected + scores * np.sqrt(expected * (1 - 1 / times)), 0)
        _, draws, units, fraction, families, exact, _ = self.sample
        units, fraction = units and round(units * times), fraction and min(fraction * times, 1)
        return AbundanceFit(
            Sample(counts, round(draws * times), units, fraction, families, exact, 1)
        )
