"""Serials from a column of a source, read where the data live."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from headcount._core.errors import InputError
from headcount._serials.reader.expressions import is_portable, with_serials
from headcount._serials.reader.grammar import BLANK, UNREADABLE, SerialFormat
from headcount._serials.reader.odd_labels import ODD, odd_labels
from headcount._serials.reader.values import ReadSerials, Series, read_serial, read_serials
from headcount._tables.cells import UnreadableError, check_skipped, unreadable
from headcount._tables.messages import shown
from headcount._tables.sources import Source
from headcount._tables.sources.engine import to_arrays

if TYPE_CHECKING:
    from narwhals import LazyFrame

# Serials that one estimate may bring into memory, at 8 bytes each and a few copies.
MAX_SERIALS = 50_000_000
# Rows that Python reads in a second or two.
_MAX_REREAD = 500_000


def serial_frame(
    source: Source, column: str, form: SerialFormat, keep: Mapping[str, str] | None = None
) -> LazyFrame[Any]:
    """Return the columns ``series`` and ``serial``, and those in `keep` under their new names.

    ``serial`` holds `BLANK` or `UNREADABLE` where a value gave none, and ``series`` is then empty.
    """
    import narwhals as nw

    # Kept columns travel under numbers, so that none can clash with a working column.
    kept = {f"kept{at}": names for at, names in enumerate((keep or {}).items())}
    frame = source.frame().select(
        cell=nw.col(column), **{alias: nw.col(old) for alias, (_, old) in kept.items()}
    )
    kind = frame.collect_schema()["cell"]
    if kind.is_temporal() or kind.is_nested() or kind in (nw.Boolean, nw.Binary):
        raise InputError(
            f"Column {column!r} of {source.name} holds {kind} values, not serials. "
            "Choose a column of whole numbers or text."
        )
    if not is_portable(form):
        raise InputError(
            f"The pattern '{form.shapes[0].pattern}' uses lookaround, a backreference or verbose "
            "mode, which a table's engine lacks. Match the text around the counter instead, "
            r"as in '-(?P<serial>\d+)'."
        )
    return with_serials(frame, form, [] if kind.is_numeric() else source.sample[column]).select(
        "series",
        nw.col("serial").cast(nw.Int64),
        **{new: nw.col(alias) for alias, (new, _) in kept.items()},
    )


def fetch_series(source: Source, column: str, form: SerialFormat, skip_unreadable: bool) -> Series:
    """Bring the serials of a column into memory, through its engine if there are many."""
    if source.large and is_portable(form):
        source.check_size(MAX_SERIALS)
        series = _fetch_by_engine(serial_frame(source, column, form))
        counts = {label: len(serials) for label, serials in series.serials.items()}
        odd = odd_labels(counts, form)
        if not (series.skipped or odd):
            return series
        # Only Python reads serials beyond 64 bits, so it has the last word unless the rows are
        # too many for it.
        if (count := sum(counts.values())) > _MAX_REREAD:
            if not skip_unreadable:
                refuse_unreadable(source, column, form, odd)
            check_skipped(skipped := series.skipped + len(odd), count - len(odd))
            kept = {label: each for label, each in series.serials.items() if label not in odd}
            return Series(kept, series.blanks, skipped)
    rows = source.fetch(column)
    read = read_serials(rows[column], form, skip_unreadable=skip_unreadable, place=rows.place)
    return Series(read.by_series(), read.blanks + rows.blank, read.skipped)


def _fetch_by_engine(frame: LazyFrame[Any]) -> Series:
    import narwhals as nw

    # Labels are the dear part to fetch, so only those that differ from the first one are.
    first = to_arrays(frame.filter(nw.col("serial") >= 0).select("series").head(1))["series"]
    usual = str(first[0]) if len(first) else ""
    other = (nw.col("series") != usual) & (nw.col("serial") >= 0)
    arrays = to_arrays(frame.select("serial", other=other))
    serials = arrays["serial"]
    series = {usual: serials[(serials >= 0) & ~arrays["other"]]} if len(first) else {}
    if arrays["other"].any():
        rest = to_arrays(frame.filter(other))
        series |= ReadSerials(rest["serial"], rest["series"].tolist()).by_series()
    blanks, skipped = (int(np.count_nonzero(serials == mark)) for mark in (BLANK, UNREADABLE))
    return Series(dict(sorted(series.items())), blanks, skipped)


def without_labels(frame: LazyFrame[Any], odd: Collection[str]) -> LazyFrame[Any]:
    """Mark the serials of a `serial_frame` as unreadable where their label is among `odd`."""
    import narwhals as nw

    series, serial = nw.col("series"), nw.col("serial")
    is_odd = series.is_in(list(odd)) & (serial >= 0)
    return frame.with_columns(
        series=nw.when(is_odd).then(nw.lit("")).otherwise(series),
        serial=nw.when(is_odd).then(UNREADABLE).otherwise(serial).cast(nw.Int64),
    )


def refuse_unreadable(
    source: Source, column: str, form: SerialFormat, odd: Collection[str] = ()
) -> NoReturn:
    """Raise the error for a value that `serial_frame` marked as unreadable, or has an odd label."""
    import narwhals as nw

    frame = serial_frame(source, column, form, {"cell": column})
    frame = without_labels(frame, odd) if odd else frame
    cell = to_arrays(frame.filter(nw.col("serial") == UNREADABLE).select("cell").head(1))["cell"][0]
    place = source.find(column, cell)
    try:
        label, _ = read_serial(cell, form)
    except UnreadableError as reason:
        raise unreadable(cell, place, reason) from None
    if label in odd:
        raise unreadable(cell, place, ODD)
    raise InputError(
        f"{shown(cell)} ({place}) is too large for a table, where serials stay below 9e18. "
        "Pick out the part that counts with a pattern."
    )
