"""Learning a counter's clock from the gaps between its anchors, by Gaussian process regression.

The log of the mean rate over each gap is modelled as

    level + trend + drift + weekly cycle + yearly cycle + bursts + chance,

where the trend is a line that fades beyond the data, the drift is an Ornstein-Uhlenbeck process,
the bursts are white noise, and chance is Poisson noise plus the doubt about the anchors. The sizes
of the drift and the bursts are averaged over a grid. See Rasmussen and Williams, Gaussian Processes
for Machine Learning (2006), chapters 2 and 5.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._numerics.threads import one_blas_thread
from headcount._rate.model.anchors import Anchors
from headcount._rate.model.clock import WEEK, Clock, CyclePrior, seasons, weeks
from headcount._rate.model.gaps import MOST_GAPS, Gaps
from headcount._rate.model.priors import PRIORS

# The grid: the variance that drift adds from one gap to the next, and that of bursts beside it.
_SCALES = np.geomspace(1e-7, 10, 48)
_BURST_RATIOS = np.geomspace(1 / 300, 1000, 5)
# Keeps the covariance of huge counts well conditioned.
_JITTER = 1e-7
# Damped Gauss-Newton steps towards the best cycles, around which the model is then linearised.
# They stop when no slot's log rate is to move by more than this.
_STEPS, _DAMPING, _CLOSE = 3, 0.8, 0.15
# Cycles that trail the best by this much in log posterior are not pursued.
_NEGLIGIBLE = 3.0
# The drift is level within each of 48 cells, and of outer ones that reach twenty times the span.
_OUTER = np.cumsum(1.28 ** np.arange(22)) / 48
_EDGES = np.concatenate([-_OUTER[::-1], np.linspace(0, 1, 49), 1 + _OUTER])
_MIDDLES = (_EDGES[1:] + _EDGES[:-1]) / 2
# The level, and a line that rises by 1 over the span and fades beyond it.
_WITHIN = _MIDDLES.clip(0, 1)
_STEADY = np.column_stack([np.ones(_WITHIN.size), _WITHIN - 0.5 + np.tanh(_MIDDLES - _WITHIN)])
# The prior standard deviation of the level, which is all but free.
_LEVEL_SPREAD = 5.0

_Cycles = tuple[CyclePrior, CyclePrior]
"""The week and the year."""


class _Regression:
    """The model under one prior for each part, linearised `around` some weights of the cycles.

    The covariance of the gaps is ``fixed + scale * (drift + ratio * bursts)``. For each ratio both
    parts are made diagonal in one basis, after which a scale costs no more than a product.
    """

    def __init__(self, gaps: Gaps, cycles: _Cycles, around: Floats, ratios: Floats) -> None:
        self.gaps, self.cycles, self.around, self.ratios = gaps, cycles, around, ratios
        times = (gaps.time[:, None] - gaps.time[0]) / np.ptp(gaps.time)
        average = np.diff(_EDGES.clip(times[:-1], times[1:])) / np.diff(times, axis=0)
        # At a scale of 1, the drift has a semivariance of 1 across the mean gap.
        size = (-np.expm1(-1 / len(gaps) / PRIORS.memory)) ** -0.5
        self.steady = _STEADY * [_LEVEL_SPREAD, PRIORS.trend]
        self.root = size * _root(PRIORS.memory)
        tangents = (each.tangent(own, gaps.time) for each, own in self._split(around))
        effects, slopes = zip(*tangents, strict=True)
        self.linear = np.hstack([*slopes, average @ self.steady])
        self.wander = average @ self.root
        self.response = gaps.log_rate - gaps.level - sum(effects) + np.hstack(slopes) @ around
        # Doubt about a time matters more in a gap that is mostly quiet days.
        busy = WEEK.shares(gaps.time) @ np.exp(cycles[0].mean - cycles[0].mean.max())
        self.chance = gaps.timing_covariance / np.outer(busy, busy)
        self.chance += np.diag(gaps.poisson + _JITTER)
        whiten = np.linalg.inv(np.linalg.cholesky(self.chance + self.linear @ self.linear.T))
        scaled = self.wander @ self.wander.T + ratios[:, None, None] * np.diag(gaps.burstiness)
        spectrum, axes = np.linalg.eigh(whiten @ scaled @ whiten.T)
        self.basis = axes.mT @ whiten
        self.variances = 1 + _SCALES[:, None] * spectrum.clip(0)[:, None]
        terms = np.log(self.variances) + (self.basis @ self.response)[:, None] ** 2 / self.variances
        self.log_likelihood = np.log(np.diag(whiten)).sum() - terms.sum(axis=2) / 2
        usual = PRIORS.burst_days + PRIORS.burst_numbers * np.exp(-gaps.level)
        bursts = np.outer(ratios, _SCALES) * gaps.mean_length
        self.log_posterior = (
            self.log_likelihood
            + sum(np.log(each.probability) for each in cycles)
            + _log_normal(np.sqrt(_SCALES) * size, PRIORS.drift, PRIORS.doubts[0])
            + _log_normal(bursts, usual, PRIORS.doubts[1])
        )
        self.score = float(np.logaddexp.reduce(self.log_posterior, axis=None))

    @classmethod
    def linearised(cls, gaps: Gaps, cycles: _Cycles) -> "_Regression":
        """Step towards the cycles' best weights, with bursts that are as large as the drift."""
        around = np.zeros(sum(len(each.patterns) for each in cycles))
        model = cls(gaps, cycles, around, np.ones(1))
        for _ in range(_STEPS):
            best = model.solve(model.response, 0, model.log_posterior.argmax()) @ model.linear
            step = best[: around.size] - around
            moves = np.concatenate([own @ each.patterns for each, own in model._split(step)])
            if np.abs(moves).max() < _CLOSE:
                break
            around = around + _DAMPING * step
            model = cls(gaps, cycles, around, np.ones(1))
        return model

    def solve(self, vectors: Floats, ratio: int, scales: Ints | np.intp) -> Floats:
        """Multiply each of `vectors` by the inverse covariance at its own point of the grid."""
        basis = self.basis[ratio]
        return np.asarray(vectors @ basis.T / self.variances[ratio, scales] @ basis)

    def draw(self, ratio: int, scales: Ints, rng: np.random.Generator) -> tuple[Floats, ...]:
        """Draw a drift, both cycles and a burst length at each of these points of the grid.

        Each is a draw from the prior, moved by what it leaves unexplained (Matheron's rule).
        """
        gaps, scale = self.gaps, _SCALES[scales, None]
        bursts = scale * self.ratios[ratio]
        weights, wander, chance, burst = (
            rng.standard_normal((scales.size, each.shape[1]))
            for each in (self.linear, self.wander, self.chance, self.chance)
        )
        wander *= np.sqrt(scale)
        drawn = weights @ self.linear.T + wander @ self.wander.T
        drawn += chance @ np.linalg.cholesky(self.chance).T + burst * np.sqrt(
            bursts * gaps.burstiness
        )
        pull = self.solve(self.response - drawn, ratio, scales)
        weights += pull @ self.linear
        wander += scale * (pull @ self.wander)
        log_rate = gaps.level + weights[:, -2:] @ self.steady.T + wander @ self.root.T
        week, year = (each.profiles(own) for each, own in self._split(weights[:, :-2]))
        return np.exp(log_rate), week, year, gaps.burst_days(bursts[:, 0])

    def _split(self, weights: Floats) -> Iterator[tuple[CyclePrior, Floats]]:
        parts = np.split(weights, [len(self.cycles[0].patterns)], axis=-1)
        return zip(self.cycles, parts, strict=True)


