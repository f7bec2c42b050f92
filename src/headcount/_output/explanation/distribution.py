"""Any distribution, and the best guess from it, in words and as a picture."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from headcount._core.errors import check_choice
from headcount._core.wording import number, percent
from headcount._distributions.base import Distribution, Interval
from headcount._distributions.decisions import Decision
from headcount._output import curves
from headcount._output.answer import Answer, Picture, Section, draw, explain
from headcount._output.curves import Curve, draw_curve, is_improper
from headcount._output.figures import ORANGE, Axes, Style, add_legend, label_numbers
from headcount._output.headline import headline, rounding

KINDS = ("density", "cdf")
_GUESSES = 41
"""Each one is a sum over the whole distribution, and the curve is smooth."""


def estimates(interval: Interval) -> Section:
    """Give the median, and the mode and the mean where they mean something."""
    facts, write = summary_facts(interval.distribution, interval), rounding(interval)
    figures = {"Median": facts["median"], "most probable": facts["mode"], "mean": facts["mean"]}
    if facts["mode"] is not None and facts["mode"] < 2 * interval.low - facts["median"]:
        del figures["most probable"]  # So far out, it is a spike that holds little probability.
    known = {name: at for name, at in figures.items() if at is not None and math.isfinite(at)}
    reason = " No mean exists: huge values cannot be ruled out." * ("mean" not in known)
    parts = (f"{name} {write(value)}" for name, value in known.items())
    return Section("Estimate", [f"{', '.join(parts)}.{reason}"])


def summary_facts(distribution: Distribution, interval: Interval) -> dict[str, Any]:
    """Return the figures that the JSON of every single distribution starts with."""
    return {
        "median": distribution.median(),
        "mean": distribution.mean(),
        "mode": None if curves.is_ragged(distribution) else distribution.mode(),
        "low": interval.low,
        "high": interval.high,
        "prob": interval.prob,
        "mass": interval.mass,
        "interval": interval.kind,
    }


def main_picture(interval: Interval) -> Picture:
    """Return the captioned picture of the distribution behind `interval`."""

    def shaded(ax: Axes, style: Style) -> None:
        draw(interval.distribution, ax, replace(style, prob=interval.prob, interval=interval.kind))

    caption = f"How probable each value is. The shaded part holds {percent(interval.mass)}."
    return Picture(caption, shaded)


@explain.register(Distribution)
def _explain(distribution: Distribution, prob: float) -> Answer:
    if is_improper(distribution):
        return Answer(f"An improper prior: {distribution.describe()}.")
    interval = distribution.interval(prob)
    return Answer(
        headline(interval),
        [estimates(interval)],
        summary_facts(distribution, interval),
        pictures=[main_picture(interval)],
    )


@draw.register(Distribution)
def draw_distribution(
    distribution: Distribution, ax: Axes, style: Style, quantity: str = "Value"
) -> None:
    """Draw the density or the CDF of what `quantity` names."""
    check_choice(style.kind or "density", "kind", KINDS)
    if is_improper(distribution):
        first = max(distribution.support()[0], 1)
        span = curves.Span(first, 1000 * first, log=style.log is not False)
        curves.draw_together({distribution.describe(): distribution}, ax, span, quantity, style)
    else:
        interval = distribution.interval(style.prob, style.interval)
        draw_curve(Curve(distribution, interval, style), ax, quantity)


def explain_decision(decision: Decision) -> Answer:
    """Return the section, facts and picture that give the best guess under unequal costs."""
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
        pictures=[Picture("What each guess is expected to cost.", partial(draw, decision))],
    )


@draw.register(Decision)
def _draw_loss(decision: Decision, ax: Axes, style: Style) -> None:
    """Draw the expected loss across the likely values, with the best guess marked."""
    distribution, best = decision.distribution, decision.best_guess()
    distribution.require_single()
    first, last, log = curves.readable_span(distribution, distribution.interval())
    last = max(last, min(best + (best - first) / 2, distribution.support()[1]))
    guesses = (np.geomspace if log else np.linspace)(float(min(first, best)), float(last), _GUESSES)
    if decision.loss == "zero-one":  # Between the possible values every guess misses.
        guesses = distribution.ppf(distribution.cdf(guesses))
    guesses = np.union1d(guesses, [best]).astype(float)
    losses = decision.expected_loss(guesses)
    least = decision.expected_loss(np.array(float(best))).item()
    ax.plot(guesses, losses, color=style.color)
    label = f"Best guess: {number(best)}, with an expected loss of {number(least)}"
    ax.plot(float(best), least, "o", color=ORANGE, label=label)
    ax.set(xlabel="Guess", ylabel="Expected loss", xscale="log" if log else "linear")
    label_numbers(ax.xaxis)
    label_numbers(ax.yaxis)
    add_legend(ax)
