"""JSON: objects one to a line, in an array, or in an array of an object.

Python reads a small file. DuckDB rewrites a large one as CSV, and finds the fault in a bad one.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._tables.options import ReadOptions
from headcount._tables.scratch import Scratch
from headcount._tables.sources import base
from headcount._tables.sources.engine import connect, reading_errors, sql_paths, sql_text
from headcount._tables.sources.files import File, decoded, from_path
from headcount._tables.sources.header import Header, column_names
from headcount._tables.sources.sheets import Sheet, make_sheet
from headcount._tables.sources.text import delimited_sheet

_MAX_OBJECT_BYTES = 100_000_000

Keys = tuple[str, ...]


def json_sheet(file: File, options: ReadOptions, scratch: Scratch) -> Sheet:
    """Read objects as rows. The first supply the columns, with names like ``case.serial``."""
    if (rows := _small(file)) is None:
        return _by_engine(file, options, scratch)
    if keys := _inner_array(rows, file.name, options):
        rows = dict(_leaves(rows[0]))[keys]
    columns, header = _columns(rows[: base.SAMPLE_ROWS], file.name)
    cells = ([_text(row.get(keys)) for keys in columns] for row in map(dict, map(_leaves, rows)))
    records = list(enumerate(cells, 1))
    return make_sheet(file.name, lambda: records, options, header)


def _small(file: File) -> list[Any] | None:
    """Return the values of a file that is small and valid."""
    if file.size >= base.LARGE_BYTES / 4:  # Python is that much slower on JSON than on CSV.
        return None
    text = file.path.read_text("utf-8-sig")
    for array in text, "[" + ",".join(filter(str.strip, text.split("\n"))) + "]":
        with suppress(ValueError, RecursionError):
            return value if isinstance(value := json.loads(array), list) else [value]
    return None


def _by_engine(file: File, options: ReadOptions, scratch: Scratch) -> Sheet:
    connection, copy = connect(scratch), scratch.path()
    path = file.path if file.start[:1].isascii() else decoded(file, "utf-8-sig", scratch).path
    objects = (
        f"FROM read_json_objects({sql_paths([path])}, hive_partitioning=false, format='auto', "
        f"compression='uncompressed', maximum_object_size={_MAX_OBJECT_BYTES})"
    )

    def first(query: str) -> list[Any]:
        texts = connection.sql(f"SELECT json(json) FROM ({query}) LIMIT {base.SAMPLE_ROWS}")
        return [json.loads(text or "null") for (text,) in texts.fetchall()]

    with reading_errors(f"{file.name} as JSON"):
        if keys := _inner_array(rows := first(objects), file.name, options):
            objects = f"SELECT unnest((json->{_pointer(keys)})::JSON[]) AS json {objects}"
            rows = first(objects)
        columns, header = _columns(rows, file.name)
        cells = ", ".join(f"trim(cells[{at}])" for at in range(1, len(columns) + 1))
        lists = f"SELECT json->>[{', '.join(map(_pointer, columns))}] AS cells FROM ({objects})"
        connection.sql(f"SELECT {cells} FROM ({lists})").to_csv(str(copy), header=False)
    return delimited_sheet(from_path(copy, file.name, scratch), options, ",", header)


def _inner_array(values: list[Any], name: str, options: ReadOptions) -> Keys:
    """Return the way to the array that holds the rows, if the file is one object around it."""
    inside = _leaves(values[0]) if len(values) == 1 else ()
    arrays = {".".join(keys): keys for keys, value in inside if isinstance(value, list)}
    if len(arrays) > 1 and options.get("sheet") not in arrays:
        choices = [Choice(key, {"sheet": key}) for key in arrays]
        raise Question(f"{name} has several arrays. Which holds the rows?", choices)
    return arrays.get(options.get("sheet", ""), min(arrays.values(), default=()))


def _columns(rows: list[Any], name: str) -> tuple[list[Keys], Header]:
    leaves = (leaf for row in rows if row is not None for leaf in _leaves(row))
    if not (found := dict.fromkeys(keys for keys, value in leaves if not isinstance(value, list))):
        raise InputError(f"There are no values in {name}. Save it with an object for each row.")
    # A null in place of an inner object makes no column of its own.
    inner = {keys[:length] for keys in found for length in range(1, len(keys))}
    columns = [keys for keys in found if keys not in inner]
    return columns, Header(column_names([".".join(keys) or "value" for keys in columns], 0), 0)


def _leaves(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Yield each value that is no object, after the keys that lead to it."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, (*keys, key))
    else:
        yield keys, value


def _text(value: object) -> str:
    return "" if value is None else value.strip() if isinstance(value, str) else json.dumps(value)


def _pointer(keys: Keys) -> str:
    """Write the way to a value as a JSON Pointer (RFC 6901) in SQL."""
    steps = (key.replace("~", "~0").replace("/", "~1") for key in keys)
    return sql_text("".join(f"/{step}" for step in steps) or "$")
