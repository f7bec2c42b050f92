"""A plan, in words and as a picture."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING

from headcount._core.results import Columns, Fact, Table
from headcount._core.spelling import option
from headcount._core.wording import counted, number, percent
from headcount._output.answer import Answer, Picture, Section, draw, explain
from headcount._output.figures import GREY, ORANGE, Style, label_numbers
from headcount._output.headline import Headline, likely_range, rounding
from headcount._plan.model.discovery import DiscoveryPlan
from headcount._plan.model.plan import Plan
from headcount._repeats.pictures import draw_discovery

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def _rounded(plan: Table) -> Table:
    """Return the table with its percentages written to two digits."""

    def written(cells: list[float]) -> list[str]:
        return [percent(float(f"{cell / 100:.2g}")) if cell < math.inf else "" for cell in cells]

    return Columns(
        {
            name.removesuffix("_percent"): written(cells.tolist()) if "percent" in name else cells
            for name, cells in plan.columns.items()
        }
    )


def _headline(plan: Plan, purpose: str) -> Headline:
    advice = plan.study.instruction(plan.size) if plan.size else "Nothing more is needed"
    return Headline(f"{advice} {purpose}.", quantity=f"{plan.unit} to collect", median=plan.size)


def _facts(plan: Plan) -> dict[str, Fact]:
    names = "size", "unit", "width", "width_now", "prob", "chance"
    return {name: getattr(plan, name) for name in names} | dict.fromkeys(
        ("kinds", "novelty", "times")
    )


@explain.register(Plan)
def _explain(plan: Plan, prob: float) -> Answer:
    study = plan.study
    goal = f"{percent(plan.prob)} interval no wider than {percent(plan.width)} of the estimate"
    so_far, assumed = [], [study.assumption]
    if study.now:
        now = study.now.interval(plan.prob)
        so_far.append(
            f"About {rounding(now)(study.now.median())}: {likely_range(now)}, "
            f"a width of {percent(plan.width_now)}."
        )
    if study.belief and study.belief is not study.now:
        assumed.append(f"The count is near your guess of {number(study.belief.median())}.")
    if study.belief:
        assumed.append(
            f"The size allows for bad luck: it is enough {percent(plan.chance)} of the time."
        )
    else:
        assumed.append(
            f"The count is large. A guess at it ({option('about')}) makes the plan more exact."
        )
    return Answer(
        _headline(plan, f"for a {goal}"),
        [Section("So far", so_far), Section("Assumed", assumed if plan.size else [])],
        _facts(plan),
        methods=[
            f"The sample size is the least that gives a {goal}, for each outcome between the "
            f"{percent(1 - plan.chance)} and {percent(plan.chance)} points of its predictive "
            "distribution.",
            *assumed,
        ],
        table=plan,
        shown=_rounded(plan),
        pictures=[Picture("The width to expect from a study of each size.", partial(draw, plan))],
    )


@draw.register(Plan)
def _draw(plan: Plan, ax: Axes, style: Style) -> None:
    from matplotlib.ticker import PercentFormatter

    ax.plot(
        plan.columns["size"].astype(float),
        plan.columns["width_percent"] / 100,
        "o-",
        color=style.color,
        label=style.label,
    )
    ax.plot(float(plan.size), plan.width_after(plan.size), "o", color=ORANGE, markersize=9)
    ax.axhline(plan.width, color=GREY, linestyle=":")
    ax.set(xlabel=plan.unit.capitalize(), ylabel=f"Width of the {percent(plan.prob)} interval")
    ax.set_ylim(bottom=0)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    label_numbers(ax.xaxis)


@explain.register(DiscoveryPlan)
def _explain_discovery(plan: DiscoveryPlan, prob: float) -> Answer:
    goals = [f"have seen {counted(plan.kinds, 'kind')}"] if plan.kinds else []
    if plan.novelty:
        goals.append(f"bring the chance of a new kind down to {percent(plan.novelty)}")
    goal, times = " and ".join(goals), plan.times(plan.size)
    growth = f"{number(round(times, 1))} times the sample in all"
    assumed = [
        plan.study.assumption,
        f"The figures allow for bad luck: they are reached {percent(plan.chance)} of the time.",
    ]
    return Answer(
        _headline(plan, f"({growth}) " * bool(plan.size) + f"to {goal}"),
        [
            Section("So far", plan.repeats.account().seen),
            Section("Assumed", assumed if plan.size else []),
        ],
        _facts(plan) | {"kinds": plan.kinds, "novelty": plan.novelty, "times": times},
        methods=[f"The sample size is the least that is predicted to {goal}.", *assumed],
        table=plan,
        shown=_rounded(plan),
        pictures=[Picture("The kinds found as the sample grows.", partial(draw, plan))],
    )


@draw.register(DiscoveryPlan)
def _draw_discovery(plan: DiscoveryPlan, ax: Axes, style: Style) -> None:
    draw_discovery(plan.repeats, 2 * plan.times(plan.size), style.prob, ax, style)
    ax.axvline(plan.repeats.draws + plan.size, color=ORANGE)
    if plan.kinds:
        ax.axhline(plan.kinds, color=GREY, linestyle=":")
