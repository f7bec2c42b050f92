"""Repeats as evidence of how many kinds there are."""

from __future__ import annotations

import os
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from headcount._core.arrays import Floats, Scalar, TableLike
from headcount._core.errors import InputError, real_number, real_or_percent, whole_number
from headcount._core.results import Result
from headcount._core.spelling import option
from headcount._core.wording import counted, number, percent
from headcount._distributions.base import DiscreteDistribution
from headcount._distributions.beta import Beta
from headcount._inference.bound import Bound
from headcount._inference.evidence import Account, Evidence
from headcount._repeats.model import classical
from headcount._repeats.model.abundance import CLASSES
from headcount._repeats.model.fit import Fit
from headcount._repeats.model.kinds import NoRepeats
from headcount._repeats.reader.roles import Layout
from headcount._repeats.reader.tally import tally
from headcount._tables.cells import is_blank
from headcount._tables.sources import open_source

_MOST_DRAWS, _MOST_TIMES = 10**13, 1e12
DEFAULT_TIMES = 10.0


class Repeats(Evidence, Result):
    """How often each kind turned up in one random sample, as evidence of how many kinds there are.

    Each kind's count is Poisson, with a mean drawn from a distribution of abundance. Every answer
    is averaged over several families of that distribution. ``estimate(repeats)`` gives the total.

    Parameters
    ----------
    counts
        How many times each kind was seen, or a mapping from the kinds to that. Zeros are ignored.
    fraction
        The share of the collection's items that the sample holds, such as 0.01 or ``"1%"``.
        Without it, the total is averaged over the size of the collection too.

    Attributes
    ----------
    frequencies
        How many kinds were seen once, twice and so on.
    draws, seen
        The numbers of items, and of kinds, in the sample.

    Examples
    --------
    >>> repeats = Repeats.from_frequencies({1: 60, 2: 20, 3: 5, 4: 1})
    >>> repeats.draws, repeats.seen, round(repeats.novelty.mean(), 1)
    (119, 86, 0.5)
    >>> low, high = repeats.extrapolate(2).interval()
    >>> 100 < low < high < 160
    True
    """

    noun = "the repeats"
    unit = "kinds"
    _notes: Sequence[str] = ()

    def __init__(
        self,
        counts: Iterable[Scalar] | Mapping[Any, Scalar],
        *,
        fraction: float | str | None = None,
    ) -> None:
        if isinstance(counts, _Frequencies):
            frequencies: Mapping[Any, Scalar] = counts
        else:
            values = counts.values() if isinstance(counts, Mapping) else counts
            frequencies = _occurrences(values, "counts")
        checked: Counter[int] = Counter()
        for times, kinds in frequencies.items():
            checked[whole_number(times, "A count")] += whole_number(kinds, "A number of kinds")
        self.frequencies = {j: f for j, f in sorted(checked.items()) if j and f}
        self.seen = sum(self.frequencies.values())
        self.draws = sum(j * f for j, f in self.frequencies.items())
        if not 0 < self.draws <= _MOST_DRAWS:
            raise InputError(
                f"The sample has {counted(self.draws, 'item')}. Give from 1 to {_MOST_DRAWS:.0e}."
            )
        self.fraction = None if fraction is None else read_fraction(fraction)
        self.lower = self.individuals = self.seen
        if self.fraction:
            self.upper = self.seen + round(self.draws * (1 / self.fraction - 1))

    @classmethod
    def from_frequencies(
        cls, frequencies: Mapping[int, int], *, fraction: float | str | None = None
    ) -> Self:
        """Take how many kinds were seen how often: ``{1: 60, 2: 20}`` is 60 once and 20 twice."""
        if not isinstance(frequencies, Mapping):
            raise InputError("frequencies is not a mapping. Write it as {1: 60, 2: 20}.")
        return cls(_Frequencies(frequencies), fraction=fraction)

    @classmethod
    def from_items(cls, items: Iterable[Hashable], *, fraction: float | str | None = None) -> Self:
        """Take the sample itself. Equal items are of one kind, and None and NaN are left out."""
        counts: Counter[Hashable] = Counter()
        for item, count in _occurrences(items, "items").items():
            if isinstance(item, str):
                counts[unicodedata.normalize("NFC", item)] += count
            elif not is_blank(item):
                counts[item] += count
        return cls(counts, fraction=fraction)

    @classmethod
    def from_file(
        cls,
        data: TableLike,
        *,
        column: str | None = None,
        count: str | None = None,
        layout: Layout | None = None,
        ignore_case: bool = False,
        fraction: float | str | None = None,
    ) -> Self:
        """Read a file or a table. Items are counted in the table's own engine, at any size.

        Parameters
        ----------
        column
            The column that names the kind or, among frequencies, says how many times it was seen.
        count
            The column of each kind's count or, among frequencies, of the number of kinds.
        layout
            Whether a row is one of the ``"items"``, a kind with one of the ``"counts"``, or one of
            the ``"frequencies"``. By default the names of the columns tell.
        ignore_case
            Whether ``The`` and ``the`` are one kind.
        """
        read = tally(open_source(data), column, count, layout, (), ignore_case)
        repeats = cls.from_frequencies(read.groups[()], fraction=fraction)
        repeats._notes = read.notes
        return repeats

    @cached_property
    def _fit(self) -> Fit:
        """The posterior over the models of abundance."""
        times, kinds = np.array(list(self.frequencies.items())).T
        counts = np.bincount(np.searchsorted(CLASSES, times, "right") - 1, kinds, CLASSES.size)
        return Fit(counts.astype(float), self.draws, self.fraction)

    def extrapolate(self, times: float) -> DiscreteDistribution[int]:
        """Return the kinds seen once the sample is `times` as large, those seen so far included.

        With a `fraction`, sampling ends when the whole collection has been seen.
        """
        times = real_number(times, "times")
        if not 1 <= times <= _MOST_TIMES:
            raise InputError(
                f"{option('times', times)} is out of range. Give the whole sample's size as a "
                f"multiple of the present one, from 1 to {_MOST_TIMES:.0e}: 2 is as much again."
            )
        return self._fit.kinds(times)

    @cached_property
    def novelty(self) -> Beta[float]:
        """The chance that the next item is of a new kind. One less this is the sample coverage."""
        return Beta(*self._fit.novelty)

    def log_likelihood(self, n: Floats) -> Floats:
        """Return the log likelihood of N kinds, up to a constant."""
        return self._fit.likelihood.log_likelihood(n)

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        return self._fit.likelihood.log_shape(origin, offset)

    def models(self) -> Sequence[tuple[float, Evidence]]:
        return self._fit.families

    def bound(self, prob: float = 0.9) -> Bound | None:
        unlimited = isinstance(self._fit.likelihood, NoRepeats)
        return _NoRepeatsBound.from_below(self, prob) if unlimited else None

    def account(self) -> Account:
        once, twice = (self.frequencies.get(times, 0) for times in (1, 2))
        chao1, ace = classical.chao1(self.frequencies), classical.ace(self.frequencies)
        good_turing = classical.good_turing(self.frequencies)
        share = f", {percent(self.fraction)} of the collection," if self.fraction else ""
        return Account(
            seen=[
                f"{counted(self.draws, 'item')}{share} of {counted(self.seen, 'kind')}: "
                f"{once:,} seen once and {twice:,} twice.",
                *self._notes,
            ],
            assumed=["The items were drawn at random, each independently of the others."],
            classical=[
                f"Chao1 {number(round(chao1))}, "
                f"ACE {'undefined' if ace is None else number(round(ace))}, "
                f"Good-Turing {percent(good_turing)}."
            ],
            facts={
                "draws": self.draws,
                "seen": self.seen,
                "singletons": once,
                "doubletons": twice,
                "fraction": self.fraction,
                "classical": {"chao1": chao1, "ace": ace, "good_turing": good_turing},
            },
        )

    def __repr__(self) -> str:
        fraction = f", fraction={self.fraction}" if self.fraction else ""
        return f"Repeats.from_frequencies({self.frequencies}{fraction})"


class _NoRepeatsBound(Bound):
    missing = "repeats"


class _Frequencies(dict[int, int]):
    """Counts that are tallied already."""


def _occurrences(values: Iterable[Hashable], name: str) -> Counter[Hashable]:
    if isinstance(values, str | os.PathLike) or hasattr(values, "columns"):
        raise InputError(f"{name} is a text, a path or a table. Read it with Repeats.from_file.")
    try:
        return Counter(values.tolist() if hasattr(values, "tolist") else iter(values))
    except TypeError:
        raise InputError(f"{name} is not a flat list. Give one value after another.") from None


def read_fraction(value: float | str) -> float:
    """Read the share of a collection that was sampled."""
    share = real_or_percent(value, "fraction")
    if not 1 / _MOST_TIMES <= share <= 1:
        raise InputError(
            f"{option('fraction', value)} is no share of a collection. Give one from "
            f"{1 / _MOST_TIMES:.0e} to 1: a sample of 1% is 0.01."
        )
    return share
