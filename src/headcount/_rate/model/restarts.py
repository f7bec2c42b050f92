"""Signs that the serials do not come from one rising counter.

Everything here takes positions sorted by time and then by position.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from headcount._core.arrays import Floats, Ints

# Slips and late dates also make the serials fall. A restart undoes this share of the count so far,
# and this share of the whole range.
_LEAST_FALL, _LEAST_OF_RANGE = 0.5, 0.1
# The range leaves out this share of the serials at either end, which may be slips.
_STRAY_SHARE = 0.02
# After a restart, the serials' rank correlation with time is this many standard errors above zero.
_CLEAR_RISE = 2
# Sightings spread evenly over each item's life still have a rank correlation of a half.
_WEAKEST_RISE = 0.3
# Two counters leave a hole of this share of the range, and this many usual gaps, between them.
_HOLE_SHARE, _HOLE_IN_GAPS = 0.25, 10
# Slips lie far away too, but not this many of them, and this share of the rows.
_FEWEST_IN_COUNTER, _LEAST_IN_COUNTER = 3, 0.2


def find_two_counters(position: Ints, time: Floats) -> tuple[int, int] | None:
    """Return the rows on either side of a hole in the serials, if both sides run at once."""
    rising = np.argsort(position)
    fewest = max(_FEWEST_IN_COUNTER, int(_LEAST_IN_COUNTER * position.size))
    if position.size < 2 * fewest:
        return None
    gaps = np.diff(position[rising]).astype(float)
    inner = gaps[fewest - 1 : position.size - fewest]
    cut = fewest + int(inner.argmax())
    if inner.max() <= max(_HOLE_SHARE * inner.sum(), _HOLE_IN_GAPS * np.median(gaps)):
        return None
    # Across a jump or a restart, one side soon gives way to the other, however late the dates.
    starts, ends = np.transpose(
        [np.quantile(side, [0.25, 0.75]) for side in np.split(time[rising], [cut])]
    )
    together = starts.max() < ends.min()
    return (int(rising[cut - 1]), int(rising[cut])) if together else None


def find_restart(position: Ints, time: Floats) -> tuple[int, int] | None:
    """Return the rows just before and after the counter starts again, if it does."""
    rows = np.flatnonzero(np.diff(time, append=np.inf))
    highest = position[rows].astype(float)
    if cut := _between_clean_runs(highest):
        return int(rows[cut - 1]), int(rows[cut])
    return _amid_disorder(position.astype(float), time)


def _least_fall(summit: Floats, position: Floats) -> Floats:
    bottom, top = np.quantile(position, [_STRAY_SHARE, 1 - _STRAY_SHARE], method="nearest")
    return np.asarray(np.maximum(_LEAST_FALL * (summit - bottom), _LEAST_OF_RANGE * (top - bottom)))


def _between_clean_runs(highest: Floats) -> int | None:
    """Find the first fall, if every fall is deep and more than one slip could explain."""
    cuts = np.flatnonzero(np.diff(highest) < 0) + 1
    if not cuts.size or cuts[0] < 2 or cuts[-1] > highest.size - 2:
        return None
    before, summit, landing, after = (highest[cuts + offset] for offset in range(-2, 2))
    deep = summit - landing > _least_fall(summit, highest)
    return int(cuts[0]) if (deep & (landing < before) & (after < summit)).all() else None


def _amid_disorder(position: Floats, time: Floats) -> tuple[int, int] | None:
    """Find a deep fall in the running median, from which the serials clearly rise again.

    Stragglers can pull the median down too, but they come in no particular order.
    """
    # The median is of three rows, or of more in a long column, so that strays cannot move it.
    half = max(1, int(np.sqrt(position.size) / 3))
    if position.size <= 2 * half:
        return None
    windows = sliding_window_view(position, 2 * half + 1)[::half]
    level = np.median(windows, axis=1)
    summit = np.maximum.accumulate(level)
    trough = int(np.argmax(summit - level))
    if summit[trough] - level[trough] <= _least_fall(summit[trough], position):
        return None
    # The climb ends where it regains the summit, or else at its own highest.
    end = trough + int(np.argmax(np.minimum(level[trough:], summit[trough])))
    start = trough * half + int(np.argmin(windows[trough]))
    run = slice(start, (end + 2) * half + 1)
    if _rise(position[run], time[run]) * np.sqrt(run.stop - start) < _CLEAR_RISE:
        return None
    return int(np.argmax(position == summit[trough])), start


def _rise(position: Floats | Ints, time: Floats) -> float:
    """Return the rank correlation of position with time, or 0 if either never changes."""
    ranks = [np.unique(each, return_inverse=True)[1] for each in (position, time)]
    return float(np.asarray(np.corrcoef(ranks))[0, 1]) if all(each.any() for each in ranks) else 0.0


def is_shuffled(position: Ints, time: Floats) -> bool:
    """Tell whether the serials rise with time hardly more than they would by chance."""
    return _rise(position, time) < max(_WEAKEST_RISE, 2 / np.sqrt(position.size))
