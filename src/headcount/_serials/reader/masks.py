"""Digits that a register hides, as in A19xxx, 19***, 19??? and 12x45."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

# Stands for a masked digit once it is told from a letter. It is a private-use character.
HIDDEN = "\ue000"
DIGIT = f"[0-9{HIDDEN}]"

_MARK = "[xX*?\u00d7\u2022]"
_ANY_MARK = re.compile(f"{_MARK}|[#_-]$")
# Several marks are masks wherever a digit precedes them. Punctuation is so only at the end.
_EVIDENT = re.compile(f"(?<![A-WYZa-wyz])(?:{_MARK}{{2,}}|(?<=[0-9])[#_-]{{2,}}$)")
_FROM_FIRST_DIGIT = re.compile("[0-9].*", re.DOTALL)
# One mark could also be a letter of the series, and so could several before the first digit.
_DOUBTFUL = re.compile(
    f"(?P<before>{DIGIT}+)(?P<marks>{_MARK}|[#_]$)(?![A-Za-z])(?=(?P<after>{DIGIT}*))"
    f"|(?P<leading>[x*?]{{2,}})(?=(?P<rest>{DIGIT}+))"
)
_CHECK_DIGIT = re.compile(f"(?<={DIGIT}[-/ ]){_MARK}$")
_ALL_MASKED = re.compile(f"(?P<prefix>[^0-9]*?)(?P<marks>{_MARK}{{2,}})")


class Masks(NamedTuple):
    """What a column shows of its masks, which settles whether the X in 1204X is one."""

    widths: frozenset[int] = frozenset()
    """The lengths of its unmasked numbers."""
    marks: frozenset[str] = frozenset()
    """The characters that are evidently masks somewhere in it."""
    check_digits: bool = False
    """Whether some of its serials end in a check digit, which may be written as X."""

    @classmethod
    def of(cls, texts: Sequence[str]) -> Masks:
        joined = "\n".join(texts)
        numbers = re.findall("(?<![0-9xX*?])[0-9]+(?![0-9xX*?#_])", joined)
        marks = re.findall(f"[0-9]({_MARK}){{2}}", joined)
        check_digits = bool(re.search("(?m)[0-9]{3}-[0-9]$", joined))
        return cls(frozenset(map(len, numbers)), frozenset(marks), check_digits)

    def hide(self, text: str) -> str:
        """Return `text` with `HIDDEN` in place of each masked digit.

        Examples
        --------
        >>> [Masks.of(["1204", "1377"]).hide(text).count(HIDDEN) for text in ("120X", "1204X")]
        [1, 0]
        """
        if not _ANY_MARK.search(text):
            return text
        # A low serial may lose all of its digits. A row of other marks is more often no serial.
        if (whole := _ALL_MASKED.fullmatch(text)) and (marks := whole["marks"])[0] in self.marks:
            is_mask = marks[0] in "xX" or len(marks) in self.widths
            return whole["prefix"] + HIDDEN * len(marks) if is_mask else text
        text = _FROM_FIRST_DIGIT.sub(lambda rest: _EVIDENT.sub(self._several, rest[0]), text)
        text = _DOUBTFUL.sub(self._doubtful, text)
        return _CHECK_DIGIT.sub(HIDDEN, text) if self.check_digits or HIDDEN in text else text

    def _several(self, marks: re.Match[str]) -> str:
        """Take several marks for masks, unless they query a number that is whole, as in 1333??."""
        before = marks.string[: marks.start()].rstrip()
        digits = len(before) - len(before.rstrip("0123456789"))
        whole = digits == max(self.widths, default=0) > 2 and marks[0][0] not in "xX"
        return marks[0] if whole else _hidden(marks)

    def _doubtful(self, found: re.Match[str]) -> str:
        """Take a doubtful mark for a mask if that makes its number as long as the others."""
        if found["leading"]:
            fits = len(found["leading"] + found["rest"]) in self.widths
            return _hidden(found) if fits else found[0]
        before, mark, after = found["before"], found["marks"], found["after"]
        fits = len(before + mark + after) in self.widths
        fits_without = not after and len(before) in self.widths
        if mark == "x" or (after and mark != "X"):
            is_mask = fits or not fits_without
        else:
            is_mask = fits and (mark in self.marks or not fits_without)
        return before + HIDDEN if is_mask else found[0]


def _hidden(marks: re.Match[str]) -> str:
    return HIDDEN * len(marks[0])
