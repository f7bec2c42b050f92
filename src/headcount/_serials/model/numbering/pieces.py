"""Blocks and strays: the pieces into which very wide gaps cut a sample."""

import math
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._serials.model.numbering.clumps import independent_draws, roominess
from headcount._serials.model.numbering.criteria import Criteria
from headcount._serials.model.numbering.layout import SerialArray
from headcount._serials.model.numbering.spacing import FEWEST_GAPS
from headcount._serials.model.numbering.start import round_unit
from headcount._serials.model.numbering.step import log_choose

# The gap beside a block is this many times the widest within one, and more if little of the range
# is at stake. A sample that merely thins out, as second-hand listings do among recent serials, has
# gaps of every size and is left whole.
_APART = 3

# A piece is a block if it is about as dense as the largest piece, or holds a fair part of the
# sample. Typos are neither, even when several fall near each other.
_FEWEST_IN_BLOCK = 3
_SPARSER = 3
_FAIR_PART = 0.1
_FEWEST_IN_FAIR_PART = 5

# Strays are few and far between. Otherwise they are part of the sample, not exceptions to it.
_MOST_STRAYS = 1 / 3
_STRAYS_SPARSER = 10

# The bar for blocks stops rising at many pieces, and beyond the most it is not worth the search.
_MANY_PIECES = 10
_MOST_BLOCKS = 1000


def find_blocks(
    serials: SerialArray, origin: int | None, step: int, criteria: Criteria
) -> list[SerialArray]:
    """Split sorted distinct `serials` into blocks. A serial that is in none of them is a stray.

    The widest gaps are tried first, and each block is searched again, since a typo may dwarf the
    gaps between blocks. `origin` is the supposed first number, if there is one.
    """
    if len(serials) <= FEWEST_GAPS:
        return [serials]
    gaps = (np.diff(serials) / step).astype(np.float64)
    lead = math.inf if origin is None else (int(serials[0]) - origin) // step + 1
    for cut in _cuts(gaps, lead):
        if not (cut.is_clean(criteria) and cut.is_decisive(criteria)):
            continue
        pieces = [serials[low : high + 1] for low, high in cut.blocks]
        if _are_roomy(pieces, cut.strays, step, criteria):
            blocks = [part for each in pieces for part in find_blocks(each, origin, step, criteria)]
            # Many runs can pass for blocks when they are taken a few at a time.
            if len(blocks) == len(pieces) or _are_roomy(blocks, cut.strays, step, criteria):
                return blocks
            break
    return [serials]


@dataclass(frozen=True)
class _Cut:
    """A sample cut at every gap above some limit."""

    gaps: Floats
    blocks: list[tuple[int, int]]
    """The indices of each block's lowest and highest serial."""
    lead: float
    """The gap below the first block, if the start is known and the gap was not cut, or 0."""

    @cached_property
    def inner(self) -> Floats:
        return np.concatenate([self.gaps[low:high] for low, high in self.blocks])

    @cached_property
    def borders(self) -> Floats:
        beside = {index for low, high in self.blocks for index in (low - 1, high)}
        return self.gaps[sorted(beside - {-1, len(self.gaps)})]

    @cached_property
    def strays(self) -> int:
        return len(self.gaps) + 1 - sum(high - low + 1 for low, high in self.blocks)

    def is_clean(self, criteria: Criteria) -> bool:
        """Tell whether the blocks stand well apart, hold most serials and leave much unused."""
        if self.strays > _MOST_STRAYS * (len(self.gaps) + 1):
            return False
        inner = self.inner
        unused = self.gaps.sum() - inner.sum()
        share = unused / (self.gaps.sum() + self.lead)
        return bool(
            share >= criteria.share
            and self.borders.min() >= max(_APART, 1 / share) * inner.max()
            and unused >= _STRAYS_SPARSER * self.strays * inner.mean()
        )

    def is_decisive(self, criteria: Criteria) -> bool:
        """Tell whether a random sample would hardly ever have such borders.

        Of n + j exponential gaps, some j are each r times the sum of the other n, or more, with
        chance at most ``C(n + j, j) (1 + j r)^-n``. Gaps within a clump do not count towards n.
        """
        ordinary, total = independent_draws(self.inner, criteria) - 1, self.inner.sum()
        log_chance = self._log_chance(ordinary, total)
        if self.lead:  # It adds to the evidence if the series does start there, and not otherwise.
            log_chance = min(log_chance, self._log_chance(ordinary + 1, total + self.lead))
        return log_chance < math.log(criteria.chance)

    def _log_chance(self, ordinary: int, total: float) -> float:
        count, ratio = len(self.borders), self.borders.min() / total
        return log_choose(ordinary + count, count) - ordinary * math.log1p(count * ratio)


def _cuts(gaps: Floats, lead: float) -> Iterator[_Cut]:
    """Cut at the widest gaps, then at ever narrower ones while most serials have a neighbour."""
    limit = gaps.max() / 2
    while 2 * len(ends := np.flatnonzero(gaps > limit)) <= len(gaps) + 1:
        blocks = _select_blocks(gaps, np.append(0, ends + 1), np.append(ends, len(gaps)))
        if 0 < len(blocks) <= _MOST_BLOCKS:
            yield _Cut(gaps, blocks, lead if blocks[0][0] == 0 and lead <= limit else 0)
        limit = gaps.max(where=gaps <= limit, initial=0) / 2


def _select_blocks(gaps: Floats, lows: Ints, highs: Ints) -> list[tuple[int, int]]:
    """Of the pieces from `lows` to `highs`, keep those that are blocks and not strays."""
    seen = highs - lows + 1
    inner = np.append(gaps, 0)
    inner[highs] = 0
    spacing = np.add.reduceat(inner, lows) / np.maximum(seen - 1, 1)
    dense = (seen >= _FEWEST_IN_BLOCK) & (spacing <= _SPARSER * spacing[seen.argmax()])
    kept = dense | (seen >= max(_FEWEST_IN_FAIR_PART, _FAIR_PART * len(inner)))
    return list(zip(lows[kept].tolist(), highs[kept].tolist(), strict=True))


def _are_roomy(blocks: list[SerialArray], strays: int, step: int, criteria: Criteria) -> bool:
    """Tell blocks from runs bought together, which look alike but for their proportions.

    Runs are many and short, and have few numbers missing. Blocks are few, and each has many
    serials with many more unseen between them, so the bar rises with the count of pieces. It does
    not if the pieces start at 1 or at round numbers, which runs have no reason to do.
    """
    lowest, seen = [int(block[0]) for block in blocks], [len(block) for block in blocks]
    spans = [int(block[-1] - block[0]) for block in blocks]
    from_one = lowest[0] <= spans[0]
    if from_one and len(blocks) == 1:
        return True  # The textbook series, with strays.
    spacings = [span / (count - 1) for span, count in zip(spans, seen, strict=True)]
    unit, _ = round_unit(*zip(lowest, spacings, strict=True))
    pieces = 1 if from_one or unit else min(len(blocks) + strays / 2, _MANY_PIECES)
    typical = statistics.median_low(map(roominess, seen, [span / step for span in spans]))
    return typical >= criteria.roominess * pieces**2
