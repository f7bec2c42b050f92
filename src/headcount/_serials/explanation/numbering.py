"""What serials add to an answer: its condition, the count in use, and how they were read."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from headcount._core.errors import InputError
from headcount._core.parameters import parameters_of
from headcount._core.questions import Choice, Question
from headcount._core.wording import counted, listed, number, percent
from headcount._distributions.base import Interval
from headcount._inference.posterior import Posterior
from headcount._output.answer import Answer, Picture, Section, explain_evidence
from headcount._output.checks import Check
from headcount._output.curves import separate_peaks
from headcount._output.explanation.posterior import opening
from headcount._output.headline import Headline, headline, likely_range, rounding
from headcount._serials.explanation.classical import classical_facts, classical_sentences
from headcount._serials.model.classical import classical_estimate
from headcount._serials.model.likelihood import Numbered
from headcount._serials.model.numbering import Numbering
from headcount._serials.model.posterior import SerialPosterior, SerialReading
from headcount._serials.model.priors import MODELS
from headcount._serials.model.readings import single_block
from headcount._serials.model.steps import HEAD, common_step
from headcount._serials.pictures import draw_number_line, draw_serials

ISSUED = Section(
    "Meaning",
    ["Numbers issued include any that were skipped. Those in use are the ones that things bear."],
    detail=True,
)
_WORTH_NAMING = 0.1


class _Model(NamedTuple):
    """A row of `posterior.models`, with its likeliest reading."""

    name: str
    probability: float
    median: float
    numbering: Numbering


@opening.register(Numbered)
def _opening(factor: Numbered, given: Posterior, interval: Interval) -> list[Headline | str]:
    if not factor.register:
        return []
    posterior, write = _with_serials(given), rounding(interval)
    sentences: list[Headline | str] = [_first_sentence(posterior, interval)]
    if (in_use := _in_use(posterior)) and in_use is not posterior:
        lead = "Allowing for any numbering and for skipped numbers, about"
        second = in_use.interval(interval.prob, interval.kind)
        sentences.append(headline(second, after="are in use", lead=lead, quantity="in use"))
    if (textbook := _textbook(posterior)) and write(textbook.median()) != write(write.median):
        clause = _clause(_of(textbook.readings[0]))
        sentences.append(f"The textbook answer, if {clause}, is {write(textbook.median())}.")
    return sentences


@explain_evidence.register(Numbered)
def _explain(factor: Numbered, given: Posterior, prob: float) -> Answer:
    if not (register := factor.register):
        return Answer("")
    posterior = _with_serials(given)
    write, readings = rounding(posterior.interval(prob)), posterior.readings
    models, in_use, textbook = _models(posterior), _in_use(posterior), _textbook(posterior)
    named, numbering = (
        [each for each in models if each.probability >= _WORTH_NAMING],
        models[0].numbering,
    )
    if in_use and in_use is not posterior:
        named += _hidden_step(in_use, named)
    block = single_block(factor)
    classical = block and classical_estimate(block, prob)
    chances = [
        f"{_clause(each.numbering)} ({each.probability:.0%}, giving {write(each.median)})"
        for each in named
    ]
    each_reading = [
        {"probability": each.probability, "reading": _of(each).describe()}
        | _summary(each.posterior, prob)
        | _facts(_of(each))
        for each in readings
    ]
    likeliest = _of(readings[0])
    tested = register.detect and register.complete and numbering.seen > 1
    line = "The serials, and the probability that the numbers around them were issued."
    return Answer(
        "",
        [
            Section("Numbering", list(_how_numbered(named, chances, len(models) > 1))),
            Section("Sample", list(_how_random(numbering))),
            Section(
                "Classical",
                classical_sentences(classical) if classical else [],
                detail=register.complete,
            ),
            ISSUED,
        ],
        {
            "in_use": in_use and _summary(in_use, prob),
            "numbering": _facts(likeliest)
            | {
                "randomness": likeliest.randomness._asdict(),
                "textbook": textbook and _summary(textbook, prob) | _facts(numbering.stated()),
                "rival": each_reading[1] if each_reading[1:] else None,
            },
            "readings": each_reading,
            "classical": classical and classical_facts(classical),
        },
        pictures=[
            Picture(line, partial(draw_number_line, readings), "numbering"),
            Picture("The serials along their range.", partial(draw_serials, likeliest), "serials"),
        ]
        * register.complete,
        checks=[
            Check("the numbering", [each.median for each in named], tested),
            Check("randomness", tested=likeliest.randomness.verdict != "too few"),
        ],
        questions=[_question(named)] if named[1:] and register.beliefs.pretest else [],
        methods=list(_methods(factor, posterior)),
    )


def _with_serials(posterior: Posterior) -> SerialPosterior:
    return (
        posterior if isinstance(posterior, SerialPosterior) else SerialPosterior.of(posterior, ())
    )


def _of(reading: SerialReading) -> Numbering:
    assert reading.numbering is not None
    return reading.numbering


def _models(posterior: SerialPosterior) -> list[_Model]:
    likeliest = {each.model.name: _of(each) for each in reversed(posterior.readings)}
    columns = (posterior.models[name].tolist() for name in ("model", "probability", "median"))
    return [_Model(*row, likeliest[row[0]]) for row in zip(*columns, strict=True)]


def _in_use(posterior: SerialPosterior) -> SerialPosterior | None:
    """Return the count in use, unless the prior leaves it without a distribution."""
    try:
        return posterior.in_use
    except InputError:
        return None


def _textbook(posterior: SerialPosterior) -> SerialPosterior | None:
    """Return the textbook's answer if this departs from it, and the serials and prior allow it."""
    best, *others = posterior.readings
    try:
        return (
            posterior.with_numbering(_of(best).stated()) if others or _of(best).textbook else None
        )
    except InputError:
        return None


