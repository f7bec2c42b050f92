"""Repeats in words: what more sampling will show, and how far the total is determined."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from headcount._core.posterior import Posterior, Prior, combine
from headcount._core.wording import counted, number, percent
from headcount._distributions.base import Interval
from headcount._distributions.priors import DEFAULT_PRIOR
from headcount._output.answer import Answer, Picture, Section, draw, explain, explain_evidence
from headcount._output.checks import Check, check_readings, describe_checks
from headcount._output.explanation.distribution import main_picture, summary_facts
from headcount._output.figures import Style
from headcount._output.headline import Headline, headline, rounding
from headcount._output.rows import draw_rows
from headcount._repeats.api.groups import RepeatsGroups
from headcount._repeats.api.repeats import DEFAULT_TIMES, Repeats
from headcount._repeats.pictures import draw_counts, draw_discovery

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BARELY_DETERMINED = 3
"""A total is called so if the ends of its 90% interval differ by more than this factor."""


@explain.register(Repeats)
def explain_repeats(
    repeats: Repeats, prob: float, times: float | None = None, prior: Prior = DEFAULT_PRIOR
) -> Answer:
    """Lead with the kinds at `times` if that was asked, and otherwise with what is determined."""
    multiple = min(DEFAULT_TIMES if times is None else times, repeats._fit.greatest_times)
    later, account = repeats.extrapolate(multiple), repeats.account()
    total = _explain_total(repeats, prob, prior)
    more = _explain_more(repeats, multiple, prob)
    if times is None and total.headline:
        # An extrapolation takes no account of the prior, and so could contradict it.
        unasked = more.sections if prior == DEFAULT_PRIOR else more.sections[1:]
        lead, sections = total.headline, [*total.sections[1:], *unasked]
    else:
        whole = multiple == repeats._fit.greatest_times
        when = "in all" if whole else f"at {multiple:,.4g} times the sample"
        lead = headline(later.interval(prob), _kinds(later.median()), after=when)
        sections = [*total.sections, *more.sections[1:]]
    assumed = [*account.assumed, *[f"The prior is {prior.describe()}."] * (prior != DEFAULT_PRIOR)]
    return Answer(
        lead,
        [
            *sections,
            Section("Seen", account.seen),
            Section("Assumed", assumed),
            Section("Classical", account.classical),
        ],
        {**total.facts, **account.facts, **more.facts},
        pictures=[*more.pictures, *total.pictures],
        call=repr(repeats),
    )


def _explain_total(repeats: Repeats, prob: float, prior: Prior) -> Answer:
    """Give the total in a first section, and as a headline too if it deserves to be one."""
    if (bound := repeats.bound(prob)) and not prior.proper:
        least, sure = (
            f"There are at least {number(bound.low)} ",
            f", with {percent(prob)} confidence.",
        )
        limit = "Nothing was seen twice, so the sample sets no upper limit."
        return Answer(
            Headline(f"{least}{_kinds(bound.low)}{sure}", least, sure),
            [Section("Total", [f"It is {bound.describe()}."]), Section("Limit", [limit])],
            dict.fromkeys(["median", "mean", "mode"])
            | {"low": bound.low, "high": bound.high, "prob": prob, "interval": "one-sided"},
        )
    posterior = combine(prior, (repeats,))
    interval, missed = posterior.interval(prob), posterior.missed.interval(prob)
    doubt = _doubt(posterior, prob) if prior == DEFAULT_PRIOR and not repeats.fraction else []
    none = posterior.missed.pmf(0)
    remaining = [_figure(missed)]
    if 0.001 <= none < 1:
        remaining.append(f"The chance that none remain is {percent(none)}.")
    families = {each.model.name: each.probability for each in posterior.readings}
    checked = describe_checks(_checks(repeats, posterior), rounding(interval))
    return Answer(
        "" if doubt else headline(interval, _kinds(posterior.median()), after="in all"),
        [
            Section("Total", doubt or [_figure(interval)]),
            Section("Missed", remaining, detail=bool(doubt)),
            Section("Checked", checked, detail=True),
        ],
        summary_facts(posterior, interval)
        | {
            "determined": not doubt,
            "missed": summary_facts(posterior.missed, missed) | {"none": none},
            "families": families,
        },
        pictures=[main_picture(interval, "Kinds in all")],
    )


def _doubt(posterior: Posterior, prob: float) -> list[str]:
    """Give a lower bound, and the reason for it, if the total is barely determined."""
    low, high = posterior.interval()
    if high <= _BARELY_DETERMINED * low:
        return []
    interval = posterior.interval(prob)
    least, middle, most = map(rounding(interval), (interval.low, posterior.median(), interval.high))
    return [
        "Barely determined, as many kinds may be too rare to show.",
        f"{percent(prob)} likely at least {least} and at most {most}, with a median of {middle}.",
    ]


def _explain_more(repeats: Repeats, times: float, prob: float) -> Answer:
    """Say what further items will show: in a first section at `times`, and then the next one."""
    later, novelty = repeats.extrapolate(times), repeats.novelty
    middle, low, high = map(_chance, (novelty.median(), *novelty.interval(prob)))
    kinds = f"At {times:,.4g} times the sample, {_figure(later.interval(prob), 'about')}"
    new = f"New with a chance of about {middle}: {percent(prob)} likely between {low} and {high}."
    unsaid = times >= repeats._fit.greatest_times or bool(repeats.bound())
    return Answer(
        "",
        [
            Section("Later", [kinds], detail=unsaid),
            Section("Next item", [new], detail=repeats.fraction == 1),
        ],
        {
            "extrapolation": {"times": times, **summary_facts(later, later.interval(prob))},
            "novelty": summary_facts(novelty, novelty.interval(prob)),
        },
        pictures=[
            Picture(
                "The kinds found as the sample grows.",
                partial(draw_discovery, repeats, times, prob),
                "discovery",
            ),
            Picture("The counts seen and those fitted.", partial(draw_counts, repeats), "counts"),
        ],
    )


def _checks(repeats: Repeats, posterior: Posterior) -> list[Check]:
    families = check_readings("the family of abundances", posterior.readings_of(repeats))
    return [families, Check("that the sample is random", tested=False)]


def _figure(interval: Interval[Any], lead: str = "About") -> str:
    return str(headline(interval, lead=lead))


def _chance(share: float) -> str:
    """Write a chance to two digits, and never as certainty."""
    return percent(float(f"{share:.2g}") if share < 0.99 else 1 - float(f"{1 - share:.1g}"))


def _kinds(count: float) -> str:
    return "kind" if count == 1 else "kinds"


@explain_evidence.register(Repeats)
def _explain_factor(repeats: Repeats, posterior: Posterior, prob: float) -> Answer:
    more = _explain_more(repeats, min(DEFAULT_TIMES, repeats._fit.greatest_times), prob)
    return Answer(
        "",
        [Section("Total", _doubt(posterior, prob)), *more.sections],
        more.facts,
        pictures=more.pictures,
        checks=_checks(repeats, posterior),
    )


@draw.register(Repeats)
def _draw(repeats: Repeats, ax: Axes, style: Style) -> None:
    draw_discovery(repeats, DEFAULT_TIMES, style.prob, ax, style)


@explain.register(RepeatsGroups)
def _explain_groups(groups: RepeatsGroups, prob: float) -> Answer:
    legend = [
        "Novelty is the chance that the next item is new. Later is the kinds at "
        f"{groups.times:,.4g} times the sample, and median the kinds in all.",
        *["Where nothing was seen twice, low is a one-sided bound."]
        * np.ma.is_masked(groups["high"]),
    ]
    count = f" in {counted(len(groups), 'group')}, with {percent(groups.prob)} intervals."
    return Answer(
        Headline(f"The kinds{count}", "The ", count),
        [
            Section("Columns", legend),
            Section("Seen", [f"{counted(int(groups['draws'].sum()), 'item')}.", *groups.notes]),
            Section("Assumed", ["The items of each group were drawn at random."]),
        ],
        {"times": groups.times, "prob": groups.prob},
        table=groups,
        pictures=[Picture("The kinds in each group.", partial(draw, groups))],
    )


@draw.register(RepeatsGroups)
def _draw_groups(groups: RepeatsGroups, ax: Axes, style: Style) -> None:
    rows = np.flatnonzero(~np.ma.getmaskarray(groups["median"]))
    if rows.size:
        labels = {name: groups[name] for name in groups.by}
        draw_rows(groups, labels, groups.prob, ax, style, "Kinds in all")
