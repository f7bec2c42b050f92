"""Telling a typo, a range or a footer from a series that was seen only once.

Each of them reads as a label with one serial, and as a series it would add its whole number to the
total. The other labels of the column tell them apart: P is built like A, and LAST UPDATED is not.
"""

import re
from collections.abc import Mapping

from headcount._serials.reader.grammar import SerialFormat

ODD = (
    "is written unlike the other serials, so it may be a typo or a remark. Correct it or, if it is "
    "a series of its own, mark the series with a pattern."
)
# A longer run of letters is a word, not a code.
_RUN = re.compile(r"(?P<word>[^\W\d_]{6,})|(?P<code>[^\W\d_]+)|(?P<digits>\d+)")


def odd_labels(counts: Mapping[str, int], form: SerialFormat) -> set[str]:
    """Return the labels with one serial that are built like none with several, if they are few.

    Examples
    --------
    >>> odd_labels({"A": 2, "P": 1, "LAST UPDATED": 1}, SerialFormat())
    {'LAST UPDATED'}
    """
    lone = [label for label, count in counts.items() if count == 1]
    if not lone or form.pattern is not None:
        return set()
    usual = {_build(label) for label, count in counts.items() if count > 1}
    odd = {label for label in lone if _build(label) not in usual}
    return odd if 2 * len(odd) <= sum(counts.values()) else set()


def _build(label: str) -> str:
    return _RUN.sub(lambda run: f"<{run.lastgroup}>", label)
