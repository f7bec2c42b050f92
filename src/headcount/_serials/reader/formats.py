"""What a user states about the serials: a pattern that picks out the counter, and a base."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._serials.reader.grammar import MAX_LENGTH, THOUSANDS, Serial
from headcount._serials.reader.masks import DIGIT, HIDDEN, Masks
from headcount._tables.cells import UnreadableError
from headcount._tables.messages import shown

if TYPE_CHECKING:
    import regex

# A sound pattern takes microseconds for a value, and one that backtracks without end takes years.
_SECONDS = 2
_COUNTERS = {
    10: f"{THOUSANDS}|{DIGIT}+(?:[ -]{DIGIT}+)*",
    16: "(?:0X)?[0-9A-F]+|[0-9A-F]{2}(?:[:-][0-9A-F]{2})+",
    36: "[0-9A-Z]+",
}
_NUMBER = re.compile(f"{DIGIT}+")


@dataclass(frozen=True)
class SerialFormat:
    r"""How serials are written, as far as the user says.

    Parameters
    ----------
    pattern
        A regular expression to search each value for, with a group named ``serial`` and
        optionally one named ``group``.
    base
        10, 16 or 36.

    Examples
    --------
    >>> SerialFormat(r"(?P<group>\d+)\.(?P<serial>\d+)").pick("arXiv:0704.0001", Masks())
    Serial(label='0704', digits='0001', remark='', cut=False)
    """

    pattern: str | re.Pattern[str] | None = None
    base: int = 10

    def __post_init__(self) -> None:
        if self.base not in _COUNTERS:
            raise InputError(f"base is {self.base!r}, which is unknown. Use 10, 16 or 36.")
        if self.pattern is not None and "serial" not in self._compiled.groupindex:
            raise InputError(
                f"The pattern '{self.expression}' has no group named serial. "
                r"Mark the counter like this: (?P<serial>\d+)."
            )

    @cached_property
    def is_default(self) -> bool:
        """Whether serials are decimal and have no pattern."""
        return self.pattern is None and self.base == 10

    @property
    def expression(self) -> str:
        """The pattern as text, which is empty if there is none."""
        return "" if self.pattern is None else self._compiled.pattern

    @cached_property
    def names_series(self) -> bool:
        """Whether the pattern has a group for the series."""
        return self.pattern is not None and "group" in self._compiled.groupindex

    @cached_property
    def _compiled(self) -> regex.Pattern[str]:
        # Python's own engine defines the syntax, but only this one can be stopped.
        import regex

        try:
            checked = re.compile(self.pattern or "")
            counts = re.findall(r"(?<!\\)\{(\d+)", checked.pattern)
            if any(int(count) > MAX_LENGTH for count in counts):
                raise OverflowError(f"no serial has more than {MAX_LENGTH} characters")
            flags = sum(regex.RegexFlag[flag.name or ""] for flag in re.RegexFlag(checked.flags))
            return regex.compile(checked.pattern, flags)
        except (re.error, regex.error, TypeError, OverflowError, RecursionError) as error:
            raise InputError(
                f"The pattern '{self.pattern}' is not a regular expression for serials: {error}. "
                r"Mark the counter like this: (?P<serial>\d+)."
            ) from None

    def search(self, text: str) -> regex.Match[str] | None:
        """Search `text` for the pattern, within a limit of time."""
        try:
            return self._compiled.search(text, timeout=_SECONDS)
        except TimeoutError:
            raise InputError(
                f"The pattern '{self.expression}' takes too long on {shown(text)}. Avoid "
                r"repeating what itself repeats, as (\d+)+ does."
            ) from None

    def pick(self, text: str, masks: Masks) -> Serial:
        """Read `text` in a format that is not the default, or raise `UnreadableError`."""
        if self.pattern is None:
            # Letters are digits here, so a prefix has to be set off by punctuation.
            shape = rf"[\W_]*(?:(.*?[^\W_])[\W_]+)??({_COUNTERS[self.base]})"
            if text.startswith("-") or not (parts := re.fullmatch(shape, text.upper())):
                raise UnreadableError(
                    f"is not a number in base {self.base}. Pick out the counter with a pattern."
                )
            return Serial(parts[1] or "", self._digits(parts[2]))
        # The pattern meets each masked digit as a 0, so that \d+ takes all of 19xxx.
        hidden = masks.hide(text) if self.base == 10 else text
        if not (found := self.search(hidden.replace(HIDDEN, "0"))):
            hidden, found = text, self.search(text) if hidden != text else None
        if not found:
            raise UnreadableError(
                f"does not match the pattern '{self.expression}'. Change one of them."
            )
        start, end = found.span("serial")
        left, right = found.span("group") if self.names_series else (0, 0)
        before = "" if left < start <= right else hidden[:start][-1:]
        after = "" if left <= end < right else hidden[end : end + 1]
        cut = bool(_NUMBER.search(before + after))
        return Serial(text[left:right], self._digits(hidden[start:end].upper()), "", cut)

    def _digits(self, counter: str) -> str:
        if counter.isdecimal():
            return counter
        if not re.fullmatch(_COUNTERS[self.base], counter):
            raise UnreadableError(
                f"gives the serial {counter!r}, which is not a number in base {self.base}. "
                "Change the pattern or the base."
            )
        return re.sub(r"[\s,.:'\u2019-]", "", counter)


def count_distinct(texts: Iterable[str]) -> int:
    """Count the values that differ in their digits, and so are more than spellings of one."""
    return len({tuple(re.findall("[1-9][0-9]*", text)) for text in texts})


def offer_patterns(text: str, texts: Sequence[str], masks: Masks, *first: str) -> InputError:
    """Ask, with each pattern that reads these values and what it makes of one of them.

    The patterns are those given `first`, or else one for each number in a value.
    """
    example = max(texts, key=lambda text: len(_NUMBER.findall(masks.hide(text))))
    start = r"^(?P<group>[^\W\d]*)\D*" if example[0].isalpha() else r"^\D*"
    patterns = [
        start + r"\d+\D+" * place + r"(?P<serial>\d+)"
        for place in range(len(_NUMBER.findall(masks.hide(example))))
    ]
    patterns += [r"(?P<group>.*\d)\D+(?P<serial>\d+)", start + r"(?P<serial>\d+(?:[ -]\d+)+)"]
    values, choices = count_distinct(texts), []
    for pattern in first or patterns:
        form, picked = SerialFormat(pattern), {}
        for each in texts:
            with suppress(UnreadableError):
                picked[each] = form.pick(each, masks)[:2]
        serials, series = len(set(picked.values())), len({label for label, _ in picked.values()})
        sound = 2 * serials > values and (series == 1 or 2 * series < serials)
        if example in picked and (sound or first):
            label, digits = picked[example]
            words = digits.replace(HIDDEN, "x") + (label and f" of the series {label}")
            choices.append(Choice(f"{shown(example)} is number {words}", {"pattern": pattern}))
    return Question(text, choices) if choices else InputError(f"{text} Say it with a pattern.")
