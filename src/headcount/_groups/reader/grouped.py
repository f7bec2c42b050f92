"""A table of serials seen as groups: their labels, their summaries, and the way back to rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Bools, Ints
from headcount._core.errors import InputError
from headcount._core.progress import progress
from headcount._groups.model.evidence import RowCounts, Spacings
from headcount._groups.reader.labels import MOST_TYPED, group_months, ranks, typed
from headcount._groups.reader.memory import Arrays, MemoryRows, read_cells
from headcount._serials.reader.formats import SerialFormat
from headcount._serials.reader.notation import BLANK, MASKED, SURVEYED, UNREAD, UNREADABLE, Notation
from headcount._serials.reader.odd_labels import ODD, OddLabels, find_odd_labels
from headcount._tables.cells import check_skipped, unreadable
from headcount._tables.labels import join_spellings, respelling_notes
from headcount._tables.sources import Source
from headcount._tables.sources.frames import FrameSource

if TYPE_CHECKING:
    from headcount._groups.reader.engine import EngineRows


class GroupedTable:
    """The serials in `column`, grouped by the columns `by` and by the series they belong to.

    Attributes
    ----------
    labels
        The groups' values in each column of `by`, in rising order with a blank last.
    series
        Each group's prefix, or what the pattern's ``group`` matched.
    is_split
        Whether some groups differ in their series alone.
    extent
        Each group's least and greatest value in the column `along`, if one is named.
    listed
        The number of rows with an exact serial in each group.
    masked
        For each group that has masked serials, the least and the greatest that each could be.
    months
        Each group's month, if the groups are months.
    notes
        Sentences for the answer, on how the cells were read.
    """

    def __init__(
        self,
        source: Source,
        column: str,
        form: SerialFormat,
        by: Sequence[str],
        *,
        along: str | None,
        step: int,
        skip_unreadable: bool,
    ) -> None:
        progress.info("Reading %s", source.name)
        self._source, self.along, self._step = source, along, step
        self.notes: list[str] = []
        keys = {f"key{place}": name for place, name in enumerate(by)}
        self._open(column, form, keys | ({"along": along} if along else {}), skip_unreadable)
        self._join_spellings(keys | ({"series": "group"} if form.names_series else {}))
        if "series" in self._found and form.pattern is None:
            self._remove_odd_series(keys, skip_unreadable)
        self.notes = [*source.remarks(), *self.notes]
        self.row_counts = RowCounts._make(map(self._count, (0, BLANK, UNREADABLE)))
        read = self.row_counts.listed + (masked := self._count(MASKED))
        check_skipped(self.row_counts.skipped, read)
        if not read:
            raise InputError(
                f"There are no serials in column {column!r} of {source.name}. "
                "Check the column and the data."
            )

        self._arrange(keys, untyped=not isinstance(source, FrameSource))
        self.series = (
            self._of("series") if "series" in self._found else np.full(len(self._places), "")
        )
        self.extent = (self._of("least"), self._of("most")) if along else None
        self.listed: Ints = self._of("rows") * (self._of("marker") == 0)
        self.masked = self._masked() if masked else {}
        self.months = group_months(self.labels, self.series)
        self.spacings = Spacings(
            self._of("gaps") + (self.listed > 0), *map(self._of, Spacings._fields[1:])
        )

    def off_step(self, step: int) -> Bools:
        """Mark the groups with a gap that is no multiple of `step`."""
        found = self._found
        if step != self._step:
            progress.info("Checking for steps of %s", step)
            found = self._rows.summarise(step)
            if not np.array_equal(found["rows"], self._found["rows"]):
                raise self._changed()
        return np.asarray(found["off_step"][self._places] > 0)

    def serials(self, groups: Ints) -> list[Ints]:
        """Fetch every serial that is listed in each of `groups`, in order."""
        if (serials := self._rows.serials(self._found, self._places[groups])) is None:
            raise self._changed()
        return serials

    def _open(self, column: str, form: SerialFormat, kept: Mapping[str, str], skip: bool) -> None:
        """Read the serials and summarise them. Most tables need this one pass."""
        self._rows: MemoryRows | EngineRows
        if not self._source.large:
            self._rows, self.notes = _fetch(self._source, column, form, kept, skip)
            self._summarise()
            return
        from headcount._groups.reader.engine import EngineRows

        engine = EngineRows(self._source, column, form, kept)
        self._rows = engine.in_memory() or engine
        self._summarise()
        self.notes = engine.read_rest(any_left=(left := self._count(UNREAD) > 0), skip=skip)
        if left:
            self._summarise()

    def _summarise(self) -> None:
        self._found = self._rows.summarise(self._step)

    def _count(self, marker: int) -> int:
        return int(self._found["rows"].sum(where=self._found["marker"] == marker))

    def _join_spellings(self, keys: Mapping[str, str]) -> None:
        """Join the spellings of each label, or ask about them. Empty text is a blank."""
        for key in (key for key in keys if self._found[key].dtype == object):
            rows, blank = Counter[Any](), "" if key == "series" else None
            for text, count in zip(
                *(self._found[at].tolist() for at in (key, "rows")), strict=True
            ):
                rows[text] += count
            usual = {"": ""} if "" in rows and blank is None else {}
            del rows[""], rows[None]
            if usual := usual | join_spellings(rows, keys[key], self._source):
                self._rows.respell(key, usual, blank)
                self._summarise()
                self.notes += respelling_notes(usual, keys[key])

    def _remove_odd_series(self, keys: Iterable[str], skip: bool) -> None:
        odd = _odd_series(self._found, keys)
        if odd.refused and not skip:
            raise unreadable(*self._rows.locate_series(odd.refused[0]), ODD)
        if odd.refused or odd.set_aside:
            self._rows.drop_series(odd.refused + odd.set_aside)
            self._summarise()
        self.notes += odd.notes

    def _masked(self) -> dict[int, Ints]:
        """Give each group its masked serials, whose summary is the group's or the one before."""
        places = np.flatnonzero(self._found["marker"] == MASKED)
        ranges = np.split(self._rows.masked(), self._found["rows"][places].cumsum()[:-1])
        group = {place: index for index, place in enumerate(self._places.tolist())}
        owners = (group[place if place in group else place + 1] for place in places.tolist())
        return dict(zip(owners, ranges, strict=True))

    def _arrange(self, keys: Mapping[str, str], *, untyped: bool) -> None:
        """Choose the summaries that are groups, put them in order, and label them."""
        marker, cells = self._found["marker"], [self._found[key] for key in keys]
        labels = [typed(each, guess=untyped) for each in cells]
        repeats = _repeats_next(cells, len(marker))
        places = np.flatnonzero(_are_groups(self._found, labels, repeats))
        # The engine sorted text, in which 10 comes before 2, and April before January.
        reordered = bool(labels) and (untyped or len(places) <= MOST_TYPED)
        if reordered:
            places = places[np.lexsort([ranks(each[places]) for each in reversed(labels)])]
        self._places, self.is_split = places, bool(repeats[places].any())
        # Usually every summary is a group, and in order. A slice then saves copying each column.
        self._kept = places if reordered or len(places) < len(marker) else slice(None)
        self.labels = {
            name: each[self._kept] for name, each in zip(keys.values(), labels, strict=True)
        }

    def _of(self, name: str) -> NDArray[Any]:
        return self._found[name][self._kept]

    def _changed(self) -> InputError:
        return InputError(
            f"The rows of {self._source.name} changed between two readings. If it is a query "
            "that samples, or a file that is being written, save a copy and use that."
        )


