"""Jumps of the counter, and mistyped first and last rows: what makes one gap unlike the others.

The log rate over a gap is compared with that over each of its neighbours. The difference z has a
mixture distribution, with these components:

ordinary    z is normal, with a variance that is learnt from all the gaps.
burst       z is normal and far wider: a real rush or lull.
jump        The count includes a block that was never issued, of a size like the whole count.
pause       The time includes a stop, which is shorter than the rest of the data.
mistyped    At either end only, the outer row's serial or date is wrong by any amount.

Each gap is judged given the others, as in Besag's pseudo-likelihood (The Statistician, 1975).
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._rate.model.anchors import Anchors

NEGLIGIBLE = 0.02
"""A jump or a reading that is less probable is left out. It cannot move a 90% interval much."""

_FEWEST_GAPS, _MOST_GAPS = 3, 1000
# A gap's neighbours are these, and those a year before and after it.
_NEIGHBOURS = np.array([-1, 1, -2, 2, -3, 3])[:, None]
_WEIGHTS = np.vstack([1 / np.abs(_NEIGHBOURS), [[0.3], [0.3]]])
# The grid of standard deviations of an ordinary gap's log rate, and its log-normal prior.
_SPREADS = np.geomspace(0.01, 3, 14)
_SPREAD_PRIOR = np.exp(-(np.log(_SPREADS / 0.2) ** 2) / (2 * 1.2**2))
# How many of each are expected in a whole data set, and what further share of the gaps or ends.
_JUMPS, _PAUSES, _BURSTS = 0.25, 0.1, 0.4
_BURST_SHARE, _MISTYPED_SHARE = 0.01, 0.02
_BURST_VARIANCE = 0.7**2


@dataclass(frozen=True)
class Jumps:
    """The gaps between neighbouring anchors in which the counter may have skipped a block."""

    row: Ints
    """The anchor before each gap."""
    probability: Floats
    count: Ints
    """How far the counter moved in the gap."""
    surrounding: Ints
    """How far it moved in the rest of the stretch that was judged, which may hold more rows."""
    expected: Floats
    """The count of that stretch at its neighbours' pace."""
    spread: Floats
    """The standard deviation of the log of that count."""

    def skipped(self, deviates: Floats | float = 0.0) -> Ints:
        """Return the size of each block, if there is one, at standard normal `deviates`."""
        issued = self.expected * np.exp(self.spread * deviates) - self.surrounding
        return np.maximum(self.count - issued.clip(1, self.count).round().astype(np.int64), 0)

    def draw(self, draws: int, rng: np.random.Generator) -> Ints:
        """Draw the numbers that were skipped, by draw and gap."""
        shape = draws, self.row.size
        return self.skipped(rng.standard_normal(shape)) * (rng.random(shape) < self.probability)


NO_JUMPS = Jumps(*(np.zeros(0, kind) for kind in (int, float, int, int, float, float)))


def judge_gaps(anchors: Anchors) -> tuple[Jumps, Floats]:
    """Return the possible jumps, and the chances that the first and the last row are mistyped."""
    rows = np.union1d(anchors.outline(_MOST_GAPS), [0, len(anchors) - 1])
    if rows.size <= _FEWEST_GAPS:
        return NO_JUMPS, np.zeros(2)
    anchors = anchors.bridged()
    outline, steps = anchors[rows], np.maximum(np.diff(anchors.position), 1)
    count, length = np.maximum(np.diff(outline.position), 1), np.diff(outline.time)
    expected, variance, usual = _compare_with_neighbours(outline, count, length)
    # A block lies between two neighbouring rows, so it is no larger than the widest such step.
    widest = np.array([a + steps[a:b].argmax() for a, b in pairwise(rows)])

    # The shares of a gap's count, and of its time, that its neighbours' pace leaves unexplained.
    surplus, idle = (np.maximum(1 - each, 1e-9) for each in (expected / count, count / expected))
    block = np.log(surplus * count / np.minimum(expected, count).sum())
    stop = np.log(idle * length / ((1 - idle) * length).sum())
    fits = np.minimum(steps[widest] / (surplus * count), 1)
    too_many, too_long = _any_size(block) * surplus**2 * fits**4, _any_size(stop) * idle**2
    jump = _JUMPS / count.size * too_many * ~anchors.restarts[widest]
    pause = _PAUSES / count.size * _normal(stop + 2, 1.5**2) * idle**2
    mistyped, alone = np.zeros(count.size), np.diff(rows) == 1
    for end, step in ((0, 0), (-1, steps.size - 1)):
        wrong = too_many[end] * (widest[end] == step) + too_long[end] * alone[end]
        mistyped[end] = _MISTYPED_SHARE * wrong

    sound = usual + jump + pause
    log_posterior = np.log(_SPREAD_PRIOR) + np.log(sound + mistyped).sum(axis=1)
    posterior = np.exp(log_posterior - np.logaddexp.reduce(log_posterior))
    probability, spread = posterior @ (jump / sound), np.sqrt(posterior @ variance)
    columns = widest, probability, steps[widest], count - steps[widest], expected, spread
    jumps = Jumps(*(column[probability > NEGLIGIBLE] for column in columns))
    return jumps, (posterior @ (mistyped / (sound + mistyped)))[[0, -1]]


def _compare_with_neighbours(
    outline: Anchors, count: Ints, length: Floats
) -> tuple[Floats, Floats, Floats]:
    """Return each gap's expected count, and by spread, the variance of z and its usual density."""
    log_rate, middle = np.log(count / length), outline.time[:-1] + length / 2
    yearly = np.searchsorted(outline.time, np.add.outer([-365.25, 365.25], middle)) - 1
    near = np.vstack([np.arange(count.size) + _NEIGHBOURS, yearly])
    weight = _WEIGHTS * ((near >= 0) & (near < count.size) & (near != np.arange(count.size)))
    near, weight = near.clip(0, count.size - 1), weight / weight.sum(axis=0)
    weights = (weight * length[near])[:-2]
    pace = np.quantile(log_rate[near[:-2]], 0.5, axis=0, weights=weights, method="inverted_cdf")

    doubt = outline.time_variance[1:] + outline.time_variance[:-1]
    masked = outline.position_variance[1:] + outline.position_variance[:-1]
    own = _SPREADS[:, None] ** 2 * (1 + np.median(length) / length) / 2
    own = own + outline.restarts + 1 / count
    own = own + np.log1p(doubt / length**2 + masked / count.astype(float) ** 2)
    variance, z = own[:, None] + own[:, near], log_rate - log_rate[near]
    share = _BURST_SHARE + _BURSTS / count.size
    density = (1 - share) * _normal(z, variance) + share * _normal(z, variance + _BURST_VARIANCE)
    # Jumps can recur, so a gap that is far too fast vouches only for those that it adjoins.
    density[:, 2:] *= np.exp(-(np.maximum(log_rate[near[2:]] - pace, 0) ** 2) / 2)
    return np.exp(pace) * length, (variance * weight).sum(axis=1), (density * weight).sum(axis=1)


def _normal(value: Floats, variance: Floats | float) -> Floats:
    return np.asarray(np.exp(-(value**2) / (2 * variance)) / np.sqrt(2 * np.pi * variance))


def _any_size(log_ratio: Floats) -> Floats:
    """Return the density of the log of an error's size over the whole: Student's t with 4 d.f."""
    centre, scale = 0.5, 2.0
    return np.asarray(3 / 8 / scale * (1 + ((log_ratio - centre) / scale) ** 2 / 4) ** -2.5)
