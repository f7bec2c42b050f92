"""The kinds in each group of a table."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import TableLike
from headcount._core.errors import probability
from headcount._core.posterior import combine
from headcount._core.results import Columns
from headcount._distributions.priors import DEFAULT_PRIOR
from headcount._repeats.api.repeats import DEFAULT_TIMES, Repeats
from headcount._repeats.reader.roles import Layout
from headcount._repeats.reader.tally import tally
from headcount._tables.sources import open_source

_FIGURES = "draws", "seen", "novelty", "later", "later_low", "later_high", "median", "low", "high"


class RepeatsGroups(Columns):
    """A row for each group of a table. `repeats_groups` makes one.

    After the labels come the `draws`, the kinds `seen` and the mean `novelty`; the kinds at `times`
    the sample as `later`, `later_low` and `later_high`; and the total as `median`, `low` and
    `high`. With no repeats and no fraction, `low` is a one-sided bound and stands alone.
    """

    by: Sequence[str]
    times: float
    prob: float
    notes: Sequence[str]


def repeats_groups(
    data: TableLike,
    by: str | Sequence[str],
    *,
    column: str | None = None,
    count: str | None = None,
    layout: Layout | None = None,
    ignore_case: bool = False,
    fraction: float | str | None = None,
    times: float = DEFAULT_TIMES,
    prob: float = 0.9,
) -> RepeatsGroups:
    """Count the kinds in each group of a table, reading it as `Repeats.from_file` does.

    Each group is a sample by itself, and a kind may belong to several.
    """
    source, prob = open_source(data), probability(prob)
    names = list(dict.fromkeys(map(source.column, [by] if isinstance(by, str) else by)))
    read = tally(source, column, count, layout, names, ignore_case)

    @cache
    def row(*frequencies: tuple[int, int]) -> dict[str, object]:
        repeats = Repeats.from_frequencies(dict(frequencies), fraction=fraction)
        levels = [0.5, (1 - prob) / 2, (1 + prob) / 2]
        bound = repeats.bound(prob)
        total = [None, bound.low, None] if bound else combine(DEFAULT_PRIOR, (repeats,)).ppf(levels)
        later = repeats.extrapolate(times).ppf(levels)
        figures = [repeats.draws, repeats.seen, repeats.novelty.mean(), *later, *total]
        return dict(zip(_FIGURES, figures, strict=True))

    rows = [row(*sorted(each.items())) for each in read.groups.values()]
    columns = {
        f"{name} (label)" if name in _FIGURES else name: _column(labels)
        for name, labels in zip(names, zip(*read.groups, strict=True), strict=True)
    }
    table = RepeatsGroups(
        columns | {name: _column([each[name] for each in rows]) for name in _FIGURES}
    )
    table.by, table.times, table.prob, table.notes = list(columns), times, prob, read.notes
    return table


def _column(cells: Sequence[object]) -> NDArray[Any]:
    """Return the cells as an array in which None is masked."""
    filler = next((cell for cell in cells if cell is not None), 0)
    missing = [cell is None for cell in cells]
    values = np.array([filler if cell is None else cell for cell in cells])
    return np.ma.array(values, mask=missing) if any(missing) else values
