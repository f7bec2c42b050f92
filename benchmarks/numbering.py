"""Calibration of both figures on real, clean and odd samples of serials, and an ablation.

The priors were fitted on other draws from the same domains. _fit_priors.py scores the count in use
with each domain left out of the fit.
"""

import re
from dataclasses import replace

import numpy as np

import _numberings as data
import harness
import headcount as hc
from _numberings import blocks, clean, draws, late, months, rng, rows, with_strays
from headcount._serials.model.priors import PRIORS, Beliefs
from headcount._serials.model.weighing import weigh

TRIALS, CLEAN_TRIALS = 1000, 3000
FIGURES = "covers {:.1%}, error {:.2f}, width {:.2f}"
# For so many serials of a bus model: the least coverage, and the greatest log(high / low).
BUS_TARGETS = {2: (0.75,), 3: (0.85,), 5: (0.85, 2.3), 10: (0.85, 1.2), 20: (0.85, 0.5)}
LEAST_HELD = {"One stray at 3x to 10x, among 4": 0.65}
"""Where the target is not 85%. Uneven sampling has none."""
AIRCRAFT = {"C510": 479, "SB20": 63, "SF34": 459}
NEARLY_NONE = 1e-12
ABLATIONS = {
    "late starts": {"late": NEARLY_NONE, "late_blocks": PRIORS.late_blocks / NEARLY_NONE},
    "round starts": {"roundest": NEARLY_NONE},
    "blocks": {"blocks": NEARLY_NONE},
    "round blocks": {"round_lead": 1 / NEARLY_NONE},
    "the error of holes": {"hole_error": 0},
    "the typical count in blocks": {"count_spread": 100},
    "tight clumps": {"clumps_apart": 1 / NEARLY_NONE},
    "uneven sampling": {"uneven": NEARLY_NONE},
    "stretches seldom listed": {"unlisted": 1 / NEARLY_NONE},
    "strays": {"strays": NEARLY_NONE},
    "steps": {"steps": NEARLY_NONE},
    "skips": {"skips": 0},
    "the last number": {"last": NEARLY_NONE},
}


def masked(serials, size):
    """Hide the last three digits of every other serial."""
    texts = [f"{serial:08d}" for serial in serials]
    return [text[:-3] + "xxx" if at % 2 else text for at, text in enumerate(texts)], size


MASKED = {
    "Half of 6 masked, N from 1,000 to 1e6": lambda: masked(*clean(6, 1000, 10**6)),
    "Half of 20 masked, N from 1,000 to 1e6": lambda: masked(*clean(20, 1000, 10**6)),
    "Half of 20 masked, a late start": lambda: masked(*late(*clean(20, 3000, 10**5), most=50)),
}


def figures(cases, figure="issued", priors=PRIORS, **stated):
    """Return the 5%, 50% and 95% points and the truths, from the arrays that `estimate` uses."""
    *samples, truth = data.pack(cases)
    counts = getattr(weigh(*samples, Beliefs(priors=priors), **stated), figure)()
    return *counts.quantiles([0.05, 0.5, 0.95]).T, truth


def one_by_one(cases, **stated):
    found = [hc.estimate(hc.Serials(each, **stated)).ppf([0.05, 0.5, 0.95]) for each, _ in cases]
    return *np.transpose(found), np.array([truth for _, truth in cases])


def scores(low, median, high, truth):
    """Return the coverage of 90% intervals, the mean absolute log error, and log(high / low)."""
    held = (low <= truth) & (truth <= high)
    return held.mean(), np.abs(np.log(median / truth)).mean(), np.log(high / low).mean()


def show_scores(name, found, least=0.0, width=np.inf):
    found = scores(*found)
    target = f"{least:.0%}" * bool(least) + f", {width:g}" * (width < np.inf)
    harness.show(name, FIGURES.format(*found), target, found[0] >= least and found[2] <= width)


def keeps_textbook(serials):
    (factor,) = hc.estimate(serials).factors
    return len(factor.models()) == 1 and factor.numbering.textbook is None


def show_clean():
    for seen in (2, 3, 5, 8, 20, 50):
        cases = [clean(seen) for _ in range(CLEAN_TRIALS)]
        covers, _, width = scores(*figures(cases))
        times = width / scores(*one_by_one(cases, detect=False))[2]
        kept = np.mean(weigh(*data.pack(cases)[:2]).doubt == 0)
        in_use = scores(*figures(cases, "in_use"))
        figure = f"covers {covers:.1%}, {times:.2f}x as wide, {kept:.0%} pass"
        met = covers >= 0.87 and times <= 1.25 and kept >= 0.85
        harness.show(f"Clean, {seen} serials", figure, "87%, 1.25x, 85%", met)
        harness.show("  in use", FIGURES.format(*in_use))


