"""One file's rows of text, whatever its format, with the header found and the totals left out."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from pathlib import Path

from headcount._core.errors import InputError
from headcount._core.wording import listed
from headcount._tables.messages import shown
from headcount._tables.sources.base import SAMPLE_ROWS
from headcount._tables.sources.header import Header, Record, find_header
from headcount._tables.sources.notes import count_notes
from headcount._tables.sources.totals import find_totals, may_have_totals, starts_with_total

TAIL_ROWS = 30
"""The last rows of a long table, which show whether it ends with a total or a note."""
FILES = "\0"
"""Stands for the list of files in the query of a `Sheet`."""


@dataclass(frozen=True)
class Sheet:
    """The rows of one file.

    If the file is so plain that DuckDB can scan it as it is, `query` gives the cells of `body`
    from the file at `path`. `left_out` holds a sentence on each kind of row that was no data.
    """

    name: str
    header: Header
    records: Callable[[], Iterable[Record]]
    query: str | None = None
    path: Path = Path()
    left_out: Sequence[str] = ()

    def body(self) -> Iterator[Record]:
        """Yield the rows below the header at its width, up to the last that holds data."""
        width = len(self.header.names)
        empty: list[int] = []
        for number, cells in self.records():
            # An empty line is no row, except in a lone column, where a blank looks like one.
            if number <= self.header.above or (not cells and width > 1):
                continue
            if not any(cells):
                empty.append(number)
                continue
            if empty:
                yield from ((gap, [""] * width) for gap in empty)
                empty.clear()
            if len(cells) != width:
                if any(cells[width:]):
                    raise InputError(
                        f"Row {number} of {self.name} has more cells than the header has names: "
                        f"{shown(', '.join(cells))}. Name every column, and put quotes around "
                        "a value that holds the separator."
                    )
                cells = (cells + [""] * width)[:width]
            yield number, cells

    def without_totals(self, tail: Iterable[Record] | None = None) -> Sheet:
        """Leave out totals and notes. A long file is read through only if its ends show a need."""
        head = list(islice(self._filled(), SAMPLE_ROWS))
        whole = len(head) < SAMPLE_ROWS
        if not head or (tail is not None and not whole and is_all_data(head, tail)):
            return self

        def rows() -> Iterator[Record]:
            return iter(head) if whole else self._filled()

        ends = [*head, *deque(islice(rows(), SAMPLE_ROWS, None), SAMPLE_ROWS)]
        end = len(ends) - count_notes(ends)
        notes, last = [number for number, _ in ends[end:]], ends[end - 1][0]
        totals = []
        if whole or may_have_totals(head, ends[:end][-TAIL_ROWS:]):
            totals = find_totals(takewhile(lambda row: row[0] <= last, rows()), last, self.name)
            skipped = {head[0][0], *totals, *notes}
            if starts_with_total(head, (row for row in rows() if row[0] not in skipped)):
                totals.insert(0, head[0][0])
        if not (dropped := {*notes, *totals}):
            return self
        left_out = [
            f"{'Rows' if rows[1:] else 'Row'} {listed(list(map(str, rows)))} of {self.name} "
            f"{'were' if rows[1:] else 'was'} left out as {several if rows[1:] else one}."
            for rows, one, several in ((totals, "a total", "totals"), (notes, "a note", "notes"))
            if rows
        ]
        return replace(
            self,
            records=lambda: (record for record in self.records() if record[0] not in dropped),
            query=None,
            left_out=[*self.left_out, *left_out],
        )

    def _filled(self) -> Iterator[Record]:
        above = self.header.above
        return (row for row in self.records() if row[0] > above and any(row[1]))


def is_all_data(head: Sequence[Record], tail: Iterable[Record]) -> bool:
    """Tell from the first and the last rows of a long table that it has no totals or notes."""
    head, tail = ([row for row in rows if any(row[1])] for rows in (head, tail))
    return len(tail) > 1 and not (count_notes(head + tail) or may_have_totals(head, tail))


def header_of(records: Iterable[Record], name: str, *, expected: bool = True) -> Header:
    """Find the header among the first rows of a file."""
    head = list(islice((record for record in records if any(record[1])), SAMPLE_ROWS))
    if not head:
        raise InputError(f"There is nothing in {name}. Check that it was saved in full.")
    return find_header(head[: len(head) - count_notes(head)], expected=expected)
