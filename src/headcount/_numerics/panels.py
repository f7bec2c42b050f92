"""Cover the integers 0..last with single terms and with panels on which a weight is a polynomial.

The sum of a polynomial over integers is exact by the Euler-Maclaurin formula, so a panel costs 25
evaluations whether it holds a thousand integers or 1e18. Panels start as octaves and are split
until they fit. Whatever will not fit, a jump or a kink, ends up in single terms.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev

from headcount._core.arrays import Bools, Floats
from headcount._core.errors import InputError
from headcount._numerics.chebyshev import DEGREE, NODES, TO_SERIES
from headcount._numerics.elementwise import distinct
from headcount._numerics.rough import TOLERABLE_NOISE, LogWeight, noise_level

HORIZON = 2.0**1000
"""Where an unbounded range is handed over to a power law."""
MOST_TERMS = 10_000_000

_TOLERANCE = 1e-13
_NEGLIGIBLE = 75.0
"""A panel this far below the largest, in log mass, is left out."""
_BELOW_ROUNDING = 37.0
"""An error this far below the largest panel, in log mass, is lost in the sum's last digit."""
_NARROWEST = 256
"""Narrower panels are summed term by term; their nodes would not be distinct integers."""
_ROUGH_WHOLE, _ROUGH_REACH = 2.0**21, 2.0**40
"""A rough weight is summed plainly if it ends before the first. Otherwise it is searched up to the
second, even where a first look finds nothing."""
_SMOOTH_EDGES = np.exp2(np.arange(8, 1001, dtype=np.float64))
_ROUGH_EDGES = distinct(np.exp2(np.arange(16, 64, 1 / 8)).round(), _SMOOTH_EDGES[8:])
_FINEST = 2.0**-42
"""Floats cannot place the nodes of a panel that is narrower than this share of its start."""
LARGEST_LOG = TOLERABLE_NOISE / 1e-15
"""A log weight of greater magnitude has too few decimals to tell how the weight varies."""
_QUARTERS = np.linspace(0, 1, 5)


class NotANumberError(ArithmeticError):
    """The weight is NaN at the integer that is the error's argument."""


class Panels(NamedTuple):
    """Ranges ``start <= x < stop``, with Chebyshev series of weight / exp(log_scale) on them."""

    start: Floats
    stop: Floats
    log_scale: Floats
    series: Floats

    def select(self, chosen: Bools) -> "Panels":
        """Return the chosen panels."""
        return Panels(*(member[chosen] for member in self))


class Cover(NamedTuple):
    """Everything that is not negligible in a sum."""

    terms: Floats
    log_terms: Floats
    panels: Panels
    log_beyond: float
    """The log of the sum beyond the horizon; infinite if it diverges."""
    log_unresolved: float
    """The log mass of the largest panel that does not fit, yet is too narrow to split."""
    log_omitted_moment: float
    """Roughly the log of the largest part of the first moment that was left out."""


