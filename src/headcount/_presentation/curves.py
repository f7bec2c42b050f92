"""Pictures of any distribution: its density, its CDF, and several side by side."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from headcount._common.arrays import Floats
from headcount._common.wording import number, percent
from headcount._distributions.base import DiscreteDistribution, Distribution, Interval
from headcount._distributions.continuous import ContinuousDistribution
from headcount._distributions.counts import CountDistribution
from headcount._distributions.discrete import Discrete
from headcount._presentation.figures import BLUE, COLOURS, GREEN, GREY, ORANGE, label_numbers, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_POINTS = 400
_FEW = 60
"""Up to this many values are drawn one by one rather than as a curve."""
_SQUEEZED = 40
"""On a linear axis this many times longer than the way to the median, the body cannot be seen."""


def readable_range(distribution: Distribution, interval: Interval) -> tuple[float, float, bool]:
    """Return the ends of an axis that shows the interval and the body, and whether it is log."""
    low, high = interval
    first, last = distribution.ppf(0.0005), distribution.ppf(0.9995)
    margin = 0.6 * (high - low) or last - first
    first, last = max(min(first, low), low - margin), min(max(last, high), high + margin)
    return first, last, first > 0 and _SQUEEZED * (distribution.median() - first + 1) < last - first


def draw_density(distribution: Distribution, ax: Axes, interval: Interval, label: str) -> None:
    """Draw the probabilities, with the interval shaded and the three estimates marked."""
    first, last, log = readable_range(distribution, interval)
    x = _points(distribution, first, last, log, *interval, distribution.mode())
    inside = (x >= interval.low) & (x <= interval.high)
    x, y = x.astype(float), _heights(distribution, x)
    name = f"{percent(interval.prob)} interval: {number(interval.low)} to {number(interval.high)}"
    if _is_sparse(distribution, x):
        ax.vlines(x[inside], 0, y[inside], color=BLUE, alpha=0.4, linewidth=4, label=name)
        ax.plot(x, y, "o", color=BLUE, markersize=4)
    else:
        ax.plot(x, y, color=BLUE)
        ax.fill_between(x[inside], y[inside], color=BLUE, alpha=0.2, linewidth=0, label=name)
    for name, value, colour, style in (
        ("Median", distribution.median(), ORANGE, "-"),
        ("Mean", distribution.mean(), GREEN, "--"),
        ("Most probable", distribution.mode(), GREY, ":"),
    ):
        line: dict[str, Any] = {
            "color": colour,
            "linestyle": style,
            "label": f"{name}: {number(value)}",
        }
        if first <= value <= last:
            ax.axvline(float(value), **line)
        else:
            ax.plot([], [], **line)
    ax.set_ylim(0, 1.35 * y.max())
    _finish(ax, label, _height_name(distribution), log)


def draw_cdf(distribution: Distribution, ax: Axes, interval: Interval, label: str) -> None:
    """Draw the cumulative probability, with the interval shaded."""
    first, last, log = readable_range(distribution, interval)
    x = _points(distribution, first, last, log, *interval)
    style = "steps-post" if isinstance(distribution, DiscreteDistribution) else "default"
    ax.plot(x.astype(float), distribution.cdf(x), color=BLUE, drawstyle=style)
    name = f"{percent(interval.prob)} interval"
    ax.axvspan(*map(float, interval), color=BLUE, alpha=0.15, linewidth=0, label=name)
    ax.axvline(float(distribution.median()), color=ORANGE, label="Median")
    ax.set_ylim(0, 1.02)
    _finish(ax, label, "Probability of this or less", log)


def draw_together(
    curves: Mapping[str, Distribution], ax: Axes, first: float, last: float, log: bool, label: str
) -> None:
    """Draw named distributions from `first` to `last`, on linear or log-log axes."""
    styles = zip(itertools.cycle(COLOURS), itertools.cycle(("-", "--", "-.", ":")))
    top = 0.0
    for (name, distribution), (colour, style) in zip(curves.items(), styles, strict=False):
        low, high = distribution.support()
        x = _points(distribution, max(first, low), min(last, high), log)
        x, y = x.astype(float), _heights(distribution, x)
        ax.plot(
            x, y, "o" if _is_sparse(distribution, x) else style, color=colour, label=plain(name)
        )
        top = max(top, y.max(initial=0.0))
    if log:
        ax.set_yscale("log")
        ax.set_ylim(max(ax.get_ylim()[0], top * 1e-3 * (first / last) ** 2), 3 * top)
    else:
        ax.set_ylim(bottom=0)
    _finish(ax, label, _height_name(distribution), log)


def _points(
    distribution: Distribution, first: Any, last: Any, log: bool, *marks: Any
) -> NDArray[Any]:
    """Return possible values that trace the curve from `first` to `last`, and the `marks`."""
    if first > last:
        return np.empty(0)
    x = (np.geomspace if log else np.linspace)(float(first), float(last), _POINTS)
    if isinstance(distribution, Discrete):
        x = distribution.values
    elif isinstance(distribution, CountDistribution):
        x = x.round()
    elif isinstance(distribution, DiscreteDistribution):
        x = distribution.ppf(distribution.cdf(x))
    x = np.union1d(x.astype(float), np.array([first, last, *marks], dtype=float))
    x = x[(x >= float(first)) & (x <= float(last))]
    return (
        x[np.isfinite(_log_heights(distribution, x))] if isinstance(distribution, Discrete) else x
    )


def _log_heights(distribution: Distribution, x: NDArray[Any]) -> Any:
    if isinstance(distribution, CountDistribution) and not distribution.proper:
        # Without a total there is only a shape; scale it as if the range drawn were all.
        logs = distribution.log_shape(distribution.lower, x - distribution.lower)
        return logs - np.log(np.trapezoid(np.exp(logs), x))
    if isinstance(distribution, DiscreteDistribution):
        return distribution.logpmf(x)
    assert isinstance(distribution, ContinuousDistribution)
    return distribution.logpdf(x)


def _heights(distribution: Distribution, x: NDArray[Any]) -> Floats:
    """Return the probability or density, with a pole cut down to the highest finite point."""
    y: Floats = np.exp(_log_heights(distribution, x))
    return y.clip(max=y[np.isfinite(y)].max(initial=0.0))


def _is_sparse(distribution: Distribution, x: Floats) -> bool:
    return isinstance(distribution, DiscreteDistribution) and x.size <= _FEW


def _height_name(distribution: Distribution) -> str:
    return "Probability" if isinstance(distribution, DiscreteDistribution) else "Density"


def _finish(ax: Axes, x_name: str, y_name: str, log: bool) -> None:
    ax.set(xlabel=plain(x_name), ylabel=y_name, xscale="log" if log else "linear")
    label_numbers(ax.xaxis)
    ax.legend(framealpha=0.9, edgecolor="none")
