"""The cells that need only cutting in two, which is all that an engine does to a serial."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from headcount._serials.reader.grammar import RESERVED_WORDS

if TYPE_CHECKING:
    from narwhals import Expr

_COUNTER = "[0-9]{1,18}"
_PLAIN = re.compile(f"((?:[A-Za-z]{{1,20}}[ #/:_-]?)?(?:[0-9]{{1,8}}[/-])?){_COUNTER}")
# A small x may be a mask, so it is left to the grammar.
_CLASSES = {"A": "[A-Z]", "a": "[a-wyz]", "9": "[0-9]"}


class PlainShape(NamedTuple):
    """ASCII cells whose counter follows a head of fixed width.

    The `head` has A for each capital, a for each small letter and 9 for each digit.
    """

    head: str = ""

    @classmethod
    def commonest(cls, texts: Iterable[str]) -> PlainShape:
        """Return the commonest plain shape among `texts`.

        Examples
        --------
        >>> PlainShape.commonest(["Inv-2023-0045", "Inv-2024-7", "12"])
        PlainShape(head='Aaa-9999-')
        """
        heads = Counter(found[1] for found in map(_PLAIN.fullmatch, texts) if found)
        shapes: Counter[str] = Counter()
        for head, count in heads.items():
            shapes[re.sub("[A-Z]", "A", re.sub("[a-z]", "a", re.sub(r"\d", "9", head)))] += count
        return cls(max(shapes, key=shapes.__getitem__, default=""))

    def matches(self, text: Expr) -> Expr:
        """Return whether `text` has this shape."""
        head = "".join(_CLASSES.get(character, character) for character in self.head)
        matches = text.str.contains(f"^{head}{_COUNTER}$")
        letters = self.head.upper().count("A")
        if reserved := [word for word in RESERVED_WORDS if len(word) == letters]:
            matches &= ~self._capitals(text, letters).is_in(reserved)
        return matches

    def label(self, text: Expr) -> Expr:
        """Return the label of the series, if `text` has this shape."""
        return self._capitals(text, len(self.head.rstrip(" #/:_-")))

    def digits(self, text: Expr) -> Expr:
        """Return the counter, if `text` has this shape."""
        return text.str.slice(len(self.head))

    def _capitals(self, text: Expr, width: int) -> Expr:
        start = text.str.head(width)
        return start.str.to_uppercase() if "a" in self.head else start
