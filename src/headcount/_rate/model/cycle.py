"""The weekly cycle: quiet nights and weekends, as a profile over the slots of a week."""

import numpy as np

from headcount._core.arrays import Floats

_SLOTS_A_DAY = 6
_SLOTS = 7 * _SLOTS_A_DAY
_FIRST_MONDAY = 4  # In days since 1970.

_DAY, _SLOT = np.divmod(np.arange(_SLOTS), _SLOTS_A_DAY)
_ANGLE = 2 * np.pi * _SLOT / _SLOTS_A_DAY

# The shapes that make up the log of a profile, each at the size that is usual for human activity.
PATTERNS = np.vstack(
    [
        0.5 * (_DAY >= 5),
        0.12 * (np.arange(7)[:, None] == _DAY),
        0.4 * np.array([np.sin(_ANGLE), np.cos(_ANGLE)]),
        0.15 * np.array([np.sin(2 * _ANGLE), np.cos(2 * _ANGLE)]),
    ]
)


def profiles(weights: Floats) -> Floats:
    """Return the relative rate in each slot, averaging 1, for each row of pattern weights."""
    rates = np.exp(weights @ PATTERNS)
    return np.asarray(rates / rates.mean(axis=-1, keepdims=True))


def busy_days(profile: Floats, times: Floats) -> Floats:
    """Integrate each row of `profile` between consecutive `times`."""
    slots, spent = np.divmod((times - _FIRST_MONDAY) * _SLOTS_A_DAY, 1)
    weeks, slot = np.divmod(slots.astype(np.int64), _SLOTS)
    through = np.cumsum(profile, axis=1)
    total = (weeks - weeks[0]) * through[:, -1:] + through[:, slot] - profile[:, slot] * (1 - spent)
    return np.asarray(np.maximum(np.diff(total), 0) / _SLOTS_A_DAY)


def tangent(weights: Floats, times: Floats) -> tuple[Floats, Floats]:
    """Linearise the log of the profile's mean between consecutive `times`, around `weights`.

    Returns the intercept for each gap, and its slope in each weight.
    """
    profile = profiles(weights)
    busy = busy_days(np.diag(profile), times).T
    total = busy.sum(axis=1)
    slope = (busy / total[:, None] - profile / _SLOTS) @ PATTERNS.T
    return np.log(total / np.diff(times)) - slope @ weights, slope
