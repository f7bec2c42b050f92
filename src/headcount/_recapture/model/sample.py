"""Individuals caught, marked and caught again."""

from __future__ import annotations

import math
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate
from typing import TYPE_CHECKING, NoReturn, Self

import numpy as np

from headcount._core.arrays import Floats
from headcount._core.bound import Bound
from headcount._core.errors import InputError, whole_number
from headcount._core.evidence import Account, Evidence
from headcount._core.wording import counted, listed, number
from headcount._numerics.sampling import log_hypergeometric
from headcount._numerics.tabulation import tabulate
from headcount._recapture.model.catchability import SHAPES, Catchability

if TYPE_CHECKING:
    from scipy.interpolate import CubicSpline

MOST_OCCASIONS = 400
MOST_SEEN = 10**9
"""The limits of the model for unequal catchability: for time, and for rounding error."""

_FAR_KNOTS = np.array([2.0, 5, 10, 18, 28])
"""In log(unseen / seen). Beyond the last, the likelihood follows its limiting power law."""


@dataclass(frozen=True)
class CaptureTally:
    """All that the models need to know of capture histories."""

    catches: Sequence[int]
    """How many were caught on each occasion."""
    fresh: Sequence[int]
    """How many of those were caught for the first time."""
    frequencies: Mapping[int, int]
    """How many were caught once, twice and so on."""
    notes: Sequence[str] = ()
    """Sentences on how the data were read."""


