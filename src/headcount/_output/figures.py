"""What all pictures share: the colours, the axes, and the way to a file."""

from __future__ import annotations

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from headcount._output.answer import Picture
from headcount._output.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

PICTURE_ENDINGS = (".png", ".svg", ".pdf")
# From Okabe and Ito's palette, whose colours stay distinct to colour-blind readers.
BLUE, ORANGE, GREEN, SKY = "#0072b2", "#d55e00", "#009e73", "#56b4e9"
COLOURS = BLUE, ORANGE, GREEN, "#cc79a7", SKY, "#e69f00"
GREY = "#555555"

_SIZE, _NARROW_SIZE = (6.4, 3.8), (4.4, 3.8)
_DOTS_PER_INCH = 180


def plain(text: object) -> str:
    """Return a user's text so that Matplotlib shows it as it is, not as mathematics."""
    return printable(str(text)).replace("$", r"\$")


def label_numbers(axis: Axis) -> None:
    """Label a linear or logarithmic axis with few enough whole figures, such as 20,000, to fit."""
    from matplotlib import ticker

    low, high = sorted(axis.get_view_interval())
    if max(abs(low), abs(high)) >= 1e10 or 0 < high < 1e-3:
        return  # Matplotlib's own powers of ten and offsets are easier to read here.
    if axis.get_scale() == "log":
        if high > 1e7 or low < 1e-4:
            return
        steps = (1,) if high > 300 * low else (1, 2, 5) if high > 8 * low else None
        locator = ticker.LogLocator(subs=steps) if steps else ticker.MaxNLocator(5)
        axis.set_major_locator(locator)
        axis.set_minor_formatter(ticker.NullFormatter())
    else:
        axis.set_major_locator(ticker.MaxNLocator(4 if high >= 1e7 else 6, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(ticker.StrMethodFormatter("{x:,.12g}"))


def new_axes() -> Axes:
    """Return axes on a new figure that pyplot, and so a notebook, will show."""
    import matplotlib.pyplot as plt

    return _axes_on(plt.figure(figsize=_SIZE, layout="constrained"))


def save(picture: Picture, file: Path | BinaryIO, *, narrow: bool = False) -> None:
    """Draw a picture into a file, as PNG unless its ending says otherwise. No window is opened."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=_NARROW_SIZE if narrow else _SIZE, layout="constrained")
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        picture.draw(_axes_on(figure))
        ending = file.suffix[1:] if isinstance(file, Path) else "png"
        figure.savefig(file, format=ending, dpi=_DOTS_PER_INCH)


def _axes_on(figure: Figure) -> Axes:
    ax = figure.add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    return ax
