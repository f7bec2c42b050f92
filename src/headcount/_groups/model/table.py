"""The table of groups: a row for each, any one's posterior, their sums, and how many are in use."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Bools, Floats, Ints
from headcount._core.errors import InputError
from headcount._core.progress import progress
from headcount._core.results import Columns, Table
from headcount._core.wording import counted, number
from headcount._distributions.priors import DEFAULT_PRIOR
from headcount._distributions.sums import add_counts
from headcount._groups.model.evidence import MOST_GROUPS, GroupEvidence
from headcount._groups.model.pooling import Pool, Summaries, Tabulated
from headcount._groups.model.pooling.total import STRATA
from headcount._groups.model.rows import Figures, only
from headcount._groups.model.sharing import Count, Sharing, find_sharings, may_share
from headcount._inference.evidence import Account
from headcount._inference.groups import Groups
from headcount._inference.posterior import Prior
from headcount._serials.model.mixture import Mixture
from headcount._serials.model.posterior import SerialPosterior
from headcount._serials.model.priors import MODELS, Beliefs
from headcount._serials.model.weighing import Weighed, share_in_use
from headcount._tables.names import find_column

_OUTLIER = "Its size is unlike the other groups'."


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
    unweighed
        Whether the groups have too many serials to tell if they share one.
    remarks
        Sentences on how the table was read.
    notes
        The column ``note`` by row number, for the rows that have one.
    """

    unweighed = False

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
        self.notes, self._months, self._pool_rows = dict(evidence.notes), months, self._admit()
        self.periods = months is not None or [*labels.values()][-1].dtype.kind == "M"
        self.pooled = pool and len(self._pool_rows) > 1
        figures = self._estimate(prob)
        self.sharings = self._sharings(list(labels.values()), pool)
        self.shared = {row: each for each in self.sharings for row in each.rows.tolist()}
        for index in self.shared:
            figures.set([index], self.count_of(index))
        self.notes = dict(sorted((self.notes | self.reasons).items()))
        columns = {"seen": evidence.seen, "highest": only(evidence.highest, evidence.seen > 0)}
        columns |= figures.columns(self.estimated)
        if self.notes:
            columns["note"] = np.ma.masked_array(np.full(len(evidence.seen), "", object), True)
            columns["note"][list(self.notes)] = list(self.notes.values())
        super().__init__(
            labels, columns, self.count_of, prob=prob, reasons=self.reasons, account=account
        )

    @property
    def estimated(self) -> Bools:
        """Which rows have an estimate."""
        estimated = np.ones(len(self.evidence.seen), dtype=bool)
        estimated[list(self.reasons)] = False
        return estimated

    def least_count(self, row: int) -> int:
        return 0 if row in self.shared else int(self.evidence.summaries.covered[row])

    @cached_property
    def total(self) -> Count:
        """The distribution of the sum of the groups' sizes, computed when first asked for.

        It holds the groups that have an estimate, and with a trend the `missing_months`. It always
        comes from the pooled model, and so need not equal the sum of unpooled rows, whose errors
        do not average out. A counter that several rows share is counted once.
        """
        progress.info("Adding up the groups")
        return self.sum_of()

    @cached_property
    def totals_by_counters(self) -> tuple[Count, Count] | None:
        """If the whole table may be on one counter, or may not: the total in each case."""
        for each in self.sharings:
            if each.probability < 1 and len(each.rows) == self.estimated.sum():
                return each.counter, self._separate(self._counted, in_use=False)
        return None

    @cached_property
    def in_use(self) -> InUse:
        """How many things bear a number, in each row and in ``.total``, computed on first use."""
        return InUse(self)

    @cached_property
    def models(self) -> Table | None:
        """Each ``model`` of a series, with its ``prior`` and its mean ``probability``."""
        if not self.evidence.stated.detect:
            return None
        sums = self.evidence.models[self.evidence.teachers].sum(axis=0)
        prior, probability = Beliefs().priors.weights, sums / max(sums.sum(), 1)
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
        return Subtotals(self, names)

    def count_of(self, row: int, *, in_use: bool = False) -> Count:
        """Return the count of one row, allowing for a counter that it may share."""
        own = partial(self._own, row, in_use=in_use)
        return self.shared[row].part(row, own, in_use=in_use) if row in self.shared else own()

    def sum_of(self, rows: Ints | None = None, *, in_use: bool = False) -> Count:
        """Return the sum of some `rows` or all, in which a counter that they share counts once."""
        rows, terms = self._counted if rows is None else rows, list[Count]()
        for sharing in self.sharings:
            inside = np.isin(rows, sharing.rows)
            if inside.sum() == len(sharing.rows):
                apart = partial(self._separate, sharing.rows, in_use=in_use)
                terms.append(sharing.total(apart, in_use=in_use))
            else:
                terms += (self.count_of(row, in_use=in_use) for row in rows[inside].tolist())
            rows = rows[~inside]
        return add_counts([*terms, self._separate(rows, in_use=in_use)] if len(rows) else terms)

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
        least, most = self.prior.support()
        return Pool(
            summaries, positions, int(least), None if most == np.inf else int(most), tabulated
        )

    @property
    def _counted(self) -> Ints:
        """The rows in the total. The months without a serial follow the last, if they count."""
        gapless = any(each.running and each.probability > 1 / 2 for each in self.sharings)
        unseen = np.ones(len(self._unseen_positions) * (not gapless), dtype=bool)
        return np.flatnonzero(np.append(self.estimated, unseen))

    def _own(self, row: int, *, in_use: bool = False) -> SerialPosterior:
        """Return the posterior of a group on a counter of its own."""
        place = int(np.searchsorted(self._pool_rows, row))
        prior = self.pool.prior(place) if self.pooled else self.prior
        posterior = SerialPosterior.of(prior, (self.evidence.sample(row),))
        return posterior.in_use if in_use else posterior

    def _separate(self, rows: Ints, *, in_use: bool) -> Count:
        """Add groups with counters of their own. In use, they all have one share."""
        if len(rows) == 1:
            return self._own(int(rows[0]), in_use=in_use)
        places = np.searchsorted(self._pool_rows, rows) + (rows - len(self.evidence.seen)).clip(0)
        if not in_use:
            return self.pool.total(places)
        share = share_in_use(STRATA, Beliefs(), self.evidence.stated.gaps)
        return self.pool.total(places, self._without_pretest, share)

    @cached_property
    def _without_pretest(self) -> Tabulated | None:
        """None for a large table, which has learnt so much that the pretest hardly matters."""
        few = len(self._pool_rows) <= MOST_GROUPS
        return self.evidence.quantiles(self._pool_rows, pretested=False) if few else None

    def _admit(self) -> Ints:
        """Return the groups that have a likelihood, a size within the bounds, and a place."""

        def refuse(groups: Bools, reason: str) -> None:
            self.reasons |= dict.fromkeys(np.flatnonzero(groups & self.estimated).tolist(), reason)

        if (upper := self.prior.support()[1]) < np.inf:
            refuse(
                self.evidence.summaries.covered > upper,
                f"Its serials show more than the prior's upper bound, {number(int(upper))}. "
                "Raise or remove the bound, or check the highest serial.",
            )
        if self.trend:
            refuse(np.isnan(self.trend.positions), f"Its {self.trend.name} is blank.")
        return np.flatnonzero(self.estimated)

    def _estimate(self, prob: float) -> Figures:
        """Estimate each group on a counter of its own."""
        progress.info("Estimating %s", counted(len(self._pool_rows), "group"))
        evidence, rows = self.evidence, self._pool_rows
        figures = Figures(evidence.summaries.covered, prob)
        if self.pooled:
            figures.fill(rows, *(column[: len(rows)] for column in self.pool.rows(prob)))
        else:
            plain = rows[~evidence.averaged[rows]]
            self.reasons |= figures.set_plain(
                plain, evidence.summaries, self.prior, last=evidence.last
            )
        for index in self.fill(figures, rows[evidence.averaged[rows]], Weighed.issued):
            try:
                figures.set([index], self._own(index))
            except InputError as error:
                self.reasons[index] = str(error)
        for index in rows[self.pool.outliers].tolist() if self.pooled else ():
            self.notes[index] = f"{self.notes.get(index, '')} {_OUTLIER}".lstrip()
        return figures

    def fill(self, figures: Figures, rows: Ints, kind: Callable[[Weighed], Mixture]) -> list[int]:
        """Fill in one `kind` of count for the `rows` that go in batches. Return the rest."""
        if self.prior == DEFAULT_PRIOR and not self.pooled:
            for batch, counts in self.evidence.counts(self.evidence.exact(rows), kind):
                figures.fill_from(batch, counts)
                rows = np.setdiff1d(rows, batch)
        return list(rows.tolist())

    def _sharings(self, labels: list[NDArray[Any]], pool: bool) -> list[Sharing]:
        """Find the rows that differ in their last label alone, and may share a counter."""
        evidence, stated, able = self.evidence, bool(self.shared_counter), self.evidence.seen > 0
        if not (stated or (self.shared_counter is None and evidence.stated.detect)):
            return []
        # A series whose start is stated has a counter of its own.
        able[list(evidence.firsts)] = stated
        rows = np.flatnonzero(able & self.estimated)
        families = _rows_by_label([each[rows] for each in labels[:-1]], len(rows))
        if not (families := [rows[each] for each in families if each[1:].size]):
            return []
        # Periods cannot be mixed on a counter, and to pool groups is to say that they are not.
        mixable = not (pool or self.periods)
        if not (possible := stated or may_share(evidence, families, mixable=mixable)):
            self.unweighed = possible is None and mixable
            return []
        return list(find_sharings(evidence, families, self.prior, stated=stated, mixable=mixable))


