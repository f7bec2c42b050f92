"""The answer across priors, in words and as a picture."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from headcount._core.sensitivity import Sensitivity
from headcount._core.wording import percent
from headcount._output.answer import Answer, Picture, draw, explain
from headcount._output.figures import GREY, Style, label_numbers, plain

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@explain.register(Sensitivity)
def explain_sensitivity(table: Sensitivity, prob: float) -> Answer:
    """Give the verdict above the table."""
    caption = f"The median and the {percent(table.prob)} interval under each prior."
    return Answer(
        table.verdict,
        facts={"decided_by": table.decided_by, "verdict": table.verdict, "prob": table.prob},
        table=table,
        pictures=[Picture(caption, partial(draw, table))],
    )


@draw.register(Sensitivity)
def _draw(table: Sensitivity, ax: Axes, style: Style) -> None:
    median, low, high = (table[name].astype(float) for name in ("median", "low", "high"))
    rows = np.arange(len(table))
    ax.hlines(rows, low, high, color=style.color, linewidth=3, alpha=0.45)
    ax.plot(median, rows, "o", color=style.color, label=style.label)
    for row in rows[np.ma.getmaskarray(median)]:
        place = ax.get_yaxis_transform()
        ax.text(0.02, row, "no answer", color=GREY, va="center", transform=place)
    ax.set_yticks(rows, [plain(name).replace(", ", ",\n", 1) for name in table["prior"]])
    ax.set_ylim(len(table) - 0.5, -0.5)
    if 0 < 10 * low.min() < high.max():
        ax.set_xscale("log")
    ax.set_xlabel(f"{style.quantity('Count')}: median and {percent(table.prob)} interval")
    ax.grid(axis="x", alpha=0.3)
    label_numbers(ax.xaxis)
