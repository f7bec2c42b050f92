"""Rows in this process's memory, reduced by NumPy. No engine has to start for a small file."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Ints
from headcount._serials.reader.frames import ENGINE_LIMIT
from headcount._serials.reader.notation import MASKED, UNREAD, UNREADABLE, Notation, Readings
from headcount._tables.cells import UnreadableError, unreadable

Arrays = dict[str, NDArray[Any]]
Locate = Callable[[int], tuple[object, str]]

_TOO_LARGE = UnreadableError(
    "is too large for a table, where serials stay below 9e18. "
    "Pick out the part that counts with a pattern."
)


def read_cells(
    notation: Notation, cells: list[Any], rows: list[int] | None, locate: Locate, skip: bool
) -> tuple[Readings, list[int]]:
    """Read `cells`, which stand for so many `rows`, and return the greatest that each could be."""
    read = notation.read(cells, rows)
    greatest = [read.greatest.get(at, least) for at, least in enumerate(read.serials)]
    faults = read.faults | {at: _TOO_LARGE for at, n in enumerate(greatest) if n >= ENGINE_LIMIT}
    if faults and not skip:
        raise unreadable(*locate(min(faults)), faults[min(faults)])
    for at in faults:
        read.labels[at], read.serials[at], greatest[at] = "", UNREADABLE, UNREADABLE
    return read, greatest


class MemoryRows:
    """The same columns and methods as `EngineRows`, on arrays in which None is a blank."""

    def __init__(self, columns: Arrays, keys: Sequence[str], locate: Locate) -> None:
        self._columns, self._keys, self._locate = columns, keys, locate

    def summarise(self, step: int) -> Arrays:
        names = [*self._keys, *{"along"} & self._columns.keys()]
        values, codes = zip(*(_coded(self._columns[name]) for name in names), strict=True)
        count = len(self._keys)
        ordered = _sorted([*codes[:count], self._columns["serial"] - UNREAD, *codes[count:]])
        self._serials = serials = ordered[count] + UNREAD
        marker = np.minimum(serials, 0)
        changes = [np.diff(each, prepend=UNREAD) != 0 for each in (*ordered[:count], marker)]
        self._starts = starts = np.flatnonzero(np.logical_or.reduce(changes))
        gaps = np.diff(serials, prepend=0)
        gaps[starts] = 0
        rows = np.diff(starts, append=len(serials))
        found = {key: values[at][ordered[at][starts]] for at, key in enumerate(self._keys)} | {
            "marker": marker[starts],
            "rows": rows,
            "lowest": serials[starts],
            "highest": serials[starts + rows - 1],
            "gaps": np.add.reduceat(gaps > 0, starts),
            "widest": np.maximum.reduceat(gaps, starts),
            "log_gaps": np.add.reduceat(np.log(np.maximum(gaps, 1)), starts),
        }
        if step > 1:
            found["off_step"] = np.maximum.reduceat(gaps % step, starts)
        if "along" in names:
            filled = np.where(np.ma.getmaskarray(values[-1])[ordered[-1]], -1, ordered[-1])
            found["least"] = values[-1][np.minimum.reduceat(ordered[-1], starts)]
            found["most"] = values[-1][np.maximum.reduceat(filled, starts)]
        return found

    def serials(self, summaries: Arrays, places: Ints) -> list[Ints]:
        counts = summaries["rows"][places] * (summaries["marker"][places] == 0)
        return [
            self._serials[at : at + n] for at, n in zip(self._starts[places], counts, strict=True)
        ]

    def masked(self) -> Ints:
        rows = self._columns["serial"] == MASKED
        keys = [_coded(self._columns[key][rows])[1] for key in self._keys]
        ends = [self._columns[end][rows] for end in ("least", "greatest")]
        return np.column_stack(_sorted([*keys, *ends])[-2:])

    def respell(self, key: str, spellings: Mapping[str, str], blank: str | None) -> None:
        cells = [spellings.get(cell, cell) or blank for cell in self._columns[key]]
        self._columns[key] = np.array(cells, dtype=object)

    def drop_series(self, labels: Collection[str]) -> None:
        rows = self._in_series(labels)
        self._columns["series"][rows], self._columns["serial"][rows] = "", UNREADABLE

    def locate_series(self, label: str) -> tuple[object, str]:
        return self._locate(int(self._in_series([label])[0]))

    def _in_series(self, labels: Collection[str]) -> Ints:
        named = np.array([each in labels for each in self._columns["series"]])
        return np.flatnonzero(named & (self._columns["serial"] >= MASKED))


def _coded(cells: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    """Return values in rising order, with a blank masked and last, and each cell's place there."""
    if cells.dtype == object:
        values = sorted(set(cells) - {None})
        places = {value: at for at, value in enumerate([*values, None])}
        padded: NDArray[Any] = np.ma.array(
            [*values, ""], object, mask=[False] * len(values) + [True]
        )
        codes = np.fromiter(map(places.__getitem__, cells), np.int64, len(cells))
        return padded if codes.max() == len(values) else np.ma.getdata(padded), codes
    least, most = int(cells.min()), int(cells.max())
    if most - least < len(cells):  # Such whole numbers need no sorting.
        return least + np.arange(most - least + 1), cells.astype(np.int64) - least
    return np.unique(cells, return_inverse=True)


def _sorted(columns: list[Ints]) -> Sequence[Ints]:
    """Sort rows of natural numbers. Packed into one number each, they sort ten times as fast."""
    sizes = [int(each.max()) + 1 for each in columns]
    if math.prod(sizes) < 2**63:
        return np.unravel_index(np.sort(np.ravel_multi_index(columns, sizes)), sizes)
    order = np.lexsort(columns[::-1])
    return [each[order] for each in columns]
