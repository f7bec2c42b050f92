"""What the models of captures and of removals share."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from headcount._core.arrays import Floats
from headcount._core.errors import InputError
from headcount._core.wording import number
from headcount._inference.evidence import Evidence
from headcount._numerics.threads import one_blas_thread
from headcount._recapture.model.tabulation import Spline, tabulate

_MOST_OCCASIONS = 400
_MOST_SEEN = 10**9
"""The limits of the tabulated models: for time, and for rounding error."""
STRENGTHS = np.array([0.6, 1.4])
"""Heterogeneity is equally likely to be weak or strong: its prior is scaled by one of these."""

CONVERGED = 1e-7
"""Newton's method stops when it has less log likelihood than this to gain."""
MOST_STEPS = 100

_FAR_KNOTS = np.array([1.0, 2.5, 5, 10])
"""In log(unseen), past where the peak may lie. Beyond them the likelihood is a power law."""


def check_limits(seen: int, occasions: int, remedy: str) -> None:
    """Refuse a study that is too large for the tabulated models."""
    if occasions > _MOST_OCCASIONS or seen > _MOST_SEEN:
        raise InputError(
            f"There are {number(seen)} individuals and {number(occasions)} occasions, but the "
            f"models are limited to {_MOST_SEEN:,} and {_MOST_OCCASIONS:,}. {remedy}"
        )


class CaptureModel(Evidence):
    """One account of how the individuals came to be caught. `lower` is the number seen."""

    @abstractmethod
    def log_given(self, unseen: Floats) -> Floats:
        """Return the log likelihood of each number of unseen individuals."""

    @abstractmethod
    def fitted(self, unseen: float) -> Floats:
        """Return the counts that the model expects, to compare with those seen.

        For histories these are the numbers caught once, twice and so on; for a Schnabel table, the
        recaptures of each occasion; for removals, the catches.
        """

    def log_likelihood(self, n: Floats) -> Floats:
        return self.log_shape(0, n)

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        return self.log_given(np.maximum(offset + float(origin - self.lower), 0.0))


class TabulatedModel(CaptureModel):
    """A model that takes an integral for each count, and so is computed at few and interpolated."""

    decay: int
    """The likelihood ends by falling as the count to the power of minus this."""

    @abstractmethod
    def integrate(self, unseen: Floats) -> Floats:
        """Compute the log likelihood of each number of unseen individuals."""

    def log_given(self, unseen: Floats) -> Floats:
        place, end = np.log1p(unseen), self._spline.knots[-1]
        logs = self._spline(np.minimum(place, end))
        logs -= self.decay * np.maximum(place - end, 0.0)
        return logs

    def landmarks(self) -> Sequence[float]:
        return [self.lower + math.expm1(self._spline.knots[self._spline.values.argmax()])]

    @cached_property
    @one_blas_thread
    def _spline(self) -> Spline:
        middle = math.log1p(self.lower**2 / max(self.decay, 1) + self.lower)
        knots = np.append(np.linspace(0, middle, 2 + int(middle)), middle + _FAR_KNOTS)
        return tabulate(lambda place: self.integrate(np.expm1(place)), knots)
