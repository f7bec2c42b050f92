"""Kinds from repeats: accuracy on real censuses and in simulation, and speed."""

import csv
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import numpy as np

import headcount as hc
from harness import DATA, command, duration, seconds, show, show_speedup

LEVELS = [0.025, 0.5, 0.975]
ROWS = 20_000_000
ABUNDANCES = {
    "equal": lambda rng, n: np.ones(n),
    "gamma": lambda rng, n: rng.gamma(1, size=n),
    "log-normal": lambda rng, n: rng.lognormal(0, 1.5, n),
    "Zipf": lambda rng, n: 1 / np.arange(1, n + 1),
    "Weibull, which the model lacks": lambda rng, n: rng.weibull(0.7, n),
    "log-logistic, which it lacks": lambda rng, n: np.exp(rng.logistic(0, 0.7, n)),
    "three classes, which it lacks": lambda rng, n: rng.choice([1.0, 4.0, 20.0], n),
}
# Each prints its time for every sample, with 95% intervals at ten times the sample.
PEERS = {
    "iNEXT": "estimateD(counts, q=0, base='size', level=10 * sum(counts))",
    "preseqR": "{fit <- preseqR.rSAC.bootstrap(table); fit$lb(10); fit$ub(10)}",
}
R_TIMER = """
library({peer})
for (line in readLines("stdin")) {{
  table <- matrix(as.numeric(strsplit(line, " ")[[1]]), ncol=2)
  counts <- rep(table[, 1], table[, 2])
  cat(system.time({call})[["elapsed"]], "\\n")
}}
"""
PEAK_MEMORY = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(peak if sys.platform == "darwin" else 1024 * peak)
"""


def frequencies(row):
    return dict(
        zip(*(map(int, row[name].split()) for name in ("times_seen", "kinds")), strict=True)
    )


def scores(answers):
    """Return the error, the share held, the width and the interval score of (answer, truth)s."""
    low, median, high = np.log([answer.ppf(LEVELS) / int(truth) for answer, truth in answers]).T
    outside = np.maximum(low, 0) + np.maximum(-high, 0)
    width = high - low
    return (
        abs(median).mean(),
        np.mean(outside == 0),
        np.exp(np.median(width)),
        np.mean(width + 40 * outside),
    )


def censuses(rows):
    samples = [(hc.Repeats.from_frequencies(frequencies(row)), row) for row in rows]
    for times, most in (2, 0.03), (5, 0.065), (10, 0.10):
        error, held, width, _ = scores(
            (each.extrapolate(times), row[f"x{times}"]) for each, row in samples if row[f"x{times}"]
        )
        show(
            f"Kinds at {times} times the sample",
            f"error {error:.3f}, holds {held:.0%}, width {width:.2f}",
            f"{most}, 90%, 1.8",
            error <= most and held >= 0.9 and width <= 1.8,
        )
    error, held, width, _ = scores(
        (
            hc.estimate(hc.Repeats.from_frequencies(each.frequencies, fraction=row["fraction"])),
            row["census"],
        )
        for each, row in samples
    )
    figure = f"error {error:.3f}, holds {held:.0%}, width {width:.2f}"
    show(
        "Kinds in the census, given the fraction",
        figure,
        "0.15, 88%",
        error <= 0.15 and held >= 0.88,
    )
    error, held, _, score = scores((hc.estimate(each), row["census"]) for each, row in samples)
    figure = f"score {score:.2f}, error {error:.2f}, holds {held:.0%}"
    show("The same, without the fraction", figure, "4.0", score <= 4)


def known_totals():
    for name, counts, truth in [
        ("Taxis", {1: 142, 2: 81, 3: 49, 4: 7, 5: 3, 6: 1}, 420),
        ("Rabbits", {1: 43, 2: 16, 3: 8, 4: 6, 6: 2, 7: 1}, 135),
    ]:
        total = hc.estimate(hc.Repeats.from_frequencies(counts))
        low, high = total.interval()
        show(name, f"{total.median()} ({low} to {high})", f"holds {truth}", low <= truth <= high)


def simulations(runs=60):
    rng = np.random.default_rng(0)
    for name, abundances in ABUNDANCES.items():
        ends = []
        for _ in range(runs):
            kinds = round(10 ** rng.uniform(2, 4))
            weights = abundances(rng, kinds)
            counts = rng.multinomial(
                round(kinds * 10 ** rng.uniform(-0.3, 0.7)), weights / weights.sum()
            )
            ends.append(np.divide(hc.estimate(hc.Repeats(counts)).interval(), kinds))
        low, high = np.transpose(ends)
        held = np.mean((low <= 1) & (high >= 1))
        figure = f"holds {held:.0%}, width {np.median(high / low):.2f}"
        show(f"Simulated totals: {name}", figure, "85%", held >= 0.85)


def fit_speed(rows):
    def job(counts):
        return lambda: hc.Repeats.from_frequencies(counts).extrapolate(10).ppf(LEVELS)

    ours = statistics.median(seconds(*(job(frequencies(row)) for row in rows)))
    show("A fit with its extrapolation", duration(ours), "10 ms", ours <= 0.01)
    lines = "".join(f"{row['times_seen']} {row['kinds']}\n" for row in rows)
    for peer, call in PEERS.items():
        if (
            not shutil.which("Rscript")
            or subprocess.run(["Rscript", "-e", f"library({peer})"], capture_output=True).returncode
        ):
            show(f"Against {peer}", "skipped: it needs Rscript with that package")
            continue
        script = R_TIMER.format(peer=peer, call=call)
        done = subprocess.run(
            ["Rscript", "-e", script], input=lines, text=True, capture_output=True, check=True
        )
        show_speedup(
            f"Against {peer}", ours, statistics.median(map(float, done.stdout.split())), 10
        )


def command_speed(folder):
    users = f"SELECT 'u' || (hash(i) % (1 + hash(i + 1) % 8000000)) AS user FROM range({ROWS}) t(i)"
    path = folder / "log.csv"
    duckdb.sql("SET enable_progress_bar = false")
    duckdb.sql(f"COPY ({users}) TO '{path}'")
    query = f"SELECT n, count(*) FROM (SELECT count(*) n FROM '{path}' GROUP BY user) GROUP BY n"
    bare = command(sys.executable, "-c", f"import duckdb; duckdb.sql({query!r}).fetchall()")
    arguments = [sys.executable, "-m", "headcount", "repeats", path, "--fraction", "1%"]
    ours, peaks = command(sys.executable, "-c", PEAK_MEMORY, *arguments), []
    mine, theirs = seconds(lambda: peaks.append(int(ours().stdout)), bare, rounds=2)
    figure = f"{mine / theirs:.2f}x ({duration(mine)} against {duration(theirs)})"
    show("The command on 20 million rows, over DuckDB's group-by", figure, "2x", mine <= 2 * theirs)
    show("Peak memory for those rows", f"{max(peaks) / 1e9:.2f} GB", "2 GB", max(peaks) < 2e9)


def main():
    if (path := DATA / "repeats_samples.csv").exists():
        rows = list(csv.DictReader(path.read_text().splitlines()))
        censuses(rows)
        fit_speed(rows[::62])
    known_totals()
    simulations()
    with tempfile.TemporaryDirectory() as folder:
        command_speed(Path(folder))
