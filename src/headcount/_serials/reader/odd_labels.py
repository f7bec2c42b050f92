"""Telling a typo, a range or a footer from a series that was seen only once.

Each of them reads as a label with one serial, and as a series it would add its whole number to the
total. The other labels of the column tell them apart: P is built like A, and LAST UPDATED is not.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from headcount._core.questions import Choice
from headcount._core.wording import listed
from headcount._serials.reader.grammar import PLAIN_PATTERN
from headcount._tables.cells import UnreadableError

ODD = UnreadableError(
    "is written unlike the other serials, so it may be a typo or a remark.",
    Choice("It is a series of its own", {"pattern": PLAIN_PATTERN}),
)
# A longer run of letters is a word, not a code.
_RUN = re.compile(r"(?P<word>[^\W\d_]{6,})|(?P<code>[^\W\d_]+)|(?P<digits>\d+)")


class OddLabels(NamedTuple):
    """The labels whose one serial is unreadable, and those whose one serial does not matter."""

    refused: list[str]
    set_aside: list[str]
    notes: list[str]


def find_odd_labels(
    parts: Sequence[tuple[str, int, int, int]], vouched: Collection[str] = ()
) -> OddLabels:
    """Find the labels with one serial that are built like none with several, if they are few.

    Each of the `parts` is a label, a count of rows, and their lowest and highest serial, which are
    negative if those are masked.

    Where the serials have prefixes, one that is garbled or left off does no harm to a number that
    lies among the others. That is set aside and named. The `vouched` labels are never odd.

    Examples
    --------
    >>> parts = [("A", 2, 5, 90), ("P", 1, 7, 7), ("", 1, 60, 60), ("EDITED", 1, 24, 24)]
    >>> find_odd_labels(parts)[:2]
    (['EDITED'], [''])
    """
    rows: Counter[str] = Counter()
    for label, count, *_ in parts:
        rows[label] += count
    usual = {_build(label) for label, count in rows.items() if count > 1}
    odd = {label for label, count in rows.items() if count == 1 and _build(label) not in usual}
    if 2 * len(odd) > rows.total():
        return OddLabels([], [], [])
    ends = [end for label, _, *ends in parts if label not in odd for end in ends if end >= 0] or [0]
    lowest, highest = min(ends), max(ends)
    odd.difference_update(vouched)
    aside = {
        label: serial
        for label, _, serial, _ in sorted(part for part in parts if part[0] in odd)
        if usual != {""} and "<word>" not in _build(label) and lowest <= serial <= highest
    }
    named = [f"{serial} with the prefix {label or 'left off'}" for label, serial in aside.items()]
    notes = [f"Set aside, as written unlike the others: {listed(named)}."] if aside else []
    return OddLabels(sorted(odd - set(aside)), list(aside), notes)


def _build(label: str) -> str:
    return _RUN.sub(lambda run: f"<{run.lastgroup}>", label)
