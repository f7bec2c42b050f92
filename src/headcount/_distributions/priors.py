"""Priors for a count: our own, and those of other libraries."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Any, ClassVar, Protocol, TypeAlias

import numpy as np

from headcount._core.arrays import Floats
from headcount._core.errors import InputError, probability, real_number, whole_number
from headcount._core.wording import number
from headcount._distributions.counts import CountDistribution
from headcount._distributions.discrete import Discrete, DiscreteDistribution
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
        bounded = self.upper not in (None, math.inf)
        upper = whole_number(self.upper, "upper", least=lower) if bounded else None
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


class SciPyDistribution(Protocol):
    """A frozen SciPy distribution, of a classic family or one of the newer classes."""

    def support(self) -> object: ...
    def entropy(self) -> object: ...


class Weights(Protocol):
    """Hypotheses with their weights: a dict, a pandas Series or an empiricaldist `Pmf`."""

    def items(self) -> Iterable[tuple[object, float]]: ...


PriorLike: TypeAlias = DiscreteDistribution[float] | SciPyDistribution | Weights
"""One of headcount's priors or posteriors, a frozen SciPy distribution, or a table of weights."""


def as_prior(prior: object) -> CountDistribution | Discrete[Any]:
    """Return a `PriorLike` as one of our distributions, and refuse anything else."""
    if isinstance(prior, CountDistribution | Discrete):
        return prior
    if not (isinstance(prior, type) or type(prior).__name__.endswith("_gen")):
        if hasattr(prior, "make_pmf"):  # An empiricaldist Cdf is a Series too, but not of weights.
            prior = prior.make_pmf()
        if hasattr(prior, "items"):
            pairs = list(prior.items())
            return Discrete([value for value, _ in pairs], [weight for _, weight in pairs])
        if hasattr(prior, "support") and hasattr(prior, "entropy"):
            return SciPyPrior(prior)
    raise InputError(
        f"prior is {reprlib.repr(prior)}, which is not a distribution of a count. Use PowerLaw(1), "
        "Uniform(upper=...), LogNormal.between(low, high), Discrete(values), a dict of weights "
        "or a frozen SciPy distribution."
    )


class SciPyPrior(CountDistribution):
    """A frozen SciPy distribution as a prior: its pmf, or its density, at the whole numbers.

    Where a density has a pole, the weight is the probability of rounding to that number.
    """

    smooth = False
    frozen: Any
    _discrete: bool

    def __init__(self, frozen: Any) -> None:
        try:
            low, high = frozen.support()
        except TypeError:
            low = high = math.nan
        if np.ndim(low) or np.isnan(low):
            raise InputError(
                "The SciPy prior has missing or invalid parameters, or arrays of them. "
                "Give one frozen distribution, such as scipy.stats.poisson(300)."
            )
        # SciPy's classic families have one of the two methods and its new classes have both.
        kinds = {kind.__name__ for kind in type(frozen).__mro__}
        discrete = not hasattr(frozen, "logpdf") or "DiscreteDistribution" in kinds
        lower, upper = math.ceil(max(low, 0)), None if high == math.inf else math.floor(high)
        vars(self).update(frozen=frozen, _discrete=discrete, lower=lower, upper=upper)
        if lower > high or (discrete and frozen.median() % 1 > 0):
            raise InputError(
                f"The values of {self.describe()} are not counts, which are whole numbers from 0. "
                "Check its loc, or list the values with Discrete."
            )

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        n, frozen = origin + offset, self.frozen
        with np.errstate(all="ignore"):
            logs = np.array(frozen.logpmf(n) if self._discrete else frozen.logpdf(n), dtype=float)
            if not self._discrete and (pole := np.isposinf(logs)).any():
                logs[pole] = np.log(frozen.cdf(n[pole] + 0.5) - frozen.cdf(n[pole] - 0.5))
        return logs

    def describe(self) -> str:
        if not hasattr(self.frozen, "dist"):
            return f"SciPy's {getattr(self.frozen, 'name', self.frozen)}"
        named = (f"{name}={value}" for name, value in self.frozen.kwds.items())
        arguments = ", ".join([*map(str, self.frozen.args), *named])
        return f"SciPy's {self.frozen.dist.name}({arguments})"

    def __repr__(self) -> str:
        return f"<{self.describe()}>"
