"""Individuals caught, marked and caught again."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import replace
from typing import IO, Any, Never, Self, TypeAlias, Unpack

from headcount._core.arrays import TableLike
from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._core.wording import counted, listed, number
from headcount._inference.bound import Bound
from headcount._inference.evidence import Account
from headcount._recapture.api.catches import MOST_OCCASIONS, MOST_SEEN, Catches
from headcount._recapture.model.averaging import recapture_models
from headcount._recapture.model.captures import Captures, from_pair, from_schnabel
from headcount._recapture.model.closure import check_closure
from headcount._recapture.model.equal import EqualCatchability, chao, chapman
from headcount._recapture.reader.studies import AllCaptureOptions, ModelOptions, stated

CapturesLike: TypeAlias = (
    TableLike
    | Iterable[Iterable[Hashable] | IO[Any]]
    | Mapping[Any, int | Iterable[Hashable]]
    | Captures
)
"""A table, rows of marks, patterns with their counts, or identifiers for each occasion."""

_MOST_RECAPTURES = 10**15
"""With more, the likelihood is narrower than floats can resolve."""
_MONTH, _YEAR = 30.44, 365.25


class NotClosed(Question):
    """The histories show that individuals left during the study."""


class Recaptures(Catches):
    """Individuals caught on two or more occasions, as evidence of how many there are.

    With equal catchability, the number of marked individuals in each catch is hypergeometric.
    Real individuals differ, real lists depend on each other, and animals respond to being caught.
    So by default the likelihood averages models of each, as far as the form of the data allows,
    and ``posterior.models`` gives their weights. Marks must be neither lost nor misread.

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
    **options
        - `equal_catchability`: whether to keep the textbook model alone.
        - `models`: prior probabilities of models, by name. Those not named share the rest.
        - `closed`: whether it is known that none arrived or left, whatever the data suggest.
        - `occasions`: the columns of 0s and 1s or of identifiers; or the one column that holds the
          patterns or names the occasion of each row.
        - `identifier`, `count`: the columns of individuals, and of how many share a history.
        - `marked`, `caught`, `recaptured`, `unmarked`, `released`, `deaths`: columns of counts.
        - `exact_ids`: whether identifiers that differ only in case, punctuation or leading zeros
          are different individuals. By default they are one where that is plainly safe.
        - The options for reading any table, and those that the choices of questions set.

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
    Question
        If the table could mean two things, holds several populations, or shows an open one.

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
        self, histories: CapturesLike, *misplaced: Never, **options: Unpack[AllCaptureOptions]
    ) -> None:
        if misplaced:
            raise InputError(
                f"Recaptures takes all the captures as one argument, not {1 + len(misplaced)}. Use "
                "Recaptures.from_counts(marked, caught, recaptured) for three counts, or "
                "Recaptures.from_lists(first, second, ...) for lists of identifiers."
            )
        given = stated(AllCaptureOptions, options)
        if not isinstance(captures := histories, Captures):
            from headcount._recapture.reader.tables import read_captures

            captures = read_captures(histories, given)
        self.captures = captures
        self.recaptures, self.occasions = sum(captures.recaptures), sum(map(bool, captures.catches))
        large = self.occasions > MOST_OCCASIONS or (
            captures.seen > MOST_SEEN and self.occasions > 2
        )
        self._check_size(large and not given.get("equal_catchability"))
        equal = EqualCatchability(captures.without_empty_occasions())
        self.chapman, self.chao = chapman(equal.captures), chao(equal.captures)
        self.closure = None
        if captures.histories and self.occasions > 2 and not given.get("closed"):
            self.closure = check_closure(captures.histories, captures.timed)
        if self.closure == "open":
            raise NotClosed(
                "The population is not closed: the longer ago an individual was caught, the less "
                "often it turns up again, as when some die or leave. So it has no one size; "
                f"{number(captures.seen)} were seen in all. Headcount does not model open "
                "populations: the method for them is Jolly-Seber.",
                [Choice("None can have left, as with lists of one period", {"closed": True})],
            )
        usual = recapture_models(equal) if self.recaptures and not large else [(1, equal)]
        super().__init__(equal, usual, self.occasions > 2 and self.recaptures > 0, given)

    def _check_size(self, too_large: bool) -> None:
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
        if too_large:
            raise Question(
                f"There are {number(self.captures.seen)} individuals and {number(self.occasions)} "
                f"occasions, but the models are limited to {MOST_SEEN:,} and {MOST_OCCASIONS:,}.",
                [Choice("Assume that all are equally easy to catch", {"equal_catchability": True})],
            )

    @classmethod
    def from_counts(
        cls, marked: int, caught: int, recaptured: int, **options: Unpack[ModelOptions]
    ) -> Self:
        """Describe two samples by their sizes, `marked` and `caught`, and how many were in both.

        Examples
        --------
        >>> from headcount import Uniform, estimate
        >>> bears = Recaptures.from_counts(23, 19, 4, equal_catchability=True)
        >>> tuple(estimate(bears, prior=Uniform(lower=50, upper=500)).interval(0.9))
        (77, 363)
        """
        return cls(from_pair(marked, caught, recaptured), **options)

    @classmethod
    def from_schnabel(
        cls,
        caught: Iterable[int],
        recaptured: Iterable[int],
        released: Iterable[int] | None = None,
        **options: Unpack[ModelOptions],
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
        return cls(from_schnabel(caught, recaptured, released), **options)

    @classmethod
    def from_lists(cls, *lists: Iterable[Hashable], **options: Unpack[AllCaptureOptions]) -> Self:
        """Take one list of identifiers for each occasion, even if they look like 0s and 1s.

        Examples
        --------
        >>> Recaptures.from_lists([0, 1], [1, 2, 3]).seen
        4
        """
        from headcount._recapture.reader.tables import read_lists

        return cls(read_lists(lists, stated(AllCaptureOptions, options)), **options)

    def bound(self, prob: float = 0.9) -> Bound | None:
        # Unequal catchability only makes recaptures likelier, so the textbook bound holds for it.
        if self.recaptures:
            return None
        return replace(Bound.from_below(self.textbook, prob), evidence=self)

    @property
    def doubt(self) -> str:
        return "May not be closed." if self.closure not in (None, "closed") else super().doubt

    def account(self) -> Account:
        name = "Chapman's" if self.occasions == 2 else "The Chapman-Schnabel"
        first = f"estimate is {number(round(self.chapman))}"
        second = "" if self.chao is None else f", and Chao's is {number(round(self.chao))}"
        account = Account(
            seen=[self._describe(), *self.captures.notes],
            assumed=list(self._assumptions()),
            classical=[f"{name} {first}{second}."] if self.recaptures else [],
            facts={
                "occasions": self.occasions,
                "catches": list(self.captures.catches),
                "recaptures": self.recaptures,
                "chapman": self.chapman,
                "chao": self.chao,
                "closure": self.closure,
            },
            questions=self.captures.questions,
            methods=["Closure was tested for trend (Mantel 1963)."] if self.closure else [],
        )
        return self._completed(account, f"the classical {first}")

    def _describe(self) -> str:
        catches = listed([number(caught) for caught in self.captures.catches], most=10)
        again = counted(self.recaptures, "recapture") if self.recaptures else "no recaptures"
        return f"{counted(self.seen, 'individual')} in catches of {catches}, with {again}."

    def _assumptions(self) -> Iterator[str]:
        years, months = (round(self.captures.days / each) for each in (_YEAR, _MONTH))
        if months > 1:
            time = (
                f"{months} months" if months < 12 else f"{years} years" if years > 1 else "a year"
            )
            yield (
                f"There was no turnover in {time}: none was born, died, arrived, left or lost its "
                "mark. If some did, there were fewer at any one time."
            )
        else:
            yield "None arrived, left or lost its mark between the occasions."
        if self.occasions == 2 and len(self.averaged) > 1:
            yield "Some are easier to catch, as in most studies: two samples cannot check that."

    def __repr__(self) -> str:
        catches = self.captures.catches
        if len(catches) == 2 and self.captures.marked[1] == catches[0]:
            counts = ", ".join(map(str, [*catches, self.recaptures]))
            return f"{type(self).__name__}.from_counts({counts}{self._model_arguments})"
        return f"<{type(self).__name__}: {self._describe().rstrip('.')}>"
