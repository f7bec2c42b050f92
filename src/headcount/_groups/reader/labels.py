"""The values that name the groups, in one form whichever engine held them, and their months."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Ints
from headcount._core.errors import InputError
from headcount._serials.reader.codes import MONTH, YEAR
from headcount._tables.dates import read_dates
from headcount._tables.labels import read_labels

MOST_TYPED = 10_000
"""More labels than this are a program's ids, which are no dates and keep the engine's order."""

_PLAIN_INTEGER = re.compile("0|-?[1-9][0-9]{0,17}|[1-8][0-9]{18}")  # All fit 64 bits.


def typed(cells: NDArray[Any], *, guess: bool) -> NDArray[Any]:
    """Give labels their natural type. With `guess`, text that spells integers becomes them.

    Only plain integers are converted, so that no two labels merge and ``0704`` keeps its zero.
    """
    if cells.dtype.kind == "M":
        return cells if cells.dtype == "datetime64[D]" else cells.astype("datetime64[us]")
    filled = np.ma.compressed(cells)
    if cells.dtype.kind == "f":  # pandas makes floats of integers once a cell is blank.
        whole = bool(np.all((np.abs(filled) < 2**53) & (filled == np.floor(filled))))
    else:
        whole = guess and cells.dtype == object and all(map(_PLAIN_INTEGER.fullmatch, filled))
    if not whole:
        return cells
    numbers = np.ma.filled(cells, 0).astype(np.int64)
    return np.ma.masked_array(numbers, np.ma.getmask(cells)) if np.ma.is_masked(cells) else numbers


def ranks(cells: NDArray[Any]) -> Ints:
    """Return each label's rank among the distinct ones, with a blank last.

    Shop 2 comes before shop 10, and text that is all dates, such as ``Apr 2025``, rises with time.
    """
    blank = np.ma.getmaskarray(cells)
    rank = np.full(len(cells), len(cells))
    distinct, places = np.unique(np.ma.compressed(cells), return_inverse=True)
    if cells.dtype == object and len(distinct) <= MOST_TYPED:
        order = read_labels(distinct.tolist(), "").codes
        with suppress(InputError):
            order = read_dates(distinct.tolist()).argsort(kind="stable").argsort()
        places = order[places]
    rank[~blank] = places
    return rank


Months = NDArray[np.datetime64]

_DATE_CODE = re.compile(rf"(?<!\d)(?:({YEAR})[-/. ]?|(\d\d))({MONTH})\D*$")
# Two-digit years from here on are in the twentieth century, as in POSIX.
_PIVOT = 69


def group_months(labels: Mapping[str, NDArray[Any]], series: NDArray[Any]) -> Months | None:
    """Return the month in each group's series, as in I1901, or else in a column of its labels."""
    if len(series) > MOST_TYPED:
        return None
    if (months := _coded(series.tolist())) is not None:
        return months
    for name, cells in labels.items():
        named = re.search("month|period", name, re.IGNORECASE)
        months = _coded(cells.tolist()) if named else None
        if (months := _dated(cells) if months is None else months) is not None:
            return months
    return None


def _coded(labels: list[object]) -> Months | None:
    months = []
    for label in labels:
        if not (code := _DATE_CODE.search(str(label))):
            return None
        year = code[1] or ("19" if int(code[2]) >= _PIVOT else "20") + code[2]
        months.append(f"{year}-{code[3]}")
    # INV-2009 and INV-2011 are years, not months of 2020.
    if all(re.search(rf"(?<!\d)20{MONTH}\D*$", str(label)) for label in labels):
        return None
    return np.array(months, dtype="datetime64[M]")


def _dated(cells: NDArray[Any]) -> Months | None:
    """Return dates as months if each is a month or its first day, and they are not all years."""
    if np.ma.is_masked(cells) or cells.dtype.kind not in "OM":
        return None
    with suppress(InputError):
        dates = cells if cells.dtype.kind == "M" else read_dates(cells.tolist())
        months = dates.astype("datetime64[M]")
        if (dates == months).all() and (months != months.astype("datetime64[Y]")).any():
            return months
    return None
