"""Giving the columns of a table their roles, or asking which has one.

A column gets a role if the user names it, if its name is usual for the role, or if no other column
could have it. Anything else is a question.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._tables.cells import is_blank
from headcount._tables.messages import names_listed
from headcount._tables.names import matching_columns, name_key, stem
from headcount._tables.sources.base import Source

_MOST_CHOICES = 20


@dataclass(frozen=True)
class Role:
    """What a column may be used for.

    Attributes
    ----------
    option
        The keyword argument that names the column.
    what
        What the column holds, in the plural, such as "serials".
    names
        A regular expression for the whole `name_key` of a column whose name says so.
    plausible
        Tells from the filled cells among its first rows whether a column could have the role.
    unlikely
        Tells from a column's name and those cells that it evidently holds something else.
    by_name
        Whether only a name proves the role, as for counts, where any numbers are plausible.
    required
        Whether the job needs the role. One that it does not need is found by name alone.
    several
        Whether the role takes every column that fits it. Its option is then a list.
    wide
        Given several columns that fit a role for one, returns the ways to read them all.
    describe
        Says in a few words what is taken from each of some cells, where that is not plain.
    """

    option: str
    what: str
    names: str = ""
    plausible: Callable[[list[Any]], bool] = lambda cells: True
    unlikely: Callable[[str, list[Any]], bool] = lambda name, cells: False
    by_name: bool = False
    required: bool = True
    several: bool = False
    wide: Callable[[Source, list[str]], Iterable[Choice]] | None = None
    describe: Callable[[list[str]], list[str]] | None = None


BY = Role("by", "groups", required=False, several=True)
"""The columns that sort rows into groups. They are never guessed."""


@dataclass(frozen=True)
class Columns:
    """The columns that `resolve` found, to be looked up by role."""

    found: Mapping[Role, list[str]]

    def __getitem__(self, role: Role) -> str:
        return self.found[role][0]

    def get(self, role: Role) -> str | None:
        """Return the column of a role that is not required, if there is one."""
        return next(iter(self.all(role)), None)

    def all(self, role: Role) -> list[str]:
        """Return the columns of a role that takes several."""
        return self.found.get(role, [])


def resolve(
    source: Source, given: Mapping[Role, str | Sequence[str] | None], exclude: Collection[str] = ()
) -> Columns:
    """Give each role the columns that the user named for it, or else those that evidently have it.

    The roles are recorded in `source`, even if a `Question` is raised for one of them. The columns
    in `exclude` are not guessed.

    Examples
    --------
    >>> from headcount._tables.sources import open_source
    >>> hits = Role("successes", "successes", names="hits|wins")
    >>> resolve(open_source({"Page": ["home"], "Hits": [70]}), {hits: None, BY: "page"})[hits]
    'Hits'
    """
    found: dict[Role, list[str]] = {}

    def free() -> list[str]:
        taken = {*exclude, *(column for columns in found.values() for column in columns)}
        return [column for column in source.columns if column not in taken]

    for role, names in given.items():
        if columns := _named(source, role, names, free()):
            for other, used in found.items():
                if both := [column for column in columns if column in used]:
                    raise InputError(
                        f"Column {both[0]!r} is given both as the {other.what} and as the "
                        f"{role.what}. Name different columns."
                    )
            found[role] = columns
            source.roles |= dict.fromkeys(columns, role)
    stated = list(found)
    while evident := _next_evident(source, [role for role in given if role not in found], free()):
        role, found[role] = evident
        source.roles |= dict.fromkeys(found[role], role)
        source.guessed |= {role.what: found[role]}
    for role in given:
        if role not in found and (role.required or _by_name(source, role, free())):
            raise _which_column(source, role, free())
    for role in stated:
        _note_left_over(source, role, found[role], free())
    return Columns(found)


def fits(source: Source, roles: Iterable[Role]) -> bool:
    """Tell whether `resolve` would find the required roles unaided. This changes nothing."""
    pending, free = [role for role in roles if role.required], source.columns
    while evident := _next_evident(source, pending, free):
        pending.remove(evident[0])
        free = [column for column in free if column not in evident[1]]
    return not pending


def candidates(source: Source, role: Role, among: Iterable[str] | None = None) -> list[str]:
    """Return the columns whose names say that they have the role, or else whose cells allow it."""
    among = source.columns if among is None else list(among)
    plausible = _plausible(source, role, among)
    likely = [each for each in plausible if not role.unlikely(each, filled(source, each))]
    return _by_name(source, role, among) or likely


def unused_numbers(source: Source, columns: Iterable[str]) -> list[str]:
    """Say, for the answer, that `columns` went unread, unless they only number the rows."""
    unused = [each for each in columns if not numbers_rows(source.sample[each])]
    return [f"The numbers under {names_listed(unused)} were not used."] if unused else []


def filled(source: Source, column: str) -> list[Any]:
    """Return the cells among the first rows of a column that are not blank."""
    return [cell for cell in source.sample[column] if not is_blank(cell)]


def numbers_rows(cells: list[Any]) -> bool:
    """Tell whether the filled cells count up from 0 or 1."""
    texts = [str(cell).removesuffix(".0") for cell in cells if not is_blank(cell)]
    counting = ([str(start + row) for row in range(len(texts))] for start in (0, 1))
    return len(texts) > 1 and texts in counting


def _named(source: Source, role: Role, names: Any, free: list[str]) -> list[str]:
    """Return the columns that the user's `names` mean, or ask about one that means none."""
    if names is None or role.several:
        names = [] if names is None else names if isinstance(names, list | tuple) else [names]
        return list(dict.fromkeys(map(source.column, names)))
    if len(matches := matching_columns(names, source.columns)) == 1:
        return matches
    problem = f"{source.name} has {'several columns like' if matches else 'no column'} {names!r}."
    others = (matches or _plausible(source, role, free) or source.columns)[:_MOST_CHOICES]
    choices = [Choice(column, {role.option: column}) for column in others]
    raise Question(f"{problem} Which holds the {role.what}?", choices)


