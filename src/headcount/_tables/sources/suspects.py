"""Rows that may hold no data: totals, subtotals, and notes under the table.

A word such as Total proves nothing, since it may name a group, and nor does a sum, since 30, 60
and 90 are serials. A row is a total if it adds up in every column that is used, and chance cannot
explain that. If chance might, the user is asked.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, filterfalse, islice, pairwise, zip_longest
from typing import Literal, NamedTuple

from headcount._tables.cells import read_count
from headcount._tables.sources.header import Record, has_digit

_SUM = (
    r"(grand |sub-? ?)?(tota+l\w{0,2}|totaux|sum|count)|(zwischen)?summe|somme|suma|somm?a|anzahl"
    r"|(ins)?gesamt\w*|ergebnis|razem|celkem|\w*összesen|yhteensä|toplam|i ?alt|итого|всего"
    r"|[合総总小][計计]|합계"
)
_MEAN = "average|avg|mean|mittelwert|moyenne|promedio"
_WORD = re.compile(rf"\b({_SUM}|{_MEAN}|all|overall)\b", re.IGNORECASE)
_SUM_LABEL = re.compile(rf"({_SUM})[\W\d]*", re.IGNORECASE)
_MEAN_WORD = re.compile(rf"\b({_MEAN})\b", re.IGNORECASE)
_AMOUNT = re.compile(r"[^\w-]{0,2}(-?\d[\d,.' ]{0,20}?)(?:[.,](\d\d?))?\W{0,2}")
# Below the first chance of a coincidence a row is a total. Below the second, the user is asked.
_SURE, _DOUBTFUL = 1e-4, 1e-3
# How much rarer it is for data than for a total to be labelled as one, or to hint at being one.
_LABELLED, _HINTED = 1e-3, 0.1
# Rows are added up this many at a time, which is several times faster than one by one.
_BATCH = 500
_MOST_DIGITS = 40
# A footnote's mark, psql's count of rows, a code fence, a caption, or three words.
_PROSE = re.compile(
    r"([#*†©]+\s*|\d\) )[^\d\s#*]\S*\s|\(\d+ \w+\)|```|\D+(:\s|\uff1a)|\D\S*(\s+\S+){2}"
)
# A sign, or a caption such as "Source: the", which few values start with.
_MARKED = re.compile(r"\W|[^\W\d]{4,}: \D")
_LONE_WORD = re.compile(r"[^\W\d]{4,}:?(\s|$)")

Verdict = Literal["data", "out", "ask"]


class Suspect(NamedTuple):
    """A row, what it may be, and what gives the verdict on it.

    That takes the positions of the columns that hold observations, and of those that take no words.
    """

    row: Record
    reason: str
    verdict: Callable[[set[int], set[int]], Verdict]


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

    def chance(self, number: float, rows: int, *, mean: bool) -> float | None:
        """Return roughly the chance that data would sum up these `rows` as `number` does, if so.

        One more of k numbers that are uniform on N multiples of their divisor is their sum with a
        chance of 1 / (k! N). Real numbers are more skewed, so k is not taken beyond 4. If they all
        lie d or more above their count or mean, it is that with a chance of about 1 / (k d).
        """
        if self.count and abs(self.total - number) < 0.005:  # Prices agree within half a cent.
            unit = 0.01 if self.total % 1 else self.divisor or 1
            multiples = max(abs(self.total) / unit, 1)
            return 1 / (math.factorial(min(self.nonzero, 4)) * multiples) if self.nonzero > 1 else 1
        # A column that numbers the rows counts them too.
        counts = number > 0 and number in (rows, self.count, self.nonzero)
        if (counts and self.latest != number - 1) or (
            mean and abs(self.total - number * self.count) < self.count
        ):
            return 1 / max(self.count * abs(self.least - number), 1) if self.count else 1
        return None


class _Span:
    """Rows that a total may stand for."""

    def __init__(self) -> None:
        self.rows, self.sums = 0, defaultdict[int, _Sum](_Sum)

    def without(self, cells: list[str]) -> "_Span":
        """Return the sums of all but one of the rows."""
        rest = _Span()
        for at, [number] in _numbers([cells]).items():
            own = self.sums[at]
            rest.sums[at] = replace(own, total=own.total - number, nonzero=own.nonzero - 1)
        return rest


class _Match:
    """How a row relates to a span of others, column by column."""

    def __init__(self, row: Record, span: _Span, label: str, hinted: bool, last: bool) -> None:
        self.row, self.label, self.hinted, self.last = row, label, hinted, last
        cells, chances = row[1], dict[int, float]()
        mean, self.near = any(map(_MEAN_WORD.search, cells)), set[int]()
        for at, [number] in _numbers([cells]).items():
            column = span.sums[at]
            if (chance := column.chance(number, span.rows, mean=mean)) is not None:
                chances[at] = chance
            # A number may be near the sum after an edit that a total did not follow.
            if column.nonzero > 1 and 0.9 < number / (column.total or 1) < 1.1:
                self.near.add(at)
        values = {at for at, cell in enumerate(cells) if has_digit(cell) and not _has_word(cell)}
        self.agree, self.others = set(chances), values - set(chances)
        self.adds = self.agree & self.near
        # Counts of the rows are one coincidence, in however many columns.
        counts = min((chances[at] for at in self.agree - self.adds), default=1)
        self.chance = counts * math.prod(chances[at] for at in self.adds)

    def verdict(self, used: set[int], numeric: set[int]) -> Verdict:
        """Judge the row by the columns that are used."""
        agree = used & self.agree
        if used & self.others:  # It holds an observation.
            return "ask" if self.label and self.last and used & self.near else "data"
        if self.label:
            if self.chance * _LABELLED < _SURE or (numeric and not agree):
                return "out"
            return "ask" if agree else "data"
        # Without a label, it takes sums to be sure, and nothing else that looks like data.
        bare = not (self.others or any(cell[:1].isalpha() for cell in self.row[1]))
        if self.chance < _SURE and agree and agree <= self.adds and bare:
            return "out"
        doubtful = self.chance * (_HINTED if self.hinted else 1) < _DOUBTFUL
        return "ask" if doubtful and agree and (self.hinted or not self.others) else "data"

    def is_suspect(self) -> bool:
        """Tell whether some choice of columns would make this anything but data."""
        columns = self.agree | self.near if self.label and self.last else self.agree
        is_empty = bool(self.label) and not self.others and not self.agree
        return is_empty or self.verdict(columns, columns) != "data"


def find_totals(records: Iterator[Record], last: int) -> list[Suspect]:
    """Return the rows that may be totals, among filled rows that end at row `last`."""
    # The data since the last suspect, and all of it. A suspect may yet be data, so also every row.
    section, whole, every = _Span(), _Span(), _Span()
    found, plain, top = list[_Match](), list[list[str]](), None
    names: set[str] = set()  # Labels that also stand on a row of data.
    head = list(islice(records, _BATCH))
    for above, row in pairwise(chain([(0, [])], head, records)):
        label, hinted = _signs(row, above)
        if not (label or hinted or row[0] == last or len(plain) == _BATCH):
            plain.append(row[1])
            continue
        _add(plain, section, whole, every)
        spans, plain = (section, whole, every), []
        matches = (_Match(row, span, label, hinted, row[0] == last) for span in spans)
        match = min(matches, key=lambda each: (len(each.others), each.chance))
        # Below a total, or a row that was left out, any agreement with the data is doubtful.
        if match.last and (row[0] > above[0] + 1 or (found and found[-1].row == above)):
            match.chance = min(match.chance, _DOUBTFUL / 2)
        if label and not every.rows:
            top = match
        elif every.rows and match.is_suspect():
            found.append(match)
            section = _Span()
        else:
            names.add(label)
            _add([row[1]], section, whole)
        _add([row[1]], every)
    if top and (match := _Match(top.row, whole, top.label, hinted=True, last=False)).adds:
        found.insert(0, match)
    # Subtotals go on to the end, so a lone count among the data is a coincidence.
    found = [
        each
        for each in found
        if (each.adds or found[-1].last) and (each.chance < _SURE or each.label not in names - {""})
    ]
    # A total may be sorted to any place, but among so many places a sum is never proof.
    for row in _outweighing([row for row in head if all(row != each.row for each in found)]):
        match = _Match(row, whole.without(row[1]), "", any(map(_has_word, row[1])), last=False)
        match.chance = max(match.chance, _SURE)
        found += [match] * (bool(match.adds) and match.is_suspect())
    return [Suspect(each.row, "a total", each.verdict) for each in found]


def _outweighing(rows: Sequence[Record]) -> list[Record]:
    """Return the rows that in some column are no less than several others together."""
    peaks = [
        (at, [max(numbers)])
        for at, numbers in _numbers([cells for _, cells in rows]).items()
        if 2 * max(numbers) >= sum(numbers) > 0 and len(numbers) - numbers.count(0) > 2
    ]
    return [
        row
        for row in rows
        if any(_column_numbers((*row[1][at : at + 1], "")) == peak for at, peak in peaks)
    ]


def is_doubtful(head: Sequence[Record], tail: Sequence[Record]) -> bool:
    """Tell from a table's first and last filled rows whether it may have totals or notes."""
    *above, (_, last) = rows = [*head, *tail]
    columns = _numbers([cells for _, cells in above])
    # A sum is no less than any part of it, and a count shows only by being far below the rest.
    adds_up = any(
        number >= sum(columns[at]) > 0 or len(above) <= number < min(columns[at]) / 2
        for at, [number] in _numbers([last]).items()
        if at in columns
    )
    adds_up = adds_up or any(row == head[0] or not tail for row in _outweighing(rows))
    usual = {"", *(cell for _, cells in rows[1:-3] for cell in cells)}
    ends = [((0, []), rows[0]), *pairwise(rows[-4:])]
    if adds_up or find_notes(rows) or any(_signs(row, up)[0] not in usual for up, row in ends):
        return True
    cells = set(chain.from_iterable(cells for _, cells in head))
    signs = "" in cells or any(map(_has_word, filterfalse(str.isdecimal, cells)))
    return signs and bool(find_totals(iter(head), head[-1][0]))


