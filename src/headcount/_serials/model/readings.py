"""The likelihood of serials, averaged over the ways in which they could have been numbered."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from headcount._distributions.counts import CountDistribution
from headcount._inference.average import Average
from headcount._inference.evidence import ClosedForm, Evidence
from headcount._serials.model.blocks import RepeatLikelihood
from headcount._serials.model.candidates import Candidate, candidates, expected_first, lead_of
from headcount._serials.model.doubt import doubt, log_ramp
from headcount._serials.model.last import Exactly, PlainOrLast, odds_on_last
from headcount._serials.model.likelihood import SerialLikelihood
from headcount._serials.model.numbering import Numbering, count_draws, one_block, stated_numbering
from headcount._serials.model.register import Register, check_fit, pool
from headcount._serials.model.sample import Chances, Draws, First, SerialArray
from headcount._serials.model.spacing import log_even
from headcount._serials.model.step import (
    OFF_STEP_SHARE,
    PROPOSERS,
    STEP_DOUBT,
    propose_steps,
    step_odds,
)

_LEAST_SHARE, _MOST_READINGS = 0.004, 7
"""Readings beyond these are dropped. They could move no quantile that an interval uses by much."""
_REPEAT_LEVEL, _SCATTER_ODDS = 0.01, 0.01
"""The p-value of the repeats at which doubt begins, and the prior odds on scattered ids."""
_USUAL = Chances()


class Weighted(NamedTuple):
    """A reading with its log posterior weight, from the distinct serials under the prior 1/N."""

    log_weight: float
    numbering: Numbering


class SerialAverage(Average):
    """The likelihood of serials under several readings. Its `numbering` is the most probable."""

    noun = "the serials"

    def __init__(self, models: Sequence[tuple[float, Evidence]]) -> None:
        super().__init__(models)
        self.numbering = models[0][1].numbering
        if models[0][1].individuals is not None:
            self.individuals = min(models[0][1].individuals, self.lower)
        for position, (_, model) in enumerate(models):
            assert model.numbering is not None
            model.name = model.numbering.describe()
            model.numbering.rival = models[0 if position else 1][1].numbering

    def closed_form(self, prior: CountDistribution) -> ClosedForm | None:
        (_, plain), (_, last), *others = self.models()
        if others or not (isinstance(plain, SerialLikelihood) and isinstance(last, Exactly)):
            return None
        return PlainOrLast(plain, _odds_on_last(plain.numbering)).closed_form(prior)


def average_readings(samples: Sequence[Draws]) -> Evidence:
    """Return the likelihood of one or more samples from the same series."""
    register = pool(samples)
    if not register.detect:
        stated = stated_numbering(register)
        if not register.gaps:
            return stated.likelihood
        first: First = "unknown" if stated.first is None else stated.first
        register = register._replace(first=first, step=stated.step)
    readings = _weigh(register)
    only = readings[0].numbering
    redrawn = any(sample.replace for sample in samples)
    if len(readings) == 1 and not (redrawn or _odds_on_last(only)):
        return only.likelihood
    models = [(_log_model_weight(each), each.numbering.likelihood) for each in readings]
    models += [*_last_number(readings), *_scattered(readings)]
    return SerialAverage(models) if len(models) > 1 else only.likelihood


def _weigh(register: Register) -> list[Weighted]:
    """Return the readings that matter, the most probable first."""
    # A summary shows only its highest serial, and several of those would pass for a clump.
    listed = register
    if not register.complete:
        samples = [each for each in register.samples if each.complete]
        if not samples:
            return [Weighted(0.0, stated_numbering(register))]
        listed = register._replace(exact=pool(samples).exact)
    step = register.step or (register.chances and register.chances.step)
    steps = {step: 0.0} if step else _steps(listed.exact)
    found: list[Candidate] = []
    for step, log_prior in steps.items():
        found += _on_step(register, listed, step, log_prior)
    if len(found) == 1:
        return [Weighted(0.0, found[0].build())]
    found.sort(key=lambda each: -each.log_weight)
    total = np.logaddexp.reduce([each.log_weight for each in found])
    merged: dict[object, Weighted] = {}
    for log_weight, build, _ in found:
        if log_weight - total < math.log(_LEAST_SHARE) or len(merged) == _MOST_READINGS:
            break
        numbering = build()
        earlier = merged.get(numbering.key, Weighted(-math.inf, numbering))
        merged[numbering.key] = Weighted(np.logaddexp(earlier[0], log_weight - total), earlier[1])
    return sorted(merged.values(), key=lambda each: -each.log_weight)


def _steps(serials: SerialArray) -> dict[int, float]:
    """Return the log probability of each step that matters."""
    head = serials[: PROPOSERS + 1].tolist()
    if len(head) < 4 or not propose_steps(list(map(operator.sub, head[1:], head))):
        return {1: 0.0}
    odds = step_odds(np.diff(serials), head[0])
    ramp = log_ramp(math.exp(min(max(odds.values(), default=-math.inf), 1.0)) / STEP_DOUBT)
    logs = {1: 0.0} | {step: log + ramp for step, log in odds.items()}
    total = np.logaddexp.reduce(list(logs.values()))
    return {step: log - total for step, log in logs.items() if log - total > math.log(_LEAST_SHARE)}


def _on_step(register: Register, listed: Register, step: int, log_prior: float) -> list[Candidate]:
    """Return the readings with this `step`, whose weights add up to `log_prior`."""
    serials, off_step = _keep_to_step(listed, step)
    lowest = int(serials[0])
    first = expected_first(register, lowest, step)
    if register.first is not None:
        check_fit(serials, first, 1)
    lead, ramp, chances = lead_of(first, lowest, step), 0.0, register.chances or _USUAL
    if len(serials) == 1:
        ramp = -math.inf
    elif not register.gaps and (chances.late <= _USUAL.late or register.first is not None):
        late, wide, uneven = doubt(serials, step, lead)
        late *= chances.late / _USUAL.late * (register.first is None)
        if (lead or first is None) and (step == 1 or not (np.diff(serials) % step).any()):
            ramp = log_ramp(
                max(late, wide * chances.wide, uneven * chances.uneven), len(serials) - 1
            )

    def plain() -> Numbering:
        kept = serials if listed is register else register.serials(step)
        if listed is not register or register.first is not None:
            check_fit(kept, first, step)
        return one_block(register, kept, first if lead else None, step, off_step)

    if ramp == -math.inf:
        return [Candidate(log_prior, plain)]
    if listed is not register:
        return _beside_summaries(register, serials, step, log_prior) or [
            Candidate(log_prior, plain)
        ]
    found = [*candidates(register, serials, step, off_step)]
    logs = np.array([each.log_weight for each in found])
    logs += ramp - np.logaddexp.reduce(logs)
    if ramp < 0:  # The plain reading keeps the probability that the others do not yet get.
        is_plain = [each.is_plain for each in found]
        logs[is_plain] = np.logaddexp(logs[is_plain], math.log(-math.expm1(ramp)))
    logs += log_prior - np.logaddexp.reduce(logs)
    return [each._replace(log_weight=log) for each, log in zip(found, logs.tolist(), strict=True)]


def _beside_summaries(
    register: Register, serials: SerialArray, step: int, log_prior: float
) -> list[Candidate]:
    """Give summaries the most probable start of the listed `serials`, if theirs can share it."""
    best = max(candidates(register, serials, step, ()), key=lambda each: each.log_weight).build()
    every = register.serials(step)
    if best.strays or (best.first or 0) > every[0] or (np.diff(every) % step).any():
        return []
    return [Candidate(log_prior, lambda: one_block(register, every, best.first, step))]


def _keep_to_step(register: Register, step: int) -> tuple[SerialArray, tuple[int, ...]]:
    """Set aside the few serials that are off the step. A stated step allows only far ones."""
    serials = register.serials(step)
    if step == 1:
        return serials, ()
    offsets = (serials if step < 2**63 else serials.astype(object)) % step
    usual = np.sort(offsets)[len(offsets) // 2]  # A majority holds the middle.
    on = offsets == (register.first % step if isinstance(register.first, int) else usual)
    kept, off = serials[on], serials[~on].tolist()
    if register.step and off:
        reach = int(kept[-1] - kept[0]) if 2 * len(off) < len(kept) else math.inf
        near = [
            each for each in off if not len(kept) or kept[0] - reach <= each <= kept[-1] + reach
        ]
        if near:
            check_fit(serials, register.first if isinstance(register.first, int) else None, step)
    if not register.step and len(off) > OFF_STEP_SHARE * len(serials):
        return serials, ()  # Blocks may each have an offset of their own.
    return kept, tuple(off)


def _log_model_weight(reading: Weighted) -> float:
    """Turn a reading's probability into the weight of its likelihood.

    That divides by the likelihood's own evidence under the prior 1/N, for the distinct serials.
    """
    log_weight, numbering = reading
    likelihood = numbering.likelihood
    if not isinstance(likelihood, SerialLikelihood):
        return log_weight
    (block,) = numbering.blocks
    ends, covered = block.open_ends, block.covered(numbering.step)
    gaps = block.draws - ends + 1
    if not gaps:
        return log_weight
    log_weight += math.lgamma(block.draws + 1) - log_even(gaps, covered - ends + 1.0)
    if numbering.kind == "clumped":
        log_weight += _log_repeats(numbering, covered * (1 + ends / gaps))
    return log_weight


def _repeats(numbering: Numbering) -> RepeatLikelihood:
    draws, redraws = count_draws(numbering.register, numbering.step, numbering.strays)
    return RepeatLikelihood(numbering.seen, SerialLikelihood(draws, 1, redraws=redraws))


def _log_repeats(numbering: Numbering, count: float) -> float:
    """Return the log probability of the repeats at one count, for readings that do not use them."""
    if count_draws(numbering.register, numbering.step, numbering.strays) == ((numbering.seen,), 0):
        return 0.0
    return _repeats(numbering).log_likelihood(np.array([float(count)])).item()


def _odds_on_last(numbering: Numbering | None) -> float:
    assert numbering is not None
    register, likelihood = numbering.register, numbering.likelihood
    if not isinstance(likelihood, SerialLikelihood) or likelihood.masked or not register.detect:
        return 0.0
    if register.chances and not register.chances.last:
        return 0.0
    seen = sum(likelihood.draws) + likelihood.redraws
    return odds_on_last(seen if numbering.kind == "even" else numbering.seen)


def _last_number(readings: list[Weighted]) -> Iterator[tuple[float, Evidence]]:
    """Yield the reading in which the most probable single block ends at its highest serial."""
    alike = [each for each in readings if _odds_on_last(each.numbering)]
    if alike and isinstance(plain := (best := alike[0].numbering).likelihood, SerialLikelihood):
        share = sum(math.exp(each.log_weight - alike[0].log_weight) for each in alike)
        log_weight, exactly = PlainOrLast(plain, share * _odds_on_last(best)).models()[1]
        last = Numbering(best.register, best.blocks, best.step, best.strays, "last")
        yield _log_model_weight(alike[0]) + log_weight, last.having(exactly).likelihood


def _scattered(readings: list[Weighted]) -> Iterator[tuple[float, Evidence]]:
    """Yield the reading in which only the repeats count, if they are too many for the others."""
    best = readings[0].numbering
    register, (lowest, highest) = best.register, (best.blocks[0].start, best.blocks[-1].highest)
    _, redraws = count_draws(register, best.step, best.strays)
    repeats, extent = redraws - best.seen, (highest - lowest) // best.step + 1
    if repeats <= 0 or not register.complete:
        return
    expected = max(redraws + extent * math.expm1(-redraws / extent), redraws**2 / extent / 4e9)
    surprise = expected - repeats + repeats * math.log(repeats / expected)  # Chernoff's bound.
    if repeats > expected and (ramp := log_ramp(_REPEAT_LEVEL * math.exp(min(surprise, 50)))) > -50:
        block = best.blocks[0]._replace(
            first=None, highest=highest, seen=best.seen, draws=best.seen
        )
        numbering = Numbering(register, (block,), best.step, best.strays, "scattered")
        likelihood = _repeats(numbering)
        likelihood.upper = extent
        share = sum(math.exp(log) for log, each in readings if each.kind != "blocks") + 1e-9
        weight = _SCATTER_ODDS * share / math.log1p(extent / best.seen)
        yield ramp + math.log(weight), numbering.having(likelihood).likelihood


def single_block(factor: Evidence) -> Numbering | None:
    """Return the most probable reading with an exact likelihood, unless blocks are likelier."""
    numberings = [model.numbering for _, model in factor.models() if model.numbering]
    exact = (each for each in numberings if isinstance(each.likelihood, SerialLikelihood))
    return next(exact, None) if len(numberings[0].blocks) == 1 else None
