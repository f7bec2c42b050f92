"""Tables whose columns have names and types already: frames, Parquet files and dicts."""

from __future__ import annotations

import base64
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import cached_property, reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from headcount._core.errors import InputError
from headcount._tables.cells import as_text, is_blank
from headcount._tables.names import check_same_columns
from headcount._tables.options import ReadOptions
from headcount._tables.scratch import Scratch
from headcount._tables.sources import engine
from headcount._tables.sources.base import MAX_FETCHED_ROWS, SAMPLE_ROWS, Row, Source
from headcount._tables.sources.engine import count_rows, exact, to_arrays, to_lists
from headcount._tables.sources.header import Header, Record, column_names
from headcount._tables.sources.sheets import TAIL_ROWS, Sheet, make_sheet
from headcount._tables.sources.suspects import is_doubtful

if TYPE_CHECKING:
    from narwhals import LazyFrame

# Parquet keeps times in UTC. Their zone is a string in the schema that Arrow stores beside them.
_ZONE = re.compile(
    rb"\0((?:Africa|America|Antarctica|Asia|Atlantic|Australia|Europe|Indian|Pacific|US|Etc)"
    rb"/[\w/+-]+|[+-]\d\d:\d\d)\0"
)


class FrameSource(Source):
    """A pandas, Polars, PyArrow, DuckDB or Spark table. Its rows are numbered from 1."""

    def __init__(
        self, frame: LazyFrame[Any], name: str, options: ReadOptions, scratch: Scratch | None
    ) -> None:
        sheet = Sheet(name, Header(frame.collect_schema().names(), 0), list)
        super().__init__(name, lambda: [sheet], options, scratch)
        self._frame: LazyFrame[Any] = frame
        self.large = True

    @cached_property
    def sample(self) -> dict[str, list[Any]]:
        return _cleaned(self._frame.head(SAMPLE_ROWS))

    def preview(self, start: int = 0, count: int = 100) -> list[Row]:
        records = _records(to_lists(self._frame.head(start + count)))
        return [Row(self.name, *record) for record in records[start:]]

    def find(self, column: str, cell: Any) -> str:
        import narwhals as nw

        if self._frame.implementation.is_spark_like():  # Its rows have no order.
            return f"column {column!r} of {self.name}"
        value = nw.lit(cell.item() if isinstance(cell, np.generic) else cell)
        found = to_arrays(self._frame.select(found=(nw.col(column) == value).fill_null(False)))
        return f"row {found['found'].argmax() + 1} of {self.name}"

    def _cells(self, columns: Sequence[str]) -> dict[str, list[Any]]:
        return _cleaned(self._frame.select(columns))

    def _places(self) -> Callable[[], Iterator[tuple[str, int]]]:
        return lambda: ((self.name, index + 1) for index in range(count_rows(self._frame)))


def open_dict(
    columns: Mapping[Any, Any], name: str = "the table", options: ReadOptions | None = None
) -> Source:
    """Open a dict that maps each name to a list of cells."""
    sheet = _sheet(columns, name, options or {})
    return Source(name, lambda: [sheet], options or {})


def open_frame(
    table: Any, name: str, options: ReadOptions, scratch: Scratch | None = None
) -> Source:
    """Open a frame. If it has rows to skip, totals or notes, it is read as a dict would be."""
    frame, skips = _as_frame(table), options.get("skip_rows")
    source = FrameSource(frame.lazy(), name, options, scratch)
    if skips:
        source.check_size(MAX_FETCHED_ROWS)
    if skips or _is_doubtful(frame, source):
        sheet = _sheet(to_lists(source.frame()), name, options)
        if skips or sheet.suspects:
            return Source(name, lambda: [sheet], options)
    return source


def _is_doubtful(frame: Any, source: Source) -> bool:
    """Tell from the ends of a frame that is ordered and not huge if it may have totals or notes."""
    import narwhals as nw

    if frame.implementation.is_spark_like():
        return False
    head, tail, native = _records(source.sample), [], frame.to_native()
    if len(head) == SAMPLE_ROWS:
        if (rows := source.count(MAX_FETCHED_ROWS)) == MAX_FETCHED_ROWS:
            return False
        start = rows - TAIL_ROWS
        # Narwhals has no tail for a lazy frame.
        end = native.limit(TAIL_ROWS, start) if frame.implementation.is_duckdb() else native[start:]
        tail = _records(to_lists(nw.from_native(end).lazy()))
    head, tail = ([row for row in part if any(row[1])] for part in (head, tail))
    return bool(head) and is_doubtful(head, tail)


