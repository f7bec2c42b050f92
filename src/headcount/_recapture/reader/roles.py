"""Telling which columns of a table hold the occasions, the identifiers and the counts."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from headcount._core.errors import InputError
from headcount._recapture.reader.identifiers import as_text, unbroken
from headcount._recapture.reader.tallying import read_mark
from headcount._tables.cells import is_blank
from headcount._tables.columns import choose_column
from headcount._tables.messages import names_listed
from headcount._tables.sources import Source
from headcount._tables.sources.base import name_key

_ID_NAME = re.compile(r"(individual|animal|bug|case|person|tag|band|ring)(id|no)?|id|name|email")
_COUNT_NAME = re.compile(r"counts?|freq(uency)?|n|cases|individuals")
_OCCASION_NAME = re.compile(r"occasion|session|visit|sample|day|night|date|list|source|reviewer")
_HISTORY_NAME = re.compile(r"ch|(capture)?history|pattern")
_TRAIT_NAME = re.compile(r"sex|gender|(fe)?male|adult|juvenile|age|group|total|sum")
_NUMBERED = re.compile(r"(\D+)\d+")

Excluded = Collection[str | None]


def occasion_columns(source: Source, exclude: Excluded) -> list[str]:
    """Return the columns of marks; or that of patterns or of occasions; or those of lists."""
    columns = _filled_columns(source, exclude)
    if not columns:
        raise InputError(f"There are no captures in {source.name}. Check the data.")
    marks = [name for name in columns if not names_a_role(name) and holds_marks(source, name)]
    if len(marks) > 1:
        # Whatever day3 holds, it is an occasion if day1 and day2 are.
        stems = set(map(_stem, marks)) - {None}
        marks = [name for name in columns if name in marks or _stem(name) in stems]
        _refuse_traits(source, marks)
        return marks
    for names in (_HISTORY_NAME, _OCCASION_NAME):
        if column := _only_named(columns, names):
            return [column]
    if _are_lists(source, columns):
        return columns
    raise InputError(
        f"{source.name} has no columns of 0s and 1s for two or more occasions. Give one file for "
        f"each occasion, or choose with --occasion from: {names_listed(columns)}."
    )


def identifier_column(source: Source, name: str | None, exclude: Collection[str] = ()) -> str:
    """Return the column called `name`, or else the one that evidently names the individuals."""
    if set(source.columns) <= set(exclude):
        raise InputError(f"{source.name} has no column of identifiers. Add one.")
    return choose_column(
        source,
        name or named_identifier(source, exclude),
        what="identifiers",
        option="--id",
        plausible=lambda cells: True,
        exclude=exclude,
    )


def named_identifier(source: Source, exclude: Excluded) -> str | None:
    """Return the column whose name says that it holds identifiers, if there is just one."""
    return _only_named(_filled_columns(source, exclude), _ID_NAME)


def count_column(source: Source, occasions: Sequence[str], identifier: str | None) -> str | None:
    """Return the column that says how many share each history, or None if each row is one."""
    others = [name for name in source.columns if name not in (*occasions, identifier)]
    rows = list(zip(*(map(str, source.sample[name]) for name in occasions), strict=True))
    captures = [str(sum(map(bool, map(read_mark, row)))) for row in rows]
    # A column called n or count may well add up each individual's captures instead.
    others = [name for name in others if list(map(str, source.sample[name])) != captures]
    named, distinct = _only_named(others, _COUNT_NAME), len(set(rows)) == len(rows)
    if named and (distinct or not named_identifier(source, occasions)):
        return named
    numeric = [name for name in others if distinct and _could_count(source, name)]
    if doubtful := [named] if named else numeric:
        raise InputError(
            f"Column {doubtful[0]!r} of {source.name} may say how many share each history. If it "
            "does, name it with --count; if each row is one individual, remove it."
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
    marks = [read_mark(cell) for cell in _cells(source, column)]
    return marks.count(None) <= len(marks) / 3 or (marks.count(False) > 1 and True in marks)


def holds_patterns(source: Source, column: str) -> bool:
    """Tell whether a column holds whole histories, such as 0101."""
    key, cells = name_key(column), _cells(source, column)
    if _HISTORY_NAME.fullmatch(key) or _OCCASION_NAME.fullmatch(key):
        return bool(_HISTORY_NAME.fullmatch(key))
    return all(re.fullmatch("[01]+", str(cell)) for cell in cells) and len(set(cells)) > 2


def _cells(source: Source, column: str) -> list[Any]:
    return [cell for cell in source.sample[column] if not is_blank(cell)]


def _filled_columns(source: Source, exclude: Excluded) -> list[str]:
    # A column of ticks may stay empty for longer than the sample lasts.
    columns = [name for name in source.columns if name not in exclude]
    if empty := [name for name in columns if not _cells(source, name)]:
        rows = source.fetch(*empty)
        return [name for name in columns if name not in empty or any(rows[name])]
    return columns


def _only_named(columns: Iterable[str], names: re.Pattern[str]) -> str | None:
    found = [column for column in columns if names.fullmatch(name_key(column))]
    return found[0] if len(found) == 1 else None


def _stem(column: str) -> str | None:
    """Return the name without its final number, if it has one."""
    return match[1] if (match := _NUMBERED.fullmatch(name_key(column))) else None


def _refuse_traits(source: Source, marks: Sequence[str]) -> None:
    """Beside day1, day2 and day3, a column of 0s and 1s called pregnant is hardly a fourth day."""
    is_series = max(Counter(filter(None, map(_stem, marks))).values(), default=0) > 1
    for name in marks:
        if _TRAIT_NAME.fullmatch(name_key(name)) or (is_series and not _stem(name)):
            raise InputError(
                f"Column {name!r} of {source.name} may be an occasion or a trait of the "
                f"individuals. Name each occasion with --occasion, from: {names_listed(marks)}."
            )


def _could_count(source: Source, column: str) -> bool:
    """Tell whether a column holds whole numbers other than those of the rows."""
    texts = [str(cell).replace(",", "").removesuffix(".0") for cell in _cells(source, column)]
    numbering = ([str(at + start) for at in range(len(texts))] for start in (0, 1))
    is_named = _ID_NAME.fullmatch(name_key(column))
    return all(map(str.isdecimal, texts)) and texts not in numbering and not is_named


def _are_lists(source: Source, columns: Sequence[str]) -> bool:
    """Tell whether no column repeats a value, and each shares some with another."""
    rows = source.fetch(*columns)
    lists = [list(filter(None, map(as_text, rows[name]))) for name in columns]
    keys = [set(map(unbroken, cells)) for cells in lists]
    times = Counter(key for each in keys for key in each)
    is_shared = all(any(times[key] > 1 for key in each) for each in keys)
    return is_shared and all(len(set(cells)) == len(cells) for cells in lists)
