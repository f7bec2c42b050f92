"""Uneven sampling of one unbroken block: in bursts, in tight clumps, or thinning out.

In each, the numbers beyond the highest serial are more than a mean gap, so the serials are worth
fewer random ones. The weights are prior odds against even sampling, times the evidence.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from headcount._core.arrays import Floats
from headcount._serials.model.spacing import UNEVEN_SHAPES, Spacing, burstiness, log_even

BURST_ODDS = np.array([0.12, 0.06])
CLUMP_ODDS, DRIFT_ODDS = 0.015, 0.1

_RUN_SHARE, _WIDEST_CLUMP_GAP = 0.5, 30.0
"""Half of all clumps are unbroken runs. Few have more than this between their serials."""
_CLUMP_WIDTH = 200.0
"""Few clumps are wider than this."""
_CLUMPS_APART = 200.0
"""Gaps between clumps are seldom less than this many times those within."""
_LAST_STRETCH, _DRIFT = 5, 0.35
"""The gaps in the topmost stretch, and the variance of the log rate from one to the next."""
_BURSTINESS = np.array(list(map(burstiness, UNEVEN_SHAPES)))


def uneven_samplings(
    spacing: Spacing, leads: Sequence[int], limits: Sequence[float]
) -> Iterator[list[tuple[float, float]]]:
    """Yield, for each of `leads`, the log weight and the draws' worth of each kind of sampling.

    A lead is the lowest serial's place in the series, or 0 if the start is unknown. Gaps above each
    of `limits` are tried as those between clumps.
    """
    gaps = spacing.gaps
    bursts = spacing.uneven(np.array(leads, dtype=float)) + np.log(BURST_ODDS)
    for lead, logs in zip(leads, bursts, strict=True):
        yield [
            *zip(logs, (len(gaps) + 1) / _BURSTINESS, strict=True),
            *(_clumps(gaps, limit, lead) for limit in [*limits, math.inf]),
            *_thinning(gaps, lead),
        ]


def _clumps(gaps: Floats, limit: float, lead: int) -> tuple[float, int]:
    """Return the log weight of clumps that gaps above `limit` set apart, and how many there are.

    Gaps within and between clumps are geometric, each kind with its own mean.
    """
    loose = gaps[gaps > limit]
    tight, within = len(gaps) - len(loose), float(gaps[gaps <= limit].sum())
    if not (len(loose) or lead):
        return -math.inf, 1
    # The share of loose gaps has the prior Beta(2, 2).
    log_weight = math.log(6 * CLUMP_ODDS) + math.lgamma(tight + 2) + math.lgamma(len(loose) + 2)
    log_weight += log_even(len(loose) + bool(lead), loose.sum() + lead) - math.lgamma(len(gaps) + 4)
    density = (
        (1 - _RUN_SHARE) / math.log(_WIDEST_CLUMP_GAP) / (1 + within / tight / _WIDEST_CLUMP_GAP)
    )
    apart = (loose.sum() + lead) / (len(loose) + bool(lead)) / (within / tight)
    log_weight -= 3 * math.log1p(_CLUMPS_APART / apart)
    log_weight -= (len(loose) + 1) * math.log1p((within / (len(loose) + 1) / _CLUMP_WIDTH) ** 2)
    spread = math.log(density) + log_even(tight, within)
    return log_weight + (math.log(_RUN_SHARE) if within == tight else spread), len(loose) + 1


def _thinning(gaps: Floats, lead: int) -> Iterator[tuple[float, float]]:
    """Yield the log weight of sampling that drifts along the series, and the draws it is worth.

    The newest numbers are often the least seen, so the stretches with one rate shorten towards the
    top. The log rate takes a random walk from each to the next, integrated by Laplace's method.
    """
    gaps = np.append(float(lead), gaps) if lead else gaps
    edges, length = [len(gaps)], _LAST_STRETCH
    while edges[-1] >= 2 * length:
        edges, length = [*edges, edges[-1] - length], min(2 * length, len(gaps) // 4 + length // 2)
    if len(edges) > 1:
        begins = [0, *edges[:0:-1]]
        counts, totals = np.diff([*begins, len(gaps)]), np.add.reduceat(gaps, begins)
        change, variance = (
            np.diff(np.log(totals / counts)),
            _DRIFT + 1 / counts[1:] + 1 / counts[:-1],
        )
        walk = -(change**2 / variance + np.log(2 * math.pi * variance)).sum() / 2
        log_weight = walk + sum(map(log_even, counts.tolist(), totals.tolist()))
        yield math.log(DRIFT_ODDS) + log_weight, gaps.sum() / totals[-1] * (counts[-1] - 1)
