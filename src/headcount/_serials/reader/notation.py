"""How one column writes its serials, and so what each of its cells means.

This is the one definition of a serial, for a list, a file and a frame alike.
"""

import math
import numbers
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from headcount._core.errors import InputError
from headcount._serials.reader import grammar, notes
from headcount._serials.reader.codes import LINE_NUMBER, are_numbered, find_code
from headcount._serials.reader.fields import Layout, find_layout, shape
from headcount._serials.reader.formats import SerialFormat, offer_patterns
from headcount._serials.reader.grammar import RESERVED_WORDS, USUAL_SHAPE, Parts, Serial
from headcount._serials.reader.masks import Masks
from headcount._serials.reader.plain import PlainShape
from headcount._tables.cells import UnreadableError, exact_below, is_blank
from headcount._tables.labels import spellings
from headcount._tables.messages import shown

# What stands in an array of serials where a value gave none. A serial is never negative. In an
# engine there are two more: for a masked serial, and for a cell that is left to Python.
MASKED, BLANK, UNREADABLE, UNREAD = -1, -2, -3, -4
# Room for any 128-bit id. The mathematics is checked this far.
LIMIT = 10**39
# The filled cells at the top of a column, which show its masks, its codes and its plain shape.
SURVEYED = 2000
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
    """The notation of a column whose first filled cells are `survey`.

    Attributes
    ----------
    plain
        The shape of the cells that an engine may read by itself, if there is one.
    takes_numbers
        Whether a cell that is a whole number is its own serial.
    """

    def __init__(self, form: SerialFormat, survey: Sequence[Any]) -> None:
        if form.pattern is None:  # A number given as a number is a plain counter.
            survey = [cell for cell in survey if isinstance(cell, str)]
        self._form = form
        self._survey = list(self._texts(enumerate(survey), {}).values())
        self._masks = Masks.of(self._survey)
        self._numbered = form.is_default and are_numbered(self._survey)
        if self._numbered is None:
            raise self._question(self._survey)
        self._surveyed = self._split(dict(enumerate(self._survey)), {}) if form.is_default else {}
        lone = [parts.pieces[1] for parts in self._surveyed.values() if len(parts.pieces) == 3]
        self._code = find_code(lone)
        # One of a few bare words after every serial, as in 1204 North, is no remark.
        words = [parts.remark.upper() for parts in self._surveyed.values()]
        self._words_are_labels = (
            all(map(str.isalpha, words)) and 1 < len(set(words)) <= len(words) / 2
        )
        self._layouts: dict[str, Layout] = {}
        self.plain: PlainShape | None = None
        if form.is_default and not (self._code or self._numbered):
            self.plain = self._plain_shape()
        self.takes_numbers = form.pattern is None

    def read(self, cells: Sequence[Any], rows: Sequence[int] | None = None) -> Readings:
        """Read `cells`, of which each stands for one row or for so many `rows`.

        Examples
        --------
        >>> cells = ["412/2024", "9xx/2024", None]
        >>> Notation(SerialFormat(), cells).read(cells)[:3]
        (['#/2024', '#/2024', ''], [412, 900, -2], {1: 999})
        """
        read = Readings([""] * len(cells), [BLANK] * len(cells), {}, {}, [])
        texts, base = self._texts(self._read_usual(cells, read), read.faults), self._form.base
        found, surveyed = self._serials(texts, read.faults)
        usual = {} if self._form.is_default else spellings({each.label for each in found.values()})
        for index, serial in found.items():
            least, greatest = serial.bounds(base)
            if greatest >= LIMIT:
                read.faults[index] = UnreadableError(_TOO_LARGE)
                continue
            read.labels[index], read.serials[index] = usual.get(serial.label, serial.label), least
            if least < greatest:
                read.greatest[index] = greatest
        for index in read.faults:
            read.serials[index] = UNREADABLE
        said = notes.example(((self._survey[at], each) for at, each in surveyed.items()), base)
        said += notes.departures(texts, found, rows, base)
        if self._form.pattern is not None:
            serials = {(read.labels[at], read.serials[at], read.greatest.get(at)) for at in found}
            said += notes.merged(
                {texts[at] for at in found}, len(serials), self._survey, self._masks
            )
        return read._replace(notes=said)

    def _read_usual(self, cells: Sequence[Any], read: Readings) -> list[tuple[int, Any]]:
        """Read numbers and text of the usual shape at once, and return the other cells."""
        labels, serials, others = read.labels, read.serials, []
        for index, cell in enumerate(cells):
            if isinstance(cell, str):
                usual = self.plain and USUAL_SHAPE.fullmatch(cell)
                if usual and (label := usual[1].upper()) not in RESERVED_WORDS:
                    labels[index], serials[index] = label, int(usual[3])
                    continue
            elif self.takes_numbers and not is_blank(cell):
                with suppress(UnreadableError):
                    serials[index] = _whole(cell)
                    continue
            others.append((index, cell))
        return others

    def _texts(self, cells: Iterable[tuple[int, Any]], faults: Faults) -> dict[int, str]:
        """Return the filled cells as text, by index."""
        # In base 36, NA and NULL are numbers.
        words = self._form.base == 36
        filled = {
            at: cell for at, cell in cells if not is_blank(cell) or (words and _is_word(cell))
        }
        return _each(_text, filled, faults)

    def _serials(
        self, texts: Mapping[int, str], faults: Faults
    ) -> tuple[dict[int, Serial], dict[int, Serial]]:
        """Return the serials in `texts`, and those in the survey that can serve as an example."""
        if self._form.is_default:
            split = self._split(texts, faults)
            self._learn_layouts([*self._surveyed.values(), *split.values()])
            return _each(self._serial, split, faults), _each(self._serial, self._surveyed, {})
        pick = partial(self._form.pick, masks=self._masks)
        survey = dict(enumerate(self._survey)) if self._form.base == 10 else {}
        return _each(pick, texts, faults), _each(pick, survey, {})

    def _split(self, texts: Mapping[int, str], faults: Faults) -> dict[int, Parts]:
        if self._numbered:
            texts = {index: LINE_NUMBER.sub("", text) for index, text in texts.items()}
        return _each(partial(grammar.split, masks=self._masks), texts, faults)

    def _plain_shape(self) -> PlainShape:
        """Find the plain shape. If its head has digits, the survey must show them to be a code."""
        plain = PlainShape.commonest(self._survey)
        if "9" not in plain.head:
            return plain
        key = shape(grammar.split(plain.head + "9", Masks()))
        values = _by_shape(self._surveyed.values()).get(key)
        if not values or find_layout(values) != Layout(1):
            return PlainShape()
        self._layouts[key] = Layout(1)
        return plain

    def _learn_layouts(self, split: Sequence[Parts]) -> None:
        """Find the counter in each shape. A doubt about the bulk of the column is a question."""
        for key, values in _by_shape(split).items():
            if layout := self._layouts.get(key) or find_layout(values):
                self._layouts[key] = layout
                continue
            alike = [self._survey[at] for at, each in self._surveyed.items() if shape(each) == key]
            if 2 * len(alike) > len(self._survey):
                raise self._question(alike)

    def _serial(self, parts: Parts) -> Serial:
        if self._words_are_labels and parts.remark.isalpha():
            parts = Parts([*parts.pieces[:-1], f"{parts.pieces[-1]} {parts.remark.upper()}"])
        if len(parts.pieces) > 3:
            if not (layout := self._layouts.get(shape(parts))):
                raise UnreadableError("holds several numbers. Correct it.")
            label = parts.label(layout.counter, check_digit=layout.check_digit)
            return Serial(label, parts.numbers[layout.counter], parts.remark)
        before, digits, after = parts.pieces
        if self._code and (coded := self._code.fullmatch(digits)):
            parts = Parts([before + coded[1], coded[2], after], parts.remark)
        return Serial(parts.label(0), parts.pieces[1], parts.remark)

    def _question(self, texts: Sequence[str]) -> InputError:
        return InputError(
            f"{shown(texts[0])} holds several numbers, and the column does not show which is the "
            f"counter. Say it with a pattern.{offer_patterns(texts, self._masks)}"
        )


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


def _by_shape(split: Iterable[Parts]) -> dict[str, set[tuple[str, ...]]]:
    """Collect the numbers of the values that have several."""
    values = defaultdict(set)
    for parts in split:
        if len(parts.pieces) > 3:
            values[shape(parts)].add(tuple(parts.numbers))
    return values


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