def show_in_use(real):
    table = {
        name: data.score_in_use(data.by_size(series, 100), PRIORS) for name, series in real.items()
    }
    print(f"In use: holds, score, and holds from {data.SIZES} serials")
    print(*(data.row(*each) for each in table.items()), sep="\n")
    held, score, *each_size = np.mean(list(table.values())[:10], axis=0)
    figure = f"covers {held:.1%}, least {min(each_size):.1%}, score {score:.2f}"
    met = 0.87 <= held <= 0.95 and min(each_size) >= 0.85 and score <= 3.2
    harness.show("In use, the ten numberings", figure, "87 to 95%, 85%, 3.2", met)
    fleets = draws(real["whole fleets"], 20, TRIALS)
    show_scores("In use, whole fleets from 20 serials", figures(fleets, "in_use"), 0.8)
    odd = [(2 * serials - 1, size) for serials, size in (clean(5) for _ in range(TRIALS))]
    show_scores("In use, 5 serials in steps of 2", figures(odd, "in_use"), 0.85)


def show_rosters(real):
    for seen, targets in BUS_TARGETS.items():
        cases = draws(real["bus models"], seen, 40 * len(real["bus models"]))
        show_scores(f"Bus models, {seen} serials", figures(cases), *targets)
    for seen in (20, 30, 50, 100):
        cases = draws(real["whole fleets"], seen, TRIALS)
        show_scores(f"Whole fleets, {seen} serials", figures(cases), 0.7 * (seen == 100))
        show_scores("  with gaps=True", figures(cases, gaps=True), 0.8)


def show_registers():
    show_scores("arXiv citations, by month", one_by_one(months("arxiv_citations.csv")), 0.85)
    show_scores("arXiv weekly picks, by month", one_by_one(months("arxiv_weekly_picks.csv")), 0.85)
    for kind, built in AIRCRAFT.items():
        texts = [row["serial"] for row in rows("aircraft_serials.csv") if row["type"] == kind]
        numbers = [int(text[-3:]) for text in texts if re.fullmatch(r"(510|2000|340.)-\d+", text)]
        low, high = hc.estimate(numbers).interval(0.9)
        harness.show(f"Aircraft {kind}", f"{low} to {high}", str(built), low <= built <= high)
    groups = hc.estimate_groups(harness.DATA / "gameboy_serials.csv", by="model")
    for name, total in ("issued", groups.total), ("in use", groups.in_use.total):
        harness.show(f"Game Boys, of which about 200 million were sold: {name}", total.describe())


def show_ablation(real):
    """Take each part out, without fitting again, and name the set whose score suffers most."""
    sets = {name: (data.by_size(series, 20), "in_use") for name, series in real.items()}
    sets["fleets from 100"] = draws(real["whole fleets"], 100, 100), "issued"
    sets["weekly picks"] = months("arxiv_weekly_picks.csv"), "issued"
    for name, scenarios in data.SCENARIOS.items():
        sets[f"simulated {name}"] = [f() for f in scenarios.values() for _ in range(20)], "issued"

    def scored(**changes):
        priors = replace(PRIORS, **changes)
        found = [figures(cases, figure, priors) for cases, figure in sets.values()]
        return np.array([[data.score(*f[::2], f[3]).mean(), scores(*f)[0]] for f in found])

    whole = scored()
    for name, changes in ABLATIONS.items():
        without = scored(**changes)
        worst = np.argmax(np.log(without[:, 0] / whole[:, 0]) + whole[:, 1] - without[:, 1])
        (score, held), (before, was) = without[worst], whole[worst]
        figure = f"{list(sets)[worst]}: {was:.0%} to {held:.0%}, {before:.2f} to {score:.2f}"
        harness.show(f"Without {name}", figure)


def show_continuity():
    """Move one serial by 1, often across a round number, unless that changes the common step."""
    before, after = [], []
    while len(before) < 5000:
        serials, _ = late(*clean(rng.integers(2, 9), 200, 10**4), least=1, most=30)
        serials = np.sort(serials - serials.min() * rng.integers(2) * 9 // 10)
        at = rng.integers(len(serials))
        serials += (-serials[at] - rng.integers(-1, 3)) % 10 ** rng.integers(4)
        moved = serials + (np.arange(len(serials)) == at)
        gaps = np.diff(serials), np.diff(moved)
        stepless = len(serials) == 2 or max(map(np.gcd.reduce, gaps)) == 1
        if gaps[0].min() > 20 and stepless and (serials % 10).any() and (moved % 10).any():
            before.append((serials, 1))
            after.append((moved, 1))
    for figure in ("issued", "in_use"):
        one, other = (getattr(weigh(*data.pack(each)[:2]), figure)() for each in (before, after))
        counts = one.quantiles(np.linspace(0.04, 0.96, 12))
        jump = np.abs(one.cdf(counts) - other.cdf(counts)).max()
        harness.show(f"Greatest move of the cdf, {figure}", f"{jump:.2f}", "0.2", jump <= 0.2)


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
        figure, met = harness.duration(time), time <= 1.5e-3
        harness.show(f"An average over 30 serials with {name}", figure, "1.5 ms", met)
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
        real = data.real_numberings()
        show_in_use(real)
        show_rosters(real)
        show_registers()
        show_ablation(real)
    show_clean()
    for kind, scenarios in data.SCENARIOS.items():
        for name, scenario in scenarios.items():
            least = LEAST_HELD.get(name, 0.85) * (kind != "uneven sampling")
            show_scores(name, figures([scenario() for _ in range(TRIALS)]), least)
    for name, scenario in MASKED.items():
        show_scores(name, one_by_one([scenario() for _ in range(TRIALS // 4)]), 0.85)
    show_continuity()
    show_speed()
