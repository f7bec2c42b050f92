"""Matching identifiers across occasions, however they were typed.

A missed match inflates the estimate and a false one deflates it, so every merger is reported.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from numbers import Number

from headcount._core.errors import InputError
from headcount._core.spelling import option
from headcount._core.wording import counted
from headcount._recapture.model.tally import Tally
from headcount._recapture.reader.tallying import tally_sets
from headcount._tables.cells import as_text, is_blank
from headcount._tables.messages import shown

_MISSING = frozenset({"-", "#N/A"})
"""What people pad the shorter lists with, besides the usual blanks."""
_PLAIN_TAG = re.compile(r"[^\W\d]*[\W_]*\d+\W*")
_PLACEHOLDER = re.compile(r"un(known|marked|tagged|banded|ringed|read)|no ?(tag|id)|new|\?+", re.I)
_MARKS = "\\s\\-\u2010-\u2015_.,:;/#'\"()\u2018\u2019\u201c\u201d\u200b"
_GAPS = re.compile(f"(?!^-\\d)[{_MARKS}]")
_PARTS = re.compile(f"(?:^-)?\\d+|[^\\d{_MARKS}]+")
_ZERO_FRACTION = re.compile(r"(-?\d+)\.00?")
# Only the last number loses its zeros, or the codes 01a2 and 1a02 would be one; nor is 1.05 1.5.
_PADDING = re.compile(r"(?<!\d)(?<!\d\.)0{1,40}(?=\d++\D*+$)")


def typed(cell: object) -> str:
    """Return a cell as it would be typed, or nothing if it stands for a missing value."""
    text = "" if is_blank(cell) else " ".join(unicodedata.normalize("NFKC", as_text(cell)).split())
    if whole := _ZERO_FRACTION.fullmatch(text):
        return whole[1]
    return "" if text in _MISSING else text


def folded(text: str) -> str:
    """Return the words and numbers of an identifier, without what typing and spreadsheets change.

    >>> [folded(text) for text in ("V002", "v-2.", "007", "1-11", "11-1", "-5", "C++")]
    ['v 2', 'v 2', '7', '1 11', '11 1', '-5', 'c++']
    """
    return " ".join(_PARTS.findall(_PADDING.sub("", text.casefold()))) or text


def unbroken(text: str) -> str:
    """Fold an identifier as if it had been typed without spaces or punctuation."""
    return folded(_GAPS.sub("", text))


def tally_lists(lists: Iterable[Iterable[Hashable]], exact: bool | None, *notes: str) -> Tally:
    """Tally one list of identifiers for each occasion. A repeat within a list counts once.

    Spellings are kept apart if `exact`, and else merged; if it is None, only where that is safe.
    """
    spelled = [[name for name in map(_spelling, cells) if name is not None] for cells in lists]
    usual = {} if exact else _other_spellings(spelled)
    if usual:
        if exact is None:
            _refuse_doubtful(spelled, usual)
        other, first = next(iter(usual.items()))
        notes += (
            f"Matched despite case, punctuation or leading zeros: {counted(len(usual), 'spelling')}"
            f", such as {shown(other)} for {shown(first)}. "
            f"{option('exact_ids', True)} keeps them apart.",
        )
    catches = [set(map(usual.get, names, names)) for names in spelled]
    if repeats := sum(map(len, spelled)) - sum(map(len, catches)):
        notes += (f"Not counted: {counted(repeats, 'repeat')} within one occasion.",)
    return tally_sets(catches, *notes)


def _spelling(cell: Hashable) -> Hashable:
    """Make 1, 1.0 and "1" alike. Tuples and other objects are compared as they are."""
    return (typed(cell) or None) if isinstance(cell, str | Number) or is_blank(cell) else cell


def _other_spellings(lists: Sequence[Sequence[Hashable]]) -> dict[Hashable, str]:
    """Map each further spelling of an identifier to the first."""
    texts = Counter(name for names in lists for name in names if isinstance(name, str))
    _refuse_placeholders(texts)
    keys = list(map(folded, texts))
    known = set(keys)
    first: dict[str, str] = {}
    usual: dict[Hashable, str] = {}
    for text, key in zip(texts, keys, strict=True):
        # 555-1234 is 5551234 if that occurs, but without a 111 nothing links 1-11 with 11-1.
        joined = key if text.isalnum() else unbroken(text)
        if (earlier := first.setdefault(joined if joined in known else key, text)) != text:
            usual[text] = earlier
    return usual


def _refuse_placeholders(texts: Counter[str]) -> None:
    """Thirty animals written down as "untagged" are not one that was caught thirty times."""
    for text, times in texts.items():
        if times > 1 and _PLACEHOLDER.fullmatch(text):
            raise InputError(
                f"{shown(text)} occurs {times:,} times, and seems to stand for individuals without "
                "an identifier. Give each its own or, if it does name one, use "
                f"{option('exact_ids', True)}."
            )


def _refuse_doubtful(lists: Sequence[Sequence[Hashable]], usual: dict[Hashable, str]) -> None:
    """Two spellings on one occasion suggest that spelling matters, unless both are plain tags."""
    for names in lists:
        first: dict[Hashable, Hashable] = {}
        for name in names:
            other = first.setdefault(usual.get(name, name), name)
            if other != name and not all(_PLAIN_TAG.fullmatch(str(at)) for at in (other, name)):
                raise InputError(
                    f"{shown(other)} and {shown(name)} were caught on the same occasion, and may "
                    f"be two individuals or one. Say which with {option('exact_ids', True)} or "
                    f"{option('exact_ids', False)}."
                )
