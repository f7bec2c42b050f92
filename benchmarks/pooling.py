"""Accuracy of sums, and of all that learns a prior from data: groups, totals, fits, proportions."""

import csv
from collections import defaultdict

import numpy as np
from scipy import stats

import harness
import headcount as hc
from headcount._distributions.conversion import as_prior
from headcount._groups.model.pooling import Pool, Summaries
from headcount._proportion.model.pooling import pooled_posterior

TABLES = 60
SUBSAMPLES = 16

rng = np.random.default_rng(5)
months = np.arange(120)

SIZES = {
    "log-normal, narrow": lambda count: rng.lognormal(7, 0.3, count),
    "log-normal, wide": lambda count: rng.lognormal(10, 2, count),
    "identical": lambda count: np.full(count, 1000),
    "uniform": lambda count: rng.uniform(100, 2000, count),
    "log-uniform": lambda count: 10 ** rng.uniform(2, 4, count),
    "power law": lambda count: 100 / rng.random(count),
    "two kinds": lambda count: rng.choice([100, 1000], count),
}
TRENDS = {
    "steady growth": months / 50,
    "a hump": -(((months - 60) / 30) ** 2),
    "a jump": 0.7 * (months > 50),
    "seasons": months / 100 + 0.3 * np.sin(months * np.pi / 6),
}


def rows(name):
    with (harness.DATA / name).open() as file:
        return list(csv.DictReader(file))


def pool_of(sizes, seen, trend=None):
    """Pool groups from which serials were drawn with replacement."""
    highest = rng.integers(1, sizes + 1, (seen, len(sizes))).max(axis=0)
    return Pool(Summaries(np.full(len(sizes), seen), highest, 1, replace=True), trend)


def error(estimates, truth):
    return np.abs(np.log(estimates / truth)).mean()


def held(low, high, truth):
    return np.mean((low <= truth) & (truth <= high))


def show_coverage(name, coverage, least=0.85):
    harness.show(name, f"{coverage:.1%}", f"{least:.0%}", coverage >= least)


def show_simulated(name, draw, seen=3, tables=TABLES):
    figures = []
    for _ in range(tables):
        sizes = np.ceil(draw()).astype(int)
        pool = pool_of(sizes, seen)
        median, _, low, high = pool.rows(0.9)
        total = held(*pool.total().interval(), sizes.sum())
        figures.append((total, held(low, high, sizes), error(median, sizes)))
    total, each, miss = np.mean(figures, axis=0)
    figure = f"total {total:.0%}, rows {each:.1%}, log error {miss:.3f}"
    harness.show(name, figure, "85%", min(total, each) >= 0.85)


def show_arxiv():
    truth = {row["month"]: int(row["true_n"]) for row in rows("arxiv_truth.csv")}
    ids = defaultdict(set)
    for row in rows("arxiv_citations.csv"):
        ids[row["month"]].add(int(row["serial"]))

    def score(most, **options):
        chosen = [(month, n) for month in ids for n in rng.permutation(sorted(ids[month]))[:most]]
        data = dict(zip(("month", "serial"), map(list, zip(*chosen, strict=True)), strict=True))
        table = hc.estimate_groups(data, serial="serial", by="month", **options)
        sizes = np.array([truth[month] for month in table["month"]])
        textbook = table["highest"] * (1 + 1 / table["seen"]) - 1
        coverage = held(table["low"], table["high"], sizes)
        return error(table["median"], sizes), error(textbook, sizes), coverage

    ours, textbook, coverage = np.mean([score(3, trend="month") for _ in range(SUBSAMPLES)], axis=0)
    figure = f"{textbook / ours:.1f}x ({ours:.3f} against {textbook:.3f})"
    harness.show(
        "arXiv, 3 ids a month: log error below m + m/k - 1", figure, "3x", textbook >= 3 * ours
    )
    show_coverage("arXiv, 3 ids a month: coverage", coverage)
    alone = score(None)
    for name, options in (("trend", {"trend": "month"}), ("no trend", {"pool": True})):
        pooled = score(None, **options)
        figure = f"{pooled[0]:.3f} against {alone[0]:.3f}; held {pooled[2]:.1%}, {alone[2]:.1%}"
        name = f"arXiv, all ids, {name}: log error against unpooled"
        harness.show(name, figure, "no worse", pooled[0] <= alone[0])


