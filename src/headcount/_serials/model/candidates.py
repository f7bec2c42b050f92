"""The readings of serials on a given step, each with its prior times its evidence."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Bools, Floats
from headcount._serials.model.blocks import BlockLikelihood
from headcount._serials.model.doubt import doubt
from headcount._serials.model.likelihood import SerialLikelihood
from headcount._serials.model.numbering import Numbering, count_draws, is_among, one_block
from headcount._serials.model.register import Register
from headcount._serials.model.sample import Block, Chances, SerialArray
from headcount._serials.model.sampling import uneven_samplings
from headcount._serials.model.spacing import (
    DENSE_GAP,
    BlockFit,
    Lead,
    Spacing,
    log_even,
    log_student,
)
from headcount._serials.model.start import Start, evident_first, first_on_step, late_starts

# Prior odds against one evenly sampled block.
HOLE_ODDS_FROM_ONE, HOLE_ODDS_IF_LATE = 0.22, 1.8
STRAY_ODDS = 0.15
UNLISTED_ODDS = 1.0

_STRAY_SCALE = 2.8
"""Of the log of a stray over the typical serial. A doubled digit makes it 2.3."""
_LARGEST_STRAY_CLUSTER = 2
_CUTS_TRIED = 3


class Candidate(NamedTuple):
    """A reading, which is built only if its weight earns it a place in the average."""

    log_weight: float
    build: Callable[[], Numbering]
    is_plain: bool = False
    """Whether it is the reading that stands while there is no doubt."""


def expected_first(register: Register, lowest: int, step: int) -> int | None:
    """Return the first number of the plain reading: the stated one, the groups', a seen 0 or 1."""
    if register.first is not None:
        return None if register.first == "unknown" else register.first
    origin = register.chances and register.chances.first
    return first_on_step(min(lowest, 1) if origin is None else origin, lowest, step)


def lead_of(first: int | None, lowest: int, step: int) -> int:
    """Return the lowest serial's place in the series, or 0 if it has none."""
    return 0 if first is None or first > lowest else (lowest - first) // step + 1


def candidates(
    register: Register, serials: SerialArray, step: int, off_step: tuple[int, ...]
) -> Iterator[Candidate]:
    """Yield the readings of `serials`, first with all of them and then without likely strays."""
    spacing, chances = Spacing(serials, step), register.chances or Chances()
    cuts = _likely_cuts(spacing.gaps)
    yield from _readings(register, serials, step, off_step, spacing, cuts)
    tried = set()
    for limit in cuts if register.detect else ():
        stray = _isolated(spacing.gaps, limit)
        if isinstance(register.first, int):  # Every number from there on was issued.
            stray[: stray.argmin()] = False
        if not 0 < 3 * (count := int(stray.sum())) <= len(serials) or count in tried:
            continue
        tried.add(count)
        kept, strays = serials[~stray], tuple(sorted([*off_step, *serials[stray].tolist()]))
        log_odds = math.log(chances.wide) + _log_stray_odds(register, kept, serials[stray], step)
        rest = Spacing(kept, step)
        for each in _readings(register, kept, step, strays, rest, _likely_cuts(rest.gaps)):
            yield Candidate(each.log_weight + log_odds, each.build)


def _readings(
    register: Register,
    serials: SerialArray,
    step: int,
    strays: tuple[int, ...],
    spacing: Spacing,
    cuts: list[float],
) -> Iterator[Candidate]:
    """Yield the readings in which all of `serials` were issued."""
    gaps, lowest, chances = spacing.gaps, int(serials[0]), register.chances or Chances()
    count, span = len(gaps), float(gaps.sum())
    expected = expected_first(register, lowest, step)
    lead = lead_of(expected, lowest, step)
    late = chances.late if register.first is None else float(expected is None)
    starts = [Start(expected, math.log1p(-late))] if lead else []
    if late:
        found = late_starts(lowest, step * span / count, step, rounds=register.first is None)
        starts += [Start(first, log_prior + math.log(late)) for first, log_prior in found]
    leads = [lead_of(start.first, lowest, step) for start in starts]
    block = partial(one_block, register, serials, step=step, strays=strays)
    unbroken = not register.gaps and (step == 1 or not (np.diff(serials) % step).any())
    for (first, log_prior), below in zip(starts, leads, strict=True) if unbroken else ():
        log_weight = log_prior + log_even(count + bool(below), span + below)
        yield Candidate(log_weight, partial(block, first), first == expected and not strays)

    # With the strays gone, what is left usually needs no further reading.
    if unbroken and (not register.complete or (strays and max(doubt(serials, step, 0)) <= 1)):
        return
    if unbroken and count > 1:
        samplings = uneven_samplings(spacing, leads, cuts)
        for (first, log_prior), kinds in zip(starts, samplings, strict=True):
            for log_weight, worth in kinds:
                draws = min(max(round(worth), 1 + (first is None)), count)
                log_weight += log_prior + math.log(chances.uneven)
                yield Candidate(log_weight, partial(block, first, draws=draws))
    if register.gaps is not False or not unbroken:
        known = math.log((1 - late) * HOLE_ODDS_FROM_ONE) if lead else -math.inf
        anywhere = math.log(late * HOLE_ODDS_IF_LATE) if late else -math.inf
        fit = spacing.blocks(Lead(float(lead or 1), known, anywhere), [*cuts, math.inf][0])
        build = partial(_in_blocks, register, serials, step, strays, expected, fit)
        log_weight = fit.log_evidence + math.log(chances.wide)
        yield Candidate(log_weight, build)
        if unbroken and count > 2:
            # Holes that leave most of a sparsely sampled range in use may be stretches that were
            # issued but seldom listed. The gaps cannot tell the two apart, however many they are.
            used = min(float(fit.weight @ fit.mean + count) / (span + lead * (not fit.cuts[0])), 1)
            odds = UNLISTED_ODDS * used**3 * fit.spacing / (fit.spacing + DENSE_GAP)
            first, draws = None if fit.cuts[0] else expected, (count + 2) // 2
            yield Candidate(log_weight + math.log(odds), partial(block, first, draws=draws))


