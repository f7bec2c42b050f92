"""Each group's place along a column of numbers or dates."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats
from headcount._core.errors import InputError
from headcount._groups.model.table import Trend
from headcount._groups.reader.grouped import GroupedTable
from headcount._groups.reader.opening import GROUP
from headcount._tables.cells import is_blank
from headcount._tables.dates import read_dates
from headcount._tables.messages import shown

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?")


def read_trend(table: GroupedTable, day_first: bool | None) -> Trend:
    """Place each group midway between its values in the trend's column, or else by its series."""
    name = table.along or GROUP
    extent = table.extent or [table.series if table.months is None else table.months]
    filled = ~np.concatenate([np.ma.getmaskarray(cells) for cells in extent])
    values = np.concatenate([np.ma.compressed(cells) for cells in extent])
    if values.dtype.kind in "OU":
        distinct, places = np.unique(values, return_inverse=True)
        values = _from_text(distinct.tolist(), name, day_first)[places]
    positions = np.full(len(filled), np.nan)
    positions[filled] = _as_numbers(values)
    if np.isnan(positions).all():
        raise InputError(f"Column {name!r} is blank, so it gives no trend. Choose another.")
    if np.isinf(positions).any():
        raise InputError(f"Column {name!r} holds an infinite value, which has no place. Remove it.")
    ends = positions.reshape(len(extent), -1)
    middle = (np.fmin.reduce(ends) + np.fmax.reduce(ends)) / 2
    return Trend(name, middle, values.dtype.kind == "M")


def _from_text(cells: list[str], name: str, day_first: bool | None) -> NDArray[Any]:
    if all(is_blank(cell) or _NUMBER.fullmatch(cell) for cell in cells):
        return np.array([np.nan if is_blank(cell) else float(cell) for cell in cells])
    place = f"in the trend column {name!r}"
    dates = read_dates(cells, day_first=day_first, skip_unreadable=True, place=lambda _: place)
    for cell, unread in zip(cells, np.isnat(dates), strict=True):
        if unread and not is_blank(cell):
            raise InputError(
                f"{shown(cell)} ({place}) is no number, and no date with a year. Write a trend "
                "as 1, 2, 3, or like 2024-03 or Mar 2024."
            )
    return dates


def _as_numbers(values: NDArray[Any]) -> Floats:
    if values.dtype.kind == "M":
        return np.asarray((values - np.datetime64("1970-01-01")) / np.timedelta64(1, "D"))
    return values.astype(np.float64)
