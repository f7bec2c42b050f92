"""What a kind of evidence supplies."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from headcount._core.arrays import Floats
from headcount._core.bound import Bound
from headcount._distributions.counts import CountDistribution
from headcount._numerics.tail import PowerTail


@dataclass(frozen=True)
class Account:
    """What evidence says about itself in an answer, in plain whole sentences."""

    seen: Sequence[str] = ()
    assumed: Sequence[str] = ()
    classical: Sequence[str] = ()
    """The frequentist figures that readers may know, for comparison."""
    facts: Mapping[str, Any] = field(default_factory=dict)
    """The same for programs."""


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

    @abstractmethod
    def log_likelihood(self, n: Floats) -> Floats:
        """Return log P(evidence | N = n), for a flat array of n within the bounds."""

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        """Return the log likelihood at ``origin + offset``, up to a constant for each origin.

        Override this where dropping the constant saves digits.
        """
        return self.log_likelihood(origin + offset)

    def allows(self, n: Floats) -> Any:
        """Return which of the hypotheses `n` are within the bounds."""
        return (n >= self.lower) & (self.upper is None or n <= self.upper)

    def closed_form(self, prior: CountDistribution) -> PowerTail | None:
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
