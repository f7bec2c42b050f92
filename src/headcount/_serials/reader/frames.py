"""Serials from a column of a source. Its engine cuts the plain cells, and Python reads the rest.

Every cast is given valid text, because some engines evaluate both sides of a condition, and no
serial is null, because pandas keeps no null among plain integers.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from headcount._core.errors import InputError
from headcount._serials.reader.formats import SerialFormat
from headcount._serials.reader.notation import BLANK, SURVEYED, UNREAD, Notation
from headcount._serials.reader.values import ReadSerials, as_array, gathered, read_serials
from headcount._tables.cells import exact_below
from headcount._tables.sources import Source
from headcount._tables.sources.engine import to_arrays, to_lists

if TYPE_CHECKING:
    from narwhals import Expr, LazyFrame

# An engine's serials stay below this, so that they fit 64 bits.
ENGINE_LIMIT = 9 * 10**18
# Serials that one estimate may bring into memory, at 8 bytes each and a few copies.
MAX_SERIALS = 50_000_000
# Cells that Python reads, at some hundred bytes and some microseconds each.
MAX_UNREAD = 5_000_000


class SerialColumn:
    """A column of serials in its engine.

    Attributes
    ----------
    frame
        The columns ``cell``, ``series`` and ``serial``, and those in `keep` under their new names.
        Where ``serial`` is `BLANK` or `UNREAD`, ``series`` is empty.
    """

    def __init__(
        self, source: Source, name: str, form: SerialFormat, keep: Mapping[str, str] | None = None
    ) -> None:
        import narwhals as nw

        self._source, self._name = source, name
        kept = {new: nw.col(old) for new, old in (keep or {}).items()}
        frame = source.frame().select(cell=nw.col(name), **kept)
        self.kind = kind = frame.collect_schema()["cell"]
        if kind.is_temporal() or kind.is_nested() or kind in (nw.Boolean, nw.Binary):
            raise InputError(
                f"Column {name!r} of {source.name} holds {kind} values, not serials. "
                "Choose a column of whole numbers or text."
            )
        cell = nw.col("cell")
        self.is_numeric = kind.is_integer() or kind.is_float()
        if not self.is_numeric:
            frame = frame.with_columns(cell=nw.when(~cell.is_null()).then(cell.cast(nw.String)))
        survey = frame.select("cell").filter(~cell.is_null()).head(SURVEYED)
        self.notation = Notation(form, to_lists(survey)["cell"])
        self.frame = self._cut_numbers(frame) if self.is_numeric else self._cut_text(frame)

    @property
    def exact_cell(self) -> Expr:
        """The cell in a type that reaches Python unchanged."""
        import narwhals as nw

        return nw.col("cell").cast(nw.String) if self.kind.is_integer() else nw.col("cell")

    def check_unread(self, count: int) -> None:
        """Refuse more cells than Python reads in a minute or so."""
        if count > MAX_UNREAD:
            raise InputError(
                f"More than {MAX_UNREAD:,} serials in column {self._name!r} need more than cutting "
                "at fixed places, and that is the limit. Put the counter in a column of its own, "
                "or take a random sample."
            )

    def locate(self, cell: object) -> tuple[object, str]:
        """Return an `exact_cell` as the user has it, and say where it stands."""
        cell = int(str(cell)) if self.kind.is_integer() else cell
        return cell, self._source.find(self._name, cell)

    def _cut_numbers(self, frame: LazyFrame[Any]) -> LazyFrame[Any]:
        import narwhals as nw

        cell = nw.col("cell")
        blank, plain = cell.is_null(), cell >= 0
        if self.kind.is_float():
            limit = exact_below("float32" if self.kind == nw.Float32 else "float64")
            blank, plain = blank | cell.is_nan(), plain & (cell < limit) & (cell.floor() == cell)
        elif self.kind in (nw.Int64, nw.UInt64, nw.Int128, nw.UInt128):
            plain &= cell < ENGINE_LIMIT
        serial = nw.when(blank).then(BLANK).otherwise(UNREAD)
        if self.notation.form.pattern is None:
            number = nw.when(plain).then(cell).otherwise(0).cast(nw.Int64)
            serial = nw.when(plain).then(number).otherwise(serial)
        return frame.with_columns(series=nw.lit(""), serial=serial.cast(nw.Int64))

    def _cut_text(self, frame: LazyFrame[Any]) -> LazyFrame[Any]:
        import narwhals as nw

        cell, plain, shape = nw.col("cell"), nw.col("plain"), self.notation.plain
        marker = nw.when(cell.is_null()).then(nw.lit(str(BLANK))).otherwise(nw.lit(str(UNREAD)))
        if shape is None:
            return frame.with_columns(series=nw.lit(""), serial=marker.cast(nw.Int64))
        matches, label, digits = shape.cut_in_engine(cell.fill_null(""))
        return frame.with_columns(plain=matches).with_columns(
            series=nw.when(plain).then(label).otherwise(nw.lit("")),
            serial=nw.when(plain).then(digits).otherwise(marker).cast(nw.Int64),
        )


def fetch_serials(
    source: Source, name: str, form: SerialFormat, skip_unreadable: bool
) -> ReadSerials:
    """Bring the serials of a column into memory, through its engine if there are many."""
    if not source.large:
        rows = source.fetch(name)
        whole = read_serials(rows[name], form, skip_unreadable=skip_unreadable, place=rows.place)
        return whole._replace(blanks=whole.blanks + rows.blank)
    import narwhals as nw

    source.check_size(MAX_SERIALS)
    column = SerialColumn(source, name, form)
    serial, series = nw.col("serial"), nw.col("series")
    # Text is the dear part to fetch, so the series comes only where it differs from the first.
    first = to_lists(column.frame.select("series").head(1))["series"]
    usual = first[0] if first else ""
    arrays = to_arrays(
        column.frame.select(
            "serial",
            other=(other := (serial >= 0) & (series != usual)),
            series=nw.when(other).then(series),
            cell=nw.when(serial == UNREAD).then(column.exact_cell),
        )
    )
    serials, others = np.array(arrays["serial"]), np.asarray(arrays["other"], dtype=bool)
    unread = np.flatnonzero(serials == UNREAD)
    column.check_unread(len(unread))
    read = column.notation.read(list(np.asarray(arrays["cell"])[unread]))
    labels = np.where(serials >= 0, np.array(usual, dtype=object), "")
    labels[others], labels[unread] = np.asarray(arrays["series"])[others], read.labels
    found = as_array(read.serials)
    serials = serials.astype(found.dtype, copy=False)
    serials[unread] = found

    def locate(index: int) -> tuple[object, str]:
        cells = to_arrays(column.frame.select(column.exact_cell).head(index + 1))["cell"]
        return column.locate(cells[index])

    read = read._replace(
        labels=labels.tolist(),
        greatest={int(unread[at]): value for at, value in read.greatest.items()},
        faults={int(unread[at]): fault for at, fault in read.faults.items()},
    )
    return gathered(read, serials, form, skip_unreadable=skip_unreadable, locate=locate)
