"""Take each component out of the model of rates in turn, and see what that costs.

Run it from the checkout: ``python scripts/ablate_rates.py``. For each kind of counter it prints the
share of periods held, and the change in the interval score, where more is worse.
"""

import sys
from contextlib import suppress
from pathlib import Path
from unittest import mock

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))
import _counters as counters
import rate as benchmark
from headcount import Question
from headcount._rate.api import production
from headcount._rate.model.priors import PRIORS
from rate_events import dated_counters, ranked_counter

WITHOUT = {
    "nothing": {},
    "blocks taken ahead": {"ahead": 1e-300},
    "jumps": {"jumps": 1e-300},
    "seasons": {"seasons": (1, 0, 1e-300, 0, 0)},
    "unrepeated seasons": {"unrepeated": (0, 0)},
    "weeks": {"weeks": (1, 0, 0)},
    "steady part": {"steady": 0},
    "surprise": {"surprise": 0},
    "neighbours' pace": {"change": 1e3},
}
SIZES = (10, 10, 30, 30, 100) * 2


def samples():
    """Yield each kind of counter, with serials, their dates, the true counter and the period."""
    rng = np.random.default_rng(0)
    for name, serials, texts, starts, _ in dated_counters():
        counter = ranked_counter(serials, starts)
        for size in SIZES:
            rows = rng.choice(serials.size, size, replace=False)
            yield name[:4], serials[rows], texts[rows], counter, "year"
    for size in SIZES:
        yield "arxiv", *benchmark.arxiv_sample(size, rng), "month"
        for name, kind, every in (
            ("bursts", "bursty", "month"),
            ("pause", "jumps and a pause", "month"),
            ("office", "office hours", "day"),
        ):
            yield name, *counters.simulate(kind, size, rng), every
        serials, dates, counter = counters.simulate("steady", 30, rng)
        yield "skip", serials + 10**5 * (dates > dates[15]), dates, counter, "month"
        late = dates + rng.exponential(20 * 86400, dates.size).astype("timedelta64[s]")
        seen = late < counters.START + np.timedelta64(counters.DAYS, "D")
        yield "late", serials[seen], late[seen], counter, "month"


def scores(cases):
    """Return the share held and the interval score for each kind of counter."""
    found = {}
    for name, serials, dates, counter, every in cases:
        with suppress(Question):
            rows = benchmark.score(benchmark.fit(serials, dates, every=every), counter, counter)
            found.setdefault(name, []).append(rows[:, [0, -1]].mean(axis=0))
    return {name: np.mean(rows, axis=0) for name, rows in found.items()}


if __name__ == "__main__":
    cases, whole = list(samples()), None
    for part, priors in WITHOUT.items():
        with mock.patch.dict(vars(PRIORS), priors), mock.patch.object(production, "_DRAWS", 400):
            now = scores(cases)
        whole = whole or now
        cells = (
            f"{n} {held:.0%} {score / whole[n][1] - 1:+.0%}" for n, (held, score) in now.items()
        )
        print(f"without {part}: {', '.join(cells)}", flush=True)
