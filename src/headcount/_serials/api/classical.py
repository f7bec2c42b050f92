"""The answers that textbooks give for serial numbers, to set beside the exact posterior."""

from collections.abc import Iterable
from typing import Any

from headcount._core.errors import InputError, probability
from headcount._distributions.priors import DEFAULT_PRIOR, PowerLaw
from headcount._inference.posterior import combine
from headcount._serials.api.estimate import observations
from headcount._serials.api.serials import Serials
from headcount._serials.model.approximation import Approximation
from headcount._serials.model.classical import Classical, classical_estimate
from headcount._serials.model.readings import average_readings, single_block


def classical(serials: Serials | Iterable[Any], prob: float = 0.9) -> Classical:
    """Return the maximum-likelihood and unbiased estimates, and an exact confidence interval.

    The numbering is the most probable one block. For k serials without replacement the unbiased
    estimate is m + m/k - 1, where m is the highest. With an unknown first number it is
    d (k + 1) / (k - 1) - 1, where d is the highest less the lowest (Goodman 1954). The interval
    holds every count under which serials that reach no further have a chance above 1 - `prob`.

    Examples
    --------
    >>> classical([19, 40, 42, 60])
    Classical(mle=60, unbiased=74.0, low=60, high=105, prob=0.9)
    """
    numbering = single_block(average_readings([_sample(serials)]))
    if numbering is None:
        raise InputError(
            "The serials lie in separate blocks, for which there is no exact classical answer. "
            "Give one block at a time, or Serials(..., gaps=False)."
        )
    if result := classical_estimate(numbering, probability(prob)):
        return result
    raise InputError(
        "With an unknown first number, one serial or one clump of them says nothing about the "
        "count. Add serials, or state the first number."
    )


def approximate(serials: Serials | Iterable[Any], prior: PowerLaw = DEFAULT_PRIOR) -> Approximation:
    """Return the Pareto distribution that approximates the posterior when the serials are large.

    Under a flat prior, k serials whose highest is m give the density (k - 1)/m (N/m)**-k from m on.
    The result's `exact` is the posterior itself, and `distance` says how far the two lie apart.

    Examples
    --------
    >>> from headcount import Uniform
    >>> taxis = approximate([33, 125, 246], prior=Uniform())
    >>> taxis.mode(), taxis.mean(), round(taxis.distance, 4)
    (246.0, 492.0, 0.0081)
    """
    return Approximation(combine(prior, (_sample(serials),)))


def _sample(serials: Serials | Iterable[Any]) -> Serials:
    (sample,) = observations((serials,))
    if not isinstance(sample, Serials):
        raise InputError(f"{type(sample).__name__} is not serial numbers. Give Serials or a list.")
    return sample
