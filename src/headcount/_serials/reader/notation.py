"""How one column writes its serials, and so what each of its cells means.

This is the one definition of a serial, for a list, a file and a frame alike.
"""

import math
import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from headcount._serials.reader import grammar, notes
from headcount._serials.reader.formats import SerialFormat
from headcount._serials.reader.grammar import Serial
from headcount._serials.reader.inference import Inference
from headcount._serials.reader.masks import Masks
from headcount._serials.reader.plain import PlainShape
from headcount._tables.cells import UnreadableError, exact_below, is_blank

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
        if self.form.pattern is not None and self._merged({}):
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
        said = notes.example(self._surveyed) if base == 10 else []
        said += notes.departures(texts, found, rows, base)
        if self.form.pattern is not None:
            said += self._merged({texts[index]: serial for index, serial in found.items()})
        return read._replace(notes=said)

    def _read_plain(self, cells: Sequence[Any], read: Readings) -> Iterator[tuple[int, Any]]:
        """Read numbers and text of the plain shape at once, and yield the other cells."""
        plain = self.plain if len(cells) > _FEW else None
        labels, serials, label_of = read.labels, read.serials, lru_cache(2**16)(self._label)
        for index, cell in enumerate(cells):
            if isinstance(cell, str):
                if plain and (cut := plain.cut(cell)):
                    labels[index], serials[index] = cut
                    continue
                digits = cell[len(head := cell.rstrip("0123456789")) :]
                if len(cells) > _FEW and (label := label_of(head, len(digits))):
                    labels[index], serials[index] = label, int(digits)
                    continue
            elif self.form.pattern is None and not is_blank(cell):
                with suppress(UnreadableError):
                    serials[index] = _whole(cell)
                    continue
            yield index, cell

    def _label(self, head: str, width: int) -> str | None:
        """Return the series of the cells that are `head` and a counter, if all read alike."""
        # Fewer digits could be a day, and those after a point or a comma could be decimals.
        is_counter = 2 < width < 19 and head.endswith("-") and head.isascii()
        if is_counter and self._inferred and not self._inferred.has_code:
            with suppress(UnreadableError):
                digits = "2001".zfill(width)[-width:]  # A year shows if these are dates.
                serial = self._serial(grammar.normalised(head + digits))
                return serial.label if serial[1:] == (digits, "", False) else None
        return None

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
        layouts = self._inferred.rare_layouts(split.values())
        return _each(partial(self._inferred.serial, rare=layouts), split, faults)

    def _merged(self, serials: Mapping[str, Serial]) -> list[str]:
        return notes.merged({**self._surveyed, **serials}, self._survey, self._masks)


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
