"""The paths of a counter under all its readings, each with its share of the draws."""

from __future__ import annotations

from typing import Any

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._numerics.threads import one_blas_thread
from headcount._rate.model.counter import Counter
from headcount._rate.model.cycle import Clock
from headcount._rate.model.pace import fit_clock
from headcount._rate.model.sightings import Sightings


class Mixture:
    """Draws from the posterior, averaged over readings. Times are sorted days since 1970."""

    @one_blas_thread
    def __init__(self, readings: list[Sightings], clocks: list[Clock], *, closing: bool) -> None:
        self.clocks, self._closing = clocks, closing
        self.counters = [
            (each, Counter(each.anchors, clock, closing=closing))
            for each, clock in zip(readings, clocks, strict=True)
        ]

    @classmethod
    @one_blas_thread
    def fitted(cls, readings: list[Sightings], draws: int, *, closing: bool) -> Mixture:
        """Draw clocks for each reading, in proportion to its probability."""
        ends = np.round(draws * np.cumsum([0, *(each.probability for each in readings)]))
        clocks = [
            fit_clock(each.anchors.bridged(), share, np.random.default_rng(0))
            for each, share in zip(readings, np.diff(ends).astype(int).tolist(), strict=True)
        ]
        return cls(readings, clocks, closing=closing)

    def thinned(self, draws: int) -> Mixture:
        """Return the same mixture with about so many draws."""
        every = max(sum(clock.burst.size for clock in self.clocks) // draws, 1)
        clocks = [clock.thinned(every) for clock in self.clocks]
        return Mixture([each for each, _ in self.counters], clocks, closing=self._closing)

    @one_blas_thread
    def paths(self, times: Floats) -> Ints:
        """Draw a running count, by time and draw. The first and the last row are at infinity."""
        paths = []
        for each, counter in self.counters:
            # Looking back, the counter stops where the serials would turn negative.
            floor = -(each.origin // each.step) - int(each.places[each.kept[0]] < each.step)
            paths.append(np.maximum(counter.paths(times), max(floor, np.iinfo(np.int64).min)))
        return np.hstack(paths)

    def serials(self, paths: Ints) -> Ints:
        """Turn `paths` into the last serial issued: as floats, if they outgrow 64 bits."""
        ends = np.cumsum([clock.burst.size for clock in self.clocks])
        serials = []
        for (each, counter), own in zip(self.counters, np.hsplit(paths, ends), strict=False):
            positions = counter.positions(own)
            fits = each.origin + each.step * int(np.abs(positions).max()) < 2**63
            kind: Any = int if fits else float
            serials.append(each.numbering.serials(kind(each.origin) + kind(each.step) * positions))
        return np.hstack(serials)
