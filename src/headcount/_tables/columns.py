"""Choosing the column that a job needs."""

from collections.abc import Callable, Collection
from typing import Any

from headcount._core.errors import InputError
from headcount._tables.cells import is_blank
from headcount._tables.messages import names_listed
from headcount._tables.sources import Source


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


def numbers_rows(cells: list[Any]) -> bool:
    """Tell whether the filled cells count up from 0 or 1."""
    texts = [str(cell).removesuffix(".0") for cell in cells if not is_blank(cell)]
    counting = ([str(start + row) for row in range(len(texts))] for start in (0, 1))
    return len(texts) > 1 and texts in counting
