"""The separate peaks of a distribution of counts."""

import itertools
from typing import NamedTuple

import numpy as np

from headcount._distributions.discrete import DiscreteDistribution

_SLICES = 80
_DEEP_VALLEY = 2.5
"""Two peaks are separate if the density falls by this factor between them."""
_LEAST_SLICES = 4


class Peak(NamedTuple):
    """The median of a peak, and the probability that lies under it."""

    median: float
    probability: float


def peaks(distribution: DiscreteDistribution) -> list[Peak]:
    """Return the peaks that hold at least 5% each, from low to high.

    The density is that of log N, on slices of equal probability, so that a broad peak among large
    counts weighs as much as a narrow one among small counts.
    """
    levels = (np.arange(_SLICES) + 0.5) / _SLICES
    counts = np.maximum(np.asarray(distribution.ppf(levels), dtype=float), 1.0)
    # The thinner the density, the wider its slice. A whole number is itself one unit wide.
    widths = np.log1p((np.diff(counts) + 1) / counts[:-1])
    cuts = [0, _SLICES]
    for at in np.argsort(-widths, kind="stable").tolist():
        start, stop = max(cut for cut in cuts if cut <= at), min(cut for cut in cuts if cut > at)
        sides = widths[start:at], widths[at + 1 : stop - 1]
        if all(
            side.size + 1 >= _LEAST_SLICES and _DEEP_VALLEY * side.min() < widths[at]
            for side in sides
        ):
            cuts.append(at + 1)
    cuts.sort()
    return [
        Peak(distribution.ppf((start + stop) / 2 / _SLICES), (stop - start) / _SLICES)
        for start, stop in itertools.pairwise(cuts)
    ]
