"""The studies that can be planned, and the posteriors that they may end in."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar

import numpy as np

from headcount._core.arrays import Bools, Floats
from headcount._core.errors import InputError
from headcount._core.spelling import option
from headcount._core.wording import counted, number
from headcount._distributions.base import Distribution
from headcount._inference.evidence import Evidence
from headcount._inference.posterior import Posterior, Prior, combine
from headcount._numerics.search import first_true
from headcount._probes.model import Probes
from headcount._recapture.api.recaptures import Recaptures
from headcount._recapture.model.two_samples import overlap_scenarios
from headcount._repeats.api.repeats import Repeats
from headcount._repeats.model.abundance import CLASSES
from headcount._serials.model.likelihood import Numbered, SerialLikelihood
from headcount._serials.model.numbering import Numbering
from headcount._serials.model.posterior import SerialPosterior

VAST = 10**24
"""Stands for an unknown count. Relative widths approach their limit from below as it grows."""
_FAR_TAIL = 50
"""A binomial count never exceeds twice its mean by so many."""
_MOST_TIMES = 1000
"""No plan for repeats extrapolates further than this multiple of the sample."""
_MOST_RUNS = 49
_SCENARIOS = (np.arange(200) + 0.5) / 200


def _successes(trials: int, rates: Floats, levels: Floats) -> set[int]:
    """Return quantiles of a binomial count whose rate is equally likely any of `rates`.

    P(X <= k) is close to Phi(2 sqrt((k + 1) q) - 2 sqrt((n - k) p)), which is Freeman and Tukey's
    approximation. Unlike the incomplete beta function, it can be computed for any n.
    """
    from scipy.special import ndtr

    size, p = float(trials), np.minimum(rates, 1)[:, None]
    beyond_reach = min(size, np.ceil(2 * size * p.max()) + _FAR_TAIL)

    def reaches(level: float, count: Floats) -> Bools:
        score = 2 * (np.sqrt((count + 1) * (1 - p)) - np.sqrt((size - count) * p))
        reached: Bools = ndtr(score).mean(axis=0) >= level
        return reached

    found = (first_true(partial(reaches, level), 0, beyond_reach, whole=True) for level in levels)
    return {min(int(count), trials) for count in found}


@dataclass(frozen=True, kw_only=True)
class Study(ABC):
    """A way to gather more evidence.

    Attributes
    ----------
    now
        What is known so far, or None.
    belief
        What the count is taken to be in predicting the outcome, or None if there is no telling.
    """

    prior: Prior
    now: Posterior | None
    belief: Distribution | None

    unit: ClassVar[str]
    resolution: int = 10_000
    """A size beyond this is found to one part in so many."""

    @property
    def remedy(self) -> str:
        """What to do if no size is enough."""
        return "Ask for a wider interval."

    @abstractmethod
    def outcomes(self, size: int, levels: Floats) -> Iterator[Posterior | None]:
        """Yield the posteriors at these quantiles of the outcome; None for one that is improper."""

    @abstractmethod
    def instruction(self, size: int) -> str:
        """Say what to do, as the start of a sentence."""

    @property
    @abstractmethod
    def assumption(self) -> str:
        """What the plan takes for granted, as a sentence."""

    @cached_property
    def largest(self) -> int:
        """The greatest size that can be asked for: nobody can find more than there are."""
        return int(self.belief.median()) if self.belief else int(VAST**0.5)

    @property
    def _known(self) -> tuple[Evidence, ...]:
        return self.now.factors if self.now else ()

    def _posterior(self, *factors: Evidence) -> Posterior | None:
        try:
            return combine(self.prior, factors)
        except InputError:
            return None

    @cached_property
    def _counts(self) -> Floats:
        """Equally likely values of the count."""
        return np.asarray(self.belief.ppf(_SCENARIOS) if self.belief else [VAST], dtype=float)


def _as_one_block(numbering: Numbering) -> SerialLikelihood:
    """Return the likelihood of a reading, or one with as many open ends and gaps as its blocks."""
    if isinstance(numbering.likelihood, SerialLikelihood):
        return numbering.likelihood
    ends = sum(block.open_ends for block in numbering.blocks)
    return SerialLikelihood((numbering.seen + len(numbering.blocks) - 1,), 1, open_ends=ends)


@dataclass(frozen=True, kw_only=True)
class SerialStudy(Study):
    """One more sample of serials, read with the same numbering as those so far."""

    open_ends: int

    unit = "serial"
    assumption = "The serials will be a random sample of the numbers issued."

    def outcomes(self, size: int, levels: Floats) -> Iterator[Posterior | None]:
        old, others = SerialLikelihood((), 1, open_ends=self.open_ends), self._known
        if isinstance(self.now, SerialPosterior) and self.now.numbering:
            old = _as_one_block(self.now.numbering)
            others = tuple(each for each in others if not isinstance(each, Numbered))
        for count in set(map(int, self.belief.ppf(levels))) if self.belief else {VAST}:
            # On average, each open end keeps one of the size + 1 gaps between the serials.
            slack = old.open_ends * max(count - size, 0) // (size + 1)
            covered = max(old.covered, count - slack, size)
            new = SerialLikelihood(
                (*old.draws, size),
                covered,
                redraws=old.redraws,
                open_ends=old.open_ends,
            )
            yield self._posterior(new, *others)

    def instruction(self, size: int) -> str:
        return f"Collect {counted(size, 'more serial' if self._known else 'serial')}"


@dataclass(frozen=True, kw_only=True)
class CatchStudy(Study):
    """One catch among individuals of which `marked` bear marks, or else two of equal size."""

    marked: int | None
    equal_catchability: bool

    unit = "individual"

    @property
    def remedy(self) -> str:
        more = "Mark more" if self.belief else f"Guess at the count with {option('about')}"
        usual = f"{more}, or ask for a wider interval"
        if self.equal_catchability:
            return f"{usual}."
        return (
            f"Two samples cannot rule out that some are easier to catch. {usual}; or, if all will "
            f"have the same chance, use {option('equal_catchability', True)}."
        )

    def outcomes(self, size: int, levels: Floats) -> Iterator[Posterior | None]:
        marked = self.marked or size
        fewer, more = sorted([marked, size])
        rates = more / np.maximum(self._counts, 1)
        if not self.equal_catchability:
            counts = np.resize(np.maximum(self._counts, more), _SCENARIOS.size)
            rates = overlap_scenarios(fewer / counts, more / counts)
        # The binomial varies more than the hypergeometric, so the plan errs on the safe side.
        for recaptured in _successes(fewer, rates, levels):
            yield self._posterior(*self._known, self._samples(marked, size, recaptured))

    def _samples(self, marked: int, caught: int, recaptured: int) -> Recaptures:
        equal = self.equal_catchability
        return Recaptures.from_counts(marked, caught, recaptured, equal_catchability=equal)

    def instruction(self, size: int) -> str:
        if self.marked:
            return f"With {number(self.marked)} marked, catch {counted(size, self.unit)}"
        return f"Mark {counted(size, self.unit)}, then catch {number(size)}"

    @property
    def assumption(self) -> str:
        if not self.equal_catchability:
            return "Some individuals may be easier to catch, about as in real pairs of lists."
        return "The last catch will give every individual, marked or not, the same chance."


@dataclass(frozen=True, kw_only=True)
class RecaptureQuota(CatchStudy):
    """Catching until enough marked individuals turn up, which needs no guess at the count."""

    unit = "recapture"

    @property
    def largest(self) -> int:
        return self.marked or super().largest

    def outcomes(self, size: int, levels: Floats) -> Iterator[Posterior | None]:
        yield self._posterior(self._samples(self.marked or VAST, VAST, size))

    def instruction(self, size: int) -> str:
        return f"Keep catching until you have {counted(size, self.unit)}"


@dataclass(frozen=True, kw_only=True)
class ProbeStudy(Study):
    """More random tries in a space of ids."""

    space: int

    unit = "probe"
    remedy = "Try every id once, which gives the exact count, or ask for a wider interval."

    @property
    def largest(self) -> int:
        return self.space

    def outcomes(self, size: int, levels: Floats) -> Iterator[Posterior | None]:
        for hits in _successes(size, self._counts / self.space, levels):
            probes = Probes(hits, size, self.space)
            yield self._posterior(*self._known, probes) if hits or self.now else None

    def instruction(self, size: int) -> str:
        return f"Try {counted(size, 'more id' if self._known else 'id')} at random"

    @property
    def assumption(self) -> str:
        return f"Each of the {number(self.space)} possible ids will be equally likely to be tried."


@dataclass(frozen=True, kw_only=True)
class HitQuota(Study):
    """Probing until there are enough hits, which needs no guess at the count."""

    unit = "hit"
    assumption = "Every possible id will be equally likely to be tried."

    def outcomes(self, size: int, levels: Floats) -> Iterator[Posterior | None]:
        yield self._posterior(Probes(size, VAST, VAST**2))

    def instruction(self, size: int) -> str:
        return f"Keep trying random ids until you have {counted(size, self.unit)}"


@dataclass(frozen=True, kw_only=True)
class RepeatStudy(Study):
    """More items in a sample of repeats. Its outcomes have many dimensions, so they are drawn."""

    repeats: Repeats

    unit = "item"
    assumption = "Further items will be drawn as those so far were."
    resolution: int = 50

    @property
    def largest(self) -> int:
        return round(self.repeats.draws * (min(self.repeats.fit.greatest_times, _MOST_TIMES) - 1))

    def outcomes(self, size: int, levels: Floats) -> Iterator[Posterior | None]:
        others = [each for each in self._known if each is not self.repeats]
        # The widest of k outcomes is exceeded once in k + 1. Every size meets the same luck.
        runs = min(round(levels[-1] / levels[0]), _MOST_RUNS)
        scores = np.random.default_rng(0).standard_normal((runs, CLASSES.size))
        for level, luck in zip((np.arange(runs) + 0.5) / runs, scores, strict=True):
            fit = self.repeats.fit.enlarged(1 + size / self.repeats.draws, level, luck)
            yield self._posterior(fit.likelihood, *others)

    def instruction(self, size: int) -> str:
        return f"Sample {counted(size, 'more item')}"
