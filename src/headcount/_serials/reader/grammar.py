"""The grammar of one serial as text: its numbers, the text around them, and a remark.

Which number is the counter is a question about the whole column, which `notation` answers.
"""

import re
import unicodedata
from collections.abc import Sequence
from string import digits
from typing import NamedTuple

from headcount._core.questions import Choice
from headcount._serials.reader.codes import MONTH
from headcount._serials.reader.masks import DIGIT, HIDDEN, Masks
from headcount._tables.cells import UnreadableError

# Longer text is no serial. The limit also bounds the work of matching one value.
MAX_LENGTH = 200
# Stands for the counter in the label of a series that has a suffix: AB1204X is in series AB#X.
NUMBER_SIGN = "#"
# Any prefix as the series, and then one counter, whose points or commas separate thousands.
PLAIN_PATTERN = r"^\W*(?P<group>\D*?)\W*(?P<serial>\d(?:[\d.,']*\d)?)"

_DASHES = "\\-\u2010-\u2015\u2212"
# Punctuation that means nothing next to a serial. Not so * ? < > ~ %, which set a value apart.
_MARKS = (
    " \t\r\n!\"#$&'()+,-./:;=@[\\]^_`{|}"
    "\u2010\u2011\u2012\u2013\u2014\u2015\u2212\u2018\u2019\u201c\u201d\u2022\u200b\ufeff"
)
_GAP = f"[{re.escape(_MARKS)}]*"
_TEXT = f"[^0-9{HIDDEN}]*"
# Words that announce a serial, and so are no prefix: No. 1500, S/N A120.
_NAMING_WORDS = ("NO", "NR", "SN", "NUM", "NUMBER", "SERIAL", "ORDER")
_GUESSING_WORDS = ("ABOUT", "APPROX", "CIRCA", "AROUND", "MAYBE")
RESERVED_WORDS = _NAMING_WORDS + _GUESSING_WORDS
_NAMING = rf"(?:{'|'.join(_NAMING_WORDS)}|S[/.]N|N\u00b0|(?:SER|FABR|WERK|SERIEN)[.\s-]*N[OR])"
_PREAMBLE = re.compile(rf"{_GAP}(?:{_NAMING}(?:[\s.:#]+|(?={_GAP}{DIGIT})))*{_GAP}")

THOUSANDS = f"{DIGIT}{{1,3}}(?:(?:[\\s,'\u2019]{DIGIT}{{3}})+|(?:[.]{DIGIT}{{3}})+)"
_ONE_NUMBER = re.compile(f"({_TEXT})({THOUSANDS}|{DIGIT}+)(?:[.,]0+)?({_TEXT})")
_NUMBERS = re.compile(f"({DIGIT}+)")
_SLASH = re.compile(f"(?<={DIGIT})(?: ?/ ?| OF )(?={DIGIT})")
# Letters, a mark and digits: nearly every serial, and a shape that needs none of the other rules.
_USUAL = re.compile("(?!-)([A-Za-z]{0,20})(?<!x)[ #/:_-]?([0-9]{1,18})")
# Exponent notation that lost no digit, as NumPy (1.204000e+03) and R (1e+05) write it. Fifteen
# digits survive the float that converts it.
_EXACT_EXPONENT = "[0-9]E[+]0[0-9]|" + "|".join(
    f"[0-9][.][0-9]{{{power}}}0*E[+]0*{power}" for power in range(15)
)
# ISO 3779: the maker, six characters that describe the vehicle, the model year and the plant, and
# a sequence number, which letters may open. A maker whose code ends in 9 is told by three more.
VIN = re.compile(
    r"(?=.{17}$)(?=.{0,10}[A-WYZ])(?P<maker>[A-HJ-NPR-Z0-9]{3})[A-HJ-NPR-Z0-9]{5}[A-Z0-9*?_x]"
    r"(?P<series>(?<=9.{6})\w{5}|\w\w(?:\w?[A-WYZ])?)(?P<counter>[0-9][0-9xX*?#_]*)",
    re.IGNORECASE | re.ASCII,
)
# Other serials hardly have letters after digits as well as before them.
_EVIDENT_VIN = re.compile("[A-Z][0-9]+[A-Z]", re.IGNORECASE)
# The values and the weights of a VIN's characters, whose sum its ninth checks (49 CFR 565.15).
_VIN_VALUES = str.maketrans("ABCDEFGHJKLMNPRSTUVWXYZ", "12345678123457923456789")
_VIN_WEIGHTS = 8, 7, 6, 5, 4, 3, 2, 10, 0, 9, 8, 7, 6, 5, 4, 3, 2
# arXiv's month and counter, however they are cited.
_ARXIV = re.compile(rf"(?i)(?:.*arxiv\D*)?(\d\d{MONTH})[.](\d{{4,5}})(?:v\d+)?(?:[.]pdf|/)?")