class CaptureSample(Evidence):
    """Catches from one closed population on two or more occasions.

    Attributes
    ----------
    seen
        The number of different individuals.
    recaptures
        The number of captures after an individual's first.
    occasions
        The number of occasions on which anything was caught.
    equal_catchability
        Whether every individual is taken to be equally easy to catch, as it must be with fewer than
        three occasions.
    """

    tally: CaptureTally
    seen: int
    recaptures: int
    occasions: int
    equal_catchability: bool

    noun = "the recaptures"

    def __init__(self, tally: CaptureTally, *, equal_catchability: bool = False) -> None:
        seen, occasions = sum(tally.fresh), sum(map(bool, tally.catches))
        if occasions < 2:
            raise InputError(
                f"Individuals were caught on {counted(occasions, 'occasion')}, so none could have "
                "been caught again. Give the catches of two or more occasions."
            )
        equal_catchability = bool(equal_catchability) or occasions == 2
        if not equal_catchability and (occasions > MOST_OCCASIONS or seen > MOST_SEEN):
            raise InputError(
                f"There are {number(seen)} individuals and {number(occasions)} occasions, but "
                f"unequal catchability is limited to {MOST_SEEN:,} and {MOST_OCCASIONS:,}. Merge "
                "neighbouring occasions, or assume equal catchability (--equal-catchability)."
            )
        vars(self).update(
            tally=tally,
            seen=seen,
            lower=seen,
            recaptures=sum(tally.catches) - seen,
            occasions=occasions,
            equal_catchability=equal_catchability,
        )

    @classmethod
    def from_counts(cls, marked: int, caught: int, recaptured: int) -> Self:
        """Describe two samples by their sizes and their overlap.

        Parameters
        ----------
        marked, caught
            The sizes of the first and of the second sample.
        recaptured
            How many were in both.

        Examples
        --------
        >>> from headcount import Recaptures, Uniform, estimate
        >>> bears = Recaptures.from_counts(23, 19, 4)
        >>> tuple(estimate(bears, prior=Uniform(lower=50, upper=500)).interval(0.9))
        (77, 363)
        """
        marked = whole_number(marked, "marked", least=1)
        caught = whole_number(caught, "caught", least=1)
        recaptured = whole_number(recaptured, "recaptured")
        if recaptured > min(marked, caught):
            raise InputError(
                f"recaptured is {number(recaptured)}, more than a sample of "
                f"{number(min(marked, caught))} can hold. Give the counts in this order: marked, "
                "caught, recaptured."
            )
        frequencies = {1: marked + caught - 2 * recaptured, 2: recaptured}
        fresh = marked, caught - recaptured
        return cls._from_tally(CaptureTally((marked, caught), fresh, frequencies))

    @classmethod
    def _from_tally(cls, tally: CaptureTally, *, equal_catchability: bool = False) -> Self:
        sample = cls.__new__(cls)
        CaptureSample.__init__(sample, tally, equal_catchability=equal_catchability)
        return sample

    def log_likelihood(self, n: Floats) -> Floats:
        return self.log_shape(0, n)

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        unseen = np.maximum(offset + float(origin - self.seen), 0.0)
        if self.equal_catchability:
            return self._log_equal(unseen)
        # Equal catchability and each shape of unequal catchability are equally likely beforehand.
        place, end = np.log1p(unseen), self._tables[0].x[-1]
        beyond = self.recaptures * np.maximum(place - end, 0.0)
        logs = [table(np.minimum(place, end)) - beyond for table in self._tables]
        logs.append(self._log_equal(unseen))
        mean: Floats = np.logaddexp.reduce(logs) - math.log(len(logs))
        return mean

    def _log_equal(self, unseen: Floats) -> Floats:
        """Multiply the hypergeometric chances of finding so many marked in each catch."""
        total, marked = np.zeros(unseen.shape), 0
        for caught, fresh in zip(self.tally.catches, self.tally.fresh, strict=True):
            if marked and caught:
                again, later = caught - fresh, float(self.seen - marked - fresh)
                total += log_hypergeometric(again, marked - again, fresh, unseen + later)
            marked += fresh
        return total

    @cached_property
    def _tables(self) -> list[CubicSpline]:
        """The log likelihood for each shape of catchability, as a function of log(1 + unseen)."""
        catches, middle = list(filter(None, self.tally.catches)), math.log1p(self.seen)
        knots = np.append(np.linspace(0, middle, 2 + int(middle / 2)), middle + _FAR_KNOTS)

        def log_unequal(model: Catchability, place: Floats) -> Floats:
            unseen = np.expm1(place)
            return model.log_likelihood(unseen, self._log_equal(unseen))

        models = (Catchability(catches, self.tally.frequencies, shape) for shape in SHAPES)
        return [tabulate(partial(log_unequal, model), knots) for model in models]

    def landmarks(self) -> Sequence[float]:
        tables = [] if self.equal_catchability else self._tables
        return [self.seen + math.expm1(table.x[table(table.x).argmax()]) for table in tables]

    def bound(self, prob: float = 0.9) -> Bound | None:
        if self.recaptures:
            return None
        # Unequal catchability only makes recaptures likelier, so this bound holds for it too.
        equal = CaptureSample(self.tally, equal_catchability=True)
        return replace(Bound.from_below(equal, prob), evidence=self)

    @property
    def chapman(self) -> float:
        """Chapman's estimate, (n1 + 1)(n2 + 1) / (m + 1) - 1, which assumes equal catchability.

        For more than two occasions it is his form of Schnabel's estimate: the sum over occasions
        of caught times already marked, divided by one more than the recaptures.
        """
        catches = list(filter(None, self.tally.catches))
        if self.occasions == 2:
            return (catches[0] + 1) * (catches[1] + 1) / (self.recaptures + 1) - 1
        marked = accumulate(self.tally.fresh, initial=0)
        pairs = sum(map(operator.mul, self.tally.catches, marked))
        return float(pairs / (self.recaptures + 1))

    @property
    def chao(self) -> float:
        """Chao's lower estimate for unequal catchability, seen + (t - 1) / t f1^2 / (2 f2).

        Of t occasions, f1 individuals were caught on one and f2 on two. If f2 is 0, the fraction is
        f1 (f1 - 1) / 2.
        """
        once, twice = (self.tally.frequencies.get(times, 0) for times in (1, 2))
        unseen = once * once / (2 * twice) if twice else once * (once - 1) / 2
        return self.seen + unseen * (self.occasions - 1) / self.occasions

    def account(self) -> Account:
        chapman = "Chapman's" if self.occasions == 2 else "The Chapman-Schnabel"
        classical = (
            f"{chapman} estimate is {number(self.chapman)}, and Chao's is {number(self.chao)}."
        )
        return Account(
            seen=[self._describe(), *self.tally.notes],
            assumed=[
                "None arrived, left or lost its mark between the occasions.",
                self._describe_catchability(),
            ],
            classical=[classical] if self.recaptures else [],
            facts={
                "individuals": self.seen,
                "occasions": self.occasions,
                "catches": list(self.tally.catches),
                "recaptures": self.recaptures,
                "equal_catchability": self.equal_catchability,
                "chapman": self.chapman,
                "chao": self.chao,
            },
        )

    def _describe(self) -> str:
        catches = listed([number(caught) for caught in self.tally.catches], most=10)
        again = self.seen - self.tally.frequencies.get(1, 0)
        return (
            f"{counted(self.seen, 'individual')} in catches of {catches}; "
            f"{number(again) if again else 'none'} caught more than once."
        )

    def _describe_catchability(self) -> str:
        if not self.equal_catchability:
            return "Some individuals, and some occasions, may have better odds of a catch."
        limit = ", which two occasions cannot check" if self.occasions == 2 else ""
        return f"All were equally easy to catch{limit}: if some are easier, the count is higher."

    def __repr__(self) -> str:
        if len(self.tally.catches) == 2:
            return f"{type(self).__name__}.from_counts{(*self.tally.catches, self.recaptures)}"
        return f"<{type(self).__name__}: {self._describe().rstrip('.')}>"

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"cannot set {name!r}: evidence is immutable")
