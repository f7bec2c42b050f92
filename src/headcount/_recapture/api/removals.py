"""Catches that are not put back."""

import math
from collections.abc import Iterable
from typing import Self

import numpy as np

from headcount._core.arrays import TableLike
from headcount._core.errors import InputError
from headcount._core.wording import counted, listed, number
from headcount._inference.average import Average
from headcount._inference.bound import Bound
from headcount._inference.evidence import Account
from headcount._recapture.model.base import check_limits
from headcount._recapture.model.removal import Depletion, Passes
from headcount._recapture.reader.passes import checked_passes, read_passes

_WEIGHTS = {True: 1 / 3, False: 2 / 3}
"""The prior probabilities that catchability is equal, and that it is not."""
_VAST = np.array([1e100])


class NoFallBound(Bound):
    """The counts that explain the catches at least ``1 - prob`` times as well as an endless one."""

    @property
    def missing(self) -> str:
        return "fall in the catches"


class Removals(Average):
    """Successive catches that are taken out of a closed population, and so shrink.

    The textbook model gives every individual the same chance in each unit of effort. But the
    easiest are caught first, which makes its answer too low. So by default it is averaged with a
    model in which catchability falls, and varies from pass to pass.

    Parameters
    ----------
    catches
        The number removed in each pass, in order. For a file or a table, use `from_file`.
    effort
        The effort of each pass, in any one unit. By default all are equal.
    equal_catchability
        Whether to keep the textbook model alone.

    Attributes
    ----------
    seen
        The number removed in all.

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
        *,
        equal_catchability: bool = False,
    ) -> None:
        self._passes = catches if isinstance(catches, Passes) else checked_passes(catches, effort)
        self.equal_catchability = bool(equal_catchability)
        self.seen = self.individuals = sum(self._passes.catches)
        if len(self._passes.catches) < 2 or not self.seen:
            raise InputError(
                f"There {'is only one pass' if self.seen else 'is no catch'}, which says nothing "
                "of how fast the catches fall. Give the catches of two or more passes."
            )
        check_limits(self.seen, len(self._passes.catches), "Merge neighbouring passes.")
        weights = {True: 1.0} if equal_catchability else _WEIGHTS
        models = [(math.log(w), Depletion(self._passes, equal=e)) for e, w in weights.items()]
        self._textbook = models[0][1]
        # A likelihood that levels off is scaled to end at 1, as that of no recaptures does.
        level = 0.0 if self._passes.falling else Average(models).log_likelihood(_VAST).item()
        super().__init__([(log_weight - level, model) for log_weight, model in models])

    @classmethod
    def from_file(
        cls,
        data: TableLike,
        *,
        column: str | None = None,
        effort: str | None = None,
        equal_catchability: bool = False,
    ) -> Self:
        """Read a path or a table with a row for each pass.

        `column` and `effort` name the columns of catches and of effort, if their names do not.
        """
        passes = read_passes(data, column, effort).only("removal_groups")
        return cls(passes, equal_catchability=equal_catchability)

    def bound(self, prob: float = 0.9) -> Bound | None:
        return None if self._passes.falling else NoFallBound.from_below(self, prob)

    def account(self) -> Account:
        catches, effort = self._passes.catches, self._passes.effort
        seen = f"{counted(self.seen, 'individual')} in catches of {_listed(catches)}"
        uneven = f", with efforts of {_listed(effort)}" if len(set(effort)) > 1 else ""
        equal = ["All were equally easy to catch: if some are easier, the count is higher."]
        return Account(
            seen=[f"{seen}{uneven}.", *self._passes.notes],
            assumed=["None arrived or left between the passes.", *equal * self.equal_catchability],
            facts={
                "individuals": self.seen,
                "catches": list(catches),
                "effort": list(effort),
                "equal_catchability": self.equal_catchability,
            },
        )

    def __repr__(self) -> str:
        catches, effort = self._passes.catches, self._passes.effort
        uneven = f", {list(effort)}" if len(set(effort)) > 1 else ""
        choice = ", equal_catchability=True" * self.equal_catchability
        return f"{type(self).__name__}({list(catches)}{uneven}{choice})"


def _listed(values: Iterable[float]) -> str:
    return listed(list(map(number, values)), most=10)
