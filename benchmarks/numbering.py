"""Calibration of the default settings on clean, odd, clumped and real samples of serials."""

import csv
import re
from collections import defaultdict

import numpy as np

import harness
import headcount as hc

TRIALS = 500
CLEAN_TRIALS = 3000
CLEAN_SIZES = (2, 3, 4, 5, 6, 8, 20, 50)
DRAWS_PER_MODEL, DRAWS_PER_FLEET = 20, 150
FIGURES = "covers {:.1%}, error {:.2f}, width {:.2f}"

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


def masked(serials, size):
    """Hide the last three digits of every other serial."""
    texts = [f"{serial:08d}" for serial in serials]
    return [text[:-3] + "xxx" if at % 2 else text for at, text in enumerate(texts)], size


# Each has the least coverage that is acceptable.
FEW_OR_MASKED = {
    "Start at 10x to 10,000x the size, 2 serials": (lambda: late(*clean(2)), 0.75),
    "One stray at 3x to 10x, among 4": (lambda: with_strays(*clean(3), most=10), 0.65),
    "One stray at 3x to 10x, among 6": (lambda: with_strays(*clean(5), most=10), 0.85),
    "Step of 2 to 100, 5 serials": (lambda: stepped(*clean(5)), 0.8),
    "Half of 6 masked, N from 1,000 to 1e6": (lambda: masked(*clean(6, 1000, 10**6)), 0.85),
    "Half of 20 masked, N from 1,000 to 1e6": (lambda: masked(*clean(20, 1000, 10**6)), 0.85),
    "Half of 20 masked, with a late start": (
        lambda: masked(*late(*clean(20, 3000, 10**5), most=50)),
        0.85,
    ),
}
# For so many serials of a bus model: the least coverage, and the greatest error and width.
BUS_TARGETS = {
    2: (0.75,),
    3: (0.85,),
    5: (0.85, 0.6, 2.3),
    10: (0.85, 0.25, 1.2),
    20: (0.85, 0.12, 0.5),
}
AIRCRAFT = {"C510": 479, "SB20": 63, "SF34": 459}


def scores(cases, **model):
    """Return the coverage of 90% intervals, the mean absolute log error, and log(high / low)."""
    rows = []
    for serials, size in cases:
        posterior = hc.estimate(hc.Serials(serials, **model))
        low, high = posterior.interval(0.9)
        rows.append(
            (low <= size <= high, abs(np.log(posterior.median() / size)), np.log(high / low))
        )
    return np.mean(rows, axis=0)


def show_scores(name, cases, least, error=np.inf, width=np.inf, **model):
    found = scores(cases, **model)
    target = ", ".join([f"{least:.0%}", *(f"{each:g}" for each in (error, width) if each < np.inf)])
    met = found[0] >= least and found[1] <= error and found[2] <= width
    harness.show(name, FIGURES.format(*found), target, met)


def keeps_textbook(serials):
    (factor,) = hc.estimate(serials).factors
    return len(factor.models()) == 1 and factor.numbering.textbook is None


def show_clean():
    for seen in CLEAN_SIZES:
        cases = [clean(seen) for _ in range(CLEAN_TRIALS)]
        covers, _, width = scores(cases)
        times = width / scores(cases, detect=False)[2]
        kept = np.mean([keeps_textbook(serials) for serials, _ in cases])
        least = 0.84 if seen == 2 else 0.88
        figure = f"covers {covers:.1%}, {times:.2f}x as wide, {kept:.1%} textbook"
        target = f"{least:.0%}, 1.25x" + ", 85%" * (seen <= 8)
        met = covers >= least and times <= 1.25 and (kept >= 0.85 or seen > 8)
        harness.show(f"Clean, {seen} serials", figure, target, met)


def rows(name):
    with (harness.DATA / name).open() as file:
        return list(csv.DictReader(file))


def months(name):
    serials = defaultdict(list)
    for row in rows(name):
        serials[row["month"]].append(int(row["serial"]))
    truth = {row["month"]: int(row["true_n"]) for row in rows("arxiv_truth.csv")}
    return [(values, truth[month]) for month, values in serials.items()]


