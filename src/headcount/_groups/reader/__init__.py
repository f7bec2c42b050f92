"""From the arguments of `estimate_groups` to the groups, their labels and their trend."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats
from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._core.spelling import option, spelled
from headcount._groups.model.table import Trend
from headcount._groups.reader.grouped import GroupedTable
from headcount._serials.reader.columns import grouping_hints, serial_role, unread_serials
from headcount._serials.reader.formats import SerialFormat
from headcount._tables.cells import is_blank
from headcount._tables.dates import read_dates
from headcount._tables.messages import shown
from headcount._tables.roles import BY, Role, resolve
from headcount._tables.sources import Source, open_source

GROUP = "group"
_TREND = Role("trend", "places along the trend", required=False)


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
    named = [name for name in names if name not in implied]
    # The trend may be one of the columns that name the groups, so it is resolved on its own.
    along = None if trend in (None, *implied) else resolve(source, {_TREND: trend})[_TREND]
    role = serial_role(form)
    columns = resolve(source, {BY: named, role: serial}, exclude=[along or ""])
    keys, column = columns.all(BY), columns[role]
    by_trend = not (keys or form.names_series)
    if along and by_trend:
        keys = [along]
    table = GroupedTable(
        source, column, form, keys, along=along, step=step, skip_unreadable=skip_unreadable
    )
    if along and by_trend and not table.masked and np.median(table.listed) <= 1:
        raise InputError(
            f"Most values of {along!r} have a single serial, so they hardly name series that each "
            f"start afresh. Name the groups with {option('by')}, or use "
            f"{spelled(python='rate', command='`headcount rate`')} for one running counter."
        )
    _check_filled_down(table, source)
    table.notes += unread_serials(source, column)
    if by_trend and not along:
        table.notes += grouping_hints(source, column)
    return table


def _check_filled_down(table: GroupedTable, source: Source) -> None:
    """Ask about a column whose labels each stand once among blanks, as headings do."""
    fill, keep = source.options.get("fill_down", []), source.options.get("keep_labels", [])
    for name, cells in table.labels.items():
        blank, rows = np.ma.getmaskarray(cells), table.listed
        if name not in keep and 1 < (~blank).sum() == rows[~blank].sum() < rows[blank].sum() / 2:
            raise Question(
                f"Column {name!r} is blank but for one row of each label. Does a label also stand "
                "for the rows below it?",
                [
                    Choice("Yes", {"fill_down": [*fill, name]}),
                    Choice("No: the blanks are a group", {"keep_labels": [*keep, name]}),
                ],
            )


def group_labels(table: GroupedTable, form: SerialFormat) -> dict[str, NDArray[Any]]:
    """Return the labelling columns, with the series if it is asked for or tells groups apart."""
    labels = dict(table.labels)
    if form.names_series or not labels or table.is_split:
        name = GROUP if form.names_series or not labels else "series"
        labels[f"{name} of serial" if name in labels else name] = table.series
    return labels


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
