"""What every source of rows offers."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import compress, repeat
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

from headcount._core.errors import InputError
from headcount._core.wording import listed
from headcount._tables.labels import label_key
from headcount._tables.messages import names_listed

if TYPE_CHECKING:
    from narwhals import LazyFrame

    from headcount._core.questions import Question
    from headcount._tables.options import ReadOptions
    from headcount._tables.roles import Role
    from headcount._tables.scratch import Scratch

# Rows that are looked at to find the header and to judge what a column holds.
SAMPLE_ROWS = 200
# Rows that are brought into Python, at some hundred bytes each. A frame has no such limit.
MAX_FETCHED_ROWS = 5_000_000


def name_key(name: str) -> str:
    """Return what is left of a column's name without case, spaces and punctuation."""
    # A percentage of successes is not their count.
    return re.sub(r"[\W_]", "", label_key(name).replace("%", "percent")) or name


def stem(name: str) -> str:
    """Return what a column's name shares with those of its kind, such as serial 2 or Serial.1."""
    return name_key(name).rstrip("0123456789")


def matching_columns(name: str, columns: Sequence[str]) -> list[str]:
    """Return those of `columns` that `name` may mean."""
    if name in columns:
        return [name]
    matches = [column for column in columns if name_key(column) == name_key(str(name))]
    # The serial of {"case": {"serial": 30}} is in the column case.serial.
    return matches or [column for column in columns if column.endswith(f".{name}")]


def find_column(name: str, columns: Sequence[str], table: str) -> str:
    """Return the one of a table's `columns` that `name` means."""
    matches = matching_columns(name, columns)
    if len(matches) == 1:
        return matches[0]
    problem = "several columns like" if matches else "no column"
    choices = names_listed(matches or columns)
    raise InputError(f"{table} has {problem} {name!r}. Choose from: {choices}.")


def check_same_columns(files: Mapping[str, Sequence[str]]) -> None:
    """Refuse files whose columns differ in more than their order and case."""
    (first, names), *others = files.items()
    for file, other in others:
        if other != names and {*map(str.casefold, other)} != {*map(str.casefold, names)}:
            raise InputError(
                f"{file} has the columns {names_listed(other)}, but {first} has "
                f"{names_listed(names)}. Choose files that agree."
            )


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

    @cached_property
    def _places(self) -> list[tuple[str, int]]:
        return list(compress(self._all_places(), self._kept))


class Source(ABC):
    """A table that can be queried where it lives, or fetched into Python.

    Its working copies are removed when it is collected, or at the end of a ``with`` block.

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
    sheets
        The sheet of a workbook that was read, and then the others.
    """

    columns: list[str]
    large: bool

    def __init__(self, name: str, options: ReadOptions, scratch: Scratch) -> None:
        self.name, self.options, self.scratch = name, options, scratch
        self.roles: dict[str, Role] = {}
        self.guessed: dict[str, list[str]] = {}
        self.joined: dict[str, dict[str, str]] = {}
        self.questions: list[Question] = []
        self.sheets: list[str] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.scratch.close()

    @property
    def text(self) -> str | None:
        """All of the first file, if it is text and not huge, for formats that are no tables."""
        return None

    @property
    def left_out(self) -> list[Row]:
        """The rows that hold no data for the columns that were last read."""
        return []

    def row_key(self, row: Row) -> str:
        """Return what stands for a row in `skip_rows` and `keep_rows`."""
        return str(row.number)

    def with_rows(
        self, option: Literal["skip_rows", "keep_rows"], rows: Iterable[Row]
    ) -> dict[str, list[str]]:
        """Return the option with `rows` added to it."""
        return {option: [*self.options.get(option, []), *map(self.row_key, rows)]}

    def remarks(self) -> list[str]:
        """Say, for the answer, which columns were chosen and which rows were left out."""
        # That the serials are in the column serial goes without saying.
        uses = [
            f"the {what} are in column{'s' * bool(names[1:])} {names_listed(names)}"
            for what, names in self.guessed.items()
            if names[1:] or not what.startswith(name_key(names[0]).ljust(4))
        ]
        sentence = listed(uses) if uses and len(self.columns) > 1 else ""
        return [f"T{sentence[1:]}."] if sentence else []

    @property
    @abstractmethod
    def sample(self) -> dict[str, list[Any]]:
        """The first rows, by column, without any that may be totals or notes."""

    @abstractmethod
    def preview(self, start: int = 0, count: int = 100) -> list[Row]:
        """Return some of the filled rows below the header, with any that are left out."""

    @abstractmethod
    def frame(self) -> LazyFrame[Any]:
        """Return all rows as a lazy frame."""

    @abstractmethod
    def count(self, limit: int) -> int:
        """Count the rows, up to `limit`."""

    @abstractmethod
    def _cells(self, columns: Sequence[str]) -> dict[str, list[Any]]:
        """Return every row of these columns."""

    @abstractmethod
    def _places(self) -> Callable[[], Iterable[tuple[str, int]]]:
        """Return what yields each row's file, and its number there."""

    @abstractmethod
    def _settle(self, columns: Sequence[str]) -> None:
        """Decide which rows are data, given that `columns` and those with roles are used."""

    @abstractmethod
    def find(self, column: str, cell: Any) -> str:
        """Say where `column` first holds `cell`."""

    def fetch(self, *columns: str) -> Rows:
        """Bring `columns` into Python."""
        self._settle(columns)
        self.check_size(MAX_FETCHED_ROWS)
        return Rows(self._cells(list(dict.fromkeys(columns))), self._places(), self)

    def check_size(self, limit: int) -> None:
        """Refuse more rows than `limit`, without reading beyond it."""
        if self.large and self.count(limit + 1) > limit:
            raise InputError(
                f"There are more than {limit:,} rows in {self.name}, the limit for this job. Take "
                "a random sample of them. Estimates by group have no limit."
            )

    def column(self, name: str) -> str:
        """Return the column that `name` means, whatever its case and punctuation."""
        return find_column(name, self.columns, self.name)
