"""What the models of captures and of removals share: priors, a peak, and a spline for speed."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Floats
from headcount._core.wording import listed
from headcount._inference.evidence import Evidence
from headcount._numerics.threads import one_blas_thread

EQUAL = "equal catchability"
UNEQUAL = "unequal catchability"
JUDGED = "Chosen with the benchmark's studies in view"
"""The source of a prior that no script has fitted."""

CONVERGED = 1e-7
"""Newton's method stops when it has less log likelihood than this to gain."""
MOST_STEPS = 100

_FAR_KNOTS = np.array([1.0, 2.5, 5, 10])
"""In log(unseen), past where the peak may lie. Beyond them the likelihood is a power law."""
_GRID = np.linspace(0, 1, 41)
_TOLERANCE = 2e-3
"""The miss at which a stretch is halved again. The finished spline is some ten times closer."""
_MOST_HALVINGS = 16


class Normal(NamedTuple):
    """A normal prior."""

    mean: float = 0.0
    sd: float = 0.0

    def __str__(self) -> str:
        return f"normal with mean {self.mean:g} and sd {self.sd:g}"


class OneOf(NamedTuple):
    """A prior on a few values, which are equally likely unless they have `chances`."""

    values: tuple[float, ...]
    chances: tuple[float, ...] = ()

    def items(self) -> list[tuple[float, float]]:
        """Return each value with its probability."""
        chances = self.chances or [1 / len(self.values)] * len(self.values)
        return list(zip(self.values, chances, strict=True))

    def __str__(self) -> str:
        values, chances = ([f"{each:g}" for each in part] for part in self)
        return listed(values).replace(" and ", " or ") + (
            f" with probabilities {listed(chances)}" if chances else ""
        )


class Expected(NamedTuple):
    """Counts that were seen, with their means and variances under a fitted model.

    For histories they are the numbers caught once, twice and so on; for a Schnabel table, the
    recaptures of each occasion; for removals, the catches.
    """

    seen: Floats
    fitted: Floats
    variance: Floats
    parameters: int
    """How many of the counts a fit can match whatever they are."""


class CaptureModel(Evidence):
    """One account of how the individuals came to be caught. `lower` is the number seen."""

    decay: int
    """The likelihood ends by falling as the count to the power of minus this."""
    priors: object = None
    """The table of the priors of its parameters, if it has any."""
    description: str
    """Its name among biologists, with the reference."""

    @abstractmethod
    def log_given(self, unseen: Floats) -> Floats:
        """Return the log likelihood of each number of unseen individuals."""

    @abstractmethod
    def expected(self, unseen: float) -> Expected:
        """Fit the other parameters, given this number of unseen individuals."""

    def extremes(self) -> "dict[str, CaptureModel]":
        """Return the model at each end of a prior that more data of this kind would not correct."""
        return {}

    def log_likelihood(self, n: Floats) -> Floats:
        return self.log_shape(0, n)

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        return self.log_given(np.maximum(offset + float(origin - self.lower), 0.0))

    @cached_property
    def peak(self) -> float:
        """The number unseen at which the likelihood is greatest."""
        places = self._reach * _GRID
        while True:
            logs = self.log_given(np.expm1(places))
            at = int(np.clip(logs.argmax(), 1, _GRID.size - 2))
            before, middle, after = logs[at - 1 : at + 2]
            # So near the peak the log likelihood is a parabola.
            if np.ptp(logs[at - 1 : at + 2]) < 1 / 2:
                shift = (after - before) / max(2 * (2 * middle - before - after), CONVERGED)
                return math.expm1(places[at] + np.clip(shift, -1, 1) * (places[1] - places[0]))
            places = places[at - 1] + (places[at + 1] - places[at - 1]) * _GRID

    @property
    def _reach(self) -> float:
        """A value of log(1 + unseen) beyond the peak."""
        return math.log1p(self.lower**2 / max(self.decay, 1) + self.lower)


