"""A table behind one interface, whatever it came from."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress, islice, repeat
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self, TypeVar

from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._core.wording import listed
from headcount._tables.cells import as_text
from headcount._tables.messages import names_listed, shown
from headcount._tables.names import check_same_columns, find_column, name_key
from headcount._tables.scratch import Scratch
from headcount._tables.sources import engine

if TYPE_CHECKING:
    from narwhals import LazyFrame

    from headcount._tables.options import ReadOptions
    from headcount._tables.roles import Role
    from headcount._tables.sources.files import File
    from headcount._tables.sources.sheets import Sheet

# From this size, the cells of files are worth handing to an engine, which takes time to start.
LARGE_BYTES = 1 << 20
_MOST_TEXT_BYTES = 20 << 20
_MOST_REMARKS = 4
# Rows that are looked at to find the header and to judge what a column holds.
SAMPLE_ROWS = 200
# Rows that are brought into Python, at some hundred bytes each. A frame has no such limit.
MAX_FETCHED_ROWS = 5_000_000

Result = TypeVar("Result")


class Row(NamedTuple):
    """A row as the user sees it, and the `reason` why it is left out, if it is."""

    file: str
    number: int
    cells: list[str]
    reason: str | None = None


class Rows:
    """Some columns of a source, as lists with None for an empty cell.

    Rows in which all of these columns are empty are left out, and counted in `blank`.
    """

    def __init__(
        self,
        columns: Mapping[str, list[Any]],
        places: Callable[[], Iterable[tuple[str, int]]],
        source: Source,
    ) -> None:
        self.columns, self.blank, self.source, self._all_places = columns, 0, source, places
        self._kept: Iterable[bool] = repeat(True)
        if all(None in cells for cells in columns.values()):
            empty = (None,) * len(columns)
            self._kept = kept = [row != empty for row in zip(*columns.values(), strict=True)]
            self.columns = {name: list(compress(cells, kept)) for name, cells in columns.items()}
            self.blank = kept.count(False)

    def __getitem__(self, column: str) -> list[Any]:
        return self.columns[column]

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    @property
    def numbers(self) -> list[int]:
        """Each row's number in its file."""
        return [number for _, number in self._places]

    def place(self, index: int) -> str:
        """Say where the row with this index stands."""
        file, number = self._places[index]
        return f"row {number} of {file}"

    def subset(self, indices: Sequence[int]) -> Rows:
        """Return the rows with these indices."""
        columns = {name: [cells[at] for at in indices] for name, cells in self.columns.items()}
        return Rows(columns, lambda: (self._places[at] for at in indices), self.source)

    def skipping(self, indices: Iterable[int]) -> dict[str, list[str]]:
        """Return the options that leave out the rows with these indices."""
        return self.source.with_rows("skip_rows", (Row(*self._places[at], []) for at in indices))

    def ask_about(self, indices: Iterable[int], reason: str) -> None:
        """Ask whether the rows with these indices are data, unless the user has said so."""
        source, columns = self.source, self.columns
        names = [name for name in source.columns if name in columns]
        cells = {at: [as_text(columns[name][at]) for name in names] for at in indices}
        rows = [Row(*self._places[at], own, reason) for at, own in cells.items()]
        kept = source.options.get("keep_rows", [])
        if rows := [row for row in rows if source.row_key(row) not in kept]:
            raise source.data_or_not(rows)

    @cached_property
    def _places(self) -> list[tuple[str, int]]:
        return list(compress(self._all_places(), self._kept))