def _add(rows: list[list[str]], *spans: _Span) -> None:
    columns = _numbers(rows)
    for span in spans:
        span.rows += len(rows)
        for at, numbers in columns.items():
            span.sums[at].add(numbers)


def _signs(row: Record, above: Record) -> tuple[str, bool]:
    """Return the label that calls a row a total, if any, and whether anything hints at one."""
    (number, cells), (number_above, cells_above) = row, above
    hinted = bool(cells_above and (number > number_above + 1 or (cells_above[0] and not cells[0])))
    own_words = False  # After words of its own, a row's Total is more likely a remark.
    for at, (cell, cell_above) in enumerate(zip_longest(cells, cells_above, fillvalue="")):
        if cell == cell_above or cell.isdecimal():
            continue
        # Spreadsheets label a subtotal by adding a word to the label above it.
        added = cell.removeprefix(cell_above + " ")
        if _has_word(added):
            label = _SUM_LABEL.fullmatch(added) or (not at and _WORD.fullmatch(added))
            if label and not own_words:
                return cell, True
            hinted = True
        hinted = hinted or added != cell
        own_words = own_words or cell[:1].isalpha()
    return "", hinted


def _has_word(cell: str) -> bool:
    return len(cell) < 60 and _WORD.search(cell) is not None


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


