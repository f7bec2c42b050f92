"""A sample as the numbers f_j of kinds seen j times, and the classical figures from those."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from headcount._core.arrays import Bools, Floats, Scalar
from headcount._core.errors import InputError, whole_number
from headcount._core.questions import Choice, Question
from headcount._core.spelling import option

_ODDS_OF_CHANCE = 100
"""A common factor is asked about if chance would give it less often than once in so many."""
_RARE = 10


@dataclass(frozen=True)
class Frequencies:
    """The number of `kinds` for each count."""

    kinds: Mapping[int, int]
    units: Sequence[int] = ()
    """If the counts are of the sampling units where a kind is present: the kinds in each unit."""

    def __hash__(self) -> int:
        return hash(frozenset(self.kinds.items()))

    @classmethod
    def checked(cls, frequencies: Mapping[Any, Scalar]) -> Self:
        """Take the user's numbers, which must be whole. Zeros are left out."""
        found: Counter[int] = Counter()
        for times, kinds in frequencies.items():
            found[whole_number(times, "A count")] += whole_number(kinds, "A number of kinds")
        return cls({times: kinds for times, kinds in found.items() if times and kinds})

    @classmethod
    def of_presence(cls, present: Bools) -> Self:
        """Take a matrix with a row for each unit and a column for each kind."""
        if len(present) < 2:
            raise InputError("Presence in one unit shows no repeats. Give two units or more.")
        counts = present.sum(axis=0)
        return cls(Counter(counts[counts > 0].tolist()), np.sum(present, axis=1).tolist())

    def divided(self, factor: int) -> Self:
        """Divide every count, as when each item was recorded `factor` times."""
        factor = whole_number(factor, option("divide_by"))
        if not factor or any(times % factor for times in self.kinds):
            raise InputError(
                f"{option('divide_by', factor)} does not divide every count. Give a number that "
                "does, or leave it out."
            )
        return replace(self, kinds={times // factor: kinds for times, kinds in self.kinds.items()})


def common_factor(samples: Collection[Frequencies]) -> list[Question]:
    """Ask about counts that all share a factor, and so hide the kinds that were seen once.

    The question is raised, unless every count is the same, as it may be by design.
    """
    counts = {times for each in samples if not each.units for times in each.kinds}
    factor, seen = math.gcd(*counts), sum(sum(each.kinds.values()) for each in samples)
    if factor < 2 or (seen - 1) * math.log(factor) < math.log(_ODDS_OF_CHANCE):
        return []
    question = Question(
        f"Every count is a multiple of {factor:,}, so no kind seems to have been seen just once. "
        "Were the counts scaled up, or the rows duplicated?",
        [
            Choice(f"Yes: divide them by {factor:,}", {"divide_by": factor}),
            Choice("No: they are the numbers seen", {"divide_by": 1}),
        ],
    )
    if len(counts) > 1:
        raise question
    return [question]


def chao(frequencies: Mapping[int, int], units: int = 0) -> float:
    """Return Chao1, the lower bound S + f_1**2 / (2 f_2), corrected for bias if f_2 is 0.

    For presence in T `units` it is Chao2, whose second term has the factor (T - 1) / T (Chao 1987).

    >>> chao({1: 60, 2: 20, 3: 6}), chao({1: 60, 2: 20, 3: 6}, units=4)
    (176.0, 153.5)
    """
    once, twice = frequencies.get(1, 0), frequencies.get(2, 0)
    missed = once**2 / (2 * twice) if twice else once * (once - 1) / 2
    return sum(frequencies.values()) + missed * (1 - 1 / units if units else 1)


def ace(frequencies: Mapping[int, int]) -> float | None:
    """Return the abundance-based coverage estimate (Chao and Lee 1992).

    It is None if the rare kinds, those seen up to 10 times, were all seen once.
    """
    rare = {times: kinds for times, kinds in frequencies.items() if times <= _RARE}
    seen, kinds, once = sum(frequencies.values()), sum(rare.values()), rare.get(1, 0)
    draws = sum(j * f for j, f in rare.items())
    if once == draws:
        return None if once else float(seen)
    coverage = 1 - once / draws
    pairs = sum(j * (j - 1) * f for j, f in rare.items()) / (draws * (draws - 1))
    squared_variation = max(kinds / coverage * pairs - 1, 0)
    return seen - kinds + (kinds + once * squared_variation) / coverage


def rarefied(frequencies: Mapping[int, int], shares: Floats) -> Floats:
    """Return the mean number of kinds left if each item is kept with each chance in `shares`."""
    times, kinds = np.array(list(frequencies.items()), dtype=float).T
    means: Floats = (1 - (1 - shares[:, None]) ** times) @ kinds
    return means
