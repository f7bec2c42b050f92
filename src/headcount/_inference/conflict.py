"""Whether the sources of evidence in one posterior contradict each other."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from headcount._core.errors import LARGEST
from headcount._core.wording import listed, number
from headcount._distributions.discrete import Discrete
from headcount._distributions.priors import Uniform
from headcount._inference.evidence import Evidence
from headcount._inference.posterior import Posterior, Prior, combine

_FALSE_ALARMS = 0.01
_HEADROOM = 10**12
"""How far above the joint estimate a source's own best count is sought."""


class _Fit(NamedTuple):
    best: float
    log_likelihood: float


def conflict(posterior: Posterior) -> str | None:
    """Say in a sentence that the sources of evidence contradict each other, or return None.

    Each source is set against all of the others by a likelihood ratio: how much better the two
    sides fit with a count each than with one count between them. The prior plays no part. If the
    sources agree, twice its logarithm is at most about chi-squared with two degrees of freedom (a
    highest serial, being a boundary, needs the second), so a ratio of 100 arises by chance in no
    more than about one case in 100. All samples of serials are one source.

    Examples
    --------
    >>> from headcount import Recaptures, Serials, estimate
    >>> marks = Recaptures.from_counts(100, 100, 10)
    >>> conflict(estimate(Serials.from_summary(30, 900), marks)) is None
    True
    >>> print(conflict(estimate(Serials.from_summary(30, 300), marks)))  # doctest: +ELLIPSIS
    The sources contradict each other: the serials point to about 300, but the recaptures to ...
    """
    sources = posterior.factors
    if len(sources) < 2:
        return None
    counts = _hypotheses(posterior)
    together = _best_fit(sources, counts).log_likelihood
    splits = []
    for at in range(len(sources) if len(sources) > 2 else 1):
        alone = _best_fit(sources[at : at + 1], counts)
        rest = _best_fit([*sources[:at], *sources[at + 1 :]], counts)
        splits.append((alone.log_likelihood + rest.log_likelihood - together, at, alone, rest))
    log_ratio, at, alone, rest = max(splits)
    if log_ratio <= math.log(len(splits) / _FALSE_ALARMS):
        return None
    nouns = [source.noun for source in sources]
    noun = nouns.pop(at)
    others = "the others" if noun in nouns else listed(list(dict.fromkeys(nouns)))
    return (
        f"The sources contradict each other: {noun} point to {_where(alone, counts)}, but {others} "
        f"to {_where(rest, counts)}. An assumption is failing, or they count different things, so "
        "do not rely on the combined answer."
    )


def _hypotheses(posterior: Posterior) -> Prior:
    """Return a flat prior over every count, or over the values listed if they are not counts."""
    prior = posterior.prior
    if isinstance(prior, Discrete) and not all(factor.smooth for factor in posterior.factors):
        return Discrete(prior.values)
    return Uniform(upper=min(_HEADROOM * max(math.ceil(posterior.median()), 1), LARGEST))


def _best_fit(sources: Sequence[Evidence], counts: Prior) -> _Fit:
    best = combine(counts, tuple(sources)).mode()
    at_best = np.array([best], dtype=float)
    return _Fit(best, sum(source.log_likelihood(at_best).item() for source in sources))


def _where(fit: _Fit, counts: Prior) -> str:
    unbounded = isinstance(counts, Uniform) and fit.best > counts.support()[1] / 1000
    return "far more" if unbounded else f"about {number(fit.best)}"
