"""The sum of any weight over the integers 0..last, with its partial sums and their inverse."""

import math
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from headcount._core.arrays import Floats, Ints
from headcount._numerics.chebyshev import DEGREE, NODES, TO_SERIES, basis, invert, values_at_nodes
from headcount._numerics.elementwise import blockwise, distinct
from headcount._numerics.panels import HORIZON, LARGEST_LOG, cover, panel_sums, running_sums
from headcount._numerics.rough import LogWeight
from headcount._numerics.search import head_needed, lowest_integer, tail_allowed

_SMALLEST_SHARE, _SMALLEST_PART = 1e-18, 1e-5
"""A share of the total, or a part of one panel, that is smaller has too few digits left."""
_LOG_UNRESOLVED = math.log(1e-6)
"""The share of the total that may lie in panels too narrow for floats."""
_LOG_OMITTED = math.log(1e-14)
"""The share of the first moment that may lie in what the sum left out."""


class Summation:
    """A weight summed over 0..last to about 14 digits, in a time that does not grow with `last`.

    Parameters
    ----------
    log_weight
        The logarithm of the weight, ``-inf`` where it is zero.
    last
        The last integer, or ``inf``.
    smooth
        Whether `log_weight` is an analytic function of real numbers. If not, it is only ever
        evaluated on integers.
    landmarks
        Places near narrow peaks. A lone peak is found without them; one that stands on a broader
        weight may not be.

    Attributes
    ----------
    log_total
        The logarithm of the sum: ``inf`` if it diverges, ``-inf`` if every weight is zero. The
        methods, which treat the weights as a distribution, need it to be finite.
    resolved
        False if floats have too few digits to follow the weight where it matters. Then `log_total`
        is only an order of magnitude, and the methods are of no use.
    """

    def __init__(
        self, log_weight: LogWeight, last: float, *, smooth: bool = True, landmarks: ArrayLike = ()
    ) -> None:
        self._log_weight, self._last, self._smooth = log_weight, last, smooth
        self._landmarks = np.asarray(landmarks, dtype=float)
        with np.errstate(all="ignore"):
            self._cover = cover(log_weight, last, smooth, self._landmarks)
        terms, log_terms, panels, log_beyond, log_unresolved, _ = self._cover
        log_panels = panels.log_scale + np.log(panels.stop - panels.start)
        log_unit = max(log_beyond, log_terms.max(initial=log_panels.max(initial=-math.inf)))
        self.log_total = float(log_unit)
        self.resolved = math.isinf(log_unit) or (
            abs(log_unit) < LARGEST_LOG and log_unresolved < log_unit + _LOG_UNRESOLVED
        )
        if math.isinf(log_unit) or not self.resolved:
            return
        singles = np.exp(np.append(log_terms, log_beyond) - log_unit)
        mass = np.append(panel_sums(panels, log_unit), singles)
        total = mass.sum()
        self._log_unit, self._total = log_unit, total
        self.log_total += math.log(total)

        # Panels, single terms and what lies beyond the horizon, in one row of cells.
        starts = np.concatenate([panels.start, terms, [math.inf]])
        self._panel_of = np.argsort(starts, kind="stable")
        self._start, self._mass = starts[self._panel_of], mass[self._panel_of] / total

    @cached_property
    def _sums(self) -> Floats:
        return running_sums(self._cover.panels, self._log_unit) / float(self._total)

    @cached_property
    def _before(self) -> Floats:
        return np.append(0.0, np.cumsum(self._mass[:-1], dtype=np.longdouble)).astype(float)

    @cached_property
    def _after(self) -> Floats:
        return np.append(np.cumsum(self._mass[:0:-1], dtype=np.longdouble)[::-1], 0.0).astype(float)

    def mean(self) -> float | None:
        """Return the mean of x, or None if it needs a sum of its own that reaches further."""
        terms, log_terms, panels, *_, log_omitted = self._cover
        x = panels.start[:, None] + (panels.stop - panels.start)[:, None] * (NODES + 1) / 2
        moments = panels._replace(
            series=values_at_nodes(panels.series) * (x / x[:, -1:]) @ TO_SERIES
        )
        total = panel_sums(moments, self._log_unit) @ panels.stop
        total += np.exp(log_terms - self._log_unit) @ terms
        complete = total > 0 and log_omitted < self._log_unit + math.log(total) + _LOG_OMITTED
        return float(total / self._total) if complete and self._smooth else None

    def between(self, first: float, last: float) -> "Summation":
        """Sum the same weight over first..last, which become 0..last - first."""
        settings: dict[str, Any] = {"smooth": self._smooth, "landmarks": self._landmarks - first}
        return Summation(lambda x: self._log_weight(first + x), last - first, **settings)

    def share(self, x: Floats, *, above: bool) -> Floats:
        """Return P(X > x) if `above`, else P(X <= x), for a flat array with 0 <= x < last.

        Shares too small for this summation to resolve are taken from a new one of that tail alone.
        """
        x = np.minimum(x, HORIZON / 2)
        result, pending, part, first = np.zeros(x.shape), np.arange(x.size), self, 0.0
        while part.resolved and (scale := math.exp(part.log_total - self.log_total)) > 0:
            shares = blockwise(partial(part._share, above=above), x[pending] - first)
            result[pending] = scale * shares
            pending = pending[np.isnan(shares)]
            if not pending.size:
                break
            edge = x[pending].min() if above else x[pending].max()
            first = edge + 1 if above else 0.0
            part = self.between(first, self._last if above else edge)
            result[pending] = (x[pending] == edge) * math.exp(part.log_total - self.log_total)
            pending = pending[x[pending] != edge]
        return np.minimum(result, 1.0)

    def _share(self, x: Floats, *, above: bool) -> Floats:
        """Return the shares, with NaN for those that lack digits."""
        cell = np.searchsorted(self._start, x, side="right") - 1
        mass = self._mass[cell]
        within = mass.copy()
        inside, panel = self._panels_among(cell)
        start, stop = self._cover.panels.start[panel], self._cover.panels.stop[panel]
        u = np.minimum(2 * (x[inside] + 1 - start) / (stop - start) - 1, 1.0)
        within[inside] = np.where(
            u < 1, np.vecdot(self._sums[panel], basis(u, DEGREE + 2)), mass[inside]
        )
        head, tail = self._before[cell] + within, self._after[cell] + (mass - within)
        shares, rest = (tail, head) if above else (head, tail)
        shares = np.where(shares > 0.5, 1 - rest, shares)  # The smaller one has more decimals.
        least = np.maximum(_SMALLEST_SHARE, _SMALLEST_PART * mass * (within != mass))
        return np.where(shares < least, np.nan, shares)

    def _panels_among(self, cell: Ints) -> tuple[Ints, Ints]:
        """Return the positions in `cell` that are panels, and which panels they are."""
        panel = self._panel_of[cell]
        inside = np.flatnonzero(panel < len(self._sums))
        return inside, panel[inside]

    def quantile(self, p: Floats) -> Floats:
        """Return the smallest x with P(X <= x) >= p, for 0 < p < 1; ``inf`` beyond the horizon."""
        result: Floats = blockwise(self._quantile, p)
        return result

    def _quantile(self, p: Floats) -> Floats:
        # Each half works from its own end, where the cumulative sums have their digits.
        low, head, tail = p <= 0.5, head_needed(p), tail_allowed(p)
        cell = np.where(
            low, np.searchsorted(self._before, head) - 1, np.searchsorted(-self._after, -tail)
        )
        within = np.where(
            low, head - self._before[cell], self._mass[cell] - (tail - self._after[cell])
        )
        x: Floats = self._start[cell]
        inside, panel = self._panels_among(cell)
        if inside.size:
            width = self._cover.panels.stop[panel] - x[inside]
            u = invert(self._sums[panel], within[inside])
            x[inside] += np.clip(np.ceil(width * (u + 1) / 2) - 1, 0, width - 1)
        return x

    def peak(self) -> float:
        """Return the x of the greatest weight; the smallest, if several are tied."""
        terms, log_terms, panels, *_ = self._cover
        around = panels.log_scale >= panels.log_scale.max(initial=-math.inf)
        start, stop = panels.start[around][:, None], panels.stop[around][:, None]
        nodes = (start + (stop - start) * (NODES + 1) / 2).round().ravel()
        best = terms[log_terms == log_terms.max()].min() + np.arange(-1, 2)
        known = np.concatenate([[0], best.clip(0, self._last), nodes, panels.start, panels.stop])
        # Ties are judged relative to the values, which must therefore not be near 0.
        highest = panels.log_scale.max(initial=log_terms.max())
        level = highest + max(1.0, abs(highest))
        with np.errstate(all="ignore"):
            return lowest_integer(lambda x: level - self._log_weight(x), distinct(known))
