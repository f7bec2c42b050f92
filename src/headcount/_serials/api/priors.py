"""Judging priors: what they look like, and what they do to the answer."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, cast

from headcount._core.errors import InputError, probability, whole_number
from headcount._distributions.priors import PriorLike, as_prior
from headcount._inference.evidence import Evidence
from headcount._inference.posterior import Posterior
from headcount._inference.sensitivity import Sensitivity, compare_priors, sensitivity_of
from headcount._output.curves import Span, draw_together
from headcount._output.figures import new_axes
from headcount._serials.api.estimate import observations

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def sensitivity(
    *evidence: Evidence | Posterior | Iterable[object],
    priors: Iterable[PriorLike] | PriorLike | None = None,
    prob: float = 0.9,
) -> Sensitivity:
    """Answer under several priors, and say whether the data or the prior decide.

    Parameters
    ----------
    *evidence
        As for `estimate`, or one posterior, whose own prior then comes first.
    priors
        The priors to compare. By default 1/N, 1/N^2, and flat priors without a bound and with
        bounds of about 10 and 1,000 times the estimate.
    prob
        The probability of each interval.

    Examples
    --------
    >>> sensitivity([60]).decided_by, sensitivity([30, 60, 90]).decided_by
    ('prior', 'data')
    """
    prob = probability(prob)
    if len(evidence) == 1 and isinstance(posterior := evidence[0], Posterior):
        if priors is None:
            return sensitivity_of(posterior, prob)
        evidence = posterior.evidence
    chosen = None
    if priors is not None:
        several = isinstance(priors, Iterable) and not hasattr(priors, "items")
        chosen = list(map(as_prior, cast("Iterable[object]", priors) if several else [priors]))
    return compare_priors(observations(evidence), chosen, prob)


def plot_priors(
    *priors: PriorLike, upper: int | None = None, log: bool = False, ax: Axes | None = None
) -> Axes:
    """Draw priors against each other, and return the axes.

    Parameters
    ----------
    *priors
        The priors. An improper one is scaled as if the range drawn were all there is.
    upper
        Where the picture ends. By default it shows 99% of each proper prior, or reaches 1,000.
    log
        Whether to use log-log axes, on which a power law is a straight line.
    ax
        The axes to draw on; new ones, if not given.
    """
    if not priors:
        raise InputError("There are no priors to draw. Give one or more.")
    chosen = [as_prior(prior) for prior in priors]
    first = min(prior.support()[0] for prior in chosen)
    if upper is None:
        ends = [prior.ppf(0.99) for prior in chosen if prior.proper]
        last = max(ends, default=1000 * max(first, 1))
    else:
        last = whole_number(upper, "upper", least=1)
    ax = new_axes() if ax is None else ax
    curves = {prior.describe(): prior for prior in chosen}
    draw_together(curves, ax, Span(first or int(log), last, log), "Count")
    return ax
