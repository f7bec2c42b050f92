"""The array types in use, and conversions between them and what users pass and get."""

import reprlib
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from headcount._core.errors import InputError

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

Function = Callable[[Any], ArrayLike]
"""A user's function of an array, or of one number."""


class Column(Protocol):
    """A NumPy array, or a pandas or Polars series."""

    def __array__(self) -> NDArray[Any]: ...
    def __len__(self) -> int: ...


class Frame(Protocol):
    """A pandas, Polars, PyArrow, DuckDB or Spark table."""

    @property
    def columns(self) -> object: ...


Scalar: TypeAlias = float | np.integer[Any] | np.floating[Any]
Numbers: TypeAlias = Sequence[Scalar] | Sequence[Sequence[Scalar]] | Column

TableLike: TypeAlias = (
    str
    | PathLike[str]
    | Sequence[str | PathLike[str]]
    | Mapping[str, Sequence[object] | Column]
    | Frame
)
"""One or more paths or globs, a mapping from names to columns, or a data frame."""


def unwrap(array: ArrayLike) -> Any:
    """Return an array without dimensions as a Python number, and any other as it is."""
    array = np.asarray(array)
    return array if array.ndim else array.item()


def numbers(values: object, name: str) -> Floats:
    """Return `values` as an array of floats, none of them NaN."""
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError, OverflowError):
        array = np.array(np.nan)
    if np.isnan(array).any():
        raise InputError(f"{name} is {reprlib.repr(values)}. Give numbers, with none missing.")
    return array


def exact_numbers(values: object, name: str) -> NDArray[Any]:
    """Check `values` as `numbers` does, but leave integers as they are: floats round long ones."""
    floats, exact = numbers(values, name), np.asarray(values)
    return exact if exact.dtype.kind in "iuO" else floats


def systematic_sample(ordered: Ints, size: int) -> Ints:
    """Return `size` entries at even intervals, or all of them if there are no more."""
    size = min(len(ordered), size)
    return ordered[(2 * np.arange(size) + 1) * len(ordered) // (2 * size)]


def apply(function: Function, values: NDArray[Any]) -> Floats:
    """Call a user's function on a flat array, one value at a time if it only takes numbers."""
    if values.shape == (1,):  # `math` would take it for a number, with a warning from NumPy.
        return apply(function, values.repeat(2))[:1]
    with np.errstate(all="ignore"):
        try:
            return np.broadcast_to(np.asarray(function(values), dtype=float), values.shape)
        except (TypeError, ValueError):
            return np.array([function(value) for value in values], dtype=float)
