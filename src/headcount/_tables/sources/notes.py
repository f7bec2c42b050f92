"""Notes under a table: prose, where its column holds none."""

import re
from collections.abc import Sequence

from headcount._tables.sources.header import Record

# A footnote's mark, psql's count of rows, a code fence, a caption, or three words.
_PROSE = re.compile(
    r"([#*†©]+\s*|\d\) )[^\d\s#*]\S*\s|\(\d+ \w+\)|```|\D+(:\s|\uff1a)|\D\S*(\s+\S+){2}"
)
# A sign, or a caption such as "Source: the", which no value starts with.
_MARKED = re.compile(r"\W|[^\W\d]{4,}: \D")
_WORD = re.compile(r"[^\W\d]{4,}:?(\s|$)")
_DIGIT = re.compile(r"\d")


def count_notes(rows: Sequence[Record]) -> int:
    """Count the notes that end the filled `rows` of a table, whose middle may be left out."""
    start = len(rows)
    while start > 1 and _is_wordy(rows, start - 1):
        start -= 1
    return next((len(rows) - at for at in range(start, len(rows)) if _starts_notes(rows, at)), 0)


def _follows_gap(rows: Sequence[Record], at: int) -> bool:
    return rows[at][0] > rows[at - 1][0] + 1


def _is_wordy(rows: Sequence[Record], at: int) -> bool:
    """Tell whether a row is prose, or a word such as Notes that is alone in a wider table."""
    first, *rest = filter(None, rows[at][1])
    if not _PROSE.match(first):
        return not rest and any(rows[0][1][1:]) and bool(_WORD.match(first))
    # Commas may split a number off a note, but only a gap tells that from a row of data.
    return not any(map(_DIGIT.search, rest)) or (_follows_gap(rows, at) and ": " in first)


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
    value = like_a_row and (not any(map(_DIGIT.search, column)) or re.search(r"\d\W*$", text))
    value = value or re.match(r"(\S+\s+)?\S*\d", text)
    return all(prose) and bool(_MARKED.match(text) or not value)
