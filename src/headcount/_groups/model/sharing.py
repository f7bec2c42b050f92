"""Rows that may share a counter, and each one's part of it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._core.errors import InputError
from headcount._distributions.discrete import DiscreteDistribution
from headcount._distributions.sums import mix_counts
from headcount._groups.model.counters import weigh_counters
from headcount._groups.model.evidence import FIRST_ROWS, MOST_GROUPS, GroupEvidence
from headcount._groups.model.pooling.total import DRAWS, STRATA, from_draws
from headcount._groups.model.priors import NEGLIGIBLE, PRIORS
from headcount._inference.posterior import Prior
from headcount._serials.model.posterior import SerialPosterior
from headcount._serials.model.priors import Beliefs
from headcount._serials.model.sample import Sample

Count = DiscreteDistribution[int]

_MOST_WEIGHED = 2000
"""The evidence of a larger family is that of so many of its labels."""


class Sharing:
    """Rows that may share a counter: how probable that is, and how far the counter then ran.

    Attributes
    ----------
    running
        Whether its labels more probably follow each other than are mixed.
    """

    def __init__(
        self,
        evidence: GroupEvidence,
        rows: Ints,
        prior: Prior,
        probability: float,
        *,
        running: bool,
    ) -> None:
        self.rows, self.probability, self.running = rows, probability, running
        values = np.concatenate([evidence.fetched[row] for row in rows.tolist()])
        masks = [ranges for row, ranges in evidence.groups.masked.items() if row in rows]
        sample = Sample(values, beliefs=Beliefs(origin=(origin := evidence.origin(rows))))
        sample = sample._replace(masked=np.concatenate([sample.masked, *masks]))
        self.counter = SerialPosterior.of(prior, (evidence.stated.serials(sample),))
        step = self.counter.numbering.step if self.counter.numbering else 1
        self._samples = [(each - origin) // step for each in evidence.distinct(rows)]
        self._seen = sum(map(len, self._samples))
        self._draws, self._shares = cache(self._draw), cache(self._share)

    def total(self, apart: Callable[[], Count], *, in_use: bool) -> Count:
        """Return the sum of the rows, given what it is if they are `apart`."""
        return _either(self.probability, lambda: self._whole(in_use), apart)

    def part(self, row: int, apart: Callable[[], Count], *, in_use: bool) -> Count:
        """Return one row's count, given what it is on a counter of its own."""

        def shared() -> Count:
            place = int(np.searchsorted(self.rows, row))
            seen = len(self._samples[place])
            if not self.running or len(self.rows) > MOST_GROUPS:
                return self._shares(seen, in_use)
            least, excess = self._stretch(place)
            if not in_use:
                return from_draws(least, None, excess)
            thinned = (least + excess) * self._draws(True) / self._draws(False)
            return from_draws(seen, None, thinned - seen)

        # To mix each of very many rows would take long, so those follow the likelier reading.
        many = len(self.rows) > FIRST_ROWS
        return _either(round(self.probability) if many else self.probability, shared, apart)

    def _whole(self, in_use: bool) -> Count:
        return self.counter.in_use if in_use else self.counter

    def _draw(self, in_use: bool) -> Floats:
        """Return evenly spread values of the counter, in rising order."""
        levels = STRATA[np.r_[0:8, 8 : DRAWS - 8 : 32, DRAWS - 8 : DRAWS]]
        quantiles = np.asarray(self._whole(in_use).ppf(levels), dtype=np.float64)
        return np.asarray(np.interp(STRATA, levels, quantiles))

    def _share(self, seen: int, in_use: bool) -> Count:
        """Divide what was not seen, with a uniform prior on the labels' shares."""
        rng = np.random.default_rng(0)
        shares = rng.beta(seen + 1, self._seen - seen + len(self.rows) - 1, DRAWS)
        unseen = (self._draws(in_use) - self._seen).clip(0, 2.0**62).astype(np.int64)
        return from_draws(seen, None, rng.binomial(unseen, shares).astype(float))

    def _stretch(self, place: int) -> tuple[int, Floats]:
        """Draw the length of a label's stretch, which ends anywhere before the next serial."""
        middles = [(each[len(each) // 2], at) for at, each in enumerate(self._samples)]
        start = sum(
            len(self._samples[at]) for middle, at in middles if (middle, at) < middles[place]
        )
        stop, serials = start + len(self._samples[place]), np.sort(np.concatenate(self._samples))
        gaps, (u, v) = np.diff(serials) - 1, np.random.default_rng(0).random((2, DRAWS))
        # What lies beyond all serials reaches down to the origin, if it is enough for that.
        beyond = np.maximum(self._draws(False) - float(serials[-1] - serials[0] + 1), 0)
        lead = np.where((beyond >= serials[0]) & (serials[0] >= 0), serials[0], u * beyond)
        below = u * gaps[start - 1] if start else lead
        above = v * gaps[stop - 1] if stop < len(serials) else beyond - lead
        return int(serials[stop - 1] - serials[start]) + 1, below + above


def _either(probability: float, shared: Callable[[], Count], apart: Callable[[], Count]) -> Count:
    """Allow for one counter, with this `probability`, and for a counter each."""
    cases = [(probability, shared), (1 - probability, apart)]
    return mix_counts(*zip(*((weight, count()) for weight, count in cases if weight), strict=True))


def may_share(evidence: GroupEvidence, families: list[Ints], *, mixable: bool) -> bool | None:
    """Tell whether to look into a table. A large one is judged by its first rows, if at hand."""
    if all(row in evidence.fetched for each in families for row in each):
        return True
    first = np.intersect1d(families[0][:FIRST_ROWS], [*evidence.fetched]).astype(np.int64)
    if len(first) < 2:
        return None
    return bool(weigh_counters(evidence, [first], mixable=mixable)[0, 1:].sum() > NEGLIGIBLE**3)


def find_sharings(
    evidence: GroupEvidence, families: list[Ints], prior: Prior, *, stated: bool, mixable: bool
) -> Iterator[Sharing]:
    """Yield the families of rows whose serials favour one counter, or all if that is `stated`.

    This is a pretest: a counter each stands while the Bayes factor is on its side. Where the
    serials refute one counter for a whole family, its prefixes that end alike are tried alone.
    """
    evidence.fetch(np.concatenate(families))
    weigh = partial(weigh_counters, evidence, mixable=mixable or stated)
    found = []
    for rows, chances in zip(families, weigh([at[:_MOST_WEIGHED] for at in families]), strict=True):
        favoured = []
        if chances[1:].sum() < NEGLIGIBLE**2 and (parts := _ending_alike(evidence, rows)):
            tried = zip(parts, weigh(parts, among=math.comb(len(rows), 2)), strict=True)
            favoured = [each for each in tried if _favour_one(each[1])]
        found += favoured or [(rows, chances)] * (stated or _favour_one(chances))
    for rows, (separate, mixed, running) in found:
        probability = 1.0 if stated or separate < NEGLIGIBLE else 1 - float(separate)
        try:
            yield Sharing(evidence, rows, prior, probability, running=bool(running > mixed))
        except InputError:  # The prior rules it out.
            if stated:
                raise


def _favour_one(chances: Floats) -> bool:
    return bool(chances[1:].sum() >= PRIORS.one_counter * chances[0])


def _ending_alike(evidence: GroupEvidence, rows: Ints) -> list[Ints]:
    """Split prefixes wherever the serials of one fall well short of the next highest one's."""
    if (count := len(rows)) > FIRST_ROWS or not evidence.are_prefixes(rows):
        return []
    origin, rows = evidence.origin(rows), rows[np.argsort(evidence.highest[rows])]
    rows = rows[evidence.seen[rows] > 1]
    reach = np.log1p((evidence.highest[rows] - origin).clip(0))
    short = evidence.seen[rows[:-1]] * np.diff(reach) > -2 * math.log(NEGLIGIBLE)
    parts = np.split(rows, np.flatnonzero(short) + 1)
    return [np.sort(part) for part in parts if 1 < len(part) < count]
