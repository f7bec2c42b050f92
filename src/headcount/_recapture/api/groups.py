"""An estimate for each site or group in a table."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import TableLike
from headcount._core.errors import InputError, probability
from headcount._core.posterior import Posterior, combine
from headcount._core.results import Table
from headcount._distributions.base import IntervalKind
from headcount._distributions.conversion import PriorLike, as_prior
from headcount._distributions.priors import DEFAULT_PRIOR
from headcount._recapture.api.recaptures import Recaptures
from headcount._recapture.api.removals import Removals
from headcount._recapture.reader.layout import Label, Studies, Study
from headcount._recapture.reader.passes import read_passes
from headcount._recapture.reader.tables import Choices, read_captures

_FIGURES = "seen", "median", "low", "high"


class RecaptureGroups(Table):
    """A row for each site, with its labels and `seen`, `median`, `low`, `high` and `note`.

    Where a site gives only a lower bound, or no estimate, cells are missing and the note says why.

    Attributes
    ----------
    by
        The names of the columns of labels.
    posteriors
        The posterior of each site that has one, by its label, or by a tuple if it has several.
    """

    def __init__(
        self,
        studies: Studies[Study],
        evidence: Callable[[Study], Recaptures | Removals],
        prior: PriorLike,
        prob: float,
        kind: IntervalKind = "equal-tailed",
    ) -> None:
        self.by, self.prob, self.notes = studies.by, probability(prob), studies.notes
        self.posteriors: dict[Label | tuple[Label, ...], Posterior] = {}
        assumed: dict[str, None] = {}
        prior, rows = as_prior(prior), []
        for labels, study in studies.each.items():
            row: dict[str, Any] = {}
            try:
                found = evidence(study)
                row["seen"] = found.seen
                assumed |= dict.fromkeys(found.account().assumed)
                if (bound := found.bound(self.prob)) and not prior.proper:
                    row |= {"low": bound.low, "note": f"No {bound.missing}: a lower bound."}
                else:
                    posterior = combine(prior, (found,))
                    low, high = posterior.interval(self.prob, kind)
                    row |= {"median": posterior.median(), "low": low, "high": high}
                    self.posteriors[labels if labels[1:] else labels[0]] = posterior
            except InputError as error:
                row["note"] = str(error).partition(". ")[0].partition(":")[0] + "."
            rows.append(row)
        self.assumed = list(assumed)
        names = [name + "_" * (name in (*_FIGURES, "note")) for name in self.by]
        cells = dict(zip(names, zip(*studies.each, strict=True), strict=True))
        cells |= {name: tuple(row.get(name) for row in rows) for name in (*_FIGURES, "note")}
        self._columns = {name: _masked(column) for name, column in cells.items()}

    @property
    def columns(self) -> Mapping[str, NDArray[Any]]:
        return self._columns


def _masked(cells: Sequence[object]) -> NDArray[Any]:
    filler = next((cell for cell in cells if cell is not None), 0)
    values = np.array([filler if cell is None else cell for cell in cells])
    return np.ma.masked_array(values, [cell is None for cell in cells])


def recapture_groups(
    data: TableLike,
    by: str | Sequence[str] = (),
    *,
    prior: PriorLike = DEFAULT_PRIOR,
    prob: float = 0.9,
    equal_catchability: bool = False,
    closed: bool = False,
    occasions: str | Sequence[str] = (),
    identifier: str | None = None,
    count: str | None = None,
    exact_ids: bool | None = None,
) -> RecaptureGroups:
    """Estimate each site of a table from its own recaptures.

    `by` names the columns that tell the sites apart. It is not needed for a row of three counts
    for each site, nor for secr's sessions. The other arguments are those of `Recaptures`.

    Examples
    --------
    >>> lakes = {"lake": ["A", "B"], "marked": [60, 9], "caught": [50, 7], "recaptured": [15, 0]}
    >>> recapture_groups(lakes, equal_catchability=True)["low"].tolist()
    [156, 36]
    """
    studies = read_captures(data, Choices(occasions, identifier, count, exact_ids), by)
    evidence = partial(Recaptures, equal_catchability=equal_catchability, closed=closed)
    return RecaptureGroups(studies.labelled(), evidence, prior, prob)


def removal_groups(
    data: TableLike,
    by: str | Sequence[str] = (),
    *,
    prior: PriorLike = DEFAULT_PRIOR,
    prob: float = 0.9,
    equal_catchability: bool = False,
    column: str | None = None,
    effort: str | None = None,
) -> RecaptureGroups:
    """Estimate each site of a table from its own removal catches.

    `by` names the columns that tell the sites apart. It is not needed if each row is a site, with
    a column for each pass. The other arguments are those of `Removals.from_file`.
    """
    evidence = partial(Removals, equal_catchability=equal_catchability)
    return RecaptureGroups(read_passes(data, column, effort, by).labelled(), evidence, prior, prob)
