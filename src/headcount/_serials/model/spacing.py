"""The gaps between neighbouring serials, under uneven sampling and with holes in the numbering.

Each issued number is seen with probability q, whose prior 1/q matches the prior 1/N. The issued
numbers from one serial to the next are then geometric, and independent. Uneven sampling makes
them discrete Weibull, P(gap > j) = exp(-(j z)^shape), which is the geometric for a shape of 1 and
a mixture of geometrics below that.

If the numbering has b boundaries between blocks, a gap holds one or more with probability
p = b / (b + k + 1). It is then as wide as a hole, whose logarithm follows Student's t about the
length of a block, and it is likelier to end just above a round number. Given z, the shape and b
the gaps stay independent, so a grid over the three costs O(k).

Every log evidence here is the probability of the set of serials, integrated over that prior.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Bools, Floats, Ints
from headcount._numerics.special import log_rising, log_sum_exp
from headcount._serials.model.sample import SerialArray
from headcount._serials.model.start import ROUNDEST, log_late_density, round_leads

UNEVEN_SHAPES = np.array([0.75, 0.6])

BLOCK_SHAPES = np.array([1.0, 1.0, 0.6])
HOLE_CENTRES = np.array([2.8, 0.0, 2.0])
ROUND_SHARES = np.array([0.6, 0.2, 0.4])
BLOCK_PRIOR = np.array([0.65, 0.25, 0.1])
"""Three kinds of blocks: far apart like one model's, close like a whole fleet's, and unevenly
sampled."""
HOLE_SCALE = 1.8
"""The centres and this scale are of log(hole / mean block), as in real rosters of buses."""
HOLE_ERROR = 0.55
"""Holes too small to show make the count this uncertain, times the share of gaps with a hole."""
DENSE_GAP, SPARSE_ODDS = 150.0, 0.2
"""Real blocks are densely sampled. Beyond this mean gap, the odds on them, and on each hole,
fall towards that factor."""
FEWEST_BOUNDARIES, BOUNDARY_DECAY = 0.7, 0.5
"""b has a Pareto prior, with this scale and index."""

_SHORTEST_HOLE = 1.2
"""Half of the holes of this length show, in units of the unseen ends beside them."""
_PRIOR_HOLES = 20
"""The prior on the holes' sizes counts for as much as so many holes."""
_SMALL_TOTAL = 1e7
"""Below this, a difference of log-gammas is good to seven decimals, and far quicker."""
_NODES, _BOUNDARY_NODES = 28, 7
_NEGLIGIBLE = 12.0
_WIDEST = 128
"""This many gaps are kept apart, with their round starts. The rest are binned by their width."""
_BINS_PER_OCTAVE = 8


def log_even(gaps: int, total: float) -> float:
    """Return the log evidence of so many geometric `gaps` with this `total`: a beta function."""
    if total < _SMALL_TOTAL:
        return math.lgamma(gaps) + math.lgamma(total - gaps + 1) - math.lgamma(total + 1)
    return math.lgamma(gaps) - float(log_rising(total - gaps + 1.0, float(gaps)))


def log_student(x: Floats, centre: Floats | float, scale: Floats | float) -> Floats:
    """Return the log density of Student's t with three degrees of freedom."""
    kernel: Floats = -2 * np.log1p(((x - centre) / scale) ** 2 / 3)
    kernel += np.log(2 / (math.pi * math.sqrt(3) * scale))
    return kernel


def _student_cdf(z: Floats) -> Floats:
    x = z / math.sqrt(3)
    return np.asarray(0.5 + (np.arctan(x) + x / (1 + x * x)) / math.pi)


def burstiness(shape: float) -> float:
    """Return how many mean gaps lie, on average, between a random number and the next serial."""
    return math.gamma(1 + 2 / shape) / (2 * math.gamma(1 + 1 / shape) ** 2)


class Lead(NamedTuple):
    """What may lie below the lowest serial."""

    gap: float
    """Its place in the series, if that starts at the known first number."""
    log_known: float
    log_late: float
    """The log prior probabilities of that start and of a late one."""


class BlockFit(NamedTuple):
    """The posterior under the model with holes."""

    log_evidence: float
    weight: Floats
    mean: Floats
    variance: Floats
    """For each cell of the grid: its probability, and the moments of the count not seen."""
    holes: Floats
    """The probability of a late start, and then of a hole in each gap."""
    cuts: Bools
    """Which of those the most probable cell takes for true."""
    spacing: float
    """That cell's mean gap within a block."""


