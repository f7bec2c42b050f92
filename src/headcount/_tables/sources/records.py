"""A source made of sheets of text: text files, workbooks, JSON and dicts."""

from __future__ import annotations

import csv
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import groupby, islice
from typing import TYPE_CHECKING, Any

from headcount._tables.sources.base import MAX_FETCHED_ROWS, SAMPLE_ROWS, Source, check_same_columns
from headcount._tables.sources.engine import (
    EngineError,
    connect,
    csv_options,
    reading_errors,
    sql_name,
    sql_paths,
)
from headcount._tables.sources.scratch import scratch_path
from headcount._tables.sources.sheets import FILES, Sheet

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation
    from narwhals import LazyFrame

# From this size, the cells are worth handing to an engine, which takes time to start.
LARGE_BYTES = 1 << 20
_MOST_REMARKS = 4


class RecordSource(Source):
    """One or more sheets with the same columns. Every cell is text, stripped of spaces."""

    def __init__(self, sheets: Sequence[Sheet], name: str, size: int = 0) -> None:
        """Join `sheets`, whose files have `size` bytes together."""
        super().__init__()
        check_same_columns({sheet.name: sheet.header.names for sheet in sheets})
        self.name, self.columns, self.large = name, sheets[0].header.names, size >= LARGE_BYTES
        self._sheets = sheets
        self.left_out = [sentence for sheet in sheets for sentence in sheet.left_out]
        if len(self.left_out) > _MOST_REMARKS:
            self.left_out = [self.left_out[0], "Such rows were left out of other files too."]

    @cached_property
    def sample(self) -> dict[str, list[Any]]:
        return _by_column(islice(self._rows(self._sheets, self.columns), SAMPLE_ROWS), self.columns)

    def frame(self) -> LazyFrame[Any]:
        import narwhals as nw

        if not self.large:  # A damaged row is named here, and would not be in a later query.
            self._count(MAX_FETCHED_ROWS)
        frame: LazyFrame[Any] = nw.from_native(self._relation)
        return frame

    def find(self, column: str, cell: Any) -> str:
        rows = zip(self._rows(self._sheets, [column]), self._places(), strict=True)
        places = (f"row {number} of {file}" for cells, (file, number) in rows if cells == [cell])
        return next(places, f"column {column!r} of {self.name}")

    def _count(self, limit: int) -> int:
        [count] = self._compute(self._relation.limit(limit).count("*")).values()
        return int(count[0])

    def _cells(self, columns: Sequence[str]) -> dict[str, list[Any]]:
        if not any(sheet.query for sheet in self._sheets):
            return _by_column(self._rows(self._sheets, columns), columns)
        return self._compute(self._relation.project(", ".join(map(sql_name, columns))))

    def _places(self) -> Iterator[tuple[str, int]]:
        return ((sheet.name, number) for sheet in self._sheets for number, _ in sheet.body())

    def _rows(self, sheets: Iterable[Sheet], columns: Sequence[str]) -> Iterator[list[str]]:
        for sheet in sheets:
            names = [name.casefold() for name in sheet.header.names]
            positions = [names.index(column.casefold()) for column in columns]
            yield from ([cells[at] for at in positions] for _, cells in sheet.body())

    def _compute(self, relation: DuckDBPyRelation) -> dict[str, list[Any]]:
        try:
            with reading_errors(self.name):
                return {name: list(cells.tolist()) for name, cells in relation.fetchnumpy().items()}
        except EngineError:
            # DuckDB does not say which row is damaged, so Python reads on to it.
            deque(self._places(), maxlen=0)
            raise

    @cached_property
    def _relation(self) -> DuckDBPyRelation:
        connection, parts = connect(), []
        with reading_errors(self.name):
            for query, sheets in groupby(self._sheets, lambda sheet: sheet.query):
                if query:
                    parts.append(query.replace(FILES, sql_paths(each.path for each in sheets)))
                else:
                    parts.append(self._load(sheets, connection, f"cells{len(parts)}"))
            names = ", ".join(map(sql_name, self.columns))
            return connection.sql(" UNION ALL ".join(f"SELECT {names} FROM ({q})" for q in parts))

    def _load(self, sheets: Iterable[Sheet], connection: DuckDBPyConnection, table: str) -> str:
        """Put the rows of `sheets` in a new table, and return the query for it."""
        copy = scratch_path()
        try:
            with copy.open("w", encoding="utf-8", errors="replace", newline="") as file:
                csv.writer(file).writerows(self._rows(sheets, self.columns))
            options = csv_options(self.columns, ",", r"\r\n")
            connection.execute(
                f"CREATE TEMP TABLE {table} AS FROM read_csv({sql_paths([copy])}, {options})"
            )
        finally:
            copy.unlink(missing_ok=True)
        return f"FROM {table}"


def _by_column(rows: Iterable[list[str]], columns: Sequence[str]) -> dict[str, list[Any]]:
    cells = [cell or None for row in rows for cell in row]
    return {name: cells[at :: len(columns)] for at, name in enumerate(columns)}
