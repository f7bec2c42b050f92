"""Signs that the serials do not come from one rising counter.

Everything here takes positions sorted by time and then by position.
"""

import numpy as np

from headcount._common.arrays import Floats, Ints

# Slips and late dates also make the serials fall. A restart has this many dates after it, and this
# share of all dates on either side.
_FEWEST_DATES, _LEAST_SHARE = 3, 0.02
# It undoes most of the count, and dwarfs the usual step from one date to the next.
_LEAST_FALL, _FALL_IN_STEPS = 0.5, 2
# The serials then rise in good order, and take at least this share of the old time to recover.
_ORDERLY, _LEAST_RECOVERY = 0.8, 0.25
_MOST_CANDIDATES = 50
# Sightings spread evenly over each item's life still have a rank correlation of a half.
_WEAKEST_RISE = 0.3


def find_restart(position: Ints, time: Floats) -> tuple[int, int] | None:
    """Return the rows just before and after the counter starts again, if it does."""
    rows = np.flatnonzero(np.diff(time, append=np.inf))
    highest, time = position[rows].astype(float), time[rows]
    margin = int(_LEAST_SHARE * rows.size)
    cuts = np.arange(max(2, margin), rows.size + 1 - max(_FEWEST_DATES, margin))
    if not cuts.size:
        return None
    # The lower of two dates before the cut, so that one mistyped serial is no summit.
    summit = np.minimum(highest[cuts - 1], highest[cuts - 2])
    fall = summit - highest[cuts]
    least = np.maximum(
        _LEAST_FALL * (summit - np.quantile(highest, _LEAST_SHARE)),
        _FALL_IN_STEPS * np.median(np.abs(np.diff(highest))),
    )
    largest = np.argsort(-fall * (fall > least))[:_MOST_CANDIDATES]
    for cut, level in sorted((cuts[i], summit[i]) for i in largest if fall[i] > least[i]):
        end = cut + np.argmax(np.append(highest[cut:], np.inf) >= level)
        climb = time[cut - 1] - time[np.argmax(highest >= highest[cut])]
        slow = end == rows.size or time[end] - time[cut] >= _LEAST_RECOVERY * climb
        if slow and end - cut >= _FEWEST_DATES and rise(highest[cut:end], time[cut:end]) > _ORDERLY:
            return int(rows[cut - 1]), int(rows[cut])
    return None


def rise(position: Floats | Ints, time: Floats) -> float:
    """Return the rank correlation of position with time, or 0 if either never changes."""
    ranks = [np.unique(each, return_inverse=True)[1] for each in (position, time)]
    return float(np.asarray(np.corrcoef(ranks))[0, 1]) if all(each.any() for each in ranks) else 0.0


def is_shuffled(position: Ints, time: Floats) -> bool:
    """Tell whether the serials rise with time hardly more than they would by chance."""
    return rise(position, time) < max(_WEAKEST_RISE, 2 / np.sqrt(position.size))
