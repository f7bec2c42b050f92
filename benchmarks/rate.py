"""Production over time: coverage, error and speed, on real and simulated counters."""

import csv
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np

import _counters as counters
from harness import DATA, duration, seconds, show
from headcount import InputError, rate

SIZES = (10, 30, 100)
LEAST_COVER = 0.85


def rows_of(name):
    with (DATA / name).open(newline="") as file:
        return list(csv.DictReader(file))


def load(name, serial, date):
    from headcount._tables.dates import read_dates

    rows = rows_of(name)
    dates = read_dates([row[date] for row in rows]).astype("datetime64[s]")
    return np.array([int(row[serial]) for row in rows]), dates


def fit(serials, dates, **options):
    return rate({"serial": serials, "date": dates}, serial="serial", date="date", **options)


def joined(serials, dates):
    """Return the counter that joins the points, as a function of dates."""
    order = np.lexsort((serials, dates))
    times = dates[order].astype("datetime64[s]").astype(float)
    return lambda at: np.interp(at.astype("datetime64[s]").astype(float), times, serials[order])


def true_counter(serials, dates):
    """Return the last number issued by any dates, from a full file put in order."""
    counter = joined(np.sort(serials), np.sort(dates))
    return lambda at: np.floor(counter(at))


def score(table, counter, rival):
    """Score each spanned period: is it held, how wide, our error, the rival's, and its score."""
    rows = table["basis"] == "spanned"
    starts, ends = table.edges[:-1][rows], table.edges[1:][rows]
    truth, (low, median, high) = (
        counter(ends) - counter(starts),
        (table[name][rows] for name in ("low", "median", "high")),
    )
    # A month of a pause has no relative error, so small counts are weighed as a fifth of the mean.
    scale = np.maximum(truth, truth.sum() / max(truth.size, 1) / 5)
    errors = (np.abs(guess - truth) / scale for guess in (median, rival(ends) - rival(starts)))
    width, miss = (high - low) / scale, np.abs(truth - truth.clip(low, high)) / scale
    return np.column_stack([miss == 0, width, *errors, width + 20 * miss])


def months(serials, dates, counter):
    return score(fit(serials, dates), counter, joined(serials, dates))


def show_scores(label, scores, least=LEAST_COVER):
    covered, width, ours, points, _ = np.vstack(scores).mean(0)
    figure = f"covers {covered:.1%}, width {width:.1%}, error {ours:.2%} (joined {points:.2%})"
    show(label, figure, f"{least:.0%}", covered >= least)


def show_share(label, hits, least=LEAST_COVER):
    show(label, f"{np.mean(hits):.1%}", f"{least:.0%}", np.mean(hits) >= least)


def subsamples(serials, dates, size, count):
    rng = np.random.default_rng(size)
    for _ in range(count):
        rows = rng.choice(serials.size, size, replace=False)
        yield serials[rows], dates[rows]


