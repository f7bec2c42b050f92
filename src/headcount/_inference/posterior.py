"""Prior times evidence."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeAlias, cast

import numpy as np
from typing_extensions import TypeVar

from headcount._core.arrays import Floats
from headcount._core.errors import InputError
from headcount._core.results import Columns, Table
from headcount._core.spelling import likely_range_prior, upper_bound
from headcount._core.wording import number, percent
from headcount._distributions.base import Distribution
from headcount._distributions.counts import CountDistribution, Shifted
from headcount._distributions.discrete import Discrete, DiscreteDistribution
from headcount._distributions.priors import PriorLike, as_prior
from headcount._inference.average import Average
from headcount._inference.evidence import ClosedForm, Evidence, as_evidence

Prior: TypeAlias = CountDistribution | Discrete[Any]
Count = TypeVar("Count", bound=float, default=int, covariant=True)
"""The type of a hypothesis: `int`, unless a `Discrete` prior lists fractions."""

LEAST_SHORTCUT = 1e-6
"""The closed form works from the upper tail, so smaller probabilities have too few digits in it."""


class Reading(NamedTuple):
    """One of the models that a posterior averages, and the answer if that model were certain."""

    probability: float
    model: Evidence
    posterior: Posterior

    def __repr__(self) -> str:
        name = f", {self.model.name}" if self.model.name else ""
        return f"<Reading: {percent(self.probability)}{name}: {self.posterior.describe()}>"


class Posterior(DiscreteDistribution[Count]):
    """What is known about a count after the evidence. `estimate` makes one.

    Attributes
    ----------
    prior, evidence
        What it was made from.
    factors
        The independent likelihoods. Observations that share unknowns make one between them.
    """

    prior: Prior
    evidence: tuple[Evidence, ...]
    factors: tuple[Evidence, ...]

    def __init__(
        self, prior: Prior, evidence: tuple[Evidence, ...], factors: tuple[Evidence, ...]
    ) -> None:
        vars(self).update(prior=prior, evidence=evidence, factors=factors)
        self._multiply()

    @classmethod
    def of(cls, prior: PriorLike, evidence: tuple[Evidence, ...]) -> Self:
        """Return the posterior from a prior and independent observations of one population."""
        prior = as_prior(prior)
        if isinstance(prior, Posterior):  # Its evidence may share unknowns with the new.
            evidence, prior = (*prior.evidence, *evidence), prior.prior
        kinds: dict[Callable[[Sequence[Any]], Sequence[Evidence]], list[Evidence]] = {}
        for observation in evidence:
            kinds.setdefault(observation.joint, []).append(observation)
        factors = [factor for joint, alike in kinds.items() for factor in joint(alike)]
        kind = cls._kinds()[not isinstance(prior, CountDistribution)]
        return cast("Self", kind(prior, evidence, tuple(factors)))

    @staticmethod
    def _kinds() -> tuple[type[Posterior[Any]], type[Posterior[Any]]]:
        """Return the classes for a prior on whole numbers, and for a `Discrete` one."""
        return CountPosterior, ListPosterior

    @abstractmethod
    def _multiply(self) -> None:
        """Form the product of the prior and the factors, or say why there is none."""

    @property
    @abstractmethod
    def log_evidence(self) -> float | None:
        """The log probability of the evidence under the prior; None if the prior is improper.

        For serials it is the probability of the draws in the order made. An unknown first number
        has an improper prior of its own, so such values compare only with each other.
        """

    def update(self, *evidence: Evidence | Iterable[int | str]) -> Posterior[Count]:
        """Return the posterior after further independent evidence, exactly as if given at once.

        A plain list stands for ``Serials(list)``.
        """
        return self.of(self.prior, (*self.evidence, *map(as_evidence, evidence)))

    def with_prior(self, prior: PriorLike) -> Posterior:
        """Return the posterior from the same evidence under another prior."""
        prior = as_prior(prior)
        return self._kinds()[not isinstance(prior, CountDistribution)](
            prior, self.evidence, self.factors
        )

    def with_factor(self, old: Evidence, new: Evidence) -> Posterior[Count]:
        """Return the posterior with one of its `factors` replaced."""
        factors = tuple(new if each is old else each for each in self.factors)
        return type(self)(self.prior, self.evidence, factors)

    def readings_of(self: Posterior[Any], factor: Evidence) -> list[Reading]:
        """Return the models that one of the `factors` averages, the most probable first."""
        if len(models := factor.models()) == 1:
            return [Reading(1.0, models[0][1], self)]
        found: list[tuple[float, Evidence, Posterior]] = []
        for log_weight, model in models:
            with suppress(InputError):  # The prior or the other evidence may rule a model out.
                alone = self.with_factor(factor, model)
                found.append((log_weight + alone.log_marginal(self.median()), model, alone))
        total = np.logaddexp.reduce([log for log, _, _ in found])
        readings = [Reading(math.exp(log - total), model, alone) for log, model, alone in found]
        return sorted(readings, key=lambda reading: -reading.probability)

    @cached_property
    def readings(self) -> Sequence[Reading]:
        """The models behind the answer, the most probable first.

        They are those of the first factor that has several. `readings_of` gives any other's.
        """
        return self.readings_of(self._chief)

    @property
    def _chief(self) -> Evidence:
        return max(self.factors, key=lambda each: len(each.models()) > 1)

    @cached_property
    def models(self) -> Table:
        """The models averaged: each ``model``, its ``prior``, ``probability`` and ``median``.

        The `readings` that have one name make one row, and the most probable row is first.
        """
        named: dict[str, list[tuple[float, Evidence]]] = {}
        for log_weight, model in self._chief.models():
            named.setdefault(model.name or type(model).__name__, []).append((log_weight, model))
        whole = np.logaddexp.reduce([log for log, _ in self._chief.models()])
        rows = []
        for name, parts in named.items():
            own = [each for each in self.readings if any(each.model is m for _, m in parts)]
            if own:
                alone = (
                    self.with_factor(self._chief, Average(parts)) if own[1:] else own[0].posterior
                )
                prior = sum(math.exp(log - whole) for log, _ in parts)
                rows.append((name, prior, sum(each.probability for each in own), alone.median()))
        columns = zip(*sorted(rows, key=lambda row: -row[2]), strict=True)
        return Columns(dict(zip(("model", "prior", "probability", "median"), columns, strict=True)))

    @cached_property
    def missed(self) -> DiscreteDistribution[int]:
        """The distribution of how many were not seen. ``missed.pmf(0)`` is the chance of none."""
        seen = [each.individuals for each in self.factors if each.individuals is not None]
        if len(seen) != 1:
            raise InputError(
                "The evidence does not tell how many different individuals were seen in all, so "
                "nor how many were missed. Subtract the number seen from the estimate."
            )
        return self._less(seen[0])

    @abstractmethod
    def _less(self, amount: int) -> DiscreteDistribution[int]:
        """Return the distribution of the count less `amount`."""

    def log_marginal(self: Posterior[Any], reference: int) -> float:
        """Return the log probability of the evidence, over the prior's weight at `reference`.

        Bayes' theorem, solved for its denominator, holds at any count.
        """
        n = self.median()
        at_n = (factor.log_likelihood(np.array([float(n)])).item() for factor in self.factors)
        return float(self._log_prior_ratio(n, reference) + sum(at_n) - self.logpmf(n))

    def _log_prior_ratio(self, n: int, reference: int) -> float:
        return float(self.prior.logpmf(n) - self.prior.logpmf(reference))

    def __repr__(self) -> str:
        misfit = any(each.account().misfit for each in self.evidence)
        return f"<Posterior: {'no model fits; ' * misfit}{Distribution.describe(self)}>"


class CountPosterior(Posterior, CountDistribution):
    """The posterior under a prior on whole numbers."""

    prior: CountDistribution
    _closed_form: ClosedForm | None

    def _multiply(self) -> None:
        lower, upper = self.prior.lower, self.prior.upper
        smooth = self.prior.smooth
        for factor in self.factors:
            lower, smooth = max(lower, factor.lower), smooth and factor.smooth
            if factor.upper is not None:
                upper = factor.upper if upper is None else min(upper, factor.upper)
        closed_form = self.factors[0].closed_form(self.prior) if len(self.factors) == 1 else None
        vars(self).update(
            lower=lower,
            upper=upper,
            smooth=smooth,
            _closed_form=closed_form,
        )
        if closed_form:
            return
        if upper is not None and upper < lower:
            raise _impossible(self)
        for factor in self.factors:
            if not factor.smooth:
                offsets = np.geomspace(1, min(self._last + 1, 2.0**40), 2048).round() - 1
                factor.check(float(lower) + np.unique(offsets))
        if self._summation.log_total == -math.inf:
            raise _impossible(self)
        if not self.proper:
            known = "".join(
                f"With no {bound.missing}, all that is known is that there are {bound.describe()}. "
                for factor in self.factors
                if (bound := factor.bound())
            )
            raise InputError(
                f"{known}The posterior is improper: under the prior ({self.prior.describe()}) this "
                "evidence cannot rule out ever larger counts. Add evidence, give an upper bound "
                f"({upper_bound()}), or state a likely range ({likely_range_prior()})."
            )

    def landmarks(self) -> Sequence[float]:
        return [*self.prior.landmarks(), *(n for each in self.factors for n in each.landmarks())]

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        total = self.prior.log_shape(origin, offset)
        for factor in self.factors:
            total = total + factor.log_shape(origin, offset)
        return total

    @cached_property
    def log_evidence(self) -> float | None:
        if not self.prior.proper:
            return None
        return float(self.prior.logpmf(self.median())) + self.log_marginal(self.median())

    def _log_prior_ratio(self, n: int, reference: int) -> float:
        origin = min(n, reference)
        logs = self.prior.log_shape(origin, np.array([n - origin, reference - origin], dtype=float))
        return float(logs[0] - logs[1])

    def _less(self, amount: int) -> DiscreteDistribution[int]:
        return Shifted(self, amount)

    def mean(self) -> float:
        if self._closed_form:
            return self.lower + float(self._closed_form.mean(float(self.lower)))
        return super().mean()

    def _scalar_ppf(self, p: float) -> int:
        # Without arrays, the closed form answers in a few microseconds.
        if self._closed_form and p >= LEAST_SHORTCUT:
            return self.lower + int(self._closed_form.quantile(float(self.lower), p))
        return super()._scalar_ppf(p)

    def _quantile_offsets(self, p: Floats) -> Floats:
        if not self._closed_form:
            return super()._quantile_offsets(p)
        offsets: Floats = self._closed_form.quantile(float(self.lower), p)
        if (small := p < LEAST_SHORTCUT).any():
            offsets[small] = super()._quantile_offsets(p[small])
        return offsets


class ListPosterior(Posterior[Any], Discrete[Any]):
    """The posterior under a `Discrete` prior."""

    prior: Discrete
    _log_evidence: float

    def _multiply(self) -> None:
        values, logs = self.prior.values, self.prior.log_probabilities.copy()
        for factor in self.factors:
            allowed = factor.allows(values) & (logs > -np.inf)
            logs[~allowed] = -np.inf
            factor.check(values[allowed].astype(float))
            logs[allowed] += factor.log_likelihood(values[allowed].astype(float))
        if (bad := np.isnan(logs) | np.isposinf(logs)).any():
            raise InputError(
                f"The log likelihood of {number(values[bad][0])} is {logs[bad][0]}. "
                "Return -inf for a hypothesis that is impossible."
            )
        if logs.max() == -np.inf:
            raise _impossible(self)
        self._set_weights(values, logs)
        vars(self).update(_log_evidence=float(logs.max() - self.log_probabilities.max()))

    @property
    def log_evidence(self) -> float:
        return self._log_evidence

    def _less(self, amount: int) -> DiscreteDistribution[int]:
        return Discrete(self.values - amount, np.exp(self.log_probabilities))


combine = Posterior.of


def _impossible(posterior: Posterior) -> InputError:
    least = max((factor.lower for factor in posterior.factors), default=0)
    most = posterior.prior.support()[1]
    if least > most:
        return InputError(
            f"The evidence shows a count of at least {number(least)}, but the prior's upper bound "
            f"is {number(most)}. Raise or remove the bound, or check the evidence."
        )
    return InputError(
        f"No count that the prior allows ({posterior.prior.describe()}) could have given this "
        "evidence. Widen the prior, or check that all of the evidence is about one population."
    )
