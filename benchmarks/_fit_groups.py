"""Fit the parameters of the model of groups, and show that each of its parts earns its place.

``python benchmarks/_fit_groups.py [NAME ...]`` takes about ten minutes for all. Each parameter is
searched on a grid, with the others as committed, for the least interval score at which 90% hold,
over domains weighted alike. Run it until no value moves. It prints the best value, its score, the
score with each domain left out of the choice in turn, and the score without the part.
"""

import sys
from functools import partial

import numpy as np

import _group_tables as tables
from _numberings import real_numberings
from headcount._groups.model.pooling import Pool, Summaries
from headcount._groups.model.priors import PRIORS

REAL = {name: series for name, series in real_numberings().items() if len(series) > 5}


def real_sizes(series, rng):
    """Pool plain series that have a domain's sizes: a few of them, and all."""
    sizes = np.array(list(map(len, series)))
    choices = [(sizes, 2), (sizes, 5), *[(rng.choice(sizes, 5), 3) for _ in range(8)]]
    return [tables.of_pool(tables.pool_of(rng, *each), each[0]) for each in choices]


def arxiv(most, along, rng):
    samples, truth, months = tables.arxiv(rng, most)
    groups = Summaries(*(np.array(list(map(figure, samples))) for figure in (len, max)), 1)
    positions = np.array(months, "datetime64[M]").astype(float) if along else None
    return [tables.of_pool(Pool(groups, positions), truth)]


def arxiv_rows(most, rng):
    samples, truth, months = tables.arxiv(rng, most)
    return [tables.of_rows(tables.table_of(samples, months).in_use, truth)]


def trend(curve, rng):
    draws = [rng.lognormal(8 + curve, 0.05).astype(int) for _ in range(2)]
    return [tables.of_pool(tables.pool_of(rng, each, 3, tables.MONTHS), each) for each in draws]


def plain_totals(draw, rng):
    cases = [(count, seen) for count in (10, 50, 250) * 3 for seen in (1, 3)]
    drawn = [(np.ceil(draw(rng, count)).astype(int), seen) for count, seen in cases]
    return [tables.of_count(tables.pool_of(rng, *each).total(), each[0].sum()) for each in drawn]


def real_tables(series, figure, rng):
    cases = [(seen, most) for seen in (2, 3, 5, 10) for most in (3, None)]
    drawn = [tables.real_table(rng, series, *case) for case in cases]
    return [figure(tables.table_of(samples), sizes) for samples, sizes in drawn if samples]


def counters(kind, prefixes, rng):
    return [tables.counters(kind, rng, prefixes=prefixes)[:4] for _ in range(50)]


def real_rows(table, sizes):
    return tables.of_rows(table.in_use, sizes)


def over(job, named, *more):
    return {name: partial(job, each, *more) for name, each in named.items()}


ALONG = {"arXiv, 3": partial(arxiv, 3, True), "arXiv, all": partial(arxiv, None, True)}
MONTHS = over(arxiv_rows, {"arXiv, 3": 3, "arXiv, all": None})
POOLS = over(real_sizes, REAL) | ALONG | {"arXiv, level": partial(arxiv, None, False)}
KINDS = {
    kind.__name__: kind for kind in (tables.mixed, tables.by_quota, tables.running, tables.separate)
}
ALIKE = KINDS | {"one size": partial(tables.separate, spread=0)}
FULL = {"batches": tables.batches, "mixed": tables.mixed}
SEARCHES = {  # The grid, the value that takes the part out, and the domains.
    "spread": ((0.05, 0.1, 0.2, 0.4, 0.8), None, POOLS),
    "margin": ((1.05, 1.1, 1.2, 1.35), 1, POOLS),
    "outliers": ((0.008, 0.015, 0.03, 0.06, 0.12), 1e-9, POOLS),
    "trend": ((0.05, 0.1, 0.2, 0.4, 0.8), 1e-4, ALONG | over(trend, tables.TRENDS)),
    "unbiased": ((2.5, 5, 10, 20, 40), 1e9, over(plain_totals, tables.SIZES)),
    "concentration": ((1, 2, 4, 8), 1e6, over(real_tables, REAL, real_rows) | MONTHS),
    "one_counter": ((0.125, 0.25, 0.5), 1e-30, over(counters, ALIKE, False)),
    "one_size": ((0.03, 0.06, 0.12), 1e-30, over(counters, ALIKE, False)),
    "batches": ((0.015, 0.06, 0.25), 1e-30, over(counters, FULL, True)),
}


def scored(name, value, domains):
    """Return the figures of each domain, on the same samples for every value."""
    committed = getattr(PRIORS, name)
    vars(PRIORS)[name] = value
    found = [np.mean(job(np.random.default_rng(23)), axis=0) for job in domains.values()]
    vars(PRIORS)[name] = committed
    return np.array(found)


def chosen(found):
    """Return the value with the least score among those that hold 90%, or else hold the most."""
    held, *_, score = found.mean(axis=1).T
    return np.where(held >= min(0.9, held.max()), score, np.inf).argmin()


def search(name):
    grid, without, domains = SEARCHES[name]
    found = np.array([scored(name, value, domains) for value in grid])
    scores = found[..., -1]
    best = chosen(found)
    choices = [chosen(np.delete(found, at, axis=1)) for at in range(len(domains))]
    held, *_, left_out = found[choices, np.arange(len(domains))].mean(axis=0)
    ablated = "" if without is None else f"{scored(name, without, domains)[:, -1].mean():.3f}"
    print(
        f"{name:<15} {getattr(PRIORS, name):>9g} {grid[best]:>6g} {scores[best].mean():>6.3f} "
        f"{left_out:>8.3f} {held:>5.0%} {ablated:>8}  {scores.mean(axis=1).round(3)} "
        f"{found[..., 0].mean(axis=1).round(2)}",
        flush=True,
    )


if __name__ == "__main__":
    print("parameter       committed   best  score left out  held  without  over the grid")
    for each in sys.argv[1:] or SEARCHES:
        search(each)
