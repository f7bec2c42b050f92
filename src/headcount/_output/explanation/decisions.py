"""The picture of what each guess is expected to cost."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from headcount._core.wording import number
from headcount._distributions.decisions import Decision
from headcount._output.answer import draw
from headcount._output.curves import readable_span
from headcount._output.figures import ORANGE, Style, add_legend, label_numbers

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_GUESSES = 41
"""Each one is a sum over the whole distribution, and the curve is smooth."""


@draw.register(Decision)
def draw_loss(decision: Decision, ax: Axes, style: Style) -> None:
    """Draw the expected loss across the likely values, with the best guess marked."""
    distribution, best = decision.distribution, decision.best_guess()
    distribution.require_single()
    first, last, log = readable_span(distribution, distribution.interval())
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