@one_blas_thread
def fit_clock(anchors: Anchors, draws: int) -> Clock:
    """Draw clocks from the posterior, at evenly spaced quantiles of the grid."""
    # Where rows are few, two that share a date may be the only sign of a burst.
    few = anchors.bounding.size <= MOST_GAPS / 2
    gaps = Gaps(anchors[anchors.bounding if few else anchors.outline(MOST_GAPS)])
    plausible = _plausible_cycles(anchors, gaps)
    models = [_Regression(gaps, each.cycles, each.around, _BURST_RATIOS) for each in plausible]
    logs = np.array([each.log_posterior for each in models])
    running = np.cumsum(np.exp(logs - logs.max()))
    points = np.searchsorted(running / running[-1], (np.arange(draws) + 0.5) / draws)
    (lines, scales), rng = np.divmod(points, _SCALES.size), np.random.default_rng(0)
    parts = []
    for line in np.unique(lines):
        model, ratio = divmod(line, _BURST_RATIOS.size)
        parts.append(models[model].draw(ratio, scales[lines == line], rng))
    breaks = gaps.time[0] + np.ptp(gaps.time) * _EDGES[1:-1]
    return Clock(breaks, *map(np.concatenate, zip(*parts, strict=True)))


def _plausible_cycles(anchors: Anchors, gaps: Gaps) -> list[_Regression]:
    """Try each season, and then each weekly cycle with the best, as far as the dates can show."""
    # A row at midnight closes the day before.
    precision, (plain, *others) = float(np.median(anchors.width)), weeks(anchors.time - 1e-6)
    # Years show no season, but a table of shorter periods must still allow for one.
    tried = [_Regression.linearised(gaps, (plain, each)) for each in seasons(wave=precision >= 365)]
    if precision < 7:
        season = max(tried, key=lambda each: each.score).cycles[1]
        tried += [_Regression.linearised(gaps, (week, season)) for week in others]
    best = max(each.score for each in tried)
    return [each for each in tried if each.score > best - _NEGLIGIBLE]


@cache
def _root(memory: float) -> Floats:
    """Return the Cholesky factor of the drift's correlations, by cell."""
    return np.linalg.cholesky(np.exp(-np.abs(_MIDDLES[:, None] - _MIDDLES) / memory))


def _log_normal(value: Floats, median: float, spread: float) -> Floats:
    return np.asarray(-((np.log(value / median) / spread) ** 2) / 2)
