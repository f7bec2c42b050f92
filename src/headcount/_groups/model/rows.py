"""The median, mean and interval of each group on its own."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Floats, Ints
from headcount._core.errors import InputError
from headcount._core.progress import progress
from headcount._distributions.base import Distribution
from headcount._distributions.priors import PowerLaw
from headcount._groups.model.pooling import Summaries
from headcount._inference.evidence import Evidence
from headcount._inference.posterior import LEAST_SHORTCUT, Prior, combine
from headcount._serials.model.last import PlainOrLast, odds_on_last
from headcount._serials.model.likelihood import SerialLikelihood
from headcount._serials.model.mixture import Mixture

_REPORT_EVERY = 200


class Figures:
    """The `columns` median, mean, low and high, which hold whole numbers as long as they can."""

    def __init__(self, count: int, prob: float) -> None:
        self._prob = prob
        kinds = {"median": np.int64, "mean": np.float64, "low": np.int64, "high": np.int64}
        self.columns: dict[str, NDArray[Any]] = {
            name: np.zeros(count, kind) for name, kind in kinds.items()
        }

    def fill(self, rows: Ints, *figures: NDArray[Any]) -> None:
        """Set the four figures of some rows."""
        for (name, column), cells in zip(self.columns.items(), figures, strict=True):
            if cells.dtype.kind != "i" and not ((cells < 2**63).all() and (cells % 1 == 0).all()):
                self.columns[name] = column.astype(np.float64, copy=False)
            self.columns[name][rows] = cells

    def fill_from(self, rows: Ints, counts: Mixture) -> None:
        """Set them from the distributions of all of those rows."""
        if len(rows):
            levels = 0.5, (1 - self._prob) / 2, (1 + self._prob) / 2
            median, low, high = counts.quantiles(levels).T
            self.fill(rows, median, counts.mean(), low, high)

    def set(self, row: int, count: Distribution[Any]) -> None:
        """Set one row from its distribution."""
        figures = count.median(), count.mean(), *count.interval(self._prob)
        self.fill(np.array([row]), *(np.array([each]) for each in figures))


def separate_rows(
    groups: Summaries, prior: Prior, prob: float, *, last: bool
) -> tuple[tuple[NDArray[Any], ...], dict[int, str]]:
    """Return the columns median, mean, low and high, and the reason for each row that has none.

    Groups that differ only in how many numbers they cover share one call of the closed form. The
    rest need the general posterior, once for each distinct summary.
    """
    levels = 0.5, (1 - prob) / 2, (1 + prob) / 2
    # Counts are held as excesses over `covered`, which floats do not round however large that is.
    excess = np.zeros((4, len(groups)))
    general = np.ones(len(groups), dtype=bool)
    shapes = groups.draws, groups.open_ends

    def likelihood(index: int) -> Evidence:
        draws, open_ends = (int(column[index]) for column in shapes)
        plain = SerialLikelihood(
            () if groups.replace else (draws,),
            int(groups.covered[index]),
            redraws=draws if groups.replace else 0,
            open_ends=open_ends,
        )
        return PlainOrLast(plain, odds) if last and (odds := odds_on_last(draws)) else plain

    if isinstance(prior, PowerLaw) and levels[1] >= LEAST_SHORTCUT:
        for alike in _classes(*shapes):
            if prior.lower > 1:
                alike = alike[groups.covered[alike] >= prior.lower]
            if len(alike) and (tail := likelihood(alike[0]).closed_form(prior)):
                covered, spots = _without_many_repeats(groups.covered[alike])
                figures = *(tail.quantile(covered, level) for level in levels), tail.mean(covered)
                for row, figure in zip(excess, figures, strict=True):
                    row[alike] = figure[spots]
                general[alike] = False

    reasons: dict[int, str] = {}
    places = np.flatnonzero(general)
    distinct = list(_classes(*(column[places] for column in (*shapes, groups.covered))))
    for done, members in enumerate(distinct):
        if done % _REPORT_EVERY == 0:
            progress.info("Estimating: %s of %s distinct groups", f"{done:,}", f"{len(distinct):,}")
        alike = places[members]
        try:
            excess[:, alike] = _excesses(likelihood(alike[0]), prior, levels)[:, None]
        except InputError as error:
            reasons |= dict.fromkeys(alike.tolist(), str(error))
    median, low, high = (_counts(groups.covered, row) for row in excess[:3])
    return (median, groups.covered + excess[3], low, high), reasons


def _classes(*columns: NDArray[Any]) -> Iterator[Ints]:
    """Yield the indices of each set of entries that agree in all `columns`."""
    if len(columns[0]):
        # Most columns are constant, and sorting by those would take most of the time.
        columns = tuple(each for each in columns if each.min() < each.max()) or columns[:1]
        order = np.lexsort(columns)
        changes = np.any([np.diff(column[order]) != 0 for column in columns], axis=0)
        yield from np.split(order, np.flatnonzero(changes) + 1)


def _without_many_repeats(values: Ints) -> tuple[Floats, Ints]:
    """Return `values` as floats, and where to find each. Repeats go if that needs no sorting."""
    if values.max() > 4 * len(values):
        return values.astype(np.float64), np.arange(len(values))
    present = np.bincount(values) > 0
    return np.flatnonzero(present).astype(np.float64), (present.cumsum() - 1)[values]


def _excesses(likelihood: Evidence, prior: Prior, levels: tuple[float, ...]) -> Floats:
    posterior = combine(prior, (likelihood,))
    counts = [*map(posterior.ppf, levels), posterior.mean()]
    return np.array([count - likelihood.lower for count in counts], dtype=np.float64)


def _counts(covered: Ints, excess: Floats) -> NDArray[Any]:
    """Add as 64-bit integers, unless a sum is too large for that or is no whole number."""
    if covered.max(initial=0) + excess.max(initial=0) < 2.0**63:
        counts = excess.astype(np.int64)
        if np.array_equal(counts, excess):
            return np.add(counts, covered, out=counts)
    return covered + excess
