"""Draws of a counter's path: its clock, tied down at the anchors."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from headcount._core.arrays import Bools, Floats, Ints
from headcount._core.errors import InputError
from headcount._numerics.threads import one_blas_thread
from headcount._rate.model.anchors import Anchors
from headcount._rate.model.cycle import Clock
from headcount._rate.model.gaps import Bursts
from headcount._rate.model.gaussian import draw_walk
from headcount._rate.model.pace import fit_clock
from headcount._rate.model.priors import PRIORS
from headcount._rate.model.sightings import Sightings

# Leaves five of 2,000 draws beyond each end of an interval.
HIGHEST_PROB = 0.995
# How many anchors on either side of a time are drawn with it: more, if they are late or masked.
_REACH, _WIDE_REACH = 2, 6
# Keeps a shape positive where a time coincides with an anchor.
_LEAST_SHAPE = 1e-9
# Keeps the largest draws of an extrapolation within 64-bit integers.
_MOST_ISSUED = 1e18
# To date serials, the clock is read at so many even times. Up to so many anchors are all drawn.
_TICKS = 300

_Inverse = Callable[[Floats], Floats]


class _Drawn(NamedTuple):
    """Draws of the clock at some times, and of the clock and the position at some anchors."""

    asked: Floats
    reached: Floats
    position: Ints


class Counter:
    """How many numbers a counter has issued through time, as seeded draws from its posterior.

    Measured on its clock, the counter is a negative binomial process. So the numbers between two
    anchors are shared out by a beta-binomial draw, and a path is whole, never falls, and passes
    through every anchor. A path is the position on the counter less any blocks that were skipped.
    """

    def __init__(self, anchors: Anchors, clock: Clock, *, closing: bool) -> None:
        rng = np.random.default_rng(2)
        # An anchor that closes a period was issued by its time, and any other exactly at it.
        self.clock, self._draws, self._unissued = clock, clock.burst.size, int(not closing)
        self._anchors = anchors[anchors.bounding]
        self._reach = _WIDE_REACH if anchors.late or anchors.masked else _REACH
        self._bursts = Bursts(anchors.bridged(), clock)

        gaps = np.flatnonzero(anchors.hidden)
        recorded, number = np.diff(anchors.position)[gaps, None], anchors.number[gaps + 1, None]
        issued = np.minimum(self._hidden_counts(anchors, rng), recorded)
        # A jump is as likely after one of a gap's numbers as after another. A restart is from 1.
        later = np.where(number, np.minimum(issued, number), 1 + rng.integers(issued))
        self._jump_from = anchors.position[gaps]
        self._skipped = np.cumsum(np.pad(recorded - issued, ((1, 0), (0, 0))), axis=0)
        self._jump_after = self._jump_from[:, None] - self._skipped[:-1] + issued - later

    def paths(self, times: Floats) -> Ints:
        """Draw the paths at sorted `times`, by time and draw. The end anchors are at infinity."""
        rng, finite = np.random.default_rng(1), np.isfinite(times)
        ends, times = (times[~finite] > 0).astype(int), times[finite]
        near = self._near(np.append(np.searchsorted(self._anchors.time, times), [0, -1]))
        asked, reached, position = self._draw_anchors(self._anchors[near], times, rng)
        paths = np.empty((finite.size, self._draws), np.int64)
        paths[~finite] = position[-ends]
        # Anchors at infinity stand for the open ends.
        reached = np.pad(reached, ((1, 1), (0, 0)), constant_values=((-np.inf, np.inf), (0, 0)))
        position = np.pad(position, ((1, 1), (0, 0)))

        draws, after = np.arange(self._draws), np.ones(self._draws, np.int64)
        drawn = np.zeros((times.size + 1, self._draws), np.int64)
        previous = np.full(self._draws, -np.inf)
        for index, (now, size) in enumerate(zip(asked, self._burst_sizes(times), strict=True)):
            while (passed := reached[after, draws] < now).any():
                after += passed
            # What was drawn for the previous time is an anchor too, if it is the nearer one.
            start = np.maximum(reached[after - 1, draws], previous)
            least = np.where(start == previous, drawn[index], position[after - 1, draws])
            most = position[after, draws] - self._unissued
            since, until = now - start, reached[after, draws] - now
            drawn[index + 1] = _between(least, most, since, until, size, rng)
            previous = now
        paths[finite] = drawn[1:]
        return paths

    def positions(self, paths: Ints) -> Ints:
        """Turn `paths` into positions on the counter, by putting the skipped blocks back."""
        jumps = zip(np.diff(self._skipped, axis=0), self._jump_after, strict=True)
        return paths + sum(skipped * (paths > after) for skipped, after in jumps)

    def times(self, positions: Ints) -> tuple[Floats, Bools]:
        """Draw when positions were passed, by position and draw, and whether they were skipped.

        The k-th of the n numbers in a gap is like the k-th of n uniform draws on the clock, with
        bursts in place of single numbers. Beyond the data the wait is gamma.
        """
        rng, anchors = np.random.default_rng(3), self._anchors
        following = np.searchsorted(anchors.position, positions[:, 0])
        near, time_of, (_, reached, position) = (
            self._all_ticked if len(anchors) <= _TICKS else self._ticked(self._near(following))
        )
        after = np.searchsorted(near, following).clip(max=near.size - 1)
        before, (path, skipped) = np.maximum(after - 1, 0), self._less_skipped(positions)
        k, n = path - position[before], position[after] - position[before] + 1 - self._unissued
        length = reached[after] - reached[before]
        size = self._burst_sizes((anchors.time[near[before]] + anchors.time[near[after]]) / 2)
        middle, bursts = (
            (k / n.clip(1)).clip(0, 1),
            n * length / (length + n.clip(1) * size) + 4 / 3,
        )
        # With a third more in each shape, the median of a beta distribution is their ratio.
        share = rng.beta(1 / 3 + bursts * middle, 1 / 3 + bursts * (1 - middle))
        passed = reached[before] + length * np.where(k < n, share, 1)
        for end, sign in ((0, -1), (-1, 1)):
            past = sign * (path - position[end])
            if (rows := (past > 0).any(axis=1)).any():
                scale = 1 + self._burst_sizes(anchors.time[[end]] + sign)
                wait = rng.gamma(1 + (past[rows] - 1).clip(0) / scale, scale)
                passed[rows] = np.where(past[rows] > 0, reached[end] + sign * wait, passed[rows])
        return time_of(passed), skipped

    @cached_property
    def _all_ticked(self) -> tuple[Ints, _Inverse, _Drawn]:
        return self._ticked(np.arange(len(self._anchors)))

    def _ticked(self, near: Ints) -> tuple[Ints, _Inverse, _Drawn]:
        """Draw some anchors, and read the clock often enough for it to be level in between."""
        anchors = self._anchors[near]
        even = np.linspace(anchors.time[0], anchors.time[-1], _TICKS)
        windows = anchors.opens, anchors.opens + anchors.width
        ticks = np.unique(np.concatenate([even, *windows, self.clock.breaks]))
        drawn = self._draw_anchors(anchors, ticks, np.random.default_rng(1))
        return near, _inverse(drawn.asked, ticks, self.clock.rate(ticks[[0, -1]])), drawn

    def _near(self, following: Ints) -> Ints:
        last = len(self._anchors) - 1
        near = np.where(following < 0, last, following)[:, None] + np.arange(
            -self._reach, self._reach
        )
        return np.unique(near.clip(0, last))

    def _less_skipped(self, positions: Ints) -> tuple[Ints, Bools]:
        """Turn positions into points on the paths, and tell which lie in a skipped block."""
        jump = np.searchsorted(self._jump_from, positions[:, 0])
        later = positions - self._skipped[jump]
        if not self._jump_from.size:
            return later, np.zeros(later.shape, bool)
        previous = np.maximum(jump - 1, 0)
        earlier, last = positions - self._skipped[previous], self._jump_after[previous]
        return np.minimum(earlier, np.maximum(later, last)), (earlier > last) & (later <= last)

    def _draw_anchors(self, anchors: Anchors, times: Floats, rng: np.random.Generator) -> _Drawn:
        time, position = anchors.time, self._less_skipped(anchors.position[:, None])[0]
        moments = np.concatenate([times, anchors.opens, anchors.opens + anchors.width])
        asked, reached, closes = np.split(
            self.clock.expected(moments), [times.size, times.size + len(anchors)]
        )
        if anchors.width.any():
            shapes = anchors.rank[:, None], (anchors.ties + 1 - anchors.rank)[:, None]
            reached += (closes - reached) * rng.beta(*shapes, reached.shape)
        if not (anchors.late or anchors.masked):
            return _Drawn(asked, np.sort(reached, axis=0), position)

        count = np.maximum(np.diff(position, axis=0), 1)
        noise = count * (1 + self._burst_sizes((time[1:] + time[:-1]) / 2))
        # A lag and the error of a masked serial are taken as Gaussian, and then kept in bounds.
        lag = self.clock.rate(time) * anchors.lag[:, None]
        if anchors.masked:
            steps = np.diff(reached - lag, axis=0)
            error = anchors.position_variance[:, None]
            # The walk is that of the errors in the imputed serials, which keeps the others exact.
            errors = draw_walk(
                0 * lag, error, steps - count, noise + lag[1:] ** 2 + lag[:-1] ** 2, rng
            )
            errors = errors.round().clip(-anchors.below[:, None], anchors.above[:, None])
            position = np.sort(position + errors.astype(np.int64), axis=0)
            count = np.diff(position, axis=0)
        if anchors.late:
            reached = np.minimum(draw_walk(reached - lag, lag**2, count, noise, rng), reached)
        return _Drawn(asked, np.sort(reached, axis=0), position)

    def _hidden_counts(self, anchors: Anchors, rng: np.random.Generator) -> Ints:
        """Draw what was issued in each hidden gap, which only the clock can tell."""
        if not (gaps := np.flatnonzero(anchors.hidden)).size:
            return np.zeros((0, self._draws), np.int64)
        ends = anchors.time[[gaps, gaps + 1]]
        before, after = np.split(self.clock.expected(ends.ravel()), 2)
        # Rows fall on the busier days, so the gaps that are seen misjudge the pace in the others.
        shared, single = PRIORS.pace_error
        error = np.hypot(shared, single / np.sqrt(np.count_nonzero(~anchors.hidden)))
        expected = (after - before) * rng.lognormal(0, error, self._draws) + _LEAST_SHAPE
        return _issued(expected, self._burst_sizes(ends.mean(0)), rng).clip(1)

    def _burst_sizes(self, times: Floats) -> Floats:
        """Return how many numbers come in a typical burst, by time and draw."""
        return np.maximum(self._bursts.days(times) * self.clock.rate(times), _LEAST_SHAPE)


class Mixture:
    """Draws from the posterior, averaged over readings. Times are sorted days since 1970."""

    @one_blas_thread
    def __init__(self, readings: list[Sightings], clocks: list[Clock], *, closing: bool) -> None:
        self.clocks, self._closing = clocks, closing
        self.counters = [
            (each, Counter(each.anchors, clock, closing=closing))
            for each, clock in zip(readings, clocks, strict=True)
        ]

    @classmethod
    @one_blas_thread
    def fitted(cls, readings: list[Sightings], draws: int, *, closing: bool) -> Mixture:
        """Draw clocks for each reading, in proportion to its probability."""
        ends = np.round(draws * np.cumsum([0, *(each.probability for each in readings)]))
        clocks = [
            fit_clock(each.anchors.bridged(), share, np.random.default_rng(0))
            for each, share in zip(readings, np.diff(ends).astype(int).tolist(), strict=True)
        ]
        return cls(readings, clocks, closing=closing)

    def thinned(self, draws: int) -> Mixture:
        """Return the same mixture with about so many draws."""
        every = max(sum(clock.burst.size for clock in self.clocks) // draws, 1)
        clocks = [clock.thinned(every) for clock in self.clocks]
        return Mixture([each for each, _ in self.counters], clocks, closing=self._closing)

    @one_blas_thread
    def paths(self, times: Floats) -> Ints:
        """Draw a running count, by time and draw. The first and the last row are at infinity."""
        paths = []
        for each, counter in self.counters:
            # Looking back, the counter stops where the serials would turn negative.
            floor = -(each.origin // each.step) - int(each.places[each.kept[0]] < each.step)
            paths.append(np.maximum(counter.paths(times), max(floor, np.iinfo(np.int64).min)))
        return np.hstack(paths)

    def serials(self, paths: Ints) -> Ints:
        """Turn `paths` into the last serial issued: as floats, if they outgrow 64 bits."""
        ends = np.cumsum([clock.burst.size for clock in self.clocks])
        serials = []
        for (each, counter), own in zip(self.counters, np.hsplit(paths, ends), strict=False):
            positions = counter.positions(own)
            fits = each.origin + each.step * int(np.abs(positions).max()) < 2**63
            kind: Any = int if fits else float
            serials.append(each.numbering.serials(kind(each.origin) + kind(each.step) * positions))
        return np.hstack(serials)


def _inverse(clock: Floats, ticks: Floats, pace: Floats) -> _Inverse:
    """Return what gives the time of each draw's readings. Beyond each end, its `pace` goes on."""
    # Laid end to end, the clocks of all the draws are one rising function.
    scale, draws = 1 / (2 * clock[-1]), np.arange(clock.shape[1])
    joined, times = (clock * scale + draws).T.ravel(), np.tile(ticks, draws.size)

    def time_of(readings: Floats) -> Floats:
        inside = readings.clip(0, clock[-1])
        beyond = (readings - inside) / np.where(readings < 0, *pace)
        return np.asarray(np.interp((inside * scale + draws).T, joined, times).T + beyond)

    return time_of


