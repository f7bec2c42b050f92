"""JSON: objects one to a line, in an array, or in an array of an object.

It is rewritten as CSV, so that both formats have one reader.
"""

import json
from collections.abc import Iterator
from typing import Any

from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._tables.options import ReadOptions
from headcount._tables.scratch import Scratch
from headcount._tables.sources.base import SAMPLE_ROWS
from headcount._tables.sources.engine import connect, reading_errors, sql_paths, sql_text
from headcount._tables.sources.files import File, decoded, from_path
from headcount._tables.sources.header import Header, column_names
from headcount._tables.sources.sheets import Sheet
from headcount._tables.sources.text import delimited_sheet

_MAX_OBJECT_BYTES = 100_000_000

Keys = tuple[str, ...]


def json_sheet(file: File, options: ReadOptions, scratch: Scratch) -> Sheet:
    """Read objects as rows. The first supply the columns, with names like ``case.serial``."""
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
    head = first(objects)
    inside = _leaves(head[0]) if len(head) == 1 else ()
    if arrays := {".".join(keys): keys for keys, is_list in inside if is_list}:
        if (key := options.get("sheet", "") if len(arrays) > 1 else min(arrays)) not in arrays:
            choices = [Choice(key, {"sheet": key}) for key in arrays]
            raise Question(f"{name} has several arrays. Which holds the rows?", choices)
        objects = f"SELECT unnest((json->{_pointer(arrays[key])})::JSON[]) AS json {objects}"
        head = first(objects)
    rows = (row for row in head if row is not None)
    found = dict.fromkeys(keys for row in rows for keys, is_list in _leaves(row) if not is_list)
    if not found:
        raise InputError(f"There are no values in {name}. Save it with an object for each row.")
    # A null in place of an inner object makes no column of its own.
    inner = {keys[:length] for keys in found for length in range(1, len(keys))}
    columns = [keys for keys in found if keys not in inner]
    header = Header(column_names([".".join(keys) or "value" for keys in columns], 0), 0)
    cells = ", ".join(f"trim(cells[{at}])" for at in range(1, len(columns) + 1))
    extracted = f"SELECT json->>[{', '.join(map(_pointer, columns))}] AS cells FROM ({objects})"
    copy = scratch.path()
    run(f"COPY (SELECT {cells} FROM ({extracted})) TO {sql_text(str(copy))} (HEADER false)")
    return delimited_sheet(from_path(copy, name, scratch), options, ",", header)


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
