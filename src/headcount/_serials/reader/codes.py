"""Digits in front of the counter that only the column reveals: a date, a prefix, a line number."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

# Fewer numbers or fewer digits show no code.
_FEWEST_NUMBERS = _FEWEST_DIGITS = 5
YEAR, MONTH, DAY = "(?:19[0-9]{2}|20[0-4][0-9])", "(?:0[1-9]|1[0-2])", "(?:0[1-9]|[12][0-9]|3[01])"
# Each date code, with its length and whether it has a day.
_DATE_CODES = [
    (YEAR + MONTH, 6, False),
    ("[0-9]{2}" + MONTH, 4, False),
    (YEAR + MONTH + DAY, 8, True),
    ("[0-9]{2}" + MONTH + DAY, 6, True),
]
# Numbers are cut at a date code if a plain counter would look so less often than this.
_CHANCE = 1e-4
LINE_NUMBER = re.compile(r"^(\d+)[.):]?\s+(?=\S)")
# From this many lines, 1 412, 2 877 and so on are too orderly to be thousands.
_EVIDENTLY_NUMBERED = 5


def are_numbered(texts: Sequence[str]) -> bool | None:
    """Tell whether each of `texts` starts with the number of its line. None is for a doubt."""
    starts = map(LINE_NUMBER.match, texts)
    if len(texts) < 3 or any(not at or int(at[1]) != line for line, at in enumerate(starts, 1)):
        return False
    thousands = all(re.fullmatch(r"\d+\s\d{3}", text) for text in texts)
    return None if thousands and len(texts) < _EVIDENTLY_NUMBERED else True


def are_bare_counters(cells: Sequence[Any]) -> bool:
    """Tell quickly whether `cells` are all integers that hold no code."""
    if set(map(type, cells)) != {int} or min(cells) < 0 or (highest := max(cells)) >= 2**63:
        return False
    few = len(cells) < _FEWEST_NUMBERS or highest < 10 ** (_FEWEST_DIGITS - 1)
    return few or not find_code(list(map(str, cells)))


def find_code(numbers: Sequence[str]) -> re.Pattern[str] | None:
    """Return an expression that cuts these numbers into a code and a counter, if they have one.

    Examples
    --------
    >>> find_code(["77014", "77240", "77590", "7701010", "7701098"]).fullmatch("7701045").groups()
    ('77', '01045')
    """
    if len(numbers) < _FEWEST_NUMBERS:
        return None
    widths = Counter(map(len, numbers))
    if max(widths) < _FEWEST_DIGITS:
        return None
    exact, [(width, count)] = sorted(filter(str.isdigit, set(numbers))), widths.most_common(1)
    dated = _date_code(exact, width) if count >= 0.9 * len(numbers) else None
    return dated or _widened_prefix(exact)


def _date_code(numbers: list[str], width: int) -> re.Pattern[str] | None:
    """Look for a date in front of a counter that fills little of its room."""
    best, bar = None, math.log(_CHANCE)
    for date, length, daily in _DATE_CODES:
        if width < length + 2:
            continue
        code = re.compile(f"({date})(.{{{width - length}}})")
        fitting = list(filter(code.fullmatch, numbers))
        if len(fitting) < 0.9 * len(numbers) or len({each[:length] for each in fitting}) < 3:
            continue
        counters = [int(each[length:]) for each in fitting]
        first, last = (_period(int(each[:length]), daily) for each in (fitting[0], fitting[-1]))
        # The share of the numbers between the ends that look like this. The ends and the highest
        # counter define it, so they are no evidence.
        share = (last - first + 1) * (max(counters) + 1) / (int(fitting[-1]) - int(fitting[0]))
        ways = math.comb(len(numbers), len(fitting))
        log_chance = math.log(ways) + (len(fitting) - 3) * math.log(share)
        if math.gcd(*counters) == 1 and log_chance < bar:
            best, bar = code, log_chance + math.log(_CHANCE)
    return best


def _period(date: int, daily: bool) -> int:
    """Count the months up to `date`, or roughly the days."""
    return (
        31 * _period(date // 100, False) + date % 100 if daily else 12 * (date // 100) + date % 100
    )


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
        ran_on = room <= min(later) < 2 * room and max(later) < 10 * room
        if len(prefixes) == 1 and ran_on and not numbers[0].startswith("0"):
            return re.compile(f"({prefixes.pop()})(.+)")
    return None
