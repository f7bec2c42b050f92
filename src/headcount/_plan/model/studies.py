"""The studies that can be planned, and the evidence that they may end in."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Bools, Floats
from headcount._core.errors import InputError
from headcount._core.spelling import option
from headcount._core.wording import number
from headcount._distributions.base import Distribution
from headcount._inference.evidence import Evidence
from headcount._inference.posterior import Posterior, Prior
from headcount._numerics.search import first_true
from headcount._probes.model import Probes
from headcount._recapture.api.recaptures import Recaptures
from headcount._recapture.model.two_samples import overlap_scenarios
from headcount._repeats.api import Repeats
from headcount._repeats.model.abundance import CLASSES
from headcount._serials.model.likelihood import Numbered, SerialLikelihood
from headcount._serials.model.posterior import SerialPosterior

VAST = 10**24
"""Stands for an unknown count. Relative widths approach their limit from below as it grows."""
_FAR_TAIL = 50
"""A binomial count never exceeds twice its mean by so many."""
_MOST_TIMES = 1000
"""No plan for repeats extrapolates further than this multiple of the sample."""
_MOST_RUNS = 49
_SCENARIOS = (np.arange(200) + 0.5) / 200
_WIDER = "ask for a wider interval"

Outcomes = Iterator[Sequence[Evidence]]


@dataclass(frozen=True)
class Knowledge:
    """The prior, the posterior so far, and the belief about the count that predicts an outcome."""

    prior: Prior
    now: Posterior | None = None
    belief: Distribution | None = None

    @property
    def factors(self) -> tuple[Evidence, ...]:
        return self.now.factors if self.now else ()

    @cached_property
    def counts(self) -> Floats:
        """Equally likely values of the count."""
        return np.asarray(self.belief.ppf(_SCENARIOS) if self.belief else [VAST], dtype=float)

    @property
    def findable(self) -> int:
        """How many can be asked for: nobody can find more than there are."""
        return int(self.belief.median()) if self.belief else int(VAST**0.5)


class Study(NamedTuple):
    """A way to gather more evidence, up to the `largest` size."""

    outcomes: Callable[[int, Floats], Outcomes]
    """Given a size and levels, yields all of the evidence at those quantiles of the outcome."""
    largest: int
    unit: str
    instruction: str
    """The start of a sentence, with places for the {size} and a plural's {s}."""
    assumption: str
    remedy: str = f"{_WIDER.capitalize()}."
    resolution: int = 10_000
    """A size beyond this is found to one part in so many."""


def serials(known: Knowledge, unknown_first: bool) -> Study:
    """Plan one more sample of serials, read with the same numbering as those so far."""
    old, others = SerialLikelihood((), 1, open_ends=1 + unknown_first), known.factors
    if isinstance(known.now, SerialPosterior) and (numbering := known.now.numbering):
        others = tuple(each for each in others if not isinstance(each, Numbered))
        if isinstance(numbering.likelihood, SerialLikelihood):
            old = numbering.likelihood
        else:  # One block with as many open ends and gaps stands for several.
            ends = sum(block.open_ends for block in numbering.blocks)
            old = SerialLikelihood((numbering.seen + len(numbering.blocks) - 1,), 1, open_ends=ends)

    instruction = "Collect {size} more serial{s}" if known.factors else "Collect {size} serial{s}"
    assumption = "The serials will be a random sample of the numbers issued."
    outcomes = partial(_more_serials, known, old, others)
    return Study(outcomes, known.findable, "serial", instruction, assumption)


def _more_serials(
    known: Knowledge, old: SerialLikelihood, others: Sequence[Evidence], size: int, levels: Floats
) -> Outcomes:
    for count in set(map(int, known.belief.ppf(levels))) if known.belief else {VAST}:
        # On average, each open end keeps one of the size + 1 gaps between the serials.
        slack = old.open_ends * max(count - size, 0) // (size + 1)
        draws, covered = (*old.draws, size), max(old.covered, count - slack, size)
        new = SerialLikelihood(draws, covered, redraws=old.redraws, open_ends=old.open_ends)
        yield new, *others


def recaptures(known: Knowledge, marked: int | None, equal: bool) -> Study:
    """Plan one catch among the `marked`, two of equal size or, without a belief, a quota."""
    assumption = "The last catch will give every individual, marked or not, the same chance."
    remedy = "Mark more" if known.belief else f"Guess at the count with {option('about')}"
    if equal:
        remedy = f"{remedy}, or {_WIDER}."
    else:
        assumption = "Some individuals may be easier to catch, about as in real pairs of lists."
        remedy = (
            f"Two samples cannot rule out that some are easier to catch. {remedy}, or {_WIDER}; "
            f"or, if all will have the same chance, use {option('equal_catchability', True)}."
        )
    catch = partial(_catch, known, marked, equal)
    if not known.belief:
        instruction = "Keep catching until you have {size} recapture{s}"
        return Study(catch, marked or known.findable, "recapture", instruction, assumption, remedy)
    instruction = "Mark {size} individual{s}, then catch {size}"
    if marked:
        _check_at_most(marked, "marked", known.belief.support()[1], "the count")
        instruction = f"With {number(marked)} marked, catch {{size}} individual{{s}}"
    return Study(catch, known.findable, "individual", instruction, assumption, remedy)


