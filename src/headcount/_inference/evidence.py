"""What a kind of evidence supplies."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import singledispatch
from typing import Any, ClassVar, Protocol

import numpy as np

from headcount._core.arrays import Bools, Floats
from headcount._core.errors import InputError
from headcount._core.questions import Question
from headcount._core.results import Facts
from headcount._distributions.counts import CountDistribution
from headcount._inference.bound import Bound


@dataclass(frozen=True)
class Account:
    """What evidence says about itself in an answer, in plain whole sentences."""

    seen: Sequence[str] = ()
    assumed: Sequence[str] = ()
    classical: Sequence[str] = ()
    """The frequentist figures that readers may know, for comparison."""
    facts: Facts = field(default_factory=dict)
    """The same for programs."""
    questions: Sequence[Question] = ()
    """What the user could say to settle a doubt."""
    methods: Sequence[str] = ()
    """The models, their priors and their sources, as a paper would state them."""
    misfit: str = ""
    """If no model fits: the sentence that says so, which stands in place of the estimate."""


class ClosedForm(Protocol):
    """The mean and the quantiles of N - lower, for one `lower` as a float or an array of them."""

    def mean(self, lower: Any, /) -> Any: ...
    def quantile(self, lower: Any, p: Any, /) -> Any: ...


class Evidence(ABC):
    """One independent observation of a population: bounds on its size N, and a log likelihood.

    Subclass this to add a kind of evidence. Priors, updates, sensitivity, decisions and plots then
    work with it unchanged.
    """

    lower: int = 1
    """The least count that could have given this evidence."""
    upper: int | None = None
    """The greatest, if there is one."""
    smooth: bool = True
    """Whether the log likelihood is an analytic function of real N, accurate however large N is.
    If not, it is only ever evaluated on integers, and checked for rounding error."""
    noun: ClassVar[str] = "the other observations"
    """What to call it in a sentence, in the plural."""
    unit: str = ""
    """What it counts, in the plural, if that is always the same: "kinds"."""
    individuals: int | None = None
    """How many different members of the population were seen, if that is known."""
    name: str = ""
    """As one of several `models`, a phrase that tells it from the others."""

    @abstractmethod
    def log_likelihood(self, n: Floats) -> Floats:
        """Return log P(evidence | N = n), for a flat array of n within the bounds."""

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        """Return the log likelihood at ``origin + offset``, up to a constant for each origin.

        Override this where dropping the constant saves digits.
        """
        return self.log_likelihood(origin + offset)

    @property
    def log_level(self) -> float:
        """The constant that ``log_shape(lower, offset)`` leaves out."""
        lower = np.array([float(self.lower)])
        return (self.log_likelihood(lower) - self.log_shape(self.lower, np.zeros(1))).item()

    @staticmethod
    def joint(observations: Sequence[Any]) -> Sequence[Evidence]:
        """Return the independent likelihoods of all the `observations` of this kind in an estimate.

        Override this if they share unknowns, as samples of serials share their numbering.
        """
        return observations

    def models(self) -> Sequence[tuple[float, Evidence]]:
        """Return the models that this likelihood averages, each after its log weight."""
        return [(0.0, self)]

    def alternatives(self) -> Mapping[str, Evidence]:
        """Return this likelihood under other values of a prior that the data cannot correct."""
        return {}

    def allows(self, n: Floats) -> Bools:
        """Return which of the hypotheses `n` are within the bounds."""
        return (n >= self.lower) & (self.upper is None or n <= self.upper)

    def check(self, hypotheses: Floats) -> None:  # noqa: B027 (overriding is optional)
        """Refuse a likelihood that is not `smooth`, if its values across `hypotheses` are amiss."""

    def closed_form(self, prior: CountDistribution) -> ClosedForm | None:
        """Return a shortcut to the quantiles and mean under `prior`, if there is one."""
        return None

    def landmarks(self) -> Sequence[float]:
        """Return a count near each peak, if the likelihood may have several narrow ones."""
        return ()

    def bound(self, prob: float = 0.9) -> Bound | None:
        """Return a one-sided bound if nothing was found: no recaptures, or no hits.

        Such evidence limits the count on that side only, and leaves the other to the prior.
        """
        return None

    def account(self) -> Account:
        """Say what was seen and what was assumed."""
        return Account(seen=[f"{type(self).__name__}."])


@singledispatch
def as_evidence(given: object) -> Evidence:
    """Return `given` as evidence. A feature may register plain values that stand for its own."""
    if isinstance(given, Evidence):
        return given
    raise InputError(f"{given!r} is not evidence. Give Serials([...]) or the like.")
