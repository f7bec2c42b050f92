"""What every distribution can do, whatever it is a distribution of."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NoReturn, get_args

import numpy as np
from numpy.typing import ArrayLike

from headcount._core.arrays import Floats, Function, Values, numbers, unwrap
from headcount._core.errors import InputError, check_choice, probability, whole_number
from headcount._core.results import Result
from headcount._core.wording import number
from headcount._distributions.decisions import Decision, Loss
from headcount._numerics.ties import TIE

if TYPE_CHECKING:
    from matplotlib.axes import Axes

IntervalKind = Literal["equal-tailed", "hdi", "upper"]
INTERVAL_KINDS = get_args(IntervalKind)


class Interval(tuple[Any, Any]):
    """A credible interval that includes both ends and unpacks as ``low, high``.

    Attributes
    ----------
    prob
        The probability that was asked for.
    kind
        ``"equal-tailed"``, ``"hdi"`` or ``"upper"``.
    """

    prob: float
    kind: IntervalKind
    _distribution: Distribution

    @property
    def low(self) -> Values:
        """The lower end."""
        return self[0]

    @property
    def high(self) -> Values:
        """The upper end."""
        return self[1]

    @cached_property
    def mass(self) -> Values:
        """The probability that it really holds, which for whole numbers is `prob` or more."""
        return self._distribution._mass_between(*self)

    def __repr__(self) -> str:
        return f"Interval({self.low!r}, {self.high!r}, prob={self.prob}, kind={self.kind!r})"


class Distribution(Result, ABC):
    """An immutable distribution with the methods of SciPy's frozen ones, on scalars and arrays.

    A moment that does not exist is ``inf``. Nothing returned is rounded, and nothing is NaN.
    """

    @abstractmethod
    def support(self) -> tuple[Values, Values]:
        """Return the least and the greatest possible value."""

    @abstractmethod
    def cdf(self, x: ArrayLike) -> Values:
        """Return P(X <= x)."""

    @abstractmethod
    def sf(self, x: ArrayLike) -> Values:
        """Return P(X > x), with its digits intact far into the tail."""

    @abstractmethod
    def mode(self) -> Values:
        """Return the most probable value (the MAP estimate); the smallest, if several tie."""

    @abstractmethod
    def _expect(self, function: Function, low: float, high: float) -> float:
        """Return the sum or integral that `expect` describes, for a single distribution."""

    @abstractmethod
    def _ppf(self, p: Floats) -> Values:
        """Return the quantiles at probabilities that are known to lie in 0..1."""

    @abstractmethod
    def _hdi(self, prob: float) -> tuple[Values, Values]:
        """Return the shortest interval that holds at least `prob`."""

    @abstractmethod
    def _mass_between(self, low: Values, high: Values) -> Values:
        """Return P(low <= X <= high)."""

    def ppf(self, p: ArrayLike) -> Values:
        """Return the smallest x with ``cdf(x) >= p``. An exact tie counts."""
        array = numbers(p, "p")
        if (outside := (array < 0) | (array > 1)).any():
            probability(array[outside].flat[0], "p")
        return self._ppf(array)

    def _ppf_past(self, p: Floats) -> Values:
        """Return the smallest x with ``cdf(x) > p``, where a tie does not count."""
        return self.ppf(np.minimum(p + 4 * TIE * (1 - p) + 2.0**-51, 1.0))

    def logcdf(self, x: ArrayLike) -> Values:
        """Return log P(X <= x)."""
        return _log_share(self.cdf(x), self.sf(x))

    def logsf(self, x: ArrayLike) -> Values:
        """Return log P(X > x)."""
        return _log_share(self.sf(x), self.cdf(x))

    def expect(self, function: Function, low: float = -math.inf, high: float = math.inf) -> float:
        """Return the sum or integral of `function` against the distribution, from low to high.

        Both ends are included. Split the range at a kink, and where the function changes sign if
        it grows without limit. The result is infinite where the sum diverges.
        """
        numbers([low, high], "The range")
        self._require_single()
        return self._expect(function, low, high)

    def median(self) -> Values:
        """Return the value that is as likely to be too high as too low."""
        return self.ppf(0.5)

    def mean(self) -> Values:
        """Return the mean (the MMSE estimate)."""
        middle = median if math.isfinite(median := self.median()) else 0.0
        above = self.expect(lambda x: x - middle, low=middle)
        below = self.expect(lambda x: middle - x, high=middle)
        return math.inf if above == math.inf else middle + above - below

    def var(self) -> Values:
        """Return the variance."""
        mean = self.mean()
        return self.expect(lambda x: (x - mean) ** 2) if math.isfinite(mean) else math.inf

    def std(self) -> Values:
        """Return the standard deviation."""
        return unwrap(np.sqrt(self.var()))

    def interval(self, prob: float = 0.9, kind: IntervalKind = "equal-tailed") -> Interval:
        """Return a credible interval that holds at least `prob`.

        Parameters
        ----------
        prob
            The probability that the truth lies inside.
        kind
            ``"equal-tailed"`` leaves the same probability on both sides, ``"hdi"`` is the shortest
            such interval, and ``"upper"`` starts at the least possible value.
        """
        prob = probability(prob)
        if kind == "equal-tailed":
            interval = Interval((self.ppf((1 - prob) / 2), self.ppf((1 + prob) / 2)))
        else:
            check_choice(kind, "kind", INTERVAL_KINDS)
            interval = Interval(self._hdi(prob) if kind == "hdi" else (self.ppf(0), self.ppf(prob)))
        interval.prob, interval.kind, interval._distribution = prob, kind, self
        return interval

    def sample(
        self, size: int | tuple[int, ...], *, rng: np.random.Generator | int | None = None
    ) -> Values:
        """Draw an array of random values. `rng` is a NumPy generator or a seed."""
        return self.ppf(np.random.default_rng(rng).random(sample_shape(size)))

    def decide(self, loss: Loss = "absolute", *, too_high: float = 1, too_low: float = 1) -> Values:
        """Return the guess with the least expected loss; the smallest, if several tie.

        Parameters
        ----------
        loss
            ``"squared"`` gives the mean, ``"absolute"`` the median and ``"zero-one"`` the mode. Or
            a function ``loss(guess, n)`` of one guess and an array of true values; the best guess
            is then sought between the least and the greatest possible value.
        too_high, too_low
            What the loss is multiplied by when the guess is above, and below, the truth. With the
            absolute loss, the best guess is the quantile at too_low / (too_low + too_high).

        Raises
        ------
        InputError
            If every guess has an infinite expected loss.

        Examples
        --------
        >>> from headcount import estimate
        >>> n = estimate([30, 60, 90])
        >>> n.decide("absolute", too_low=19), n.ppf(0.95)
        (242, 242)
        """
        return Decision(self, loss, too_high, too_low).best_guess()

    def expected_loss(
        self, guess: ArrayLike, loss: Loss = "absolute", *, too_high: float = 1, too_low: float = 1
    ) -> Values:
        """Return the expected loss of a guess, or of each in an array. See `decide`."""
        guesses = numbers(guess, "guess")
        if np.isinf(guesses).any():
            raise InputError("The guess is infinite. Give a finite number.")
        return unwrap(Decision(self, loss, too_high, too_low).expected_loss(guesses))

    def plot_loss(
        self,
        loss: Loss = "absolute",
        *,
        too_high: float = 1,
        too_low: float = 1,
        ax: Axes | None = None,
    ) -> Axes:
        """Draw the expected loss of each guess, with the best one marked. See `decide`."""
        return Decision(self, loss, too_high, too_low).plot(ax)

    def transform(self, function: Function) -> Distribution:
        """Return the distribution of ``function(X)``, for a function that only rises or only falls.

        No inverse or derivative is needed. Quantiles carry over through the function. The mode,
        the shortest interval and the moments do not, and are found afresh.

        Raises
        ------
        InputError
            If the function is not monotone, or is undefined at a possible value.

        Examples
        --------
        >>> from headcount._proportion.model.beta import Beta
        >>> wait = Beta(1, 11).transform(lambda p: 1 / p)
        >>> round(wait.median(), 2), round(wait.mode(), 6), wait.mean()
        (16.37, 6.0, inf)
        """
        from headcount._distributions.transformed import transform  # It subclasses this class.

        self._require_single()
        return transform(self, function)

    def _require_single(self) -> None:
        """Refuse to go on if this is an array of distributions."""

    def describe(self) -> str:
        """Name the distribution in a phrase."""
        low, high = map(number, self.interval())
        return f"median {number(self.median())}, 90% interval {low} to {high}"

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {Distribution.describe(self)}>"

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"cannot set {name!r}: distributions are immutable")


class DiscreteDistribution(Distribution):
    """A distribution whose single values have probabilities."""

    @abstractmethod
    def logpmf(self, x: ArrayLike) -> Values:
        """Return log P(X = x)."""

    def pmf(self, x: ArrayLike) -> Values:
        """Return P(X = x)."""
        return unwrap(np.exp(self.logpmf(x)))

    def _mass_between(self, low: Values, high: Values) -> Values:
        return min(self.cdf(high) - self.cdf(low) + self.pmf(low), 1.0)


def sample_shape(size: int | tuple[int, ...]) -> tuple[int, ...]:
    """Return the checked shape of a sample."""
    return tuple(whole_number(length, "size") for length in np.atleast_1d(size))


def _log_share(share: Values, rest: Values) -> Values:
    with np.errstate(divide="ignore"):
        return unwrap(np.where(share < rest, np.log(share), np.log1p(-np.asarray(rest))))
