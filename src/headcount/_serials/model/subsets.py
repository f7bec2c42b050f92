"""The serials that a reading keeps: those on its step, less any strays at either end.

A stray is a typo, or a serial of another series. There are c of them with probability
1 / (c (c + 1)), and their logarithms follow Student's t about that of the median serial.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._serials.model.priors import Priors
from headcount._serials.model.runs import log_even, log_gamma
from headcount._serials.model.sample import First, SerialArray
from headcount._serials.model.steps import log_step_prior

_NEGLIGIBLE = -4.0
"""Strays whose log Bayes factor is lower are not tried."""


class Lattice(NamedTuple):
    """The serials of one sample that keep to one step."""

    row: int
    step: int
    serials: SerialArray
    log_prior: float
    """Of the step, times the probability of the serials that are off it."""


class Trimmings(NamedTuple):
    """Samples without some serials at their ends, with an entry in every array for each."""

    sample: Ints
    below: Ints
    above: Ints
    log_prior: Floats
    """The probability of the serials that are set aside."""


def on_step(lattice: Lattice, step: int, first: First, priors: Priors) -> Lattice:
    """Keep the serials that are whole steps from the `first` number, or else from most others."""
    serials = lattice.serials
    offsets = (serials if step < 2**63 else serials.astype(object)) % step
    on = offsets == (
        first % step if isinstance(first, int) else np.sort(offsets)[len(offsets) // 2]
    )
    if on.all():
        return lattice._replace(step=step)
    logs = _log_stray_density(serials[None], priors)[0, ~on]
    log_prior = lattice.log_prior + logs.sum() + _log_stray_count(len(logs))
    return Lattice(lattice.row, step, serials[on], log_prior)


def stepped(whole: Lattice, divisor: int, first: First, priors: Priors) -> Iterator[Lattice]:
    """Yield the steps that a `divisor` suggests: a few multiples often share a further factor."""
    for step in [divisor // each for each in (1, 2, 3) if divisor % each == 0 and divisor > each]:
        log_prior = log_step_prior(float(step)) + math.log(step) * isinstance(first, int)
        lattice = on_step(whole._replace(log_prior=log_prior), step, first, priors)
        if 2 * len(lattice.serials) > len(whole.serials):
            yield lattice


def trimmings(serials: SerialArray, priors: Priors, *, high: bool, low: bool) -> Trimmings:
    """Return each row of `serials` whole, and then without its likeliest `high` and `low` strays.

    At most a third are strays, and three remain: any two close serials could pass for a series.
    The best count at each end is that which leaves the best even run.
    """
    samples, size = serials.shape
    every, most = np.arange(samples), size // 3 * (size > 3)
    if not (most and high):
        return Trimmings(every, 0 * every, 0 * every, np.zeros(samples))
    density, counts = _log_stray_density(serials, priors), np.arange(most + 1)
    tops, bottoms = np.zeros((2, samples, most + 1))
    np.cumsum(density[:, : -most - 1 : -1], axis=1, out=tops[:, 1:])
    np.cumsum(density[:, :most], axis=1, out=bottoms[:, 1:])
    log_counts = _log_stray_count(counts)
    log_counts[0] = 0
    spans = (serials[:, : -most - 2 : -1] - serials[:, :1]).astype(float)
    logs = log_even(size - 1 - counts, spans) + tops + log_counts
    # The rows are: whole; without the highest; without several; and without some of the lowest.
    below, above = np.zeros((2, 4, samples), dtype=int)
    gains = np.full((4, samples), -np.inf)
    above[1], gains[:2] = 1, logs[:, :2].T - logs[:, 0]
    if most > 1:
        above[2] = logs[:, 2:].argmax(axis=1) + 2
        gains[2] = logs[every, above[2]] - logs[:, 0]
    if low:
        above[3] = logs.argmax(axis=1) % most
        spans = (serials[every, -1 - above[3], None] - serials[:, : most + 1]).astype(float)
        total = above[3, :, None] + counts
        logs = log_even(size - 1 - total, spans) + bottoms + log_counts.take(total, mode="clip")
        logs[total > most] = -np.inf
        below[3] = logs[:, 1:].argmax(axis=1) + 1
        gains[3] = logs[every, below[3]] - logs[:, 0]
    tried = gains > _NEGLIGIBLE
    sample, below, above = tried.nonzero()[1], below[tried], above[tried]
    logs = bottoms[sample, below] + tops[sample, above] + log_counts[below + above]
    return Trimmings(sample, below, above, logs)


def _log_stray_count(count: Any) -> Any:
    """Return the log probability of so many strays, times the orders in which they could come."""
    return log_gamma(count) - np.log1p(count)


def _log_stray_density(serials: SerialArray, priors: Priors) -> Floats:
    """Return each serial's log probability as a stray. The t has three degrees of freedom."""
    logs, scale = np.log1p(serials.astype(float)), math.sqrt(3) * priors.stray_spread
    squares = ((logs - logs[:, logs.shape[1] // 2, None]) / scale) ** 2
    return np.asarray(math.log(2 / math.pi / scale) - 2 * np.log1p(squares) - logs)
