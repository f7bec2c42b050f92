"""The services behind the methods of every result."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from headcount._core.errors import InputError, probability
from headcount._core.results import FilePath, Result
from headcount._output.answer import Answer, draw, explain, load_explanations
from headcount._output.figures import new_axes
from headcount._output.report import as_fragment, write_report
from headcount._output.tables import write
from headcount._output.text import as_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

__all__ = ["answer", "html", "plot", "report", "summary", "write"]


def answer(result: Result, prob: float) -> Answer:
    """Put any result into words, numbers and pictures."""
    load_explanations(result)
    return explain(result, probability(prob))


def summary(result: Result, prob: float) -> str:
    """Return the answer as plain lines."""
    return as_text(answer(result, prob), most_rows=40)


def html(result: Result) -> str:
    """Return the answer for a notebook."""
    return as_fragment(answer(result, 0.9))


def plot(result: Result, ax: Axes | None, **options: Any) -> Axes:
    """Draw the main picture."""
    if ax is not None and not hasattr(ax, "figure"):
        raise InputError(f"ax is {ax!r}. Give Matplotlib axes, or name an option: kind='cdf'.")
    load_explanations(result)
    ax = new_axes() if ax is None else ax
    draw(result, ax, **options)
    return ax


def report(result: Result, path: FilePath, prob: float) -> None:
    """Write the answer as a page."""
    write_report(answer(result, prob), path)
