"""How the serials were read, in words: the numbering, its rivals, and the check on the sample."""

from bisect import bisect
from collections.abc import Iterator
from functools import partial
from typing import Any

from headcount._core.errors import InputError
from headcount._core.posterior import Posterior
from headcount._core.wording import counted, listed, number, percent
from headcount._output.answer import Answer, Picture, Section, explain_evidence
from headcount._serials.explanation.classical import classical_facts, classical_sentences
from headcount._serials.model.classical import classical_estimate
from headcount._serials.model.likelihood import SerialLikelihood
from headcount._serials.model.numbering import Numbering
from headcount._serials.model.numbering.layout import Block
from headcount._serials.model.numbering.shared import SharedNumbering
from headcount._serials.pictures import draw_serials

_TEXTBOOK = "--no-detect, or detect=False"
_ISSUED = "The count is of numbers issued, which may be more than were built or sold."


@explain_evidence.register
def explain_numbering(factor: SerialLikelihood, posterior: Posterior, prob: float) -> Answer:
    """Return the sections, facts and picture that a posterior's numbering adds to its answer."""
    numbering = posterior.numbering
    if numbering is None:
        return Answer("")
    textbook = _figures(posterior, numbering.textbook, prob)
    rival = _figures(posterior, numbering.rival, prob)
    if rival and _agree(rival, posterior, prob):
        rival = None
    sections = [
        Section("Numbering", [*_how_numbered(numbering), _ISSUED]),
        Section("Set aside", list(_set_aside(numbering))),
        Section("Other readings", list(_other_readings(numbering, textbook, rival, prob))),
        Section("Sample", list(_how_random(numbering))),
    ]
    facts = _facts(numbering) | {
        "randomness": numbering.randomness._asdict(),
        "textbook": textbook,
        "rival": rival,
    }
    picture = Picture("The serials along their range.", partial(draw_serials, numbering), "serials")
    classical = classical_estimate(numbering, prob)
    if classical:
        sections.append(Section("Classical", classical_sentences(classical), detail=True))
    return Answer(
        "",
        [section for section in sections if section.sentences],
        {"numbering": facts} | ({"classical": classical_facts(classical)} if classical else {}),
        pictures=[picture] if all(sample.complete for sample in numbering.samples) else [],
    )


def describe_shared(shared: SharedNumbering) -> list[str]:
    """Say how all groups are taken to be numbered."""
    if shared.first == "unknown":
        start = "from an unknown first number of its own"
    elif shared.first == "power of ten":
        start = "from the power of ten below its serials, such as 10001 for 12345"
    elif shared.step > 1 and not shared.first_stated:
        start = f"from its first number at or above {number(shared.first)}"
    else:
        start = f"from {number(shared.first)}"
    return [f"Each group is taken to be numbered {start}{_steps(shared.step)}.", _ISSUED]


def _facts(numbering: Numbering) -> dict[str, Any]:
    return {
        "first": numbering.first,
        "step": numbering.step,
        "blocks": [block._asdict() for block in numbering.blocks],
        "strays": list(numbering.strays),
    }


def _figures(posterior: Posterior, other: Numbering | None, prob: float) -> dict[str, Any] | None:
    """Return the answer under an `other` numbering, unless the prior leaves none."""
    if other is None:
        return None
    try:
        answer = posterior.with_numbering(other)
        low, high = answer.interval(prob)
    except InputError:
        return None
    return {"median": answer.median(), "low": low, "high": high} | _facts(other)


def _agree(figures: dict[str, Any], posterior: Posterior, prob: float) -> bool:
    """Tell whether each of two answers lies within the other's interval."""
    low, high = posterior.interval(prob)
    return bool(
        low <= figures["median"] <= high and figures["low"] <= posterior.median() <= figures["high"]
    )


