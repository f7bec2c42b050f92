"""Which layout a table of repeats has, and the roles of its columns in each."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Annotated, Any, Literal, NamedTuple, TypedDict

from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._request.declaration import Option
from headcount._tables.cells import as_text, read_count, read_mark
from headcount._tables.messages import names_listed, shown
from headcount._tables.names import name_key
from headcount._tables.roles import Role, filled, numbers_rows, resolve
from headcount._tables.sources import Source
from headcount._tables.sources.base import SAMPLE_ROWS
from headcount._tables.sources.frames import open_dict

Layout = Literal["items", "counts", "frequencies", "matrix", "incidence"]
KindsIn = Literal["rows", "columns"]

_TIMES = r"(n|num|no|numberof)?(times(seen|caught|observed|captured)?|captures|sightings)"
_COUNT = rf"counts?|cnt|n|freq(uency|uencies)?|abundances?|individuals|occurrences|tally|{_TIMES}"
_HOW_MANY = (
    r"(n|num|no|number|count)?(of)?(kinds|items|species|taxa|types|words|users)|number|[fn][jkr]?"
)
_NUMBER = "number|anzahl|nombre|n[uú]mero|a?antal"
_KIND = r"kinds?|items?|species|taxon|taxa|otu|words?|tokens?|user(id)?"
_IDENTIFIER = rf".*(id|code|key|serial)|{_KIND}"
SITE = r"(site|plot|sample|station|trap|quadrat|transect|unit|visit)s?(id|no|name)?"
_DESCRIPTIVE = rf"{SITE}|{_IDENTIFIER}|year|month|week|day|date|hour|time|rank"
_COUNTED = r"(?P<count>\d+)(?: +|$)(?P<kind>.*)", r"(?P<kind>.*) (?P<count>\d+)"
_NEARLY_ALL = 0.9
_MEASURE = re.compile(r"-?\d*[.,]?\d+ ?%?")
_MEANINGS = {
    "frequencies": "How many kinds were seen once, twice and so on",
    "incidence": "Which kinds were present in each trap, plot or visit",
    "matrix": "How many of each kind were seen at each site",
    "counts": "One column says how many of the row's kind were seen",
    "items": "No counts: each row is one item seen",
}


class TableOptions(TypedDict, total=False):
    """What the columns hold, where their names do not tell."""

    count: Annotated[
        str | None,
        Option("Column of counts or, among frequencies, of numbers of kinds.", column=True),
    ]
    layout: Annotated[Layout | None, Option("What the rows of the table are.")]
    kinds_in: Annotated[KindsIn | None, Option("Where a matrix has its kinds.")]
    matrix_columns: Annotated[
        Sequence[str], Option("Column of a matrix, if not all that hold counts.", column=True)
    ]
    ignore_case: Annotated[bool, Option("Take The and the for one kind.")]


class Columns(NamedTuple):
    """The columns that name a `kind`, say how many `times` it was seen, and of how many `kinds`."""

    kind: str | None = None
    times: str | None = None
    kinds: str | None = None


def are_counts(cells: list[Any]) -> bool:
    """Tell whether most cells are counts or ticks. A damaged one is reported with its row."""
    found = Counter(map(str, cells))
    return 2 * sum(rows for cell, rows in found.items() if read_mark(cell) is not None) > len(cells)


def _are_ids(cells: list[Any]) -> bool:
    """Tell ids from counts of kinds, of which a tenth or more are small, or which are ranked."""
    counts = [read_mark(cell) or 0 for cell in cells]
    ranked = counts == sorted(counts, reverse=True)
    return 10 * sum(count < 10 for count in counts) < len(counts) and not ranked


def _may_count(cells: list[Any], alone: bool) -> bool:
    """Tell whether numbers may be counts of kinds. Unless they are `alone`, many must be 1 or 2."""
    counts = [read_mark(cell) or 0 for cell in cells]
    few = counts.count(1) + counts.count(2)
    return len(set(counts)) > 1 and (not _are_ids(cells) if alone else 4 * few > len(counts))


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
    unexplained = [name for name in others if not named(_DESCRIPTIVE, [name])]
    tallies = [at for at in named(_NUMBER, others) if not numbers_rows(cells[at])]
    if (counts := [count] if count else named(_COUNT, others)) and (labels or len(free) == 1):
        # A site may be called N, so that name proves nothing beside other numbers.
        if count or not (named("n", counts) and {*unexplained} - {*counts}):
            return "counts"
    # A number could be an id or a rank, but not where many are 1 or 2.
    elif labels and tallies and unexplained == tallies[:1] and _may_count(cells[tallies[0]], False):
        return "counts"
    # Kinds recur, as items do. The first rows of a long log may well be all different.
    elif labels and (not listed or (column and source.large and len(cells[column]) == SAMPLE_ROWS)):
        once = not listed and _once_at_each_site(source, labels[0], free)
        others = [at for at in unexplained if once or _may_count(cells[at], not unexplained[1:])]
    if not others:
        return "items"
    raise _which_layout(source, {name: cells[name] for name in others}, bool(labels))


def _once_at_each_site(source: Source, kind: str, free: list[str]) -> bool:
    """Tell whether the first rows list the kinds of some sites or groups, each just once."""
    names = [each for each in source.columns if each not in free] + named(SITE, free)
    sites = list(zip(*(source.sample[name] for name in names), strict=True))
    return len(set(sites)) < len(sites) == len(set(zip(sites, source.sample[kind], strict=False)))


def _which_layout(source: Source, numbers: dict[str, list[Any]], labelled: bool) -> Question:
    """Return the question of what these columns hold, with the likeliest layout first."""
    first, *rest = numbers.values()
    # A first column that rises from 1 gives the times seen, or numbers the rows of a matrix.
    rises = not labelled and _rise_from_few(first)
    ticks = all((read_mark(cell) or 0) <= 1 for cell in chain(first * labelled, *rest))
    wide = ["incidence", "matrix"] if ticks else ["matrix", "incidence"]
    wide *= len(rest) > rises
    histogram = ["frequencies"] * bool(rest and not labelled)
    layouts = [*(histogram + wide if rises and not ticks else wide + histogram), "counts", "items"]
    return Question(
        f"The numbers under {names_listed([*numbers])} in {source.name} can be read in several "
        "ways. What do they say?",
        [Choice(_MEANINGS[each], {"layout": each}) for each in layouts],
    )


def find_columns(
    source: Source, layout: Layout, by: list[str], column: str | None, count: str | None
) -> Columns:
    """Give the columns their roles in a layout that is no matrix."""
    if layout == "items":
        return Columns(kind=resolve(source, {KIND: column}, by)[KIND])
    if layout == "frequencies":
        found = resolve(source, {TIMES: column, HOW_MANY: count}, by)
        return Columns(times=found[TIMES], kinds=found[HOW_MANY])
    free = [each for each in source.columns if each not in by]
    numeric = [each for each in free if are_counts(filled(source, each))]
    if not count and column in numeric and not named(COUNT.names, {*numeric} - {column}):
        column, count = None, column
    times = resolve(source, {COUNT: count}, [*by, column or ""])[COUNT]
    if not column and all(each == times or numbers_rows(source.sample[each]) for each in free):
        return Columns(times=times)
    # Further counts are no names of kinds, if words could be.
    worded = len(numeric) < len(free) and not named(KIND.names, numeric)
    taken = [*by, times, *numeric * worded]
    return Columns(resolve(source, {KIND: column}, taken)[KIND], times)


def split_lines(source: Source, column: str | None, layout: Layout | None) -> Source:
    """Part counts from kinds, or ask if the lines differ so much that they are hardly kinds."""
    first, *others = source.columns
    if layout not in (None, "counts") or ((others or column) and first != "column 1"):
        return source
    lines = _joined(list(source.sample.values()))
    spaced = sum(" " in as_text(cell) for cell in source.sample[first])
    if 2 * spaced <= len(lines) or (others and any(re.search(r",\d+$", each) for each in lines)):
        return source
    pattern = next((p for p in _COUNTED if all(re.fullmatch(p, each) for each in lines)), None)
    if pattern and layout:
        rows = source.fetch(*source.columns)
        found = [re.fullmatch(pattern, line) for line in _joined(list(rows.columns.values()))]
        if None in found:
            raise InputError(f"There is no count in {rows.place(found.index(None))}. Add one.")
        parts = {part: [each[part] for each in found if each] for part in ("kind", "count")}
        return open_dict(parts, source.name)
    numbered = {line for line in lines if re.search(r"\d", line)}
    if len(numbered) > _NEARLY_ALL * len(lines) and (pattern or not others):
        choices = [Choice("A kind and its count", {"layout": "counts"})] * bool(pattern)
        if len({len(line.split()) for line in lines}) == 1 and "separator" not in source.options:
            choices.append(Choice("An entry of a log, in several fields", {"separator": "space"}))
        raise Question(
            f"The lines of {source.name}, such as {shown(lines[-1])}, hardly ever repeat, as in a "
            "log from which the field that names the kind has yet to be cut. What is each line?",
            [*choices, Choice("The name of a kind", {"layout": "items"})],
        )
    return source


def _joined(columns: list[list[object]]) -> list[str]:
    """Undo the split at any commas within the kinds."""
    rows = zip(*columns, strict=True)
    return [",".join(map(as_text, row)).rstrip(",") for row in rows if any(row)]


def named(pattern: str, columns: Iterable[str]) -> list[str]:
    """Return the columns whose names match."""
    return [each for each in columns if re.fullmatch(pattern, name_key(each))]
