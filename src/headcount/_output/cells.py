"""The cells of a table as text, for the terminal and the report alike."""

import datetime
from typing import Any, NamedTuple

import numpy as np

from headcount._core.results import Table
from headcount._core.wording import number


class Excerpt(NamedTuple):
    """As much of a table as a person can read."""

    names: list[str]
    rows: list[tuple[str, ...]]
    numeric: list[bool]
    note: str
    """What was left out, if anything."""


def excerpt(table: Table, most: int) -> Excerpt:
    """Return at most the first `most` rows, without the columns that are empty in all of them."""
    cells = {name: column[:most].tolist() for name, column in table.columns.items()}
    cells = {name: each for name, each in cells.items() if set(each) - {None, ""} or not each}
    # Whatever stands before the first figure names the row: a year or an id, not an amount.
    figures = [name in _FIGURES for name in cells]
    labels = figures.index(True) if any(figures) else 0
    columns = [
        [str(cell) if position < labels and isinstance(cell, int) else _text(cell) for cell in each]
        for position, each in enumerate(cells.values())
    ]
    numeric = [
        position >= labels and any(isinstance(cell, int | float) for cell in each)
        for position, each in enumerate(cells.values())
    ]
    note = (
        f"These are the first {most:,} of {len(table):,} rows. "
        "--output FILE, or .write(FILE) in Python, saves them all."
    )
    rows = list(zip(*columns, strict=True))
    return Excerpt(list(cells), rows, numeric, note if len(table) > most else "")


_FIGURES = frozenset({"seen", "successes", "median"})


def _text(cell: Any) -> str:
    if cell is None:
        return ""
    if isinstance(cell, bool | np.bool_):
        return "yes" if cell else "no"
    if isinstance(cell, int | float):
        return number(cell)
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return cell.date().isoformat()
    return str(cell)
