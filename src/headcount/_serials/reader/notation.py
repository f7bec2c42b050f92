"""How one column writes its serials, and so what each of its cells means.

This is the one definition of a serial, for a list, a file and a frame alike.
"""

import math
import numbers
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from headcount._core.wording import counted, number
from headcount._serials.reader import grammar
from headcount._serials.reader.formats import SerialFormat, count_distinct, offer_patterns
from headcount._serials.reader.grammar import Serial
from headcount._serials.reader.inference import Inference
from headcount._serials.reader.masks import HIDDEN, Masks
from headcount._serials.reader.plain import PlainShape
from headcount._tables.cells import UnreadableError, exact_below, is_blank, read_count
from headcount._tables.messages import shown

# What stands in an array of serials where a value gave none. A serial is never negative. In an
# engine there are two more: for a masked serial, and for a cell that is left to Python.
MASKED, BLANK, UNREADABLE, UNREAD = -1, -2, -3, -4
# Room for any 128-bit id. The mathematics is checked this far.
LIMIT = 10**39
# The filled cells at the top of a column, which show its masks, its codes and its plain shape.
SURVEYED = 2000
# So few cells are read sooner than their plain shape is found.
_FEW = 50
_TOO_LARGE = "is too large. Pick out the part that counts with a pattern."

Cell = TypeVar("Cell")
Result = TypeVar("Result")
Faults = dict[int, UnreadableError]
"""Why each unreadable cell is so, by its index."""


class Readings(NamedTuple):
    """The label and the least serial of each cell, or `BLANK` or `UNREADABLE` for the serial."""

    labels: list[str]
    serials: list[int]
    greatest: dict[int, int]
    """The greatest that each masked serial could be, by its index."""
    faults: Faults
    notes: list[str]


class Notation:
    """The notation of a column whose first filled cells are `survey`."""

    def __init__(self, form: SerialFormat, survey: Sequence[Any]) -> None:
        if form.pattern is None:  # A number given as a number is a plain counter.
            survey = [cell for cell in survey if isinstance(cell, str)]
        self.form = form
        self._survey = list(self._texts(enumerate(survey), {}).values())
        self._masks = Masks.of(self._survey)
        self._inferred = Inference(self._survey, self._masks) if form.is_default else None

    @cached_property
    def plain(self) -> PlainShape | None:
        """The shape of the cells that need only cutting, if there is one."""
        if self.form.base != 10 or (self._inferred and self._inferred.has_code):
            return None
        if self._merged({}, {}):
            return None
        return PlainShape.learn(self._surveyed, self._serial, self.form.expression)

    def read(self, cells: Sequence[Any], rows: Sequence[int] | None = None) -> Readings:
        """Read `cells`, of which each stands for one row or for so many `rows`.

        Examples
        --------
        >>> cells = ["412/2024", "9xx/2024", None]
        >>> Notation(SerialFormat(), cells).read(cells)[:3]
        (['#/2024', '#/2024', ''], [412, 900, -2], {1: 999})
        """
        read = Readings([""] * len(cells), [BLANK] * len(cells), {}, {}, [])
        texts, base = self._texts(self._read_plain(cells, read), read.faults), self.form.base
        found = self._serials(texts, read.faults)
        for index, serial in found.items():
            least, greatest = serial.bounds(base)
            if greatest >= LIMIT:
                read.faults[index] = UnreadableError(_TOO_LARGE)
                continue
            read.labels[index], read.serials[index] = serial.label, least
            if least < greatest:
                read.greatest[index] = greatest
        for index in read.faults:
            read.serials[index] = UNREADABLE
        notes = self._inferred.notes if self._inferred else self._merged(texts, found)
        example = _example(self._surveyed) if base == 10 else []
        return read._replace(notes=[*example, *_departures(texts, found, rows, base), *notes])

    def _read_plain(self, cells: Sequence[Any], read: Readings) -> Iterator[tuple[int, Any]]:
        """Read numbers and text that needs only cutting at once, and yield the other cells."""
        plain = self.plain if len(cells) > _FEW else None
        labels, serials = read.labels, read.serials
        has_no_code = self._inferred and not self._inferred.has_code
        for index, cell in enumerate(cells):
            if isinstance(cell, str):
                if cut := (plain and plain.cut(cell)) or (has_no_code and grammar.usual(cell)):
                    labels[index], serials[index] = cut
                    continue
            elif self.form.pattern is None and not is_blank(cell):
                with suppress(UnreadableError):
                    serials[index] = _whole(cell)
                    continue
            yield index, cell

    def _texts(self, cells: Iterable[tuple[int, Any]], faults: Faults) -> dict[int, str]:
        """Return the filled cells as text, by index."""
        # In base 36, NA and NULL are numbers.
        words = self.form.base == 36
        filled = {
            at: cell for at, cell in cells if not is_blank(cell) or (words and _is_word(cell))
        }
        return _each(_text, filled, faults)

    @cached_property
    def _surveyed(self) -> dict[str, Serial]:
        found = self._serials(dict(enumerate(self._survey)), {})
        return {self._survey[index]: serial for index, serial in found.items()}

    def _serial(self, text: str) -> Serial:
        if self._inferred:
            return self._inferred.serial(self._inferred.split(text))
        return self.form.pick(text, self._masks)

    def _serials(self, texts: Mapping[int, str], faults: Faults) -> dict[int, Serial]:
        if not self._inferred:
            return _each(self._serial, texts, faults)
        split = _each(self._inferred.split, texts, faults)
        self._inferred.learn(split.values())
        return _each(self._inferred.serial, split, faults)

    def _merged(self, texts: Mapping[int, str], found: Mapping[int, Serial]) -> list[str]:
        """Say if a pattern makes fewer serials of different values, and refuse if far fewer."""
        if self.form.pattern is None:
            return []
        values = self._surveyed | {texts[index]: serial for index, serial in found.items()}
        serials = len({(at.label.casefold(), at.digits.lstrip("0")) for at in values.values()})
        if serials == len(values) or serials >= (distinct := count_distinct(values)):
            return []
        note = f"The pattern makes {counted(serials, 'serial')} of {distinct:,} different values."
        # Digits that are dropped may name shops that `by` tells apart, but the counter varies more.
        if serials == 1 or max(4, serials) * serials <= distinct:
            raise offer_patterns(f"{note} Which number is the counter?", self._survey, self._masks)
        return [note]


