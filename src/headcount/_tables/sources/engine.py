"""Embedded DuckDB, and getting results out of any engine without pandas or PyArrow."""

from __future__ import annotations

import atexit
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from headcount._core.errors import InputError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection
    from narwhals import LazyFrame
    from numpy.typing import NDArray

# Beyond this DuckDB spills to disk, which keeps the whole process under 2 GB.
MEMORY_LIMIT = "1500MB"


class EngineError(InputError):
    """Data that DuckDB could not read."""


@cache
def _scratch() -> Path:
    folder = tempfile.mkdtemp(prefix="headcount-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def scratch_path() -> Path:
    """Return an unused path in a private folder that is deleted when Python exits."""
    return _scratch() / os.urandom(8).hex()


def connect() -> DuckDBPyConnection:
    """Open a database that loads no extension, so stays off the network, and spills privately."""
    import duckdb

    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "memory_limit": MEMORY_LIMIT,
            "temp_directory": str(scratch_path()),
        }
    )
    connection.execute("SET enable_progress_bar = false")
    return connection


def sql_text(text: str) -> str:
    """Return `text` as an SQL string."""
    return "'" + text.replace("'", "''") + "'"


def sql_name(name: str) -> str:
    """Return `name` as an SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def sql_path(path: Path) -> str:
    """Return `path` as an SQL string that DuckDB takes for one local file, not for a glob."""
    return sql_text(re.sub(r"[*?[]", r"[\g<0>]", str(path.absolute())))


@contextmanager
def reading_errors(name: str = "the data") -> Iterator[None]:
    """Turn DuckDB's complaints about a file into an `InputError`."""
    import duckdb

    try:
        yield
    except duckdb.Error as error:
        cause = " ".join(str(error).split("Possible ")[0].splitlines()[:3]).strip(" .")
        raise EngineError(f"Cannot read {name}: {cause}. Correct it, or export it again.") from None


def to_arrays(frame: LazyFrame[Any]) -> dict[str, NDArray[Any]]:
    """Compute `frame`. DuckDB masks nulls; the other engines give None or NaN."""
    if frame.implementation.is_duckdb():
        with reading_errors():
            return dict(frame.to_native().fetchnumpy())
    return {column.name: column.to_numpy() for column in frame.collect().iter_columns()}


def count_rows(frame: LazyFrame[Any]) -> int:
    """Return the number of rows in `frame`."""
    import narwhals as nw

    return int(to_arrays(frame.select(rows=nw.len()))["rows"][0])


def to_lists(frame: LazyFrame[Any]) -> dict[str, list[Any]]:
    """Compute `frame` as Python values, with None for a null, so no integer becomes a float."""
    if frame.implementation.is_duckdb():
        return {name: _to_list(array) for name, array in to_arrays(frame).items()}
    return {
        column.name: [
            None if null else cell
            for cell, null in zip(column.to_list(), column.is_null().to_list(), strict=True)
        ]
        for column in frame.collect().iter_columns()
    }


def _to_list(array: NDArray[Any]) -> list[Any]:
    # Python's times stop at microseconds, so NumPy would give finer ones as integers.
    return list((array.astype("datetime64[us]") if array.dtype.kind == "M" else array).tolist())
