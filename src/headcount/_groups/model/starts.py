"""Where each group starts, with the chance of each kind of start learnt from all groups.

A group starts at 1, at a round number that all share, at its own power of ten, or anywhere. The
shares of those are the weights of a mixture, fitted by expectation-maximisation.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from headcount._core.arrays import Bools, Floats, Ints
from headcount._groups.model.spacings import Spacings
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
"""A group that starts at a power of ten is taken to have had so many to choose from."""
_LARGE_SURPRISE, _DECISIVE, _NEARLY_ALL = 1.2, 3.0, 0.999
"""A mean surprise this many standard errors above that refutes a start for nearly all groups."""
_SIZE_SCALE = 1.2
"""Of log size about the typical group's, in judging which start makes a group ordinary."""
_START_DOUBT = 0.3
"""Times the chance of a group's most probable start, the odds against it at which doubt begins."""
_MOST_LEARNT_FROM, _ROUNDS = 4096, 100
_POWERS_OF_TEN = 10 ** np.arange(19)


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
        share = chances[top] * likelihood[top] / (chances @ likelihood)
        surprise = _surprise(sample, origins(options[top], sample.lowest, step))
        if share @ (surprise - _LARGE_SURPRISE) > _DECISIVE * math.sqrt(share.sum()):
            return {options[top]: 1 - _NEARLY_ALL, "unknown": _NEARLY_ALL}
    return dict(zip(options, chances.tolist(), strict=True))


def choose_starts(groups: Spacings, chances: dict[SharedFirst, float], step: int) -> Starts:
    """Give each group the commonest start, unless its own serials may favour another."""
    first, count = max(chances, key=chances.__getitem__), len(groups.seen)
    origin, rest = origins(first, groups.lowest, step).copy(), 1 - chances[first]
    unknown = np.full(count, first == "unknown")
    starts = Starts(origin, np.full(count, chances[first]), unknown, np.zeros(count, dtype=bool))
    if rest:
        unusual = unknown | (origin > groups.lowest) | (rest > _START_DOUBT / 10)
        unusual |= (groups.seen == 1) | (_surprise(groups, origin) > math.log(_START_DOUBT / rest))
        places = np.flatnonzero(unusual & (groups.seen > 0))
        spans = (groups.highest - groups.lowest)[groups.seen > 1][:_MOST_LEARNT_FROM]
        weighed = _weigh_starts(groups.take(places), chances, step, float(np.median(spans)))
        for column, cells in zip(starts, weighed, strict=True):
            column[places] = cells
    return starts


def _weigh_starts(
    groups: Spacings, chances: dict[SharedFirst, float], step: int, typical: float
) -> Starts:
    """Return each group's most probable start, among groups with a `typical` span of serials."""
    # The axes are the start and the group. The unknown start comes last.
    options = sorted(chances, key=lambda option: option == "unknown")
    shares = np.array([chances[option] for option in options])[:, None]
    firsts = np.array([origins(option, groups.lowest, step) for option in options])
    # A start is less likely if it makes the group's size unlike the others'.
    sizes = np.where(groups.seen > 1, np.maximum(groups.highest - firsts, 1), typical)
    priors = shares * np.exp(log_student(np.log(sizes), math.log(typical), _SIZE_SCALE))
    weights = priors * np.exp([_log_start(option, groups, step, typical) for option in options])
    best, known = weights.argmax(axis=0), weights[:-1].argmax(axis=0)
    # First numbers that differ by little beside the gaps between serials give the same answer.
    spacing = (groups.highest - groups.lowest) / np.maximum(groups.seen - 1, 1)
    alike = np.abs(firsts - np.choose(best, firsts)) <= spacing / 4
    odds = (weights * ~alike).sum(axis=0) / (weights * alike).sum(axis=0)
    doubtful = (odds > _START_DOUBT * shares[best, 0]) & (groups.seen > 1)
    # A group in doubt is weighed in full, against the commonest first number that it allows.
    known = np.where(doubtful, (shares * (firsts <= groups.lowest))[:-1].argmax(axis=0), known)
    chance = np.choose(known, priors) / priors.sum(axis=0)
    return Starts(np.choose(known, firsts), chance, best == len(options) - 1, doubtful)


def _surprise(groups: Spacings, origin: Ints) -> Floats:
    """Return minus the log of each group's p-value for its start, which is 1 on average."""
    span = np.maximum(groups.highest - groups.lowest, 1)
    surprise: Floats = (groups.seen - 1) * np.log1p((groups.lowest - origin).clip(0) / span)
    return surprise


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
