"""What serials add to an answer: its condition, the count in use, and how they were read."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from headcount._core.errors import InputError
from headcount._core.parameters import parameters_of
from headcount._core.questions import Choice, Question
from headcount._core.rounding import Rounding
from headcount._core.wording import counted, listed, number
from headcount._distributions.base import Interval
from headcount._inference.posterior import Posterior
from headcount._output.answer import Answer, Picture, Section, explain_evidence
from headcount._output.curves import separate_peaks
from headcount._output.explanation.posterior import opening
from headcount._output.headline import Headline, headline, likely_range, rounding
from headcount._serials.explanation.classical import classical_facts, classical_sentences
from headcount._serials.model.classical import classical_estimate
from headcount._serials.model.likelihood import Numbered
from headcount._serials.model.numbering import Numbering, stated_numbering
from headcount._serials.model.posterior import SerialPosterior
from headcount._serials.model.priors import BLOCKS, MODELS, PLAIN, STEPS
from headcount._serials.model.readings import single_block
from headcount._serials.model.register import Register
from headcount._serials.model.steps import HEAD, common_step
from headcount._serials.model.weighing import weigh
from headcount._serials.pictures import draw_number_line, draw_serials

_MEANING = Section(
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
    if (in_use := posterior.second_figure()) is not None:
        lead = "Allowing for any numbering and for skipped numbers, about"
        second = in_use.interval(interval.prob, interval.kind)
        sentences.append(headline(second, after="are in use", lead=lead, quantity="in use"))
    textbook = _textbook(posterior, factor.register)
    named = [count for count, _ in _peaks(posterior)] or [write.median]
    if textbook and (figure := write(textbook.median())) not in map(write, named):
        clause = f", if {_likeliest(textbook).describe()}"
        condition = "" if clause in str(sentences[0]) else f"{clause},"
        sentences.append(f"The textbook answer{condition} is {figure}.")
    return sentences


@explain_evidence.register(Numbered)
def _explain(factor: Numbered, given: Posterior, prob: float) -> Answer:
    if not (register := factor.register):
        return Answer("")
    posterior = _with_serials(given)
    numbering, named = _likeliest(posterior), _worth_naming(posterior)
    in_use = posterior.second_figure() if register.is_open and not register.things else posterior
    textbook = _textbook(posterior, register)
    block = single_block(factor)
    classical = block and classical_estimate(block, prob)
    readings: list[dict[str, Any]] = [
        {"probability": each.probability, "reading": each.numbering.describe()}
        | _figures(each.posterior, prob)
        | _facts(each.numbering)
        for each in posterior.readings
        if each.numbering
    ]
    others: dict[str, Any] = {
        "randomness": numbering.randomness._asdict(),
        "textbook": textbook and _figures(textbook, prob) | _facts(_likeliest(textbook)),
        "rival": readings[1] if readings[1:] else None,
    }
    line = "The serials, and the probability that the numbers around them were issued."
    pictures = [
        Picture(line, partial(draw_number_line, posterior.readings), "numbering"),
        Picture("The serials along their range.", partial(draw_serials, numbering), "serials"),
    ]
    write = None if _peaks(posterior) else rounding(posterior.interval(prob))
    asks = named[1:] and register.beliefs.pretest
    textbooks = classical_sentences(classical) if classical else []
    return Answer(
        "",
        [
            Section("Numbering", list(_how(posterior))),
            Section("Sample", list(_how_random(numbering))),
            Section("Classical", textbooks, detail=register.complete),
            _MEANING,
        ],
        {
            "in_use": _figures(in_use, prob) if in_use else None,
            "numbering": _facts(numbering) | others,
            "readings": readings,
            "classical": classical_facts(classical) if classical else None,
        },
        pictures=pictures if register.complete else [],
        questions=[_question(named, write, register)] if asks else [],
        methods=list(_methods(register)),
    )


def _with_serials(posterior: Posterior) -> SerialPosterior:
    if isinstance(posterior, SerialPosterior):
        return posterior
    return SerialPosterior.of(posterior, ())


def _likeliest(posterior: SerialPosterior) -> Numbering:
    assert posterior.numbering
    return posterior.numbering


def _models(posterior: SerialPosterior) -> list[_Model]:
    best = {each.model.name: each.numbering for each in posterior.readings[::-1] if each.numbering}
    columns = (posterior.models[name].tolist() for name in ("model", "probability", "median"))
    return [_Model(name, p, median, best[name]) for name, p, median in zip(*columns, strict=True)]


def _worth_naming(posterior: SerialPosterior) -> list[_Model]:
    """Return the probable models, and any likely step that the pretest let pass."""
    best, *others = _models(posterior)
    serials, register = best.numbering.serials[:HEAD], best.numbering.register
    if not (others or register.step) and common_step(serials.tolist()) > best.numbering.step:
        likely = weigh(serials, [len(serials)]).models[0, STEPS] >= _WORTH_NAMING
        models = _models(in_use) if likely and (in_use := posterior.second_figure()) else []
        others = [each for each in models if each.name == MODELS[STEPS]]
    return [best, *(each for each in others if each.probability >= _WORTH_NAMING)]


def _textbook(posterior: SerialPosterior, register: Register) -> SerialPosterior | None:
    """Return the textbook's answer if this departs from it, and the serials and prior allow it."""
    departs = len(posterior.readings) > 1 or _likeliest(posterior).textbook
    try:
        return posterior.with_numbering(stated_numbering(register)) if departs else None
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


