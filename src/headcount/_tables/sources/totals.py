"""Rows that hold no data: totals, which add up or count the rows above them, and footnotes.

A word such as Total proves nothing, since it may name a group, and nor does a sum, since 30, 60
and 90 are serials. A row is a total if it has both, or a sum that is too unlikely for chance.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from headcount._core.errors import InputError
from headcount._tables.cells import read_count
from headcount._tables.sources.header import Record

_MEAN = re.compile(r"\b(average|avg|mean|mittelwert|moyenne|promedio)\b", re.IGNORECASE)
_TOTAL = re.compile(
    r"\b((sub|grand)?tota+l\w{0,2}|totaux|(zwischen)?s[uo]mm?[ae]?|(ins)?gesamt\w*|ergebnis|anzahl"
    r"|count|all|overall|razem|celkem|összesen|yhteensä|toplam|i ?alt|итого|всего)\b"
    rf"|[合総总小][計计]|합계|{_MEAN.pattern}",
    re.IGNORECASE,
)
_NOTE = re.compile(r"[#*†©]+\s*[^\d\s#*]\S*\s|\(\d+ rows?\)|```|\D+:\s|\D\S*(\s+\S+){2}")
_NO_NUMBERS = str.maketrans("0123456789,;|", " " * 13)
_AMOUNT = re.compile(r"[^\w-]{0,2}(-?\d[\d,.' ]{0,20}?)(?:[.,](\d\d?))?\W{0,2}")
# Below the first chance of a coincidence a row is a total. Below the second, the user is asked.
_SURE, _DOUBTFUL = 1e-4, 1e-3
# How much rarer it is for a row of data than for a total to follow a gap or lack its label.
_APART = 0.01
# The chance that a number happens to equal the count of the rows above it.
_COUNTS_BY_CHANCE = 0.05
# Sums of prices agree within half of this.
_CENT = 0.01


@dataclass
class _Sum:
    """The numbers in one column of some rows."""

    total: float = 0
    count: int = 0
    nonzero: int = 0
    divisor: int = 0

    def add(self, number: float) -> None:
        self.total += number
        self.count += 1
        self.nonzero += number != 0
        self.divisor = math.gcd(self.divisor, round(number))

    def equals(self, number: float) -> bool:
        return self.total != 0 and abs(self.total - number) < _CENT / 2

    def chance(self) -> float:
        """Return roughly the chance that one more number of this kind would equal the total.

        For k numbers that are uniform on N multiples of their divisor, it is 1 / (k! N). Real
        numbers are more skewed, so k is not taken beyond 4.
        """
        multiples = max(abs(self.total) / (self.divisor or 1), 1)
        return 1 / (math.factorial(min(self.nonzero, 4)) * multiples)


@dataclass
class _Span:
    """Rows that a total may stand for."""

    rows: int = 0
    sums: defaultdict[int, _Sum] = field(default_factory=lambda: defaultdict(_Sum))

    def add(self, numbers: dict[int, float]) -> None:
        self.rows += 1
        for at, number in numbers.items():
            self.sums[at].add(number)

    def added_in(self, numbers: dict[int, float]) -> list[_Sum]:
        return [self.sums[at] for at, number in numbers.items() if self.sums[at].equals(number)]

    def is_counted_in(self, numbers: dict[int, float], above: dict[int, float]) -> bool:
        # A column that numbers the rows counts them too.
        return self.rows > 0 and any(
            number in (self.rows, self.sums[at].count) and above.get(at) != number - 1
            for at, number in numbers.items()
        )

    def is_averaged_in(self, numbers: dict[int, float]) -> bool:
        sums = ((self.sums[at], number) for at, number in numbers.items())
        return any(abs(each.total - number * each.count) < each.count for each, number in sums)


def is_all_data(start: str, last: Sequence[Record]) -> bool:
    """Tell at a glance, from a body's first text and its last few rows, that it is all data."""
    words = set(start.translate(_NO_NUMBERS).split())
    filled = len(last) > 1 and all(any(cells) for _, cells in last)
    return filled and not (
        any(map(_total_word, words))
        or _NOTE.match(next(filter(None, last[-1][1])))
        or may_have_totals([], last)
    )


def count_notes(head: Sequence[Record], tail: Sequence[Record]) -> int:
    """Count the last filled rows that are prose, where no earlier row of their column is."""
    count = 0
    for (number, cells), (above_number, _) in pairwise(reversed(tail)):
        first, *rest = filter(None, cells)
        # Commas may split a number off a note, but only a gap tells that from a row of data.
        set_off = number > above_number + 1 and ": " in first
        if not _NOTE.match(first) or (re.search(r"\d", "".join(rest)) and not set_off):
            break
        count += 1
    while count:
        number, cells = tail[-count]
        at = next(at for at, cell in enumerate(cells) if cell)
        above = [row for _, row in (*head[: -len(tail)], *tail[:-count])]
        column = [row[at] for row in above if at < len(row) and row[at]]
        has_digits = any(re.search(r"\d", cell) for cell in column)
        # Among names, or where it starts or ends with a number, a phrase may be one more value.
        lone = max(map(len, above)) == 1 or len(list(filter(None, cells))) > 1
        value = lone and (not has_digits or re.search(r"\d\W*$", cells[at]))
        value = value or re.match(r"(\S+\s+)?\S*\d", cells[at])
        marked = number > tail[-count - 1][0] + 1 or re.match(r"\W|[^\W\d]{4,}: \D", cells[at])
        if not any(map(_NOTE.match, column)) and (marked or not value):
            break
        count -= 1
    return count


