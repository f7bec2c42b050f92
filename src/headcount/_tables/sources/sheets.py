"""One file's rows of text, whatever its format, with its header and the rows to leave out."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, takewhile
from pathlib import Path

from headcount._core.errors import InputError
from headcount._core.questions import Question
from headcount._tables.options import ReadOptions
from headcount._tables.sources.base import SAMPLE_ROWS
from headcount._tables.sources.header import Header, Record, find_header
from headcount._tables.sources.suspects import Suspect, find_notes, find_totals, is_doubtful

TAIL_ROWS = 30
"""The last rows of a long table, which show whether it ends with a total or a note."""
FILES = "\0"
"""Stands for the list of files in the query of a `Sheet`."""
_ROWS = re.compile(r"(?:(.+):)?(\d{1,9})(?:-(\d{1,9}))?")

Records = Callable[[], Iterable[Record]]


@dataclass(frozen=True)
class Sheet:
    """The rows of one file.

    Attributes
    ----------
    suspects, left_out
        The rows that may hold no data, and why each row that is left out is so, by number.
    scan
        If the file is so plain that DuckDB can read it as it is, this returns a query for the
        cells of `body`, and the path to put in it.
    titles
        The name of this sheet of a workbook, and then those of the others.
    """

    name: str
    header: Header
    records: Records
    suspects: Sequence[Suspect] = ()
    left_out: Mapping[int, str] = field(default_factory=dict)
    scan: Callable[[], tuple[str, Path] | None] = lambda: None
    titles: Sequence[str] = ()
    remarks: Sequence[str] = ()
    questions: Sequence[Question] = ()

    def body(self) -> Iterator[Record]:
        """Yield the rows below the header at its width, up to the last that holds data."""
        width, above, left_out = len(self.header.names), self.header.above, self.left_out
        empty: list[int] = []
        for number, cells in self.records():
            # An empty line is no row, except in a lone column, where a blank looks like one.
            if number <= above or number in left_out or (not cells and width > 1):
                continue
            if not any(cells):
                empty.append(number)
                continue
            if empty:
                yield from ((gap, [""] * width) for gap in empty)
                empty.clear()
            # Further cells stay only if they are filled.
            fits = len(cells) == width or any(cells[width:])
            yield number, cells if fits else (cells + [""] * width)[:width]


def make_sheet(
    name: str,
    records: Records,
    options: ReadOptions,
    header: Header | None = None,
    tail: Iterable[Record] | None = None,
    *,
    expected: bool = True,
    row_names: bool = False,
    left_out: Mapping[int, str] = {},
) -> Sheet:
    """Find the header, unless it is given, and the rows that may be totals or notes.

    A long table is read through only if its first rows and its `tail` show a need. With
    `row_names`, a header that is one cell short has none above the first column, as R writes it.
    """
    kept = _listed_rows(options.get("keep_rows", []), name)
    skipped = {row: why for row, why in left_out.items() if row not in kept}
    skipped |= dict.fromkeys(_listed_rows(options.get("skip_rows", []), name), "you asked")

    def filled(above: int) -> Iterator[Record]:
        rows = (row for row in records() if row[0] > above and any(row[1]))
        return (row for row in rows if row[0] not in skipped) if skipped else rows

    if header is None:
        start = list(islice(filled(0), SAMPLE_ROWS))
        if not start:
            raise InputError(f"There is nothing in {name}. Check that it was saved in full.")
        table = start[: len(start) - len(find_notes(start))]
        header = find_header(table, options.get("header_row"), expected, row_names)
    ends = list(islice(rows := filled(header.above), SAMPLE_ROWS))
    head, suspects = ends[:], []
    if len(head) == SAMPLE_ROWS:
        ends += deque(rows, TAIL_ROWS) if tail is None else [row for row in tail if any(row[1])]
    if ends and is_doubtful(head, ends):
        if len(head) == SAMPLE_ROWS and tail is not None:  # The rows of a tail have no numbers.
            ends = [*head, *deque(rows, TAIL_ROWS)]
        notes = find_notes(ends)
        last = ends[-1 - len(notes)][0]
        totals = find_totals(takewhile(lambda row: row[0] <= last, filled(header.above)), last)
        suspects = [each for each in [*totals, *notes] if each.row[0] not in kept]
    return Sheet(name, header, records, suspects, skipped)


def _listed_rows(entries: Iterable[str], file: str) -> set[int]:
    """Return the numbers of the rows of `file` that an option lists.

    Examples
    --------
    >>> sorted(_listed_rows(["3", "5-7", "a.csv:9", "b.csv:12"], "data/a.csv"))
    [3, 5, 6, 7, 9]
    """
    rows: set[int] = set()
    for entry in entries:
        match = _ROWS.fullmatch(entry)
        if not match or int(match[3] or 0) - int(match[2]) > 10**6:
            raise InputError(f"{entry!r} names no rows. Write 12, 12-15 or june.csv:12.")
        if match[1] in (None, file, Path(file).name):
            rows.update(range(int(match[2]), int(match[3] or match[2]) + 1))
    return rows
