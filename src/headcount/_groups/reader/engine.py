"""Rows that are reduced where they live, by queries that are written once for both engines.

Spark works on its cluster, and a DuckDB relation on its own connection. Large files, and frames in
this process's memory, are scanned by embedded DuckDB, which can spill to disk.
"""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import duckdb
import narwhals as nw
import numpy as np
from narwhals import Expr, LazyFrame
from narwhals.dtypes import DType

from headcount._core.arrays import Ints
from headcount._core.errors import InputError
from headcount._groups.reader.memory import Arrays, MemoryRows, read_cells
from headcount._serials.reader.formats import SerialFormat
from headcount._serials.reader.frames import MAX_UNREAD, SerialColumn
from headcount._serials.reader.notation import MASKED, UNREAD, UNREADABLE
from headcount._tables.sources import Source
from headcount._tables.sources.base import MAX_FETCHED_ROWS
from headcount._tables.sources.engine import connect, reading_errors, to_arrays

_SERIAL, _SERIES = nw.col("serial"), nw.col("series")


class EngineRows:
    """Rows with a ``serial``, a ``series``, and the source's columns in `kept` under new names.

    A negative serial marks a value that gave no exact one. The range of a masked serial is in the
    columns ``least`` and ``greatest``. Rows are grouped by the series and by all of `kept` but
    ``along``. Those are the keys, and results are in their order.
    """

    def __init__(
        self, source: Source, name: str, form: SerialFormat, kept: Mapping[str, str]
    ) -> None:
        self._column = SerialColumn(source, name, form, kept)
        self._kinds, self._kept = self._column.frame.collect_schema(), list(kept)
        self._frame = self._column.frame.with_columns(
            _comparable(new, self._kinds[new], old).alias(new) for new, old in kept.items()
        )
        self._keys = [key for key in kept if key != "along"]
        # To ask for a group takes one value that survives the trip to Python and back. It leaves
        # out the series, so that the engine need not read the serials of the other groups.
        first, *others = naming = self._keys or ["series"]
        self._handle_name, self._handle = first, nw.col(first)
        if others or not (self._kinds[first].is_integer() or self._kinds[first] == nw.String):
            spelled = (nw.col(key).cast(nw.String).fill_null("") for key in naming)
            self._handle_name, self._handle = "handle", nw.concat_str(spelled, separator="|")
        # Numbers have no prefixes, and sorting is quicker without a column of empty text.
        if not (self._keys and self._column.is_numeric and form.pattern is None):
            self._keys.append("series")

    def in_memory(self) -> MemoryRows | None:
        """Return the arrays of a table of plain integers, if they are few enough for NumPy."""
        names = ["serial", *self._kept]
        whole = all(self._kinds[name].is_signed_integer() for name in names)
        if not whole or "series" in self._keys or self._frame.implementation.is_spark_like():
            return None
        arrays = to_arrays(self._frame.select(names).head(MAX_FETCHED_ROWS))
        filled = all(at.dtype.kind == "i" and not np.ma.is_masked(at) for at in arrays.values())
        if (
            filled
            and 0 < len(arrays["serial"]) < MAX_FETCHED_ROWS
            and UNREAD not in arrays["serial"]
        ):
            return MemoryRows(arrays, self._keys, self._column.locate)
        return None

    def summarise(self, step: int) -> Arrays:
        """Return a summary of each group's serials, after one for each kind of marker in it.

        ``marker``
            The negative serial that the summary counts, or 0.
        ``rows``, ``lowest``, ``highest``
            The count and extremes of the serials.
        ``gaps``, ``widest``, ``log_gaps``
            The count, maximum and summed logarithms of the gaps between distinct neighbours.
        ``off_step``
            If `step` is above 1, the greatest remainder that a gap leaves.
        ``least``, ``most``
            The extremes of the column ``along``, if there is one.
        """
        previous, gap = nw.col("previous"), nw.col("gap")
        figures = {
            "rows": nw.len(),
            "lowest": _SERIAL.min(),
            "highest": _SERIAL.max(),
            "gaps": gap.count(),
            "widest": gap.max().fill_null(0),
            "log_gaps": gap.log().sum(),
        }
        if step > 1:
            figures["off_step"] = (gap % step).max().fill_null(0)
        if "along" in self._kept:
            figures |= {"least": nw.col("along").min(), "most": nw.col("along").max()}
        rows = self._rows = _in_engine(
            self._frame.select(sorted({"serial", *self._keys, *self._kept}))
        )
        finish = {self._handle_name: self._handle}
        if self._keys[-1] == "series" != self._handle_name:
            # Most tables have one series, and sorting by null is a quarter quicker than by text.
            first = collected(rows.filter(_SERIAL >= 0).select("series").head(1))["series"]
            usual = nw.lit(next(iter(first), ""))
            rows = rows.with_columns(series=nw.when(usual != _SERIES).then(_SERIES))
            finish["series"] = _SERIES.fill_null(usual)
        found = collected(
            rows.with_columns(previous=_SERIAL.shift(1).over(self._keys, order_by="serial"))
            .with_columns(
                gap=nw.when(previous >= 0, previous < _SERIAL).then(_SERIAL - previous),
                marker=_SERIAL.clip(upper_bound=0).cast(nw.Int8),
            )
            .group_by(*self._keys, "marker")
            .agg(**figures)
            .with_columns(**finish)
            .sort(*self._keys, "marker", nulls_last=True)
        )
        days = (key for key in self._keys if self._kinds[key] == nw.Date)
        return found | {key: found[key].astype("datetime64[D]") for key in days}

    def serials(self, summaries: Arrays, places: Ints) -> list[Ints] | None:
        """Fetch the serials behind the `summaries` at `places`, or None if the rows changed."""
        handles = summaries[self._handle_name]
        wanted = set(handles[places].tolist())
        chosen = self._handle.is_in(list(wanted - {None}))
        if None in wanted:
            chosen |= self._handle.is_null()
        rows = self._rows.filter(chosen, _SERIAL >= 0).sort(*self._keys, "serial", nulls_last=True)
        serials = collected(rows.select("serial"))["serial"]
        if handles.dtype == object or np.ma.is_masked(handles):
            fetched = np.array([handle in wanted for handle in handles.tolist()])
        else:
            fetched = np.isin(handles, handles[places])
        ends = (counts := summaries["rows"] * fetched * (summaries["marker"] == 0)).cumsum()
        spans = zip((ends - counts)[places].tolist(), ends[places].tolist(), strict=True)
        return [serials[start:stop] for start, stop in spans] if len(serials) == ends[-1] else None

    def masked(self) -> Ints:
        """Fetch the least and the greatest of each masked serial, one group after another."""
        rows, ends = self._frame.filter(_SERIAL == MASKED), ("least", "greatest")
        found = collected(rows.sort(*self._keys, *ends, nulls_last=True).select(ends))
        return np.column_stack([found[end] for end in ends])

    def read_rest(self, *, any_left: bool, skip: bool) -> list[str]:
        """Read in Python each distinct cell that the engine left, and return notes on the cells."""
        column, is_unread = self._column, _SERIAL == UNREAD
        if not any_left:
            return column.notation.read([]).notes
        self._frame = _in_engine(self._frame).with_columns(
            text=nw.when(is_unread).then(nw.col("cell").cast(nw.String)), exact=column.exact_cell
        )
        distinct = self._frame.filter(is_unread).group_by("text", "exact").agg(rows=nw.len())
        found = collected(distinct.head(MAX_UNREAD + 1).sort("text"))
        column.check_unread(len(cells := list(found["exact"])))
        read, greatest = read_cells(
            column.notation,
            cells,
            found["rows"].tolist(),
            lambda at: column.locate(cells[at]),
            skip,
        )
        table = {"text": found["text"].tolist(), "label": read.labels}
        table |= {"least": list(map(str, read.serials)), "greatest": list(map(str, greatest))}
        least, most = (nw.col(name).cast(nw.Int64) for name in ("least", "greatest"))
        self._frame = self._joined("text", table).with_columns(
            least,
            most,
            series=nw.coalesce("label", "series"),
            serial=nw.when(least < most).then(MASKED).otherwise(nw.coalesce(least, _SERIAL)),
        )
        return read.notes

    def respell(self, key: str, spellings: Mapping[str, str], blank: str | None) -> None:
        """Replace the labels in column `key` by their `spellings`, and empty ones by `blank`."""
        label = nw.coalesce("spelling", key)
        label = nw.when(label != "").then(label).otherwise(nw.lit(blank, nw.String))
        rows = self._joined(key, {key: [*spellings], "spelling": [*spellings.values()]})
        self._frame = rows.with_columns(label.alias(key)).drop("spelling")

    def drop_series(self, labels: Collection[str]) -> None:
        """Mark the serials of these series as unreadable."""
        chosen = _SERIES.is_in(list(labels)) & (_SERIAL >= MASKED)
        self._frame = self._frame.with_columns(
            series=nw.when(chosen).then(nw.lit("")).otherwise(_SERIES),
            serial=nw.when(chosen).then(UNREADABLE).otherwise(_SERIAL).cast(nw.Int64),
        )

    def locate_series(self, label: str) -> tuple[object, str]:
        """Return a cell of this series, and say where it stands."""
        rows = self._frame.filter(_SERIES.is_in([label]), _SERIAL >= MASKED)
        return self._column.locate(collected(rows.select(self._column.exact_cell))["cell"][0])

    def _joined(self, on: str, table: Mapping[str, Sequence[str]]) -> LazyFrame[Any]:
        """Join the text columns of `table`, which has the key `on`, to the rows."""
        frame = _in_engine(self._frame)
        native = frame.to_native()
        if frame.implementation.is_spark_like():
            schema = ", ".join(f"{name} string" for name in table)
            other = native.sparkSession.createDataFrame(zip(*table.values(), strict=True), schema)
        else:
            # Only relations of one connection can be joined, so the table is derived from the
            # frame. As JSON it reaches DuckDB fifty times as fast as a list does.
            call, constant = duckdb.FunctionExpression, duckdb.ConstantExpression
            lists = (constant(json.dumps(cells)) for cells in table.values())
            columns = (call("unnest", call("from_json", at, constant('["TEXT"]'))) for at in lists)
            one_row = native.limit(0).aggregate("count(*)")
            other = one_row.select(*map(duckdb.Expression.alias, columns, table))
        return frame.join(nw.from_native(other), on=on, how="left")


