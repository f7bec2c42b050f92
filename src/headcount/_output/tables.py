"""A table as a CSV, TSV, Parquet or JSON file."""

import re
from pathlib import Path

import numpy as np

from headcount._core.results import FilePath, Table
from headcount._output.answer import Answer
from headcount._output.files import replacing
from headcount._output.strict_json import as_json
from headcount._tables.sources.engine import connect, sql_name, sql_text

_FORMATS = {".csv": "csv", ".tsv": "csv, DELIMITER '\t'", ".parquet": "parquet"}
TABLE_ENDINGS = (*_FORMATS, ".json")
_FORMULA = re.compile(r"(?![-+]?\d*\.?\d+\Z)(\s*[-+=@]|[\t\r])")


def write(table: Table, path: FilePath) -> None:
    """Write the rows in the format that the ending of `path` names."""
    with replacing(path, TABLE_ENDINGS) as draft:
        if draft.suffix == ".json":
            draft.write_text(as_json(Answer("", table=table)) + "\n", encoding="utf-8")
        else:
            _copy(table, draft)


def _copy(table: Table, draft: Path) -> None:
    import duckdb

    protect = str if draft.suffix == ".parquet" else _inert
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
    with connect() as connection:
        connection.register("result", columns)
        try:
            connection.execute(
                f"COPY (SELECT {', '.join(selected)} FROM result) TO {sql_text(str(draft))} "
                f"(FORMAT {_FORMATS[draft.suffix]}, USE_TMP_FILE false)"
            )
        except duckdb.IOException as error:
            raise OSError(str(error)) from None


def _inert(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    >>> [_inert(text) for text in ("=1+1", "@home", "-5", "A-1")]
    ["'=1+1", "'@home", '-5', 'A-1']
    """
    return "'" + text if _FORMULA.match(text) else text
