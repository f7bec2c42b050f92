"""Serials from values held in Python: a list, an array or a series."""

import math
import numbers
import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple, TypeGuard

import numpy as np

from headcount._core.arrays import Ints
from headcount._core.errors import InputError
from headcount._core.wording import listed
from headcount._serials.reader.grammar import (
    BLANK,
    FRACTION,
    LIMIT,
    NEGATIVE,
    ROUNDED,
    TOO_LARGE,
    UNREADABLE,
    SerialFormat,
)
from headcount._serials.reader.odd_labels import ODD, odd_labels
from headcount._tables.cells import (
    UnreadableError,
    check_skipped,
    exact_below,
    is_blank,
    unreadable,
)
from headcount._tables.lists import split_line
from headcount._tables.messages import shown


class Series(NamedTuple):
    """The serials under each label, and the counts of the values that gave none."""

    serials: dict[str, Ints]
    blanks: int
    skipped: int

    def only(self) -> tuple[str, Ints]:
        """Return the label and the serials, refusing to merge several series."""
        if len(self.serials) > 1:
            sizes = [
                f"{label or 'no prefix'} ({len(seen)})" for label, seen in self.serials.items()
            ]
            raise InputError(
                f"The serials belong to {len(sizes):,} series: {listed(sizes)}. Estimate each "
                "on its own, as estimate_groups does. If they share one counter, pick it out "
                r"with a pattern, such as '(?P<serial>\d+)'."
            )
        return next(iter(self.serials.items()), ("", _array([])))


class ReadSerials(NamedTuple):
    """The number and the label of each value, in the order given.

    `serials` holds `BLANK` or `UNREADABLE` where a value gave none. `labels` is None if no value
    has a label. Serials beyond 64 bits make an array of Python integers.
    """

    serials: Ints
    labels: list[str] | None = None
    blanks: int = 0
    skipped: int = 0

    def by_series(self) -> dict[str, Ints]:
        """Return the serials under each label, the labels in alphabetical order."""
        if self.labels is None:
            serials = (
                self.serials[self.serials >= 0] if self.blanks or self.skipped else self.serials
            )
            return {"": serials} if serials.size else {}
        series: dict[str, list[int]] = {}
        for label, serial in zip(self.labels, self.serials.tolist(), strict=True):
            if serial >= 0:
                series.setdefault(label, []).append(serial)
        return {label: _array(series[label]) for label in sorted(series)}

    def split(self) -> Series:
        """Return the series with the counts."""
        return Series(self.by_series(), self.blanks, self.skipped)


def are_plain_integers(values: object) -> TypeGuard[list[int]]:
    """Tell, in about a microsecond for a short list, whether `values` need no reading at all."""
    return (
        type(values) is list
        and set(map(type, values)) == {int}
        and min(values) >= 0
        and max(values) < LIMIT
    )


def split_lists(words: list[str], form: SerialFormat) -> list[str]:
    """Split the typed words that are several serials. In other formats, each word is one."""
    return split_line("\t".join(words), "the list") if form.is_default else words


def _array(serials: list[int]) -> Ints:
    return np.array(serials, dtype=np.int64 if max(serials, default=0) < 2**63 else object)


def _item(index: int) -> str:
    return f"item {index + 1}"


