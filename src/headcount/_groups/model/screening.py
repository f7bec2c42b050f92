"""What the groups' numberings share, and which groups give reason to doubt it.

The shares of groups with a wide gap, and with uneven gaps, come from Efron's two-groups model of
their p-values. The rarer a departure turns out to be, the more it takes to suspect a group of it.
"""

import math
from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Bools, Floats, Ints
from headcount._groups.model.spacings import GroupedSerials, Spacings
from headcount._groups.model.starts import SharedFirst, Starts, choose_starts, learn_starts
from headcount._serials.api.serials import Serials
from headcount._serials.model.doubt import gap_doubts
from headcount._serials.model.sample import First, Sample
from headcount._serials.model.step import PROPOSERS, STEP_DOUBT, propose_steps, weigh_steps

_SURE_STEP = math.log(50)
"""The log odds from which a step is taken for all groups, not left to each one's own average."""
_USUAL_SHARE = 0.15
"""The share of series with wide or with uneven gaps, which a single estimate takes for granted."""
_BLOCK = 16_384
"""The tests are twice as fast while their intermediate arrays stay in the cache."""


class Stated(NamedTuple):
    """The arguments of `Serials` that apply to every group."""

    replace: bool
    first: First
    step: int | None
    gaps: bool | None
    detect: bool

    def serials(self, sample: Sample) -> Serials:
        """Return `sample` as evidence."""
        return Serials(sample, **self._asdict())


class SharedNumbering(NamedTuple):
    """What the groups' numberings have in common. It is ``groups.numbering``."""

    first: SharedFirst
    """The commonest start. With a step, each group takes the first number from there on that is
    in step with its own serials."""
    step: int
    starts: dict[SharedFirst, float]
    """The chance of each start."""
    wide: float = 1.0
    uneven: float = 1.0
    """How many times as common as usual wide gaps and uneven gaps are."""


def screen(groups: GroupedSerials, stated: Stated) -> tuple[SharedNumbering, Starts, Bools]:
    """Learn what the groups share, give each its start, and mark those that raise doubt."""
    step, unsettled = _shared_step(groups, stated)
    spacings = groups.spacings
    seen, lowest = spacings.seen, spacings.lowest
    chances: dict[SharedFirst, float] = {1 if stated.first is None else stated.first: 1.0}
    if stated.detect and stated.first is None and seen.any():
        chances = learn_starts(spacings if seen.all() else spacings.take(seen > 0), step)
    starts = choose_starts(spacings, chances, step if stated.first is None else 1)
    lead = np.where(starts.unknown, 0, lowest - starts.origin)
    suspect = starts.doubtful | (lead < 0) | (seen > 1) & bool(stated.gaps)
    if step > 1:
        suspect |= (spacings.divisor % step != 0) | (lead % step != 0)
    if unsettled:
        divisor = spacings.divisor
        suspect |= np.any([divisor % each == 0 for each in unsettled], axis=0) & (seen > 1)
    factors = []
    for doubts in (
        _gap_doubts(spacings, (lead / step + 1) * ~starts.unknown, step) if stated.detect else ()
    ):
        factors.append(_learn_factor(doubts[seen > 2]))
        suspect |= doubts > 1 / factors[-1]
    first = max(chances, key=chances.__getitem__)
    return SharedNumbering(first, step, chances, *factors), starts, suspect


def _shared_step(groups: GroupedSerials, stated: Stated) -> tuple[int, list[int]]:
    """Return the step of all groups, and the steps that only their own serials can settle."""
    several = np.flatnonzero(groups.spacings.seen > 1)
    if stated.step or not (stated.detect and several.size):
        return stated.step or 1, []
    checked: set[int] = set()
    while True:
        head = _divisors(groups.spacings.take(several[:PROPOSERS]), stated.first)
        if not (proposals := propose_steps(np.resize(head, PROPOSERS).tolist())):
            return 1, []
        spacings = groups.spacings.take(several)
        gaps, lowest = spacings.seen - 1, spacings.lowest
        divisor = _divisors(spacings, stated.first)
        fits = {step: int(gaps[divisor % step == 0].sum()) for step in proposals}
        odds = weigh_steps(fits, int(gaps.sum()), int(np.gcd.reduce(lowest[:PROPOSERS])))
        odds = {step: log for step, log in odds.items() if log > math.log(STEP_DOUBT)}
        best = max(odds, key=odds.__getitem__, default=1)
        if best in checked or best == 1:
            return (best, []) if odds.get(best, 0) > _SURE_STEP else (1, list(odds))
        # The summaries' divisors only suggest a step, so it is checked against every gap.
        fitting = int(gaps.sum()) - groups.check_step(best)
        if weigh_steps({best: fitting}, int(gaps.sum()), int(lowest[0])).get(best, 0) > _SURE_STEP:
            return best, []
        checked.add(best)


def _divisors(groups: Spacings, first: First) -> Ints:
    """Return what each group's step must divide, with the gap below it if `first` is stated."""
    if isinstance(first, int):
        return np.gcd(groups.divisor, groups.lowest - first)
    return groups.divisor


def _gap_doubts(groups: Spacings, lead: Floats, step: int) -> Floats:
    """Return each group's doubt for a wide gap, and for uneven gaps. A lone serial raises none."""
    found = np.zeros((2, len(lead)))
    for start in range(0, len(lead), _BLOCK):
        block = slice(start, start + _BLOCK)
        seen, lowest, highest, _, widest, log_gaps = groups.take(block)
        gaps = (seen - 1).astype(np.float64)
        span, log_gaps = (highest - lowest) / step, log_gaps - gaps * math.log(step)
        with np.errstate(all="ignore"):
            found[:, block] = gap_doubts(gaps, span, widest / step, log_gaps, lead[block].clip(0))
    return np.fmax(found, 0, out=found)


def _learn_factor(doubts: Floats) -> float:
    """Return how many times as common as usual a departure is, from the groups' `doubts` of it.

    Without the departure, P(doubt > t) is about 0.04 / t. With it, that is 0.6 / t^0.15.
    """
    octaves, counts = np.unique(np.log2(doubts[doubts > 1]).clip(0, 80) // 1, return_counts=True)
    ratios = np.append(0.4, 2.25 * 2 ** (0.85 * (octaves + 0.5)))
    counts = np.append(len(doubts) - counts.sum(), counts)
    share = 1 / (1 + np.exp(np.linspace(-5, 20, 200)))
    # The prior is Beta(1/2, 3), whose mean is near the usual share, on this grid of log odds.
    logs = np.log1p(np.outer(share, ratios - 1)) @ counts + np.log(share) / 2 + 3 * np.log1p(-share)
    return float(np.average(share, weights=np.exp(logs - logs.max()))) / _USUAL_SHARE
