"""Which layout a table has, and the roles of its columns in each."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from headcount._core.questions import Choice, Question
from headcount._repeats.reader.options import Layout
from headcount._tables.cells import read_count, read_mark
from headcount._tables.messages import names_listed
from headcount._tables.roles import Role, filled, numbers_rows
from headcount._tables.sources import Source
from headcount._tables.sources.base import SAMPLE_ROWS, name_key

_TIMES = r"(n|num|no|numberof)?(times(seen|caught|observed|captured)?|captures|sightings)"
_COUNT = rf"counts?|cnt|n|freq(uency|uencies)?|abundances?|individuals|occurrences|tally|{_TIMES}"
_HOW_MANY = (
    r"(n|num|no|number|count)?(of)?(kinds|items|species|taxa|types|words|users)|number|[fn][jkr]?"
)
_KIND = r"kinds?|items?|species|taxon|taxa|otu|words?|tokens?|user(id)?"
_IDENTIFIER = rf".*(id|code|key|serial)|{_KIND}"
SITE = r"(site|plot|sample|station|trap|quadrat|transect|unit|visit)s?(id|no|name)?"
_MEASURE = re.compile(r"-?\d*[.,]?\d+ ?%?")
_MEANINGS = {
    "frequencies": "How many kinds were seen once, twice and so on",
    "incidence": "Which kinds were present in each trap, plot or visit",
    "matrix": "How many of each kind were seen at each site",
    "counts": "One column says how many of the row's kind were seen",
    "items": "No counts: each row is one item seen",
}


def are_counts(cells: list[Any]) -> bool:
    """Tell whether most cells are counts or ticks. A damaged one is reported with its row."""
    found = Counter(map(str, cells))
    return 2 * sum(rows for cell, rows in found.items() if read_mark(cell) is not None) > len(cells)


def _are_ids(cells: list[Any]) -> bool:
    """Tell ids from counts of kinds, of which a tenth or more are small, or which are ranked."""
    counts = [read_mark(cell) or 0 for cell in cells]
    ranked = counts == sorted(counts, reverse=True)
    return 10 * sum(count < 10 for count in counts) < len(counts) and not ranked


def _are_mostly_one(cells: list[Any]) -> bool:
    """Tell whether 1 is the commonest of several counts, as it is in records of catches."""
    counts = Counter(filter(None, map(read_count, cells)))
    return len(counts) > 1 and counts[1] == max(counts.values())


def _rise_from_few(cells: list[Any]) -> bool:
    counts = [count for count in map(read_count, cells) if count is not None]
    return len(counts) > 1 and counts[0] < 3 and counts == sorted(set(counts))


def names_rows(source: Source, column: str) -> bool:
    """Tell whether a first column of numbers evidently names the rows of a matrix."""
    return bool(named(f"{SITE}|id", [column])) or numbers_rows(source.sample[column])


def _as_matrix(source: Source, columns: list[str]) -> list[Choice]:
    choice = Choice("All of them, as counts by kind and site", {"layout": "matrix"})
    return [choice] if len(columns) > 1 + names_rows(source, columns[0]) else []


KIND = Role(
    "column",
    "kinds",
    _KIND,
    unlikely=lambda name, cells: numbers_rows(cells) and not named(_IDENTIFIER, [name]),
)
COUNT = Role("count", "counts", _COUNT, are_counts, wide=_as_matrix)
TIMES = Role(
    "column",
    "times seen",
    _TIMES,
    are_counts,
    lambda name, cells: not (named(_TIMES, [name]) or _rise_from_few(cells)),
)
HOW_MANY = Role("count", "numbers of kinds", _HOW_MANY, are_counts)
CELLS = Role("matrix_columns", "counts", plausible=are_counts, several=True)


def find_layout(source: Source, free: list[str], column: str | None, count: str | None) -> Layout:
    """Tell the layout by the names of the `free` columns, and ask where they leave a doubt."""
    cells = {name: filled(source, name) for name in free}
    numeric = [name for name in free if are_counts(cells[name])]
    if numeric[1:]:  # Beside several columns of counts, shares and other measures name no kinds.
        worded = [name for name in free if not all(map(_MEASURE.fullmatch, map(str, cells[name])))]
        free = [name for name in free if name in numeric or name in worded]
    if free == numeric and free[1:]:
        first, second = free[1::-1] if named(_TIMES, free[1:2]) else free[:2]
        usual = named(f"{_COUNT}|[jkr]", [first]) and named(f"{_COUNT}|{_HOW_MANY}", [second])
        if usual and (len(free) == 2 or _rise_from_few(cells[first])):
            return "frequencies"
    if not column and len(free) == 1 and not (count or named(_COUNT, free)):
        column = free[0]
    # Numbers evidently name kinds if their column is called so, or if they are unlike counts.
    labels = [
        name
        for name in ([column] if column else free)
        if name not in numeric or named(_IDENTIFIER, [name]) or (column and _are_ids(cells[name]))
    ]
    labels = named(_KIND, labels) or labels
    listed = any(len(set(map(str, cells[name]))) == len(cells[name]) for name in labels)
    # Beside kinds that recur, a column n that numbers the rows holds no counts.
    others = [name for name in numeric if name not in labels]
    others = [name for name in others if listed or not (labels and numbers_rows(cells[name]))]
    if (count or named(_COUNT, others)) and (labels or len(free) == 1):
        return "counts"
    if labels and not listed:  # Kinds recur, as items do, unless each row records several.
        others = [name for name in others if not column and _are_mostly_one(cells[name])]
        others = [name for name in others if not named(f"{SITE}|{_IDENTIFIER}", [name])]
    # The first rows of a long log may well be all different.
    if not others or (labels and column and source.large and len(cells[column]) == SAMPLE_ROWS):
        return "items"
    # A first column that rises from 1 gives the times seen, or numbers the rows of a matrix.
    rises = not labels and _rise_from_few(cells[others[0]])
    ticks = all((read_mark(cell) or 0) <= 1 for name in others[1:] for cell in cells[name])
    wide = ["incidence", "matrix"] if ticks else ["matrix", "incidence"]
    wide *= len(others) > 1 + rises
    histogram = ["frequencies"] * bool(others[1:] and not labels)
    layouts = [*(histogram + wide if rises and not ticks else wide + histogram), "counts", "items"]
    raise Question(
        f"The numbers under {names_listed(others)} in {source.name} can be read in several ways. "
        "What do they say?",
        [Choice(_MEANINGS[each], {"layout": each}) for each in layouts],
    )


def named(pattern: str, columns: Iterable[str]) -> list[str]:
    """Return the columns whose names match."""
    return [each for each in columns if re.fullmatch(pattern, name_key(each))]
