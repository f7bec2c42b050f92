"""What every result can do: explain itself, draw itself and write a report."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from numpy.typing import NDArray

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FilePath = str | PathLike[str]


class Presenter(Protocol):
    """The services that results ask of the presentation layer, which they cannot import."""

    def summary(self, result: Result, prob: float) -> str: ...
    def html(self, result: Result) -> str: ...
    def plot(self, result: Result, ax: Axes | None, **options: Any) -> Axes: ...
    def report(self, result: Result, path: FilePath, prob: float) -> None: ...
    def write(self, table: Table, path: FilePath) -> None: ...


class Result:
    """Anything that headcount gives as an answer."""

    _presenter: ClassVar[Presenter]  # Supplied once, by the package's __init__.

    def summary(self, prob: float = 0.9) -> str:
        """Explain the result in a few plain lines, as the command line does.

        `prob` is the probability of the interval, unless the result was computed for one.
        """
        return self._presenter.summary(self, prob)

    def plot(self, ax: Axes | None = None, **options: Any) -> Axes:
        """Draw the result on `ax`, or on a new figure, and return the axes."""
        return self._presenter.plot(self, ax, **options)

    def report(self, path: FilePath, prob: float = 0.9) -> None:
        """Write one self-contained HTML page with the answer, its picture and its assumptions."""
        self._presenter.report(self, path, prob)

    def _repr_html_(self) -> str:
        return self._presenter.html(self)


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

    def write(self, path: FilePath) -> None:
        """Write the table as CSV, TSV, Parquet or JSON, by the ending of `path`, all or nothing."""
        self._presenter.write(self, path)
