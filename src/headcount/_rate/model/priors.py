"""The priors of the model of rates."""

from dataclasses import dataclass

from headcount._core.parameters import parameter

# Every value was chosen with the benchmarks in view. Some parts are also kept by an ablation.
_SET, _KEPT = "judged", "ablation"
_Values = tuple[float, ...]


@dataclass(frozen=True)
class RatePriors:
    """Odds are against one rising counter. Spreads are of the log of the pace."""

    restart: float = parameter(0.05, "Odds of restarts", _SET)
    calendar: _Values = parameter((0.05, 0.005, 0.005), "Of yearly, monthly, daily ones", _SET)
    ahead: float = parameter(0.05, "Odds of a block taken ahead", _KEPT)
    second: float = parameter(0.02, "Odds of a second counter", _SET)
    disorder: float = parameter(0.01, "Odds of no counter", _SET)
    step: float = parameter(0.1, "Odds of a step, times its square", _SET)
    mistyped: float = parameter(0.02, "Share mistyped", _SET)
    jumps: float = parameter(0.25, "Jumps expected", _KEPT)
    jump_size: _Values = parameter((2, 1.5), "Gumbel law of a jump's log size", _SET)
    events: _Values = parameter((0.5, 0.01), "Events expected, in all and per gap", _SET)
    event_size: float = parameter(0.7, "Their Laplace scale, less the spread", _SET)
    gap_spread: _Values = parameter((0.2, 1.2), "Log-normal spread of gaps", _SET)
    trend: float = parameter(0.5, "Spread of the trend", _SET)
    drift: _Values = parameter((0.25, 1.5), "Log-normal spread of the drift", _SET)
    memory: float = parameter(0.6, "Its memory, in spans", _SET)
    weeks: _Values = parameter((0.93, 0.05, 0.02), "No weekly cycle, usual, strong", _KEPT)
    closed: _Values = parameter((0.1, 0.05, 0.01), "Closed weekends, Sundays, other days", _SET)
    row_burst: float = parameter(0.5, "Bursts that a row adds to its date", _SET)
    seasons: _Values = parameter(
        (0.2, 0.35, 0.15, 0.15, 0.15), "No season, mild, wave, Christmas, strong", _KEPT
    )
    unrepeated: _Values = parameter((0.25, 0.03), "Unrepeated share of a season, and cap", _KEPT)
    burst: _Values = parameter((0.03, 1.5, 2.5), "A burst's days, numbers and log spread", _SET)
    steady: float = parameter(0.8, "Greatest steady share", _KEPT)
    surprise: float = parameter(0.25, "Share of an event charged to its gap", _KEPT)
    change: float = parameter(0.3, "Spread between neighbours, for vague dates", _KEPT)
    pace_error: _Values = parameter((0.05, 0.3), "Error of pace across breaks, and per gap", _SET)


PRIORS = RatePriors()

NEGLIGIBLE = 0.02
"""A reading that is less probable is left out. It cannot move a 90% interval much."""
