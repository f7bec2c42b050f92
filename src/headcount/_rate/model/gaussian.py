"""A Gaussian whose covariance is known up to the scale of one of its two parts."""

import numpy as np

from headcount._core.arrays import Floats


class ScaledGaussian:
    """A centred Gaussian vector with covariance ``fixed + scale * scaled``.

    Both parts are made diagonal in one basis, after which each scale costs no more than a product.

    Examples
    --------
    >>> gaussian = ScaledGaussian(np.eye(2), np.diag([1.0, 3.0]))
    >>> gaussian.solve(np.array([[2.0, 2.0]]), np.array([1.0]))
    array([[1. , 0.5]])
    """

    def __init__(self, fixed: Floats, scaled: Floats) -> None:
        whiten = np.linalg.inv(np.linalg.cholesky(fixed))
        spectrum, axes = np.linalg.eigh(whiten @ scaled @ whiten.T)
        self._spectrum = np.maximum(spectrum, 0)
        self._basis = axes.T @ whiten
        self._log_jacobian = np.log(np.diag(whiten)).sum()

    def log_density(self, vector: Floats, scales: Floats) -> Floats:
        """Return the log density of `vector` at each scale, less the term in 2 pi."""
        variances = 1 + np.outer(scales, self._spectrum)
        terms = np.log(variances) + (self._basis @ vector) ** 2 / variances
        return np.asarray(self._log_jacobian - terms.sum(axis=1) / 2)

    def solve(self, vectors: Floats, scales: Floats) -> Floats:
        """Multiply each row of `vectors` by the inverse of the covariance at its own scale."""
        variances = 1 + np.outer(scales, self._spectrum)
        return np.asarray(vectors @ self._basis.T / variances @ self._basis)
