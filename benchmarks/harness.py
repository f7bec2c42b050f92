"""What the benchmarks share: timing side by side, and printing each target beside its figure."""

import subprocess
import time
from pathlib import Path

DATA = Path(__file__).parents[2] / "shared" / "data"
"""Other people's data sets, which are kept beside the checkout and never committed."""

missed = []


def seconds(*jobs, rounds=5):
    """Return each job's best time. They take turns, so that all meet the same machine load."""
    best = [float("inf")] * len(jobs)
    for _ in range(rounds):
        for position, job in enumerate(jobs):
            start = time.perf_counter()
            job()
            best[position] = min(best[position], time.perf_counter() - start)
    return best


def command(*arguments):
    """Return a job that runs a program to its end."""
    return lambda: subprocess.run(list(map(str, arguments)), check=True, capture_output=True)


def duration(value):
    """Write a time in the unit that suits it."""
    unit, scale = ("s", 1) if value >= 1 else ("ms", 1e3) if value >= 1e-3 else ("µs", 1e6)
    return f"{value * scale:.3g} {unit}"


def show(name, figure, target="", met=True):
    """Print one measured figure, beside its target if it has one."""
    verdict = f"target {target}: {'met' if met else 'MISSED'}" if target else ""
    print(f"{name:<62} {figure:<42} {verdict}".rstrip(), flush=True)
    if not met:
        missed.append(name)


def show_speedup(name, ours, theirs, least):
    """Print how many times faster we are, against the least that is acceptable."""
    figure = f"{theirs / ours:,.1f}x ({duration(ours)} against {duration(theirs)})"
    show(name, figure, f"{least:g}x", theirs / ours >= least)
