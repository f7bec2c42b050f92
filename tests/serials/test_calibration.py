"""Intervals hold the truth. The benchmark measures many more cases, and more finely."""

import csv
from collections import defaultdict

import numpy as np
import pytest

import headcount as hc


def draw(rng, seen):
    size = int(rng.integers(300, 3000))
    return rng.choice(size, seen, replace=False) + 1, size


def late(rng):
    serials, size = draw(rng, 6)
    return serials + rng.integers(10 * size, 100 * size), size


def stepped(rng):
    serials, size = draw(rng, 20)
    return serials * rng.integers(2, 101), size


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
    low, high = hc.estimate(hc.Serials(serials, **model)).interval(0.9)
    return low <= size <= high


@pytest.mark.parametrize("scenario", [late, stepped, stray, blocks, runs])
def test_intervals_cover_without_being_idle(scenario):
    rng = np.random.default_rng(1)
    assert 0.85 <= np.mean([covers(*scenario(rng)) for _ in range(500)]) <= 0.95


@pytest.mark.parametrize("seen", [2, 3, 5, 10, 30, 200])
def test_clean_samples_keep_the_textbook_answer(seen):
    rng = np.random.default_rng(2)
    kept = [hc.estimate(draw(rng, seen)[0]).numbering.textbook is None for _ in range(1500)]
    assert np.mean(kept) >= 0.99


def test_detection_costs_real_bibliographies_no_coverage(shared):
    def rows(name):
        return csv.DictReader((shared / "data" / name).read_text().splitlines())

    months = defaultdict(list)
    for row in rows("arxiv_citations.csv"):
        months[row["month"]].append(int(row["serial"]))
    truth = {row["month"]: int(row["true_n"]) for row in rows("arxiv_truth.csv")}
    ours, textbook = (
        np.mean([covers(months[month], truth[month], detect=detect) for month in months])
        for detect in (True, False)
    )
    assert ours == pytest.approx(textbook, abs=0.02)
