"""Serials from values held in Python: a list, an array or a series."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import compress, islice
from typing import Any, NamedTuple, TypeGuard

import numpy as np

from headcount._core.arrays import Ints
from headcount._core.errors import InputError
from headcount._core.questions import Question
from headcount._serials.model.sample import Sample, SerialArray
from headcount._serials.reader.codes import find_code, has_steady_digits
from headcount._serials.reader.formats import SerialFormat
from headcount._serials.reader.grammar import VIN, usual
from headcount._serials.reader.notation import (
    BLANK,
    MASKED,
    SURVEYED,
    UNREADABLE,
    Notation,
    Readings,
)
from headcount._serials.reader.odd_labels import ODD, find_odd_labels
from headcount._tables.cells import check_skipped, exact_below, unreadable
from headcount._tables.labels import find_spellings, respelling_notes
from headcount._tables.messages import shown

Locate = Callable[[int], tuple[object, str]]
"""Gives the cell at an index, and says where it stands."""


class ReadSerials(NamedTuple):
    """The serial and the series of each value, in the order given."""

    serials: SerialArray
    """The least that each could be, or `BLANK` or `UNREADABLE` where a value gave none."""
    greatest: SerialArray | None = None
    """The greatest that each could be. It is None if no digit is masked."""
    names: Sequence[str] = ("",)
    """The labels of the series, in alphabetical order."""
    series: Ints | None = None
    """Each serial's index among the `names`. It is None if there is one series."""
    blanks: int = 0
    skipped: int = 0
    notes: Sequence[str] = ()
    """Sentences for the answer, on how the values were read."""

    @property
    def labels(self) -> list[str] | None:
        """The label of each serial, if there are several series."""
        return None if self.series is None else [self.names[at] for at in self.series.tolist()]

    def samples(self) -> dict[str, Sample]:
        """Return each series that has a serial. All of them report every blank and every note."""
        samples = {}
        for label, rows in zip(self.names, self._members(), strict=True):
            least = self.serials[rows]
            sample = Sample(
                least, label=label, blanks=self.blanks, skipped=self.skipped, notes=self.notes
            )
            if self.greatest is not None:
                masked = least < (greatest := self.greatest[rows])
                ranges = np.column_stack([least, greatest])[masked]
                sample = sample._replace(values=least[~masked], masked=ranges)
            if len(least):
                samples[label] = sample
        return samples

    def _members(self) -> Sequence[Ints | slice]:
        """Return the indices of the serials under each of the `names`."""
        if self.series is None and not (self.blanks or self.skipped):
            return [slice(None)]
        rows = np.flatnonzero(self.serials >= 0)
        if self.series is None:
            return [rows]
        sizes = np.bincount(self.series[rows], minlength=len(self.names))
        return np.split(rows[self.series[rows].argsort(kind="stable")], sizes.cumsum()[:-1])


def are_plain_integers(values: Any) -> TypeGuard[list[int]]:
    """Tell, in about a microsecond for a short list, whether `values` need no reading at all."""
    short = type(values) is list and len(values) <= SURVEYED
    return short and set(map(type, values)) == {int} and min(values) >= 0 and max(values) < 2**63


def read_serials(
    values: Iterable[Any],
    form: SerialFormat,
    *,
    skip_unreadable: bool = False,
    place: Callable[[int], str] = lambda index: f"item {index + 1}",
) -> ReadSerials:
    """Read each of `values`. In an error, `place` says where the value with that index stands.

    Examples
    --------
    >>> read_serials(["#30", None, 60.0, "1,2xx"], SerialFormat())[:2]
    (array([  30,   -2,   60, 1200]), array([  30,   -2,   60, 1299]))
    """
    cells = _cells(values)
    if form.pattern is None and (plain := _plain_numbers(cells)) is not None:
        return ReadSerials(plain)
    if form.is_default and (series := _plain_series(cells)):
        return series
    notation = Notation(form, list(islice((cell for cell in cells if cell is not None), SURVEYED)))
    read = notation.read(cells)
    return gathered(
        read,
        as_array(read.serials),
        form,
        skip_unreadable=skip_unreadable,
        locate=lambda index: (cells[index], place(index)),
    )


