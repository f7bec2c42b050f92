"""Whether serials are spread over their numbering as a random sample would be."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from headcount._core.arrays import Floats
from headcount._serials.model.sample import Block, SerialArray

# With fewer serials, only absurd samples could fail the check.
_FEWEST = 6

# Uneven, as ever, means both decisive and large.
_UNEVEN_CHANCE = 0.01
_UNEVEN_DISTANCE = 0.1


class Randomness(NamedTuple):
    """A Kolmogorov-Smirnov test of the serials against an even spread within each block."""

    verdict: Literal["even", "uneven", "clumped", "too few"]
    distance: float
    """The most by which the share of serials below some point differs from its expectation."""
    p_value: float


def check_randomness(serials: SerialArray, blocks: Sequence[Block], step: int) -> Randomness:
    """Test the sorted distinct `serials` for an even spread within their `blocks`."""
    places = _places(serials, blocks, step)
    count = len(places)
    distance = 0.0
    if count:
        distance = float(np.abs(places - (np.arange(count) + 0.5) / count).max() + 0.5 / count)
    # Stephens' scaling makes the limiting distribution fit small samples, and the first term of
    # its series is an upper bound that is tight wherever the p-value is small.
    root = math.sqrt(max(count, 1))
    p_value = min(1.0, 2 * math.exp(-2 * ((root + 0.12 + 0.11 / root) * distance) ** 2))
    if any(block.draws < block.seen for block in blocks):
        return Randomness("clumped", distance, p_value)
    if len(serials) < _FEWEST:
        return Randomness("too few", distance, p_value)
    uneven = p_value < _UNEVEN_CHANCE and distance >= _UNEVEN_DISTANCE
    return Randomness("uneven" if uneven else "even", distance, p_value)


def _places(serials: SerialArray, blocks: Sequence[Block], step: int) -> Floats:
    """Place each serial between 0 and 1 in its block, leaving out those that define the ends."""
    places = []
    for block in blocks:
        low, high = np.searchsorted(serials, np.array([block.lowest, block.highest], serials.dtype))
        # With a known start, the range opens one step below it and the lowest serial is free too.
        margin = 0.0 if block.first is None else float(step)
        inside = (serials[low + (not margin) : high] - block.start).astype(np.float64)
        places.append((inside + margin) / (block.highest - block.start + margin))
    return np.sort(np.concatenate(places))
