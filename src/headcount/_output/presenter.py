"""The services behind the methods of every result."""

from dataclasses import replace
from typing import Any

from headcount._core.errors import InputError, probability
from headcount._core.presentation import load_explanations
from headcount._core.results import FilePath, Result, Table
from headcount._distributions.base import Distribution
from headcount._output import explanation, figures
from headcount._output.answer import Answer, draw, explain
from headcount._output.figures import Axes, ColorType, Style, plain
from headcount._output.handover import write_files
from headcount._output.strict_json import as_dict
from headcount._output.text import as_html, as_text

__all__ = ["answer", "explanation", "html", "plot", "report", "summary", "to_dict", "write"]


def answer(
    result: Result | Answer, prob: float, unit: str | None = None, title: str | None = None
) -> Answer:
    """Put any result into words, numbers and pictures, with the user's unit and title."""
    if not isinstance(result, Answer):
        load_explanations(result)
        result = replace(explain(result, probability(prob)), result=result)
    return replace(result, unit=_text(unit, "unit"), title=_text(title, "title"))


def summary(result: Result, prob: float, unit: str | None, title: str | None, verbose: bool) -> str:
    """Return the answer as plain lines."""
    return as_text(answer(result, prob, unit, title), most_rows=40, verbose=verbose)


def to_dict(result: Result, prob: float, unit: str | None, title: str | None) -> dict[str, Any]:
    """Return the answer for programs."""
    return as_dict(answer(result, prob, unit, title))


def html(result: Result) -> str:
    """Return the answer for a notebook."""
    return as_html(answer(result, 0.9), "fragment")


def plot(
    result: Result,
    ax: Axes | None,
    label: str | None,
    color: ColorType | None,
    title: str | None,
    unit: str | None,
    xlabel: str | None,
    **settings: Any,
) -> Axes:
    """Draw the main picture, or the one that the `settings` of a `Style` name."""
    from matplotlib.colors import is_color_like

    if ax is not None and not hasattr(ax, "figure"):
        raise InputError(f"ax is {ax!r}. Give Matplotlib axes, or name an option: kind='cdf'.")
    if color is not None and not is_color_like(color):
        raise InputError(f"color is {color!r}, which is no colour. Give one like 'red' or 'C1'.")
    load_explanations(result)
    style = Style(**settings)
    if style.kind is not None and not isinstance(result, Distribution):
        raise InputError(f"kind is {style.kind!r}, but this result has one picture. Leave it out.")
    axis = figures.axis_name(_text(unit, "unit")) if xlabel is None else plain(xlabel)
    label = None if label is None else plain(label)
    prob, title = probability(style.prob), _text(title, "title")
    ax = figures.new_axes() if ax is None else ax
    color = figures.unused_colour(ax) if color is None else color
    draw(result, ax, replace(style, prob=prob, label=label, color=color, axis=axis))
    if label and not ax.get_legend():
        figures.add_legend(ax)
    if title:
        figures.add_title(ax, title)
    figures.choose_fonts(ax.figure)
    return ax


def report(
    result: Result, path: FilePath, prob: float, unit: str | None, title: str | None
) -> None:
    """Write the answer as a page."""
    write_files(answer(result, prob, unit, title), {"report": path})


def write(table: Table, path: FilePath) -> None:
    """Write the rows in the format that the ending of `path` names."""
    write_files(Answer("", table=table), {"output": path})


def _text(given: object, name: str) -> str:
    if not isinstance(given, str | None):
        raise InputError(f"{name} is {given!r}, which is not text. Give it in quotes.")
    return (given or "").strip()
