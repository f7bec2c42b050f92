"""A one-sided bound, in words and as a picture."""

import math
from functools import partial

import numpy as np

from headcount._core.rounding import Rounding
from headcount._core.spelling import likely_range_prior
from headcount._core.wording import percent
from headcount._inference.bound import Bound
from headcount._output.answer import COUNT_KEYS, Answer, Picture, Section, draw, explain
from headcount._output.figures import GREY, Axes, Style, label_numbers
from headcount._output.headline import Headline

_REACH = 30
"""The picture runs from the bound divided by this to the bound times this."""


@explain.register(Bound)
def _explain(bound: Bound, prob: float) -> Answer:
    account = bound.evidence.account()
    open_side = "far larger" if bound.high == math.inf else "far smaller"
    side, edge = ("least", bound.low) if bound.high == math.inf else ("most", int(bound.high))
    # With one end open, the bound is known no better than to a factor of two.
    write = Rounding(edge, edge // 2, 2 * edge, [bound.evidence.lower])
    before = f"There are at {side} {write(edge)}"
    after = f", with {percent(bound.prob)} confidence."
    caption = (
        f"How well each count explains finding no {bound.missing}. Below "
        f"{percent(1 - bound.prob)} of the best, it is ruled out."
    )
    advice = [
        f"None: with no {bound.missing}, the count could be {open_side}.",
        f"Collect more, or state a likely range with {likely_range_prior()}.",
    ]
    parts = {"Estimate": advice, "Seen": account.seen, "Assumed": account.assumed}
    ends = {"low": bound.low, "high": bound.high}
    return Answer(
        Headline(f"{before}{after}", f"{before} ", after, "count", None, bound.low, bound.high),
        [Section(title, sentences) for title, sentences in parts.items()],
        {**COUNT_KEYS, **ends, "prob": bound.prob, "interval": "one-sided", **account.facts},
        pictures=[Picture(caption, partial(draw, bound))],
        questions=account.questions,
        methods=[
            *account.seen,
            *account.assumed,
            f"With no {bound.missing}, the result is a one-sided confidence bound. It holds every "
            f"count at which finding none has a chance of {percent(1 - bound.prob)} or more.",
        ],
        call=f"{bound.evidence!r}.bound({bound.prob})",
    )


@draw.register(Bound)
def _draw(bound: Bound, ax: Axes, style: Style) -> None:
    edge = float(max(bound.low if bound.high == math.inf else bound.high, 1))
    counts = np.geomspace(max(edge / _REACH, 1), edge * _REACH, 200)
    possible, chance = bound.evidence.allows(counts), np.zeros(counts.size)
    chance[possible] = np.exp(bound.evidence.log_likelihood(counts[possible]))
    ax.plot(counts, chance, color=style.color, label=style.label)
    inside = (counts >= float(bound.low)) & (counts <= float(bound.high))
    ax.fill_between(counts[inside], chance[inside], color=style.color, alpha=0.25, linewidth=0)
    ax.axhline(1 - bound.prob, color=GREY, linestyle=":")
    ax.set(xscale="log", xlabel=style.quantity("Count"))
    ax.set(ylim=(0, 1.02), ylabel="Relative likelihood")
    label_numbers(ax.xaxis)
