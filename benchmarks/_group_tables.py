"""Tables of groups whose true sizes are known, real and simulated, and the answers' scores."""

from collections import defaultdict
from functools import cache
from string import ascii_uppercase

import numpy as np

import headcount as hc
from _numberings import rows, score
from headcount._groups.model.pooling import Pool, Summaries

MONTHS = np.arange(120.0)
SIZES = {
    "log-normal, narrow": lambda rng, count: rng.lognormal(7, 0.3, count),
    "log-normal, wide": lambda rng, count: rng.lognormal(10, 2, count),
    "identical": lambda rng, count: np.full(count, 1000),
    "uniform": lambda rng, count: rng.uniform(100, 2000, count),
    "log-uniform": lambda rng, count: 10 ** rng.uniform(2, 4, count),
    "power law": lambda rng, count: 100 / rng.random(count),
    "two kinds": lambda rng, count: rng.choice([100, 1000], count),
}
TRENDS = {
    "steady growth": MONTHS / 50,
    "a hump": -(((MONTHS - 60) / 30) ** 2),
    "a jump": 0.7 * (MONTHS > 50),
    "seasons": MONTHS / 100 + 0.3 * np.sin(MONTHS * np.pi / 6),
}


def figures(median, low, high, truth):
    """Return the share held, the mean log error, the mean log width and the mean interval score."""
    median, low, high, truth = (np.asarray(each, float) for each in (median, low, high, truth))
    held = (low <= truth) & (truth <= high)
    each = held, np.abs(np.log(median / truth)), np.log(high / low), score(low, high, truth)
    return np.array([np.mean(column) for column in each])


def of_count(count, truth):
    return figures(count.median(), *count.interval(), truth)


def of_rows(table, truth):
    """Score the rows that have an estimate."""
    kept = ~np.ma.getmaskarray(table["median"])
    columns = (table[name][kept] for name in ("median", "low", "high"))
    return figures(*columns, np.asarray(truth)[kept])


def of_pool(pool, truth):
    median, _, low, high = pool.rows(0.9)
    return figures(median, low, high, truth)


def pool_of(rng, sizes, seen, trend=None):
    """Pool plain groups from which serials were drawn with replacement."""
    highest = rng.integers(1, sizes + 1, (seen, len(sizes))).max(axis=0)
    return Pool(Summaries(np.full(len(sizes), seen), highest, 1, replace=True), trend)


def table_of(samples, labels=None, **options):
    """Estimate a table with a row for each sample, in their order."""
    labels = np.arange(len(samples)) if labels is None else labels
    data = {"label": np.repeat(labels, list(map(len, samples))), "serial": np.concatenate(samples)}
    last = len(data["serial"])  # By chance it may look like a total.
    return hc.estimate_groups(data, serial="serial", by="label", keep_rows=[last], **options)


def arxiv(rng, most=None):
    """Return some of the cited ids of each month, the true counts, and the months."""
    ids, truth = _arxiv()
    months = sorted(ids)
    samples = [rng.permutation(sorted(ids[month]))[:most] for month in months]
    return samples, np.array([truth[month] for month in months]), months


@cache
def _arxiv():
    ids = defaultdict(set)
    for row in rows("arxiv_citations.csv"):
        ids[row["month"]].add(int(row["serial"]))
    return ids, {row["month"]: int(row["true_n"]) for row in rows("arxiv_truth.csv")}


def real_table(rng, series, seen, most=None):
    """Sample the real `series` of one domain. Return the samples and their counts."""
    large = [each for each in series if len(each) > seen]
    chosen = [large[at] for at in rng.permutation(len(large))[:most]]
    return [rng.choice(each, seen, replace=False) for each in chosen], list(map(len, chosen))


def mixed(rng, size=None):
    """Variants on one counter, with equal or unequal shares. Return samples, counts, total."""
    labels, size = rng.integers(2, 7), size or int(10 ** rng.uniform(3, 5))
    kinds = rng.choice(labels, size, p=rng.dirichlet(np.full(labels, rng.choice([2, 100]))))
    seen = rng.choice(size, labels * rng.integers(3, 13), replace=False)
    samples = [seen[kinds[seen] == kind] + 1 for kind in np.unique(kinds[seen])]
    return samples, np.bincount(kinds)[np.unique(kinds[seen])], size


def by_quota(rng):
    """Two to five equally common variants on one counter, with as many serials from each."""
    labels, size = rng.integers(2, 6), int(10 ** rng.uniform(3, 5))
    seen = rng.choice(size, labels * rng.integers(3, 11), replace=False) + 1
    return np.split(seen, labels), np.full(labels, size // labels), size


def running(rng):
    """One counter that runs through three to twelve labels, with one to five serials from each."""
    sizes = (10 ** rng.uniform(2, 4) * rng.lognormal(0, 0.3, rng.integers(3, 13))).astype(int)
    seen, starts = rng.integers(1, 6), sizes.cumsum() - sizes + 1
    samples = [at + rng.choice(size, seen, False) for at, size in zip(starts, sizes, strict=True)]
    return samples, sizes, sizes.sum()


def separate(rng, spread=None):
    """Two to six series from 1, whose log sizes have a spread of 0.1 to 1."""
    spread = 10 ** rng.uniform(-1, 0) if spread is None else spread
    sizes = (10 ** rng.uniform(3, 5) * rng.lognormal(0, spread, rng.integers(2, 7))).astype(int)
    seen = rng.integers(3, 13)
    return [rng.choice(size, seen, replace=False) + 1 for size in sizes], sizes, sizes.sum()


def batches(rng):
    """Three to eight letters that each run to 9,999, of which the last is not full."""
    total = rng.integers(2 * 9999, 8 * 9999)
    letters, serials = np.divmod(rng.choice(total, total // 2000, replace=False), 9999)
    seen = np.unique(letters)
    return (
        [serials[letters == each] + 1 for each in seen],
        (total - seen * 9999).clip(0, 9999),
        total,
    )


def counters(kind, rng, *, prefixes=False):
    """Score the total and the rows of one such table, and say whether it asks."""
    samples, sizes, total = kind(rng)
    labels = [*ascii_uppercase[: len(samples)]]
    if prefixes:
        serials = [f"{label}{n}" for label, each in zip(labels, samples, strict=True) for n in each]
        table = hc.estimate_groups({"serial": serials})
    else:
        table = table_of(samples, labels)
    return *of_count(table.total, total), *of_rows(table, sizes), bool(table.sharings)
