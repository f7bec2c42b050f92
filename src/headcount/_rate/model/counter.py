"""Draws of a counter's path: its clock, tied down at the anchors."""

from functools import cached_property
from typing import Any

import numpy as np

from headcount._core.arrays import Bools, Floats, Ints
from headcount._core.errors import InputError
from headcount._numerics.threads import one_blas_thread
from headcount._rate.model.anchors import Anchors
from headcount._rate.model.clock import Clock, running
from headcount._rate.model.gaps import Bursts
from headcount._rate.model.priors import PRIORS
from headcount._rate.model.sightings import Sightings

# Leaves five of 2,000 draws beyond each end of an interval.
HIGHEST_PROB = 0.995
# How many anchors on either side of a time are drawn with it: more, if they are late or masked.
_REACH, _WIDE_REACH = 1, 6
# Keeps the largest draws of an extrapolation within 64-bit integers.
_MOST_ISSUED = 1e18
# To date serials, a path is drawn at about so many times, and at so many in each gap at least.
_TICKS, _TICKS_A_GAP = 1000, 4
# So many anchors are all drawn, once, which gives a serial the same date in any company.
_FEW = 300
_SECOND = 1 / 86400


class Counter:
    """How many numbers a counter has issued through time, under one reading, as seeded draws.

    On its clock, the counter follows a curve that rises partly steadily and partly in bursts, as a
    gamma process. The curve is stretched to pass through every anchor, and a number is issued as
    the curve passes it. A path is the position on the counter less any blocks that were skipped.
    """

    def __init__(self, reading: Sightings, clock: Clock) -> None:
        self.reading, self.clock, self.draws = reading, clock, clock.burst.size
        anchors, rng = reading.anchors, np.random.default_rng(2)
        self._anchors = anchors[anchors.bounding]
        self._bursts = Bursts(anchors.bridged(), clock)
        self._steady = rng.uniform(0, PRIORS.steady, self.draws)

        gaps = np.flatnonzero(anchors.hidden)
        recorded, number = np.diff(anchors.position)[gaps, None], anchors.number[gaps + 1, None]
        issued = np.minimum(self._hidden_counts(anchors, rng), recorded)
        # A jump is as likely after one of a gap's numbers as after another. A restart is from 1.
        later = np.where(number, np.minimum(issued, number), 1 + rng.integers(issued))
        self._jump_from, self._skipped = anchors.position[gaps], running(recorded - issued)
        self._jump_after = self._jump_from[:, None] - self._skipped[:-1] + issued - later

    def paths(self, times: Floats) -> Ints:
        """Draw the paths at sorted `times`, by time and draw. The end anchors are at infinity."""
        finite, reading = np.isfinite(times), self.reading
        # A time within a window may come before its anchors or after them.
        opens, closes = np.sort(self._anchors.windows)
        near = self._near(np.append(opens.searchsorted(times), closes.searchsorted(times, "right")))
        curve, ends = self._curve(near, times[finite])
        if (np.abs(curve) > _MOST_ISSUED).mean(axis=1).max(initial=0) > (1 - HIGHEST_PROB) / 2:
            raise InputError(
                f"That far from the data the count could pass {_MOST_ISSUED:g}, the limit. Choose "
                "a shorter period, a shorter forecast or a nearer date."
            )
        paths = ends[(times > 0).astype(int)]
        paths[finite] = np.ceil(curve.clip(-_MOST_ISSUED, _MOST_ISSUED)).astype(np.int64) - 1
        # Looking back, the counter stops where the serials would turn negative.
        lowest = 0 if reading.places[reading.kept[0]] >= reading.step else -1
        return np.asarray(paths.clip(max(lowest - reading.origin // reading.step, -(2**63))))

    def serials(self, paths: Ints) -> Ints:
        """Turn `paths` into the last serial issued: as floats, if they outgrow 64 bits."""
        jumps = zip(np.diff(self._skipped, axis=0), self._jump_after, strict=True)
        positions = paths + sum(skipped * (paths > after) for skipped, after in jumps)
        origin, step = self.reading.origin, self.reading.step
        kind: Any = int if origin + step * int(np.abs(positions).max()) < 2**63 else float
        return self.reading.numbering.serials(kind(origin) + kind(step) * positions)

    def times(self, positions: Ints) -> tuple[Floats, Bools]:
        """Draw when positions were passed, by position and draw, and whether they were skipped."""
        near = self._near(np.searchsorted(self._anchors.position, positions[:, 0]))
        ticks, curve = self._all_ticked if len(self._anchors) <= _FEW else self._ticked(near)
        path, skipped = self._less_skipped(positions)
        inside = path.clip(curve[0], curve[-1])
        beyond = (path - inside) / np.where(path < inside, *self.clock.rate(ticks[[0, -1]]))
        return _interpolated(inside, curve, ticks[:, None]) + beyond, skipped

    @cached_property
    def _all_ticked(self) -> tuple[Floats, Floats]:
        return self._ticked(self._anchors)

    def _ticked(self, near: Anchors) -> tuple[Floats, Floats]:
        """Draw the curve often enough to be straight in between: most often beside an anchor."""
        turns = np.linspace(0, np.pi, max(_TICKS // len(near), _TICKS_A_GAP) + 1)[1:-1, None]
        inner = near.time[:-1] + np.diff(near.time) * (1 - np.cos(turns)) / 2
        ticks = np.union1d(np.append(inner, near.windows), self.clock.breaks)
        return ticks, self._curve(near, ticks)[0]

    def _near(self, following: Ints) -> Anchors:
        """Return the anchors around some gaps, with the first and the last."""
        anchors, last = self._anchors, len(self._anchors) - 1
        reach = _WIDE_REACH if anchors.late or anchors.masked else _REACH
        near = np.append(following, [0, last + 1])[:, None] + np.arange(-reach, reach)
        return anchors[np.unique(near.clip(0, last))]

    @one_blas_thread
    def _curve(self, anchors: Anchors, times: Floats) -> tuple[Floats, Ints]:
        """Draw the curve at `times`, and the positions of the first and the last anchor."""
        rng, cuts = np.random.default_rng(1), np.union1d(times, anchors.windows)
        opens, closes = np.searchsorted(cuts, anchors.windows)
        # Rows tend to fall in bursts, so each adds to the bursts of its own date.
        rows = np.where(anchors.ties > 1, anchors.ties / 2, 1) / anchors.width.clip(_SECOND)
        rows = np.cumsum(np.bincount(opens, rows, cuts.size) - np.bincount(closes, rows, cuts.size))
        extra = PRIORS.row_burst * (rows[:-1] * np.diff(cuts)).clip(0)[:, None]
        clock, middles = self.clock.expected(cuts), (cuts[1:] + cuts[:-1]) / 2
        bursty = running(self._in_bursts(np.diff(clock, axis=0), middles, rng, extra))

        shapes = anchors.rank[:, None], (anchors.ties + 1 - anchors.rank)[:, None]
        share = rng.beta(*shapes, (len(anchors), self.draws)) if anchors.width.any() else 0
        usual, busy = (at[closes] - at[opens] for at in (clock, bursty))
        position = self._less_skipped(anchors.position[:, None])[0]
        errors = self._errors(anchors, np.diff(position, axis=0), clock[opens] + share * usual, rng)
        masked = np.minimum(errors, anchors.above[:, None])
        # The part of a lag that lies within its window passes at that window's pace.
        lag = errors - masked
        reached = np.sort(
            bursty[opens] + share * busy - lag * (busy + lag) / (usual + lag).clip(1), 0
        )
        position = np.sort(position + masked, axis=0)
        # An anchor that closes a period was issued by its time, and any other exactly at it.
        height = position.astype(float) + self.reading.rows.closing / 2
        asked = bursty[np.searchsorted(cuts, times)]
        inside = asked.clip(reached[0], reached[-1])
        return _interpolated(inside, reached, height) + (asked - inside), position[[0, -1]]

    def _errors(
        self, anchors: Anchors, count: Ints, reached: Floats, rng: np.random.Generator
    ) -> Ints:
        """Draw how far the counter was past each anchor at its date, which may be late or masked.

        The errors are taken as a Gaussian walk, and then kept in bounds.
        """
        if not (anchors.late or anchors.masked):
            return np.zeros(reached.shape, np.int64)
        time, rate = anchors.time, self.clock.rate(anchors.time)
        noise = count.clip(1) * self._burst_sizes((time[1:] + time[:-1]) / 2)
        # Among coarse dates, a short mean lag is a small chance of being a whole date late.
        lag = rate * anchors.lag[:, None]
        doubt = lag * (lag + rate * anchors.width[:, None]) + anchors.position_variance[:, None]
        errors = draw_walk(lag, doubt, np.diff(reached, axis=0) - count, noise, rng)
        most = np.where(anchors.lag, _MOST_ISSUED, anchors.above)
        return errors.round().clip(-anchors.below[:, None], most[:, None]).astype(np.int64)

    def _less_skipped(self, positions: Ints) -> tuple[Ints, Bools]:
        """Turn positions into points on the paths, and tell which lie in a skipped block."""
        jump = np.searchsorted(self._jump_from, positions[:, 0])
        later = positions - self._skipped[jump]
        if not self._jump_from.size:
            return later, np.zeros_like(later, bool)
        previous = np.maximum(jump - 1, 0)
        earlier, last = positions - self._skipped[previous], self._jump_after[previous]
        return np.minimum(earlier, np.maximum(later, last)), (earlier > last) & (later <= last)

    def _hidden_counts(self, anchors: Anchors, rng: np.random.Generator) -> Ints:
        """Draw what was issued in each hidden gap, which only the clock can tell."""
        if not (gaps := np.flatnonzero(anchors.hidden)).size:
            return np.zeros((0, self.draws), np.int64)
        ends = anchors.time[[gaps, gaps + 1]]
        before, after = np.split(self.clock.expected(ends.ravel()), 2)
        # Rows fall on the busier days, so the gaps that are seen misjudge the pace in the others.
        shared, single = PRIORS.pace_error
        error = np.hypot(shared, single / np.sqrt(np.count_nonzero(~anchors.hidden)))
        expected = (after - before) * rng.lognormal(0, error, self.draws)
        issued = self._in_bursts(expected, ends.mean(axis=0), rng)
        return issued.round().clip(1, _MOST_ISSUED).astype(np.int64)

    def _in_bursts(
        self, expected: Floats, times: Floats, rng: np.random.Generator, extra: Floats | float = 0
    ) -> Floats:
        """Draw amounts that come partly steadily, and else in bursts that are the larger for it."""
        steady, size = expected * self._steady, self._burst_sizes(times) / (1 - self._steady)
        return np.asarray(steady + size * rng.standard_gamma((expected - steady) / size + extra))

    def _burst_sizes(self, times: Floats) -> Floats:
        """Return how many numbers come in a typical burst, by time and draw."""
        return 1 + self._bursts.days(times) * self.clock.rate(times)


def _interpolated(x: Floats, known_x: Floats, known_y: Floats) -> Floats:
    """Interpolate each draw, or column, on its own."""
    draws = (np.ascontiguousarray(each.T) for each in (x, *np.broadcast_arrays(known_x, known_y)))
    return np.transpose(list(map(np.interp, *draws)))


def draw_walk(
    seen: Floats, error: Floats, step: Floats, noise: Floats, rng: np.random.Generator
) -> Floats:
    """Draw the states of a walk, by state and draw, by forward filtering and backward sampling.

    Each state is `seen` with the variance `error`. From one to the next the walk advances by
    `step`, with the variance `noise`. See Carter and Kohn, Biometrika (1994).
    """
    mean, variance = (each.astype(float) for each in np.broadcast_arrays(seen, error, noise[0])[:2])
    for row in range(1, len(mean)):
        foreseen, doubt = mean[row - 1] + step[row - 1], variance[row - 1] + noise[row - 1]
        gain = doubt / (doubt + variance[row])
        mean[row] = foreseen + gain * (mean[row] - foreseen)
        variance[row] *= gain

    state = rng.standard_normal(mean.shape)
    state[-1] = mean[-1] + np.sqrt(variance[-1]) * state[-1]
    for row in reversed(range(len(step))):
        gain = variance[row] / (variance[row] + noise[row])
        likely = mean[row] + gain * (state[row + 1] - step[row] - mean[row])
        state[row] = likely + np.sqrt(gain * noise[row]) * state[row]
    return state
