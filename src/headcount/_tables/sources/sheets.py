"""One file's rows of text, whatever its format, with its header and the rows to leave out."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, NamedTuple

from headcount._core.errors import InputError
from headcount._core.questions import Question
from headcount._core.wording import listed
from headcount._tables.options import ReadOptions
from headcount._tables.sources.base import SAMPLE_ROWS, Row
from headcount._tables.sources.engine import Csv
from headcount._tables.sources.header import Header, Record, find_header
from headcount._tables.sources.suspects import (
    Suspect,
    Verdict,
    find_notes,
    find_totals,
    is_doubtful,
)

TAIL_ROWS = 30
"""The last rows of a long table, which show whether it ends with a total or a note."""
_ROWS = re.compile(r"(?:(.+):)?(\d{1,9})(?:-(\d{1,9}))?")

Records = Callable[[], Iterable[Record]]


class Sheet(NamedTuple):
    """The rows of one file."""

    name: str
    header: Header
    records: Records
    suspects: Sequence[Suspect] = ()
    """The rows that may hold no data, which depends on the columns that are used."""
    left_out: Mapping[int, str] = {}
    """Why each row that is left out is so, by its number."""
    as_csv: Callable[[], Csv | None] = lambda: None
    titles: Sequence[str] = ()
    remarks: Sequence[str] = ()
    questions: Sequence[Question] = ()

    def positions(self, columns: Sequence[str]) -> list[int]:
        """Return where these columns stand, which may differ from file to file."""
        places = {name.casefold(): at for at, name in enumerate(self.header.names)}
        return [places[column.casefold()] for column in columns]

    def verdicts(self, used: Sequence[str], numeric: Sequence[str]) -> dict[Verdict, list[Suspect]]:
        """Sort the suspects by their verdicts, given the columns in use and those of numbers."""
        found, use = defaultdict(list), (set(self.positions(used)), set(self.positions(numeric)))
        for suspect in self.suspects:
            found[suspect.verdict(*use)].append(suspect)
        return found

    def without(self, suspects: Iterable[Suspect]) -> Sheet:
        """Leave out these suspects, and take back the others."""
        numbers = {suspect.row[0] for suspect in self.suspects}
        others = {row: why for row, why in self.left_out.items() if row not in numbers}
        return self._replace(left_out={each.row[0]: each.reason for each in suspects} | others)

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

    def shown(self, columns: Sequence[str]) -> Iterator[Row]:
        """Yield the filled rows below the header, whether or not they are left out."""
        positions = self.positions(columns)
        for number, cells in self.records():
            if number > self.header.above and any(cells):
                own = [cells[at] if at < len(cells) else "" for at in positions]
                yield Row(self.name, number, own, self.left_out.get(number))

    def account(self) -> Iterator[str]:
        """Say which rows were left out and why, and make any other remarks."""
        for reason in dict.fromkeys(self.left_out.values()):
            rows = [str(row) for row, why in sorted(self.left_out.items()) if why == reason]
            subject, verb = ("Rows", "were") if rows[1:] else ("Row", "was")
            why = f"{reason[2:]}s" if rows[1:] and reason in ("a total", "a note") else reason
            yield f"{subject} {listed(rows)} of {self.name} {verb} left out as {why}."
        yield from self.remarks


def header_of(
    name: str, records: Iterable[Record], options: ReadOptions, *, expected: bool, row_names: bool
) -> Header:
    """Find the header among the first rows. The keywords are those of `find_header`."""
    start = list(islice(_filled(records, 0, _listed_rows(options, "skip_rows", name)), SAMPLE_ROWS))
    if not start:
        raise InputError(f"There is nothing in {name}. Check that it was saved in full.")
    table = start[: len(start) - len(find_notes(start))]
    return find_header(table, options.get("header_row"), expected, row_names)


def make_sheet(
    name: str,
    records: Records,
    options: ReadOptions,
    header: Header,
    tail: Iterable[Record] | None = None,
    left_out: Mapping[int, str] = {},
) -> Sheet:
    """Find the rows that may be totals or notes.

    A long table is read through only if its first rows and its `tail` show a need.
    """
    kept = _listed_rows(options, "keep_rows", name)
    skipped = {row: why for row, why in left_out.items() if row not in kept}
    skipped |= dict.fromkeys(_listed_rows(options, "skip_rows", name), "you asked")
    rows = _filled(records(), header.above, skipped)
    head = list(islice(rows, SAMPLE_ROWS))
    end = tail if tail is not None and len(head) == SAMPLE_ROWS else deque(rows, TAIL_ROWS)
    if not (head and is_doubtful(head, [row for row in end if any(row[1])])):
        return Sheet(name, header, records, (), skipped)
    ends = [*head, *(deque(rows, TAIL_ROWS) if end is tail else end)]  # A tail has no row numbers.
    notes = find_notes(ends)
    last, rows = ends[-1 - len(notes)][0], _filled(records(), header.above, skipped)
    suspects = [*find_totals(takewhile(lambda row: row[0] <= last, rows), last), *notes]
    return Sheet(name, header, records, [s for s in suspects if s.row[0] not in kept], skipped)


def _filled(records: Iterable[Record], above: int, skipped: Container[int]) -> Iterator[Record]:
    return (row for row in records if row[0] > above and any(row[1]) and row[0] not in skipped)


def _listed_rows(options: Mapping[str, Any], option: str, file: str) -> set[int]:
    """Return the numbers of the rows of `file` that an option lists.

    Examples
    --------
    >>> sorted(_listed_rows({"rows": ["3", "5-7", "a.csv:9", "b.csv:12"]}, "rows", "data/a.csv"))
    [3, 5, 6, 7, 9]
    """
    rows: set[int] = set()
    for entry in options.get(option, []):
        match = _ROWS.fullmatch(entry)
        if not match or int(match[3] or 0) - int(match[2]) > 10**6:
            raise InputError(f"{entry!r} names no rows. Write 12, 12-15 or june.csv:12.")
        if match[1] in (None, file, Path(file).name):
            rows.update(range(int(match[2]), int(match[3] or match[2]) + 1))
    return rows
