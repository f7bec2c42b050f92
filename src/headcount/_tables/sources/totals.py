"""Totals and subtotals: rows that add up or count other rows.

A word such as Total proves nothing, since it may name a group, and nor does a sum, since 30, 60
and 90 are serials. A row is a total if it has both, or a sum that is too unlikely for chance.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, filterfalse, islice, pairwise, zip_longest
from string import digits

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
_NO_NUMBERS = str.maketrans("0123456789,;|", " " * 13)
_AMOUNT = re.compile(r"[^\w-]{0,2}(-?\d[\d,.' ]{0,20}?)(?:[.,](\d\d?))?\W{0,2}")
# Below the first chance of a coincidence a row is a total. Below the second, the user is asked.
_SURE, _DOUBTFUL = 1e-4, 1e-3
# Below this chance, a row called a total may also hold other numbers, such as a maximum.
_UNLIKELY = 0.01
# How much rarer it is for a row of data than for a total to follow a gap or lack its label.
_APART = 0.01
# The chance that one of a column of small numbers happens to count the rows above it.
_COUNTS_BY_CHANCE = 0.05
# Sums of prices agree within half of this.
_CENT = 0.01
# Rows are added up this many at a time, which is several times faster than one by one.
_BATCH = 500
_MOST_DIGITS = 40
_NO_SIGNS = "", False


@dataclass
class _Sum:
    """The numbers in one column of some rows."""

    total: float = 0
    count: int = 0
    nonzero: int = 0
    divisor: int = 0
    least: float = math.inf
    latest: float = math.nan

    def add(self, numbers: list[float]) -> None:
        self.total += sum(numbers)
        self.count += len(numbers)
        self.nonzero += len(numbers) - numbers.count(0)
        self.divisor = math.gcd(self.divisor, *map(round, numbers))
        self.least, self.latest = min(self.least, *numbers), numbers[-1]

    def chance_of_sum(self) -> float:
        """Return roughly the chance that one more number of this kind would equal the total.

        For k numbers that are uniform on N multiples of their divisor, it is 1 / (k! N). Real
        numbers are more skewed, so k is not taken beyond 4.
        """
        multiples = max(abs(self.total) / (self.divisor or 1), 1)
        return 1 / (math.factorial(min(self.nonzero, 4)) * multiples) if self.nonzero > 1 else 1

    def chance_of_count(self) -> float:
        """Return the same for the count. If k numbers lie d or more above it, about 1 / (k d)."""
        if self.count < 3:
            return 1
        return min(_COUNTS_BY_CHANCE, 1 / max(self.count * (self.least - self.count), 1))


@dataclass
class _Match:
    """How the numbers in a row relate to those above it, and the chance of that by coincidence."""

    chance: float = 1
    agrees: bool = False  # A number adds up or counts its column, if only of one row.
    sums: bool = False
    counts: bool = False
    averages: bool = False
    near: bool = False  # A number is near the sum, as after an edit that a total did not follow.
    disagrees: bool = False  # A whole number is no sum, count or mean.

    def is_consistent(self) -> bool:
        """Tell whether every number fits a total, or enough do that the others cannot matter."""
        return not self.disagrees or self.chance < _UNLIKELY

    def rank(self) -> tuple[float, bool, bool]:
        return self.chance, not self.agrees, self.disagrees


class _Span:
    """Rows that a total may stand for."""

    def __init__(self) -> None:
        self.rows = 0
        self.sums: defaultdict[int, _Sum] = defaultdict(_Sum)

    def compare(self, row: dict[int, list[float]]) -> _Match:
        """Compare each number in a row with those of its column."""
        match = _Match()
        for at, [number] in row.items():
            column = self.sums[at]
            if column.total and abs(column.total - number) < _CENT / 2:
                match.chance *= column.chance_of_sum()
                match.agrees, match.sums = True, match.sums or column.nonzero > 1
            # A column that numbers the rows counts them too.
            elif number and number in (self.rows, column.count) and column.latest != number - 1:
                match.chance *= 1 if match.counts else column.chance_of_count()
                match.agrees = match.counts = True
            elif abs(column.total - number * column.count) < column.count:
                match.averages = True
            elif column.count and isinstance(number, int):
                match.disagrees = True
            match.near |= column.nonzero > 2 and 0.9 < number / (column.total or 1) < 1.1
        return match


def find_totals(records: Iterable[Record], last: int, name: str) -> list[int]:
    """Return the numbers of the totals and subtotals among filled rows that end at row `last`."""
    whole, section = _Span(), _Span()
    found: dict[int, tuple[str, bool]] = {}  # Each row's label, and whether it has a sum.
    names: set[str] = set()  # Labels that were also seen on a row of data.
    for plain, above, (row, cells) in _candidates(records, last):
        _add(plain, whole, section)
        label, apart = _signs((row, cells), above)
        label = label if section.rows > 1 or _total_word(label) else ""
        numbers = _numbers([cells])
        match = min(whole.compare(numbers), section.compare(numbers), key=_Match.rank)
        chance = match.chance * (_APART if apart else 1)
        expected = label or (row == last and above[0] in found)
        closing = row == last and _total_word(label)
        unfilled = closing and _numbers([above[1]]) and not numbers
        agrees = match.agrees or (match.averages and _MEAN.search(label))
        if unfilled or (chance < _SURE and (label or apart or row == last)):
            found[row], section = ("", True), _Span()
        elif expected and agrees and match.is_consistent():
            found[row], section = (label, match.sums), _Span()
        elif (row == last and chance < _DOUBTFUL) or (closing and (match.near or agrees)):
            raise InputError(
                f"Row {row} of {name} may be a total of the rows above it. Delete it if it is "
                "one, or move it up among the others if it is data."
            )
        else:
            names.add(label)
            _add([cells], whole, section)
    totals = {row: adds for row, (label, adds) in found.items() if not label or label not in names}
    # Subtotals go on to the end, so a lone count among the data is a coincidence.
    return [row for row, adds in totals.items() if adds or last in totals]


def starts_with_total(head: Sequence[Record], records: Iterable[Record]) -> bool:
    """Tell whether the first row is called a total and adds up the others, as in official tables.

    `records` are those others, and are read only if the first rows leave that open.
    """
    if not _could_head(head):
        return False
    span, rows = _Span(), (cells for _, cells in records)
    while batch := list(islice(rows, _BATCH)):
        _add(batch, span)
    match = span.compare(_numbers([head[0][1]]))
    return match.sums and match.is_consistent()


def _could_head(head: Sequence[Record]) -> bool:
    labels = {cell for _, cells in head[:1] for cell in cells if _total_word(cell)}
    return bool(labels) and all(labels.isdisjoint(cells) for _, cells in head[1:])


def mentions_total(text: str) -> bool:
    """Tell whether unparsed rows have a word such as Total."""
    return any(map(_total_word, set(text.translate(_NO_NUMBERS).split())))


def may_have_totals(head: Sequence[Record], tail: Sequence[Record]) -> bool:
    """Tell from the first and last filled rows whether `find_totals` need read all the others."""
    # A sum is no less than any part of it, and a count shows only by being far below the rest.
    *above, (_, last) = [*head, *tail]
    columns = _numbers([cells for _, cells in above])
    if any(
        number >= sum(columns[at]) > 0 or len(head) <= number < min(columns[at]) / 2
        for at, [number] in _numbers([last]).items()
        if at in columns
    ):
        return True
    # A word or a blank that other rows have too marks no total, unless they turn out to be totals.
    usual = {_signs(row, before) for before, row in pairwise(head)}
    usual |= {(cell, False) for _, cells in tail[:-2] for cell in cells}
    signs = {_signs(row, before) for before, row in pairwise(tail[-3:])}
    return bool(signs - usual - {_NO_SIGNS} or _could_head(head) or find_totals(head, 0, ""))


def _add(rows: list[list[str]], *spans: _Span) -> None:
    columns = _numbers(rows)
    for span in spans:
        span.rows += len(rows)
        for at, numbers in columns.items():
            span.sums[at].add(numbers)


def _candidates(
    records: Iterable[Record], last: int
) -> Iterator[tuple[list[list[str]], Record, Record]]:
    """Yield the plain rows since the last candidate for a total, the row above it, and itself."""
    plain: list[list[str]] = []
    for above, record in pairwise(chain([(0, [])], records)):
        if _signs(record, above) != _NO_SIGNS or record[0] == last or len(plain) == _BATCH:
            yield plain, above, record
            plain = []
        else:
            plain.append(record[1])


def _signs(row: Record, above: Record) -> tuple[str, bool]:
    """Return a row's label if a total might have it, and whether the row is set apart."""
    (number, cells), (number_above, cells_above) = row, above
    apart = bool(cells_above and (number > number_above + 1 or (cells_above[0] and not cells[0])))
    for cell, cell_above in zip_longest(cells, cells_above, fillvalue=""):
        # Spreadsheets label a subtotal by adding a word to the label above it.
        if _total_word(cell.rstrip(digits)) or (cell_above and cell.startswith(cell_above + " ")):
            return cell, apart
    return "", apart


@lru_cache(maxsize=4096)
def _total_word(cell: str) -> bool:
    return len(cell) < 60 and bool(_TOTAL.search(cell))


def _numbers(rows: Sequence[list[str]]) -> dict[int, list[float]]:
    """Return the numbers in each column that has any, under its position."""
    columns = map(_column_numbers, zip_longest(*rows, fillvalue=""))
    return {at: numbers for at, numbers in enumerate(columns) if numbers}


def _column_numbers(cells: tuple[str, ...]) -> list[float]:
    if all(map(str.isdecimal, cells)) and max(map(len, cells)) < _MOST_DIGITS:
        return list(map(int, cells))
    amounts = filter(None, map(_AMOUNT.fullmatch, filterfalse(str.isalpha, cells)))
    return list(map(_amount, amounts))


def _amount(amount: re.Match[str]) -> float:
    if (count := read_count(amount[0])) is not None:
        return count
    return float(re.sub(r"[^\d-]", "", amount[1]) + "." + (amount[2] or "0"))
