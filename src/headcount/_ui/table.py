"""A table as it was read, with the options that would correct each part of that."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from headcount._core.errors import InputError
from headcount._features import REQUESTS
from headcount._request.data import Data
from headcount._request.declaration import Request, Texts, load
from headcount._request.job import Job
from headcount._tables.roles import fits

if TYPE_CHECKING:
    from headcount._tables.sources.base import Row, Source

PAGE_ROWS = 100


class RoleChoice(NamedTuple):
    """A role that a column could be given, and the options that give it."""

    label: str
    options: Texts
    chosen: bool


class TableView:
    """One page of a job's rows, from the row at `start`."""

    def __init__(self, job: Job, source: Source, start: int) -> None:
        self.job, self.source = job, source
        rows = source.preview(start, PAGE_ROWS + 1)
        self.rows = rows[:PAGE_ROWS]
        self.turns = {"Earlier rows": start - PAGE_ROWS} if start else {}
        self.turns |= {"Later rows": start + PAGE_ROWS} if rows[PAGE_ROWS:] else {}
        self._options = [each for each in job.request.own_options.values() if each.column]

    def roles(self, column: str) -> Iterator[RoleChoice]:
        """Yield no role at all, and then each one that the request declares."""
        held = {
            option.name: [
                name
                for name, role in self.source.roles.items()
                if role.option in (option.name, option.keyword)
            ]
            for option in self._options
        }
        freed = {
            name: [*filter(column.__ne__, held[name])] for name in held if column in held[name]
        }
        yield RoleChoice("not used", freed, not freed)
        for option in self._options:
            columns = [*held[option.name], column] if option.many else [column]
            yield RoleChoice(option.label, {**freed, option.name: columns}, option.name in freed)

    def taken(self, rows: list[Row]) -> list[list[str]]:
        """Return, for each cell of these rows, what was taken from its text."""
        columns = [
            self.source.describers[name]([row.cells[at] for row in rows])
            if name in getattr(self.source, "describers", ())
            else [""] * len(rows)
            for at, name in enumerate(self.source.columns)
        ]
        return [list(each) for each in zip(*columns, strict=True)]

    def toggled(self, row: Row) -> Texts:
        """Return the options that take a row back, or that leave it out."""
        key = self.source.row_key(row)
        wanted, other = ("keep_rows", "skip_rows") if row.reason else ("skip_rows", "keep_rows")
        if key in (undone := self.job.texts.get(other, [])):
            return {other: [each for each in undone if each != key]}
        return {wanted: [*self.job.texts.get(wanted, []), key]}

    def apart(self, spelling: str) -> Texts:
        """Return the options that keep a label apart from the one that it was joined to."""
        joins = self.job.texts.get("join_labels", [])
        return {
            "join_labels": [each for each in joins if not each.startswith(f"{spelling}=")],
            "keep_labels": [*self.job.texts.get("keep_labels", []), spelling],
        }


def suggested(data: Data) -> list[Request]:
    """Return the requests that a file's columns fit. One that explains more of them comes first."""
    used: dict[str, int] = {}
    with suppress(InputError):  # The job that is chosen will ask, or say what is wrong.
        for request in map(load, REQUESTS):
            if counts := [len(roles) for roles in request.roles if fits(data.source, roles)]:
                used[request.name] = max(counts)
    return [load(name) for name in sorted(used, key=used.__getitem__, reverse=True)]
