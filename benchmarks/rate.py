"""Production over time: coverage, error and speed, on real and simulated counters."""

import csv
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np

import _counters as counters
from harness import DATA, duration, seconds, show
from headcount import InputError, rate
from headcount._tables.dates import read_dates

SIZES = (10, 30, 100)


def load(name, serial, date):
    with (DATA / name).open(newline="") as file:
        rows = list(csv.DictReader(file))
    dates = read_dates([row[date] for row in rows]).astype("datetime64[s]")
    return np.array([int(row[serial]) for row in rows]), dates


def joined(serials, dates):
    """Return the counter that joins the points, as a function of dates."""
    order = np.lexsort((serials, dates))
    times = dates[order].astype("datetime64[s]").astype(float)
    return lambda at: np.interp(at.astype("datetime64[s]").astype(float), times, serials[order])


def true_counter(serials, dates):
    """Return the last number issued by any dates, from a full file put in order."""
    counter = joined(np.sort(serials), np.sort(dates))
    return lambda at: np.floor(counter(at))


def months(serials, dates, counter, **options):
    """Score each spanned month: is it covered, and how far off are we, the points and a line."""
    table = rate({"serial": serials, "date": dates}, **options)
    rows = table["basis"] == "spanned"
    starts, ends = table.edges[:-1][rows], table.edges[1:][rows]
    truth = counter(ends) - counter(starts)
    covered = (table["low"][rows] <= truth) & (truth <= table["high"][rows])
    points = joined(serials, dates)
    slope = np.polyfit((dates - dates.min()) / np.timedelta64(1, "D"), serials, 1)[0]
    guesses = (
        table["median"][rows],
        points(ends) - points(starts),
        slope * (ends - starts).astype(int),
    )
    # A month of a pause has no relative error, so small counts are weighed as a fifth of the mean.
    scale = np.maximum(truth, truth.sum() / max(truth.size, 1) / 5)
    return np.column_stack([covered, *(np.abs(guess - truth) / scale for guess in guesses)])


def show_scores(label, scores):
    covered, ours, points, _ = np.vstack(scores).mean(0)
    show(label, f"covers {covered:.1%}, error {ours:.1%} (joined {points:.1%})")


def subsamples(serials, dates, size, count):
    rng = np.random.default_rng(size)
    for _ in range(count):
        rows = rng.choice(serials.size, size, replace=False)
        yield serials[rows], dates[rows]


