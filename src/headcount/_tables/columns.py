"""Choosing the column that a job needs."""

import re
from collections.abc import Callable, Collection
from typing import Any

from headcount._core.errors import InputError
from headcount._tables.messages import names_listed
from headcount._tables.roles import filled, numbers_rows
from headcount._tables.sources import Source
from headcount._tables.sources.base import name_key

__all__ = ["choose_column", "filled", "numbers_rows"]


def choose_column(
    source: Source,
    name: str | None,
    *,
    what: str,
    option: str,
    usual: re.Pattern[str] | None = None,
    plausible: Callable[[list[Any]], bool] | None = None,
    exclude: Collection[str] = (),
    unlikely: Collection[str] = (),
) -> str:
    """Return the column called `name`, or the one whose name says so, or the only candidate.

    The choice is recorded for `Source.remarks`. If there is none, the error lists the columns.

    Parameters
    ----------
    what, option
        What the column holds, such as "dates", and how the user names it, for messages.
    usual
        Matches the whole `name_key` of a column whose name says that it holds `what`.
    plausible
        Tells a candidate by the filled cells among its first rows. Leave it out where any numbers
        would pass, as for counts: such a column is found by its name alone.
    exclude, unlikely
        Columns that have another use, and columns that are no candidates unless they stand alone.
    """
    if name is not None:
        return source.column(name)
    columns = [column for column in source.columns if column not in exclude]
    candidates = [each for each in columns if usual and usual.fullmatch(name_key(each))]
    if not candidates and plausible:
        candidates = [
            column
            for column in columns
            if len(source.columns) == 1
            or (column not in unlikely and (cells := filled(source, column)) and plausible(cells))
        ]
    if len(candidates) == 1:
        source.chosen[what] = candidates[0]
        return candidates[0]
    if not any(source.sample.values()):
        raise InputError(f"There are no rows in {source.name}, so no {what}. Check the data.")
    if not columns:
        raise InputError(f"{source.name} has no column left for the {what}. Add one.")
    which, verb = ("Several columns", "could") if candidates else ("No column", "is known to")
    raise InputError(
        f"{which} of {source.name} {verb} hold the {what}. "
        f"Choose with {option} from: {names_listed(candidates or columns)}."
    )
