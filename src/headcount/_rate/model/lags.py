"""When numbers with late dates were issued, judged by the pace of their neighbours."""

import numpy as np

from headcount._core.arrays import Floats

# Bursts that are small beside the lags cannot be seen, so each gap is allowed this share of a
# lag's variance for them.
_HIDDEN_BURSTS = 0.15


def draw_issues(
    dated: Floats, lag: Floats, count: Floats, noise: Floats, rng: np.random.Generator
) -> Floats:
    """Draw the clock's reading as each anchor was issued, by anchor and draw.

    An anchor is `dated` later than that by an exponential with the mean `lag`. From one anchor to
    the next the clock advances by their `count`, with the variance `noise`. Taking each lag at its
    mean and variance makes that a Gaussian chain, which is filtered forwards and drawn backwards.
    """
    noise = noise + _HIDDEN_BURSTS * lag[1:] * lag[:-1]
    mean, variance = dated - lag, lag**2
    for row in range(1, len(mean)):
        foreseen, doubt = mean[row - 1] + count[row - 1], variance[row - 1] + noise[row - 1]
        gain = doubt / (doubt + variance[row])
        mean[row] = foreseen + gain * (mean[row] - foreseen)
        variance[row] *= gain

    issued = rng.standard_normal(mean.shape)
    issued[-1] = mean[-1] + np.sqrt(variance[-1]) * issued[-1]
    for row in reversed(range(len(count))):
        gain = variance[row] / (variance[row] + noise[row])
        likely = mean[row] + gain * (issued[row + 1] - count[row] - mean[row])
        issued[row] = likely + np.sqrt(gain * noise[row]) * issued[row]
    return np.minimum(issued, dated)
