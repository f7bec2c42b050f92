"""A plan, in words and as a picture."""

import math
from functools import partial

from headcount._core.results import Columns
from headcount._core.spelling import option
from headcount._core.wording import counted, number, percent
from headcount._output.answer import Answer, Picture, Section, draw, explain
from headcount._output.figures import GREY, ORANGE, Axes, Style, label_numbers
from headcount._output.headline import Headline, likely_range, rounding
from headcount._plan.model.plan import DiscoveryPlan, Plan
from headcount._repeats.explanation import draw_discovery

_FACTS = "size", "unit", "width", "width_now", "prob", "chance", "kinds", "novelty"


@explain.register(Plan)
def _explain(plan: Plan, prob: float) -> Answer:
    now, belief, sure = plan.known.now, plan.known.belief, percent(plan.chance)
    so_far, assumed, times = list[str](), [plan.study.assumption], None
    if isinstance(plan, DiscoveryPlan):
        goals = [f"have seen {counted(plan.kinds, 'kind')}"] if plan.kinds else []
        if plan.novelty:
            goals.append(f"bring the chance of a new kind down to {percent(plan.novelty)}")
        goal, times = f"to {' and '.join(goals)}", plan.times(plan.size)
        purpose = f"({number(round(times, 1))} times the sample in all) " * bool(plan.size) + goal
        rule, caption = f"is predicted {goal}", "The kinds found as the sample grows."
        so_far += plan.repeats.account().seen
        assumed.append(f"The figures allow for bad luck: they are reached {sure} of the time.")
    else:
        goal = f"{percent(plan.prob)} interval no wider than {percent(plan.width)} of the estimate"
        purpose, caption = f"for a {goal}", "The width to expect from a study of each size."
        rule = (
            f"gives a {goal}, for each outcome between the {percent(1 - plan.chance)} and {sure} "
            "points of its predictive distribution"
        )
        if now:
            ends = now.interval(plan.prob)
            figures = f"{rounding(ends)(now.median())}: {likely_range(ends)}"
            so_far.append(f"About {figures}, a width of {percent(plan.width_now)}.")
        if belief and belief is not now:
            assumed.append(f"The count is near your guess of {number(belief.median())}.")
        assumed.append(
            f"The size allows for bad luck: it is enough {sure} of the time."
            if belief
            else f"The count is large. A guess at it ({option('about')}) makes the plan more exact."
        )
    advice = plan.study.instruction.format(size=f"{plan.size:,}", s="s" * (plan.size != 1))
    sentence = f"{advice if plan.size else 'Nothing more is needed'} {purpose}."
    return Answer(
        Headline(sentence, quantity=f"{plan.unit} to collect", median=plan.size),
        [Section("So far", so_far), Section("Assumed", assumed if plan.size else [])],
        {name: getattr(plan, name, None) for name in _FACTS} | {"times": times},
        methods=[f"The sample size is the least that {rule}.", *assumed],
        table=plan,
        shown=_rounded(plan),
        pictures=[Picture(caption, partial(draw, plan))],
    )


def _rounded(plan: Plan) -> Columns:
    """Return the table with its percentages written to two digits."""

    def written(cells: list[float]) -> list[str]:
        return [percent(float(f"{cell / 100:.2g}")) if cell < math.inf else "" for cell in cells]

    return Columns(
        {
            name.removesuffix("_percent"): written(cells.tolist()) if "percent" in name else cells
            for name, cells in plan.columns.items()
        }
    )


@draw.register(Plan)
def _draw(plan: Plan, ax: Axes, style: Style) -> None:
    from matplotlib.ticker import PercentFormatter

    sizes, widths = plan["size"].astype(float), plan["width_percent"] / 100
    ax.plot(sizes, widths, "o-", color=style.color, label=style.label)
    ax.plot(float(plan.size), plan.width_after(plan.size), "o", color=ORANGE, markersize=9)
    ax.axhline(plan.width, color=GREY, linestyle=":")
    ax.set(xlabel=plan.unit.capitalize(), ylabel=f"Width of the {percent(plan.prob)} interval")
    ax.set_ylim(bottom=0)
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    label_numbers(ax.xaxis)


@draw.register(DiscoveryPlan)
def _draw_discovery(plan: DiscoveryPlan, ax: Axes, style: Style) -> None:
    draw_discovery(plan.repeats, 2 * plan.times(plan.size), style.prob, ax, style)
    ax.axvline(plan.repeats.draws + plan.size, color=ORANGE)
    if plan.kinds:
        ax.axhline(plan.kinds, color=GREY, linestyle=":")
