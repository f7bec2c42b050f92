"""Numbers and lists as they stand in sentences."""

import math
from collections.abc import Sequence
from numbers import Integral

_LONG_WHOLE, _LONG_FLOAT = 1e21, 2.0**53
"""From here on, digits cannot be read or are not there."""


def number(value: float) -> str:
    """Write a whole number in full, and any other to about four digits.

    >>> [number(value) for value in (19100, 133.8769, 20123.7, 0.000123456, float("inf"))]
    ['19,100', '133.9', '20,124', '0.0001235', 'infinite']
    """
    if math.isinf(value):
        return "infinite" if value > 0 else "-infinite"
    is_whole = isinstance(value, Integral)
    if abs(value) < _LONG_WHOLE if is_whole else 1000 <= abs(value) < _LONG_FLOAT:
        return f"{round(value):,}"
    return f"{float(value):,.4g}"


def percent(share: float) -> str:
    """Write a share as a percentage, never rounding it up to certainty.

    >>> [percent(share) for share in (0.9, 0.915585, 0.99995, 0.00012)]
    ['90%', '91.6%', '99.995%', '0.012%']
    """
    digits = -math.floor(math.log10(1 - share) + 1e-9) if 0 < share < 1 else 0
    return f"{100 * share:,.0f}%" if share >= 1 else f"{100 * share:.{max(digits, 3)}g}%"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Write a count with its noun.

    >>> counted(1, "serial"), counted(1200, "serial")
    ('1 serial', '1,200 serials')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int = 8) -> str:
    """Join items with commas and "and", counting those beyond the first `most`.

    >>> listed(["a", "b", "c"]), listed(["a", "b", "c", "d"], most=2)
    ('a, b and c', 'a, b and 2 more')
    """
    shown = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else list(items)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def printable(text: str) -> str:
    r"""Spell out control characters, so that a label cannot steer the terminal.

    >>> print(printable("red\x1b[31m"))
    red\x1b[31m
    """
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
