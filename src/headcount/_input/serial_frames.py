"""The grammar of a serial as Narwhals expressions, to run where a table lives.

Every cast is given valid text and no result is null, because some engines evaluate both sides of
a condition, and pandas keeps no null among plain integers.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NoReturn

from headcount._common.errors import InputError
from headcount._input.serial_format import (
    BLANK,
    DIGITS,
    EXACT_EXPONENT,
    LIMIT,
    MAX_LENGTH,
    NUMBER_SIGN,
    SPACES,
    UNREADABLE,
    SerialFormat,
    UnreadableError,
)
from headcount._input.serial_values import exact_below, read_serial, unreadable
from headcount._input.sources import Source
from headcount._input.sources.engine import to_arrays
from headcount._input.wording import shown

if TYPE_CHECKING:
    from narwhals import Expr, LazyFrame
    from narwhals.dtypes import DType

_USUAL_SHAPE = re.compile("([A-Za-z]*)([ #/:_-]?)[0-9]{1,18}")
# An escape, a character class, or the opening of a group that captures.
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]])*\]|(\(\?P<(\w+)>|\((?!\?))", re.DOTALL)
_FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL}
_NOT_PORTABLE = re.compile(r"\(\?(?:<?[=!]|P=|[>(])|\\[1-9Z]")


def serial_frame(
    source: Source, column: str, form: SerialFormat, keep: Mapping[str, str] | None = None
) -> LazyFrame[Any]:
    """Return the columns ``series`` and ``serial``, and those in `keep` under their new names.

    ``serial`` holds `BLANK` or `UNREADABLE` where a value gave none, and ``series`` is then empty.
    """
    import narwhals as nw

    frame = source.frame()
    kept = {new: nw.col(old) for new, old in (keep or {}).items()}
    cell, kind = nw.col(column), frame.collect_schema()[column]
    series: Expr = nw.lit("")
    if kind.is_integer() or kind.is_float():
        serial = _number(cell, kind)
        if form.pattern is not None:
            series, picked = _read(serial.cast(nw.String), form, frame)
            series = nw.when(serial >= 0).then(series).otherwise(nw.lit(""))
            serial = nw.when(serial >= 0).then(picked).otherwise(serial)
    elif kind.is_temporal() or kind.is_nested() or kind in (nw.Boolean, nw.Binary):
        raise InputError(
            f"Column {column!r} of {source.name} holds {kind} values, not serials. "
            "Choose a column of whole numbers or text."
        )
    else:
        text = cell.cast(nw.String).fill_null("")
        series, serial = _read(text, form, frame)
        if form == SerialFormat():
            series, serial = _with_shortcut(frame, text, source.sample[column], series, serial)
    return frame.with_columns(series=series, serial=serial.cast(nw.Int64), **kept).select(
        "series", "serial", *kept
    )


def refuse_unreadable(source: Source, column: str, form: SerialFormat) -> NoReturn:
    """Raise the error for a value that `serial_frame` marked as unreadable."""
    import narwhals as nw

    frame = serial_frame(source, column, form, {"cell": column})
    cell = to_arrays(frame.filter(nw.col("serial") == UNREADABLE).select("cell").head(1))["cell"][0]
    place = source.find(column, cell)
    try:
        read_serial(cell, form)
    except UnreadableError as reason:
        raise unreadable(cell, place, reason) from None
    raise InputError(f"{shown(cell)} ({place}) is not a serial to this table's engine. Correct it.")


def _number(cell: Expr, kind: DType) -> Expr:
    import narwhals as nw

    blank, valid = cell.is_null(), cell >= 0
    if kind.is_float():
        limit = exact_below("float32" if kind == nw.Float32 else "float64")
        blank, valid = blank | cell.is_nan(), valid & (cell < limit) & (cell.floor() == cell)
    elif kind in (nw.Int64, nw.UInt64, nw.Int128, nw.UInt128):
        valid &= cell < LIMIT
    number = nw.when(valid).then(cell).otherwise(0).cast(nw.Int64)
    return nw.when(valid).then(number).otherwise(nw.when(blank).then(BLANK).otherwise(UNREADABLE))


def _with_shortcut(
    frame: LazyFrame[Any], text: Expr, sample: list[Any], series: Expr, serial: Expr
) -> tuple[Expr, Expr]:
    """Slice values of the sample's commonest shape, which is ten times faster than the grammar."""
    import narwhals as nw

    matches = (_USUAL_SHAPE.fullmatch(str(cell)) for cell in sample)
    shapes = Counter((len(match[1]), match[2]) for match in matches if match)
    letters, mark = max(shapes, key=shapes.__getitem__, default=(0, ""))
    if (letters, mark) == (0, "-") or letters > MAX_LENGTH // 2:
        return series, serial
    usual = text.str.contains(f"^[A-Za-z]{{{letters}}}{mark}[0-9]{{1,18}}$")
    label, digits = text.str.head(letters).str.to_uppercase(), text.str.slice(letters + len(mark))
    engine = frame.implementation
    if engine.is_duckdb() or engine.is_spark_like():
        number = digits.cast(nw.Int64)
    elif to_arrays(frame.select(usual=usual.all()))["usual"][0]:
        return label, digits.cast(nw.Int64)
    else:  # These engines evaluate both sides of a condition, so a shortcut would gain nothing.
        return series, serial
    return nw.when(usual).then(label).otherwise(series), nw.when(usual).then(number).otherwise(
        serial
    )


