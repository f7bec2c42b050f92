"""What Python reads for an engine, joined back to the rows: unusual serials, and spellings."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import TYPE_CHECKING, Any, NoReturn

from headcount._groups.reader.engines import collected, in_engine, looked_up
from headcount._serials.reader.frames import ENGINE_LIMIT, MAX_UNREAD, SerialColumn
from headcount._serials.reader.notation import MASKED, UNREAD, UNREADABLE
from headcount._serials.reader.odd_labels import ODD
from headcount._tables.cells import UnreadableError, unreadable

if TYPE_CHECKING:
    from narwhals import LazyFrame

_TOO_LARGE = (
    "is too large for a table, where serials stay below 9e18. "
    "Pick out the part that counts with a pattern."
)


def with_unread(
    rows: LazyFrame[Any], column: SerialColumn, skip_unreadable: bool
) -> tuple[LazyFrame[Any], list[str]]:
    """Read each distinct cell that the engine left. Return the rows, and notes for the answer.

    The range of a masked serial is in the new columns ``least`` and ``greatest``.
    """
    import narwhals as nw

    serial, is_unread = nw.col("serial"), nw.col("serial") == UNREAD
    rows = in_engine(rows).with_columns(
        text=nw.when(is_unread).then(nw.col("cell").cast(nw.String)), exact=column.exact_cell
    )
    distinct = rows.filter(is_unread).group_by("text", "exact").agg(rows=nw.len())
    found = collected(distinct.head(MAX_UNREAD + 1).sort("text"))
    column.check_unread(len(found["text"]))
    read = column.notation.read(list(found["exact"]), found["rows"].tolist())
    greatest = [read.greatest.get(at, least) for at, least in enumerate(read.serials)]
    faults = read.faults | {
        at: UnreadableError(_TOO_LARGE) for at, each in enumerate(greatest) if each >= ENGINE_LIMIT
    }
    if faults and not skip_unreadable:
        raise unreadable(*column.locate(found["exact"][min(faults)]), faults[min(faults)])
    for at in faults:
        read.labels[at], read.serials[at], greatest[at] = "", UNREADABLE, UNREADABLE
    table = {"text": found["text"].tolist(), "label": read.labels}
    table |= {"least": list(map(str, read.serials)), "greatest": list(map(str, greatest))}
    least, most = (nw.col(name).cast(nw.Int64) for name in ("least", "greatest"))
    return looked_up(rows, "text", table).with_columns(
        least,
        most,
        series=nw.coalesce("label", "series"),
        serial=nw.when(least < most).then(MASKED).otherwise(nw.coalesce(least, serial)),
    ), read.notes


def respelled(
    rows: LazyFrame[Any], key: str, spellings: Mapping[str, str], blank: str | None = None
) -> LazyFrame[Any]:
    """Replace the labels in the column `key` by their `spellings`, and empty ones by `blank`."""
    import narwhals as nw

    label = nw.coalesce("spelling", key)
    rows = looked_up(in_engine(rows), key, {key: [*spellings], "spelling": [*spellings.values()]})
    label = nw.when(label != "").then(label).otherwise(nw.lit(blank, nw.String))
    return rows.with_columns(label.alias(key)).drop("spelling")


def without_series(rows: LazyFrame[Any], labels: Collection[str]) -> LazyFrame[Any]:
    """Mark the serials of these series as unreadable."""
    import narwhals as nw

    series, serial = nw.col("series"), nw.col("serial")
    chosen = series.is_in(list(labels)) & ((serial >= 0) | (serial == MASKED))
    return rows.with_columns(
        series=nw.when(chosen).then(nw.lit("")).otherwise(series),
        serial=nw.when(chosen).then(UNREADABLE).otherwise(serial).cast(nw.Int64),
    )


def refuse_series(rows: LazyFrame[Any], column: SerialColumn, label: str) -> NoReturn:
    """Raise the error for the one serial of a series that is written unlike the others."""
    import narwhals as nw

    serial = nw.col("serial")
    odd = rows.filter(nw.col("series") == label, (serial >= 0) | (serial == MASKED))
    raise unreadable(*column.locate(collected(odd.select(column.exact_cell))["cell"][0]), ODD)
