"""Finding the header among the first rows of a sheet or a text file.

The later rows show which columns hold numbers or codes. The data have begun by the first row that
looks like them, and the header is the most convincing row of words above it.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from headcount._core.questions import Choice, Question
from headcount._tables.messages import shown

Record = tuple[int, list[str]]
"""A row's number, as a spreadsheet shows it, and its cells."""

_NAME_WORD = r"(?:serials?|numbers?|names?|ids?|identifiers?|no|nr|s/?n|vin|e-?mails?)"
USUAL_NAME = re.compile(rf"(?:[a-z]+[ _-]|serial)?{_NAME_WORD}\.?", re.IGNORECASE)
# Text with a digit that is a name or a title all the same: occ1, sales_2023, Register 2024.
_NUMBERED_NAME = re.compile(
    r"(?!(?i:no|nr|s/?n|num|number|serial|order|n[°º]|№)\W.*\d\d)"
    r"(?:(?:[a-z]|[A-Za-z_ ]{3,})\d|(?:[a-z_]+_|\D{3,}[a-z]\W* )(?:19|20)\d\d|\S+ +\S+ +\S.*)"
)
# What tells a row of names from a row of headings above it.
FIELD = re.compile("count|freq(uency)?|date|year|species|site|trials|catch", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_YEAR = re.compile(r"\b(19|20)\d\d\b")
_UNIT = re.compile(r"[-$€£%]?|[(\[]\D*[)\]]")
# A comment, a setting, a code fence or a sentence.
_REMARK = re.compile(r"^[#`]|[:=]|\S +\S+ +\S")


class Header(NamedTuple):
    """The names of the columns, and the number of the last row above the data."""

    names: list[str]
    above: int


def find_header(
    head: Sequence[Record], stated: int | None, expected: bool, row_names: bool
) -> Header:
    """Find the header among the first filled rows, unless its number is `stated`.

    `expected` settles a lone column of words, unless its first word recurs and so is a value. With
    `row_names`, a header that is one cell short has none above the first column, as R writes it.

    Examples
    --------
    >>> find_header([(1, ["Tanks"]), (2, ["no", "seen"]), (3, ["60", "May"])], None, True, False)
    Header(names=['no', 'seen'], above=2)
    """
    numbers, rows = zip(*head, strict=True)
    if stated is not None:
        return Header(column_names(dict(head).get(stated, []), max(map(_width, rows))), stated)
    if row_names and _is_over_row_names(*rows):
        return Header(column_names(["", *rows[0]], 0), numbers[0])
    later = rows[len(rows) // 2 :]
    full = Counter(map(_filled, later)).most_common(1)[0][0]
    if values := _value_columns(later):
        start = next(
            (at for at, row in enumerate(rows) if _filled(row) >= full and _is_data(row, values)),
            len(rows),
        )
        candidates = [at for at in range(start) if _is_labels(rows[at], values)]
        # Details such as "Rows,3" pass for data, unless a gap and an evident header follow.
        after_gap = (at for at in range(1, len(rows)) if numbers[at] > numbers[at - 1] + 1)
        candidates = candidates or [at for at in islice(after_gap, 1) if _is_evident(rows[at])]
        if full > 1 and all(_filled(rows[at]) < max(full - 1, 2) for at in candidates):  # Titles.
            between = range(len(rows))[max(candidates, default=-1) + 1 : start + 1]
            wide = (at for at in between if _filled(rows[at][1:]) >= full - 1)
            numbered = [at for at in islice(wide, 1) if _is_numbered(head[at], rows[at + 1 :])]
            candidates = numbered or candidates
    else:
        first = next(at for at, row in enumerate(rows) if _filled(row) >= full)
        expected = expected and rows.count(rows[first]) == 1
        candidates = [first] if expected or full > 1 or _has_usual_name(rows[first]) else []

    def merit(at: int) -> tuple[int, ...]:
        empty_rows_above = numbers[at] - at
        row = rows[at]
        plain = not any(map(_REMARK.search, row))
        usual = _has_usual_name(row) or any(map(FIELD.fullmatch, row))
        return min(_filled(row), full), usual, empty_rows_above, plain, -at

    if not candidates:
        return Header(column_names([], max(map(_width, rows))), numbers[0] - 1)
    best = max(candidates, key=merit)
    # A column without a name has to be filled in most rows. Otherwise a stray separator made it.
    widths = sorted(map(_width, rows[best + 1 :] or [[]]))
    width = min(widths[len(widths) // 2], len(rows[best]))
    below = rows[best + 1 : best + 2]
    units = full > 1 and bool(values and below) and all(map(_UNIT.fullmatch, below[0]))
    return Header(column_names(rows[best], width), numbers[best + units])


def _is_numbered(record: Record, below: Sequence[list[str]]) -> bool:
    """Tell whether a row names the columns by years or numbers, and ask if it only may."""
    number, cells = record
    names = list(filter(has_digit, cells))
    words = [cell for cell in cells if _has_letter(cell) and not has_digit(cell)]
    others = [cell for row in below for cell in row]
    if not names or (words and words[0] in others):
        return False
    years = len(names) > 1 and all(map(_YEAR.search, names)) and not any(map(_YEAR.search, others))
    rises = _rise(names) and 2 * sum(map(_rise, below)) < len(below)
    if any(map(FIELD.fullmatch, words)) or (years and words) or ((years or rises) and not cells[0]):
        return True
    if years or (rises and words):
        raise Question(
            f"Row {number} may name the columns: {shown(', '.join(cells))}. Does it?",
            [Choice("Yes", {"header_row": number}), Choice("No", {"header_row": number - 1})],
        )
    return False


def _rise(cells: list[str]) -> bool:
    """Tell whether numbers rise from left to right. Two must be 1 and 2 to show anything."""
    numbers = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 10]
    return numbers == [1, 2] or (len(numbers) > 2 and all(a < b for a, b in pairwise(numbers)))


def _is_over_row_names(names: list[str], *rows: list[str]) -> bool:
    firsts = [row[0] for row in rows]
    short = {*map(len, rows)} == {len(names) + 1} and any(row[-1] for row in rows)
    short = short and len(set(firsts)) == len(rows) and not names[0].isdigit()
    # Under one name, a column of numbers with remarks beside it is as likely.
    return short and (len(names) > 1 or firsts[0] == "1" or not has_digit(firsts[0]))


def _filled(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _width(cells: list[str]) -> int:
    return max((at + 1 for at, cell in enumerate(cells) if cell), default=0)


def has_digit(cell: str) -> bool:
    """Tell whether a cell has a digit."""
    return _DIGIT.search(cell) is not None


def _has_letter(cell: str) -> bool:
    return any(map(str.isalpha, cell))


def _has_usual_name(cells: list[str]) -> bool:
    return any(map(USUAL_NAME.fullmatch, cells))


def _is_evident(cells: list[str]) -> bool:
    return _has_usual_name(cells) and not any(map(has_digit, cells))


def _value_columns(rows: Sequence[list[str]]) -> dict[int, list[str]]:
    """Return the cells with digits, for each column in which they are at least half."""
    columns = {}
    for at in range(max(map(len, rows))):
        cells = [row[at] for row in rows if at < len(row) and row[at]]
        values = list(filter(has_digit, cells))
        if values and 2 * len(values) >= len(cells):
            columns[at] = values
    return columns


def _resembles(cell: str, values: list[str]) -> bool:
    """Tell whether `cell` looks like the numbers or codes of its column."""
    if not _has_letter(cell):
        is_date = bool(re.match(r"\d+[-/.]\d+[-/.]\d", cell))
        return has_digit(cell) and not (is_date and all(map(str.isdigit, values)))
    codes = list(filter(_has_letter, values))
    if has_digit(cell):
        return any(len(cell.split()) <= len(code.split()) for code in codes)
    # In base 16 or 36, a counter may happen to have no digit.
    alike = all(len(code) == len(cell) and code.isupper() == cell.isupper() for code in codes)
    hexadecimal = all(re.fullmatch("[0-9a-fA-F]+", text) for text in [cell, *codes])
    return (
        bool(codes) and (hexadecimal or (alike and cell.isupper())) and not _has_usual_name([cell])
    )


def _is_data(row: list[str], values: dict[int, list[str]]) -> bool:
    # The first filled cell decides, since later columns may be named by years or occasions.
    at = next((at for at in values if at < len(row) and row[at]), None)
    return at is not None and _resembles(row[at], values[at])


def _is_labels(row: list[str], values: dict[int, list[str]]) -> bool:
    cells = [row[at] for at in values if at < len(row) and row[at]]
    if _is_data(row, values):
        return False
    # Above plain numbers, a lone A1204 is a value, and must not be lost.
    return len(cells) != 1 or not has_digit(cells[0]) or bool(_NUMBERED_NAME.fullmatch(cells[0]))


def column_names(labels: list[str], width: int) -> list[str]:
    """Name every column once, whatever the case, as DuckDB requires."""
    names: dict[str, str] = {}
    for at in range(max(width, _width(labels))):
        name = " ".join(labels[at].replace("\0", " ").split()) if at < len(labels) else ""
        name = name or f"column {at + 1}"
        while name.casefold() in names:
            name += f" ({at + 1})"
        names[name.casefold()] = name
    return list(names.values())
