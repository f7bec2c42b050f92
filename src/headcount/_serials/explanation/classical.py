"""The classical answers and the Pareto approximation, in words and pictures."""

from functools import partial
from typing import Any

import numpy as np

from headcount._core.errors import check_choice
from headcount._core.rounding import Rounding
from headcount._core.wording import listed, number, percent
from headcount._output.answer import Answer, Picture, Section, draw, explain
from headcount._output.curves import Span, draw_together, readable_span
from headcount._output.explanation.distribution import (
    KINDS,
    draw_distribution,
    estimates,
    summary_facts,
)
from headcount._output.figures import GREY, ORANGE, Axes, Style, label_numbers
from headcount._output.headline import headline, likely_range, rounding
from headcount._serials.model.approximation import Approximation
from headcount._serials.model.classical import Classical

_COUNT = "Numbers issued"


def classical_sentences(result: Classical) -> list[str]:
    """Give the two estimates and the interval."""
    write = Rounding(round(result.unbiased), result.low, result.high, [result.mle])
    return [
        f"Unbiased estimate {write(result.unbiased)}, maximum likelihood {number(result.mle)}, "
        f"{percent(result.prob)} confidence interval {write(result.low)} to {write(result.high)}."
    ]


def classical_facts(result: Classical) -> dict[str, Any]:
    """Return the figures for programs."""
    return {name: getattr(result, name) for name in ("mle", "unbiased", "low", "high", "prob")}


@explain.register
def _explain_classical(result: Classical, prob: float) -> Answer:
    numbering = result.numbering
    (sample,) = numbering.register.samples
    account = sample.account()
    start = "an unknown number" if numbering.first is None else number(numbering.first)
    numbers = [f"The numbers run from {start} in steps of {number(numbering.step)}."]
    if numbering.strays:
        numbers.append(f"Set aside as strays: {listed([number(n) for n in numbering.strays])}.")
    meaning = (
        f"Whatever the count is, an interval made this way holds it in at least "
        f"{percent(result.prob)} of samples. That is no probability for this one interval."
    )
    return Answer(
        classical_sentences(result)[0],
        [
            Section("Meaning", [meaning]),
            Section("Seen", account.seen),
            Section("Assumed", [*numbers, *account.assumed]),
        ],
        classical_facts(result),
        pictures=[Picture("The classical estimates.", partial(_draw_classical, result))],
    )


@draw.register(Classical)
def _draw_classical(result: Classical, ax: Axes, style: Style) -> None:
    likelihood, (low, high) = result.numbering.likelihood, result.interval
    slack = np.unique(np.linspace(0, max(1.3 * (high - low), 5), 400).round())
    logs = likelihood.log_shape(low, slack)
    ax.plot(float(low) + slack, np.exp(logs - logs.max()), color=style.color, label=style.label)
    name = f"{percent(result.prob)} confidence interval: {number(low)} to {number(high)}"
    ax.axvspan(float(low), float(high), color=style.color, alpha=0.15, linewidth=0, label=name)
    ax.axvline(result.unbiased, color=ORANGE, label=f"Unbiased: {number(result.unbiased)}")
    ax.axvline(float(low), color=GREY, linestyle=":", label=f"Maximum likelihood: {number(low)}")
    ax.set(xlabel=style.quantity(_COUNT), ylabel="Relative likelihood", ylim=(0, 1.35))
    label_numbers(ax.xaxis)
    ax.legend(framealpha=0.9, edgecolor="none")


@explain.register
def _explain_approximation(result: Approximation, prob: float) -> Answer:
    interval, exact = result.interval(prob), result.exact
    within = exact.interval(prob)
    comparison = [
        f"Median {rounding(within)(exact.median())}, {likely_range(within)}.",
        f"The approximation misjudges no P(N <= x) by more than {number(result.distance)}.",
    ]
    formula = f"P(N > x) = (x / {number(result.scale)})^-{number(result.shape)}."
    return Answer(
        headline(interval, "numbers were issued", lead="Approximately"),
        [
            estimates(interval),
            Section("Formula", [formula]),
            Section("Exact", comparison),
        ],
        summary_facts(result, interval)
        | {"scale": result.scale, "shape": result.shape, "distance": result.distance},
        pictures=[
            Picture("The exact posterior and its approximation.", partial(_draw_both, result))
        ],
    )


@draw.register(Approximation)
def _draw_both(result: Approximation, ax: Axes, style: Style) -> None:
    check_choice(kind := style.kind or "exact", "kind", ["exact", *KINDS])
    if kind == "exact":
        span = readable_span(result.exact, result.exact.interval())
        span = Span(
            span.first, max(span.last, span.first + 1), span.log if style.log is None else style.log
        )
        curves = {"Exact": result.exact, f"Pareto (distance {number(result.distance)})": result}
        draw_together(curves, ax, span, _COUNT, style)
    else:
        draw_distribution(result, ax, style, _COUNT)