class InUse(Groups[Count]):
    """How many things bear a number in each group. It is ``groups.in_use``.

    The columns are the labels, ``seen``, ``median``, ``mean``, ``low`` and ``high``. They and the
    `total` are each computed on first use.
    """

    def __init__(self, issued: SerialGroups) -> None:
        stated = issued.evidence.stated
        known = None not in (stated.first, stated.step) and stated.gaps is False
        self.issued, self.differs = issued, stated.detect and not known
        self._row = row = partial(issued.count_of, in_use=self.differs)
        super().__init__(issued.labels, {}, row, prob=issued.prob, reasons=issued.reasons)

    def __len__(self) -> int:
        return len(self.issued)

    @cached_property
    def total(self) -> Count:
        """The distribution of their sum."""
        return self.issued.sum_of(in_use=self.differs)

    @cached_property
    def columns(self) -> Mapping[str, NDArray[Any]]:
        issued, evidence = self.issued, self.issued.evidence
        if not self.differs:
            return {
                name: issued[name] for name in issued.columns if name not in ("highest", "note")
            }
        figures, rows = Figures(0 * evidence.seen, self.prob), np.flatnonzero(issued.estimated)
        evidence.fetch(rows)
        singly = np.union1d(rows[evidence.seen[rows] == 1], [*issued.shared]).astype(np.int64)
        rest = issued.fill(figures, np.setdiff1d(rows, singly), Weighed.in_use)
        for index in (*singly.tolist(), *rest):
            figures.set([index], self._row(index))
        return self.labels | {"seen": evidence.seen} | figures.columns(issued.estimated)


