"""Rows that may hold no data. Whether they do depends on the columns that the job uses."""

import re
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from headcount._tables.sources.header import Record, has_digit

Verdict = Literal["data", "out", "ask"]

# A footnote's mark, psql's count of rows, a code fence, a caption, or three words.
_PROSE = re.compile(
    r"([#*†©]+\s*|\d\) )[^\d\s#*]\S*\s|\(\d+ \w+\)|```|\D+(:\s|\uff1a)|\D\S*(\s+\S+){2}"
)
# A sign, or a caption such as "Source: the", which few values start with.
_MARKED = re.compile(r"\W|[^\W\d]{4,}: \D")
_WORD = re.compile(r"[^\W\d]{4,}:?(\s|$)")


class Use(NamedTuple):
    """The positions of the columns that hold observations, and of those that take no words."""

    columns: set[int]
    numeric: set[int]


class Suspect(NamedTuple):
    """A row, what it may be, and what gives the verdict on it."""

    row: Record
    reason: str
    verdict: Callable[[Use], Verdict]


def find_notes(rows: Sequence[Record]) -> list[Suspect]:
    """Return the prose that ends the filled `rows` of a table, whose middle may be left out."""
    wordy = len(rows)
    while wordy > 1 and _is_wordy(rows, wordy - 1):
        wordy -= 1
    start = next((at for at in range(wordy, len(rows)) if _starts_notes(rows, at)), None)
    if start is None:
        return []
    signs = _follows_gap(rows, start) + bool(_MARKED.match(next(filter(None, rows[start][1]))))

    def verdict(use: Use) -> Verdict:
        # Among names or messages, a phrase is one more value unless it stands out in other ways.
        return "out" if use.numeric or signs == 2 else "ask" if signs else "data"

    return [Suspect(row, "a note", verdict) for row in rows[start:]]


def merged_row(row: Record, copied: set[int]) -> Suspect:
    """Suspect a row whose numbers in the columns `copied` are merged with those above."""
    own = {at for at, cell in enumerate(row[1]) if has_digit(cell)} - copied

    def verdict(use: Use) -> Verdict:
        if not (shared := copied & use.numeric):
            return "data"
        if not own & use.numeric:
            return "out"
        # A number to the left of a row's own, such as a year, is a label.
        return "data" if max(shared) < min(own & use.numeric) else "ask"

    return Suspect(row, "a repeat of a merged cell", verdict)


def _follows_gap(rows: Sequence[Record], at: int) -> bool:
    return rows[at][0] > rows[at - 1][0] + 1


def _is_wordy(rows: Sequence[Record], at: int) -> bool:
    """Tell whether a row is prose, or a word such as Notes that is alone in a wider table."""
    first, *rest = filter(None, rows[at][1])
    if not _PROSE.match(first):
        return not rest and any(rows[0][1][1:]) and bool(_WORD.match(first))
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
