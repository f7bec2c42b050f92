"""What serials out of order mean: a slip of the hand, or dates that are later than the issue.

Everything here takes distinct positions, sorted by time and then by position.
"""

from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Bools, Floats, Ints
from headcount._rate.model.anchors import behind_neighbours
from headcount._rate.model.chains import chain_levels

# Slips are rare. If at least two rows, and more than this share, are behind, the dates are late.
_SLIP_SHARE = 0.03
# A lone row out of order is no slip if it misses by less than these multiples of the scatter.
_MOST_AHEAD, _MOST_BEHIND = 6, 12
# A prompt row overtakes a few late ones. This quantile of that lead measures its usual size.
_USUAL_LEAD_QUANTILE = 0.9
# A slip in the first or last row breaks no order. It shows as a gap that is this much the largest,
_END_GAP_FACTOR = 1.5
# and whose rate is off by this many times the usual change between gaps, within these factors.
_END_SURPRISE, _END_RATE_FACTORS = 6, (2.5, 8)
_FEWEST_TO_JUDGE_ENDS = 4


class Order(NamedTuple):
    """Which rows pin the counter, and which are slips. The rest were dated late."""

    kept: Ints
    slips: Ints
    late: bool


def sort_out(position: Ints, time: Floats, late: bool | None) -> Order:
    """Keep the rows that nothing overtakes, once slips are set aside."""
    chain = _main_chain(position, time)
    rows = np.arange(position.size)
    # How many rows of the chain each row overtakes. It is negative for a row that is overtaken.
    lead = np.searchsorted(position[chain], position) - np.searchsorted(chain, rows)
    if late is None:
        behind = np.count_nonzero(lead < 0)
        several = bool(behind >= max(2, _SLIP_SHARE * rows.size))
        late = several or _all_scatter(position, time, chain)
    usual = np.quantile(np.maximum(lead, 0), _USUAL_LEAD_QUANTILE, method="lower")
    # The greatest of n exponential leads is about log n times the usual one.
    ahead = lead > (1 + usual) * np.log(rows.size)
    # A date that is too early for one row is too early for any other that it puts ahead.
    ahead |= np.isin(time, time[ahead]) & (lead > 0)
    credible = rows[~ahead] if late else chain
    kept = credible[position[credible] == np.maximum.accumulate(position[credible])]
    return Order(kept, np.setdiff1d(rows, credible, assume_unique=True), late)


def _all_scatter(position: Ints, time: Floats, chain: Ints) -> bool:
    """Tell whether the rows off the chain miss it by little more than its own rows scatter.

    A slip stands alone, but a lag that is long enough to break the order shows in other rows too.
    """
    strays = np.delete(np.arange(time.size), chain)
    if chain.size < 3 or strays.size < _SLIP_SHARE * time.size:
        return False
    at, when = position[chain].astype(float), time[chain]
    scatter = np.abs(behind_neighbours(position[chain], when)[1:-1]).mean()
    pace = (when[-1] - when[0]) / (at[-1] - at[0])
    excess = time - pace * position
    behind = excess[strays] - np.interp(position[strays], at, excess[chain])
    return bool(np.all((behind > -_MOST_AHEAD * scatter) & (behind < _MOST_BEHIND * scatter)))


def _main_chain(position: Ints, time: Floats) -> Ints:
    """Return the most rows that are in order, preferring those nearest the curve of the rest."""
    if (np.diff(position) > 0).all():
        return np.arange(position.size)
    level = chain_levels(position)
    rows = np.flatnonzero(level >= 0)
    certain = rows[np.bincount(level[rows])[level[rows]] == 1]
    guide = certain if certain.size else rows
    # Taking the trend out first lets the guide reach beyond its own ends.
    excess = position - time * np.ptp(position[guide]) / (np.ptp(time[guide]) or np.inf)
    miss = np.abs(excess[rows] - np.interp(time[rows], time[guide], excess[guide]))
    rows = rows[np.lexsort((miss, level[rows]))]
    return np.sort(rows[np.unique(level[rows], return_index=True)[1]])


def wild_ends(position: Ints, time: Floats, resolution: float) -> Bools:
    """Mark the rows at either end of a rising sequence that are too far from the rest to trust."""
    wild = np.zeros(position.size, dtype=bool)
    counts, lengths = np.diff(position).astype(float), np.diff(time) + resolution
    for side in (slice(None), slice(None, None, -1)):
        # Slips of one kind can line up, so look a few gaps in, and drop all that lies outside.
        for outside in range(1, _most_wild(position.size) + 1):
            gaps = (each[side][outside - 1 :] for each in (counts, lengths))
            wild[side][:outside] |= _starts_wild(*gaps)
    return wild


def _most_wild(rows: int) -> int:
    return 0 if rows < _FEWEST_TO_JUDGE_ENDS else max(1, int(np.log10(rows) * 2) - 1)


def _starts_wild(counts: Floats, lengths: Floats) -> bool:
    """Tell whether the first gap is both far the largest and at odds with the rate after it."""
    # The far end may be wild too.
    inner = slice(1, -1 if counts.size > _FEWEST_TO_JUDGE_ENDS else None)
    if all(each[0] < _END_GAP_FACTOR * each[inner].max() for each in (counts, lengths)):
        return False
    log_rates = np.log(counts / lengths)
    nearby = slice(1, 1 + max(3, counts.size // 10))
    change = log_rates[0] - np.log(counts[nearby].sum() / lengths[nearby].sum())
    usual = np.median(np.abs(np.diff(log_rates[1:])))
    culprit = counts if change > 0 else lengths
    return bool(
        abs(change) > np.clip(_END_SURPRISE * usual, *np.log(_END_RATE_FACTORS))
        and culprit[0] >= _END_GAP_FACTOR * culprit[inner].max()
    )