def read_serials(
    values: Iterable[Any],
    form: SerialFormat,
    *,
    skip_unreadable: bool = False,
    place: Callable[[int], str] = _item,
) -> ReadSerials:
    """Read each of `values`. In an error, `place` says where the value with that index stands.

    Examples
    --------
    >>> read_serials(["#30", None, 60.0, "1,204"], SerialFormat())
    ReadSerials(serials=array([  30,   -1,   60, 1204]), labels=None, blanks=1, skipped=0)
    """
    cells = _cells(values)
    if form.pattern is None and (plain := _plain_numbers(cells, form.base)) is not None:
        return ReadSerials(plain)
    labels, serials, first_skipped = [], [], ""
    for index, cell in enumerate(cells):
        try:
            label, serial = read_serial(cell, form)
        except UnreadableError as reason:
            if not skip_unreadable:
                raise unreadable(cell, place(index), reason) from None
            first_skipped = first_skipped or f" {shown(cell)} ({place(index)}) {reason}"
            label, serial = "", UNREADABLE
        labels.append(label)
        serials.append(serial)
    counts = Counter(labels)
    counts[""] -= serials.count(BLANK) + serials.count(UNREADABLE)
    if odd := odd_labels(counts, form):
        for index, cell in enumerate(cells):
            if labels[index] in odd and serials[index] >= 0:
                if not skip_unreadable:
                    raise unreadable(cell, place(index), ODD)
                labels[index], serials[index] = "", UNREADABLE
    blanks, skipped = serials.count(BLANK), serials.count(UNREADABLE)
    check_skipped(skipped, len(serials) - blanks - skipped, first_skipped)
    return ReadSerials(_array(serials), labels if any(labels) else None, blanks, skipped)


def read_serial(cell: object, form: SerialFormat) -> tuple[str, int]:
    """Return the label and the number of one value of any type, or raise `UnreadableError`."""
    if isinstance(cell, str):
        return form.read(cell)
    if is_blank(cell):
        return "", BLANK
    if isinstance(cell, bool) or not isinstance(cell, numbers.Real | Decimal):
        raise UnreadableError(f"is a {type(cell).__name__}, not a serial. Give numbers or text.")
    number = _whole(cell)
    if form.pattern is not None:
        return form.read(str(number))
    if number >= LIMIT:
        raise UnreadableError(TOO_LARGE)
    return "", number


def _whole(number: Any) -> int:
    if number < 0:
        raise UnreadableError(NEGATIVE)
    if number == math.inf or number != int(number):
        raise UnreadableError(FRACTION)
    if isinstance(number, float | np.floating) and number >= exact_below(type(number)):
        raise UnreadableError(ROUNDED)
    return int(number)


def _cells(values: Any) -> Any:
    """Return `values` as a sequence or a flat array, with no integer turned into a float."""
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        reader = " To read a file, use Serials.from_file(path), or estimate_groups(path)."
        raise InputError(
            f"The serials are given as one {type(values).__name__}, {shown(values)}. "
            "Give a list, an array or a column of them, such as [30, 60, 90]."
            + (reader if isinstance(values, str | os.PathLike) else "")
        )
    if not hasattr(values, "__array__"):
        return values if isinstance(values, Sequence) else list(values)
    array = np.asanyarray(values)
    if array.ndim != 1:
        raise InputError(f"The serials have the shape {array.shape}. Give one column of them.")
    if np.ma.is_masked(array):
        return list(array)
    # A series of integers with a blank among them has become doubles, which round long ids.
    if array.dtype == np.float64 and np.isnan(array).any():
        for export in ("to_pylist", "to_list"):
            if hasattr(values, export):
                return getattr(values, export)()
    return np.asarray(array)


def _plain_numbers(cells: Any, base: int) -> Ints | None:
    """Convert `cells` in one go if all are valid and need no grammar, as most input is."""
    if not (isinstance(cells, np.ndarray) and cells.dtype.kind in "iuf"):
        kinds = set(map(type, cells))
        digits = base == 10 and kinds == {str} and all(map(str.isdecimal, cells))
        if kinds != {int} and not (digits and "".join(cells).isascii()):
            return None
        try:
            cells = np.array(cells, dtype=np.int64)
        except (OverflowError, ValueError):
            return None
    floats = cells.dtype.kind == "f"
    limit = exact_below(cells.dtype) if floats else 2**63
    if not (cells.size and cells.min() >= 0 and cells.max() < limit):
        return None
    whole: Ints = cells.astype(np.int64, copy=False)
    return None if floats and (whole != cells).any() else whole
