"""Simulated counters, for judging rates where the truth is known."""

import numpy as np

START = np.datetime64("2024-01-01", "s")
DAYS = 366
_DAY = (np.arange(DAYS * 24) + 0.5) / 24


def _wander(rng, memory, spread):
    """Return a factor whose log is a stationary random walk with a memory of so many days."""
    from scipy.signal import lfilter

    kept = np.exp(-1 / (24 * memory))
    shocks = rng.normal(size=_DAY.size) * np.sqrt(1 - kept**2)
    shocks[0] = rng.normal()
    return np.exp(spread * lfilter([1], [1, -kept], shocks))


def _jumps_and_a_pause(rng):
    rate = 100 * np.prod(
        [np.where(at < _DAY, rng.choice([0.4, 2.5]), 1) for at in rng.uniform(0, DAYS, 3)], axis=0
    )
    return rate * (np.abs(_DAY - rng.uniform(40, 320)) > 12)


RATES = {
    "steady": lambda rng: np.full(_DAY.size, 100),
    "tiny": lambda rng: np.full(_DAY.size, 0.5),
    "huge": lambda rng: 1e8 * _wander(rng, 30, 0.1) * _wander(rng, 0.5, 0.2),
    "bursty": lambda rng: 100 * np.repeat(rng.gamma(0.2, 5, DAYS), 24),
    "growing tenfold": lambda rng: 30 * 10 ** (_DAY / DAYS) * _wander(rng, 1, 0.3),
    "seasonal": lambda rng: (
        200 * np.exp(0.6 * np.sin(2 * np.pi * (_DAY / DAYS + rng.random()))) * _wander(rng, 1, 0.2)
    ),
    "office hours": lambda rng: (
        900 * (_DAY % 7 < 5) * (np.abs(_DAY % 1 - 0.54) < 0.17) * _wander(rng, 60, 0.1)
    ),
    "jumps and a pause": _jumps_and_a_pause,
}
"""Numbers a day, hour by hour, for each kind of counter."""


def simulate(kind, rows, rng):
    """Return some serials, when they were issued, and the counter as a function of dates."""
    running = np.append(0, np.cumsum(rng.poisson(RATES[kind](rng) / 24)))
    serials = np.unique(rng.integers(1, running[-1] + 1, rows))
    hour = np.searchsorted(running, serials) - 1
    hours = hour + (serials - running[hour] - 0.5) / (running[hour + 1] - running[hour])

    def counter(dates):
        return running[(dates - START).astype("timedelta64[h]").astype(int)]

    return serials, START + (3600 * hours).astype("timedelta64[s]"), counter


def seasonal_shop(rng, *, peak):
    """Return dated serials of a shop with a wave or a December `peak`, and a month with its count.

    That month is the third after the data. With a peak, it is December half of the time.
    """
    past = rng.integers(12, 48)
    target = np.datetime64("2024-12") + np.timedelta64(rng.integers(12) * rng.integers(2), "M")
    start = target - np.timedelta64(past + 2, "M")
    days = np.arange(start, target + np.timedelta64(1, "M"), dtype="datetime64[D]")
    months, years = days.astype("datetime64[M]"), np.arange(days.size) / 365.25
    wave = np.exp(rng.uniform(0.2, 0.6) * np.sin(2 * np.pi * (years + rng.random())))
    season = 1 + 2 * (months.astype(int) % 12 == 11) if peak else wave
    rate = 50 * season * rng.uniform(0.9, 1.3) ** years * rng.gamma(10, 0.1, days.size)
    counts = rng.poisson(rate * rng.lognormal(0, 0.05, past + 3)[(months - start).astype(int)])
    known = np.count_nonzero(months < start + np.timedelta64(past, "M"))
    rows = np.sort(rng.choice(known, past * rng.integers(1, 4), replace=False))
    serials = np.cumsum(counts)[rows] - (rng.random(rows.size) * counts[rows]).astype(int)
    return serials + 1000, days[rows], target, counts[months == target].sum()
