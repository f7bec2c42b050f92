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
from headcount._groups.model import Tally
from headcount._groups.reader.labels import MOST_TYPED, comparable, ranks, refuse_respellings, typed
from headcount._groups.reader.reduction import Arrays, Reduction
from headcount._serials.model.numbering.spacing import Spacings
from headcount._serials.reader.frames import refuse_unreadable, serial_frame, without_labels
from headcount._serials.reader.grammar import BLANK, UNREADABLE, SerialFormat
from headcount._serials.reader.odd_labels import odd_labels
from headcount._tables.cells import check_skipped
from headcount._tables.sources import Source
from headcount._tables.sources.frames import FrameSource

if TYPE_CHECKING:
    from narwhals import Schema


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
        self._name = source.name
        kinds = source.frame().collect_schema()
        keys = {f"key{place}": name for place, name in enumerate(by)}
        kept = keys | ({"along": along} if along else {})
        rows = serial_frame(source, column, form, kept).with_columns(
            comparable(new, kinds[old], old).alias(new) for new, old in kept.items()
        )
        # Numbers have no prefixes, and sorting is quicker without a column of empty text.
        has_series = not (by and kinds[column].is_numeric() and form.pattern is None)
        layout = [*keys, "series"] if has_series else [*keys], ["along"] if along else []
        self._reduction = Reduction(rows, *layout)
        found = self._found = self._reduction.summarise(step)
        if odd := _odd_series(found, keys, form) if has_series else ():
            if not skip_unreadable:
                refuse_unreadable(source, column, form, odd)
            self._reduction = Reduction(without_labels(rows, odd), *layout)
            found = self._found = self._reduction.summarise(step)

        markers = (found["marker"] == marker for marker in (0, BLANK, UNREADABLE))
        self.tally = Tally._make(int(found["rows"].sum(where=marked)) for marked in markers)
        if self.tally.skipped and not skip_unreadable:
            refuse_unreadable(source, column, form)
        check_skipped(self.tally.skipped, self.tally.listed)
        if not self.tally.listed:
            raise InputError(
                f"There are no serials in column {column!r} of {source.name}. "
                "Check the column and the data."
            )

        self._arrange(keys, kinds, untyped=not isinstance(source, FrameSource))
        self.series = self._of("series") if has_series else np.full(len(self._places), "")
        self.extent = (self._of("least_along"), self._of("most_along")) if along else None
        self.listed: Ints = self._of("rows") * (self._of("marker") == 0)
        self.spacings = self._spacings()

    def check_step(self, step: int) -> int:
        """Count the gaps that are no multiple of `step`, and let their groups' divisors show it."""
        progress.info("Checking for steps of %s", step)
        found = self._reduction.summarise(step)
        self._check_unchanged(np.array_equal(found["rows"], self._found["rows"]))
        divisor = np.gcd(self.spacings.divisor, found["off_step"][self._places])
        self.spacings = self.spacings._replace(divisor=divisor)
        return int(found["off_steps"].sum())

    def serials(self, groups: Ints) -> list[Ints]:
        """Fetch every serial that is listed in each of `groups`."""
        places = self._places[groups]
        fetched, serials = self._reduction.serials(self._found, places)
        counts = np.where(fetched, self._found["rows"], 0)
        ends = counts.cumsum()
        self._check_unchanged(len(serials) == ends[-1])
        return [serials[ends[place] - counts[place] : ends[place]] for place in places]

    def _arrange(self, keys: Mapping[str, str], kinds: Schema, *, untyped: bool) -> None:
        """Choose the summaries that are groups, put them in order, and label them."""
        marker, cells = self._found["marker"], [self._found[key] for key in keys]
        labels = [
            typed(each, kinds[name], guess=untyped or kinds[name].is_numeric())
            for each, name in zip(cells, keys.values(), strict=True)
        ]
        repeats = _repeats_next(cells, len(marker))
        places = np.flatnonzero(_are_groups(marker, labels, repeats))
        for each, name in zip(labels, keys.values(), strict=True):
            refuse_respellings(each, name)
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
        lowest, highest, widest = map(self._of, ("lowest", "highest", "widest"))
        # No engine has the gcd as an aggregate. This multiple of it serves to propose a step.
        divisor = np.gcd(highest - lowest, widest)
        if "off_step" in self._found:
            divisor = np.gcd(self._of("off_step"), divisor)
        return Spacings(
            seen=self._of("gaps") + (self.listed > 0),
            lowest=lowest,
            highest=highest,
            divisor=divisor,
            widest=widest,
            log_gaps=self._of("log_gaps"),
        )

    def _check_unchanged(self, unchanged: bool) -> None:
        if not unchanged:
            raise InputError(
                f"The rows of {self._name} changed between two readings. If it is a query that "
                "samples, or a file that is being written, save a copy and use that."
            )


def _odd_series(found: Arrays, keys: Iterable[str], form: SerialFormat) -> set[str]:
    """Return the odd labels, except those that have a named group to themselves."""
    series, read = found["series"], found["marker"] == 0
    if not (found["rows"][read] == 1).any():
        return set()
    counts: Counter[str] = Counter()
    for label, rows in zip(series[read].tolist(), found["rows"][read].tolist(), strict=True):
        counts[label] += rows
    cells = [found[key] for key in keys]
    shared = _repeats_next(cells, len(series))
    unnamed = np.all([np.ma.getmaskarray(each) for each in cells], axis=0)
    return odd_labels(counts, form) & set(series[shared | np.roll(shared, 1) | unnamed].tolist())


def _repeats_next(keys: Sequence[NDArray[Any]], count: int) -> Bools:
    """Mark the summaries that share their `keys` with the next."""
    same = np.arange(count) < count - 1
    for cells in keys:
        blank, values = np.ma.getmaskarray(cells), np.ma.getdata(cells)
        same[:-1] &= np.where(blank[1:], blank[:-1], values[1:] == values[:-1])
    return same


def _are_groups(marker: Ints, labels: Sequence[NDArray[Any]], repeats: Bools) -> Bools:
    """Mark the summaries that get a row. One of markers does if it is all that a label has."""
    named = np.zeros(len(marker), dtype=bool)
    for cells in labels:
        named |= ~np.ma.getmaskarray(cells)
    return np.where(marker == 0, True, named & ~repeats)
