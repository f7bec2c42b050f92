"""How a table holds its studies: one, or one for each site."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Generic, TypeVar

from headcount._core.errors import InputError
from headcount._core.spelling import option
from headcount._core.wording import counted
from headcount._recapture.model.removal import Passes
from headcount._recapture.model.tally import Tally
from headcount._recapture.reader.occasions import as_days
from headcount._tables.cells import as_text
from headcount._tables.labels import read_labels
from headcount._tables.messages import names_listed
from headcount._tables.sources import Rows, Source
from headcount._tables.sources.base import name_key

Study = TypeVar("Study", bound=Tally | Passes)
Label = str | int | None

PASS_NAME = re.compile(r"(pass|run|haul|sweep)(no|number)?")
_SERIES_NAME = re.compile(f"{PASS_NAME.pattern}|occasion|sample|visit|day|night|t")
_SITE_NAME = re.compile(r"(site|station|reach|stream|river|lake|pond|plot|species)(id|name)?")
_DATE_NAME = re.compile(r"date|day|night")
_NUMBERED = re.compile(r"(\D+)\d+")


@dataclass(frozen=True)
class Layout(Generic[Study]):
    """The columns that hold a study, and how to read it from some of their rows.

    Attributes
    ----------
    sites
        Columns that tell separate populations apart, whether or not the user names them.
    row_is_site
        Whether each row is a whole study.
    """

    columns: Sequence[str]
    read: Callable[[Rows], Study]
    notes: Sequence[str] = ()
    sites: Sequence[str] = ()
    row_is_site: bool = False


@dataclass(frozen=True)
class Studies(Generic[Study]):
    """The studies of a table under their labels in the columns `by`, and how they were read."""

    by: Sequence[str]
    each: dict[tuple[Label, ...], Study]
    notes: Sequence[str]

    def only(self, alternative: str) -> Study:
        """Return the one study, or point to the function that takes several."""
        if len(self.each) > 1:
            raise InputError(
                f"The table holds {counted(len(self.each), 'population')}, told apart by "
                f"{names_listed(self.by)}. Use {alternative}(data) for an estimate of each."
            )
        study = next(iter(self.each.values()))
        return replace(study, notes=[*self.notes, *study.notes])


def group_columns(source: Source, by: str | Sequence[str]) -> list[str]:
    """Return the columns that the user named for the groups."""
    return list(map(source.column, [by] if isinstance(by, str) else by))


def read_studies(source: Source, layout: Layout[Study], by: Sequence[str]) -> Studies[Study]:
    """Divide the rows among the sites, and read each site's study."""
    by = by if by and layout.row_is_site else list(dict.fromkeys([*by, *layout.sites]))
    rows = source.fetch(*layout.columns, *by)
    if not len(rows):
        raise InputError(f"There are no captures in {source.name}. Check the data.")
    labels = [read_labels(rows[name], name) for name in by]
    names = [[each.values[code] for code in each.codes] for each in labels]
    if layout.row_is_site and len(set(zip(*names, strict=True))) < len(rows):
        by, names = [*by, "row"], [*names, [*rows.numbers]]
    members: dict[tuple[Label, ...], list[int]] = defaultdict(list)
    for index, *label in zip(range(len(rows)), *names, strict=True):
        members[tuple(label)].append(index)
    each = {label: layout.read(rows.subset(indices)) for label, indices in members.items()}
    respelled = [note for column in labels for note in column.notes]
    return Studies(by, each, [*layout.notes, *source.remarks(), *respelled])


def only_named(columns: Iterable[str], names: re.Pattern[str]) -> str | None:
    """Return the column whose name matches, if there is just one."""
    found = [column for column in columns if names.fullmatch(name_key(column))]
    return found[0] if len(found) == 1 else None


def stem(name: str) -> str | None:
    """Return the name without its final number, if it has one."""
    return match[1] if (match := _NUMBERED.fullmatch(name_key(name))) else None


def site_columns(source: Source, exclude: Sequence[str]) -> list[str]:
    """Return as few of the other columns as label a table that has a row for each site."""
    others = [name for name in source.columns if name not in exclude]
    for size in range(1, len(others)):
        labels = list(zip(*(source.sample[name] for name in others[:size]), strict=True))
        if len(set(labels)) == len(labels):
            return others[:size]
    return others


def series_layout(
    source: Source, columns: Sequence[str], by: Sequence[str], read: Callable[[Rows], Study]
) -> Layout[Study]:
    """Return the layout of a table with a row for each occasion, which may be numbered or dated."""
    others = [name for name in source.columns if name not in (*columns, *by)]
    order = only_named(others, _SERIES_NAME)
    date = only_named(others, _DATE_NAME)
    for name in () if order or by else others:
        runs = [len(list(cells)) for _, cells in groupby(source.sample[name])]
        if len(runs) > 1 and (min(runs) > 1 or (only_named([name], _SITE_NAME) and not date)):
            raise _several_series(f"Column {name!r} divides the rows into groups")

    def read_in_order(rows: Rows) -> Study:
        if date and (days := as_days(list(map(as_text, rows[date])))) is not None:
            rows = rows.subset(days.argsort(stable=True).tolist())
        return read(_in_sequence(rows, order) if order else rows)

    return Layout([*columns, *filter(None, [order, date])], read_in_order)


def _in_sequence(rows: Rows, order: str) -> Rows:
    """Sort rows that are numbered from 1. Days of the month, say, are left as they stand."""
    names = list(map(as_text, rows[order]))
    if len(set(names)) < len(names):
        raise _several_series(f"Column {order!r} names an occasion twice")
    numbers = [int(name) for name in names if name.isdecimal()]
    if only_named([order], PASS_NAME):
        check_numbering(order, numbers)
    if sorted(numbers) != [*range(1, len(rows) + 1)]:
        return rows
    return rows.subset(sorted(range(len(rows)), key=numbers.__getitem__))


def check_numbering(column: str, passes: Collection[int]) -> None:
    """Refuse a gap, since a pass that caught nothing says more than one that was not made."""
    first = 0 if 0 in passes else 1
    if missing := set(range(first, first + len(passes))).difference(passes):
        raise InputError(
            f"Column {column!r} skips pass {min(missing)}. Give a row for each pass, with its "
            "catch even if that is 0, and number them from 1."
        )


def _several_series(sign: str) -> InputError:
    return InputError(
        f"{sign}. If the table holds several sites or species, name the column that tells them "
        f"apart with {option('by')}; if not, remove this one."
    )
