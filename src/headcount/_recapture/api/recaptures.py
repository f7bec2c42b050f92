"""Individuals caught, marked and caught again."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Never, Self

from headcount._core.errors import InputError
from headcount._core.spelling import option
from headcount._core.wording import counted, listed, number
from headcount._inference.average import Average
from headcount._inference.bound import Bound
from headcount._inference.evidence import Account
from headcount._recapture.model.averaging import weighted_models
from headcount._recapture.model.base import check_limits
from headcount._recapture.model.closure import check_closure
from headcount._recapture.model.equal import EqualCatchability, chao, chapman
from headcount._recapture.reader.counts import tally_pair, tally_schnabel
from headcount._recapture.reader.tables import Choices
from headcount._recapture.reader.values import Captures, tally_captures, tally_identifiers

_MOST_RECAPTURES = 10**15
"""With more, the likelihood is narrower than floats can resolve."""


class Recaptures(Average):
    """Individuals caught on two or more occasions, as evidence of how many there are.

    With equal catchability, the number of marked individuals in each catch is hypergeometric.
    Real individuals differ, real lists depend on each other, and animals respond to being caught.
    So by default the likelihood averages models of each, as far as the form of the data allows,
    and ``posterior.readings`` gives their weights. Marks must be neither lost nor misread.

    Parameters
    ----------
    histories
        One of these, with the occasions in the order of time if they have one:

        - a row of 0s and 1s for each individual, as an array, a list or texts such as ``"0101"``;
        - a dict from such patterns to how many individuals share each;
        - a list or a set of identifiers for each occasion, in a list or a dict;
        - a path or a table: histories, patterns with counts, a row for each capture, or a
          Schnabel table;
        - a list of paths, each a file of the identifiers from one occasion.
    equal_catchability
        Whether to keep the textbook model alone.
    closed
        Whether it is known that none arrived or left, even if the histories suggest otherwise.
    occasions
        In a table, the columns of 0s and 1s or of identifiers; or the one column that holds the
        patterns or names the occasion of each row.
    identifier, count
        The column that names the individual, and that of how many share a history.
    exact_ids
        Whether identifiers that differ only in case, punctuation or leading zeros are different
        individuals. By default they are one, unless an occasion that has both casts doubt on it.

    Attributes
    ----------
    seen, recaptures, occasions
        The numbers of different individuals, of captures after an individual's first, and of
        occasions on which anything was caught.
    chapman, chao
        Two classical estimates, neither below `seen`. Chao's is None for a Schnabel table.
    closure
        What the test of closure found: "closed", "departures" or "arrivals"; None if untested.

    Raises
    ------
    InputError
        If the histories show that the population is not closed.

    Examples
    --------
    >>> from headcount import estimate
    >>> estimate(Recaptures({"10": 19, "01": 15, "11": 4}, equal_catchability=True))
    <Posterior: median 122, 90% interval 69 to 293>
    >>> Recaptures([{"leak", "race", "typo"}, {"race", "typo", "overflow"}])
    Recaptures.from_counts(3, 3, 2)
    """

    noun = "the recaptures"

    def __init__(
        self,
        histories: Captures,
        *misplaced: Never,
        equal_catchability: bool = False,
        closed: bool = False,
        occasions: str | Sequence[str] = (),
        identifier: str | None = None,
        count: str | None = None,
        exact_ids: bool | None = None,
    ) -> None:
        if misplaced:
            raise InputError(
                f"Recaptures takes all the captures as one argument, not {1 + len(misplaced)}. Use "
                "Recaptures.from_counts(marked, caught, recaptured) for three counts, or "
                "Recaptures.from_lists(first, second, ...) for lists of identifiers."
            )
        self._tally = tally = tally_captures(
            histories, Choices(occasions, identifier, count, exact_ids)
        )
        self.equal_catchability = bool(equal_catchability)
        self.seen = self.individuals = tally.seen
        self.recaptures, self.occasions = sum(tally.recaptures), sum(map(bool, tally.catches))
        self._check_size()
        self._textbook = EqualCatchability(tally.without_empty_occasions())
        self.chapman, self.chao = chapman(self._textbook.tally), chao(self._textbook.tally)
        self.closure = None
        if tally.histories and self.occasions > 2 and not closed:
            self.closure = check_closure(tally.histories, tally.timed)
        if self.closure == "open":
            raise InputError(
                "The population is not closed: the longer ago an individual was caught, the less "
                "often it turns up again, as when some die or leave. So it has no one size; "
                f"{number(self.seen)} were seen in all. Use a few neighbouring occasions or, if "
                f"none can have left, as with lists of the same period, use "
                f"{option('closed', True)}."
            )
        alone = [(0.0, self._textbook)]
        super().__init__(alone if equal_catchability else weighted_models(self._textbook))

    def _check_size(self) -> None:
        if self.occasions < 2:
            raise InputError(
                f"Individuals were caught on {counted(self.occasions, 'occasion')}, so none could "
                "have been caught again. Give the catches of two or more occasions."
            )
        if self.recaptures > _MOST_RECAPTURES:
            raise InputError(
                f"There are {number(self.recaptures)} recaptures, and the limit is "
                f"{_MOST_RECAPTURES:.0e}. Check the counts."
            )
        if self.occasions > 2 and not self.equal_catchability:
            remedy = f"Merge neighbouring occasions, or use {option('equal_catchability', True)}."
            check_limits(self.seen, self.occasions, remedy)

    @classmethod
    def from_counts(
        cls, marked: int, caught: int, recaptured: int, *, equal_catchability: bool = False
    ) -> Self:
        """Describe two samples by their sizes, `marked` and `caught`, and how many were in both.

        Examples
        --------
        >>> from headcount import Uniform, estimate
        >>> bears = Recaptures.from_counts(23, 19, 4, equal_catchability=True)
        >>> tuple(estimate(bears, prior=Uniform(lower=50, upper=500)).interval(0.9))
        (77, 363)
        """
        return cls(tally_pair(marked, caught, recaptured), equal_catchability=equal_catchability)

    @classmethod
    def from_schnabel(
        cls,
        caught: Iterable[int],
        recaptured: Iterable[int],
        released: Iterable[int] | None = None,
        *,
        equal_catchability: bool = False,
    ) -> Self:
        """Describe a series of samples whose marks do not tell individuals apart.

        Parameters
        ----------
        caught, recaptured
            The size of each sample, and how many in it already bore marks.
        released
            How many of each were put back with marks, old or new; by default all. The rest are
            taken to be dead or removed, and the count is of those present at the start.

        Examples
        --------
        >>> Recaptures.from_schnabel([40, 45, 38, 50], [0, 6, 10, 17]).seen
        140
        """
        tally = tally_schnabel(caught, recaptured, released)
        return cls(tally, equal_catchability=equal_catchability)

    @classmethod
    def from_lists(
        cls,
        *lists: Iterable[Hashable],
        equal_catchability: bool = False,
        closed: bool = False,
        exact_ids: bool | None = None,
    ) -> Self:
        """Take one list of identifiers for each occasion, even if they look like 0s and 1s.

        Examples
        --------
        >>> Recaptures.from_lists([0, 1], [1, 2, 3]).seen
        4
        """
        tally = tally_identifiers(lists, exact_ids)
        return cls(tally, equal_catchability=equal_catchability, closed=closed)

    def bound(self, prob: float = 0.9) -> Bound | None:
        # Unequal catchability only makes recaptures likelier, so the textbook bound holds for it.
        if self.recaptures:
            return None
        return replace(Bound.from_below(self._textbook, prob), evidence=self)

    def account(self) -> Account:
        name = "Chapman's" if self.occasions == 2 else "The Chapman-Schnabel"
        second = "" if self.chao is None else f", and Chao's is {number(round(self.chao))}"
        classical = f"{name} estimate is {number(round(self.chapman))}{second}."
        return Account(
            seen=[self._describe(), *self._tally.notes],
            assumed=list(self._assumptions()),
            classical=[classical] if self.recaptures else [],
            facts={
                "individuals": self.seen,
                "occasions": self.occasions,
                "catches": list(self._tally.catches),
                "recaptures": self.recaptures,
                "equal_catchability": self.equal_catchability,
                "chapman": self.chapman,
                "chao": self.chao,
                "closure": self.closure,
            },
        )

    def _describe(self) -> str:
        catches = listed([number(caught) for caught in self._tally.catches], most=10)
        again = counted(self.recaptures, "recapture") if self.recaptures else "no recaptures"
        return f"{counted(self.seen, 'individual')} in catches of {catches}, with {again}."

    def _assumptions(self) -> Iterator[str]:
        yield "None arrived, left or lost its mark between the occasions."
        if self.equal_catchability:
            yield "All were equally easy to catch: if some are easier, the count is higher."
        elif self.occasions == 2 and self.recaptures:
            yield "Catchability varies as in real pairs of lists: two occasions cannot check that."

    def __repr__(self) -> str:
        if len(self._tally.catches) == 2 and self._tally.marked[1] == self._tally.catches[0]:
            counts = ", ".join(map(str, [*self._tally.catches, self.recaptures]))
            choice = ", equal_catchability=True" * self.equal_catchability
            return f"{type(self).__name__}.from_counts({counts}{choice})"
        return f"<{type(self).__name__}: {self._describe().rstrip('.')}>"
