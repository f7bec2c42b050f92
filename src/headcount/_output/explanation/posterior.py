"""The posterior of a count, in words and pictures."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from headcount._core.conflict import conflict
from headcount._core.errors import InputError, check_choice
from headcount._core.evidence import Account
from headcount._core.posterior import Posterior
from headcount._core.sensitivity import sensitivity_of, share_cut_off
from headcount._core.wording import number, percent
from headcount._distributions.base import IntervalKind
from headcount._distributions.counts import CountDistribution
from headcount._distributions.decisions import Decision
from headcount._distributions.priors import PowerLaw
from headcount._output.answer import Answer, Picture, Section, draw, explain
from headcount._output.curves import Span, draw_together, readable_span
from headcount._output.explanation.decisions import draw_loss
from headcount._output.explanation.distribution import (
    DRAWINGS,
    draw_distribution,
    estimates,
    likely_range,
    main_picture,
    summary_facts,
)
from headcount._output.explanation.sensitivity import explain_sensitivity
from headcount._serials.explanation.classical import classical_facts, classical_sentences
from headcount._serials.explanation.numbering import explain_numbering
from headcount._serials.model.classical import classical_estimate
from headcount._serials.pictures import draw_serials

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NOTABLE_CUT = 0.01
_SURPRISE = 0.001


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
    decision = _explain_decision(Decision(posterior, "absolute", *costs)) if costs else Answer("")
    interval = posterior.interval(prob, kind)
    accounts = [observation.account() for observation in posterior.evidence]
    classical = _explain_classical(posterior, accounts, prob)
    numbering, prior = explain_numbering(posterior, prob), _explain_prior(posterior, prob)
    contradiction = conflict(posterior)
    assumed = dict.fromkeys(sentence for each in accounts for sentence in each.assumed)
    median = posterior.median()
    issued = " number was issued" if median == 1 else " numbers were issued"
    subject = issued if posterior.numbering else " in all" * _is_count(posterior)
    return Answer(
        f"About {number(median)}{subject}: {likely_range(interval)}.",
        [
            Section("Warning", list(_warnings(posterior, contradiction, prob))),
            estimates(posterior),
            *decision.sections,
            Section("Seen", [sentence for each in accounts for sentence in each.seen]),
            *numbering.sections,
            Section("Assumed", [*assumed, f"The prior is {posterior.prior.describe()}."]),
            *prior.sections,
            *classical.sections,
        ],
        {
            **summary_facts(posterior, interval),
            **(
                accounts[0].facts
                if len(accounts) == 1
                else {"evidence": [a.facts for a in accounts]}
            ),
            **decision.facts,
            **numbering.facts,
            **prior.facts,
            **classical.facts,
            "conflict": contradiction,
        },
        pictures=[
            main_picture(posterior, interval, _label(posterior)),
            *decision.pictures,
            *numbering.pictures,
            *prior.pictures,
        ],
        call=f"estimate({', '.join(map(repr, posterior.evidence))}, prior={posterior.prior!r})",
    )


def _warnings(posterior: Posterior, contradiction: str | None, prob: float) -> Iterator[str]:
    if contradiction:
        yield contradiction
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


def _explain_decision(decision: Decision) -> Answer:
    guess = decision.best_guess()
    loss = decision.expected_loss(np.array(float(guess))).item()
    sentence = (
        f"If each unit too high costs {number(decision.too_high)} and each too low "
        f"{number(decision.too_low)}, guess {number(guess)}. The expected cost is {number(loss)}."
    )
    return Answer(
        "",
        [Section("Decision", [sentence])],
        {"guess": guess, "expected_loss": loss},
        pictures=[Picture("What each guess is expected to cost.", partial(draw_loss, decision))],
    )


def _explain_classical(posterior: Posterior, accounts: list[Account], prob: float) -> Answer:
    """Give the frequentist figures. Those for serials would only lengthen the plain answer."""
    others = [sentence for each in accounts for sentence in each.classical]
    serials = posterior.numbering and classical_estimate(posterior.numbering, prob)
    if not serials:
        return Answer("", [Section("Classical", others)])
    section = Section("Classical", [*classical_sentences(serials), *others], detail=not others)
    return Answer("", [section], {"classical": classical_facts(serials)})


def _explain_prior(posterior: Posterior, prob: float) -> Answer:
    facts: dict[str, Any] = {"prior": posterior.prior.describe()}
    # A user's own function may be slow, or undefined outside the prior that came with it.
    if not all(factor.smooth for factor in posterior.factors):
        return Answer("", facts=facts)
    table, cut_off = sensitivity_of(posterior, prob), share_cut_off(posterior)
    answer = explain_sensitivity(table, prob)
    return Answer(
        "",
        [
            Section("Upper bound", list(_bound_warning(posterior, cut_off))),
            Section("Sensitivity", [table.verdict], table),
        ],
        facts | {"cut_off": cut_off, "sensitivity": {**answer.facts, "rows": table}},
        pictures=[
            *answer.pictures,
            Picture(
                "The prior, and what the evidence made of it.",
                partial(_draw, posterior, kind="prior"),
            ),
        ],
    )


def _bound_warning(posterior: Posterior, cut_off: float) -> Iterator[str]:
    if cut_off >= _NOTABLE_CUT:
        bound = number(posterior.prior.support()[1])
        yield f"The upper bound of {bound} is cutting off the answer."
        if cut_off < 1:
            yield f"Without it, {percent(cut_off)} of the probability would lie above."
        else:
            yield "The evidence sets no limit of its own, so another bound gives another answer."


def _is_count(posterior: Posterior) -> bool:
    return isinstance(posterior, CountDistribution)


def _label(posterior: Posterior) -> str:
    return "Numbers issued" if posterior.numbering else "Count" if _is_count(posterior) else "Value"


@draw.register(Posterior)
def _draw(posterior: Posterior, ax: Axes, *, kind: str = "density", **options: Any) -> None:
    check_choice(kind, "kind", [*DRAWINGS, "prior", "serials"])
    options.setdefault("xlabel", _label(posterior))
    if kind == "prior":
        _draw_with_prior(posterior, ax, **options)
    elif kind != "serials":
        draw_distribution(posterior, ax, kind=kind, **options)
    elif posterior.numbering and all(each.complete for each in posterior.numbering.samples):
        draw_serials(posterior.numbering, ax)
    else:
        raise InputError("There are no serials to draw. Use kind='density' for this evidence.")


def _draw_with_prior(
    posterior: Posterior, ax: Axes, *, xlabel: str, log: bool | None = None
) -> None:
    first, last, _ = readable_span(posterior, posterior.interval())
    prior = posterior.prior
    if not prior.proper:
        first = min(first, max(prior.support()[0], last // 100))
    else:
        first, last = min(first, prior.ppf(0.05)), max(last, prior.ppf(0.95))
    if log is None:
        log = _is_count(posterior) and last > 10 * posterior.ppf(0.75)
    curves = {f"Prior: {prior.describe()}": prior, "Posterior": posterior}
    draw_together(curves, ax, Span(max(first, log), last, log), xlabel)
