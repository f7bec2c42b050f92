"""One counter under several prefixes, such as a VIN's letter for the model year."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._tables.labels import label_key

# A series that continues another starts within this many times their two ranges of its end.
_REACH = 3


class Series(NamedTuple):
    """The rows of one counter, by prefix. If those are date codes, each unit adds `room`."""

    rows: dict[str, Ints]
    room: int = 0

    def offsets(self, prefix: str) -> list[int]:
        """Return what a prefix could add to a serial: nothing at all, if it is another's."""
        if not prefix or set(self.rows) == {""}:
            return sorted({date_code(each) * self.room for each in self.rows})
        if self.room and date_code(prefix):
            return [date_code(prefix) * self.room]
        return [0] * (label_key(prefix) in map(label_key, self.rows))


def join_series(series: Sequence[Ints], serials: Ints, time: Floats) -> list[list[int]]:
    """Sort series, each given by its rows, into runs that follow on in both serial and date.

    A counter that restarts with each prefix may follow on by chance. So nothing is joined unless
    series that follow on are over twice as many as those that start afresh after another has ended.

    Examples
    --------
    >>> serials, time = np.array([10, 50, 60, 90, 5, 70]), np.array([1.0, 2, 3, 4, 1, 4])
    >>> join_series([np.array([0, 1]), np.array([2, 3]), np.array([4, 5])], serials, time)
    [[0, 1], [2]]
    """
    # By series: the least, the outer deciles and the greatest, of the serials and of the times.
    least, lower, upper, most = np.transpose(
        [
            np.quantile([serials[rows].astype(float), time[rows]], [0, 0.1, 0.9, 1], axis=1)
            for rows in series
        ],
        (1, 0, 2),
    )
    ranges = most - least
    precedes = upper[:, None, 1] < lower[:, 1]
    runs: list[list[int]] = []
    for new in np.argsort((lower + upper)[:, 0], kind="stable").tolist():
        ends = np.array([run[-1] for run in runs], np.int64)
        gap = least[new, 0] - most[ends, 0]
        # A series with one date shows no pace by which to call a gap too wide.
        undated = ranges[ends, 1] * ranges[new, 1] == 0
        near = undated | (gap <= _REACH * (ranges[ends, 0] + ranges[new, 0]))
        adjacent = ~(precedes[ends] & precedes[:, new]).any(axis=1)
        fitting = np.flatnonzero(near & adjacent & (lower[new] >= upper[ends]).all(axis=1))
        if fitting.size:
            runs[fitting[gap[fitting].argmin()]].append(new)
        else:
            runs.append([new])
    restarts = sum(precedes[:, run[0]].any() for run in runs)
    return runs if len(series) - len(runs) > 2 * restarts else [[at] for at in range(len(series))]


def date_code(prefix: str) -> int:
    """Return the digits of a prefix as one number, such as 202403 for INV-2024-03."""
    return int(re.sub(r"\D", "", prefix) or 0)


def renewed_series(series: Sequence[Ints], prefixes: list[str], time: Floats) -> list[list[int]]:
    """Sort series into runs of one counter that starts afresh with each year, month or day.

    Their prefixes differ only in digits, which name the year of their rows, or a financial year
    beside it, and each has ended before the next begins. One of them must show a pace.
    """
    spans = [np.quantile(time[rows], [0.1, 0.9], method="nearest") for rows in series]
    alike: dict[str, list[int]] = {}
    for at in sorted(range(len(series)), key=lambda at: date_code(prefixes[at])):
        alike.setdefault(re.sub(r"\d", "0", prefixes[at]), []).append(at)

    def names_its_year(at: int) -> bool:
        year = 1970 + int(spans[at].mean() // 365.25)
        return any(f"{each % 100:02}" in prefixes[at] for each in (year - 1, year, year + 1))

    runs = []
    for run in alike.values():
        in_turn = all(spans[a][1] < spans[b][0] for a, b in pairwise(run))
        paced = any(np.ptp(spans[at]) for at in run)
        renewed = in_turn and paced and all(map(names_its_year, run))
        runs += [run] if renewed else [[at] for at in run]
    return runs
