"""A distribution as a curve: which stretch to show, how high it is, and several on one axes."""

import math
import textwrap
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeGuard

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats
from headcount._core.errors import InputError
from headcount._core.wording import number, percent
from headcount._distributions.base import Distribution, Interval
from headcount._distributions.counts import CountDistribution
from headcount._distributions.discrete import Discrete, DiscreteDistribution
from headcount._distributions.tabulated import TabulatedDensity, TabulatedJumps
from headcount._inference.peaks import Peak, peaks
from headcount._numerics.convolution import expit
from headcount._output import figures
from headcount._output.figures import GREEN, GREY, ORANGE, Axes, Style
from headcount._output.headline import rounding

_POINTS = 400
_FEW = 60
"""Up to this many values are drawn one by one rather than as a curve."""
_BINS = 1.5 * np.sinh(np.linspace(-2.2, 2.2, 25))
"""The log odds at the edges of the bins of a histogram."""
_SQUEEZED = 40
"""On a linear axis this many times longer than the way to the median, the body cannot be seen."""
_FAR_APART = 4
"""Peaks that differ by this factor get a logarithmic axis."""
_TALLEST_PEAK = 12
"""A peak is cut off at this multiple of the lowest one's height."""
_LOG_TALLEST = 100.0
_LEGEND_WIDTH = 44
_SHOWN = 0.96
_HEADROOM = 1.5
"""The legend must fit above a peak, wherever that lies."""
_DASHES = "-", "--", "-.", ":"
_DOTS: dict[str, Any] = {"marker": "o", "markersize": 4, "ls": ""}


class Span(NamedTuple):
    """The stretch of values that a picture shows."""

    first: float
    last: float
    log: bool

    @property
    def origin(self) -> int:
        """The value at which the axis has its 0, moved for a span too narrow for floats."""
        return int(self.first) if 0 < self.last - self.first < 1e-9 * self.first else 0

    def place(self, x: Any) -> Any:
        """Return the position of values on the axis."""
        return np.asarray(x - self.origin, dtype=float)


class Curve(NamedTuple):
    """A distribution as it is to be drawn: its CDF if `style.kind` says so, or else its density."""

    distribution: Distribution
    interval: Interval
    style: Style
    log_likelihood: Callable[[NDArray[Any]], Floats] | None = None
    """A function to draw over the same values, in place of the density."""


def is_improper(distribution: Distribution) -> TypeGuard[CountDistribution]:
    """Say whether it is a prior whose weights have no finite sum."""
    return isinstance(distribution, CountDistribution) and not distribution.proper


def separate_peaks(distribution: Distribution) -> list[Peak]:
    """Return the peaks of a count that has several, and otherwise none."""
    if isinstance(distribution, CountDistribution) and distribution.proper:
        return found if len(found := peaks(distribution)) > 1 else []
    return []


def is_ragged(distribution: Distribution) -> bool:
    """Say whether it has so many values, so unevenly spaced, that no single one means anything."""
    if isinstance(distribution, Discrete):
        steps = np.diff(distribution.values.astype(float))
        uneven = steps.size > 0 and not np.allclose(steps, steps[0])
    else:
        uneven = isinstance(distribution, TabulatedJumps)
    return uneven and np.unique(distribution.ppf(expit(_BINS))).size > 0.8 * _BINS.size


def _binned(distribution: Distribution) -> Distribution:
    """Return a density that follows a ragged distribution, as a histogram would."""
    knots = np.unique(distribution.ppf(expit(_BINS))).astype(float)
    below = distribution.cdf(knots) - distribution.mass_between(knots, knots) / 2
    return TabulatedDensity(knots, np.log(below / (1 - below)), knots[0], knots[-1])


