"""A sample, reduced to how many kinds were seen once, twice and so on."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from headcount._core.arrays import Bools
from headcount._core.errors import InputError, whole_number
from headcount._core.questions import Choice, Question
from headcount._core.spelling import option

_ODDS_OF_CHANCE = 100
"""A common factor is asked about if chance would give it less often than once in so many."""


@dataclass(frozen=True)
class Frequencies:
    """The number of `kinds` for each count."""

    kinds: Mapping[int, int]
    units: Sequence[int] = ()
    """If the counts are of the sampling units where a kind is present: the kinds in each unit."""

    def __hash__(self) -> int:
        return hash(frozenset(self.kinds.items()))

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
        return type(self)(
            {times // factor: kinds for times, kinds in self.kinds.items()}, self.units
        )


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