_SPACE_OR_BRACKET = re.compile(r"[\s(\[]")
# A remark follows the serial in brackets, after punctuation, or as words without a number.
_REMARK = re.compile(
    rf"""(?P<serial>.*?\d.*?)
    (?P<remark>
        \s*[(\[\u201c"](?=[^)\]]{{3}}|[^\W\d]{{2}}).*
      | (?:\s*[,;:]|\s+[{_DASHES}]+|\s+//?)\s+(?=[^\W\d_xX]\D\D).*
      | \s+(?=[^\W\d_xX])(?=.*(?:[^\W\d_]{{4}}|[a-z]{{3}}|[a-z]/|[^\W\d]{{2}}\s+[^\W\d]))\D+
    )""",
    re.VERBOSE | re.DOTALL,
)
_DOUBT = (
    rf"[?~<>\u2248]|\b(?:{'|'.join(_GUESSING_WORDS)}|CA?(?=[.)])|EST|OR|ISH|ETWA|ENVIRON)\b"
    r"|\b(?:APPROX|ROUGH(?=LY)|ESTIMAT|GUESS|PERHAPS|POSSIBL|PROBABL|LIKELY|DOUBT|THINK|FROM MEMORY"
    r"|UNCERTAIN|UNCLEAR|UNCONFIRMED|UNVERIFIED|UNSURE|NOT SURE|ILLEGIBLE|UNREADABLE|TO READ"
    r"|MISREAD|TYPO|PARTIAL\b|DIGIT\b|DIGITS|FAKE|RESTAMP|THOUSAND|MILLION|UNGEF|UNLESERLICH)"
)
_DATE = r"(?:19|20)\d\d[-/.][01]?\d[-/.][0-3]?\d|[0-3]?\d[-/.][0-3]?\d[-/.](?:19|20)\d\d"

NEGATIVE = "is negative. Serials count upwards from 0 or more: correct it."
FRACTION = "is not a whole number. Correct it, or pick out the counter with a pattern."
ROUNDED = "is a float too large to be exact. Read and save the serials as text or as integers."
_IN_DOUBT = "has a remark that puts its number in doubt. Remove the remark if the number is exact."
_POINT = "is ambiguous: its point may be a decimal point or separate the thousands."
# Values that must not be read, with the reasons. The first that matches is given.
_REFUSALS = {
    f"^{_TEXT}$": "holds no digit from 0 to 9. Correct it.",
    f"^[{_DASHES}][0-9]": NEGATIVE,
    "^[0-9](?:[.,][0-9]+)?E[+-][0-9]+$|^[0-9](?:[.,][0-9]+E[0-9]+|E[0-9]{1,2})$": (
        "is in exponent notation, so its last digits may be lost, as when a spreadsheet saves a "
        "long number. Export the column again, formatted as text."
    ),
    f"^{_TEXT}[1-9][0-9]{{0,2}}[.][0-9]{{3}}{_TEXT}$": _POINT,
    "[0-9]{17}[.]0+$": ROUNDED,
    "^#DIV/0": "is a spreadsheet's error. Correct the cell.",
    "^0?[.,][0-9]*[1-9]": FRACTION,
    rf"^(?:{_DATE})\b(?![-/]\d)": "is a date. Check the column.",
    f"[?]|[0-9](?:[_#]|[.][.]+)$|[0-9][*][*0-9]|[*]{DIGIT}": (
        "has a digit that is missing or in doubt. Write an x for each hidden digit."
    ),
    "[0-9][+]$": _IN_DOUBT,
    f"[~<>\u2248]|(?:^|[^A-Z])(?:{'|'.join(_GUESSING_WORDS)}|CA?[.] )(?![A-Z])": _IN_DOUBT,
    f"^{_TEXT}[0-9]+O+[0-9]{{0,2}}$": "has the letter O among its digits. Correct it.",
    rf"^{_TEXT}[A-Z][0-9]{{1,3}}\s[0-9]{{3}}{_TEXT}$": (
        "is ambiguous: the digits before the space may belong to the prefix or to the counter. "
        "Write a hyphen for the space in the first case, and remove it in the second."
    ),
}
_ANY_REFUSAL = "|".join(_REFUSALS)


class Serial(NamedTuple):
    """A value as the label of its series and the digits of its counter."""

    label: str
    digits: str
    remark: str = ""
    cut: bool = False
    """Whether a pattern passed over digits that touch the counter."""

    def bounds(self, base: int) -> tuple[int, int]:
        """Return the least and the greatest that the counter could be."""
        least = int(self.digits.replace(HIDDEN, "0"), base)
        return least, int(self.digits.replace(HIDDEN, "9")) if HIDDEN in self.digits else least


class Parts(NamedTuple):
    """A value cut at its numbers, in which `HIDDEN` stands for each masked digit."""

    pieces: list[str]
    """Text and numbers in turn, with text at both ends."""
    remark: str = ""

    @property
    def numbers(self) -> list[str]:
        return self.pieces[1::2]

    def label(self, counter: int, check_digit: bool) -> str:
        """Return all but the number at the place `counter`, and but a check digit at the end."""
        before = "".join(self.pieces[: 2 * counter + 1])
        after = "".join(self.pieces[2 * counter + 2 : -3 if check_digit else None])
        after += self.pieces[-1] if check_digit else ""
        suffix = after.strip(_MARKS)
        if suffix[:1].isdigit():  # The slash in #/2024 keeps the year from looking like a serial.
            suffix = after[: after.index(suffix)] + suffix
        label = before.strip(_MARKS) + (suffix and NUMBER_SIGN + suffix)
        return label.replace(HIDDEN, "X")


