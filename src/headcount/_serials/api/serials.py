"""Serial numbers as evidence, read from numbers, text or a column."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import NoReturn, Self, Unpack

import numpy as np

from headcount._core.arrays import Floats, TableLike
from headcount._core.errors import InputError, whole_number
from headcount._core.questions import Question
from headcount._core.wording import counted, listed, number
from headcount._inference.average import model_weights
from headcount._inference.evidence import Account, Evidence, as_evidence
from headcount._serials.model.priors import MODELS, PRIORS, Beliefs
from headcount._serials.model.readings import average_readings
from headcount._serials.model.sample import Draws, First, Sample, SerialArray
from headcount._serials.reader.formats import SerialFormat
from headcount._serials.reader.samples import only_sample, read_sample
from headcount._serials.reader.values import are_plain_integers
from headcount._tables.options import ReadOptions
from headcount._tables.sources import open_source

Pattern = str | re.Pattern[str] | None
_MOST_SHOWN = 100


class Serials(Draws):
    r"""One independent sample of serial numbers from one series.

    Parameters
    ----------
    values
        A list, array or series of whole numbers or of text. Text may have a prefix, a suffix,
        padding and thousands separators. Blanks are counted and left out.
    replace
        Whether the same item could be drawn twice. If not, a serial listed twice counts once.
    first
        The first number issued, or ``"unknown"``. By default 1, unless detection finds otherwise.
    step
        The difference between consecutive numbers. By default 1, unless detection finds otherwise.
    gaps
        Whether the numbers come in blocks, with unused stretches between. By default, perhaps.
    pattern
        A regular expression whose group ``serial`` picks the counter out of each value. A group
        named ``group``, if there is one, picks out the series.
    detect
        Whether to look for a late start, a step, stray values and separate blocks.
    models
        Prior probabilities for ``"plain"``, ``"late start"``, ``"blocks"``, ``"clumps"``,
        ``"strays"`` or ``"steps"``. The rest share what is left, and there is then no pretest.
    base
        10, or 16 or 36 for counters that use letters as digits.
    skip_unreadable
        Whether to count and leave out values that are no serials, instead of refusing them.

    Attributes
    ----------
    values
        The distinct serials in order, as int64 or, beyond that, as Python integers.
    masked
        For each serial with hidden digits, the least and the greatest that it could be.
    seen
        The number of draws: repeats count only with replacement.
    complete
        False for a summary, whose `values` lack all but the highest serial.

    Raises
    ------
    InputError
        If there is no serial, a value is unreadable, or the values belong to several series.

    Examples
    --------
    >>> Serials(["INV-0030", "inv 60", "", "INV-1,204"])
    Serials([30, 60, 1204])
    >>> Serials(["5YJ3E1EA1HF000642", "5YJ3E1EA3HF003560"], pattern=r"(?P<serial>\d{6})$").highest
    3560
    """

    blanks: int
    skipped: int
    _notes: Sequence[str]
    _questions: Sequence[Question]

    def __init__(
        self,
        values: Iterable[int | float | str | None] | Sample,
        *,
        replace: bool = False,
        first: First = None,
        step: int | None = None,
        gaps: bool | None = None,
        pattern: Pattern = None,
        detect: bool = True,
        models: Mapping[str, float] | None = None,
        base: int = 10,
        skip_unreadable: bool = False,
    ) -> None:
        if pattern is None and base == 10 and are_plain_integers(values):
            sample = Sample(values)
        elif isinstance(values, Sample):
            sample = values
        else:
            sample = read_sample(values, SerialFormat(pattern, base), skip_unreadable)
        if not len(sample.values) + len(sample.masked):
            raise InputError("There are no serials. Give at least one.")
        listed = _sorted(sample.values)
        is_new = listed[1:] != listed[:-1]
        repeated = np.count_nonzero(is_new) < is_new.size
        distinct = listed[np.append(True, is_new)] if repeated else listed
        distinct.setflags(write=False)
        vars(self).update(
            values=distinct,
            masked=sample.masked,
            seen=(listed.size if replace else distinct.size) + len(sample.masked) + sample.unlisted,
            complete=not sample.unlisted,
            label=sample.label,
            beliefs=_beliefs(models, sample.beliefs),
            blanks=sample.blanks,
            skipped=sample.skipped,
            replace=replace,
            first=first if first is None or first == "unknown" else _first_number(first),
            step=step if step is None else whole_number(step, "step", least=1),
            gaps=gaps,
            detect=detect,
            _notes=sample.notes,
            _questions=sample.questions,
            _listed=listed,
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
        seen = whole_number(seen, "seen", least=1)
        highest = whole_number(highest, "highest", least=1)
        if seen > highest and not replace:
            raise InputError(
                f"{number(seen)} different serials cannot all be {number(highest)} or less. Check "
                "the order of the two numbers, or say replace=True if serials can repeat."
            )
        return cls(Sample([highest], unlisted=seen - 1), replace=replace, detect=False)

    @classmethod
    def from_file(
        cls,
        data: TableLike,
        *,
        column: str | None = None,
        replace: bool = False,
        first: First = None,
        step: int | None = None,
        gaps: bool | None = None,
        pattern: Pattern = None,
        detect: bool = True,
        models: Mapping[str, float] | None = None,
        base: int = 10,
        skip_unreadable: bool = False,
        **reading: Unpack[ReadOptions],
    ) -> Self:
        """Read one series from a file, as the command line does.

        Parameters
        ----------
        data
            A path or glob, or any table that `estimate_groups` takes.
        column
            The column of serials. It may be left out if only one is plausible.
        replace, first, step, gaps, pattern, detect, models, base, skip_unreadable
            As for `Serials`.
        **reading
            How to read the file, such as its ``sheet`` or ``encoding``.

        Examples
        --------
        >>> Serials.from_file({"year": [1950, 1951], "body": ["No. 30", "60"]})
        Serials([30, 60])
        """
        source = open_source(data, **reading)
        sample = only_sample(source, column, SerialFormat(pattern, base), skip_unreadable)
        sample = sample._replace(questions=source.questions)
        return cls(
            sample, replace=replace, first=first, step=step, gaps=gaps, detect=detect, models=models
        )

    @staticmethod
    def joint(observations: Sequence[Serials]) -> Sequence[Evidence]:
        return [average_readings(observations)]

    @cached_property
    def _likelihood(self) -> Evidence:
        return self.joint([self])[0]

    @property
    def lower(self) -> int:  # type: ignore[override]
        return self._likelihood.lower

    def log_likelihood(self, n: Floats) -> Floats:
        return self._likelihood.log_likelihood(n)

    @property
    def lowest(self) -> int:
        """The lowest serial that is known, or the least that a masked one could be."""
        return int(min([*self.values[:1], *self.masked[:, 0]]))

    @property
    def highest(self) -> int:
        """The highest serial, or the least that the highest masked one could be."""
        return int(max([*self.values[-1:], *self.masked[:, 0]]))

    @property
    def repeats(self) -> int:
        """The number of entries that list a serial again."""
        return self._listed.size - self.values.size

    def account(self) -> Account:
        """Say what was seen and how it is taken to have been drawn."""
        series = f" of the series {self.label}" if self.label else ""
        if not self.complete:
            extent = f"the highest {number(self.highest)}"
        elif self.lowest < self.highest:
            extent = f"from {number(self.lowest)} to {number(self.highest)}"
        else:
            extent = f"number {number(self.highest)}"
        noun = "distinct serial" if self.repeats and not self.replace else "serial"
        seen = [f"{counted(self.seen, noun)}{series}, {extent}."]
        seen += not_counted(0 if self.replace else self.repeats, self.blanks, self.skipped)
        seen += self._notes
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
            questions=self._questions,
        )

    def __repr__(self) -> str:
        """Return the call that makes this sample, with a long list cut short."""
        stated: dict[str, object] = {
            "replace": self.replace or None,
            "first": self.first,
            "step": self.step,
        }
        stated |= {"gaps": self.gaps, "detect": None if self.detect or not self.complete else False}
        if self.beliefs and self.beliefs.weights and not self.beliefs.pretest:
            stated["models"] = dict(zip(MODELS, self.beliefs.weights, strict=True))
        options = "".join(
            f", {name}={value!r}" for name, value in stated.items() if value is not None
        )
        if not self.complete:
            return f"Serials.from_summary({self.seen}, {self.highest}{options})"
        values = self._listed if self.replace else self.values
        if self.masked.size:
            return f"<Serials: {counted(self.seen, 'serial')}, {len(self.masked):,} masked>"
        shown = values if values.size <= _MOST_SHOWN else [*values[:3], "...", *values[-3:]]
        return f"Serials([{', '.join(map(str, shown))}]{options}){'.of_things()' * self.things}"

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"cannot set {name!r}: a sample is immutable")


@as_evidence.register(Iterable)
def _as_serials(values: Iterable[int | str]) -> Evidence:
    return Serials(values)


def _sorted(values: Sequence[int] | SerialArray) -> SerialArray:
    ordered = np.array(values)
    if ordered.dtype != np.int64:
        exact = ordered if ordered.dtype.kind in "iu" else np.array(values, dtype=object)
        ordered = exact.astype(np.int64 if exact.max(initial=0) < 2**63 else object)
    ordered.sort()
    return ordered


def not_counted(repeats: int, blanks: int, skipped: int) -> list[str]:
    """Return a sentence on the entries that gave no draw, if there were any."""
    left_out = {"repeat": repeats, "blank": blanks, "unreadable value": skipped}
    parts = [counted(count, noun) for noun, count in left_out.items() if count]
    return [f"Not counted: {listed(parts)}."] if parts else []


def repeat_rule(replace: bool) -> str:
    """Say in a clause what a serial listed twice is taken for."""
    return "repeats are fresh sightings" if replace else "a repeat counts once"


def _beliefs(models: Mapping[str, float] | None, learnt: Beliefs | None) -> Beliefs | None:
    if not models:
        return learnt
    weights = model_weights(dict(zip(MODELS, PRIORS.weights.tolist(), strict=True)), models)
    stated = tuple(weights.get(name, 0.0) for name in MODELS)
    return (learnt or Beliefs())._replace(weights=stated, pretest=False)


def _first_number(first: object) -> int:
    if isinstance(first, str):
        raise InputError(f"first is {first!r}. Give a whole number, or 'unknown'.")
    return whole_number(first, "first")
