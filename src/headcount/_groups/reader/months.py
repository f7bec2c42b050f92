"""Each group's month, where the groups are months."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.errors import InputError
from headcount._groups.reader.labels import MOST_TYPED
from headcount._serials.reader.codes import MONTH, YEAR
from headcount._tables.dates import read_dates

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
