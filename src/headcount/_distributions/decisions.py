"""What a wrong guess costs, and the guess that costs least."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from headcount._core.arrays import Floats
from headcount._core.errors import InputError, check_choice, real_number
from headcount._core.results import Result
from headcount._core.spelling import upper_bound
from headcount._core.wording import number
from headcount._numerics.search import MIDWAY, first_lowest, lowest

if TYPE_CHECKING:
    from headcount._distributions.base import Distribution

LossFunction = Callable[[Any, Any], ArrayLike]
Loss = Literal["absolute", "squared", "zero-one"] | LossFunction

_NAMED: dict[str, LossFunction] = {
    "absolute": lambda guess, n: np.abs(guess - n),
    "squared": lambda guess, n: (guess - n) ** 2,
    "zero-one": lambda guess, n: guess != n,
}
_FIRST_GUESSES = 1 / (1 + np.exp(-np.sinh(np.linspace(-3.2, 3.9, 15))))
"""The probabilities whose quantiles are tried first, from 5e-6 to within 2e-11 of 1."""
_MOST_UNEQUAL = 1e12
"""Beyond this ratio of costs, the probability that they give is lost in rounding."""
_BETWEEN = np.array([1e-6, 0.5])
"""Where to look for a better guess than a possible value, as shares of the way to the next."""


@dataclass(frozen=True)
class Decision(Result):
    """The problem of guessing a value from `distribution`. See `Distribution.decide`."""

    distribution: Distribution[Any, Any]
    loss: Loss
    too_high: float
    too_low: float
    _known: dict[float, float] = field(default_factory=dict, repr=False, compare=False)

    def __post_init__(self) -> None:
        if not callable(self.loss):
            check_choice(str(self.loss), "loss", _NAMED)
        for name in ("too_high", "too_low"):
            vars(self)[name] = cost = real_number(getattr(self, name), name)
            if cost <= 0:
                raise InputError(
                    f"The cost of a guess that is {name.replace('_', ' ')} is {cost:g}, so the "
                    "most extreme guess would always win. Give a cost above 0."
                )
        if not 1 / _MOST_UNEQUAL <= self.too_low / self.too_high <= _MOST_UNEQUAL:
            raise InputError(
                f"The costs are {self.too_high:g} and {self.too_low:g}, too unequal to weigh "
                f"against each other. Keep them within a factor of {_MOST_UNEQUAL:g}."
            )

    def expected_loss(self, guesses: Floats) -> Floats:
        """Return the expected loss of each guess."""
        for guess in set(guesses.ravel().tolist()) - self._known.keys():
            self._known[guess] = self._sum_loss(guess)
        return np.reshape([self._known[guess] for guess in guesses.flat], guesses.shape)

    def _sum_loss(self, guess: float) -> float:
        """Sum the two sides of the guess apart, as a loss has a kink there."""
        loss = partial(self.loss if callable(self.loss) else _NAMED[self.loss], guess)
        over = self.distribution.expect_regular(loss, -math.inf, guess)
        under = self.distribution.expect_regular(loss, math.nextafter(guess, math.inf), math.inf)
        return (
            math.inf if math.inf in (over, under) else self.too_high * over + self.too_low * under
        )

    def best_guess(self) -> Any:
        """Return the guess with the least expected loss; the smallest, if several tie."""
        distribution, even = self.distribution, self.too_high == self.too_low
        if self.loss == "absolute":
            guess = distribution.ppf(self.too_low / (self.too_low + self.too_high))
            self._require_finite(distribution.mean(), "mean")
        elif self.loss == "squared":
            self._require_finite(distribution.var(), "variance")
            guess = distribution.mean() if even else self._search()
        elif self.loss == "zero-one":
            if not even:
                raise InputError(
                    f"The costs are {number(self.too_high)} and {number(self.too_low)}, but the "
                    "zero-one loss counts every miss alike. Use the absolute or the squared loss."
                )
            guess = distribution.mode()
        else:
            guess = self._search()
        return guess

    def _require_finite(self, value: ArrayLike, what: str) -> None:
        if np.isinf(value).any():
            raise InputError(
                f"Every guess has an infinite expected loss, because the {what} is infinite. "
                f"Add evidence or give the prior an upper bound ({upper_bound()}), or use a "
                "loss that grows more slowly. The median and the other quantiles still exist."
            )

    def _search(self) -> float:
        distribution = self.distribution
        distribution.require_single()
        risk = self.expected_loss
        notable = [*distribution.support(), distribution.mode()]
        guesses = np.unique(np.append(distribution.ppf(_FIRST_GUESSES), notable).astype(float))
        guesses = guesses[np.isfinite(guesses)]
        self._require_finite(risk(guesses).min(), "loss summed over the tail")
        if not hasattr(distribution, "pmf"):
            return lowest(risk, guesses)
        return self._nearest_or_better(lowest(risk, guesses, self._round_down))

    def _round_down(self, x: float | Floats) -> Floats:
        """Return the greatest possible values up to x, as floats."""
        values = np.asarray(self.distribution.ppf(self.distribution.cdf(x)), dtype=float)
        return np.asarray(np.minimum(values, x).clip(float(self.distribution.support()[0])))

    def _next_above(self, x: float) -> float:
        return float(self.distribution.upper_quantile(self.distribution.cdf(x)))

    def _nearest_or_better(self, vertex: float) -> float:
        """Return the possible value nearest to `vertex`, unless a guess beside it is better."""
        below, above = float(self._round_down(vertex)), self._next_above(vertex)
        nearest = below if vertex - below <= (above - below) * MIDWAY else above
        sides = self._round_down(math.nextafter(nearest, -math.inf)), self._next_above(nearest)
        gaps = np.array([side - nearest for side in sides if math.isfinite(side)])
        guesses = np.append(nearest, nearest + np.outer(gaps, _BETWEEN))
        if first_lowest(self.expected_loss(guesses)) > 0:
            return lowest(self.expected_loss, np.union1d(guesses, nearest + gaps))
        return int(nearest) if isinstance(self.distribution.median(), int) else nearest
