"""Ablate the model of rates, fit its priors, and score them on each counter left out of the fit.

Run ``python benchmarks/_fit_rates.py``, which takes about five minutes, and copy the values that
it prints into ``_rate/model/priors.py``.

The loss is the log of the weighted interval score, plus twice any shortfall
from holding 90%, with each counter weighted alike. Each prior is halved and doubled in turn, and
moves to the least of the parabola through its three losses, under a weak penalty. Simulated
counters serve the ablation alone.
"""

from contextlib import suppress
from functools import partial
from unittest import mock

import numpy as np

import _counters as counters
import rate as benchmark
from headcount import Question
from headcount._rate.api import production
from headcount._rate.model.priors import PRIORS
from rate_events import dated_counters, score_sample

START = {"trend": 0.5, "drift": 0.25, "memory": 0.6, "no_season": 0.2, "burst_days": 0.1}
START |= {"row_burst": 0.25, "surprise": 0.25, "mistyped": 0.02}
PENALTY = 0.002
NONE = 1e-100
WITHOUT = {
    "blocks taken ahead": {"ahead": NONE},
    "jumps": {"jumps": NONE},
    "seasons": {"seasons": (NONE,) * 4},
    "weeks": {"week": NONE, "closed": (NONE,) * 3},
    "the steady part": {"steady": 0},
    "size bias": {"size_bias": 0},
    "rows in bursts": {"row_burst": 0},
    "events": {"surprise": 0},
    "neighbours' pace": {"change": 1e3},
}
SIZES = (10,) * 8 + (30,) * 5 + (100,) * 3


def periods(serials, dates, counter, every="month"):
    return [benchmark.score(benchmark.fit(serials, dates, every=every), counter, counter)]


def trend(serials, dates, yearly):
    """Score the trend of a shop that grows so much a year, in the columns of `benchmark.score`."""
    growth, truth = benchmark.fit(serials, dates).trend, (1 + yearly) ** (1 / 12) - 1
    (low, high), error = growth.interval(), abs(growth.median() - truth)
    miss = max(low - truth, truth - high, 0)
    return [np.array([[miss == 0, high - low, error, error, high - low + 20 * miss]])]


def real(rng):
    """Yield each real counter's name, with a job that scores a sample of it."""
    for name, *data in dated_counters():
        for size in SIZES:
            yield name, partial(score_sample, *data, rng.choice(data[0].size, size, replace=False))
    for name, serial in (("hn_ids", "id"), ("github_issues", "number")):
        serials, dates = benchmark.load(f"{name}.csv", serial, "created_at")
        for size in SIZES:
            rows = rng.choice(serials.size, size, replace=False)
            moved = dates + np.timedelta64(rng.integers(30), "D")
            counter = benchmark.true_counter(serials, moved)
            yield name, partial(periods, serials[rows], moved[rows], counter)
    for size in SIZES:
        yield "arxiv", partial(periods, *benchmark.arxiv_sample(size, rng))


def simulated(rng):
    for size in SIZES[::2]:
        for kind in ("bursty", "jumps and a pause", "seasonal", "growing tenfold"):
            yield kind, partial(periods, *counters.simulate(kind, size, rng))
        yield "office", partial(periods, *counters.simulate("office hours", size, rng), "day")
        serials, dates, counter = counters.simulate("steady", 30, rng)
        yield "skip", partial(periods, serials + 10**5 * (dates > dates[15]), dates, counter)
        late = dates + rng.exponential(20 * 86400, dates.size).astype("timedelta64[s]")
        seen = late < counters.START + np.timedelta64(counters.DAYS, "D")
        yield "late", partial(periods, serials[seen], late[seen], counter)
        for yearly in (0, rng.uniform(-0.5, 1)):
            shop = counters.growing_shop(rng, rng.integers(6, 24), yearly)
            yield "shop", partial(trend, *shop, yearly)


def scores(cases, priors):
    """Return each counter's share held and loss, over its periods and any dates."""
    found = {}
    with mock.patch.dict(vars(PRIORS), priors), mock.patch.object(production, "_DRAWS", 400):
        for name, job in cases:
            with suppress(Question):
                for kind, rows in enumerate(job()):
                    means = found.setdefault(name, {}).setdefault(kind, [])
                    means += [rows.mean(axis=0)] if len(rows) else []
    means = {name: np.mean(list(each.values()), axis=1).T for name, each in found.items()}
    return {
        name: (held.mean(), np.mean(np.log(error + score / 10) + 2 * (0.9 - held).clip(0)))
        for name, (held, _, error, _, score) in means.items()
    }


def fitted(nudged, base, names):
    """Return the priors that are best for the counters with these names."""
    priors = {}
    for prior, runs in nudged.items():
        less, more = (np.mean([run[name][1] - base[name][1] for name in names]) for run in runs)
        step = np.clip((less - more) / 2 / (max(less + more, 0) + 2 * PENALTY), -1, 1)
        priors[prior] = float(f"{START[prior] * 2**step:.2g}")
    return priors


def show(label, found, base):
    cells = (f"{n} {held:.0%} {loss - base[n][1]:+.1%}" for n, (held, loss) in found.items())
    print(f"{label}: {', '.join(cells)}", flush=True)


def main():
    rng = np.random.default_rng(0)
    cases = list(real(rng))
    base = scores(cases, START)
    nudged = {
        prior: [scores(cases, START | {prior: value * factor}) for factor in (0.5, 2)]
        for prior, value in START.items()
    }
    print(priors := fitted(nudged, base, base))
    print("Each counter's share held, and the change in its loss, where more is worse.")
    show("fitted to all", scores(cases, priors), base)
    left_out = {}
    for name in base:
        own = [case for case in cases if case[0] == name]
        left_out |= scores(own, fitted(nudged, base, base.keys() - {name}))
    show("each left out", left_out, base)
    whole = scores(cases := [*cases, *simulated(rng)], priors)
    for part, without in WITHOUT.items():
        show(f"without {part}", scores(cases, priors | without), whole)


if __name__ == "__main__":
    main()
