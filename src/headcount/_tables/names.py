"""The names of a table's columns, and which of them a user means."""

import re
from collections.abc import Mapping, Sequence

from headcount._core.errors import InputError
from headcount._tables.labels import label_key
from headcount._tables.messages import names_listed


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
