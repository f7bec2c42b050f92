"""Parquet files as one DuckDB relation."""

import base64
import re
from collections.abc import Sequence
from functools import reduce
from pathlib import Path

from headcount._tables.options import ReadOptions
from headcount._tables.sources.base import Source, check_same_columns
from headcount._tables.sources.engine import connect, exact, reading_errors, sql_name, sql_paths
from headcount._tables.sources.files import File
from headcount._tables.sources.frames import open_frame
from headcount._tables.sources.scratch import Scratch

# Parquet keeps times in UTC. Their zone is a string in the schema that Arrow stores beside them.
_ZONE = re.compile(
    rb"\0((?:Africa|America|Antarctica|Asia|Atlantic|Australia|Europe|Indian|Pacific|US|Etc)"
    rb"/[\w/+-]+|[+-]\d\d:\d\d)\0"
)


def open_parquet(
    given: Sequence[File], name: str, options: ReadOptions, scratch: Scratch
) -> Source:
    """Open Parquet files as one table, matching their columns by name."""
    connection, files = connect(scratch), sql_paths(each.path(scratch) for each in given)
    with reading_errors(name):
        schemas = connection.sql(
            "SELECT list(file_name ORDER BY file_name) AS files FROM (SELECT file_name, "
            "list_sort(list((name, type, converted_type, logical_type)) FILTER (type IS NOT NULL)) "
            f"AS fields FROM parquet_schema({files}) GROUP BY 1) GROUP BY fields ORDER BY files"
        ).fetchall()
        stored = connection.sql(
            f"SELECT DISTINCT value FROM parquet_kv_metadata({files}) WHERE key = 'ARROW:schema'"
        ).fetchall()
        zones = {zone for (text,) in stored for zone in _ZONE.findall(base64.b64decode(text))}
        zone = zones.pop().decode() if len(zones) == 1 else "UTC"

        parts = {}
        for (alike,) in schemas:
            scan = f"FROM read_parquet({sql_paths(map(Path, alike))}, union_by_name=true"
            own = connection.sql(f"{scan}, hive_partitioning=false)")
            # A folder such as plant=A/ supplies a column, but does not replace the file's own.
            folders = {key.casefold() for key in re.findall(r"([^/\\]+)=", alike[0])}
            clash = folders & {*map(str.casefold, own.columns)}
            parts[alike[0]] = exact(own if clash else connection.sql(f"{scan})"), zone)
        check_same_columns({file: part.columns for file, part in parts.items()})

        first, *others = parts.values()
        if others:
            # Text holds a column of any two types exactly, where their common type might not.
            cells = ", ".join(f"{each}::VARCHAR AS {each}" for each in map(sql_name, first.columns))
            first = reduce(type(first).union, (part.project(cells) for part in parts.values()))
        return open_frame(first, name, options, scratch)
