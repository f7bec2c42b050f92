"""All the samples of one series, with what was stated about its numbering."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from headcount._core.errors import InputError
from headcount._core.spelling import option
from headcount._core.wording import listed, number
from headcount._serials.model.priors import Beliefs
from headcount._serials.model.sample import Draws, First, SerialArray

Stated = TypeVar("Stated")

_USUAL = Beliefs()
_GOLDEN = (5**0.5 - 1) / 2


class Register(NamedTuple):
    """Samples that share a numbering."""

    samples: Sequence[Draws]
    exact: SerialArray
    """Their distinct serials in order, without the masked ones."""
    masked: SerialArray
    first: First
    step: int | None
    gaps: bool | None
    detect: bool
    complete: bool
    beliefs: Beliefs
    things: bool
    """Whether the count is of the things that bear a number, and not of the numbers issued."""

    @property
    def unit(self) -> str:
        """What is counted."""
        return "things in use" if self.things else "numbers issued"

    @property
    def is_open(self) -> bool:
        """Whether anything about the numbering is left to be inferred."""
        stated = self.first is not None and self.step and self.gaps is False
        return self.detect and self.complete and not stated

    def serials(self, step: int = 1) -> SerialArray:
        """Return the distinct serials in order, with a stand-in for each masked one."""
        return np.union1d(self.exact, self.stand_ins(step)) if len(self.masked) else self.exact

    def stand_ins(self, step: int) -> SerialArray:
        """Spread the masked serials over their ranges, but little beyond those known to be in use.

        The stand-ins serve to judge the numbering. The likelihood of the count uses the ranges.
        """
        ranges, exact = sorted(map(tuple, self.masked.tolist())), self.exact.tolist()
        top = max([*exact[-1:], *(least for least, _ in ranges)])
        bottom = min([*exact[:1], *(most for _, most in ranges)])
        spacing = max(top - bottom, 0) / (len(exact) + len(ranges))
        floor = self.first if isinstance(self.first, int) else 1
        above = sum(least == top for least, _ in ranges)
        below = sum(most == bottom for _, most in ranges)
        found = []
        for place, (least, most) in enumerate(ranges, 1):
            if spacing:
                least = max(least, bottom - round(spacing * (below + 1)))
                most = min(most, top + round(spacing * (above + 1)))
            least = max(least, min(floor, most))
            guess = least + int((most - least + 1) * (place * _GOLDEN % 1))
            found.append(first_on_step(guess, exact[len(exact) // 2] if exact else floor, step))
        return np.array(found, dtype=self.masked.dtype)[np.lexsort(self.masked.T[::-1]).argsort()]


def pool(samples: Sequence[Draws]) -> Register:
    """Put one or more samples together, in whatever order, or say how they disagree."""
    if len(samples) == 1:
        (one,) = samples
        stated = one.first, one.step, one.gaps, one.detect, one.complete
        return Register(samples, one.values, one.masked, *stated, one.beliefs or _USUAL, one.things)
    _agreed({each.label or None for each in samples}, "series")
    complete = [each for each in samples if each.complete]
    return Register(
        samples,
        np.unique(np.concatenate([each.values for each in samples])),
        np.concatenate([each.masked for each in samples]),
        _agreed({each.first for each in samples}, "first numbers"),
        _agreed({each.step for each in samples}, "steps"),
        _agreed({each.gaps for each in samples}, "statements about gaps"),
        all(each.detect for each in complete or samples),
        len(complete) == len(samples),
        _agreed({each.beliefs for each in samples}, "models") or _USUAL,
        any(each.things for each in samples),
    )


def _agreed(stated: set[Stated | None], what: str) -> Stated | None:
    """Return the one value that any of the samples state."""
    stated.discard(None)
    if len(stated) > 1:
        raise InputError(
            f"The samples have different {what}, {listed(sorted(map(str, stated)))}, but the "
            "samples of one estimate share a numbering. Estimate each series separately."
        )
    return next(iter(stated), None)


def first_on_step(origin: int, serial: int, step: int) -> int:
    """Return the first number from `origin` on that is a whole number of steps below `serial`."""
    return origin + (serial - origin) % step


def check_fit(serials: SerialArray, first: int | None, step: int) -> None:
    """Refuse sorted `serials` that a series with this first number and step cannot have."""
    if first is not None and serials[0] < first:
        raise InputError(
            f"The serial {serials[0]} is below the first number, {first}. Give "
            f"{option('first', int(serials[0]))} or less, or {option('first', 'unknown')}."
        )
    if step > 1:
        anchor = int(serials[0]) if first is None else first
        exact = serials if step < 2**63 else serials.astype(object)
        if len(off := serials[(exact - anchor) % step != 0]):
            raise InputError(
                f"The serial {off[0]} is not a whole number of steps of {number(step)} from "
                f"{anchor}. Correct the serial or the step."
            )
