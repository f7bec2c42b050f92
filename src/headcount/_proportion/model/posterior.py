"""A proportion, from successes in trials."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats, unwrap
from headcount._core.errors import InputError
from headcount._core.results import IntervalKind
from headcount._core.wording import counted
from headcount._distributions.base import Real
from headcount._distributions.beta import LARGEST, Beta, broadcast
from headcount._inference.evidence import Account
from headcount._inference.groups import Groups
from headcount._proportion.model.pooling import pooled_posterior

FLAT = Beta(1, 1)


class Proportion(Beta[Real]):
    """The posterior of a proportion, or an array of them. `proportion` makes one.

    Attributes
    ----------
    successes, trials
        What was seen.
    prior
        What was believed before, or None if that was learnt from the other groups.
    """

    successes: Real
    trials: Real
    prior: Beta[Real] | None

    def __init__(
        self, successes: object, trials: object, prior: Beta[Any] = FLAT, *, pool: bool = False
    ) -> None:
        if not isinstance(prior, Beta):
            raise InputError(
                f"prior is {prior!r}, but a proportion needs a Beta(a, b). For a list of "
                "hypotheses, use estimate(Likelihood(...), prior=Discrete(...))."
            )
        hits, tries, a, b = broadcast(successes=successes, trials=trials, a=prior.a, b=prior.b)
        _check_counts(hits, tries)
        self._set_parameters(
            *(_pooled(hits, tries, prior) if pool else (a + hits, b + (tries - hits)))
        )
        vars(self).update(
            successes=unwrap(hits.astype(np.int64)),
            trials=unwrap(tries.astype(np.int64)),
            prior=None if pool else prior,
        )

    def table(self, prob: float = 0.9, kind: IntervalKind = "equal-tailed") -> Proportions:
        """Return a row for each proportion, with its counts, estimates and interval."""
        return Proportions(self, prob, kind)


class Proportions(Groups[Beta[float]]):
    """A row for each group: its name, then successes, trials, median, mean, low and high.

    Attributes
    ----------
    distribution
        The array of posteriors. ``distribution[i]`` is that of row i.
    notes
        What there is to say about how the table was read.
    """

    def __init__(
        self,
        posterior: Beta[Any],
        prob: float,
        kind: IntervalKind,
        labels: Mapping[str, NDArray[Any]] | None = None,
        account: Account | None = None,
    ) -> None:
        low, high = interval = posterior.interval(prob, kind)
        labels = labels or {"group": np.arange(np.size(posterior.a))}
        given = ("successes", "trials") if isinstance(posterior, Proportion) else ("a", "b")
        figures = {name: getattr(posterior, name) for name in given} | {
            "median": posterior.median(),
            "mean": posterior.mean(),
            "low": low,
            "high": high,
        }
        super().__init__(
            labels,
            {name: np.ravel(each) for name, each in figures.items()},
            lambda row: Beta(np.ravel(posterior.a)[row].item(), np.ravel(posterior.b)[row].item()),
            prob=interval.prob,
            account=account or Account(),
        )
        self.distribution, self.kind, self.notes = posterior, kind, self.account.seen


def _check_counts(successes: Floats, trials: Floats) -> None:
    for name, counts in (("successes", successes), ("trials", trials)):
        if (bad := (counts < 0) | (counts >= LARGEST) | (counts != np.floor(counts))).any():
            raise InputError(
                f"{name} is {counts[bad].flat[0]:g}{_place(bad)}. "
                f"Give a whole number, from 0 to below {LARGEST:g}, rather than a share."
            )
    if (bad := successes > trials).any():
        hits, tries = int(successes[bad].flat[0]), int(trials[bad].flat[0])
        raise InputError(too_many(hits, tries, _place(bad)))


def too_many(successes: int, trials: int, place: str) -> str:
    """Say that there are more successes than trials."""
    return (
        f"{counted(successes, 'success', 'successes')} cannot come from {counted(trials, 'trial')}"
        f"{place}. Give the successes first, then all the trials, successes included."
    )


def _place(bad: NDArray[np.bool_]) -> str:
    return f" at position {', '.join(map(str, np.argwhere(bad)[0]))}" if bad.ndim else ""


def _pooled(successes: Floats, trials: Floats, prior: Beta[Any]) -> tuple[Floats, Floats]:
    if prior.shape or (prior.a, prior.b) != (FLAT.a, FLAT.b):
        raise InputError(
            f"The prior is {prior.describe()}, but pooling learns the prior from the groups. "
            "Leave out one or the other."
        )
    if successes.size < 2:
        raise InputError("Pooling needs two groups or more. Give more of them, or do not pool.")
    a, b = pooled_posterior(successes.ravel(), trials.ravel())
    return a.reshape(trials.shape), b.reshape(trials.shape)
