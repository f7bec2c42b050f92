"""The rows of a table with their intervals: by name, or by rank if they are many."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats, Ints
from headcount._core.errors import InputError
from headcount._core.results import Table
from headcount._core.wording import counted, percent
from headcount._output.figures import Axes, Style, label_numbers, plain

Labels = Mapping[str, NDArray[Any]]

# As many names as fit beside an axis, and as many intervals as can be told apart along one.
_MOST_NAMED = 24
_MOST_DRAWN = 300
_LONGEST_NAME = 28
# Counts that range more widely than this are drawn on a logarithmic axis.
_WIDE_RANGE = 20


def estimated_rows(table: Table) -> Ints:
    """Return the rows that have an estimate to draw."""
    rows = np.flatnonzero(~np.ma.getmaskarray(table["median"]))
    if not rows.size:
        raise InputError("No group has an estimate to draw. The table's notes say why.")
    return rows


def draw_rows(
    table: Table,
    labels: Labels,
    prob: float,
    ax: Axes,
    style: Style,
    quantity: str,
) -> None:
    """Draw the columns median, low and high: by name, or by rank if the rows are many."""
    rows = estimated_rows(table)
    if len(rows) <= _MOST_NAMED:
        cells = zip(*(column[rows].tolist() for column in labels.values()), strict=True)
        draw_named(table, rows, list(map(label_text, cells)), ax, style, quantity)
        ax.set_ylabel(plain(", ".join(labels)))
    else:
        ranks = evenly_spread(len(rows))
        rows = rows[np.argsort(table["median"][rows], kind="stable")][ranks]
        draw_upright(table, rows, ranks + 1, ax, style, quantity)
        ax.set_xlabel("Groups, from lowest to highest")
        label_numbers(ax.xaxis)
    describe_rows(ax, len(rows), len(table), prob)


def describe_rows(ax: Axes, drawn: int, groups: int, prob: float, noun: str = "group") -> None:
    """Say above the picture what it shows, and of how many of the groups."""
    share = f"{drawn:,} of " if drawn < groups else ""
    title = f"Median and {percent(prob)} interval, for {share}{counted(groups, noun)}"
    ax.set_title(title, loc="left", fontsize="medium", wrap=True)


def draw_named(
    table: Table, rows: Ints, names: list[str], ax: Axes, style: Style, quantity: str
) -> None:
    """Draw the interval of each of `rows` level, beside its name."""
    median, low, high = _figures(table, rows)
    places = np.arange(len(rows))
    ax.hlines(places, low, high, color=style.color, alpha=0.5, linewidth=3)
    ax.plot(median, places, "o", color=style.color, label=style.label, markersize=4)
    ax.set_yticks(places, names, fontsize="small")
    ax.set(xlabel=style.quantity(quantity), xscale=_scale(low, high), ylim=(len(rows) - 0.5, -0.5))
    label_numbers(ax.xaxis)


def draw_upright(
    table: Table, rows: Ints, places: NDArray[Any], ax: Axes, style: Style, quantity: str
) -> None:
    """Draw the interval of each of `rows` upright, at its place along the horizontal axis."""
    median, low, high = _figures(table, rows)
    width = float(np.clip(200 / len(rows), 0.7, 3))
    ax.vlines(places, low, high, color=style.color, alpha=0.5, linewidth=width, zorder=1)
    ax.plot(places, median, "o", color=style.color, label=style.label, markersize=1 + width)
    ax.set(ylabel=style.quantity(quantity), yscale=_scale(low, high))
    label_numbers(ax.yaxis)


def _figures(table: Table, rows: Ints) -> list[Floats]:
    return [np.asarray(table[name][rows], dtype=np.float64) for name in ("median", "low", "high")]


def evenly_spread(count: int) -> Ints:
    """Choose evenly among `count` things, the first and the last included."""
    return np.linspace(0, count - 1, min(count, _MOST_DRAWN)).round().astype(np.int64)


def _scale(low: Floats, high: Floats) -> str:
    return "log" if 0 < _WIDE_RANGE * low.min() < high.max() else "linear"


def label_text(label: tuple[object, ...]) -> str:
    """Return a group's labels as a short name for Matplotlib."""
    text = ", ".join("(blank)" if cell in (None, "") else str(cell) for cell in label)
    return plain(text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…")