def _issued(expected: Floats, size: Floats, rng: np.random.Generator) -> Ints:
    """Draw the counts that are issued in bursts of `size` while the clock runs by `expected`."""
    return rng.poisson(np.minimum(rng.gamma(expected / size, size), _MOST_ISSUED))


def _between(
    least: Ints, most: Ints, since: Floats, until: Floats, size: Floats, rng: np.random.Generator
) -> Ints:
    """Draw a position that is `since` on the clock past `least`, and `until` short of `most`."""

    def issued(expected: Floats, size: Floats) -> Ints:
        if (expected > _MOST_ISSUED).sum() > least.size * (1 - HIGHEST_PROB) / 2:
            raise InputError(
                f"That far from the data the count could pass {_MOST_ISSUED:g}, the limit. Choose "
                "a shorter period, a shorter forecast or a nearer date."
            )
        return _issued(expected, size, rng)

    drawn = np.empty_like(least)
    early, late = np.isinf(since), np.isinf(until)
    inside: slice | np.ndarray = slice(None)
    if early.any() or late.any():
        drawn[early] = most[early] - issued(until[early], size[early])
        drawn[late] = least[late] + issued(since[late], size[late])
        inside = ~(early | late)
    unseen, expected = np.maximum(most - least, 0)[inside], np.array([since[inside], until[inside]])
    # Part of the count comes steadily, and the rest in bursts that are the larger for it.
    steady = rng.uniform(0, PRIORS.steady, unseen.size)
    bursts = rng.beta(*expected * (1 - steady) ** 2 / size[inside] + _LEAST_SHAPE)
    share = steady * expected[0] / (expected.sum(axis=0) + _LEAST_SHAPE) + (1 - steady) * bursts
    drawn[inside] = least[inside] + rng.binomial(unseen, share)
    return drawn
