"""What the groups learn of their numbering from each other.

Each group has the model of one series. The prior weights w of that model's numberings are common
to the groups, and themselves have a Dirichlet prior about the usual weights. So each group's prior
is the usual one, updated by the other groups (empirical Bayes, by expectation-maximisation). The
groups may also share a first number and a step, which are chosen by their evidence.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._groups.model.priors import NEGLIGIBLE, PRIORS
from headcount._serials.api.serials import Serials
from headcount._serials.model.priors import BLOCKS, CLUMPS, LATE, PLAIN, Beliefs
from headcount._serials.model.runs import log_start_density
from headcount._serials.model.sample import First, Sample
from headcount._serials.model.weighing import Weighed, weigh

Origin = int | Literal["power of ten"]
"""With "power of ten", each group starts at 101, or 1001, or 10001..., by its count of digits."""

_ROUNDS = 100
_POWERS_OF_TEN = 10 ** np.arange(19)


class Stated(NamedTuple):
    """The arguments of `Serials` that apply to every group."""

    replace: bool
    first: First
    step: int | None
    gaps: bool | None
    detect: bool

    def serials(self, sample: Sample) -> Serials:
        """Return `sample` as evidence."""
        return Serials(sample, **self._asdict())

    def weigh(self, samples: Sequence[Ints], beliefs: Beliefs) -> Weighed:
        """Weigh samples of sorted distinct serials together, as `serials` would weigh each."""
        first, step, gaps = self.first, self.step, self.gaps
        if not self.detect:
            first, step, gaps = 1 if first is None else first, step or 1, bool(gaps)
        values, sizes = np.concatenate(samples), list(map(len, samples))
        return weigh(values, sizes, beliefs, first=first, step=step, gaps=gaps, strays=self.detect)


class SharedNumbering(NamedTuple):
    """What the groups' numberings have in common. It is ``groups.numbering``."""

    origin: Origin = 1
    """The first number of a plain series. With a step, it is the first from there on that is in
    step with the group's own serials."""
    step: int = 1
    weights: tuple[float, ...] | None = None
    """The learnt probability of each of the models of a series, or None if nothing was learnt."""
    late: float = 0.0
    """The probability that a group in one run starts anywhere else."""
    scatter: float = 0.0
    """If all do: how much likelier a start is among the others than alone, as a mean logarithm."""

    @property
    def starts(self) -> dict[Origin | Literal["unknown"], float]:
        """The probability of each start."""
        return {self.origin: 1 - self.late, "unknown": self.late}

    @property
    def first(self) -> Origin | Literal["unknown"]:
        """The commonest start."""
        return "unknown" if self.late > 1 / 2 else self.origin

    def applied(self, stated: Stated) -> Stated:
        """Return what was stated, with the shared step, and an unknown start if all have one."""
        stated = stated._replace(step=self.step) if self.step > 1 else stated
        return stated._replace(first="unknown") if self.late == 1 else stated

    def origins(self, lowest: Ints) -> Ints:
        """Return the first numbers of plain series with these `lowest` serials."""
        if isinstance(self.origin, int):
            return np.full_like(lowest, self.origin)
        power = _POWERS_OF_TEN[np.searchsorted(_POWERS_OF_TEN[1:], lowest, side="right")]
        return np.minimum(np.where(power > 1, power + 1, 1), lowest)


class _Candidate(NamedTuple):
    numbering: SharedNumbering
    log_evidence: Floats
    """Of each group, with a share of the cost of moving the weights from the usual ones."""

    def gain(self, other: _Candidate) -> float:
        """Return the log Bayes factor against `other`, without the group that suggests it most.

        That group pays for the choice of the number, as in a fractional Bayes factor.
        """
        # A group that the candidate does not fit is read on its own, as an outlier.
        with np.errstate(invalid="ignore"):
            gains = np.fmax(self.log_evidence - other.log_evidence, math.log(PRIORS.outliers))
        gains[np.isinf(other.log_evidence)] = 0
        return float(gains.sum() - gains.max())


