"""The start and the step of many groups, decided from all of them together."""

import math
from statistics import NormalDist
from typing import Literal, NamedTuple

import numpy as np

from headcount._core.arrays import Bools, Floats, Ints
from headcount._serials.model.numbering.clumps import roominess
from headcount._serials.model.numbering.criteria import DECISIVE
from headcount._serials.model.numbering.detect import detect_layout
from headcount._serials.model.numbering.layout import First, SerialArray
from headcount._serials.model.numbering.spacing import FEWEST_GAPS, Spacings, is_irregular
from headcount._serials.model.numbering.start import (
    MOST_ROUND_ODDS,
    chance_of_start,
    first_on_step,
    round_first,
    round_unit,
)
from headcount._serials.model.numbering.step import PROPOSERS, choose_step, propose_steps

# A group's surprise at a start is -log of its chance, which averages 1 if the start is right. It is
# capped so that a few odd groups cannot speak for the rest, and must average well over 1 to count.
_MOST_SURPRISE = 12
_LARGE_SURPRISE = 1.3
# A start within this many of its group's spans from 1 is neither early nor clearly late.
_NEAR_SPANS = 10

# Below this chance a start is in doubt, and a rounder one could displace it.
_DOUBTFUL = DECISIVE.chance * MOST_ROUND_ODDS

_POWERS_OF_TEN = 10 ** np.arange(19)

SharedFirst = First | Literal["power of ten"]
"""With "power of ten", each group starts at 101, or 1001, or 10001..., by its count of digits."""


class SharedNumbering(NamedTuple):
    """The start and the step that all groups share."""

    first: SharedFirst
    """Unless it was stated, each group starts at the first number from here on that is in step
    with its own serials."""
    step: int
    first_stated: bool
    detect: bool
    groups: int
    mixed_gap: float | None = None
    """The typical gap between serials, if some groups start at 1 and the rest far from it."""

    @property
    def open_ends(self) -> int:
        """At how many ends of a group there may be further numbers."""
        return 2 if self.first == "unknown" else 1

    def first_of(self, serials: SerialArray) -> First:
        """Return the first number of the group with these sorted distinct `serials`."""
        if self.first == "unknown":
            lowest = int(serials[0])
            if self._start_early(np.array([len(serials)]), serials[:1], serials[-1:])[0]:
                return first_on_step(min(lowest, 1), lowest, self.step)
            return self.first
        if self.first_stated or not self.detect:
            return int(np.max(self._starts(serials[:1])))
        if isinstance(self.first, int) and self.step == 1 and self._all_fit(serials, self.first):
            return self.first
        block = detect_layout(serials, "unknown", self.step, DECISIVE).blocks[0]
        if self._start_apart(*np.array([[block.draws], [block.lowest], [block.highest]]))[0]:
            return "unknown"
        first = int(np.max(self._starts(np.array([block.lowest]))))
        if serials[0] >= first:
            return first
        return 0 if block.lowest == 0 else "unknown"

    def covered(self, spacings: Spacings) -> Ints:
        """Count the numbers known to have been issued in each group that is not suspect."""
        return (spacings.highest - self._starts(spacings.lowest)) // self.step + 1

    def suspect(self, spacings: Spacings) -> Bools:
        """Mark the groups that cannot be estimated from their summaries alone."""
        seen, lowest, highest, divisor, widest, log_gaps = spacings
        lead = lowest - self._starts(lowest)
        misfit: Bools = lead < 0
        if self.step > 1:
            misfit |= (divisor % self.step != 0) | (lead % self.step != 0)
        if not self.detect:
            return misfit
        gaps = (seen - 1).astype(np.float64)
        # Lone serials and misfits have no meaningful shape, and their results are not used.
        with np.errstate(all="ignore"):
            irregular: Bools = is_irregular(
                gaps,
                (highest - lowest) / self.step,
                widest / self.step,
                log_gaps - gaps * math.log(self.step),
                lead / self.step + (self.first != "unknown"),
                DECISIVE,
            )
        odd_start = self._start_early if self.first == "unknown" else self._start_apart
        return misfit | irregular | odd_start(seen, lowest, highest)

    def _starts(self, lowest: Ints) -> Ints | int:
        """Return each group's origin, moved into step with its serials unless it was stated."""
        origins = _origins(self.first, lowest)
        if self.first_stated or self.step == 1:
            return origins
        return first_on_step(origins, lowest, self.step)

    def _all_fit(self, serials: SerialArray, first: int) -> bool:
        """Tell, without looking for blocks, that none among the `serials` could start apart."""
        if len(serials) <= FEWEST_GAPS or serials[0] < first:
            return bool(serials[0] >= first)
        shortest = int((serials[FEWEST_GAPS:] - serials[:-FEWEST_GAPS]).min())
        lead = int(serials[-1 - FEWEST_GAPS]) - first
        chance: float = chance_of_start(len(serials) - 1, shortest, lead)
        return chance > DECISIVE.chance / self.groups

    def _start_early(self, seen: Ints, lowest: Ints, highest: Ints) -> Bools:
        """Mark the groups that plainly start at 1, though the others' starts are unknown.

        An unknown start lies about one gap below the lowest serial, so the two readings are close.
        """
        if self.mixed_gap is None:
            return np.zeros(len(seen), dtype=bool)
        gap = np.where(seen > 1, (highest - lowest) / np.maximum(seen - 1, 1), self.mixed_gap)
        return np.less_equal(lowest, np.where(seen > 2, 2 * gap, gap))

    def _start_apart(self, seen: Ints, lowest: Ints, highest: Ints) -> Bools:
        """Mark the groups that refute the others' start, even allowing for how many were tried."""
        if self.first == "unknown" or self.first_stated:
            return np.zeros(len(seen), dtype=bool)
        span, lead = highest - lowest, lowest - _origins(self.first, lowest)
        apart = _surprise(seen, span, lead) > math.log(self.groups / DECISIVE.chance)
        apart[apart] = (seen[apart] > FEWEST_GAPS) & _are_roomy(seen[apart], span[apart], self.step)
        return apart


