"""The evidence for each way in which serials on one step could have been issued and seen.

Each issued number is seen with probability q, whose prior 1/q matches the prior 1/N on the count.
The gaps between neighbouring serials are then geometric, and n of them with the total t have the
evidence B(n, t - n + 1). Blocks and clumps have gaps of a second, wider kind. For every j, the j
widest gaps are tried as those, so that sums over the sorted gaps are all that is needed.

The samples lie along the last axis of every array. docs/models/serials.md has the formulas.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._serials.model.mixture import Components
from headcount._serials.model.priors import Priors
from headcount._serials.model.sample import SerialArray

_TINY = 1e-300
_EARLIEST = 20
"""An earlier round start than this has no weight to speak of."""
_PLAIN = np.array([1.0, 0.0])[:, None, None]
"""Whether each of two starts is the plain one."""
_TRIED = np.append(np.arange(2000), 2000 * 1.002 ** np.arange(7000)).astype(int)
"""The counts of wide gaps that are tried. Among thousands, each stands for its neighbours."""
_BINS = _TRIED.searchsorted([0, *sorted({round(1.5**power) for power in range(50)})])
"""Readings whose counts of holes lie in one of these bins are merged."""


class Runs(NamedTuple):
    """Samples whose serials were all issued, with their lengths in steps."""

    gaps: Floats
    """From the widest down, and then a 0 for each serial that was set aside."""
    log_gaps: Floats
    after: SerialArray
    """The serial above each of those gaps."""
    lowest: SerialArray
    step: SerialArray
    lead: Floats
    """The lowest serial's place in a plain series, or 0 if it has none."""
    inner: Floats
    """The count of gaps between the serials."""
    span: Floats
    in_order: Floats
    """The gaps from the lowest serial up."""


Kind = tuple[Any, ...]
"""The readings of one kind: their log evidence, the lowest serial's place, their wide gaps, and
then their `Components`. The axes are the start (the plain one first), a variant, and the sample."""


def log_gamma(x: Any) -> Any:
    """Return log Gamma(x) to two decimals, by Stirling's series."""
    return (x - 0.5) * np.log(x) - x + (1 / 12) / x + math.log(2 * math.pi) / 2


def log_even(gaps: Any, total: Any) -> Any:
    """Return log B(gaps, total - gaps + 1) to two decimals, however large the `total` is."""
    top = total + 1
    rest = top - gaps
    rising = gaps * (np.log(top) - 1 - (1 / 12) / (rest * top))
    return log_gamma(gaps) - rising - (rest - 0.5) * np.log1p(gaps / rest)


def log_start_density(number: Any, priors: Priors) -> Any:
    """Return the log density of a late start at `number`: nearly even over orders of magnitude."""
    return np.log(priors.start_size / (priors.start_size + np.log1p(number)) ** 2 / (1 + number))


def _above_round(serials: SerialArray, units: Any) -> SerialArray:
    """Return how far serials lie above a multiple of the `units`; less than 0 if just below.

    A round start may be a few numbers early, so that no answer jumps between 999 and 1000.
    """
    return np.asarray((serials + _EARLIEST) % units - _EARLIEST)


def _log_roundness(runs: Runs, priors: Priors) -> Floats:
    """Return the log odds on a hole below each serial: half of all blocks begin at a hundred."""
    above = _above_round(runs.after, 100).astype(float)
    density = np.exp(np.minimum(above / -priors.round_lead, above / priors.early))
    total = priors.early - priors.round_lead * math.expm1((_EARLIEST - 100) / priors.round_lead)
    # Serials that are all round show a step or rounding, and nothing about blocks.
    shows = (runs.step == 1) & ((runs.after % 10 != 0).any(axis=0) | (runs.lowest % 10 != 0))
    return np.asarray(np.log((1 + density * (100 / total)) / 2) * shows)