def _figures(posterior: Posterior, prob: float) -> dict[str, Any]:
    low, high = posterior.interval(prob)
    return {"median": posterior.median(), "low": low, "high": high}


def _first_sentence(posterior: SerialPosterior, interval: Interval) -> Headline:
    """Give the median with its condition, or else each peak with what would make it the answer."""
    best, write = _models(posterior)[0], rounding(interval)
    things, one = best.numbering.register.things, write.median == 1
    noun = ("are in use", "is in use") if things else ("numbers were issued", "number was issued")
    found = headline(interval, noun[one], quantity="in use" if things else "numbers issued")
    if peaks := _peaks(posterior):
        (count, clause), *further = peaks
        condition = clause + "".join(f"; or about {write(each)}{why}" for each, why in further)
        found = replace(found, before=f"About {write(count)} ", median=count)
    elif things:
        condition = ""
    elif best.probability > 1 - _WORTH_NAMING:
        condition = f", if {best.numbering.describe()}"
    else:
        condition = ", though it is unclear how they run"
    after = f"{condition}: {likely_range(interval)}."
    usual = f"{found.before}{noun[one]}{after}"
    return replace(found, usual=usual, after=after.replace(" they ", " the numbers ", 1))


def _peaks(posterior: SerialPosterior) -> list[tuple[float, str]]:
    """Return any separate peaks, the likeliest first, each with the one or two models behind it."""
    models, found = _models(posterior), []
    peaks = separate_peaks(posterior) if models[1:] else []
    for count, share in sorted(peaks, key=lambda each: -each.probability):
        there: dict[str, float] = defaultdict(float)
        for probability, model, alone in posterior.readings:
            there[model.name] += probability * alone.pmf(count)
        first, second = sorted(models, key=lambda each: -there[each.name])[:2]
        clause, figure = first.numbering.describe(), count
        if second.probability >= _WORTH_NAMING and 2 * there[second.name] > there[first.name]:
            other = second.numbering.describe()
            alike = other.startswith(clause) or clause.startswith(other)
            clause += f" or {other.removeprefix('they ')}" * (not alike)
        elif first.name == MODELS[PLAIN]:
            figure = first.median
        found.append((figure, f", if {clause} ({share:.0%})"))
    return found


def _how(posterior: SerialPosterior) -> Iterator[str]:
    """Give the blocks, if they are clear."""
    blocks = _likeliest(posterior).blocks
    if blocks[1:] and posterior.readings[0].probability > 1 / 2:
        ends = (dict.fromkeys(map(number, (each.start, each.highest))) for each in blocks)
        extents = [" to ".join(each) for each in ends]
        yield f"There are probably {len(blocks):,} blocks: {listed(extents, 4)}."


def _question(named: list[_Model], write: Rounding | None, register: Register) -> Question:
    """Offer each model, and `write` its answer. Every choice states something new."""
    choices = []
    for name, probability, median, numbering in named:
        options: dict[str, Any] = {"models": {name: 1}}
        if name == MODELS[STEPS]:
            options = {"step": numbering.step}
        elif name == MODELS[BLOCKS] and not register.gaps:
            options = {"gaps": True}
        elif numbering.kind in ("even", "last") and not numbering.strays:
            options = {"first": "unknown" if numbering.first is None else numbering.first}
            options["detect"] = False
        label, chance = numbering.describe().capitalize(), f"{probability:.0%} likely, "
        label += f" ({chance * (probability < 1)}giving {write(median)})" if write else ""
        choices += [Choice(label, options)] * (name in MODELS)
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


def _methods(register: Register) -> Iterator[str]:
    yield "The serials were taken as a random sample of the numbers issued (Goodman 1954)."
    if register.detect and register.complete:
        beliefs = register.beliefs
        weights = zip(MODELS, beliefs.weights or beliefs.priors.weights, strict=True)
        named = listed([f"{name} {weight:.0%}" for name, weight in weights], len(MODELS))
        others = parameters_of(beliefs.priors)[len(MODELS) - 1 :]
        yield (
            "Numberings were averaged (Hoeting and others 1999) in closed-form approximations, "
            f"with the prior weights {named}, and the parameters "
            f"{', '.join(f'{each.name} {each.value:g}' for each in others)}."
        )
        pretest = (
            "was the textbook's unless a pretest of the gaps failed"
            if beliefs.pretest
            else "had no pretest"
        )
        yield f"The count of numbers issued {pretest}; the count in use also allowed for skips."
