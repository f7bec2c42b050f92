"""Each group's place along a column of numbers or dates."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._common.arrays import Floats
from headcount._common.errors import InputError
from headcount._inference.groups import Trend

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?")


def read_trend(name: str, extent: Sequence[NDArray[Any]]) -> Trend:
    """Place each group midway between its values in `extent`, which come from the column `name`."""
    filled = ~np.concatenate([np.ma.getmaskarray(cells) for cells in extent])
    values = np.concatenate([np.ma.compressed(cells) for cells in extent])
    if not len(values):
        raise InputError(f"Column {name!r} is blank, so it gives no trend. Choose another.")
    if values.dtype.kind in "OU":
        distinct, places = np.unique(values, return_inverse=True)
        values = _from_text(distinct.tolist(), name)[places]
    positions = np.full(len(filled), np.nan)
    positions[filled] = _as_numbers(values)
    if np.isinf(positions).any():
        raise InputError(f"Column {name!r} holds an infinite value, which has no place. Remove it.")
    return Trend(name, positions.reshape(len(extent), -1).mean(axis=0), values.dtype.kind == "M")


def _from_text(cells: list[str], name: str) -> NDArray[Any]:
    if all(map(_NUMBER.fullmatch, cells)):
        return np.array(cells, dtype=np.float64)
    return np.array(cells, dtype="datetime64[us]")


def _as_numbers(values: NDArray[Any]) -> Floats:
    if values.dtype.kind == "M":
        return np.asarray((values - np.datetime64("1970-01-01")) / np.timedelta64(1, "D"))
    return values.astype(np.float64)
