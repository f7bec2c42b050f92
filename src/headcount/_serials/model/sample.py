"""A sample of serial numbers, as whole numbers, before any numbering is read from it."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from typing import Any, Literal, NoReturn, Self

import numpy as np
from numpy.typing import NDArray

from headcount._core.errors import InputError, whole_number
from headcount._core.evidence import Account
from headcount._core.wording import counted, listed, number

First = int | Literal["unknown"] | None
_MAX_SHOWN = 100


class SerialSample:
    """One independent sample of serial numbers, and what its owner stated about their numbering.

    Attributes
    ----------
    values
        The distinct serials in order, as int64 or, beyond that, as Python integers.
    counts
        How often each was listed.
    seen
        The number of draws: repeats count only with replacement.
    complete
        False for a summary, whose `values` hold only the highest serial.
    label
        The series that the serials belong to, such as their prefix; empty if they have none.
    blanks, skipped
        The empty and the unreadable entries that came with them.
    column
        The column that was chosen for them from among several, if one was.
    kinds
        Another column whose few values might each be numbered separately, if there is one.
    """

    values: NDArray[Any]
    seen: int
    replace: bool
    first: First
    step: int | None
    detect: bool
    complete: bool = True
    label: str
    blanks: int
    skipped: int
    column: str | None
    kinds: str | None
    _listed: NDArray[Any]

    def __init__(
        self,
        values: Sequence[int] | NDArray[Any],
        *,
        replace: bool = False,
        first: First = None,
        step: int | None = None,
        detect: bool = True,
        label: str = "",
        blanks: int = 0,
        skipped: int = 0,
        column: str | None = None,
        kinds: str | None = None,
    ) -> None:
        if not len(values):
            raise InputError("There are no serials. Give at least one.")
        ordered = np.array(values)
        if ordered.dtype != np.int64:
            exact = ordered if ordered.dtype.kind in "iu" else np.array(values, dtype=object)
            ordered = exact.astype(np.int64 if exact.max() < 2**63 else object)
        ordered.sort()
        is_new = ordered[1:] != ordered[:-1]
        repeated = np.count_nonzero(is_new) < is_new.size
        distinct = ordered[np.append(True, is_new)] if repeated else ordered
        distinct.setflags(write=False)
        vars(self).update(
            values=distinct,
            seen=ordered.size if replace else distinct.size,
            replace=replace,
            first=first if first is None or first == "unknown" else _first_number(first),
            step=step if step is None else whole_number(step, "step", least=1),
            detect=detect,
            label=label,
            blanks=blanks,
            skipped=skipped,
            column=column,
            kinds=kinds,
            _listed=ordered,
        )

    @classmethod
    def from_summary(cls, seen: int, highest: int, *, replace: bool = False) -> Self:
        """Describe a sample from 1..N by its size and its highest serial, which is all that counts.

        Examples
        --------
        >>> from headcount import Serials, estimate
        >>> estimate(Serials.from_summary(3, 90)).median()
        113
        """
        seen, highest = (
            whole_number(seen, "seen", least=1),
            whole_number(highest, "highest", least=1),
        )
        if seen > highest and not replace:
            raise InputError(
                f"{number(seen)} different serials cannot all be {number(highest)} or less. Check "
                "the order of the two numbers, or say replace=True if serials can repeat."
            )
        sample = cls.__new__(cls)
        SerialSample.__init__(sample, [highest], replace=replace, detect=False)
        vars(sample).update(seen=seen, complete=False)
        return sample

    @property
    def lowest(self) -> int:
        """The lowest serial that is known."""
        return int(self.values[0])

    @property
    def highest(self) -> int:
        """The highest serial."""
        return int(self.values[-1])

    @property
    def counts(self) -> NDArray[np.intp]:
        return np.diff(np.searchsorted(self._listed, self.values, side="right"), prepend=0)

    @property
    def repeats(self) -> int:
        """The number of entries that list a serial again."""
        return self._listed.size - self.values.size

    def account(self) -> Account:
        """Say what was seen and how it is taken to have been drawn."""
        series = f" of the series {self.label}" if self.label else ""
        where = f" in column {self.column!r}" if self.column else ""
        if not self.complete:
            extent = f"the highest {number(self.highest)}"
        elif self.values.size > 1:
            extent = f"from {number(self.lowest)} to {number(self.highest)}"
        else:
            extent = f"number {number(self.highest)}"
        noun = "distinct serial" if self.repeats and not self.replace else "serial"
        seen = [f"{counted(self.seen, noun)}{series}{where}, {extent}."]
        seen += not_counted(0 if self.replace else self.repeats, self.blanks, self.skipped)
        if self.kinds:
            seen.append(
                f"If each {self.kinds} is numbered separately, give --by {shlex.quote(self.kinds)}."
            )
        return Account(
            seen=seen,
            assumed=[
                f"Every number was equally likely to be seen, and {repeat_rule(self.replace)}."
            ],
            facts={
                "seen": self.seen,
                "lowest": self.lowest if self.complete else None,
                "highest": self.highest,
                "repeats": self.repeats,
                "blanks": self.blanks,
                "skipped": self.skipped,
                "replace": self.replace,
            },
        )

    def __repr__(self) -> str:
        """Return the call that makes this sample, with a long list cut short."""
        stated = {"replace": self.replace or None, "first": self.first, "step": self.step}
        stated["detect"] = None if self.detect or not self.complete else False
        options = "".join(
            f", {name}={value!r}" for name, value in stated.items() if value is not None
        )
        if not self.complete:
            return f"Serials.from_summary({self.seen}, {self.highest}{options})"
        values = self._listed if self.replace else self.values
        shown = values if values.size <= _MAX_SHOWN else [*values[:3], "...", *values[-3:]]
        return f"Serials([{', '.join(map(str, shown))}]{options})"

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"cannot set {name!r}: a sample is immutable")


def not_counted(repeats: int, blanks: int, skipped: int) -> list[str]:
    """Return a sentence on the entries that gave no draw, if there were any."""
    left_out = {"repeat": repeats, "blank": blanks, "unreadable value": skipped}
    parts = [counted(count, noun) for noun, count in left_out.items() if count]
    return [f"Not counted: {listed(parts)}."] if parts else []


def repeat_rule(replace: bool) -> str:
    """Say in a clause what a serial listed twice is taken for."""
    return "repeats are fresh sightings" if replace else "a repeat counts once"


def _first_number(first: object) -> int:
    if isinstance(first, str):
        raise InputError(f"first is {first!r}. Give a whole number, or 'unknown'.")
    return whole_number(first, "first")
