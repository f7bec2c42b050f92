"""From the arguments of `estimate_groups` to the columns that they mean, and so to the groups."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._core.spelling import option, spelled
from headcount._groups.reader.grouped import GroupedTable
from headcount._serials.reader.columns import grouping_hints, serial_role
from headcount._serials.reader.formats import SerialFormat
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
