"""Every group's prior, learnt from the other groups and averaged over all that is not known."""

from functools import cached_property

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._core.errors import InputError
from headcount._groups.model.pooling.design import Design
from headcount._groups.model.pooling.grid import weigh_nodes
from headcount._groups.model.pooling.mixture import Mixture
from headcount._groups.model.pooling.propagation import Regression
from headcount._groups.model.pooling.scatter import Scatter
from headcount._groups.model.pooling.summaries import Summaries

MOST_TEACHERS = 2000
"""Groups to learn from. More would hardly sharpen a prior, so an even sample is taken."""

LEAST_WIDTH = 5.0
"""A standard deviation of log N that spans enough decades to say nothing about size."""

BAND = 0.7
"""Nodes within this range of log spread merge into one log-normal, keeping two moments."""


class Learning:
    """The posterior of the pooled model, and the priors that follow from it."""

    def __init__(self, groups: Summaries, positions: Floats) -> None:
        self._groups, self._positions = groups, positions
        self.teachers = _even_sample(groups, positions)
        draws, places = groups.draws[self.teachers], positions[self.teachers]
        sketch = groups[self.teachers].sketch()
        width = max(LEAST_WIDTH, float(np.ptp(np.log(groups.covered))) / 2)
        span = float(positions.min()), float(positions.max())
        self.design = Design.choose(sketch.log_size, draws, places, span)
        self._features = self.design.features(places, draws)
        self._scatter = Scatter(sketch, float(np.median(sketch.log_size)), width)
        regression = Regression(self._scatter, self._features, self.design.variances(width))
        self.nodes = weigh_nodes(regression)
        band = np.log(self.nodes.spread / self.nodes.spread.min()) // BAND
        self._bands = [np.flatnonzero(band == each) for each in np.unique(band)]

    def priors(self, chosen: Ints) -> Mixture:
        """Return the priors of the chosen groups, one to a row."""
        ordinary = self._predict(chosen)
        if len(self.teachers) < MOST_TEACHERS:
            # Among few groups, one's own serials would noticeably sway its prior and count twice.
            place = np.minimum(np.searchsorted(self.teachers, chosen), len(self.teachers) - 1)
            taught = self.teachers[place] == chosen
            for field, left_out in zip(ordinary, self._left_out, strict=True):
                field[taught] = left_out[place[taught]]
        odd_share = (self.nodes.weight @ self.nodes.odd_share).item()
        return self._scatter.allow_for_odd(ordinary, odd_share, self._groups[chosen].gaps > 0)

    def trend(self, features: Floats, among: Ints | slice = slice(None)) -> tuple[Floats, Floats]:
        """Return the mean and variance of the typical log size, over some nodes or all."""
        weight = self.nodes.weight[among] / self.nodes.weight[among].sum()
        mean = weight @ self.nodes.coefficients[among]
        apart = self.nodes.coefficients[among] - mean
        covariance = np.tensordot(weight, self.nodes.covariance[among], 1)
        covariance += apart.T * weight @ apart
        return self._scatter.origin + features @ mean, np.vecdot(features @ covariance, features)

    def correlation(self) -> float:
        """Return the mean correlation of two groups' log sizes, which comes from the shared trend.

        It is the part of a group's variance that its place on the trend explains, times the part
        of the trend's variance that is common to all places.
        """
        nodes, scatter = self.nodes, self.nodes.spread[:, None] ** 2
        doubt = nodes.cavity_variance + (nodes.cavity_mean - nodes.weight @ nodes.cavity_mean) ** 2
        shared = nodes.size_variance * doubt
        explained = nodes.ordinary * shared / (shared + scatter * (scatter + doubt))
        common = self.trend(self._features.mean(axis=0, keepdims=True))[1][0]
        common /= self.trend(self._features)[1].mean()
        return float(nodes.weight @ explained.mean(axis=1) * common)

    def _predict(self, chosen: Ints) -> Mixture:
        """Return the priors that groups have if they are ordinary, and were not learnt from."""
        features = self.design.features(self._positions[chosen], self._groups.draws[chosen])
        parts = []
        for band in self._bands:
            weight = self.nodes.weight[band]
            centre, variance = self.trend(features, band)
            variance += np.average(self.nodes.spread[band] ** 2, weights=weight)
            parts.append((np.full(len(chosen), weight.sum()), centre, variance))
        return Mixture(*np.stack(parts, axis=-1))

    @cached_property
    def _left_out(self) -> Mixture:
        """Each teacher's prior if it is ordinary, with its own likelihood divided out again."""
        nodes = self.nodes
        surprise = np.exp(nodes.log_predictive.min(axis=0) - nodes.log_predictive)
        weights = nodes.weight[:, None] * surprise / (nodes.weight @ surprise)
        parts = []
        for band in self._bands:
            weight, means = weights[band], nodes.cavity_mean[band]
            centre = np.average(means, 0, weight)
            variances = nodes.cavity_variance[band] + nodes.spread[band, None] ** 2
            variance = np.average(variances + (means - centre) ** 2, 0, weight)
            parts.append((weight.sum(axis=0), centre, variance))
        return Mixture(*np.stack(parts, axis=-1))


def _even_sample(groups: Summaries, positions: Floats) -> Ints:
    """Choose the groups to learn from, evenly over position and size, whatever their order."""
    order = np.lexsort((groups.draws, groups.covered, positions))
    order = order[groups.gaps[order] > 0]
    if not len(order):
        raise InputError(
            "Every group has one serial and an unknown first number, which says nothing about its "
            "size. Give the first number, or more serials."
        )
    return np.sort(evenly(order))


def evenly(order: Ints) -> Ints:
    """Return all of `order`, or `MOST_TEACHERS` entries at even intervals."""
    count = min(len(order), MOST_TEACHERS)
    return order[(2 * np.arange(count) + 1) * len(order) // (2 * count)]
