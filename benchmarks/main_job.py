"""One estimate (mean, median, 90% interval) beside empiricaldist and a NumPy grid."""

import random
import sys
import tracemalloc
from itertools import islice
from pathlib import Path

import numpy as np
from empiricaldist import Pmf

import headcount as hc
from harness import command, duration, seconds, show, show_speedup
from numbering import keeps_textbook

BOUND = 10**6
MU, SIGMA = 10.0, 1.5
SCRIPT = """
import numpy as np
from empiricaldist import Pmf
n = np.arange(1, 10**6 + 1)
pmf = Pmf(1 / n, n)
for drawn, serial in enumerate([30, 60, 90]):
    pmf *= np.where(n >= serial, 1 / np.maximum(n - drawn, 1), 0)
pmf.normalize()
print(pmf.mean(), pmf.median(), pmf.credible_interval(0.9))
"""
rng = random.Random(0)


def grid_weights(serials, log_normal):
    n = np.arange(1.0, BOUND + 1)
    weights = 1 / n
    if log_normal:
        weights *= np.exp(-((np.log(n) - MU) ** 2) / (2 * SIGMA**2))
    for drawn in range(len(serials)):
        weights /= np.maximum(n - drawn, 1)
    weights[: max(serials) - 1] = 0
    return n, weights


def with_empiricaldist(serials, log_normal=False):
    n, weights = grid_weights(serials, log_normal)
    pmf = Pmf(weights, n)
    pmf.normalize()
    return pmf.mean(), pmf.median(), *pmf.credible_interval(0.9)


def with_numpy(serials, log_normal=False):
    n, weights = grid_weights(serials, log_normal)
    cdf = np.cumsum(weights)
    return n @ weights / cdf[-1], *n[np.searchsorted(cdf, cdf[-1] * np.array([0.5, 0.05, 0.95]))]


def with_headcount(serials, log_normal=False):
    n = hc.estimate(serials, prior=hc.LogNormal(MU, SIGMA)) if log_normal else hc.estimate(serials)
    return n.mean(), n.median(), *n.interval(0.9)


def per_estimate(methods, seen=3, size=10**4, log_normal=False, rounds=5):
    """Time each method, which runs on the given number of fresh textbook samples a round."""

    def job(method, samples):
        drawn = filter(keeps_textbook, iter(lambda: rng.sample(range(1, size + 1), seen), None))
        fresh = [list(islice(drawn, samples)) for _ in range(rounds)]
        return lambda: [method(serials, log_normal) for serials in fresh.pop()]

    times = seconds(*(job(*each) for each in methods.items()), rounds=rounds)
    return [time / samples for time, samples in zip(times, methods.values(), strict=True)]


def peak_memory(size):
    serials = [size // 7, size // 2, size]
    tracemalloc.start()
    with_headcount(serials)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def main():
    methods = {with_headcount: 300, with_empiricaldist: 2, with_numpy: 2}
    for log_normal in (False, True):  # All three do the same job.
        answers = [method([30, 61, 90], log_normal) for method in methods]
        np.testing.assert_allclose(answers[1:], [answers[0]] * 2, rtol=1e-6)
    for name, options, least in (
        ("3 serials", {}, 400),
        ("20 serials", {"seen": 20}, 400),
        ("3 serials, log-normal prior", {"log_normal": True}, 20),
    ):
        ours, peer, grid = per_estimate(methods, **options)
        show_speedup(f"{name}, against empiricaldist", ours, peer, least)
        show_speedup(f"{name}, against a NumPy grid", ours, grid, 2)

    sizes = [10**power for power in (2, 6, 12, 18)]
    times = [per_estimate({with_headcount: 300}, size=size)[0] for size in sizes]
    peaks = [peak_memory(size) for size in sizes]
    name = "at N = 1e2, 1e6, 1e12, 1e18"
    show(f"Time {name}", ", ".join(map(duration, times)), "flat", max(times) < 2 * min(times))
    figure = ", ".join(f"{peak / 1000:.1f} kB" for peak in peaks)
    show(f"Memory {name}", figure, "flat", max(peaks) < 2 * min(peaks))
    many = np.random.default_rng(0).integers(1, 10**18, 10**6)
    show("A million 18-digit serials", duration(*seconds(lambda: with_headcount(many))))

    ours = command(Path(sys.executable).with_name("headcount"), "serials", 30, 60, 90)
    times = seconds(ours, command(sys.executable, "-c", SCRIPT))
    show_speedup("The whole command, against an empiricaldist script", *times, 5)
