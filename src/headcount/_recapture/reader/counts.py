"""Tables of counts: a Schnabel table, three counts for each site, or the catches of removals."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from headcount._core.arrays import Ints
from headcount._core.errors import InputError, real_number
from headcount._core.questions import Choice, Question
from headcount._recapture.model.captures import Captures, from_schnabel
from headcount._recapture.model.removal import Passes, checked_passes
from headcount._recapture.reader.histories import holds_marks, typed
from headcount._recapture.reader.occasions import SEASON, in_order, read_days
from headcount._recapture.reader.studies import (
    SEASON_NAME,
    SITE_NAME,
    CatchTable,
    Read,
    Study,
    are_counts,
    is_named,
)
from headcount._tables.cells import as_text, read_count, whole_numbers
from headcount._tables.messages import names_listed
from headcount._tables.roles import Role
from headcount._tables.sources import Rows


def _role(option: str, what: str, words: str, symbols: str = "") -> Role:
    names = f"(n|no|num|number|total)?(of)?({words}){symbols}"
    return Role(option, what, names, are_counts, by_name=True, required=False)


CAUGHT = _role("caught", "catches", "caught|catch|captured|captures|examined", "|ct?|n2")
AGAIN = _role("recaptured", "recaptures", r"recap\w*|resight\w*", "|rt?|m2")
_MARKED = _role("marked", "marks", "(new|newly)?(mark(ed|s)?|tagged)(atlarge)?|atlarge", "|mt?|n1")
_UNMARKED = _role("unmarked", "unmarked", "unmarked|untagged|new")
_RELEASED = _role("released", "releases", r"(released|returned)\w*|retmarks")
_DEATHS = _role("deaths", "deaths", "deaths|dead|died|losses|lost|killed|removed|mortalit(y|ies)")
_ROLES = _MARKED, CAUGHT, AGAIN, _UNMARKED, _RELEASED, _DEATHS

_PASS_NAME = "(pass|passage|run|haul|sweep)(no|number)?"
_ORDER_NAME = f"{_PASS_NAME}|occasion|sample|visit|day|night|t"
_PASS = "(pass|passage|run|haul|sweep|occasion|day|night|catch|removal|[cp])"
_NTH = "(first|second|third|fourth|fifth|sixth|final|last|[1-9](st|nd|rd|th))"
_CATCH_NAME = "(n|no|num|number)?(catch(es)?|caught|removed|removals?)|counts?|n"
_EFFORT_NAME = r".*effort.*|((trap|net)(s|nights|days|hours)|hours|minutes|seconds)\d*"
CATCHES = Role("column", "catches", _CATCH_NAME, are_counts, several=True)
PASSES = Role(
    "passes", "passes", rf"{_PASS}?{_NTH}{_PASS}?|{_PASS}\d+|[1-9]", are_counts, several=True
)
_EFFORT = Role("effort", "efforts", _EFFORT_NAME, lambda cells: False, required=False)


def _usual_columns(table: CatchTable[Captures]) -> dict[Role, str]:
    """Return the columns of counts that their names show. What "marked" or m means varies."""
    names = {role: role.names for role in _ROLES}
    if table.named("n1"):
        names |= {_MARKED: "n1", AGAIN: f"m|{AGAIN.names}"}
    elif {"n", "m"} <= {*table.free} and not holds_marks(table.source, "m"):
        names |= {_MARKED: "", CAUGHT: "n", AGAIN: "m", _RELEASED: f"r|{_RELEASED.names}"}
    elif table.named(_UNMARKED.names) and not table.named(AGAIN.names):
        names |= {_MARKED: "", AGAIN: _MARKED.names}
    return {role: column for role in _ROLES if (column := table.named(names[role]))}


def arrange_recaptures(table: CatchTable[Captures]) -> Read[Captures] | None:
    """Arrange a Schnabel table, or three counts for each site, if the user or the names say so."""
    usual = _usual_columns(table)
    size = usual.get(CAUGHT) or usual.get(_UNMARKED) or usual.get(_MARKED)
    again = AGAIN in usual or table.all_named(AGAIN.names)
    found = {role: table.take(role)[0] for role in _ROLES if role.option in table.options}
    evident = size and again and not holds_marks(table.source, size)
    if table.options.keys() & {"occasions", "identifier", "count"} or not (found or evident):
        return None
    for role, column in usual.items():
        if role not in found and column in table.free:
            found[role] = table.take(role, column)[0]
    for role in [AGAIN] if _UNMARKED in found else [CAUGHT, AGAIN]:
        found[role] = found.get(role) or table.take(replace(role, required=True))[0]
    if {_MARKED, CAUGHT} <= found.keys() and not _is_series(table, found):
        table.one_site_in_each_row()
        return partial(_read_pair, [found[role] for role in _ROLES[:3]])
    return _in_order(table, {"": partial(_read_schnabel, found)})[""]


def sampled_counts(table: CatchTable[Captures], columns: Iterable[str]) -> Ints:
    """Return the first rows of some columns of counts, with 0 for any other cell."""
    return np.array([[read_count(cell) or 0 for cell in table.source.sample[at]] for at in columns])


def _is_series(table: CatchTable[Captures], found: dict[Role, str]) -> bool:
    """Tell marks at large, or newly made, from the first samples of separate sites."""
    marked, caught, again = sampled_counts(table, (found[role] for role in _ROLES[:3]))
    if marked.size < 2 or (again[0] and table.tell_rows_apart(*table.all_named(SITE_NAME))):
        return False
    newly = "new" in found[_MARKED].lower() or np.median(caught - again - marked) == 0
    adding_up = (np.diff(marked) == (caught - again)[:-1]).all()
    return bool(adding_up or (not again[0] and (newly or not marked[0])))


def _read_pair(columns: list[str], rows: Rows) -> Captures:
    marked, caught, recaptured = (whole_numbers(rows, name).item() for name in columns)
    return from_schnabel([marked, caught], [0, recaptured], None)


def _read_schnabel(found: dict[Role, str], rows: Rows) -> Captures:
    for name in filter(None, map(found.get, [AGAIN, _MARKED])):
        rows[name][0] = typed(rows[name][0]) or 0  # Nothing can be recaptured in the first sample.
    counts = {role: whole_numbers(rows, name) for role, name in found.items()}
    again, marked = counts[AGAIN], counts.get(_MARKED)
    caught = counts[CAUGHT] if CAUGHT in counts else counts[_UNMARKED] + again
    released = counts.get(_RELEASED, caught - counts.get(_DEATHS, 0))
    if marked is not None and marked[0] and (np.diff(marked) == (caught - again)[:-1]).all():
        # The table leaves out the sample that gave the first marks.
        return from_schnabel([marked[0], *caught], [0, *again], [marked[0], *released])
    if marked is not None and _RELEASED not in counts:
        added = np.append(np.diff(marked), caught[-1] - again[-1])
        released = again + (marked if marked[0] else added)
    return from_schnabel(caught, again, released)


def removal_table(data: Any, options: Mapping[str, Any]) -> CatchTable[Passes]:
    """Find how a table holds its catches: a column or a row for each pass, or a row per animal."""
    table = CatchTable[Passes](data, options)
    passes = table.all_named(PASSES.names)
    if "passes" in options or (passes[1:] and "column" not in options):
        passes.sort(key=dict(zip(passes, in_order(passes), strict=True)).__getitem__)
        table.reads = _side_by_side(table, table.take(PASSES, passes))
        return table
    order, efforts = table.named(_PASS_NAME), table.take(_EFFORT)
    catches = table.take(CATCHES, options.get("column") or _catch_column(table, order))
    if catches == [order] and not efforts:
        table.notes.append("Each row is one animal. A last pass that caught none leaves no trace.")
        table.reads = {"": partial(_count_rows, catches[0])}
        return table
    if catches[0] in passes and not {*passes} <= {*catches}:
        choices = [Choice("Yes", {"passes": passes}), table.ignoring("No", *{*passes} - {*catches})]
        raise Question(f"Are {names_listed(passes)} passes side by side?", choices)
    _note_unused(table)
    table.reads = _in_order(table, {at: partial(_read_passes, [at], efforts) for at in catches})
    return table


def _note_unused(table: CatchTable[Passes]) -> None:
    """Name the other columns of counts, since they may be passes, species or efforts."""
    if unused := table.counts(name for name in table.free if not is_named(name, _ORDER_NAME)):
        table.notes.append(f"Not used: {names_listed(unused)}.")


def _catch_column(table: CatchTable[Passes], order: str | None) -> str:
    """Return the column that is named for the catches or alone could hold them, or else ask."""
    counts = table.counts(name for name in table.free if name != order)
    apart = table.tell_rows_apart(*table.all_named(SITE_NAME), *filter(None, [order]))
    animals = bool(order and not apart)
    if column := table.named(_CATCH_NAME) or (None if order else table.named(".*")):
        return column
    if len(counts) == 1 and not animals:
        return counts[0]
    choices = [Choice("None: each row is one animal", {"column": order})] * animals
    if counts[1:] and not order:
        choices.append(Choice(f"{names_listed(counts)}, as passes", {"passes": counts}))
    if order or (table.source.count(2) > 1 and not apart):
        choices += [Choice("Each is a species of its own", {"column": counts})] * bool(counts[1:])
        choices += [Choice(f"Only {name}", {"column": name}) for name in counts]
    if counts[2:]:
        choices += [table.ignoring(f"Not {name}; ask again", name) for name in counts]
    if not choices:
        raise InputError(f"No column of {table.source.name} holds catches. Give whole numbers.")
    raise Question(f"Which columns of {table.source.name} hold the catches?", choices)


def _side_by_side(table: CatchTable[Passes], passes: list[str]) -> dict[str, Read[Passes]]:
    """Arrange a row for each site. Passes such as trout1, trout2, eel1, eel2 are two series."""
    names = [re.sub(rf"(?i)(pass|run)?[\W_]*(\d+|{_NTH})", "", at).strip("_ .") for at in passes]
    series, several = defaultdict(list), min(Counter(names).values()) > 1
    for name, column in zip(names, passes, strict=True):
        series[name * several].append(column)
    named = table.options["effort"].split(",") if "effort" in table.options else []
    efforts = [*map(table.source.column, named)] or table.all_named(_EFFORT_NAME)
    # One effort for a whole site says nothing of how its passes differ.
    efforts = table.use(*efforts) if efforts[1:] else []
    _note_unused(table)
    table.one_site_in_each_row()
    return {name: partial(_read_passes, each, efforts) for name, each in series.items()}


def _count_rows(column: str, rows: Rows) -> Passes:
    catches = Counter(whole_numbers(rows, column).tolist())
    _check_numbering(column, catches, rows)
    return checked_passes([catches[each] for each in sorted(catches)], None)


def _read_passes(columns: list[str], efforts: list[str], rows: Rows) -> Passes:
    """Read down one column, or along one row, whose last blanks are passes that were not made."""
    while columns[1:] and not typed(rows[columns[-1]][0]):
        columns = columns[:-1]
    spent = [
        real_number(
            read_count(cell) or as_text(cell).replace(",", "."), f"The effort in {rows.place(at)}"
        )
        for name in efforts[: len(columns)]
        for at, cell in enumerate(rows[name])
    ]
    return checked_passes([n for name in columns for n in whole_numbers(rows, name)], spent or None)


def _in_order(table: CatchTable[Study], reads: Mapping[str, Read[Study]]) -> dict[str, Read[Study]]:
    """Make `reads` take a row for each occasion in any order, and ask if there are two series."""
    order = table.named(_ORDER_NAME)
    table.date = date = table.named("date|day|night")
    others = [name for name in table.use(*table.free) if name not in (order, date)]
    others = [*sorted(others, key=lambda at: not is_named(at, SITE_NAME)), *[SEASON] * bool(date)]

    def read_in_order(read: Read[Study], rows: Rows) -> Study:
        names = list(map(as_text, rows[order])) if order else []
        repeats = len(set(names)) < len(names)
        for name in others:
            runs = groupby(sorted(rows[name], key=str) if repeats else rows[name])
            sizes = sorted(len(list(cells)) for _, cells in runs)
            is_site = is_named(name, SITE_NAME) and name != SEASON
            is_season = is_named(name, SEASON_NAME) and sizes[-1] > 1
            if sizes[1:] and (is_site or sizes[0] > 1) and (repeats or not order or is_season):
                one = [
                    table.ignoring(
                        "One series", name if name in table.source.columns else str(date)
                    )
                ]
                if len(set(rows[name])) == len(rows):
                    raise Question(f"Each row has its own {name}. Are they one series?", one)
                sign = f"The rows fall into groups by {name}."
                raise table.several(sign, [name], zip(rows[name]), *one * (not repeats))
        if order and repeats:
            choice = table.ignoring("Each row is an occasion of its own", order)
            raise Question(f"Column {order!r} names an occasion twice.", [choice])
        numbers = [int(name) for name in names if name.isdecimal()]
        if order and is_named(order, _PASS_NAME):
            _check_numbering(order, numbers, rows)
        # Other numbers than these, such as days of the month, are left as they stand.
        if sorted(numbers) == [*range(1, len(rows) + 1)]:
            return read(rows.subset(np.argsort(numbers).tolist()))
        days = read_days(rows[date], table.options) if date else None
        return read(rows if days is None else rows.subset(days.argsort(stable=True).tolist()))

    return {name: partial(read_in_order, read) for name, read in reads.items()}


def _check_numbering(column: str, passes: Iterable[int], rows: Rows) -> None:
    """Refuse a gap, since a pass that caught nothing says more than one that was not made."""
    numbers = set(passes)
    if missing := set(range(1, len(numbers) + (0 not in numbers))) - numbers:
        raise InputError(
            f"Column {column!r} skips pass {min(missing)} in the study that has {rows.place(0)}. "
            "Give a row for each pass, even if it caught none, and number them from 1."
        )
