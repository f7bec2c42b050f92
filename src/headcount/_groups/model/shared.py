"""The chance of each departure from plain numbering, learnt from all groups together.

Each group starts at 1, at a round number that all share, at its own power of ten, or anywhere.
The shares of those are the weights of a mixture, fitted by expectation-maximisation. The shares of
groups with a wide gap, and with uneven gaps, come from Efron's two-groups model of the p-values.
The rarer a departure turns out to be, the more it takes to suspect a group of it.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from headcount._core.arrays import Bools, Floats, Ints
from headcount._serials.model.doubt import Doubt, doubt
from headcount._serials.model.spacing import log_student
from headcount._serials.model.start import (
    ROUND_SHARE,
    first_on_step,
    log_late_density,
    round_first,
    round_units,
)

SharedFirst = int | Literal["unknown", "power of ten"]
"""With "power of ten", each group starts at 101, or 1001, or 10001..., by its count of digits."""

_PSEUDO_GROUPS: dict[SharedFirst, float] = {"unknown": 0.5, "power of ten": 0.25}
"""The prior on the shares of the starts, in groups. A first number has one."""
_LIKELY_POWERS = 4
_LARGE_SURPRISE, _DECISIVE, _NEARLY_ALL = 1.2, 3.0, 0.999
_SIZE_SCALE = 1.2
"""Of log size about the typical group's, in judging which start makes a group ordinary."""
_START_DOUBT = 0.3
"""Times the chance of a group's most probable start, the odds against it at which doubt begins."""
_USUAL_SHARE = 0.15
"""The share of series with wide or with uneven gaps, which a single estimate takes for granted."""
_MOST_LEARNT_FROM, _ROUNDS = 4096, 100
_BLOCK = 16_384
"""The tests are twice as fast while their intermediate arrays stay in the cache."""
_POWERS_OF_TEN = 10 ** np.arange(19)


class Spacings(NamedTuple):
    """What the numbering needs to know of each group's distinct serials, one entry a group."""

    seen: Ints
    lowest: Ints
    highest: Ints
    divisor: Ints
    """The greatest common divisor of the gaps between neighbours, or of some of them."""
    widest: Ints
    """The widest gap. Like `divisor` and `log_gaps`, it is 0 for a lone serial."""
    log_gaps: Floats
    """The sum of the gaps' natural logarithms."""

    def take(self, groups: Ints | Bools | slice) -> "Spacings":
        """Return the entries of some `groups`."""
        return Spacings._make(column[groups] for column in self)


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


class Starts(NamedTuple):
    """Each group's most probable start."""

    origin: Ints
    """The most probable first number, even where an unknown start is more probable still."""
    chance: Floats
    """The chance of that first number before the group is seen."""
    unknown: Bools
    doubtful: Bools


def origins(first: SharedFirst, lowest: Ints, step: int) -> Ints:
    """Return the number from which each group counts: its `lowest` serial, if that is unknown."""
    if first == "unknown":
        return lowest
    if isinstance(first, int):
        return np.full_like(lowest, first) if step == 1 else first_on_step(first, lowest, step)
    power = _POWERS_OF_TEN[np.searchsorted(_POWERS_OF_TEN[1:], lowest, side="right")]
    return first_on_step(np.minimum(np.where(power > 1, power + 1, 1), lowest), lowest, step)


