"""The paths of a counter under all its readings, each with its share of the draws."""

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._numerics.threads import one_blas_thread
from headcount._rate.model.counter import Counter
from headcount._rate.model.sightings import Sightings


class Mixture:
    """Draws from the posterior, averaged over readings. Times are sorted days since 1970."""

    @one_blas_thread
    def __init__(self, readings: list[Sightings], draws: int) -> None:
        ends = np.round(draws * np.cumsum([0, *(each.probability for each in readings)]))
        self._readings = readings
        self._counters = [
            Counter(each._anchors, each._jumps, share, closing=each.last_serials)
            for each, share in zip(readings, np.diff(ends).astype(int).tolist(), strict=True)
        ]

    def counts(self, times: Floats) -> Ints:
        """Draw the count issued since the first of the `times`, by time and draw."""
        paths = np.hstack(self._paths(times))
        return np.asarray(paths - paths[0])

    def serials(self, times: Floats) -> Ints | Floats:
        """Draw the last serial issued, by time and draw: as floats, if they outgrow 64 bits."""
        serials = []
        for each, counter, paths in zip(
            self._readings, self._counters, self._paths(times), strict=True
        ):
            positions = counter.positions(paths)
            fits = each.origin + each.step * int(np.abs(positions).max()) < 2**63
            kind = int if fits else float
            serials.append(kind(each.origin) + kind(each.step) * positions)
        return np.hstack(serials)

    @one_blas_thread
    def total(self) -> Ints:
        """Draw the count issued after the first serial that is kept, up to the last."""
        return np.concatenate([counter.total() for counter in self._counters])

    def season(self) -> Floats:
        """Return the relative rate in each month of the year, by draw."""
        return np.vstack([counter.clock.year for counter in self._counters])

    @one_blas_thread
    def _paths(self, times: Floats) -> list[Ints]:
        paths = []
        for each, counter in zip(self._readings, self._counters, strict=True):
            # Looking back, the counter stops where the serials would turn negative.
            floor = -(each.origin // each.step) - int(each.serials[each.kept[0]] < each.step)
            paths.append(np.maximum(counter.paths(times), max(floor, np.iinfo(np.int64).min)))
        return paths
