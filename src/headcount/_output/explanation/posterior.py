"""The posterior of a count, in words and pictures."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial, singledispatch
from typing import Any

from numpy.typing import NDArray

from headcount._core.errors import InputError, check_choice
from headcount._core.presentation import load_explanations
from headcount._core.results import IntervalKind
from headcount._core.wording import listed, number, percent
from headcount._distributions.base import Interval
from headcount._distributions.counts import CountDistribution
from headcount._distributions.decisions import Decision
from headcount._distributions.priors import DEFAULT_PRIOR, PowerLaw
from headcount._inference.conflict import conflict
from headcount._inference.evidence import Account, Evidence
from headcount._inference.posterior import Posterior
from headcount._inference.sensitivity import Sensitivity, sensitivity_of, share_cut_off
from headcount._output import curves
from headcount._output.answer import (
    COUNT_KEYS,
    Answer,
    Picture,
    Section,
    draw,
    explain,
    explain_evidence,
)
from headcount._output.explanation.distribution import (
    KINDS,
    draw_distribution,
    estimates,
    explain_decision,
    main_picture,
    summary_facts,
)
from headcount._output.figures import Axes, Style, plain
from headcount._output.headline import Headline, headline, rounding
from headcount._output.rows import describe_rows, draw_named, estimated_rows

_NOTABLE_CUT = 0.01
_SURPRISE = 0.001
_NEARLY_ALL = 0.8
_KIND_NAMES = {"equal-tailed": "equal-tailed", "hdi": "highest-density", "upper": "one-sided"}


@singledispatch
def opening(factor: Evidence, posterior: Posterior, interval: Interval) -> list[Headline | str]:
    """Return the first sentences of an answer, if this kind of evidence has its own."""
    return []


@explain.register(Posterior)
def explain_posterior(
    posterior: Posterior,
    prob: float,
    kind: IntervalKind = "equal-tailed",
    costs: tuple[float, float] | None = None,
) -> Answer:
    """Give the estimate, what was seen and assumed, and how much each assumption matters.

    With the `costs` of a unit too high and of a unit too low, give the best guess too.
    """
    decision = explain_decision(Decision(posterior, "absolute", *costs)) if costs else Answer("")
    interval = posterior.interval(prob, kind)
    accounts = [observation.account() for observation in posterior.evidence]
    own, prior = _explain_factors(posterior, prob), _explain_prior(posterior, prob)
    missed, clash = _explain_missed(posterior, prob), conflict(posterior)
    assumed = dict.fromkeys(sentence for each in accounts for sentence in each.assumed)
    if posterior.prior != DEFAULT_PRIOR or not prior.sections:
        assumed[f"The prior is {posterior.prior.describe()}."] = None
    said: list[Account | Answer] = [*accounts, own]
    opened = [each for factor in posterior.factors for each in opening(factor, posterior, interval)]
    noun = f"{_unit(posterior)} in all".lstrip() if _is_count(posterior) else ""
    usual = headline(interval, noun, quantity=_label(posterior).lower())
    first, *lead = opened or [own.headline or usual]
    peaks = [] if opened else list(_peaks(posterior, interval))
    # A median that the first sentence passes over, as it lies between peaks, is only a detail.
    passed = isinstance(first, Headline) and first.median not in (None, usual.median)
    estimate = replace(estimates(interval), detail=passed)
    misfit = " ".join(filter(None, (each.misfit for each in accounts)))

    def figures(*sections: Section) -> list[Section]:
        """Leave sections with figures to the details, if no model fits."""
        return [replace(each, detail=True) if misfit else each for each in sections]

    seen = [sentence for each in accounts for sentence in each.seen]
    stated = accounts[0].facts if len(accounts) == 1 else {"evidence": [a.facts for a in accounts]}
    added = {name: at for part in (decision, missed, own, prior) for name, at in part.facts.items()}
    return Answer(
        misfit or first,
        [
            Section("Warning", list(_warnings(posterior, clash, prob))),
            *figures(Section("Regardless", [str(first)]) if misfit else estimate),
            *figures(Section("Peaks", peaks), *(() if misfit else missed.sections)),
            *decision.sections,
            Section("Seen", seen),
            *(each for each in own.sections if not each.detail),
            Section("Assumed", list(assumed)),
            *figures(*prior.sections),
            *figures(Section("Classical", [line for each in accounts for line in each.classical])),
            *(each for each in own.sections if each.detail),
        ],
        {**COUNT_KEYS, **summary_facts(posterior, interval), **stated, **added, "conflict": clash},
        pictures=[main_picture(interval), *decision.pictures, *own.pictures, *prior.pictures],
        call=f"estimate({', '.join(map(repr, posterior.evidence))}, prior={posterior.prior!r})",
        lead=[*(() if misfit else lead), *own.lead],
        questions=[question for each in said for question in each.questions],
        models=posterior.models,
        methods=[
            *seen,
            *dict.fromkeys(sentence for each in said for sentence in each.methods),
            f"The prior on the count was {posterior.prior.describe()}.",
            "The posterior was summed over every count, without simulation, and is given as its "
            f"median and its {percent(prob)} {_KIND_NAMES[kind]} credible interval.",
        ],
        result=posterior,
        count=None if misfit else posterior,
    )


def _warnings(posterior: Posterior, clash: str | None, prob: float) -> Iterator[str]:
    if clash:
        yield clash
    prior, least = posterior.prior, max(factor.lower for factor in posterior.factors)
    # A power law says nothing of scale, so no count surprises it.
    if not isinstance(prior, PowerLaw) and _is_count(posterior) and prior.sf(least - 1) < _SURPRISE:
        yield (
            f"The evidence shows at least {number(least)}, which the prior all but rules out. "
            "One of them is wrong, and so is this estimate."
        )
    if len(posterior.factors) == 1 and (bound := posterior.factors[0].bound(prob)):
        yield f"With no {bound.missing}, the prior sets this estimate."
        yield f"The data say only that there are {bound.describe()}."


def _explain_factors(posterior: Posterior, prob: float) -> Answer:
    """Gather what each kind of evidence has to add. It may replace the first sentence."""
    for factor in posterior.factors:
        load_explanations(factor)
    parts = [explain_evidence(factor, posterior, prob) for factor in posterior.factors]
    return Answer(
        next((part.headline for part in parts if part.headline), ""),
        [section for part in parts for section in part.sections],
        {name: fact for part in parts for name, fact in part.facts.items()},
        pictures=[picture for part in parts for picture in part.pictures],
        lead=[sentence for part in parts for sentence in part.lead],
        questions=[question for part in parts for question in part.questions],
        methods=[sentence for part in parts for sentence in part.methods],
    )


def _explain_missed(posterior: Posterior, prob: float) -> Answer:
    """Say how many were not seen. Where nearly all were missed, that only repeats the estimate."""
    try:
        missed = posterior.missed
    except InputError:
        return Answer("")
    interval, none = missed.interval(prob), missed.pmf(0)
    sentences = [str(headline(interval, "not seen"))]
    if none >= _SURPRISE:
        sentences.append(f"The chance that none remain is {percent(none)}.")
    repeats = missed.median() > _NEARLY_ALL * posterior.median()
    return Answer(
        "",
        [Section("Missed", sentences, detail=repeats)],
        {"missed": summary_facts(missed, interval) | {"none": none}},
    )


def _peaks(posterior: Posterior, interval: Interval) -> Iterator[str]:
    averaged = any(len(factor.models()) > 1 for factor in posterior.factors)
    if averaged and (found := curves.separate_peaks(posterior)):
        write = rounding(interval)
        places = [f"{write(each.median)} ({each.probability:.0%})" for each in found]
        yield f"There are separate peaks, near {listed(places)}. Counts between them are unlikely."


def _explain_prior(posterior: Posterior, prob: float) -> Answer:
    facts: dict[str, Any] = {"prior": posterior.prior.describe()}
    # A user's own function may be slow, or undefined outside the prior that came with it.
    if not all(factor.smooth for factor in posterior.factors):
        return Answer("", facts=facts)
    table, cut_off, warning = sensitivity_of(posterior, prob), share_cut_off(posterior), []
    if cut_off >= _NOTABLE_CUT:
        warning = [
            f"The upper bound of {number(posterior.prior.support()[1])} is cutting off the answer.",
            f"Without it, {percent(cut_off)} of the probability would lie above."
            if cut_off < 1
            else "The evidence sets no limit of its own, so another bound gives another answer.",
        ]
    answer, verdict = explain(table, prob), table.verdict
    if posterior.prior == DEFAULT_PRIOR:  # It is not among the assumptions, so it is named here.
        verdict = verdict.replace("The prior", "The prior (1/N)", 1)
    caption = "The prior, and what the evidence made of it."
    return Answer(
        "",
        [Section("Upper bound", warning), Section("Sensitivity", [verdict], table)],
        facts | {"cut_off": cut_off, "sensitivity": {**answer.facts, "rows": table}},
        pictures=[*answer.pictures, Picture(caption, partial(_draw_with_prior, posterior))],
    )


@explain.register(Sensitivity)
def _explain_sensitivity(table: Sensitivity, prob: float) -> Answer:
    caption = f"The median and the {percent(table.prob)} interval under each prior."
    return Answer(
        table.verdict,
        facts={"decided_by": table.decided_by, "verdict": table.verdict, "prob": table.prob},
        table=table,
        pictures=[Picture(caption, partial(draw, table))],
    )


@draw.register(Sensitivity)
def _draw_sensitivity(table: Sensitivity, ax: Axes, style: Style) -> None:
    rows = estimated_rows(table)
    names = [plain(name).replace(", ", ",\n", 1) for name in table["prior"][rows]]
    draw_named(table, rows, names, ax, style, "Count")
    describe_rows(ax, len(rows), len(table), table.prob, "prior")


def _is_count(posterior: Posterior) -> bool:
    return isinstance(posterior, CountDistribution)


def _unit(posterior: Posterior) -> str:
    return next((each.unit for each in (*posterior.evidence, *posterior.factors) if each.unit), "")


def _label(posterior: Posterior) -> str:
    return _unit(posterior).capitalize() or ("Count" if _is_count(posterior) else "Value")


@draw.register(Posterior)
def draw_posterior(posterior: Posterior, ax: Axes, style: Style) -> None:
    """Draw the kind of picture that `style` asks for."""
    if style.kind == "prior":
        _draw_with_prior(posterior, ax, style)
    elif style.kind == "likelihood":
        _draw_likelihood(posterior, ax, style)
    elif style.kind is None or style.kind in KINDS:
        draw_distribution(posterior, ax, style, _label(posterior))
    else:
        pictures = _explain_factors(posterior, style.prob).pictures
        own = {each.kind: each for each in pictures if each.kind}
        check_choice(style.kind, "kind", [*KINDS, "likelihood", "prior", *own])
        own[style.kind].draw(ax, style)


def _draw_likelihood(posterior: Posterior, ax: Axes, style: Style) -> None:
    """Draw it over the counts that the evidence favours, which a strong prior could hide."""
    if _is_count(posterior) and all(factor.smooth for factor in posterior.factors):
        with suppress(InputError):
            posterior = posterior.with_prior(DEFAULT_PRIOR)

    def log_likelihood(n: NDArray[Any]) -> Any:
        if not _is_count(posterior):
            return sum(factor.log_likelihood(n.astype(float)) for factor in posterior.factors)
        origin = posterior.support()[0]  # Offsets tell apart counts that floats cannot.
        return sum(each.log_shape(origin, (n - origin).astype(float)) for each in posterior.factors)

    curve = curves.Curve(posterior, posterior.interval(), style, log_likelihood)
    curves.draw_curve(curve, ax, _label(posterior))


def _draw_with_prior(posterior: Posterior, ax: Axes, style: Style) -> None:
    first, last, _ = curves.readable_span(posterior, posterior.interval())
    prior = posterior.prior
    if not prior.proper:
        first = min(first, max(prior.support()[0], last // 100))
    else:
        first, last = min(first, prior.ppf(0.05)), max(last, prior.ppf(0.95))
    if (log := style.log) is None:
        log = _is_count(posterior) and last > 10 * posterior.ppf(0.75)
    named = {f"Prior: {prior.describe()}": prior, "Posterior": posterior}
    span = curves.Span(max(first, log), last, log)
    curves.draw_together(named, ax, span, _label(posterior), style)
