"""The clock of a counter, which is the count expected by each moment, and its two cycles.

A cycle is a profile of relative rates over the slots of a week or the months of a year. Its log
is a sum of fixed patterns with standard normal weights. So a matrix of patterns, each at its
usual size, is one Gaussian prior for the cycle.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats
from headcount._rate.model.calendar import days
from headcount._rate.model.priors import PRIORS, log_beta

_SLOTS_A_DAY = 6
_FIRST_MONDAY = 4  # In days since 1970.
_CLOSED = -25  # The log rate on a closed day.


class Cycle(NamedTuple):
    """A repeating sequence of slots. Its `phase` counts those that have passed by some times."""

    slots: int
    phase: Callable[[Floats], Floats]

    def shares(self, times: Floats) -> Floats:
        """Return the share of each stretch between rising `times` that each slot takes up."""
        turns, slot = np.divmod(self.phase(times)[:, None], self.slots)
        spent = np.diff(turns, axis=0) + np.diff((slot - np.arange(self.slots)).clip(0, 1), axis=0)
        # A stretch too short to move the phase lies in the slot where it starts.
        spent += 1e-15 * (slot[:-1] // 1 % self.slots == np.arange(self.slots))
        return np.asarray(spent / spent.sum(axis=1, keepdims=True))


class CyclePrior(NamedTuple):
    """A probability, and a Gaussian law for the log of a cycle's profile."""

    cycle: Cycle
    probability: float
    patterns: Floats
    mean: Floats

    def profiles(self, weights: Floats) -> Floats:
        """Return the relative rate in each slot, averaging 1, for each row of `weights`."""
        rates = np.exp(self.mean + weights @ self.patterns)
        return np.asarray(rates / rates.mean(axis=-1, keepdims=True))

    def tangent(self, weights: Floats, times: Floats) -> tuple[Floats, Floats]:
        """Return the log of the profile's mean over each gap, and its slope in each weight."""
        profile = self.profiles(weights)
        parts = self.cycle.shares(times) * profile
        mean = parts.sum(axis=1)
        return np.log(mean), (parts / mean[:, None] - profile / profile.size) @ self.patterns.T


def _months_passed(times: Floats) -> Floats:
    first, last = np.floor(times[[0, -1]]).astype("datetime64[D]").astype("datetime64[M]")
    months = np.arange(first, last + np.timedelta64(2, "M"))
    return np.asarray(np.interp(times, days(months), months.astype(np.int64)))


def _harmonics(slots: int, period: int, *sizes: float) -> Floats:
    angles = 2 * np.pi * np.outer(np.arange(1, len(sizes) + 1), np.arange(slots)) / period
    return np.vstack([np.array(sizes)[:, None] * wave(angles) for wave in (np.sin, np.cos)])


WEEK = Cycle(7 * _SLOTS_A_DAY, lambda times: (times - _FIRST_MONDAY) * _SLOTS_A_DAY)
YEAR = Cycle(12, _months_passed)


def seasons(*, wave: bool) -> list[CyclePrior]:
    """Return the priors for the year: no season, mild, a `wave`, Christmas, and strong."""
    christmas = [-0.15, -0.15, *[0] * 7, 0.1, 0.4, 0.5]
    patterns = [
        np.zeros((0, 12)),
        np.vstack([_harmonics(12, 12, 0.06, 0.04), 0.08 * np.eye(12)]),
        np.vstack([_harmonics(12, 12, 0.35, 0.1), 0.03 * np.eye(12)]),
        np.vstack([np.diag([*[0.05] * 10, 0.1, 0.7]), christmas]),
        np.vstack([_harmonics(12, 12, 0.3, 0.2), 0.3 * np.eye(12)]),
    ]
    weights = PRIORS.no_season, *PRIORS.seasons
    priors = [CyclePrior(YEAR, *each, np.zeros(12)) for each in zip(weights, patterns, strict=True)]
    return priors[2:3] if wave else priors


def weeks(times: Floats) -> Iterator[CyclePrior]:
    """Yield the priors for the week: none, a usual one, and those that rows at `times` suggest.

    The shop's weekend may be as quiet as the rows', and it may close on days that have none. The
    rows tell for that only up to even odds, since customers have habits too.
    """
    day, even = np.arange(WEEK.slots) // _SLOTS_A_DAY, np.zeros(WEEK.slots)
    daily, hours = 0.12 * np.eye(7)[:, day], _harmonics(WEEK.slots, _SLOTS_A_DAY, 0.4, 0.15)
    yield CyclePrior(WEEK, 1, daily[:0], even)
    yield CyclePrior(WEEK, PRIORS.week, np.vstack([0.5 * (day >= 5), daily, hours]), even)

    def suggested(log_odds: float, mean: Floats, *patterns: Floats) -> CyclePrior:
        odds = PRIORS.week / 2 + 1 / (1 + math.exp(-log_odds))
        return CyclePrior(WEEK, odds, np.vstack([*patterns, daily, 3 * hours]), mean)

    rows = np.bincount((np.floor(times).astype(int) - _FIRST_MONDAY) % 7, minlength=7)
    some, others, weekend = rows[5:].sum(), rows[:5].sum(), (day >= 5).astype(float)
    log_odds = math.log(PRIORS.closed[0]) + log_beta(1 + some, 1 + others)
    log_odds -= some * math.log(2 / 7) + others * math.log(5 / 7)
    ratio, variance = (some + 0.5) / (others + 0.5) * 5 / 2, 0.5 + 1 / (some + 0.5)
    yield suggested(log_odds, np.log(ratio) * weekend, np.sqrt(variance) * weekend)
    closures = [
        suggested(math.log(prior) - times.size * math.log1p(-shut.mean()), even + _CLOSED * shut)
        for prior, shut in zip(PRIORS.closed, (day >= 5, day == 6, rows[day] == 0), strict=True)
        if not rows[day[shut]].any() and 0 < shut.mean() < 0.5
    ]
    # Once the odds are all but even, the most closed days are the likeliest.
    yield from sorted(closures, key=lambda each: (each.probability, -each.mean.sum()))[-1:]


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
        counts *= (WEEK.shares(cuts) @ self.week.T) * (YEAR.shares(cuts) @ self.year.T)
        return running(counts)[np.searchsorted(cuts, times)]

    def activity(self, times: Floats) -> Floats:
        """Return the posterior mean of the cycles' relative rate between consecutive `times`."""
        week, year = self.week.mean(axis=0), self.year.mean(axis=0)
        return np.asarray((WEEK.shares(times) @ week) * (YEAR.shares(times) @ year))


def running(counts: NDArray[Any]) -> NDArray[Any]:
    """Return the sums of the first rows of `counts`, from none of them to all."""
    return np.pad(np.cumsum(counts, axis=0), ((1, 0), (0, 0)))
