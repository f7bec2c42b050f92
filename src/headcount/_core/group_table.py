"""A table with a row for each group, where each is estimated alone."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.results import Columns


class GroupTable(Columns):
    """The groups' labels, and then their figures. A figure that a row lacks is masked.

    Attributes
    ----------
    labels
        The columns that name the groups.
    prob
        The probability of the intervals.
    notes
        Sentences on how the data were read.
    """

    def __init__(
        self,
        by: Sequence[str],
        figures: Sequence[str],
        rows: Mapping[Any, Mapping[str, object]],
        prob: float,
        notes: Sequence[str],
    ) -> None:
        self.prob, self.notes = prob, notes
        self.labels = {
            f"{name} (label)" if name in figures else name: _masked(cells)
            for name, cells in zip(by, zip(*rows, strict=True), strict=True)
        }
        columns = {name: _masked([row.get(name) for row in rows.values()]) for name in figures}
        super().__init__(self.labels | columns)


def _masked(cells: Sequence[object]) -> NDArray[Any]:
    filler = next((cell for cell in cells if cell is not None), 0)
    missing = [cell is None for cell in cells]
    values = np.array([filler if cell is None else cell for cell in cells])
    return np.ma.array(values, mask=missing) if any(missing) else values
