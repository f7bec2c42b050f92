"""The discovery curve, and the counts seen against those fitted."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from headcount._core.wording import percent
from headcount._output.figures import ORANGE, Style, label_numbers
from headcount._repeats.api.repeats import Repeats
from headcount._repeats.model.abundance import CLASSES
from headcount._repeats.model.frequencies import rarefied

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_POINTS = 24


def draw_discovery(repeats: Repeats, times: float, prob: float, ax: Axes, style: Style) -> None:
    """Draw the kinds against the items: the mean in smaller samples, and a band in larger ones."""
    shares = np.linspace(0, 1, _POINTS) ** 2
    kinds, size = rarefied(repeats.frequencies, shares), repeats.units or repeats.draws
    ax.plot(size * shares, kinds, color=style.color, label=style.label)
    multiples = np.geomspace(1, min(times, repeats.fit.greatest_times), _POINTS)
    levels = [0.5, (1 - prob) / 2, (1 + prob) / 2]
    median, low, high = np.transpose([repeats.extrapolate(each).ppf(levels) for each in multiples])
    draws = size * multiples
    ax.plot(draws, median, "--", color=style.color)
    ax.fill_between(draws, low, high, color=style.color, alpha=0.2, linewidth=0)
    ax.plot(size, repeats.seen, "o", color=style.color)
    sampled = "Units sampled" if repeats.units else "Items sampled"
    ax.set(xlabel=sampled, ylabel=f"{style.quantity('Kinds')} seen")
    ax.set_title(f"Extrapolated with its {percent(prob)} interval", loc="left")
    ax.update_datalim([(0, 0)])
    ax.margins(x=0.02)
    label_numbers(ax.xaxis)
    label_numbers(ax.yaxis)


def draw_counts(repeats: Repeats, ax: Axes, style: Style) -> None:
    """Draw how many kinds were seen how often, and how many the average of the models expects."""
    ends = [*(f"\N{EN DASH}{stop - 1}" for stop in CLASSES[1:]), "+"]
    names = [
        f"{start}{end}".removesuffix(f"\N{EN DASH}{start}")
        for start, end in zip(CLASSES, ends, strict=True)
    ]
    shown = slice(np.flatnonzero(repeats.fit.sample.counts)[-1] + 2)
    ax.bar(
        names[shown], repeats.fit.sample.counts[shown], color=style.color, alpha=0.5, label="Seen"
    )
    ax.plot(names[shown], repeats.fit.fitted[shown], "o", color=ORANGE, label="Fitted")
    ax.set(
        xlabel="Units seen in" if repeats.units else "Times seen", ylabel=style.quantity("Kinds")
    )
    ax.tick_params("x", labelsize="small", rotation=45 * (shown.stop > 8))
    ax.legend(frameon=False)
    label_numbers(ax.yaxis)
