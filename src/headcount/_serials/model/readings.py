"""The likelihood of serials, averaged over the ways in which they could have been numbered."""

from __future__ import annotations

import math
import operator
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from headcount._distributions.counts import CountDistribution
from headcount._inference.average import Average
from headcount._inference.evidence import ClosedForm, Evidence
from headcount._serials.model import pretest
from headcount._serials.model.last import Exactly, PlainOrLast, odds_on_last
from headcount._serials.model.likelihood import (
    MixtureLikelihood,
    Numbered,
    RepeatLikelihood,
    SerialLikelihood,
)
from headcount._serials.model.mixture import Mixture
from headcount._serials.model.numbering import (
    Numbering,
    count_draws,
    in_blocks,
    one_block,
    stated_numbering,
)
from headcount._serials.model.priors import MODELS
from headcount._serials.model.register import Register, check_fit, first_on_step, pool
from headcount._serials.model.runs import log_even
from headcount._serials.model.sample import Draws, SerialArray
from headcount._serials.model.steps import HEAD, common_step, round_unit
from headcount._serials.model.weighing import CLUMPED, HOLED, LAST, UNEVEN, Weighed, weigh

_SHORT = 100
"""Up to this many gaps, Python's own arithmetic is quicker than calls to NumPy."""


def average_readings(samples: Sequence[Draws]) -> Numbered:
    """Return the likelihood of one or more samples from the same series."""
    register = pool(samples)
    if not (register.detect or register.gaps):
        return stated_numbering(register).likelihood
    if not register.complete:
        return _beside_summaries(register).likelihood
    main = (None if register.things else _textbook(register)) or _averaged(register)
    if isinstance(main, SerialLikelihood):
        others = [*_last_number(main, register), *_scattered(main, register)]
        return SerialAverage([(0.0, main), *others]) if others else main
    others, masked = [*_scattered(main, register)], len(register.masked) and not register.things
    if not (others or masked):
        return main
    return SerialAverage([*(_with_masks(main) if masked else main.models()), *others])


