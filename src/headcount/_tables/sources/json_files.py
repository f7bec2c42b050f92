"""JSON: objects one to a line, in an array, or in the only array of an object.

It is rewritten as CSV, so that both formats have one reader.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from headcount._core.errors import InputError
from headcount._tables.sources.base import SAMPLE_ROWS
from headcount._tables.sources.engine import connect, reading_errors, sql_paths, sql_text
from headcount._tables.sources.header import Header, column_names
from headcount._tables.sources.scratch import scratch_path
from headcount._tables.sources.sheets import Sheet
from headcount._tables.sources.text import delimited_sheet

_MAX_OBJECT_BYTES = 100_000_000

Keys = tuple[str, ...]


def json_sheet(path: Path, name: str) -> Sheet:
    """Read objects as rows. The first supply the columns, with names like ``case.serial``."""
    connection = connect()

    def run(query: str) -> list[tuple[Any, ...]]:
        with reading_errors(f"{name} as JSON"):
            return connection.execute(query).fetchall()

    def first(query: str) -> list[Any]:
        texts = run(f"SELECT json(json) FROM ({query}) LIMIT {SAMPLE_ROWS}")
        return [json.loads(text or "null") for (text,) in texts]

    objects = (
        f"FROM read_json_objects({sql_paths([path])}, format='auto', hive_partitioning=false, "
        f"compression='uncompressed', maximum_object_size={_MAX_OBJECT_BYTES})"
    )
    head = first(objects)
    if len(head) == 1 and (arrays := [keys for keys, is_list in _leaves(head[0]) if is_list]):
        if arrays[1:]:
            raise InputError(f"{name} has several arrays. Save one, with an object for each row.")
        objects = f"SELECT unnest((json->{_pointer(arrays[0])})::JSON[]) AS json {objects}"
        head = first(objects)
    leaves = (
        keys for row in head if row is not None for keys, is_list in _leaves(row) if not is_list
    )
    if not (found := dict.fromkeys(leaves)):
        raise InputError(f"There are no values in {name}. Save it with an object for each row.")
    # A null in place of an inner object makes no column of its own.
    inner = {keys[:length] for keys in found for length in range(1, len(keys))}
    columns = [keys for keys in found if keys not in inner]
    names = column_names([".".join(keys) or "value" for keys in columns], len(columns))
    cells = ", ".join(f"trim(cells[{at}])" for at in range(1, len(names) + 1))
    extracted = f"SELECT json->>[{', '.join(map(_pointer, columns))}] AS cells FROM ({objects})"
    copy = scratch_path()
    run(f"COPY (SELECT {cells} FROM ({extracted})) TO {sql_text(str(copy))} (HEADER false)")
    return delimited_sheet(copy, name, ",", Header(names, 0))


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
