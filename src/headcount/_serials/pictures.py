"""The serials along their range, against the straight line that a random sample follows."""

from __future__ import annotations

from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np

from headcount._core.wording import listed, number
from headcount._output.figures import GREY, Style
from headcount._serials.model.numbering import Numbering
from headcount._serials.model.numbering.layout import Block

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_POINTS = 2000
_MOST_LABELS = 6
_LABEL_ROOM = 60
"""The characters that fit side by side under the axis."""
_BREAK = 0.06
"""The space drawn between blocks, as a share of their total length."""


def draw_serials(numbering: Numbering, ax: Axes, style: Style) -> None:
    """Draw each serial at its rank. Unused numbers are cut out, so that every block is legible."""
    blocks, serials = numbering.blocks, numbering.serials
    serials = serials[~numbering.layout.is_stray(serials)]
    # Positions count from each block's start, as floats could not tell long serials apart.
    lengths = [float(block.highest - block.start) for block in blocks]
    space = _BREAK * sum(lengths)
    lefts = [0.0, *accumulate(length + space for length in lengths[:-1])]
    points, below = max(_MOST_POINTS // len(blocks), 2), 0
    for block, left, length in zip(blocks, lefts, lengths, strict=True):
        shown = np.unique(np.linspace(0, block.seen - 1, points, dtype=int))
        places = left + (serials[below + shown] - block.start).astype(np.float64)
        (even,) = ax.plot(
            [left, left + length],
            [below + (block.first is None), below + block.seen],
            color=GREY,
            linestyle="--",
        )
        (seen,) = ax.plot(
            places, below + shown + 1, "o", color=style.color, markersize=4, alpha=0.8
        )
        if len(blocks) > 1:
            ax.axvspan(left, left + length, color="0.94", zorder=0)
        below += block.seen
    if len(blocks) == 1:
        _label_round_serials(blocks[0], ax)
    else:
        every = -(-len(blocks) // _MOST_LABELS)
        centres = [left + length / 2 for left, length in zip(lefts, lengths, strict=True)]
        labels = [f"{number(block.start)} to\n{number(block.highest)}" for block in blocks]
        ax.set_xticks(centres[::every], labels[::every], fontsize="small")
    aside = f"\nSet aside: {listed(list(map(str, numbering.strays)), most=3)}"
    ax.set_xlabel("Serial number" + (aside if numbering.strays else ""))
    ax.set_ylabel("Serials seen up to here")
    ax.locator_params(axis="y", integer=True)
    ax.legend(
        [seen, even], [style.label or "Seen", "An even spread"], loc="upper left", frameon=False
    )


def _label_round_serials(block: Block, ax: Axes) -> None:
    start = block.start
    most = min(_MOST_LABELS, max(2, _LABEL_ROOM // (len(number(block.highest)) + 2)))
    least = max((block.highest - start) // most, 1)
    power = 10 ** (len(str(least)) - 1)
    unit = next(digit * power for digit in (1, 2, 5, 10) if digit * power >= least)
    ticks = range(start + -start % unit, block.highest + 1, unit)
    ax.set_xticks([float(tick - start) for tick in ticks], [number(tick) for tick in ticks])
