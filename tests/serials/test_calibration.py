"""Intervals hold the truth. The benchmark measures many more cases, and more finely."""

import csv
from collections import defaultdict

import numpy as np
import pytest

import headcount as hc
from headcount._serials.model.weighing import weigh


def draw(rng, seen):
    size = int(rng.integers(300, 3000))
    return rng.choice(size, seen, replace=False) + 1, size


def late(rng):
    serials, size = draw(rng, 6)
    return serials + rng.integers(10 * size, 100 * size), size


def stepped(rng):
    serials, size = draw(rng, 20)
    return serials * rng.integers(2, 101) - 1, size


def stray(rng):
    serials, size = draw(rng, 19)
    return np.append(serials, rng.integers(3 * size, 10 * size)), size


def blocks(rng):
    parts, sizes = zip(*(draw(rng, 12) for _ in range(3)), strict=True)
    starts = np.cumsum(rng.integers(20_000, 10**6, (3, 1)), axis=0)
    return (parts + starts).ravel(), sum(sizes)


def runs(rng):
    size = int(rng.integers(10**4, 10**6))
    return (rng.integers(1, size - 7, (5, 1)) + np.arange(8)).ravel(), size


def covers(serials, size, **model):
    low, high = hc.estimate(hc.Serials(serials, **model)).interval()
    return low <= size <= high


def masked(rng):
    size = int(rng.integers(3000, 40_000))
    serials = [f"{serial:05d}" for serial in rng.choice(size, 12, replace=False) + 1]
    return [*serials[:6], *(serial[:2] + "xxx" for serial in serials[6:])], size


def held(cases, prob=0.9, figure="issued"):
    """Weigh all cases at once. test_in_use.py shows that this equals each estimate alone."""
    samples, sizes = zip(*((np.unique(serials), size) for serials, size in cases), strict=True)
    counts = getattr(weigh(np.concatenate(samples), list(map(len, samples))), figure)()
    low, high = counts.quantiles([(1 - prob) / 2, (1 + prob) / 2]).T
    return np.mean((low <= sizes) & (sizes <= high))


@pytest.mark.parametrize("scenario", [late, stepped, stray, blocks, runs])
def test_intervals_cover_without_being_idle(scenario):
    rng = np.random.default_rng(1)
    cases = [scenario(rng) for _ in range(500)]
    assert held(cases) >= 0.85
    assert held(cases, prob=0.5) <= 0.75


def test_masked_serials_are_covered():
    rng = np.random.default_rng(1)
    assert np.mean([covers(*masked(rng)) for _ in range(200)]) >= 0.85


def test_the_count_in_use_covers_five_serials_in_steps_of_two():
    rng = np.random.default_rng(1)
    cases = [(2 * serials - 1, size) for serials, size in (draw(rng, 5) for _ in range(500))]
    assert held(cases, figure="in_use") >= 0.85


@pytest.mark.parametrize("seen", [2, 3, 5, 8, 20])
def test_clean_samples_keep_the_textbook_answer(seen):
    rng = np.random.default_rng(2)
    factors = [hc.estimate(draw(rng, seen)[0]).factors[0] for _ in range(600)]
    kept = [len(each.models()) == 1 and each.numbering.textbook is None for each in factors]
    assert np.mean(kept) >= 0.85


def test_real_bus_models_are_covered(shared):
    models, rng = defaultdict(list), np.random.default_rng(3)
    for row in csv.DictReader((shared / "data/fleet_rosters.csv").read_text().splitlines()):
        models[row["operator"], row["model"]] += range(int(row["first"]), int(row["last"]) + 1)
    large = [numbers for numbers in models.values() if len(numbers) >= 20]
    draws = [(rng.choice(each, k, replace=False), len(each)) for each in large for k in (5, 10, 20)]
    assert held(draws) >= 0.85


def test_detection_costs_real_bibliographies_no_coverage(shared):
    def rows(name):
        return csv.DictReader((shared / "data" / name).read_text().splitlines())

    months = defaultdict(list)
    for row in rows("arxiv_citations.csv"):
        months[row["month"]].append(int(row["serial"]))
    truth = {row["month"]: int(row["true_n"]) for row in rows("arxiv_truth.csv")}
    ours, textbook = (
        np.sum([covers(months[month], truth[month], detect=detect) for month in months])
        for detect in (True, False)
    )
    assert ours >= textbook
