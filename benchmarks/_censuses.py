"""Samples with known truths, for fitting the priors of repeats and for scoring them."""

import csv
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from harness import DATA

FRACTIONS = 0.01, 0.05, 0.2


class Case(NamedTuple):
    """A sample, with the kinds in its population and at some multiples of its size."""

    population: str
    frequencies: dict
    fraction: float | None
    total: int
    later: dict


def _rows(name):
    return csv.DictReader((DATA / name).read_text().splitlines())


def _frequencies(counts):
    return dict(Counter(counts[counts > 0].tolist()))


def stored_samples():
    """Yield the 150 samples from ten censuses on which the peers were scored."""
    for row in _rows("repeats_samples.csv"):
        times, kinds = (map(int, row[name].split()) for name in ("times_seen", "kinds"))
        later = {k: int(row[f"x{k}"]) for k in (2, 5, 10) if row[f"x{k}"]}
        frequencies = dict(zip(times, kinds, strict=True))
        yield Case(
            row["population"], frequencies, float(row["fraction"]), int(row["census"]), later
        )


def census_samples(rng, runs):
    """Yield so many samples of each fraction from each of six more censuses."""
    censuses = defaultdict(list)
    for row in _rows("censuses.csv"):
        censuses[row["census"]] += [int(row["times"])] * int(row["kinds"])
    for name, sizes in censuses.items():
        items = np.repeat(np.arange(len(sizes)), sizes)
        for fraction in FRACTIONS * runs:
            order, draws = rng.permutation(items), round(fraction * items.size)
            multiples = [k for k in (2, 5, 10) if k * fraction <= 1]
            later = {k: np.count_nonzero(np.bincount(order[: k * draws])) for k in multiples}
            yield Case(name, _frequencies(np.bincount(order[:draws])), fraction, len(sizes), later)


def random_ids(rng, kinds, draws):
    """Return a sample of equally likely kinds."""
    counts = np.bincount(rng.integers(kinds, size=draws))
    return Case("random ids", _frequencies(counts), None, kinds, {})


def log(rng, users, events, fraction, bots=0, bot_events=5000):
    """Return a sample of a log whose users have 1 + Poisson(events) events each."""
    sizes = np.append(1 + rng.poisson(events, users), np.full(bots, bot_events))
    return Case("logs", _frequencies(rng.binomial(sizes, fraction)), fraction, sizes.size, {})
