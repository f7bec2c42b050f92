"""An estimate for each site or group in a table."""

from collections.abc import Callable, Sequence
from functools import partial

from headcount._core.arrays import TableLike
from headcount._core.errors import InputError, probability
from headcount._core.group_table import GroupTable
from headcount._core.spelling import option
from headcount._distributions.base import IntervalKind
from headcount._distributions.conversion import PriorLike, as_prior
from headcount._distributions.priors import DEFAULT_PRIOR
from headcount._inference.posterior import combine
from headcount._recapture.api.recaptures import Recaptures
from headcount._recapture.api.removals import Removals
from headcount._recapture.reader.layout import Studies, Study
from headcount._recapture.reader.passes import read_passes
from headcount._recapture.reader.tables import Choices, read_captures

_FIGURES = "seen", "median", "low", "high", "note"


class RecaptureGroups(GroupTable):
    """A row for each site, with its labels and `seen`, `median`, `low`, `high` and `note`.

    Where a site gives only a lower bound, or no estimate, cells are missing and the note says why.
    """

    assumed: Sequence[str]


def estimate_each(
    studies: Studies[Study],
    evidence: Callable[[Study], Recaptures | Removals],
    prior: PriorLike,
    prob: float,
    kind: IntervalKind = "equal-tailed",
) -> RecaptureGroups:
    """Estimate each site alone."""
    if not studies.by:
        raise InputError(f"No column tells the groups apart. Name one with {option('by')}.")
    prior, prob = as_prior(prior), probability(prob)
    assumed: dict[str, None] = {}
    rows: dict[object, dict[str, object]] = {labels: {} for labels in studies.each}
    for row, study in zip(rows.values(), studies.each.values(), strict=True):
        try:
            found = evidence(study)
            row["seen"] = found.seen
            assumed |= dict.fromkeys(found.account().assumed)
            if (bound := found.bound(prob)) and not prior.proper:
                row |= {"low": bound.low, "note": f"No {bound.missing}: a lower bound."}
            else:
                posterior = combine(prior, (found,))
                low, high = posterior.interval(prob, kind)
                row |= {"median": posterior.median(), "low": low, "high": high}
        except InputError as error:
            row["note"] = str(error).partition(". ")[0].partition(":")[0] + "."
    table = RecaptureGroups(studies.by, _FIGURES, rows, prob, studies.notes)
    table.assumed = list(assumed)
    return table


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
    return estimate_each(studies, evidence, prior, prob)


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
    return estimate_each(read_passes(data, column, effort, by), evidence, prior, prob)
