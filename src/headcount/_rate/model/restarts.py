"""Serials that do not come from one rising counter.

A restart splits the rows by date into two rising runs, and a second counter splits them by serial.
Only the user can say which rows belong together, so these are refused and not averaged over.

Everything here takes rows sorted by time and then by position.
"""

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._rate.model.chains import chain_lengths

_MOST_ROWS, _MOST_SPLITS = 3000, 4
# A cut must put this many more rows in order, and the cuts must remove this share of the disorder.
_LEAST_GAIN, _LEAST_REMOVED = 2, 0.5
# Mistyped rows can form a run of their own, but not of this many rows and this share of all.
_FEWEST_IN_COUNTER, _LEAST_IN_COUNTER = 3, 0.2
# Sightings spread evenly over each item's life still have a rank correlation of a half.
_WEAKEST_RISE = 0.3


def find_restart(position: Ints, time: Floats) -> tuple[int, int] | None:
    """Return the rows just before and after the counter starts again, if it does."""
    rows = _thinned(position)
    position, time = position[rows], time[rows]
    cuts = _cut_into_runs(position)
    if not cuts or time[0] == time[cuts[0] - 1] or time[cuts[-1]] == time[-1]:
        return None
    return int(rows[cuts[0] - 1]), int(rows[cuts[0]])


def find_two_counters(position: Ints, time: Floats) -> tuple[int, int] | None:
    """Return the rows on either side of a hole in the serials, if both sides run at once."""
    rows = _thinned(position)
    rows = rows[np.argsort(position[rows], kind="stable")]
    cut = sum(_cut_into_runs(rows, 1))
    fewest = max(_FEWEST_IN_COUNTER, _LEAST_IN_COUNTER * rows.size)
    if min(cut, rows.size - cut) < fewest:
        return None
    # Across a jump or a restart, one side soon gives way to the other, however late the dates.
    starts, ends = np.transpose([np.quantile(time[s], [0.25, 0.75]) for s in np.split(rows, [cut])])
    return (int(rows[cut - 1]), int(rows[cut])) if starts.max() < ends.min() else None


def is_shuffled(position: Ints, time: Floats) -> bool:
    """Tell whether the serials rise with time hardly more than they would by chance."""
    ranks = [np.unique(each, return_inverse=True)[1] for each in (position, time)]
    rise = np.asarray(np.corrcoef(ranks))[0, 1] if all(each.any() for each in ranks) else 0
    return bool(rise < max(_WEAKEST_RISE, 2 / np.sqrt(position.size)))


def _thinned(position: Ints) -> Ints:
    return np.arange(0, position.size, -(-position.size // _MOST_ROWS))


def _cut_into_runs(values: Ints, splits: int = _MOST_SPLITS) -> list[int]:
    """Return where to cut a sequence, if the parts rise far better than the whole."""
    cuts, gain = _best_cuts(values, splits)
    parts = np.split(values, cuts)
    # Any cut removes some disorder, so the parts must also beat their own rows shuffled.
    before = min(_footrule(values), sum(part.size**2 / 3 for part in parts))
    # The fewer rows each cut puts in order, the more of the disorder it has to remove.
    allowed = (1 - _LEAST_REMOVED - len(cuts) / max(gain, 1)) * before
    return cuts if sum(map(_footrule, parts)) <= allowed else []


def _best_cuts(values: Ints, splits: int) -> tuple[list[int], int]:
    """Cut where the longest chains gain most, and each part again. Return the cuts and the gain."""
    ending, starting = chain_lengths(values)
    both = np.maximum.accumulate(ending)[:-1] + np.maximum.accumulate(starting[::-1])[-2::-1]
    if not splits or (gain := int(both.max(initial=0) - ending.max())) < _LEAST_GAIN:
        return [], 0
    cut = 1 + int(np.where(both == both.max(), values[:-1] - values[1:], -np.inf).argmax())
    # Late rows fall back too, but not through most of what came before.
    if np.sort(values[cut:])[(values.size - cut) // 10] >= np.quantile(values[:cut], 0.4):
        return [], 0
    (early, gain_early), (later, gain_later) = (
        _best_cuts(part, splits - 1) for part in np.split(values, [cut])
    )
    return [*early, cut, *(cut + each for each in later)], gain + gain_early + gain_later


def _footrule(values: Ints) -> int:
    """Return Spearman's measure of disorder: how far the values lie from their sorted places."""
    return int(np.abs(np.argsort(values, kind="stable") - np.arange(values.size)).sum())
