"""Signs that the serials do not come from one rising counter.

Everything here takes positions sorted by time and then by position.
"""

import numpy as np

from headcount._common.arrays import Floats, Ints

# Slips and late dates also make the serials fall. A restart undoes this share of the count so far,
# and this share of the whole range.
_LEAST_FALL, _LEAST_OF_RANGE = 0.5, 0.1
# Where the serials fall for other reasons too, it must also dwarf the usual step between dates,
_FALL_IN_STEPS = 2
# have this many dates after it, and this share of all the dates on either side.
_FEWEST_DATES, _LEAST_SHARE = 3, 0.02
# The serials must then rise in good order, and need this share of the old time to recover.
_ORDERLY, _LEAST_RECOVERY = 0.8, 0.25
_MOST_CANDIDATES = 50
# Sightings spread evenly over each item's life still have a rank correlation of a half.
_WEAKEST_RISE = 0.3


def find_restart(position: Ints, time: Floats) -> tuple[int, int] | None:
    """Return the rows just before and after the counter starts again, if it does."""
    rows = np.flatnonzero(np.diff(time, append=np.inf))
    highest = position[rows].astype(float)
    cut = _between_clean_runs(highest) or _amid_disorder(highest, time[rows])
    return (int(rows[cut - 1]), int(rows[cut])) if cut else None


def _least_fall(summit: Floats, highest: Floats) -> Floats:
    bottom, top = np.quantile(highest, [_LEAST_SHARE, 1 - _LEAST_SHARE], method="nearest")
    return np.asarray(np.maximum(_LEAST_FALL * (summit - bottom), _LEAST_OF_RANGE * (top - bottom)))


def _between_clean_runs(highest: Floats) -> int | None:
    """Find the first fall, if every fall is deep and more than one slip could explain."""
    cuts = np.flatnonzero(np.diff(highest) < 0) + 1
    if not cuts.size or cuts[0] < 2 or cuts[-1] > highest.size - 2:
        return None
    before, summit, landing, after = (highest[cuts + offset] for offset in range(-2, 2))
    deep = summit - landing > _least_fall(summit, highest)
    return int(cuts[0]) if (deep & (landing < before) & (after < summit)).all() else None


def _amid_disorder(highest: Floats, time: Floats) -> int | None:
    """Find a deep fall from which the serials climb back slowly and in order."""
    margin = int(_LEAST_SHARE * highest.size)
    cuts = np.arange(max(2, margin), highest.size + 1 - max(_FEWEST_DATES, margin))
    if not cuts.size:
        return None
    # A level counts as reached when two dates in a row are at it, so that one stray is no summit.
    reached = np.minimum(highest[:-1], highest[1:])
    summit = reached[cuts - 2]
    fall = summit - highest[cuts]
    usual_step = np.median(np.abs(np.diff(highest)))
    deep = np.flatnonzero(
        fall > np.maximum(_least_fall(summit, highest), _FALL_IN_STEPS * usual_step)
    )
    for cut in cuts[deep[np.argsort(-fall[deep])[:_MOST_CANDIDATES]]]:
        back = np.flatnonzero(reached[cut:] >= reached[cut - 2])
        run = slice(cut, cut + back[0] if back.size else None)
        climb = time[cut - 1] - time[np.argmax(highest >= highest[cut])]
        slow = not back.size or time[run.stop] - time[cut] >= _LEAST_RECOVERY * climb
        if slow and time[run].size >= _FEWEST_DATES and _rise(highest[run], time[run]) > _ORDERLY:
            return int(cut)
    return None


def _rise(position: Floats | Ints, time: Floats) -> float:
    """Return the rank correlation of position with time, or 0 if either never changes."""
    ranks = [np.unique(each, return_inverse=True)[1] for each in (position, time)]
    return float(np.asarray(np.corrcoef(ranks))[0, 1]) if all(each.any() for each in ranks) else 0.0


def is_shuffled(position: Ints, time: Floats) -> bool:
    """Tell whether the serials rise with time hardly more than they would by chance."""
    return _rise(position, time) < max(_WEAKEST_RISE, 2 / np.sqrt(position.size))
