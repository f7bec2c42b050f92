"""The services behind the methods of every result."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from headcount._core.errors import InputError, probability
from headcount._core.results import FilePath, Result
from headcount._distributions.base import Distribution
from headcount._output.answer import Answer, draw, explain, load_explanations
from headcount._output.figures import (
    Style,
    add_legend,
    add_title,
    axis_name,
    new_axes,
    plain,
    unused_colour,
)
from headcount._output.report import as_fragment, write_report
from headcount._output.tables import write
from headcount._output.text import as_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.typing import ColorType

__all__ = ["Style", "answer", "html", "plot", "report", "summary", "write"]


def answer(
    result: Result | Answer, prob: float, unit: str | None = None, title: str | None = None
) -> Answer:
    """Put any result into words, numbers and pictures, with the user's unit and title."""
    if not isinstance(result, Answer):
        load_explanations(result)
        result = explain(result, probability(prob))
    return replace(result, unit=_text(unit, "unit"), title=_text(title, "title"))


def summary(result: Result, prob: float, unit: str | None, title: str | None) -> str:
    """Return the answer as plain lines."""
    return as_text(answer(result, prob, unit, title), most_rows=40)


def html(result: Result) -> str:
    """Return the answer for a notebook."""
    return as_fragment(answer(result, 0.9))


def plot(
    result: Result,
    ax: Axes | None,
    style: Style,
    color: ColorType | None,
    title: str | None,
    unit: str | None,
) -> Axes:
    """Draw the main picture, or the one that `style` names. Its texts are still as typed."""
    from matplotlib.colors import is_color_like

    if ax is not None and not hasattr(ax, "figure"):
        raise InputError(f"ax is {ax!r}. Give Matplotlib axes, or name an option: kind='cdf'.")
    if color is not None and not is_color_like(color):
        raise InputError(f"color is {color!r}, which is no colour. Give one like 'red' or 'C1'.")
    load_explanations(result)
    if style.kind is not None and not isinstance(result, Distribution):
        raise InputError(f"kind is {style.kind!r}, but this result has one picture. Leave it out.")
    axis = axis_name(_text(unit, "unit")) if style.axis is None else plain(style.axis)
    label = None if style.label is None else plain(style.label)
    prob, title = probability(style.prob), _text(title, "title")
    ax = new_axes() if ax is None else ax
    color = unused_colour(ax) if color is None else color
    draw(result, ax, replace(style, prob=prob, label=label, color=color, axis=axis))
    if label and not ax.get_legend():
        add_legend(ax)
    if title:
        add_title(ax, title)
    return ax


def report(
    result: Result, path: FilePath, prob: float, unit: str | None, title: str | None
) -> None:
    """Write the answer as a page."""
    write_report(answer(result, prob, unit, title), path)


def _text(given: object, name: str) -> str:
    if not isinstance(given, str | None):
        raise InputError(f"{name} is {given!r}, which is not text. Give it in quotes.")
    return (given or "").strip()
