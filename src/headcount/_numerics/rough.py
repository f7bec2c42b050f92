"""Guards for log weights that come from outside, whose rounding error is unknown."""

from collections.abc import Callable
from functools import partial

import numpy as np

from headcount._core.arrays import Floats
from headcount._core.errors import InputError

LogWeight = Callable[[Floats], Floats]
"""The logarithm of a weight, on a flat array of offsets from the start of its range."""

TOLERABLE_NOISE = 1e-3
_DIED_OUT = 100.0
_PROBE = np.arange(13)
_SPACING = 1e-5
_OCTAVES = np.exp2(np.arange(22, 1000, dtype=np.float64))
"""Where to look for the end of a function's accuracy. Plain summation can reach the first."""


def noise_level(log_weight: LogWeight, x: Floats, spacing: Floats) -> Floats:
    """Measure the rounding error near each x, on closely spaced integers.

    Eighth differences leave nothing of a smooth function, and magnify its noise a hundredfold.
    """
    nodes = x[:, None] + np.ceil(spacing)[:, None] * _PROBE
    values = log_weight(nodes.ravel()).reshape(nodes.shape)
    noise = np.abs(np.diff(values, 8)).max(axis=1) / 10
    return np.where(np.isneginf(values).any(axis=1), 0.0, noise)


def extrapolate_past_noise(log_weight: LogWeight, last: float, landmarks: Floats) -> LogWeight:
    """Continue a weight as a power law from where rounding error starts to swamp it.

    A difference of log-gammas is fine at 1e6, noise at 1e15 and exactly 0 from 1e17 on. Taken at
    its word, it would put all of the probability where it has no digits left. A jump at one of
    the `landmarks` is not taken for rounding error.
    """
    x = _OCTAVES[last > 2 * _OCTAVES]
    if x.size < 3:
        return log_weight
    with np.errstate(all="ignore"):
        values = log_weight(x)
        noise = noise_level(log_weight, x, x * _SPACING)
        before, after = np.searchsorted(np.sort(landmarks), [x, x * (1 + _SPACING * _PROBE.size)])
        noise[before < after] = 0.0
        accurate = noise <= TOLERABLE_NOISE + 1e-13 * np.abs(values)
        if accurate.all() or (end := int(accurate.argmin())) < 3:
            return log_weight
        slopes = np.diff(values[:end]) / np.log(2)
        curvatures = np.nan_to_num(np.abs(np.diff(slopes)) + noise[2:end], nan=np.inf)
    # The slope is best known where the curvature has died down and the noise has not yet grown.
    steadiest = max(end - 22, 0) + int(curvatures[-20:].argmin())
    slope, curvature = slopes[steadiest + 1], curvatures[steadiest]
    if curvature < 10 * TOLERABLE_NOISE:
        if abs(slope - round(slope)) < 10 * curvature:  # Whole powers decide which moments exist.
            slope = round(slope)
        return partial(_continued, log_weight, x[steadiest + 2], values[steadiest + 2], slope)
    log_masses = values[:end] + np.log(x[:end])
    if log_masses[-1] <= log_masses.max() - _DIED_OUT:
        return partial(_continued, log_weight, x[end - 1], -np.inf, 0.0)
    if np.isposinf(values[end:]).any():
        return log_weight  # It overflows because it grows, and the summation will say so.
    raise InputError(
        f"The function has lost its accuracy by N = {x[end]:.0e}, where it still matters. "
        "Give the prior an upper bound, or avoid differences of large numbers."
    )


def _continued(log_weight: LogWeight, end: float, value: float, slope: float, x: Floats) -> Floats:
    result = value + slope * np.log(np.maximum(x, end) / end)
    result[x <= end] = log_weight(x[x <= end])
    return result
