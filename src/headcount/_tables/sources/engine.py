"""Embedded DuckDB, and getting results out of any engine without pandas or PyArrow."""

from __future__ import annotations

import csv
import re
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from headcount._core.errors import InputError
from headcount._tables.scratch import Scratch

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation
    from narwhals import LazyFrame
    from numpy.typing import NDArray

# Beyond this DuckDB spills to disk, which keeps the whole process under 2 GB.
MEMORY_LIMIT = "1500MB"
MAX_LINE_BYTES = 2_000_000
"""DuckDB's limit on a row of a CSV file."""


class EngineError(InputError):
    """Data that DuckDB could not read."""


class Dialect(NamedTuple):
    """How a CSV file is written, with the number of rows to `skip` above its data."""

    names: list[str]
    separator: str = ","
    line_end: str = r"\r\n"
    skip: int = 0
    quoted: bool = True


class Csv(NamedTuple):
    """A file so plain that DuckDB can read it as it is."""

    path: Path
    dialect: Dialect


def connect(scratch: Scratch | None = None) -> DuckDBPyConnection:
    """Open a database that loads no extension, so stays off the network, and spills privately.

    It keeps the files in `scratch` for as long as it, or a relation from it, is in use.
    """
    import duckdb

    scratch = scratch or Scratch()
    connection = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "memory_limit": MEMORY_LIMIT,
            "temp_directory": str(scratch.path()),
        }
    )
    weakref.finalize(connection, lambda _: None, scratch)
    connection.execute("SET enable_progress_bar = false")
    return connection


def sql_text(text: str) -> str:
    """Return `text` as an SQL string."""
    return "'" + text.replace("'", "''") + "'"


def sql_name(name: str) -> str:
    """Return `name` as an SQL identifier."""
    return '"' + name.replace('"', '""') + '"'


def sql_paths(paths: Iterable[Path]) -> str:
    """Return `paths` as an SQL list, in which DuckDB takes each for one local file, not a glob."""
    escaped = (re.sub(r"[*?[]", r"[\g<0>]", str(path.absolute())) for path in paths)
    return f"[{', '.join(map(sql_text, escaped))}]"


def stacked(
    parts: Iterable[Csv | Iterable[list[str]]], names: list[str], scratch: Scratch
) -> LazyFrame[Any]:
    """Return one table of text from files and from rows, which DuckDB takes only from a file."""
    import narwhals as nw

    connection, queries = connect(scratch), list[str]()
    for dialect, alike in groupby(parts, lambda part: isinstance(part, Csv) and part.dialect):
        files: list[Any] = list(alike)
        if dialect:
            queries.append(_scan([each.path for each in files], dialect))
            continue
        copy = scratch.path()
        with copy.open("w", encoding="utf-8", errors="replace", newline="") as file:
            csv.writer(file).writerows(chain.from_iterable(files))
        table = f"cells{len(queries)}"
        connection.execute(f"CREATE TEMP TABLE {table} AS {_scan([copy], Dialect(names))}")
        queries.append(f"FROM {table}")
        copy.unlink()
    selections = (f"SELECT {', '.join(map(sql_name, names))} FROM ({each})" for each in queries)
    frame: LazyFrame[Any] = nw.from_native(connection.sql(" UNION ALL ".join(selections)))
    return frame


def _scan(paths: Iterable[Path], dialect: Dialect) -> str:
    """Return a query that guesses nothing, pads short rows, and fails on a cell too many."""
    names, separator, line_end, skip, quoted = dialect
    extra = f"c{len(names)}"
    cells = (f"nullif(trim(c{at}), '') AS {sql_name(name)}" for at, name in enumerate(names))
    columns = ", ".join(f"c{at}: 'VARCHAR'" for at in range(len(names) + 1))
    # Quotes may hide a line end, and then DuckDB cannot pad short rows in parallel.
    return f"""
        SELECT {", ".join(cells)} FROM read_csv({sql_paths(paths)}, columns={{{columns}}},
            delim={sql_text(separator)}, new_line='{line_end}', quote='"', escape='"', skip={skip},
            header=false, auto_detect=false, hive_partitioning=false, compression='none',
            null_padding=true, parallel={not quoted})
        WHERE CASE WHEN {extra} IS NULL OR trim({extra}) = '' THEN true ELSE error(
            'a row has more cells than the header has names: ' || concat_ws(', ', c0, {extra})) END
    """


def exact(relation: DuckDBPyRelation, zone: str = "UTC") -> DuckDBPyRelation:
    """Recast what NumPy would round, as text, and zoned times as the clocks in `zone` showed them.

    DuckDB would show such times in the zone of the machine.
    """
    cells = []
    for name, kind in zip(map(sql_name, relation.columns), relation.types, strict=True):
        cell = name
        if kind.id in ("decimal", "hugeint", "uhugeint", "bignum", "uuid"):
            cell = rf"regexp_replace({name}::VARCHAR, '\.0+$', '')"
        elif kind.id in ("timestamp with time zone", "timestamptz_ns"):
            named, offset = ("UTC", zone) if zone[0] in "+-" else (zone, "0:00")
            cell = f"timezone({sql_text(named)}, {name}::TIMESTAMPTZ)"
            cell += f" + INTERVAL '{offset.lstrip('+')}:00'"
        cells.append(f"{cell} AS {name}")
    return relation.project(", ".join(cells))


@contextmanager
def reading_errors(name: str = "the data") -> Iterator[None]:
    """Turn DuckDB's complaints about a file into an `InputError`."""
    import duckdb

    try:
        yield
    except duckdb.Error as error:
        cause = " ".join(str(error).split("Possible ")[0].splitlines()[:3]).strip(" .")
        cause = re.sub(r"^[\w ]+ Error: ", "", cause)
        raise EngineError(f"Cannot read {name}: {cause}. Correct it, or export it again.") from None
    except RuntimeError as error:
        if str(error) == "Query interrupted":  # This is what DuckDB makes of Ctrl-C.
            raise KeyboardInterrupt from None
        raise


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
    """Compute `frame` as Python values, so no integer becomes a float."""
    if frame.implementation.is_duckdb():
        return {name: _to_list(array) for name, array in to_arrays(frame).items()}
    return {column.name: column.to_list() for column in frame.collect().iter_columns()}


def _to_list(array: NDArray[Any]) -> list[Any]:
    # Python's times stop at microseconds, so NumPy would give finer ones as integers.
    return list((array.astype("datetime64[us]") if array.dtype.kind == "M" else array).tolist())
