"""Values and lists of names as they appear in messages about input."""

from collections.abc import Sequence

# Enough to recognise a value or a list, and still fit a line.
_MAX_CHARACTERS = 60
_MAX_ITEMS = 12


def shown(cell: object) -> str:
    """Return `cell` quoted if it is text, with control characters escaped, and cut if long."""
    try:
        text = repr(str(cell)) if isinstance(cell, str) else str(cell)
    except ValueError:  # Python refuses to print an integer of thousands of digits.
        return "A number"
    return text if len(text) <= _MAX_CHARACTERS else text[:_MAX_CHARACTERS] + "..."


def listing(items: Sequence[str]) -> str:
    """Join the first of `items` with commas, and count the rest."""
    rest = len(items) - _MAX_ITEMS
    return ", ".join(items[:_MAX_ITEMS]) + (f" and {rest:,} more" if rest > 0 else "")
