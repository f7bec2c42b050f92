"""What each group's serials say about its size, for many groups at once."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats, Ints
from headcount._numerics.special import log_rising_growth, normal_cdf
from headcount._serials.model.likelihood import rising_factors

SCORES = np.linspace(-4, 4, 33)
"""The normal scores at which a group's quantiles are tabulated."""
LEVELS = normal_cdf(SCORES)
SCORE_WEIGHTS = np.exp(-(SCORES**2) / 2) / np.exp(-(SCORES**2) / 2).sum()


class Moments(NamedTuple):
    """A normal prior on log N times a likelihood: the product's integral, mean and variance."""

    log_mass: Floats
    mean: Floats
    variance: Floats


class GammaApproximation(NamedTuple):
    """Likelihoods as gamma densities in log N, which rise from `edge` and decay at `rate`.

    The form is exact for a known start and a large N. It serves to learn the prior and to place
    quadrature nodes; a group's answer comes from its exact likelihood.
    """

    edge: Floats
    shape: Floats
    rate: Floats

    @classmethod
    def matching(cls, quantiles: Floats) -> GammaApproximation:
        """Match the mean and variance of log N, from a row of quantiles at `SCORES` for each."""
        logs = np.log(quantiles + 0.5 * (SCORES > 0) - 0.25)
        mean = logs @ SCORE_WEIGHTS
        variance = (logs - mean[:, None]) ** 2 @ SCORE_WEIGHTS + 1e-30
        shape = np.maximum((mean - logs[:, 0]) ** 2 / variance, 1)
        return cls(mean - np.sqrt(shape * variance), shape, np.sqrt(shape / variance))

    def take(self, groups: Ints) -> GammaApproximation:
        """Return the likelihoods of some groups."""
        return GammaApproximation(*(field[groups] for field in self))

    @property
    def log_size(self) -> Floats:
        """An estimate of log N from each group alone."""
        return self.edge + self.shape / self.rate

    def times_normal(self, centre: Floats | float, variance: Floats | float) -> Moments:
        """Multiply by normal priors on log N, up to a factor that is fixed for each group.

        With d the distance from the edge in prior standard deviations, the integrand is
        ``d**(shape - 1) * exp(-(d - location)**2 / 2)``. This is Laplace's method in log d, to
        second order for the mass; the moments are derivatives with respect to `location`.
        """
        spread = np.sqrt(variance)
        distance = (centre - self.edge) / spread
        decay = self.rate * spread
        location = distance - decay
        # The positive root of d^2 - location d - shape, in the form that does not cancel.
        larger = (np.abs(location) + np.sqrt(location**2 + 4 * self.shape)) / 2
        peak = np.where(location > 0, larger, self.shape / larger)
        curvature = self.shape + peak**2
        ratio = peak**2 / curvature
        log_mass = (
            (self.shape - 1) * np.log(spread)
            + self.shape * np.log(peak)
            - decay * peak
            - ((peak - distance) ** 2 + np.log(curvature)) / 2
            + (5 * (1 + 2 * ratio) ** 2 - 3 * (1 + 6 * ratio)) / (24 * curvature)
        )
        return Moments(
            log_mass,
            self.edge + spread * peak * (1 - ratio / curvature),
            variance * ratio * (1 - ratio * (3 - 4 * ratio) / curvature),
        )


class Tabulated(NamedTuple):
    """Groups that no summary describes, and their quantiles at `SCORES` under the prior 1/N."""

    groups: Ints = np.empty(0, dtype=np.int64)
    quantiles: Floats = np.empty((0, len(SCORES)))


def interpolated(quantiles: Floats, count: int) -> Floats:
    """Return rows of quantiles at evenly spaced scores as rows of `count`, straight in log N."""
    known = quantiles.shape[1]
    places = np.linspace(0, known - 1, count)
    weights = np.maximum(1 - np.abs(places - np.arange(known)[:, None]), 0)
    return quantiles if known == count else np.exp(np.log(quantiles) @ weights)


def whole_counts(least: Ints, excess: Floats) -> NDArray[Any]:
    """Add as 64-bit integers, unless a sum is too large for that or is no whole number."""
    if (least + excess).max() < 2.0**63 and np.array_equal(
        whole := excess.astype(np.int64), excess
    ):
        return least + whole
    return least + excess


def approximate(summaries: Summaries, tabulated: Tabulated) -> GammaApproximation:
    """Approximate each group's likelihood from its quantiles, or else from its summary."""
    likelihoods = summaries.approximation()
    for field, values in zip(
        likelihoods, GammaApproximation.matching(tabulated.quantiles), strict=True
    ):
        field[tabulated.groups] = values
    return likelihoods


@dataclass(frozen=True)
class Summaries:
    """The fields of `SerialLikelihood`, as arrays with an entry for each group."""

    draws: Ints
    covered: Ints
    open_ends: Ints
    replace: bool = False

    def __post_init__(self) -> None:
        vars(self).update(open_ends=np.broadcast_to(self.open_ends, self.draws.shape))

    def __len__(self) -> int:
        return len(self.draws)

    def __getitem__(self, chosen: Ints | tuple[slice, None]) -> Summaries:
        return Summaries(
            self.draws[chosen], self.covered[chosen], self.open_ends[chosen], self.replace
        )

    @property
    def gaps(self) -> Ints:
        """How many gaps between serials were measured. The likelihood falls as N to this power."""
        return self.draws + 1 - self.open_ends

    def unbiased_slack(self) -> tuple[Floats, Floats]:
        """Estimate N - covered as the mean gap at each open end, and that estimate's variance."""
        if self.replace:
            # The gap is then q / (1 - q), for q = (1 - 1 / covered) ** gaps.
            log_q = self.gaps * np.log1p(-1 / np.maximum(self.covered, 2))
            gap = np.exp(log_q) / -np.expm1(log_q) * (self.covered > 1)
        else:
            gap = (self.covered - self.draws) / self.gaps
        slack = self.open_ends * gap
        return slack, slack * (gap + 1) * (self.gaps + self.open_ends) / (self.gaps + 1)

    def approximation(self) -> GammaApproximation:
        """Approximate each likelihood in log N.

        For large N, log(N / covered) is a sum of one exponential for each open end, with rates
        gaps, gaps + 1 and so on. Drawing without replacement steepens that by a finite population
        correction.
        """
        taken = np.minimum(self.draws, self.covered) / (self.covered + 1.0)
        correction = 1.0 if self.replace else -np.log1p(-taken) / taken
        rate = np.sqrt(self.gaps * (self.gaps + self.open_ends - 1.0)) * correction
        return GammaApproximation(np.log(self.covered - 0.5), self.open_ends.astype(float), rate)

    def log_likelihood(self, slack: Floats) -> Floats:
        """Return the log likelihoods of N = covered + slack, relative to those of N = covered.

        Each group is a row of `slack`, so its fields must be columns.
        """
        logs, draws, ends = np.zeros(slack.shape), self.draws[:, 0], self.open_ends[:, 0]
        for k, open_ends in set(zip(draws.tolist(), ends.tolist(), strict=True)):
            alike = (draws == k) & (ends == open_ends)
            covered = self.covered[alike]
            drawn, redrawn = ((), k) if self.replace else ((k,), 0)
            for power, start, length in rising_factors(drawn, redrawn, open_ends, covered, covered):
                logs[alike] += power * log_rising_growth(start, length, slack[alike])
        return logs
