"""Repeats in words and pictures: what more sampling will show, and how far the total is known."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, cast

import numpy as np

from headcount._core.results import Columns, Facts
from headcount._core.wording import number, percent
from headcount._distributions.priors import DEFAULT_PRIOR
from headcount._inference.posterior import Posterior, Prior, combine
from headcount._numerics.special import summary_levels
from headcount._output.answer import Answer, Picture, Section, draw, explain, explain_evidence
from headcount._output.explanation.distribution import summary_facts
from headcount._output.figures import ORANGE, Style, label_numbers
from headcount._output.headline import Headline, headline, rounding
from headcount._output.rows import draw_rows
from headcount._repeats.api import Repeats
from headcount._repeats.api.groups import RepeatsGroups
from headcount._repeats.model.abundance import CLASSES
from headcount._repeats.model.frequencies import rarefied
from headcount._repeats.reader.matrix import ALL_TOGETHER

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BARELY_DETERMINED = 3
"""A total is called so if the ends of its 90% interval differ by more than this factor."""
_AFTER_THE_TOTAL = "Estimate", "Missed", "Later", "Sensitivity"
"""The sections that are left to the report when an extrapolation leads."""
_TINY_CHANCE = 1e-5
_POINTS = 24


@explain.register(Repeats)
def explain_repeats(repeats: Repeats, prob: float, prior: Prior = DEFAULT_PRIOR) -> Answer:
    """Lead with the kinds at `times` if that was asked, and otherwise with what is determined."""
    if (bound := repeats.bound(prob)) and not prior.proper:
        total, more, doubt = explain(bound, prob), _explain_more(repeats, prob, prior), []
        total = replace(
            total,
            sections=[*total.sections, *more.sections],
            facts={**total.facts, **more.facts},
            pictures=[*total.pictures, *more.pictures],
        )
        lead, figure = cast("Headline", total.headline), str(total.headline)
        usual = f"{lead.before}{_kinds(bound.low)}{lead.after}"
        lead = replace(lead, usual=usual, quantity="kinds")
    else:
        posterior = combine(prior, (repeats,))
        total, doubt = explain(posterior, prob), _doubt(repeats, posterior, prob)
        figure = str(headline(interval := posterior.interval(prob)))
        lead = headline(interval, _kinds(posterior.median()), after="in all", quantity="kinds")
    account, times = repeats.account(), repeats.fit.times
    classical = Section("Classical", account.classical)
    sections = {each.title: each for each in (*total.sections, classical)}
    if not account.misfit and (repeats.times or doubt):
        sections.pop("Total", None)
        sections = {"Total": Section("Total", doubt or [figure])} | {
            title: replace(each, detail=True) if title in _AFTER_THE_TOTAL else each
            for title, each in sections.items()
        }
        later, whole = repeats.extrapolate(times), times == repeats.fit.greatest_times
        when = "in all" if whole else f"at {times:,.4g} times the sample"
        noun, name = _kinds(later.median()), "kinds" if whole else "extrapolation"
        lead = headline(later.interval(prob), noun, after=when, quantity=name)
    pictures = sorted(total.pictures, key=lambda each: each.kind not in ("discovery", "counts"))
    headed = replace(total, headline=account.misfit or lead, pictures=pictures)
    return replace(headed, sections=list(sections.values()))


@explain_evidence.register(Repeats)
def _explain_factor(repeats: Repeats, posterior: Posterior, prob: float) -> Answer:
    more = _explain_more(repeats, prob, posterior.prior)
    doubt = _doubt(repeats, posterior, prob)
    readings = posterior.readings_of(repeats) if posterior.factors[1:] else posterior.readings
    families: list[Facts] = [
        {"model": each.model.name, "probability": each.probability} for each in readings
    ]
    return replace(
        more,
        sections=[Section("Total", doubt, detail=not repeats.fit.check.fits), *more.sections],
        facts={**more.facts, "determined": not doubt, "readings": families},
    )


def _doubt(repeats: Repeats, posterior: Posterior, prob: float) -> list[str]:
    """Give the total as a rough one, with the reason, if the total is barely determined."""
    low, high = posterior.interval()
    if high <= _BARELY_DETERMINED * low or repeats.fraction or posterior.prior != DEFAULT_PRIOR:
        return []
    interval = posterior.interval(prob)
    least, middle, most = map(rounding(interval), (interval.low, posterior.median(), interval.high))
    return [
        f"{percent(prob)} likely between {least} and {most}, with a median of {middle}.",
        "The range is wide because many kinds may be too rare to show.",
    ]


def _explain_more(repeats: Repeats, prob: float, prior: Prior) -> Answer:
    """Say what further items will show: the next one, and many times as many."""
    later, novelty = repeats.extrapolate(times := repeats.fit.times), repeats.novelty
    quantiles = novelty.ppf(summary_levels(prob)).tolist()
    chances = dict(zip(("median", "low", "high"), quantiles, strict=True))
    middle, low, high = map(_chance, quantiles)
    kinds = f"At {times:,.4g} times the sample, {headline(later.interval(prob), lead='about')}"
    new = f"New with a chance of about {middle}: {percent(prob)} likely between {low} and {high}."
    # An extrapolation takes no account of the prior, and so could contradict a stated one.
    stated = prior != DEFAULT_PRIOR
    misfit = not repeats.fit.check.fits
    no_later = misfit or stated or times >= repeats.fit.greatest_times or bool(repeats.bound())
    no_next = misfit or repeats.fraction == 1 or repeats.units > 0
    discovery = partial(draw_discovery, repeats, times, prob)
    return Answer(
        "",
        [Section("Later", [kinds], detail=no_later), Section("Next item", [new], detail=no_next)],
        {
            "extrapolation": {"times": times, **summary_facts(later, later.interval(prob))},
            "novelty": {**chances, "mean": novelty.mean(), "mode": novelty.mode()}
            | {"prob": prob, "mass": prob, "interval": "equal-tailed"},
        },
        pictures=[
            Picture("The kinds found as the sample grows.", discovery, "discovery"),
            Picture("The counts seen and those fitted.", partial(draw_counts, repeats), "counts"),
        ],
    )


def _chance(share: float) -> str:
    """Write a chance to two digits, and never as certainty."""
    if share < _TINY_CHANCE:
        return f"1 in {number(round(float(f'{1 / share:.2g}')))}"
    return percent(float(f"{share:.2g}") if share < 0.99 else 1 - float(f"{1 - share:.1g}"))


def _kinds(count: float) -> str:
    return "kind" if count == 1 else "kinds"


@draw.register(Repeats)
def _draw(repeats: Repeats, ax: Axes, style: Style) -> None:
    draw_discovery(repeats, repeats.fit.times, style.prob, ax, style)


@explain.register(RepeatsGroups)
def _explain_groups(groups: RepeatsGroups, prob: float) -> Answer:
    misfits = not groups["fits"].all()
    legend = [
        "Novelty is the chance that the next item is new. Later is the kinds at "
        f"{groups.times:,.4g} times the sample, and median the kinds in all, each with its "
        f"{percent(groups.prob)} interval.",
        *["Where nothing was seen twice, low is a one-sided bound."]
        * bool((np.ma.getmaskarray(groups["high"]) > np.ma.getmaskarray(groups["low"])).any()),
        *["Where no model fits, there is no estimate."] * misfits,
    ]
    seen, assumed = groups.account.seen, groups.account.assumed
    return Answer(
        _groups_headline(groups),
        [Section("Columns", legend), Section("Seen", seen), Section("Assumed", assumed)],
        {"times": groups.times, "prob": groups.prob},
        table=groups,
        shown=Columns({name: groups[name] for name in groups.columns if misfits or name != "fits"}),
        pictures=[Picture("The kinds in each group.", partial(draw, groups))],
        questions=groups.account.questions,
        methods=[*seen, *assumed, *groups.account.methods],
    )


def _groups_headline(groups: RepeatsGroups) -> Headline | str:
    """Give the kinds in all samples together if a row has them, and otherwise the extremes."""
    medians, names = np.ma.array(groups["median"]), next(iter(groups.labels.values()))
    if not medians.count():
        return "No group's total can be estimated."
    if names[-1] == ALL_TOGETHER and medians[-1] is not np.ma.masked:
        whole = cast("Posterior", groups.posterior_of_row(len(groups) - 1))
        noun = _kinds(whole.median())
        return headline(whole.interval(groups.prob), noun, after=ALL_TOGETHER, quantity="kinds")
    ends = (f"{number(medians[at])} ({names[at]})" for at in (medians.argmin(), medians.argmax()))
    start = f"About {' to '.join(dict.fromkeys(ends))} "
    rest = f" in each of {medians.count():,} groups." if medians.count() > 1 else "."
    return Headline(f"{start}kinds{rest}", start, rest, "kinds")


@draw.register(RepeatsGroups)
def _draw_groups(groups: RepeatsGroups, ax: Axes, style: Style) -> None:
    draw_rows(groups, groups.labels, groups.prob, ax, style, "Kinds in all")


def draw_discovery(repeats: Repeats, times: float, prob: float, ax: Axes, style: Style) -> None:
    """Draw the kinds against the items: the mean in smaller samples, and a band in larger ones."""
    shares = np.linspace(0, 1, _POINTS) ** 2
    kinds, size = rarefied(repeats.frequencies, shares), repeats.units or repeats.draws
    ax.plot(size * shares, kinds, color=style.color, label=style.label)
    multiples = np.geomspace(1, min(times, repeats.fit.greatest_times), _POINTS)
    levels = summary_levels(prob)
    median, low, high = np.transpose([repeats.extrapolate(each).ppf(levels) for each in multiples])
    draws = size * multiples
    ax.plot(draws, median, "--", color=style.color)
    ax.fill_between(draws, low, high, color=style.color, alpha=0.2, linewidth=0)
    ax.plot(size, repeats.seen, "o", color=style.color)
    sampled = "Units sampled" if repeats.units else "Items sampled"
    ax.set(xlabel=sampled, ylabel=f"{style.quantity('Kinds')} seen")
    ax.set_title(f"Extrapolated with its {percent(prob)} interval", loc="left")
    ax.update_datalim([(0, 0)])
    ax.margins(x=0.02)
    label_numbers(ax.xaxis)
    label_numbers(ax.yaxis)


def draw_counts(repeats: Repeats, ax: Axes, style: Style) -> None:
    """Draw how many kinds were seen how often, and how many the average of the models expects."""
    ends = [*(f"\N{EN DASH}{stop - 1}" for stop in CLASSES[1:]), "+"]
    names = [
        f"{start}{end}".removesuffix(f"\N{EN DASH}{start}")
        for start, end in zip(CLASSES, ends, strict=True)
    ]
    shown = slice(np.flatnonzero(repeats.fit.sample.counts)[-1] + 2)
    ax.bar(
        names[shown], repeats.fit.sample.counts[shown], color=style.color, alpha=0.5, label="Seen"
    )
    ax.plot(names[shown], repeats.fit.fitted[shown], "o", color=ORANGE, label="Fitted")
    ax.set(
        xlabel="Units seen in" if repeats.units else "Times seen", ylabel=style.quantity("Kinds")
    )
    ax.tick_params("x", labelsize="small", rotation=45 * (shown.stop > 8))
    ax.legend(frameon=False)
    label_numbers(ax.yaxis)
