"""The queries that reduce rows to summaries, written once and run where the rows are.

Spark runs them on its cluster, and a DuckDB relation on its own connection. Files, and frames in
this process's memory, are scanned by embedded DuckDB, which sorts within groups about twice as fast
as Polars does, and which can spill to disk.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Bools, Ints
from headcount._tables.sources.engine import connect, reading_errors, to_arrays

if TYPE_CHECKING:
    from narwhals import Expr, LazyFrame

Arrays = dict[str, NDArray[Any]]


class Reduction:
    """Queries on `rows`, which have the column ``serial`` and are grouped by `keys`.

    A negative serial marks a value that gave none. Results are in the order of the keys.
    """

    def __init__(self, rows: LazyFrame[Any], keys: Sequence[str], extremes: Sequence[str]) -> None:
        import narwhals as nw

        engine, rows = rows.implementation, rows.select("serial", *keys, *extremes)
        self._rows = rows if engine.is_duckdb() or engine.is_spark_like() else _scanned(rows)
        self._keys, self._extremes = list(keys), extremes
        # To ask for a group takes one value that survives the trip to Python and back. It leaves
        # out the series, so that the engine need not read the serials of the other groups.
        naming = [key for key in keys if key != "series"] or keys
        kind = self._rows.collect_schema()[naming[0]]
        if len(naming) == 1 and (kind.is_integer() or kind == nw.String):
            self._handle_name, self._handle = naming[0], nw.col(naming[0])
        else:
            spelled = (nw.col(key).cast(nw.String).fill_null("") for key in naming)
            self._handle_name, self._handle = "handle", nw.concat_str(spelled, separator="|")

    def summarise(self, step: int) -> Arrays:
        """Return a summary of each group's serials, after one for each kind of marker in it.

        ``marker``
            The negative serial that the summary counts, or 0.
        ``rows``, ``lowest``, ``highest``
            The count and extremes of the serials.
        ``gaps``, ``widest``, ``log_gaps``
            The count, maximum and summed logarithms of the gaps between distinct neighbours.
        ``off_steps``, ``off_step``
            If `step` is above 1, how many gaps are no multiple of it, and one of those or 0.
        ``least_x``, ``most_x``
            For each column x in `extremes`.
        """
        import narwhals as nw

        serial, previous, gap = nw.col("serial"), nw.col("previous"), nw.col("gap")
        figures = {
            "rows": nw.len(),
            "lowest": serial.min(),
            "highest": serial.max(),
            "gaps": gap.count(),
            "widest": gap.max().fill_null(0),
            "log_gaps": gap.log().sum(),
        }
        if step > 1:
            off_step = nw.when(gap % step != 0).then(gap)
            figures |= {"off_steps": off_step.count(), "off_step": off_step.max().fill_null(0)}
        for name in self._extremes:
            figures |= {f"least_{name}": nw.col(name).min(), f"most_{name}": nw.col(name).max()}
        rows, finish = self._rows, {self._handle_name: self._handle}
        if self._keys[-1] == "series" != self._handle_name:
            # Most tables have one series, and sorting by null is a quarter quicker than by text.
            series, usual = nw.col("series"), self._usual_series()
            rows = rows.with_columns(series=nw.when(series != usual).then(series))
            finish["series"] = series.fill_null(usual)
        summaries = (
            rows.with_columns(previous=serial.shift(1).over(self._keys, order_by="serial"))
            .with_columns(
                gap=nw.when(previous >= 0, previous < serial).then(serial - previous),
                marker=serial.clip(upper_bound=0).cast(nw.Int8),
            )
            .group_by(*self._keys, "marker")
            .agg(**figures)
            .with_columns(**finish)
        )
        return _collected(summaries.sort(*self._keys, "marker", nulls_last=True))

    def _usual_series(self) -> Expr:
        """Return the series of the first serial."""
        import narwhals as nw

        first = _collected(self._rows.filter(nw.col("serial") >= 0).select("series").head(1))
        return nw.lit(next(iter(first["series"]), ""))

    def serials(self, summaries: Arrays, places: Ints) -> tuple[Bools, Ints]:
        """Fetch the serials behind the `summaries` at `places`, and any that share their handles.

        Return which summaries those are, and their serials, one group after another.
        """
        import narwhals as nw

        handles = summaries[self._handle_name]
        wanted = set(handles[places].tolist())
        chosen = self._handle.is_in(list(wanted - {None}))
        if None in wanted:
            chosen |= self._handle.is_null()
        rows = self._rows.filter(chosen, nw.col("serial") >= 0).sort(self._keys, nulls_last=True)
        if handles.dtype == object or np.ma.is_masked(handles):
            fetched = np.array([handle in wanted for handle in handles.tolist()])
        else:
            fetched = np.isin(handles, handles[places])
        return fetched & (summaries["marker"] == 0), _collected(rows.select("serial"))["serial"]


def _scanned(frame: LazyFrame[Any]) -> LazyFrame[Any]:
    """Compute `frame` in memory, and let DuckDB read it there."""
    import narwhals as nw

    table, connection = frame.collect(), connect()
    with reading_errors():
        if table.implementation.is_pandas():  # It has no Arrow stream without PyArrow.
            return nw.from_native(connection.from_df(table.to_native()))
        return nw.from_native(connection.from_arrow(table))


def _collected(frame: LazyFrame[Any]) -> Arrays:
    """Return arrays whose types and nulls do not depend on the engine."""
    return to_arrays(frame if frame.implementation.is_duckdb() else _scanned(frame))
