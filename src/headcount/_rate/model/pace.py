"""Learning a counter's clock from the gaps between its anchors.

The log of the mean rate over each gap is modelled as

    level + trend + drift + weekly cycle + bursts + chance,

where the trend is a line that fades beyond the data, the drift is a Matérn process, the bursts are
white noise, and chance is Poisson noise plus the doubt about the anchors' times. How large each
part is, and how slow the drift, is unknown, so the clock is drawn from the posterior over a grid of
those settings.
"""

import itertools
from dataclasses import dataclass

import numpy as np

from headcount._core.arrays import Floats
from headcount._rate.model import cycle
from headcount._rate.model.anchors import Anchors
from headcount._rate.model.clock import Clock
from headcount._rate.model.drift import Drift, cell_edges, drifts
from headcount._rate.model.gaps import Gaps
from headcount._rate.model.gaussian import ScaledGaussian

# The time taken is cubic in the gaps, so the clock is learned from this many at most.
MOST_GAPS = 120
# The grid: the variance that drift adds from one gap to the next, and that of bursts beside it.
_SCALES = np.geomspace(1e-7, 10, 48)
_BURST_RATIOS = np.geomspace(1 / 300, 1000, 7)
# No weekly cycle, a usual one, or that of a shop which closes: each with its prior probability.
# The prior is sceptical, because bursts cover for a cycle that the data cannot pin down.
_CYCLE_STRENGTHS = {0.0: 0.93, 1.0: 0.05, 3.0: 0.02}
# Wide log-normal priors, as median and log standard deviation, which matter below a dozen rows.
_DRIFT_PRIOR = (0.25, 1.5)  # The standard deviation of the log rate.
_BURST_PRIOR = (0.08, 2.5)  # In days, as in Clock.burst.
# A smooth drift can have any variance and still fit, so its prior tail is cut off near this size.
_WILDEST_DRIFT = 3.0
# Keeps the covariance of huge counts well conditioned.
_VARIANCE_FLOOR = 1e-7
# Damped Gauss-Newton steps towards the best cycle, around which the model is then linearised.
_STEPS, _DAMPING = 4, 0.7


@dataclass(frozen=True)
class _Regression:
    """The part of the model that the grid does not scale, with the cycle made linear."""

    gaps: Gaps
    response: Floats
    slope: Floats
    """The effect of each standard normal weight of the cycle on each gap."""
    chance: Floats
    strength: float

    @classmethod
    def around(cls, weights: Floats, strength: float, gaps: Gaps, chance: Floats) -> "_Regression":
        intercept, slope = cycle.tangent(strength * weights, gaps.time)
        return cls(gaps, gaps.log_rate - gaps.level - intercept, strength * slope, chance, strength)


class _Setting:
    """One point of the grid, at every scale."""

    def __init__(self, regression: _Regression, drift: Drift, burst_ratio: float) -> None:
        self.regression, self.drift, self.burst_ratio = regression, drift, burst_ratio
        self.bursts = burst_ratio * regression.gaps.burstiness
        steady = drift.average @ drift.steady
        self.gaussian = ScaledGaussian(
            regression.chance + steady @ steady.T + regression.slope @ regression.slope.T,
            drift.between_gaps + np.diag(self.bursts),
        )

    def log_posterior(self) -> Floats:
        """Return the unnormalised log posterior of each scale."""
        spread = np.sqrt(_SCALES * self.drift.variance)
        burst = _SCALES * self.burst_ratio * self.regression.gaps.mean_length
        return np.asarray(
            self.gaussian.log_density(self.regression.response, _SCALES)
            + np.log(_CYCLE_STRENGTHS[self.regression.strength])
            + _log_normal(spread, *_DRIFT_PRIOR)
            + _log_normal(burst, *_BURST_PRIOR)
            - (spread / _WILDEST_DRIFT) ** 2
        )

    def best_cycle(self) -> Floats:
        """Return the posterior mean of the cycle's weights, at the likeliest scale."""
        response = self.regression.response
        scale = _SCALES[[self.gaussian.log_density(response, _SCALES).argmax()]]
        return np.asarray(self.gaussian.solve(response[None], scale)[0] @ self.regression.slope)

    def draw(self, scales: Floats, rng: np.random.Generator) -> tuple[Floats, Floats, Floats]:
        """Draw a drift, a weekly profile and a burst length for each scale.

        Each is a draw from the prior, moved by what it leaves unexplained (Matheron's rule).
        """
        model, drift, scale = self.regression, self.drift, scales[:, None]

        def normal(columns: int) -> Floats:
            return rng.standard_normal((scales.size, columns))

        log_rate = (
            normal(2) @ drift.steady.T + np.sqrt(scale) * normal(len(drift.root)) @ drift.root.T
        )
        weights = normal(len(cycle.PATTERNS))
        noise = normal(len(model.gaps)) @ np.linalg.cholesky(model.chance).T
        noise += np.sqrt(scale * self.bursts) * normal(len(model.gaps))

        unexplained = model.response - log_rate @ drift.average.T - weights @ model.slope.T - noise
        pull = self.gaussian.solve(unexplained, scales)
        log_rate += scale * (pull @ drift.with_cells)
        log_rate += pull @ (drift.average @ drift.steady) @ drift.steady.T
        profile = cycle.profiles(model.strength * (weights + pull @ model.slope))
        burst = model.gaps.burst_days(scales * self.burst_ratio)
        return np.exp(model.gaps.level + log_rate), profile, burst


def fit_clock(anchors: Anchors, draws: int, rng: np.random.Generator) -> Clock:
    """Draw clocks from the posterior."""
    gaps = Gaps(anchors.outline(MOST_GAPS))
    edges = cell_edges(gaps.time)
    shapes = drifts(edges, gaps.time)
    regressions = [_linearise(gaps, strength, shapes[0]) for strength in _CYCLE_STRENGTHS]
    settings = [_Setting(*point) for point in itertools.product(regressions, shapes, _BURST_RATIOS)]

    log_posterior = np.concatenate([setting.log_posterior() for setting in settings])
    running = np.cumsum(np.exp(log_posterior - log_posterior.max()))
    chosen = np.searchsorted(running / running[-1], (np.arange(draws) + 0.5) / draws)
    setting, scale = np.divmod(chosen, _SCALES.size)
    parts = [settings[i].draw(_SCALES[scale[setting == i]], rng) for i in np.unique(setting)]
    return Clock(edges[1:-1], *map(np.concatenate, zip(*parts, strict=True)))


def _linearise(gaps: Gaps, strength: float, drift: Drift) -> _Regression:
    # An anchor's time lengthens one gap by as much as it shortens the next.
    stretch = np.diff(np.eye(len(gaps) + 1), axis=0) / gaps.likely_length[:, None]
    chance = (stretch * gaps.time_variance) @ stretch.T
    chance += np.diag(gaps.poisson + gaps.surprise() + _VARIANCE_FLOOR)

    weights = np.zeros(len(cycle.PATTERNS))
    for _ in range(_STEPS):
        regression = _Regression.around(weights, strength, gaps, chance)
        weights += _DAMPING * (_Setting(regression, drift, 1.0).best_cycle() - weights)
    return _Regression.around(weights, strength, gaps, chance)


def _log_normal(value: Floats, median: float, spread: float) -> Floats:
    return np.asarray(-((np.log(value / median) / spread) ** 2) / 2)