def _comparable(column: str, kind: DType, name: str) -> Expr:
    """Return `column`, which the user calls `name`, as values that all engines compare alike."""
    cell = nw.col(column)
    if kind.is_nested() or kind == nw.Binary:
        raise InputError(
            f"Column {name!r} holds {kind} values, which cannot name or place a group. "
            "Choose a column of text, numbers or dates."
        )
    if kind.is_float():
        return cell.fill_nan(None)
    if isinstance(kind, nw.Datetime):
        return cell.dt.replace_time_zone(None) if kind.time_zone else cell
    if kind.is_integer() or kind in (nw.String, nw.Boolean, nw.Date):
        return cell
    return nw.when(~cell.is_null()).then(cell.cast(nw.String))


def collected(frame: LazyFrame[Any]) -> Arrays:
    """Return arrays whose types and nulls do not depend on the engine."""
    return to_arrays(_in_duckdb(frame))


def _in_engine(frame: LazyFrame[Any]) -> LazyFrame[Any]:
    return frame if frame.implementation.is_spark_like() else _in_duckdb(frame)


def _in_duckdb(frame: LazyFrame[Any]) -> LazyFrame[Any]:
    if frame.implementation.is_duckdb():
        return frame
    table, connection = frame.collect(), connect()
    with reading_errors():
        if table.implementation.is_pandas():  # It has no Arrow stream without PyArrow.
            return nw.from_native(connection.from_df(table.to_native()))
        return nw.from_native(connection.from_arrow(table))
