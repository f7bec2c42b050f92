"""Any distribution, in words and as a picture."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

from headcount._core.errors import check_choice
from headcount._core.wording import percent
from headcount._distributions.base import Distribution, Interval
from headcount._distributions.counts import CountDistribution
from headcount._output.answer import Answer, Picture, Section, draw, explain
from headcount._output.curves import Span, is_ragged
from headcount._output.figures import Style
from headcount._output.headline import headline, rounding
from headcount._output.plots import Curve, draw_curve, draw_together

if TYPE_CHECKING:
    from matplotlib.axes import Axes

KINDS = ("density", "cdf")


def estimates(interval: Interval) -> Section:
    """Give the three point estimates, or two if there is no mean."""
    distribution, write = interval.distribution, rounding(interval)
    figures = {
        "Median": distribution.median(),
        "most probable": _mode(distribution),
        "mean": distribution.mean(),
    }
    known = {name: at for name, at in figures.items() if at is not None and math.isfinite(at)}
    reason = " No mean exists: huge values cannot be ruled out." * ("mean" not in known)
    parts = (f"{name} {write(value)}" for name, value in known.items())
    return Section("Estimate", [f"{', '.join(parts)}.{reason}"])


def _mode(distribution: Distribution) -> float | None:
    return None if is_ragged(distribution) else distribution.mode()


def summary_facts(distribution: Distribution, interval: Interval) -> dict[str, Any]:
    """Return the figures that the JSON of every single distribution starts with."""
    return {
        "median": distribution.median(),
        "mean": distribution.mean(),
        "mode": _mode(distribution),
        "low": interval.low,
        "high": interval.high,
        "prob": interval.prob,
        "mass": interval.mass,
        "interval": interval.kind,
    }


def main_picture(interval: Interval, quantity: str) -> Picture:
    """Return the captioned picture of the distribution behind `interval`."""
    return Picture(
        f"How probable each value is. The shaded part holds {percent(interval.mass)}.",
        lambda ax, style: draw_curve(Curve(interval.distribution, interval, style), ax, quantity),
    )


@explain.register(Distribution)
def _explain(distribution: Distribution, prob: float) -> Answer:
    if _is_improper(distribution):
        return Answer(f"An improper prior: {distribution.describe()}.")
    interval = distribution.interval(prob)
    return Answer(
        headline(interval),
        [estimates(interval)],
        summary_facts(distribution, interval),
        pictures=[main_picture(interval, "Value")],
    )


@draw.register(Distribution)
def draw_distribution(
    distribution: Distribution, ax: Axes, style: Style, quantity: str = "Value"
) -> None:
    """Draw the density or the CDF of what `quantity` names."""
    check_choice(style.kind or "density", "kind", KINDS)
    if _is_improper(distribution):
        first = max(distribution.support()[0], 1)
        span = Span(first, 1000 * first, log=style.log is not False)
        draw_together({distribution.describe(): distribution}, ax, span, quantity, style)
    else:
        interval = distribution.interval(style.prob, style.interval)
        draw_curve(Curve(distribution, interval, style), ax, quantity)


def _is_improper(distribution: Distribution) -> bool:
    return isinstance(distribution, CountDistribution) and not distribution.proper
