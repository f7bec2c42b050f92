"""The kinds in each group of a table."""

from collections.abc import Sequence
from functools import cache

from headcount._core.arrays import TableLike
from headcount._core.errors import probability
from headcount._core.group_table import GroupTable
from headcount._distributions.priors import DEFAULT_PRIOR
from headcount._inference.posterior import combine
from headcount._repeats.api.repeats import DEFAULT_TIMES, Repeats, read_fraction
from headcount._repeats.reader.roles import Layout
from headcount._repeats.reader.tally import tally
from headcount._tables.sources import open_source

_FIGURES = "draws", "seen", "novelty", "later", "later_low", "later_high", "median", "low", "high"


class RepeatsGroups(GroupTable):
    """A row for each group of a table. `repeats_groups` makes one.

    After the labels come the `draws`, the kinds `seen` and the mean `novelty`; the kinds at `times`
    the sample as `later`, `later_low` and `later_high`; and the total as `median`, `low` and
    `high`. With no repeats and no fraction, `low` is a one-sided bound and stands alone.
    """

    times: float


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

    rows = {labels: row(*sorted(each.items())) for labels, each in read.groups.items()}
    table = RepeatsGroups(names, _FIGURES, rows, prob, read.notes)
    table.times = times if fraction is None else min(times, 1 / read_fraction(fraction))
    return table
