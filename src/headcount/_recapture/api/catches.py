"""What recaptures and removals share as evidence: weights, the check of fit, and their methods."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from headcount._core.errors import InputError
from headcount._core.parameters import parameters_of
from headcount._core.spelling import option
from headcount._core.wording import number
from headcount._inference.average import Average, model_weights
from headcount._inference.check import FitCheck, Widened
from headcount._inference.evidence import Account, Evidence
from headcount._recapture.model.averaging import Weighted, check_models
from headcount._recapture.model.base import EQUAL, CaptureModel, TabulatedModel

MOST_OCCASIONS, MOST_SEEN = 400, 10**9
"""The limits of the tabulated models: for time, and for rounding error."""
NOTABLE_DISPERSION = 1.5
_VAST = np.array([1e100])


class Catches(Average):
    """An average of capture models, widened if even the best of them fits badly.

    Attributes
    ----------
    seen
        The number of different individuals.
    testable
        Whether the data have counts to spare for a check.
    fit_check
        What the check found: its ``p_value``, the ``dispersion`` that multiplies variances, and
        whether any model ``fits``.
    textbook
        The model of equal catchability, whatever its weight.
    averaged
        The models that have any weight, by name.
    """

    prior_power = 0
    """The power of 1/N in each likelihood that comes from a prior, and so is never widened."""

    def __init__(
        self,
        textbook: CaptureModel,
        usual: Weighted,
        testable: bool,
        options: Mapping[str, Any],
    ) -> None:
        equal, models = options.get("equal_catchability"), options.get("models")
        if equal and models:
            raise InputError(
                f"Give {option('models')} or {option('equal_catchability')}, not both."
            )
        self.equal_catchability, self.testable, self._given = bool(equal), testable, models
        self.textbook, self.seen, self.individuals = textbook, textbook.lower, textbook.lower
        # Without a recapture there is only one model, and no weight to set.
        given = {EQUAL: 1} if equal or not usual[1:] else models
        self._weights = model_weights({model.name: weight for weight, model in usual}, given)
        self.averaged = {model.name: model for _, model in usual if model.name in self._weights}
        alone = [*self.averaged] == [EQUAL]
        checked = [textbook] if alone else self.averaged.values()
        self.fit_check = check_models(checked) if testable else FitCheck()
        if alone and self.fit_check.dispersion == 1:
            self.averaged = {EQUAL: textbook}
        parts = self._parts(self.averaged, self._weights)
        # A likelihood that levels off is scaled to end at 1, as that of no recaptures does.
        levels_off = not self.textbook.decay and isinstance(self.textbook, TabulatedModel)
        level = Average(parts).log_likelihood(_VAST).item() if levels_off else 0.0
        super().__init__([(log_weight - level, model) for log_weight, model in parts])

    def _parts(
        self, models: Mapping[str, CaptureModel], weights: Mapping[str, float]
    ) -> list[tuple[float, Evidence]]:
        wider, power = self.fit_check.dispersion, self.prior_power
        return [
            (math.log(weights[name]), Widened(model, wider, power) if wider > 1 else model)
            for name, model in models.items()
        ]

    def alternatives(self) -> Mapping[str, Evidence]:
        varied: dict[str, dict[str, CaptureModel]] = {}
        for name, model in self.averaged.items():
            for label, extreme in model.extremes().items():
                varied.setdefault(label, dict(self.averaged))[name] = extreme
        found = {label: self._parts(models, self._weights) for label, models in varied.items()}
        if len(set(self._weights.values())) > 1:
            alike = dict.fromkeys(self.averaged, 1.0)
            found["all models equally probable"] = self._parts(self.averaged, alike)
        return {label: Average(parts) for label, parts in found.items()}

    @property
    def doubt(self) -> str:
        """What a row of a table should say beside its estimate, if anything."""
        return "Widened for a poor fit." * (self.fit_check.dispersion > NOTABLE_DISPERSION)

    def _completed(self, account: Account, classical: str) -> Account:
        """Add to an account what follows from the models. `classical` names a figure for it."""
        equal = "All were equally easy to catch: if some are easier, the count is higher."
        misfit = (
            f"No model fits these counts: {number(self.seen)} were seen"
            f"{classical and f', and {classical} if all were equally easy to catch'}."
        )
        return replace(
            account,
            assumed=[*account.assumed, *[equal] * self.equal_catchability],
            facts={
                **dict.fromkeys(["readings", "textbook", "fit"]),
                "individuals": self.seen,
                **account.facts,
                "equal_catchability": self.equal_catchability,
                "fit_check": asdict(self.fit_check),
            },
            methods=[*account.methods, *self.describe_models(), *self._describe_check()],
            misfit="" if self.fit_check.fits else misfit,
        )

    def describe_models(self) -> Iterator[str]:
        """Yield sentences for a paper, from the tables of priors that the models compute with."""
        if several := len(self.averaged) > 1:
            yield (
                f"The estimate averages {len(self.averaged)} models of a closed population, by "
                "their posterior probabilities (Hoeting and others 1999)."
            )
        for name, model in self.averaged.items():
            rows = parameters_of(model.priors) if model.priors else []
            priors = "; ".join(f"{row.meaning} was {row.value}" for row in rows if row.value)
            use = f"had the prior probability {self._weights[name]:.2f}" if several else "was used"
            yield f"The model '{name}' ({model.description}) {use}."
            yield from [f"In '{name}', {priors}."] if priors else []
        if any(isinstance(model, TabulatedModel) for model in self.averaged.values()):
            yield "Chances of capture were integrated out by Laplace's method."

    def _describe_check(self) -> Iterator[str]:
        if (p_value := self.fit_check.p_value) is not None:
            wider = self.fit_check.dispersion
            effect = f", so log likelihoods were divided by {number(wider)} (Wedderburn 1974)"
            yield (
                "A posterior predictive check with Pearson's statistic (Gelman, Meng and Stern "
                f"1996) gave p = {p_value:.2g} for the model that fits best{effect * (wider > 1)}."
            )

    @property
    def _model_arguments(self) -> str:
        if self._given:
            return f", models={dict(self._given)}"
        return ", equal_catchability=True" * self.equal_catchability
