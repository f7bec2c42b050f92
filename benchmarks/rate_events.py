"""Rates through real events: four long counters, seasons, restarts, rushes and second counters."""

from contextlib import suppress

import numpy as np

import _counters as counters
from harness import DATA, show
from headcount import Question
from rate import LEAST_COVER, SIZES, fit, joined, load, rows_of, score, show_share, subsamples

DAY = np.timedelta64(1, "D")


def dated_counters():
    """Yield each nearly complete counter's serials, its dates as written, and their spans."""
    from headcount._tables.dates import read_spans

    rows = rows_of("dated_counters.csv")
    for name in dict.fromkeys(row["counter"] for row in rows):
        serials, texts = np.array(
            [(r["serial"], r["date"]) for r in rows if r["counter"] == name]
        ).T
        yield name, serials.astype(int), texts, *read_spans(texts)


def ranked_counter(serials, dates):
    """Return the counter that is at the serial whose rank is the count of rows dated by then."""
    ranked, dated = np.sort(serials), np.sort(dates)
    return lambda at: ranked[(np.searchsorted(dated, at) - 1).clip(0)]


def score_sample(serials, texts, starts, ends, rows):
    """Score the years of one sample, and the dates of 100 serials outside it."""
    table, middles = fit(serials[rows], texts[rows], every="year"), starts + (ends - starts) // 2
    # Sorting the serials apart from the dates spares the rival any row that is out of order.
    rival = joined(np.sort(serials[rows]), np.sort(middles[rows]))
    years = score(table, ranked_counter(serials, starts), rival)
    others = np.delete(np.arange(serials.size), rows)
    others = others[
        (serials[rows].min() < serials[others]) & (serials[others] < serials[rows].max())
    ]
    others = others[:: 1 + others.size // 100]
    datings = table.date_of(serials[others])
    low, high, median = np.array([(*each.interval(), each.median()) for each in datings], "M8[s]").T
    order = rows[np.argsort(serials[rows])]
    line = np.interp(serials[others], serials[order], middles[order].astype(float))
    errors = np.abs([median.astype(float), line] - middles[others].astype(float)) / 86400
    held = (low < ends[others]) & (starts[others] <= high)
    width = (high - low) / DAY
    miss = np.maximum(low - ends[others], starts[others] - high) / DAY
    return years, np.column_stack([held, width, *errors, width + 20 * miss.clip(0)])


def scored_counters(count, seed=0):
    """Yield each counter and size, with its samples' scores, and how many were asked about."""
    for name, *counter in dated_counters():
        for size in SIZES:
            rng, scores = np.random.default_rng([seed, size]), []
            for _ in range(samples := count if size < 100 else count // 2):
                with suppress(Question):
                    scores.append(score_sample(*counter, rng.choice(len(counter[0]), size, False)))
            yield f"{name}, {size} rows", *zip(*scores, strict=True), samples - len(scores)


def judge_dated_counters(count, seed=0):
    for label, years, dates, asked in scored_counters(count, seed):
        for kind, scores, form in (("years", years, ".1%"), ("dates", dates, ".0f")):
            held, width, ours, points, *_ = np.vstack(scores).mean(0)
            figure = (
                f"holds {held:.1%}, width {width:{form}}, error {ours:{form}} ({points:{form}})"
            )
            met = LEAST_COVER <= held <= 0.97 and ours <= points and not asked
            show(
                f"{label}: {kind}" + f", {asked} asked" * bool(asked), figure, "85-97%, joined", met
            )


def judge_many_rows(count):
    """Take 700 rows, which show dates out of order in all but the executive orders."""
    rng = np.random.default_rng(0)
    for name, *counter in dated_counters():
        samples = (rng.choice(counter[0].size, 700, replace=False) for _ in range(count))
        years = np.vstack([score_sample(*counter, rows)[0] for rows in samples])
        show(f"{name}, 700 rows: years", f"holds {years[:, 0].mean():.0%}")


def judge_trends(count):
    rng = np.random.default_rng(0)

    def trend(months, growth):
        return fit(*counters.growing_shop(rng, months, growth)).trend.interval()

    for least, most in ((6, 12), (13, 23), (24, 36)):
        growths = np.resize([0, 0.2], count)
        low, high = np.transpose([trend(rng.integers(least, most + 1), each) for each in growths])
        truth = (1 + growths) ** (1 / 12) - 1
        show_share(
            f"seasonal shops, {least} to {most} months: trend held",
            (low <= truth) & (truth <= high),
        )
    show_share("seasonal shops, from 24 months: 20% a year detected", low[growths > 0] > 0, 0.9)


def judge_events(count):
    rng = np.random.default_rng(0)
    for kind in ("restart", "rush", "rise", "jump"):
        held = []
        for rows in np.resize((4, 6, 10) if kind == "restart" else (4, 6, 8, 12), count):
            serials, dates, total = counters.with_an_event(kind, rows, rng)
            low, high = fit(serials, dates, every="year").total.interval()
            held.append(low <= total <= high)
        show_share(f"a {kind} among 4 to 12 rows: total held", held)


def asks(serials, dates):
    try:
        fit(serials, dates, every="year")
    except Question:
        return True
    return False


def judge_two_counters(count):
    rng = np.random.default_rng(0)
    for rows in (20, 100):
        asked = [asks(*counters.two_counters(rows, rng)) for _ in range(count)]
        show_share(f"two overlapping counters, {rows} rows: asked", asked, 0.8)
    if DATA.is_dir():
        late = [
            load("github_merges.csv", "number", "committed_at"),
            load("debian_bugs.csv", "bug", "closed_on"),
        ]
        samples = [
            each for data in late for size in SIZES for each in subsamples(*data, size, count // 3)
        ]
        show_share(
            "real counters with late dates: not asked", [not asks(*each) for each in samples], 1
        )


def main(count=24):
    if DATA.is_dir():
        judge_dated_counters(count, seed=4)
        judge_many_rows(count // 6)
    judge_trends(count)
    judge_events(count)
    judge_two_counters(count)
