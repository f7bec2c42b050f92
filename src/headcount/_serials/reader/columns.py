"""Choosing the column of serials."""

import re
from collections.abc import Collection
from typing import Any

from headcount._core.spelling import option, spelled
from headcount._serials.reader.formats import SerialFormat
from headcount._serials.reader.grammar import MAX_LENGTH
from headcount._tables.cells import is_blank
from headcount._tables.columns import choose_column, numbers_rows
from headcount._tables.sources import Source
from headcount._tables.sources.base import name_key

# A column is a candidate if this share of its cells look like serials.
_SHARE = 0.25
_SERIAL_NAME = re.compile("serial(s|no|nr|num|numbers?)?|sn|vin")
_NUMBER_NAME = re.compile(r"serial|number|(\b|_)(no|nr|id)\b|#|order|invoice", re.IGNORECASE)
_OTHER_NAME = re.compile(
    r"(.*[\W_])?(years?|month|day|qty|quantity|count|amount|price|cost|total|weight|age|notes|comments?)"
    r"(\W*\(.*)?\W*",
    re.IGNORECASE,
)
_YEAR = re.compile(r"(1[89]\d\d|20[0-4]\d)(\.0)?")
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


def serial_column(
    source: Source,
    name: str | None,
    form: SerialFormat,
    exclude: Collection[str] = (),
    argument: str = "serial",
) -> str:
    """Return the column called `name`, or else the one that evidently holds the serials.

    `argument` is the name under which the user gives it.
    """

    def resembles_serial(cell: object) -> bool:
        # Generous on purpose: damaged serials must not hand the choice to a column of quantities.
        text = str(cell)
        if form.pattern is not None:
            return bool(form.search(text[:MAX_LENGTH]))
        return bool(re.search(r"\d", text)) and not _DATE_OR_AMOUNT.match(text)

    if name is not None:
        return source.column(name)
    sample = source.sample
    # In some countries, S/N heads the numbers of the rows.
    misnamed = any(
        _SERIAL_NAME.fullmatch(name_key(at)) and numbers_rows(sample[at]) for at in sample
    )
    return choose_column(
        source,
        name,
        what="serials",
        option=option(argument),
        usual=None if misnamed or form.pattern is not None else _SERIAL_NAME,
        plausible=lambda cells: sum(map(resembles_serial, cells)) >= _SHARE * len(cells),
        exclude=exclude,
        unlikely=[column for column in sample if _holds_other_numbers(column, sample[column])],
    )


def _holds_other_numbers(name: str, cells: list[Any]) -> bool:
    """Tell whether a column evidently holds quantities, notes, years or the numbers of the rows."""
    if name_key(name).startswith("serial"):
        return False
    filled = [str(cell) for cell in cells if not is_blank(cell)]
    years = all(map(_YEAR.fullmatch, filled)) and not _NUMBER_NAME.search(name)
    return years or bool(_OTHER_NAME.fullmatch(name)) or numbers_rows(cells)


def grouping_hints(source: Source, serials: str) -> list[str]:
    """Point out another column that sorts the rows into a few named kinds, such as models."""
    for column, cells in source.sample.items():
        kinds = [str(cell) for cell in cells if not is_blank(cell)]
        few = 1 < len(set(map(name_key, kinds))) <= min(_MAX_KINDS, len(kinds) / 2)
        named = all(
            re.search(r"[^\W\d]", kind) and not _DATE_OR_AMOUNT.match(kind) for kind in kinds
        )
        if column != serials and few and named and 2 * len(kinds) > len(cells):
            call = spelled(
                python=f"estimate_groups with by={column!r}", command=option("by", column)
            )
            return [f"If each {column} is numbered separately, use {call}."]
    return []
