"""The two engines that reduce a table, and how rows get into and out of them.

Spark works on its cluster, and a DuckDB relation on its own connection. Files, and frames in this
process's memory, are scanned by embedded DuckDB, which sorts within groups about twice as fast as
Polars does, and which can spill to disk.
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from headcount._tables.sources.engine import connect, reading_errors, to_arrays

if TYPE_CHECKING:
    from narwhals import LazyFrame

Arrays = dict[str, NDArray[Any]]


def in_engine(frame: LazyFrame[Any]) -> LazyFrame[Any]:
    """Return `frame` in Spark or DuckDB."""
    return frame if frame.implementation.is_spark_like() else _in_duckdb(frame)


def collected(frame: LazyFrame[Any]) -> Arrays:
    """Return arrays whose types and nulls do not depend on the engine."""
    return to_arrays(_in_duckdb(frame))


def looked_up(frame: LazyFrame[Any], on: str, table: Mapping[str, Sequence[str]]) -> LazyFrame[Any]:
    """Join the text columns of `table`, which has the key `on`, to a frame that is `in_engine`."""
    import duckdb
    import narwhals as nw

    native = frame.to_native()
    if frame.implementation.is_spark_like():
        schema = ", ".join(f"{name} string" for name in table)
        other = native.sparkSession.createDataFrame(zip(*table.values(), strict=True), schema)
    else:
        # Only relations of one connection can be joined, so the table is derived from the frame.
        # As JSON it reaches DuckDB fifty times as fast as a list does.
        call, constant = duckdb.FunctionExpression, duckdb.ConstantExpression
        columns = (
            call("unnest", call("from_json", constant(json.dumps(cells)), constant('["TEXT"]')))
            for cells in table.values()
        )
        one_row = native.limit(0).aggregate("count(*)")
        other = one_row.select(*map(duckdb.Expression.alias, columns, table))
    return frame.join(nw.from_native(other), on=on, how="left")


def _in_duckdb(frame: LazyFrame[Any]) -> LazyFrame[Any]:
    import narwhals as nw

    if frame.implementation.is_duckdb():
        return frame
    table, connection = frame.collect(), connect()
    with reading_errors():
        if table.implementation.is_pandas():  # It has no Arrow stream without PyArrow.
            return nw.from_native(connection.from_df(table.to_native()))
        return nw.from_native(connection.from_arrow(table))
