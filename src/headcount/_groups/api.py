"""An estimate for each group in a table."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.errors import InputError, probability
from headcount._distributions.conversion import PriorLike, as_prior
from headcount._distributions.priors import DEFAULT_PRIOR
from headcount._groups.model import GroupEvidence, Groups
from headcount._groups.reader import GroupedTable, read_trend
from headcount._serials.api.serials import Serials
from headcount._serials.model.sample import First
from headcount._serials.reader.columns import serial_column
from headcount._serials.reader.expressions import LIMIT
from headcount._serials.reader.grammar import SerialFormat
from headcount._tables.sources import open_source

_GROUP = "group"


def estimate_groups(
    data: Any,
    *,
    serial: str | None = None,
    by: str | Sequence[str] | None = None,
    pattern: str | re.Pattern[str] | None = None,
    prior: PriorLike = DEFAULT_PRIOR,
    pool: bool = False,
    trend: str | None = None,
    prob: float = 0.9,
    replace: bool = False,
    first: First = None,
    step: int | None = None,
    detect: bool = True,
    base: int = 10,
    skip_unreadable: bool = False,
    day_first: bool | None = None,
) -> Groups:
    """Estimate how many numbers were issued in each group of a table.

    The kind of start and the step are decided from all groups together. An unpooled row equals
    `estimate` on that group's serials with that numbering.

    Parameters
    ----------
    data
        A path or glob, a dict of columns, or a pandas, Polars, PyArrow, DuckDB or Spark table.
    serial
        The column of serials. It may be left out if only one is plausible.
    by
        The column or columns whose values name the groups. Serials with different prefixes, or
        different matches of the pattern's ``group``, are always separate groups.
    prior
        The prior of each group. Pooling keeps its bounds, and learns its shape.
    pool
        Whether to learn the prior from the groups, so that they sharpen each other.
    trend
        A column of numbers or dates along which sizes drift smoothly, or ``"group"`` for the
        pattern's. It implies `pool`, and names the groups if nothing else does.
    prob
        The probability of each equal-tailed interval.
    pattern, replace, first, step, detect, base, skip_unreadable
        As for `Serials`, and the same for every group.
    day_first
        Whether the trend's 1/2/2024 is in February. It is needed only if no date settles that.

    Examples
    --------
    >>> seen = {"plant": ["A", "A", "A", "B", "B"], "serial": [30, 60, 90, 7, 400]}
    >>> groups = estimate_groups(seen, serial="serial", by="plant")
    >>> groups["median"].tolist()
    [113, 565]
    >>> groups.posterior("A")
    <Posterior: median 113, 90% interval 91 to 242>
    """
    prior, prob, form = as_prior(prior), probability(prob), SerialFormat(pattern, base)
    first, step = _stated(first, step)
    source = open_source(data)
    names: Sequence[Any] = [] if by is None else by if isinstance(by, list | tuple) else [by]
    matched = pattern is not None and _GROUP in form.shapes[0].groupindex
    # The pattern's group can be named like a column, unless a column has that name.
    implied = [_GROUP] if matched and _GROUP not in source.columns else []
    keys = list(dict.fromkeys(source.column(name) for name in names if name not in implied))
    along = None if trend is None or trend in implied else source.column(trend)
    by_trend = not (keys or matched)
    if along and by_trend:
        keys = [along]
    column = serial_column(source, serial, form, exclude=[*keys, along or ""])
    if column in keys:
        raise InputError(
            f"Column {column!r} is given both as the serials and as the groups, which leaves one "
            "serial in each. Group by another column."
        )

    table = GroupedTable(
        source, column, form, keys, along=along, step=step or 1, skip_unreadable=skip_unreadable
    )
    if along and by_trend and np.median(table.listed) <= 1:
        raise InputError(
            f"Most values of {along!r} have a single serial, so they hardly name series that each "
            "start afresh. Name the groups with --by (by=), or use `headcount rate` (rate) for one "
            "running counter."
        )
    extent = table.extent or [table.series]
    places = None if trend is None else read_trend(along or _GROUP, extent, day_first)
    evidence = GroupEvidence(table, replace=replace, first=first, step=step, detect=detect)
    had_choice = serial is None and len({*source.columns} - {*keys, along}) > 1
    return Groups(
        _labels(table, matched),
        evidence,
        prior,
        pool=pool or trend is not None,
        trend=places,
        prob=prob,
        guessed_column=column if had_choice else None,
    )


def _stated(first: First, step: int | None) -> tuple[First, int | None]:
    """Check the stated numbering as `Serials` does, and that it fits the arrays of a table."""
    stated = Serials([1], first=first, step=step)
    for name, value in (("first", stated.first), ("step", stated.step)):
        if isinstance(value, int) and value >= LIMIT:
            raise InputError(f"{name} is {value}, beyond any serial in a table. Give less.")
    return stated.first, stated.step


def _labels(table: GroupedTable, matched: bool) -> dict[str, NDArray[Any]]:
    """Return the labelling columns, with the series if it is asked for or tells groups apart."""
    labels = dict(table.labels)
    if matched or not labels or table.is_split:
        name = _GROUP if matched or not labels else "series"
        labels[f"{name} of serial" if name in labels else name] = table.series
    return labels
