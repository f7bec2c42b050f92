"""The grammar of a serial as Narwhals expressions, to run where a table lives.

Values of the usual shape take a shortcut, and meet the full grammar as nulls, which cost nothing.
Every cast is given valid text, because some engines evaluate both sides of a condition, and no
result is null, because pandas keeps no null among plain integers.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any

from headcount._serials.reader.grammar import (
    BLANK,
    DIGITS,
    EXACT_EXPONENT,
    MAX_DIGITS,
    MAX_LENGTH,
    NUMBER_SIGN,
    RESERVED_WORDS,
    SPACES,
    UNREADABLE,
    USUAL_SHAPE,
    SerialFormat,
)
from headcount._tables.cells import exact_below

if TYPE_CHECKING:
    from narwhals import Expr, LazyFrame
    from narwhals.dtypes import DType

# Serials in a table stay below this, so that they fit 64 bits and one digit settles the longest.
LIMIT = 9 * 10**18
# An escape, a character class, or the opening of a group that captures.
_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]])*\]|(\(\?P<(\w+)>|\((?!\?))", re.DOTALL)
_FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL}
_NOT_PORTABLE = re.compile(r"\(\?(?:<?[=!]|P=|[>(])|\\[1-9Z]")


def with_serials(frame: LazyFrame[Any], form: SerialFormat, sample: list[Any]) -> LazyFrame[Any]:
    """Add ``series`` and ``serial`` for the column ``cell``, whose first values are `sample`."""
    import narwhals as nw

    cell, kind = nw.col("cell"), frame.collect_schema()["cell"]
    if not (kind.is_integer() or kind.is_float()):
        frame = frame.with_columns(text=cell.cast(nw.String).fill_null(""))
        frame = _read_text(frame, form, sample)
    elif form.pattern is None:
        frame = frame.with_columns(series=nw.lit(""), serial=_number(cell, kind))
    else:
        number = nw.col("number")
        frame = frame.with_columns(number=_number(cell, kind))
        frame = frame.with_columns(text=_either(number >= 0, number.cast(nw.String), ""))
        frame = _read_text(frame, form, [])
        frame = frame.with_columns(serial=_either(number >= 0, nw.col("serial"), number))
    return frame


def is_portable(form: SerialFormat) -> bool:
    """Tell whether every engine understands the pattern."""
    shape = form.shapes[0]
    return not (shape.flags & re.VERBOSE or _NOT_PORTABLE.search(shape.pattern))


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


def _read_text(frame: LazyFrame[Any], form: SerialFormat, sample: list[Any]) -> LazyFrame[Any]:
    """Add ``series`` and ``serial`` for the column ``text``."""
    import narwhals as nw

    text, usual, digits = nw.col("text"), nw.col("usual"), nw.col("usual_digits")
    if form.is_default:
        # The commonest shape in the sample is cut by position, which beats capturing groups.
        matches = (USUAL_SHAPE.fullmatch(str(cell)) for cell in sample)
        shapes = Counter((len(match[1]), match[2]) for match in matches if match)
        letters, mark = max(shapes, key=shapes.__getitem__, default=(0, ""))
        label = text.str.head(letters).str.to_uppercase()
        frame = frame.with_columns(
            usual=text.str.contains(f"^{_other_than(RESERVED_WORDS, letters)}{mark}[0-9]{{1,18}}$"),
            usual_digits=text.str.slice(letters + len(mark)),
        )
    else:
        label = _part(frame, text, form, "group")
        frame = frame.with_columns(usual_digits=_part(frame, text, form, "serial"))
        plain = f"^[{DIGITS[: form.base]}]{{1,{MAX_DIGITS[form.base]}}}$"
        tidy = text.str.contains("^[!-~]+$") & (text.str.len_chars() <= MAX_LENGTH)
        # Without a pattern, the parts are those of the capitals.
        cased = (text == text.str.to_uppercase()) | (form.pattern is not None)
        frame = frame.with_columns(usual=digits.str.contains(plain) & tidy & cased)
    frame = _apply_grammar(frame.with_columns(odd=nw.when(~usual).then(text)), form)
    valid = nw.col("valid")
    frame = frame.with_columns(
        series=_either(usual, label, _either(valid, nw.col("label"), "")),
        digits=_either(usual, digits, _either(valid, nw.col("digits"), "0")),
    )
    number = _integer(nw.col("digits"), form.base)
    return frame.with_columns(serial=_either(usual | valid, number, nw.col("otherwise")))


def _other_than(words: Collection[str], length: int) -> str:
    """Return an expression for `length` letters that spell none of `words`, without lookahead."""
    initials = {word[0] for word in words if len(word) == length}
    if not initials:
        return f"[A-Za-z]{{{length}}}"
    others = "".join(each + each.lower() for each in ascii_uppercase if each not in initials)
    branches = [f"[{others}][A-Za-z]{{{length - 1}}}"]
    for initial in sorted(initials) if length > 1 else []:
        rests = [word[1:] for word in words if word.startswith(initial)]
        branches.append(f"[{initial}{initial.lower()}]{_other_than(rests, length - 1)}")
    return f"(?:{'|'.join(branches)})"


def _apply_grammar(frame: LazyFrame[Any], form: SerialFormat) -> LazyFrame[Any]:
    """Follow `SerialFormat.read` on the column ``odd``.

    Adds ``valid``, with ``label`` and ``digits`` for where it is true and ``otherwise`` for the
    serial or marker where it is not.
    """
    import narwhals as nw

    def holds(column: str, regex: str) -> Expr:
        return nw.col(column).str.contains(regex).fill_null(False).cast(nw.Boolean)

    odd = nw.col("odd")
    frame = frame.with_columns(odd=odd.str.replace_all(f"^[{SPACES}]+|[{SPACES}]+$", ""))
    frame = frame.with_columns(capitals=odd.str.to_uppercase())
    subject = nw.col("capitals") if form.pattern is None else odd
    label = _part(frame, subject, form, "group")
    if form.is_default:
        suffix = _part(frame, subject, form, "suffix")
        label = nw.concat_str(label, suffix.str.replace_all("^(.)", NUMBER_SIGN + _captured(frame)))
    frame = frame.with_columns(
        label=label, counter=_part(frame, subject, form, "serial").str.to_uppercase()
    )
    frame = frame.with_columns(digits=nw.col("counter").str.replace_all(form.separators, ""))
    short = (odd.str.len_chars() <= MAX_LENGTH).fill_null(False)
    blank = holds("capitals", form.blank)
    longest = "|[1-8].{18}" if form.base == 10 else ""
    in_range = holds("digits", f"^0*(?:.{{1,{MAX_DIGITS[form.base]}}}{longest})$")
    valid = holds("counter", f"^(?:{form.counter})$") & in_range
    otherwise = _either(blank, nw.lit(BLANK), nw.lit(UNREADABLE))
    if form.is_default:
        valid &= ~holds("capitals", "|".join(form.refusals))
        exact = holds("capitals", EXACT_EXPONENT)
        number = _either(exact, odd, "0").cast(nw.Float64).cast(nw.Int64)
        otherwise = _either(exact, number, otherwise)
    return frame.with_columns(valid=valid & short & ~blank, otherwise=otherwise)


def _either(condition: Expr, value: Expr, otherwise: Expr | str) -> Expr:
    import narwhals as nw

    fallback = nw.lit(otherwise) if isinstance(otherwise, str) else otherwise
    return nw.when(condition).then(value).otherwise(fallback)


def _captured(frame: LazyFrame[Any]) -> str:
    """Return how the frame's engine refers to the first group in a replacement."""
    engine = frame.implementation
    return "$1" if engine.is_polars() or engine.is_spark_like() else r"\1"