def read_shared_numbering(
    spacings: Spacings, first: First | None = None, step: int | None = None, *, detect: bool = True
) -> SharedNumbering:
    """Decide whichever of `first` and `step` is not stated, from the summaries of all groups."""
    several = spacings.take(spacings.seen > 1)
    informed = detect and len(several.seen) > 0
    if step is None:
        step = _shared_step(several, first) if informed else 1
    groups = max(len(spacings.seen), 1)
    if first is not None:
        return SharedNumbering(first, step, True, detect, groups)
    # A rare 0 is its own group's affair: a series that starts there shows it as often as a 1.
    zeros, ones = (np.count_nonzero(spacings.lowest == number) for number in (0, 1))
    usual = 0 if detect and 4 * zeros > ones else 1
    found = _shared_first(several, usual, int(spacings.lowest.min()), step) if informed else usual
    shared = SharedNumbering(found, step, False, detect, groups)
    return _allow_early_starts(shared, several) if found == "unknown" else shared


def _allow_early_starts(shared: SharedNumbering, groups: Spacings) -> SharedNumbering:
    """Let groups start at 1, unless those that could are just the lowest of scattered starts."""
    span = groups.highest - groups.lowest
    mixed = shared._replace(mixed_gap=float(np.median(span / (groups.seen - 1))))
    early = mixed._start_early(groups.seen, groups.lowest, groups.highest)
    between = ~early & (groups.lowest / _NEAR_SPANS <= span)
    return mixed if np.count_nonzero(early) >= 2 * np.count_nonzero(between) else shared


