"""Draws of a counter's path: its clock, tied down at the anchors."""

from dataclasses import replace

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._core.errors import InputError
from headcount._rate.model.anchors import Anchors
from headcount._rate.model.bursts import Bursts
from headcount._rate.model.gaussian import draw_walk
from headcount._rate.model.jumps import Jumps
from headcount._rate.model.pace import fit_clock

# Leaves ten of 4,000 draws beyond each end of an interval.
HIGHEST_PROB = 0.995
# How many anchors on either side of a time are drawn with it: more, if they are late or masked.
_REACH, _WIDE_REACH = 2, 6
# Bursts that are small beside the lags cannot be seen, so each gap is allowed this share of a
# lag's variance for them.
_HIDDEN_BURSTS = 0.15
# Rows fall on the busier days, so the gaps without a restart misjudge the pace in those with one:
# by this share however many they are, and by this further share if there is just one.
_PACE_ERROR, _GAP_ERROR = 0.05, 0.3
# Keeps a shape positive where a time coincides with an anchor.
_LEAST_SHAPE = 1e-9
# Keeps the largest draws of an extrapolation within 64-bit integers.
_MOST_ISSUED = 1e18


class Counter:
    """How many numbers a counter has issued through time, as seeded draws from its posterior.

    Measured on its clock, the counter is a negative binomial process. So the numbers between two
    anchors are shared out by a beta-binomial draw, and a path is whole, never falls, and passes
    through every anchor. A path is the position on the counter less any blocks that were skipped.
    """

    def __init__(self, anchors: Anchors, jumps: Jumps, draws: int, *, closing: bool) -> None:
        rng = np.random.default_rng(0)
        # An anchor that closes a period was issued by its time, and any other exactly at it.
        self._draws, self._unissued = draws, int(not closing)
        # Of the rows that share a date, only the first and the last bound the counter.
        self._anchors = anchors[
            np.flatnonzero((anchors.rank == 1) | (anchors.rank == anchors.ties))
        ]
        self._reach = _WIDE_REACH if anchors.late or anchors.masked else _REACH
        probable = np.zeros(len(anchors), np.int64)
        probable[jumps.row + 1] = jumps.skipped() * (jumps.probability > 0.5)
        steady = replace(anchors, position=anchors.bridged().position - np.cumsum(probable))
        self.clock = fit_clock(steady, draws, rng)
        self._bursts = Bursts(steady, self.clock)

        # A restart is a jump for certain.
        restarts, count = np.flatnonzero(anchors.restarts), np.diff(anchors.position)[:, None]
        rows, self._skipped = np.append(jumps.row, restarts), jumps.draw(draws, rng).T
        if restarts.size:
            skipped = count[restarts] - self._across_restarts(anchors, rng)
            self._skipped = np.vstack([self._skipped, skipped])
        # The counter is as likely to have jumped after one of a gap's numbers as after another.
        self._jump_from = anchors.position[rows]
        self._jump_after = self._less_skipped(self._jump_from)
        self._jump_after += rng.integers(np.maximum(count[rows] - self._skipped, 1))

    def paths(self, times: Floats) -> Ints:
        """Draw the paths at the sorted `times`, by time and draw."""
        rng = np.random.default_rng(1)
        asked, reached, position = self._draw_anchors(times, rng)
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
        return drawn[1:]

    def positions(self, paths: Ints) -> Ints:
        """Turn `paths` into positions on the counter, by putting the skipped blocks back."""
        jumps = zip(self._skipped, self._jump_after, strict=True)
        return paths + sum(skipped * (paths > after) for skipped, after in jumps)

    def total(self) -> Ints:
        """Draw the count issued after the first anchor, up to the last."""
        position = self._draw_anchors(self._anchors.time[[0, -1]], np.random.default_rng(1))[2]
        return np.asarray(position[-1] - position[0])

    def _less_skipped(self, position: Ints) -> Ints:
        return np.asarray(position[:, None] - (position[:, None] > self._jump_from) @ self._skipped)

    def _draw_anchors(self, times: Floats, rng: np.random.Generator) -> tuple[Floats, Floats, Ints]:
        """Read the clock at `times`, and draw the readings and the positions of nearby anchors."""
        following = np.searchsorted(self._anchors.time, times)
        near = following[:, None] + np.arange(-self._reach, self._reach)
        anchors = self._anchors[np.unique(near.clip(0, len(self._anchors) - 1))]
        time, position = anchors.time, self._less_skipped(anchors.position)

        moments = np.concatenate([times, anchors.opens, anchors.opens + anchors.width])
        asked, reached, closes = np.split(
            self.clock.expected(moments), [times.size, times.size + len(anchors)]
        )
        if anchors.width.any():
            shapes = anchors.rank[:, None], (anchors.ties + 1 - anchors.rank)[:, None]
            reached += (closes - reached) * rng.beta(*shapes, reached.shape)
        if not (anchors.late or anchors.masked):
            return asked, np.sort(reached, axis=0), position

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
            noise += _HIDDEN_BURSTS * lag[1:] * lag[:-1]
            reached = np.minimum(draw_walk(reached - lag, lag**2, count, noise, rng), reached)
        return asked, np.sort(reached, axis=0), position

    def _across_restarts(self, anchors: Anchors, rng: np.random.Generator) -> Ints:
        """Draw what was issued in each gap with a restart, which only the clock can tell."""
        restarts = np.flatnonzero(anchors.restarts)
        ends = anchors.time[[restarts, restarts + 1]]
        before, after = np.split(self.clock.expected(ends.ravel()), 2)
        error = np.hypot(_PACE_ERROR, _GAP_ERROR / np.sqrt(np.count_nonzero(~anchors.restarts)))
        expected = (after - before) * rng.lognormal(0, error, self._draws) + _LEAST_SHAPE
        return _issued(expected, self._burst_sizes(ends.mean(0)), rng).clip(1)

    def _burst_sizes(self, times: Floats) -> Floats:
        """Return how many numbers come in a typical burst, by time and draw."""
        return np.maximum(self._bursts.days(times) * self.clock.rate(times), _LEAST_SHAPE)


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
    # Where the clock leaves room for the whole count on both sides, there was a pause, and it is
    # as likely to have come at one number as another: the second term tends to that uniform split.
    shapes = expected / size[inside] - np.expm1(-expected / (unseen + 1)) + _LEAST_SHAPE
    drawn[inside] = least[inside] + rng.binomial(unseen, rng.beta(*shapes))
    return drawn
