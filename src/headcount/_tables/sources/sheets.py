"""One file's rows of text, whatever its format, with the header found and the totals left out."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, takewhile
from pathlib import Path

from headcount._core.errors import InputError
from headcount._core.wording import listed
from headcount._tables.messages import shown
from headcount._tables.sources.base import SAMPLE_ROWS
from headcount._tables.sources.header import Header, Record, find_header
from headcount._tables.sources.totals import count_notes, find_totals, may_have_totals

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

    def without_totals(self, tail: Sequence[Record] | None = None) -> Sheet:
        """Leave out totals and footnotes, reading all rows only if the `tail` shows a need."""
        if tail is not None:
            tail = [record for record in tail if any(record[1])]
            if not (count_notes(self._head, tail) or may_have_totals(self._head, tail)):
                return self
        tail = list(deque(self._filled(), SAMPLE_ROWS))
        notes = [number for number, _ in tail[len(tail) - count_notes(self._head, tail) :]]
        tail = tail[: len(tail) - len(notes)]
        totals = []
        if may_have_totals(self._head, tail):
            last = tail[-1][0]
            totals = find_totals(
                takewhile(lambda row: row[0] <= last, self._filled()), last, self.name
            )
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
        return (row for row in self.records() if row[0] > self.header.above and any(row[1]))

    @cached_property
    def _head(self) -> list[Record]:
        return list(islice(self._filled(), SAMPLE_ROWS))


def header_of(records: Iterable[Record], name: str, *, expected: bool = True) -> Header:
    """Find the header among the first rows of a file."""
    head = list(islice((record for record in records if any(record[1])), SAMPLE_ROWS))
    if not head:
        raise InputError(f"There is nothing in {name}. Check that it was saved in full.")
    return find_header(head[: len(head) - count_notes(head, head)], expected=expected)
