"""The priors of the model of rates."""

from dataclasses import dataclass

from headcount._core.parameters import parameter

_ASSUMED = "assumed"


@dataclass(frozen=True)
class RatePriors:
    """Odds are against one rising counter. Spreads are of the log of the pace."""

    restart: float = parameter(0.05, "odds of restarts", _ASSUMED)
    calendar: tuple[float, ...] = parameter(
        (0.05, 0.005, 0.005), "odds of a restart every year, month or day", _ASSUMED
    )
    ahead: float = parameter(0.05, "odds of a block taken ahead", _ASSUMED)
    second: float = parameter(0.02, "odds of a second counter", _ASSUMED)
    disorder: float = parameter(0.01, "odds of no counter", _ASSUMED)
    step: float = parameter(0.1, "odds of a step s, times s squared", _ASSUMED)
    mistyped: float = parameter(0.02, "share of rows mistyped", _ASSUMED)
    jumps: float = parameter(0.25, "jumps in a data set", _ASSUMED)
    jump_size: tuple[float, float] = parameter(
        (2.0, 1.5), "Gumbel law of a jump's log size", _ASSUMED
    )
    events: tuple[float, float] = parameter(
        (0.5, 0.01), "rushes or pauses in a data set, and in a gap", _ASSUMED
    )
    event_size: float = parameter(0.7, "Laplace scale of an event, less the spread", _ASSUMED)
    gap_spread: tuple[float, float] = parameter(
        (0.2, 1.2), "log-normal spread of ordinary gaps", _ASSUMED
    )
    trend: float = parameter(0.5, "spread of the trend across the data", _ASSUMED)
    drift: tuple[float, float] = parameter((0.25, 1.5), "log-normal spread of the drift", _ASSUMED)
    burst: tuple[float, float, float] = parameter(
        (0.03, 4.0, 2.0), "a burst's days, numbers and log spread", _ASSUMED
    )
    memories: tuple[float, ...] = parameter(
        (0.6, 1.0), "memory of a rough and a smooth drift, in spans", _ASSUMED
    )
    unrepeated: tuple[float, float] = parameter(
        (0.25, 0.03), "share of a season that does not repeat, and its most", _ASSUMED
    )
    steady: float = parameter(0.5, "most of a count that comes steadily", _ASSUMED)
    size_bias: float = parameter(2.0, "share by which gaps understate a variance of 1", _ASSUMED)
    surprise: float = parameter(0.25, "share of an event's variance within its gap", _ASSUMED)
    pace_error: tuple[float, float] = parameter(
        (0.05, 0.3), "error of the pace across a break, and more from one gap", _ASSUMED
    )
    change: float = parameter(0.3, "spread between neighbours, to judge vague dates", _ASSUMED)
    weeks: tuple[float, ...] = parameter(
        (0.93, 0.05, 0.02), "no weekly cycle, a usual one, closed days", _ASSUMED
    )
    seasons: tuple[float, ...] = parameter(
        (0.2, 0.35, 0.15, 0.15, 0.15), "no season, mild, a wave, Christmas, strong", _ASSUMED
    )


PRIORS = RatePriors()

NEGLIGIBLE = 0.02
"""A reading that is less probable is left out. It cannot move a 90% interval much."""
