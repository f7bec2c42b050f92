"""Telling a typo, a range or a footer from a series that was seen only once.

Each of them reads as a label with one serial, and as a series it would add its whole number to the
total. The other labels of the column tell them apart: P is built like A, and LAST UPDATED is not.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from headcount._core.wording import listed
from headcount._serials.model.sample import Sample

ODD = (
    "is written unlike the other serials, so it may be a typo or a remark. Correct it or, if it is "
    "a series of its own, mark the series with a pattern."
)
# A longer run of letters is a word, not a code.
_RUN = re.compile(r"(?P<word>[^\W\d_]{6,})|(?P<code>[^\W\d_]+)|(?P<digits>\d+)")


class Extent(NamedTuple):
    """How many rows a series has, and the ends of its exact serials, if it has any."""

    rows: int
    ends: tuple[int, ...]

    @classmethod
    def of(cls, sample: Sample) -> Extent:
        exact = np.asarray(sample.values)
        ends = (int(exact.min()), int(exact.max())) if len(exact) else ()
        return cls(len(exact) + len(sample.masked), ends)


class OddLabels(NamedTuple):
    """The labels whose one serial is unreadable, and those whose one serial does not matter."""

    refused: list[str]
    set_aside: list[str]
    notes: list[str]


def find_odd_labels(series: Mapping[str, Extent], vouched: Collection[str] = ()) -> OddLabels:
    """Find the labels with one serial that are built like none with several, if they are few.

    Where the serials have prefixes, one that is garbled or left off does no harm to a number that
    lies among the others. That is set aside and named. The `vouched` labels are never odd.

    Examples
    --------
    >>> series = {"A": Extent(2, (5, 90)), "P": Extent(1, (7, 7)), "": Extent(1, (60, 60))}
    >>> find_odd_labels(series | {"LAST UPDATED": Extent(1, (24, 24))})[:2]
    (['LAST UPDATED'], [''])
    """
    usual = {_build(label) for label, extent in series.items() if extent.rows > 1}
    lone = [label for label, extent in series.items() if extent.rows == 1]
    odd = {label for label in lone if _build(label) not in usual}
    if 2 * len(odd) > sum(extent.rows for extent in series.values()):
        return OddLabels([], [], [])
    ends = [end for label, extent in series.items() if label not in odd for end in extent.ends]
    lowest, highest = min(ends, default=0), max(ends, default=0)
    odd.difference_update(vouched)
    aside = {
        label: serial
        for label in sorted(odd)
        for serial in series[label].ends
        if usual != {""} and "<word>" not in _build(label) and lowest <= serial <= highest
    }
    named = [f"{serial} with the prefix {label or 'left off'}" for label, serial in aside.items()]
    notes = [f"Set aside, as written unlike the others: {listed(named)}."] if aside else []
    return OddLabels(sorted(odd - set(aside)), list(aside), notes)


def _build(label: str) -> str:
    return _RUN.sub(lambda run: f"<{run.lastgroup}>", label)