def _fetch(
    source: Source, column: str, form: SerialFormat, kept: Mapping[str, str], skip: bool
) -> tuple[MemoryRows, list[str]]:
    """Read a small table in Python. Return its rows, and notes on how the cells were read."""
    rows = source.fetch(column, *kept.values())
    # One blank row stands in for none, so that there is something to sort.
    blanks = [None] * (rows.blank or not len(rows))
    cells = [*rows[column], *blanks]

    def locate(index: int) -> tuple[object, str]:
        return cells[index], rows.place(index)

    notation = Notation(form, [cell for cell in cells if cell is not None][:SURVEYED])
    read, greatest = read_cells(notation, cells, None, locate, skip)
    columns = {new: np.array([*rows[old], *blanks], object) for new, old in kept.items()}
    least, most = np.array([read.serials, greatest], np.int64)
    columns |= {"least": least, "greatest": most, "serial": np.where(least < most, MASKED, least)}
    columns["series"] = np.array(read.labels, object)
    keys = [key for key in (*kept, "series") if key != "along"]
    return MemoryRows(columns, keys, locate), read.notes


def _odd_series(found: Arrays, keys: Iterable[str]) -> OddLabels:
    """Find the odd labels, except those that have a named group to themselves."""
    series, read = found["series"], np.isin(found["marker"], (0, MASKED))
    if not (found["rows"][read] == 1).any() or (series[read] == series[read][0]).all():
        return OddLabels([], [], [])
    figures = (found[name][read].tolist() for name in ("series", "rows", "lowest", "highest"))
    cells = [found[key][read] for key in keys]
    shared = _repeats_next(cells, int(read.sum()))
    unnamed = np.all([np.ma.getmaskarray(each) for each in cells], axis=0)
    alone = ~(shared | np.roll(shared, 1) | unnamed)
    return find_odd_labels(
        list(zip(*figures, strict=True)), vouched=set(series[read][alone].tolist())
    )


def _repeats_next(keys: Sequence[NDArray[Any]], count: int) -> Bools:
    """Mark the summaries that share their `keys` with the next."""
    same = np.arange(count) < count - 1
    for cells in keys:
        blank, values = np.ma.getmaskarray(cells), np.ma.getdata(cells)
        same[:-1] &= np.where(blank[1:], blank[:-1], values[1:] == values[:-1])
    return same


def _are_groups(found: Arrays, labels: Sequence[NDArray[Any]], repeats: Bools) -> Bools:
    """Mark the summaries that get a row. One of markers does if it is all that a group has."""
    marker = found["marker"]
    exact: Bools = marker == 0
    if exact.all():
        return exact
    named = np.zeros(len(marker), dtype=bool)
    for cells in labels:
        named |= ~np.ma.getmaskarray(cells)
    joined = repeats & _repeats_next([found.get("series", 0 * marker)], len(marker))
    return np.where(exact, True, np.where(marker == MASKED, ~joined, named & ~repeats))
