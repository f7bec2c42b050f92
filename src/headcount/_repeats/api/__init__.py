"""Repeats as evidence of how many kinds there are."""

from __future__ import annotations

import math
import os
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any, Self, TypedDict, Unpack, cast

import numpy as np
from numpy.typing import ArrayLike

from headcount._core.arrays import Floats, Scalar, TableLike
from headcount._core.errors import InputError, real_number, real_or_percent
from headcount._core.results import Result
from headcount._core.spelling import option
from headcount._core.wording import counted, number, percent
from headcount._distributions.beta import Beta
from headcount._distributions.discrete import DiscreteDistribution
from headcount._distributions.priors import DEFAULT_PRIOR
from headcount._inference.average import model_weights
from headcount._inference.bound import Bound
from headcount._inference.evidence import Account, Evidence
from headcount._inference.posterior import combine
from headcount._repeats.model.abundance import CLASSES
from headcount._repeats.model.fit import AbundanceFit, Sample
from headcount._repeats.model.frequencies import Frequencies, ace, chao, common_factor
from headcount._repeats.model.kinds import Novelty, Occupancy
from headcount._repeats.model.priors import EVEN, FAMILIES, FINITE, describe_model
from headcount._repeats.reader.layout import TableOptions
from headcount._repeats.reader.samples import read_samples
from headcount._tables.cells import is_blank
from headcount._tables.options import ReadOptions

_MOST_DRAWS, _MOST_TIMES, _USUAL_TIMES = 10**13, 1e12, 10.0


class RepeatsOptions(TypedDict, total=False):
    """The keyword arguments of `Repeats`."""

    fraction: float | str | None
    equal_abundance: bool
    models: Mapping[str, float] | None
    divide_by: int | None
    times: float | None


class FileOptions(RepeatsOptions, TableOptions, ReadOptions, total=False):
    """Those, and the options for reading a table."""