class Spacing:
    """The gaps of the sorted distinct `serials`, in steps."""

    def __init__(self, serials: SerialArray, step: int) -> None:
        self._serials, self._step = serials, step
        self.gaps: Floats = (-(-np.diff(serials) // step)).astype(np.float64)
        self._kept: Ints = np.arange(len(self.gaps))
        self._bin = self._kept
        self._width: Floats = self.gaps
        self._count: Floats = np.ones(len(self.gaps))
        if len(self.gaps) > 2 * _WIDEST:
            self._kept = np.argpartition(-self.gaps, _WIDEST)[:_WIDEST]
            code = _WIDEST + (np.log2(self.gaps) * _BINS_PER_OCTAVE).astype(np.int64)
            code[self._kept] = np.arange(_WIDEST)
            count = np.bincount(code)
            self._bin, self._count = (
                (np.cumsum(count > 0) - 1)[code],
                count[count > 0].astype(float),
            )
            self._width = np.bincount(self._bin, self.gaps) / self._count

    def uneven(self, leads: Floats) -> Floats:
        """Return the log evidence without holes, for each of `leads` and `UNEVEN_SHAPES`.

        A lead is the lowest serial's place in the series, or 0 if the start is unknown.
        """
        widths, known = np.append(self._width, np.maximum(leads, 1)), leads > 0

        def log_joint(unseen: Floats) -> Floats:
            logs = _log_weibull(widths, unseen, UNEVEN_SHAPES)
            inner = logs[..., : -len(leads)] @ self._count
            joint: Floats = inner[..., None] + known * logs[..., -len(leads) :]
            return joint

        return log_sum_exp(self._on_grid(log_joint, len(UNEVEN_SHAPES))[1], axis=1).T

    def _hole_laws(self, limit: float) -> tuple[Floats, Floats]:
        """Return the centres and scales of the holes. The first adapt to the gaps above `limit`."""
        centres, scales = HOLE_CENTRES.copy(), np.full(len(HOLE_CENTRES), HOLE_SCALE)
        if (wide := self.gaps > limit).any():
            block = (self.gaps[~wide].sum() + 1) / (np.count_nonzero(wide) + 1)
            logs = np.log(self.gaps[wide] / (block + 2 * self.gaps[~wide].mean()))
            own = len(logs) / (len(logs) + _PRIOR_HOLES)
            centres[0] += own * (logs.mean() - centres[0])
            scales[0] = math.sqrt(own * logs.var() + (1 - own) * HOLE_SCALE**2)
        return centres[:, None, None, None], scales[:, None, None, None]

    def blocks(self, lead: Lead, limit: float) -> BlockFit:
        """Fit the model with holes. The gaps above `limit` are a first guess at them."""
        centres, scales = self._hole_laws(limit)
        seen = len(self.gaps) + 1
        edges = np.geomspace(FEWEST_BOUNDARIES, max(2 * seen, 20), _BOUNDARY_NODES + 1)
        boundaries = np.sqrt(edges[:-1] * edges[1:])
        log_prior = np.log(-np.diff((edges / FEWEST_BOUNDARIES) ** -BOUNDARY_DECAY))
        log_prior = np.log(BLOCK_PRIOR)[:, None, None] + log_prior
        # The axes are the shape, z, b and the gap. The first gap is the one below the serials.
        odds = (boundaries / (seen + 1))[:, None]
        widths, counts = np.append(lead.gap, self._width), np.append(1.0, self._count)
        lowest = int(self._serials[0])
        starts = round_leads([lowest, *self._serials[self._kept + 1].tolist()], self._step)
        stretch = np.array([math.gamma(1 + 1 / each) for each in BLOCK_SHAPES])[:, None, None, None]
        reach = stretch * np.array(list(map(burstiness, BLOCK_SHAPES)))[:, None, None, None]
        log_widths = np.log(widths)

        def log_parts(unseen: Floats) -> tuple[Floats, Floats]:
            """Return each gap's log probability without a hole, and with one."""
            plain = _log_weibull(widths, unseen, BLOCK_SHAPES)[:, :, None] - np.log1p(odds)
            plain[..., 0] += lead.log_known
            mean = unseen[:, :, None, None]
            log_block = np.log((1 + stretch * mean) * (1 + odds) * (seen + 1) / (odds * seen + 1))
            centre, ends = log_block + centres, 2 * reach * mean
            # A hole shares its gap with the unseen ends of two blocks, so it shows only if it is
            # longer than they are. Its law is that of the holes that show.
            shows = _student_cdf((centre - np.log1p(_SHORTEST_HOLE * ends)) / scales)
            hole = log_student(log_widths, centre, scales)
            hole += np.log(odds / (1 + odds) / shows) + _log_density_odds(mean)
            hole += 2 * np.log(-np.expm1((1 - 1e-9 - widths) / ends)) - log_widths
            late = log_late_density(np.array(float(lowest)), mean[..., 0] * float(self._step))
            hole[..., 0] = lead.log_late + late + math.log(self._step)
            hole[..., : len(self._kept) + 1] += _log_roundness(starts, reach * mean)
            return plain, hole

        parts: list[Floats] = []

        def log_joint(unseen: Floats) -> Floats:
            plain, hole = log_parts(unseen)
            parts[:] = hole, np.maximum(plain, hole) + np.log1p(np.exp(-np.abs(plain - hole)))
            joint: Floats = parts[1] @ counts + log_prior + _log_density_odds(unseen)[..., None]
            return joint

        unseen, logs = self._on_grid(log_joint, len(BLOCK_SHAPES))
        log_evidence = float(log_sum_exp(logs.ravel()))
        shape, node, boundary = cells = np.nonzero(logs > log_evidence - _NEGLIGIBLE)
        weight, is_hole = (
            np.exp(logs[cells] - log_evidence),
            np.exp(parts[0][cells] - parts[1][cells]),
        )
        end = unseen[shape, node] * reach.ravel()[shape]
        mean, variance = _unseen_moments(widths, counts, is_hole, end, odds[boundary, 0])
        order = np.append(0, self._bin + 1)
        holes, cuts = (weight @ is_hole)[order], is_hole[weight.argmax()][order] > 0.5
        return BlockFit(log_evidence, weight, mean, variance, holes, cuts, 1 + end[weight.argmax()])

    def _on_grid(self, log_joint: Callable[[Floats], Floats], rows: int) -> tuple[Floats, Floats]:
        """Return a grid of u = 1/q - 1 with a row for each shape, and the log mass of each cell.

        The grid closes in on each row's peak until its cells are about as narrow as the peak.
        """
        count = len(self.gaps)
        least = max(0.1 / count, self._width.min() * 1e-4)
        low, high = np.full((2, rows), np.log([[least], [self.gaps.mean() * (2 + 30 / count)]]))
        while True:
            spacing = (high - low) / (_NODES - 1)
            place = low[:, None] + spacing[:, None] * np.arange(_NODES)
            unseen = np.exp(place)
            logs = log_joint(unseen) + np.log(spacing[:, None] * unseen / (1 + unseen))[..., None]
            profile = logs.max(axis=2)
            matters = profile > profile.max(axis=1, keepdims=True) - _NEGLIGIBLE
            before, after = (
                np.maximum(m.argmax(axis=1) - 1, 0) for m in (matters, matters[:, ::-1])
            )
            if not ((spacing > 2.5 / math.sqrt(count)) & (before + after > _NODES / 2)).any():
                return unseen, logs
            low, high = low + before * spacing, high - after * spacing


def _log_density_odds(unseen: Floats) -> Floats:
    odds: Floats = np.log(SPARSE_ODDS + (1 - SPARSE_ODDS) / (1 + (unseen / DENSE_GAP) ** 2))
    return odds


def _log_weibull(gaps: Floats, unseen: Floats, shapes: Floats) -> Floats:
    """Return the log probabilities of `gaps`, along a last axis after the shape and z."""
    shapes = shapes[:, None, None]
    scale = np.log1p(1 / unseen)[..., None] ** shapes
    rise = -(gaps**shapes) * np.expm1(shapes * np.log1p(-(1 - 1e-16) / gaps))
    logs: Floats = np.log(-np.expm1(-scale * rise)) - scale * (gaps - 1) ** shapes
    return logs


def _log_roundness(starts: tuple[Floats, Floats, Floats], unseen: Floats) -> Floats:
    """Return the log odds that round starts add to each block's lowest serial."""
    unit, lead, share = starts
    rate = np.log1p(1 / unseen)[..., None]
    unit = np.minimum(unit, ROUNDEST / rate)
    odds = unit * np.exp(-rate * lead) * np.expm1(-rate) / np.expm1(-rate * unit)
    logs: Floats = np.log1p(ROUND_SHARES[:, None, None, None] * (share * (odds - 1)).sum(axis=-1))
    return logs


def _unseen_moments(
    widths: Floats, counts: Floats, is_hole: Floats, end: Floats, hidden: Floats
) -> tuple[Floats, Floats]:
    """Return the mean and variance of the count not seen, for each cell.

    Beyond the outermost serial of a block lie `end` numbers on average. So do they in a block
    without any serial, and each hole has a geometric count of those, with the mean `hidden`.
    """
    end, hidden = end[:, None], hidden[:, None]
    sides = np.append(1.0, np.full(len(widths) - 1, 2.0))
    ends, extra = sides + hidden, hidden * (1 + hidden)
    room = np.append(math.inf, widths[1:] - 1)
    beside = -ends * end * np.expm1(-0.7 * room / (ends * end))
    spread = beside**2 * (ends + extra) / ends**2 + beside
    lost = widths - 1 - beside
    mean = ((1 - is_hole) * (widths - 1) + is_hole * beside) @ counts
    variance = (is_hole * (spread + (1 - is_hole) * lost**2)) @ counts
    above = end * (1 + hidden)
    error = HOLE_ERROR * (is_hole[:, 1:] @ counts[1:]) / counts.sum() * mean
    return mean + above[:, 0], variance + (above * (above + 1))[:, 0] + error**2