def learn_starts(groups: Spacings, step: int) -> dict[SharedFirst, float]:
    """Return the chance of each start, from groups that all have serials."""
    # A series that starts at 0 shows it as often as it shows a 1.
    zeros, ones = (np.count_nonzero(groups.lowest == number) for number in (0, 1))
    several = np.flatnonzero(groups.seen > 1)
    sample = groups.take(several[:: len(several) // _MOST_LEARNT_FROM + 1])
    options: list[SharedFirst] = [0 if 4 * zeros > ones else 1, *_PSEUDO_GROUPS]
    if not len(several):
        return {options[0]: 1.0}
    logs = [_log_start(option, sample, step) for option in options]
    lowest, best = int(groups.lowest.min()), max(each.sum() for each in logs)
    for unit in reversed(round_units(lowest)):
        common = _log_start(first := round_first(lowest, unit), sample, step)
        if common.sum() + log_late_density(float(lowest)) + math.log(ROUND_SHARE * unit) > best:
            options, logs = [first, *options], [common, *logs]
            break
    likelihood = np.exp(logs - np.max(logs, axis=0))
    prior = np.array([_PSEUDO_GROUPS.get(option, 1.0) for option in options])
    prior *= len(sample.seen) / len(several)
    chances = prior / prior.sum()
    for _ in range(_ROUNDS):
        chances = chances * (likelihood @ (1 / (chances @ likelihood))) + prior
        chances /= chances.sum()
    top = int(chances.argmax())
    if options[top] != "unknown":
        # Starts that are scattered within a span or two of this one pass for it, one at a time.
        # But if it is right, minus the log of each group's p-value is exponential, with mean 1.
        share = chances[top] * likelihood[top] / (chances @ likelihood)
        lead = (sample.lowest - origins(options[top], sample.lowest, step)).clip(0)
        surprise = (sample.seen - 1) * np.log1p(lead / (sample.highest - sample.lowest))
        if share @ (surprise - _LARGE_SURPRISE) > _DECISIVE * math.sqrt(share.sum()):
            return {options[top]: 1 - _NEARLY_ALL, "unknown": _NEARLY_ALL}
    return dict(zip(options, chances.tolist(), strict=True))


def choose_starts(
    groups: Spacings, chances: dict[SharedFirst, float], step: int, usual: Starts, late: Floats
) -> None:
    """Correct the `usual` starts of the groups that may have another. `late` is their `Doubt`."""
    rest = 1 - max(chances.values())
    unsure = (late * rest > _START_DOUBT / 10) | (usual.origin > groups.lowest) | (rest > 0.05)
    places = np.flatnonzero((unsure | usual.unknown) & (groups.seen > 0))
    part, known = groups.take(places), [each for each in chances if each != "unknown"]
    spans = (groups.highest - groups.lowest)[groups.seen > 1][:_MOST_LEARNT_FROM]
    typical, span = float(np.median(spans)), (part.highest - part.lowest).astype(np.float64)

    def prior(first: SharedFirst) -> Floats:
        """Return the chance of a start, which is less if it makes the group unlike the others."""
        extent = np.maximum(part.highest - origins(first, part.lowest, step), step)
        size = np.where((part.seen > 1) | (first != "unknown"), extent, typical)
        return chances[first] * np.exp(log_student(np.log(size), math.log(typical), _SIZE_SCALE))

    priors, late_prior = np.array(list(map(prior, known))), prior("unknown")
    weights = priors * np.exp([_log_start(each, part, step, typical) for each in known])
    anywhere = late_prior * np.exp(_log_start("unknown", part, step, typical))
    firsts, best = np.array([origins(each, part.lowest, step) for each in known]), weights.argmax(0)
    # Starts that differ by little beside the gaps between serials give the same answer.
    alike = np.abs(firsts - np.choose(best, firsts)) <= span / np.maximum(part.seen - 1, 1) / 4
    mine, others = (weights * alike).sum(axis=0), (weights * ~alike).sum(axis=0)
    chosen = np.where(
        anywhere > mine, chances["unknown"], np.take([chances[f] for f in known], best)
    )
    limit = _START_DOUBT * chosen * np.maximum(mine, anywhere)
    doubtful = others + np.minimum(mine, anywhere) > limit
    doubtful &= part.seen > 1
    # A group in doubt is weighed in full, against the commonest start that it allows.
    allowed = np.array([chances[each] for each in known])[:, None] * (firsts <= part.lowest)
    best = np.where(doubtful, allowed.argmax(axis=0), best)
    usual.origin[places] = np.choose(best, firsts)
    usual.chance[places] = np.choose(best, priors) / (priors.sum(axis=0) + late_prior)
    usual.unknown[places], usual.doubtful[places] = anywhere > mine, doubtful


def _log_start(first: SharedFirst, groups: Spacings, step: int, typical: float = 1.0) -> Floats:
    """Return the log probability of each group's lowest serial, given its other gaps.

    A lone serial is taken to have a gap of the `typical` length.
    """
    gaps = np.maximum(groups.seen - 1, 1)
    span = np.where(groups.seen > 1, groups.highest - groups.lowest, typical)
    if first == "unknown":
        # A start that lies within the group's own span of 1 is hardly a late one.
        return log_late_density(np.maximum(groups.lowest, span)) + math.log(step)
    lead = groups.lowest - origins(first, groups.lowest, step) + step
    logs = np.log(gaps * step / span) - (gaps + 1) * np.log1p(lead.clip(0) / span)
    return np.where(lead > 0, logs - math.log(_LIKELY_POWERS) * (first == "power of ten"), -np.inf)


def doubts(groups: Spacings, origin: Ints, unknown: Bools, step: int) -> Doubt:
    """Test every group against one evenly sampled block. A lone serial raises no doubt."""
    found = np.zeros((3, len(origin)))
    for start in range(0, len(origin), _BLOCK):
        block = slice(start, start + _BLOCK)
        seen, lowest, highest, _, widest, log_gaps = groups.take(block)
        gaps, lead = (
            np.asarray(seen - 1, dtype=float),
            ((lowest - origin[block]) / step + 1).clip(0) * ~unknown[block],
        )
        with np.errstate(all="ignore"):
            span, log_gaps = (highest - lowest) / step, log_gaps - gaps * math.log(step)
            found[:, block] = np.where(
                gaps > 0, doubt(gaps, span, widest / step, log_gaps, lead), 0
            )
    return Doubt(*found)


def learn_factor(doubts: Floats) -> float:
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
