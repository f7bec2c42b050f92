"""The layout that the user stated, or that the textbook assumes."""

from headcount._core.errors import InputError
from headcount._core.wording import number
from headcount._serials.model.numbering.layout import Block, First, Layout, SerialArray
from headcount._serials.model.numbering.start import first_on_step


def stated_layout(serials: SerialArray, first: First | None, step: int | None) -> Layout:
    """Read sorted distinct `serials` as one series with the given start and step, or 1 and 1."""
    step, lowest, seen = step or 1, int(serials[0]), len(serials)
    if first is None:
        first = first_on_step(1, lowest, step)
    start = None if first == "unknown" else first
    check_fit(serials, start, step)
    return Layout((Block(start, lowest, int(serials[-1]), seen, seen),), step)


def check_fit(serials: SerialArray, first: int | None, step: int) -> None:
    """Refuse sorted `serials` that a series with this first number and step cannot have."""
    if first is not None and serials[0] < first:
        raise InputError(
            f"The serial {serials[0]} is below the first number, {first}. "
            f"Give first={serials[0]} (--first {serials[0]}) or less, or 'unknown'."
        )
    if step > 1:
        anchor = int(serials[0]) if first is None else first
        exact = serials if step < 2**63 else serials.astype(object)
        if len(off := serials[(exact - anchor) % step != 0]):
            raise InputError(
                f"The serial {off[0]} is not a whole number of steps of {number(step)} from "
                f"{anchor}. Correct the serial or the step."
            )
