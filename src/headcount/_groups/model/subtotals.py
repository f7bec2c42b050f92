"""The table of sums of groups, and finding a row of a table by its label."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Ints
from headcount._core.errors import InputError
from headcount._core.results import Columns
from headcount._core.wording import listed
from headcount._distributions.base import DiscreteDistribution

Labels = Mapping[str, NDArray[Any]]
RowIndex = dict[tuple[str | None, ...], int]


class Subtotals(Columns):
    """The sum of the groups under each label. `Groups.subtotals` makes one.

    The columns are the labels, ``groups``, ``seen``, ``median``, ``mean``, ``low`` and ``high``.

    Attributes
    ----------
    members
        For each row, the numbers of the rows of groups that it adds up.
    """

    def __init__(
        self,
        labels: Labels,
        members: Sequence[Ints],
        seen: Ints,
        counts: Sequence[DiscreteDistribution[int] | None],
        prob: float,
    ) -> None:
        self.labels, self.members, self.prob, self._counts = labels, members, prob, counts
        figures = [
            (n.median(), n.mean(), *n.interval(prob)) if n else (0, 0.0, 0, 0) for n in counts
        ]
        missing = [count is None for count in counts]
        by_name = zip(("median", "mean", "low", "high"), zip(*figures, strict=True), strict=True)
        super().__init__(
            {
                **labels,
                "groups": list(map(len, members)),
                "seen": [seen[rows].sum() for rows in members],
                **{name: np.ma.array(cells, mask=missing, shrink=True) for name, cells in by_name},
            }
        )

    def posterior(self, *label: object) -> DiscreteDistribution[int]:
        """Return the full distribution behind the row with this value in each labelling column."""
        count = self._counts[find_row(self.labels, index_rows(self.labels), label)]
        if count is None:
            raise InputError("None of its groups has an estimate. Their notes say why.")
        return count


def index_rows(labels: Labels) -> RowIndex:
    """Return the number of each row, by its labels as text."""
    spelled = (map(_spelling, cells.tolist()) for cells in labels.values())
    return {label: index for index, label in enumerate(zip(*spelled, strict=True))}


def find_row(labels: Labels, rows: RowIndex, label: Sequence[object]) -> int:
    """Return the number of the row with this label."""
    if (index := rows.get(tuple(map(_spelling, label)))) is None:
        example = ", ".join(map(repr, next(iter(rows))))
        raise InputError(
            f"There is no group {', '.join(map(repr, label))}. Give its "
            f"{listed(list(labels))}, as in posterior({example})."
        )
    return index


def _spelling(label: object) -> str | None:
    """Write a label as text, in which a date and its midnight are the same."""
    return None if label is None else str(label).removesuffix(" 00:00:00")
