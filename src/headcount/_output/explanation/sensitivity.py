"""The answer across priors, in words and as a picture."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from headcount._core.wording import percent
from headcount._inference.sensitivity import Sensitivity
from headcount._output.answer import Answer, Picture, draw, explain
from headcount._output.figures import Style, plain
from headcount._output.rows import describe_rows, draw_named, estimated_rows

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
    rows = estimated_rows(table)
    names = [plain(name).replace(", ", ",\n", 1) for name in table["prior"][rows]]
    draw_named(table, rows, names, ax, style, "Count")
    describe_rows(ax, len(rows), len(table), table.prob, "prior")
