"""Pictures of distributions: density, CDF or likelihood, alone or several on one axes."""

from __future__ import annotations

import itertools
import textwrap
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats
from headcount._core.wording import number, percent
from headcount._distributions.base import DiscreteDistribution, Distribution, Interval
from headcount._distributions.discrete import Discrete
from headcount._output import curves
from headcount._output.curves import Span
from headcount._output.figures import (
    COLOURS,
    GREEN,
    GREY,
    ORANGE,
    Style,
    add_legend,
    label_numbers,
    plain,
)
from headcount._output.headline import rounding

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

_LEGEND_WIDTH = 44
_HEADROOM = 1.35


class Curve(NamedTuple):
    """A distribution as it is to be drawn: its CDF if `style.kind` says so, or else its density."""

    distribution: Distribution
    interval: Interval
    style: Style
    log_likelihood: Callable[[NDArray[Any]], Floats] | None = None
    """A function to draw over the same values, in place of the density."""


_CURVE_OF: WeakKeyDictionary[Artist, Curve] = WeakKeyDictionary()
"""What each artist shows. Curves on one axes share a scale, so a new one redraws the others."""


def draw_curve(curve: Curve, ax: Axes, quantity: str) -> None:
    """Add a curve to the axes. If it is alone and has no label, its estimates are marked."""
    earlier = {artist: _CURVE_OF[artist] for artist in ax.get_children() if artist in _CURVE_OF}
    for artist in earlier:
        artist.remove()
    every = [*{id(each): each for each in earlier.values()}.values(), curve]
    spans = [curves.readable_span(each.distribution, each.interval) for each in every]
    first, last = min(each.first for each in spans), max(each.last for each in spans)
    log = any(each.log for each in spans) or last > 10 * min(each.last for each in spans)
    span = Span(first, last, first > 0 and (log if curve.style.log is None else curve.style.log))
    ax.relim()
    ax.set_xscale("log" if span.log else "linear")
    tops = []
    for each in every:
        before = set(ax.get_children())
        tops.append(_trace(each, ax, span, marked=len(every) == 1 and not each.style.label))
        _CURVE_OF.update(dict.fromkeys(set(ax.get_children()) - before, each))
    ax.set_ylim(0, max(tops) or None)
    _finish(ax, span, curve.style.quantity(quantity), _height_name(curve, span))


def _trace(curve: Curve, ax: Axes, span: Span, *, marked: bool) -> float:
    """Draw one curve with its interval shaded, and return the height that it needs."""
    distribution, interval, style, log_likelihood = curve
    values = curves.points(distribution, span, *interval, distribution.mode())
    x, per_log = span.place(values), _is_per_log(curve, span)
    sparse, steps = curves.is_sparse(distribution, x), False
    if style.kind == "cdf":
        y, height = distribution.cdf(values), 1.02
        sparse, steps = False, isinstance(distribution, DiscreteDistribution)
    elif log_likelihood:
        logs = log_likelihood(values)
        y, height = np.exp(logs - logs.max()), _HEADROOM
    else:
        y = curves.heights(distribution, values, per_log=per_log)
        height = _HEADROOM * curves.top(distribution, y, per_log=per_log)
    write = rounding(interval)
    ends = f"{write(interval.low)} to {write(interval.high)}"
    name = style.label or ("Likelihood" if log_likelihood else f"{write(write.median)} ({ends})")
    look: dict[str, Any] = {"marker": "o", "markersize": 4, "linestyle": ""} if sparse else {}
    look |= {"drawstyle": "steps-post" if steps else "default", "color": style.color}
    ax.plot(x, y, label=None if marked and not log_likelihood else name, **look)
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
    distribution, write = curve.distribution, rounding(curve.interval)
    marks = [("Median", distribution.median(), ORANGE, "-")]
    if found := curves.separate_peaks(distribution):
        marks += [(f"Peak with {each.probability:.0%}", each.median, GREY, ":") for each in found]
    elif curve.style.kind != "cdf":
        marks.append(("Mean", distribution.mean(), GREEN, "--"))
        marks.append(("Most probable", distribution.mode(), GREY, ":"))
    for name, value, colour, dashes in marks:
        look: dict[str, Any] = {"color": colour, "ls": dashes, "label": f"{name}: {write(value)}"}
        if span.first <= value <= span.last:
            ax.axvline(span.place(value).item(), **look)


def draw_together(named: Mapping[str, Distribution], ax: Axes, span: Span, quantity: str) -> None:
    """Draw named distributions, which may be improper, on linear or log-log axes."""
    looks = zip(itertools.cycle(COLOURS), itertools.cycle(("-", "--", "-.", ":")))
    tops = []
    for (name, distribution), (colour, dashes) in zip(named.items(), looks, strict=False):
        values = curves.points(distribution, span)
        x, y = span.place(values), curves.heights(distribution, values)
        dashes = "o" if curves.is_sparse(distribution, x) else dashes
        ax.plot(x, y, dashes, color=colour, label=textwrap.fill(plain(name), _LEGEND_WIDTH))
        tops.append(float(y.max(initial=0.0)) if span.log else curves.top(distribution, y))
    if span.log:
        ax.set(xscale="log", yscale="log")
        floor = 1e-3 * min(filter(None, tops), default=1.0) * span.first / span.last
        ax.set_ylim(max(ax.get_ylim()[0], floor), 3 * max(tops))
    else:
        # A power law's first few values would flatten every other curve.
        ax.set_ylim(0, 1.2 * min(max(tops), max(tops[-1], 4 * sorted(tops)[-2:][0])) or None)
    _finish(ax, span, quantity, _probability_name(distribution))


def _is_per_log(curve: Curve, span: Span) -> bool:
    return span.log and not isinstance(curve.distribution, Discrete)


def _probability_name(distribution: Distribution) -> str:
    return "Probability" if isinstance(distribution, DiscreteDistribution) else "Density"


def _height_name(curve: Curve, span: Span) -> str:
    if curve.style.kind == "cdf":
        return "Probability of this or less"
    if curve.log_likelihood:
        return "Relative likelihood"
    if _is_per_log(curve, span):
        return "Probability per unit of natural log"
    return _probability_name(curve.distribution)


def _finish(ax: Axes, span: Span, x_name: str, y_name: str) -> None:
    x_name += f", above {number(span.origin)}" if span.origin else ""
    ax.set(xlabel=x_name, ylabel=y_name)
    label_numbers(ax.xaxis)
    add_legend(ax)
