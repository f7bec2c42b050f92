"""The median, mean and interval of each group."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Bools, Floats, Ints
from headcount._core.errors import InputError
from headcount._core.progress import progress
from headcount._core.spelling import option
from headcount._distributions.base import Distribution
from headcount._distributions.priors import PowerLaw
from headcount._groups.model.pooling.summaries import Summaries, whole_counts
from headcount._inference.evidence import Evidence
from headcount._inference.posterior import LEAST_SHORTCUT, Prior, combine
from headcount._numerics.special import summary_levels
from headcount._serials.model.last import PlainOrLast, odds_on_last
from headcount._serials.model.likelihood import SerialLikelihood
from headcount._serials.model.mixture import Mixture


class Figures:
    """Each row's figures, held as excesses over a `least` count so that floats lose no digit."""

    def __init__(self, least: Ints, prob: float) -> None:
        self._least, self._prob, self._excess = least, prob, np.zeros((4, len(least)))
        self._levels = summary_levels(prob)

    def columns(self, present: Bools) -> dict[str, NDArray[Any]]:
        """Return the columns median, mean, low and high, masked in the rows that have none."""
        median, low, high = (whole_counts(self._least, each) for each in self._excess[:3])
        found = {"median": median, "mean": self._least + self._excess[3], "low": low, "high": high}
        return {name: only(cells, present) for name, cells in found.items()}

    def fill(self, rows: Ints, median: Any, mean: Any, low: Any, high: Any) -> None:
        """Set the figures of some rows."""
        self._excess[:, rows] = [each - self._least[rows] for each in (median, low, high, mean)]

    def fill_from(self, rows: Ints, counts: Mixture) -> None:
        """Set them from the distributions of all of those rows."""
        median, low, high = counts.quantiles(self._levels).T
        self.fill(rows, median, counts.mean(), low, high)

    def set(self, rows: Ints | list[int], count: Distribution[Any]) -> None:
        """Set rows that have the same least count from the distribution that they share."""
        figures = count.median(), *count.interval(self._prob), count.mean()
        self._excess[:, rows] = [[float(each - int(self._least[rows[0]]))] for each in figures]

    def set_plain(
        self, rows: Ints, groups: Summaries, prior: Prior, *, last: bool
    ) -> dict[int, str]:
        """Set some rows from their summaries, and return the reason for each that has no figures.

        Groups that differ only in how many numbers they cover share one call of the closed form.
        The rest need the general posterior, once for each distinct summary.
        """
        shapes, pending = (groups.draws, groups.open_ends), np.zeros(len(groups), dtype=bool)
        pending[rows] = True
        if isinstance(prior, PowerLaw) and self._levels[1] >= LEAST_SHORTCUT:
            for alike in _classes(rows[groups.covered[rows] >= prior.lower], *shapes):
                if tail := _likelihood(groups, alike[0], last=last).closed_form(prior):
                    covered, places = _without_many_repeats(groups.covered[alike])
                    quantiles = (tail.quantile(covered, level) for level in self._levels)
                    for row, excess in enumerate([*quantiles, tail.mean(covered)]):
                        self._excess[row][alike] = excess[places]
                    pending[alike] = False
        reasons: dict[int, str] = {}
        distinct = list(_classes(np.flatnonzero(pending), *shapes, groups.covered))
        for done, alike in enumerate(distinct):
            if done % 200 == 0:
                progress.info("Estimating: %s of %s distinct groups", done, len(distinct))
            try:
                self.set(alike, combine(prior, (_likelihood(groups, alike[0], last=last),)))
            except InputError as error:
                blind = groups.draws[alike[0]] < groups.open_ends[alike[0]]
                reasons |= dict.fromkeys(alike.tolist(), _no_size() if blind else str(error))
        return reasons


def only(values: NDArray[Any], present: Bools) -> NDArray[Any]:
    """Mask the `values` that are not `present`."""
    return values if present.all() else np.ma.masked_array(values, ~present)


def _no_size() -> str:
    remedies = f"{option('first')} or {option('pool', True)}"
    return f"One serial with an unknown start shows no size. Give {remedies}."


def _likelihood(groups: Summaries, index: int, *, last: bool) -> Evidence:
    draws = int(groups.draws[index])
    plain = SerialLikelihood(
        () if groups.replace else (draws,),
        int(groups.covered[index]),
        redraws=draws if groups.replace else 0,
        open_ends=int(groups.open_ends[index]),
    )
    return PlainOrLast(plain, odds) if last and (odds := odds_on_last(draws)) else plain


def _classes(rows: Ints, *columns: NDArray[Any]) -> Iterator[Ints]:
    """Yield each set of `rows` that agree in all `columns`."""
    if len(rows):
        # Most columns are constant, and sorting by those would take most of the time.
        keys = [each[rows] for each in columns]
        keys = [each for each in keys if np.ptp(each)] or keys[:1]
        order = np.lexsort(keys)
        changes = np.any([np.diff(each[order]) != 0 for each in keys], axis=0)
        yield from np.split(rows[order], np.flatnonzero(changes) + 1)


def _without_many_repeats(values: Ints) -> tuple[Floats, Ints]:
    """Return `values` as floats, and where to find each. Repeats go if that needs no sorting."""
    if values.max() > 4 * len(values):
        return values.astype(np.float64), np.arange(len(values))
    present = np.bincount(values) > 0
    return np.flatnonzero(present).astype(np.float64), (present.cumsum() - 1)[values]
