"""The picture of a rate: the counter with its sightings, above the count in each period."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from headcount._core.wording import percent
from headcount._output.answer import draw
from headcount._output.figures import COLOURS, GREY, ORANGE, Style, label_numbers, plain
from headcount._rate.model.calendar import days
from headcount._rate.model.production import Rate, Rates

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Matplotlib counts dates in days since 1970, as the model does.
_CURVE_POINTS = 120
_MOST_DOTS = 3000
_UPPER_PANEL, _LOWER_PANEL = (0, 0.53, 1, 0.47), (0, 0, 1, 0.47)


def label_text(label: Any) -> str:
    """Write a group's label, or its several labels."""
    parts = label if isinstance(label, tuple) else (label,)
    return ", ".join("(blank)" if part in (None, "") else str(part) for part in parts)


@draw.register(Rate)
def _draw_rate(rate: Rate, ax: Axes, style: Style) -> None:
    _draw_panels({"": rate}, ax, style)


@draw.register(Rates)
def _draw_rates(rates: Rates, ax: Axes, style: Style) -> None:
    """Draw as many of the largest counters as there are colours."""
    largest = sorted(rates.groups.items(), key=lambda item: -item[1].issued)[: len(COLOURS)]
    _draw_panels({plain(label_text(label)): rate for label, rate in largest}, ax, style)
    if len(largest) < len(rates.groups):
        ax.set_title(f"The {len(largest)} largest of {len(rates.groups):,} groups", loc="left")


def _draw_panels(rates: Mapping[str, Rate], ax: Axes, asked: Style) -> None:
    from matplotlib import dates

    ax.set_axis_off()
    counts = ax.inset_axes(_LOWER_PANEL)
    counter = ax.inset_axes(_UPPER_PANEL, sharex=counts)
    lines, colours = [], COLOURS if len(rates) > 1 else [asked.color]
    for rate, colour in zip(rates.values(), colours, strict=False):
        style = {"color": colour}
        lines += _draw_counter(rate, counter, style)
        _draw_counts(rate, counts, style)
    counts.set_ylim(bottom=0)
    counts.set_ylabel(f"{asked.quantity('issued')} a {rate.every}\n({percent(rate.prob)} interval)")
    counter.set_ylabel("serial number")
    counter.tick_params(labelbottom=False)
    locator: Any = dates.AutoDateLocator(minticks=3, maxticks=9)  # type: ignore[no-untyped-call]
    counts.xaxis.set_major_locator(locator)
    counts.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, show_offset=False))  # type: ignore[no-untyped-call]
    for panel in (counter, counts):
        panel.spines[["top", "right"]].set_visible(False)
        label_numbers(panel.yaxis)
    if "" not in rates:
        counter.legend(lines, list(rates), frameon=False, fontsize="small", ncols=2)
    else:
        counter.legend(frameon=False, fontsize="small", loc="upper left")
    if counts.get_legend_handles_labels()[0]:
        handles, labels = counts.get_legend_handles_labels()
        counts.legend(handles[:1], labels[:1], frameon=False, fontsize="small")


def _draw_counter(rate: Rate, ax: Axes, style: Mapping[str, Any]) -> list[Any]:
    sightings, (start, end) = rate.sightings, days(rate.edges[[0, -1]])
    times = np.linspace(start, end, _CURVE_POINTS)
    levels = [(1 - rate.prob) / 2, 0.5, (1 + rate.prob) / 2]
    low, median, high = np.quantile(rate.serials(times), levels, axis=1)
    ax.fill_between(times, low, high, color=style["color"], alpha=0.25, linewidth=0)
    line = ax.plot(times, median, **{"linewidth": 1.2, **style})
    when, serials = days(sightings.dates), sightings.serials.astype(float)
    rows = np.delete(np.arange(when.size), sightings.slips)
    rows = rows[:: -(-rows.size // _MOST_DOTS)]
    size = 5 if rows.size < 100 else 1.5
    ax.plot(when[rows], serials[rows], ".", color=GREY, markersize=size, label="seen", zorder=1.5)
    slips = sightings.slips[:_MOST_DOTS]
    slips = slips[(start <= when[slips]) & (when[slips] <= end)]
    if slips.size:
        # Drawn at the edge if need be, so that a wild one cannot squash the curve.
        shown = serials[slips].clip(low.min(), high.max())
        ax.plot(when[slips], shown, "x", color=ORANGE, markersize=5, label="set aside")
    return line


def _draw_counts(rate: Rate, ax: Axes, style: Mapping[str, Any]) -> None:
    edges, spanned = days(rate.edges), rate["basis"] == "spanned"
    band = {"fill": True, "linewidth": 0, "color": style["color"]}
    for rows, alpha, line in (
        (spanned, 0.3, {}),
        (~spanned, 0.12, {"linestyle": ":", "label": "extrapolated"}),
    ):
        if rows.any():
            low, median, high = (np.where(rows, rate[n], np.nan) for n in ("low", "median", "high"))
            ax.stairs(high, edges, baseline=low, alpha=alpha, **band)
            ax.stairs(median, edges, baseline=None, **{"linewidth": 1.5, **line, **style})
