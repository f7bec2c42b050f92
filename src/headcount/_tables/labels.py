"""Labels, such as the names of groups: which spellings are one label, and which is shown."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Ints
from headcount._core.wording import counted
from headcount._tables.cells import as_text
from headcount._tables.messages import shown

_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
# What parts a word from the next, as in Mk. II or T-34. Between digits it may be part of a number.
_WORD_BREAK = re.compile(r"(?<=[^\W\d_])(?:\.? |[-_.])(?=[^\W_])|(?<=\d)[ _-](?=[^\W\d_])")
_NO_BREAKS = str.maketrans("", "", " -_.")
_MIXED_CASE = re.compile(r"\S*[a-z]\S*[A-Z]\S*")
# From this many labels, most of them in mixed case, the column holds a program's codes.
_FEWEST_CODES = 20
_PLAIN_INTEGER = re.compile("0|-?[1-9][0-9]{0,17}")


class Labels(NamedTuple):
    """A column of labels, as the distinct ones and each row's index among them.

    `values` are integers if all are written as such, and else text. They rise, with shop 2 before
    shop 10, and end with None if a cell is empty. `notes` are sentences for the answer.
    """

    values: list[str | int | None]
    codes: Ints
    notes: list[str]


def label_key(text: str) -> str:
    """Return what all spellings of a label share, whatever their case, spaces and Unicode form.

    A full stop at the end, as in ``Mfg.``, is left out. Each break between words becomes a newline.
    """
    folded = unicodedata.normalize("NFKC", _tidied(text)).casefold().removesuffix(".")
    return _WORD_BREAK.sub("\n", folded)


def spellings(texts: Collection[str]) -> dict[str, str]:
    """Map those of the distinct `texts` that are shown in another spelling to that spelling.

    Their order has no effect. Case tells labels apart only among codes such as ``dQw4w9Wg``.

    Examples
    --------
    >>> spellings(["north", "North", "NORTH ", "South", "Far  East"])
    {'north': 'North', 'NORTH ': 'North', 'Far  East': 'Far East'}
    >>> spellings(["Mk II", "Mk-II", "MkII", "1-11", "11-1", "111"])
    {'Mk-II': 'Mk II', 'MkII': 'Mk II'}
    """
    joined = " ".join(texts)
    if joined.isascii() and " ".join(joined.split()) == joined:
        unbroken = "\n".join(texts).lower().translate(_NO_BREAKS)
        if len(set(unbroken.split("\n"))) == len(texts):
            return {}
    codes = sum(bool(_MIXED_CASE.fullmatch(text)) for text in texts)
    key = _tidied if len(texts) >= _FEWEST_CODES and 2 * codes > len(texts) else label_key
    keys = {text: key(text) for text in texts}
    # Words run together only where some label has them so: nothing else links AB-C with A-BC.
    known = set(keys.values())
    keys |= {text: run for text in texts if (run := keys[text].replace("\n", "")) in known}
    usual: dict[str, str] = {}
    for _, tidied, text in sorted((text.isupper(), _tidied(text), text) for text in texts):
        usual.setdefault(keys[text], tidied)
    return {text: spelling for text in texts if (spelling := usual[keys[text]]) != text}


def respelling_notes(respelled: Mapping[str, str], column: str) -> list[str]:
    """Say which of the `spellings` in a column were joined, where the eye can tell them apart."""
    tidied = {_tidied(text): usual for text, usual in respelled.items()}
    visible = sorted(text for text, usual in tidied.items() if text != usual)
    if not visible:
        return []
    more = f", and {counted(len(visible) - 1, 'other spelling')} likewise" if visible[1:] else ""
    first = visible[0]
    return [f"In column {column!r}, {shown(first)} was read as {shown(tidied[first])}{more}."]


def read_labels(cells: Sequence[object], column: str) -> Labels:
    """Read a column of labels. A word such as ``NA`` or ``None`` is a name here, not a blank.

    Examples
    --------
    >>> read_labels(["shop 10", "Shop 2", None, "shop  2"], "shop")[:2]
    (['Shop 2', 'shop 10', None], array([1, 0, 2, 0]))
    """
    texts = {cell: as_text(cell) for cell in set(cells)}
    respelled = spellings(set(texts.values()) - {""})
    texts = {cell: respelled.get(text, text) for cell, text in texts.items()}
    names = set(texts.values()) - {""}
    whole = all(map(_PLAIN_INTEGER.fullmatch, names))
    order = sorted(names, key=int) if whole else sorted(names, key=_natural_order)
    place = {name: index for index, name in enumerate([*order, ""])}
    code = {cell: place[text] for cell, text in texts.items()}
    return Labels(
        [
            *(int(name) if whole else name for name in order),
            *([None] if "" in texts.values() else []),
        ],
        np.fromiter(map(code.__getitem__, cells), np.int64, len(cells)),
        respelling_notes(respelled, column),
    )


def _tidied(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def _natural_order(text: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(40), text.casefold()), text
