"""The main job."""

from collections.abc import Iterable, Mapping
from typing import Any, overload

from headcount._core.errors import InputError
from headcount._distributions.discrete import DiscreteDistribution
from headcount._distributions.priors import DEFAULT_PRIOR, PriorLike, SciPyDistribution, Weights
from headcount._inference.evidence import Evidence
from headcount._inference.posterior import Count
from headcount._serials.api.serials import Serials
from headcount._serials.model.posterior import SerialPosterior


@overload
def estimate(
    *evidence: Evidence | Iterable[object], prior: SciPyDistribution = ...
) -> SerialPosterior[int]: ...
@overload
def estimate(
    *evidence: Evidence | Iterable[object],
    prior: DiscreteDistribution[Count] | Mapping[Count, float],
) -> SerialPosterior[Count]: ...
@overload
def estimate(*evidence: Evidence | Iterable[object], prior: Weights) -> SerialPosterior[float]: ...
def estimate(
    *evidence: Evidence | Iterable[object], prior: PriorLike = DEFAULT_PRIOR
) -> SerialPosterior[float]:
    """Return the posterior of how many there are.

    Parameters
    ----------
    *evidence
        Independent observations of one population: `Serials`, `Recaptures`, `Probes` or
        `Likelihood`. A plain list stands for ``Serials(list)``.
    prior
        What was believed before: `PowerLaw`, `Uniform`, `LogNormal`, `Discrete`, a frozen SciPy
        distribution, weights in a dict, Series or `Pmf`, or an earlier posterior. The default, 1/N
        without a bound, suits any scale.

    Raises
    ------
    InputError
        If the evidence is impossible under the prior, or too weak to make an improper prior proper.

    Examples
    --------
    >>> n = estimate([30, 60, 90])
    >>> n.median(), round(n.mean(), 2), tuple(n.interval(0.9))
    (113, 133.88, (91, 242))
    """
    return SerialPosterior.of(prior, observations(evidence))


def observations(evidence: tuple[Any, ...]) -> tuple[Evidence, ...]:
    """Take what is not yet evidence for a list of serials."""
    if not evidence:
        raise InputError("There is no evidence. Give serial numbers, as in estimate([30, 60, 90]).")
    return tuple([_observation(each, len(evidence) > 1) for each in evidence])


def _observation(given: Any, among_others: bool) -> Evidence:
    if type(given) is list and given and isinstance(given[0], Evidence):
        raise InputError("The evidence is in a list. Give each piece as an argument of its own.")
    if type(given) is not list:
        if isinstance(given, Evidence):
            return given
        if hasattr(given, "cdf") or (among_others and isinstance(given, range)):
            raise InputError(
                f"{given!r} stands where evidence belongs. Name a prior, as in prior=Uniform(...) "
                "or prior=Discrete(values); a posterior has its serials in .evidence."
            )
    return Serials(given)
