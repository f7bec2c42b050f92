"""What every distribution can do, whatever it is a distribution of."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, NoReturn, TypeAlias, cast, get_args, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray
from typing_extensions import TypeVar

from headcount._core.arrays import (
    Floats,
    Function,
    Ints,
    Numbers,
    Scalar,
    exact_numbers,
    numbers,
    unwrap,
)
from headcount._core.errors import InputError, check_choice, probability, whole_number
from headcount._core.results import IntervalKind, Result
from headcount._core.wording import number
from headcount._distributions.decisions import Decision, Loss
from headcount._numerics.search import TIE

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from headcount._distributions.priors import SciPyDistribution

HDI_GRID = 65
"""How many starts of an interval are compared, before the best is refined."""
Shape = int | tuple[int, ...]
Operand: TypeAlias = "Distribution[Any, Any] | Scalar | SciPyDistribution"
Seed: TypeAlias = "np.random.Generator | int | None"


Value = TypeVar("Value", bound=float | Floats, default=float, covariant=True)
"""The type of a possible value: `int` for a count, and an array for an array of distributions."""
Real = TypeVar("Real", bound=float | Floats, default=float, covariant=True)
"""The type of a probability or a moment: `float`, except for an array of distributions."""


class Interval(tuple[Value, Value], Generic[Value, Real]):
    """A credible interval that includes both ends and unpacks as ``low, high``.

    Attributes
    ----------
    prob
        The probability that was asked for.
    kind
        ``"equal-tailed"``, ``"hdi"`` or ``"upper"``.
    distribution
        What it is an interval of.
    """

    prob: float
    kind: IntervalKind
    distribution: Distribution[Value, Real]

    @property
    def low(self) -> Value:
        """The lower end."""
        return self[0]

    @property
    def high(self) -> Value:
        """The upper end."""
        return self[1]

    @cached_property
    def mass(self) -> Real:
        """The probability that it really holds, which for whole numbers is `prob` or more."""
        return self.distribution.mass_between(*self)

    def __repr__(self) -> str:
        return f"Interval({self.low!r}, {self.high!r}, prob={self.prob}, kind={self.kind!r})"


def _operator(
    operation: np.ufunc, *, reflected: bool = False
) -> Callable[[Distribution[Any, Any], Operand], Distribution]:
    def method(self: Distribution[Any, Any], other: Operand) -> Any:
        from headcount._distributions.arithmetic import calculate  # It needs the subclasses.

        return calculate(operation, other, self) if reflected else calculate(operation, self, other)

    return method


class Distribution(Result, ABC, Generic[Value, Real]):
    """An immutable distribution with the methods of SciPy's frozen ones, on scalars and arrays.

    A moment that does not exist is ``inf``. Nothing returned is rounded, and nothing is NaN.
    In annotations, ``Distribution[int]`` is that of a count.

    ``a + b``, ``a - b``, ``a * b`` and ``a / b`` are distributions too, where `a` and `b` are
    independent or numbers. So ``a - a`` compares two separate populations that are alike. Within a
    longer formula, such as ``a / (a + b)``, `a` is one quantity throughout.

    Examples
    --------
    >>> from headcount import estimate
    >>> estimate([30, 60, 90]) + estimate([12, 45])
    <Total: median 189, 90% interval 144 to 395>
    """

    formula: tuple[Callable[..., Any], list[Distribution[Any, Any]]] | None = None
    """The function, and its arguments, if this was calculated from other distributions."""
    _kind = ""
    """What a family of private classes is called when one is shown."""

    @abstractmethod
    def support(self) -> tuple[Value, Value | Real]:
        """Return the least and the greatest possible value."""

    @abstractmethod
    def _cdf(self, x: NDArray[Any]) -> Floats:
        """Return P(X <= x) for a checked array, which may hold integers of any length."""

    @abstractmethod
    def _sf(self, x: NDArray[Any]) -> Floats:
        """Return P(X > x) likewise."""

    @abstractmethod
    def mode(self) -> Value:
        """Return the most probable value (the MAP estimate); the smallest, if several tie."""

    @abstractmethod
    def _expect(self, function: Function, low: float, high: float) -> float:
        """Return the sum or integral that `expect` describes, for a single distribution."""

    @abstractmethod
    def _ppf(self, p: Floats) -> NDArray[Any]:
        """Return the quantiles at probabilities that are known to lie in 0..1."""

    @abstractmethod
    def _hdi(self, prob: float) -> tuple[ArrayLike, ArrayLike]:
        """Return the shortest interval that holds at least `prob`."""

    @abstractmethod
    def _mass_between(self, low: NDArray[Any], high: NDArray[Any]) -> Floats:
        """Return P(low <= X <= high)."""

    @overload
    def cdf(self, x: Scalar) -> Real: ...
    @overload
    def cdf(self, x: Numbers) -> Floats: ...
    def cdf(self, x: Scalar | Numbers) -> object:
        """Return P(X <= x)."""
        return unwrap(self._cdf(exact_numbers(x, "x")))

    @overload
    def sf(self, x: Scalar) -> Real: ...
    @overload
    def sf(self, x: Numbers) -> Floats: ...
    def sf(self, x: Scalar | Numbers) -> object:
        """Return P(X > x), with its digits intact far into the tail."""
        return unwrap(self._sf(exact_numbers(x, "x")))

    @overload
    def logcdf(self, x: Scalar) -> Real: ...
    @overload
    def logcdf(self, x: Numbers) -> Floats: ...
    def logcdf(self, x: Scalar | Numbers) -> object:
        """Return log P(X <= x)."""
        x = exact_numbers(x, "x")
        return unwrap(_log_probability(self._cdf(x), self._sf(x)))

    @overload
    def logsf(self, x: Scalar) -> Real: ...
    @overload
    def logsf(self, x: Numbers) -> Floats: ...
    def logsf(self, x: Scalar | Numbers) -> object:
        """Return log P(X > x)."""
        return unwrap(self._logsf(exact_numbers(x, "x")))

    def _logsf(self, x: NDArray[Any]) -> Floats:
        return _log_probability(self._sf(x), self._cdf(x))

    def mass_between(self, low: ArrayLike, high: ArrayLike) -> Real:
        """Return P(low <= X <= high)."""
        return cast("Real", unwrap(self._mass_between(np.asarray(low), np.asarray(high))))

    @overload
    def ppf(self, p: Scalar) -> Value: ...
    @overload
    def ppf(self: Distribution[int], p: Numbers) -> Ints: ...
    @overload
    def ppf(self, p: Numbers) -> Floats: ...
    def ppf(self, p: Scalar | Numbers) -> object:
        """Return the smallest x with ``cdf(x) >= p``. An exact tie counts."""
        if type(p) is float and 0 < p < 1:
            return self._scalar_ppf(p)
        array = numbers(p, "p")
        if (outside := (array < 0) | (array > 1)).any():
            probability(array[outside].flat[0], "p")
        return unwrap(self._ppf(array))

    def _scalar_ppf(self, p: float) -> Value:
        """Return one quantile, for 0 < p < 1. A closed form can do so faster without arrays."""
        return cast("Value", unwrap(self._ppf(np.array(p))))

    def upper_quantile(self, p: Floats) -> NDArray[Any]:
        """Return the smallest x with ``cdf(x) > p``, where a tie does not count."""
        return self._ppf(np.asarray(np.minimum(p + 4 * TIE * (1 - p) + 2.0**-51, 1.0)))

    def expect(self, function: Function, low: float = -math.inf, high: float = math.inf) -> float:
        """Return the sum or integral of `function` against the distribution, from low to high.

        Both ends are included. Split the range at a kink, and where the function changes sign if
        it grows without limit. The result is infinite where the sum diverges.
        """
        numbers([low, high], "The range")
        self.require_single()
        return self._expect(function, low, high)

    def expect_regular(self, function: Function, low: float, high: float) -> float:
        """Do as `expect` does, faster, for a function with few kinks or jumps and no spikes."""
        return self.expect(function, low, high)

    def median(self) -> Value:
        """Return the value that is as likely to be too high as too low."""
        return self.ppf(0.5)

    def mean(self) -> Real:
        """Return the mean (the MMSE estimate)."""
        middle = median if math.isfinite(median := cast("float", self.median())) else 0.0
        above = self.expect(lambda x: x - middle, low=middle)
        below = self.expect(lambda x: middle - x, high=middle)
        return cast("Real", math.inf if above == math.inf else middle + above - below)

    def var(self) -> Real:
        """Return the variance."""
        mean = self.mean()
        return cast("Real", self.expect(lambda x: (x - mean) ** 2) if np.isfinite(mean) else np.inf)

    def std(self) -> Real:
        """Return the standard deviation."""
        return cast("Real", unwrap(np.sqrt(self.var())))

    def interval(
        self, prob: float = 0.9, kind: IntervalKind = "equal-tailed"
    ) -> Interval[Value, Real]:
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
            ends = self.ppf((1 - prob) / 2), self.ppf((1 + prob) / 2)
        elif kind == "hdi":
            low, high = self._hdi(prob)
            ends = unwrap(low), unwrap(high)
        else:
            check_choice(kind, "kind", get_args(IntervalKind))
            ends = self.ppf(0), self.ppf(prob)
        interval: Interval[Value, Real] = Interval(ends)
        interval.prob, interval.kind, interval.distribution = prob, kind, self
        return interval

    @overload
    def sample(self: Distribution[int], size: Shape, *, rng: Seed = None) -> Ints: ...
    @overload
    def sample(self, size: Shape, *, rng: Seed = None) -> Floats: ...
    def sample(self, size: Shape, *, rng: Seed = None) -> object:
        """Draw an array of random values. `rng` is a NumPy generator or a seed."""
        shape = tuple(whole_number(length, "size") for length in np.atleast_1d(size))
        return unwrap(self._sample(shape, np.random.default_rng(rng)))

    def _sample(self, shape: tuple[int, ...], rng: np.random.Generator) -> NDArray[Any]:
        return self._ppf(rng.random(shape))

    def decide(
        self, loss: Loss = "absolute", *, too_high: float = 1, too_low: float = 1
    ) -> Value | Real:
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
        return cast("Value | Real", Decision(self, loss, too_high, too_low).best_guess())

    @overload
    def expected_loss(
        self, guess: Scalar, loss: Loss = "absolute", *, too_high: float = 1, too_low: float = 1
    ) -> float: ...
    @overload
    def expected_loss(
        self, guess: Numbers, loss: Loss = "absolute", *, too_high: float = 1, too_low: float = 1
    ) -> Floats: ...
    def expected_loss(
        self,
        guess: Scalar | Numbers,
        loss: Loss = "absolute",
        *,
        too_high: float = 1,
        too_low: float = 1,
    ) -> object:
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

    def transform(self: Distribution[Any, Any], function: Function) -> Distribution:
        """Return the distribution of ``function(X)``, for a function that only rises or only falls.

        No inverse or derivative is needed. Quantiles carry over through the function. The mode,
        the shortest interval and the moments do not, and are found afresh.

        Raises
        ------
        InputError
            If the function is not monotone, or is undefined at a possible value.

        Examples
        --------
        >>> from headcount import Beta
        >>> wait = Beta(1, 11).transform(lambda p: 1 / p)
        >>> round(wait.median(), 2), round(wait.mode(), 6), wait.mean()
        (16.37, 6.0, inf)
        """
        from headcount._distributions.transformed import transform  # It subclasses this class.

        self.require_single()
        result = transform(self, function)
        vars(result)["formula"] = function, [self]
        return result

    __add__, __radd__ = _operator(np.add), _operator(np.add, reflected=True)
    __sub__, __rsub__ = _operator(np.subtract), _operator(np.subtract, reflected=True)
    __mul__, __rmul__ = _operator(np.multiply), _operator(np.multiply, reflected=True)
    __truediv__, __rtruediv__ = _operator(np.divide), _operator(np.divide, reflected=True)
    __array_ufunc__ = None  # This leaves ``numpy_number * distribution`` to us.

    def require_single(self) -> None:
        """Refuse to go on if this is an array of distributions."""

    def describe(self: Distribution[Any, Any]) -> str:
        """Name the distribution in a phrase."""
        low, high = map(number, self.interval())
        return f"median {number(self.median())}, 90% interval {low} to {high}"

    def __repr__(self) -> str:
        return f"<{self._kind or type(self).__name__}: {Distribution.describe(self)}>"

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"cannot set {name!r}: distributions are immutable")


def _log_probability(p: Floats, complement: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.where(p < complement, np.log(p), np.log1p(-complement))