def _textbook(register: Register) -> Numbered | None:
    """Return the exact likelihood if the pretest passes. This is the quick way for one sample."""
    beliefs, step, first = register.beliefs, register.step or 1, register.first
    serials = register.serials(step)
    lowest, count = int(serials[0]), len(serials) - 1
    if first is None:
        first = first_on_step(int(beliefs.origin) if lowest else 0, lowest, step)
    start = None if first == "unknown" else first
    if register.gaps or not beliefs.pretest or (start or 0) > lowest:
        return None
    head = serials[:_SHORT].tolist()
    if step > 1 and any((each - (start or lowest)) % step for each in serials.tolist()):
        return None
    if count:
        if count < _SHORT:
            gaps = list(map(operator.sub, head[1:], head))
            span, widest, log_gaps = head[-1] - lowest, max(gaps), sum(map(math.log, gaps))
        else:
            lengths = np.diff(serials).astype(float)
            span, widest = float(lengths.sum()), float(lengths.max())
            log_gaps = float(np.log(lengths).sum())
        divisor = 1 if register.step else common_step(head[:HEAD])
        if pretest.doubt(
            float(count),
            span / step,
            widest / step,
            log_gaps - count * math.log(step),
            0.0 if start is None else (lowest - start) // step + 1.0,
            float(divisor),
            beliefs,
            late=register.first is None,
            unit=round_unit(head[len(head[:HEAD]) // 2], divisor),
        ):
            return None
    return one_block(register, serials, start, step).likelihood


def _averaged(register: Register) -> Numbered:
    """Weigh all readings, or say how the serials contradict what was stated."""
    first, step = register.first, register.step
    if not register.detect:
        stated = stated_numbering(register)
        first, step = "unknown" if stated.first is None else stated.first, stated.step
    serials = register.serials(step or 1)
    weighed = weigh(
        serials,
        [len(serials)],
        register.beliefs,
        first=first,
        step=step,
        gaps=register.gaps,
        strays=register.detect,
    )
    if not weighed.fits[0]:
        start = first if isinstance(first, int) else None
        check_fit(serials, start, step or 1)
        return one_block(register, serials, start, step or 1).likelihood
    return AllReadings(register, serials, weighed)


class AllReadings(MixtureLikelihood):
    """The likelihood under all readings. Each one is put into words only when it is asked for."""

    def __init__(self, register: Register, serials: SerialArray, weighed: Weighed) -> None:
        self._serials, self._weighed = serials, weighed
        self._readings = weighed.in_use() if register.things else weighed.issued()
        level = weighed.log_evidence[0] - math.lgamma(len(serials) + 1)
        super().__init__(register, self._readings, level, _repeats(register, len(serials)))
        self.individuals = min(len(serials), self.lower)

    @property
    def numbering(self) -> Numbering | None:  # type: ignore[override]
        """The most probable reading under the default prior."""
        return self._models[0][1].numbering

    def models(self) -> Sequence[tuple[float, Evidence]]:
        return self._models

    @cached_property
    def _models(self) -> list[tuple[float, MixtureLikelihood]]:
        """Each reading, after its share of its model's prior weight. The likeliest is first."""
        table, weights = self._readings.table, self._readings.weights
        alike = defaultdict(list)
        for at, key in enumerate(np.array([*table[:3], table.lead, table.wide]).T.round().tolist()):
            alike[tuple(map(int, key))].append(at)
        totals, models = np.bincount(table.model.astype(int), weights), []
        assert self.register
        priors = self.register.beliefs.weights or self.register.beliefs.priors.weights
        for key, places in sorted(alike.items(), key=lambda each: -weights[each[1]].sum()):
            subset, kind, model, lead, wide = key
            prior = priors[model] or np.finfo(float).tiny
            part = Mixture(
                np.zeros(len(places), int), weights[places], table.components.select(places)
            )
            level = self.level + math.log(totals[model] / prior)
            own = MixtureLikelihood(self.register, part, level, self.repeats)
            own.numbering = self._numbering(subset, kind, lead, wide, own)
            own.name, own.individuals = MODELS[model], min(own.numbering.seen, own.lower)
            models.append((math.log(prior * (weights[places].sum() / totals[model])), own))
        _name_rivals([each for _, each in models])
        return models

    def _numbering(self, subset: int, kind: int, lead: int, wide: int, own: Numbered) -> Numbering:
        kept, register = self._weighed.subsets, self.register
        assert register
        _, step, serials, _ = self._weighed.lattices[int(kept.lattice[subset])]
        serials = serials[int(kept.below[subset]) :][: int(kept.gaps[subset]) + 1]
        strays = tuple(np.setdiff1d(self._serials, serials, assume_unique=True).tolist())
        lowest = int(serials[0])
        first = lowest - (lead - 1) * step if lead else None
        if lead > 1 and lead == kept.lead[subset]:  # Floats may have rounded the place.
            origin = register.first if isinstance(register.first, int) else register.beliefs.origin
            first = first_on_step(int(origin), lowest, step)
        if kind == HOLED:
            return in_blocks(register, serials, first, step, strays, wide).having(own)
        draws = wide + 1 if kind in (UNEVEN, CLUMPED) else None
        run = one_block(register, serials, first, step, strays, draws)
        return _ending(run) if kind == LAST else run


class SerialAverage(Average, Numbered):
    """The likelihood of serials under a list of readings, of which the first is the likeliest."""

    def __init__(self, models: Sequence[tuple[float, Any]]) -> None:
        super().__init__(models)
        _name_rivals([model for _, model in models])
        best = models[0][1]
        self.numbering, self.register, self.unit = best.numbering, best.register, best.unit
        self.individuals = min(best.individuals, self.lower)

    def closed_form(self, prior: CountDistribution) -> ClosedForm | None:
        (_, plain), *others = self.models()
        if isinstance(plain, SerialLikelihood) and [type(each) for _, each in others] == [Exactly]:
            return PlainOrLast(plain, math.exp(others[0][0])).closed_form(prior)
        return None


def _name_rivals(models: Sequence[Any]) -> None:
    for position, model in enumerate(models if models[1:] else ()):
        model.numbering.rival = models[0 if position else 1].numbering


def _repeats(register: Register, seen: int) -> RepeatLikelihood | None:
    draws, redraws = count_draws(register, 1, ())
    return None if draws == (seen,) and not redraws else RepeatLikelihood(seen, draws, redraws)


def _ending(run: Numbering) -> Numbering:
    """Return the reading in which a run ends at its highest serial."""
    last = Numbering(run.register, run.blocks, run.step, run.strays, "last")
    return last.having(Exactly(run.likelihood.lower))


def _last_number(run: SerialLikelihood, register: Register) -> Iterator[tuple[float, Evidence]]:
    """Yield the reading in which the textbook's run ends at its highest serial."""
    odds = odds_on_last(sum(run.draws) + run.redraws)
    if odds and register.beliefs.last and run.numbering and not run.masked:
        last = _ending(run.numbering).likelihood
        last.name, last.level = run.name, PlainOrLast(run, 1.0).models()[1][0]
        yield math.log(odds), last


def _with_masks(main: Numbered) -> Iterator[tuple[float, Evidence]]:
    """Give each even run its exact likelihood, which knows the ranges of masked serials.

    The two are scaled to agree beyond those ranges.
    """
    for log_weight, model in main.models():
        run = model.numbering if isinstance(model, Numbered) else None
        if run and run.kind == "even":
            exact = run.likelihood
            far = np.array([2.0 * max([model.lower, *exact.landmarks()])])
            shift = (model.log_likelihood(far) - exact.log_likelihood(far)).item()
            vars(exact).update(name=model.name, log_level=exact.log_level + shift)
        yield log_weight, run.likelihood if run and run.kind == "even" else model


def _scattered(main: Numbered, register: Register) -> Iterator[tuple[float, Evidence]]:
    """Yield the reading in which only the repeats count, if they are too many for the others."""
    if not (register.detect and any(each.replace for each in register.samples) and main.numbering):
        return
    best, priors = main.numbering, register.beliefs.priors
    seen, block = best.seen, best.blocks[0]._replace(highest=best.blocks[-1].highest)
    draws, redraws = count_draws(register, best.step, best.strays)
    repeats, extent = redraws - seen, block.covered(best.step)
    if repeats <= (expected := redraws**2 / (2 * extent + redraws)):
        return
    # The pretest uses Chernoff's bound on the chance of so many repeats.
    surprise = expected - repeats + repeats * math.log(repeats / expected)
    if (share := min((surprise + math.log(priors.level / redraws)) / priors.ramp, 1)) > 0:
        own, ids = RepeatLikelihood(seen, draws, redraws), block._replace(first=None, seen=seen)
        Numbering(register, (ids,), best.step, best.strays, "scattered").having(own)
        # The ids themselves are as probable as under the other readings.
        level = main.level or log_even(seen, float(extent)) - math.lgamma(seen + 1)
        own.name, own.upper = "scattered", extent
        own.level = level - math.log(math.log1p(extent / seen))
        yield math.log(share * priors.scattered), own


def _beside_summaries(register: Register) -> Numbering:
    """Give summaries the likeliest numbering of the listed serials, if theirs can share it.

    A summary shows only its highest serial, and several of those would pass for a clump.
    """
    if listed := [each for each in register.samples if each.complete]:
        best = average_readings(listed).numbering
        assert best
        every = register.serials(best.step)
        if not (best.strays or (best.first or 0) > every[0] or (np.diff(every) % best.step).any()):
            return one_block(register, every, best.first, best.step)
    return stated_numbering(register)


def single_block(factor: Evidence) -> Numbering | None:
    """Return the most probable reading with an exact likelihood, unless blocks are likelier."""
    numberings = [
        each for _, model in factor.models() if (each := getattr(model, "numbering", None))
    ]
    exact = (each for each in numberings if isinstance(each.likelihood, SerialLikelihood))
    return next(exact, None) if len(numberings[0].blocks) == 1 else None
