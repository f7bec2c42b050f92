"""Proportions, in words and pictures."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from headcount._core.errors import check_choice
from headcount._core.results import IntervalKind
from headcount._core.wording import counted, percent
from headcount._distributions.beta import Beta
from headcount._output.answer import Answer, Picture, Section, draw, explain
from headcount._output.curves import Curve, Span, draw_curve, draw_together
from headcount._output.explanation.distribution import (
    KINDS,
    draw_distribution,
    estimates,
    main_picture,
    summary_facts,
)
from headcount._output.figures import Style
from headcount._output.headline import Headline, likely_range, rounding
from headcount._output.rows import draw_rows
from headcount._proportion.model.pooling import describe_pooling
from headcount._proportion.model.posterior import FLAT, Proportion, Proportions

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LABEL = "Proportion"


@explain.register(Beta)
def explain_proportion(beta: Beta, prob: float, kind: IntervalKind = "equal-tailed") -> Answer:
    """Give the estimate or, for an array, a table of them, with what was seen and assumed."""
    if beta.shape:
        return explain(Proportions(beta, prob, kind), prob)
    interval = beta.interval(prob, kind)
    seen = beta if isinstance(beta, Proportion) else None
    sections, pictures, call = [estimates(interval)], [main_picture(interval)], repr(beta)
    facts = summary_facts(beta, interval) | {"a": beta.a, "b": beta.b}
    facts |= dict.fromkeys(["successes", "trials", "prior"])
    if seen:
        sections += [*_background(seen), *_comparisons(seen.successes, seen.trials, prob)]
        facts |= {"successes": seen.successes, "trials": seen.trials, "prior": _prior(seen)}
        caption = "The prior, and what the trials made of it."
        pictures.append(Picture(caption, partial(_draw_with_prior, seen)))
        call = f"proportion({seen.successes}, {seen.trials}, prior={seen.prior!r})"
    rest = f" is about {rounding(interval)(beta.median())}: {likely_range(interval)}."
    figures = "proportion", beta.median(), interval.low, interval.high, beta
    headline = Headline(f"The proportion{rest}", "The proportion of ", rest, *figures)
    methods = _methods(seen, prob, kind)
    return Answer(headline, sections, facts, pictures=pictures, call=call, methods=methods)


@explain.register
def _explain_table(table: Proportions, prob: float) -> Answer:
    medians, names = table["median"], table.labels.values()
    ends = (
        f"{rounding(table.posterior_of_row(at).interval())(medians[at])} "
        f"({', '.join(str(each[at]) for each in names)})"
        for at in ((int(medians.argmin()), int(medians.argmax())) if len(table) else ())
    )
    rest = (
        f" in {counted(len(table), 'group')}: about {' to '.join(dict.fromkeys(ends))}. Each is "
        f"{percent(table.prob)} likely between low and high."
    )
    seen = table.distribution if isinstance(table.distribution, Proportion) else None
    return Answer(
        Headline(f"Proportions{rest}", "Proportions of ", rest, "proportion"),
        _background(seen, table.notes) if seen else [],
        {
            "prob": table.prob,
            "interval": table.kind,
            "groups": len(table),
            "prior": _prior(seen) if seen else None,
        },
        table,
        [Picture("Each group's estimate and interval.", partial(_draw_table, table))],
        questions=table.account.questions,
        methods=_methods(seen, table.prob, table.kind),
    )


def _methods(result: Proportion | None, prob: float, kind: IntervalKind) -> list[str]:
    if not result:
        return []
    name = "highest-density" if kind == "hdi" else kind
    return [
        *(sentence for each in _background(result) for sentence in each.sentences),
        "The posterior is the conjugate beta distribution." if result.prior else describe_pooling(),
        f"It is given as its median and its {percent(prob)} {name} credible interval.",
    ]


def _prior(result: Proportion) -> str:
    return result.prior.describe() if result.prior else "learnt from the groups"


def _comparisons(hits: float, trials: float, prob: float) -> list[Section]:
    """Set other priors, and the interval of Clopper and Pearson, beside one proportion."""
    if not trials:
        return []
    misses = trials - hits
    flat, jeffreys = (Beta(hits + each, misses + each) for each in (1, 0.5))
    write = rounding(flat.interval(prob))
    low = Beta(hits, misses + 1).ppf((1 - prob) / 2) if hits else 0
    high = Beta(hits + 1, misses).ppf((1 + prob) / 2) if misses else 1
    medians = (
        f"The estimate is {write(flat.median())} under a flat prior, and "
        f"{write(jeffreys.median())} under Jeffreys's."
    )
    classical = (
        f"The share of successes is {write(hits / trials)}, with an exact {percent(prob)} "
        f"confidence interval of {write(low)} to {write(high)}."
    )
    return [
        Section("Sensitivity", [medians], detail=True),
        Section("Classical", [classical], detail=True),
    ]


def _background(result: Proportion, notes: Sequence[str] = ()) -> list[Section]:
    successes, trials = (
        int(np.sum(each, dtype=object)) for each in (result.successes, result.trials)
    )
    where = "in a group " if result.shape else ""
    flat = ", which makes every proportion equally likely" * (_prior(result) == FLAT.describe())
    assumed = [
        f"The trials {where}are independent, each with the same chance of success.",
        f"The prior is {_prior(result)}{flat}.",
    ]
    seen = f"{counted(successes, 'success', 'successes')} in {counted(trials, 'trial')}."
    return [Section("Seen", [seen, *notes]), Section("Assumed", assumed)]


@draw.register(Beta)
def _draw(beta: Beta, ax: Axes, style: Style) -> None:
    own = ["likelihood", "prior"] if isinstance(beta, Proportion) else []
    check_choice(style.kind or "density", "kind", [*KINDS, *own])
    if beta.shape:
        _draw_table(Proportions(beta, style.prob, style.interval), ax, style)
    elif style.kind == "prior" and isinstance(beta, Proportion):
        _draw_with_prior(beta, ax, style)
    elif style.kind == "likelihood" and isinstance(beta, Proportion):
        # The likelihood has the shape of the posterior under a flat prior.
        flat = Beta(beta.successes + 1, beta.trials - beta.successes + 1)
        draw_curve(Curve(flat, flat.interval(style.prob), style, flat.logpdf), ax, _LABEL)
    else:
        draw_distribution(beta, ax, style, _LABEL)


def _draw_with_prior(result: Proportion, ax: Axes, style: Style) -> None:
    prior = {f"Prior: {_prior(result)}": result.prior} if result.prior else {}
    curves = prior | {f"Posterior: {result.describe()}": result}
    ends = [each.ppf([0.001, 0.999]) for each in curves.values()]
    draw_together(curves, ax, Span(np.min(ends), np.max(ends), log=False), _LABEL, style)


@draw.register(Proportions)
def _draw_table(table: Proportions, ax: Axes, style: Style) -> None:
    draw_rows(table, table.labels, table.prob, ax, style, _LABEL)
