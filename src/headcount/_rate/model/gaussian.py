"""Averaging Gaussian models over a grid of hyperparameters."""

import numpy as np

from headcount._core.arrays import Floats, Ints


class ScaledGaussians:
    """Centred Gaussian vectors with covariance ``fixed + scale * scaled[i]``, for each i.

    Both parts are made diagonal in one basis, after which each scale costs no more than a product.
    The fixed part is given as `whiten`, the inverse of its Cholesky factor.

    Examples
    --------
    >>> gaussians = ScaledGaussians(np.eye(2), np.diag([1.0, 3.0])[None])
    >>> gaussians.solve(np.array([[2.0, 2.0]]), np.array([0]), np.array([1.0]))
    array([[1. , 0.5]])
    """

    def __init__(self, whiten: Floats, scaled: Floats) -> None:
        spectrum, axes = np.linalg.eigh(whiten @ scaled @ whiten.T)
        self._spectrum = np.maximum(spectrum, 0)
        self._basis = axes.mT @ whiten
        self._log_jacobian = np.log(np.diag(whiten)).sum()

    def log_density(self, vector: Floats, scales: Floats) -> Floats:
        """Return the log density of `vector`, by Gaussian and scale, less the term in 2 pi."""
        variances = 1 + scales[:, None] * self._spectrum[:, None]
        terms = np.log(variances) + (self._basis @ vector)[:, None] ** 2 / variances
        return np.asarray(self._log_jacobian - terms.sum(axis=2) / 2)

    def solve(self, vectors: Floats, which: Ints, scales: Floats) -> Floats:
        """Multiply each of `vectors` by the inverse covariance of its own Gaussian and scale."""
        solved = np.empty_like(vectors)
        for index in np.unique(which):
            rows, basis = which == index, self._basis[index]
            variances = 1 + np.outer(scales[rows], self._spectrum[index])
            solved[rows] = vectors[rows] @ basis.T / variances @ basis
        return solved


def stratified(log_weights: Floats, points: int) -> Ints:
    """Return the indices at evenly spaced quantiles of a distribution on a grid.

    Examples
    --------
    >>> stratified(np.log([3.0, 0.01, 1.0]), 4)
    array([0, 0, 0, 2])
    """
    running = np.cumsum(np.exp(log_weights - log_weights.max()))
    return np.searchsorted(running / running[-1], (np.arange(points) + 0.5) / points)
