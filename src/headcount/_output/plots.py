"""Pictures of distributions: density, CDF or likelihood, alone or several on one axes."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats
from headcount._core.wording import number, percent
from headcount._distributions.base import DiscreteDistribution, Distribution, Interval
from headcount._distributions.discrete import Discrete
from headcount._output import curves
from headcount._output.curves import Span
from headcount._output.figures import (
    GREEN,
    GREY,
    ORANGE,
    Style,
    add_legend,
    label_numbers,
    plain,
    unused_colour,
)
from headcount._output.headline import rounding

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LEGEND_WIDTH = 44
_SHOWN = 0.96
_HEADROOM = 1.5
"""The legend must fit above a peak, wherever that lies."""
_DASHES = "-", "--", "-.", ":"
_DOTS: dict[str, Any] = {"marker": "o", "markersize": 4, "ls": ""}


class Curve(NamedTuple):
    """A distribution as it is to be drawn: its CDF if `style.kind` says so, or else its density."""

    distribution: Distribution
    interval: Interval
    style: Style
    log_likelihood: Callable[[NDArray[Any]], Floats] | None = None
    """A function to draw over the same values, in place of the density."""


def draw_curve(curve: Curve, ax: Axes, quantity: str) -> None:
    """Add a curve to the axes. If it is alone and has no label, its estimates are marked."""
    if (
        curve.style.kind != "cdf"
        and not curve.log_likelihood
        and curves.is_ragged(curve.distribution)
    ):
        curve = curve._replace(distribution=curves.binned(curve.distribution))
    # Curves on one axes share a scale, so each artist notes its own for a new one to redraw.
    earlier = {each: vars(each)["curve"] for each in ax.get_children() if "curve" in vars(each)}
    for artist in earlier:
        artist.remove()
    every = [*{id(each): each for each in earlier.values()}.values(), curve]
    spans = [curves.readable_span(each.distribution, each.interval) for each in every]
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
    marked, height = len(every) == 1 and not curve.style.label, 0.0
    for each in every:
        before = set(ax.get_children())
        height = max(height, _trace(each, ax, span, height, marked=marked))
        for artist in set(ax.get_children()) - before:
            vars(artist)["curve"] = each
    ax.set_ylim(0, height or None)
    _finish(ax, span, curve.style.quantity(quantity), _height_name(every[0], span))


def _trace(curve: Curve, ax: Axes, span: Span, height: float, *, marked: bool) -> float:
    """Draw one curve, given the `height` that the others need, and return what it needs."""
    distribution, interval, style, log_likelihood = curve
    values = curves.points(distribution, span, *interval, distribution.mode())
    x, per_log = span.place(values), _is_per_log(curve, span)
    sparse, steps = curves.is_sparse(distribution, x), False
    if style.kind == "cdf":
        y, height = distribution.cdf(values), 1.02
        sparse, steps = False, isinstance(distribution, DiscreteDistribution)
    elif log_likelihood:
        logs = log_likelihood(values)
        height = height or _HEADROOM
        y = np.exp(logs - logs.max()) * height / _HEADROOM
    else:
        y = curves.heights(distribution, values, per_log=per_log)
        height = _HEADROOM * curves.top(distribution, y, per_log=per_log)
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
    if found := curves.separate_peaks(distribution):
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
        name = textwrap.fill(plain(name), _LEGEND_WIDTH)
        if style is None:
            look: dict[str, Any] = {"color": unused_colour(ax), "ls": _DASHES[position % 4]}
        elif position < len(named) - 1:
            look = {"color": GREY, "ls": "--"}
        else:
            look, name = {"color": style.color}, style.label or name
        values = curves.points(distribution, span)
        x, y = span.place(values), curves.heights(distribution, values)
        if curves.is_sparse(distribution, x):
            look |= _DOTS
        elif style and position == len(named) - 1:
            x, y = _grounded(distribution, span, x, y)
        ax.plot(x, y, label=name, **look)
        tops.append(float(y.max(initial=0.0)) if span.log else curves.top(distribution, y))
    if span.log:
        ax.set(xscale="log", yscale="log")
        floor = 1e-3 * min(filter(None, tops), default=1.0) * span.first / span.last
        ax.set_ylim(max(ax.get_ylim()[0], floor), 3 * max(tops))
    else:
        # A power law's first few values would flatten every other curve.
        ax.set_ylim(0, 1.2 * min(max(tops), max(tops[-1], 4 * sorted(tops)[-2:][0])) or None)
    _finish(ax, span, (style or Style()).quantity(quantity), _probability_name(distribution))


def _grounded(
    distribution: Distribution, span: Span, x: Floats, y: Floats
) -> tuple[Floats, Floats]:
    """Show the drop to zero below the least possible value, if the span begins before it."""
    if span.first >= distribution.support()[0] or not x.size:
        return x, y
    return np.r_[span.place(span.first), x[0], x], np.r_[0, 0, y]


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
        return "Probability per unit of log"
    return _probability_name(curve.distribution)


def _finish(ax: Axes, span: Span, x_name: str, y_name: str) -> None:
    x_name += f", above {number(span.origin)}" if span.origin else ""
    ax.set(xlabel=x_name, ylabel=y_name)
    label_numbers(ax.xaxis)
    add_legend(ax)