def model_options(options: FileOptions) -> RepeatsOptions:
    """Take the keyword arguments of `Repeats` out of `options`."""
    given = cast("dict[str, Any]", options)
    names = RepeatsOptions.__annotations__.keys() & given.keys()
    return cast("RepeatsOptions", {name: given.pop(name) for name in names})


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
    equal_abundance
        Whether all kinds are known to be equally common, as random ids are. Without a fraction the
        total then has the exact occupancy likelihood.
    models
        Prior weights for some of the families, by the names in ``estimate(repeats).models``.
    divide_by
        A factor by which every count was scaled up. If they share one, you are asked for this.
    times
        The multiple of the sample whose kinds lead the answer. Otherwise they are given for 10.

    Attributes
    ----------
    frequencies
        How many kinds were seen once, twice and so on.
    draws, seen
        The numbers of items, and of kinds, in the sample.
    units
        The number of sampling units, if presence in them was counted, and otherwise 0.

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

    def __init__(
        self,
        counts: Iterable[Scalar] | Mapping[Any, Scalar] | Frequencies,
        *,
        fraction: float | str | None = None,
        equal_abundance: bool = False,
        models: Mapping[str, float] | None = None,
        divide_by: int | None = None,
        times: float | None = None,
    ) -> None:
        if not isinstance(counts, Frequencies):
            values = counts.values() if isinstance(counts, Mapping) else counts
            counts = Frequencies.checked(_occurrences(values, "counts"))
        self.fraction = None if fraction is None else _read_fraction(fraction)
        self.times = None if times is None else _read_times(times)
        self._notes: list[str] = []
        self._doubts = common_factor([counts]) if divide_by is None and self.fraction != 1 else []
        counts = counts if divide_by is None else counts.divided(divide_by)
        self.frequencies = dict(sorted(counts.kinds.items()))
        self._unit_sizes, self.units = counts.units, len(counts.units)
        self.seen = sum(self.frequencies.values())
        self.draws = sum(j * f for j, f in self.frequencies.items())
        if not 0 < self.draws <= _MOST_DRAWS:
            raise InputError(
                f"The sample has {counted(self.draws, 'item')}. Give from 1 to {_MOST_DRAWS:.0e}."
            )
        self.equal_abundance, self._models = equal_abundance, models
        usual = {
            name: weight
            for name, weight in FAMILIES.items()
            if (self.fraction or name not in FINITE) and (name in EVEN or not equal_abundance)
        }
        self.weights = model_weights(usual, models)
        self.lower = self.individuals = self.seen
        if self.fraction and (not self.units or self.fraction == 1):
            self.upper = self.seen + round(self.draws * (1 / self.fraction - 1))

    @classmethod
    def from_frequencies(
        cls, frequencies: Mapping[int, int], **options: Unpack[RepeatsOptions]
    ) -> Self:
        """Take how many kinds were seen how often: ``{1: 60, 2: 20}`` is 60 once and 20 twice."""
        if not isinstance(frequencies, Mapping):
            raise InputError("frequencies is not a mapping. Write it as {1: 60, 2: 20}.")
        return cls(Frequencies.checked(frequencies), **options)

    @classmethod
    def from_items(cls, items: Iterable[Hashable], **options: Unpack[RepeatsOptions]) -> Self:
        """Take the sample itself. Equal items are of one kind, and None and NaN are left out."""
        counts: Counter[Hashable] = Counter()
        for item, count in _occurrences(items, "items").items():
            if isinstance(item, str):
                counts[unicodedata.normalize("NFC", item)] += count
            elif not is_blank(item):
                counts[item] += count
        return cls(counts, **options)

    @classmethod
    def from_incidence(cls, matrix: ArrayLike, **options: Unpack[RepeatsOptions]) -> Self:
        """Take presence in sampling units: a row for each unit, and a column for each kind.

        Any number above 0 is a presence. Only the units need be independent, so that the members
        of a kind may come in clumps. A `fraction` is the share of all units that was sampled.

        >>> Repeats.from_incidence([[1, 0, 1], [1, 1, 0]]).frequencies
        {1: 2, 2: 1}
        """
        try:
            cells = np.asarray(matrix, dtype=float)
        except (TypeError, ValueError):
            cells = np.empty(0)
        if cells.ndim != 2 or not (cells >= 0).all():
            raise InputError(
                "matrix is not a table of numbers from 0 up, with a row for each unit. Read one "
                "that has names or blanks with Repeats.from_file."
            )
        return cls(Frequencies.of_presence(cells > 0), **options)

    @classmethod
    def from_file(
        cls, data: TableLike, *, column: str | None = None, **options: Unpack[FileOptions]
    ) -> Self:
        """Read a file or a table. Items are counted in the table's own engine, at any size.

        Parameters
        ----------
        column
            The column that names the kind or, among frequencies, says how many times it was seen.
        **options
            `count` is the column of each kind's count or, among frequencies, of the number of
            kinds. `layout` says whether a row is one of the ``"items"``, a kind with one of the
            ``"counts"``, or one of the ``"frequencies"``; or whether the table is a ``"matrix"`` of
            counts by site, which are added up, or of ``"incidence"``. A matrix has its `kinds_in`
            ``"rows"`` or ``"columns"``, and may be limited to `matrix_columns`. `ignore_case` makes
            ``The`` and ``the`` one kind. The rest are as for `Repeats`, and for any table.
        """
        model, read = model_options(options), read_samples(data, None, column, options)
        repeats = cls(*read.groups.values(), **model)
        repeats._notes, repeats._doubts = read.notes, [*read.questions, *repeats._doubts]
        return repeats

    @cached_property
    def _sample(self) -> Sample:
        times, kinds = np.array(list(self.frequencies.items())).T
        counts = np.bincount(np.searchsorted(CLASSES, times, "right") - 1, kinds, CLASSES.size)
        assumed = self.fraction, self.weights, self.equal_abundance, self.times or _USUAL_TIMES
        return Sample(counts.astype(float), self.draws, self.units or None, *assumed)

    @cached_property
    def fit(self) -> AbundanceFit:
        """The posterior over the models of abundance."""
        return AbundanceFit(self._sample)

    @cached_property
    def _likelihood(self) -> Evidence:
        if self.equal_abundance and not self.fraction:
            return Occupancy(self.seen, self.draws, self._unit_sizes)
        if self._sample.unlimited:
            once = self.frequencies[1]
            return Occupancy(once, once, self._unit_sizes, self.seen - once)
        return self.fit.likelihood

    def extrapolate(self, times: float) -> DiscreteDistribution[int]:
        """Return the kinds seen once the sample is `times` as large, those seen so far included.

        With a `fraction`, sampling ends when the whole collection has been seen.
        """
        later = self.fit.later if times == self.fit.times else self.fit.kinds(_read_times(times))
        if not self.equal_abundance or self.fraction or self.bound():
            return later
        # Once nearly all would have been seen, the exact total is the more accurate of the two.
        return min(later, combine(DEFAULT_PRIOR, (self,)), key=lambda kinds: kinds.median())

    @cached_property
    def novelty(self) -> Beta[float]:
        """The chance that the next item is of a new kind. One less this is the sample coverage."""
        return Novelty(*self.fit.novelty)

    def log_likelihood(self, n: Floats) -> Floats:
        """Return the log likelihood of N kinds, up to a constant."""
        return self._likelihood.log_likelihood(n)

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        return self._likelihood.log_shape(origin, offset)

    def models(self) -> Sequence[tuple[float, Evidence]]:
        alone = isinstance(self._likelihood, Occupancy)
        return [(0.0, self._likelihood)] if alone else self.fit.families

    def bound(self, prob: float = 0.9) -> Bound | None:
        if not self._sample.unlimited:
            return None
        return (_NoRepeats if self.seen == self.draws else _NoRareRepeats).from_below(self, prob)

    def account(self) -> Account:
        once, twice = (self.frequencies.get(times, 0) for times in (1, 2))
        bound, coverage_based = chao(self.frequencies, self.units), None
        share = f", {percent(self.fraction)} of the collection," if self.fraction else ""
        kinds, least = counted(self.seen, "kind"), number(round(bound, 1 if bound < 100 else None))
        if self.units:
            drawn, name, others = "unit", "Chao2", ""
            seen = f"with {kinds}: {once:,} in one unit and {twice:,} in two"
        else:
            drawn, name, coverage_based = "item", "Chao1", ace(self.frequencies)
            seen = f"of {kinds}: {once:,} seen once and {twice:,} twice"
            others = f", ACE {number(round(coverage_based)) if coverage_based else 'undefined'}"
            others += f", Good-Turing {percent(once / self.draws)}"
        misfit = (
            f"No model{' of equally common kinds' * self.equal_abundance} fits these counts: "
            f"{kinds} turned up, and if the sample is random, {name} suggests at least {least}."
        )
        return Account(
            seen=[f"{counted(self.units or self.draws, drawn)}{share} {seen}.", *self._notes],
            assumed=[
                f"The {drawn}s were drawn at random, each independently of the others.",
                *["All kinds are equally common."] * self.equal_abundance,
            ],
            classical=[f"{name} {least}{others}."],
            facts={
                "draws": self.draws,
                "units": self.units or None,
                "seen": self.seen,
                "singletons": once,
                "doubletons": twice,
                "fraction": self.fraction,
                "classical": dict.fromkeys(["chao1", "chao2"])
                | {name.lower(): bound, "ace": coverage_based, "good_turing": once / self.draws},
                "fit_check": asdict(self.fit.check),
                **dict.fromkeys(["determined", "readings"]),
            },
            questions=self._doubts,
            methods=describe_model(self.weights, bool(self.units), self.equal_abundance),
            misfit="" if self.fit.check.fits else misfit,
        )

    def __repr__(self) -> str:
        options = {
            "fraction": self.fraction,
            "equal_abundance": self.equal_abundance,
            "models": self._models,
            "times": self.times,
            "divide_by": math.gcd(*self.frequencies) > 1 and 1,
        }
        given = "".join(f", {name}={value!r}" for name, value in options.items() if value)
        if self.units:
            return f"Repeats.from_incidence(matrix{given})"
        return f"Repeats.from_frequencies({self.frequencies}{given})"


