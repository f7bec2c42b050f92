"""What every source of rows offers."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import compress, repeat
from typing import TYPE_CHECKING, Any

from headcount._core.errors import InputError
from headcount._core.wording import listed
from headcount._tables.labels import label_key
from headcount._tables.messages import names_listed

if TYPE_CHECKING:
    from narwhals import LazyFrame

    from headcount._core.questions import Question
    from headcount._tables.options import ReadOptions
    from headcount._tables.roles import Role

# Rows that are looked at to find the header and to judge what a column holds.
SAMPLE_ROWS = 200
# Rows that are brought into Python, at some hundred bytes each. A frame has no such limit.
MAX_FETCHED_ROWS = 5_000_000


def name_key(name: str) -> str:
    """Return what is left of a column's name without case, spaces and punctuation."""
    # A percentage of successes is not their count.
    return re.sub(r"[\W_]", "", label_key(name).replace("%", "percent")) or name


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


class Rows:
    """Some columns of a source, as lists with None for an empty cell.

    Rows in which all of these columns are empty are left out, and counted in `blank`.
    """

    def __init__(
        self, columns: Mapping[str, list[Any]], places: Callable[[], Iterable[tuple[str, int]]]
    ) -> None:
        self.columns, self.blank, self._all_places = columns, 0, places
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
        return Rows(columns, lambda: (self._places[at] for at in indices))

    @cached_property
    def _places(self) -> list[tuple[str, int]]:
        return list(compress(self._all_places(), self._kept))


class Source(ABC):
    """A table that can be queried where it lives, or fetched into Python."""

    name: str
    columns: list[str]
    large: bool
    """Whether there may be so many rows that an engine should do the work."""
    left_out: Sequence[str] = ()
    """A sentence for each kind of row, such as a total, that was found to hold no data."""

    def __init__(self) -> None:
        self.options: ReadOptions = {}
        self.roles: dict[str, Role] = {}
        self.guessed: dict[str, list[str]] = {}
        self.chosen: dict[str, str] = {}
        self.joined: dict[str, dict[str, str]] = {}
        self.questions: list[Question] = []

    def remarks(self) -> list[str]:
        """Say, for the answer, which columns were chosen and which rows were left out."""
        uses = [
            f"the {what} are in column{'s' * bool(names[1:])} {names_listed(names)}"
            for what, names in ({k: [v] for k, v in self.chosen.items()} | self.guessed).items()
        ]
        sentence = listed(uses) if uses and len(self.columns) > 1 else ""
        return [*([f"T{sentence[1:]}."] if sentence else []), *self.left_out]

    @property
    @abstractmethod
    def sample(self) -> dict[str, list[Any]]:
        """The first rows, by column."""

    @abstractmethod
    def frame(self) -> LazyFrame[Any]:
        """Return all rows as a lazy frame."""

    @abstractmethod
    def _count(self, limit: int) -> int:
        """Count the rows, up to `limit`."""

    @abstractmethod
    def _cells(self, columns: Sequence[str]) -> dict[str, list[Any]]:
        """Return every row of these columns."""

    @abstractmethod
    def _places(self) -> Iterable[tuple[str, int]]:
        """Yield each row's file, and its number there."""

    @abstractmethod
    def find(self, column: str, cell: Any) -> str:
        """Say where `column` first holds `cell`."""

    def fetch(self, *columns: str) -> Rows:
        """Bring `columns` into Python."""
        self.check_size(MAX_FETCHED_ROWS)
        return Rows(self._cells(list(dict.fromkeys(columns))), self._places)

    def check_size(self, limit: int) -> None:
        """Refuse more rows than `limit`, without reading beyond it."""
        if self.large and self._count(limit + 1) > limit:
            raise InputError(
                f"There are more than {limit:,} rows in {self.name}, the limit for this job. Take "
                "a random sample of them. Estimates by group have no limit."
            )

    def column(self, name: str) -> str:
        """Return the column that `name` means, whatever its case and punctuation."""
        return find_column(name, self.columns, self.name)
