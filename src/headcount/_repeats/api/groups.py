"""The kinds in each group of a table."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Unpack

import numpy as np

from headcount._core.arrays import TableLike
from headcount._core.errors import probability
from headcount._core.wording import counted
from headcount._distributions.priors import DEFAULT_PRIOR
from headcount._inference.bound import Bound
from headcount._inference.groups import Groups, as_columns
from headcount._inference.posterior import Posterior, combine
from headcount._numerics.special import summary_levels
from headcount._repeats.api import FileOptions, Repeats, model_options
from headcount._repeats.model.frequencies import Frequencies, common_factor
from headcount._repeats.reader.matrix import ALL_TOGETHER
from headcount._repeats.reader.samples import read_samples

_KINDS = "later", "later_low", "later_high", "median", "low", "high"
_FIGURES = "draws", "seen", "novelty", *_KINDS, "fits"


class RepeatsGroups(Groups[Posterior | Bound]):
    """A row for each group of a table. `repeats_groups` makes one.

    After the labels come the `draws`, the kinds `seen` and the mean `novelty`; the kinds at `times`
    the sample as `later`, `later_low` and `later_high`; the total as `median`, `low` and `high`;
    and whether a model `fits`. Where `Repeats.bound` gives a bound, that is `low`.
    """

    times: float


def repeats_groups(
    data: TableLike,
    by: str | Sequence[str] = (),
    *,
    column: str | None = None,
    prob: float = 0.9,
    **options: Unpack[FileOptions],
) -> RepeatsGroups:
    """Count the kinds in each group of a table, reading it as `Repeats.from_file` does.

    Each group is a sample by itself, and a kind may belong to several. A matrix needs no `by`: it
    has a row for each site, and a last one for ``"all together"``. A site's figures are lowered to
    those of that row if they would exceed them, while `posterior` gives what the site shows alone.
    """
    model, prob = model_options(options), probability(prob)
    read = read_samples(data, by, column, options)
    samples = list(read.groups.values())
    doubts = [] if model.get("divide_by") else common_factor(samples)
    model["divide_by"] = model.get("divide_by") or 1
    # The last sample is kept, since its fit also gives the account of the table.
    make = lru_cache(maxsize=1)(partial(Repeats, **model))

    def total(repeats: Repeats) -> Posterior | Bound:
        return repeats.bound(prob) or combine(DEFAULT_PRIOR, (repeats,))

    def row(sample: Frequencies) -> list[object]:
        if not sample.kinds:
            return [0, 0, *[None] * 7, True]
        repeats, levels = make(sample), summary_levels(prob)
        found, fits = total(repeats), repeats.fit.check.fits
        ends = [None, found.low, None] if isinstance(found, Bound) else found.ppf(levels)
        figures = (
            [*repeats.extrapolate(repeats.fit.times).ppf(levels), *ends] if fits else [None] * 6
        )
        return [repeats.draws, repeats.seen, repeats.novelty.mean(), *figures, fits]

    rows = {sample: row(sample) for sample in dict.fromkeys(samples)}
    columns = as_columns(_FIGURES, [rows[sample] for sample in samples])
    labels = [group or (ALL_TOGETHER,) for group in read.groups]
    last = make(next((each for each in reversed(samples) if each.kinds), samples[-1]))
    pooled = labels[-1][0] == ALL_TOGETHER
    for kinds in (columns[name] for name in _KINDS if pooled):
        if kinds[-1] is not np.ma.masked:
            np.minimum(kinds, kinds[-1], out=kinds)
    items = last.draws if pooled else int(columns["draws"].sum())
    seen = [f"{counted(items, 'record' if last.units else 'item')}.", *read.notes]
    table = RepeatsGroups(
        as_columns(read.by or ["group"], labels),
        columns,
        lambda at: total(make(samples[at])),
        prob=prob,
        reasons={at: "Nothing was seen." for at, each in enumerate(samples) if not each.kinds},
        account=replace(last.account(), seen=seen, questions=[*read.questions, *doubts]),
    )
    table.times = last.fit.times
    return table
