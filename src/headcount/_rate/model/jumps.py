"""How probable a counter's gaps are, and which of them hold a jump or a mistyped end row.

The log rate z of an ordinary gap is that of the ordinary gap before it plus a normal step, whose
variance is learnt, or now and then plus a lasting change of pace. Any other gap is one of these:

event       A passing rush or pause: z is its neighbours' plus a Laplace step, as in a change.
jump        It includes a block of J numbers that were never issued. With e the count at its
            neighbours' pace and E that of all the gaps, log(J / sqrt(e E)) has a Gumbel law.
mistyped    At either end only, the outer row's serial or date is wrong, by as much as a jump.

This is a hidden Markov model, summed by the forward-backward algorithm.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Bools, Floats, Ints
from headcount._rate.model.anchors import Anchors
from headcount._rate.model.priors import NEGLIGIBLE, PRIORS

LOG_RANGE = np.log(15)
"""Before any gap is seen, z is uniform over a range whose width has this log."""

_MOST_GAPS = 400
# The neighbours of a gap. The previous ordinary gap is also no farther back than they are.
_REACH = 3
_SPREADS = np.geomspace(0.01, 3, 12)[:, None]


class Breaks(NamedTuple):
    """Where the counter may have skipped a block, and whether its end rows may be mistyped."""

    gaps: Ints
    """The anchor before each gap that may hold a jump."""
    jumps: Floats
    """The probability that it does."""
    ends: Floats
    """The probabilities that the first and the last row are mistyped."""


def log_evidence(anchors: Anchors) -> float:
    """Return the log density of the counts between neighbouring anchors, less any hidden ones."""
    if (hidden := anchors.hidden).all():
        return 0.0
    return float(np.logaddexp.reduce(_Chain(anchors, ~hidden, 1.0).log_joint))


def find_breaks(anchors: Anchors) -> Breaks:
    """Judge each stretch of the counter. A block lies within the widest gap of its stretch."""
    rows = np.union1d(anchors.outline(_MOST_GAPS), [0, len(anchors) - 1])
    bridged = anchors.bridged()
    steps, stretches = np.diff(bridged.position), bridged[rows]
    widest = np.array([a + steps[a:b].argmax() for a, b in pairwise(rows)])
    share = steps[widest] / np.maximum(np.diff(stretches.position), 1)
    if np.count_nonzero(seen := ~anchors.hidden[widest]) < 2:
        return Breaks(rows[:0], np.zeros(0), np.zeros(2))
    chain, gaps = _Chain(stretches, seen, share[seen]), widest[seen]
    weights = np.exp(chain.log_joint - np.logaddexp.reduce(chain.log_joint))
    odd = weights @ ((1 - chain.ordinary()) / chain.odd)
    jumps = odd * chain.jump * (anchors.row[gaps] >= 0) * (anchors.row[gaps + 1] >= 0)
    ends = (odd * chain.mistyped)[[0, -1]] * (gaps[[0, -1]] == [0, steps.size - 1])
    jumps[[0, -1]] /= np.maximum(1 - ends, NEGLIGIBLE)
    return Breaks(gaps[jumps > NEGLIGIBLE], jumps[jumps > NEGLIGIBLE], ends)


class _Chain:
    """The model of the gaps that are `seen`, of whose counts a `share` could be one block."""

    def __init__(self, anchors: Anchors, seen: Bools, share: Floats | float) -> None:
        count = np.maximum(np.diff(anchors.position), 1).astype(float)[seen]
        length, size = np.diff(anchors.time)[seen], count.size
        z, often = np.log(count / length), PRIORS.events[0] / (size + 1) + PRIORS.events[1]
        pace = _pace_nearby(z, length)
        expected = np.exp(pace) * length
        too_many = _excess(count, expected) * (share > 0.5)
        self.jump = PRIORS.jumps / size * too_many
        self.mistyped = np.zeros(size)
        wrong = too_many + _excess(length, count / np.exp(pace))
        self.mistyped[[0, -1]] = PRIORS.mistyped * wrong[[0, -1]]
        self.odd = often * _laplace(z - pace) + self.jump + self.mistyped

        def both_ends(variance: Floats) -> Floats:
            return np.asarray((variance[1:] + variance[:-1])[seen])

        doubt = both_ends(anchors.time_variance) / length**2
        doubt += both_ends(anchors.position_variance) / np.minimum(count, expected) ** 2
        variance = 1 / count + np.log1p(doubt)
        variance = variance + _SPREADS**2 * (1 + np.median(length) / length) / 2
        self._steps = np.full((_REACH, _SPREADS.size, size), -np.inf)
        for back in range(1, min(_REACH + 1, size)):
            step, both = z[back:] - z[:-back], variance[:, back:] + variance[:, :-back]
            normal = np.exp(-(step**2) / (2 * both)) / np.sqrt(2 * np.pi * both)
            self._steps[back - 1, :, back:] = np.log((1 - often) * normal + often * _laplace(step))

        self._forward = _forward(self._steps, np.log(self.odd))
        self._total = np.logaddexp.reduce(self._forward[-_REACH:])
        prior = -((np.log(_SPREADS[:, 0] / PRIORS.gap_spread[0]) / PRIORS.gap_spread[1]) ** 2) / 2
        prior -= np.logaddexp.reduce(prior)
        self.log_joint = prior + self._total + np.log(self.odd / count).sum(axis=1) - LOG_RANGE

    def ordinary(self) -> Floats:
        """Return the probability that each gap is ordinary, by spread and gap."""
        steps = [np.roll(each[:, ::-1], back, axis=1) for back, each in enumerate(self._steps, 1)]
        backward = _forward(np.array(steps), np.log(self.odd[:, ::-1]))[::-1]
        return np.asarray(np.exp((self._forward + backward - self._total).T + np.log(self.odd)))


def _forward(steps: Floats, odd: Floats) -> Floats:
    """Return the log odds on the gaps up to each ordinary one, against all of them being odd."""
    odds = np.full((_REACH + odd.shape[1], _SPREADS.size), -np.inf)
    for gap, (step, own) in enumerate(zip(steps[::-1].transpose(2, 0, 1), odd.T, strict=True)):
        reached = np.logaddexp.reduce(odds[gap : gap + _REACH] + step)
        odds[gap + _REACH] = (np.logaddexp(reached, 0) if gap < _REACH else reached) - own
    return odds[_REACH:]


def _pace_nearby(z: Floats, length: Floats) -> Floats:
    """Return the median log rate of each gap's neighbours, of which near and long count most."""
    offsets = np.delete(np.arange(-_REACH, _REACH + 1), _REACH)[:, None]
    near = np.arange(z.size) + offsets
    inside = near.clip(0, z.size - 1)
    weights = np.where(near == inside, length[inside] / np.abs(offsets), z.size == 1)
    order = np.argsort(z[inside], axis=0)
    running = np.take_along_axis(weights, order, axis=0).cumsum(axis=0)
    middle = (running < running[-1] / 2).sum(axis=0, keepdims=True)
    return np.asarray(np.take_along_axis(np.sort(z[inside], axis=0), middle, axis=0)[0])


def _excess(amount: Floats, expected: Floats) -> Floats:
    """Return the density of the log of each amount, if it is the expected one plus a block."""
    block = np.maximum(amount - expected, 1e-9 * amount)
    usual = np.sqrt(expected * np.minimum(amount, expected).sum())
    centre, scale = PRIORS.jump_size
    x = (np.log(block / usual) - centre) / scale
    return np.asarray(np.exp(-x - np.exp(-x)) / scale * amount / block)


def _laplace(step: Floats) -> Floats:
    """Return the density of an event's size, by spread: an uneven counter has larger events."""
    scale = PRIORS.event_size + _SPREADS
    return np.asarray(np.exp(-np.abs(step) / scale) / (2 * scale))
