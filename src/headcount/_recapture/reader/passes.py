"""Removal catches, as values or in a table."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial

from headcount._core.arrays import TableLike
from headcount._core.errors import InputError, real_number
from headcount._core.spelling import option
from headcount._recapture.model.removal import Passes
from headcount._recapture.reader.counts import whole_series
from headcount._recapture.reader.layout import (
    PASS_NAME,
    Layout,
    Studies,
    check_numbering,
    group_columns,
    only_named,
    read_studies,
    series_layout,
    site_columns,
    stem,
)
from headcount._tables.cells import as_text, read_count, whole_numbers
from headcount._tables.columns import choose_column, filled
from headcount._tables.messages import names_listed
from headcount._tables.sources import Rows, Source, open_source

_CATCH_NAME = re.compile(r"(n|no|num|number)?(catch(es)?|caught|removed|removals?)|counts?|n")
_EFFORT_NAME = re.compile(r".*effort.*|(trap|net)(s|nights|days|hours)|hours|minutes|seconds")
_PASS_STEM = re.compile(r"pass|run|haul|sweep|occasion|day|night|catch|removal|[cp]")
_WIDEST_EFFORTS = 1e6


def checked_passes(catches: Iterable[int], effort: Iterable[float] | None) -> Passes:
    """Check the catches and efforts. A pass without effort and without a catch is left out."""
    if isinstance(catches, str | os.PathLike) or hasattr(type(catches), "columns"):
        raise InputError("catches is a path or a table. Read it with Removals.from_file(data).")
    counts = whole_series(catches, "The catch")
    given = [1.0] * len(counts) if effort is None else effort
    values = list(given) if isinstance(given, Iterable) else []
    if len(values) != len(counts):
        raise InputError(f"effort is {effort!r}. Give one for each of the {len(counts)} catches.")
    efforts = [real_number(each, f"The effort of pass {at}") for at, each in enumerate(values, 1)]
    for at, (caught, spent) in enumerate(zip(counts, efforts, strict=True), 1):
        if (caught or spent) and spent <= max(*efforts, 0) / _WIDEST_EFFORTS:
            raise InputError(
                f"The effort of pass {at} is {spent:g}, which could catch nothing. Give efforts "
                f"above 0, and within a factor of {_WIDEST_EFFORTS:,.0f} of each other."
            )
    made = [at for at, spent in enumerate(efforts) if spent]
    return Passes([counts[at] for at in made], [efforts[at] for at in made])


def read_passes(
    data: TableLike, column: str | None, effort: str | None, by: str | Sequence[str] = ()
) -> Studies[Passes]:
    """Read a table with a row for each pass, or with a row for each site."""
    source = open_source(data)
    by = group_columns(source, by)
    layout = None if column or effort else _wide_layout(source, by)
    return read_studies(source, layout or _long_layout(source, column, effort, by), by)


def _wide_layout(source: Source, by: Sequence[str]) -> Layout[Passes] | None:
    stems = Counter(filter(_PASS_STEM.fullmatch, filter(None, map(stem, source.columns))))
    if len(stems) != 1 or stems.total() < 2:
        return None
    columns = [name for name in source.columns if stem(name) in stems]
    if any(_EFFORT_NAME.fullmatch(stem(name) or "") for name in source.columns):
        raise InputError(f"{source.name} has a column for each effort. Give a row for each pass.")
    sites, note = site_columns(source, columns), f"Passes: {names_listed(columns)}."
    return Layout(columns, partial(_read_row, columns), [note], sites, row_is_site=True)


def _read_row(columns: Sequence[str], rows: Rows) -> Passes:
    """Read one site. Blanks at the end stand for passes that were not made."""
    made = max((at for at, name in enumerate(columns, 1) if as_text(rows[name][0])), default=0)
    return checked_passes([whole_numbers(rows, name).item() for name in columns[:made]], None)


def _long_layout(
    source: Source, column: str | None, effort: str | None, by: Sequence[str]
) -> Layout[Passes]:
    passes = only_named(source.columns, PASS_NAME)
    cells = filled(source, passes) if passes else []
    recurs = len(set(cells)) < len(cells)
    if recurs and not (column or only_named(source.columns, _CATCH_NAME)):
        raise InputError(
            f"No column of {source.name} is known to hold the catches. Name it with "
            f"{option('column')} or, if each row is one animal, give {option('column', passes)}."
        )
    catch = choose_column(
        source,
        column,
        what="catches",
        option=option("column"),
        usual=_CATCH_NAME,
        plausible=lambda cells: False,
        exclude=[*by, *filter(None, [passes])],
    )
    if recurs and catch == passes:
        if effort:
            raise InputError("Efforts need a row for each pass, with its catch. Give those.")
        note = "Each row is one animal. A last pass that caught none leaves no trace."
        return Layout([catch], partial(_count_rows, catch), [note])
    others = [name for name in source.columns if name not in (catch, *by)]
    if effort or any(only_named([name], _EFFORT_NAME) for name in others):
        effort = choose_column(
            source, effort, what="efforts", option=option("effort"), usual=_EFFORT_NAME
        )
    columns = [catch, effort] if effort else [catch]
    return series_layout(source, columns, by, partial(_read_rows, catch, effort))


def _count_rows(column: str, rows: Rows) -> Passes:
    catches = Counter(whole_numbers(rows, column).tolist())
    check_numbering(column, catches)
    return checked_passes([catches[each] for each in sorted(catches)], None)


def _read_rows(catch: str, effort: str | None, rows: Rows) -> Passes:
    efforts = [
        real_number(
            read_count(cell) or as_text(cell).replace(",", "."), f"The effort in {rows.place(at)}"
        )
        for at, cell in enumerate(rows[effort] if effort else ())
    ]
    return checked_passes(whole_numbers(rows, catch).tolist(), efforts or None)
