"""Proportions, one at a time or from a table."""

from collections.abc import Sequence
from typing import Unpack, overload

from headcount._core.arrays import Floats, Numbers, Scalar, TableLike
from headcount._core.results import IntervalKind
from headcount._distributions.beta import Beta
from headcount._proportion.model.posterior import FLAT, Proportion, Proportions
from headcount._proportion.reader import FAILURES, OUTCOME, SUCCESSES, TRIALS, read_trials
from headcount._tables.options import ReadOptions
from headcount._tables.sources import open_source


@overload
def proportion(  # type: ignore[overload-overlap]
    successes: Scalar, trials: Scalar, *, prior: Beta[float] = ..., pool: bool = ...
) -> Proportion[float]: ...
@overload
def proportion(
    successes: Scalar | Numbers,
    trials: Scalar | Numbers,
    *,
    prior: Beta[float] | Beta[Floats] = ...,
    pool: bool = ...,
) -> Proportion[Floats]: ...
def proportion(
    successes: Scalar | Numbers,
    trials: Scalar | Numbers,
    *,
    prior: Beta[float] | Beta[Floats] = FLAT,
    pool: bool = False,
) -> Proportion[float] | Proportion[Floats]:
    """Return the posterior of a proportion: Beta(a + successes, b + failures) under Beta(a, b).

    The trials are taken to be independent, each with the same chance of success.

    Parameters
    ----------
    successes, trials
        Whole numbers, or arrays of them for many proportions at once.
    prior
        Flat by default. An earlier result may serve.
    pool
        Whether to learn the prior from the other groups, for arrays of groups that are alike.

    Examples
    --------
    >>> coin = proportion(140, 250)
    >>> coin, coin.mode()
    (Beta(141, 111), 0.56)
    >>> proportion([0, 3], [8, 8]).mean()
    array([0.1, 0.4])
    """
    return Proportion(successes, trials, prior, pool=pool)


def proportion_groups(
    data: TableLike,
    *,
    successes: str | None = None,
    trials: str | None = None,
    failures: str | None = None,
    outcome: str | None = None,
    by: str | Sequence[str] | None = None,
    prior: Beta = FLAT,
    pool: bool = False,
    prob: float = 0.9,
    kind: IntervalKind = "equal-tailed",
    **reading: Unpack[ReadOptions],
) -> Proportions:
    """Estimate a proportion for each group of a table.

    Parameters
    ----------
    data
        A path, a data frame or a dict of columns.
    successes, trials, failures
        The column of successes, and that of all trials or else that of the failures. Columns with
        these or other usual names are found unasked.
    outcome
        In place of those, if each row is one trial: the column of 1 and 0, or of yes and no.
    by
        The columns that name a group, whose rows are added up. By default each row is a group.
    prior, pool
        As for `proportion`.
    prob, kind
        The probability and the kind of the intervals.

    Examples
    --------
    >>> table = proportion_groups({"page": ["a", "b"], "successes": [0, 3], "trials": [8, 8]})
    >>> table["mean"]
    array([0.1, 0.4])
    """
    named = {SUCCESSES: successes, TRIALS: trials, FAILURES: failures, OUTCOME: outcome}
    hits, tries, labels, account = read_trials(open_source(data, **reading), named, by or ())
    return Proportions(Proportion(hits, tries, prior, pool=pool), prob, kind, labels, account)
