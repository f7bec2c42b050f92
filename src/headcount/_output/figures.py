"""What all pictures share: the colours, the axes, and the way to a file."""

from __future__ import annotations

import io
import logging
import textwrap
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from headcount._core.results import IntervalKind
from headcount._core.wording import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes as Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure, FigureBase
    from matplotlib.typing import ColorType as ColorType
else:
    Axes = ColorType = Any  # Other modules annotate with these, and so do not import Matplotlib.

# From Okabe and Ito's palette, whose colours stay distinct to colour-blind readers.
BLUE, ORANGE, GREEN = "#0072b2", "#d55e00", "#009e73"
COLOURS = BLUE, ORANGE, GREEN, "#cc79a7", "#56b4e9", "#e69f00"
GREY = "#555555"

_SIZE, _NARROW = (6.4, 3.8), 5.0
_DOTS_PER_INCH = 160
_FILE_SETTINGS: dict[Any, object] = {
    "figure.dpi": _DOTS_PER_INCH,
    "savefig.dpi": _DOTS_PER_INCH,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "text.hinting": "none",  # It takes a fifth of the time, and cannot be seen at this resolution.
    "text.usetex": False,  # LaTeX may not be installed, and would take a label for markup.
}
_TITLE_WIDTH = 60
_UNWRITTEN = "□"
_DRAWING = threading.Lock()
"""Matplotlib shares one parser of formulas among all figures, so threads take turns."""


@dataclass(frozen=True)
class Style:
    """What the user asked of a picture. `Result.plot` describes each; the texts are `plain`."""

    kind: str | None = None
    prob: float = 0.9
    interval: IntervalKind = "equal-tailed"
    label: str | None = None
    color: ColorType = BLUE
    axis: str | None = None
    """The name for the axis of counts."""
    log: bool | None = None

    def quantity(self, usual: str) -> str:
        """Return the name for the axis of counts: the user's, or else the `usual` one."""
        return usual if self.axis is None else self.axis


def plain(text: object) -> str:
    """Return a user's text so that Matplotlib shows it as it is, not as mathematics."""
    words = printable(str(text)).replace("$", r"\$")
    lacking = [] if words.isascii() else _best_font(words)[1]
    return words.translate(dict.fromkeys(lacking, _UNWRITTEN))


def axis_name(unit: str | None) -> str | None:
    """Return the user's unit, if there is one, as the name of an axis."""
    return plain(unit[0].upper() + unit[1:] if unit.islower() else unit) if unit else None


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
        axis.set_major_locator(ticker.MaxNLocator(4 if high >= 1e7 else 5, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(ticker.StrMethodFormatter("{x:,.12g}"))


def add_legend(ax: Axes) -> None:
    """Name whatever has a label, if anything does."""
    if ax.get_legend_handles_labels()[0]:
        ax.legend(framealpha=0.9, edgecolor="none").set_in_layout(False)


def add_title(ax: Axes, title: str) -> None:
    """Set the user's title, above any that the picture has at its left."""
    lines = textwrap.wrap(title, _TITLE_WIDTH, break_on_hyphens=False)
    ax.set_title("\n".join(map(plain, lines)), y=1.08 if ax.get_title("left") else 1.0)


def unused_colour(ax: Axes) -> str:
    """Return the first colour of the palette among those that the fewest curves have."""
    # Lines that mark an estimate are not placed in data coordinates.
    used = [
        str(line.get_color())
        for panel in (ax, *ax.child_axes)
        for line in panel.lines
        if line.get_transform() is panel.transData
    ]
    return min(COLOURS, key=used.count)


def new_axes() -> Axes:
    """Return axes on a new figure that pyplot, and so a notebook, will show."""
    import matplotlib.pyplot as plt

    return _axes_on(plt.figure(figsize=_SIZE, layout="constrained"))


def picture_bytes(
    draw: Callable[[Axes], object], ending: str = ".png", *, narrow: bool = False
) -> bytes:
    """Return a picture in the format that `ending` names. No window is opened."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    file = io.BytesIO()
    with _DRAWING, rc_context(_FILE_SETTINGS):
        figure = Figure((_NARROW if narrow else _SIZE[0], _SIZE[1]))
        figure.subplots_adjust(left=0.12, bottom=0.17, right=0.99, top=0.94)
        draw(_axes_on(figure))
        choose_fonts(figure)
        # Cutting the picture to what it holds takes a third of the time of a layout engine.
        box = figure.get_tightbbox(_ruler()).padded(0.1)
        figure.savefig(file, format=ending[1:], bbox_inches=box)
    return file.getvalue()


@cache
def _ruler() -> Any:
    """Return the renderer that measures every picture, and remembers the sizes of its texts."""
    from matplotlib.backends.backend_agg import RendererAgg

    return RendererAgg(1, 1, _DOTS_PER_INCH)  # type: ignore[no-untyped-call]


def choose_fonts(figure: FigureBase) -> None:
    """Set each text in an installed font that has its script, or say that there is none."""
    from matplotlib.text import Text

    texts = [each for each in figure.findobj(Text) if not each.get_text().isascii()]
    for text in texts:
        text.get_fontproperties().set_file(_best_font(text.get_text())[0])
    if any(_UNWRITTEN in text.get_text() for text in texts):
        remark = "No installed font has the script of some labels. Install one, such as Noto Sans."
        figure.supxlabel(remark, size="x-small")
        logging.getLogger("headcount").warning(remark)


def _best_font(text: str) -> tuple[str | None, list[int]]:
    """Return the font that lacks the fewest characters (None for the usual one), and those."""
    from matplotlib.font_manager import FontProperties, findfont, findSystemFonts, get_font

    def fonts() -> Iterator[str | None]:
        yield None
        yield from sorted(findSystemFonts(), key=lambda path: ("Bold" in path, len(path), path))

    lacking: dict[str | None, list[int]] = {}
    for path in fonts():
        with suppress(OSError, RuntimeError):  # A font of coloured bitmaps cannot be opened.
            glyph = get_font(path or findfont(FontProperties())).get_char_index
            lacking[path] = [code for code in map(ord, text.replace("\n", "")) if not glyph(code)]
            if not lacking[path]:
                break
    return min(lacking.items(), key=lambda item: len(item[1]))


def _axes_on(figure: Figure) -> Axes:
    ax = figure.add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    ax.locator_params(nbins=4)  # Ticks take most of the time of drawing.
    return ax
