"""How the serials were read, in words: the readings that matter, and the check on the sample."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from headcount._core.errors import InputError
from headcount._core.spelling import option
from headcount._core.wording import counted, listed, number
from headcount._inference.evidence import Evidence
from headcount._inference.posterior import Posterior, Reading
from headcount._output.answer import Answer, Picture, Section, explain_evidence
from headcount._output.checks import Check, check_readings
from headcount._output.headline import rounding
from headcount._serials.explanation.classical import classical_facts, classical_sentences
from headcount._serials.model.blocks import BlockLikelihood
from headcount._serials.model.classical import classical_estimate
from headcount._serials.model.likelihood import SerialLikelihood
from headcount._serials.model.numbering import Numbering
from headcount._serials.model.readings import SerialAverage, single_block
from headcount._serials.model.sample import Block
from headcount._serials.pictures import draw_number_line, draw_serials

ISSUED = Section(
    "Meaning",
    ["The count is of numbers issued, which may be more than were built or sold."],
    detail=True,
)
_WORTH_NAMING = 0.05
_FEWEST_TESTED = 2


@explain_evidence.register(SerialLikelihood)
@explain_evidence.register(BlockLikelihood)
@explain_evidence.register(SerialAverage)
def explain_numbering(factor: Evidence, posterior: Posterior, prob: float) -> Answer:
    """Return the sections, facts and pictures that the serials add to a posterior's answer."""
    if factor.numbering is None:
        return Answer("")
    readings = posterior.readings_of(factor)
    numbering = _numbering(readings[0])
    named = _worth_naming(readings)
    textbook = _figures(posterior, numbering.textbook, prob)
    block = single_block(factor)
    classical = block and classical_estimate(block, prob)
    sections = [
        Section("Numbering", list(_how_numbered(numbering, sure=len(named) == 1))),
        Section("Set aside", list(_set_aside(numbering)) if len(named) == 1 else []),
        Section("Readings", list(_readings(named, posterior, textbook, prob))),
        Section("Sample", list(_how_random(numbering, readings))),
        Section("Classical", classical_sentences(classical) if classical else [], detail=True),
        ISSUED,
    ]
    each_reading = [
        {"probability": each.probability, "reading": _numbering(each).describe()}
        | _summary(each.posterior, _numbering(each), prob)
        for each in readings
    ]
    facts = {"randomness": numbering.randomness._asdict(), "textbook": textbook}
    facts["rival"] = each_reading[1] if each_reading[1:] else None
    line = "The serials, and the probability that the numbers around them were issued."
    pictures = [
        Picture(line, partial(draw_number_line, readings), "numbering"),
        Picture("The serials along their range.", partial(draw_serials, numbering), "serials"),
    ]
    return Answer(
        "",
        [section for section in sections if section.sentences],
        {"numbering": _facts(numbering) | facts, "readings": each_reading}
        | ({"classical": classical_facts(classical)} if classical else {}),
        pictures=pictures if numbering.register.complete else [],
        checks=list(_checks(numbering, readings)),
    )


def _numbering(reading: Reading) -> Numbering:
    assert reading.numbering is not None
    return reading.numbering


def _facts(numbering: Numbering) -> dict[str, Any]:
    return {
        "kind": numbering.kind,
        "first": numbering.first,
        "step": numbering.step,
        "blocks": [block._asdict() for block in numbering.blocks],
        "strays": list(numbering.strays),
    }


def _summary(posterior: Posterior, numbering: Numbering, prob: float) -> dict[str, Any]:
    low, high = posterior.interval(prob)
    return {"median": posterior.median(), "low": low, "high": high} | _facts(numbering)


def _figures(posterior: Posterior, other: Numbering | None, prob: float) -> dict[str, Any] | None:
    """Return the answer under an `other` numbering, unless the prior leaves none."""
    try:
        return _summary(posterior.with_numbering(other), other, prob) if other else None
    except InputError:
        return None


def _worth_naming(readings: Sequence[Reading]) -> list[Reading]:
    """Join the readings that have one name, and keep those with some weight."""
    joined: dict[str, Reading] = {}
    for each in readings:
        first = joined.setdefault(name := _numbering(each).describe(), each._replace(probability=0))
        joined[name] = first._replace(probability=first.probability + each.probability)
    best, *others = sorted(joined.values(), key=lambda each: -each.probability)
    return [
        best,
        *(r for r in others if r.probability >= _WORTH_NAMING and _numbering(r).kind != "last"),
    ]