def may_have_totals(head: Sequence[Record], tail: Sequence[Record]) -> bool:
    """Tell from the first and last filled rows whether `find_totals` need read all the others."""
    if len(tail) < 2:
        return False
    *above, last = (cells for _, cells in tail)
    # A word that fills neighbouring rows names a group, and a blank is common if others have it.
    groups = {cell for pair in pairwise(above) for cell in pair[0] if cell in pair[1]}
    if any(_total_word(cell) and cell not in groups for cell in last):
        return True
    if not last[0] and all(cells[0] for cells in above):
        return True
    if any(_longer_label(row, before) for (_, before), (_, row) in pairwise(tail[-3:])):
        return True
    if any(_could_add_up(cell, at, above) for at, cell in enumerate(last)):
        return True
    worded = any(
        map(_total_word, {cell for _, cells in head for cell in cells if not cell.isdigit()})
    )
    return worded and bool(find_totals(head, last=0, name=""))


def find_totals(records: Iterable[Record], last: int, name: str) -> list[int]:
    """Return the numbers of the totals and subtotals among filled rows that end at row `last`."""
    whole, section = _Span(), _Span()
    found: dict[int, tuple[str, bool]] = {}  # Each row's label, and whether it has a sum.
    names: set[str] = set()  # Labels that were also seen on a row of data.
    above: Record = 0, []
    numbers_above: dict[int, float] = {}
    for row, cells in records:
        numbers = {at: x for at, cell in enumerate(cells) if (x := _number(cell)) is not None}
        label = next(filter(_total_word, cells), "")
        label = label or (_longer_label(cells, above[1]) if section.rows > 1 else "")
        apart = row > above[0] + 1 or _lacks_label(cells, above[1])
        if label or apart or row == last:
            added = max(whole.added_in(numbers), section.added_in(numbers), key=len)
            counts = any(span.is_counted_in(numbers, numbers_above) for span in (whole, section))
            chance = math.prod(each.chance() for each in added if each.nonzero > 1)
            chance *= (_APART if apart else 1) * (
                _COUNTS_BY_CHANCE if counts and whole.rows > 2 else 1
            )
            mean = bool(_MEAN.search(label)) and whole.is_averaged_in(numbers)
            follows_subtotal = row == last and above[0] in found
            unfilled = row == last and _total_word(label) and numbers_above and not numbers
            if chance < _SURE or unfilled:
                found[row] = "", True
            elif (label or follows_subtotal) and (added or counts or mean):
                found[row] = label, any(each.nonzero > 1 for each in added)
            elif row == last and (chance < _DOUBTFUL or _nearly_adds(label, numbers, whole)):
                raise InputError(
                    f"Row {row} of {name} may be a total of the rows above it. Delete it if it is "
                    "one, or move it to the top if it is data."
                )
        if row in found:
            section = _Span()
        else:
            names.add(label)
            whole.add(numbers)
            section.add(numbers)
        above, numbers_above = (row, cells), numbers
    totals = {row: adds for row, (label, adds) in found.items() if not label or label not in names}
    # Subtotals go on to the end, so a lone count among the data is a coincidence.
    return [row for row, adds in totals.items() if adds or last in totals]


def _could_add_up(cell: str, at: int, above: list[list[str]]) -> bool:
    """Tell whether a cell is no less than the sum of those above it in the column `at`."""
    room = number = _number(cell) or 0
    for row in above if number > 0 else []:
        if (room := room - (_number(row[at]) or 0 if at < len(row) else 0)) < -_CENT:
            return False
    return room < number


@lru_cache(maxsize=4096)
def _total_word(cell: str) -> bool:
    return len(cell) < 60 and bool(_TOTAL.search(cell))


def _longer_label(cells: list[str], above: list[str]) -> str:
    """Return a label that adds a word to the one above it, as spreadsheets label a subtotal."""
    pairs = zip(cells, above, strict=False)
    return next((new for new, old in pairs if old and new.startswith(old + " ")), "")


def _lacks_label(cells: list[str], above: list[str]) -> bool:
    return bool(above) and not cells[0] and bool(above[0])


def _nearly_adds(label: str, numbers: dict[int, float], span: _Span) -> bool:
    """Tell whether a row called a total is near a sum, as after an edit that it did not follow."""
    sums = ((span.sums[at], number) for at, number in numbers.items())
    near = any(each.nonzero > 2 and 0.9 < number / (each.total or 1) < 1.1 for each, number in sums)
    return near and _total_word(label)


def _number(cell: str) -> float | None:
    if cell.isdecimal():
        return int(cell) if len(cell) < 40 else None
    if not (amount := _AMOUNT.fullmatch(cell)):
        return None
    if (count := read_count(cell)) is not None:
        return count
    return float(re.sub(r"[^\d-]", "", amount[1]) + "." + (amount[2] or "0"))
