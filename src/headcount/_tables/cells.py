"""What one cell holds, in every table and for every command: a blank, text or a count."""

from __future__ import annotations

import math
import numbers
import re
from decimal import Decimal
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from headcount._core.arrays import Ints
from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._tables.messages import shown

if TYPE_CHECKING:
    from headcount._tables.sources import Rows

BLANK_WORDS = frozenset(["", "NA", "N/A", "<NA>", "NAN", "NAT", "NULL", "NONE", "\\N"])
"""What programs write for a missing value, in capitals."""

_MARKS = dict.fromkeys(["true", "t", "yes", "y", "x", "+", "\u2713", "\u2714"], 1)
_MARKS |= dict.fromkeys(["false", "f", "no", "n", "-", "."], 0)
_WHOLE = re.compile(
    r"\+?(\d+|\d{1,3}(?:[\s,'\u2019]\d{3})+|\d{1,3}(?:\.\d{3}){2,})(?:[.,]0{1,2}|\.0{4,})?"
)
_GROUPED = re.compile(r"([1-9]\d{0,2})\.(\d{3})")
_EXPONENT = re.compile(r"\d(?:\.\d+)?[eE]\+?\d\d?")


class UnreadableError(Exception):
    """A cell that cannot be read, and any `choices` that would read it.

    The message continues a sentence that starts with the cell's value.
    """

    def __init__(self, reason: str, *choices: Choice) -> None:
        super().__init__(reason)
        self.choices = choices


def is_blank(cell: object) -> bool:
    """Tell whether `cell` is empty, or is how a program marks a missing value.

    Examples
    --------
    >>> [is_blank(cell) for cell in (None, math.nan, " ", "n/a", 0, "-")]
    [True, True, True, True, False, False]
    """
    if isinstance(cell, str):
        return cell.strip().upper() in BLANK_WORDS
    if isinstance(cell, float | np.floating | Decimal):
        return math.isnan(cell)
    if isinstance(cell, np.datetime64):
        return bool(np.isnat(cell))
    return cell is None or type(cell).__name__ in ("NAType", "NaTType", "MaskedConstant")


def as_text(cell: object) -> str:
    """Write a cell as a CSV file would hold it, so that every format gives the same text.

    Examples
    --------
    >>> [as_text(cell) for cell in (30.0, Decimal("30.000"), " NA ", None, 1e17)]
    ['30', '30', 'NA', '', '1e+17']
    """
    if isinstance(cell, str):
        return cell.strip()
    if is_blank(cell):
        return ""
    if isinstance(cell, Decimal) and cell.is_finite() and cell == int(cell):
        return str(int(cell))
    if isinstance(cell, float | np.floating) and cell.is_integer():
        exact = abs(float(cell)) < exact_below(type(cell))
        return str(int(cell)) if exact else np.format_float_scientific(cell, trim="-")
    return str(cell)


def exact_below(kind: Any) -> float:
    """Return the size from which floats of this type no longer tell neighbouring integers apart."""
    return 2.0 ** (np.finfo(kind).nmant + 1)


def read_count(cell: object) -> int | None:
    """Return the whole number, 0 or more, that `cell` holds, or None if it holds anything else.

    Examples
    --------
    >>> [read_count(cell) for cell in (1204, "1,204", "1 204", "1204,0", "1e+05", "1.204", -1)]
    [1204, 1204, 1204, 1204, 100000, None, None]
    """
    if isinstance(cell, str):
        if whole := _WHOLE.fullmatch(text := cell.strip()):
            cell = Decimal(re.sub(r"\D", "", whole[1]))
        elif _EXPONENT.fullmatch(text):
            cell = Decimal(text)
    if isinstance(cell, bool) or not isinstance(cell, numbers.Real | Decimal) or is_blank(cell):
        return None
    number: Any = cell
    return int(number) if 0 <= number < 2**63 and number == int(number) else None


def read_mark(cell: object) -> int | None:
    """Return the count in `cell`, taking a tick or yes for 1 and no for 0, or else None."""
    count = read_count(cell)
    return _MARKS.get(str(cell).strip().lower()) if count is None else count


def whole_numbers(rows: Rows, column: str) -> Ints:
    """Return a column of counts, refusing any cell that is none."""
    counts = list(map(lru_cache(None, typed=True)(read_count), cells := rows[column]))
    if None in counts and any(str(cell).isdecimal() for cell in cells):
        # Beside counts without a point, the text 1.204 can only have a separator of thousands.
        grouped = (isinstance(cell, str) and _GROUPED.fullmatch(cell) for cell in cells)
        counts = [int(m[1] + m[2]) if m else n for m, n in zip(grouped, counts, strict=True)]
    if None in counts:
        cell = cells[index := counts.index(None)]
        bad = [at for at, count in enumerate(counts) if count is None]
        text = (
            f"Column {column!r} has {'a blank' if cell is None else shown(cell)} in "
            f"{rows.place(index)}, where a whole number of 0 or more should be."
        )
        if 2 * len(bad) > len(counts):
            raise InputError(f"{text} Check that this is the right column.")
        label = f"Leave out the {len(bad):,} such rows" if bad[1:] else "Leave out that row"
        raise Question(text, [Choice(label, rows.skipping(bad))])
    return np.array(counts, dtype=np.int64)


def unreadable(cell: object, place: str, reason: UnreadableError | str) -> Question:
    """Return the question about a cell that `skip_unreadable` would leave out."""
    skip = Choice("Leave out such values", {"skip_unreadable": True})
    return Question(f"{shown(cell)} ({place}) {reason}", [*getattr(reason, "choices", ()), skip])


def check_skipped(skipped: int, read: int, example: str = "") -> None:
    """Refuse to leave out most of the values, since what is left is then no random sample."""
    if skipped > read:
        raise InputError(
            f"{skipped:,} of the {skipped + read:,} values are unreadable, too many to skip. "
            f"Check that this is the right column.{example}"
        )
