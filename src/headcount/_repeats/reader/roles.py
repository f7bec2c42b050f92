"""Which of the three layouts a table has, and what its columns hold."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple, get_args

from headcount._core.errors import InputError, check_choice
from headcount._core.spelling import option
from headcount._tables.cells import read_count
from headcount._tables.columns import choose_column, filled, numbers_rows
from headcount._tables.sources import Source
from headcount._tables.sources.base import name_key

Layout = Literal["items", "counts", "frequencies"]

_TIMES = r"(n|num|no|numberof)?(times(seen|caught|observed|captured)?|captures|sightings)"
_COUNT = rf"counts?|cnt|n|freq(uency|uencies)?|abundances?|individuals|occurrences|tally|{_TIMES}"
_HOW_MANY = (
    r"(n|num|no|number|count)?(of)?(kinds|items|species|taxa|types|words|users)|number|[fn][jkr]?"
)
_KIND = r"kinds?|items?|species|taxon|otu|words?|tokens?|user(id)?"
_IDENTIFIER = rf".*(id|code|key|serial)|{_KIND}"
_SHARE_OF_SMALL = 0.1
"""Counts of kinds are told from other numbers by having at least this share below 10."""


class Roles(NamedTuple):
    """The columns that name a `kind`, say how many `times` it was seen, and of how many `kinds`."""

    kind: str | None = None
    times: str | None = None
    kinds: str | None = None


def find_roles(
    source: Source, column: str | None, count: str | None, layout: Layout | None, by: Sequence[str]
) -> Roles:
    """Tell the columns by their names, and ask where numbers could mean two things."""
    column, count = (name and source.column(name) for name in (column, count))
    free = [each for each in source.columns if each not in by]
    numeric = [each for each in free if _are_whole(filled(source, each))]
    layout = layout or _layout(source, free, numeric, column, count)
    check_choice(layout, "layout", get_args(Layout))

    def choose(name: str | None, flag: str, what: str, usual: str, used: str | None) -> str:
        return choose_column(
            source,
            name,
            what=what,
            option=option(flag),
            usual=re.compile(usual),
            plausible=(lambda cells: True) if usual == _KIND else _are_whole,
            exclude=[*by, *filter(None, [used])],
            unlikely=[each for each in free if usual == _KIND and _is_index(source, each)],
        )

    if layout == "items":
        return Roles(kind=choose(column, "column", "kinds", _KIND, None))
    if layout == "frequencies":
        if not (column or count) and len(free) == 2 and not _named(_TIMES, free[1:]):
            column = free[0]
        times = choose(column, "column", "times seen", _TIMES, count)
        return Roles(
            times=times, kinds=choose(count, "count", "numbers of kinds", _HOW_MANY, times)
        )
    if not count and column in numeric and not _named(_COUNT, set(numeric) - {column}):
        column, count = None, column
    times = choose(count, "count", "counts", _COUNT, column)
    if not column and all(each == times or _is_index(source, each) for each in free):
        return Roles(times=times)
    return Roles(choose(column, "column", "kinds", _KIND, times), times)


def _layout(
    source: Source, free: list[str], numeric: list[str], column: str | None, count: str | None
) -> Layout:
    # A column n that numbers the rows beside kinds that recur holds no counts.
    recurring = any(not _is_list(filled(source, each)) for each in free if each not in numeric)
    named = [each for each in numeric if not (recurring and _is_index(source, each))]
    counts = [count] if count else _named(_COUNT, named)
    if len(free) == len(numeric) == 2:
        first, second = free if not _named(_TIMES, free[1:]) else free[::-1]
        if _named(f"{_COUNT}|[jkr]", [first]) and _named(f"{_COUNT}|{_HOW_MANY}", [second]):
            return "frequencies"
    if len(free) == len(numeric) == 2 and not (counts or column):
        doubtful = free[:1]
    elif counts:
        doubtful = [each for each in free if each not in counts] if free == numeric else []
    elif column or len(free) == 1:
        doubtful = [column or free[0]]
    else:
        # Beside a column that names each kind once, numbers are likely to be their counts.
        listed = any(_is_list(filled(source, each)) for each in free if each not in numeric)
        doubtful = numeric if listed else []
    for each in doubtful:
        if each in numeric and not _named(_IDENTIFIER, [each]) and _are_small(filled(source, each)):
            raise InputError(
                f"The numbers in column {each!r} of {source.name} could name kinds or count them. "
                f"Give {option('layout', 'items')} if each row is one item, "
                f"{option('layout', 'counts')} if it is a kind with its count, or "
                f"{option('layout', 'frequencies')} if it says how many kinds were seen how often."
            )
    return "counts" if counts else "items"


def _named(pattern: str, columns: Iterable[str]) -> list[str]:
    return [each for each in columns if re.fullmatch(pattern, name_key(each))]


def _are_whole(cells: list[Any]) -> bool:
    # A damaged cell must not change the layout; it is reported with its row.
    return 2 * sum(read_count(cell) is not None for cell in cells) > len(cells)


def _are_small(cells: list[Any]) -> bool:
    counts = [count for count in map(read_count, cells) if count is not None]
    return sum(count < 10 for count in counts) >= _SHARE_OF_SMALL * len(counts)


def _is_list(cells: list[Any]) -> bool:
    return len(set(map(str, cells))) == len(cells)


def _is_index(source: Source, column: str) -> bool:
    return numbers_rows(source.sample[column])
