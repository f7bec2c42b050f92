"""Where a series, or a block of one, starts."""

import math
from typing import NamedTuple, TypeVar

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._numerics.elementwise import Real, functions_for

Whole = TypeVar("Whole", int, Ints)

ROUND_SHARE = 0.5
"""Of late starts, the share just above a multiple of 100, 1,000 or a higher power of ten."""
ROUNDEST = 1000.0
"""A unit counts for at most this many gaps, as long ids often hold a run of zeros."""
_MAGNITUDES = 10.0
"""Half of all late starts have a natural logarithm below this."""


class Start(NamedTuple):
    """A first number, or None for an unknown one, with its log prior probability.

    For an unknown start that is the probability of each number near the lowest serial.
    """

    first: int | None
    log_prior: float


def first_on_step(origin: Whole | int, serial: Whole, step: int) -> Whole:
    """Return the first number from `origin` on that is a whole number of steps below `serial`."""
    return origin + (serial - origin) % step


def log_late_density(number: Real, spacing: Real | float = 0.0) -> Real:
    """Return the log density of a late start at `number`: nearly even over orders of magnitude.

    A start within a few gaps of 1 is hardly a late one, so the density levels off there.
    """
    number = number + 3 * spacing
    xp = functions_for(number)
    magnitude = xp.log(number + 1)
    density: Real = -magnitude - math.log(_MAGNITUDES) - 2 * xp.log1p(magnitude / _MAGNITUDES)
    return density


def round_units(number: int) -> list[int]:
    """List the powers of ten at whose multiples a block that holds `number` may start."""
    return [10**power for power in range(2, len(str(number)))]


def round_first(lowest: int, unit: int) -> int:
    """Return one more than the multiple of `unit` below `lowest`, unless that itself was seen."""
    return lowest - max(lowest % unit - 1, 0)


def late_starts(lowest: int, spacing: float, step: int, *, rounds: bool = True) -> list[Start]:
    """Divide the probability of a late start among round numbers and an unknown one.

    A unit is told from an unknown start only if it is longer than the `spacing` of the serials.
    """
    units = round_units(lowest) if rounds else []
    shares: dict[int | None, float] = {None: float(step)}
    for unit in units:
        if unit > 2 * spacing:
            first = first_on_step(round_first(lowest, unit), lowest, step)
            shares[first] = shares.get(first, 0.0) + ROUND_SHARE / len(units) * min(
                unit, ROUNDEST * spacing
            )
            shares[None] -= ROUND_SHARE / len(units) * step
    density = log_late_density(float(lowest), spacing)
    return [Start(first, density + math.log(share)) for first, share in shares.items()]


def evident_first(lowest: int, spacing: float, step: int) -> int | None:
    """Return the round number at which a late block more probably starts than not, if any."""
    logs = {
        first: log if first is None else log - (lowest - first) / spacing - math.log(spacing / step)
        for first, log in late_starts(lowest, spacing, step)
    }
    return max(logs, key=logs.__getitem__)


def round_leads(lowest: list[int], step: int) -> tuple[Floats, Floats, Floats]:
    """Return, for blocks with these `lowest` serials, each round start that they may have.

    The arrays have a row for each block and a column for each of three units: the unit in steps,
    the unseen numbers between that start and the serial, and its share of the prior.
    """
    table = []
    for serial in lowest:
        units = round_units(serial) or [100]
        # Of units that give the same start, only the greatest can add much.
        leads = {serial - round_first(serial, unit): unit for unit in units}
        rows = [(unit / step, lead // step, 1 / len(units)) for lead, unit in leads.items()]
        table.append([*rows, *[(1.0, 0, 0.0)] * 2][:3])
    unit, lead, share = np.moveaxis(np.array(table, dtype=float), 2, 0)
    return unit, lead, share
