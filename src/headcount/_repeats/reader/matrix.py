"""A matrix of counts or of presences, with kinds along one side and sites along the other."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import compress, takewhile

import numpy as np

from headcount._core.arrays import Bools, Ints
from headcount._core.errors import check_choice
from headcount._core.questions import Choice, Question
from headcount._repeats.model.frequencies import Frequencies
from headcount._repeats.reader.layout import (
    CELLS,
    KIND,
    SITE,
    KindsIn,
    are_counts,
    named,
    names_rows,
)
from headcount._tables.cells import as_text, is_blank, read_mark, whole_numbers
from headcount._tables.labels import read_labels
from headcount._tables.messages import names_listed
from headcount._tables.roles import filled, resolve
from headcount._tables.sources import Source

Label = str | int | None

ALL_TOGETHER = "all together"
# Fewer counts than this often match a sum or a richness by chance.
_FEWEST_CELLS = 8


def read_matrix(
    source: Source,
    by: list[str],
    column: str | None,
    columns: Sequence[str],
    kinds_in: KindsIn | None,
    presence: bool,
    split: bool,
) -> tuple[list[str], dict[tuple[Label, ...], Frequencies], list[str]]:
    """Return the names of the labels, the samples under their labels, and notes on the table.

    The sample of all together comes last, after each group's or site's if they are `split`.
    """
    label, names = _find_columns(source, by, column, columns)
    rows = source.fetch(*names, *by, *filter(None, [label]))
    rows.columns = {**rows.columns, **{name: _counts(rows[name]) for name in names}}
    cells, notes = np.column_stack([whole_numbers(rows, name) for name in names]), []
    rows.ask_about(np.flatnonzero(_summaries(cells.T)).tolist(), "a summary of the others")
    if (sums := _proven_sum(cells)).any():
        cells = cells[:, ~sums]
        notes.append(f"Left out: column {names.pop(sums.argmax())!r}, the sum of the others.")
    in_rows = _kinds_in(source, kinds_in, label or next(iter(by), ""), names) == "rows"
    heads = zip(rows[label] if label else [None] * len(rows), rows.numbers, strict=True)
    row_names = [as_text(name) or f"row {number}" for name, number in heads]
    kinds = np.unique(row_names, return_inverse=True)[1]

    def by_site(which: list[int] | slice) -> Ints:
        if not in_rows:
            return cells[which]
        added = np.zeros((kinds.max() + 1, len(names)), dtype=np.int64)
        np.add.at(added, kinds[which], cells[which])
        return added.T

    labels = [read_labels(rows[name], name, source) for name in by]
    notes += [note for each in labels for note in each.notes]
    whole, parts = by_site(slice(None)), dict[tuple[Label, ...], Ints]()
    if by or (split and not presence and not in_rows):
        members: defaultdict[tuple[Label, ...], list[int]] = defaultdict(list)
        by_row = [[each.values[at] for at in each.codes] for each in labels]
        for row, group in enumerate(zip(*by_row or [row_names], strict=True)):
            members[group].append(row)
        parts = {group: by_site(own) for group, own in members.items()}
    elif split and not presence:
        parts = {(name,): whole[[at]] for at, name in enumerate(names)}
    by = by or ["site" if in_rows or not label else label]
    parts[(ALL_TOGETHER,) * len(by)] = whole
    return by, {group: _sample(own, presence) for group, own in parts.items()}, notes


def _find_columns(
    source: Source, by: list[str], column: str | None, columns: Sequence[str]
) -> tuple[str | None, list[str]]:
    """Return the column that names the rows, if there is one, and those that hold the counts."""
    free = [each for each in source.columns if each not in (*by, *columns)]
    heads = [each for each in free[:1] if names_rows(source, each)]
    heads += [each for each in free if not are_counts(filled(source, each))]
    label = column or next(iter(named(f"{KIND.names}|{SITE}", heads) + heads), None)
    names = resolve(source, {CELLS: columns or None}, [*by, label or ""]).all(CELLS)
    if not (columns or names[1:]):
        raise Question(
            f"{source.name} has counts only under {names[0]!r}, but a matrix has a column for each "
            "site or for each kind. Is it a list?",
            [Choice("Yes: each row has a kind and its count", {"layout": "counts"})],
        )
    # Ids, years and heights stand beside the counts. They are never small, or name every row.
    counts = {name: [read_mark(cell) or 0 for cell in source.sample[name]] for name in names}
    leading, trailing = (
        list(takewhile(lambda name: min(counts[name]) >= 10, side)) for side in (names, names[::-1])
    )
    first = counts[names[0]]
    ids = names[:1] if not label and min(first) and len(set(first)) == len(first) else []
    cells = np.column_stack([*counts.values()])
    summaries = list(compress(names, _summaries(cells) & ~_proven_sum(cells)))
    doubtful = [name for name in names if name in (*(leading or ids), *trailing, *summaries)]
    if doubtful and not columns and len(rest := [n for n in names if n not in doubtful]) > 1:
        apart: dict[str, object] = {} if label or names[0] in rest else {"column": names[0]}
        if not apart or doubtful[1:]:
            apart["matrix_columns"] = rest
        raise Question(
            f"Are the numbers under {names_listed(doubtful)} in {source.name} counts?",
            [
                Choice("No: they name, describe or sum up the rows", apart),
                Choice("Yes, like the rest", {"matrix_columns": names}),
            ],
        )
    return label, names


def _proven_sum(cells: Ints) -> Bools:
    """Mark the column that is the sum of all the others, in too many rows for chance."""
    sums: Bools = (2 * cells == cells.sum(axis=1, keepdims=True)).all(axis=0)
    return sums & (sums.sum() == 1 and len(cells) >= 4)


def _summaries(cells: Ints) -> Bools:
    """Mark up to two outer columns that hold the sum or the richness of the columns within."""
    marked = np.zeros(width := cells.shape[1], dtype=bool)
    for start, stop in (0, width - 1), (0, width - 2), (1, width), (2, width), (1, width - 1):
        if min((inner := cells[:, start:stop]).shape) > 1 and inner.size >= _FEWEST_CELLS:
            for summary in inner.sum(axis=1), np.count_nonzero(inner, axis=1):
                for at in *range(start), *range(stop, width):
                    marked[at] |= summary.max() > 2 and np.array_equal(cells[:, at], summary)
    return marked


def _counts(cells: list[object]) -> list[object]:
    """Return the counts, with 0 for a blank and 1 for a tick, and any other cell as it is."""
    marks = {cell: 0 if is_blank(cell) else read_mark(cell) for cell in set(cells)}
    return [cell if marks[cell] is None else marks[cell] for cell in cells]


def _sample(by_site: Ints, presence: bool) -> Frequencies:
    if presence:
        return Frequencies.of_presence(by_site > 0)
    return Frequencies(Counter(filter(None, by_site.sum(axis=0).tolist())))


def _kinds_in(source: Source, given: KindsIn | None, label: str, columns: list[str]) -> KindsIn:
    if given:
        check_choice(given, "kinds_in", ("rows", "columns"))
        return given
    if named(KIND.names, [label]):
        return "rows"
    if named(SITE, [label]):
        return "columns"
    raise Question(
        f"{source.name} has the columns {names_listed(columns)}. What are those?",
        [
            Choice("Sites, traps or visits: each row is a kind", {"kinds_in": "rows"}),
            Choice("Kinds: each row is a site, trap or visit", {"kinds_in": "columns"}),
        ],
    )