def normalised(text: str) -> str:
    """Return `text` with composed accents and ASCII digits, and without the space around it.

    Markdown's stars for emphasis go too, as they would pass for masks, and a terminal's colours.
    """
    if "\x1b" in text:
        text = re.sub(r"\x1b\[[\d;]*m", "", text)
    if not text.isascii():
        text = re.sub(r"\d", lambda digit: str(int(digit[0])), unicodedata.normalize("NFC", text))
    if len(text := text.strip()) > MAX_LENGTH:
        raise UnreadableError(f"is longer than {MAX_LENGTH} characters. Check the column.")
    emphasis = text.startswith("*") and re.fullmatch(r"(\*+)([^*]+)\1", text)
    return emphasis[2] if emphasis else text


def usual(text: str) -> tuple[str, int] | None:
    """Return the prefix and the counter of `text`, if it has nothing else."""
    if (found := _USUAL.fullmatch(text)) and (prefix := found[1].upper()) not in RESERVED_WORDS:
        return prefix, int(found[2])
    return None


def are_vins(texts: Sequence[str]) -> bool | None:
    """Tell whether a column holds VINs. None means that it could, and nothing proves it."""
    alike = [text.upper() for text in texts if len(text) == 17 and VIN.fullmatch(text)]
    if 2 * len(alike) <= len(texts):
        return False
    proven = sum(bool(_EVIDENT_VIN.search(text)) or _is_checked(text) for text in alike)
    return 2 * proven > len(alike) or (None if re.match(r"\w\w[A-Z]|\d", alike[0]) else False)


def _is_checked(vin: str) -> bool:
    values = vin.translate(_VIN_VALUES)
    terms = (int(each) * weight for each, weight in zip(values, _VIN_WEIGHTS, strict=True))
    return values.isdigit() and vin[8] == "0123456789X"[sum(terms) % 11]


def split(text: str, masks: Masks, *, vins: bool = False) -> Parts:
    """Cut `normalised` text into its parts, or raise `UnreadableError`.

    Examples
    --------
    >>> split("No. inv-1,204 (boxed)", Masks())
    Parts(pieces=['INV-', '1204', ''], remark='(boxed)')
    >>> split("412/2024", Masks()).numbers
    ['412', '2024']
    """
    if not vins and (cut := usual(text)):
        return Parts([cut[0], text[len(text.rstrip(digits)) :], ""])
    text, remark = _without_remark(text)
    if not text.isascii():
        if any(unicodedata.category(character) == "No" for character in text):
            raise UnreadableError("has a raised digit or a fraction in it. Correct it.")
        text = unicodedata.normalize("NFKC", text)
    vin = VIN.fullmatch(text.split()[-1] if text[:3].upper() == "VIN" else text)
    if vin and (vins or vin.string != text or _EVIDENT_VIN.search(text)):
        series = f"{vin['maker']} {vin['series']}".upper()
        return Parts([series, re.sub("[^0-9]", HIDDEN, vin["counter"]), ""], remark)
    if arxiv := _ARXIV.fullmatch(text):
        return Parts([arxiv[1] + ".", arxiv[2], ""], remark)
    if re.fullmatch("0[xX][0-9A-Fa-f]+", text):
        raise UnreadableError("is hexadecimal.", Choice("Read all in base 16", {"base": 16}))
    if "+" in text and re.fullmatch(_EXACT_EXPONENT, text.upper()):
        return Parts(["", str(int(float(text))), ""], remark)
    text = masks.hide(text).upper()
    if re.search(_ANY_REFUSAL, text):
        why = next(why for sign, why in _REFUSALS.items() if re.search(sign, text))
        thousands = Choice("It separates the thousands", {"pattern": PLAIN_PATTERN})
        raise UnreadableError(why, *[thousands] * (why == _POINT))
    text = _PREAMBLE.sub("", text, count=1)
    if one := _ONE_NUMBER.fullmatch(text):
        return Parts([one[1], "".join(_NUMBERS.findall(one[2])), one[3]], remark)
    if re.search(f"[0-9][.,]{DIGIT}", text):
        raise UnreadableError(FRACTION)
    return Parts(_NUMBERS.split(_SLASH.sub("/", text)), remark)


def _without_remark(text: str) -> tuple[str, str]:
    if not (found := _SPACE_OR_BRACKET.search(text) and _REMARK.fullmatch(text)):
        return text, ""
    serial, remark = found.groups()
    # A year may stand in a remark, but a number longer than the serial may be the true serial.
    length = sum(character.isdigit() or character in "xX*" for character in serial)
    evident = length > 3 and remark.lstrip().startswith(("(", "["))
    if not evident and re.search(rf"\d{{{max(4, length) + 1}}}", remark):
        return text, ""
    if re.search(_DOUBT, remark.upper()):
        raise UnreadableError(_IN_DOUBT)
    return serial, remark.lstrip()
