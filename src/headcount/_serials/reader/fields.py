"""Which of a value's numbers is the counter, as in 412/2024, K7 42 00 17 or AU11463067-4.

A counter hardly repeats. A year, a plant or the size of an edition does, and names the series.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from headcount._serials.reader.codes import DAY, MONTH, YEAR, chance_of_few
from headcount._serials.reader.grammar import Parts
from headcount._serials.reader.masks import DIGIT, HIDDEN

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


def shape(parts: Parts) -> str:
    """Return what values that are built alike have in common."""
    return _without_letters("9".join(parts.pieces[::2]))


@lru_cache(maxsize=1024)
def _without_letters(text: str) -> str:
    return re.sub(r"[^\W\d_]+", "A", text)


def find_layout(numbers: Iterable[tuple[str, ...]], shape: str) -> Layout | None:
    """Judge the values of one `shape` by their numbers. None means that it is in doubt.

    Examples
    --------
    >>> find_layout({("412", "2024"), ("935", "2024")}, "9/9")
    Layout(counter=0, check_digit=False)
    >>> find_layout({("11463067", "4"), ("50759741", "6")}, "A9-9")
    Layout(counter=0, check_digit=True)
    """
    values = set(numbers)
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
