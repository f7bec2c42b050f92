"""Accuracy of tables of groups: rows, totals, shared counters, pooling, and fitted priors."""

from functools import partial

import numpy as np

import _group_tables as tables
import harness
import headcount as hc
from _numberings import real_numberings, rows

TABLES, SUBSAMPLES = 40, 8
FIGURES = "holds {:.0%}, error {:.3f}, log width {:.2f}"

rng = np.random.default_rng(5)


def show(name, found, least=0.85):
    harness.show(name, FIGURES.format(*found), f"{least:.0%}", found[0] >= least)


def show_counters():
    kinds = {
        "Mixed variants": tables.mixed,
        "Mixed variants, as many from each": tables.by_quota,
        "A running counter": tables.running,
        "Separate series": tables.separate,
        "Separate series of one size": lambda rng: tables.separate(rng, 0),
        "Full batches": tables.batches,
    }
    for name, kind in kinds.items():
        job = partial(tables.counters, kind, rng, prefixes=kind is tables.batches)
        found = np.mean([job() for _ in range(4 * TABLES)], axis=0)
        show(f"{name}: total ({found[-1]:.0%} ask)", found)
        show(f"{name}: rows", found[4:])


def show_real_tables():
    real = real_numberings()
    together, alone = [], []
    for _ in range(SUBSAMPLES):
        samples, sizes = tables.real_table(rng, real["bus models"], 3)
        together.append(tables.of_rows(tables.table_of(samples), sizes))
        alone += map(tables.of_count, map(hc.estimate, samples), sizes)
    harness.show("Bus models from 3 serials, alone", FIGURES.format(*np.mean(alone, axis=0)))
    show("The same as rows", np.mean(together, axis=0), np.mean(alone, axis=0)[0] - 0.02)
    found = []
    for series in (each for each in real.values() if len(each) > 5):
        for seen, most in ((seen, most) for seen in (3, 5, 10) for most in (4, None)):
            samples, sizes = tables.real_table(rng, series, seen, most)
            in_use = tables.table_of(samples).in_use
            found.append((tables.of_rows(in_use, sizes), tables.of_count(in_use.total, sum(sizes))))
    for name, each in zip(("rows", "total"), np.mean(found, axis=0), strict=True):
        show(f"Real numberings, a table for each domain: {name} in use", each)


def show_arxiv():
    def figures(most, **options):
        samples, truth, months = tables.arxiv(rng, most)
        table = tables.table_of(samples, months, **options)
        textbook = table["highest"] * (1 + 1 / table["seen"]) - 1
        return *tables.of_rows(table, truth), np.abs(np.log(textbook / truth)).mean()

    found = np.mean([figures(3, trend="label") for _ in range(SUBSAMPLES)], axis=0)
    show("arXiv, 3 ids a month, with a trend", found)
    harness.show("The error of m + m/k - 1", f"{found[-1]:.3f}", "3x", found[-1] >= 3 * found[1])
    for name, options in {
        "alone": {},
        "pooled": {"pool": True},
        "trend": {"trend": "label"},
    }.items():
        show(f"arXiv, all ids, {name}", figures(None, **options), 0.84)


def show_fleets():
    sizes = rng.permutation([int(row["vehicles"]) for row in rows("fleet_sizes.csv")])
    prior = hc.fit_prior(sizes[::2])
    for seen in (1, 2):
        scores = []
        for size in sizes[1::2][sizes[1::2] >= seen]:
            serials = hc.Serials(rng.choice(size, seen, replace=False) + 1, detect=False)
            fitted, plain = hc.estimate(serials, prior=prior), hc.estimate(serials)
            scores.append((*tables.of_count(fitted, size), fitted.logpmf(size), plain.logpmf(size)))
        *found, fitted, plain = np.mean(scores, axis=0)
        show(f"Fleets, fitted prior, {seen} seen", found, 0.87)
        figure = f"{fitted:.3f} against {plain:.3f}"
        harness.show("Its log score against 1/N", figure, "higher", fitted > plain)


def show_simulated():
    cases = {f"200 groups of 3, {name}": (draw, 200, 3) for name, draw in tables.SIZES.items()}
    cases["200 groups of 1"] = tables.SIZES["log-normal, narrow"], 200, 1
    cases["3 groups of 3"] = lambda rng, count: rng.lognormal(7, 0.5, count), 3, 3
    for name, (draw, count, seen) in cases.items():
        draws = [np.ceil(draw(rng, count)).astype(int) for _ in range(3 * TABLES)]
        found = [tables.of_count(tables.pool_of(rng, n, seen).total(), n.sum()) for n in draws]
        show(f"The total of {name}", np.mean(found, axis=0))
    for name, curve in tables.TRENDS.items():
        draws = [rng.lognormal(8 + curve, 0.05).astype(int) for _ in range(SUBSAMPLES // 2)]
        found = [tables.of_pool(tables.pool_of(rng, n, 3, tables.MONTHS), n) for n in draws]
        show(f"120 months of 3 serials, {name}", np.mean(found, axis=0))


def main():
    show_counters()
    if harness.DATA.is_dir():
        show_real_tables()
        show_arxiv()
        show_fleets()
    show_simulated()
