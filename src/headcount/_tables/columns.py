"""Choosing the column that a job needs, and reading a column of counts."""

import re
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from headcount._core.arrays import Ints
from headcount._core.errors import InputError
from headcount._serials.reader.grammar import BLANK, SerialFormat, UnreadableError
from headcount._serials.reader.values import is_blank, read_serial
from headcount._tables.messages import names_listed, shown
from headcount._tables.sources import Rows, Source
from headcount._tables.sources.base import name_key

# A column is a candidate if this share of its cells look like serials.
_SHARE = 0.25
_SERIAL_NAME = re.compile("serial(s|no|nr|num|numbers?)?|sn|vin")
_NUMBER_NAME = re.compile(r"serial|number|(\b|_)(no|nr|id)\b|#|order|invoice", re.IGNORECASE)
_OTHER_NAME = re.compile(
    r"(.*[\W_])?(years?|qty|quantity|count|amount|price|cost|total|weight|age|notes|comments?)"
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


def choose_column(
    source: Source,
    name: str | None,
    *,
    what: str,
    option: str,
    plausible: Callable[[list[Any]], bool],
    exclude: Collection[str] = (),
    unlikely: Collection[str] = (),
) -> str:
    """Return the column called `name` or, without a name, the only one that could hold `what`.

    `plausible` judges the filled cells among a column's first rows. `option` is how the user
    names the column, for the message that lists the candidates. An `unlikely` column is offered
    there, but never chosen from among several.
    """
    if name is not None:
        return source.column(name)
    columns = [column for column in source.columns if column not in exclude]
    filled = {
        column: cells
        for column in columns
        if (cells := [cell for cell in source.sample[column] if not is_blank(cell)])
    }
    unlikely = unlikely if len(source.columns) > 1 else ()
    candidates = [each for each in filled if each not in unlikely and plausible(filled[each])]
    for choices in (columns, list(filled), candidates):
        if len(choices) == 1 and choices[0] not in unlikely:
            return choices[0]
    if not any(source.sample.values()):
        raise InputError(f"There are no rows in {source.name}, so no {what}. Check the data.")
    problem = "Several columns" if candidates else "No column"
    raise InputError(
        f"{problem} of {source.name} could hold the {what}. "
        f"Choose with {option} from: {names_listed(candidates or columns)}."
    )


def serial_column(
    source: Source, name: str | None, form: SerialFormat, exclude: Collection[str] = ()
) -> str:
    """Return the column called `name`, or else the one that evidently holds the serials."""

    def resembles_serial(cell: object) -> bool:
        # Generous on purpose: damaged serials must not hand the choice to a column of quantities.
        text = str(cell)
        if form.pattern is not None:
            return bool(form.shapes[0].search(text))
        return bool(re.search(r"\d", text)) and not _DATE_OR_AMOUNT.match(text)

    if name is not None:
        return source.column(name)
    sample = source.sample
    if form.pattern is None:
        named = [column for column in source.columns if _SERIAL_NAME.fullmatch(name_key(column))]
        named = [column for column in named if not numbers_rows(sample[column])]
        if len(named) == 1 and named[0] not in exclude:
            return named[0]
    return choose_column(
        source,
        name,
        what="serials",
        option="--column",
        plausible=lambda cells: sum(map(resembles_serial, cells)) >= _SHARE * len(cells),
        exclude=exclude,
        unlikely=[column for column in sample if _holds_other_numbers(column, sample[column])],
    )


def numbers_rows(cells: list[Any]) -> bool:
    """Tell whether the filled cells count up from 0 or 1."""
    texts = [str(cell).removesuffix(".0") for cell in cells if not is_blank(cell)]
    counting = ([str(start + row) for row in range(len(texts))] for start in (0, 1))
    return len(texts) > 1 and texts in counting


def _holds_other_numbers(name: str, cells: list[Any]) -> bool:
    """Tell whether a column evidently holds quantities, notes, years or the numbers of the rows."""
    if name_key(name).startswith("serial"):
        return False
    filled = [str(cell) for cell in cells if not is_blank(cell)]
    years = all(map(_YEAR.fullmatch, filled)) and not _NUMBER_NAME.search(name)
    return years or bool(_OTHER_NAME.fullmatch(name)) or numbers_rows(cells)


def kind_column(source: Source, serials: str) -> str | None:
    """Return the first other column that sorts the rows into a few named kinds, such as models."""
    for column, cells in source.sample.items():
        kinds = [str(cell) for cell in cells if not is_blank(cell)]
        few = 1 < len(set(map(name_key, kinds))) <= min(_MAX_KINDS, len(kinds) / 2)
        named = all(
            re.search(r"[^\W\d]", kind) and not _DATE_OR_AMOUNT.match(kind) for kind in kinds
        )
        if column != serials and few and named and 2 * len(kinds) > len(cells):
            return column
    return None


def whole_numbers(rows: Rows, column: str) -> Ints:
    """Return a column of counts, which may be written as 1204, 1,204 or 1204.0."""
    form = SerialFormat()
    counts = np.empty(len(rows), dtype=np.int64)
    for index, cell in enumerate(rows[column]):
        try:
            label, count = read_serial(cell, form)
        except UnreadableError:
            label, count = "", BLANK
        if label or not 0 <= count < 2**63:
            raise InputError(
                f"Column {column!r} has {'a blank' if cell is None else shown(cell)} in "
                f"{rows.place(index)}. Write a whole number there, 0 or more, in plain digits."
            )
        counts[index] = count
    return counts
