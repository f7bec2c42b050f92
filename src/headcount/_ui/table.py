"""A table as it was read, with the options that would correct each part of that."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from math import inf

from headcount._core.errors import InputError
from headcount._features import REQUESTS
from headcount._request.data import Data
from headcount._request.declaration import Request, Texts, load
from headcount._request.job import Job
from headcount._tables.names import name_key
from headcount._tables.roles import Role, candidates, fits
from headcount._tables.sources.base import Row, Source

OFFERED = list(map(load, REQUESTS))
PAGE_ROWS, _SEARCHED_ROWS = 100, 5_000
_UNUSABLE = "blank", "unreadable"
"""The reasons for which a row cannot be taken back."""


class TableView:
    """One page of a job's rows, from the row at `start`."""

    def __init__(self, job: Job, source: Source, start: int) -> None:
        self.job, self.source = job, source
        rows = self._marked(source.preview(start, PAGE_ROWS + 1))
        searched = self._marked(source.preview(0, _SEARCHED_ROWS))
        self.rows = rows[:PAGE_ROWS]
        self.left_out = sorted(
            source.left_out + [row for row in searched if row.reason in _UNUSABLE]
        )
        self.turns = {"Earlier rows": start - PAGE_ROWS} if start else {}
        self.turns |= {"Later rows": start + PAGE_ROWS} if rows[PAGE_ROWS:] else {}

    def roles(self, column: str) -> Iterator[tuple[str, Texts, bool]]:
        """Yield each role's name, the options that give it to a column, and whether that has it."""
        options = [each for each in self.job.request.own_options.values() if each.column]
        held, freed = {}, {}
        for option in options:
            names = option.name, option.keyword
            found = [name for name, role in self.source.roles.items() if role.option in names]
            held[option.name] = found or self.job.texts.get(option.name, [])
            if column in held[option.name]:
                freed[option.name] = [each for each in held[option.name] if each != column]
        yield "not used", freed, not freed
        for option in options:
            columns = [*held[option.name], column] if option.many else [column]
            yield option.label, {**freed, option.name: columns}, option.name in freed

    def taken(self, rows: list[Row]) -> dict[str, list[str]]:
        """Return, by column, what was taken from the text of each of these rows."""
        return {
            name: role.describe([row.cells[at] for row in rows])
            for at, name in enumerate(self.source.columns)
            if (role := self.source.roles.get(name)) and role.describe
        }

    def toggled(self, row: Row) -> Texts:
        """Return the options that take a row back, if any can, or that leave it out."""
        key = self.source.row_key(row)
        wanted, other = ("keep_rows", "skip_rows") if row.reason else ("skip_rows", "keep_rows")
        if key in (undone := self.job.texts.get(other, [])):
            return {other: [each for each in undone if each != key]}
        return {} if row.reason in _UNUSABLE else {wanted: [*self.job.texts.get(wanted, []), key]}

    def apart(self, spelling: str) -> Texts:
        """Return the options that keep a label apart from the one that it was joined to."""
        joins = self.job.texts.get("join_labels", [])
        return {
            "join_labels": [each for each in joins if not each.startswith(f"{spelling}=")],
            "keep_labels": [*self.job.texts.get("keep_labels", []), spelling],
        }

    def _marked(self, rows: list[Row]) -> list[Row]:
        """Give their reason to the rows that are skipped for a blank or unreadable serial."""
        for name, words in self.taken(rows).items():
            column, skipping = self.source.columns.index(name), "skip_unreadable" in self.job.texts
            for at, row in enumerate(rows):
                reason = words[at] if row.cells[column].strip() else "blank"
                if reason == "blank" or (skipping and reason == "unreadable"):
                    rows[at] = row._replace(reason=row.reason or reason)
        return rows


def suggested(data: Data) -> list[Request]:
    """Return the requests that a file's columns fit by name, best first, or else one that may."""
    try:
        evidence = partial(_evidence, data.source)
        scores = {each.name: max(map(evidence, each.roles), default=-inf) for each in OFFERED}
    except InputError:  # The job that is chosen will ask, or say what is wrong.
        return []
    best, *others = sorted(scores, key=scores.__getitem__, reverse=True)
    fitting = [best, *(name for name in others if scores[name] > 0)]
    return [load(name) for name in fitting if scores[name] > -inf]


def _evidence(source: Source, roles: Sequence[Role]) -> float:
    """Count the roles that a column is named for, less those that none is."""
    found = {replace(role, required=True): candidates(source, role) for role in roles}
    if not all(found.values()):
        return -inf
    named = sum(bool(re.fullmatch(role.names, name_key(found[role][0]))) for role in found)
    return 2 * named - len(roles) if named == len(roles) or fits(source, found) else -len(roles)
