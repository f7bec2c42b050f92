"""Learning a counter's clock from the gaps between its anchors, by Gaussian process regression.

The log of the mean rate over each gap is modelled as

    level + trend + drift + weekly cycle + yearly cycle + bursts + chance,

where the trend is a line that fades beyond the data, the drift is a Matérn process, the bursts are
white noise, and chance is Poisson noise plus the doubt about the anchors. The size of each part,
and the drift's memory, are hyperparameters, which are averaged over a grid. See Rasmussen and
Williams, Gaussian Processes for Machine Learning (2006), chapters 2 and 5.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._rate.model import cycle
from headcount._rate.model.anchors import Anchors
from headcount._rate.model.calendar import mean_days
from headcount._rate.model.cycle import Clock
from headcount._rate.model.gaps import MOST_GAPS, Gaps
from headcount._rate.model.gaussian import ScaledGaussians, stratified
from headcount._rate.model.priors import PRIORS

# The grid: the variance that drift adds from one gap to the next, and that of bursts beside it.
_SCALES = np.geomspace(1e-7, 10, 48)
_BURST_RATIOS = np.geomspace(1 / 300, 1000, 5)
# Keeps the covariance of huge counts well conditioned.
_VARIANCE_FLOOR = 1e-7
# Damped Gauss-Newton steps towards the best cycles, around which the model is then linearised.
_STEPS, _DAMPING = 3, 0.8
# Cycles that trail the best by this much in log posterior, under one drift, are not pursued.
_NEGLIGIBLE = 4.0
# The drift is level within each of so many cells.
_CELLS = 48
# Beyond the data the cells grow, to reach some twenty times the span in either direction.
_OUTER_CELLS, _OUTER_GROWTH = 22, 1.28
# The prior standard deviation of the level, which is all but free.
_LEVEL_SPREAD = 5.0
_JITTER = 1e-9

# The Matérn correlations of a rough drift and of a smooth one.
_CORRELATIONS: list[Callable[[Any], Floats]] = [
    lambda distance: np.exp(-distance),
    lambda distance: (1 + np.sqrt(3) * distance) * np.exp(-np.sqrt(3) * distance),
]


class _Drift:
    """A stationary drift of the log rate, scaled to a semivariance of 1 across the mean gap.

    Attributes
    ----------
    variance, root
        The variance in any cell, and the Cholesky factor of the covariance of all the cells.
    steady
        By cell, the effects of the standard normal weights of the level and the trend.
    average
        The matrix that takes the cells to their mean over each gap.
    with_cells, between_gaps
        The covariance of those means with the cells, and with each other.
    """

    def __init__(
        self, correlation: Callable[[Any], Floats], memory: float, edges: Floats, times: Floats
    ) -> None:
        lengths, middles = np.diff(times), (edges[1:] + edges[:-1]) / 2
        self.variance = 1 / (1 - float(correlation(lengths.mean() / memory)))
        correlations = correlation(np.abs(middles[:, None] - middles) / memory)
        covariance = self.variance * (correlations + _JITTER * np.eye(middles.size))
        self.root = np.linalg.cholesky(covariance)
        line = PRIORS.trend * _trend(edges, times)
        self.steady = np.column_stack([np.full(line.size, _LEVEL_SPREAD), line])
        self.average = np.diff(np.clip(edges, times[:-1, None], times[1:, None])) / lengths[:, None]
        self.with_cells = self.average @ covariance
        self.between_gaps = self.with_cells @ self.average.T


def _cell_edges(times: Floats) -> Floats:
    """Cut time into cells: even ones across the sorted `times`, and growing ones beyond."""
    inner = np.linspace(times[0], times[-1], _CELLS + 1)
    outer = (inner[1] - inner[0]) * np.cumsum(_OUTER_GROWTH ** np.arange(_OUTER_CELLS))
    return np.concatenate([times[0] - outer[::-1], inner, times[-1] + outer])


def _trend(edges: Floats, times: Floats) -> Floats:
    """Return a line across the cells that rises by 1 over the sorted `times`, and fades beyond."""
    line = ((edges[1:] + edges[:-1]) / 2 - (times[0] + times[-1]) / 2) / (times[-1] - times[0])
    within = line.clip(-0.5, 0.5)
    return np.asarray(within + np.tanh(line - within))


class _Regression:
    """The part of the model that the grid does not scale, under one prior for each cycle."""

    def __init__(
        self, gaps: Gaps, drift: _Drift, week: tuple[Floats, float], year: tuple[Floats, float]
    ) -> None:
        self.gaps, self.drift, self.week, self.year = gaps, drift, week, year
        weights = np.zeros(len(week[0]) + len(year[0]))
        self._linearise(weights)
        for _ in range(_STEPS if weights.size else 0):
            weights += _DAMPING * (_Grid(self, drift, np.ones(1)).best_weights() - weights)
            self._linearise(weights)

    def split(self, weights: Floats) -> list[tuple[Floats, Floats]]:
        """Pair the patterns of the week and of the year with their own weights."""
        parts = np.split(weights, [len(self.week[0])], axis=-1)
        return list(zip((self.week[0], self.year[0]), parts, strict=True))

    def _linearise(self, weights: Floats) -> None:
        gaps, (week, year) = self.gaps, self.split(weights)
        effects, slopes = zip(
            cycle.WEEK.tangent(*week, gaps.time), cycle.YEAR.tangent(*year, gaps.time), strict=True
        )
        self.slope = np.hstack(slopes)
        self.response = gaps.log_rate - gaps.level - np.add(*effects) + self.slope @ weights
        self.chance = gaps.timing_covariance + np.diag(gaps.poisson + _VARIANCE_FLOOR)
        linear = np.hstack([self.drift.average @ self.drift.steady, self.slope])
        self.whiten = np.linalg.inv(np.linalg.cholesky(self.chance + linear @ linear.T))

    @cached_property
    def trial(self) -> "_Grid":
        """The grid under the ordinary drift, which is enough to rule a cycle out."""
        return _Grid(self, self.drift)

    @cached_property
    def score(self) -> float:
        return float(np.logaddexp.reduce(self.trial.log_posterior, axis=None))


class _Grid:
    """The model under one kind of drift, by ratio of bursts to drift and by the scale of both."""

    def __init__(self, model: _Regression, drift: _Drift, ratios: Floats = _BURST_RATIOS) -> None:
        self.model, self.drift, self.ratios = model, drift, ratios
        bursts = ratios[:, None, None] * np.diag(model.gaps.burstiness)
        self.gaussians = ScaledGaussians(model.whiten, drift.between_gaps + bursts)
        spread = np.sqrt(_SCALES * drift.variance)
        usual = PRIORS.burst[0] + PRIORS.burst[1] * np.exp(-model.gaps.level)
        self.log_posterior = (
            self.gaussians.log_density(model.response, _SCALES)
            + np.log(model.week[1] * model.year[1])
            + _log_normal(spread, *PRIORS.drift)
            + _log_normal(
                np.outer(ratios, _SCALES) * model.gaps.mean_length, usual, PRIORS.burst[2]
            )
        )

    def best_weights(self) -> Floats:
        """Return the posterior mean of the cycles' weights, at the best point of the grid."""
        ratio, scale = np.divmod([self.log_posterior.argmax()], _SCALES.size)
        pull = self.gaussians.solve(self.model.response[None], ratio, _SCALES[scale])
        return np.asarray(pull[0] @ self.model.slope)

    def draw(self, points: Ints, rng: np.random.Generator) -> tuple[Floats, ...]:
        """Draw a drift, both cycles and a burst length at each of these points of the grid.

        Each is a draw from the prior, moved by what it leaves unexplained (Matheron's rule).
        """
        model, drift, (ratio, step) = self.model, self.drift, np.divmod(points, _SCALES.size)
        scale, bursts = _SCALES[step, None], _SCALES[step] * self.ratios[ratio]

        def normal(columns: int) -> Floats:
            return rng.standard_normal((points.size, columns))

        log_rate = (
            normal(2) @ drift.steady.T + np.sqrt(scale) * normal(len(drift.root)) @ drift.root.T
        )
        weights = normal(model.slope.shape[1])
        noise = normal(len(model.gaps)) @ np.linalg.cholesky(model.chance).T
        noise += np.sqrt(np.outer(bursts, model.gaps.burstiness)) * normal(len(model.gaps))

        unexplained = model.response - log_rate @ drift.average.T - weights @ model.slope.T - noise
        pull = self.gaussians.solve(unexplained, ratio, _SCALES[step])
        log_rate += scale * (pull @ drift.with_cells)
        log_rate += pull @ (drift.average @ drift.steady) @ drift.steady.T
        week, year = (cycle.profiles(*each) for each in model.split(weights + pull @ model.slope))
        # No season repeats exactly, which adds bursts that last a month.
        share, most = PRIORS.unrepeated
        irregular = np.minimum(share * np.diff(np.log(year)).std(axis=1), most)
        burst = model.gaps.burst_days(bursts) + mean_days("month") * irregular**2
        return np.exp(model.gaps.level + log_rate), week, year, burst


