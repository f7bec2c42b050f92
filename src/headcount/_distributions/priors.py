"""Priors for a count."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import ClassVar

import numpy as np

from headcount._core.arrays import Floats
from headcount._core.errors import InputError, probability, real_number, whole_number
from headcount._core.wording import number
from headcount._distributions.counts import CountDistribution
from headcount._numerics.special import normal_reach


@dataclass(frozen=True, repr=False)
class BoundedPrior(CountDistribution):
    """A family of priors that may be cut off at either end."""

    _: KW_ONLY
    lower: int = 1
    upper: int | None = None

    _least_lower: ClassVar[int] = 1
    _unbounded: ClassVar[str] = ""

    def __post_init__(self) -> None:
        lower = whole_number(self.lower, "lower", least=self._least_lower)
        upper = (
            None
            if self.upper in (None, math.inf)
            else whole_number(self.upper, "upper", least=lower)
        )
        vars(self).update(lower=lower, upper=upper)

    def describe(self) -> str:
        start = f", from {number(self.lower)}" if self.lower > 1 else ""
        end = self._unbounded if self.upper is None else f", up to {number(self.upper)}"
        return self._describe_shape() + start + end

    def _describe_shape(self) -> str:
        return type(self).__name__

    def __repr__(self) -> str:
        shown = (
            f"{each.name}={value!r}"
            for each in sorted(fields(self), key=lambda each: bool(each.kw_only))
            if each.init
            and ((value := getattr(self, each.name)) != each.default or not each.kw_only)
        )
        return f"{type(self).__name__}({', '.join(shown)})"


@dataclass(frozen=True, repr=False)
class PowerLaw(BoundedPrior):
    """The prior P(N) proportional to N**-alpha, on lower..upper.

    The default, 1/N, gives each order of magnitude the same weight, and so suits any scale. Without
    a bound it is improper for alpha <= 1, which is fine as long as the posterior is proper.

    Examples
    --------
    >>> PowerLaw(1, upper=1000).median()
    24
    """

    alpha: float = 1

    _unbounded = ", with no upper bound"

    def __post_init__(self) -> None:
        super().__post_init__()
        alpha = real_number(self.alpha, "alpha")
        vars(self).update(alpha=int(alpha) if alpha.is_integer() else alpha)

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        return -self.alpha * np.log1p(offset / float(max(origin, 1)))

    def _describe_shape(self) -> str:
        names: dict[float, str] = {0: "flat", 1: "1/N"}
        return names.get(self.alpha, f"1/N^{number(self.alpha)}")


DEFAULT_PRIOR = PowerLaw(1)


@dataclass(frozen=True, repr=False)
class Uniform(PowerLaw):
    """The flat prior on lower..upper.

    Flat is not neutral: it puts nine tenths of its weight on the top order of magnitude, so with
    one or two serials its bound decides the answer.

    Examples
    --------
    >>> Uniform(upper=6).mean()
    3.5
    """

    alpha: float = field(default=0, init=False)

    _least_lower = 0


@dataclass(frozen=True, repr=False)
class LogNormal(BoundedPrior):
    """The prior whose weights are the log-normal density at the whole numbers.

    log N has mean `mu` and standard deviation `sigma`. `between` is the easy way to choose them.
    """

    mu: float
    sigma: float

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self).update(mu=real_number(self.mu, "mu"), sigma=real_number(self.sigma, "sigma"))
        if self.sigma <= 0:
            raise InputError(
                f"sigma is {self.sigma:g}, but a spread is positive. Give more than 0."
            )

    @classmethod
    def between(cls, low: float, high: float, prob: float = 0.9) -> LogNormal:
        """Return the prior that is `prob` sure that the count lies between `low` and `high`.

        Examples
        --------
        >>> LogNormal.between(200, 5000).median()
        1000
        """
        low, high = real_number(low, "low"), real_number(high, "high")
        if not 0 < low < high:
            raise InputError(
                f"{number(low)} to {number(high)} is no range for a count. Give 0 < low < high."
            )
        half_width = normal_reach(probability(prob))
        return cls((math.log(low) + math.log(high)) / 2, math.log(high / low) / 2 / half_width)

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        growth = np.log1p(offset / float(origin))
        # Beyond the peak, drop the origin's own square: it would swamp the change from it.
        start = math.log(origin) - self.mu
        square = (growth + min(start, 0.0)) * (growth + start + max(start, 0.0))
        return -growth - square / (2 * self.sigma**2)

    def _describe_shape(self) -> str:
        with np.errstate(over="ignore"):
            low, high = np.exp(self.mu + normal_reach(0.9) * self.sigma * np.array([-1, 1]))
        return f"log-normal, 90% sure of {number(low)} to {number(high)}"
