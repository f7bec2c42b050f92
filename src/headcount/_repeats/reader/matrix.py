"""A matrix of counts or of presences, with kinds along one side and sites along the other."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from headcount._core.arrays import Ints
from headcount._core.errors import check_choice
from headcount._core.questions import Choice, Question
from headcount._repeats.model.frequencies import Frequencies
from headcount._repeats.reader.options import KindsIn
from headcount._repeats.reader.roles import CELLS, KIND, are_counts, named
from headcount._tables.cells import as_text, is_blank, read_mark, whole_numbers
from headcount._tables.labels import read_labels
from headcount._tables.messages import names_listed
from headcount._tables.roles import filled, numbers_rows, resolve
from headcount._tables.sources import Source

Label = str | int | None

ALL_TOGETHER = "all together"
_SITE = r"(site|plot|sample|station|trap|quadrat|transect|unit|visit)s?(id|no|name)?"


class Matrix:
    """The counts of a table. A blank cell is 0, and a tick is 1.

    Attributes
    ----------
    by
        The names of the labels that `samples` gives.
    notes
        Sentences on how it was read.
    """

    def __init__(
        self,
        source: Source,
        by: Sequence[str],
        column: str | None,
        columns: Sequence[str],
        kinds_in: KindsIn | None,
    ) -> None:
        free = [each for each in source.columns if each not in (*by, *columns)]
        # Only in the first column can numbers be names.
        heads = [each for each in free if not are_counts(filled(source, each))]
        numbered = [each for each in free[:1] if numbers_rows(source.sample[each])]
        heads = named(f"{_SITE}|id", free[:1]) + numbered + heads
        label = column or next(iter(named(f"{KIND.names}|{_SITE}", heads) + heads), None)
        self._names = resolve(source, {CELLS: columns or None}, [*by, label or ""]).all(CELLS)
        rows = source.fetch(*self._names, *by, *filter(None, [label]))
        rows.columns = {**rows.columns, **{name: _counts(rows[name]) for name in self._names}}
        self._cells = np.column_stack([whole_numbers(rows, name) for name in self._names])
        names = zip(rows[label] if label else [None] * len(rows), rows.numbers, strict=True)
        self._row_names = [as_text(name) or f"row {number}" for name, number in names]
        self.notes = self._drop_totals()
        side = label or next(iter(by), "")
        self._in_rows = _kinds_in(source, kinds_in, side, self._names) == "rows"
        labels = [read_labels(rows[name], name, source) for name in by]
        self.notes += [note for each in labels for note in each.notes]
        by_row = ([each.values[at] for at in each.codes] for each in labels)
        self._groups = list(zip(*by_row, strict=True))
        self.by = list(by) or ["site" if self._in_rows or not label else label]

    def _drop_totals(self) -> list[str]:
        """Leave out a column that is the sum of several others in every row."""
        sums = (2 * self._cells == self._cells.sum(axis=1, keepdims=True)).all(axis=0)
        if sums.sum() != 1 or len(self._cells) < 4:
            return []
        self._cells = self._cells[:, ~sums]
        return [f"Left out: column {self._names.pop(sums.argmax())!r}, the sum of the others."]

    def samples(self, presence: bool, split: bool) -> dict[tuple[Label, ...], Frequencies]:
        """Return the sample of each group or site if they are `split`, and then that of all."""
        names = np.unique(self._row_names, return_inverse=True)[1]

        def by_site(rows: Sequence[int] | slice) -> Ints:
            if not self._in_rows:
                return self._cells[rows]
            added = np.zeros((names.max() + 1, len(self._names)), dtype=np.int64)
            np.add.at(added, names[rows], self._cells[rows])
            return added.T

        whole, parts = by_site(slice(None)), dict[tuple[Label, ...], Ints]()
        if self._groups or (split and not presence and not self._in_rows):
            members: dict[tuple[Label, ...], list[int]] = {}
            for row, group in enumerate(self._groups or zip(self._row_names, strict=True)):
                members.setdefault(group, []).append(row)
            parts = {group: by_site(rows) for group, rows in members.items()}
        elif split and not presence:
            parts = {(name,): whole[[at]] for at, name in enumerate(self._names)}
        parts[(ALL_TOGETHER,) * len(self.by)] = whole
        if presence:
            return {group: Frequencies.of_presence(cells > 0) for group, cells in parts.items()}
        sums = {group: cells.sum(axis=0) for group, cells in parts.items()}
        return {
            group: Frequencies(Counter(each[each > 0].tolist())) for group, each in sums.items()
        }


def _counts(cells: list[object]) -> list[object]:
    """Return the counts, and as it is any cell that holds none."""
    marks = {cell: 0 if is_blank(cell) else read_mark(cell) for cell in set(cells)}
    return [cell if marks[cell] is None else marks[cell] for cell in cells]


def _kinds_in(source: Source, given: KindsIn | None, label: str, columns: list[str]) -> KindsIn:
    if given:
        check_choice(given, "kinds_in", ("rows", "columns"))
        return given
    if named(KIND.names, [label]):
        return "rows"
    if named(_SITE, [label]):
        return "columns"
    raise Question(
        f"{source.name} has the columns {names_listed(columns)}. What are those?",
        [
            Choice("Sites or sampling units: each row is a kind", {"kinds_in": "rows"}),
            Choice("Kinds: each row is a site or a sampling unit", {"kinds_in": "columns"}),
        ],
    )