def _catch(
    known: Knowledge, marked: int | None, equal: bool, size: int, levels: Floats
) -> Outcomes:
    samples = partial(Recaptures.from_counts, equal_catchability=equal)
    if not known.belief:
        yield [samples(marked or VAST, VAST, size)]
        return
    fewer, more = sorted([marked or size, size])
    counts = np.maximum(known.counts, more)
    rates = more / counts if equal else overlap_scenarios(fewer / counts, more / counts)
    # The binomial varies more than the hypergeometric, so the plan errs on the safe side.
    for recaptured in _successes(fewer, rates, levels):
        yield *known.factors, samples(marked or size, size, recaptured)


def probes(known: Knowledge, space: int | None) -> Study:
    """Plan more random tries in a space of ids or, without a belief, a quota of hits."""
    if not known.belief:
        instruction = "Keep trying random ids until you have {size} hit{s}"
        assumption = "Every possible id will be equally likely to be tried."
        return Study(_hits, known.findable, "hit", instruction, assumption)
    if space is None:
        raise InputError(f"The number of possible ids is missing. Give it as {option('space')}.")
    _check_at_most(known.belief.median(), "The count", space, "the space")

    instruction = f"Try {{size}} {'more id' if known.factors else 'id'}{{s}} at random"
    assumption = f"Each of the {number(space)} possible ids will be equally likely to be tried."
    remedy = f"Try every id once, which gives the exact count, or {_WIDER}."
    return Study(partial(_tries, known, space), space, "probe", instruction, assumption, remedy)


def _hits(size: int, levels: Floats) -> Outcomes:
    yield [Probes(size, VAST, VAST**2)]


def _tries(known: Knowledge, space: int, size: int, levels: Floats) -> Outcomes:
    for hits in _successes(size, known.counts / space, levels):
        yield (*known.factors, Probes(hits, size, space)) if hits or known.now else ()


def repeats(known: Knowledge, sample: Repeats, resolution: int = 50) -> Study:
    """Plan more items in a sample of repeats. Outcomes have many dimensions, so they are drawn."""
    largest = round(sample.draws * (min(sample.fit.greatest_times, _MOST_TIMES) - 1))
    instruction = "Sample {size} more item{s}"
    assumption = "Further items will be drawn as those so far were."
    outcomes = partial(_more_items, known, sample)
    return Study(outcomes, largest, "item", instruction, assumption, resolution=resolution)


def _more_items(known: Knowledge, sample: Repeats, size: int, levels: Floats) -> Outcomes:
    # The widest of k outcomes is exceeded once in k + 1. Every size meets the same luck.
    runs = min(round(levels[-1] / levels[0]), _MOST_RUNS)
    scores = np.random.default_rng(0).standard_normal((runs, CLASSES.size))
    for level, luck in zip((np.arange(runs) + 0.5) / runs, scores, strict=True):
        fit = sample.fit.enlarged(1 + size / sample.draws, level, luck)
        yield fit.likelihood, *(each for each in known.factors if each is not sample)


def _check_at_most(value: float, name: str, limit: float, limit_name: str) -> None:
    if value > limit:
        raise InputError(f"{name} is {value:,}, more than {limit_name} of {limit:,}. Check both.")


def _successes(trials: int, rates: Floats, levels: Floats) -> set[int]:
    """Return quantiles of a binomial count whose rate is equally likely any of `rates`.

    P(X <= k) is close to Phi(2 sqrt((k + 1) q) - 2 sqrt((n - k) p)), which is Freeman and Tukey's
    approximation. Unlike the incomplete beta function, it can be computed for any n.
    """
    from scipy.special import ndtr

    size, p = float(trials), np.minimum(rates, 1)[:, None, None]
    beyond_reach = min(size, np.ceil(2 * size * p.max()) + _FAR_TAIL)

    def reaches(count: Floats) -> Bools:
        score = 2 * (np.sqrt((count + 1) * (1 - p)) - np.sqrt((size - count) * p))
        return np.asarray(ndtr(score).mean(axis=0) >= levels)

    found = first_true(reaches, np.zeros(levels.size), beyond_reach, whole=True)
    return {min(int(count), trials) for count in found}
