"""The clock of a counter, which is the count expected by each moment, and its two cycles.

A cycle is a profile of relative rates over the slots of a week or the months of a year. Its log
is a sum of fixed patterns with standard normal weights. So a matrix of
patterns, each at its usual size, is one Gaussian prior for the cycle.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from headcount._core.arrays import Floats
from headcount._rate.model.calendar import days

_SLOTS_A_DAY = 6
_FIRST_MONDAY = 4  # In days since 1970.


@dataclass(frozen=True)
class Cycle:
    """A repeating sequence of slots of time."""

    slots: int
    phase: Callable[[Floats], Floats]
    """Turns days since 1970 into the number of slots that have passed."""

    def means(self, profiles: Floats, times: Floats) -> Floats:
        """Average each row of `profiles` between consecutive `times`, which rise."""
        phase = self.phase(times)
        whole, spent = np.divmod(phase, 1)
        turns, slot = np.divmod(whole.astype(np.int64), self.slots)
        through = np.cumsum(profiles, axis=1)
        total = (turns - turns[0]) * through[:, -1:] + through[:, slot]
        total -= profiles[:, slot] * (1 - spent)
        # Within one slot the mean is known, and the difference would cancel.
        crosses = np.diff(whole) > 0
        means = profiles[:, slot[1:]]
        np.divide(np.diff(total), np.diff(phase), out=means, where=crosses)
        return means

    def tangent(self, patterns: Floats, weights: Floats, times: Floats) -> tuple[Floats, Floats]:
        """Return the log of the profile's mean over each gap, and its slope in each weight."""
        profile = profiles(patterns, weights)
        parts = self.means(np.diag(profile), times).T
        mean = parts.sum(axis=1)
        return np.log(mean), (parts / mean[:, None] - profile / self.slots) @ patterns.T


def profiles(patterns: Floats, weights: Floats) -> Floats:
    """Return the relative rate in each slot, averaging 1, for each row of `weights`."""
    rates = np.exp(weights @ patterns)
    return np.asarray(rates / rates.mean(axis=-1, keepdims=True))


def _months_passed(times: Floats) -> Floats:
    first, last = np.floor(times[[0, -1]]).astype("datetime64[D]").astype("datetime64[M]")
    months = np.arange(first, last + np.timedelta64(2, "M"))
    return np.asarray(np.interp(times, days(months), months.astype(np.int64)))


def _harmonics(slots: int, period: int, *sizes: float) -> Floats:
    angles = 2 * np.pi * np.outer(np.arange(1, len(sizes) + 1), np.arange(slots)) / period
    return np.vstack([np.array(sizes)[:, None] * wave(angles) for wave in (np.sin, np.cos)])


WEEK = Cycle(7 * _SLOTS_A_DAY, lambda times: (times - _FIRST_MONDAY) * _SLOTS_A_DAY)
YEAR = Cycle(12, _months_passed)

_DAY = np.arange(WEEK.slots) // _SLOTS_A_DAY
_WORKING_WEEK = np.vstack(
    [
        0.5 * (_DAY >= 5),
        0.12 * (np.arange(7)[:, None] == _DAY),
        _harmonics(WEEK.slots, _SLOTS_A_DAY, 0.4, 0.15),
    ]
)

# The patterns of each cycle that `RatePriors` weighs.
WEEKS = [np.zeros((0, WEEK.slots)), _WORKING_WEEK, 3 * np.vstack([_WORKING_WEEK, _DAY >= 5])]
_MILD = np.vstack([_harmonics(12, 12, 0.06, 0.04), 0.08 * np.eye(12)])
SEASONS = [
    np.zeros((0, YEAR.slots)),
    _MILD,
    np.vstack([_harmonics(12, 12, 0.35, 0.1), 0.03 * np.eye(12)]),
    np.vstack([np.diag([*[0.05] * 10, 0.1, 0.7]), [-0.15, -0.15, *[0] * 7, 0.1, 0.4, 0.5]]),
    np.vstack([_harmonics(12, 12, 0.3, 0.2), 0.3 * np.eye(12)]),
]


@dataclass(frozen=True)
class Clock:
    """Draws of a rate: a slow drift, level between its `breaks`, times two cycles."""

    breaks: Floats
    drift: Floats
    """Numbers a day, by draw and cell. The first and last cells have no outer end."""
    week: Floats
    """The relative rate, by draw and slot of the week."""
    year: Floats
    """The relative rate, by draw and month of the year."""
    burst: Floats
    """By draw, the days over which bursts alone make a count vary by as much as its own size."""

    def thinned(self, every: int) -> Clock:
        """Keep one draw in so many."""
        parts = self.drift, self.week, self.year, self.burst
        return Clock(self.breaks, *(each[::every] for each in parts))

    def growth(self, first: float, last: float) -> Floats:
        """Return the slope of the line that best fits the log of the drift between two times."""
        times = np.linspace(first, last, 2 * self.breaks.size + 1)[1::2]
        centred = times - times.mean()
        return np.asarray(centred @ np.log(self.rate(times)) / (centred @ centred))

    def rate(self, times: Floats) -> Floats:
        """Return the drift, by time and draw."""
        return self.drift.T[np.searchsorted(self.breaks, times, side="right")]

    def expected(self, times: Floats) -> Floats:
        """Return the count expected since the earliest of `times`, by time and draw."""
        inside = (self.breaks > times.min()) & (self.breaks < times.max())
        cuts = np.union1d(times, self.breaks[inside])
        counts = self.rate(cuts[:-1]) * np.diff(cuts)[:, None]
        for cycle, profiles in ((WEEK, self.week), (YEAR, self.year)):
            counts *= np.maximum(cycle.means(np.eye(cycle.slots), cuts), 0).T @ profiles.T
        return np.pad(np.cumsum(counts, axis=0), ((1, 0), (0, 0)))[np.searchsorted(cuts, times)]

    def activity(self, times: Floats) -> Floats:
        """Return the posterior mean of the cycles' relative rate between consecutive `times`."""
        week, year = (each.mean(axis=0, keepdims=True) for each in (self.week, self.year))
        return np.ravel(WEEK.means(week, times) * YEAR.means(year, times))
