"""The frequentist answers to the serial-number problem.

Let G(n) count the ways to make the draws from n numbers: a falling factorial for each sample
without replacement, and a power for the draws with it. Every answer here follows from G and from
c, the count of numbers that the serials cover, which is a complete sufficient statistic.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from decimal import Decimal, localcontext

import numpy as np

from headcount._core.arrays import Bools, Floats
from headcount._core.results import Result
from headcount._numerics.search import TIE, first_true
from headcount._serials.model.likelihood import SerialLikelihood
from headcount._serials.model.numbering import Numbering

_DIGITS = 30
"""Digits to keep beyond those that a second difference of G cancels."""


@dataclass(frozen=True)
class Classical(Result):
    """Frequentist estimates of a count, and its exact confidence interval.

    Attributes
    ----------
    mle
        The maximum-likelihood estimate: the count of numbers that the serials cover.
    unbiased
        The unbiased estimate with the least variance.
    low, high
        The confidence interval, both ends included. Whatever the count is, it lies inside in at
        least `prob` of all samples.
    """

    mle: int
    unbiased: float
    low: int
    high: int
    prob: float
    numbering: Numbering = field(repr=False, compare=False)

    @property
    def interval(self) -> tuple[int, int]:
        """The confidence interval as ``low, high``."""
        return self.low, self.high


def classical_estimate(numbering: Numbering, prob: float) -> Classical | None:
    """Return the answers for one block, or None for one serial with an unknown start."""
    likelihood = numbering.likelihood
    assert isinstance(likelihood, SerialLikelihood)
    seen = sum(likelihood.draws) + likelihood.redraws
    if seen < likelihood.open_ends:
        return None
    covered = likelihood.lower
    with localcontext(prec=_DIGITS + 2 * len(str(covered))):
        step, before = (_step_back(likelihood, n) for n in (covered, covered - 1))
        # Solve E[T(c)] = N for all N. With e open ends, T = c + e D^(e-1) G(c-1) / D^e G(c).
        first, second = 1 - step, step * (1 - before)
        excess = step / first if likelihood.open_ends == 1 else 2 * second / (first - second)
        unbiased = float(covered + excess)
    high = covered + _greatest_slack(likelihood, float(first), prob)
    return Classical(covered, unbiased, covered, high, prob, numbering)


def _step_back(likelihood: SerialLikelihood, n: int) -> Decimal:
    """Return G(n - 1) / G(n)."""
    if n <= 1:
        return Decimal(0)
    ratio = (Decimal(n - 1) / n) ** likelihood.redraws
    return math.prod((Decimal(n - k) / n for k in likelihood.draws), start=ratio)


def _greatest_slack(likelihood: SerialLikelihood, top_share: float, prob: float) -> int:
    """Return the greatest N - c at which covering c or less has a probability above 1 - prob.

    That probability is G(c) / G(N) from a known start. An unknown start can lie at N - c further
    places, each adding the `top_share` of those draws that include its highest number.
    """
    known_start = SerialLikelihood(likelihood.draws, likelihood.lower, redraws=likelihood.redraws)

    def rejected(slack: Floats) -> Bools:
        logs = known_start.log_shape(known_start.lower, slack)
        logs += (likelihood.open_ends - 1) * np.log1p(slack * top_share)
        return logs <= math.log(1 - prob) + TIE

    reach = 1.0
    while not rejected(np.array([reach])).item():
        reach *= 64
    return int(first_true(rejected, 0, reach, whole=True)) - 1
