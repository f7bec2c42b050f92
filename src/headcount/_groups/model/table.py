"""The table of groups: a row for each, any one's posterior, and their total."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Bools, Floats
from headcount._core.errors import InputError
from headcount._core.progress import progress
from headcount._core.results import Table
from headcount._core.spelling import option
from headcount._core.wording import counted, number
from headcount._distributions.base import DiscreteDistribution
from headcount._groups.model.counters import MOST_SERIES
from headcount._groups.model.evidence import GroupEvidence
from headcount._groups.model.pooling import Pool, Summaries
from headcount._groups.model.rows import separate_rows
from headcount._groups.model.subtotals import Subtotals, find_row, index_rows
from headcount._groups.model.totals import Counters, Totals, rows_by_label
from headcount._inference.posterior import Posterior, Prior, combine
from headcount._tables.sources.base import find_column

_ESTIMATES = ("median", "mean", "low", "high")
_OWN_COLUMNS = ("seen", "highest", *_ESTIMATES, "note")
_OUTLIER = "Its size is unlike the other groups'."
_WORTH_NOTING, _SURE = 25, 90


class Trend(NamedTuple):
    """Where each group lies along the column `name`: a number, or days since 1970 if `dated`."""

    name: str
    positions: Floats
    """NaN for a group whose cells are all blank."""
    dated: bool


class Groups(Table):
    """An estimate for each group. `estimate_groups` makes one.

    The columns are the group's labels, ``seen``, ``highest``, ``median``, ``mean``, and the ends
    of the equal-tailed interval, ``low`` and ``high``. A column ``note`` follows if some group has
    no estimate, or departs from the shared numbering, and gives the reason.

    Attributes
    ----------
    numbering
        The ``step`` that the groups share, and their commonest ``first`` number, or ``"unknown"``.
    pooled
        Whether the rows use the prior that was learnt from the groups.
    remarks
        Sentences on how the table was read.
    notes
        The column ``note`` by row number, for the rows that have one.
    """

    def __init__(
        self,
        labels: Mapping[str, NDArray[Any]],
        evidence: GroupEvidence,
        prior: Prior,
        *,
        pool: bool,
        trend: Trend | None,
        months: NDArray[np.datetime64] | None,
        counters: Counters,
        prob: float,
        remarks: Sequence[str],
    ) -> None:
        self.labels = {
            f"{name} (group)" if name in _OWN_COLUMNS else name: cells
            for name, cells in labels.items()
        }
        self.evidence, self.numbering = evidence, evidence.numbering
        self.prior, self.trend, self.prob = prior, trend, prob
        self.remarks, self.counters = remarks, counters
        self.notes = dict(evidence.notes)
        least, most = prior.support()
        self._bounds = int(least), None if most == np.inf else int(most)
        self._members = np.flatnonzero(self._admit())
        self._months = months
        self.pooled = pool and len(self._members) > 1
        self.estimated: Bools = np.zeros(len(evidence.seen), dtype=bool)
        self.estimated[self._members] = True
        self._columns = self._tabulate(self._estimate())
        # The total holds no group that the table shows without an estimate.
        self._members = np.flatnonzero(self.estimated)

    @property
    def columns(self) -> Mapping[str, NDArray[Any]]:
        return self._columns

    def least_count(self, row: int) -> int:
        averaged = self.evidence.averaged.get(row)
        return averaged.support()[0] if averaged else int(self.evidence.summaries.covered[row])

    def posterior(self, *label: object) -> Posterior:
        """Return the full posterior behind one row.

        Parameters
        ----------
        *label
            The group's value in each labelling column, or that value as text. None is a blank.

        Raises
        ------
        InputError
            If there is no such group, or with the reason why it has no estimate.
        """
        return self.posterior_of_row(find_row(self.labels, self._rows, label))

    def posterior_of_row(self, index: int) -> Posterior:
        """Return the full posterior behind the row with this number, counting from 0."""
        if not self.estimated[index]:
            raise InputError(self.notes[index])
        member = int(np.searchsorted(self._members, index))
        prior = self.pool.prior(member) if self.pooled else self.prior
        if averaged := self.evidence.averaged.get(index):
            return averaged if prior == averaged.prior else averaged.with_prior(prior)
        return combine(prior, (self.evidence.sample(index),))

    @cached_property
    def total(self) -> DiscreteDistribution:
        """The distribution of the sum of the groups' sizes, computed when first asked for.

        It holds the groups that have an estimate, and with a trend the `missing_months`. It always
        comes from the pooled model, and so need not equal the sum of unpooled rows, whose errors
        do not average out. A counter that several rows share is counted once.
        """
        progress.info("Adding up the groups")
        unseen = range(len(self._members), len(self._members) + len(self._unseen_positions))
        return self.totals.of(self._members, unseen)

    def subtotals(self, by: str | Sequence[str]) -> Subtotals:
        """Return the sum of the groups for each value of one or more labelling columns.

        Examples
        --------
        >>> from headcount import estimate_groups
        >>> seen = {"model": list("AAAABB"), "serial": ["X30", "X90", "Y700", "Y5200", "Z8", "Z21"]}
        >>> estimate_groups(seen, by="model").subtotals("model")["groups"].tolist()
        [2, 1]
        """
        asked = [by] if isinstance(by, str) else by
        names = [find_column(name, list(self.labels), "The table of groups") for name in asked]
        families = rows_by_label([self.labels[name] for name in names], len(self))
        counted_rows = [rows[self.estimated[rows]] for rows in families]
        counts = [
            self.totals.of(rows)
            if rows[1:].size
            else self.posterior_of_row(rows[0])
            if rows.size
            else None
            for rows in counted_rows
        ]
        labels = {name: self.labels[name][[rows[0] for rows in families]] for name in names}
        return Subtotals(labels, families, self.evidence.seen, counts, self.prob)

    @cached_property
    def totals(self) -> Totals:
        """What adds groups up, and knows which of them may share a counter."""
        if not len(self._members):
            raise InputError(f"No group can be estimated. The first: {self.notes[0]}")
        labels = list(self.labels.values())
        return Totals(
            labels, self.evidence, self._members, lambda: self.pool, self.prior, self.counters
        )

    @cached_property
    def missing_months(self) -> NDArray[np.datetime64]:
        """If each group is a month: the months between the first and the last without a serial."""
        if self._months is None or len(np.unique(self._months)) < len(self._months):
            return np.array([], dtype="datetime64[M]")
        return np.setdiff1d(np.arange(self._months.min(), self._months.max()), self._months)

    @cached_property
    def _unseen_positions(self) -> Floats:
        """The places of the missing months along a trend of dates."""
        if not (self.trend and self.trend.dated and len(self.missing_months)):
            return np.empty(0)
        assert self._months is not None
        days = np.append(self._months, self.missing_months).astype("datetime64[D]").astype(float)
        offset = float(np.nanmean(self.trend.positions - days[: len(self._months)]))
        return np.asarray(days[len(self._months) :] + offset, dtype=np.float64)

    @property
    def may_be_variants(self) -> bool:
        """Whether the groups have names and overlap, as variants that are mixed on a counter do."""
        rows, named = self._members, list(self.labels.values())[-1].dtype == object
        if not (named and 1 < len(rows) <= MOST_SERIES) or self._months is not None or self.trend:
            return False
        return bool(self.evidence.lowest[rows].max() < self.evidence.highest[rows].min())

    @property
    def groups_in_total(self) -> int:
        """How many groups the `total` adds up."""
        return len(self._members)

    @cached_property
    def pool(self) -> Pool:
        """The pooled model of the groups."""
        summaries = self.evidence.summaries[self._members]
        if not self.trend:
            return Pool(summaries, None, *self._bounds)
        # A month without a serial has a flat likelihood, as one serial from an unknown start does.
        lone = np.ones(len(self._unseen_positions), dtype=np.int64)
        draws, covered = np.append(summaries.draws, lone), np.append(summaries.covered, lone)
        ends = np.append(summaries.open_ends, 2 * lone)
        positions = np.append(self.trend.positions[self._members], self._unseen_positions)
        return Pool(Summaries(draws, covered, ends, summaries.replace), positions, *self._bounds)

    def _admit(self) -> Bools:
        """Mark the groups that have a likelihood, a size within the bounds, and a place."""
        admitted, upper = self.evidence.usable.copy(), self._bounds[1]

        def refuse(groups: Bools, reason: str) -> None:
            self.notes |= dict.fromkeys(np.flatnonzero(groups & admitted).tolist(), reason)
            admitted[groups] = False

        if upper is not None:
            least = self.evidence.summaries.covered.copy()
            least[list(self.evidence.averaged)] = list(
                map(self.least_count, self.evidence.averaged)
            )
            refuse(
                least > upper,
                f"Its serials show more than the prior's upper bound, {number(upper)}. "
                "Raise or remove the bound, or check the highest serial.",
            )
        if self.trend:
            refuse(np.isnan(self.trend.positions), f"Its {self.trend.name} is blank. Fill it in.")
        return admitted

    def _estimate(self) -> tuple[NDArray[Any], ...]:
        progress.info("Estimating %s", counted(len(self._members), "group"))
        evidence, members = self.evidence, self._members
        reasons: dict[int, str] = {}
        if self.pooled:
            estimates = tuple(column[: len(members)] for column in self.pool.rows(self.prob))
        else:
            summaries = evidence.summaries
            summaries = summaries[members] if len(members) < len(summaries) else summaries
            estimates, reasons = separate_rows(summaries, self.prior, self.prob, last=evidence.last)
        for index in filter(self.estimated.__getitem__, evidence.averaged):
            member = int(np.searchsorted(members, index))
            try:
                posterior = self.posterior_of_row(index)
            except InputError as error:
                reasons[member] = str(error)
                continue
            reasons.pop(member, None)
            figures = posterior.median(), posterior.mean(), *posterior.interval(self.prob)
            estimates = tuple(map(partial(_with_cell, member), estimates, figures))
            if note := _departure(posterior):
                self.notes[index] = note
        for member, reason in reasons.items():
            index = int(members[member])
            lone = evidence.summaries.open_ends[index] > evidence.summaries.draws[index]
            self.estimated[index], self.notes[index] = False, _lone() if lone else reason
        for member in self.pool.outliers.tolist() if self.pooled else ():
            if member < len(members):
                index = int(members[member])
                self.notes[index] = f"{self.notes.get(index, '')} {_OUTLIER}".lstrip()
        return estimates

    def _tabulate(self, estimates: tuple[NDArray[Any], ...]) -> dict[str, NDArray[Any]]:
        seen = self.evidence.seen
        columns = self.labels | {"seen": seen, "highest": _only(self.evidence.highest, seen > 0)}
        for name, values in zip(_ESTIMATES, estimates, strict=True):
            column = values
            if len(values) < len(seen):
                column = np.zeros(len(seen), dtype=values.dtype)
                column[self._members] = values
            columns[name] = _only(column, self.estimated)
        if self.notes:
            columns["note"] = np.ma.masked_array(np.full(len(seen), "", dtype=object), True)
            columns["note"][list(self.notes)] = list(self.notes.values())
        return columns

    @cached_property
    def _rows(self) -> dict[tuple[str | None, ...], int]:
        return index_rows(self.labels)


def _only(values: NDArray[Any], present: Bools) -> NDArray[Any]:
    return values if present.all() else np.ma.masked_array(values, ~present)


def _with_cell(place: int, column: NDArray[Any], value: float) -> NDArray[Any]:
    """Set one cell, in floats if the column's whole numbers cannot hold it."""
    column = column if value < 2**63 and value == int(value) else column.astype(float, copy=False)
    column[place] = value
    return column


def _lone() -> str:
    remedies = f"{option('first')} or {option('pool', True)}"
    return f"One serial with an unknown start shows no size. Give {remedies}."


def _departure(posterior: Posterior) -> str:
    """Name a group's most probable departure from one evenly sampled block, if it is likely."""
    chances: Counter[str] = Counter()
    for reading in posterior.readings:
        numbering = reading.numbering
        assert numbering is not None
        if numbering.strays or numbering.kind not in ("even", "last"):
            chances[numbering.describe(start=False)] += round(100 * reading.probability)
    name, percent = max(chances.items(), key=lambda each: each[1], default=("", 0))
    if percent < _WORTH_NOTING:
        return ""
    return f"{name[0].upper()}{name[1:]}{f' ({percent}% likely)' * (percent < _SURE)}."
