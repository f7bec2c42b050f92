"""Priors fitted to the known sizes of similar populations, by discrete maximum likelihood."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from headcount._core.arrays import Floats, numbers
from headcount._core.errors import LARGEST, InputError, check_choice, whole_number
from headcount._core.spelling import likely_range_prior
from headcount._core.wording import counted, number
from headcount._distributions.priors import BoundedPrior, LogNormal, PowerLaw

_LEAST_DISTINCT = 3
"""With two different sizes or fewer, a log-normal can fit ever better by growing ever narrower."""
_LEAST_SPREAD = 1e-6
"""Of the log sizes. A narrower peak is lost in the rounding of its log density."""
_LOG_EXCESS_RANGE = (-6.0, 8.0)
"""Where to look for log(alpha - 1). Sizes up to 1e100 cannot push it lower."""
_LOG_WIDENING_RANGE = (-2.0, 3.0)
"""Where to look for log(sigma / sd of the log sizes). Any wider is a power law in all but name."""


@dataclass(frozen=True, repr=False, kw_only=True)
class _Fitted(BoundedPrior):
    """A prior that says what it was fitted to."""

    fitted_to: int
    left_out: int = 0
    """How many sizes were below `lower`."""

    def describe(self) -> str:
        omitted = f", leaving out {self.left_out:,} below {number(self.lower)}"
        source = f"fitted to {counted(self.fitted_to, 'size')}{omitted if self.left_out else ''}"
        return f"{super().describe()} ({source})"


@dataclass(frozen=True, repr=False)
class FittedPowerLaw(_Fitted, PowerLaw):
    """A `PowerLaw` from `fit_prior`."""


@dataclass(frozen=True, repr=False)
class FittedLogNormal(_Fitted, LogNormal):
    """A `LogNormal` from `fit_prior`."""


def fit_prior(
    sizes: ArrayLike, family: Literal["power", "lognormal"] | None = None, *, lower: int = 1
) -> PowerLaw | LogNormal:
    """Fit a prior to the known sizes of populations like the one to be estimated.

    The fit maximises the likelihood of the sizes as whole numbers, with the weights summed exactly,
    so it is right for small sizes too. The result is taken as known, which is too confident if
    there are fewer than about twenty sizes.

    Parameters
    ----------
    sizes
        Whole numbers, at least three of them different.
    family
        By default, whichever of the two has the better Bayesian information criterion.
    lower
        The least count that the prior allows. Smaller sizes are left out, and counted in the
        prior's ``left_out``. By default those are the zeros: an empty population shows no serial.

    Examples
    --------
    >>> prior = fit_prior([0, 120, 340, 95, 610, 280, 150, 1200, 430])
    >>> prior.median(), prior.left_out
    (291, 1)
    """
    if family is not None:
        check_choice(family, "family", ("power", "lognormal"))
    values = numbers(sizes, "sizes").ravel()
    if (bad := (values < 0) | (values > LARGEST) | (values != np.floor(values))).any():
        raise InputError(
            f"One of the sizes is {values[bad][0]:g}, which is no count. "
            f"Give whole numbers from 0 to {LARGEST:g}."
        )
    lower = whole_number(lower, "lower", least=1)
    used = values[values >= lower]
    if (distinct := len(np.unique(used))) < _LEAST_DISTINCT:
        raise InputError(
            f"There {'is' if distinct == 1 else 'are'} {counted(distinct, 'different size')} of "
            f"{number(lower)} or more, too few to fit a prior to. Give {_LEAST_DISTINCT} or more, "
            f"or state a range with {likely_range_prior()}."
        )
    if np.log(used).std() < _LEAST_SPREAD:
        raise InputError(
            f"The sizes are all but equal, at about {number(used[0])}, so no smooth prior fits "
            "them. List them as the prior instead: Discrete(sizes)."
        )
    sample = _Sample(used, lower, len(values) - len(used))
    if family is not None:
        return sample.power_law() if family == "power" else sample.log_normal()
    # A power law is a limit of log-normals and so never fits better, but has a parameter fewer.
    simple, flexible = sample.power_law(), sample.log_normal()
    gain = len(used) * (sample.score(flexible) - sample.score(simple))
    return flexible if gain > math.log(len(used)) / 2 else simple


class _Sample:
    """Sizes, reduced to the mean and spread of their logs, which suffice for both families."""

    def __init__(self, sizes: Floats, lower: int, left_out: int) -> None:
        self._least = int(sizes.min())
        logs = np.log(sizes / self._least)
        self._centre, self._spread = math.log(self._least) + logs.mean(), logs.std()
        self._probes = self._least * np.expm1(logs.mean() + self._spread * np.array([-1, 1]))
        self._source = {"lower": lower, "fitted_to": len(sizes), "left_out": left_out}

    def score(self, prior: BoundedPrior) -> float:
        """Return the mean log probability of the sizes.

        It is quadratic in log size, so two probes with the sizes' two moments have the same mean.
        """
        at_least, *at_probes = prior.log_shape(self._least, np.append(0.0, self._probes))
        return float(prior.logpmf(self._least) + np.mean(at_probes) - at_least)

    def power_law(self) -> PowerLaw:
        """Return the power law of greatest likelihood."""
        from scipy.optimize import minimize_scalar

        def prior(log_excess: float) -> PowerLaw:
            return FittedPowerLaw(1 + math.exp(log_excess), **self._source)

        best = minimize_scalar(
            lambda x: -self.score(prior(x)), bounds=_LOG_EXCESS_RANGE, options={"xatol": 1e-9}
        )
        return prior(best.x)

    def log_normal(self) -> LogNormal:
        """Return the log-normal of greatest likelihood."""
        from scipy.optimize import minimize

        def prior(point: Floats) -> LogNormal:
            # The slope at the centre stays finite where mu runs off towards a power law.
            slope, sigma = point[0] / self._spread, self._spread * math.exp(point[1])
            return FittedLogNormal(self._centre + slope * sigma**2, sigma, **self._source)

        def loss(point: Floats) -> float:
            return -self.score(prior(point))

        best = minimize(
            loss,
            np.zeros(2),
            method="Nelder-Mead",
            bounds=[(-np.inf, np.inf), _LOG_WIDENING_RANGE],
            tol=1e-7,
            options={"initial_simplex": 0.2 * np.eye(3, 2)},
        )
        return prior(best.x)
