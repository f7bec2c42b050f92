"""The priors of the model of rates."""

import math
from dataclasses import dataclass

from headcount._core.parameters import parameter

# `benchmarks/_fit_rates.py` fits some values, and shows that the parts behind others are needed.
_FITTED, _KEPT, _SET = "fitted", "ablation", "judged"
_Values = tuple[float, ...]


@dataclass(frozen=True)
class RatePriors:
    """Odds are against one rising counter. Spreads are of the log of the pace."""

    trend: float = parameter(0.54, "Spread of the trend", _FITTED)
    drift: float = parameter(0.24, "Spread of the drift", _FITTED)
    memory: float = parameter(0.67, "Its memory, in spans", _FITTED)
    no_season: float = parameter(0.21, "Weight of no season", _FITTED)
    burst_days: float = parameter(0.11, "A burst's days", _FITTED)
    row_burst: float = parameter(0.22, "Bursts that a row adds to its date", _FITTED)
    surprise: float = parameter(0.25, "Share of an event charged to its gap", _FITTED)
    mistyped: float = parameter(0.022, "Share mistyped", _FITTED)
    steady: float = parameter(0.5, "Greatest steady share", _KEPT)
    size_bias: float = parameter(2.0, "Understatement of large bursts", _KEPT)
    burst_numbers: float = parameter(1.5, "A burst's further numbers", _SET)
    doubts: _Values = parameter((1.5, 2.5), "Log spreads of drift and bursts", _SET)
    seasons: _Values = parameter((0.35, 0.15, 0.15, 0.15), "Mild, wave, Christmas, strong", _KEPT)
    week: float = parameter(0.05, "Odds of a weekly cycle", _KEPT)
    closed: _Values = parameter((0.1, 0.05, 0.01), "Closed weekends, Sundays, other days", _KEPT)
    change: float = parameter(0.3, "Spread between neighbours, for vague dates", _KEPT)
    pace_error: _Values = parameter((0.05, 0.3), "Error of pace across breaks, and per gap", _SET)
    restart: float = parameter(0.05, "Odds of restarts", _SET)
    calendar: _Values = parameter((0.05, 0.005, 0.005), "Of yearly, monthly, daily ones", _SET)
    ahead: float = parameter(0.05, "Odds of a block taken ahead", _KEPT)
    second: float = parameter(0.02, "Odds of a second counter", _SET)
    disorder: float = parameter(0.01, "Odds of no counter", _SET)
    step: float = parameter(0.1, "Odds of a step, times its square", _SET)
    jumps: float = parameter(0.25, "Jumps expected", _KEPT)
    jump_size: _Values = parameter((2, 1.5), "Gumbel law of a jump's log size", _SET)
    events: _Values = parameter((0.5, 0.01), "Events expected, in all and per gap", _SET)
    event_size: float = parameter(0.7, "Their Laplace scale, less the spread", _SET)
    gap_spread: _Values = parameter((0.2, 1.2), "Log-normal spread of gaps", _SET)


PRIORS = RatePriors()

NEGLIGIBLE = 0.02
"""A reading that is less probable is left out. It cannot move a 90% interval much."""


def log_beta(a: float, b: float) -> float:
    """Return the log of the beta function, for small arguments."""
    return math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
