"""What every source of rows offers."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from headcount._core.errors import InputError
from headcount._core.wording import listed
from headcount._tables.labels import label_key
from headcount._tables.messages import names_listed
from headcount._tables.sources.engine import count_rows

if TYPE_CHECKING:
    from narwhals import LazyFrame

# Rows that are looked at to find the header and to judge what a column holds.
SAMPLE_ROWS = 200
# Rows that are brought into Python, at some hundred bytes each. A frame has no such limit.
MAX_FETCHED_ROWS = 5_000_000


def name_key(name: str) -> str:
    """Return what is left of a column's name without case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", label_key(name)) or name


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
    large: bool
    """Whether there may be so many rows that an engine should do the work."""
    left_out: Sequence[str] = ()
    """A sentence for each kind of row, such as a total, that was found to hold no data."""

    @cached_property
    def chosen(self) -> dict[str, str]:
        """The columns that were found without being named, under what they hold."""
        return {}

    def remarks(self) -> list[str]:
        """Say, for the answer, which columns were chosen and which rows were left out."""
        uses = [f"the {what} are in column {name!r}" for what, name in self.chosen.items()]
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
    def _fetch(self, columns: Sequence[str]) -> Rows: ...

    @abstractmethod
    def find(self, column: str, cell: Any) -> str:
        """Say where `column` first holds `cell`."""

    def fetch(self, *columns: str) -> Rows:
        """Bring `columns` into Python."""
        self.check_size(MAX_FETCHED_ROWS)
        return self._fetch(list(dict.fromkeys(columns)))

    def check_size(self, limit: int) -> None:
        """Refuse more rows than `limit`, without reading beyond it."""
        if self.large and count_rows(self.frame().head(limit + 1)) > limit:
            raise InputError(
                f"There are more than {limit:,} rows in {self.name}, the limit for this job. Take "
                "a random sample of them. Estimates by group (--by) have no limit."
            )

    def column(self, name: str) -> str:
        """Return the column that `name` means, whatever its case and punctuation."""
        if name in self.columns:
            return name
        matches = [column for column in self.columns if name_key(column) == name_key(str(name))]
        if len(matches) == 1:
            return matches[0]
        problem = "several columns like" if matches else "no column"
        choices = names_listed(matches or self.columns)
        raise InputError(f"{self.name} has {problem} {name!r}. Choose from: {choices}.")
