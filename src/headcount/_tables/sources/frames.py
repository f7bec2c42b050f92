"""Tables that an engine already holds, and Parquet files."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from headcount._core.errors import InputError
from headcount._tables.sources.base import SAMPLE_ROWS, Rows, Source
from headcount._tables.sources.engine import connect, reading_errors, sql_path, to_arrays, to_lists

if TYPE_CHECKING:
    from narwhals import LazyFrame


class FrameSource(Source):
    """A pandas, Polars, PyArrow, DuckDB or Spark table. Its rows are numbered from 1."""

    large = True

    def __init__(self, table: Any, name: str = "the table") -> None:
        import narwhals as nw

        try:
            frame = nw.from_native(table)
        except TypeError:
            raise InputError(
                f"data is a {type(table).__name__}, which is not a table. Give a path, a dict of "
                "columns, or a pandas, Polars, PyArrow, DuckDB or Spark table."
            ) from None
        except nw.exceptions.DuplicateError:
            raise InputError(f"Two columns of {name} have the same name. Rename one.") from None
        # pandas allows any label, such as 0.
        labels = {each: str(each) for each in frame.collect_schema() if not isinstance(each, str)}
        self._frame: LazyFrame[Any] = (frame.rename(labels) if labels else frame).lazy()
        self.name = name
        self.columns = self._frame.collect_schema().names()

    @cached_property
    def sample(self) -> dict[str, list[Any]]:
        return to_lists(self._frame.head(SAMPLE_ROWS))

    def frame(self) -> LazyFrame[Any]:
        return self._frame

    def _fetch(self, columns: Sequence[str]) -> Rows:
        cells = to_lists(self._frame.select(columns))
        filled = np.any([[cell is not None for cell in each] for each in cells.values()], axis=0)
        kept = np.flatnonzero(filled).tolist()
        return Rows(
            {name: [column[index] for index in kept] for name, column in cells.items()},
            [index + 1 for index in kept],
            [self.name] * len(kept),
            filled.size - len(kept),
        )

    def find(self, column: str, cell: Any) -> str:
        import narwhals as nw

        if self._frame.implementation.is_spark_like():  # Its rows have no order.
            return f"column {column!r} of {self.name}"
        value = nw.lit(cell.item() if isinstance(cell, np.generic) else cell)
        found = to_arrays(self._frame.select(found=(nw.col(column) == value).fill_null(False)))
        return f"row {found['found'].argmax() + 1} of {self.name}"


def open_parquet(paths: Sequence[Path], name: str) -> Source:
    """Open Parquet files as one table, matching their columns by name."""
    files = ", ".join(map(sql_path, paths))
    with reading_errors(name):
        return FrameSource(connect().sql(f"FROM read_parquet([{files}], union_by_name=true)"), name)
