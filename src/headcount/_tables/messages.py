"""How messages about input show values and names."""

from collections.abc import Iterable

from headcount._core.wording import listed

# Enough to recognise a value or find a name, and still fit a few lines.
_MAX_CHARACTERS = 60
_MAX_NAMES = 20


def shown(cell: object) -> str:
    """Return `cell` quoted if it is text, with control characters escaped, and cut if long."""
    try:
        text = repr(str(cell)) if isinstance(cell, str) else str(cell)
    except ValueError:  # Python refuses to print an integer of thousands of digits.
        return "A number"
    return text if len(text) <= _MAX_CHARACTERS else text[:_MAX_CHARACTERS] + "..."


def names_listed(names: Iterable[str]) -> str:
    """Return the first of `names`, quoted, and count the rest."""
    return listed(list(map(shown, names)), _MAX_NAMES)