def _how_numbered(numbering: Numbering) -> Iterator[str]:
    first, step, blocks = numbering.first, numbering.step, numbering.blocks
    if len(blocks) > 1:
        yield (
            f"The serials fall into {len(blocks)} separate blocks{_steps(step)}: "
            f"{listed([_extent(block) for block in blocks])}."
        )
        yield "The sizes of the blocks are added up, and the gaps between them are not counted."
    elif first is None:
        yield f"Numbers are taken to run on from an unknown first number{_steps(step)}."
    else:
        opening = ", ".join(str(first + place * step) for place in range(3))
        yield f"Numbers are taken to run {opening} and so on."
    if len(blocks) == 1 and all(sample.first is None for sample in numbering.samples):
        if first == 0:
            yield "A serial 0 was seen, so the series starts there."
        elif first is None or first > step:
            found = "" if first is None else ", and just above a round number"
            yield f"The serials lie too far from 1 for that to be the start{found}."
    if step > 1 and all(sample.step is None for sample in numbering.samples):
        yield f"The serials differ by multiples of {number(step)}, so no others are counted."


def _steps(step: int) -> str:
    return f", in steps of {number(step)}" if step > 1 else ""


def _extent(block: Block) -> str:
    start = f"{number(block.lowest)} or below" if block.first is None else number(block.first)
    return f"{start} to at least {number(block.highest)} ({block.seen:,} seen)"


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


def _other_readings(
    numbering: Numbering, textbook: dict[str, Any] | None, rival: dict[str, Any] | None, prob: float
) -> Iterator[str]:
    def gives(figures: dict[str, Any]) -> str:
        low, high = number(figures["low"]), number(figures["high"])
        return f"{number(figures['median'])} ({percent(prob)} interval {low} to {high})"

    if rival and rival != textbook and numbering.rival:
        contrast = _contrast(numbering.rival, numbering)
        yield f"Also plausible: with {contrast}, the estimate is {gives(rival)}."
        if flags := _flags(numbering.rival, numbering):
            yield f"To choose that, {flags}."
    if textbook:
        yield f"The textbook reading ({_TEXTBOOK}) gives {gives(textbook)}."
        if rival == textbook:
            yield "With so little to go on, that is also plausible."
    elif numbering.textbook:
        yield f"The textbook reading ({_TEXTBOOK}) has no answer under this prior."


def _contrast(other: Numbering, chosen: Numbering) -> str:
    """Name what sets the `other` numbering apart from the `chosen` one."""
    parts = []
    if len(other.blocks) != len(chosen.blocks):
        parts.append(f"numbers issued in {counted(len(other.blocks), 'block')}")
    if other.step != chosen.step:
        parts.append(f"steps of {number(other.step)}")
    elif other.first != chosen.first:
        parts.append(
            "an unknown start" if other.first is None else f"a start at {number(other.first)}"
        )
    for role, strays in (
        ("set aside", set(other.strays) - set(chosen.strays)),
        ("counted", set(chosen.strays) - set(other.strays)),
    ):
        if strays:
            parts.append(f"{listed(list(map(str, sorted(strays))))} {role}")
    if other.layout.draws < other.layout.seen:
        parts.append(f"a clumped sample worth {counted(other.layout.draws, 'random serial')}")
    return listed(parts) or "a sample without clumps"


def _flags(other: Numbering, chosen: Numbering) -> str:
    """Say how to state the `other` numbering, if that can be done."""
    if len(other.blocks) != len(chosen.blocks) or other.strays != chosen.strays:
        return ""
    if other.step != chosen.step:
        return f"give --step {other.step} (step={other.step})"
    if other.first != chosen.first:
        first = "unknown" if other.first is None else other.first
        return f"give --first {first} (first={first!r})"
    return ""


def _how_random(numbering: Numbering) -> Iterator[str]:
    verdict, layout = numbering.randomness.verdict, numbering.layout
    if verdict == "even":
        yield "The serials are spread over their range as a random sample would be."
    elif verdict == "uneven":
        yield (
            "The serials are spread too unevenly for a random sample. If some numbers are less "
            "likely to be seen, as the newest often are, the count may lie outside the interval."
        )
    elif verdict == "clumped":
        yield (
            f"The serials come in clumps, as when runs are bought together, so the {layout.seen:,} "
            f"count as {counted(layout.draws, 'random serial')} and the interval is wider."
        )
