"""Pictures of any distribution: its density, its CDF, and several side by side."""

from __future__ import annotations

import itertools
import math
import textwrap
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats
from headcount._core.errors import InputError
from headcount._core.wording import number, percent
from headcount._distributions.base import DiscreteDistribution, Distribution, Interval
from headcount._distributions.continuous import ContinuousDistribution
from headcount._distributions.counts import CountDistribution
from headcount._distributions.discrete import Discrete
from headcount._output.figures import BLUE, COLOURS, GREEN, GREY, ORANGE, label_numbers, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_POINTS = 400
_FEW = 60
"""Up to this many values are drawn one by one rather than as a curve."""
_SQUEEZED = 40
"""On a linear axis this many times longer than the way to the median, the body cannot be seen."""
_LOG_TALLEST = 100.0
_LEGEND_WIDTH = 44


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


def readable_span(distribution: Distribution, interval: Interval) -> Span:
    """Return a span that shows the interval and the body, however heavy the tails are."""
    low, high = interval
    if not math.isfinite(high - low):
        raise InputError("The interval is infinite, so it cannot be drawn. Give a smaller prob.")
    first, last = distribution.ppf(0.0005), distribution.ppf(0.9995)
    margin = type(high)(0.6 * (high - low)) or last - first
    first, last = max(min(first, low), low - margin), min(max(last, high), high + margin)
    body = distribution.median() - first + isinstance(first, int)
    return Span(first, last, log=first > 0 and _SQUEEZED * body < last - first)


def draw_density(distribution: Distribution, ax: Axes, interval: Interval, label: str) -> None:
    """Draw the probabilities, with the interval shaded and the three estimates marked."""
    span, mode = readable_span(distribution, interval), distribution.mode()
    values = _points(distribution, span, *interval, mode)
    inside = (values >= interval.low) & (values <= interval.high)
    x, y = span.place(values), _heights(distribution, values)
    name = f"{percent(interval.prob)} interval: {number(interval.low)} to {number(interval.high)}"
    shading: dict[str, Any] = {"color": BLUE, "label": textwrap.fill(name, _LEGEND_WIDTH)}
    if _is_sparse(distribution, x):
        ax.vlines(x[inside], 0, y[inside], alpha=0.35, linewidth=6, **shading)
        ax.plot(x, y, "o", color=BLUE, markersize=4)
    else:
        ax.plot(x, y, color=BLUE)
        ax.fill_between(x[inside], y[inside], alpha=0.2, linewidth=0, **shading)
    for name, value, colour, style in (
        ("Median", distribution.median(), ORANGE, "-"),
        ("Mean", distribution.mean(), GREEN, "--"),
        ("Most probable", mode, GREY, ":"),
    ):
        line: dict[str, Any] = {"color": colour, "ls": style, "label": f"{name}: {number(value)}"}
        if span.first <= value <= span.last:
            ax.axvline(span.place(value).item(), **line)
        else:
            ax.plot([], [], **line)
    ax.set_ylim(0, 1.35 * _top(distribution, y) or None)
    _finish(ax, span, label, _height_name(distribution))


def draw_cdf(distribution: Distribution, ax: Axes, interval: Interval, label: str) -> None:
    """Draw the cumulative probability, with the interval shaded."""
    span = readable_span(distribution, interval)
    values = _points(distribution, span, *interval)
    style = "steps-post" if isinstance(distribution, DiscreteDistribution) else "default"
    ax.plot(span.place(values), distribution.cdf(values), color=BLUE, drawstyle=style)
    name = f"{percent(interval.prob)} interval"
    ax.axvspan(*map(span.place, interval), color=BLUE, alpha=0.15, linewidth=0, label=name)
    ax.axvline(span.place(distribution.median()).item(), color=ORANGE, label="Median")
    ax.set_ylim(0, 1.02)
    _finish(ax, span, label, "Probability of this or less")


