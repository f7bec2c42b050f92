"""An answer as files to hand over: a table, a picture or a report. All are written, or none."""

import datetime
import io
import math
import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import numpy as np

from headcount._core.errors import InputError
from headcount._core.results import Columns, FilePath, Table
from headcount._output import figures, text
from headcount._output.answer import Answer
from headcount._output.cells import in_full
from headcount._output.strict_json import as_json

_FORMATS = {".csv": "csv", ".tsv": "csv, DELIMITER '\t'", ".parquet": "parquet"}
_FORMULA = re.compile(r"(?![-+]?\d*\.?\d+\Z)(\s*[-+=@]|[\t\r])")
_EXCEL_DIGITS, _EXCEL_EPOCH = 15, 1900
ENDINGS = {
    "output": (*_FORMATS, ".json", ".xlsx", ".md"),
    "plot": (".png", ".svg", ".pdf"),
    "report": (".html", ".htm"),
}
"""The endings that each kind of file may have."""


def write_files(answer: Answer, paths: Mapping[str, FilePath], command: str = "") -> None:
    """Write a file of each kind that `paths` names."""
    named = {kind: destination(path, ENDINGS[kind]) for kind, path in paths.items()}
    contents = [file_bytes(answer, kind, at.suffix.lower(), command) for kind, at in named.items()]
    with ExitStack() as drafts:
        for path, content in zip(named.values(), contents, strict=True):
            drafts.enter_context(_replacing(path)).write_bytes(content)


def file_bytes(answer: Answer, kind: str, ending: str, command: str = "") -> bytes:
    """Return the content of a file of one kind, with one of its `ENDINGS`."""
    if kind == "report":
        return text.as_html(answer, "report", command).encode(errors="replace")
    if kind == "plot":
        if not answer.pictures:
            raise InputError("This answer has no picture. Ask for none.")
        return figures.picture_bytes(partial(answer.draw, titled=True), ending)
    table = _figures_of(answer)
    if ending == ".json":
        return f"{as_json(Answer('', table=table))}\n".encode()
    if ending == ".md":
        words = text.as_markdown(answer) if answer.headline else text.markdown_table(in_full(table))
        return f"{words.rstrip()}\n".encode()
    return _workbook(table) if ending == ".xlsx" else _copy(table, ending)


def _figures_of(answer: Answer) -> Table:
    """Return the answer's table or, if it has none, its single figures as one row."""
    if answer.table is not None:
        return answer.table
    facts = {**answer.facts}
    if isinstance(worth := facts.get("value"), Mapping):
        facts |= {"value": worth["median"], "value_low": worth["low"], "value_high": worth["high"]}
    return Columns({name: [at] for name, at in facts.items() if isinstance(at, int | float | str)})


def destination(path: FilePath, endings: Collection[str]) -> Path:
    """Return `path`, having checked what can be known before any work is done."""
    target = Path(os.path.expanduser(path))  # noqa: PTH111 (Path raises for an unknown user)
    if target.suffix.lower() not in endings:
        raise InputError(
            f"Cannot tell what format {target} should have. End its name in: {', '.join(endings)}."
        )
    if not os.path.isdir(target.parent):  # noqa: PTH112 (Path raises for a name too long)
        raise InputError(f"Cannot write {target}: there is no folder {target.parent}. Create it.")
    if os.path.isdir(target):  # noqa: PTH112
        raise InputError(f"Cannot write {target}: it is a folder. Choose another name.")
    return target


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """Yield a draft to write, which then takes the place of `path`."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{os.urandom(8).hex()}")
    try:
        draft.touch(exist_ok=False)
        with suppress(FileNotFoundError):
            shutil.copymode(target, draft)
        yield draft
        draft.replace(target)
    except OSError as error:
        cause = error.strerror or error
        raise InputError(f"Cannot write {path}: {cause}. Choose another place.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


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


def _inert(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    >>> [_inert(text) for text in ("=1+1", "@home", "-5", "A-1")]
    ["'=1+1", "'@home", '-5', 'A-1']
    """
    return "'" + cell if _FORMULA.match(cell) else cell