def cover(log_weight: LogWeight, last: float, smooth: bool, landmarks: Floats) -> Cover:
    """Cover 0..last. The arguments are those of `Summation`."""
    log_weight = partial(_never_nan, log_weight)
    edges = _first_edges(last, smooth)
    landmarks = landmarks[(landmarks > edges[0]) & (landmarks < edges[-1])].round()
    # Few counts reach 2**64, so from there a smooth weight is first tried on every eighth octave.
    probed = np.concatenate([edges[:56], edges[56 :: 8 if smooth else 1], edges[-1:]])
    probed = distinct(probed, landmarks)
    edges = distinct(edges, landmarks)
    log_probed = log_weight(probed)
    log_beyond = _log_beyond(probed, log_probed, last)
    log_masses = log_probed + np.log1p(probed)
    # Log weights keep pointing at a peak from far away, so the best edge is next to it.
    floor = _negligible_below(log_masses.max())
    large = log_masses >= floor
    matters = large[:-1] | large[1:]
    log_omitted_moment = max(
        (log_masses + np.log1p(probed))[~large].max(initial=floor + math.log1p(probed[large][-1])),
        _log_beyond(probed, log_masses, last),
    )
    if not smooth:
        matters |= probed[:-1] < _ROUGH_REACH
    matters = matters[np.searchsorted(probed, edges[:-1], side="right") - 1]
    terms = [np.arange(edges[0]), edges[-1:]]
    start, stop = _wide(edges[:-1][matters], edges[1:][matters], _NARROWEST, terms)

    kept = [Panels(start[:0], stop[:0], start[:0], np.empty((0, DEGREE + 1)))]
    largest = log_unresolved = -math.inf
    log_terms = np.empty(0)
    while True:
        # A call of the weight costs more than its elements, so new terms share one with the nodes.
        x, offsets = np.concatenate(terms), _node_offsets(stop - start, smooth)
        logs = log_weight(np.append(start[:, None] + offsets, x[log_terms.size :]))
        log_terms = np.append(log_terms, logs[offsets.size :])
        if not start.size or log_beyond == math.inf:
            break
        logs = logs[: offsets.size].reshape(offsets.shape)
        panels, fits, error = _fit(start, stop, logs, smooth, largest)
        # A smooth weight seldom has noise, so it is split once before that is measured.
        if (close := ~fits & (error < TOLERABLE_NOISE)).any() and (kept[1:] or not smooth):
            fits[close] = error[close] < _noise(log_weight, start[close], stop[close])
        log_masses = panels.log_scale + np.log(stop - start)
        if np.isposinf(log_masses).any():
            log_beyond = math.inf
            break
        finest = ~fits & (stop - start < start * _FINEST)
        log_unresolved = log_masses[finest].max(initial=log_unresolved)
        fits |= finest
        matters = log_masses > _negligible_below(max(largest, log_masses.max()))
        largest = log_masses[fits].max(initial=largest)
        kept.append(panels.select(matters & fits))
        if not (split := matters & ~fits).any():
            break
        start, stop = _split(start[split], stop[split], terms)

    panels = Panels(*map(np.concatenate, zip(*kept, strict=True)))
    return Cover(x, log_terms, panels, log_beyond, log_unresolved, log_omitted_moment)


def _negligible_below(log_largest: float) -> float:
    """Return the log mass below which a panel is left out, allowing for rounding of the logs."""
    return log_largest - _NEGLIGIBLE - min(abs(log_largest), 1e308) / LARGEST_LOG


def _node_offsets(width: Floats, smooth: bool) -> Floats:
    offsets: Floats = width[:, None] * ((NODES + 1) / 2)
    return offsets if smooth else offsets.round()


def _never_nan(log_weight: LogWeight, x: Floats) -> Floats:
    logs = log_weight(x)
    if math.isnan(logs.max(initial=0.0)):
        raise NotANumberError(float(x[np.isnan(logs)].min()))
    return logs


def _first_edges(last: float, smooth: bool) -> Floats:
    if last <= (2 * _NARROWEST if smooth else _ROUGH_WHOLE):
        return np.array([last])
    edges = _SMOOTH_EDGES if smooth else _ROUGH_EDGES
    return edges if last > HORIZON else np.append(edges[edges * 1.05 + _NARROWEST < last], last)


def _log_beyond(edges: Floats, log_edges: Floats, last: float) -> float:
    """Integrate the power law that the last edges follow, if the range goes on."""
    if last <= HORIZON:
        return -math.inf
    if not np.isfinite(log_edges[-1]):
        return float(log_edges[-1])
    first = np.searchsorted(edges, HORIZON / 2.0**100)
    decay = (log_edges[first] - log_edges[-1]) / math.log(edges[-1] / edges[first]) - 1
    return float(log_edges[-1] + math.log(HORIZON / decay)) if decay > 1e-7 else math.inf


def _fit(
    start: Floats, stop: Floats, logs: Floats, smooth: bool, log_largest: float
) -> tuple[Panels, Bools, Floats]:
    """Interpolate the weight from its `logs` at the nodes. Say where it fits, and the error."""
    width = stop - start
    log_scale = logs.max(axis=1)
    values = np.exp(logs - np.where(np.isfinite(log_scale), log_scale, 0.0)[:, None])
    series = values @ TO_SERIES
    if not smooth:
        # Fit again where rounding has moved the nodes noticeably, unless the weight is all zero.
        moved = (width < 2.0**50) & np.isfinite(log_scale)
        basis = chebyshev.chebvander(
            2 * _node_offsets(width[moved], smooth) / width[moved, None] - 1, DEGREE
        )
        series[moved] = np.linalg.solve(basis, values[moved, :, None])[..., 0]

    error = np.abs(series[:, -3:]).max(axis=1)
    # Rounding limits the fit where the logs are large, and where a range is so narrow for its
    # distance from 0 that floats cannot place the nodes.
    rounding = 1e-15 * (np.abs(log_scale) + start / width)
    fits = error < _TOLERANCE + np.minimum(rounding, TOLERABLE_NOISE)
    if (coarse := np.abs(log_scale) > LARGEST_LOG).any():
        # Such logs may lead to a peak where they are small, unless all they show is rounding.
        fits |= coarse & ~(np.ptp(logs, axis=1) > np.abs(log_scale) / LARGEST_LOG)
    if not smooth:  # A function of rounded counts is a staircase, whose steps cannot move the sum.
        fits |= np.log(error * width) + log_scale < log_largest - _BELOW_ROUNDING
    return Panels(start, stop, log_scale, series), fits, error


