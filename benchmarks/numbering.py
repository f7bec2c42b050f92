"""Calibration of the default settings on clean, odd, clumped and real samples of serials."""

import csv
from collections import defaultdict

import numpy as np

import harness
import headcount as hc

TRIALS = 1000
CLEAN_TRIALS = 3000
CLEAN_SIZES = (2, 3, 4, 5, 6, 8, 12, 20, 50, 200)

rng = np.random.default_rng(20)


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


def with_strays(serials, size, count=1):
    top = max(size, serials.max())
    return np.append(serials, [between(3 * top, 100 * top) for _ in range(count)]), size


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


SCENARIOS = {
    "Start at 10x the size or more, 6 serials": lambda: late(*clean(6)),
    "Start at 10x to 11x the size, 6 serials": lambda: late(*clean(6), most=11),
    "Round start at 10x or more, 6 serials": lambda: late_and_round(*clean(6)),
    "Step of 2 to 100, 20 serials": lambda: stepped(*clean(20)),
    "One stray at 3x or more, 20 serials": lambda: with_strays(*clean(19)),
    "Three equal blocks, 12 serials each": lambda: blocks(3, 12, unequal=1),
    "Three blocks up to 10x unequal, 12 serials each": lambda: blocks(3, 12),
    "Three round blocks, 12 serials each": lambda: blocks(3, 12, round_starts=True),
    "Three blocks only 2 to 4 sizes apart": lambda: blocks(3, 12, apart=(2, 4)),
    "Ten round blocks, 10 serials each": lambda: blocks(10, 10, round_starts=True),
    "Start at 1x to 3x the size, 20 serials": lambda: late(*clean(20), least=1, most=3),
    "Three strays, 30 serials": lambda: with_strays(*clean(27), count=3),
    "Start and a stray below, 12 serials": lambda: with_low_stray(*late(*clean(11))),
    "Step and a serial off it, 20 serials": lambda: with_typo(*stepped(*clean(20))),
    "Start, step and stray, 20 serials": lambda: with_strays(*stepped(*late(*clean(19)))),
    "Blocks, start, step and stray": lambda: with_strays(*stepped(*late(*blocks(3, 12)))),
    "Three runs of 12": lambda: clumps(3, 12, 12),
    "Six clumps of 5, each within 50": lambda: clumps(6, 5, 50),
    "Ten pairs": lambda: clumps(10, 2, 2),
    "A run of 20 among 10 single serials": lambda: clumps(1, 20, 20, singles=10),
    "Ten runs of 5, a start and a stray": lambda: with_strays(*late(*clumps(10, 5, 5))),
}

# Too few serials to tell, in many of the trials. These have no target.
LIMITS = {
    "Start at 10x the size or more, 2 serials": lambda: late(*clean(2)),
    "One stray at 3x or more, 4 serials": lambda: with_strays(*clean(3)),
    "One stray at 3x or more, 6 serials": lambda: with_strays(*clean(5)),
    "Step of 2 to 100, 5 serials": lambda: stepped(*clean(5)),
}


def coverage(cases, kind="equal-tailed"):
    """Return how often the 90% interval holds the truth, by default and by the textbook."""
    hits = np.zeros(2)
    for serials, size in cases:
        for position, detect in enumerate((True, False)):
            low, high = hc.estimate(hc.Serials(serials, detect=detect)).interval(0.9, kind)
            hits[position] += low <= size <= high
    return hits / len(cases)


def show_coverage(name, ours, textbook, target="", met=True):
    harness.show(name, f"covers {ours:.1%} (textbook {textbook:.1%})", target, met)


def show_clean():
    shares = {}
    for seen in CLEAN_SIZES:
        samples = (hc.Serials(clean(seen, least=2)[0]) for _ in range(CLEAN_TRIALS))
        unchanged = [hc.estimate(sample).numbering.textbook is None for sample in samples]
        shares[seen] = np.mean(unchanged)
    worst = min(shares, key=shares.get)
    figure = f"{np.mean(list(shares.values())):.2%}; least {shares[worst]:.2%}, at {worst} serials"
    name = "Clean samples of 2 to 200 that keep the textbook answer"
    harness.show(name, figure, "99%", shares[worst] >= 0.99)


def months(name):
    def rows(name):
        with (harness.DATA / name).open() as file:
            return list(csv.DictReader(file))

    serials = defaultdict(list)
    for row in rows(name):
        serials[row["month"]].append(int(row["serial"]))
    truth = {row["month"]: int(row["true_n"]) for row in rows("arxiv_truth.csv")}
    return [(values, truth[month]) for month, values in serials.items()]


def show_real():
    ours, textbook = coverage(months("arxiv_citations.csv"))
    close = abs(ours - textbook) <= 0.02
    show_coverage("arXiv citations, by month", ours, textbook, "within 2 points", close)
    picks = months("arxiv_weekly_picks.csv")
    for kind in ("equal-tailed", "hdi"):
        show_coverage(f"Limit: arXiv weekly picks, not random, {kind}", *coverage(picks, kind))


def show_speed():
    for seen, repeats in ((3, 2000), (10, 2000), (10**6, 1)):
        drawn = [clean(seen, least=10 * seen, most=10**9)[0] for _ in range(repeats)]

        def job(detect, drawn=drawn):
            return lambda: [hc.estimate(hc.Serials(each, detect=detect)).median() for each in drawn]

        on, off = (harness.duration(t / repeats) for t in harness.seconds(job(True), job(False)))
        harness.show(f"A median from {seen:,} clean serials", f"{on} ({off} without detection)")


def main():
    show_clean()
    for name, scenario in SCENARIOS.items():
        ours, textbook = coverage([scenario() for _ in range(TRIALS)])
        show_coverage(name, ours, textbook, "85%", ours >= 0.85)
    for name, scenario in LIMITS.items():
        show_coverage(f"Limit: {name.lower()}", *coverage([scenario() for _ in range(TRIALS)]))
    if harness.DATA.exists():
        show_real()
    show_speed()
