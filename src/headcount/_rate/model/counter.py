"""Draws of a counter's path: its clock, tied down at the anchors."""

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._core.errors import InputError
from headcount._rate.model.anchors import Anchors
from headcount._rate.model.bursts import Bursts
from headcount._rate.model.lags import draw_issues
from headcount._rate.model.pace import fit_clock

# Enough to place the ends of a 90% interval within about 1% of its width.
DRAWS = 4000
# Leaves ten draws beyond each end of an interval.
HIGHEST_PROB = 0.995
# How many anchors on either side of a time may, once their own times are drawn, be next to it.
_REACH, _LATE_REACH = 2, 6
# Keeps a shape positive where a time coincides with an anchor.
_LEAST_SHAPE = 1e-9
# Keeps the wildest draws of an extrapolation within 64-bit integers.
_MOST_ISSUED = 1e18


class Counter:
    """The position of a counter through time, as seeded draws from its posterior.

    Measured on its clock, the counter is a negative binomial process. So the numbers between two
    anchors are shared out by a beta-binomial draw, and a path is whole, never falls, and passes
    through every anchor.
    """

    def __init__(self, anchors: Anchors) -> None:
        # Of the rows that share a date, only the first and the last bound the counter.
        self._anchors = anchors[
            np.flatnonzero((anchors.rank == 1) | (anchors.rank == anchors.ties))
        ]
        self._anchor_time = self._anchors.time
        self._reach = _LATE_REACH if anchors.late else _REACH
        self._clock = fit_clock(anchors, DRAWS, np.random.default_rng(0))
        self._bursts = Bursts(anchors, self._clock)

    def positions(self, times: Floats) -> Ints:
        """Draw the last position issued before each of the sorted `times`: one row for each."""
        rng = np.random.default_rng(1)
        following = np.searchsorted(self._anchor_time, times)
        near = following[:, None] + np.arange(-self._reach, self._reach)
        rows = np.unique(near.clip(0, len(self._anchors) - 1))
        asked, reached = self._on_the_clock(times, rows, rng)
        # Anchors at infinity stand for the open ends.
        reached = np.pad(reached, ((0, 0), (1, 1)), constant_values=(-np.inf, np.inf))
        position = np.pad(self._anchors.position[rows], 1)

        draws = np.arange(DRAWS)
        drawn = np.zeros((times.size + 1, DRAWS), np.int64)
        previous = np.full(DRAWS, -np.inf)
        for index, (now, size) in enumerate(zip(asked.T, self._burst_sizes(times), strict=True)):
            after = (reached < now[:, None]).sum(axis=1)
            # What was drawn for the previous time is an anchor too, if it is the nearer one.
            start = np.maximum(reached[draws, after - 1], previous)
            least = np.where(start == previous, drawn[index], position[after - 1])
            since, until = now - start, reached[draws, after] - now
            drawn[index + 1] = _between(least, position[after] - 1, since, until, size, rng)
            previous = now
        return drawn[1:]

    def _on_the_clock(
        self, times: Floats, rows: Ints, rng: np.random.Generator
    ) -> tuple[Floats, Floats]:
        """Read the clock at `times`, and draw its reading as each of those anchors was issued."""
        anchors = self._anchors[rows]
        moments = np.concatenate([times, anchors.opens, anchors.opens + anchors.width])
        readings = self._clock.expected(moments)
        asked, opens, closes = np.split(readings, [times.size, times.size + len(anchors)], axis=1)
        reached = opens.copy()
        if anchors.width.any():
            later = anchors.ties + 1 - anchors.rank
            reached += (closes - opens) * rng.beta(anchors.rank, later, opens.shape)
        if anchors.late:
            time, count = anchors.time, np.diff(anchors.position).astype(float)
            lag = (self._clock.rate(time) * anchors.lag).T
            noise = count[:, None] * (1 + self._burst_sizes((time[1:] + time[:-1]) / 2))
            reached = draw_issues(reached.T, lag, count, noise, rng).T
        return asked, np.sort(reached, axis=1)

    def _burst_sizes(self, times: Floats) -> Floats:
        """Return how many numbers come in a typical burst, by time and draw."""
        return np.maximum(self._bursts.days(times) * self._clock.rate(times), _LEAST_SHAPE).T


def _between(
    least: Ints, most: Ints, since: Floats, until: Floats, size: Floats, rng: np.random.Generator
) -> Ints:
    """Draw a position that is `since` on the clock past `least`, and `until` short of `most`."""

    def issued(expected: Floats, size: Floats) -> Ints:
        if (expected > _MOST_ISSUED).sum() > DRAWS * (1 - HIGHEST_PROB) / 2:
            raise InputError(
                f"That far from the data the count could pass {_MOST_ISSUED:g}, the limit. Choose "
                "a shorter period, a shorter forecast or a nearer date."
            )
        return rng.poisson(np.minimum(rng.gamma(expected / size, size), _MOST_ISSUED))

    drawn = np.empty_like(least)
    early, late = np.isinf(since), np.isinf(until)
    drawn[early] = most[early] - issued(until[early], size[early])
    drawn[late] = least[late] + issued(since[late], size[late])

    inside = ~(early | late)
    unseen, expected = (most - least)[inside], np.array([since, until])[:, inside]
    # Where the clock leaves room for the whole count on both sides, there was a pause, and it is
    # as likely to have come at one number as another: the second term tends to that uniform split.
    shapes = expected / size[inside] - np.expm1(-expected / (unseen + 1)) + _LEAST_SHAPE
    drawn[inside] = least[inside] + rng.binomial(unseen, rng.beta(*shapes))
    return drawn
