"""Every group's prior, learnt from the other groups and averaged over all that is not known."""

from functools import cached_property

import numpy as np

from headcount._core.arrays import Floats, Ints, systematic_sample
from headcount._core.errors import InputError
from headcount._groups.model.pooling.design import Design
from headcount._groups.model.pooling.grid import weigh_nodes
from headcount._groups.model.pooling.mixture import Mixture
from headcount._groups.model.pooling.propagation import Regression
from headcount._groups.model.pooling.residuals import Residuals
from headcount._groups.model.pooling.summaries import Summaries

MOST_TRAINING_GROUPS = 2000
"""Groups to learn from. More would hardly sharpen a prior, so an even sample is taken."""

LEAST_WIDTH = 5.0
"""A standard deviation of log N that spans enough decades to say nothing about size."""

BAND = 0.7
"""Nodes within this range of log spread merge into one log-normal, keeping two moments."""


class Hierarchy:
    """The posterior of the pooled model, and the priors that follow from it."""

    def __init__(self, groups: Summaries, positions: Floats) -> None:
        self._groups, self._positions = groups, positions
        self.training = _training_groups(groups, positions)
        draws, places = groups.draws[self.training], positions[self.training]
        approximation = groups[self.training].approximation()
        width = max(LEAST_WIDTH, float(np.ptp(np.log(groups.covered))) / 2)
        span = float(positions.min()), float(positions.max())
        self.design = Design.choose(approximation.log_size, draws, places, span)
        self._features = self.design.features(places, draws)
        self._residuals = Residuals(approximation, float(np.median(approximation.log_size)), width)
        regression = Regression(self._residuals, self._features, self.design.variances(width))
        self.nodes = weigh_nodes(regression)
        # Nodes lie on the bands' edges, and rounding must not choose their side.
        band = (np.log(self.nodes.spread / self.nodes.spread.min()) + 1e-9) // BAND
        self._bands = [np.flatnonzero(band == each) for each in np.unique(band)]

    def priors(self, chosen: Ints) -> Mixture:
        """Return the priors of the chosen groups, one to a row."""
        inlier = self._predict(chosen)
        if len(self.training) < MOST_TRAINING_GROUPS:
            # Among few groups, one's own serials would noticeably sway its prior and count twice.
            place = np.minimum(np.searchsorted(self.training, chosen), len(self.training) - 1)
            used = self.training[place] == chosen
            for field, left_out in zip(inlier, self._leave_one_out, strict=True):
                field[used] = left_out[place[used]]
        outlier_share = (self.nodes.weight @ self.nodes.outlier_share).item()
        return self._residuals.with_outliers(inlier, outlier_share, self._groups[chosen].gaps > 0)

    def trend(self, features: Floats, among: Ints | slice = slice(None)) -> tuple[Floats, Floats]:
        """Return the mean and variance of the typical log size, over some nodes or all."""
        weight = self.nodes.weight[among] / self.nodes.weight[among].sum()
        mean = weight @ self.nodes.coefficients[among]
        apart = self.nodes.coefficients[among] - mean
        covariance = np.tensordot(weight, self.nodes.covariance[among], 1)
        covariance += apart.T * weight @ apart
        return self._residuals.origin + features @ mean, np.vecdot(features @ covariance, features)

    def correlation(self) -> float:
        """Return the mean correlation of two groups' log sizes, which comes from the shared trend.

        It is the part of a group's variance that its place on the trend explains, times the part
        of the trend's variance that is common to all places.
        """
        nodes, residual = self.nodes, self.nodes.spread[:, None] ** 2
        trend_variance = (
            nodes.cavity_variance + (nodes.cavity_mean - nodes.weight @ nodes.cavity_mean) ** 2
        )
        shared = nodes.size_variance * trend_variance
        explained = nodes.inlier * shared / (shared + residual * (residual + trend_variance))
        common = self.trend(self._features.mean(axis=0, keepdims=True))[1][0]
        common /= self.trend(self._features)[1].mean()
        return float(nodes.weight @ explained.mean(axis=1) * common)

    def _predict(self, chosen: Ints) -> Mixture:
        """Return the priors that groups have as inliers, if they are not training groups."""
        features = self.design.features(self._positions[chosen], self._groups.draws[chosen])
        parts = []
        for band in self._bands:
            weight = self.nodes.weight[band]
            centre, variance = self.trend(features, band)
            variance += np.average(self.nodes.spread[band] ** 2, weights=weight)
            parts.append((np.full(len(chosen), weight.sum()), centre, variance))
        return Mixture(*np.stack(parts, axis=-1))

    @cached_property
    def _leave_one_out(self) -> Mixture:
        """Each training group's leave-one-out prior as an inlier, by importance sampling."""
        nodes = self.nodes
        importance = np.exp(nodes.log_predictive.min(axis=0) - nodes.log_predictive)
        weights = nodes.weight[:, None] * importance / (nodes.weight @ importance)
        parts = []
        for band in self._bands:
            weight, means = weights[band], nodes.cavity_mean[band]
            centre = np.average(means, 0, weight)
            variances = nodes.cavity_variance[band] + nodes.spread[band, None] ** 2
            variance = np.average(variances + (means - centre) ** 2, 0, weight)
            parts.append((weight.sum(axis=0), centre, variance))
        return Mixture(*np.stack(parts, axis=-1))


def _training_groups(groups: Summaries, positions: Floats) -> Ints:
    """Choose the groups to learn from, evenly over position and size, whatever their order."""
    order = np.lexsort((groups.draws, groups.covered, positions))
    order = order[groups.gaps[order] > 0]
    if not len(order):
        raise InputError(
            "Every group has one serial and an unknown first number, which says nothing about its "
            "size. Give the first number, or more serials."
        )
    return np.sort(systematic_sample(order, MOST_TRAINING_GROUPS))
