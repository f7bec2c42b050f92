"""What a count is worth, at a value for each thing counted."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from headcount._core.errors import InputError, real_number
from headcount._core.progress import progress
from headcount._core.results import Columns, Table
from headcount._core.wording import number
from headcount._distributions.base import Distribution
from headcount._distributions.discrete import Discrete
from headcount._distributions.tabulated import TabulatedDensity
from headcount._numerics.special import normal_reach, normal_scores
from headcount._output.answer import Answer, Section
from headcount._output.headline import headline, rounding

_SURE, _STRATA = 0.9, 4096
_COLUMNS = {"median": "value", "low": "value_low", "high": "value_high"}


def read_value(text: str, name: str = "The value") -> Distribution[Any]:
    """Read "55" as that number, and "45:65" as a log-normal that is 90% sure of that range."""
    ends = [real_number(part, name) for part in text.split(":", 1)]
    if not 0 < (low := ends[0]) <= (high := ends[-1]):
        raise InputError(f"{name} is {text}. Give a number above 0, or a range such as 45:65.")
    if low == high:
        return Discrete([int(low) if low.is_integer() else low])
    spread = normal_scores(_STRATA) / normal_reach(_SURE) / 2
    below = np.arange(0.5, _STRATA)
    return TabulatedDensity(
        low * (high / low) ** (0.5 + spread), np.log(below / below[::-1]), 0.0, math.inf
    )


def with_worth(answer: Answer, value: Distribution[Any], prob: float) -> Answer:
    """Add the worth of the count, or of each row and the total. `value` is the mean for one."""
    if answer.count is None and answer.count_of_row is None:
        raise InputError("This answer has no estimate of a count to put a value on.")
    each = _figures(value, _SURE)
    price = " to ".join(dict.fromkeys(number(each[end]) for end in ("low", "high")))
    facts: dict[str, Any] = {**dict.fromkeys(_COLUMNS), "each": each}
    sentences = []
    if answer.count is not None:
        worth, count = answer.count * value, answer.count.interval(prob)
        facts |= _figures(worth, prob)
        total = rounding(count)(answer.count.median()) + " in all" * (answer.table is not None)
        lead, (least, most) = f"At {price} each, {total} would be worth", worth.support()
        ranged = headline(worth.interval(prob), lead=f"{lead} about")
        sentences.append(f"{lead} {number(least)}." if least == most else str(ranged))
    if answer.table is not None and answer.count_of_row:
        columns = _worth_of_rows(answer.table, answer.count_of_row, value, prob)
        sentences.append(f"The value columns give each row's worth at {price} each.")
        shown = answer.shown if answer.shown and len(answer.shown) == len(answer.table) else None
        tables = (table and _extended(table, columns) for table in (answer.table, shown))
        answer = replace(answer, table=next(tables), shown=next(tables))
    sections = [Section("Worth", sentences), *answer.sections]
    return replace(answer, sections=sections, facts={**answer.facts, "value": facts})


def _figures(distribution: Distribution[Any], prob: float) -> dict[str, float]:
    return dict(zip(_COLUMNS, (distribution.median(), *distribution.interval(prob)), strict=True))


def _worth_of_rows(
    table: Table,
    count_of_row: Callable[[int], Distribution[Any] | None],
    value: Distribution[Any],
    prob: float,
) -> dict[str, Any]:
    if isinstance(value, Discrete):
        return {new: table[old] * float(value.median()) for old, new in _COLUMNS.items()}
    figures = np.ma.array(np.zeros((len(table), len(_COLUMNS))), mask=True)
    for row in np.flatnonzero(~np.ma.getmaskarray(table["median"])).tolist():
        progress.info("Valuing: %s of %s rows", f"{row:,}", f"{len(table):,}")
        if isinstance(count := count_of_row(row), Distribution):
            figures[row] = list(_figures(count * value, prob).values())
    return dict(zip(_COLUMNS.values(), figures.T, strict=True))


def _extended(table: Table, columns: dict[str, Any]) -> Table:
    """Add the columns, with another name for any of the user's labels that has one of theirs."""
    own = {f"{name} (group)" if name in columns else name: table[name] for name in table.columns}
    return Columns(own | columns, list(map(table.least_count, range(len(table)))))
