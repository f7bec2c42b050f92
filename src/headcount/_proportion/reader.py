"""A table of successes beside the trials or the failures, or with a row for each trial."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._core.spelling import option
from headcount._core.wording import counted
from headcount._inference.evidence import Account
from headcount._proportion.model.posterior import too_many
from headcount._tables.cells import read_count, read_mark, whole_numbers
from headcount._tables.labels import read_labels
from headcount._tables.names import name_key
from headcount._tables.roles import (
    BY,
    Role,
    candidates,
    filled,
    fits,
    numbers_rows,
    resolve,
    unused_numbers,
)
from headcount._tables.sources import Source


def _are_counts(cells: list[Any]) -> bool:
    return any(read_count(cell) is not None for cell in cells)


def _counts(name: str, usual: str) -> Role:
    return Role(name, name, usual, _are_counts, lambda name, _: "%" in name, by_name=True)


SUCCESSES = _counts("successes", "success(es)?|hits|heads|wins|conversions|positives?")
TRIALS = _counts("trials", "trials|attempts|tries|tosses|total|n|tested|visitors")
FAILURES = _counts("failures", "failures?|misses|tails|losses|negatives?")
_COUNTS = _counts("counts", "")
OUTCOME = Role("outcome", "outcomes", plausible=lambda cells: {*map(read_mark, cells)} <= {0, 1})


def read_trials(
    source: Source, named: dict[Role, str | None], by: str | Sequence[str]
) -> tuple[NDArray[Any], NDArray[Any], dict[str, NDArray[Any]], Account]:
    """Return each group's successes, trials and labels, and what to say of the table.

    Rows that agree in the columns `by` are added up. Without any, a row of counts is a group.
    """
    by = resolve(source, {BY: by}).all(BY)
    roles = _count_columns(source, {role: name for role, name in named.items() if name}, by)
    names = by or ([] if OUTCOME in roles else _name_column(source, [*roles.values()]))
    rows = source.fetch(*roles.values(), *names)
    if not len(rows):
        raise InputError(f"There are no rows in {source.name}. Check the data.")
    tries: NDArray[Any]
    if column := roles.get(OUTCOME):
        marks = {cell: mark for cell in set(rows[column]) if (mark := read_mark(cell)) is not None}
        rows.columns = {**rows.columns, column: [marks.get(cell, cell) for cell in rows[column]]}
        hits, tries = whole_numbers(rows, column), np.ones(len(rows))
    else:
        hits, tries = (whole_numbers(rows, column) for column in roles.values())
    if FAILURES in roles:  # A sum of floats cannot wrap around, and is exact below the limit.
        tries = hits + tries.astype(float)
    if (bad := np.flatnonzero(hits > tries)).size:
        text = too_many(hits[bad[0]], tries[bad[0]], f", in {rows.place(bad[0])}")
        if TRIALS in roles and (hits >= tries).all():
            swapped = {"successes": roles[TRIALS], "trials": roles[SUCCESSES]}
            raise Question(text, [Choice("The columns are the other way round", swapped)])
        raise Question(text, [Choice("Leave out such rows", rows.skipping(bad))])

    columns = {name: read_labels(rows[name], name, source if by else None) for name in names}
    unread = candidates(source, _COUNTS, (at for at in source.columns if at not in rows.columns))
    notes, shown = [*source.remarks(), *unused_numbers(source, unread)], np.arange(len(rows))
    if rows.blank and OUTCOME in roles:
        notes.append(f"Left out: {counted(rows.blank, 'row')} with no outcome.")
    if by or OUTCOME in roles:
        codes = np.column_stack([0 * shown, *(column.codes for column in columns.values())])
        _, first, group = np.unique(codes, axis=0, return_index=True, return_inverse=True)
        shown, group = np.unique(first[group.ravel()], return_inverse=True)
        hits, tries = (np.bincount(group, counts) for counts in (hits, tries))
        notes += [note for column in columns.values() for note in column.notes]
    labels = {
        name: np.array(column.values, dtype=object)[column.codes[shown]]
        for name, column in columns.items()
    }
    unnamed = {"group": np.array(["all"])} if OUTCOME in roles else {"row": np.array(rows.numbers)}
    return hits, tries, labels or unnamed, Account(notes, questions=source.questions)


def _count_columns(source: Source, named: dict[Role, str], by: list[str]) -> dict[Role, str]:
    """Return the column of outcomes, or else of successes and then of trials or failures."""
    if OUTCOME in named:
        return {OUTCOME: resolve(source, {OUTCOME: named[OUTCOME]})[OUTCOME]}
    if TRIALS in named and FAILURES in named:
        raise InputError(f"Give {option('trials')} or {option('failures')}, not both.")
    free = [each for each in source.columns if each not in by]
    counts = candidates(source, _COUNTS, free)
    # Beside a third column of counts, such as draws, the failures may not be all the other trials.
    paired = TRIALS not in named and len(counts) == 2 and fits(source, [FAILURES])
    other = FAILURES if FAILURES in named or paired else TRIALS
    if other in named or fits(source, [other]):
        found = resolve(source, {role: named.get(role) for role in (SUCCESSES, other)}, by)
        return {role: found[role] for role in (SUCCESSES, other)}
    ticks = candidates(source, OUTCOME, free)
    choices = [
        Choice(f"Each row is one, with its outcome in {each}", {"outcome": each}) for each in ticks
    ]
    totals = [each for each in counts if each not in ticks and counts[1:]]
    totals, misses = [each for each in totals if not numbers_rows(source.sample[each])], []
    if not ticks:
        hits = resolve(source, {SUCCESSES: named.get(SUCCESSES)}, by)[SUCCESSES]
        misses = [each for each in counts if each != hits]
        totals = [each for each in misses if _could_include(source, each, hits)]
    choices += [Choice(f"{each} counts all the trials", {"trials": each}) for each in totals]
    choices += [Choice(f"{each} counts only the failures", {"failures": each}) for each in misses]
    if not choices:
        raise InputError(f"No column of {source.name} could hold the trials. Check the data.")
    raise Question(f"Where are the trials in {source.name}?", choices)


def _could_include(source: Source, trials: str, successes: str) -> bool:
    """Tell whether the trials are no fewer than the successes, but for the odd mistyped row."""
    pairs = zip(source.sample[trials], source.sample[successes], strict=True)
    short = [(read_count(whole) or 0) < (read_count(part) or 0) for whole, part in pairs]
    return 4 * sum(short) <= len(short)


def _name_column(source: Source, counts: Sequence[str]) -> list[str]:
    """Return the columns of words or groups that tell the rows apart, or the only other one."""
    others = [column for column in source.columns if column not in counts]
    named = [
        column
        for column in others
        if name_key(column) == "group"
        or any(re.search(r"[^\d,.% ]", str(cell)) for cell in filled(source, column))
    ]
    for count in range(2, len(named) + 1):
        labels = list(zip(*(source.sample[column] for column in named[:count]), strict=True))
        if len({label[:-1] for label in labels}) < len(set(labels)) == len(labels):
            return named[:count]
    return named[:1] or (others if len(others) == 1 else [])
