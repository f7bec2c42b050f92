"""A source made of sheets of text: text files, workbooks, JSON and dicts."""

from __future__ import annotations

import csv
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, groupby, islice
from typing import TYPE_CHECKING, Any

from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._core.wording import listed
from headcount._tables.cells import as_text
from headcount._tables.messages import shown
from headcount._tables.options import ReadOptions
from headcount._tables.scratch import Scratch
from headcount._tables.sources import engine
from headcount._tables.sources.base import SAMPLE_ROWS, Row, Source, check_same_columns, stem
from headcount._tables.sources.engine import reading_errors, sql_name, sql_paths
from headcount._tables.sources.files import File
from headcount._tables.sources.header import Header
from headcount._tables.sources.sheets import FILES, Sheet
from headcount._tables.sources.suspects import Use

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation
    from narwhals import LazyFrame

# From this size, the cells are worth handing to an engine, which takes time to start.
LARGE_BYTES = 1 << 20
_MOST_TEXT_BYTES = 20 << 20
_MOST_REMARKS = 4


class RecordSource(Source):
    """One or more sheets with the same columns. Every cell is text, stripped of spaces."""

    def __init__(
        self,
        load: Callable[[], Sequence[Sheet]],
        name: str,
        options: ReadOptions,
        scratch: Scratch,
        size: int = 0,
        text: File | None = None,
    ) -> None:
        """Join the sheets that `load` gives on first use, whose files have `size` bytes."""
        super().__init__(name, options, scratch)
        self.large, self._load, self._text = size >= LARGE_BYTES, load, text
        self._relation: DuckDBPyRelation | None = None

    @cached_property
    def columns(self) -> list[str]:  # type: ignore[override]
        return self._sheets[0].header.names

    @property
    def text(self) -> str | None:
        if self._text is None or self._text.size > _MOST_TEXT_BYTES:
            return None
        with self._text.open_text() as file:
            return file.read()

    @cached_property
    def sample(self) -> dict[str, list[Any]]:
        unsuspected = (
            replace(sheet, left_out={**sheet.left_out, **{s.row[0]: "" for s in sheet.suspects}})
            for sheet in self._sheets
        )
        return _by_column(islice(self._rows(unsuspected, self.columns), SAMPLE_ROWS), self.columns)

    @property
    def left_out(self) -> list[Row]:
        rows = (row for sheet in self._kept if sheet.left_out for row in self._shown(sheet))
        return [row for row in rows if row.reason]

    def preview(self, start: int = 0, count: int = 100) -> list[Row]:
        rows = (row for sheet in self._kept for row in self._shown(sheet))
        return list(islice(rows, start, start + count))

    def row_key(self, row: Row) -> str:
        return f"{row.file}:{row.number}" if self._sheets[1:] else str(row.number)

    def remarks(self) -> list[str]:
        sentences = []
        for sheet in self._kept:
            for reason in dict.fromkeys(sheet.left_out.values()):
                rows = [str(row) for row, why in sorted(sheet.left_out.items()) if why == reason]
                subject, verb = ("Rows", "were") if rows[1:] else ("Row", "was")
                why = f"{reason[2:]}s" if rows[1:] and reason in ("a total", "a note") else reason
                sentences.append(
                    f"{subject} {listed(rows)} of {sheet.name} {verb} left out as {why}."
                )
            sentences += sheet.remarks
        if len(sentences) > _MOST_REMARKS and self._sheets[1:]:
            sentences = [sentences[0], "Such things were found in other files too."]
        return [*super().remarks(), *sentences]

    def frame(self) -> LazyFrame[Any]:
        import narwhals as nw

        self._settle(())
        if not self.large:  # A damaged row is named here, and would not be in a later query.
            deque(self._rows(self._kept, []), maxlen=0)
        frame: LazyFrame[Any] = nw.from_native(self._engine())
        return frame

    def find(self, column: str, cell: Any) -> str:
        rows = zip(self._rows(self._kept, [column]), self._places()(), strict=True)
        places = (f"row {number} of {file}" for cells, (file, number) in rows if cells == [cell])
        return next(places, f"column {column!r} of {self.name}")

    def count(self, limit: int) -> int:
        if not self.large:
            return sum(1 for _ in islice(self._rows(self._kept, []), limit))
        [count] = self._compute(self._engine().limit(limit).count("*")).values()
        return int(count[0])

    @cached_property
    def _sheets(self) -> Sequence[Sheet]:
        sheets = self._load()
        check_same_columns({sheet.name: sheet.header.names for sheet in sheets})
        self.sheets = list(sheets[0].titles)
        self.questions += [question for sheet in sheets for question in sheet.questions][:1]
        return sheets

    @cached_property
    def _kept(self) -> list[Sheet]:
        """The sheets without the suspects that `_settle` last found to hold no data."""
        return list(self._sheets)

    def _settle(self, columns: Sequence[str]) -> None:
        if not any(sheet.suspects for sheet in self._sheets):
            return
        used, numeric = self._use(columns)
        kept, doubts = [], []
        for sheet in self._sheets:
            use = Use(set(_positions(sheet, used)), set(_positions(sheet, numeric)))
            judged = [(each.row, each.reason, each.verdict(use)) for each in sheet.suspects]
            out = {row[0]: why for row, why, verdict in judged if verdict == "out"}
            kept.append(replace(sheet, left_out={**out, **sheet.left_out}))
            doubts += [Row(sheet.name, *row, why) for row, why, each in judged if each == "ask"]
        if kept != self._kept:
            self._kept, self._relation = kept, None
        if doubts:
            raise self._data_or_not(doubts)

    def _use(self, columns: Sequence[str]) -> tuple[list[str], list[str]]:
        """Return the columns that hold observations, and those of them that take no words."""

        def takes_words(column: str) -> bool:
            if column in self.roles:
                return self.roles[column].plausible(["a few words"])
            return any(cell[0].isalpha() for cell in self.sample[column] if cell)

        used = [*self.roles, *columns] or self.columns
        used = [each for each in used if each not in self.roles or self.roles[each].option != "by"]
        return used, [each for each in used if not takes_words(each)]

    def _data_or_not(self, rows: list[Row]) -> Question:
        first, choices = rows[0], list[Choice]()
        text = f"Row {first.number} of {first.file} may be {first.reason}: "
        text += f"{shown(', '.join(filter(None, first.cells)))}."
        if others := [f"row {self.row_key(row)}" for row in rows[1:]]:
            text += f" So may {listed(others, most=4)}."
        for these, words in [(rows, "them all")] * bool(others) + [([first], "it")]:
            choices.append(Choice(f"Leave {words} out", self.with_rows("skip_rows", these)))
            choices.append(Choice(f"Keep {words} as data", self.with_rows("keep_rows", these)))
        return Question(f"{text} Is it data?", choices)

    def _cells(self, columns: Sequence[str]) -> dict[str, list[Any]]:
        if not self.large:
            return _by_column(self._rows(self._kept, columns), columns)
        return self._compute(self._engine().project(", ".join(map(sql_name, columns))))

    def _places(self) -> Callable[[], Iterable[tuple[str, int]]]:
        sheets = self._kept
        return lambda: ((sheet.name, number) for sheet in sheets for number, _ in sheet.body())

    def _shown(self, sheet: Sheet) -> Iterator[Row]:
        positions = _positions(sheet, self.columns)
        for number, cells in sheet.records():
            if number > sheet.header.above and any(cells):
                own = [cells[at] if at < len(cells) else "" for at in positions]
                yield Row(sheet.name, number, own, sheet.left_out.get(number))

    def _rows(self, sheets: Iterable[Sheet], columns: Sequence[str]) -> Iterator[list[str]]:
        for sheet in sheets:
            positions, width = _positions(sheet, columns), len(sheet.header.names)
            for _, cells in sheet.body():
                if len(cells) > width:
                    raise self._long_rows(sheet, width)
                yield [cells[at] for at in positions]

    def _long_rows(self, sheet: Sheet, width: int) -> Question:
        rows = [Row(sheet.name, *row) for row in sheet.body() if len(row[1]) > width]
        label = f"Leave out the {len(rows):,} such rows" if rows[1:] else "Leave out that row"
        choices = [Choice(label, self.with_rows("skip_rows", rows))]
        if width == 1 and "separator" not in self.options:
            choices.insert(0, Choice("Each cell is one more value", {"separator": "list"}))
        text = f"Row {rows[0].number} of {sheet.name} has more cells than the header has names"
        return Question(f"{text}: {shown(', '.join(rows[0].cells))}.", choices)

    def _compute(self, relation: DuckDBPyRelation) -> dict[str, list[Any]]:
        try:
            with reading_errors(self.name):
                return {name: list(cells.tolist()) for name, cells in relation.fetchnumpy().items()}
        except engine.EngineError:
            # DuckDB does not say which row is damaged, so Python reads on to it.
            deque(self._rows(self._kept, []), maxlen=0)
            raise

    def _engine(self) -> DuckDBPyRelation:
        if self._relation is not None:
            return self._relation
        connection, parts = engine.connect(self.scratch), list[str]()
        scans = [(None if each.left_out else each.scan(), each) for each in self._kept]
        with reading_errors(self.name):
            for query, alike in groupby(scans, lambda each: each[0] and each[0][0]):
                if query:
                    paths = sql_paths(scan[1] for scan, _ in alike if scan)
                    parts.append(query.replace(FILES, paths))
                else:
                    sheets = (sheet for _, sheet in alike)
                    parts.append(self._copy(sheets, connection, f"cells{len(parts)}"))
            names = ", ".join(map(sql_name, self.columns))
            selections = (f"SELECT {names} FROM ({part})" for part in parts)
            self._relation = connection.sql(" UNION ALL ".join(selections))
        return self._relation

    def _copy(self, sheets: Iterable[Sheet], connection: DuckDBPyConnection, table: str) -> str:
        """Put the rows of `sheets` in a new table, and return the query for it."""
        copy = self.scratch.path()
        try:
            with copy.open("w", encoding="utf-8", errors="replace", newline="") as file:
                csv.writer(file).writerows(self._rows(sheets, self.columns))
            options = engine.csv_options(self.columns, ",", r"\r\n")
            connection.execute(
                f"CREATE TEMP TABLE {table} AS FROM read_csv({sql_paths([copy])}, {options})"
            )
        finally:
            copy.unlink(missing_ok=True)
        return f"FROM {table}"


