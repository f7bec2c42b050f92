"""Telling which columns of a table hold the occasions, the identifiers and the counts."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from headcount._core.arrays import Bools, Ints
from headcount._core.errors import InputError
from headcount._core.spelling import option, spelled
from headcount._recapture.model.equal import chapman
from headcount._recapture.reader.identifiers import typed, unbroken
from headcount._recapture.reader.layout import only_named, stem
from headcount._recapture.reader.occasions import CALENDAR_NAME
from headcount._recapture.reader.tallying import read_mark, tally_histories
from headcount._tables.cells import read_count
from headcount._tables.columns import choose_column, filled, numbers_rows
from headcount._tables.messages import names_listed
from headcount._tables.sources import Source
from headcount._tables.sources.base import name_key

_INDIVIDUAL = r"individual|animal|bug|case|person|patient|pit|(pit)?tag|band|ring"
_ID_NAME = re.compile(f"({_INDIVIDUAL})(id|no|number)?|id|name|email")
_COUNT_NAME = re.compile(r"counts?|freq(uency)?|n|cases|individuals")
_CATCH_NAME = re.compile(f"{_COUNT_NAME.pattern}|catch|caught|removed")
_TIME_NAME = re.compile(r"visit|day|night|week|month|year|date|(date)?time|timestamp")
_OCCASION_NAME = re.compile(f"{_TIME_NAME.pattern}|occasion|session|sample|list|source|reviewer")
_SECR_OCCASION, _SECR_SESSION = re.compile("occasion"), re.compile("session")
_TIMES_NAME = re.compile(r"times(seen|caught|captured)?|n?captures|sightings")
_HISTORY_NAME = re.compile(r"ch|(capture)?history|pattern")
_TRAIT_NAME = re.compile(
    r"(is|has)?(sex|gender|(fe)?male|adult|juvenile|age|group|infected|pregnant|treated|total|sum)"
)
_NEW_BY_CHANCE = 5
"""A list that should find so many new individuals finds none less than once in 100 studies."""

Excluded = Collection[str | None]


def occasion_columns(source: Source, exclude: Excluded) -> list[str]:
    """Return the columns of marks; or that of patterns or of occasions; or those of lists."""
    columns = _filled_columns(source, exclude)
    if not columns:
        raise InputError(f"There are no captures in {source.name}. Check the data.")
    marks = [name for name in columns if not names_a_role(name) and holds_marks(source, name)]
    if len(marks) > 1:
        # Whatever day3 holds, it is an occasion if day1 and day2 are.
        stems = set(map(stem, marks)) - {None, "column"}
        marks = [name for name in columns if name in marks or stem(name) in stems]
        _refuse_traits(marks)
        return marks
    for names in (_HISTORY_NAME, _SECR_OCCASION, _OCCASION_NAME):
        if column := only_named(columns, names):
            return [column]
    if patterns := [name for name in columns if holds_patterns(source, name)]:
        return patterns[:1]
    _refuse_frequencies(source, columns)
    if _are_lists(source, columns):
        return columns
    raise InputError(
        f"{source.name} has no columns of 0s and 1s for two or more occasions. Give one file for "
        "each occasion, call columns of counts marked, caught and recaptured, or choose with "
        f"{option('occasions')} from: {names_listed(columns)}."
    )


def identifier_column(source: Source, name: str | None, exclude: Collection[str] = ()) -> str:
    """Return the column called `name`, or else the one that evidently names the individuals."""
    if set(source.columns) <= set(exclude):
        raise InputError(f"{source.name} has no column of identifiers. Add one.")
    name = name or named_identifier(source, exclude)
    others = [column for column in source.columns if column not in exclude]
    if not name and (counts := only_named(others, _CATCH_NAME)):
        route = spelled(python="Removals.from_file", command="headcount removal")
        raise InputError(
            f"Column {counts!r} of {source.name} holds counts, not identifiers. Add a column "
            f"'recaptured' or, if the catches were not put back, use {route}."
        )
    return choose_column(
        source,
        name,
        what="identifiers",
        option=option("identifier"),
        plausible=lambda cells: True,
        exclude=exclude,
    )


def named_identifier(source: Source, exclude: Excluded) -> str | None:
    """Return the column whose name says that it holds identifiers, if there is just one."""
    return only_named(_filled_columns(source, exclude), _ID_NAME)


def session_columns(source: Source, occasion: str) -> list[str]:
    """Return the column of sessions, if there is one besides: in secr, each is a population."""
    session = only_named(source.columns, _SECR_SESSION)
    return [session] if session and only_named([occasion], _SECR_OCCASION) else []


def names_a_time(column: str) -> bool:
    """Tell whether a name, such as date, night3 or Monday, shows that the occasions are times."""
    key = stem(column) or name_key(column)
    return bool(_TIME_NAME.fullmatch(key)) or _family(column) == "calendar"


def count_column(
    source: Source, occasions: Sequence[str], identifier: str | None, by: Sequence[str]
) -> str | None:
    """Return the column that says how many share each history, or None if each row is one."""
    others = [name for name in source.columns if name not in (*occasions, identifier, *by)]
    rows = list(zip(*(map(str, source.sample[name]) for name in occasions), strict=True))
    captures = [str(sum(map(bool, map(read_mark, row)))) for row in rows]
    # A column called n or count may well add up each individual's captures instead.
    others = [name for name in others if list(map(str, source.sample[name])) != captures]
    keys = zip(rows, *(map(str, source.sample[name]) for name in by), strict=True)
    named, distinct = only_named(others, _COUNT_NAME), len(set(keys)) == len(rows)
    if named and (distinct or not named_identifier(source, occasions)):
        return named
    numeric = [name for name in others if distinct and _could_count(source, name)]
    if doubtful := [named] if named else numeric:
        raise InputError(
            f"Column {doubtful[0]!r} of {source.name} may say how many share each history. If it "
            f"does, name it with {option('count')}; if each row is one individual, remove it."
        )
    return None


def names_a_role(column: object) -> bool:
    """Tell whether a name is usual for a column of identifiers, patterns or counts."""
    key = name_key(str(column))
    return any(names.fullmatch(key) for names in (_ID_NAME, _HISTORY_NAME, _COUNT_NAME))


def holds_marks(source: Source, column: str) -> bool:
    """Tell whether a column holds 0s and 1s, or their like, even if among other values.

    A typo, or a 2 for two captures, is then refused and does not silently drop an occasion.
    """
    marks = [read_mark(cell) for cell in filled(source, column)]
    return marks.count(None) <= len(marks) / 3 or (marks.count(False) > 1 and True in marks)


def holds_patterns(source: Source, column: str) -> bool:
    """Tell whether a column holds whole histories, such as 0101."""
    key, cells = name_key(column), filled(source, column)
    if _HISTORY_NAME.fullmatch(key) or _OCCASION_NAME.fullmatch(key):
        return bool(_HISTORY_NAME.fullmatch(key))
    patterns = all(re.fullmatch("[01]+", str(cell)) for cell in cells)
    return patterns and any(len(str(cell)) > 1 for cell in cells)


def _filled_columns(source: Source, exclude: Excluded) -> list[str]:
    # A column of ticks may stay empty for longer than the sample lasts.
    columns = [name for name in source.columns if name not in exclude]
    if empty := [name for name in columns if not filled(source, name)]:
        rows = source.fetch(*empty)
        return [name for name in columns if name not in empty or any(rows[name])]
    return columns


def _family(column: str) -> str | None:
    """Return what the name has in common with others of a series, such as day1 or Monday."""
    key = name_key(column)
    if CALENDAR_NAME.fullmatch(key):
        return "calendar"
    return "letter" if len(key) == 1 else stem(column) or ("date" if key[0].isdigit() else None)


def _refuse_traits(marks: Sequence[str]) -> None:
    """Beside day1, day2 and day3, a column of 0s and 1s called pregnant is hardly a fourth day."""
    is_series = max(Counter(filter(None, map(_family, marks))).values(), default=0) > 1
    for name in marks:
        if _TRAIT_NAME.fullmatch(name_key(name)) or (is_series and not _family(name)):
            raise _occasion_or_trait(name, marks)


def refuse_nested(columns: Sequence[str], marks: Bools, counts: Ints) -> None:
    """Refuse a column that finds no one new, though the other lists must have missed many.

    That is how a trait such as died looks, and as a list it would prove that none are left.
    """
    alone = counts @ (marks & (marks.sum(axis=1, keepdims=True) == 1))
    for at, name in enumerate(columns):
        if not alone[at] and not _family(name) and counts @ marks[:, at]:
            others = tally_histories(np.delete(marks, at, axis=1), counts)
            if counts @ marks[:, at] * (1 - others.seen / chapman(others)) > _NEW_BY_CHANCE:
                raise _occasion_or_trait(name, columns)


def _occasion_or_trait(name: str, columns: Sequence[str]) -> InputError:
    return InputError(
        f"Column {name!r} may be an occasion or a trait of the individuals. Name each occasion "
        f"with {option('occasions')}, from: {names_listed(columns)}."
    )


def _refuse_frequencies(source: Source, columns: Sequence[str]) -> None:
    if name := only_named(columns, _TIMES_NAME) or only_named(columns, _COUNT_NAME):
        route = spelled(python="Repeats.from_file", command="headcount repeats")
        raise InputError(
            f"Column {name!r} of {source.name} holds counts, but no column says on which "
            f"occasions. For how often each individual was seen, use {route}."
        )


def _could_count(source: Source, column: str) -> bool:
    """Tell whether a column holds whole numbers other than those of the rows."""
    cells = filled(source, column)
    is_named = _ID_NAME.fullmatch(name_key(column))
    return None not in map(read_count, cells) and not numbers_rows(cells) and not is_named


def _are_lists(source: Source, columns: Sequence[str]) -> bool:
    """Tell whether no column repeats a value, and each shares some with another."""
    rows = source.fetch(*columns)
    lists = [list(filter(None, map(typed, rows[name]))) for name in columns]
    keys = [set(map(unbroken, cells)) for cells in lists]
    times = Counter(key for each in keys for key in each)
    is_shared = all(any(times[key] > 1 for key in each) for each in keys)
    return is_shared and all(len(set(cells)) == len(cells) for cells in lists)