def open_parquet(paths: list[Path], name: str, options: ReadOptions, scratch: Scratch) -> Source:
    """Open Parquet files as one table, matching their columns by name."""
    connection, files = engine.connect(scratch), engine.sql_paths(paths)
    with engine.reading_errors(name):
        schemas = connection.sql(
            "SELECT list(file_name ORDER BY file_name) AS files FROM (SELECT file_name, "
            "list_sort(list((name, type, converted_type, logical_type)) FILTER (type IS NOT NULL)) "
            f"AS fields FROM parquet_schema({files}) GROUP BY 1) GROUP BY fields ORDER BY files"
        ).fetchall()
        stored = connection.sql(
            f"SELECT DISTINCT value FROM parquet_kv_metadata({files}) WHERE key = 'ARROW:schema'"
        ).fetchall()
        zones = {zone for (text,) in stored for zone in _ZONE.findall(base64.b64decode(text))}
        zone = zones.pop().decode() if len(zones) == 1 else "UTC"

        parts = {}
        for (alike,) in schemas:
            scan = f"FROM read_parquet({engine.sql_paths(map(Path, alike))}, union_by_name=true"
            own = connection.sql(f"{scan}, hive_partitioning=false)")
            # A folder such as plant=A/ supplies a column, but does not replace the file's own.
            folders = {key.casefold() for key in re.findall(r"([^/\\]+)=", alike[0])}
            clash = folders & {*map(str.casefold, own.columns)}
            parts[alike[0]] = exact(own if clash else connection.sql(f"{scan})"), zone)
        check_same_columns({file: part.columns for file, part in parts.items()})

        first, *others = parts.values()
        if others:
            # Text holds a column of any two types exactly, where their common type might not.
            names = map(engine.sql_name, first.columns)
            cells = ", ".join(f"{each}::VARCHAR AS {each}" for each in names)
            first = reduce(type(first).union, (part.project(cells) for part in parts.values()))
        return open_frame(first, name, options, scratch)


def _sheet(columns: Mapping[Any, Any], name: str, options: ReadOptions) -> Sheet:
    records = _records(columns)
    header = Header(column_names([str(each) for each in columns], len(columns)), 0)
    return make_sheet(name, lambda: records, options, header, records[-TAIL_ROWS:])


def _cleaned(frame: LazyFrame[Any]) -> dict[str, list[Any]]:
    """Compute `frame`, with text stripped and None for an empty cell, as a file's cells are."""

    def clean(cell: object) -> object:
        return cell.strip() or None if isinstance(cell, str) else None if is_blank(cell) else cell

    return {
        name: cells if {*map(type, cells)} <= {int, date, datetime} else list(map(clean, cells))
        for name, cells in to_lists(frame).items()
    }


def _records(columns: Mapping[Any, Any]) -> list[Record]:
    try:
        rows = zip(*map(_texts, columns.values()), strict=True)
        return list(enumerate(map(list, rows), 1))
    except (TypeError, ValueError):
        raise InputError(
            "The columns of data differ in length. Give lists of one length."
        ) from None


def _texts(cells: Any) -> Iterator[str]:
    if type(cells) is np.ndarray and cells.dtype.kind in "iu":
        return map(str, cells.tolist())
    # The items of an Arrow array are no values.
    return map(as_text, cells.to_pylist() if hasattr(cells, "to_pylist") else cells)


def _as_frame(table: Any) -> Any:
    """Return a Narwhals frame, with names that its engine can address and types that stay exact."""
    import narwhals as nw

    if nw.dependencies.is_pandas_like_dataframe(table):
        # A column's label may be a number, or a tuple under a MultiIndex.
        labels = (each if isinstance(each, tuple) else [each] for each in table.columns)
        table = table.set_axis([" ".join(map(str, each)).strip() for each in labels], axis=1)
        for name in table.columns[table.dtypes == "object"]:
            if any(isinstance(cell, Decimal) for cell in table[name].head(SAMPLE_ROWS)):
                table = table.assign(**{name: table[name].map(as_text)})
    elif nw.dependencies.is_pyarrow_table(table):
        for at, kind in enumerate(table.schema.types):
            if kind == "float16":
                table = table.set_column(at, table.column_names[at], table[at].cast("float32"))
    try:
        frame = nw.from_native(table)
    except TypeError:
        raise InputError(
            f"data is a {type(table).__name__}, which is not a table. Give a path, a dict of "
            "columns, or a pandas, Polars, PyArrow, DuckDB or Spark table."
        ) from None
    except nw.exceptions.DuplicateError:
        raise InputError("Two columns of the table have the same name. Rename one.") from None
    native = frame.to_native()
    if frame.implementation.is_duckdb():
        return nw.from_native(exact(native))
    if frame.implementation.is_spark_like():  # Spark takes a dot for the way into a struct.
        frame = nw.from_native(native.toDF(*(re.sub("[.`]", "_", each) for each in native.columns)))
    wide = nw.Decimal, nw.Int128, nw.UInt128
    for name in [name for name, kind in frame.collect_schema().items() if kind in wide]:
        frame = frame.with_columns(nw.col(name).cast(nw.String).str.replace_all(r"\.0+$", ""))
    return frame
