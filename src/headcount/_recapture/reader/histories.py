"""Capture histories: from marks for each occasion, patterns such as 0101, or identifiers.

A missed match of identifiers inflates the estimate and a false one deflates it, so every merger of
spellings is reported.
"""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from numbers import Number
from typing import Any

import numpy as np

from headcount._core.arrays import Bools, Floats, Ints
from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._core.spelling import option
from headcount._core.wording import counted
from headcount._recapture.model.captures import Captures, Histories
from headcount._recapture.model.equal import chapman
from headcount._recapture.reader.formats import ENCOUNTERS
from headcount._recapture.reader.occasions import CALENDAR_NAME, span
from headcount._recapture.reader.studies import CatchTable, Read, are_counts, is_named
from headcount._tables.cells import as_text, is_blank, read_count, read_mark, whole_numbers
from headcount._tables.labels import find_spellings, join_spellings
from headcount._tables.messages import shown
from headcount._tables.names import name_key, stem
from headcount._tables.roles import Role, filled
from headcount._tables.sources import Rows, Source

_INDIVIDUAL = "individual|animal|fish|bug|case|person|patient|pit|(pit)?tag|band|ring"
ID = Role("identifier", "identifiers", f"({_INDIVIDUAL})(id|no|number)?|id|name|email")
COUNT = Role("count", "counts", "counts?|freq(uency)?|n|cases|individuals", are_counts)
HISTORY_NAME = "ch|(capture|encounter)?history|pattern"
MARKS = Role(
    "occasions",
    "occasions",
    rf"{HISTORY_NAME}|\D+\d+",
    lambda cells: False,
    lambda name, cells: not all(re.match(r"[01]+( |$)", str(at)) for at in cells),
    several=True,
)
TIME_NAME = "visit|day|night|week|month|year|date|(date)?time|timestamp|when"
ROLE_NAME = f"{ID.names}|{COUNT.names}|{HISTORY_NAME}"

_TRAIT_NAME = (
    "(is|has)?(sex|gender|(fe)?male|adult|juvenile|age|group|infected|pregnant|treated|total|sum)"
)
_MOST_INDIVIDUALS = 10**15
"""Counts are added up as floats, which are exact below this."""
_NEW_BY_CHANCE = 5
"""A list that should find so many new individuals finds none less than once in 100 studies."""
_MISSING = frozenset({"-", "#N/A"})
"""What people pad the shorter lists with, besides the usual blanks."""
_PLACEHOLDER = re.compile(r"un(known|marked|tagged|banded|ringed|read)|no ?(tag|id)|new|\?+", re.I)
_ZERO_FRACTION = re.compile(r"(-?\d+)\.00?")


def typed(cell: object) -> str:
    """Return a cell as it would be typed, or nothing if it stands for a missing value."""
    text = "" if is_blank(cell) else as_text(cell)
    if whole := _ZERO_FRACTION.fullmatch(text):
        return whole[1]
    return "" if text in _MISSING else text


def from_lists(
    lists: Iterable[Iterable[Hashable]], exact: bool | None, source: Source, column: str = "id"
) -> Captures:
    """Count one list of identifiers for each occasion. A repeat within a list counts once.

    Spellings are kept apart if `exact`, and else merged. If it is None they are merged where that
    is safe, and the options of `source` for this `column` settle the rest.
    """
    spelled = [[name for name in map(_spelling, cells) if name is not None] for cells in lists]
    texts = Counter(name for names in spelled for name in names if isinstance(name, str))
    nameless, notes = set() if exact else _placeholders(texts, exact), []
    usual = join_spellings(texts, column, source, ids=True) if exact is None else {}
    if exact is False:
        safe, doubtful = find_spellings(texts, ids=True)
        usual = {text: doubtful.get(first, first) for text, first in safe.items()} | doubtful
    if usual:
        other, first = next(iter(usual.items()))
        notes.append(
            f"Matched despite case, punctuation or leading zeros: {counted(len(usual), 'spelling')}"
            f", such as {shown(other)} for {shown(first)}. "
            f"{option('exact_ids', True)} keeps them apart."
        )
    notes += [f"Each {shown(text)} is a different individual." for text in nameless]
    catches = [
        {object() if name in nameless else usual.get(name, name) for name in names}  # type: ignore[call-overload]
        for names in spelled
    ]
    if repeats := sum(map(len, spelled)) - sum(map(len, catches)):
        notes.append(f"Not counted: {counted(repeats, 'repeat')} within one occasion.")
    return Captures.from_histories(Histories.from_sets(catches), notes)


def _spelling(cell: Hashable) -> Hashable:
    """Make 1, 1.0 and "1" alike. Tuples and other objects are compared as they are."""
    return (typed(cell) or None) if isinstance(cell, str | Number) or is_blank(cell) else cell


def _placeholders(texts: Counter[str], exact: bool | None) -> set[str]:
    """Thirty animals written down as "untagged" are not one that was caught thirty times."""
    found = [text for text, times in texts.items() if times > 1 and _PLACEHOLDER.fullmatch(text)]
    if found and exact is None:
        text = f"{shown(found[0])} occurs {texts[found[0]]:,} times. Whom does it stand for?"
        several = Choice("A different individual each time", {"exact_ids": False})
        raise Question(text, [several, Choice("One individual", {"exact_ids": True})])
    return set(found)


