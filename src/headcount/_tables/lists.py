"""Serials side by side on one line, where a comma or a space may also separate thousands."""

import re

from headcount._core.errors import InputError
from headcount._tables.messages import shown

WITH_THOUSANDS = re.compile(r"[^\d,;\t|]*\d{1,3}(,\d{3})+(\.0+)?[^\d,;\t|]*")
# No list would be written 1,204 or 12,045.
_EVIDENTLY_ONE = re.compile(r"\D*\d,\d{3}\D*|.*,0\d\d.*")


class AmbiguousListError(InputError):
    """Text such as 120,450, which may be one number or several."""


def split_line(line: str, where: str) -> list[str]:
    """Return the items of a typed list. `where` names its place, for an error.

    >>> split_line("30,60,90", "the list"), split_line("INV 30, INV 1,204", "the list")
    (['30', '60', '90'], ['INV 30', 'INV 1,204'])
    """
    if WITH_THOUSANDS.fullmatch(line) and not _EVIDENTLY_ONE.fullmatch(line):
        raise AmbiguousListError(
            f"{shown(line)} in {where} could be one number or several. Remove the commas if it "
            "is one, or put a space after each if it is several."
        )
    pieces = re.split(r",?[;|\t]|,\s|,$", line.strip("[] \r\n").removesuffix(","))
    words = [word for piece in pieces for word in _words(piece, alone=len(pieces) == 1)]
    return [item for word in words for item in _items(word, alone=len(words) == 1)]


def _words(piece: str, *, alone: bool) -> list[str]:
    words = piece.split()
    grouped = not alone and re.fullmatch(r"\d{1,3}(\s\d{3})+", piece.strip())
    # Among other items, K7 42 00 17 is one, because its words are not built alike.
    coded = not alone and len({word[0].isalpha() for word in words}) > 1
    several = all(re.search(r"\d", word) for word in words) and not (grouped or coded)
    return words if several else [piece]


def _items(word: str, *, alone: bool) -> list[str]:
    fraction = not alone and re.fullmatch(r"\d+,\d\d?", word)
    return [word] if fraction or WITH_THOUSANDS.fullmatch(word) else word.split(",")