def _example(serials: Mapping[str, Serial]) -> list[str]:
    """Show how the first text was read that has more digits than its counter."""
    for text, serial in serials.items():
        written = re.sub(r"^\D+|\D+$", "", text.removesuffix(serial.remark))
        least, greatest = serial.bounds(10)
        if written != serial.digits and least == greatest != read_count(written):
            series = serial.label and f" of the series {serial.label}"
            return [f"{shown(text)} was read as number {number(least)}{series}."]
    return []


def _departures(
    texts: Mapping[int, str], serials: Mapping[int, Serial], rows: Sequence[int] | None, base: int
) -> list[str]:
    """Count the `rows` with masks, remarks and cut digits, and show one of each."""
    kinds = {
        "Digits are hidden in {count}: {text} is one of {least} to {greatest}.": [
            at for at, serial in serials.items() if HIDDEN in serial.digits
        ],
        "A remark was set aside in {count}, such as {text}.": [
            at for at, serial in serials.items() if serial.remark
        ],
        "The pattern cuts a run of digits in {count}: {text} gives {least}.": [
            at for at, serial in serials.items() if serial.cut
        ],
    }
    notes = []
    for sentence, indices in kinds.items():
        if indices:
            count = counted(sum(rows[at] for at in indices) if rows else len(indices), "serial")
            first = min(indices, key=texts.__getitem__)
            least, greatest = map(number, serials[first].bounds(base))
            text = shown(texts[first])
            notes.append(sentence.format(count=count, text=text, least=least, greatest=greatest))
    return notes


def _each(
    read: Callable[[Cell], Result], cells: Mapping[int, Cell], faults: Faults
) -> dict[int, Result]:
    """Apply `read` to each of `cells`, and add to `faults` those that it cannot read."""
    results = {}
    for index, cell in cells.items():
        try:
            results[index] = read(cell)
        except UnreadableError as fault:
            faults[index] = fault.with_traceback(None)
    return results


def _is_word(cell: object) -> bool:
    return isinstance(cell, str) and cell.strip().isalnum()


def _text(cell: object) -> str:
    return grammar.normalised(cell if isinstance(cell, str) else str(_whole(cell)))


def _whole(cell: Any) -> int:
    if isinstance(cell, bool) or not isinstance(cell, numbers.Real | Decimal):
        raise UnreadableError(f"is a {type(cell).__name__}, not a serial. Give numbers or text.")
    value: Any = cell
    if value < 0:
        raise UnreadableError(grammar.NEGATIVE)
    if value == math.inf or value != int(value):
        raise UnreadableError(grammar.FRACTION)
    if isinstance(value, float | np.floating) and value >= exact_below(type(value)):
        raise UnreadableError(grammar.ROUNDED)
    if value >= LIMIT:
        raise UnreadableError(_TOO_LARGE)
    return int(value)