class Starts:
    """The late starts that samples may have: anywhere, or after a multiple of 100, 1,000 and so on.

    Attributes
    ----------
    leads
        The lowest serial's place from each round start.
    """

    def __init__(self, runs: Runs, priors: Priors, *, rounds: bool) -> None:
        self._priors, lowest = priors, runs.lowest
        digits = len(str(lowest.max())) if rounds else 0
        units = np.array([10**power for power in range(2, digits)], lowest.dtype)[:, None, None]
        above = _above_round(lowest, units)
        self.leads = (np.maximum(above - 1, 0) // runs.step + 1).astype(float)
        self._early = np.exp(np.minimum(above, 0).astype(float) / priors.early)
        self._lowest, self._step = lowest.astype(float), runs.step.astype(float)
        self._units = units.astype(float) / self._step
        possible = lowest > above
        self._shares = possible / np.maximum(2 * possible.sum(axis=0), 1)

    def split(self, spacing: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the log probability of a start on one step, were there no round numbers.

        The factors on it for an unknown start and for each round one follow. A unit that is no
        longer than the `spacing` of the serials cannot be told from an unknown start.
        """
        logs = log_start_density(self._lowest + spacing * self._step, self._priors)
        shares = self._shares * np.maximum(1 - spacing / self._units, 0)
        rounds = shares * self._early * np.minimum(self._units, self._priors.roundest * spacing)
        return logs + np.log(self._step), 1 - shares.sum(axis=0), rounds

    def log_any(self, spacing: Floats) -> Floats:
        """Return the log density of the lowest serial after any late start."""
        logs, anywhere, rounds = self.split(spacing)
        near = (rounds * np.exp((1 - self.leads) / spacing)).sum(axis=0) / spacing
        return np.asarray(logs + np.log(anywhere + near))


def one_run(runs: Runs, starts: Starts, priors: Priors) -> tuple[Kind, Kind]:
    """Return the readings as one unbroken run, sampled evenly and unevenly."""
    count, span = runs.inner, runs.span
    density, anywhere, rounds = starts.split((span / np.maximum(count, 1))[None])
    leads = np.concatenate([[[runs.lead], [0 * span]], starts.leads])
    logs = np.log(np.concatenate([[[runs.lead > 0], anywhere], rounds]))
    logs[1:] += np.where(count, density, -np.inf)
    known = leads > 0
    gaps, total = np.maximum(count + known, 1), np.maximum(span + leads, 1)
    logs += log_even(gaps, total)
    even = Components.of_run(span + np.maximum(leads, 1), gaps, 1.0 - known)
    # If the sampling drifts, only the gaps near an open end tell how much lies beyond it.
    near = np.clip(count, 1, priors.window)
    odds, bottom, top = _drift(runs, near, priors.window)
    reach = np.maximum(np.where(known, top, (bottom + top) / 2), near)
    uneven = Components.of_run(reach + even.ends, near, even.ends)._replace(least=even.least)
    draws = np.minimum(near * total / reach, gaps)
    odds += math.log(priors.uneven)
    return (logs, leads, 0, *even), (logs + odds, leads, draws - known, *uneven)


def _drift(runs: Runs, near: Floats, window: int) -> tuple[Floats, Floats, Floats]:
    """Return the log odds that the chance of being seen drifts along the run.

    After c gaps that total t, the next has the Lomax density c t^c / (t + gap)^(c + 1). Even
    sampling predicts each gap from all before it, and drift from the last `window` alone. The
    totals of the lowest and the highest `near` gaps follow.
    """
    gaps = runs.in_order
    counts, totals = both = np.array([_sums(gaps > 0), _sums(gaps)])
    recent = both - both[:, np.maximum(np.arange(len(counts)) - window, 0)]
    c, t = np.array([recent, both]).swapaxes(0, 1)[:, :, :-1]
    logs = np.where(c * gaps, np.log(c / (t + gaps)) - c * np.log1p(gaps / t), 0).sum(axis=1)
    lowest, rest = ((totals * (counts <= most)).max(axis=0) for most in (near, runs.inner - near))
    return logs[0] - logs[1], lowest, runs.span - rest


class Splits:
    """Each way to take the j widest gaps for another kind, with j along the second last axis."""

    def __init__(self, runs: Runs, starts: Starts, priors: Priors) -> None:
        self._runs, self._starts, self._priors = runs, starts, priors
        width = len(runs.gaps)
        self._places = np.append(_TRIED[: _TRIED.searchsorted(width)], width)
        self._wide = self._places[:, None] * 1.0
        self._narrow = np.maximum(runs.inner - self._wide, 0)
        self._within = _sums(runs.gaps[::-1])[width - self._places]
        self._lead = _PLAIN * np.maximum(runs.lead, 1)
        # With a share of wide gaps that is even beforehand, each set of them has this probability.
        logs = log_even(self._wide + 1, self._wide + self._narrow + 1)
        logs[1:] += np.log(np.diff(self._wide, axis=0) * (runs.gaps[self._places[1:] - 1] > 1))
        self._log_prior = logs + np.log([[runs.lead > 0], [runs.inner > 0]])

    def clumps(self) -> Kind:
        """Return the readings as one run seen in tight clumps, each worth one random serial."""
        priors, narrow, within = self._priors, self._narrow, self._within
        loose, tight = np.maximum(self._wide + _PLAIN, 1), np.maximum(narrow, 1)
        between = np.maximum(self._runs.span - within + self._lead, loose)
        tight_gap, loose_gap = np.maximum(within / tight, 1), between / loose
        # Half of all clumps are unbroken, and the others' mean gap is seldom above `clump_gap`.
        logs = log_even(tight, np.maximum(within, 1))
        logs -= np.log((1 + (tight_gap / priors.clump_gap) ** 2) * math.log1p(priors.clump_gap))
        logs = np.where(within == narrow, 0, logs) + np.log((narrow > 0) / 2) + self._log_prior
        logs += log_even(loose, between)
        logs -= priors.clumps_apart * tight_gap / loose_gap
        logs[1] += self._starts.log_any(loose_gap[1])
        logs[1, 0] = -np.inf
        logs, (draws,) = _merge(logs, _BINS[:1], loose)
        run = Components.of_run(self._runs.span + np.maximum(self._lead, 1), draws, 1 - _PLAIN)
        return logs, self._lead, draws - _PLAIN, *run

    def blocks(self) -> tuple[Kind, Kind]:
        """Return the readings with a stretch seldom listed in each wide gap, and with a hole.

        The gaps cannot tell the two apart, however many there are. Holes are likelier if they are
        few and take up most of the range, and if the blocks between them have many serials each.
        """
        priors, runs, wide = self._priors, self._runs, self._wide
        # A gap with a hole also holds the ends of two blocks.
        gaps, inside = self._narrow + _PLAIN, self._within + self._lead
        ends = 2 * wide + (2 - _PLAIN)
        logs, spacing, variance = self._spacing(gaps, np.maximum(inside, 1), ends)
        # The count of holes j has the prior 1 / (j + 1). It is 0 only if nothing else is possible.
        harmonic = np.maximum(_sums(1 / np.arange(2.0, len(runs.gaps) + 2)), 1 / 2)
        logs += np.log((runs.inner + 1) / (wide + 1) / harmonic[runs.inner.astype(int)])
        logs[:, 0] += math.log(np.finfo(float).eps)
        logs += self._log_prior
        logs[1] += self._starts.log_any(spacing[1])
        logs += _sums(_log_roundness(runs, priors))[self._places]
        beyond = ends * (spacing - 1 + 1 / (gaps + 2))
        unseen = inside - gaps + beyond + 0.5
        variance = (beyond / unseen) ** 2 * (variance + 1 / ends + 1 / beyond)
        variance += (priors.hole_error * (wide + 1) / (runs.inner + 1)) ** 2
        covered = runs.span + np.maximum(self._lead, 1)
        used = np.minimum((unseen + runs.inner) / covered, 1)
        odds = np.log(wide * used ** (priors.unlisted * (1 - wide / (runs.inner + 1))))
        unlisted, (draws,) = _merge(logs + odds, _BINS[:1], wide + _PLAIN)
        run = Components.of_run(covered, np.maximum(draws, 1), 1 - _PLAIN)
        # Series in blocks are seldom tiny or huge: the log of their count has a normal factor.
        surprise = np.log(priors.block_count / (unseen + runs.inner))
        joint = variance + priors.count_spread**2
        gain = variance / joint
        logs += (np.log1p(-gain) - surprise**2 / joint) / 2
        centre = np.log(unseen) + gain * surprise
        square = variance * (1 - gain) + centre**2
        bins = _BINS[: _BINS.searchsorted(len(wide))]
        logs, (wide, centre, square) = _merge(logs, bins, wide, centre, square)
        count = Components.of_moments(runs.inner + 1, centre, np.sqrt(np.abs(square - centre**2)))
        return (unlisted, self._lead, draws - _PLAIN, *run), (logs, self._lead, wide, *count)

    def _spacing(self, gaps: Floats, total: Floats, ends: Floats) -> tuple[Floats, Floats, Floats]:
        """Return the log evidence of all gaps, the mean gap in blocks, and the variance of its log.

        That mean shows in the narrow `gaps`, and roughly in the holes, whose logarithms follow a
        multivariate t with three degrees of freedom about a multiple of a block's length.
        """
        priors, wide, log_gaps = self._priors, self._wide, self._runs.log_gaps
        sums = _sums(log_gaps)[self._places], _sums(log_gaps**2)[self._places]
        holes, holed, spread = np.maximum(wide, 1), wide > 0, priors.hole_spread**2
        mean_log, some, known = sums[0] / holes, np.maximum(gaps, 1), gaps > 0
        own = np.log(total / some)
        implied = mean_log - np.log((gaps + ends) * (priors.hole_size / (wide + 1)))
        variance = spread / holes
        square = np.where(known, own - implied, np.minimum(implied, 0)) ** 2
        joint = variance + 1 / some
        misfit = 1 + square / (3 * joint)
        half, scatter = holes / 2 + 1, 3 * spread + sums[1] - sums[0] * mean_log
        logs = log_gamma(half) - half * np.log(math.pi * scatter) - sums[0] - 2 * np.log(misfit)
        logs += 1.5 * math.log(3 * math.pi * spread) - math.lgamma(1.5)
        logs -= np.log(holes * np.where(known, joint * (3 * math.pi**2 / 4), 1)) / 2
        weight = holed * (4 / 3) / (misfit * variance)
        precision = np.where(known | holed, gaps + weight, 1)
        spacing = np.exp(np.maximum((gaps * own + weight * implied) / precision, 0))
        return holed * logs + known * log_even(some, total), spacing, 1 / precision


def _sums(values: Any) -> Floats:
    """Return the sums of the first 0, 1, 2... of `values`."""
    return np.concatenate([np.zeros((1, *values.shape[1:])), values.cumsum(axis=0)])


def _merge(logs: Floats, bins: Ints, *values: Floats) -> tuple[Floats, list[Floats]]:
    """Add up the weights in bins of j, and average each of `values` there."""
    peak = np.maximum(logs.max(axis=1, keepdims=True), -1 / _TINY)
    weights = np.exp(logs - peak)
    total = np.add.reduceat(weights, bins, axis=1)
    means = [np.add.reduceat(weights * each, bins, axis=1) / total for each in values]
    return np.log(total) + peak, means
