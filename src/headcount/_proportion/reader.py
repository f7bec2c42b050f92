"""A table of successes and trials."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount._core.errors import InputError
from headcount._proportion.model.posterior import too_many
from headcount._tables.cells import whole_numbers
from headcount._tables.columns import choose_column
from headcount._tables.sources import Rows, Source
from headcount._tables.sources.base import name_key

_USUAL_NAMES = {
    "successes": re.compile("success(es)?|hits|heads|wins|conversions|positives?"),
    "trials": re.compile("trials|attempts|tries|tosses|total|n"),
}
_NUMBER = re.compile(r"[\d,. ]+")


class Trials(NamedTuple):
    """The counts of each group, and the columns that name the groups."""

    labels: dict[str, NDArray[Any]]
    successes: NDArray[Any]
    trials: NDArray[Any]


def read_trials(
    source: Source, successes: str | None, trials: str | None, by: Sequence[str]
) -> Trials:
    """Add up the rows that agree in the columns `by`. Without any, each row is a group."""
    by = [source.column(name) for name in by]
    named = [source.column(name) for name in (successes, trials) if name is not None]
    successes = _count_column(source, successes, "successes", [*by, *named])
    trials = _count_column(source, trials, "trials", [*by, *named, successes])
    if successes == trials:
        raise InputError(f"{trials!r} is named as both successes and trials. Name two columns.")
    names = by or _name_column(source, (successes, trials))
    rows = source.fetch(successes, trials, *names)
    if not len(rows):
        raise InputError(f"There are no rows in {source.name}. Check the data.")
    hits, tries = whole_numbers(rows, successes), whole_numbers(rows, trials)
    if (bad := np.flatnonzero(hits > tries)).size:
        raise InputError(too_many(hits[bad[0]], tries[bad[0]], f", in {rows.place(bad[0])}"))
    labels = {name: np.array(rows[name], dtype=object) for name in names}
    table = Trials(labels or {"row": np.array(rows.numbers)}, hits, tries)
    return _added_up(table, rows) if by else table


def _count_column(source: Source, name: str | None, what: str, exclude: Sequence[str]) -> str:
    usual = [
        column
        for column in source.columns
        if _USUAL_NAMES[what].fullmatch(name_key(column)) and column not in exclude
    ]
    if name is None and len(usual) == 1:
        return usual[0]
    return choose_column(
        source, name, what=what, option=f"--{what}", plausible=_are_numbers, exclude=exclude
    )


def _are_numbers(cells: list[Any]) -> bool:
    return all(_NUMBER.fullmatch(str(cell)) for cell in cells if cell is not None)


def _name_column(source: Source, counts: Sequence[str]) -> list[str]:
    """Return the first column that holds text or is called group, or else the only other one."""
    others = [column for column in source.columns if column not in counts]
    named = [
        column
        for column in others
        if name_key(column) == "group" or not _are_numbers(source.sample[column])
    ]
    return named[:1] or (others if len(others) == 1 else [])


def _added_up(table: Trials, rows: Rows) -> Trials:
    first_row: dict[tuple[Any, ...], int] = {}
    keys = zip(*(rows[name] for name in table.labels), strict=True)
    firsts, group = np.unique(
        [first_row.setdefault(key, row) for row, key in enumerate(keys)], return_inverse=True
    )
    sums = (np.bincount(group, counts) for counts in (table.successes, table.trials))
    return Trials({name: cells[firsts] for name, cells in table.labels.items()}, *sums)
