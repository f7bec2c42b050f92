"""JSON: objects one to a line, in an array, or in an array of an object.

Python reads a small file. DuckDB rewrites any other as CSV, and says what is wrong with a bad one.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from typing import Any

from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._tables.options import ReadOptions
from headcount._tables.sources.base import SAMPLE_ROWS
from headcount._tables.sources.engine import connect, reading_errors, sql_paths, sql_text
from headcount._tables.sources.files import CHUNK_BYTES, File, decoded, from_path
from headcount._tables.sources.header import Header, column_names
from headcount._tables.sources.scratch import Scratch
from headcount._tables.sources.sheets import Sheet, make_sheet
from headcount._tables.sources.text import delimited_sheet

_MAX_OBJECT_BYTES = 100_000_000
_SPACE = re.compile(r"\s*")

Keys = tuple[str, ...]


def json_sheet(file: File, options: ReadOptions, scratch: Scratch) -> Sheet:
    """Read objects as rows. The first supply the columns, with names like ``case.serial``."""
    if file.size < CHUNK_BYTES:
        with suppress(json.JSONDecodeError, RecursionError):
            return _small_sheet(file, options)
    connection, name = connect(scratch), file.name
    file = file if file.start[:1].isascii() else decoded(file, "utf-8-sig", scratch)

    def run(query: str) -> list[tuple[Any, ...]]:
        with reading_errors(f"{name} as JSON"):
            return connection.execute(query).fetchall()

    def first(query: str) -> list[Any]:
        texts = run(f"SELECT json(json) FROM ({query}) LIMIT {SAMPLE_ROWS}")
        return [json.loads(text or "null") for (text,) in texts]

    objects = (
        f"FROM read_json_objects({sql_paths([file.path(scratch)])}, hive_partitioning=false, "
        f"format='auto', compression='uncompressed', maximum_object_size={_MAX_OBJECT_BYTES})"
    )
    if (array := _array(head := first(objects), name, options)) is not None:
        objects = f"SELECT unnest((json->{_pointer(array)})::JSON[]) AS json {objects}"
        head = first(objects)
    columns, header = _columns(head, name)
    cells = ", ".join(f"trim(cells[{at}])" for at in range(1, len(columns) + 1))
    extracted = f"SELECT json->>[{', '.join(map(_pointer, columns))}] AS cells FROM ({objects})"
    copy = scratch.path()
    run(f"COPY (SELECT {cells} FROM ({extracted})) TO {sql_text(str(copy))} (HEADER false)")
    return delimited_sheet(from_path(copy, name, scratch), ",", options, header)


def _small_sheet(file: File, options: ReadOptions) -> Sheet:
    with file.open_text() as stream:
        text = stream.read().strip()
    # Numbers stay as they are written, so none is rounded.
    decoder, rows, end = json.JSONDecoder(parse_float=str, parse_int=str), [], 0
    while end < len(text):
        value, end = decoder.raw_decode(text, end)
        rows.append(value)
        end = space.end() if (space := _SPACE.match(text, end)) else end
    rows = rows[0] if len(rows) == 1 and isinstance(rows[0], list) else rows
    if (array := _array(rows, file.name, options)) is not None:
        rows = _inner(rows[0], array)
    columns, header = _columns(rows[:SAMPLE_ROWS], file.name)
    cells = ([_text(_inner(row, keys)) for keys in columns] for row in rows)
    records = list(enumerate(cells, 1))
    return make_sheet(file.name, lambda: records, options, header)


def _inner(value: Any, keys: Keys) -> Any:
    return reduce(lambda each, key: each.get(key) if isinstance(each, dict) else None, keys, value)


def _text(value: Any) -> str:
    return value.strip() if isinstance(value, str) else "" if value is None else json.dumps(value)


def _array(head: list[Any], name: str, options: ReadOptions) -> Keys | None:
    """Return the way to the array of rows, if the file is one object around that."""
    leaves = _leaves(head[0]) if len(head) == 1 else ()
    arrays = {".".join(keys): keys for keys, is_list in leaves if is_list}
    if len(arrays) > 1 and options.get("sheet") not in arrays:
        choices = [Choice(key, {"sheet": key}) for key in arrays]
        raise Question(f"{name} has several arrays. Which holds the rows?", choices)
    return arrays.get(options.get("sheet", ""), next(iter(arrays.values()), None))


def _columns(head: list[Any], name: str) -> tuple[list[Keys], Header]:
    leaves = (
        keys for row in head if row is not None for keys, is_list in _leaves(row) if not is_list
    )
    if not (found := dict.fromkeys(leaves)):
        raise InputError(f"There are no values in {name}. Save it with an object for each row.")
    # A null in place of an inner object makes no column of its own.
    inner = {keys[:length] for keys in found for length in range(1, len(keys))}
    columns = [keys for keys in found if keys not in inner]
    names = column_names([".".join(keys) or "value" for keys in columns], len(columns))
    return columns, Header(names, 0)


def _leaves(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, bool]]:
    """Yield the keys that lead to each value that is no object, and whether it is an array."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, (*keys, key))
    else:
        yield keys, isinstance(value, list)


def _pointer(keys: Keys) -> str:
    """Write the way to a value as a JSON Pointer (RFC 6901) in SQL."""
    steps = (key.replace("~", "~0").replace("/", "~1") for key in keys)
    return sql_text("".join(f"/{step}" for step in steps) or "$")
