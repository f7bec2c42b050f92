"""A table of successes, beside the trials or the failures."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount._core.errors import InputError
from headcount._core.spelling import option
from headcount._proportion.model.posterior import too_many
from headcount._tables.cells import read_count, whole_numbers
from headcount._tables.columns import choose_column, filled
from headcount._tables.labels import Labels, read_labels
from headcount._tables.sources import Source
from headcount._tables.sources.base import name_key

_SUCCESSES = re.compile("success(es)?|hits|heads|wins|conversions|positives?")
_TRIALS = re.compile("trials|attempts|tries|tosses|total|n|tested|visitors")
_FAILURES = re.compile("failures?|misses|tails|losses|negatives?")


class Trials(NamedTuple):
    """The counts of each group, the columns that name the groups, and sentences for the answer."""

    labels: dict[str, NDArray[Any]]
    successes: NDArray[Any]
    trials: NDArray[Any]
    notes: list[str]


def read_trials(
    source: Source,
    successes: str | None,
    trials: str | None,
    failures: str | None,
    by: Sequence[str],
) -> Trials:
    """Add up the rows that agree in the columns `by`. Without any, each row is a group."""
    by = [source.column(name) for name in by]
    successes, other, are_failures = _count_columns(source, successes, trials, failures, by)
    names = by or _name_column(source, (successes, other))
    rows = source.fetch(successes, other, *names)
    if not len(rows):
        raise InputError(f"There are no rows in {source.name}. Check the data.")
    hits, tries = whole_numbers(rows, successes), whole_numbers(rows, other)
    if are_failures:  # A sum of floats cannot wrap around, and is exact below the model's limit.
        tries = hits + tries.astype(float)
    if (bad := np.flatnonzero(hits > tries)).size:
        raise InputError(too_many(hits[bad[0]], tries[bad[0]], f", in {rows.place(bad[0])}"))

    columns = {name: read_labels(rows[name], name) for name in names}
    notes, shown = source.remarks(), np.arange(len(rows))
    if by:
        first_rows = _first_rows(list(columns.values()))
        shown, group = np.unique(first_rows, return_inverse=True)
        hits, tries = (np.bincount(group, counts) for counts in (hits, tries))
        notes += [note for column in columns.values() for note in column.notes]
    labels = {
        name: np.array(column.values, dtype=object)[column.codes[shown]]
        for name, column in columns.items()
    }
    return Trials(labels or {"row": np.array(rows.numbers)}, hits, tries, notes)


def _count_columns(
    source: Source, successes: str | None, trials: str | None, failures: str | None, by: list[str]
) -> tuple[str, str, bool]:
    """Return the column of successes, the other column, and whether that counts the failures."""
    if trials is not None and failures is not None:
        raise InputError(f"Give {option('trials')} or {option('failures')}, not both.")
    used = [*by, *(source.column(name) for name in (trials, failures) if name is not None)]

    def choose(name: str | None, what: str, usual: re.Pattern[str]) -> str:
        return choose_column(
            source, name, what=what, option=option(what), usual=usual, exclude=used
        )

    if (successes := choose(successes, "successes", _SUCCESSES)) in used:
        raise InputError(f"Column {successes!r} is named for two uses. Name different columns.")
    used.append(successes)
    # Beside a third column of counts, such as draws, the failures may not be all the other trials.
    counts = [each for each in source.columns if each not in used and _holds_counts(source, each)]
    paired = trials is None and len(counts) == 1 and _FAILURES.fullmatch(name_key(counts[0]))
    if failures is not None or paired:
        return successes, choose(failures, "failures", _FAILURES), True
    return successes, choose(trials, "trials", _TRIALS), False


def _holds_counts(source: Source, column: str) -> bool:
    return any(read_count(cell) is not None for cell in filled(source, column))


def _name_column(source: Source, counts: Sequence[str]) -> list[str]:
    """Return the first column that holds words or is called group, or else the only other one."""
    others = [column for column in source.columns if column not in counts]
    named = [
        column
        for column in others
        if name_key(column) == "group"
        or any(re.search(r"[^\d,.% ]", str(cell)) for cell in filled(source, column))
    ]
    return named[:1] or (others if len(others) == 1 else [])


def _first_rows(columns: Sequence[Labels]) -> NDArray[np.intp]:
    """Return, for each row, the first row that has the same labels."""
    codes = np.column_stack([column.codes for column in columns])
    _, first, group = np.unique(codes, axis=0, return_index=True, return_inverse=True)
    return first[group.ravel()]
