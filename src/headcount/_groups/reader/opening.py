"""From the arguments of `estimate_groups` to the columns that they mean, and so to the groups."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.errors import InputError
from headcount._core.spelling import option, spelled
from headcount._groups.reader.grouped import GroupedTable
from headcount._serials.reader.columns import grouping_hints, serial_column
from headcount._serials.reader.formats import SerialFormat
from headcount._tables.sources import open_source

GROUP = "group"


def read_groups(
    data: object,
    serial: str | None,
    by: str | Sequence[str] | None,
    form: SerialFormat,
    *,
    trend: str | None,
    step: int,
    skip_unreadable: bool,
) -> GroupedTable:
    """Group the serials of a table."""
    source = open_source(data)
    names: Sequence[Any] = [] if by is None else by if isinstance(by, list | tuple) else [by]
    # The series can be named like a column, unless a column has that name.
    implied = [] if GROUP in source.columns else [GROUP]
    keys = list(dict.fromkeys(source.column(name) for name in names if name not in implied))
    along = None if trend is None or trend in implied else source.column(trend)
    by_trend = not (keys or form.names_series)
    if along and by_trend:
        keys = [along]
    column = serial_column(source, serial, form, exclude=[*keys, along or ""])
    if column in keys:
        raise InputError(
            f"Column {column!r} is given both as the serials and as the groups, which leaves one "
            "serial in each. Group by another column."
        )
    table = GroupedTable(
        source, column, form, keys, along=along, step=step, skip_unreadable=skip_unreadable
    )
    if along and by_trend and not table.masked and np.median(table.listed) <= 1:
        raise InputError(
            f"Most values of {along!r} have a single serial, so they hardly name series that each "
            f"start afresh. Name the groups with {option('by')}, or use "
            f"{spelled(python='rate', command='`headcount rate`')} for one running counter."
        )
    if by_trend and not along:
        table.notes += grouping_hints(source, column)
    return table


def group_labels(table: GroupedTable, form: SerialFormat) -> dict[str, NDArray[Any]]:
    """Return the labelling columns, with the series if it is asked for or tells groups apart."""
    labels = dict(table.labels)
    if form.names_series or not labels or table.is_split:
        name = GROUP if form.names_series or not labels else "series"
        labels[f"{name} of serial" if name in labels else name] = table.series
    return labels
