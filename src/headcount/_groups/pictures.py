"""The groups with their intervals: by name, by rank, or along their trend."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats, Ints
from headcount._groups.model.table import InUse, SerialGroups, Subtotals, Trend
from headcount._output.answer import draw
from headcount._output.figures import ORANGE, Axes, Style, plain
from headcount._output.rows import (
    describe_rows,
    draw_rows,
    draw_upright,
    estimated_rows,
    evenly_spread,
)

_COUNT = "Numbers issued"


@draw.register(SerialGroups)
def draw_groups(groups: SerialGroups, ax: Axes, style: Style) -> None:
    """Draw each group's median and interval or, if they are many, an evenly spread choice."""
    if groups.trend:
        drawn = _draw_along(groups, groups.trend, estimated_rows(groups), ax, style)
        describe_rows(ax, drawn, len(groups), groups.prob)
    else:
        draw_rows(groups, groups.labels, groups.prob, ax, style, _COUNT)
        if ax.get_ylabel() == plain(", ".join(groups.labels)) and groups.in_use.differs:
            _add_in_use(groups.in_use, ax, style)


def _add_in_use(table: InUse, ax: Axes, style: Style) -> None:
    """Draw each named row's count in use just below its numbers issued."""
    rows = estimated_rows(table)
    median, low, high = (np.asarray(table[name][rows], float) for name in ("median", "low", "high"))
    places = np.arange(len(rows)) + 0.2
    ax.hlines(places, low, high, color=ORANGE, alpha=0.5, linewidth=1.5)
    (used,) = ax.plot(median, places, "o", color=ORANGE, markersize=3)
    marks, names = [ax.lines[-2], used], ["Issued", "In use"]
    ax.legend(marks, names, frameon=False, ncols=2, loc="lower right", bbox_to_anchor=(1, 1))


@draw.register(Subtotals)
@draw.register(InUse)
def draw_table(table: Subtotals | InUse, ax: Axes, style: Style) -> None:
    """Draw the median and the interval for each label."""
    quantity = "Numbers in use" if isinstance(table, InUse) else _COUNT
    draw_rows(table, table.labels, table.prob, ax, style, quantity)


def _draw_along(groups: SerialGroups, trend: Trend, rows: Ints, ax: Axes, style: Style) -> int:
    from matplotlib import rc_context

    def placed(positions: Floats) -> NDArray[Any]:
        return (positions * 86_400).astype("datetime64[s]") if trend.dated else positions

    rows = rows[np.argsort(trend.positions[rows], kind="stable")][evenly_spread(len(rows))]
    positions = trend.positions[rows]
    with rc_context({"date.converter": "concise"}):
        draw_upright(groups, rows, placed(positions), ax, style, _COUNT)
    if groups.pooled:
        grid = np.linspace(positions[0], positions[-1], 200)
        ax.plot(placed(grid), groups.pool.curve(grid), color=ORANGE, label="Trend", zorder=1.5)
        ax.legend(frameon=False, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
    ax.set_xlabel(plain(trend.name))
    if not trend.dated:
        ax.ticklabel_format(axis="x", useOffset=False)
        ax.locator_params(axis="x", integer=bool(np.all(positions % 1 == 0)), nbins=7)
    return len(rows)