def fit_clock(anchors: Anchors, draws: int, rng: np.random.Generator) -> Clock:
    """Draw clocks from the posterior."""
    # Where rows are few, two that share a date may be the only sign of a burst.
    few = anchors.bounding.size <= MOST_GAPS / 2
    gaps = Gaps(anchors[anchors.bounding if few else anchors.outline(MOST_GAPS)])
    edges = _cell_edges(gaps.time)
    ordinary, *others = (
        _Drift(correlation, memory * np.ptp(gaps.time), edges, gaps.time)
        for correlation, memory in zip(_CORRELATIONS, PRIORS.memories, strict=True)
    )
    models = _plausible_cycles(gaps, ordinary, float(np.median(anchors.width)))
    grids = [each.trial for each in models] + [
        _Grid(each, drift) for each in models for drift in others
    ]
    log_posterior = np.array([each.log_posterior for each in grids])
    grid, point = np.divmod(stratified(log_posterior.ravel(), draws), log_posterior[0].size)
    parts = [grids[i].draw(point[grid == i], rng) for i in np.unique(grid)]
    return Clock(edges[1:-1], *map(np.concatenate, zip(*parts, strict=True)))


def _plausible_cycles(gaps: Gaps, drift: _Drift, precision: float) -> list[_Regression]:
    """Try each season, and then each weekly cycle with the best, as far as the dates can show."""
    weeks = list(zip(cycle.WEEKS, PRIORS.weeks, strict=True))
    seasons = list(zip(cycle.SEASONS, PRIORS.seasons, strict=True))
    # Years show no season, but a table of shorter periods must still allow for one.
    seasons = seasons[2:3] if precision >= 365 else seasons
    tried = [_Regression(gaps, drift, weeks[0], season) for season in seasons if season[1]]
    if precision < 7:
        season = max(tried, key=lambda each: each.score).year
        tried += [_Regression(gaps, drift, week, season) for week in weeks[1:] if week[1]]
    best = max(each.score for each in tried)
    return [each for each in tried if each.score > best - _NEGLIGIBLE]


def _log_normal(value: Floats, median: float, spread: float) -> Floats:
    return np.asarray(-((np.log(value / median) / spread) ** 2) / 2)