class _NoRepeats(Bound):
    missing = "repeats"


class _NoRareRepeats(Bound):
    missing = "repeats among the rare kinds"


def _read_times(times: float) -> float:
    if not 1 <= (times := real_number(times, "times")) <= _MOST_TIMES:
        raise InputError(
            f"{option('times', times)} is out of range. Give the whole sample's size as a "
            f"multiple of the present one, from 1 to {_MOST_TIMES:.0e}: 2 is as much again."
        )
    return times


def _occurrences(values: Iterable[Hashable], name: str) -> Counter[Hashable]:
    if isinstance(values, str | os.PathLike) or hasattr(values, "columns"):
        raise InputError(f"{name} is a text, a path or a table. Read it with Repeats.from_file.")
    try:
        return Counter(values.tolist() if hasattr(values, "tolist") else iter(values))
    except TypeError:
        raise InputError(f"{name} is not a flat list. Give one value after another.") from None


def _read_fraction(value: float | str) -> float:
    """Read the share of a collection that was sampled."""
    share = real_or_percent(value, "fraction")
    if not 1 / _MOST_TIMES <= share <= 1:
        raise InputError(
            f"{option('fraction', value)} is no share of a collection. Give one from "
            f"{1 / _MOST_TIMES:.0e} to 1: a sample of 1% is 0.01."
        )
    return share