def readable_span(distribution: Distribution, interval: Interval) -> Span:
    """Return a span that shows the interval, the body and each peak, however heavy the tails."""
    low, high = interval
    if not math.isfinite(high - low):
        raise InputError("The interval is infinite, so it cannot be drawn. Give a smaller prob.")
    if found := separate_peaks(distribution):
        low = min(low, distribution.ppf(0.1 * found[0].probability))
        high = max(high, distribution.ppf(1 - 0.2 * found[-1].probability))
    first, last = distribution.ppf(0.0005), distribution.ppf(0.9995)
    margin = type(high)(0.6 * (high - low)) or last - first
    first, last = max(min(first, low), low - margin), min(max(last, high), high + margin)
    if isinstance(first, int) and 0 < (least := distribution.support()[0]) >= 0.99 * first:
        first = max(least, first - (last - first) // 100)  # The most probable count is often there.
    body = distribution.median() - first + isinstance(first, int)
    apart = bool(found) and found[-1].median > _FAR_APART * found[0].median
    return Span(first, last, log=first > 0 and (apart or _SQUEEZED * body < last - first))


def points(distribution: Distribution, span: Span, *marks: float) -> NDArray[Any]:
    """Return possible values that trace the curve along the span, and the `marks`."""
    least, most = distribution.support()
    first, last = max(span.first, least), min(span.last, most)
    if first > last:
        return np.empty(0)
    spread = np.geomspace if span.log else np.linspace
    x = spread(span.place(first), span.place(last), _POINTS)
    if isinstance(distribution, Discrete):
        x = distribution.values
    elif isinstance(distribution, CountDistribution):
        # An even grid could step over a narrow peak, but not the quantiles.
        levels = np.linspace(0.01, 0.99, 99)
        inner = distribution.ppf(levels).tolist() if distribution.proper else []
        x = np.array([*(span.origin + round(at) for at in x.tolist()), *inner], object)
    elif isinstance(distribution, DiscreteDistribution):
        x = distribution.ppf(distribution.cdf(span.origin + x))
    else:
        x += span.origin
    x = np.union1d(x, np.array(marks, dtype=x.dtype))
    within: NDArray[Any] = x[(x >= first) & (x <= last)]
    return within


def heights(distribution: Distribution, x: NDArray[Any], *, per_log: bool = False) -> Floats:
    """Return the probability or density, with a pole cut down to a height that can be drawn.

    With `per_log` it is that of log x, so that areas on a logarithmic axis are probabilities.
    """
    if is_improper(distribution):
        # Without a total there is only a shape; scale it as if the range drawn were all.
        offsets = (x - distribution.lower).astype(float)
        logs = distribution.log_shape(distribution.lower, offsets)
        logs = logs - np.log(np.trapezoid(np.exp(logs), offsets) or 1.0)
    else:
        discrete = isinstance(distribution, DiscreteDistribution)
        logs = getattr(distribution, "logpmf" if discrete else "logpdf")(x)
    y: Floats = np.exp(np.minimum(logs, _LOG_TALLEST))
    return y * x.astype(float) if per_log else y


def _top(distribution: Distribution, y: Floats, *, per_log: bool = False) -> float:
    """Return the height to show, which neither a pole nor a spike beside a broad peak must set."""
    tallest = float(y.max(initial=0.0))
    if found := separate_peaks(distribution):
        summits = heights(distribution, np.array([each.median for each in found]), per_log=per_log)
        return min(tallest, _TALLEST_PEAK * float(summits.min()))
    if isinstance(distribution, DiscreteDistribution):
        return tallest
    body = heights(distribution, distribution.ppf(np.linspace(0.1, 0.9, 9)), per_log=per_log)
    return min(tallest, 4 * float(body.max()))


def draw_curve(curve: Curve, ax: Axes, quantity: str) -> None:
    """Add a curve to the axes. If it is alone and has no label, its estimates are marked."""
    if curve.style.kind != "cdf" and not curve.log_likelihood and is_ragged(curve.distribution):
        curve = curve._replace(distribution=_binned(curve.distribution))
    # Curves on one axes share a scale, so each artist notes its own for a new one to redraw.
    earlier = {each: vars(each)["curve"] for each in ax.get_children() if "curve" in vars(each)}
    for artist in earlier:
        artist.remove()
    every = [*{id(each): each for each in earlier.values()}.values(), curve]
    spans = [readable_span(each.distribution, each.interval) for each in every]
    first, last = min(each.first for each in spans), max(each.last for each in spans)
    log = any(each.log for each in spans)
    if earlier:  # The longest tail would squeeze all of them, so it ends soon after its interval.
        last = max(max(each.interval.high, each.distribution.ppf(_SHOWN)) for each in every)
        medians = [each.distribution.median() for each in every]
        log |= last > 4 * max(medians) or last > 20 * min(medians)
    span = Span(first, last, first > 0 and (log if curve.style.log is None else curve.style.log))
    ax.relim()
    ax.set_xscale("log" if span.log else "linear")
    # Likelihoods come last, since they take their height from any other curve.
    every.sort(key=lambda each: each.log_likelihood is not None)
    ax.set_ylabel("")
    marked, height = len(every) == 1 and not curve.style.label, 0.0
    for each in every:
        before = set(ax.get_children())
        height = max(height, _trace(each, ax, span, height, marked=marked))
        for artist in set(ax.get_children()) - before:
            vars(artist)["curve"] = each
    ax.set_ylim(0, height or None)
    _finish(ax, span, curve.style.quantity(quantity))


def _trace(curve: Curve, ax: Axes, span: Span, height: float, *, marked: bool) -> float:
    """Draw one curve, given the `height` that the others need, and return what it needs."""
    distribution, interval, style, log_likelihood = curve
    values = points(distribution, span, *interval, distribution.mode())
    x, sparse, steps = span.place(values), _is_sparse(distribution, values), False
    if style.kind == "cdf":
        y, height, y_name = distribution.cdf(values), 1.02, "Probability of this or less"
        sparse, steps = False, isinstance(distribution, DiscreteDistribution)
    elif log_likelihood:
        logs, height = log_likelihood(values), height or _HEADROOM
        y, y_name = np.exp(logs - logs.max()) * height / _HEADROOM, "Relative likelihood"
    else:
        per_log = span.log and not isinstance(distribution, Discrete)
        y = heights(distribution, values, per_log=per_log)
        height = _HEADROOM * _top(distribution, y, per_log=per_log)
        y_name = "Probability per unit of log" if per_log else _height_name(distribution)
    ax.set_ylabel(ax.get_ylabel() or y_name)
    write = rounding(interval)
    ends = f"{write(interval.low)} to {write(interval.high)}"
    name = style.label or ("Likelihood" if log_likelihood else f"{write(write.median)} ({ends})")
    look: dict[str, Any] = {"color": style.color, "ds": "steps-post" if steps else "default"}
    look |= _DOTS if sparse else {}
    line = (x, y) if marked or sparse or log_likelihood else _grounded(distribution, span, x, y)
    ax.plot(*line, label=None if marked and not log_likelihood else name, **look)
    if log_likelihood:
        return height
    inside = (values >= interval.low) & (values <= interval.high)
    name = textwrap.fill(f"{percent(interval.prob)} interval: {ends}", _LEGEND_WIDTH)
    shade: dict[str, Any] = {"color": style.color, "label": name if marked else None}
    if sparse:
        ax.vlines(x[inside], 0, y[inside], alpha=0.35, linewidth=6, **shade)
    else:
        shade["step"] = "post" if steps else None
        ax.fill_between(x[inside], y[inside], alpha=0.2, linewidth=0, **shade)
    if marked:
        _mark_estimates(curve, ax, span)
    return height


def _mark_estimates(curve: Curve, ax: Axes, span: Span) -> None:
    distribution, write = curve.interval.distribution, rounding(curve.interval)
    marks = [("Median", distribution.median(), ORANGE, "-")]
    if found := separate_peaks(distribution):
        marks += [
            (f"Part with {each.probability:.0%}, median", each.median, GREY, ":") for each in found
        ]
    elif curve.style.kind != "cdf":
        marks.append(("Mean", distribution.mean(), GREEN, "--"))
        marks.append(("Most probable", curve.distribution.mode(), GREY, ":"))
    for name, value, colour, dashes in marks:
        look: dict[str, Any] = {"color": colour, "ls": dashes, "label": f"{name}: {write(value)}"}
        if span.first <= value <= span.last:
            ax.axvline(span.place(value).item(), **look)


def draw_together(
    named: Mapping[str, Distribution],
    ax: Axes,
    span: Span,
    quantity: str,
    style: Style | None = None,
) -> None:
    """Draw named distributions, which may be improper, on linear or log-log axes.

    With a `style`, the last is the user's result, and the others are grey for comparison.
    """
    tops = []
    for position, (name, distribution) in enumerate(named.items()):
        name = textwrap.fill(figures.plain(name), _LEGEND_WIDTH)
        if style is None:
            look: dict[str, Any] = {"color": figures.unused_colour(ax), "ls": _DASHES[position % 4]}
        elif position < len(named) - 1:
            look = {"color": GREY, "ls": "--"}
        else:
            look, name = {"color": style.color}, style.label or name
        values = points(distribution, span)
        x, y = span.place(values), heights(distribution, values)
        if _is_sparse(distribution, x):
            look |= _DOTS
        elif style and position == len(named) - 1:
            x, y = _grounded(distribution, span, x, y)
        ax.plot(x, y, label=name, **look)
        tops.append(float(y.max(initial=0.0)) if span.log else _top(distribution, y))
    if span.log:
        ax.set(xscale="log", yscale="log")
        floor = 1e-3 * min(filter(None, tops), default=1.0) * span.first / span.last
        ax.set_ylim(max(ax.get_ylim()[0], floor), 3 * max(tops))
    else:
        # A power law's first few values would flatten every other curve.
        ax.set_ylim(0, 1.2 * min(max(tops), max(tops[-1], 4 * sorted(tops)[-2:][0])) or None)
    ax.set_ylabel(_height_name(distribution))
    _finish(ax, span, (style or Style()).quantity(quantity))


def _grounded(
    distribution: Distribution, span: Span, x: Floats, y: Floats
) -> tuple[Floats, Floats]:
    """Show the drop to zero below the least possible value, if the span begins before it."""
    if span.first >= distribution.support()[0] or not x.size:
        return x, y
    return np.r_[span.place(span.first), x[0], x], np.r_[0, 0, y]


def _is_sparse(distribution: Distribution, x: NDArray[Any]) -> bool:
    return isinstance(distribution, DiscreteDistribution) and x.size <= _FEW


def _height_name(distribution: Distribution) -> str:
    return "Probability" if isinstance(distribution, DiscreteDistribution) else "Density"


def _finish(ax: Axes, span: Span, quantity: str) -> None:
    ax.set_xlabel(f"{quantity}, above {number(span.origin)}" if span.origin else quantity)
    figures.label_numbers(ax.xaxis)
    figures.add_legend(ax)
