"""What a column shows of its serials, where no pattern says which number is the counter.

A counter hardly repeats. A year, a plant or the size of an edition does, as in 412/2024 or
K7 42 00 17, and names the series.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from headcount._core.errors import InputError
from headcount._core.spelling import option
from headcount._serials.reader import codes, grammar
from headcount._serials.reader.codes import DAY, MONTH, YEAR, chance_of_few
from headcount._serials.reader.formats import offer_patterns
from headcount._serials.reader.grammar import PLAIN_PATTERN, Parts, Serial
from headcount._serials.reader.masks import DIGIT, HIDDEN, Masks
from headcount._tables.cells import UnreadableError
from headcount._tables.messages import shown

# The model year and the plant as the series, and then the sequence number.
_VIN_PATTERN = r"^\w{9}(?P<group>\w\w)(?P<serial>\d{6})"
_STEADY = "Some digits inside these serials hardly vary, as in a code for a date or a plant."
_DATE = re.compile(f"{YEAR}(?:{MONTH}{DAY}?)?")
_SHORT_DATE = re.compile(f"[0-9]{{2}}{MONTH}{DAY}?")
# Repeats that random draws would give less often than this mark a code. The bar is higher against
# a check digit, because a wrong verdict there splits a series and does not just ask.
_CHANCE, _CHECK_DIGIT_CHANCE = 0.02, 0.005
# A number after the counter is taken for a code only if it has no more values than this.
_MOST_CODES = 31


class Layout(NamedTuple):
    """The place of the counter among a value's numbers, and whether the last is a check digit."""

    counter: int
    check_digit: bool = False


_LONE = Layout(0)


class Inference:
    """The conventions of a column that starts with `survey`. A doubt about its bulk is an error."""

    def __init__(self, survey: Sequence[str], masks: Masks) -> None:
        self._masks, self._vins = masks, grammar.are_vins(survey)
        self._numbered = codes.are_numbered(survey)
        if self._numbered is None:
            raise self._which_number(survey)
        if self._vins is None:
            text = f"{shown(survey[0])} could be a VIN, or a prefix and a number. Which is it?"
            raise offer_patterns(text, survey, masks, _VIN_PATTERN, PLAIN_PATTERN)
        self._surveyed: dict[str, Parts] = {}
        for text in survey:
            with suppress(UnreadableError):
                self._surveyed[text] = self.split(text)
        split = self._surveyed.values()
        numbers = [parts.numbers[0] for parts in split if len(parts.numbers) == 1]
        lettered = codes.lettered_code([parts.pieces for parts in split]) if numbers else None
        self._code = lettered or codes.find_code(numbers)
        self.has_code = bool(self._code or self._numbered or self._vins)
        self.notes: list[str] = []
        if not self.has_code and codes.has_steady_digits(numbers):
            if lengths := codes.inner_code(numbers):
                cuts = [rf"^\W*(?P<group>\D*\d+)(?P<serial>\d{{{each}}})" for each in lengths]
                text = f"{_STEADY} Which digits count?"
                raise offer_patterns(text, list(self._surveyed), masks, *cuts, PLAIN_PATTERN)
            self.notes.append(f"{_STEADY} If they are one, cut it off with {option('pattern')}.")
        # One of a few names after every serial, as in 1204 North, is no remark.
        words = [parts.remark for parts in split]
        few = 1 < len(set(map(str.upper, words))) <= len(words) / 2
        self._names = few and all(map(str.isalpha, words)) and not "".join(words).islower()
        self._layouts: dict[str, Layout | None] = {}
        self.learn(split)
        for key in (key for key, layout in self._layouts.items() if not layout):
            alike = [text for text, parts in self._surveyed.items() if _shape(parts) == key]
            if 2 * len(alike) > len(split):
                raise self._which_number(alike)

    def split(self, text: str) -> Parts:
        """Cut `text` at its numbers, or raise `UnreadableError`."""
        own = codes.LINE_NUMBER.sub("", text) if self._numbered else text
        return self._surveyed.get(text) or grammar.split(own, self._masks, vins=bool(self._vins))

    def learn(self, split: Iterable[Parts]) -> None:
        """Find the counter in the values with several numbers, for each shape that is new."""
        shapes = defaultdict(set)
        for parts in split:
            if len(parts.pieces) > 3 and (key := _shape(parts)) not in self._layouts:
                shapes[key].add(tuple(parts.numbers))
        self._layouts |= {key: _find_layout(values, key) for key, values in shapes.items()}

    def serial(self, parts: Parts) -> Serial:
        """Tell the counter from the label, or raise `UnreadableError`."""
        if self._names and parts.remark.isalpha():
            parts = Parts([*parts.pieces[:-1], f"{parts.pieces[-1]} {parts.remark.upper()}"])
        before, digits, after, *others = parts.pieces
        if not (layout := self._layouts.get(_shape(parts)) if others else _LONE):
            raise UnreadableError("holds several numbers. Correct it.")
        if self._code and not others and (coded := self._code.fullmatch(digits)):
            parts = Parts([before + coded[1], coded[2], after], parts.remark)
        return Serial(parts.label(*layout), parts.numbers[layout.counter], parts.remark)

    def _which_number(self, texts: Sequence[str]) -> InputError:
        text = f"{shown(texts[0])} holds several numbers, and nothing shows which is the counter."
        return offer_patterns(text, texts, self._masks)


