"""Gaussian models: averaging them over a grid of hyperparameters, and drawing from a walk."""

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


def draw_walk(
    seen: Floats, error: Floats, step: Floats, noise: Floats, rng: np.random.Generator
) -> Floats:
    """Draw the states of a walk, by state and draw, by forward filtering and backward sampling.

    Each state is `seen` with the variance `error`. From one to the next the walk advances by
    `step`, with the variance `noise`. See Carter and Kohn, Biometrika (1994).
    """
    mean, variance = (each.astype(float) for each in np.broadcast_arrays(seen, error, noise[0])[:2])
    for row in range(1, len(mean)):
        foreseen, doubt = mean[row - 1] + step[row - 1], variance[row - 1] + noise[row - 1]
        gain = doubt / (doubt + variance[row])
        mean[row] = foreseen + gain * (mean[row] - foreseen)
        variance[row] *= gain

    state = rng.standard_normal(mean.shape)
    state[-1] = mean[-1] + np.sqrt(variance[-1]) * state[-1]
    for row in reversed(range(len(step))):
        gain = variance[row] / (variance[row] + noise[row])
        likely = mean[row] + gain * (state[row + 1] - step[row] - mean[row])
        state[row] = likely + np.sqrt(gain * noise[row]) * state[row]
    return state
