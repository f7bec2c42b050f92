"""Matching identifiers across occasions, however they were typed.

A missed match inflates the estimate and a false one deflates it, so every merger is reported.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterable
from numbers import Number

from headcount._core.questions import Choice, Question
from headcount._core.spelling import option
from headcount._core.wording import counted
from headcount._recapture.model.captures import Captures, Histories
from headcount._tables.cells import as_text, is_blank
from headcount._tables.labels import find_spellings, join_spellings
from headcount._tables.messages import shown
from headcount._tables.sources import Source

_MISSING = frozenset({"-", "#N/A"})
"""What people pad the shorter lists with, besides the usual blanks."""
_PLACEHOLDER = re.compile(r"un(known|marked|tagged|banded|ringed|read)|no ?(tag|id)|new|\?+", re.I)
_ZERO_FRACTION = re.compile(r"(-?\d+)\.00?")


def typed(cell: object) -> str:
    """Return a cell as it would be typed, or nothing if it stands for a missing value."""
    text = "" if is_blank(cell) else as_text(cell)
    if whole := _ZERO_FRACTION.fullmatch(text):
        return whole[1]
    return "" if text in _MISSING else text


def from_lists(
    lists: Iterable[Iterable[Hashable]], exact: bool | None, source: Source, column: str = "id"
) -> Captures:
    """Count one list of identifiers for each occasion. A repeat within a list counts once.

    Spellings are kept apart if `exact`, and else merged. If it is None they are merged where that
    is safe, and the options of `source` for this `column` settle the rest.
    """
    spelled = [[name for name in map(_spelling, cells) if name is not None] for cells in lists]
    texts = Counter(name for names in spelled for name in names if isinstance(name, str))
    nameless, notes = set() if exact else _placeholders(texts, exact), []
    usual = join_spellings(texts, column, source, ids=True) if exact is None else {}
    if exact is False:
        safe, doubtful = find_spellings(texts, ids=True)
        usual = {text: doubtful.get(first, first) for text, first in safe.items()} | doubtful
    if usual:
        other, first = next(iter(usual.items()))
        notes.append(
            f"Matched despite case, punctuation or leading zeros: {counted(len(usual), 'spelling')}"
            f", such as {shown(other)} for {shown(first)}. "
            f"{option('exact_ids', True)} keeps them apart."
        )
    notes += [f"Each {shown(text)} is a different individual." for text in nameless]
    catches = [
        {object() if name in nameless else usual.get(name, name) for name in names}  # type: ignore[call-overload]
        for names in spelled
    ]
    if repeats := sum(map(len, spelled)) - sum(map(len, catches)):
        notes.append(f"Not counted: {counted(repeats, 'repeat')} within one occasion.")
    return Captures.from_histories(Histories.from_sets(catches), notes)


def _spelling(cell: Hashable) -> Hashable:
    """Make 1, 1.0 and "1" alike. Tuples and other objects are compared as they are."""
    return (typed(cell) or None) if isinstance(cell, str | Number) or is_blank(cell) else cell


def _placeholders(texts: Counter[str], exact: bool | None) -> set[str]:
    """Thirty animals written down as "untagged" are not one that was caught thirty times."""
    found = [text for text, times in texts.items() if times > 1 and _PLACEHOLDER.fullmatch(text)]
    if found and exact is None:
        text = f"{shown(found[0])} occurs {texts[found[0]]:,} times. Whom does it stand for?"
        several = Choice("A different individual each time", {"exact_ids": False})
        raise Question(text, [several, Choice("One individual", {"exact_ids": True})])
    return set(found)
