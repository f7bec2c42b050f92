"""An estimate for each group in a table."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from numpy.typing import NDArray

from headcount._core.arrays import TableLike
from headcount._core.errors import InputError, probability
from headcount._core.spelling import option
from headcount._distributions.priors import DEFAULT_PRIOR, PriorLike, as_prior
from headcount._groups.model.evidence import GroupEvidence
from headcount._groups.model.numbering import Stated
from headcount._groups.model.table import SerialGroups
from headcount._groups.reader import group_labels, read_groups, read_trend
from headcount._inference.evidence import Account
from headcount._serials.api.serials import Serials
from headcount._serials.model.sample import First
from headcount._serials.reader.formats import SerialFormat
from headcount._serials.reader.frames import ENGINE_LIMIT
from headcount._tables.labels import label_key
from headcount._tables.options import ReadOptions
from headcount._tables.sources import open_source


def estimate_groups(
    data: TableLike,
    *,
    serial: str | None = None,
    by: str | Sequence[str] | None = None,
    pattern: str | re.Pattern[str] | None = None,
    prior: PriorLike = DEFAULT_PRIOR,
    pool: bool = False,
    trend: str | None = None,
    prob: float = 0.9,
    replace: bool = False,
    first: First | Mapping[str, First] = None,
    step: int | None = None,
    gaps: bool | None = None,
    shared_counter: bool | None = None,
    detect: bool = True,
    base: int = 10,
    skip_unreadable: bool = False,
    day_first: bool | None = None,
    **reading: Unpack[ReadOptions],
) -> SerialGroups:
    """Estimate how many numbers were issued in each group of a table.

    Each group has the model of `estimate`, with the step and the chance of each departure from
    plain numbering learnt from all groups together.

    Parameters
    ----------
    data
        A path or glob, a dict of columns, or a pandas, Polars, PyArrow, DuckDB or Spark table.
    serial
        The column of serials. It may be left out if only one is plausible.
    by
        The column or columns whose values name the groups. Serials with different prefixes, or
        different matches of the pattern's ``group``, always get separate rows.
    prior
        The prior of each group. Pooling keeps its bounds, and learns its shape.
    pool
        Whether to learn the prior from the groups, so that they sharpen each other.
    trend
        A column of numbers or dates along which sizes drift smoothly, or ``"group"`` for the
        pattern's. It implies `pool`, and names the groups if nothing else does.
    prob
        The probability of each equal-tailed interval.
    shared_counter
        Whether the prefixes under one label, or else the values of the last column in `by`, share
        one counter. Totals then count it once, and each row is its part. By default they may.
    first
        As for `Serials`, or a dict from some prefixes or labels to the first number of each.
    pattern, replace, step, gaps, detect, base, skip_unreadable
        As for `Serials`, and the same for every group.
    day_first
        Whether the trend's 1/2/2024 is in February. It is needed only if no date settles that.
    **reading
        How to read a file, where that is not evident.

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
    own, first = (first, None) if isinstance(first, Mapping) else ({}, first)
    first, step = _stated(first, step)
    source = open_source(data, **reading)
    table = read_groups(
        source, serial, by, form, trend=trend, step=step or 1, skip_unreadable=skip_unreadable
    )
    pool, labels = pool or trend is not None, group_labels(table, form)
    stated = Stated(replace, first, step, gaps, detect)
    firsts = _own_firsts(own, [*labels.values(), table.series])
    return SerialGroups(
        labels,
        GroupEvidence(table, stated, firsts, last=not pool),
        prior,
        pool=pool,
        trend=None if trend is None else read_trend(table, day_first),
        months=table.months,
        shared_counter=shared_counter,
        prob=prob,
        account=Account(seen=table.notes, questions=source.questions),
    )


def _stated(first: First, step: int | None) -> tuple[First, int | None]:
    """Check the stated numbering as `Serials` does, and that it fits the arrays of a table."""
    stated = Serials([1], first=first, step=step)
    for name, value in (("first", stated.first), ("step", stated.step)):
        if isinstance(value, int) and value >= ENGINE_LIMIT:
            raise InputError(f"{name} is {value}, beyond any serial in a table. Give less.")
    return stated.first, stated.step


def _own_firsts(firsts: Mapping[str, First], columns: Sequence[NDArray[Any]]) -> dict[int, First]:
    """Return the first number of each group that has one of these labels in some column."""
    found: dict[int, First] = {}
    for label, first in firsts.items():
        key = label_key(str(label))
        cells = (each for column in columns for each in enumerate(column.tolist()))
        if not (rows := [row for row, cell in cells if label_key(str(cell)) == key]):
            raise InputError(
                f"{option('first')} names {label!r}, but no group has that prefix or label. "
                "Write it as the table shows it."
            )
        found |= dict.fromkeys(rows, _stated(first, None)[0])
    return found
