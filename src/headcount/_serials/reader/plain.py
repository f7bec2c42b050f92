"""The cells that need only cutting at fixed places, which is all that an engine does to a serial.

Where to cut is learnt by reading made-up cells of one shape, so no rule is written twice.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from headcount._serials.reader.grammar import NUMBER_SIGN, RESERVED_WORDS, Serial
from headcount._tables.cells import UnreadableError

if TYPE_CHECKING:
    from narwhals import Expr

# What may stand around the counter, with = for the counter and 9 for any other digit.
_ENDS = "(?:[A-Za-z]{1,10}[ #/:_-]?|#)?(?:(?:9{1,8}[/.-]){1,3}=|=(?:[ -]?[A-Z]{1,3}|[/-]9{1,4})?)"
# There, only these letters can change a reading: x and X as masks, and O as a mistyped 0.
_IN_HEAD = {"A": "[A-Z]", "a": "[a-wyz]"}
_IN_TAIL = {"A": "[A-NP-WYZ]"}
# The parts of a pattern that treat all capitals alike, all small letters, and all digits.
_IMPARTIAL = re.compile(r"\(\?P<\w+>|\(\?i\)|\\[dDwWsSb]|A-Z|a-z|0-9|\{[\d,]+\}")
# Made-up digits. They open like a date, so that a real one such as 2023-05-01 is not cut.
_DIGITS = "1976052348"
_WIDTHS = range(1, 19)  # All fit 64 bits.


class PlainShape(NamedTuple):
    """ASCII cells whose counter lies between a head and a tail of fixed widths."""

    expression: re.Pattern[str]
    head: str
    tail: str
    prefix: slice
    """The part of the head that opens the label."""
    suffix: int
    """How many characters of the tail end the label."""
    reserved: list[str]
    """Words of one length, with which such a cell must not start."""

    @classmethod
    def learn(
        cls, serials: Mapping[str, Serial], read: Callable[[str], Serial], pattern: str
    ) -> PlainShape | None:
        """Return the commonest shape of these texts, if cutting it gives what `read` does."""
        named = _IMPARTIAL.sub("", pattern)
        shape, literal = _commonest(serials, literal=bool(re.search("[A-Za-z]", named)))
        # Digits in a pattern and backreferences tell digits apart, and so does a decimal point.
        if re.search(r"\d|P=", named) or ("." in shape and not pattern):
            return None
        # No made-up character repeats, so the label shows where it was cut from.
        fresh = {"9": iter(_DIGITS)}
        fresh |= {} if literal else {"A": iter("BCDFGHJKLMPQR"), "a": iter("stuvwyzaei")}
        head, tail = "".join(next(fresh[at]) if at in fresh else at for at in shape).split("=")
        labels = {}
        for width in _WIDTHS:
            with suppress(UnreadableError):
                if (serial := read(head + "1" * width + tail))[1:] == ("1" * width, "", False):
                    labels[width] = serial.label
        if len(set(labels.values())) != 1 or max(labels) - min(labels) >= len(labels):
            return None
        label = labels[min(labels)]
        start, _, end = label.partition(NUMBER_SIGN) if tail else (label, "", "")
        place = head.upper().find(start)
        before, after = (
            "".join(_expression(at, {} if literal else classes) for at in part)
            for part, classes in zip(shape.split("="), (_IN_HEAD, _IN_TAIL), strict=True)
        )
        letters = 0 if literal else sum(map(str.isalpha, head))
        plain = cls(
            re.compile(f"^{before}[0-9]{{{min(labels)},{max(labels)}}}{after}$"),
            head,
            tail,
            slice(place, place + len(start)),
            len(end),
            [word for word in RESERVED_WORDS if len(word) == letters],
        )
        # Only a check digit may be dropped unseen, since other digits tell serials apart.
        kept = sum(map(str.isdigit, label)) >= re.sub("=.9$", "", shape).count("9")
        counter = "1" * min(labels)
        return plain if kept and plain.cut(head + counter + tail) == (label, int(counter)) else None

    def cut(self, text: str) -> tuple[str, int] | None:
        """Return the label and the counter of `text`, if it has this shape."""
        if not self.expression.fullmatch(text):
            return None
        text = text.upper()
        if self.reserved and text[: len(self.reserved[0])] in self.reserved:
            return None
        suffix = NUMBER_SIGN + text[-self.suffix :] if self.suffix else ""
        return text[self.prefix] + suffix, int(text[len(self.head) : len(text) - len(self.tail)])

    def cut_in_engine(self, text: Expr) -> tuple[Expr, Expr, Expr]:
        """Return whether `text` has this shape and, if so, its label and its counter's digits."""
        import narwhals as nw

        def capitals(start: int, stop: int) -> Expr:
            part = text.str.slice(start, stop - start)
            return part if self.head == self.head.upper() else part.str.to_uppercase()

        matches = text.str.contains(self.expression.pattern)
        if self.reserved:
            matches &= ~capitals(0, len(self.reserved[0])).is_in(self.reserved)
        label = capitals(self.prefix.start, self.prefix.stop)
        if self.suffix:
            label = nw.concat_str(label, nw.lit(NUMBER_SIGN), text.str.tail(self.suffix))
        digits = text.str.slice(len(self.head))
        if self.tail:  # In some engines, $ also matches before a last line break.
            matches &= ~text.str.ends_with("\n")
            digits = digits.str.replace_all(f".{{{len(self.tail)}}}$", "")
        return matches, label, digits


def _commonest(serials: Mapping[str, Serial], *, literal: bool) -> tuple[str, bool]:
    """Return the commonest shape, and whether its letters are `literal`.

    If they are not, A stands for any capital and a for any small letter.

    Examples
    --------
    >>> _commonest({"Inv-2023-0045": Serial("INV-2023", "0045")}, literal=False)
    ('Aaa-9999-=', False)
    """
    ends = Counter("=".join(text.rpartition(at.digits)[::2]) for text, at in serials.items())
    shapes: Counter[tuple[str, bool]] = Counter()
    for text, count in ends.items():
        if re.fullmatch(_ENDS, shape := re.sub("[0-9]", "9", text)) and shape.count("9") <= 10:
            if literal or re.split("[^A-Z]", shape.upper())[0] in RESERVED_WORDS:
                shapes[shape, True] += count
            else:
                shapes[re.sub("[A-Z]", "A", re.sub("[a-z]", "a", shape)), False] += count
    return max(shapes, key=shapes.__getitem__, default=("=", False))


def _expression(character: str, classes: Mapping[str, str]) -> str:
    return {"9": "[0-9]", ".": "[.]", **classes}.get(character, character)
