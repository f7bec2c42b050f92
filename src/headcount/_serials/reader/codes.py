"""Digits in front of the counter that only the column reveals: a date, a prefix, a line number."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

# Fewer numbers or fewer digits show no code.
_FEWEST_NUMBERS = _FEWEST_DIGITS = 5
YEAR, MONTH, DAY = "(?:19[0-9]{2}|20[0-4][0-9])", "(?:0[1-9]|1[0-2])", "(?:0[1-9]|[12][0-9]|3[01])"
# Each date code: its length, the values of its last field, and the share of all numbers that open
# with its other fields.
_DATE_CODES = [
    (YEAR + MONTH, 6, 12, 0.02),
    ("[0-9]{2}" + MONTH, 4, 12, 1),
    (YEAR + MONTH + DAY, 8, 31, 0.002),
    ("[0-9]{2}" + MONTH + DAY, 6, 31, 0.12),
    (YEAR, 4, 100, 0.02),
]
# Numbers are cut at a date code if blocks of a plain counter would look so less often than this.
_CHANCE = 1e-4
LINE_NUMBER = re.compile(r"^(\d+)[.):]?\s+(?=\S)")
# From this many lines, 1 412, 2 877 and so on are too orderly to be thousands.
_EVIDENTLY_NUMBERED = 5


class _Digit(NamedTuple):
    """The chance that a counter's digit varies as little as this, at a `place` from the right."""

    chance: float
    place: int
    has_zero: bool


def are_numbered(texts: Sequence[str]) -> bool | None:
    """Tell whether each of `texts` starts with the number of its line. None is for a doubt."""
    starts = [int(at[1]) for at in takewhile(bool, map(LINE_NUMBER.match, texts)) if at]
    # A line may have been deleted, or numbered twice.
    slips = sum(line != above + 1 for above, line in pairwise(starts))
    if not len(texts) == len(starts) > 2 or starts[0] != 1 or 5 * slips > len(texts):
        return False
    thousands = all(re.fullmatch(r"\d+\s\d{3}", text) for text in texts)
    return None if thousands and (slips or len(texts) < _EVIDENTLY_NUMBERED) else True


def find_code(numbers: Sequence[str]) -> re.Pattern[str] | None:
    """Return an expression that cuts these numbers into a code and a counter, if they have one.

    Examples
    --------
    >>> find_code(["77014", "77240", "77590", "7701010", "7701045", "7701098"]).pattern
    '(77)(.+)'
    """
    if len(numbers) < _FEWEST_NUMBERS:
        return None
    widths = Counter(map(len, numbers))
    if max(widths) < _FEWEST_DIGITS:
        return None
    exact, [(width, count)] = sorted(filter(str.isdigit, set(numbers))), widths.most_common(1)
    dated = _date_code(exact, width) if count >= 0.9 * len(numbers) else None
    return dated or _widened_prefix(exact)


def lettered_code(serials: Sequence[Sequence[str]]) -> re.Pattern[str] | None:
    """Look for a code in which a letter follows 9, as N does for November in 7N0610 and 790610.

    Each of the `serials` is its text and its numbers in turn, with text at both ends.
    """
    coded = [each[1:4] for each in serials if len(each) == 5 and each[2].isalpha()]
    shapes = {(len(digits + letter), len(counter)) for digits, letter, counter in coded}
    # One letter alone may be a slip, such as O for 0.
    if len(shapes) != 1 or len({letter for _, letter, _ in coded}) < 2:
        return None
    return re.compile("(.{{{}}})(.{{{}}})".format(*shapes.pop()))


def has_steady_digits(numbers: Sequence[str]) -> bool:
    """Tell whether the inner digits of these numbers vary less than those of one counter would.

    Whatever the digits before it, a counter's next digit may be any of ten. One that takes few
    values after many different beginnings belongs to a code, or opens a counter that restarts.
    """
    return math.prod(digit.chance for digit in _inner_digits(numbers)) < _CHANCE