def _in_blocks(
    register: Register,
    serials: SerialArray,
    step: int,
    strays: tuple[int, ...],
    expected: int | None,
    fit: BlockFit,
) -> Numbering:
    """Describe the fit with holes by its most probable blocks."""
    begins = [0, *(np.flatnonzero(fit.cuts[1:]) + 1).tolist(), len(serials)]
    firsts = [evident_first(int(serials[at]), step * fit.spacing, step) for at in begins[:-1]]
    if not fit.cuts[0] or register.first == "unknown":
        firsts[0] = expected
    blocks = tuple(
        Block(first, int(serials[begin]), int(serials[end - 1]), end - begin, end - begin)
        for first, begin, end in zip(firsts, begins, begins[1:], strict=False)
    )
    draws, redraws = count_draws(register, step, strays)
    actual = SerialLikelihood(draws, len(serials), redraws=redraws)
    numbering = Numbering(register, blocks, step, strays, "blocks")
    numbering.holes = fit.holes
    return numbering.having(
        BlockLikelihood(len(serials), fit.weight, fit.mean, fit.variance, actual)
    )


def _likely_cuts(gaps: Floats) -> list[float]:
    """Return a few limits above which the gaps seem to be of another kind than those below.

    They have the best profile likelihood of exponential gaps below the limit, and of gaps
    whose logarithms are spread evenly above it.
    """
    ordered = np.sort(gaps)
    below = np.arange(1, len(gaps))
    above, share = len(gaps) - below, below / len(gaps)
    score = -below * (1 + np.log(ordered.cumsum()[:-1] / below))
    score -= np.log(ordered[::-1]).cumsum()[-2::-1]
    score -= above * np.log(2 + np.log(ordered[-1] / ordered[:-1]))
    score += below * np.log(share) + above * np.log1p(-share)
    places = np.flatnonzero(ordered[1:] >= 1.5 * ordered[:-1] + 1)
    places = places[np.argsort(-score[places], kind="stable")[:_CUTS_TRIED]]
    return list(ordered[places].tolist())


def _isolated(gaps: Floats, limit: float) -> Bools:
    """Mark the serials that gaps above `limit` cut off in ones and twos."""
    cluster = np.append(0, np.cumsum(gaps > limit))
    sizes = np.bincount(cluster)
    return np.asarray(((sizes <= _LARGEST_STRAY_CLUSTER) & (sizes < sizes.max()))[cluster])


def _log_stray_odds(register: Register, kept: SerialArray, strays: SerialArray, step: int) -> float:
    """Return the log prior odds of so many `strays`, times the density of each sighting of one.

    Their count is beta-binomial, so that each makes the next less surprising.
    """
    count, numbers = len(strays), strays.astype(float) + 1
    copies = np.ones(count)
    for sample in register.samples:
        if sample.replace:
            shared = is_among(strays, sample.values.tolist())
            copies[shared] += sample.counts[np.searchsorted(sample.values, strays[shared])] - 1
    centre = math.log(int(kept[len(kept) // 2]) + 1)
    density = log_student(np.log(numbers), centre, _STRAY_SCALE) - np.log(numbers / step)
    further = (count - 1) * math.log(len(kept) / (len(kept) + 20))
    return float(
        math.log(STRAY_ODDS * (1 + min(len(kept), 70) / 10))
        + further
        + math.lgamma(count)
        + copies @ density
    )
