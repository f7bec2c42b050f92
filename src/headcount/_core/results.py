"""What every result can do: explain itself, draw itself and write a report."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from importlib import import_module
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from headcount._core.presentation import presenter
from headcount._core.questions import Question

if TYPE_CHECKING:
    import pandas as pd  # type: ignore[import-untyped, unused-ignore]
    import polars as pl
    from matplotlib.axes import Axes
    from matplotlib.typing import ColorType

FilePath = str | PathLike[str]
IntervalKind = Literal["equal-tailed", "hdi", "upper"]
PlotKind = Literal["density", "cdf", "likelihood", "prior"]


class Result:
    """Anything that headcount gives as an answer."""

    def summary(
        self,
        prob: float = 0.9,
        *,
        unit: str | None = None,
        title: str | None = None,
        verbose: bool = False,
    ) -> str:
        """Explain the result in a few plain lines, as the command line does.

        Parameters
        ----------
        prob
            The probability of the interval, unless the result was computed for one.
        unit
            What is counted, in the plural: "tanks".
        title
            A line to stand above the answer.
        verbose
            Whether to add the details that the report has.
        """
        return presenter().summary(self, prob, unit, title, verbose)

    def to_dict(
        self, prob: float = 0.9, *, unit: str | None = None, title: str | None = None
    ) -> dict[str, Any]:
        """Return the answer for programs, as the command line prints it in JSON."""
        return presenter().to_dict(self, prob, unit, title)

    def methods(self, prob: float = 0.9) -> str:
        """Return a paragraph for a paper: the data, the models, their priors and the version."""
        return str(presenter().answer(self, prob).paragraph)

    @property
    def questions(self) -> list[Question]:
        """What the user could say to settle a doubt that the answer carries."""
        return list(presenter().answer(self, 0.9).questions)

    def plot(
        self,
        ax: Axes | None = None,
        *,
        kind: PlotKind | str | None = None,
        prob: float = 0.9,
        interval: IntervalKind = "equal-tailed",
        label: str | None = None,
        color: ColorType | None = None,
        title: str | None = None,
        unit: str | None = None,
        xlabel: str | None = None,
        log: bool | None = None,
    ) -> Axes:
        """Draw the result, and return the axes.

        Parameters
        ----------
        ax
            The axes to draw on; new ones, if not given. Distributions on one axes share its scale.
        kind
            For a distribution, "density" (the default) or "cdf". A posterior also has "likelihood",
            "prior", and the pictures of its evidence, such as "serials".
        prob, interval
            The probability and the kind of the interval that a distribution shades.
        label
            The result's name in the legend.
        color
            Any Matplotlib colour. By default it is one that the axes do not have yet.
        title
            The text above the picture.
        unit
            What is counted, which names its axis.
        xlabel
            The name of that axis exactly as it is to stand, in place of `unit`.
        log
            Whether a distribution's axis is logarithmic. By default it is if the range is wide.
        """
        style = {"kind": kind, "prob": prob, "interval": interval, "log": log}
        axes: Axes = presenter().plot(self, ax, label, color, title, unit, xlabel, **style)
        return axes

    def report(
        self,
        path: FilePath,
        prob: float = 0.9,
        *,
        unit: str | None = None,
        title: str | None = None,
    ) -> None:
        """Write one self-contained HTML page with the answer, its pictures and its assumptions.

        The other arguments are those of `summary`.
        """
        presenter().report(self, path, prob, unit, title)

    def _repr_html_(self) -> str:
        return presenter().html(self)


class Table(Result, ABC):
    """A result with rows. ``table["median"]`` is a column, and iterating gives rows as dicts."""

    @property
    @abstractmethod
    def columns(self) -> Mapping[str, NDArray[Any]]:
        """The columns by name, all of one length. Masked cells are missing."""

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.columns[name]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        cells = zip(*(column.tolist() for column in self.columns.values()), strict=True)
        return (dict(zip(self.columns, row, strict=True)) for row in cells)

    def __repr__(self) -> str:
        return self.summary()

    def least_count(self, row: int) -> int:
        """Return the count that a row is known to reach, below which it is never rounded."""
        return 0

    def write(self, path: FilePath) -> None:
        """Write the table as CSV, TSV, Excel, Markdown, Parquet or JSON, by its ending."""
        presenter().write(self, path)

    def to_pandas(self) -> pd.DataFrame:
        """Return the table as a pandas DataFrame. Whole numbers stay whole beside missing ones."""
        pandas = _optional("pandas")

        def convert(column: NDArray[Any]) -> Any:
            missing = np.ma.getmaskarray(column)
            series = pandas.Series(np.ma.getdata(column))
            if not missing.any():
                return series
            return (series.astype("Int64") if column.dtype.kind == "i" else series).mask(missing)

        return pandas.DataFrame({name: convert(column) for name, column in self.columns.items()})

    def to_polars(self) -> pl.DataFrame:
        """Return the table as a Polars DataFrame."""
        polars = _optional("polars")

        def convert(name: str, column: NDArray[Any]) -> Any:
            cells = np.ma.compressed(column)
            series = polars.Series(
                name, cells.tolist() if cells.dtype == object else cells, strict=False
            )
            if series.dtype == polars.Null:
                series = series.cast(polars.String)
            if len(cells) == len(column):
                return series
            return series.clear(len(column)).scatter(np.flatnonzero(~np.ma.getmask(column)), series)

        frame: pl.DataFrame = polars.DataFrame([convert(*item) for item in self.columns.items()])
        return frame


Fact: TypeAlias = "float | str | date | ArrayLike | Table | Sequence[Fact] | Facts | None"
Facts: TypeAlias = Mapping[str, Fact]
"""Named figures for programs, which JSON can hold."""


class Columns(Table):
    """A table that is nothing but its columns."""

    def __init__(self, columns: Mapping[str, ArrayLike], least: Sequence[int] = ()) -> None:
        self._columns = {name: np.asanyarray(column) for name, column in columns.items()}
        self._least_counts = least

    def least_count(self, row: int) -> int:
        return self._least_counts[row] if self._least_counts else 0

    @property
    def columns(self) -> Mapping[str, NDArray[Any]]:
        return self._columns


def _optional(library: str) -> Any:
    try:
        return import_module(library)
    except ModuleNotFoundError as error:
        error.add_note(f"headcount does not install {library}. Run: pip install {library}")
        raise
