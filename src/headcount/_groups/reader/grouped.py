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
from headcount._groups.model.spacings import RowCounts, Spacings
from headcount._groups.reader import corrections
from headcount._groups.reader.engines import Arrays
from headcount._groups.reader.labels import MOST_TYPED, comparable, group_months, ranks, typed
from headcount._groups.reader.reduction import Reduction
from headcount._serials.reader.formats import SerialFormat
from headcount._serials.reader.frames import SerialColumn
from headcount._serials.reader.notation import BLANK, MASKED, UNREAD, UNREADABLE
from headcount._serials.reader.odd_labels import OddLabels, find_odd_labels
from headcount._tables.cells import check_skipped
from headcount._tables.labels import join_spellings, respelling_notes
from headcount._tables.sources import Source
from headcount._tables.sources.frames import FrameSource

if TYPE_CHECKING:
    from narwhals import LazyFrame, Schema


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
        self._source, self.along = source, along
        kinds = source.frame().collect_schema()
        keys = {f"key{place}": name for place, name in enumerate(by)}
        kept = keys | ({"along": along} if along else {})
        serials = SerialColumn(source, column, form, kept)
        rows = serials.frame.with_columns(
            comparable(new, kinds[old], old).alias(new) for new, old in kept.items()
        )
        # Numbers have no prefixes, and sorting is quicker without a column of empty text.
        has_series = not (by and serials.is_numeric and form.pattern is None)
        self._layout = [*keys, "series"] if has_series else [*keys], ["along"] if along else []
        self._step = step
        self.notes: list[str] = []
        # Most tables need this one pass. Its summaries show whether any row has to be corrected.
        self._summarise(rows)
        rows = self._correct(rows, serials, keys, skip_unreadable)
        if has_series and form.pattern is None:
            self._remove_odd_series(rows, serials, keys, skip_unreadable)

        self.notes = [*source.remarks(), *self.notes]
        self.row_counts = RowCounts._make(map(self._count, (0, BLANK, UNREADABLE)))
        read = self.row_counts.listed + (masked := self._count(MASKED))
        check_skipped(self.row_counts.skipped, read)
        if not read:
            raise InputError(
                f"There are no serials in column {column!r} of {source.name}. "
                "Check the column and the data."
            )

        self._arrange(keys, kinds, untyped=not isinstance(source, FrameSource))
        self.series = self._of("series") if has_series else np.full(len(self._places), "")
        self.extent = (self._of("least_along"), self._of("most_along")) if along else None
        self.listed: Ints = self._of("rows") * (self._of("marker") == 0)
        self.masked = self._masked() if masked else {}
        self.months = group_months(self.labels, self.series)
        self.spacings = self._spacings()

    def off_step(self, step: int) -> Bools:
        """Mark the groups with a gap that is no multiple of `step`."""
        found = self._found
        if step != self._step:
            progress.info("Checking for steps of %s", step)
            found = self._reduction.summarise(step)
            self._check_unchanged(np.array_equal(found["rows"], self._found["rows"]))
        return np.asarray(found["off_step"][self._places] > 0)

    def serials(self, groups: Ints) -> list[Ints]:
        """Fetch every serial that is listed in each of `groups`, in order."""
        places = self._places[groups]
        fetched, serials = self._reduction.serials(self._found, places)
        counts = np.where(fetched, self._found["rows"], 0)
        ends = counts.cumsum()
        self._check_unchanged(len(serials) == ends[-1])
        spans = zip((ends - counts)[places].tolist(), ends[places].tolist(), strict=True)
        return [serials[start:stop] for start, stop in spans]

    def _summarise(self, rows: LazyFrame[Any]) -> None:
        self._reduction = Reduction(rows, *self._layout)
        self._found = self._reduction.summarise(self._step)

    def _count(self, marker: int) -> int:
        return int(self._found["rows"].sum(where=self._found["marker"] == marker))

    def _correct(
        self, rows: LazyFrame[Any], serials: SerialColumn, keys: Mapping[str, str], skip: bool
    ) -> LazyFrame[Any]:
        """Read the cells that the engine left, and join the spellings of one label."""
        corrected = rows
        if (self._found["marker"] == UNREAD).any():
            corrected, self.notes = corrections.with_unread(rows, serials, skip)
        else:
            self.notes = serials.notation.read([]).notes
        for key, name in keys.items():
            if self._found[key].dtype == object:
                usual = self._spellings(key, name)
                if usual := usual | {"": ""} if "" in np.ma.compressed(self._found[key]) else usual:
                    corrected = corrections.respelled(corrected, key, usual)
                    self.notes += respelling_notes(usual, name)
        if corrected is not rows:
            self._summarise(corrected)
        if serials.notation.form.names_series and (usual := self._spellings("series", "group")):
            self._summarise(corrected := corrections.respelled(corrected, "series", usual, ""))
            self.notes += respelling_notes(usual, "group")
        return corrected

    def _spellings(self, key: str, name: str) -> dict[str, str]:
        """Return the labels in a column of text that are read as others, or ask about them."""
        rows: Counter[str] = Counter()
        for text, count in zip(
            self._found[key].tolist(), self._found["rows"].tolist(), strict=True
        ):
            if text:
                rows[text] += count
        return join_spellings(rows, name, self._source)

    def _remove_odd_series(
        self, rows: LazyFrame[Any], serials: SerialColumn, keys: Iterable[str], skip: bool
    ) -> None:
        odd = _odd_series(self._found, keys)
        if odd.refused and not skip:
            corrections.refuse_series(rows, serials, odd.refused[0])
        if odd.refused or odd.set_aside:
            self._summarise(corrections.without_series(rows, odd.refused + odd.set_aside))
        self.notes += odd.notes

    def _masked(self) -> dict[int, Ints]:
        """Give each group its masked serials, whose summary is the group's or the one before."""
        places = np.flatnonzero(self._found["marker"] == MASKED)
        ranges = np.split(self._reduction.masked(), self._found["rows"][places].cumsum()[:-1])
        group = {place: index for index, place in enumerate(self._places.tolist())}
        owners = (group[place if place in group else place + 1] for place in places.tolist())
        return dict(zip(owners, ranges, strict=True))

    def _arrange(self, keys: Mapping[str, str], kinds: Schema, *, untyped: bool) -> None:
        """Choose the summaries that are groups, put them in order, and label them."""
        marker, cells = self._found["marker"], [self._found[key] for key in keys]
        labels = [
            typed(each, kinds[name], guess=untyped or kinds[name].is_numeric())
            for each, name in zip(cells, keys.values(), strict=True)
        ]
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

    def _spacings(self) -> Spacings:
        return Spacings(
            seen=self._of("gaps") + (self.listed > 0),
            lowest=self._of("lowest"),
            highest=self._of("highest"),
            widest=self._of("widest"),
            log_gaps=self._of("log_gaps"),
        )

    def _check_unchanged(self, unchanged: bool) -> None:
        if not unchanged:
            raise InputError(
                f"The rows of {self._source.name} changed between two readings. If it is a query "
                "that samples, or a file that is being written, save a copy and use that."
            )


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