def judge_real(name, serials, dates, count):
    counter = true_counter(serials, dates)
    for size in SIZES:
        samples = subsamples(serials, dates, size, count if size < 100 else count // 3)
        covered, ours, points, line = np.vstack([months(*each, counter) for each in samples]).mean(
            0
        )
        label = f"{name}, {size} rows"
        show(
            f"{label}: 90% intervals cover", f"{covered:.1%}", "85% to 97%", 0.85 <= covered <= 0.97
        )
        errors = f"{ours:.2%} (joined {points:.2%}, line {line:.2%})"
        target = "half the line, 1.02 x joined" if size >= 30 else ""
        show(f"{label}: error", errors, target, size < 30 or ours <= min(line / 2, 1.02 * points))


def judge_shifted(name, serials, dates, count):
    """Move the calendar at random, since a file has so few month ends that they may be lucky."""
    rng = np.random.default_rng(0)
    for size in SIZES:
        scores = []
        for some, when in subsamples(serials, dates, size, count):
            shift = np.timedelta64(rng.integers(30), "D")
            scores.append(months(some, when + shift, true_counter(serials, dates + shift)))
        show_scores(f"{name}, {size} rows, dates shifted", scores)


def judge_forecasts(name, serials, dates, count):
    counter = true_counter(serials, dates)
    cuts = np.arange(*np.sort(dates)[[0, -1]].astype("datetime64[M]"))[3:]
    for size in (*SIZES, serials.size):
        covered = []
        for cut in cuts:
            past = serials[dates < cut], dates[dates < cut]
            truth = np.diff(counter(np.array([cut, cut + 1])))[0]
            whole = size >= past[0].size
            for sample in [past] if whole else subsamples(*past, size, count):
                table = rate(dict(zip(("serial", "date"), sample, strict=True)))
                low, high = table.between(cut, cut).interval()
                covered.append(low <= truth <= high)
        share = np.mean(covered)
        show(
            f"{name}, {size:,} rows: one-month forecasts cover", f"{share:.1%}", "80%", share >= 0.8
        )


def judge_late(issues, count):
    serials, dates = load("github_merges.csv", "number", "committed_at")
    inside = (dates > issues[1].min()) & (dates < issues[1].max())
    serials, dates, counter = serials[inside], dates[inside], true_counter(*issues)
    for size in (*SIZES, serials.size):
        samples = subsamples(serials, dates, size, count if size < serials.size else 1)
        covered = np.vstack([months(*each, counter) for each in samples])[:, 0].mean()
        show(
            f"github_merges, {size} rows: intervals cover", f"{covered:.1%}", "80%", covered >= 0.8
        )
    yearly = rate(DATA / "debian_bugs.csv", serial="bug", every="year")["median"][3:-1]
    sane = yearly.min() > 0 and np.abs(np.diff(np.log(yearly))).max() < np.log(2)
    figure = f"{yearly.min():,} to {yearly.max():,}"
    show("debian_bugs: bugs a year since 2000", figure, "none twice its neighbour", sane)


def judge_simulated(count):
    rng = np.random.default_rng(0)
    for kind in counters.RATES:
        scores = []
        for index in range(count):
            serials, dates, counter = counters.simulate(kind, SIZES[index % 3], rng)
            scores.append(
                months(serials, dates.astype("datetime64[D]") if index % 2 else dates, counter)
            )
        show_scores(f"simulated, {kind}", scores)


def judge_deliveries(count):
    """Date each serial when it is delivered, and see those delivered within the year."""
    rng = np.random.default_rng(0)
    for rows, lag in ((14, 60), (35, 60), (100, 10)):
        scores = []
        for index in range(count):
            kind = ("steady", "seasonal", "growing tenfold")[index % 3]
            serials, dates, counter = counters.simulate(kind, rows, rng)
            dates += rng.exponential(lag * 86400, dates.size).astype(int)
            seen = dates < counters.START + np.timedelta64(counters.DAYS, "D")
            with suppress(InputError):
                scores.append(months(serials[seen], dates[seen].astype("datetime64[D]"), counter))
        show_scores(
            f"simulated, {rows} rows {lag} days late, {count - len(scores)} refused", scores
        )


def judge_arxiv(count):
    """Sample two years at a time from a counter with arXiv's monthly totals."""
    totals, starts = load("arxiv_truth.csv", "true_n", "month")
    running = np.cumsum(totals) - totals
    rng = np.random.default_rng(0)
    for size in SIZES:
        scores = []
        for first in rng.integers(totals.size - 24, size=count):
            serials = np.unique(rng.integers(running[first], running[first + 24], size))
            dates = np.interp(serials, running, starts.astype(float)).astype("datetime64[s]")
            scores.append(months(serials, dates, joined(running, starts)))
        show_scores(f"arxiv_truth, {size} rows", scores)


def judge_speed():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "orders.csv"
        for rows, limit in ((30, 0.15), (20_000, 2), (1_000_000, 60)):
            serials, dates, _ = counters.simulate("huge", rows, np.random.default_rng(0))
            typed = (f"{d.month}/{d.day}/{d.year} {d:%H:%M:%S}" for d in dates.tolist())
            path.write_text("serial,date\n" + "".join(map("{},{}\n".format, serials, typed)))
            (taken,) = seconds(lambda: rate(path).columns, rounds=3 if rows < 10**6 else 1)
            show(
                f"rate of {rows:,} rows, from CSV", duration(taken), duration(limit), taken <= limit
            )


def main(count=60):
    if DATA.is_dir():
        news = load("hn_ids.csv", "id", "created_at")
        issues = load("github_issues.csv", "number", "created_at")
        for name, data in (("hn_ids", news), ("github_issues", issues)):
            judge_real(name, *data, 2 * count)
            judge_forecasts(name, *data, count // 20)
        judge_shifted("github_issues", *issues, count)
        judge_late(issues, count // 3)
        judge_arxiv(count // 4)
    judge_simulated(count // 3)
    judge_deliveries(count // 3)
    judge_speed()
