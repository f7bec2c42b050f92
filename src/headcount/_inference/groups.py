"""The result for a table of groups, whatever is counted."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from headcount._core.errors import InputError
from headcount._core.results import Columns, Table
from headcount._core.wording import listed
from headcount._distributions.base import Distribution
from headcount._inference.evidence import Account

Estimate = TypeVar("Estimate", covariant=True)
_NOTHING = Account()


class Groups(Columns, Generic[Estimate]):
    """The groups' labels, and then their figures. A figure that a row lacks is masked.

    Parameters
    ----------
    labels
        The columns that name the groups, with a cell for each group.
    figures
        The other columns.
    estimate
        Returns the full result of the group with a given number, counting from 0.
    reasons
        Why a group has no answer, by its number.
    lengths
        How many rows each group has, if not one.

    Attributes
    ----------
    prob
        The probability of the intervals.
    account
        What was seen and assumed, for all groups together.

    Raises
    ------
    InputError
        If no group has an answer.
    """

    def __init__(
        self,
        labels: Mapping[str, NDArray[Any]],
        figures: Mapping[str, ArrayLike],
        estimate: Callable[[int], Estimate],
        *,
        prob: float,
        reasons: Mapping[int, str] = {},
        account: Account = _NOTHING,
        lengths: Sequence[int] | None = None,
    ) -> None:
        self.labels = {
            f"{name} (group)" if name in figures else name: labels[name] for name in labels
        }
        self.count = len(next(iter(labels.values())))
        if reasons and len(reasons) == self.count:
            raise InputError(f"No group has an answer. The first: {reasons[0]}")
        self.prob, self.reasons, self.account, self._estimate_of = prob, reasons, account, estimate
        rows = slice(None) if lengths is None else np.repeat(np.arange(self.count), lengths)
        super().__init__({name: cells[rows] for name, cells in self.labels.items()} | {**figures})

    def posterior(self, *label: object) -> Estimate:
        """Return the full result behind one group.

        Parameters
        ----------
        *label
            The group's value in each labelling column, or that value as text. None is a blank.

        Raises
        ------
        InputError
            If there is no such group, or with the reason why it has no answer.
        """
        label = label[0] if len(label) == 1 and isinstance(label[0], tuple) else label
        if not (found := self._numbers.get(tuple(map(_spelling, label)))):
            example = ", ".join(map(repr, next(iter(self._numbers))))
            raise InputError(
                f"There is no group {', '.join(map(repr, label))}. Give its "
                f"{listed(list(self.labels))}, as in posterior({example})."
            )
        if found[1:]:
            raise InputError(f"{len(found):,} rows have that label. Use posterior_of_row.")
        return self.posterior_of_row(found[0])

    def posterior_of_row(self, index: int) -> Estimate:
        """Return the full result behind the group with this number, counting from 0."""
        if index in self.reasons:
            raise InputError(self.reasons[index])
        return self._estimate_of(index)

    @cached_property
    def refused(self) -> dict[Hashable, str]:
        """Why each group without an answer has none, by its label or its tuple of labels."""
        rows = list(self.reasons)
        labels = zip(*(cells[rows].tolist() for cells in self.labels.values()), strict=True)
        keys = (label if label[1:] else label[0] for label in labels)
        return dict(zip(keys, self.reasons.values(), strict=True))

    @cached_property
    def total(self) -> Distribution[Any] | None:
        """The distribution of the groups' sum, or None where that would mean nothing."""
        return None

    @cached_property
    def models(self) -> Table | None:
        """Each ``model``, with its ``prior`` and its ``probability`` on average over the groups."""
        answered = [self._estimate_of(at) for at in range(self.count) if at not in self.reasons]
        sums: defaultdict[str, NDArray[Any]] = defaultdict(lambda: np.zeros(2))
        for row in (row for each in answered for row in getattr(each, "models", None) or ()):
            sums[row["model"]] += np.array([row["prior"], row["probability"]]) / len(answered)
        rows = [(name, *sums[name]) for name in sorted(sums, key=lambda name: -sums[name][1])]
        return Columns(as_columns(("model", "prior", "probability"), rows)) if rows else None

    @cached_property
    def _numbers(self) -> dict[tuple[str | None, ...], list[int]]:
        spelled = (map(_spelling, cells.tolist()) for cells in self.labels.values())
        numbers = defaultdict(list)
        for index, label in enumerate(zip(*spelled, strict=True)):
            numbers[label].append(index)
        return dict(numbers)


def as_columns(names: Sequence[str], rows: Sequence[Sequence[object]]) -> dict[str, NDArray[Any]]:
    """Turn rows of labels or of figures into columns, in which None is masked."""
    return dict(zip(names, map(_masked, zip(*rows, strict=True)), strict=True))


def _masked(cells: Sequence[object]) -> NDArray[Any]:
    filler = next((cell for cell in cells if cell is not None), 0)
    missing = [cell is None for cell in cells]
    values = np.array([filler if cell is None else cell for cell in cells])
    return np.ma.array(values, mask=missing) if any(missing) else values


def _spelling(label: object) -> str | None:
    """Write a label as text, in which a date and its midnight are the same."""
    return None if label is None else str(label).removesuffix(" 00:00:00")