def show_buses():
    models, fleets = defaultdict(list), defaultdict(list)
    for row in rows("fleet_rosters.csv"):
        numbers = range(int(row["first"]), int(row["last"]) + 1)
        models[row["operator"], row["model"]] += numbers
        fleets[row["operator"]] += numbers

    def draws(rosters, seen, times):
        large = [each for each in rosters.values() if len(each) >= 20] * times
        return [(rng.choice(each, seen, replace=False), len(each)) for each in large]

    for seen, targets in BUS_TARGETS.items():
        show_scores(f"Bus models, {seen} serials", draws(models, seen, DRAWS_PER_MODEL), *targets)
    cases = draws(fleets, 100, DRAWS_PER_FLEET)
    show_scores("Whole fleets, 100 serials", cases, 0.7, 0.5)
    show_scores("The same, with gaps=True", cases, 0.8, 0.2, gaps=True)
    for seen in (50, 30, 20):
        for gaps in (None, True):
            found = scores(draws(fleets, seen, DRAWS_PER_FLEET), gaps=gaps)
            harness.show(f"Whole fleets, {seen} serials, gaps={gaps}", FIGURES.format(*found))


def show_registers():
    show_scores("arXiv citations, by month", months("arxiv_citations.csv"), 0.85)
    show_scores("arXiv weekly picks, by month", months("arxiv_weekly_picks.csv"), 0.7)
    for kind, built in AIRCRAFT.items():
        texts = [row["serial"] for row in rows("aircraft_serials.csv") if row["type"] == kind]
        numbers = [int(text[-3:]) for text in texts if re.fullmatch(r"(510|2000|340.)-\d+", text)]
        low, high = hc.estimate(numbers).interval(0.9)
        harness.show(f"Aircraft {kind}", f"{low} to {high}", str(built), low <= built <= high)
    total = hc.estimate_groups(harness.DATA / "gameboy_serials.csv", by="model").total
    harness.show("Game Boys, of which about 200 million were sold", total.describe())


def show_speed():
    def job(samples):
        posteriors = (hc.estimate(each) for each in samples)
        return [(n.mean(), n.median(), n.interval(0.9)) for n in posteriors]

    def per_estimate(samples):
        return harness.seconds(lambda: job(samples), rounds=3)[0] / len(samples)

    for name, draw in {
        "a late start": lambda: late(*clean(30)),
        "a stray": lambda: with_strays(*clean(29)),
        "three blocks": lambda: blocks(3, 10),
    }.items():
        time = per_estimate([draw()[0] for _ in range(100)])
        harness.show(
            f"An average over 30 serials with {name}", harness.duration(time), "5 ms", time <= 5e-3
        )
    times = [per_estimate([many_blocks(count, 100)]) for count in (100, 1000, 10_000)]
    figure = ", ".join(map(harness.duration, times))
    harness.show(
        "The same over 1e4, 1e5 and 1e6 serials in blocks",
        figure,
        "linear",
        times[2] < 15 * times[1],
    )
    medians = [
        hc.estimate(many_blocks(count, 20)).median() / count / 1000 for count in (1000, 1001)
    ]
    figure = " and ".join(f"{each:.3f}" for each in medians)
    harness.show(
        "Median over truth at 1,000 and 1,001 blocks", figure, "1", max(abs(np.log(medians))) < 0.05
    )


def many_blocks(count, seen):
    """Draw from blocks of 1,000 numbers that lie a million apart."""
    return (np.arange(count)[:, None] * 10**6 + rng.integers(1, 1001, (count, seen))).ravel()


def main():
    if harness.DATA.exists():
        show_buses()
        show_registers()
    show_clean()
    for name, (scenario, least) in (
        {n: (s, 0.85) for n, s in SCENARIOS.items()} | FEW_OR_MASKED
    ).items():
        show_scores(name, [scenario() for _ in range(TRIALS)], least)
    show_speed()