def was_caught(cell: object) -> bool | None:
    """Return whether `cell` says caught, or None if it is no such mark."""
    return bool(mark) if (mark := read_mark(cell)) in (0, 1) else None


def read_marks(columns: Iterable[Sequence[Any]], place: Callable[[int, int], str]) -> Bools:
    """Read a column of marks for each occasion. Blanks mean missed only if nothing else does.

    `place` says where a cell stands, given its column and its row.
    """
    texts = [["" if is_blank(cell) else str(cell).strip() for cell in cells] for cells in columns]
    meaning = {text: was_caught(text) for text in set().union(*texts)}
    if False not in meaning.values():
        meaning[""] = False
    for column, cells in enumerate(texts if None in meaning.values() else ()):
        for row, text in enumerate(cells):
            if meaning[text] is None:
                raise InputError(
                    f"There is {shown(text) if text else 'a blank'} in {place(column, row)}. "
                    "Write 1 where an individual was caught and 0 where it was not."
                )
    return np.array([[meaning[text] for text in cells] for cells in texts], dtype=bool).T


def read_patterns(
    patterns: Sequence[Any], place: Callable[[int], str] = lambda row: f"history {row + 1}"
) -> Bools:
    """Read histories that are each one text, such as 0101 or 0 1 0 1, or one row of marks."""
    rows = [list(each.replace(" ", "") if isinstance(each, str) else each) for each in patterns]
    for index, row in enumerate(rows):
        if len(row) != len(rows[0]):
            raise InputError(
                f"Found {counted(len(row), 'mark')} in {place(index)}, but {len(rows[0])} in "
                f"{place(0)}. Give each history one 0 or 1 for every occasion, leading zeros too."
            )
    return read_marks(zip(*rows, strict=True), lambda column, row: place(row))


def from_marks(marks: Bools, counts: Ints | None = None) -> Captures:
    """Count a row of marks for each individual, or for each pattern that `counts` share.

    A negative count is of those that were lost at their last capture.
    """
    signed = np.ones(len(marks)) if counts is None else counts.astype(float)
    weights: Floats = np.abs(signed)
    if not marks.size:
        raise InputError("There are no capture histories. Give one for each individual caught.")
    if weights.sum() > _MOST_INDIVIDUALS:
        raise InputError(f"The counts add up to more than {_MOST_INDIVIDUALS:.0e}. Check them.")
    never = int(weights[~marks.any(axis=1)].sum())
    note = f"Not counted: {counted(never, 'history', 'histories')} with no capture."
    captures = Captures.from_histories(Histories.from_marks(marks, weights), [note] * bool(never))
    lost = (signed < 0) & marks.any(axis=1)
    made = marks[lost][:, marks[weights > 0].any(axis=0)].cumsum(axis=1)
    return captures.with_losses(made.argmax(axis=1), weights[lost]) if lost.any() else captures


def holds_marks(source: Source, column: str) -> bool:
    """Tell whether a column holds 0s and 1s, or their like, even if among other values.

    A typo, or a 2 for two captures, is then refused and does not silently drop an occasion.
    """
    marks = list(map(cache(was_caught), map(str, filled(source, column))))
    return marks.count(None) <= len(marks) / 3 or (marks.count(False) > 1 and True in marks)


def holds_patterns(source: Source, column: str) -> bool:
    """Tell whether a column holds whole histories, such as 0101."""
    cells = list(map(str, filled(source, column)))
    patterns = all(re.fullmatch("[01 ]+", cell) for cell in cells) and any(at[1:] for at in cells)
    return is_named(column, HISTORY_NAME) or (patterns and not is_named(column, TIME_NAME))


def mark_columns(table: CatchTable[Captures]) -> list[str]:
    """Return the columns of marks, if there are several, or ask about one that may be a trait."""
    source, free = table.source, [name for name in table.free if not is_named(name, ROLE_NAME)]
    # A column of ticks may stay empty for longer than the sample lasts.
    used = [name for name in free if filled(source, name) or len(source.fetch(name))]
    if len(marks := [name for name in used if holds_marks(source, name)]) < 2:
        return []
    # Whatever day3 holds, it is an occasion if day1 and day2 are.
    stems = {stem(name) for name in marks if name[-1].isdigit()} - {"", "column"}
    marks = [name for name in used if name in marks or (name[-1].isdigit() and stem(name) in stems)]
    is_series = max(Counter(filter(None, map(_family, marks))).values(), default=0) > 1
    for name in marks:
        if is_named(name, _TRAIT_NAME) or (is_series and not _family(name)):
            raise _occasion_or_trait(table, name, marks)
    return marks


