"""What users may give as a prior, and its conversion to one of our distributions."""

from __future__ import annotations

import math
import reprlib
from collections.abc import Iterable
from typing import Any, Protocol, TypeAlias

import numpy as np

from headcount._core.arrays import Floats
from headcount._core.errors import InputError
from headcount._distributions.base import DiscreteDistribution
from headcount._distributions.counts import CountDistribution
from headcount._distributions.discrete import Discrete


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
        return (
            f"SciPy's {self.frozen.dist.name}({', '.join([*map(str, self.frozen.args), *named])})"
        )

    def __repr__(self) -> str:
        return f"<{self.describe()}>"
