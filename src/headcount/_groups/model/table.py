"""The table of groups: a row for each, any one's posterior, and their total."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Bools, Floats
from headcount._core.errors import InputError
from headcount._core.posterior import Posterior, Prior, combine
from headcount._core.progress import progress
from headcount._core.results import Table
from headcount._core.wording import counted, listed, number
from headcount._distributions.base import DiscreteDistribution
from headcount._groups.model.evidence import GroupEvidence
from headcount._groups.model.pooling import Pool
from headcount._groups.model.rows import separate_rows

_ESTIMATES = ("median", "mean", "low", "high")
_OWN_COLUMNS = ("seen", "highest", *_ESTIMATES, "note")
_ODD = "Its size is unlike the other groups'."
_LONE = "One serial with an unknown start shows no size. Give --first or --pool."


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
        The ``first`` number (or ``"unknown"``) and the ``step`` that the groups share.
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
        prob: float,
        remarks: Sequence[str],
    ) -> None:
        self.labels = {
            f"{name} (group)" if name in _OWN_COLUMNS else name: cells
            for name, cells in labels.items()
        }
        self.evidence, self.numbering = evidence, evidence.numbering
        self.prior, self.trend, self.prob = prior, trend, prob
        self.remarks = remarks
        self.notes = dict(evidence.notes)
        least, most = prior.support()
        self._bounds = int(least), None if most == np.inf else int(most)
        self._members = np.flatnonzero(self._admit())
        self.pooled = pool and len(self._members) > 1
        self.estimated: Bools = np.zeros(len(evidence.seen), dtype=bool)
        self.estimated[self._members] = True
        self._columns = self._tabulate(self._estimate())
        # The total holds no group that the table shows without an estimate.
        self._members = np.flatnonzero(self.estimated)

    @property
    def columns(self) -> Mapping[str, NDArray[Any]]:
        return self._columns

    def _least(self, row: int) -> int:
        return int(self.evidence.summaries.covered[row])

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
        index = self._rows.get(tuple(map(_spelling, label)))
        if index is None:
            example = ", ".join(map(repr, next(iter(self._rows))))
            raise InputError(
                f"There is no group {', '.join(map(repr, label))}. Give its "
                f"{listed(list(self.labels))}, as in posterior({example})."
            )
        return self.posterior_of_row(index)

    def posterior_of_row(self, index: int) -> Posterior:
        """Return the full posterior behind the row with this number, counting from 0."""
        if not self.estimated[index]:
            raise InputError(self.notes[index])
        member = int(np.searchsorted(self._members, index))
        prior = self.pool.prior(member) if self.pooled else self.prior
        return combine(prior, (self.evidence.sample(index),))

    @cached_property
    def total(self) -> DiscreteDistribution:
        """The distribution of the sum of the groups' sizes, computed when first asked for.

        It holds the groups that have an estimate. It always comes from the pooled model, and so
        need not equal the sum of unpooled rows, whose errors do not average out.
        """
        if len(self._members) == 1:
            return combine(self.prior, (self.evidence.sample(int(self._members[0])),))
        progress.info("Adding up the groups")
        return self.pool.total()

    @property
    def groups_in_total(self) -> int:
        """How many groups the `total` adds up."""
        return len(self._members)

    @cached_property
    def pool(self) -> Pool:
        """The pooled model of the groups."""
        if not len(self._members):
            raise InputError(f"No group can be estimated. The first: {self.notes[0]}")
        positions = self.trend.positions[self._members] if self.trend else None
        return Pool(self.evidence.summaries[self._members], positions, *self._bounds)

    def _admit(self) -> Bools:
        """Mark the groups that have a likelihood, a size within the bounds, and a place."""
        admitted, upper = self.evidence.usable.copy(), self._bounds[1]

        def refuse(groups: Bools, reason: str) -> None:
            self.notes |= dict.fromkeys(np.flatnonzero(groups & admitted).tolist(), reason)
            admitted[groups] = False

        if upper is not None:
            refuse(
                self.evidence.summaries.covered > upper,
                f"Its serials show more than the prior's upper bound, {number(upper)}. "
                "Raise or remove the bound, or check the highest serial.",
            )
        if self.trend:
            refuse(np.isnan(self.trend.positions), f"Its {self.trend.name} is blank. Fill it in.")
        return admitted

    def _estimate(self) -> tuple[NDArray[Any], ...]:
        progress.info("Estimating %s", counted(len(self._members), "group"))
        if self.pooled:
            for index in self._members[self.pool.odd_groups].tolist():
                self.notes[index] = f"{self.notes.get(index, '')} {_ODD}".lstrip()
            return self.pool.rows(self.prob)
        evidence, members = self.evidence, self._members
        summaries, redrawn = evidence.summaries, evidence.redrawn
        if len(members) < len(summaries):
            summaries, redrawn = summaries[members], redrawn[members]
        estimates, reasons = separate_rows(summaries, redrawn, self.prior, self.prob)
        for member, reason in reasons.items():
            index = int(members[member])
            lone = evidence.summaries.open_ends[index] > evidence.summaries.draws[index]
            self.estimated[index], self.notes[index] = False, _LONE if lone else reason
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
        spelled = (map(_spelling, cells.tolist()) for cells in self.labels.values())
        return {label: index for index, label in enumerate(zip(*spelled, strict=True))}


def _only(values: NDArray[Any], present: Bools) -> NDArray[Any]:
    return values if present.all() else np.ma.masked_array(values, ~present)


def _spelling(label: object) -> str | None:
    """Write a label as text, in which a date and its midnight are the same."""
    return None if label is None else str(label).removesuffix(" 00:00:00")