def _shape(parts: Parts) -> str:
    """Return what values that are built alike have in common."""
    return _without_letters("9".join(parts.pieces[::2]))


@lru_cache(maxsize=1024)
def _without_letters(text: str) -> str:
    return re.sub(r"[^\W\d_]+", "A", text)


def _find_layout(values: set[tuple[str, ...]], shape: str) -> Layout | None:
    """Judge the values of one `shape` by their numbers. None means that it is in doubt.

    Examples
    --------
    >>> _find_layout({("412", "2024"), ("935", "2024")}, "9/9")
    Layout(counter=0, check_digit=False)
    >>> _find_layout({("11463067", "4"), ("50759741", "6")}, "A9-9")
    Layout(counter=0, check_digit=True)
    """
    fields = list(zip(*values, strict=True))
    check_digit = _ends_in_check_digit(fields)
    places = range(len(fields) - check_digit)
    kinds = [len({each for each in field if each.strip(HIDDEN)}) for field in fields]
    varied = [place for place in places if kinds[place] > 1] or places
    dates = {place for place in places if all(map(_DATE.fullmatch, fields[place]))}
    candidates = [place for place in varied if place not in dates] or varied
    if shape.endswith("9/9") and list(candidates) == [0, 1] and all(map(_is_of_edition, values)):
        return Layout(0)
    if len(values) > 2:  # One number in eight looks like 2305 by chance.
        undated = [at for at in candidates if not all(map(_SHORT_DATE.fullmatch, fields[at]))]
        candidates = undated or candidates
    widths = [min(3, max(map(len, field))) for field in fields]
    best = max(candidates, key=lambda place: (kinds[place], widths[place], place))

    def is_code(place: int) -> bool:
        if place > best and kinds[place] > _MOST_CODES:
            return False
        size = max(int(each.replace(HIDDEN, "9")) for each in fields[place]) + 1
        repeats = (
            kinds[place] < kinds[best] and chance_of_few(kinds[place], len(values), size) < _CHANCE
        )
        # A short number is a code unless it never repeats, as the start of a long one would not.
        unrepeated = kinds[place] == len(values) > 3 and place - 1 not in dates
        short = widths[place] < widths[best] and (place < best or widths[place] == 1)
        return kinds[place] <= max(1, kinds[best] / 2) or repeats or (short and not unrepeated)

    settled = all(is_code(place) for place in candidates if place != best)
    # A counter may be passing through the years 1900 to 2049.
    settled &= not any(len(fields[at][0]) == 4 and kinds[at] > 2 * kinds[best] for at in dates)
    return Layout(best, check_digit) if settled else None


def _is_of_edition(numbers: tuple[str, ...]) -> bool:
    """Tell whether a number is followed by a round size that it does not exceed, as in 12/500."""
    copy, size = (int(each.replace(HIDDEN, "0")) for each in numbers[:2])
    return copy <= size and (size % 10 == 0 or size % 25 == 0)


def _ends_in_check_digit(fields: Sequence[Sequence[str]]) -> bool:
    """Tell whether the last number is one digit that follows from a long number before it."""
    *others, last = fields
    if not all(re.fullmatch(DIGIT, digit) for digit in last):
        return False
    long = max(map(len, others[-1])) > 2 and not all(map(_DATE.fullmatch, others[-1]))
    digits = [int(digit) for digit in last if digit != HIDDEN]
    # Few or low digits, or one number with several, are the mark of a plant or a model.
    few = chance_of_few(len(set(digits)), len(digits), 10)
    low = ((max(digits, default=9) + 1) / 10) ** len(digits)
    follows = len(set(zip(*others, strict=True))) >= 0.9 * len(last)
    return long and follows and min(few, low) > _CHECK_DIGIT_CHANCE