def _noise(log_weight: LogWeight, start: Floats, stop: Floats) -> Floats:
    """Return the weight's own rounding error on each range, which splitting cannot beat."""
    # A jump could fool one probe, but not both.
    probes = np.floor(start + np.outer([0.3, 0.7], stop - start))
    noise = noise_level(log_weight, probes.ravel(), np.tile((stop - start) * 1e-5, 2))
    least: Floats = noise.reshape(probes.shape).min(axis=0)
    return least


def _wide(start: Floats, stop: Floats, least: int, terms: list[Floats]) -> tuple[Floats, Floats]:
    """Return the ranges of at least this width, and add the others to `terms`."""
    narrow = stop - start < least
    terms.extend(map(np.arange, start[narrow], stop[narrow]))
    return start[~narrow], stop[~narrow]


def _split(start: Floats, stop: Floats, terms: list[Floats]) -> tuple[Floats, Floats]:
    """Quarter the ranges; those that are too narrow for it are added to `terms` instead."""
    start, stop = _wide(start, stop, 4 * _NARROWEST, terms)
    if sum(map(len, terms)) + 4 * _NARROWEST * start.size > MOST_TERMS:
        raise InputError(
            f"The function is irregular over more than {MOST_TERMS:,} whole numbers, which is the "
            "limit for plain summation. Give the prior a lower and an upper bound."
        )
    edges = start[:, None] + np.floor((stop - start)[:, None] * _QUARTERS)
    return edges[:, :-1].ravel(), edges[:, 1:].ravel()


def _euler_maclaurin() -> tuple[Floats, Floats]:
    """Return the matrices, and their powers of the half-width, that turn a series into its sum."""
    identity = np.eye(DEGREE + 1)
    bernoulli = {0: -1 / 2, 1: 1 / 12, 3: -1 / 720, 5: 1 / 30240, 7: -1 / 1209600}
    matrices = np.zeros((1 + len(bernoulli), DEGREE + 1, DEGREE + 2))
    matrices[0] = chebyshev.chebint(identity, axis=1)
    for matrix, (order, factor) in zip(matrices[1:], bernoulli.items(), strict=True):
        matrix[:, : DEGREE + 1 - order] = factor * chebyshev.chebder(identity, order, axis=1)
    matrices[..., 0] -= matrices @ (-1.0) ** np.arange(DEGREE + 2)  # Start each sum at 0.
    return matrices, np.array([1.0, *(-order for order in bernoulli)])


_SUM_MATRICES, _SUM_POWERS = _euler_maclaurin()
_WHOLE_SUMS = _SUM_MATRICES.sum(axis=2).T


def _factors(panels: Panels, log_unit: float) -> Floats:
    """Return what each of the Euler-Maclaurin matrices is multiplied by, a row for each panel."""
    log_half = np.log((panels.stop - panels.start) / 2)[:, None]
    return np.exp((panels.log_scale - log_unit)[:, None] + log_half * _SUM_POWERS)


def panel_sums(panels: Panels, log_unit: float) -> Floats:
    """Return the sum over each panel, in units of ``exp(log_unit)``."""
    sums: Floats = np.vecdot(_factors(panels, log_unit), panels.series @ _WHOLE_SUMS)
    return sums


def running_sums(panels: Panels, log_unit: float) -> Floats:
    """Return, for each panel, the Chebyshev series in y of the sum over ``start <= x < y``."""
    terms = _factors(panels, log_unit).T[..., None] * (panels.series @ _SUM_MATRICES)
    sums: Floats = terms.sum(axis=0)
    return sums
