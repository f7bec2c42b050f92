"""The design matrix of the regression for log size, and the priors of its coefficients."""

from dataclasses import dataclass

import numpy as np

from headcount._core.arrays import Floats, Ints

SINE_TERMS = 32
"""Half-periods of a sine that a trend may use. What varies faster counts as residual."""

TREND_PRIORS = ((0.05, 2), (0.8, 2), (0.2, 1), (0.8, 1))
"""The kinds of trend, as (amplitude, power): term j has standard deviation amplitude / j**power.

Power 2 makes a cubic smoothing spline, the first of which is all but straight. Power 1 makes a
random walk, which can follow a jump.
"""

LEAST_T_RATIO, FEWEST_FOR_SLOPE = 3.0, 10
"""Size must follow the number seen by this many standard errors, among at least this many groups,
before the prior relies on that."""


@dataclass(frozen=True)
class Design:
    """A level; with a trend, a slope and sines; and, where it matters, the number seen."""

    span: tuple[float, float] | None
    """The first and last position of the trend."""
    seen_baseline: tuple[float, float] | None
    """The line, along the trend, from which the log of the number seen is measured."""

    @classmethod
    def choose(
        cls, log_size: Floats, draws: Ints, positions: Floats, span: tuple[float, float]
    ) -> "Design":
        """Use the number seen only if larger groups clearly show more, or fewer, serials."""
        plain = cls(span if span[0] < span[1] else None, None)
        if len(draws) < FEWEST_FOR_SLOPE or np.ptp(draws) == 0:
            return plain
        line = np.column_stack([np.ones(len(draws)), plain.progress(positions)])
        both = np.column_stack([np.log(draws), log_size])
        fitted = np.linalg.lstsq(line, both)[0]
        seen, size = (both - line @ fitted).T
        explained = (seen @ size) ** 2
        unexplained = (seen @ seen) * (size @ size) - explained
        collinear = np.allclose(seen, 0)  # Then all that is left of it is rounding error.
        if collinear or explained * (len(draws) - 3) <= LEAST_T_RATIO**2 * unexplained:
            return plain
        return cls(plain.span, (fitted[0, 0], fitted[1, 0]))

    def progress(self, positions: Floats) -> Floats:
        """Rescale positions to run from 0 to 1."""
        if self.span is None:
            return np.zeros(len(positions))
        return (positions - self.span[0]) / (self.span[1] - self.span[0])

    def features(self, positions: Floats, draws: Ints | None = None) -> Floats:
        """Evaluate the curves, a row for each group. Without `draws`, for the usual number seen."""
        progress = self.progress(positions)
        seen = np.zeros(len(positions))
        if self.seen_baseline and draws is not None:
            seen = np.log(draws) - self.seen_baseline[0] - self.seen_baseline[1] * progress
        columns = [np.ones(len(positions)), seen]
        if self.span:
            columns += [
                progress - 0.5,
                np.sin(np.outer(progress, np.pi * np.arange(1, SINE_TERMS + 1))),
            ]
        return np.column_stack(columns)

    def variances(self, width: float) -> Floats:
        """Return the coefficients' prior variances, a row for each kind of trend.

        The level and the slope are left free, with `width` as their standard deviation. Size in
        proportion to the number seen is a coefficient of 1.
        """
        if self.span is None:
            return np.array([[width**2, 1.0]])
        term = np.arange(1.0, SINE_TERMS + 1)
        sines = [(size / term**power) ** 2 for size, power in TREND_PRIORS]
        return np.array([[width**2, 1.0, width**2, *each] for each in sines])