def find_notes(rows: Sequence[Record]) -> list[Suspect]:
    """Return the prose that ends the filled `rows` of a table, whose middle may be left out."""
    wordy = len(rows)
    while wordy > 1 and _is_wordy(rows, wordy - 1):
        wordy -= 1
    start = next((at for at in range(wordy, len(rows)) if _starts_notes(rows, at)), None)
    if start is None:
        return []
    signs = _follows_gap(rows, start) + bool(_MARKED.match(next(filter(None, rows[start][1]))))

    def verdict(cells: list[str], used: set[int], numeric: set[int]) -> Verdict:
        others = [at for at, cell in enumerate(cells) if cell][1:]
        if signs == 2 or (numeric and (signs or numeric.isdisjoint(others))):
            return "out"
        # Among names or messages, a phrase is one more value unless it stands out in other ways.
        return "ask" if signs else "data"

    return [Suspect(row, "a note", partial(verdict, row[1])) for row in rows[start:]]


def _follows_gap(rows: Sequence[Record], at: int) -> bool:
    return rows[at][0] > rows[at - 1][0] + 1


def _is_wordy(rows: Sequence[Record], at: int) -> bool:
    """Tell whether a row is prose, or a word such as Notes that is alone in a wider table."""
    first, *rest = filter(None, rows[at][1])
    if not _PROSE.match(first):
        return not rest and any(rows[0][1][1:]) and bool(_LONE_WORD.match(first))
    # Commas may split a number off a note, but only a gap tells that from a row of data.
    return not any(map(has_digit, rest)) or (_follows_gap(rows, at) and ": " in first)


def _starts_notes(rows: Sequence[Record], start: int) -> bool:
    """Tell whether the wordy rows from `start` on stand out from the rows above them."""
    cells, above = rows[start][1], [cells for _, cells in rows[:start]]
    at, text = next((at, cell) for at, cell in enumerate(cells) if cell)
    column = [row[at] for row in above if at < len(row)]
    if any(map(_PROSE.match, column)):
        return False
    prose = [any(map(_PROSE.match, row)) for _, row in rows[start:]]
    if _follows_gap(rows, start):
        return any(prose)
    # Among names, or where it starts or ends with a number, a phrase may be one more value.
    like_a_row = sum(map(bool, cells)) > 1 or any(sum(map(bool, row)) == 1 for row in above)
    value = like_a_row and (not any(map(has_digit, column)) or re.search(r"\d\W*$", text))
    value = value or re.match(r"(\S+\s+)?\S*\d", text)
    return all(prose) and bool(_MARKED.match(text) or not value)
