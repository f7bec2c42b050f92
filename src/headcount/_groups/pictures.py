"""The groups with their intervals: by name, by rank, or along their trend."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats, Ints
from headcount._groups.model import Groups, Trend
from headcount._groups.model.subtotals import Subtotals
from headcount._output.answer import draw
from headcount._output.figures import ORANGE, Style, plain
from headcount._output.rows import (
    describe_rows,
    draw_rows,
    draw_upright,
    estimated_rows,
    evenly_spread,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COUNT = "Numbers issued"


@draw.register(Groups)
def draw_groups(groups: Groups, ax: Axes, style: Style) -> None:
    """Draw each group's median and interval or, if they are many, an evenly spread choice."""
    if groups.trend:
        drawn = _draw_along(groups, groups.trend, estimated_rows(groups), ax, style)
        describe_rows(ax, drawn, len(groups), groups.prob)
    else:
        draw_rows(groups, groups.labels, groups.prob, ax, style, _COUNT)


@draw.register(Subtotals)
def draw_subtotals(table: Subtotals, ax: Axes, style: Style) -> None:
    """Draw the median and the interval for each label."""
    draw_rows(table, table.labels, table.prob, ax, style, _COUNT)


def _draw_along(groups: Groups, trend: Trend, rows: Ints, ax: Axes, style: Style) -> int:
    from matplotlib import rc_context

    def placed(positions: Floats) -> NDArray[Any]:
        return (positions * 86_400).astype("datetime64[s]") if trend.dated else positions

    rows = rows[np.argsort(trend.positions[rows], kind="stable")][evenly_spread(len(rows))]
    positions = trend.positions[rows]
    with rc_context({"date.converter": "concise"}):
        draw_upright(groups, rows, placed(positions), ax, style, _COUNT)
    if groups.pooled:
        grid = np.linspace(positions[0], positions[-1], 200)
        ax.plot(placed(grid), groups.pool.curve(grid)[0], color=ORANGE, label="Trend", zorder=1.5)
        ax.legend(frameon=False, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
    ax.set_xlabel(plain(trend.name))
    if not trend.dated:
        ax.ticklabel_format(axis="x", useOffset=False)
        ax.locator_params(axis="x", integer=bool(np.all(positions % 1 == 0)), nbins=7)
    return len(rows)
