"""The numbering that the user stated."""

from collections.abc import Sequence
from typing import NamedTuple

from headcount._common.errors import InputError
from headcount._common.wording import number
from headcount._evidence.serial_likelihood import SerialLikelihood
from headcount._evidence.serials import SerialSample


class Numbering(NamedTuple):
    """The numbering that all samples of one population share."""

    first: int | None
    """The first number, or None if it is unknown."""
    step: int
    likelihood: SerialLikelihood


def read_numbering(samples: Sequence[SerialSample]) -> Numbering:
    """Return the numbering of one or more samples from the same series."""
    firsts = {sample.first for sample in samples} - {None}
    steps = {sample.step for sample in samples} - {None}
    if len(firsts) > 1 or len(steps) > 1:
        raise InputError(
            "The samples state different first numbers or steps, but they share one numbering."
        )
    stated, step = next(iter(firsts), None), next(iter(steps), None) or 1
    lowest = min(sample.lowest for sample in samples)
    highest = max(sample.highest for sample in samples)
    first = (
        None if isinstance(stated, str) else (lowest - 1) % step + 1 if stated is None else stated
    )
    start = lowest if first is None else first
    if lowest < start:
        raise InputError(
            f"The serial {number(lowest)} is below the first number, {number(start)}. "
            f"Give first={lowest} (--first {lowest}) or less, or 'unknown'."
        )
    for sample in samples:
        if step > 1 and (off := sample.values[(sample.values - start) % step != 0]).size:
            raise InputError(
                f"The serial {number(off[0])} is not {number(start)} plus a multiple of the step, "
                f"{number(step)}. Correct the serial or the step."
            )
    likelihood = SerialLikelihood(
        tuple(sorted(sample.seen for sample in samples if not sample.replace)),
        (highest - start) // step + 1,
        redraws=sum(sample.seen for sample in samples if sample.replace),
        open_ends=2 if first is None else 1,
    )
    return Numbering(first, step, likelihood)