class Source:
    """Sheets with the same columns, to be fetched into Python or queried where they live.

    Every cell is text, stripped of spaces. The sheets are loaded on first use, since the `text` of
    their `files` may be no table. Working copies last until the source is collected, or to the end
    of a ``with`` block.

    Attributes
    ----------
    large
        Whether there may be so many rows that an engine should do the work.
    options
        What the user said about reading it.
    roles, guessed
        The role of each column in use, and those that were not named, under what they hold.
    joined
        By column, each label that was read as another.
    questions
        Doubts about it that do not stand in the way of an answer.
    """

    def __init__(
        self,
        name: str,
        load: Callable[[], list[Sheet]],
        options: ReadOptions,
        scratch: Scratch | None = None,
        files: Sequence[File] = (),
    ) -> None:
        self.name, self.options, self._load, self._files = name, options, load, files
        self._scratch = scratch or Scratch()
        self._frame: LazyFrame[Any] | None = None
        self.large = bool(files) and sum(file.size for file in files) >= LARGE_BYTES
        self.roles: dict[str, Role] = {}
        self.guessed: dict[str, list[str]] = {}
        self.joined: dict[str, dict[str, str]] = {}
        self.questions: list[Question] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._scratch.close()

    @property
    def columns(self) -> list[str]:
        return self._sheets[0].header.names

    @property
    def sheets(self) -> Sequence[str]:
        """The title of the workbook's sheet that was read, and then those of the others."""
        return self._sheets[0].titles

    @property
    def text(self) -> str | None:
        """All of the first file, if it is text and not huge, for formats that are no tables."""
        for file in self._files[:1]:
            if not file.is_workbook and file.size <= _MOST_TEXT_BYTES:
                return file.path.read_text("utf-8-sig")
        return None

    @cached_property
    def sample(self) -> dict[str, list[Any]]:
        """The first rows, by column, without any that may be totals or notes."""
        sheets = (sheet.without(sheet.suspects) for sheet in self._sheets)
        return _by_column(islice(self._rows(sheets, self.columns), SAMPLE_ROWS), self.columns)

    @property
    def left_out(self) -> list[Row]:
        """The rows that hold no data for the columns that were last read."""
        sheets = (sheet for sheet in self._sheets if sheet.left_out)
        return [row for sheet in sheets for row in sheet.shown(self.columns) if row.reason]

    def preview(self, start: int = 0, count: int = 100) -> list[Row]:
        """Return some of the filled rows below the header, with any that are left out."""
        rows = (row for sheet in self._sheets for row in sheet.shown(self.columns))
        return list(islice(rows, start, start + count))

    def column(self, name: str) -> str:
        """Return the column that `name` means, whatever its case and punctuation."""
        return find_column(name, self.columns, self.name)

    def row_key(self, row: Row) -> str:
        """Return what stands for a row in `skip_rows` and `keep_rows`."""
        return f"{row.file}:{row.number}" if self._sheets[1:] else str(row.number)

    def with_rows(
        self, option: Literal["skip_rows", "keep_rows"], rows: Iterable[Row]
    ) -> dict[str, list[str]]:
        """Return the option with `rows` added to it."""
        return {option: [*self.options.get(option, []), *map(self.row_key, rows)]}

    def remarks(self) -> list[str]:
        """Say, for the answer, which columns were chosen and which rows were left out."""
        sentences = [sentence for sheet in self._sheets for sentence in sheet.account()]
        if len(sentences) > _MOST_REMARKS and self._sheets[1:]:
            sentences = [sentences[0], "Such things were found in other files too."]
        # That the serials are in the column serial goes without saying.
        uses = [
            f"the {what} are in column{'s' * bool(names[1:])} {names_listed(names)}"
            for what, names in self.guessed.items()
            if self.columns[1:] and (names[1:] or not what.startswith(name_key(names[0]).ljust(4)))
        ]
        return [f"T{listed(uses)[1:]}.", *sentences] if uses else sentences

    def fetch(self, *columns: str) -> Rows:
        """Bring `columns` into Python."""
        self._settle(columns)
        self.check_size(MAX_FETCHED_ROWS)
        return Rows(self._cells(list(dict.fromkeys(columns))), self._places(), self)

    def frame(self) -> LazyFrame[Any]:
        """Return all rows as a lazy frame."""
        self._settle(())
        return self._in_engine()

    def count(self, limit: int) -> int:
        """Count the rows, up to `limit`."""
        if self.large:
            return self._computed(engine.count_rows, self._in_engine().head(limit))
        return sum(1 for _ in islice(self._rows(self._sheets, []), limit))

    def check_size(self, limit: int) -> None:
        """Refuse more rows than `limit`, without reading beyond it."""
        if self.large and self.count(limit + 1) > limit:
            raise InputError(
                f"There are more than {limit:,} rows in {self.name}, the limit for this job. Take "
                "a random sample of them. Estimates by group have no limit."
            )

    def find(self, column: str, cell: Any) -> str:
        """Say where `column` first holds `cell`."""
        rows = zip(self._rows(self._sheets, [column]), self._places()(), strict=True)
        places = (f"row {number} of {file}" for cells, (file, number) in rows if cells == [cell])
        return next(places, f"column {column!r} of {self.name}")

    @cached_property
    def _sheets(self) -> list[Sheet]:
        sheets = self._load()
        check_same_columns({sheet.name: sheet.header.names for sheet in sheets})
        self.questions += [question for sheet in sheets for question in sheet.questions][:1]
        return sheets

    def _settle(self, columns: Sequence[str]) -> None:
        """Decide which suspects are data, given that `columns` and those with roles are used."""
        if not any(sheet.suspects for sheet in self._sheets):
            return
        groups = [name for name, role in self.roles.items() if role.option == "by"]
        used = [name for name in [*self.roles, *columns] or self.columns if name not in groups]
        numeric = [name for name in used if not self._takes_words(name)]
        sheets, doubts = [], list[Row]()
        for sheet in self._sheets:
            verdicts = sheet.verdicts(used, numeric)
            sheets.append(sheet.without(verdicts["out"]))
            doubts += [Row(sheet.name, *each.row, each.reason) for each in verdicts["ask"]]
        if sheets != self._sheets:
            self._sheets, self._frame = sheets, None
        if doubts:
            raise self.data_or_not(doubts)

    def _takes_words(self, column: str) -> bool:
        if column in self.roles:
            return self.roles[column].plausible(["a few words"])
        return any(cell[0].isalpha() for cell in self.sample[column] if cell)

    def data_or_not(self, rows: list[Row]) -> Question:
        """Return the question whether to leave out rows for their reason."""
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
        if self.large:
            return self._computed(engine.to_lists, self._in_engine().select(columns))
        return _by_column(self._rows(self._sheets, columns), columns)

    def _places(self) -> Callable[[], Iterable[tuple[str, int]]]:
        """Return what yields each row's file, and its number there."""
        sheets = self._sheets
        return lambda: ((sheet.name, number) for sheet in sheets for number, _ in sheet.body())

    def _rows(self, sheets: Iterable[Sheet], columns: Sequence[str]) -> Iterator[list[str]]:
        for sheet in sheets:
            positions, width = sheet.positions(columns), len(sheet.header.names)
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

    def _computed(self, compute: Callable[[Any], Result], frame: LazyFrame[Any]) -> Result:
        try:
            return compute(frame)
        except engine.EngineError:
            # DuckDB does not say which row is damaged, so Python reads on to it.
            deque(self._rows(self._sheets, []), maxlen=0)
            raise

    def _in_engine(self) -> LazyFrame[Any]:
        """Hand DuckDB the large files that it can read as they are, and the rows of the others."""
        if self._frame is None:
            parts = [
                (self.large and not sheet.left_out and sheet.as_csv())
                or self._rows([sheet], self.columns)
                for sheet in self._sheets
            ]
            with engine.reading_errors(self.name):
                self._frame = engine.stacked(parts, self.columns, self._scratch)
        return self._frame


def _by_column(rows: Iterable[list[str]], columns: Sequence[str]) -> dict[str, list[Any]]:
    cells = [cell or None for row in rows for cell in row]
    return {name: cells[at :: len(columns)] for at, name in enumerate(columns)}