class Spline:
    """The cubic spline through values at rising knots, whose two end pieces are parabolas.

    SciPy's would take several times longer to import than a whole fit takes.
    """

    def __init__(self, knots: Floats, values: Floats) -> None:
        self.knots, self.values, self._widths = knots, values, np.diff(knots)
        system = np.diag(self._widths, 1) + np.diag(self._widths, -1)
        system += np.diag(2 * system.sum(axis=1))
        system[0, :2] = system[-1, -2:] = 1, -1
        bends = np.pad(np.diff(np.diff(values) / self._widths), 1)
        self._curvatures = np.linalg.solve(system, 6 * bends)

    def __call__(self, x: Floats) -> Floats:
        at = np.searchsorted(self.knots[1:-1], x)
        t = (x - self.knots[at]) / self._widths[at]
        line = self.values[at] + t * (self.values[at + 1] - self.values[at])
        sag = (2 - t) * self._curvatures[at] + (1 + t) * self._curvatures[at + 1]
        y: Floats = line - t * (1 - t) * sag * self._widths[at] ** 2 / 6
        return y


class TabulatedModel(CaptureModel):
    """A model that takes an integral for each count, and so is computed at few and interpolated."""

    @abstractmethod
    def integrate(self, unseen: Floats) -> Floats:
        """Compute the log likelihoods, with a row for each strength of heterogeneity."""

    def log_given(self, unseen: Floats) -> Floats:
        spline = self.splines[0]
        place, end = np.log1p(unseen), spline.knots[-1]
        logs: Floats = spline(np.minimum(place, end)) - self.decay * np.maximum(place - end, 0.0)
        return logs

    def landmarks(self) -> Sequence[float]:
        spline = self.splines[0]
        return [self.lower + math.expm1(spline.knots[spline.values.argmax()])]

    def extremes(self) -> dict[str, CaptureModel]:
        found: dict[str, CaptureModel] = {}
        for level, spline in zip(["weak", "strong"], self.splines[1:], strict=False):
            found[f"{level} differences in catchability"] = model = copy(self)
            model.splines = [spline]
        return found

    @cached_property
    @one_blas_thread
    def splines(self) -> list[Spline]:
        """The log likelihood against log(1 + unseen), and then that for each strength."""
        reach = self._reach
        knots = np.append(np.linspace(0, reach, 2 + int(reach)), reach + _FAR_KNOTS)
        return tabulate(lambda place: self.integrate(np.expm1(place)), knots)


def tabulate(log_densities: Callable[[Floats], Floats], knots: Floats) -> list[Spline]:
    """Return splines through the mean of some smooth densities, and then through each, as logs.

    Knots are added until the first fits. The error allowed grows with the depth below the peak, so
    they gather where the mass is.
    """

    def with_mean(x: Floats) -> Floats:
        rows = log_densities(x)
        return np.vstack([np.logaddexp.reduce(rows) - np.log(len(rows)), rows])

    unchecked = (knots[:-1] + knots[1:]) / 2
    rows, found = np.hsplit(with_mean(np.append(knots, unchecked)), [knots.size])
    for _ in range(_MOST_HALVINGS):
        miss = np.abs(Spline(knots, rows[0])(unchecked) - found[0])
        knots, order = np.unique(np.append(knots, unchecked), return_index=True)
        rows = np.hstack([rows, found])[:, order]
        at = np.searchsorted(knots, unchecked)
        depth = rows[0].max() - rows[0, [at - 1, at, at + 1]].max(axis=0)
        if not (at := at[miss > _TOLERANCE * (1 + depth) ** 2]).size:
            break
        unchecked = np.concatenate([knots[at - 1] + knots[at], knots[at] + knots[at + 1]]) / 2
        found = with_mean(unchecked)
    return [Spline(knots, row) for row in (rows if len(rows) > 2 else rows[:1])]