def learn(samples: Sequence[Ints], stated: Stated) -> SharedNumbering:
    """Learn from the sorted distinct serials of some groups. One group alone teaches nothing."""
    first = stated.first if isinstance(stated.first, int) else 1
    usual = SharedNumbering(first, stated.step or 1, late=float(stated.first == "unknown"))
    if len(samples) < 2:
        return usual
    lowest = np.array([each[0] for each in samples])

    def tried(numbering: SharedNumbering) -> _Candidate:
        given = numbering.applied(stated)
        origins = numbering.origins(lowest)
        learnt, logs = _with_weights(
            numbering, given.weigh(samples, Beliefs(origin=origins)), given
        )
        _, places, counts = np.unique(origins, return_inverse=True, return_counts=True)
        logs += np.log(counts[places] / len(samples))  # Each origin is as probable as it is common.
        if numbering.step > 1 and not isinstance(stated.first, int):
            logs -= math.log(numbering.step)  # Each group has an offset of its own.
        return _Candidate(learnt, logs + numbering.scatter)

    def better(usual: _Candidate, numberings: list[SharedNumbering]) -> _Candidate:
        """Return the best of them, the first among equals, if `usual` is then negligible."""
        best = max(
            map(tried, numberings), key=lambda each: round(each.gain(usual), 6), default=usual
        )
        return best if best.gain(usual) > -math.log(NEGLIGIBLE) else usual

    best = tried(usual)
    if stated.step is None and (step := _suggested_step(samples)) > 1:
        best = better(best, [usual._replace(step=step)])
    if stated.first is not None:
        return best.numbering
    usual, least = best.numbering, int(lowest.min())
    gaps, spans = np.array([(len(each) - 1, each[-1] - each[0] + 1.0) for each in samples]).T

    def stands(origin: int) -> bool:
        """Test a start, from which each term of this sum would be a standard exponential."""
        terms = np.count_nonzero(gaps)
        return bool(gaps @ np.log1p((lowest - origin) / spans) <= terms + 2 * terms**0.5)

    if stands(0):
        return better(best, [usual._replace(origin=0)] * (least == 0)).numbering
    rounded = {least - max(least % 10**power - 1, 0) for power in range(2, len(str(least)))}
    origins: list[Origin] = [*sorted(rounded), "power of ten"]
    best = better(best, [usual._replace(origin=each) for each in origins])
    # Or they start together at any number, or each at its own, with log-normal scatter.
    common = max(least - round(1 / np.sum(gaps / spans)), 0)
    best = better(best, [usual._replace(origin=common)])
    origin = best.numbering.origin if isinstance(best.numbering.origin, int) else 0
    if stands(origin := min(origin, least)):
        return best.numbering
    leads = lowest - origin + 1.0
    logs = np.log(leads)
    variance = logs.var(ddof=1) + np.log1p(spans / leads).mean() ** 2
    among = -logs.mean() - (math.log(2 * math.pi * variance) + logs.var() / variance) / 2
    scatter = among - log_start_density(lowest * 1.0, Beliefs().priors).mean()
    scattered = better(best, [usual._replace(late=1.0, scatter=float(scatter))]).numbering
    # Where the groups are not plain anyway, this only spares the averaging of late starts.
    plain = best.numbering.weights and best.numbering.weights[PLAIN] > 1 / 2
    spared = scattered.weights and scattered.weights[LATE] > 1 - NEGLIGIBLE
    return scattered if plain or spared else best.numbering


def _with_weights(numbering: SharedNumbering, weighed: Weighed, stated: Stated) -> _Candidate:
    """Find the weights that the other groups would, on average, give to one."""
    usual, fits = weighed.beliefs.priors.weights, weighed.fits
    likelihoods, count = weighed.models[fits] / usual, max(int(fits.sum()), 1)
    # A few serials a group hardly tell these apart, and real tables mislead on them. So they keep
    # their usual ratios, and only their sum is learnt.
    weights, tied = usual, [BLOCKS, CLUMPS, LATE] if stated.first is None else [BLOCKS, CLUMPS]
    for _ in range(_ROUNDS):
        members = weights * ((1 / (likelihoods @ weights)) @ likelihoods)
        weights = PRIORS.concentration * usual + members * (count - 1) / count
        weights[tied] = weights[tied].sum() * usual[tied] / usual[tied].sum()
        weights /= weights.sum()
    logs = weighed.log_evidence.copy()
    logs[fits] += np.log(likelihoods @ weights)
    logs += PRIORS.concentration * usual @ np.log(weights / usual) / count
    late = weights[LATE] / (weights[PLAIN] + weights[LATE]) if stated.first is None else None
    learnt = numbering._replace(weights=tuple(weights.tolist()))
    return _Candidate(learnt if late is None else learnt._replace(late=float(late)), logs)


def _suggested_step(samples: Sequence[Ints]) -> int:
    """Return the commonest divisor of three successive gaps, over all groups."""
    gaps = np.concatenate([np.diff(each[:8]) for each in samples])
    if len(gaps) < 2:
        return 1
    divisors = np.gcd.reduce([np.roll(gaps, shift) for shift in range(3)])
    values, counts = np.unique(divisors, return_counts=True)
    return int(values[counts.argmax()])
