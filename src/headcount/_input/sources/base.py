"""What every source of rows offers."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from headcount._common.errors import InputError
from headcount._input.wording import listing

if TYPE_CHECKING:
    from narwhals import LazyFrame

# Rows that are looked at to find the header and to judge what a column holds.
SAMPLE_ROWS = 200
# Rows that are brought into Python, at some hundred bytes each. A frame has no such limit.
MAX_FETCHED_ROWS = 20_000_000


def name_key(name: str) -> str:
    """Return what is left of a column's name without case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", name).casefold() or name


def check_fetchable(rows: int, name: str) -> None:
    """Refuse to bring more rows into Python than the limit."""
    if rows > MAX_FETCHED_ROWS:
        raise InputError(
            f"There are more than {MAX_FETCHED_ROWS:,} rows in {name}, the limit for this job. "
            "Take a random sample of them, or use estimate_groups (--by), which has no limit."
        )


@dataclass(frozen=True)
class Rows:
    """Some columns of a source, as lists with None for a blank.

    Rows in which all of these columns are blank are left out, and counted in `blank`. For the
    others, `numbers` and `files` say where the user finds them.
    """

    columns: Mapping[str, list[Any]]
    numbers: Sequence[int]
    files: Sequence[str]
    blank: int

    def __getitem__(self, column: str) -> list[Any]:
        return self.columns[column]

    def __len__(self) -> int:
        return len(self.numbers)

    def place(self, index: int) -> str:
        """Say where the row with this index stands."""
        return f"row {self.numbers[index]} of {self.files[index]}"


class Source(ABC):
    """A table that can be queried where it lives, or fetched into Python."""

    name: str
    columns: list[str]

    @property
    @abstractmethod
    def sample(self) -> dict[str, list[Any]]:
        """The first rows, by column."""

    @abstractmethod
    def frame(self) -> LazyFrame[Any]:
        """Return all rows as a lazy frame."""

    @abstractmethod
    def fetch(self, *columns: str) -> Rows:
        """Bring `columns` into Python."""

    @abstractmethod
    def find(self, column: str, cell: Any) -> str:
        """Say where `column` first holds `cell`."""

    def column(self, name: str) -> str:
        """Return the column that `name` means, whatever its case and punctuation."""
        if name in self.columns:
            return name
        matches = [column for column in self.columns if name_key(column) == name_key(str(name))]
        if len(matches) == 1:
            return matches[0]
        problem = "several columns like" if matches else "no column"
        choices = listing([repr(column) for column in matches or self.columns])
        raise InputError(f"{self.name} has {problem} {name!r}. Choose from: {choices}.")
