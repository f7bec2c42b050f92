"""How late each late date is, judged by how far its row lies behind the pace of its neighbours."""

import numpy as np

from headcount._common.arrays import Floats
from headcount._inference.rate.anchors import Anchors
from headcount._inference.rate.clock import Clock

# However prompt a row looks, it keeps this share of the lag that was expected of it.
_LEAST_SHARE = 0.05


def likely_lags(anchors: Anchors, clock: Clock) -> Floats:
    """Return the mean lag of each anchor, given the clock.

    Each gap should last as long as the clock needs to issue its count. What it lasts beyond that is
    a difference of two lags plus noise, so the best linear estimate solves a tridiagonal system.
    """
    from scipy.linalg import solveh_banded

    time, count = anchors.time, np.diff(anchors.position)
    needed = count / clock.typical_rate((time[1:] + time[:-1]) / 2)
    weight = 1 / (needed * (clock.burst.mean() + needed / count))
    pull = np.pad(weight * (np.diff(time) - needed), 1)
    weight = np.pad(weight, 1)
    diagonal = 1 / anchors.lag**2 + weight[:-1] + weight[1:]
    excess = solveh_banded(np.array([-weight[:-1], diagonal]), -np.diff(pull))
    return np.asarray(np.maximum(anchors.lag + excess, _LEAST_SHARE * anchors.lag))
