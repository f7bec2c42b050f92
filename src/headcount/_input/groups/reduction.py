"""The queries that reduce rows to summaries, written once and run where the rows are.

Spark runs them on its cluster, and a DuckDB relation on its own connection. Files, and frames in
this process's memory, are scanned by embedded DuckDB, which sorts within groups about twice as fast
as Polars does, and which can spill to disk.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from headcount._common.arrays import Bools, Ints
from headcount._input.serial_format import UNREADABLE
from headcount._input.sources.engine import connect, reading_errors, to_arrays

if TYPE_CHECKING:
    from narwhals import Expr, LazyFrame
    from numpy.typing import NDArray


class Reduction:
    """Queries on `rows`, which have the column ``serial`` and are grouped by `keys`.

    A negative serial marks a value that gave none. Results are in the order of the keys.
    """

    def __init__(self, rows: LazyFrame[Any], keys: Sequence[str], extremes: Sequence[str]) -> None:
        engine, rows = rows.implementation, rows.select("serial", *keys, *extremes)
        self._rows = rows if engine.is_duckdb() or engine.is_spark_like() else _scanned(rows)
        self._keys, self._extremes = list(keys), extremes
        self._handle = _handle(self._rows, [key for key in keys if key != "series"] or keys)

    def summarise(self, step: int) -> dict[str, NDArray[Any]]:
        """Return each group's keys and these aggregates.

        ``rows``, ``listed``, ``unreadable``
            How many rows there are, and how many of them hold a serial or an unreadable value.
        ``lowest``, ``highest``
            Of the serials.
        ``gaps``, ``widest``, ``narrowest``, ``log_gaps``
            The count, extremes and summed logarithms of the gaps between distinct neighbours.
        ``off_step``
            A gap that is no multiple of `step`, if there is one.
        ``least_x``, ``most_x``
            For each column x in `extremes`.
        ``handle``
            What `serials` asks for the group by.
        """
        import narwhals as nw

        serial, gap = nw.col("serial"), nw.col("gap")
        summaries = (
            self._rows.with_columns(previous=serial.shift(1).over(self._keys, order_by="serial"))
            .with_columns(
                gap=nw.when(nw.col("previous").is_between(0, serial, closed="left")).then(
                    serial - nw.col("previous")
                )
            )
            .group_by(self._keys)
            .agg(
                *(nw.col(name).min().alias(f"least_{name}") for name in self._extremes),
                *(nw.col(name).max().alias(f"most_{name}") for name in self._extremes),
                rows=nw.len(),
                listed=nw.when(serial >= 0).then(serial).count(),
                unreadable=nw.when(serial == UNREADABLE).then(serial).count(),
                lowest=nw.when(serial >= 0).then(serial).min().fill_null(0),
                highest=serial.max().clip(0),
                gaps=gap.count(),
                widest=gap.max().fill_null(0),
                narrowest=gap.min().fill_null(0),
                log_gaps=gap.log().sum().fill_null(0),
                off_step=nw.when(gap % step != 0).then(gap).max().fill_null(0),
            )
        )
        return _collected(
            summaries.with_columns(handle=self._handle).sort(self._keys, nulls_last=True)
        )

    def serials(self, summaries: dict[str, NDArray[Any]], places: Ints) -> tuple[Bools, Ints]:
        """Fetch the serials behind the `summaries` at `places`, and any others with their handles.

        Return which summaries those are, and their serials, one group after another.
        """
        import narwhals as nw

        handles = summaries["handle"].tolist()
        wanted = {handles[place] for place in places}
        rows = self._rows.filter(self._handle.is_in(list(wanted)), nw.col("serial") >= 0)
        serials = _collected(rows.sort(self._keys, nulls_last=True).select("serial"))["serial"]
        return np.fromiter(map(wanted.__contains__, handles), bool, len(handles)), serials


def _handle(rows: LazyFrame[Any], keys: Sequence[str]) -> Expr:
    """Return one value for `keys` that is never null, and survives the trip to Python and back."""
    import narwhals as nw

    if len(keys) == 1 and rows.collect_schema()[keys[0]].is_integer():
        return nw.col(keys[0]).fill_null(0)
    return nw.concat_str([nw.col(key).cast(nw.String).fill_null("") for key in keys], separator="|")


def _scanned(frame: LazyFrame[Any]) -> LazyFrame[Any]:
    """Compute `frame` in memory, and let DuckDB read it there."""
    import narwhals as nw

    table, connection = frame.collect(), connect()
    with reading_errors():
        if table.implementation.is_pandas():
            return nw.from_native(connection.from_df(table.to_native()))
        return nw.from_native(connection.from_arrow(table))


def _collected(frame: LazyFrame[Any]) -> dict[str, NDArray[Any]]:
    """Return arrays whose types and nulls do not depend on the engine."""
    return to_arrays(frame if frame.implementation.is_duckdb() else _scanned(frame))