def _read(text: Expr, form: SerialFormat, frame: LazyFrame[Any]) -> tuple[Expr, Expr]:
    """Return the label and the number, by the steps of `SerialFormat.read`."""
    import narwhals as nw

    def either(condition: Expr, value: Expr, otherwise: Expr | str) -> Expr:
        fallback = nw.lit(otherwise) if isinstance(otherwise, str) else otherwise
        return nw.when(condition).then(value).otherwise(fallback)

    engine = frame.implementation
    captured = "$1" if engine.is_polars() or engine.is_spark_like() else r"\1"
    text = text.str.replace_all(f"^[{SPACES}]+|[{SPACES}]+$", "")
    capitals = text.str.to_uppercase()
    subject = capitals if form.pattern is None else text

    def part(name: str) -> Expr:
        found = nw.lit("")
        for shape in reversed(form.shapes):
            whole = f"^(?s:.*?){_portable(shape, name)}(?s:.*)$"
            value = subject.str.replace_all(whole, captured) if name in shape.groupindex else None
            found = either(
                subject.str.contains(_portable(shape)),
                nw.lit("") if value is None else value,
                found,
            )
        return found

    counter, label = part("serial").str.to_uppercase(), part("group")
    if form.pattern is None:
        suffix = part("suffix").str.replace_all("^(.)", NUMBER_SIGN + captured)
        label = nw.concat_str(label, suffix)
    digits = counter.str.replace_all(form.separators, "")
    blank = capitals.str.contains(form.blank)
    valid = (
        (text.str.len_chars() <= MAX_LENGTH)
        & ~blank
        & counter.str.contains(f"^(?:{form.counter})$")
        & digits.str.contains(form.in_range)
    )
    marker = nw.when(blank).then(BLANK).otherwise(UNREADABLE)
    if form.refusals:
        valid &= ~capitals.str.contains("|".join(form.refusals))
        exact = capitals.str.contains(EXACT_EXPONENT)
        marker = either(exact, either(exact, text, "0").cast(nw.Float64).cast(nw.Int64), marker)
    serial = either(valid, _integer(either(valid, digits, "0"), form.base), marker)
    return either(valid, label, ""), serial


def _integer(digits: Expr, base: int) -> Expr:
    import narwhals as nw

    if base == 10:
        return digits.cast(nw.Int64)
    width = max(places for places in range(64) if base**places <= LIMIT)
    padded = nw.concat_str(nw.lit("0" * width), digits).str.tail(width)
    values = {digit: value for value, digit in enumerate(DIGITS[:base])}
    return nw.sum_horizontal(
        padded.str.slice(place, 1).replace_strict(values, default=0, return_dtype=nw.Int64)
        * base ** (width - 1 - place)
        for place in range(width)
    )


def _portable(shape: re.Pattern[str], capture: str | None = None) -> str:
    """Rewrite `shape` for any engine, with `capture` as its only group. They name groups apart."""
    if shape.flags & re.VERBOSE or _NOT_PORTABLE.search(shape.pattern):
        raise InputError(
            f"The pattern '{shape.pattern}' uses lookaround, a backreference or verbose mode, "
            r"which tables do not support. Match the text around it instead: '-(?P<serial>\d+)'."
        )

    def rewrite(token: re.Match[str]) -> str:
        return token[0] if not token[1] else "(" if capture and token[2] == capture else "(?:"

    flags = "".join(letter for letter, flag in _FLAGS.items() if shape.flags & flag)
    body = re.sub(r"^\(\?[a-z]+\)", "", shape.pattern)
    return f"(?{flags}:{_TOKEN.sub(rewrite, body)})"
