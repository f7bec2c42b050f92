"""Sources whose rows are read one at a time, as text: text files, workbooks and JSON."""

from __future__ import annotations

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

from headcount._core.errors import InputError
from headcount._tables.messages import names_listed, shown
from headcount._tables.sources.base import SAMPLE_ROWS, Rows, Source
from headcount._tables.sources.engine import (
    EngineError,
    connect,
    reading_errors,
    scratch_path,
    sql_name,
    sql_path,
    sql_text,
)
from headcount._tables.sources.header import Header, Record, find_header

if TYPE_CHECKING:
    from narwhals import LazyFrame

# The first cell of a row that sums up the others, and so holds no observation.
TOTAL = "(?i)^(?:grand |sub-?)?totals?:?$"


@dataclass(frozen=True)
class Sheet:
    """The rows of one file. `query`, if DuckDB can scan the file itself, gives the same cells."""

    name: str
    header: Header
    records: Callable[[], Iterable[Record]]
    query: str | None = None

    def body(self) -> Iterator[Record]:
        """Yield the rows below the header at its width, up to the last that holds data."""
        width, is_total = len(self.header.names), re.compile(TOTAL).match
        empty: list[int] = []
        for number, cells in self.records():
            if number <= self.header.above:
                continue
            if not any(cells) or (width > 1 and is_total(cells[0])):
                empty.append(number)
                continue
            if empty:
                yield from ((gap, [""] * width) for gap in empty)
                empty.clear()
            if len(cells) != width:
                if any(cells[width:]):
                    raise InputError(
                        f"Row {number} of {self.name} has more cells than the header has names: "
                        f"{shown(', '.join(cells))}. Name every column, and put quotes around "
                        "a value that holds the separator."
                    )
                cells = (cells + [""] * width)[:width]
            yield number, cells


def header_of(records: Iterable[Record], name: str, *, expected: bool = True) -> Header:
    """Find the header among the first rows of a file."""
    head = list(islice((record for record in records if any(record[1])), SAMPLE_ROWS))
    if not head:
        raise InputError(f"There is nothing in {name}. Check that it was saved in full.")
    return find_header(head, expected=expected)


class RecordSource(Source):
    """One or more sheets with the same columns. Every cell is text, stripped of spaces."""

    def __init__(self, sheets: Sequence[Sheet], name: str, *, large: bool = False) -> None:
        self.name = name
        self.columns = sheets[0].header.names
        self.large = large
        self._sheets = sheets
        for sheet in sheets:
            if {*map(str.casefold, sheet.header.names)} != {*map(str.casefold, self.columns)}:
                raise InputError(
                    f"{sheet.name} has the columns {names_listed(sheet.header.names)}, but "
                    f"{sheets[0].name} has {names_listed(self.columns)}. Choose files that agree."
                )

    def _rows(self, sheets: Iterable[Sheet], columns: Sequence[str]) -> Iterator[Any]:
        for sheet in sheets:
            names = [name.casefold() for name in sheet.header.names]
            positions = [names.index(column.casefold()) for column in columns]
            for number, cells in sheet.body():
                yield sheet.name, number, [cells[at] for at in positions]

    @cached_property
    def sample(self) -> dict[str, list[Any]]:
        rows = [cells for *_, cells in islice(self._rows(self._sheets, self.columns), SAMPLE_ROWS)]
        return {name: [row[at] or None for row in rows] for at, name in enumerate(self.columns)}

    def check_size(self, limit: int) -> None:
        try:
            super().check_size(limit)
        except EngineError:
            # DuckDB does not say which row is damaged, so Python reads on to it.
            deque(self._rows(self._sheets, []), maxlen=0)
            raise

    def _fetch(self, columns: Sequence[str]) -> Rows:
        files, numbers, flat, blank = [], [], [], 0
        for file, number, cells in self._rows(self._sheets, columns):
            if any(cells):
                files.append(file)
                numbers.append(number)
                flat += cells
            else:
                blank += 1
        filled = {
            name: [cell or None for cell in flat[at :: len(columns)]]
            for at, name in enumerate(columns)
        }
        return Rows(filled, numbers, files, blank)

    def find(self, column: str, cell: Any) -> str:
        rows = self._rows(self._sheets, [column])
        places = (f"row {number} of {file}" for file, number, cells in rows if cells == [cell])
        return next(places, f"column {column!r} of {self.name}")

    def frame(self) -> LazyFrame[Any]:
        return self._frame

    @cached_property
    def _frame(self) -> LazyFrame[Any]:
        import narwhals as nw

        connection = connect()
        names = ", ".join(map(sql_name, self.columns))
        queries = [sheet.query for sheet in self._sheets if sheet.query]
        with reading_errors(self.name):
            if unscanned := [sheet for sheet in self._sheets if not sheet.query]:
                copy = scratch_path()
                with copy.open("w", encoding="utf-8", newline="") as file:
                    rows = self._rows(unscanned, self.columns)
                    csv.writer(file).writerows(cells for *_, cells in rows)
                connection.execute(
                    f"CREATE TABLE cells AS FROM read_csv({sql_path(copy)}, "
                    f"{csv_options(self.columns, ',')}, "
                    r"new_line='\r\n')"
                )
                copy.unlink()
                queries.append("FROM cells")
            union = " UNION ALL ".join(f"SELECT {names} FROM ({query})" for query in queries)
            frame: LazyFrame[Any] = nw.from_native(connection.sql(union))
        return frame


def text_columns(names: Iterable[str]) -> str:
    """Return the option that makes DuckDB read these columns as text."""
    return "columns={" + ", ".join(f"{sql_text(name)}: 'VARCHAR'" for name in names) + "}"


def csv_options(names: Iterable[str], separator: str) -> str:
    """Return the options that make DuckDB read cells as text and guess nothing."""
    return (
        f"{text_columns(names)}, delim={sql_text(separator)}, quote='\"', escape='\"', "
        "header=false, auto_detect=false, hive_partitioning=false, compression='none'"
    )
