"""The table of groups: a row for each, any one's posterior, their sums, and how many are in use."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Bools, Floats, Ints
from headcount._core.errors import InputError
from headcount._core.progress import progress
from headcount._core.results import Columns, Table
from headcount._core.spelling import option
from headcount._core.wording import counted, number
from headcount._distributions.priors import DEFAULT_PRIOR
from headcount._groups.model.evidence import MOST_GROUPS, GroupEvidence
from headcount._groups.model.pooling import Pool, Summaries
from headcount._groups.model.pooling.total import DRAWS
from headcount._groups.model.rows import Figures, separate_rows
from headcount._groups.model.totals import Count, Sharing, Sums, find_sharings, rows_by_label
from headcount._inference.evidence import Account
from headcount._inference.groups import Groups
from headcount._inference.posterior import Prior
from headcount._serials.model.posterior import SerialPosterior
from headcount._serials.model.priors import BLOCKS, CLUMPS, MODELS, STEPS, STRAYS, Beliefs
from headcount._serials.model.weighing import share_in_use
from headcount._tables.sources.base import find_column

_OUTLIER = "Its size is unlike the other groups'."
_DEPARTURES = {
    BLOCKS: "Probably in blocks.",
    CLUMPS: "Probably seen in clumps.",
    STRAYS: "Probably has a stray serial.",
    STEPS: "Probably in steps of its own.",
}


class Trend(NamedTuple):
    """Where each group lies along the column `name`: a number, or days since 1970 if `dated`."""

    name: str
    positions: Floats
    """NaN for a group whose cells are all blank."""
    dated: bool


class SerialGroups(Groups[Count]):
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
    sharings
        The rows that may share a counter, each with the ``probability`` of that.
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
        shared_counter: bool | None,
        prob: float,
        account: Account,
    ) -> None:
        self.evidence, self.numbering, self.remarks = evidence, evidence.numbering, account.seen
        self.prior, self.trend, self.shared_counter = prior, trend, shared_counter
        self.reasons: dict[int, str] = dict(evidence.reasons)
        self.notes: dict[int, str] = {}
        least, most = prior.support()
        self._bounds = int(least), None if most == np.inf else int(most)
        self._months, self._pool_rows = months, self._admit()
        self.periods = months is not None or [*labels.values()][-1].dtype.kind == "M"
        self.pooled = pool and len(self._pool_rows) > 1
        figures = self._estimate(prob)
        self.sharings = self._sharings(list(labels.values()), pool)
        self._sums = Sums(self.sharings, self._own, self._separate, lambda counter: counter)
        for index in self._sums.shared:
            figures.set(index, self._sums.row(index))
        self.notes = dict(sorted((self.notes | self.reasons).items()))
        columns = {"seen": evidence.seen, "highest": _only(evidence.highest, evidence.seen > 0)}
        columns |= {name: _only(cells, self.estimated) for name, cells in figures.columns.items()}
        if self.notes:
            columns["note"] = np.ma.masked_array(np.full(len(evidence.seen), "", object), True)
            columns["note"][list(self.notes)] = list(self.notes.values())
        super().__init__(
            labels, columns, self._sums.row, prob=prob, reasons=self.reasons, account=account
        )

    @property
    def estimated(self) -> Bools:
        """Which rows have an estimate."""
        estimated = np.ones(len(self.evidence.seen), dtype=bool)
        estimated[list(self.reasons)] = False
        return estimated

    def least_count(self, row: int) -> int:
        return 0 if row in self._sums.shared else int(self.evidence.summaries.covered[row])

    @cached_property
    def total(self) -> Count:
        """The distribution of the sum of the groups' sizes, computed when first asked for.

        It holds the groups that have an estimate, and with a trend the `missing_months`. It always
        comes from the pooled model, and so need not equal the sum of unpooled rows, whose errors
        do not average out. A counter that several rows share is counted once.
        """
        progress.info("Adding up the groups")
        return self._sums.total(self._counted)

    @cached_property
    def totals_by_counters(self) -> tuple[Count, Count] | None:
        """If the whole table may be on one counter, or may not: the total in each case."""
        for each in self.sharings:
            if each.probability < 1 and len(each.rows) == self.estimated.sum():
                return each.counter, self._separate(self._counted)
        return None

    @cached_property
    def in_use(self) -> InUse:
        """How many things bear a number, in each row and in ``.total``, computed on first use."""
        stated = self.evidence.stated
        if not stated.detect or (None not in (stated.first, stated.step) and stated.gaps is False):
            return InUse(self, self._sums, self._counted, differs=False)
        sums = Sums(
            self.sharings,
            lambda row: self._own(row).in_use,
            self._separate_in_use,
            lambda counter: counter.in_use,
        )
        return InUse(self, sums, self._counted, differs=True)

    @cached_property
    def models(self) -> Table | None:
        """Each ``model`` of a series, with its ``prior`` and its mean ``probability``."""
        if not self.evidence.stated.detect:
            return None
        prior, probability = Beliefs().priors.weights, self.evidence.models()
        order = np.argsort(-probability, kind="stable")
        columns = {"model": np.array(MODELS, object), "prior": prior, "probability": probability}
        return Columns({name: cells[order] for name, cells in columns.items()})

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
        return Subtotals(self, names, self._sums)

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

    @cached_property
    def pool(self) -> Pool:
        """The pooled model of the groups."""
        rows = self._pool_rows
        summaries, tabulated = self.evidence.summaries[rows], self.evidence.quantiles(rows)
        positions = None
        if self.trend:
            # A month without a serial has a flat likelihood, like one from an unknown start.
            lone = np.ones(len(self._unseen_positions), dtype=np.int64)
            draws, covered = np.append(summaries.draws, lone), np.append(summaries.covered, lone)
            ends = np.append(summaries.open_ends, 2 * lone)
            summaries = Summaries(draws, covered, ends, summaries.replace)
            positions = np.append(self.trend.positions[rows], self._unseen_positions)
        return Pool(summaries, positions, *self._bounds, tabulated)

    @property
    def _counted(self) -> Ints:
        """The rows in the total. The months without a serial follow the last, if they count."""
        gapless = any(each.running and each.probability > 1 / 2 for each in self.sharings)
        unseen = np.ones(len(self._unseen_positions) * (not gapless), dtype=bool)
        return np.flatnonzero(np.append(self.estimated, unseen))

    def _places(self, rows: Ints) -> Ints:
        """Return where rows are in the pool."""
        return np.searchsorted(self._pool_rows, rows) + np.maximum(
            rows - len(self.evidence.seen), 0
        )

    def _own(self, index: int) -> SerialPosterior:
        """Return the posterior of a group on a counter of its own."""
        prior = self.pool.prior(int(self._places(np.array(index)))) if self.pooled else self.prior
        return SerialPosterior.of(prior, (self.evidence.sample(index),))

    def _separate(self, rows: Ints) -> Count:
        return self.pool.total(self._places(rows)) if rows[1:].size else self._own(int(rows[0]))

    def _separate_in_use(self, rows: Ints) -> Count:
        """Add the groups without the pretest, and take one share in use for them all.

        A large table has learnt so much that its pretest hardly changes the sum.
        """
        if len(rows) == 1:
            return self._own(int(rows[0])).in_use
        levels, evidence, every = (np.arange(DRAWS) + 0.5) / DRAWS, self.evidence, self._pool_rows
        share = share_in_use(levels, Beliefs(), evidence.stated.gaps)
        tabulated = (
            evidence.quantiles(every, pretested=False) if len(every) <= MOST_GROUPS else None
        )
        return self.pool.total(self._places(rows), tabulated, share)

    def _admit(self) -> Ints:
        """Return the groups that have a likelihood, a size within the bounds, and a place."""

        def refuse(groups: Bools, reason: str) -> None:
            self.reasons |= dict.fromkeys(np.flatnonzero(groups & self.estimated).tolist(), reason)

        if (upper := self._bounds[1]) is not None:
            refuse(
                self.evidence.summaries.covered > upper,
                f"Its serials show more than the prior's upper bound, {number(upper)}. "
                "Raise or remove the bound, or check the highest serial.",
            )
        if self.trend:
            refuse(np.isnan(self.trend.positions), f"Its {self.trend.name} is blank.")
        return np.flatnonzero(self.estimated)

    def _estimate(self, prob: float) -> Figures:
        """Estimate each group on a counter of its own."""
        progress.info("Estimating %s", counted(len(self._pool_rows), "group"))
        evidence, rows = self.evidence, self._pool_rows
        figures, pending = Figures(len(evidence.seen), prob), evidence.averaged & self.estimated
        if self.pooled:
            figures.fill(rows, *(column[: len(rows)] for column in self.pool.rows(prob)))
        else:
            plain = rows[~evidence.averaged[rows]]
            summaries = evidence.summaries[plain]
            columns, reasons = separate_rows(summaries, self.prior, prob, last=evidence.last)
            figures.fill(plain, *columns)
            for at, reason in reasons.items():
                self.reasons[int(plain[at])] = reason if summaries.gaps[at] else _lone()
        for part, weighed in evidence.batches:
            if self.prior == DEFAULT_PRIOR and not self.pooled:
                own = pending[part] & evidence.is_exact(part)
                figures.fill_from(part[own], weighed.issued()[np.flatnonzero(own)])
                pending[part[own]] = False
            for model, note in _DEPARTURES.items():
                odd = weighed.models[:, model] * weighed.doubt > 1 / 2
                self.notes |= dict.fromkeys(part[odd].tolist(), note)
        for index in np.flatnonzero(pending).tolist():
            try:
                figures.set(index, self._own(index))
            except InputError as error:
                self.reasons[index] = str(error)
        for index in rows[self.pool.outliers].tolist() if self.pooled else ():
            self.notes[index] = f"{self.notes.get(index, '')} {_OUTLIER}".lstrip()
        return figures

    def _sharings(self, labels: list[NDArray[Any]], pool: bool) -> list[Sharing]:
        """Find the rows that differ in their last label alone, and may share a counter."""
        evidence, stated, able = self.evidence, bool(self.shared_counter), self.evidence.seen > 0
        if not (stated or (self.shared_counter is None and evidence.stated.detect)):
            return []
        # A series whose start is stated has a counter of its own.
        able[list(evidence.firsts)] = stated
        rows = np.flatnonzero(able & self.estimated)
        families = rows_by_label([each[rows] for each in labels[:-1]], len(rows))
        if not (families := [rows[each] for each in families if each[1:].size]):
            return []
        # Periods cannot be mixed on a counter, and to pool groups is to say that they are not.
        mixable = not (pool or self.periods)
        return list(find_sharings(evidence, families, self.prior, stated=stated, mixable=mixable))


class InUse(Groups[Count]):
    """How many things bear a number in each group. It is ``groups.in_use``.

    The columns are the labels, ``seen``, ``median``, ``mean``, ``low`` and ``high``. They and the
    `total` are each computed on first use.
    """

    def __init__(self, issued: SerialGroups, sums: Sums, counted: Ints, *, differs: bool) -> None:
        self.issued, self.differs, self._sums, self._counted = issued, differs, sums, counted
        super().__init__(issued.labels, {}, sums.row, prob=issued.prob, reasons=issued.reasons)

    def __len__(self) -> int:
        return len(self.issued)

    @cached_property
    def total(self) -> Count:
        """The distribution of their sum."""
        return self._sums.total(self._counted)

    @cached_property
    def columns(self) -> Mapping[str, NDArray[Any]]:
        issued, evidence = self.issued, self.issued.evidence
        if not self.differs:
            return {
                name: issued[name] for name in issued.columns if name not in ("highest", "note")
            }
        figures, pending = Figures(len(self), self.prob), issued.estimated
        if issued.prior == DEFAULT_PRIOR and not issued.pooled:
            rows = np.flatnonzero(pending & (evidence.seen > 1))
            rows = np.setdiff1d(rows[evidence.is_exact(rows)], [*self._sums.shared])
            for part, weighed in evidence.weigh(rows):
                figures.fill_from(part, weighed.in_use())
                pending[part] = False
        evidence.fetch(np.flatnonzero(pending))
        for index in np.flatnonzero(pending).tolist():
            figures.set(index, self._sums.row(index))
        columns = {name: _only(cells, issued.estimated) for name, cells in figures.columns.items()}
        return self.labels | {"seen": evidence.seen} | columns


class Subtotals(Groups[Count]):
    """The sum of the groups under each label. `SerialGroups.subtotals` makes one.

    The columns are the labels, ``groups``, ``seen``, ``median``, ``mean``, ``low`` and ``high``.

    Attributes
    ----------
    members
        For each row, the numbers of the rows of groups that it adds up.
    """

    def __init__(self, groups: SerialGroups, names: list[str], sums: Sums) -> None:
        self.members = rows_by_label([groups.labels[name] for name in names], len(groups))
        figures, estimated = Figures(len(self.members), groups.prob), groups.estimated
        counts: dict[int, Count] = {}
        for place, rows in enumerate(each[estimated[each]] for each in self.members):
            if rows.size:
                counts[place] = sums.total(rows) if rows[1:].size else sums.row(int(rows[0]))
                figures.set(place, counts[place])
        present = np.isin(np.arange(len(self.members)), [*counts])
        reason = "None of its groups has an estimate. Their notes say why."
        super().__init__(
            {name: groups.labels[name][[rows[0] for rows in self.members]] for name in names},
            {
                "groups": list(map(len, self.members)),
                "seen": [groups.evidence.seen[rows].sum() for rows in self.members],
                **{name: _only(cells, present) for name, cells in figures.columns.items()},
            },
            counts.__getitem__,
            prob=groups.prob,
            reasons=dict.fromkeys(np.flatnonzero(~present).tolist(), reason),
        )


def _only(values: NDArray[Any], present: Bools) -> NDArray[Any]:
    return values if present.all() else np.ma.masked_array(values, ~present)


def _lone() -> str:
    remedies = f"{option('first')} or {option('pool', True)}"
    return f"One serial with an unknown start shows no size. Give {remedies}."
