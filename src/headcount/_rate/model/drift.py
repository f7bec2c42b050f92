"""How a rate may drift: a trend and Matérn processes, level within the cells of a grid."""

from collections.abc import Callable
from typing import Any

import numpy as np

from headcount._core.arrays import Floats
from headcount._rate.model.priors import PRIORS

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


class Drift:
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


def cell_edges(times: Floats) -> Floats:
    """Cut time into cells: even ones across the sorted `times`, and growing ones beyond."""
    inner = np.linspace(times[0], times[-1], _CELLS + 1)
    outer = (inner[1] - inner[0]) * np.cumsum(_OUTER_GROWTH ** np.arange(_OUTER_CELLS))
    return np.concatenate([times[0] - outer[::-1], inner, times[-1] + outer])


def _trend(edges: Floats, times: Floats) -> Floats:
    """Return a line across the cells that rises by 1 over the sorted `times`, and fades beyond."""
    line = ((edges[1:] + edges[:-1]) / 2 - (times[0] + times[-1]) / 2) / (times[-1] - times[0])
    within = line.clip(-0.5, 0.5)
    return np.asarray(within + np.tanh(line - within))


def drifts(edges: Floats, times: Floats) -> list[Drift]:
    """Return the drifts to average over, all equally likely, with an ordinary one first."""
    span = times[-1] - times[0]
    return [
        Drift(correlation, memory * span, edges, times)
        for correlation, memory in zip(_CORRELATIONS, PRIORS.memories, strict=True)
    ]
