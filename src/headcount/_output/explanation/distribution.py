"""Any distribution, in words and as a picture."""

from __future__ import annotations

import math
from functools import partial
from typing import TYPE_CHECKING, Any

from headcount._core.errors import check_choice
from headcount._core.wording import number, percent
from headcount._distributions.base import Distribution, Interval, IntervalKind
from headcount._distributions.counts import CountDistribution
from headcount._output.answer import Answer, Picture, Section, draw, explain
from headcount._output.curves import Span, draw_cdf, draw_density, draw_together

if TYPE_CHECKING:
    from matplotlib.axes import Axes

DRAWINGS = {"density": draw_density, "cdf": draw_cdf}
_INTERVAL_NAMES = {"equal-tailed": "", "hdi": " (the shortest such range)", "upper": ""}


def likely_range(interval: Interval) -> str:
    """Say where the truth lies, as in "90% likely between 91 and 242"."""
    low, high = map(number, interval)
    where = f"to be exactly {low}" if interval.low == interval.high else f"between {low} and {high}"
    return f"{percent(interval.prob)} likely {where}{_INTERVAL_NAMES[interval.kind]}"


def estimates(distribution: Distribution) -> Section:
    """Give the three point estimates, and say so if there is no mean."""
    median, mode, mean = distribution.median(), distribution.mode(), distribution.mean()
    sentences = [f"Median {number(median)}, most probable {number(mode)}"]
    if math.isfinite(mean):
        sentences[0] += f", mean {number(mean)}."
    else:
        sentences[0] += ". No mean exists, because very large values cannot be ruled out."
    return Section("Estimate", sentences)


def summary_facts(distribution: Distribution, interval: Interval) -> dict[str, Any]:
    """Return the figures that the JSON of every single distribution starts with."""
    return {
        "median": distribution.median(),
        "mean": distribution.mean(),
        "mode": distribution.mode(),
        "low": interval.low,
        "high": interval.high,
        "prob": interval.prob,
        "mass": interval.mass,
        "interval": interval.kind,
    }


def main_picture(distribution: Distribution, interval: Interval, label: str) -> Picture:
    """Return the captioned picture of a distribution of what `label` names."""
    return Picture(
        f"How probable each value is. The shaded part holds {percent(interval.mass)}.",
        partial(draw_density, distribution, interval=interval, label=label),
    )


@explain.register(Distribution)
def _explain(distribution: Distribution, prob: float) -> Answer:
    if _is_improper(distribution):
        return Answer(f"An improper prior: {distribution.describe()}.")
    interval = distribution.interval(prob)
    return Answer(
        f"About {number(distribution.median())}: {likely_range(interval)}.",
        [estimates(distribution)],
        summary_facts(distribution, interval),
        pictures=[main_picture(distribution, interval, "Value")],
    )


@draw.register(Distribution)
def draw_distribution(
    distribution: Distribution,
    ax: Axes,
    *,
    kind: str = "density",
    prob: float = 0.9,
    interval: IntervalKind = "equal-tailed",
    xlabel: str = "Value",
) -> None:
    """Draw the density or the CDF, with the interval of the given probability and kind."""
    check_choice(kind, "kind", DRAWINGS)
    if _is_improper(distribution):
        first = max(distribution.support()[0], 1)
        span = Span(first, 1000 * first, log=True)
        draw_together({distribution.describe(): distribution}, ax, span, xlabel)
    else:
        DRAWINGS[kind](distribution, ax, distribution.interval(prob, interval), xlabel)


def _is_improper(distribution: Distribution) -> bool:
    return isinstance(distribution, CountDistribution) and not distribution.proper