def _by_name(source: Source, role: Role, free: list[str]) -> list[str]:
    usual = [each for each in free if role.names and re.fullmatch(role.names, name_key(each))]
    usual = [each for each in usual if not role.unlikely(each, filled(source, each))]
    stems = set(map(stem, usual))
    alike = _plausible(source, role, [each for each in free if stem(each) in stems])
    return [each for each in free if each in usual or each in alike]


def _plausible(source: Source, role: Role, free: list[str]) -> list[str]:
    return [each for each in free if (cells := filled(source, each)) and role.plausible(cells)]


def _next_evident(
    source: Source, roles: list[Role], free: list[str]
) -> tuple[Role, list[str]] | None:
    """Return a role that the table settles, and its columns. Names count for more than cells."""
    for role in roles:
        if (columns := _by_name(source, role, free)) and (role.several or len(columns) == 1):
            return role, columns
    for role in roles:
        if role.required and not role.by_name:
            columns = free if len(source.columns) == 1 else candidates(source, role, free)
            if columns and (role.several or len(columns) == 1):
                return role, columns
    return None


def _which_column(source: Source, role: Role, free: list[str]) -> InputError:
    if not any(source.sample.values()):
        return InputError(f"There are no rows in {source.name}, so no {role.what}. Check the data.")
    if not (columns := candidates(source, role, free) or _plausible(source, role, free)):
        return InputError(
            f"No column of {source.name} could hold the {role.what}. "
            f"It has {names_listed(source.columns)}."
        )
    # A column with one stray cell is no choice beside fuller ones.
    columns = [each for each in columns if filled(source, each)[1:]] or columns
    whole = _whole_table(source, role, columns) if columns[1:] else []
    each = [
        Choice("Only " * bool(whole) + column, {role.option: [column] if role.several else column})
        for column in columns[:_MOST_CHOICES]
    ]
    text = f"Which column of {source.name} holds the {role.what}?"
    if whole:
        text = f"{source.name} may have {role.what} in {names_listed(columns)}. Read them all?"
    return Question(text, [*whole, *each])


def _whole_table(source: Source, role: Role, columns: list[str]) -> list[Choice]:
    """Return the ways to read all of `columns`, which are of one kind."""
    choices = list(role.wide(source, columns)) if role.wide else []
    kin = [each for each in source.columns if stem(each) == stem(columns[0])]
    # Where the feature has its own ways, only a name that truly recurs suggests blocks.
    is_blocks = kin == columns and (not choices or kin[-1].startswith(f"{kin[0]} ("))
    if is_blocks and not role.several and "side_by_side" not in source.options:
        label = f"All, as one table in {len(columns)} blocks side by side"
        choices.insert(0, Choice(label, {"side_by_side": len(columns), role.option: columns[0]}))
    return choices


def _note_left_over(source: Source, role: Role, named: list[str], free: list[str]) -> None:
    """Say which columns of the same kind as the named one go unread, and offer to read them."""
    if role.several or not (others := _plausible(source, role, free)):
        return
    others = [each for each in others if role.wide or stem(each) == stem(named[0])]
    columns = [each for each in source.columns if each in named or each in others]
    if others and (choices := _whole_table(source, role, columns)):
        text = f"Only {named[0]!r} was read, not {names_listed(others)}. Should all be?"
        source.questions.append(Question(text, choices))