def _facts(numbering: Numbering) -> dict[str, Any]:
    return {
        "kind": numbering.kind,
        "first": numbering.first,
        "step": numbering.step,
        "blocks": [block._asdict() for block in numbering.blocks],
        "strays": list(numbering.strays),
    }


def _summary(posterior: Posterior, prob: float) -> dict[str, Any]:
    low, high = posterior.interval(prob)
    return {"median": posterior.median(), "low": low, "high": high}


def _clause(numbering: Numbering) -> str:
    """Say what is so under one reading, in words that can follow "if"."""
    first, step = numbering.first, numbering.step
    steps = f" in steps of {number(step)}" * (step > 1)
    if numbering.kind == "scattered":
        return "they are ids scattered over their range"
    if numbering.kind == "blocks":
        clause = f"they come in blocks{steps}"
    elif first is None:
        clause = f"they start anywhere and run on{steps}"
    else:
        clause = f"they run {', '.join(str(first + at * step) for at in range(3))} and so on"
    if numbering.kind == "clumped":
        return f"{clause} but were seen in clumps"
    if strays := list(map(str, numbering.strays)):
        return f"{clause} and {listed(strays, 3)} {'do' if strays[1:] else 'does'} not belong"
    return clause


def _first_sentence(posterior: SerialPosterior, interval: Interval) -> Headline:
    """Give the median with its condition, or else each peak with what would make it the answer."""
    models = _models(posterior)
    write, things = rounding(interval), models[0].numbering.register.things
    one = write.median == 1
    noun = ["are in use", "is in use"] if things else ["numbers were issued", "number was issued"]
    found = headline(interval, noun[one], quantity="in use" if things else "numbers issued")
    condition = ""
    if models[1:] and (peaks := separate_peaks(posterior)):
        peaks.sort(key=lambda each: -each.probability)
        readings = posterior.readings
        causes = [
            max(readings, key=lambda each: each.probability * each.posterior.pmf(peak.median))
            for peak in peaks
        ]
        parts = [
            f", if {_clause(_of(cause))} ({peak.probability:.0%})"
            for peak, cause in zip(peaks, causes, strict=True)
        ]
        others = [
            f"; or about {write(peak.median)}{part}"
            for peak, part in zip(peaks, parts, strict=True)
        ]
        condition = "".join([parts[0], *others[1:]])
        found = replace(found, before=f"About {write(peaks[0].median)} ", median=peaks[0].median)
    elif models[0].probability > 1 - _WORTH_NAMING:
        condition = f", if {_clause(models[0].numbering)}"
    elif not things:
        condition = ", though it is unclear how they run"
    after = f"{condition}: {likely_range(interval)}."
    return replace(
        found,
        usual=f"{found.before}{noun[one]}{after}",
        after=after.replace(" they ", " the numbers ", 1),
    )


def _hidden_step(in_use: SerialPosterior, named: list[_Model]) -> list[_Model]:
    """Return a likely step that the pretest let pass."""
    numbering = named[0].numbering
    if named[1:] or numbering.step > 1 or common_step(numbering.serials[:HEAD].tolist()) == 1:
        return []
    return [
        each
        for each in _models(in_use)
        if each.name == "steps" and each.probability >= 2 * _WORTH_NAMING
    ]


def _how_numbered(named: list[_Model], chances: list[str], averaged: bool) -> Iterator[str]:
    blocks = named[0].numbering.blocks
    if chances[1:] and averaged:
        yield f"Either {', or '.join(chances)}."
    elif chances[1:]:
        yield f"Perhaps {chances[1]}."
    if blocks[1:]:
        extents = [
            f"{number(each.start)} to {number(each.highest)}"
            if each.start < each.highest
            else number(each.start)
            for each in blocks
        ]
        yield f"The likeliest {len(blocks):,} blocks hold {listed(extents, 4)}."


def _question(named: list[_Model]) -> Question:
    choices = []
    for name, _, _, numbering in named:
        options = {"step": numbering.step} if name == "steps" else {"models": {name: 1}}
        if name in MODELS:
            choices.append(Choice(_clause(numbering).capitalize(), options))
    return Question("Do you know how the numbers run?", choices)


def _how_random(numbering: Numbering) -> Iterator[str]:
    if numbering.randomness.verdict == "uneven":
        yield (
            "The serials are spread too unevenly for a random sample. If some numbers are less "
            "likely to be seen, as the newest often are, the count may lie outside the interval."
        )
    elif numbering.kind == "clumped":
        draws = counted(numbering.blocks[0].draws, "random serial")
        yield f"In their clumps, the {numbering.seen:,} serials are worth {draws}."


def _methods(factor: Numbered, posterior: SerialPosterior) -> Iterator[str]:
    register = factor.register
    assert register
    yield "The serials were taken as a random sample of the numbers issued (Goodman 1954)."
    if not (register.detect and register.complete):
        return
    priors, beliefs = register.beliefs.priors, register.beliefs
    weights = zip(MODELS, beliefs.weights or priors.weights, strict=True)
    yield (
        "Numberings were averaged (Hoeting and others 1999), in closed-form approximations, with "
        f"the prior weights {listed([f'{name} {percent(weight)}' for name, weight in weights], 6)}."
    )
    if beliefs.pretest and not register.things:
        yield "For the numbers issued, one run was kept alone unless a pretest of the gaps failed."
    yield "The count in use had no pretest, and allowed for skipped numbers."
    values = [f"{each.meaning} {each.value:g}" for each in parameters_of(priors)[len(MODELS) - 1 :]]
    yield f"The other parameters, mostly fitted to real numberings, were: {'; '.join(values)}."
