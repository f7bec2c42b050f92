"""A table as a file: CSV, TSV, Parquet, JSON, Excel or Markdown."""

import datetime
import io
import math
import re
import tempfile
from pathlib import Path

import numpy as np

from headcount._core.errors import InputError
from headcount._core.results import Table
from headcount._output.answer import Answer
from headcount._output.cells import in_full
from headcount._output.report import markdown_table
from headcount._output.strict_json import as_json

_FORMATS = {".csv": "csv", ".tsv": "csv, DELIMITER '\t'", ".parquet": "parquet"}
TABLE_ENDINGS = (*_FORMATS, ".json", ".xlsx", ".md")
_FORMULA = re.compile(r"(?![-+]?\d*\.?\d+\Z)(\s*[-+=@]|[\t\r])")
_EXCEL_DIGITS, _EXCEL_EPOCH = 15, 1900


def table_bytes(table: Table, ending: str) -> bytes:
    """Return the content of a file with one of the `TABLE_ENDINGS`."""
    if ending == ".json":
        return f"{as_json(Answer('', table=table))}\n".encode()
    if ending == ".md":
        return f"{markdown_table(in_full(table))}\n".encode()
    return _workbook(table) if ending == ".xlsx" else _copy(table, ending)


def _workbook(table: Table) -> bytes:
    """Write numbers and dates as such, and as text whatever Excel would run, round or refuse."""
    from xlsxwriter import Workbook  # type: ignore[import-untyped]

    file = io.BytesIO()
    with Workbook(file, {"in_memory": True, "default_date_format": "yyyy-mm-dd"}) as book:
        sheet, whole = book.add_worksheet(), book.add_format({"num_format": "0"})

        def put(row: int, column: int, cell: object) -> object:
            if isinstance(cell, float):
                return math.isfinite(cell) and sheet.write_number(row, column, cell)
            if isinstance(cell, int) and abs(cell) < 10**_EXCEL_DIGITS:
                return sheet.write(row, column, cell, whole)
            if isinstance(cell, datetime.date) and cell.year > _EXCEL_EPOCH:
                return sheet.write_datetime(row, column, cell)
            return sheet.write_string(row, column, str(cell))

        for column, (name, cells) in enumerate(table.columns.items()):
            for row, cell in enumerate([name, *cells.tolist()]):
                if cell not in (None, "") and put(row, column, cell):
                    raise InputError(f"Row {row:,} is more than Excel can hold. Write a .csv file.")
        sheet.freeze_panes(1, 0)
        sheet.autofit()
    return file.getvalue()


def _copy(table: Table, ending: str) -> bytes:
    import duckdb

    from headcount._tables.sources.engine import connect, sql_name, sql_text

    protect = str if ending == ".parquet" else _inert
    columns, selected = {}, []
    for position, (name, column) in enumerate(table.columns.items()):
        key, cast = f"column{position}", ""
        if column.dtype == "datetime64[D]":
            column, cast = column.astype("datetime64[s]"), "::DATE"
        elif column.dtype.kind in "OUT":
            cells = (protect(cell) if isinstance(cell, str) else cell for cell in column.tolist())
            column = np.fromiter(cells, dtype=object, count=len(column))
        columns[key] = column
        selected.append(f"{key}{cast} AS {sql_name(protect(name))}")
    with connect() as connection, tempfile.TemporaryDirectory() as folder:
        connection.register("result", columns)
        file, query = Path(folder, "table"), f"SELECT {', '.join(selected)} FROM result"
        try:
            connection.sql(f"COPY ({query}) TO {sql_text(str(file))} (FORMAT {_FORMATS[ending]})")
        except duckdb.IOException as error:
            raise InputError(f"Cannot write the table: {error}.") from None
        return file.read_bytes()


def _inert(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    >>> [_inert(text) for text in ("=1+1", "@home", "-5", "A-1")]
    ["'=1+1", "'@home", '-5', 'A-1']
    """
    return "'" + text if _FORMULA.match(text) else text