def inner_code(numbers: Sequence[str]) -> range:
    """Return the lengths that the counter could have, if steady digits betray a code before it.

    Blocks that start at round numbers have steady digits too, but those take the value 0. Such a
    digit counts only alone, and in a number too long for blocks.

    Examples
    --------
    >>> inner_code([f"{month:02}19{37 * month:04}" for month in range(1, 13)])
    range(4, 1, -1)
    >>> bool(inner_code([f"{block}0{7 * block % 300:03}" for block in range(15, 99)]))
    False
    """
    digits = _inner_digits(numbers)[1:-1]
    if not digits:
        return range(0)
    steadiest, is_long = min(digits), digits[0].place >= 5
    together = math.prod(digit.chance for digit in digits if not digit.has_zero)
    is_code = together < _CHANCE or (is_long and steadiest.chance < _CHANCE)
    return range(steadiest.place if is_code else 0, 1, -1)


def _inner_digits(numbers: Sequence[str]) -> list[_Digit]:
    # The longest tenth may be mistyped, and do not set the width.
    width = sorted(map(len, numbers))[len(numbers) * 9 // 10] if numbers else 0
    alike = {each.zfill(width) for each in numbers if each.isdigit() and len(each) <= width}
    # Numbers that are rounded, or go up in steps, have few last digits too.
    if len({each[-1] for each in alike}) <= 2:
        return []
    digits = []
    for at in range(1, width - 1):
        values, beginnings = {each[at] for each in alike}, {each[:at] for each in alike}
        chance = chance_of_few(len(values), len(beginnings), 10)
        digits.append(_Digit(chance, width - at, "0" in values))
    return digits


def chance_of_few(kinds: int, draws: int, size: int) -> float:
    """Bound the chance that `draws` from `size` numbers give only so many `kinds`.

    It is at most ``C(size, kinds) (kinds / size)^draws``.
    """
    if not 0 < kinds < size:
        return 1
    log_choices = sum(math.log((size - taken) / (taken + 1)) for taken in range(kinds))
    return math.exp(min(0, log_choices + draws * math.log(kinds / size)))


def _date_code(numbers: list[str], width: int) -> re.Pattern[str] | None:
    """Look for a date in front of the counter, in numbers that are in order."""
    best, bar = None, math.log(_CHANCE)
    for date, length, periods, share in _DATE_CODES:
        code, room = re.compile(f"({date})(.{{{width - length}}})"), 10 ** (width - length)
        fitting = list(map(int, filter(code.fullmatch, numbers)))
        if room < 100 or len(fitting) < 0.9 * len(numbers) or not fitting:
            continue
        counters = [each % room for each in fitting]
        # Numbers close together could be one block or clump, so only leaps between dates count.
        leaps = sum(a // room < b // room and b - a > room / 2 for a, b in pairwise(fitting))
        log_chance = math.log(share) + math.log(math.comb(len(numbers), len(fitting)))
        log_chance += (leaps - 1) * math.log((max(counters) + 1) / room)
        # So could the months of one year, but they would have to stay between 01 and 12.
        for _, (first, *later) in groupby((each // room for each in fitting), lambda at: at // 100):
            log_chance += math.log((periods - max(later, default=first) + first) / 100)
        if leaps > 1 and math.gcd(*counters) == 1 and log_chance < bar:
            best, bar = code, log_chance + math.log(_CHANCE)
    return best


def _widened_prefix(numbers: list[str]) -> re.Pattern[str] | None:
    """Look for a counter that ran out of digits behind its prefix: 77999, and then 7701000."""
    widths = Counter(map(len, numbers))
    if len(widths) != 2 or min(widths.values()) < 2:
        return None
    narrow = min(widths)
    wide = [each for each in numbers if len(each) > narrow]
    # The prefix has two digits or more, and leaves the counter three.
    for length in range(narrow - 3, 1, -1):
        prefixes, room = {each[:length] for each in numbers}, 10 ** (narrow - length)
        later = [int(each[length:]) for each in wide]
        # They go on about as densely as before, which typos with a digit too many would not.
        reach = 3 * room * len(wide) / widths[narrow]
        ran_on = room <= min(later) < 2 * room and max(later) < room + reach
        if len(prefixes) == 1 and ran_on and not numbers[0].startswith("0"):
            return re.compile(f"({prefixes.pop()})(.+)")
    return None
