"""The groups with their intervals: by name, by rank, or along their trend."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats, Ints
from headcount._core.errors import InputError
from headcount._core.results import Table
from headcount._core.wording import counted, percent
from headcount._groups.model import Groups, Trend
from headcount._output.answer import draw
from headcount._output.figures import BLUE, ORANGE, SKY, label_numbers, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Labels = Mapping[str, NDArray[Any]]

# As many names as fit beside an axis, and as many intervals as can be told apart along one.
_MOST_NAMED = 24
_MOST_DRAWN = 300
_LONGEST_NAME = 28
# Counts that range more widely than this are drawn on a logarithmic axis.
_WIDE_RANGE = 20
_COUNT = "Numbers issued"


@draw.register(Groups)
def draw_groups(groups: Groups, ax: Axes) -> None:
    """Draw each group's median and interval or, if they are many, an evenly spread choice."""
    rows = np.flatnonzero(groups.estimated)
    if not len(rows):
        raise InputError("No group has an estimate to draw. The table's notes say why.")
    if groups.trend:
        drawn = _draw_along(groups, groups.trend, rows, ax)
        _entitle(ax, drawn, len(groups), groups.prob)
    else:
        draw_rows(groups, groups.labels, rows, groups.prob, ax, _COUNT)


def draw_rows(
    table: Table, labels: Labels, rows: Ints, prob: float, ax: Axes, quantity: str
) -> None:
    """Draw the columns median, low and high of `rows`: by name, or by rank if they are many."""
    if len(rows) <= _MOST_NAMED:
        _draw_named(table, labels, rows, ax, quantity)
    else:
        ranks = _spread(len(rows))
        rows = rows[np.argsort(table["median"][rows], kind="stable")][ranks]
        _draw_upright(table, rows, ranks + 1, ax, quantity)
        ax.set_xlabel("Groups, from lowest to highest")
        label_numbers(ax.xaxis)
    _entitle(ax, len(rows), len(table), prob)


def _entitle(ax: Axes, drawn: int, groups: int, prob: float) -> None:
    share = f"{drawn:,} of " if drawn < groups else ""
    title = f"Median and {percent(prob)} interval, for {share}{counted(groups, 'group')}"
    ax.set_title(title, loc="left")


def _draw_named(table: Table, labels: Labels, rows: Ints, ax: Axes, quantity: str) -> None:
    median, low, high = _figures(table, rows)
    places = np.arange(len(rows))
    ax.hlines(places, low, high, color=SKY, linewidth=3)
    ax.plot(median, places, "o", color=BLUE, markersize=4)
    names = zip(*(cells[rows].tolist() for cells in labels.values()), strict=True)
    ax.set_yticks(places, list(map(_name, names)), fontsize="small")
    ax.set(xlabel=quantity, xscale=_scale(low, high), ylim=(len(rows) - 0.5, -0.5))
    ax.set_ylabel(plain(", ".join(labels)))
    label_numbers(ax.xaxis)


def _draw_along(groups: Groups, trend: Trend, rows: Ints, ax: Axes) -> int:
    from matplotlib import rc_context

    def placed(positions: Floats) -> NDArray[Any]:
        return (positions * 86_400).astype("datetime64[s]") if trend.dated else positions

    rows = rows[np.argsort(trend.positions[rows], kind="stable")][_spread(len(rows))]
    positions = trend.positions[rows]
    with rc_context({"date.converter": "concise"}):
        _draw_upright(groups, rows, placed(positions), ax, _COUNT)
    if groups.pooled:
        grid = np.linspace(positions[0], positions[-1], 200)
        ax.plot(placed(grid), groups.pool.curve(grid)[0], color=ORANGE, label="Trend", zorder=1.5)
        ax.legend(frameon=False, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
    ax.set_xlabel(plain(trend.name))
    if not trend.dated:
        ax.ticklabel_format(axis="x", useOffset=False)
        ax.locator_params(axis="x", integer=bool(np.all(positions % 1 == 0)), nbins=7)
    return len(rows)


def _draw_upright(table: Table, rows: Ints, places: NDArray[Any], ax: Axes, quantity: str) -> None:
    median, low, high = _figures(table, rows)
    width = float(np.clip(200 / len(rows), 0.7, 3))
    ax.vlines(places, low, high, color=SKY, linewidth=width, zorder=1)
    ax.plot(places, median, "o", color=BLUE, markersize=1 + width)
    ax.set(ylabel=quantity, yscale=_scale(low, high))
    label_numbers(ax.yaxis)


def _figures(table: Table, rows: Ints) -> list[Floats]:
    return [np.asarray(table[name][rows], dtype=np.float64) for name in ("median", "low", "high")]


def _spread(count: int) -> Ints:
    """Choose evenly among `count` things, the first and the last included."""
    return np.linspace(0, count - 1, min(count, _MOST_DRAWN)).round().astype(np.int64)


def _scale(low: Floats, high: Floats) -> str:
    return "log" if 0 < _WIDE_RANGE * low.min() < high.max() else "linear"


def _name(label: tuple[object, ...]) -> str:
    text = ", ".join("(blank)" if cell in (None, "") else str(cell) for cell in label)
    return plain(text if len(text) <= _LONGEST_NAME else text[: _LONGEST_NAME - 1] + "…")
