"""Draws from a Gaussian random walk that is seen with noise."""

import numpy as np

from headcount._core.arrays import Floats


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
