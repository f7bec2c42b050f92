"""Samples of serials whose true count is known: from real numberings, and simulated."""

import csv
from collections import defaultdict

import numpy as np

import harness
from headcount._serials.model.priors import Beliefs
from headcount._serials.model.weighing import weigh

SIZES = (2, 3, 5, 10, 20, 50)
SMALLEST = 20
"""A real series needs so many numbers to be sampled."""

rng = np.random.default_rng(20)


def reseed(seed):
    rng.bit_generator.state = np.random.default_rng(seed).bit_generator.state


def rows(name):
    with (harness.DATA / name).open() as file:
        return list(csv.DictReader(file))


def real_numberings():
    """Return the numbers of every series, by domain."""
    domains = defaultdict(lambda: defaultdict(set))
    for row in rows("numberings.csv") + rows("fleet_rosters.csv"):
        numbers = range(int(row["first"]), int(row["last"]) + 1)
        if "domain" in row:
            domains[row["domain"]][row["series"]].update(numbers)
        else:
            domains["bus models"][row["operator"], row["model"]].update(numbers)
            domains["whole fleets"][row["operator"]].update(numbers)
    return {
        domain: [np.array(sorted(each)) for each in series.values() if len(each) >= SMALLEST]
        for domain, series in domains.items()
    }


def draws(series, seen, times):
    """Sample each series in turn that has more than `seen` numbers, so many `times` in all."""
    large = [each for each in series if len(each) > seen]
    chosen = rng.permutation(len(large))[np.arange(times) % len(large)] if large else []
    return [(rng.choice(large[at], seen, replace=False), len(large[at])) for at in chosen]


def months(name):
    serials = defaultdict(list)
    for row in rows(name):
        serials[row["month"]].append(int(row["serial"]))
    truth = {row["month"]: int(row["true_n"]) for row in rows("arxiv_truth.csv")}
    return [(values, truth[month]) for month, values in serials.items()]


def by_size(series, times):
    return [case for seen in SIZES for case in draws(series, seen, times)]


def pack(cases):
    """Return the arguments of `weigh` for pairs of serials and counts, and then the counts."""
    samples, truths = zip(*((np.unique(serials), truth) for serials, truth in cases), strict=True)
    return np.concatenate(samples), np.array(list(map(len, samples))), np.array(truths, float)


def score(low, high, truth):
    """Return the interval score of a 90% interval, on the scale of logarithms."""
    outside = np.maximum(np.log(low / truth), 0) + np.maximum(np.log(truth / high), 0)
    return np.log(high / low) + 20 * outside


def score_in_use(cases, priors):
    """Return how often the count in use holds the truth, its score, and the first at each size."""
    serials, sizes, truth = pack(cases)
    low, high = weigh(serials, sizes, Beliefs(priors=priors)).in_use().quantiles([0.05, 0.95]).T
    held = (low <= truth) & (truth <= high)
    return [held.mean(), score(low, high, truth).mean(), *(held[sizes == k].mean() for k in SIZES)]


def row(name, figures):
    held, mean_score, *each_size = figures
    return f"{name:<24} {held:.1%} {mean_score:5.2f}  " + " ".join(f"{x:4.0%}" for x in each_size)


def between(low, high):
    """Draw a whole number, with every order of magnitude equally likely."""
    return int(np.exp(rng.uniform(np.log(low), np.log(high + 1))))


# Each scenario returns serials and the true count. The later ones spoil the earlier ones' serials.
def clean(seen, least=50, most=10**7):
    size = between(max(least, seen), most)
    return rng.choice(size, seen, replace=False) + 1, size


def late(serials, size, least=10, most=10**4):
    return serials + between(least * size, most * size), size


def late_and_round(serials, size):
    return serials + rng.integers(1, 10) * 10 ** len(str(10 * size)), size


def stepped(serials, size):
    step = rng.integers(2, 101)
    return serials * step - rng.integers(step), size


def with_strays(serials, size, count=1, most=100):
    top = max(size, serials.max())
    return np.append(serials, [between(3 * top, most * top) for _ in range(count)]), size


