"""The grammar of a serial as text.

It is written as regular expressions in the subset that Python, DuckDB, Polars, Arrow and Spark
share (no lookaround, no Unicode classes), so that a list and a table read a value the same way.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from headcount._core.errors import InputError
from headcount._tables.cells import UnreadableError

# What stands in an array of serials where a value gave none. A serial is never negative.
BLANK = -1
UNREADABLE = -2

DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
# Room for any 128-bit id. The mathematics is checked this far.
LIMIT = 10**39
# The most digits that always fit a 64-bit integer, by base.
MAX_DIGITS = {10: 18, 16: 15, 36: 12}
# Longer text is no serial. The limit also bounds the work of matching one value.
MAX_LENGTH = 200
# Stands for the number in the label of a series that has a suffix: AB1204X is in series AB#X.
NUMBER_SIGN = "#"
SPACES = " \t\r\n\u00a0\u2009\u202f"

_DASHES = "\\-\u2010-\u2015\u2212"
# Punctuation that means nothing next to a serial. Not so * ? < > ~ %, which set a value apart.
_MARKS = rf"{SPACES}{_DASHES}!-$&-)+,./:;=@\[-`{{-}}" + "\u2018\u2019\u201c\u201d\u200b\ufeff"
_GAP = f"[{_MARKS}]*"
_WORDS = f"[^0-9{_MARKS}](?:[^0-9]*[^0-9{_MARKS}])?"
# Words that announce a serial, and so are no prefix: No. 1500, S/N A120.
_NAMING_WORDS = ("NO", "NR", "SN", "NUM", "NUMBER", "SERIAL", "ORDER")
_GUESSING_WORDS = ("ABOUT", "APPROX", "CIRCA")
RESERVED_WORDS = _NAMING_WORDS + _GUESSING_WORDS
NAMING = f"(?:{'|'.join(_NAMING_WORDS)}|S/N|N[\u00b0\u00ba]|\u2116)"
_GUESS = f"{'|'.join(_GUESSING_WORDS)}|CA[.] |[~<>\u2248]"
_PREAMBLE = f"^{_GAP}(?:{NAMING}[{SPACES}.:#]+)*"
_THOUSANDS = "[ ,'\u2019\u00a0\u2009\u202f]"
_DECIMAL = f"[0-9]{{1,3}}(?:(?:{_THOUSANDS}[0-9]{{3}})+|(?:[.][0-9]{{3}})+)|[0-9]+"
_SUFFIX = f"{_GAP}(?P<suffix>{_WORDS}|){_GAP}$"
# Where a prefix holds digits (INV-2023-0045), a counter of one or two could be a check digit.
_COUNTER = "(?P<serial>[0-9]{3,})"
_DECIMAL_SHAPES = (
    f"{_PREAMBLE}(?:{NAMING}|(?P<group>{_WORDS}|)){_GAP}(?P<serial>{_DECIMAL})(?:[.,]0+)?{_SUFFIX}",
    f"{_PREAMBLE}(?P<group>[^.,]*[^0-9{_MARKS}]){_COUNTER}{_SUFFIX}",
    f"{_PREAMBLE}(?P<group>[^.,]*[^{_MARKS}])[{SPACES}{_DASHES}/:_#]+{_COUNTER}{_SUFFIX}",
)

# Letters, a mark and digits: nearly every serial, and a shape that needs none of the other rules.
USUAL_SHAPE = re.compile("(?!-)([A-Za-z]{0,20})([ #/:_-]?)([0-9]{1,18})")

# Exponent notation that lost no digit, as NumPy (1.204000e+03) and R (1e+05) write it. Fifteen
# digits survive the float that converts it.
EXACT_EXPONENT = "^(?:[0-9]E[+]0[0-9]|{})$".format(
    "|".join(f"[0-9][.][0-9]{{{power}}}0*E[+]0*{power}" for power in range(15))
)

NEGATIVE = "is negative. Serials count upwards from 0 or more: correct it."
FRACTION = "is not a whole number. Correct it, or pick out the counter with a pattern."
ROUNDED = "is a float too large to be exact. Read and save the serials as text or as integers."
TOO_LARGE = "is too large. Pick out the part that counts with a pattern."
_EXAMPLE = r"'(?P<group>[A-Z]+)\W*(?P<serial>\d+)'"
# Seventeen characters, with a letter on each side of the check digit in ninth place.
_VIN = r"^\w{3}(?:[A-Z]\w|\d[A-Z])\w{3}[0-9X](?:[A-Z]\w|\d[A-Z])\w{2}[0-9]{4}$"
_DECIMAL_REFUSALS = {
    f"^[{_DASHES}][0-9]": NEGATIVE,
    "^[0-9](?:[.,][0-9]+E[+-]?|E[+-])[0-9]+$": (
        "is in exponent notation, so its last digits may be lost, as when a spreadsheet saves a "
        "long number. Export the column again, formatted as text."
    ),
    "^[^0-9]*[1-9][0-9]{0,2}[.][0-9]{3}[^0-9]*$": (
        "is ambiguous: its point may be a decimal point or separate the thousands. "
        "Write it without the point."
    ),
    "[0-9]{17}[.]0+$": ROUNDED,
    _VIN: (
        "is a VIN, whose check digit would split one series into eleven. Pick out the counter "
        r"with a pattern, such as '^.{9}(?P<group>.).(?P<serial>\d{6})$' for each model year."
    ),
    "^#DIV/0": "is a spreadsheet's error. Correct the cell.",
    "^0X[0-9A-F]+$": "is hexadecimal. Read it with base=16 or --base 16.",
    "^0?[.,][0-9]*[1-9]": FRACTION,
    "[0-9](?:XX+|_+|#+|[.][.]+|\u2026)$|[0-9].*[?]|[?].*[0-9]|[0-9][*][*0-9]": (
        "has a digit that is missing or in doubt. Correct it."
    ),
    f"[0-9].*(?:[(][^)]{{3}}|{_GUESS})|^(?:{_GUESS})(?:[^A-Z].*)?[0-9]": (
        "has a remark beside its number. Remove the remark if the number is exact."
    ),
    "^[^0-9]*[0-9]+O+[0-9]{0,2}$": "has the letter O among its digits. Correct it.",
    f"^[^0-9]*[A-Z][0-9]{{1,3}}[{SPACES}][0-9]{{3}}[^0-9]*$": (
        "is ambiguous: the digits before the space may belong to the prefix or to the counter. "
        f"Pick out the counter with a pattern, such as {_EXAMPLE}."
    ),
}
# Why a value has none of the shapes. The first that matches is given.
_DIAGNOSES = {
    "^[^0-9]*$": "holds no digit from 0 to 9. Correct it.",
    "[0-9][.,][0-9]": FRACTION,
    "^[0-9]+E[0-9]+$": "is in exponent notation. Write out all its digits.",
    "": (
        "holds several numbers. Correct it or, if the serials are meant to be written like this, "
        f"pick out the counter with a pattern, such as {_EXAMPLE}."
    ),
}


@dataclass(frozen=True)
class SerialFormat:
    r"""How to split a value into the label of its series and its number.

    Parameters
    ----------
    pattern
        A regular expression to search each value for, with a group named ``serial`` and
        optionally one named ``group``. Without it, the text around the number is the label.
    base
        10, 16 or 36.

    Examples
    --------
    >>> SerialFormat().read(" inv-001,204 ")
    ('INV', 1204)
    >>> SerialFormat(r"(?P<group>\d+)\.(?P<serial>\d+)").read("arXiv:0704.0001")
    ('0704', 1)
    """

    pattern: str | re.Pattern[str] | None = None
    base: int = 10

    def __post_init__(self) -> None:
        if self.base not in MAX_DIGITS:
            raise InputError(f"base is {self.base!r}, which is unknown. Use 10, 16 or 36.")
        if self.pattern is not None and "serial" not in self.shapes[0].groupindex:
            raise InputError(
                f"The pattern '{self.shapes[0].pattern}' has no group named serial. "
                r"Mark the counter like this: (?P<serial>\d+)."
            )

    @cached_property
    def shapes(self) -> tuple[re.Pattern[str], ...]:
        """Expressions with the groups serial, group and suffix. The first to match decides."""
        if self.pattern is not None:
            try:
                return (re.compile(self.pattern),)
            except (re.error, TypeError) as error:
                raise InputError(
                    f"The pattern '{self.pattern}' is not a regular expression: {error}. "
                    f"Write one such as {_EXAMPLE}."
                ) from None
        if self.base == 10:
            return tuple(map(re.compile, _DECIMAL_SHAPES))
        # Letters are digits here, so a prefix has to be set off by punctuation.
        prefix = f"^{_GAP}(?P<group>.*[^{_MARKS}])[{_MARKS}]+"
        counter = f"(?P<serial>{self.counter})$"
        return re.compile(f"^#?{counter}"), re.compile(prefix + counter)

    @cached_property
    def is_default(self) -> bool:
        """Whether serials are decimal and have no pattern."""
        return self.pattern is None and self.base == 10

    @property
    def refusals(self) -> dict[str, str]:
        """Expressions for values that have a shape and still must not be read, with the reasons."""
        return _DECIMAL_REFUSALS if self.is_default else {}

    @property
    def blank(self) -> str:
        """An expression for an empty value, or what a program writes for one."""
        return "^$" if self.base == 36 else "^(?:NA|NAN|NULL|NONE|<NA>|)$"

    @property
    def counter(self) -> str:
        """An expression for the number itself, separators included."""
        pairs = "[0-9A-F]{2}(?:[:-][0-9A-F]{2})+"
        return {10: _DECIMAL, 16: f"(?:0X)?[0-9A-F]+|{pairs}", 36: "[0-9A-Z]+"}[self.base]

    @property
    def separators(self) -> str:
        """An expression for whatever in a counter is not a digit."""
        return f"[^{DIGITS[: self.base]}]"

    def read(self, text: str) -> tuple[str, int]:
        """Return the label and the number of `text`, or raise `UnreadableError`."""
        usual = self.is_default and USUAL_SHAPE.fullmatch(text)
        if usual and (label := usual[1].upper()) not in RESERVED_WORDS:
            return label, int(usual[3])
        text = text.strip(SPACES)
        if len(text) > MAX_LENGTH:
            raise UnreadableError(f"is longer than {MAX_LENGTH} characters. Check the column.")
        if re.search(self.blank, capitals := text.upper()):
            return "", BLANK
        if self.is_default and re.search(EXACT_EXPONENT, capitals):
            return "", int(float(text))
        for refusal, reason in self.refusals.items():
            if re.search(refusal, capitals):
                raise UnreadableError(reason)
        for shape in self.shapes:
            if match := shape.search(capitals if self.pattern is None else text):
                parts = match.groupdict("")
                suffix = parts.get("suffix") if self.pattern is None else ""
                label = parts.get("group", "") + (NUMBER_SIGN + suffix if suffix else "")
                return label, self._number(parts["serial"].upper())
        raise UnreadableError(self._diagnose(capitals))

    def _number(self, counter: str) -> int:
        if counter.isdecimal() and counter.isascii() and len(counter) <= MAX_DIGITS[self.base]:
            return int(counter, self.base)
        if not re.fullmatch(self.counter, counter):
            raise UnreadableError(
                f"gives the serial {counter!r}, which is not a number in base {self.base}. "
                "Change the pattern or the base."
            )
        number = int(re.sub(self.separators, "", counter), self.base)
        if number >= LIMIT:
            raise UnreadableError(TOO_LARGE)
        return number

    def _diagnose(self, text: str) -> str:
        if self.pattern is not None:
            return f"does not match the pattern '{self.shapes[0].pattern}'. Change one of them."
        if self.base != 10:
            return f"is not a number in base {self.base}. Pick out the counter with a pattern."
        return next(reason for sign, reason in _DIAGNOSES.items() if re.search(sign, text))