def gathered(
    read: Readings,
    serials: SerialArray,
    form: SerialFormat,
    *,
    skip_unreadable: bool,
    locate: Locate,
) -> ReadSerials:
    """Put a column's readings together, and refuse or skip what is unreadable or odd."""
    example = ""
    if read.faults:
        cell, place = locate(first := min(read.faults))
        example = f" {shown(cell)} ({place}) {read.faults[first]}"
        others, choices = int(np.count_nonzero(serials >= 0)), read.faults[first].choices
        if choices and len(read.faults) > others:
            raise Question(example.lstrip(), choices)
        check_skipped(len(read.faults), others, example)
        if not skip_unreadable:
            raise unreadable(cell, place, read.faults[first])
    greatest = None
    if read.greatest:
        highest = as_array(list(read.greatest.values()))
        greatest = serials.astype(np.result_type(serials, highest))
        greatest[list(read.greatest)] = highest
    blanks, labels, notes = int(np.count_nonzero(serials == BLANK)), read.labels, read.notes
    if form.names_series:
        safe, doubtful = find_spellings(Counter(filter(None, labels)))
        # As without a pattern, the case of a prefix means nothing.
        cased = {text: usual for text, usual in doubtful.items() if text.lower() == usual.lower()}
        respelled = cased | {text: cased.get(usual, usual) for text, usual in safe.items()}
        labels = [respelled.get(label, label) for label in labels]
        notes += respelling_notes(respelled, "group")
    whole = ReadSerials(serials, greatest, *_indexed(labels, serials), blanks, len(read.faults))
    if whole.series is not None and form.pattern is None:
        odd = find_odd_labels(list(map(_extent, whole.samples().values())))
        for label in odd.refused + odd.set_aside:
            index = int(np.argmax((whole.series == whole.names.index(label)) & (serials >= 0)))
            if label in odd.refused and not skip_unreadable:
                raise unreadable(*locate(index), ODD)
            serials[index] = UNREADABLE
        notes += odd.notes
    skipped = int(np.count_nonzero(serials == UNREADABLE))
    check_skipped(skipped, len(serials) - blanks - skipped, example)
    return whole._replace(skipped=skipped, notes=notes)


def _extent(sample: Sample) -> tuple[str, int, int, int]:
    exact = np.asarray(sample.values if len(sample.values) else [MASKED])
    return sample.label, len(sample.values) + len(sample.masked), exact.min(), exact.max()


def as_array(serials: Sequence[int]) -> SerialArray:
    """Return `serials` as int64 if they all fit, and else as Python integers."""
    return np.array(serials, dtype=np.int64 if max(serials, default=0) < 2**63 else object)


def _indexed(labels: Sequence[str], serials: SerialArray) -> tuple[list[str], Ints | None]:
    """Return the labels that have a serial and, if there are several, each row's among them."""
    names = sorted(set(compress(labels, (serials >= 0).tolist()))) or [""]
    if len(names) == 1:
        return names, None
    index = {"": 0} | {name: at for at, name in enumerate(names)}
    return names, np.fromiter(map(index.__getitem__, labels), np.int64, len(labels))


def _cells(values: Any) -> Any:
    """Return `values` as a sequence or a flat array, with no integer turned into a float."""
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        reader = " To read a file, use Serials.from_file(path), or estimate_groups(path)."
        raise InputError(
            f"The serials are given as one {type(values).__name__}, {shown(values)}. "
            "Give a list, an array or a column of them, such as [30, 60, 90]."
            + (reader if isinstance(values, str | os.PathLike) else "")
        )
    # NumPy has no type for the widest integers of Polars.
    if not hasattr(values, "__array__") or str(getattr(values, "dtype", "")).endswith("Int128"):
        return values if isinstance(values, Sequence) else list(values)
    array = np.asanyarray(values)
    if array.ndim != 1:
        raise InputError(f"The serials have the shape {array.shape}. Give one column of them.")
    if np.ma.is_masked(array):
        return list(array)
    # A series of integers with a blank among them has become doubles, which round long ids.
    if array.dtype == np.float64 and np.isnan(array).any():
        for export in ("to_pylist", "to_list"):
            if hasattr(values, export):
                return getattr(values, export)()
    return np.asarray(array)


def _plain_series(cells: Any) -> ReadSerials | None:
    """Convert `cells` in one go if all are the same prefix and digits, as most text is."""
    if set(map(type, cells)) != {str} or not (first := usual(cells[0])) or VIN.fullmatch(cells[0]):
        return None
    head = cells[0].rstrip("0123456789")
    digits = [cell[len(head) :] if cell.startswith(head) else "" for cell in cells]
    if not (all(map(str.isdecimal, digits)) and max(map(len, digits)) <= 18):
        return None
    survey = digits[:SURVEYED]
    if not "".join(digits).isascii() or find_code(survey) or has_steady_digits(survey):
        return None
    return ReadSerials(np.array(digits, dtype=np.int64), names=[first[0]])


def _plain_numbers(cells: Any) -> Ints | None:
    """Convert `cells` in one go if all are valid numbers."""
    if not (isinstance(cells, np.ndarray) and cells.dtype.kind in "iuf"):
        if set(map(type, cells)) != {int} or max(map(abs, cells)) >= 2**63:
            return None
        cells = np.array(cells, dtype=np.int64)
    floats = cells.dtype.kind == "f"
    limit = exact_below(cells.dtype) if floats else 2**63
    if not (cells.size and cells.min() >= 0 and cells.max() < limit):
        return None
    whole: Ints = cells.astype(np.int64, copy=False)
    return None if floats and (whole != cells).any() else whole
