"""One reading of the serials: which numbers were issued, and which serials do not belong."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from headcount._core.arrays import Bools
from headcount._core.errors import InputError
from headcount._core.wording import listed, number
from headcount._serials.model.likelihood import Numbered, SerialLikelihood
from headcount._serials.model.randomness import Randomness, check_randomness
from headcount._serials.model.register import Register, check_fit, first_on_step
from headcount._serials.model.sample import Block, SerialArray

Kind = Literal["even", "clumped", "blocks", "last", "scattered"]


class Numbering:
    """One way to read the serials of an estimate. ``posterior.numbering`` is the most probable.

    Attributes
    ----------
    blocks
        The separate stretches of issued numbers, in order. Most series have one.
    step
        The difference between one issued number and the next.
    strays
        The serials that are set aside, because they lie far from the rest or off the step.
    kind
        ``"even"`` or ``"clumped"`` for the sampling of one block; ``"blocks"`` if there are unused
        numbers; ``"last"`` if the highest serial is the last number; ``"scattered"`` if the
        numbers are ids strewn over their range.

    Examples
    --------
    >>> from headcount import estimate
    >>> numbering = estimate([100234, 100412, 100871, 100655, 100090, 1008120]).numbering
    >>> numbering.first, numbering.step, numbering.strays
    (100001, 1, (1008120,))
    """

    likelihood: Numbered
    rival: Numbering | None = None
    """The most probable other reading under the default prior, if there is one."""

    def __init__(
        self,
        register: Register,
        blocks: tuple[Block, ...],
        step: int,
        strays: tuple[int, ...] = (),
        kind: Kind = "even",
    ) -> None:
        self.register, self.blocks, self.step = register, blocks, step
        self.strays, self.kind = strays, kind

    def having(self, likelihood: Numbered) -> Numbering:
        """Tie this reading and its likelihood to each other."""
        self.likelihood, likelihood.numbering = likelihood, self
        likelihood.register, likelihood.unit = self.register, self.register.unit
        if self.register.complete:
            likelihood.individuals = min(self.seen, likelihood.lower)
        return self

    @property
    def first(self) -> int | None:
        """The first number, or None if it is unknown."""
        return self.blocks[0].first

    @property
    def seen(self) -> int:
        """The count of distinct serials, less the strays."""
        return sum([block.seen for block in self.blocks])

    @cached_property
    def serials(self) -> SerialArray:
        """The distinct serials in order, less the strays, with stand-ins for the masked ones."""
        serials = self.register.serials(self.step)
        return serials[~is_among(serials, self.strays)] if self.strays else serials

    @cached_property
    def randomness(self) -> Randomness:
        """Whether the serials are spread like a random sample."""
        if not self.register.complete:
            return Randomness("too few", 0.0, 1.0)
        return check_randomness(self.serials, self.blocks, self.step)

    @cached_property
    def textbook(self) -> Numbering | None:
        """The reading that ``detect=False`` gives, if it differs and the serials allow it."""
        try:
            other = stated_numbering(self.register)
        except InputError:
            return None
        return None if other.key == self.key else other

    def describe(self) -> str:
        """Say what is so of the numbers under this reading, in words that can follow "if"."""
        first, step = self.first, self.step
        steps = f" in steps of {number(step)}" * (step > 1)
        if self.kind == "scattered":
            return "they are ids scattered over their range"
        if self.kind == "blocks":
            clause = f"they come in blocks{steps}"
        elif first is None:
            clause = f"they run on from an unknown start{steps}"
        else:
            clause = f"they run {', '.join(str(first + at * step) for at in range(3))} and so on"
        clause += " but were seen in clumps" * (self.kind == "clumped")
        strays = listed(list(map(str, self.strays)), 3) if self.strays else ""
        return f"{clause} with {strays} set aside" if strays else clause

    @property
    def key(self) -> tuple[object, ...]:
        """What tells it from other readings of the same serials."""
        return self.kind, self.blocks, self.step, self.strays

    def __repr__(self) -> str:
        return (
            f"Numbering(first={self.first}, step={self.step}, blocks={len(self.blocks)}, "
            f"strays={len(self.strays)}, kind={self.kind!r})"
        )


def is_among(serials: SerialArray, chosen: Sequence[int]) -> Bools:
    """Mark the `serials` that are among `chosen`, which may be too long for their type."""
    top = int(serials.max(initial=0))
    return np.isin(serials, np.array([each for each in chosen if each <= top], serials.dtype))


def stated_numbering(register: Register) -> Numbering:
    """Read the serials as one series with the stated start and step, or 1 and 1."""
    step = register.step or 1
    serials = register.serials(step)
    first = first_on_step(1, int(serials[0]), step) if register.first is None else register.first
    start = None if first == "unknown" else first
    check_fit(serials, start, step)
    return one_block(register, serials, start, step)


def one_block(
    register: Register,
    serials: SerialArray,
    first: int | None,
    step: int,
    strays: tuple[int, ...] = (),
    draws: int | None = None,
) -> Numbering:
    """Read `serials` as one block: evenly sampled, or else worth as many as `draws` random ones."""
    lowest, highest, seen = int(serials[0]), int(serials[-1]), len(serials)
    start, ends = (lowest, 2) if first is None else (first, 1)
    covered = (highest - start) // step + 1
    masked: list[tuple[int, int]] = []
    if len(register.masked):
        covered, masked = _masked_places(register, start, step, strays)
    counts, redraws = ((draws,), 0) if draws else count_draws(register, step, strays, ends)
    likelihood = SerialLikelihood(counts, covered, redraws=redraws, open_ends=ends, masked=masked)
    likelihood.name = "late start" if first is None else "plain"
    block = Block(first, lowest, highest, seen, draws or seen)
    kind: Kind = "clumped" if draws else "even"
    return Numbering(register, (block,), step, strays, kind).having(likelihood)


def in_blocks(
    register: Register,
    serials: SerialArray,
    first: int | None,
    step: int,
    strays: tuple[int, ...],
    holes: int,
) -> Numbering:
    """Read `serials` as blocks, with `holes` in the widest gaps."""
    cuts = sorted((np.argsort(-np.diff(serials), kind="stable")[:holes] + 1).tolist())
    blocks = tuple(
        Block(None if at else first, int(part[0]), int(part[-1]), len(part), len(part))
        for at, part in enumerate(np.split(serials, cuts))
    )
    return Numbering(register, blocks, step, strays, "blocks")


def count_draws(
    register: Register, step: int, strays: Sequence[int], open_ends: int = 1
) -> tuple[tuple[int, ...], int]:
    """Count the draws less the strays: of each sample without replacement, and of all with it."""
    draws, redraws = [], 0
    hidden_strays = strays and register.masked.size
    lost = is_among(register.stand_ins(step), strays).tolist() if hidden_strays else []
    for sample in register.samples:
        # A summary's other serials could lie beyond any open end that it does not show.
        shown = len(sample.values)
        count = sample.seen if sample.complete or shown >= open_ends else shown
        if strays:
            stray, own = is_among(sample.values, strays), len(sample.masked)
            count -= int(np.sum(sample.counts[stray] if sample.replace else stray))
            count, lost = count - sum(lost[:own]), lost[own:]
        if sample.replace:
            redraws += count
        elif count:
            draws.append(count)
    return tuple(sorted(draws)), redraws


def _masked_places(
    register: Register, start: int, step: int, strays: Sequence[int]
) -> tuple[int, list[tuple[int, int]]]:
    """Return how many numbers are known to exist, and the masked ranges that reach beyond them."""
    ranges = register.masked[~is_among(register.stand_ins(step), strays)].tolist()
    places = [(max(-((start - a) // step), 0) + 1, (b - start) // step + 1) for a, b in ranges]
    exact = register.exact[~is_among(register.exact, strays)][-1:].tolist()
    covered = max([*((top - start) // step + 1 for top in exact), *(a for a, _ in places)])
    return covered, [(least, most) for least, most in places if most > covered]
