"""An estimate for each site or group in a table."""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, Unpack

import numpy as np

from headcount._core.arrays import TableLike
from headcount._core.errors import InputError, probability
from headcount._core.questions import Question
from headcount._core.results import IntervalKind
from headcount._core.spelling import option
from headcount._distributions.base import Distribution
from headcount._distributions.priors import DEFAULT_PRIOR, PriorLike, as_prior
from headcount._distributions.sums import add_counts
from headcount._inference.bound import Bound
from headcount._inference.evidence import Account
from headcount._inference.groups import Groups, as_columns
from headcount._inference.posterior import Posterior, combine
from headcount._recapture.api.catches import Catches
from headcount._recapture.api.recaptures import NotClosed, Recaptures
from headcount._recapture.api.removals import Removals
from headcount._recapture.reader.counts import removal_table
from headcount._recapture.reader.studies import (
    SEASON_NAME,
    AllCaptureOptions,
    AllPassOptions,
    CatchTable,
    ModelOptions,
    SeveralStudies,
    among,
    is_named,
    stated,
)
from headcount._recapture.reader.tables import capture_table

_FIGURES = "seen", "median", "low", "high", "note"


class RecaptureGroups(Groups[Posterior | Bound]):
    """A row for each site, with its labels and `seen`, `median`, `low`, `high` and `note`.

    Where a site gives only a lower bound, or no estimate, cells are missing and the note says why.
    """

    def estimate_of(self, row: int) -> Posterior | None:
        """Return the posterior behind a row that has an estimate."""
        found = self.posterior_of_row(row) if self["median"][row] is not np.ma.masked else None
        return found if isinstance(found, Posterior) else None

    @cached_property
    def total(self) -> Distribution[Any] | None:
        """The sum of the sites, if each has an estimate. Seasons overlap, and so have none."""
        each = [n for n in map(self.estimate_of, range(self.count)) if n is not None]
        if len(each) < self.count or any(is_named(name, SEASON_NAME) for name in self.labels):
            return None
        return add_counts(each)


def _estimate_each(
    table: CatchTable[Any],
    evidence: Callable[[Any], Catches],
    prior: PriorLike,
    prob: float,
    interval: IntervalKind,
) -> RecaptureGroups:
    """Estimate each site alone."""
    prior, prob = as_prior(prior), probability(prob)
    studies = table.studies()
    results: dict[int, Posterior | Bound] = {}
    rows: list[tuple[object, ...]] = []
    reasons, assumed, methods = {}, dict[str, None](), dict[str, None]()
    for at, read in enumerate(studies.values()):
        study = None
        try:
            account = (catches := evidence(study := read())).account()
            bound = None if prior.proper else catches.bound(prob)
            results[at] = result = bound or combine(prior, (catches,))
        except SeveralStudies as question:
            raise question.with_each() from None
        except InputError as error:
            if study is None and isinstance(error, Question):  # It is about the table.
                raise
            reasons[at] = error.text if isinstance(error, Question) else str(error)
            open_note = "Not a closed population: it needs the Jolly-Seber method."
            rows.append((*[None] * 4, open_note if isinstance(error, NotClosed) else reasons[at]))
            continue
        assumed |= dict.fromkeys(account.assumed)
        methods |= dict.fromkeys(catches.describe_models())
        if account.misfit:
            figures: tuple[object, ...] = None, None, None, account.misfit
        elif isinstance(result, Bound):
            figures = None, result.low, None, f"No {result.missing}: a lower bound."
        else:
            figures = result.median(), *result.interval(prob, interval), catches.doubt
        rows.append((catches.seen, *figures))
    if not table.by:
        raise InputError(f"No column tells the groups apart. Name one with {option('by')}.")
    how = (
        f"Each of {len(rows):,} groups was estimated alone, under the prior {prior.describe()}, "
        "and widened if it failed a posterior predictive check (Gelman, Meng and Stern 1996)."
    )
    return RecaptureGroups(
        as_columns(table.by, list(studies)),
        as_columns(_FIGURES, rows),
        results.__getitem__,
        prob=prob,
        reasons=reasons,
        account=Account(
            table.notes, list(assumed), (), {}, table.source.questions, [how, *methods]
        ),
    )


def recapture_groups(
    data: TableLike,
    by: str | Sequence[str] = (),
    *,
    prior: PriorLike = DEFAULT_PRIOR,
    prob: float = 0.9,
    interval: IntervalKind = "equal-tailed",
    **options: Unpack[AllCaptureOptions],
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
    table = capture_table(data, stated(AllCaptureOptions, options) | {"by": by})
    return _estimate_each(table, partial(Recaptures, **options), prior, prob, interval)


def removal_groups(
    data: TableLike,
    by: str | Sequence[str] = (),
    *,
    prior: PriorLike = DEFAULT_PRIOR,
    prob: float = 0.9,
    interval: IntervalKind = "equal-tailed",
    **options: Unpack[AllPassOptions],
) -> RecaptureGroups:
    """Estimate each site of a table from its own removal catches.

    `by` names the columns that tell the sites apart. It is not needed if each row is a site, with
    a column for each pass. The other arguments are those of `Removals.from_file`.
    """
    table = removal_table(data, stated(AllPassOptions, options) | {"by": by})
    each = partial(Removals, **among(ModelOptions, options))
    return _estimate_each(table, each, prior, prob, interval)
