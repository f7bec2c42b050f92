"""The posterior of the spread and of the kind of trend, on a grid."""

from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Floats
from headcount._groups.model.pooling.propagation import Fit, Regression

LEAST_SPREAD = 0.01
"""Groups are never taken to be more alike than this, as a standard deviation of log N."""

SPREAD_SCALE = 0.2
"""The spread over this has a beta prime (2, 1) prior: zero at zero, median 2.4, a long tail."""

STEP, REFINEMENTS = 0.35, 3
"""The grid's spacing in log spread, and how often it is halved around the best node."""

MARGIN_ERRORS, MOST_MARGIN = 1.28, 0.3
"""The log spread is raised to its upper 90% limit, in standard errors, but by no more than this.

A spread smaller than the sampling noise shows only in how sharply the highest serials stop, which
the clumps in real samples distort; and too little spread costs far more than too much.
"""

LARGEST_DROP = 25.0
"""Narrower spreads are not tried once the log evidence has fallen this far below its best."""

NEGLIGIBLE = 1e-5
"""Nodes with less posterior weight than this are dropped."""


class Nodes(NamedTuple):
    """The grid points that matter, along every first axis, with their `Sites` and `Tilted`."""

    weight: Floats
    spread: Floats
    coefficients: Floats
    covariance: Floats
    cavity_mean: Floats
    cavity_variance: Floats
    log_predictive: Floats
    inlier: Floats
    size_variance: Floats
    outlier_share: Floats


def weigh_nodes(regression: Regression) -> Nodes:
    """Fit every spread and kind of trend, and keep those that have any posterior weight."""
    log_spreads, fits = zip(*sorted(_fit_spreads(regression).items()), strict=True)
    grid = np.array(log_spreads)
    ratio = np.exp(grid) / SPREAD_SCALE
    prior = np.gradient(grid) * ratio**2 / (1 + ratio) ** 3
    log_evidence = np.array([fit.log_evidence for fit in fits])
    weight = prior[:, None] * np.exp(log_evidence - log_evidence.max())
    kept = weight > NEGLIGIBLE * weight.sum()
    weight, log_spread = weight[kept] / weight[kept].sum(), grid[np.nonzero(kept)[0]]
    error = np.sqrt(weight @ (log_spread - weight @ log_spread) ** 2)
    found = [fit.tilted._asdict() | fit.sites._asdict() for fit in fits]
    return Nodes(
        weight,
        np.exp(log_spread + min(MARGIN_ERRORS * error, MOST_MARGIN)),
        *(np.array([fields[name] for fields in found])[kept] for name in Nodes._fields[2:]),
    )


def _fit_spreads(regression: Regression) -> dict[float, Fit]:
    """Fit log spreads from wide to narrow, so that each fit can start from the one before."""
    fits = {}
    widest = 2 * regression.residuals.width
    sites = regression.start(widest)
    for node in np.arange(np.log(LEAST_SPREAD), np.log(widest), STEP)[::-1].tolist():
        fits[node] = regression.fit(np.exp(node), sites)
        sites = fits[node].sites
        if (
            _best_log_evidence(fits[node])
            < max(map(_best_log_evidence, fits.values())) - LARGEST_DROP
        ):
            break
    for level in range(1, REFINEMENTS + 1):
        best = max(fits, key=lambda node: _best_log_evidence(fits[node]))
        for node in (best - STEP / 2**level, best + STEP / 2**level):
            if node > np.log(LEAST_SPREAD):
                fits[node] = regression.fit(np.exp(node), fits[best].sites)
    return fits


def _best_log_evidence(fit: Fit) -> float:
    return float(fit.log_evidence.max())
