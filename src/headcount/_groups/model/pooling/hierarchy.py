"""Every group's prior, learnt from the other groups and averaged over all that is not known.

The spread of the groups and the kind of trend are integrated out on a grid of *nodes*.
"""

import numpy as np

from headcount._core.arrays import Floats, Ints, systematic_sample
from headcount._groups.model.pooling.posteriors import LogNormals
from headcount._groups.model.pooling.propagation import Fit, Regression, rounding_variance
from headcount._groups.model.pooling.summaries import GammaApproximation
from headcount._groups.model.priors import PRIORS

MOST_TRAINING_GROUPS = 2000
"""Groups to learn from. More would hardly sharpen a prior, so an even sample is taken."""

SINES = np.arange(1.0, 33)
"""Half-periods of a sine that a trend may use. What varies faster counts as residual."""

AMPLITUDES = (1 / 3, 3)
"""The grid for the amplitude of a trend, in units of its median."""

_NIL = 1e-12
"""The prior variance of a coefficient that is left out."""

LEAST_SPREAD, STEP, REFINEMENTS = 0.01, 0.35, 3
"""The grid's end, its spacing in log spread, and how often that is halved around the best node."""

LARGEST_DROP, NEGLIGIBLE = 25.0, 1e-5
"""The grid stops this far below the best log evidence, and loses nodes of less than this weight."""

BAND = 0.7
"""Nodes within this range of log spread merge into one log-normal, keeping two moments."""


class Hierarchy:
    """The posterior of the pooled model, and the priors that follow from it.

    Parameters
    ----------
    likelihoods
        What each group says of its log size. One whose rate is 0 says nothing.
    seen, positions
        Each group's count of serials, and its place along the trend.

    Attributes
    ----------
    weight, spread, nodes
        For each grid point that matters: its posterior probability, its spread and its `Fit`.
    """

    def __init__(self, likelihoods: GammaApproximation, seen: Ints, positions: Floats) -> None:
        self._measured, self._positions = likelihoods.rate > 0, positions
        self.span = float(positions.min()), float(positions.max())
        order = np.lexsort((seen, likelihoods.edge, positions))
        chosen = np.sort(systematic_sample(order[self._measured[order]], MOST_TRAINING_GROUPS))
        self.training, likelihoods = chosen, likelihoods.take(chosen)
        self._origin = float(np.median(likelihoods.log_size))
        # The log of the number seen is measured from its own straight line along the trend.
        line = np.column_stack([np.ones(len(seen)), self._progress(positions)])
        self._seen = np.log(seen) - line @ np.linalg.lstsq(line[chosen], np.log(seen[chosen]))[0]
        features = self.features(positions[chosen], self._seen[chosen])
        variances = self._variances(seen_varies=bool(np.ptp(seen[chosen])))
        regression = Regression(likelihoods, self._origin, features, variances)
        self.weight, self.spread, self.nodes = _weigh(regression)
        # Groups are correlated by their level, as far as they lean on it for lack of serials.
        own = likelihoods.shape / likelihoods.rate**2
        leaning = own / (own + self.weight @ self.spread**2)
        self.correlation = float(leaning.mean() / (1 + len(chosen)))
        # Nodes lie on the bands' edges, and rounding must not choose their side.
        band = (np.log(self.spread / self.spread.min()) + 1e-9) // BAND
        self._bands = [np.flatnonzero(band == each) for each in np.unique(band)]

    def features(self, positions: Floats, seen: Floats | float = 0.0) -> Floats:
        """Return a row for each position: a level, the number seen and, with a trend, its terms."""
        progress = self._progress(positions)
        columns = [np.ones(len(positions)), seen + 0 * progress]
        if self.span[0] < self.span[1]:
            columns += [progress - 0.5, np.sin(np.outer(progress, np.pi * SINES))]
        return np.column_stack(columns)

    def _progress(self, positions: Floats) -> Floats:
        return (positions - self.span[0]) / (self.span[1] - self.span[0] or 1)

    def _variances(self, *, seen_varies: bool) -> Floats:
        """Return the coefficients' prior variances, with a row for each kind of trend.

        Sines that fall off as 1/j make a random walk, and as 1/j^2 a smoothing spline. Size has
        nothing to do with the number seen, or else follows it with a coefficient of order 1.
        """
        vague = PRIORS.vague**2
        curves: list[list[float]] = [[]]
        if self.span[0] < self.span[1]:
            sines = (each / SINES**power for each in AMPLITUDES for power in (1, 2))
            curves = [[vague, *(PRIORS.trend * each) ** 2] for each in sines]
        slopes = (_NIL, 1.0)[: 1 + seen_varies]
        return np.array([[vague, slope, *curve] for slope in slopes for curve in curves])

    @property
    def follows_seen(self) -> bool:
        """Whether size probably goes with the number seen."""
        return bool(self.weight @ (self.nodes.covariance[:, 1, 1] > 2 * _NIL) > 0.5)

    def priors(self, chosen: Ints) -> LogNormals:
        """Return the priors of the chosen groups, one to a row."""
        nodes = self.nodes
        means, variances = self.trend(self.features(self._positions[chosen], self._seen[chosen]))
        weights = np.repeat(self.weight[:, None], len(chosen), axis=1)
        # A group that was learnt from must not count twice. So it gets its cavity, and the nodes'
        # weights without its likelihood.
        used = np.isin(chosen, self.training)
        place = np.searchsorted(self.training, chosen[used])
        means[:, used], logs = nodes.cavity_mean[:, place], nodes.log_predictive[:, place]
        variances[:, used] = nodes.cavity_variance[:, place]
        weights[:, used] *= np.exp(logs.min(axis=0) - logs)
        weights *= (1 - PRIORS.outliers) / weights.sum(axis=0)
        variances += self.spread[:, None] ** 2 + rounding_variance(means)
        parts = []
        for band in self._bands:
            centre = np.average(means[band], 0, weights[band])
            variance = np.average(variances[band] + (means[band] - centre) ** 2, 0, weights[band])
            parts.append((weights[band].sum(axis=0), centre, variance))
        # A group that says nothing could never rule out being an outlier, whose tail would then be
        # all of its mean.
        outlier = np.array([[PRIORS.outliers], [self._origin], [PRIORS.vague**2]])
        unrelated = np.where(
            self._measured[chosen], outlier, [outlier[0] + 0 * centre, centre, variance]
        )
        return LogNormals(*np.stack([*parts, unrelated], axis=-1))

    def trend(self, features: Floats) -> tuple[Floats, Floats]:
        """Return the mean and variance of the typical log size, with a row for each node."""
        variance = np.vecdot(features @ self.nodes.covariance, features)
        return self._origin + self.nodes.coefficients @ features.T, variance