def with_low_stray(serials, size):
    return np.append(serials, rng.choice(serials) // 10), size


def with_typo(serials, size):
    return serials + (np.arange(len(serials)) == 0), size


def blocks(count, seen, unequal=10, apart=(5, 1000), round_starts=False):
    least = between(100, 10**4)
    sizes = [between(least, least * unequal) for _ in range(count)]
    start, parts = 0, []
    for size in sizes:
        parts.append(start + rng.choice(size, seen, replace=False) + 1)
        start += size + between(*(times * max(sizes) for times in apart))
        if round_starts:
            start += -start % 10 ** len(str(max(sizes)))
    return np.concatenate(parts), sum(sizes)


def clumps(count, seen, width, singles=0):
    size = between(100 * count * width, 10**7)
    starts = rng.choice(size - width + 1, count, replace=False)
    parts = [start + rng.choice(width, seen, replace=False) + 1 for start in starts]
    return np.concatenate([*parts, rng.choice(size, singles) + 1]), size


def uneven(seen, stretches):
    """Sample a series whose `stretches` are each listed at a rate of their own."""
    length = between(10**4, 10**7) // stretches
    rates = rng.lognormal(0, 1, stretches)
    places = rng.choice(stretches, seen, p=rates / rates.sum())
    return places * length + rng.integers(1, length + 1, seen), stretches * length


def thinning(seen, times):
    """Sample a series whose last numbers are listed so many `times` less often than its first."""
    size = between(10**4, 10**7)
    places = np.log1p(rng.random(seen) * (1 / times - 1)) / -np.log(times)
    return (places * size).astype(int) + 1, size


def scattered(seen, spread):
    """Sample a series so unevenly that the logs of its gaps are normal, with this `spread`."""
    *serials, size = np.cumsum(rng.lognormal(np.log(between(20, 2000)), spread, seen + 1) + 1)
    return np.array(serials).astype(int), int(size)


SCENARIOS = {
    "starts": {
        "Start at 10x to 10,000x the size, 2 serials": lambda: late(*clean(2)),
        "Start at 10x the size or more, 6 serials": lambda: late(*clean(6)),
        "Start at 10x to 11x the size, 6 serials": lambda: late(*clean(6), most=11),
        "Round start at 10x or more, 6 serials": lambda: late_and_round(*clean(6)),
        "Start at 1x to 3x the size, 20 serials": lambda: late(*clean(20), least=1, most=3),
    },
    "steps and strays": {
        "Step of 2 to 100, 5 serials": lambda: stepped(*clean(5)),
        "Step of 2 to 100, 20 serials": lambda: stepped(*clean(20)),
        "One stray at 3x to 10x, among 4": lambda: with_strays(*clean(3), most=10),
        "One stray at 3x to 10x, among 6": lambda: with_strays(*clean(5), most=10),
        "One stray at 3x or more, 20 serials": lambda: with_strays(*clean(19)),
        "Three strays, 30 serials": lambda: with_strays(*clean(27), count=3),
        "Start and a stray below, 12 serials": lambda: with_low_stray(*late(*clean(11))),
        "Step and a serial off it, 20 serials": lambda: with_typo(*stepped(*clean(20))),
        "Start, step and stray, 20 serials": lambda: with_strays(*stepped(*late(*clean(19)))),
    },
    "blocks": {
        "Three equal blocks, 12 serials each": lambda: blocks(3, 12, unequal=1),
        "Three blocks up to 10x unequal, 12 serials each": lambda: blocks(3, 12),
        "Three round blocks, 12 serials each": lambda: blocks(3, 12, round_starts=True),
        "Three blocks only 2 to 4 sizes apart": lambda: blocks(3, 12, apart=(2, 4)),
        "Ten round blocks, 10 serials each": lambda: blocks(10, 10, round_starts=True),
        "Blocks, start, step and stray": lambda: with_strays(*stepped(*late(*blocks(3, 12)))),
    },
    "clumps": {
        "Three runs of 12": lambda: clumps(3, 12, 12),
        "Six clumps of 5, each within 50": lambda: clumps(6, 5, 50),
        "Ten pairs": lambda: clumps(10, 2, 2),
        "A run of 20 among 10 single serials": lambda: clumps(1, 20, 20, singles=10),
        "Ten runs of 5, a start and a stray": lambda: with_strays(*late(*clumps(10, 5, 5))),
        "A pair among 4 single serials": lambda: clumps(1, 2, 2, singles=4),
    },
    "uneven sampling": {
        "Twenty stretches unevenly sampled, 30 serials": lambda: uneven(30, 20),
        "Twenty stretches unevenly sampled, 150 serials": lambda: uneven(150, 20),
        "Thinning out 100-fold, 200 serials": lambda: thinning(200, 100),
        "Log-normal gaps, 200 serials": lambda: scattered(200, 1.5),
    },
}
