"""The serials along their range: against an even spread, and on the line of all numbers."""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from headcount._core.arrays import Floats
from headcount._core.wording import listed, number
from headcount._output import curves
from headcount._output.answer import draw
from headcount._output.explanation.posterior import draw_posterior
from headcount._output.figures import GREY, ORANGE, Axes, Style, add_legend
from headcount._output.headline import rounding
from headcount._serials.model.numbering import Numbering, is_among
from headcount._serials.model.posterior import SerialPosterior, SerialReading
from headcount._serials.model.sample import Block, SerialArray

_MOST_POINTS = 2000
_MOST_LABELS = 6
_LABEL_ROOM = 60
"""The characters that fit side by side under the axis."""
_MOST_STRETCHES, _BEYOND = 120, 4
_BREAK = 0.06
"""The space drawn between blocks, as a share of their total length."""


@draw.register(SerialPosterior)
def _draw_both(posterior: SerialPosterior, ax: Axes, style: Style) -> None:
    """Draw the numbers issued and, if they have the axes to themselves, the count in use."""
    alone = not (ax.lines or style.label) and style.kind in (None, "density", "cdf")
    draw_posterior(posterior, ax, style)
    own = curves.readable_span(posterior, posterior.interval(style.prob, style.interval))
    if not alone or own.origin or (in_use := posterior.second_figure()) is None:
        return
    interval, log = in_use.interval(style.prob, style.interval), ax.get_xscale() == "log"
    x = curves.points(in_use, curves.Span(min(own.first, interval.low), own.last, log))
    y = in_use.cdf(x) if style.kind == "cdf" else curves.heights(in_use, x, per_log=log)
    write = rounding(interval)
    name = f"In use: {write(write.median)} ({write(interval.low)} to {write(interval.high)})"
    (line,) = ax.plot(x.astype(float), y, color=GREY, linewidth=1, label=name)
    # It goes with the main curve, if that is drawn again beside another.
    vars(line)["curve"] = vars(ax.lines[0])["curve"]
    add_legend(ax)


def draw_serials(numbering: Numbering, ax: Axes, style: Style) -> None:
    """Draw each serial at its rank. Unused numbers are cut out, so that every block is legible."""
    blocks, serials = numbering.blocks, numbering.serials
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


def draw_number_line(readings: Sequence[SerialReading], ax: Axes, style: Style) -> None:
    """Draw the serials, and the probability that the numbers between them were issued.

    Wide stretches are drawn shorter than they are, so that every block stays legible.
    """
    numberings = [(each.probability, each.numbering) for each in readings if each.numbering]
    best = numberings[0][1]
    serials = best.register.serials(best.step)
    typical = float(np.median(np.diff(serials).astype(float))) if serials[1:].size else serials[0]
    # The stretches are the one below the serials, their gaps, and a few above them.
    lengths = np.concatenate([[serials[0]], np.diff(serials), [typical] * _BEYOND]).astype(float)
    issued = sum(p * _issued(numbering, serials, typical) for p, numbering in numberings)
    places = np.append(0.0, np.log1p(lengths / max(typical, 1)).cumsum())
    widest = np.argsort(-lengths)[:_MOST_STRETCHES]
    even = np.linspace(0, len(lengths), _MOST_STRETCHES).astype(int)
    edges = np.unique([*even, *widest, *(widest + 1), *range(len(serials), len(lengths))])
    weights = np.diff(places) + 1e-12
    heights = np.add.reduceat(issued * weights, edges[:-1]) / np.add.reduceat(weights, edges[:-1])
    ax.stairs(heights, places[edges], fill=True, color=style.color, alpha=0.3, label="Issued")
    seen, stray = places[1 : len(serials) + 1], is_among(serials, best.strays)
    for marks, color, name in ((~stray, style.color, "Seen"), (stray, ORANGE, "Probably a stray")):
        if (shown := seen[marks][:: len(serials) // _MOST_POINTS + 1]).size:
            ax.plot(shown, np.full(shown.size, -0.06), "|", color=color, markersize=12, label=name)
    most = min(_MOST_LABELS, max(2, _LABEL_ROOM // 2 // len(number(serials[-1]))))
    ticks = _spread_out(seen, places[-1] / (most + 1))
    ax.set_xticks(seen[ticks], [number(serial) for serial in serials[ticks].tolist()])
    ax.set(xlim=(0, places[-1]), ylim=(-0.12, 1.2), yticks=np.linspace(0, 1, 5))
    ax.set(xlabel="Serial number, with wide stretches shortened", ylabel="Probability of issue")
    ax.legend(loc="upper center", ncols=3, frameon=False)


def _issued(numbering: Numbering, serials: SerialArray, typical: float) -> Floats:
    """Return the share of each stretch that one reading takes to have been issued."""
    kept, first = numbering.serials, numbering.first
    block = max(numbering.blocks, key=lambda each: each.seen)
    spacing = max((block.highest - block.start) / max(block.draws - (block.first is None), 1), 1)
    # A stretch between two serials lies within one gap of the reading's own, or outside them all.
    gap = np.searchsorted(kept, serials[1:])
    shares = np.concatenate([[0.0], np.ones(len(kept) - 1), [0.0]])
    shares[np.cumsum([each.seen for each in numbering.blocks])] = 0
    below = spacing if first is None else float(kept[0] - first + 1)
    below = min(below / max(float(serials[0]), 1), 1) * (kept[0] == serials[0])
    above = np.exp(-(np.arange(_BEYOND) + 0.5) * typical / spacing)
    above *= kept[-1] == serials[-1] and numbering.kind != "last"
    issued: Floats = np.concatenate([[below], shares[gap], above])
    return issued * (numbering.kind != "scattered")


def _spread_out(places: Floats, apart: float) -> list[int]:
    """Choose among the sorted `places`, from the last down, those that lie far enough `apart`."""
    chosen = [len(places) - 1]
    while (at := int(np.searchsorted(places, places[chosen[-1]] - apart, "right")) - 1) >= 0:
        chosen.append(at)
    return chosen
