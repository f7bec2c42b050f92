"""Choosing the column of serials."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from headcount._core.errors import InputError
from headcount._core.spelling import option, spelled
from headcount._serials.reader.formats import SerialFormat
from headcount._serials.reader.grammar import MAX_LENGTH
from headcount._serials.reader.notation import Notation
from headcount._tables.cells import as_text
from headcount._tables.names import name_key, stem
from headcount._tables.roles import Role, candidates, filled, numbers_rows, unused_numbers
from headcount._tables.sources import Source

# A column is a candidate if this share of its cells look like serials.
_SHARE = 0.25
_OTHER_NAME = re.compile(
    r"(.*[\W_])?(years?|built|made|month|day|qty|quantity|count|amount|price|cost|total|weight|age"
    r"|notes?|comments?)(\W*\(.*)?\W*",
    re.IGNORECASE,
)
# A column with more values than this is not a short list of models or sites.
_MAX_KINDS = 12
_DATE_OR_AMOUNT = re.compile(
    r"""(19|20)\d\d[./-]\d\d?([./-]\d\d?\b|-\d\dT|$)      # 2023-05-01, 2023-05
      | \d\d?[./-](\d\d?|[A-Za-z]{3})[./-]\d\d(\d\d)?\b   # 1/5/23, 01-May-2023
      | (\d\d?\ )?[A-Z][a-z]+,?\ (\d\d?,\ )?(19|20)\d\d$  # 1 May 2023, May 1, 2023
      | \d\d?:\d\d(:\d\d)?$                               # 10:30
      | \W?[\d,.\s]+[.,]([1-9]\d?|0[1-9])\W*$             # $1,204.50
    """,
    re.VERBOSE,
)


def _resemble_serials(cells: list[Any]) -> bool:
    # Generous on purpose: damaged serials must not hand the choice to a column of quantities.
    texts = (text for text in map(str, cells) if re.search(r"\d", text))
    return sum(not _DATE_OR_AMOUNT.match(text) for text in texts) >= _SHARE * len(cells)


def _holds_other_numbers(name: str, cells: list[Any]) -> bool:
    """Tell whether a column evidently holds quantities, notes, models or row numbers."""
    if name_key(name).startswith("serial"):
        return False
    # In some countries, even S/N heads the numbers of the rows.
    if cells and all(re.match("[$\u00a3\u20ac]", str(cell)) for cell in cells):
        return True
    named = _are_kinds(cells) and all(re.search(r"[^\W\d]{4}", str(cell)) for cell in cells)
    return named or bool(_OTHER_NAME.fullmatch(name)) or numbers_rows(cells)


def _are_kinds(cells: list[Any]) -> bool:
    """Tell whether the cells sort the rows into a few named kinds, such as models."""
    kinds = set(map(str, cells))
    few = 1 < len(set(map(name_key, kinds))) <= min(_MAX_KINDS, len(cells) / 2)
    return few and all(re.search(r"[^\W\d]", at) and not _DATE_OR_AMOUNT.match(at) for at in kinds)


SERIALS = Role(
    "serial",
    "serials",
    names="serial(s|no|nr|num|numbers?)?|sn|vin",
    plausible=_resemble_serials,
    unlikely=_holds_other_numbers,
)


def serial_role(form: SerialFormat, option: str = "serial") -> Role:
    """Return the role of serials under this `option`. A pattern says which cells are plausible."""
    role = replace(SERIALS, option=option, describe=partial(_describe, form))
    if form.pattern is None:
        return role

    def match(cells: list[Any]) -> bool:
        matches = sum(bool(form.search(str(cell)[:MAX_LENGTH])) for cell in cells)
        return matches >= _SHARE * len(cells)

    return replace(role, names="", plausible=match)


def _describe(form: SerialFormat, cells: list[str]) -> list[str]:
    """Say what is taken from each cell that is more than its number."""
    try:
        read = Notation(form, cells).read(cells)
    except InputError:
        return [""] * len(cells)
    words = []
    for at, (cell, label, least) in enumerate(zip(cells, read.labels, read.serials, strict=True)):
        text = f"{least} to {read.greatest[at]}" if at in read.greatest else str(least)
        text += label and f" in series {label}"
        words.append("unreadable" if at in read.faults else text * (least >= 0 and text != cell))
    return words


def unread_serials(source: Source, serials: str) -> list[str]:
    """Point out other columns that are written like the serials, unless a question does."""

    def shapes(column: str) -> set[str]:
        return {re.sub(r"\d+", "0", as_text(cell)) for cell in filled(source, column)}

    free = [at for at in source.columns if at not in source.roles and stem(at) != stem(serials)]
    alike = [at for at in free if shapes(at) & shapes(serials)]
    return unused_numbers(source, candidates(source, replace(SERIALS, names=""), alike))


def grouping_hints(source: Source, serials: str) -> list[str]:
    """Point out another column that sorts the rows into a few named kinds, such as models."""
    for column, cells in source.sample.items():
        kinds = filled(source, column)
        if column != serials and 2 * len(kinds) > len(cells) and _are_kinds(kinds):
            call = spelled(
                python=f"estimate_groups with by={column!r}", command=option("by", column)
            )
            return [f"If each {column} is numbered separately, use {call}."]
    return []
