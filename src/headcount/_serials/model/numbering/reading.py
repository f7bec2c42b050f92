"""The numbering that samples share: what was stated, what was found, and the other readings."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from headcount._core.errors import InputError
from headcount._core.wording import listed
from headcount._serials.model.likelihood import SerialLikelihood
from headcount._serials.model.numbering.criteria import DECISIVE, EAGER, RELUCTANT, Criteria
from headcount._serials.model.numbering.detect import detect_layout, looks_as_stated
from headcount._serials.model.numbering.layout import Block, First, Layout, SerialArray
from headcount._serials.model.numbering.likelihood import likelihood_of
from headcount._serials.model.numbering.randomness import Randomness, check_randomness
from headcount._serials.model.numbering.stated import stated_layout
from headcount._serials.model.sample import Draws

Stated = TypeVar("Stated")


@dataclass(frozen=True, eq=False, repr=False)
class Numbering:
    """How the serials of an estimate were read. It is ``posterior.numbering``.

    Examples
    --------
    >>> from headcount import estimate
    >>> numbering = estimate([100234, 100412, 100871, 100655, 100090, 1008120]).numbering
    >>> numbering.first, numbering.step, numbering.strays
    (100001, 1, (1008120,))
    """

    samples: Sequence[Draws]
    serials: SerialArray
    """The distinct serials of all samples in order, strays included."""
    layout: Layout
    likelihood: SerialLikelihood

    def __post_init__(self) -> None:
        self.likelihood.numbering = self
        if all(sample.complete for sample in self.samples):
            self.likelihood.individuals = min(self.layout.seen, self.likelihood.lower)

    @property
    def first(self) -> int | None:
        """The first number, or None if it is unknown."""
        return self.layout.blocks[0].first

    @property
    def step(self) -> int:
        """The difference between one issued number and the next."""
        return self.layout.step

    @property
    def blocks(self) -> tuple[Block, ...]:
        """The separate stretches of issued numbers, in order. Most series have one."""
        return self.layout.blocks

    @property
    def strays(self) -> tuple[int, ...]:
        """The serials that were set aside, because they lie far from the rest or off the step."""
        return self.layout.strays

    @cached_property
    def randomness(self) -> Randomness:
        """Whether the serials are spread like a random sample."""
        if not all(sample.complete for sample in self.samples):
            return Randomness("too few", 0.0, 1.0)
        return check_randomness(self.serials, self.layout)

    @cached_property
    def textbook(self) -> Numbering | None:
        """The reading that ``detect=False`` gives, if it differs and the serials allow it."""
        return self._other(None)

    @cached_property
    def rival(self) -> Numbering | None:
        """Another reading that stays plausible, if there is one. It may be the textbook's."""
        if not _may_detect(self.samples):
            return None
        if self.layout.draws == 1 < self.layout.seen:  # The one run could be a whole series.
            block = self.blocks[0]._replace(first=None, draws=self.layout.seen)
            layout = self.layout._replace(blocks=(block,))
            return Numbering(
                self.samples, self.serials, layout, likelihood_of(self.samples, layout)
            )
        return self._other(RELUCTANT) or self._other(EAGER)

    def _other(self, criteria: Criteria | None) -> Numbering | None:
        try:
            other = _read(self.samples, criteria)
        except InputError:
            return None
        return None if other.layout == self.layout else other

    def __repr__(self) -> str:
        return (
            f"Numbering(first={self.first}, step={self.step}, blocks={len(self.blocks)}, "
            f"strays={len(self.strays)})"
        )


def read_numbering(samples: Sequence[Draws]) -> Numbering:
    """Return the numbering of one or more samples from the same series, in whatever order."""
    return _read(samples, DECISIVE if _may_detect(samples) else None)


def _read(samples: Sequence[Draws], criteria: Criteria | None) -> Numbering:
    first: First | None
    if len(samples) == 1:
        serials, first, step = samples[0].values, samples[0].first, samples[0].step
    else:
        _agreed({sample.label or None for sample in samples}, "series")
        serials = _pool(samples)
        first = _agreed({sample.first for sample in samples}, "first numbers")
        step = _agreed({sample.step for sample in samples}, "steps")
        if criteria and _only_summaries_depart(samples, first, step, criteria):
            criteria = None
    if criteria:
        layout = detect_layout(serials, first, step, criteria)
    else:
        layout = stated_layout(serials, first, step)
    return Numbering(samples, serials, layout, likelihood_of(samples, layout))


def _may_detect(samples: Sequence[Draws]) -> bool:
    """Tell whether there are serials to look at, and none of their samples forbids it."""
    wishes = [sample.detect for sample in samples if sample.complete]
    return bool(wishes) and all(wishes)


def _pool(samples: Sequence[Draws]) -> SerialArray:
    return np.unique(np.concatenate([sample.values for sample in samples]))


def _agreed(stated: set[Stated | None], what: str) -> Stated | None:
    """Return the one value that any of the samples state."""
    stated.discard(None)
    if len(stated) > 1:
        raise InputError(
            f"The samples have different {what}, {listed(sorted(map(str, stated)))}, but the "
            "samples of one estimate share a numbering. Estimate each series separately."
        )
    return next(iter(stated), None)


def _only_summaries_depart(
    samples: Sequence[Draws], first: First | None, step: int | None, criteria: Criteria
) -> bool:
    """Tell whether there are summaries, beside serials that look as stated.

    A summary shows only its highest serial, and several of those would pass for a clump.
    """
    complete = [sample for sample in samples if sample.complete]
    if len(complete) == len(samples):
        return False
    serials = _pool(complete)
    return serials[0] > 0 and looks_as_stated(serials, first, step, criteria)
