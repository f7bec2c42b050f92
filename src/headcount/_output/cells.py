"""The cells of a table as text, for the terminal and the report alike."""

import datetime
import math
import re
from typing import Any, NamedTuple

import numpy as np

from headcount._core.results import Table
from headcount._core.rounding import Rounding
from headcount._core.spelling import spelled
from headcount._core.wording import number, percent

_FIGURES = frozenset({"draws", "seen", "successes", "probability", "median"})
_CHANCES = "probability", "novelty"
_WRAPPED_WIDTH = 16
_PERCENTAGE = re.compile(r"[-+]?[\d.,]+%")


class Excerpt(NamedTuple):
    """As much of a table as a person can read."""

    names: list[str]
    rows: list[tuple[str, ...]]
    numeric: list[bool]
    note: str
    """What was left out, if anything."""

    @property
    def characters(self) -> int:
        """The width in which every figure fits on one line, and other text on a few."""
        longest = (max(map(len, cells)) for cells in zip(self.names, *self.rows, strict=True))
        return sum(
            2 + (length if numeric else min(length, _WRAPPED_WIDTH))
            for length, numeric in zip(longest, self.numeric, strict=True)
        )


def excerpt(table: Table, most: int) -> Excerpt:
    """Return at most the first `most` rows, rounded, without the columns that are empty in all."""
    cells = {name: column[:most].tolist() for name, column in table.columns.items()}
    # Whatever stands before the first figure names the row: a year or an id, not an amount.
    figures = [name in _FIGURES for name in cells]
    labels = list(cells)[: figures.index(True)] if any(figures) else []
    rows = [
        _row(dict(zip(cells, row, strict=True)), labels, table.least_count(index))
        for index, row in enumerate(zip(*cells.values(), strict=True))
    ]
    names = [name for name in cells if any(row[name] for row in rows) or not rows]
    numeric = [name not in labels and any(map(_is_figure, cells[name])) for name in names]
    saving = spelled(python=".write(path)", command="--output FILE")
    note = f"These are the first {most:,} of {len(table):,} rows. {saving} saves them all."
    shown = [tuple(row[name] for name in names) for row in rows]
    return Excerpt(names, shown, numeric, note if len(table) > most else "")


def in_full(table: Table) -> Excerpt:
    """Return every row and column, with whole numbers as they are and others to six digits."""
    columns = [column.tolist() for column in table.columns.values()]
    rows = [
        tuple(f"{cell:.6g}" if isinstance(cell, float) else _label(cell) for cell in row)
        for row in zip(*columns, strict=True)
    ]
    return Excerpt(list(table.columns), rows, [any(map(_is_figure, each)) for each in columns], "")


def _label(cell: object) -> str:
    return str(cell) if type(cell) is int else _text(cell)


def _row(cells: dict[str, Any], labels: list[str], least: int) -> dict[str, str]:
    row = {name: (_label if name in labels else _text)(cell) for name, cell in cells.items()}
    numbers = {name: cell for name, cell in cells.items() if isinstance(cell, int | float)}
    whole = isinstance(numbers.get("median"), int)
    if whole and 100 <= numbers.get("mean", 0) < 1000:
        numbers["mean"] = round(numbers["mean"])
    limits = [least, numbers.get("seen", 0), numbers.get("highest", 0)] if whole else [1]
    # An estimate is rounded together with the ends of its interval.
    others = [(name, f"{name}_low", f"{name}_high") for name in numbers]
    for names in [("median", "low", "high", "mean"), *others]:
        if numbers.keys() >= set(names[:3]):
            median, low, high = (numbers[name] for name in names[:3])
            write = Rounding(median, low, high, limits)
            row |= {name: write.in_digits(numbers[name]) for name in names if name in numbers}
    row |= {name: percent(numbers[name]) for name in _CHANCES if name in numbers}
    if numbers.get("mean") == math.inf:
        row["mean"] = ""
    return row


def _is_figure(cell: object) -> bool:
    return isinstance(cell, int | float) or bool(_PERCENTAGE.fullmatch(str(cell)))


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
