"""Log-linear models for unequal catchability, and for lists that depend on each other."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from headcount._core.arrays import Floats
from headcount._core.parameters import parameter
from headcount._recapture.model.base import (
    CONVERGED,
    JUDGED,
    MOST_STEPS,
    Expected,
    OneOf,
    TabulatedModel,
)
from headcount._recapture.model.equal import EqualCatchability, expected_frequencies

MOST_LISTS = 8
"""The table of t lists has 2^t cells."""
_MOST_KNOTS = 12
"""Beyond so many captures, the second differences stray together."""
_CONDITIONAL_CONVERGED = 1e-3
_LOG_ZERO = -1e300
_ROUNDING = 1e-11
_CONTINUITY = 0.5
"""Added to the unseen while fitting, so that a list that holds everyone has a finite effect."""


@dataclass(frozen=True)
class ListPriors:
    """The priors of `LogLinear`. The bends are the second differences of h."""

    strength: OneOf = parameter(OneOf((0.3, 1.2)), "the variance of individual log odds", JUDGED)
    bends: float = parameter(0.5, "the relative sd of the heterogeneity terms", JUDGED)
    pairs: float | None = parameter(None, "the sd of the interactions of pairs", JUDGED)


RASCH, PAIRED = ListPriors(), ListPriors(pairs=0.5)


class LogLinear(TabulatedModel):
    """Lists that overlap more, or less, than chance would have it (Fienberg 1972).

    A history x of 0s and 1s, with k captures on t occasions, has the log probability

        constant + sum of b_i x_i + h(k) + sum over pairs of g_ij x_i x_j.

    Any spread of catchability between individuals gives such a term h (Darroch and others 1993).
    If their log odds have the variance s^2, its second difference at k is about
    1 / (1 / s^2 + k (t - k) / t), which is the mean of a normal prior. The first of these involves
    the unseen cell, so no data can fix it, and its prior keeps the interval honest.

    Given N the table is complete, and Laplace's method integrates over h and g. The saddlepoint
    approximation conditions on the lists' sizes, which removes the b. Only the ratio to
    independence is kept, in which most of the error of both cancels.
    """

    priors: ListPriors

    def __init__(self, name: str, equal: EqualCatchability, priors: ListPriors) -> None:
        self.name, self._equal, self.priors = name, equal, priors
        assert equal.captures.histories
        self.lower, self.decay, self._histories = equal.lower, equal.decay, equal.captures.histories
        self._table, self._margins, pairs = self._cells()
        self._catches = np.array(equal.captures.catches, dtype=float)
        self._times, occasions = self._margins.sum(axis=1), self._catches.size
        knots = np.arange(1, occasions)
        hinges = np.maximum(self._times[:, None] - knots, 0)
        self._terms = []
        for variance in priors.strength.values:
            bends = hinges / (1 / variance + knots * (occasions - knots) / occasions)
            mean, rest = bends.sum(axis=1), bends[:, _MOST_KNOTS:].sum(axis=1)
            spread = priors.bends * np.column_stack([mean, bends[:, :_MOST_KNOTS], rest])
            self._terms.append((mean, np.column_stack([spread, *pairs])))

    @abstractmethod
    def _cells(self) -> tuple[Floats, Floats, list[Floats]]:
        """Return each cell's count, the values that the b multiply, and those that the g do."""

    @property
    def _log_within_cells(self) -> float:
        """What the histories add to the log likelihood, beyond the cells that they fall in."""
        return 0.0

    @abstractmethod
    def _start(self, log_odds: Floats) -> Floats:
        """Return log weights for the cells, near independence with these log odds of capture."""

    def integrate(self, unseen: Floats) -> Floats:
        logs = np.array([fit for fit, _ in self._fits(unseen)]) + self._log_within_cells
        chances, size = self._chances(unseen), self.lower + unseen[:, None]
        peaks = self._catches * np.log(chances) + (size - self._catches) * np.log1p(-chances)
        independent = (peaks + np.log(self._catches * (1 - chances)) / 2).sum(axis=1)
        total: Floats = self._equal.log_given(unseen) + logs - independent
        return total

    def expected(self, unseen: float) -> Expected:
        _, expected = max(self._fits(np.array([unseen])), key=lambda fit: fit[0].item())
        fitted = np.bincount(self._times.astype(int), expected[0])[1:].astype(float)
        return expected_frequencies(self._histories, fitted)

    def _chances(self, unseen: Floats) -> Floats:
        chances: Floats = self._catches / (self.lower + _CONTINUITY + unseen[:, None])
        return chances

    def _fits(self, unseen: Floats) -> list[tuple[Floats, Floats]]:
        counts, chances = np.tile(self._table, (unseen.size, 1)), self._chances(unseen)
        counts[:, 0] = unseen + _CONTINUITY
        start = self._start(np.log(chances) - np.log1p(-chances))
        return [self._fit(counts, start + mean, terms) for mean, terms in self._terms]

    def _fit(self, counts: Floats, offset: Floats, terms: Floats) -> tuple[Floats, Floats]:
        """Return the log marginal likelihood of each table, and its expected counts.

        The coefficients of the `terms` have standard normal priors.
        """
        free, design = self._margins.shape[1], np.hstack([self._margins, terms])
        precision = np.diag(1.0 * (np.arange(design.shape[1]) >= free))
        size, filled = counts.sum(axis=1, keepdims=True), self._table > 0
        # Newton's method starts at independence, where the first term cancels the mean of h.
        effects = np.zeros((len(counts), design.shape[1]))
        effects[:, free] = -1 / self.priors.bends
        step, best = np.zeros(effects.shape), np.full(len(counts), -np.inf)
        for _ in range(MOST_STEPS):
            trial = effects + step
            logs = trial @ design.T + offset
            logs -= np.logaddexp.reduce(logs, axis=1, keepdims=True)
            peak = np.vecdot(counts, logs) - np.vecdot(trial @ precision, trial) / 2
            if (worse := peak < best * (1 + _ROUNDING)).any():
                step[worse] /= 4
                continue
            effects, best, expected = trial, peak, size * np.exp(logs)
            information = _information(expected, design)
            slope = (counts - expected) @ design - effects @ precision
            step = np.linalg.solve(information + precision, slope[..., None])[..., 0]
            if np.vecdot(step, slope).max() < CONVERGED:
                break
            # No step need move a cell much further than the worst of them is from its count.
            misfit = np.abs(np.log(counts[:, filled] / size) - logs[:, filled]).max(axis=1)
            longest = np.abs(step @ design[filled].T).max(axis=1)
            step /= np.maximum(longest / (misfit + 2), 1)[:, None]

        peak = best - _CONTINUITY * np.log(expected[:, 0] / size[:, 0])
        volume = -np.linalg.slogdet(information + precision)[1] / 2
        return peak + volume + np.linalg.slogdet(information[:, :free, :free])[1], expected


