"""From typed words, Python values or a column to a sample for each series."""

import shlex
from collections.abc import Iterable
from typing import Any

from headcount._core.errors import InputError
from headcount._serials.model.sample import Sample
from headcount._serials.reader.columns import kind_column, serial_column
from headcount._serials.reader.frames import fetch_series
from headcount._serials.reader.grammar import SerialFormat
from headcount._serials.reader.values import Series, read_serials, split_lists
from headcount._tables.sources import open_source


def read_sample(values: Iterable[Any], form: SerialFormat, skip_unreadable: bool) -> Sample:
    """Read Python values that belong to one series."""
    return _only(read_serials(values, form, skip_unreadable=skip_unreadable).split(), [])


def only_sample(data: Any, column: str | None, form: SerialFormat, skip_unreadable: bool) -> Sample:
    """Read a column that holds one series."""
    return _only(*_read_column(data, column, form, skip_unreadable))


def read_series(
    data: Any,
    *,
    column: str | None = None,
    pattern: Any = None,
    base: int = 10,
    skip_unreadable: bool = False,
) -> dict[str, Sample]:
    """Return a sample for each series in `data`: typed words, or anything with columns.

    Blanks and skipped values belong to no series, so every sample reports them all.

    >>> read_series(["A30,", "a60", "B7"])["A"].values
    array([30, 60])
    """
    form = SerialFormat(pattern, base)
    notes: list[str] = []
    if isinstance(data, list):
        words = split_lists(data, form)
        series = read_serials(words, form, skip_unreadable=skip_unreadable).split()
        _check_any(series, "the list")
    else:
        series, notes = _read_column(data, column, form, skip_unreadable)
    return {
        label: Sample(
            serials, label=label, blanks=series.blanks, skipped=series.skipped, notes=notes
        )
        for label, serials in series.serials.items()
    }


def _only(series: Series, notes: list[str]) -> Sample:
    label, serials = series.only()
    return Sample(serials, label=label, blanks=series.blanks, skipped=series.skipped, notes=notes)


def _read_column(
    data: Any, name: str | None, form: SerialFormat, skip_unreadable: bool
) -> tuple[Series, list[str]]:
    """Return the serials, and sentences on where they came from."""
    source = open_source(data)
    column = serial_column(source, name, form)
    series = fetch_series(source, column, form, skip_unreadable)
    _check_any(series, f"column {column!r} of {source.name}")
    notes = [f"They are in column {column!r}."] * (name is None and len(source.columns) > 1)
    if kinds := kind_column(source, column):
        notes.append(f"If each {kinds} is numbered separately, give --by {shlex.quote(kinds)}.")
    return series, notes


def _check_any(series: Series, where: str) -> None:
    if not series.serials:
        raise InputError(f"There are no serials in {where}. Give at least one.")
