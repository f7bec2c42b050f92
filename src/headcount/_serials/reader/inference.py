"""What a column shows of its serials, where no pattern says which number is the counter."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from headcount._core.errors import InputError
from headcount._serials.reader import grammar
from headcount._serials.reader.codes import (
    LINE_NUMBER,
    are_numbered,
    find_code,
    inner_code,
    lettered_code,
)
from headcount._serials.reader.fields import Layout, find_layout, shape
from headcount._serials.reader.formats import offer_patterns
from headcount._serials.reader.grammar import PLAIN_PATTERN, Parts, Serial
from headcount._serials.reader.masks import Masks
from headcount._tables.cells import UnreadableError
from headcount._tables.messages import shown

# The model year and the plant as the series, and then the sequence number.
_VIN_PATTERN = r"^\w{9}(?P<group>\w\w)(?P<serial>\d{6})"


class Inference:
    """The conventions of a column that starts with `survey`. A doubt about its bulk is an error."""

    def __init__(self, survey: Sequence[str], masks: Masks) -> None:
        self._masks, self._numbered = masks, are_numbered(survey)
        if self._numbered is None:
            raise self._question(survey)
        self._vins = grammar.are_vins(survey)
        if self._vins is None:
            text = f"{shown(survey[0])} could be a VIN, or a prefix and a number. Which is it?"
            raise offer_patterns(text, survey, masks, _VIN_PATTERN, PLAIN_PATTERN)
        self._surveyed: dict[str, Parts] = {}
        for text in survey:
            with suppress(UnreadableError):
                self._surveyed[text] = self.split(text)
        split = self._surveyed.values()
        numbers = [parts.numbers[0] for parts in split if len(parts.numbers) == 1]
        lettered = lettered_code([parts.pieces for parts in split]) if numbers else None
        self._code = lettered or find_code(numbers)
        self.has_code = bool(self._code or self._numbered or self._vins)
        if not self.has_code and (lengths := inner_code(numbers)):
            cuts = [rf"^\W*(?P<group>\D*\d+)(?P<serial>\d{{{each}}})" for each in lengths]
            text = (
                "Some digits inside these serials hardly vary, as in a code for a date or a plant. "
                "Which digits count?"
            )
            raise offer_patterns(text, list(self._surveyed), masks, *cuts, PLAIN_PATTERN)
        # One of a few names after every serial, as in 1204 North, is no remark.
        words = [parts.remark for parts in split]
        few = 1 < len(set(map(str.upper, words))) <= len(words) / 2
        self._names = few and all(map(str.isalpha, words)) and not "".join(words).islower()
        self._layouts: dict[str, Layout | None] = {}
        for key, values in self._by_shape(split).items():
            if 2 * len(values) > len(split):
                self._layouts[key] = find_layout(values, key)
                if not self._layouts[key]:
                    alike = [text for text, parts in self._surveyed.items() if shape(parts) == key]
                    raise self._question(alike)

    def split(self, text: str) -> Parts:
        """Cut `text` at its numbers, or raise `UnreadableError`."""
        own = LINE_NUMBER.sub("", text) if self._numbered else text
        return self._surveyed.get(text) or grammar.split(
            own,
            self._masks,
            vins=bool(self._vins),
        )

    def rare_layouts(self, split: Iterable[Parts]) -> dict[str, Layout | None]:
        """Find the counter in each shape but that of the bulk, from the survey and from `split`."""
        shapes = self._by_shape([*self._surveyed.values(), *split])
        return {key: find_layout(values, key) for key, values in shapes.items()}

    def serial(self, parts: Parts, rare: Mapping[str, Layout | None] = {}) -> Serial:
        """Tell the counter from the label, or raise `UnreadableError`."""
        if self._names and parts.remark.isalpha():
            parts = Parts([*parts.pieces[:-1], f"{parts.pieces[-1]} {parts.remark.upper()}"])
        if len(parts.pieces) > 3:
            if not (layout := self._layouts.get(key := shape(parts)) or rare.get(key)):
                raise UnreadableError("holds several numbers. Correct it.")
            label = parts.label(layout.counter, check_digit=layout.check_digit)
            return Serial(label, parts.numbers[layout.counter], parts.remark)
        before, digits, after = parts.pieces
        if self._code and (coded := self._code.fullmatch(digits)):
            parts = Parts([before + coded[1], coded[2], after], parts.remark)
        return Serial(parts.label(0), parts.pieces[1], parts.remark)

    def _by_shape(self, split: Iterable[Parts]) -> dict[str, list[tuple[str, ...]]]:
        """Collect the numbers of the values that have several, unless their shape is settled."""
        values = defaultdict(list)
        for parts in split:
            if len(parts.pieces) > 3 and (key := shape(parts)) not in self._layouts:
                values[key].append(tuple(parts.numbers))
        return values

    def _question(self, texts: Sequence[str]) -> InputError:
        text = f"{shown(texts[0])} holds several numbers, and nothing shows which is the counter."
        return offer_patterns(text, texts, self._masks)