def arrange_histories(table: CatchTable[Captures], occasions: list[str]) -> Read[Captures]:
    """Arrange a table with a row for each individual, or for each pattern with its count."""
    options, identifier, occasions = table.options, None, table.take(MARKS, occasions)
    if count := options.get("count") or _count_column(table, occasions):
        (count,) = table.take(COUNT, count)
    elif named := options.get("identifier") or table.named(ID.names):
        (identifier,) = table.take(ID, named)
    timed = all(is_named(stem(at), TIME_NAME) or _family(at) == "time" for at in occasions)
    timed |= occasions == [ENCOUNTERS]

    def read(rows: Rows) -> Captures:
        if occasions[1:]:
            marks = read_marks(
                (rows[name] for name in occasions),
                lambda column, row: f"column {occasions[column]!r}, {rows.place(row)}",
            )
        else:
            marks = read_patterns(list(map(typed, rows[occasions[0]])), rows.place)
        if identifier:
            marks = _one_row_for_each(table, rows[identifier], identifier, marks)
        counts = (
            _read_counts(rows, count, marks, not occasions[1:])
            if count
            else np.ones(len(marks), int)
        )
        if occasions[2:] and "occasions" not in options:
            _check_not_nested(table, occasions, marks, abs(counts))
        return replace(from_marks(marks, counts), timed=timed, days=span(occasions, options))

    return read


def _read_counts(rows: Rows, column: str, marks: Bools, signed: bool) -> Ints:
    """Read how many share each history. Beside patterns, as in MARK, that may be `signed`."""
    cells = rows[column]
    negative = [signed and bool(re.fullmatch(r"-\d+", as_text(cell))) for cell in cells]
    # The count of those on no list is the unknown, and is often written as NA or ?.
    for at in np.flatnonzero(np.logical_or(negative, ~marks.any(axis=1))):
        cells[at] = read_count(as_text(cells[at]).lstrip("-")) or 0
    return whole_numbers(rows, column) * np.where(negative, -1, 1)


def _count_column(table: CatchTable[Captures], occasions: Sequence[str]) -> str | None:
    """Return the column that says how many share each history, or None if each row is one."""
    sample = {name: list(map(str, cells)) for name, cells in table.source.sample.items()}
    rows = list(zip(*(sample[name] for name in sample if name in occasions), strict=True))
    # A column called n or count may well add up each individual's captures instead.
    caught = cache(was_caught)
    captures = [str(sum(map(bool, map(caught, row)))) for row in rows]
    others = [at for at in table.free if sample[at] != captures and not is_named(at, ID.names)]
    keys = zip(*(sample[name] for name in sample if name not in table.free), strict=True)
    distinct = len(set(keys)) == len(rows)
    named = [name for name in others if is_named(name, COUNT.names)]
    if len(named) == 1 and (distinct or not table.named(ID.names)):
        return named[0]
    numeric = [name for name in table.counts(others) if not {*sample[name]} <= {"0", "1"}]
    for name in named or numeric * (distinct and "identifier" not in table.options):
        raise Question(
            f"Does column {name!r} say how many individuals share each history?",
            [Choice("Yes", {"count": name}), table.ignoring("No", name)],
        )
    return None


def _one_row_for_each(
    table: CatchTable[Captures], cells: list[Any], column: str, marks: Bools
) -> Bools:
    """Join the rows that share an identifier, if the user has said that it is one."""
    names = [typed(cell) or f" {row}" for row, cell in enumerate(cells)]
    distinct, places, rows = np.unique(names, return_inverse=True, return_counts=True)
    if rows.max() > 1 and "identifier" not in table.options:
        raise table.several(
            f"{shown(distinct[rows.argmax()])} has several histories in column {column!r}.",
            [column],
            [],
            table.ignoring("All together, with an individual in each row", column),
            Choice("All together, joining the rows of each individual", {"identifier": column}),
        )
    if rows.max() > 1:
        table.notes.append(f"Rows with the same {shown(column)} are one individual.")
    joined = np.zeros((distinct.size, marks.shape[1]), bool)
    np.logical_or.at(joined, places, marks)
    return joined


def _check_not_nested(
    table: CatchTable[Captures], columns: list[str], marks: Bools, counts: Ints
) -> None:
    """Ask about a column that finds no one new, though the other lists must have missed many.

    That is how a trait such as died looks, and as a list it would prove that none are left.
    """
    alone = counts @ (marks & (marks.sum(axis=1, keepdims=True) == 1))
    for at, name in enumerate(columns):
        if not alone[at] and not _family(name) and counts @ marks[:, at]:
            others = from_marks(np.delete(marks, at, axis=1), counts)
            if counts @ marks[:, at] * (1 - others.seen / chapman(others)) > _NEW_BY_CHANCE:
                raise _occasion_or_trait(table, name, columns)


def _occasion_or_trait(table: CatchTable[Captures], name: str, columns: list[str]) -> Question:
    return Question(
        f"Is column {name!r} an occasion, or a trait of the individuals?",
        [table.ignoring("A trait", name), Choice("An occasion", {"occasions": columns})],
    )


def _family(column: str) -> str | None:
    """Return what the name has in common with others of a series, such as day1 or Monday."""
    if CALENDAR_NAME.fullmatch(key := name_key(column)):
        return "time"
    if key[0].isdigit() or len(key) == 1:
        return "number" if key[0].isdigit() else "letter"
    return stem(key) if key[-1].isdigit() else None