def show_fleets():
    sizes = rng.permutation([int(row["vehicles"]) for row in rows("fleet_sizes.csv")])
    prior = hc.fit_prior(sizes[::2])
    for seen in (1, 2):
        scores = []
        for size in sizes[1::2][sizes[1::2] >= seen]:
            serials = hc.Serials(rng.choice(size, seen, replace=False) + 1, detect=False)
            fitted, plain = hc.estimate(serials, prior=prior), hc.estimate(serials)
            scores.append((fitted.logpmf(size), plain.logpmf(size), held(*fitted.interval(), size)))
        fitted, plain, coverage = np.mean(scores, axis=0)
        name = f"Fleets, fitted prior, {seen} seen"
        figure = f"{fitted:.3f} against {plain:.3f}"
        harness.show(f"{name}: log score against 1/N", figure, "higher", fitted > plain)
        show_coverage(f"{name}: coverage", coverage, 0.87)


def show_batters():
    table = rows("proportion_efron_morris.csv")
    hits, tries, later_hits, later_tries = np.array([[*row.values()][1:] for row in table], float).T
    a, b = pooled_posterior(hits, tries)
    pooled, raw = (((p - later_hits / later_tries) ** 2).sum() for p in (a / (a + b), hits / tries))
    figure = f"{pooled:.4f} (raw {raw:.4f})"
    harness.show("Efron and Morris's batters: squared error", figure, "0.028", pooled <= 0.028)


def show_speed():
    small, large = (rng.lognormal(8, 0.5, count).astype(int) for count in (10_000, 100_000))
    million = rng.lognormal(8, 0.5, 10**6).astype(int)
    few, many, total = harness.seconds(
        lambda: pool_of(small, 4).rows(0.9),
        lambda: pool_of(large, 4).rows(0.9),
        lambda: pool_of(million, 4).total().interval(),
        rounds=1,
    )
    figure = f"{many / few:.1f}x ({harness.duration(many)} against {harness.duration(few)})"
    harness.show("Pooling 100,000 groups against 10,000", figure, "about 10x", many < 13 * few)
    harness.show("The total of a million groups", harness.duration(total))


def show_sums():
    """Add geometric counts, whose sum is negative binomial, against drawing a million of each."""
    levels, term = np.linspace(0.001, 0.999, 99), as_prior(stats.nbinom(1, 1e-4))
    for count in (2, 100):
        exact = stats.nbinom(count, 1e-4)
        x = exact.ppf(levels)
        miss = np.abs(sum([term] * count).cdf(x) - exact.cdf(x)).max()
        harness.show(f"Sum of {count} counts: error of the CDF", f"{miss:.0e}", "1e-4", miss < 1e-4)

    def terms():
        return hc.estimate([30, 60, 90]), hc.estimate([1200, 4500])

    ours, drawn = harness.seconds(
        lambda: sum(terms()).interval(),
        lambda: np.quantile(sum(each.sample(10**6, rng=rng) for each in terms()), [0.05, 0.95]),
        rounds=3,
    )
    harness.show_speedup("Sum of two posteriors, against a million draws", ours, drawn, 2)


def main():
    show_sums()
    if harness.DATA.is_dir():
        show_arxiv()
        show_fleets()
        show_batters()
    for name, sizes in SIZES.items():
        show_simulated(f"200 groups of 3 serials: {name}", lambda sizes=sizes: sizes(200))
    show_simulated("200 groups of 1 serial", lambda: rng.lognormal(7, 0.3, 200), seen=1)
    show_simulated("3 groups of 3 serials", lambda: rng.lognormal(7, 0.5, 3), tables=3 * TABLES)
    for name, curve in TRENDS.items():
        figures = []
        for _ in range(SUBSAMPLES // 2):
            sizes = rng.lognormal(8 + curve, 0.05).astype(int)
            median, _, low, high = pool_of(sizes, 3, months.astype(float)).rows(0.9)
            figures.append((held(low, high, sizes), error(median, sizes)))
        coverage, miss = np.mean(figures, axis=0)
        figure = f"rows {coverage:.1%}, log error {miss:.3f}"
        harness.show(f"120 months of 3 serials: {name}", figure, "85%", coverage >= 0.85)
    show_speed()
