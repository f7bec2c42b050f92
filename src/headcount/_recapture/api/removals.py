"""Catches that are not put back."""

from collections.abc import Iterable
from typing import Self, Unpack

from headcount._core.arrays import TableLike
from headcount._core.errors import InputError
from headcount._core.wording import counted, listed, number
from headcount._inference.bound import Bound
from headcount._inference.evidence import Account
from headcount._recapture.api.catches import MOST_OCCASIONS, MOST_SEEN, Catches
from headcount._recapture.model.averaging import removal_models
from headcount._recapture.model.removal import Passes, checked_passes
from headcount._recapture.reader.studies import AllPassOptions, ModelOptions, among, stated


class NoFallBound(Bound):
    """The counts that explain the catches at least ``1 - prob`` times as well as an endless one."""

    @property
    def missing(self) -> str:
        return "fall in the catches"


class Removals(Catches):
    """Successive catches that are taken out of a closed population, and so shrink.

    The textbook model gives every individual the same chance in each unit of effort. But the
    easiest are caught first, which makes its answer too low. So by default it is averaged with
    models in which catchability varies from pass to pass, and in which it also falls.

    Parameters
    ----------
    catches
        The number removed in each pass, in order. For a file or a table, use `from_file`.
    effort
        The effort of each pass, in any one unit. By default all are equal.
    **options
        `equal_catchability` and `models`, as for `Recaptures`.

    Attributes
    ----------
    seen
        The number removed in all.
    carle_strub
        The classical estimate, or None if the catches do not fall.

    Examples
    --------
    >>> from headcount import estimate
    >>> estimate(Removals([72, 56, 46, 30, 24], equal_catchability=True))
    <Posterior: median 305, 90% interval 271 to 370>
    """

    noun = "the removals"

    def __init__(
        self,
        catches: Iterable[int] | Passes,
        effort: Iterable[float] | None = None,
        **options: Unpack[ModelOptions],
    ) -> None:
        self.passes = catches if isinstance(catches, Passes) else checked_passes(catches, effort)
        seen, passes = sum(self.passes.catches), len(self.passes.catches)
        if passes < 2 or not seen:
            raise InputError(
                f"There {'is only one pass' if seen else 'is no catch'}, which says nothing "
                "of how fast the catches fall. Give the catches of two or more passes."
            )
        if passes > MOST_OCCASIONS or seen > MOST_SEEN:
            raise InputError(
                f"There are {number(seen)} individuals and {number(passes)} passes, but the models "
                f"are limited to {MOST_SEEN:,} and {MOST_OCCASIONS:,}. Merge neighbouring passes."
            )
        self.prior_power = int(self.passes.falling)
        usual = removal_models(self.passes)
        super().__init__(usual[0][1], usual, passes > 2, stated(ModelOptions, options))

    @classmethod
    def from_file(cls, data: TableLike, **options: Unpack[AllPassOptions]) -> Self:
        """Read a path or a table with a row, or a column, for each pass.

        Where their names do not tell, `column` names the column of catches, or `passes` one for
        each pass; and `effort` that of the efforts, or one for each pass with commas.
        """
        from headcount._recapture.reader.counts import removal_table

        table = removal_table(data, stated(AllPassOptions, options))
        return cls(table.study(), **among(ModelOptions, options))

    @property
    def carle_strub(self) -> int | None:
        """The count with the greatest likelihood under equal catchability."""
        return self.seen + round(self.textbook.peak) if self.passes.falling else None

    def bound(self, prob: float = 0.9) -> Bound | None:
        return None if self.passes.falling else NoFallBound.from_below(self, prob)

    def account(self) -> Account:
        catches, effort = self.passes.catches, self.passes.effort
        seen = f"{counted(self.seen, 'individual')} in catches of {_listed(catches)}"
        uneven = f", with efforts of {_listed(effort)}" if len(set(effort)) > 1 else ""
        figure = f"estimate is {number(self.carle_strub)}" if self.carle_strub else ""
        account = Account(
            seen=[f"{seen}{uneven}.", *self.passes.notes],
            assumed=["None arrived or left between the passes."],
            classical=[f"The Carle-Strub {figure}."] if figure else [],
            facts={
                "catches": list(catches),
                "effort": list(effort),
                "carle_strub": self.carle_strub,
            },
            questions=self.passes.questions,
        )
        return self._completed(account, figure and f"the classical {figure}")

    def __repr__(self) -> str:
        catches, effort = self.passes.catches, self.passes.effort
        uneven = f", {list(effort)}" if len(set(effort)) > 1 else ""
        return f"{type(self).__name__}({list(catches)}{uneven}{self._model_arguments})"


def _listed(values: Iterable[float]) -> str:
    return listed(list(map(number, values)), most=10)