def _part(frame: LazyFrame[Any], text: Expr, form: SerialFormat, name: str) -> Expr:
    """Return the group `name` of the first shape that matches, or else empty text.

    Narwhals cannot extract a group, so the whole value is replaced by it.
    """
    if not any(name in shape.groupindex for shape in form.shapes):
        return text.str.head(0)
    found: Expr | None = None
    for shape in reversed(form.shapes):
        capture = _portable(shape, name) + ("" if name in shape.groupindex else "()")
        value = text.str.replace_all(f"^(?:(?s:.*?){capture})?(?s:.*)$", _captured(frame))
        found = (
            value if found is None else _either(text.str.contains(_portable(shape)), value, found)
        )
    assert found is not None
    return found


def _integer(digits: Expr, base: int) -> Expr:
    import narwhals as nw

    if base == 10:
        return digits.cast(nw.Int64)
    width = MAX_DIGITS[base]
    padded = nw.concat_str(nw.lit("0" * width), digits).str.tail(width)
    values = {digit: value for value, digit in enumerate(DIGITS[:base])}
    return nw.sum_horizontal(
        padded.str.slice(place, 1).replace_strict(values, default=0, return_dtype=nw.Int64)
        * base ** (width - 1 - place)
        for place in range(width)
    )


def _portable(shape: re.Pattern[str], capture: str | None = None) -> str:
    """Rewrite `shape` for any engine, with `capture` as its only group. They name groups apart."""

    def rewrite(token: re.Match[str]) -> str:
        return token[0] if not token[1] else "(" if capture and token[2] == capture else "(?:"

    flags = "".join(letter for letter, flag in _FLAGS.items() if shape.flags & flag)
    body = re.sub(r"^\(\?[a-z]+\)", "", shape.pattern)
    return f"(?{flags}:{_TOKEN.sub(rewrite, body)})"