def reshaped(source: Source) -> Source:
    """Fill down the columns that the options name, and stack the blocks that stand side by side.

    A column is in a block if its name recurs once for each. The others belong to every block.
    """
    count, rows = source.options.get("side_by_side") or 1, source.fetch(*source.columns)
    for name in map(source.column, source.options.get("fill_down", [])):
        rows[name][:] = accumulate(rows[name], lambda above, cell: above if cell is None else cell)
    kin = {name: [at for at in source.columns if stem(at) == stem(name)] for name in source.columns}
    own = [name for name, others in kin.items() if len(others) == count and name == others[0]]
    if count > 1 and not own:
        raise InputError(f"No name recurs {count} times among the columns of {source.name}.")
    names = [name for name in source.columns if name in own or len(kin[name]) != count]
    records = []
    for block in range(count):
        cells = {name: rows[kin[name][block] if name in own else name] for name in names}
        for at, number in enumerate(rows.numbers):
            if count == 1 or any(cells[name][at] is not None for name in own):
                records.append((number, [as_text(cells[name][at]) for name in names]))
    header, remarks = Header(names, 0), source.remarks()
    sheet = Sheet(source.name, header, lambda: records, remarks=remarks, questions=source.questions)
    return RecordSource(lambda: [sheet], source.name, source.options, Scratch())


def _positions(sheet: Sheet, columns: Sequence[str]) -> list[int]:
    places = {name.casefold(): at for at, name in enumerate(sheet.header.names)}
    return [places[column.casefold()] for column in columns]


def _by_column(rows: Iterable[list[str]], columns: Sequence[str]) -> dict[str, list[Any]]:
    cells = [cell or None for row in rows for cell in row]
    return {name: cells[at :: len(columns)] for at, name in enumerate(columns)}
