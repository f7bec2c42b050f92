"""The picture of a rate: the count in each period, above the counter with its sightings."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from headcount._core.wording import percent
from headcount._output.answer import draw
from headcount._output.figures import COLOURS, GREY, ORANGE, Style, label_numbers, plain
from headcount._rate.api.production import FINER, PARTLY, Rate
from headcount._rate.api.rates import Rates, label_text
from headcount._rate.model.calendar import days

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.typing import ColorType

CAPTION = "The numbers issued in each period, above the counter with the serials that were seen."
# Matplotlib counts dates in days since 1970, as the model does.
_CURVE_POINTS = 120
_MOST_DOTS = 3000
_UPPER_PANEL, _LOWER_PANEL = (0, 0.38, 1, 0.62), (0, 0, 1, 0.32)
# The style of the median, and the opacity of the interval, for each basis.
_MARKS = {"spanned": ("-", 0.3), FINER: ("-.", 0.3), PARTLY: (":", 0.15), "forecast": ("--", 0.15)}
# The share of a panel's height that is left for its legend, and the inches that three columns need.
_HEADROOM, _NARROW = 0.3, 4


@draw.register(Rate)
def _draw_rate(rate: Rate, ax: Axes, style: Style) -> None:
    _draw_panels({style.label or "counter": rate}, ax, style)


@draw.register(Rates)
def _draw_rates(rates: Rates, ax: Axes, style: Style) -> None:
    """Draw as many of the largest counters as there are colours."""
    largest = sorted(rates.groups.items(), key=lambda item: -item[1].issued)[: len(COLOURS)]
    _draw_panels({plain(label_text(label)): rate for label, rate in largest}, ax, style)
    if len(largest) < len(rates.groups):
        ax.set_title(f"The {len(largest)} largest of {len(rates.groups):,} groups", loc="left")


def _draw_panels(rates: Mapping[str, Rate], ax: Axes, style: Style) -> None:
    from matplotlib import dates

    ax.set_axis_off()
    counts = ax.inset_axes(_UPPER_PANEL)
    counter = ax.inset_axes(_LOWER_PANEL, sharex=counts)
    colours = COLOURS if len(rates) > 1 else [style.color]
    for (name, rate), colour in zip(rates.items(), colours, strict=False):
        _draw_counts(rate, counts, colour)
        _draw_counter(rate, counter, colour, name)
    counts.set_ylim(0, counts.get_ylim()[1] / (1 - _HEADROOM))
    counts.set_ylabel(f"{style.quantity('Issued')} a {rate.every}")
    counts.tick_params(labelbottom=False)
    counter.set_ylabel("Serial")
    locator = dates.AutoDateLocator(minticks=3, maxticks=9)  # type: ignore[no-untyped-call]
    counter.xaxis.set_major_locator(locator)
    counter.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, show_offset=False))  # type: ignore[no-untyped-call]
    marks: dict[str, Artist] = {}
    for panel in (counts, counter):
        panel.spines[["top", "right"]].set_visible(False)
        label_numbers(panel.yaxis)
        marks |= {str(each.get_label()): each for each in (*panel.patches, *panel.lines)}
    ncols = 3 if ax.bbox.width > _NARROW * ax.figure.dpi else 2
    counts.legend(handles=marks.values(), loc="upper left", ncols=ncols, frameon=False, fontsize=8)


def _draw_counts(rate: Rate, ax: Axes, colour: ColorType) -> None:
    edges, band = days(rate.edges), f"{percent(rate.prob)} interval"
    for basis, (line, alpha) in _MARKS.items():
        if (rows := rate["basis"] == basis).any():
            low, median, high = (np.where(rows, rate[n], np.nan) for n in ("low", "median", "high"))
            ax.stairs(high, edges, baseline=low, fill=True, color=colour, alpha=alpha, label=band)
            name = "median" if basis == "spanned" else basis
            ax.stairs(median, edges, baseline=None, color=colour, ls=line, lw=1.5, label=name)
    for start in edges[:-1][rate["basis"] == "forecast"][:1]:
        ax.axvline(start, ymax=1 - _HEADROOM, color=GREY, linewidth=0.8, label="start of forecast")


def _draw_counter(rate: Rate, ax: Axes, colour: ColorType, name: str) -> None:
    sightings, (start, end) = rate.sightings, days(rate.edges[[0, -1]])
    times = np.linspace(start, end, _CURVE_POINTS)
    levels = [(1 - rate.prob) / 2, 0.5, (1 + rate.prob) / 2]
    low, median, high = np.quantile(rate.serials(times), levels, axis=1)
    ax.fill_between(times, low, high, color=colour, alpha=0.3, linewidth=0)
    ax.plot(times, median, color=colour, linewidth=1, label=name)
    when, serials = sightings.rows.middles, sightings.serials.astype(float)
    rows = np.delete(np.arange(when.size), sightings.mistyped)
    rows = rows[:: -(-rows.size // _MOST_DOTS)]
    size = 4 if rows.size < 100 else 1.5
    ax.plot(when[rows], serials[rows], ".", color=GREY, markersize=size, label="seen", zorder=1.5)
    rows = sightings.mistyped[:_MOST_DOTS]
    if (rows := rows[(start <= when[rows]) & (when[rows] <= end)]).size:
        # Drawn at the edge if need be, so that a far one cannot squash the curve.
        shown = serials[rows].clip(low.min(), high.max())
        ax.plot(when[rows], shown, "x", color=ORANGE, markersize=4, label="set aside")