class UnequalCatchability(LogLinear):
    """The model without the g, fitted to the numbers caught once, twice and so on.

    That is the Rasch model. Given how often an individual was caught, when it was caught depends
    on neither N nor h. So the differences between the b are fitted once, to that conditional
    likelihood (Andersen 1970), and only their level is left for each N.
    """

    description = "the Rasch model, Darroch and others 1993"

    def _cells(self) -> tuple[Floats, Floats, list[Floats]]:
        # Numbers of captures far beyond the greatest that was seen have no weight in any fit.
        most = np.flatnonzero(self._histories.frequencies)[-1] + 1
        table = np.append(0, self._histories.frequencies[: 2 * most + 2])
        return table, np.arange(table.size, dtype=float)[:, None], []

    @cached_property
    def _conditional_fit(self) -> tuple[Floats, Floats]:
        """The b, about their mean, and the logs of the elementary symmetric polynomials in e^b."""

        def log_odds(catches: Floats) -> Floats:
            return np.log(catches / (self.lower + _CONTINUITY - catches))

        effects = log_odds(self._catches) - log_odds(self._catches).mean()
        step = np.zeros(effects.size)
        for _ in range(MOST_STEPS):
            effects += step - step.mean()
            logs, expected = _conditional_catches(effects, self._table)
            step = log_odds(self._catches) - log_odds(expected)
            if step @ (self._catches - expected) < _CONDITIONAL_CONVERGED:
                break
        return effects, logs

    @property
    def _log_within_cells(self) -> float:
        effects, logs = self._conditional_fit
        # The saddlepoint approximation needs the variance of each catch, given the frequencies.
        log_odds = effects[:, None] - np.gradient(logs)
        variances = 1 / (2 + 2 * np.cosh(log_odds)) @ self._table
        variances *= effects.size / (effects.size - 1)
        log_determinant = np.log(variances).sum() - np.log(variances.sum())
        return float(self._catches @ effects - self._table @ logs + log_determinant / 2)

    def _start(self, log_odds: Floats) -> Floats:
        logs: Floats = self._conditional_fit[1] + log_odds.mean(axis=1, keepdims=True) * self._times
        return logs


def _conditional_catches(effects: Floats, table: Floats) -> tuple[Floats, Floats]:
    """Return the log polynomials, and the catches to expect of individuals with these frequencies.

    The polynomials gain one occasion at a time. Going back, each occasion takes its share of them.
    """
    logs = np.full((effects.size + 1, table.size), _LOG_ZERO)
    logs[:, 0] = 0
    for at, effect in enumerate(effects):
        logs[at + 1, 1:] = np.logaddexp(logs[at, 1:], logs[at, :-1] + effect)
    shares = np.exp(np.minimum(logs[:-1, :-1] + effects[:, None] - logs[1:, 1:], 0))
    counts, expected = table.copy(), np.empty(effects.size)
    for at in reversed(range(effects.size)):
        caught = counts[1:] * shares[at]
        counts[1:] -= caught
        counts[:-1] += caught
        expected[at] = caught.sum()
    return logs[-1], expected


class DependentLists(LogLinear):
    """The whole model, fitted to the table of histories. The g have a normal prior about 0."""

    description = "a log-linear model, Fienberg 1972"

    def _cells(self) -> tuple[Floats, Floats, list[Floats]]:
        lists, sd = self._histories.occasions, self.priors.pairs or 0.0
        cells = (np.arange(2**lists)[:, None] >> np.arange(lists) & 1).astype(float)
        pairs = [sd * first * second for first, second in combinations(cells.T, 2)]
        return self._histories.contingency_table, cells, pairs

    def _start(self, log_odds: Floats) -> Floats:
        return log_odds @ self._margins.T


def _information(expected: Floats, design: Floats) -> Floats:
    """Return the Fisher information of a multinomial table with these expected counts."""
    centred = design - (expected @ design / expected.sum(axis=1, keepdims=True))[:, None]
    information: Floats = (centred.mT * expected[:, None]) @ centred
    return information
