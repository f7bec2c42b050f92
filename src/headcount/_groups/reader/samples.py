"""Series that are already in memory, as groups, so that their file need not be read again."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Ints
from headcount._core.errors import InputError
from headcount._groups.model import Spacings, Tally
from headcount._groups.reader.corrections import TOO_LARGE
from headcount._groups.reader.months import group_months
from headcount._serials.model.sample import Sample
from headcount._serials.reader.frames import ENGINE_LIMIT


class GroupedSamples:
    """A group for each of `samples`, with the attributes of a `GroupedTable`."""

    is_split = True
    along = extent = None

    def __init__(self, samples: Mapping[str, Sample]) -> None:
        for label, sample in samples.items():
            highest = max(np.max(each, initial=0) for each in (sample.values, sample.masked))
            if highest >= ENGINE_LIMIT:
                raise InputError(f"The serial {highest} of the series {label} {TOO_LARGE}")
        first = next(iter(samples.values()))
        self.labels: dict[str, NDArray[Any]] = {}
        self.series = np.array(list(samples), dtype=object)
        self._serials = [np.asarray(each.values, dtype=np.int64) for each in samples.values()]
        self.listed: Ints = np.array(list(map(len, self._serials)))
        self.masked = {
            at: each.masked for at, each in enumerate(samples.values()) if each.masked.size
        }
        self.tally = Tally(int(self.listed.sum()), first.blanks, first.skipped)
        self.notes = list(first.notes)
        self.months = group_months(self.labels, self.series)
        self._distinct = [np.unique(each) for each in self._serials]
        self.spacings = Spacings._make(
            map(np.array, zip(*map(_spacing, self._distinct), strict=True))
        )

    def check_step(self, step: int) -> int:
        """Count the gaps that are no multiple of `step`."""
        return sum(int(np.count_nonzero(np.diff(each) % step)) for each in self._distinct)

    def serials(self, groups: Ints) -> list[Ints]:
        """Return every exact serial that is listed in each of `groups`."""
        return [self._serials[group] for group in groups]


def _spacing(distinct: Ints) -> tuple[int, int, int, int, int, float]:
    gaps = np.diff(distinct)
    lowest, highest = distinct[[0, -1]] if distinct.size else (0, 0)
    widest, log_gaps = gaps.max(initial=0), np.log(gaps).sum()
    return distinct.size, lowest, highest, np.gcd.reduce(gaps), widest, log_gaps