def spread_prior(log_spreads: Floats) -> Floats:
    """Weigh a grid by the beta prime (2, 1) prior: zero at zero, median 2.4, and a long tail."""
    ratio = np.exp(log_spreads) / PRIORS.spread
    weights: Floats = 2 * np.gradient(log_spreads) * ratio**2 / (1 + ratio) ** 3
    return weights


def _weigh(regression: Regression) -> tuple[Floats, Floats, Fit]:
    """Fit every spread and kind of trend, and keep those that have any posterior weight.

    The spreads go from wide to narrow, so that each fit can start from the one before.
    """
    fits: dict[float, Fit] = {}

    def log_evidence(node: float) -> float:
        return float(fits[node].log_evidence.max())

    fit = None
    for node in np.arange(np.log(LEAST_SPREAD), np.log(2 * PRIORS.vague), STEP)[::-1].tolist():
        fits[node] = fit = regression.fit(np.exp(node), fit)
        if log_evidence(node) < max(map(log_evidence, fits)) - LARGEST_DROP:
            break
    for level in range(1, REFINEMENTS + 1):
        best = max(fits, key=log_evidence)
        for node in (best - STEP / 2**level, best + STEP / 2**level):
            if node > np.log(LEAST_SPREAD):
                fits[node] = regression.fit(np.exp(node), fits[best])
    grid = np.array(sorted(fits))
    nodes = Fit(*map(np.array, zip(*map(fits.__getitem__, grid), strict=True)))
    weight = spread_prior(grid)[:, None] * np.exp(nodes.log_evidence - nodes.log_evidence.max())
    kept = weight > NEGLIGIBLE * weight.sum()
    spread = PRIORS.margin * np.exp(grid[np.nonzero(kept)[0]])
    return weight[kept] / weight[kept].sum(), spread, Fit(*(field[kept] for field in nodes))