def _shared_step(groups: Spacings, first: First | None) -> int:
    gaps, divisor = groups.seen - 1, groups.divisor
    if isinstance(first, int):
        divisor = np.gcd(divisor, groups.lowest - first)
    proposals = propose_steps(np.resize(divisor[:PROPOSERS], PROPOSERS).tolist())
    fits = {step: int(gaps[divisor % step == 0].sum()) for step in proposals}
    return choose_step(fits, int(gaps.sum()), DECISIVE)


def _shared_first(groups: Spacings, usual: int, lowest: int, step: int) -> SharedFirst:
    """Return the `usual` first number, or else the most definite start that the groups allow."""
    chance = _chance_of_first(groups, usual, step)
    if chance >= _DOUBTFUL:
        return usual
    spacing = np.median((groups.highest - groups.lowest) / (groups.seen - 1)) / len(groups.seen)
    unit, odds = round_unit((lowest, max(float(spacing), step)))
    if chance >= DECISIVE.chance * odds:
        return usual
    if unit and _chance_of_first(groups, first := round_first(lowest, unit), step) >= _DOUBTFUL:
        return first
    return "power of ten" if _start_at_powers(groups, step) else "unknown"


def _start_at_powers(groups: Spacings, step: int) -> bool:
    """Tell whether the groups start at powers of ten, rather than anywhere between two.

    As in `round_unit`, the odds are a ratio of densities of the lowest serials. Arbitrary starts
    are even on a log scale.
    """
    span = groups.highest - groups.lowest
    lead = groups.lowest - _origins("power of ten", groups.lowest)
    log_density = np.log((groups.seen - 1) / span) - groups.seen * np.log1p(lead / span)
    log_odds = float((log_density + np.log((groups.lowest + 1.0) * math.log(10))).sum())
    return (
        log_odds > -math.log(DECISIVE.chance)
        and _chance_of_first(groups, "power of ten", step) >= _DOUBTFUL
    )


def _origins(first: SharedFirst, lowest: Ints) -> Ints | int:
    """Return the number from which each group counts: its `lowest` serial, if that is unknown."""
    if isinstance(first, int):
        return first
    if first == "unknown":
        return lowest
    power = _POWERS_OF_TEN[np.searchsorted(_POWERS_OF_TEN[1:], lowest, side="right")]
    return np.minimum(np.where(power > 1, power + 1, 1), lowest)


def _chance_of_first(groups: Spacings, first: SharedFirst, step: int) -> float:
    """Return how often groups that start at `first` seem to start so much later, or 1 if little."""
    span = groups.highest - groups.lowest
    surprise = np.minimum(
        _surprise(groups.seen, span, groups.lowest - _origins(first, groups.lowest)), _MOST_SURPRISE
    )
    # A few neighbouring serials were bought together. Only if most groups look so are they series.
    roomy = _are_roomy(groups.seen, span, step)
    if 2 * np.count_nonzero(roomy) >= len(roomy):
        surprise = surprise[roomy]
    count, total = len(surprise), float(surprise.sum())
    if count > 2:
        count, total = (
            count - 1,
            total - float(surprise.max()),
        )  # One group never outvotes the rest.
    if total < _LARGE_SURPRISE * count:
        return 1
    # The cube root of a mean of exponentials is nearly normal (Wilson and Hilferty).
    variance = 1 / (9 * count)
    return 1 - NormalDist(1 - variance, math.sqrt(variance)).cdf(math.cbrt(total / count))


def _surprise(seen: Ints, span: Ints, lead: Ints) -> Floats:
    """Return -log of the chance of each group's `lead`, or 0 where that is too short to matter."""
    gaps, length, unseen = (column.astype(np.float64) for column in (seen - 1, span, lead))
    with np.errstate(all="ignore"):
        surprise = -np.log(chance_of_start(gaps, length, unseen))
    return np.where(unseen > DECISIVE.share * (unseen + length), surprise, 0.0)


def _are_roomy(seen: Ints, span: Ints, step: int) -> Bools:
    return roominess(seen.astype(np.float64), span / step) >= DECISIVE.roominess
