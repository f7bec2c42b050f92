"""The queries that reduce rows to summaries, written once and run where the rows are."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from headcount._core.arrays import Bools, Ints
from headcount._groups.reader.engines import Arrays, collected, in_engine
from headcount._serials.reader.notation import MASKED

if TYPE_CHECKING:
    from narwhals import Expr, LazyFrame


class Reduction:
    """Queries on `rows`, which have the column ``serial`` and are grouped by `keys`.

    A negative serial marks a value that gave no exact one. Results are in the order of the keys.
    """

    def __init__(self, rows: LazyFrame[Any], keys: Sequence[str], extremes: Sequence[str]) -> None:
        import narwhals as nw

        self._whole, self._rows = rows, in_engine(rows.select("serial", *keys, *extremes))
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

    def summarise(self, step: int = 1) -> Arrays:
        """Return a summary of each group's serials, after one for each kind of marker in it.

        ``marker``
            The negative serial that the summary counts, or 0.
        ``rows``, ``lowest``, ``highest``
            The count and extremes of the serials.
        ``gaps``, ``widest``, ``log_gaps``
            The count, maximum and summed logarithms of the gaps between distinct neighbours.
        ``off_step``
            If `step` is above 1, the greatest remainder that a gap leaves.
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
            figures["off_step"] = (gap % step).max().fill_null(0)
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
        return collected(summaries.sort(*self._keys, "marker", nulls_last=True))

    def _usual_series(self) -> Expr:
        """Return the series of the first serial."""
        import narwhals as nw

        first = collected(self._rows.filter(nw.col("serial") >= 0).select("series").head(1))
        return nw.lit(next(iter(first["series"]), ""))

    def serials(self, summaries: Arrays, places: Ints) -> tuple[Bools, Ints]:
        """Fetch the serials behind the `summaries` at `places`, and any that share their handles.

        Return which summaries those are, and their serials in order, one group after another.
        """
        import narwhals as nw

        handles = summaries[self._handle_name]
        wanted = set(handles[places].tolist())
        chosen = self._handle.is_in(list(wanted - {None}))
        if None in wanted:
            chosen |= self._handle.is_null()
        rows = self._rows.filter(chosen, nw.col("serial") >= 0)
        rows = rows.sort(*self._keys, "serial", nulls_last=True)
        if handles.dtype == object or np.ma.is_masked(handles):
            fetched = np.array([handle in wanted for handle in handles.tolist()])
        else:
            fetched = np.isin(handles, handles[places])
        return fetched & (summaries["marker"] == 0), collected(rows.select("serial"))["serial"]

    def masked(self) -> Ints:
        """Fetch the least and the greatest of each masked serial, one group after another."""
        import narwhals as nw

        rows, ends = self._whole.filter(nw.col("serial") == MASKED), ("least", "greatest")
        found = collected(rows.sort(*self._keys, *ends, nulls_last=True).select(ends))
        return np.column_stack([found[end] for end in ends])