def _checks(numbering: Numbering, readings: Sequence[Reading]) -> Iterator[Check]:
    register = numbering.register
    if register.detect and register.complete and len(numbering.serials) >= _FEWEST_TESTED:
        yield check_readings("the numbering", readings)
    else:
        yield Check("the numbering", tested=False)
    yield Check("randomness", tested=numbering.randomness.verdict != "too few")


def _how_numbered(numbering: Numbering, *, sure: bool) -> Iterator[str]:
    first, step, blocks = numbering.first, numbering.step, numbering.blocks
    steps, hedge = f", in steps of {number(step)}" * (step > 1), "" if sure else "most probably "
    if numbering.kind == "scattered":
        yield "So many serials repeat that few numbers in their range can be in use."
        yield "The count comes from the repeats."
    elif len(blocks) > 1:
        extents = listed([_extent(block) for block in blocks], 4)
        yield f"The serials {hedge}fall into {len(blocks):,} blocks{steps}: {extents}."
        yield "The unused numbers between blocks are not counted."
    elif first is None:
        yield f"Numbers {hedge}run on from an unknown first number{steps}."
    else:
        opening = ", ".join(str(first + place * step) for place in range(3))
        yield f"Numbers {hedge or 'are taken to '}run {opening} and so on."
    if numbering.kind == "blocks" and len(blocks) == 1:
        yield "Some may be unused, and there may be blocks that no serial came from."


def _extent(block: Block) -> str:
    return f"{number(block.start)} to {number(block.highest)} ({block.seen:,} seen)"


def _set_aside(numbering: Numbering) -> Iterator[str]:
    """List the strays by their reason. One within a block can only be off the step."""
    far: list[str] = []
    off_step: list[str] = []
    ends = [end for block in numbering.blocks for end in (block.lowest, block.highest)]
    for stray in numbering.strays:
        (off_step if bisect(ends, stray) % 2 else far).append(str(stray))
    if far:
        yield f"{listed(far)}: out of line with the rest, so mistyped or from another series."
    if off_step:
        yield f"{listed(off_step)}: off the step that the rest keep to, so probably mistyped."


def _readings(
    named: list[Reading], posterior: Posterior, textbook: dict[str, Any] | None, prob: float
) -> Iterator[str]:
    write, numberings = rounding(posterior.interval(prob)), list(map(_numbering, named))
    if len(named) > 1:
        for each, numbering in zip(named, numberings, strict=True):
            estimate = write(each.posterior.median())
            yield f"{each.probability:.0%}: {numbering.describe()}, giving {estimate}."
        yield f"To settle it, {listed(list(_remedies(numberings))).replace(' and ', ' or ')}."
    if textbook and all(each.textbook for each in numberings):
        yield f"The textbook reading ({option('detect', False)}) gives {write(textbook['median'])}."


def _remedies(numberings: Sequence[Numbering]) -> Iterator[str]:
    """Say how to state each thing on which the readings differ."""
    firsts = dict.fromkeys(each.first for each in numberings)
    steps = dict.fromkeys(each.step for each in numberings)
    kinds = {each.kind == "blocks" for each in numberings}
    strays = {each.strays for each in numberings}
    if len(steps) > 1:
        yield f"state the step ({' or '.join(option('step', step) for step in steps)})"
    elif len(firsts) > 1:
        choices = (option("first", "unknown" if first is None else first) for first in firsts)
        yield f"state the start ({' or '.join(choices)})"
    if len(kinds) > 1:
        yield f"say if there are blocks ({option('gaps', True)} or {option('gaps', False)})"
    if len(strays) > 1:
        doubted = {
            stray for each in strays for stray in each if any(stray not in s for s in strays)
        }
        yield f"check {', '.join(map(str, sorted(doubted)[:3]))}"
    if len(steps) == len(firsts) == len(kinds) == len(strays) == 1:
        yield f"say if the sample is a random one ({option('detect', False)})"


def _how_random(numbering: Numbering, readings: Sequence[Reading]) -> Iterator[str]:
    verdict, draws = numbering.randomness.verdict, numbering.blocks[0].draws
    if verdict == "uneven":
        yield (
            "The serials are spread too unevenly for a random sample. If some numbers are less "
            "likely to be seen, as the newest often are, the count may lie outside the interval."
        )
    elif verdict == "clumped":
        yield (
            f"The serials come in clumps, so the {numbering.seen:,} count as "
            f"{counted(draws, 'random serial')} and the interval is wider."
        )
    if any(_numbering(each).kind == "last" for each in readings):
        yield "Among so many, the very last number may have been sought out."