def judge_real(name, serials, dates, count):
    """Move the calendar at random, since a file has so few month ends that they may be lucky."""
    rng = np.random.default_rng(0)
    for size in SIZES:
        scores = []
        for some, when in subsamples(serials, dates, size, count if size < 100 else count // 3):
            shift = np.timedelta64(rng.integers(30), "D")
            scores.append(months(some, when + shift, true_counter(serials, dates + shift)))
        show_scores(f"{name}, {size} rows", scores)


def judge_forecasts(name, serials, dates):
    counter, covered = true_counter(serials, dates), []
    for index, cut in enumerate(np.arange(*np.sort(dates)[[0, -1]].astype("datetime64[M]"))[3:]):
        (sample,) = subsamples(serials[dates < cut], dates[dates < cut], SIZES[index % 3], 1)
        low, high = fit(*sample).between(cut, cut).interval()
        covered.append(low <= np.diff(counter(np.array([cut, cut + 1])))[0] <= high)
    show_share(f"{name}: one-month forecasts cover", covered, 0.8)


def judge_jumps(serials, dates, count):
    """Add a jump of 10 to 1,000 months' numbers to thirty rows."""
    rng, close = np.random.default_rng(0), []
    for some, when in subsamples(serials, dates, 30, count):
        size = int(np.ptp(serials) / 12 * 10 ** rng.uniform(1, 3))
        jumped = some + size * (some > rng.integers(some.min(), some.max()))
        close.append(abs(fit(jumped, when).issued / np.ptp(some) - 1) <= 0.1)
    show_share("hn_ids with a jump: total within 10%", close, 0.95)


def judge_late(issues, count):
    serials, dates = load("github_merges.csv", "number", "committed_at")
    inside = (dates > issues[1].min()) & (dates < issues[1].max())
    serials, dates, counter = serials[inside], dates[inside], true_counter(*issues)
    samples = [each for size in SIZES for each in subsamples(serials, dates, size, count)]
    show_scores("github_merges, 10 to 100 rows", [months(*each, counter) for each in samples], 0.8)
    yearly = rate(DATA / "debian_bugs.csv", serial="bug", every="year")["median"][3:-1]
    sane = yearly.min() > 0 and np.abs(np.diff(np.log(yearly))).max() < np.log(2)
    figure = f"{yearly.min():,} to {yearly.max():,}"
    show("debian_bugs: bugs a year since 2000", figure, "none twice its neighbour", sane)


def arxiv_sample(size, rng):
    """Sample two years from a counter with arXiv's monthly totals, and return that counter too."""
    totals, starts = load("arxiv_truth.csv", "true_n", "month")
    running, first = np.cumsum(totals) - totals, rng.integers(totals.size - 24)
    serials = np.unique(rng.integers(running[first], running[first + 24], size))
    dates = np.interp(serials, running, starts.astype(float)).astype("datetime64[s]")
    return serials, dates, joined(running, starts)


def judge_arxiv(count):
    rng = np.random.default_rng(0)
    for size in SIZES:
        samples = (arxiv_sample(size, rng) for _ in range(count if size < 100 else count // 3))
        show_scores(f"arxiv_truth, {size} rows", [months(*each) for each in samples])


def judge_last_serials(count):
    """Thin a maker's table, and judge the years whose output it gives and the thinned one hides."""
    years, serials = np.array([list(row.values()) for row in rows_of("martin_guitars.csv")], int).T
    known = np.flatnonzero(np.diff(years) == 1)
    truth = dict(zip(years[known + 1].tolist(), np.diff(serials)[known].tolist(), strict=True))

    def judged(serials, years):
        table = fit(serials, years.astype(str), last_serials=True)
        return [(row, truth[year]) for row in table if (year := row["period"].year) in truth]

    exact = [row["low"] == count == row["high"] for row, count in judged(serials, years)]
    show_share("martin_guitars: years that are exact", exact, 1)
    rows = [each for sample in subsamples(serials, years, 15, count) for each in judged(*sample)]
    covered = [
        row["low"] <= count <= row["high"] for row, count in rows if row["low"] < row["high"]
    ]
    show_share("martin_guitars, 15 rows: other years covered", covered)


def judge_aircraft():
    rows = [row for row in rows_of("aircraft_serials.csv") if row["type"] == "GLF5" and row["year"]]
    serials, years = zip(
        *((r["serial"], r["year"]) for r in rows if r["serial"].isdigit()), strict=True
    )
    yearly = fit(serials, years)["median"]
    figure = f"{np.median(yearly):.0f} a year, at most {yearly.max()}"
    show("Gulfstream V, with a jump and typos", figure, "a few dozen", yearly.max() < 100)


def judge_simulated(count):
    rng = np.random.default_rng(0)
    for kind in counters.RATES:
        scores = []
        for index in range(count * (1 + 2 * (kind == "bursty"))):
            serials, dates, counter = counters.simulate(kind, SIZES[index % 3], rng)
            dates = dates.astype("datetime64[D]") if index % 2 else dates
            scores.append(months(serials, dates, counter))
        show_scores(f"simulated, {kind}", scores)


def judge_closed_days(count):
    """Count each day of an office that is closed at weekends."""
    rng = np.random.default_rng(0)
    for size in SIZES:
        scores = []
        for index in range(count):
            serials, dates, counter = counters.simulate("office hours", size, rng)
            dates = dates.astype("datetime64[D]") if index % 2 else dates
            scores.append(score(fit(serials, dates, every="day"), counter, joined(serials, dates)))
        show_scores(f"simulated, closed at weekends, {size} rows: days", scores)


def judge_seasons(count):
    """Forecast the third month after one to four years of a seasonal shop."""
    rng = np.random.default_rng(0)
    for peak in (False, True):
        covered = []
        for _ in range(count):
            serials, dates, month, truth = counters.seasonal_shop(rng, peak=peak)
            low, high = fit(serials, dates).between(month, month).interval()
            covered.append(low <= truth <= high)
        name = "a tripled December" if peak else "a wave"
        show_share(f"simulated, {name}: forecasts three months ahead cover", covered)


def judge_masks(count):
    """Hide the last three digits of half the serials."""
    rng, scores = np.random.default_rng(0), []
    for index in range(count):
        serials, dates, counter = counters.simulate(("steady", "seasonal")[index % 2], 30, rng)
        typed = [f"{n // 1000}xxx" if rng.random() < 0.5 else str(n) for n in serials + 10_000]
        scores.append(score(fit(typed, dates), counter, joined(serials, dates)))
    show_scores("simulated, half masked", scores)


def judge_deliveries(count):
    """Date each serial when it is delivered, and see those delivered within the year."""
    rng = np.random.default_rng(0)
    for rows, lag in ((14, 60), (35, 60), (100, 10)):
        scores = []
        for index in range(count):
            kind = ("steady", "seasonal", "growing tenfold")[index % 3]
            serials, dates, counter = counters.simulate(kind, rows, rng)
            dates += rng.exponential(lag * 86400, dates.size).astype("timedelta64[s]")
            seen = dates < counters.START + np.timedelta64(counters.DAYS, "D")
            with suppress(InputError):
                scores.append(months(serials[seen], dates[seen].astype("datetime64[D]"), counter))
        label = f"simulated, {rows} rows {lag} days late, {count - len(scores)} refused"
        show_scores(label, scores)


def judge_speed():
    rng = np.random.default_rng(0)

    def timed(label, job, limit):
        (taken,) = seconds(job, rounds=2)
        show(label, duration(taken), duration(limit), taken <= limit)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "orders.csv"
        for rows, limit in ((30, 0.15), (20_000, 2), (1_000_000, 3)):
            serials, dates, _ = counters.simulate("huge", rows, rng)
            typed = (f"{d.month}/{d.day}/{d.year} {d:%H:%M:%S}" for d in dates.tolist())
            path.write_text("serial,date\n" + "".join(map("{},{}\n".format, serials, typed)))
            timed(f"rate of {rows:,} rows, from CSV", lambda: rate(path).columns, limit)
        days = np.sort(rng.integers(19_000, 20_095, 300_000)).astype("datetime64[D]")
        months = days.astype("datetime64[M]")
        numbers = 3 * (np.arange(days.size) - np.searchsorted(months, months)) + rng.integers(
            1, 4, days.size
        )
        path.write_text(
            "serial,date\n" + "".join(map("INV-{}-{:05},{}\n".format, months, numbers, days))
        )
        timed("300,000 rows with monthly codes, from CSV", lambda: rate(path).columns, 2)
    serials, dates, _ = counters.simulate("seasonal", 100, rng)
    tables, asked = [fit(serials, dates) for _ in range(2)], rng.integers(serials[-1], size=1000)
    timed("1,000 serials dated", lambda: [d.interval() for d in tables.pop().date_of(asked)], 0.2)
    dates = np.datetime64("2019-01-01") + np.arange(54) * np.timedelta64(34, "D")
    serials = np.cumsum(rng.integers(6000, 14_000, 54))
    timed("54 rows by day over five years", lambda: fit(serials, dates, every="day").columns, 2)

    serials, dates, _ = counters.simulate("steady", 2000, rng)
    dates += rng.exponential(10 * 86400, dates.size).astype("timedelta64[s]")
    spin = [sys.executable, "-c", "while True: pass"]
    busy = [subprocess.Popen(spin) for _ in range(os.cpu_count() // 2)]
    try:
        timed("2,000 late rows on a busy machine", lambda: fit(serials, dates).columns, 2)
    finally:
        for process in busy:
            process.kill()
            process.wait()


def main(count=24):
    if DATA.is_dir():
        news = load("hn_ids.csv", "id", "created_at")
        issues = load("github_issues.csv", "number", "created_at")
        for name, data in (("hn_ids", news), ("github_issues", issues)):
            judge_real(name, *data, count)
            judge_forecasts(name, *data)
        judge_jumps(*news, count)
        judge_late(issues, count // 6)
        judge_arxiv(count)
        judge_last_serials(count // 2)
        judge_aircraft()
    judge_simulated(count // 4)
    judge_closed_days(count // 4)
    judge_seasons(count)
    judge_masks(count // 2)
    judge_deliveries(count // 4)
    judge_speed()