class Subtotals(Groups[Count]):
    """The sum of the groups under each label. `SerialGroups.subtotals` makes one.

    The columns are the labels, ``groups``, ``seen``, ``median``, ``mean``, ``low`` and ``high``.

    Attributes
    ----------
    members
        For each row, the numbers of the rows of groups that it adds up.
    """

    def __init__(self, groups: SerialGroups, names: list[str]) -> None:
        self.members = _rows_by_label([groups.labels[name] for name in names], len(groups))
        figures = Figures(np.zeros(len(self.members), np.int64), groups.prob)
        counts, estimated = dict[int, Count](), groups.estimated
        for place, rows in enumerate(each[estimated[each]] for each in self.members):
            if rows.size:
                counts[place] = groups.sum_of(rows)
                figures.set([place], counts[place])
        present = np.isin(np.arange(len(self.members)), [*counts])
        reason = "None of its groups has an estimate. Their notes say why."
        super().__init__(
            {name: groups.labels[name][[rows[0] for rows in self.members]] for name in names},
            {
                "groups": list(map(len, self.members)),
                "seen": [groups.evidence.seen[rows].sum() for rows in self.members],
                **figures.columns(present),
            },
            counts.__getitem__,
            prob=groups.prob,
            reasons=dict.fromkeys(np.flatnonzero(~present).tolist(), reason),
        )


def _rows_by_label(columns: Sequence[NDArray[Any]], count: int) -> list[Ints]:
    """Return the rows of each distinct label in `columns`, in the order of their first rows."""
    if not columns:
        return [np.arange(count)]
    rows: dict[tuple[object, ...], list[int]] = {}
    for row, label in enumerate(zip(*(each.tolist() for each in columns), strict=True)):
        rows.setdefault(label, []).append(row)
    return list(map(np.array, rows.values()))
