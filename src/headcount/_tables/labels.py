"""Labels and ids: which spellings are one, which may be, and which is shown.

Labels that differ are different, unless joining them is plainly safe. Where it may be right but is
not safe, the user is asked.
"""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from headcount._core.arrays import Ints
from headcount._core.questions import Choice, Question
from headcount._core.wording import counted, listed
from headcount._tables.cells import as_text
from headcount._tables.messages import shown

if TYPE_CHECKING:
    from headcount._tables.sources import Source

_INVISIBLE = re.compile("[\0\u00ad\u200b\u200e\u200f\u2060\ufeff]|\x1b\\[[0-9;]*m")
# Spaces and punctuation that typing changes. The signs in -5, 1.5, 1/2, B- and C# are none.
_BREAKS = "\\s\\-\u2010-\u2015_.,:;/#'\"()\u2018\u2019\u201c\u201d"
_PART = re.compile(rf"(?:^-)?\d+(?:\.\d\d?(?!\d)|[,/:]\d+)*|[^\d{_BREAKS}]+|[-#']+$")
_NO_BREAKS = str.maketrans("", "", " -_.,:;/#'\"()")
# Only the last number loses its zeros, or the codes 01a2 and 1a02 would be one; nor is 1.05 1.5.
_PADDING = re.compile(r"(?<!\d)(?<!\d\.)0{1,40}(?=\d++\D*+$)")
_WORD_GAP = re.compile(r"(?<=\D) (?=\D)")
_WORD = re.compile(r"[^\W\d_]{4,30}")
# Among more words than this, some are a letter apart by chance, so that shows no misspelling.
_MOST_WORDS = 2000
_MOST_SHOWN = 6
_ROMAN_UNITS = "", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"
_ROMAN = {"x" * (number // 10) + _ROMAN_UNITS[number % 10]: str(number) for number in range(1, 40)}
_PLAIN_INTEGER = re.compile("0|-?[1-9][0-9]{0,17}")


class Labels(NamedTuple):
    """A column of labels, as the distinct ones and each row's index among them.

    `values` are integers if all are written as such, and else text. They rise, with shop 2 before
    shop 10, and end with None if a cell is empty. `notes` are sentences for the answer.
    """

    values: list[str | int | None]
    codes: Ints
    notes: list[str]


class Spellings(NamedTuple):
    """Labels mapped to their usual spelling: those that are `safe` to join, and the `doubtful`."""

    safe: dict[str, str]
    doubtful: dict[str, str]


def label_key(text: str) -> str:
    """Return what all spellings of a label share, whatever their case, breaks and Unicode form.

    A break between two words or two numbers stays, as a space.
    """
    folded = unicodedata.normalize("NFKC", _tidied(text)).casefold()
    return " ".join(_PART.findall(folded)) or folded


def find_spellings(counts: Mapping[str, int], *, ids: bool = False) -> Spellings:
    """Find the labels that are, or may be, another's spelling, given how many rows each has.

    Spacing, punctuation, Unicode form and the case of ordinary words are safe to ignore, and so
    are the leading zeros of `ids`. In doubt are a case that may carry meaning, a break between
    digits and, except among ids, a rare label that is a letter or two from a common one, or one
    that differs by a question mark, a Roman numeral or a contraction.

    Examples
    --------
    >>> find_spellings({"north": 1, "North": 5, "Mk II": 2, "MkII": 1, "Nort": 1})
    Spellings(safe={'MkII': 'Mk II', 'north': 'North'}, doubtful={'Nort': 'North'})
    >>> find_spellings({"AA": 3, "Aa": 5, "1-2": 1, "12": 2, "007": 1, "7": 2}, ids=True)
    Spellings(safe={'007': '7'}, doubtful={'AA': 'Aa', '1-2': '12'})
    """
    safe, doubtful = ({}, {}) if _all_differ(counts, ids) else _alike(counts, ids)
    if not ids:
        rows = Counter(counts)
        for text, usual in safe.items():
            rows[usual] += rows.pop(text)
        doubtful = dict(_misspelt(rows)) | dict(_reworded(rows)) | doubtful
        doubtful = {text: doubtful.get(usual, usual) for text, usual in doubtful.items()}
    return Spellings(safe, doubtful)


def join_spellings(
    counts: Mapping[str, int], column: str, source: Source | None = None, *, ids: bool = False
) -> dict[str, str]:
    """Map each label that is read as another to that one, and ask about those in doubt.

    The options of `source` settle the doubts, and it records what was joined. Without a source
    there are no such options, so labels in doubt stay apart.
    """
    joined, doubtful = find_spellings(counts, ids=ids)
    if source is None:
        return joined
    join, keep = source.options.get("join_labels", []), source.options.get("keep_labels", [])
    stated = dict(each.partition("=")[::2] for each in join if each != column and "=" in each)
    doubtful = {text: usual for text, usual in doubtful.items() if text not in [*keep, *stated]}
    if doubtful and column not in [*join, *keep]:
        pairs = [f"{shown(text)} like {shown(usual)}" for text, usual in doubtful.items()]
        choices = [Choice("The same", {"join_labels": [*join, column]})]
        choices += [Choice("Different", {"keep_labels": [*keep, column]})]
        if any(_bare(text) == _bare(usual) for text, usual in doubtful.items()):
            choices.reverse()  # Case and punctuation are often meant, unlike a misspelling.
        choices += [
            Choice(f"{shown(text)} is different; ask again", {"keep_labels": [*keep, text]})
            for text in (list(doubtful)[:_MOST_SHOWN] if pairs[1:] else ())
        ]
        found = f"Column {column!r} has {listed(pairs, most=_MOST_SHOWN)}."
        raise Question(f"{found} Are they the same, or different?", choices)
    joined = {text: usual for text, usual in joined.items() if text not in keep}
    for step in (doubtful if column in join else {}), stated:
        joined = step | {text: step.get(usual, usual) for text, usual in joined.items()}
    joined = {text: usual for text, usual in (joined | stated).items() if text != usual}
    source.joined[column] = {text: joined[text] for text in joined if text in counts}
    return source.joined[column]


def respelling_notes(respelled: Mapping[str, str], column: str) -> list[str]:
    """Say which spellings in a column were joined, where the eye can tell them apart."""
    tidied = {_tidied(text): usual for text, usual in respelled.items()}
    visible = sorted(text for text, usual in tidied.items() if text != usual)
    if not visible:
        return []
    more = f", and {counted(len(visible) - 1, 'other spelling')} likewise" if visible[1:] else ""
    first = visible[0]
    return [f"In column {column!r}, {shown(first)} was read as {shown(tidied[first])}{more}."]


def read_labels(cells: Sequence[object], column: str, source: Source | None = None) -> Labels:
    """Read a column of labels. A word such as ``NA`` or ``None`` is a name here, not a blank.

    Examples
    --------
    >>> read_labels(["shop 10", "Shop 2", None, "shop  2"], "shop")[:2]
    (['Shop 2', 'shop 10', None], array([1, 0, 2, 0]))
    """
    texts, counts = {}, Counter[str]()
    for cell, rows in Counter(cells).items():
        texts[cell] = as_text(cell)
        counts[texts[cell]] += rows
    del counts[""]
    respelled = join_spellings(counts, column, source)
    texts = {cell: respelled.get(text, text) for cell, text in texts.items()}
    names = set(texts.values()) - {""}
    whole = all(map(_PLAIN_INTEGER.fullmatch, names))
    order = sorted(names, key=int) if whole else sorted(names, key=_natural_order)
    place = {name: index for index, name in enumerate([*order, ""])}
    code = {cell: place[text] for cell, text in texts.items()}
    values = [int(name) if whole else name for name in order]
    codes = np.fromiter(map(code.__getitem__, cells), np.int64, len(cells))
    blank = [None] * ("" in texts.values())
    return Labels([*values, *blank], codes, respelling_notes(respelled, column))


def _all_differ(texts: Collection[str], ids: bool) -> bool:
    """Tell at a glance that no two labels are alike, as is usual."""
    spaced, lines = " ".join(texts), "\n".join(texts).lower()
    lines = (re.sub(r"(?<!\d)0+", "", lines) if ids else lines).translate(_NO_BREAKS)
    tidy = spaced.isascii() and spaced.isprintable() and " ".join(spaced.split()) == spaced
    return tidy and len(set(lines.split("\n"))) == len(texts)


def _alike(counts: Mapping[str, int], ids: bool) -> Spellings:
    """Find the labels that differ only in case and breaks. The commonest spelling is shown."""
    keys = {text: label_key(_PADDING.sub("", text) if ids else text) for text in counts}
    # Words run together only where some label has them so: nothing else links AB-C with A-BC.
    known = set(keys.values())
    keys |= {text: run for text, key in keys.items() if (run := _WORD_GAP.sub("", key)) in known}
    letters = {text: re.sub(r"[\W\d_]", "", unicodedata.normalize("NFKC", text)) for text in keys}
    cases = Counter(key for key, _ in {(keys[text], letters[text]) for text in keys})
    # If case may tell two labels apart, as it does AA and Aa, it may tell any others apart too.
    case_matters = any(cases[key] > 1 and not _is_plain_case(text) for text, key in keys.items())
    found, usual, roots = Spellings({}, {}), dict[tuple[str, str], str](), dict[str, str]()
    for *_, tidied, text in sorted((-counts[at], at.isupper(), _tidied(at), at) for at in keys):
        key = keys[text]
        spelling = usual.setdefault((key, letters[text] if case_matters else ""), tidied)
        if spelling != text:
            found.safe[text] = spelling
        # Likewise 555-1234 may be 5551234, but without a 111 nothing links 1-11 with 11-1.
        run = (loose := re.sub("[,/:]", " ", key)).replace(" ", "")
        if (root := roots.setdefault(run if run in known else loose, spelling)) != spelling:
            found.doubtful[spelling] = root
    return found


def _is_plain_case(text: str) -> bool:
    """Tell whether a label is a word or a numbered tag, whose case is a matter of habit."""
    words = re.findall(r"[^\W\d_]+", text)
    habitual = all(word[1:].islower() or word.isupper() or word.islower() for word in words)
    return habitual and (len(set("".join(words).lower())) > 2 or bool(re.search(r"\d", text)))


def _misspelt(counts: Mapping[str, int]) -> Iterator[tuple[str, str]]:
    """Yield each rare label that differs from a common one by a letter or two in one word."""
    if min(counts.values(), default=1) * 3 > max(counts.values(), default=0):
        return
    words = set(_WORD.findall("\n".join(counts).lower()))
    sharing = defaultdict(list)
    for word in words if len(words) <= _MOST_WORDS else ():
        # Two words are near if deleting a letter or two from each can leave the same letters.
        for length in range(len(word) - 1 - (len(word) > 6), len(word) + 1):
            for rest in set(combinations(word, length)):
                sharing[rest].append(word)
    near = defaultdict(set)
    for group in sharing.values():
        for word in group if group[1:] else ():
            near[word].update(group)
    lowered = {text.lower(): text for text in sorted(counts, key=counts.__getitem__) if near}
    for lower, text in lowered.items():
        others = (
            lowered.get(lower[: match.start()] + word + lower[match.end() :], text)
            for match in _WORD.finditer(lower)
            for word in sorted(near.get(match[0], ()))
        )
        common = max(others, key=counts.__getitem__, default=text)
        if counts[common] >= counts[text] * (3 if counts[text] <= 3 else 10):
            yield text, common


def _reworded(counts: Counter[str]) -> Iterator[tuple[str, str]]:
    """Yield each label that is a commoner one in other words, as Mk 2 and Mark II? are Mk II."""
    if len(counts) > _MOST_WORDS:
        return
    keys = {text: label_key(text) for text, _ in counts.most_common()}
    words, commonest = set(" ".join(keys.values()).split()), dict[str, str]()
    for text, key in keys.items():
        parts = [_ROMAN.get(part, part) for part in key.replace("?", "").split()]
        for at, part in enumerate(parts if parts[1:] else ()):
            if _WORD.fullmatch(part) and part[0] + part[-1] in words:
                parts[at] = part[0] + part[-1]
        if keys[usual := commonest.setdefault(" ".join(parts) or key, text)] != key:
            yield text, usual


def _bare(text: str) -> str:
    return text.lower().translate(_NO_BREAKS)


def _tidied(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def _natural_order(text: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(40), text.casefold()), text
