"""From typed words, Python values or a column to the sample of one series."""

from collections.abc import Iterable
from typing import Any

from headcount._core.errors import InputError
from headcount._core.wording import listed
from headcount._serials.model.sample import Sample
from headcount._serials.reader.columns import grouping_hints, serial_role, unread_serials
from headcount._serials.reader.formats import SerialFormat
from headcount._serials.reader.frames import fetch_serials
from headcount._serials.reader.values import ReadSerials, read_serials
from headcount._tables.lists import split_line
from headcount._tables.roles import resolve
from headcount._tables.sources import open_source


class SeveralSeriesError(InputError):
    """Serials of several series, where one is needed."""


def read_sample(values: Iterable[Any], form: SerialFormat, skip_unreadable: bool) -> Sample:
    """Read Python values that belong to one series."""
    return _only(read_serials(values, form, skip_unreadable=skip_unreadable), "the list")


def only_sample(data: Any, name: str | None, form: SerialFormat, skip_unreadable: bool) -> Sample:
    """Read a column that holds one series."""
    source, role = open_source(data), serial_role(form, "column")
    column = resolve(source, {role: name})[role]
    read = fetch_serials(source, column, form, skip_unreadable)
    notes = [*source.remarks(), *read.notes, *unread_serials(source, column)]
    notes += grouping_hints(source, column)
    return _only(read._replace(notes=notes), f"column {column!r} of {source.name}")


def typed_serials(words: list[str], form: SerialFormat) -> list[str]:
    """Split each word that is several serials, unless a pattern or a base says how to read it."""
    return split_line("\t".join(words), "the list") if form.is_default else words


def _only(read: ReadSerials, where: str) -> Sample:
    """Return the one sample, refusing to merge several series."""
    if not (samples := read.samples()):
        raise InputError(f"There are no serials in {where}. Give at least one.")
    if len(samples) > 1:
        sizes = [
            f"{label or 'no prefix'} ({len(sample.values) + len(sample.masked)})"
            for label, sample in samples.items()
        ]
        raise SeveralSeriesError(
            f"The serials belong to {len(sizes):,} series: {listed(sizes)}. Give them to "
            "estimate_groups, which also weighs whether they share one counter."
        )
    return next(iter(samples.values()))
