"""How much the answer owes to the prior, found by trying others.

Priors are compared directly. Local measures such as power-scaling score a flat prior as harmless,
even when its bound decides the answer.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from headcount._core.errors import LARGEST, InputError
from headcount._core.results import Table
from headcount._core.rounding import Rounding
from headcount._distributions.priors import DEFAULT_PRIOR, BoundedPrior, PowerLaw, Uniform
from headcount._inference.evidence import Evidence
from headcount._inference.posterior import Posterior, Prior, combine

_NOTABLE_RATIO, _DECISIVE_RATIO = 1.25, 2.0
"""The verdict's thresholds on the ratio of the largest median to the smallest."""
_BOUNDS = (10, 1000)
"""Upper bounds to try, as multiples of the estimate."""


@dataclass(frozen=True, eq=False, repr=False)
class Sensitivity(Table):
    """The answer under several priors: columns ``prior, median, mean, low, high, note``.

    Attributes
    ----------
    priors, posteriors
        One of each for a row. In place of a posterior that does not exist stands the reason.
    variations
        By row, what was changed in a prior of the model, where the count's prior was kept.
    """

    priors: Sequence[Prior]
    posteriors: Sequence[Posterior | str]
    prob: float
    variations: Mapping[int, str] = field(default_factory=dict)

    @cached_property
    def columns(self) -> Mapping[str, NDArray[Any]]:
        missing = [isinstance(each, str) for each in self.posteriors]
        figures = [
            (0, 0.0, 0, 0) if isinstance(n, str) else (n.median(), n.mean(), *n.interval(self.prob))
            for n in self.posteriors
        ]
        by_name = zip(("median", "mean", "low", "high"), zip(*figures, strict=True), strict=True)
        names = [self.variations.get(at) or each.describe() for at, each in enumerate(self.priors)]
        return {
            "prior": np.array(names, dtype=object),
            **{name: np.ma.array(column, mask=missing) for name, column in by_name},
            "note": np.array([n if isinstance(n, str) else "" for n in self.posteriors], object),
        }

    def least_count(self, row: int) -> int:
        posterior = self.posteriors[row]
        return 0 if isinstance(posterior, str) else posterior.support()[0]

    @cached_property
    def median_range(self) -> tuple[float, float]:
        """The smallest and the largest median."""
        medians = [n.median() for n in self.posteriors if not isinstance(n, str)]
        return min(medians), max(medians)

    @property
    def decided_by(self) -> Literal["data", "both", "prior"]:
        """The data if the medians lie within 25% of each other; the prior beyond a factor of 2."""
        low, high = self.median_range
        if high <= _NOTABLE_RATIO * low:
            return "data"
        return "both" if high <= _DECISIVE_RATIO * low else "prior"

    @property
    def verdict(self) -> str:
        """How far the choice of prior moves the estimate, in one sentence."""
        answers = [n for n in self.posteriors if not isinstance(n, str)]
        first = answers[0]
        write = Rounding(first.median(), *first.interval(self.prob), first.support())
        low, high = map(write, self.median_range)
        varied = sorted((answers[at].median(), name) for at, name in self.variations.items())
        if varied and varied[-1][0] > _NOTABLE_RATIO * varied[0][0]:
            ends = (f"{write(median)} with {name}" for median, name in (varied[0], varied[-1]))
            return f"The data cannot settle everything: the estimate is {', and '.join(ends)}."
        spread = f"at {low}" if low == high else f"between {low} and {high}"
        effect = {"data": "matters little", "both": "matters", "prior": "decides"}[self.decided_by]
        tried = "the one prior tried puts" if len(answers) == 1 else f"{len(answers)} priors put"
        return f"The prior {effect}: {tried} the estimate {spread}."


def compare_priors(
    evidence: tuple[Evidence, ...], priors: Sequence[Prior] | None, prob: float
) -> Sensitivity:
    """Answer under each of `priors`, or under the usual ones."""
    if priors is None:
        return sensitivity_of(_any_posterior(evidence), prob)
    if not priors:
        raise InputError("priors is empty. Give two or more, or leave it out for the usual ones.")
    posteriors: list[Posterior | str] = []
    for prior in priors:
        try:
            posteriors.append(combine(prior, evidence))
        except InputError as error:
            posteriors.append(str(error))
    if all(isinstance(each, str) for each in posteriors):
        raise InputError(posteriors[0])
    return Sensitivity(priors, posteriors, prob)


def sensitivity_of(posterior: Posterior, prob: float) -> Sensitivity:
    """Set a posterior beside those under 1/N^2, 1/N and flat priors, bounded and not.

    The evidence adds its `alternatives`, which vary those priors of its models that more data would
    not correct.
    """
    scale = max(posterior.median(), 1)
    reaches = (scale * times / 2 for times in _BOUNDS)
    bounds = [10 ** math.ceil(math.log10(reach)) for reach in reaches if reach < LARGEST]
    others = [PowerLaw(2), DEFAULT_PRIOR, *(Uniform(upper=upper) for upper in (*bounds, None))]
    posteriors = [posterior]
    for prior in others:
        # An improper posterior needs no row: the rows with bounds show it growing.
        with suppress(InputError):
            if prior != posterior.prior:
                posteriors.append(posterior.with_prior(prior))
    variations = {}
    for factor in posterior.factors:
        for name, alternative in factor.alternatives().items():
            with suppress(InputError):
                posteriors.append(posterior.with_factor(factor, alternative))
                variations[len(posteriors) - 1] = name
    return Sensitivity([each.prior for each in posteriors], posteriors, prob, variations)


def share_cut_off(posterior: Posterior) -> float:
    """Return the probability that would lie above the prior's upper bound if it had none."""
    prior = posterior.prior
    if not isinstance(prior, BoundedPrior) or prior.upper is None:
        return 0.0
    try:
        return float(posterior.with_prior(replace(prior, upper=None)).sf(prior.upper))
    except InputError:
        return 1.0


def _any_posterior(evidence: tuple[Evidence, ...]) -> Posterior:
    """Return the default posterior or, where that is improper, one under a steeper prior."""
    with suppress(InputError):
        return combine(DEFAULT_PRIOR, evidence)
    return combine(PowerLaw(2), evidence)
