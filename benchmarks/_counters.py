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


# A shop's months, from January: a summer lull and a Christmas peak.
SHOP = np.array([0.88, 0.86, 0.97, 1.02, 1.03, 0.99, 0.97, 0.93, 1.02, 1.1, 1.45, 1.65])


def seen(days, counts, rows, rng, start=1000):
    """Return the serials of some rows on random days, of a counter with these daily counts."""
    rows = np.sort(rng.choice(days.size, rows, replace=False))
    serials = np.cumsum(counts)[rows] - (rng.random(rows.size) * counts[rows]).astype(int)
    return serials + start, days[rows]


def daily(pace, rng):
    """Return counts that vary around a daily pace, from day to day and from month to month."""
    months = np.repeat(rng.lognormal(0, 0.03, pace.size // 30 + 1), 30)[: pace.size]
    return rng.poisson(pace * months * rng.gamma(20, 0.05, pace.size))


def growing_shop(rng, months, growth):
    """Return one to three serials a month of a shop with a season, which grows so much a year."""
    first = np.datetime64("2021-01") + np.timedelta64(rng.integers(12), "M")
    days = np.arange(first, first + np.timedelta64(months, "M"), dtype="datetime64[D]")
    month, years = days.astype("datetime64[M]").astype(int) % 12, np.arange(days.size) / 365.25
    wave = np.exp(rng.uniform(0.1, 0.5) * np.sin(2 * np.pi * (years + rng.random())))
    season = [SHOP[month], wave, 1 + rng.uniform(0.5, 2) * (month == 11)][rng.integers(3)]
    counts = daily(300 * season * (1 + growth) ** years, rng)
    return seen(days, counts, months * rng.integers(1, 4), rng, 10**6)


def with_an_event(kind, rows, rng):
    """Return serials from two years of a counter with one `kind` of event, and their true total."""
    days = np.arange("2022-03", "2024-03", dtype="datetime64[D]")
    after = np.arange(days.size) > rng.uniform(0.15, 0.85) * days.size
    december = days.astype("datetime64[M]") == np.datetime64("2022-12")
    if kind == "restart":
        days = days - np.timedelta64(59, "D")
    factor = {"rush": 1 + 14 * december, "rise": 1 + 29 * after}.get(kind, np.ones(days.size))
    counts = daily(20 * factor, rng)
    serials, dates = seen(days, counts, rows, rng, 0)
    total = serials[-1] - serials[0]
    if kind == "restart":
        return serials - counts[:365].sum() * (dates >= days[365]), dates, total
    skipped = int(counts.sum() * 10 ** rng.uniform(-0.3, 1.5)) * (kind == "jump")
    return serials + 5000 + skipped * (dates >= days[after.argmax()]), dates, total


def two_counters(rows, rng):
    """Return a year's serials from two counters that start alike, one 1.3 to 2.5 times as fast."""
    days, size = np.arange("2023", "2024", dtype="datetime64[D]"), rng.binomial(rows, 0.5)
    paces = 8 * np.array([1, rng.uniform(1.3, 2.5)])
    parts = [
        seen(days, daily(np.full(days.size, pace), rng), count, rng, rng.integers(300))
        for pace, count in zip(paces, (size, rows - size), strict=True)
    ]
    return [np.concatenate(each) for each in zip(*parts, strict=True)]