def draw_together(curves: Mapping[str, Distribution], ax: Axes, span: Span, label: str) -> None:
    """Draw named distributions on linear or log-log axes."""
    styles = zip(itertools.cycle(COLOURS), itertools.cycle(("-", "--", "-.", ":")))
    peaks = []
    for (name, distribution), (colour, style) in zip(curves.items(), styles, strict=False):
        low, high = distribution.support()
        values = _points(distribution, Span(max(span.first, low), min(span.last, high), span.log))
        x, y = span.place(values), _heights(distribution, values)
        style = "o" if _is_sparse(distribution, x) else style
        ax.plot(x, y, style, color=colour, label=textwrap.fill(plain(name), _LEGEND_WIDTH))
        peaks.append(_top(distribution, y))
    if span.log:
        ax.set_yscale("log")
        floor = 1e-3 * min(filter(None, peaks), default=1.0) * span.first / span.last
        ax.set_ylim(max(ax.get_ylim()[0], floor), 3 * max(peaks))
    else:
        # A power law's first few values would flatten every other curve.
        ax.set_ylim(0, 1.2 * min(max(peaks), max(peaks[-1], 4 * sorted(peaks)[-2:][0])) or None)
    _finish(ax, span, label, _height_name(distribution))


def _points(distribution: Distribution, span: Span, *marks: float) -> NDArray[Any]:
    """Return possible values that trace the curve along the span, and the `marks`."""
    if span.first > span.last:
        return np.empty(0)
    spread = np.geomspace if span.log else np.linspace
    x = spread(span.place(span.first), span.place(span.last), _POINTS)
    if isinstance(distribution, Discrete):
        x = distribution.values
    elif isinstance(distribution, CountDistribution):
        x = np.array([span.origin + round(place) for place in x.tolist()], dtype=object)
    elif isinstance(distribution, DiscreteDistribution):
        x = distribution.ppf(distribution.cdf(span.origin + x))
    else:
        x += span.origin
    x = np.union1d(x, np.array(marks, dtype=x.dtype))
    within: NDArray[Any] = x[(x >= span.first) & (x <= span.last)]
    return within


def _log_heights(distribution: Distribution, x: NDArray[Any]) -> Any:
    if isinstance(distribution, CountDistribution) and not distribution.proper:
        # Without a total there is only a shape; scale it as if the range drawn were all.
        offsets = (x - distribution.lower).astype(float)
        logs = distribution.log_shape(distribution.lower, offsets)
        return logs - np.log(np.trapezoid(np.exp(logs), offsets) or 1.0)
    if isinstance(distribution, DiscreteDistribution):
        return distribution.logpmf(x)
    assert isinstance(distribution, ContinuousDistribution)
    return distribution.logpdf(x)


def _heights(distribution: Distribution, x: NDArray[Any]) -> Floats:
    """Return the probability or density, with a pole cut down to a height that can be drawn."""
    logs = np.minimum(_log_heights(distribution, x), _LOG_TALLEST)
    y: Floats = np.exp(logs)
    return y


def _top(distribution: Distribution, y: Floats) -> float:
    """Return the height to show, which a density's pole must not set."""
    if isinstance(distribution, DiscreteDistribution):
        return float(y.max(initial=0.0))
    body = _heights(distribution, distribution.ppf(np.linspace(0.1, 0.9, 9)))
    return float(min(y.max(initial=0.0), 4 * body.max()))


def _is_sparse(distribution: Distribution, x: Floats) -> bool:
    return isinstance(distribution, DiscreteDistribution) and x.size <= _FEW


def _height_name(distribution: Distribution) -> str:
    return "Probability" if isinstance(distribution, DiscreteDistribution) else "Density"


def _finish(ax: Axes, span: Span, x_name: str, y_name: str) -> None:
    x_name += f", above {number(span.origin)}" if span.origin else ""
    ax.set(xlabel=plain(x_name), ylabel=y_name, xscale="log" if span.log else "linear")
    label_numbers(ax.xaxis)
    ax.legend(framealpha=0.9, edgecolor="none").set_in_layout(False)
