"""The rates of several counters."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from itertools import pairwise
from operator import add
from typing import Any

import numpy as np

from headcount._distributions.base import Distribution
from headcount._inference.groups import Groups
from headcount._rate.api.production import Datable, Rate, Serial, Setting
from headcount._rate.model.dating import Dating

_MOST_COMPARED = 100


class Rates(Groups[Rate], Datable):
    """The rates of several counters, as one table with their labels in front.

    Attributes
    ----------
    groups
        The `Rate` of each counter, by its label, or by a tuple if it has several.
    """

    def __init__(
        self, names: list[str], results: Mapping[tuple[Any, ...], Rate | str], setting: Setting
    ) -> None:
        self.setting, self.left_out = setting, setting.left_out
        self.groups: dict[Hashable, Rate] = {
            label if label[1:] else label[0]: rate
            for label, rate in results.items()
            if isinstance(rate, Rate)
        }
        found, rates = list(results.values()), list(self.groups.values())
        figures = {}
        for name, first in rates[0].columns.items() if rates else ():
            library = np.ma if np.ma.isMA(first) else np
            figures[name] = library.concatenate([rate[name] for rate in rates])
        numbered = {at: rate for at, rate in enumerate(found) if isinstance(rate, Rate)}
        super().__init__(
            dict(zip(names, np.array(list(results), dtype=object).T, strict=True)),
            figures,
            numbered.__getitem__,
            prob=setting.prob,
            reasons={at: reason for at, reason in enumerate(found) if isinstance(reason, str)},
            lengths=[len(each) if isinstance(each, Rate) else 0 for each in found],
        )

    @cached_property
    def total(self) -> Distribution[Any] | None:
        """The sum of the counters' totals, or None if they may be one counter."""
        totals: list[Distribution[Any]] = [rate.total for rate in self.groups.values()]
        return None if self.rise_together else reduce(add, totals)

    @cached_property
    def rise_together(self) -> bool:
        """Whether the serials alternate in one rising order, as invoices and credit notes may."""
        rows: list[tuple[float, int, int]] = []
        for group, rate in enumerate(self.groups.values()):
            seen = rate.sightings
            some = seen.kept[:: 1 + seen.kept.size // _MOST_COMPARED]
            rows += zip(
                seen.rows.middles[some], seen.serials[some], [group] * some.size, strict=True
            )
        pairs = list(pairwise(sorted(rows)))
        rising = all(a[1] < b[1] for a, b in pairs)
        return rising and sum(a[2] != b[2] for a, b in pairs) > len(self.groups)

    def count_of_row(self, row: int) -> Distribution[int]:
        """Return the distribution of the count in one row of the table."""
        rates = list(self.groups.values())
        ends = np.cumsum([0, *map(len, rates)])
        group = int(np.searchsorted(ends, row, side="right")) - 1
        return rates[group].count_of_row(row - ends[group])

    def datings(self, serials: Sequence[Serial]) -> list[list[Dating]]:
        """Return each serial's date in every counter that it lies within, or else beyond."""
        found: list[list[Dating]] = [[] for _ in serials]
        for label, rate in self.groups.items():
            for dates, more in zip(found, rate.datings(serials), strict=True):
                dates.extend(replace(each, group=label_text(label)) for each in more)
        return [[each for each in dates if not each.extrapolated] or dates for dates in found]


def label_text(label: Hashable) -> str:
    """Write a group's label, or its several labels."""
    parts = label if isinstance(label, tuple) else (label,)
    return ", ".join("(blank)" if part in (None, "") else str(part) for part in parts)
