"""The numbering of many groups, from their summaries."""

import math

import numpy as np
import pytest

import headcount as hc
from headcount._serials.model.numbering.shared import read_shared_numbering
from headcount._serials.model.numbering.spacing import Spacings


def summarise(groups):
    rows = [
        (
            len(serials),
            serials[0],
            serials[-1],
            math.gcd(*gaps),
            gaps.max(initial=0),
            np.log(gaps).sum(),
        )
        for serials, gaps in zip(groups, map(np.diff, groups), strict=True)
    ]
    return Spacings(*map(np.array, zip(*rows, strict=True)))


def draw(count, seen, seed=0):
    rng = np.random.default_rng(seed)
    return [
        np.sort(rng.choice(rng.integers(200, 900), seen, replace=False)) + 1 for _ in range(count)
    ]


@pytest.mark.parametrize(
    ("renumber", "first", "step"),
    [
        (lambda serials, group: serials, 1, 1),
        (lambda serials, group: serials + 100_000, 100_001, 1),
        (lambda serials, group: serials + 7919 * (group + 1), "unknown", 1),
        (lambda serials, group: serials + 10 ** (4 + group % 3), "power of ten", 1),
        (lambda serials, group: 5 * serials - group % 5, 1, 5),
        (lambda serials, group: 10 * serials + 71_993 * (group + 1), "unknown", 10),
    ],
)
def test_two_serials_a_group_are_enough_together(renumber, first, step):
    groups = [renumber(serials, group) for group, serials in enumerate(draw(40, 2))]
    shared = read_shared_numbering(summarise(groups))
    assert (shared.first, shared.step) == (first, step)


@pytest.mark.parametrize("others", [2, 10])
def test_two_neighbours_do_not_make_a_tiny_series(others):
    pair = np.array([500_000, 500_001])
    shared = read_shared_numbering(summarise([*draw(others, 3), pair]))
    assert shared.first == shared.first_of(pair) == 1


def test_a_group_that_refutes_the_common_start_keeps_its_own():
    odd, zero = draw(1, 12)[0] + 734_519, np.array([0, 40, 300])
    spacings = summarise([odd, zero, *draw(500, 12)])
    shared = read_shared_numbering(spacings)
    assert (shared.first, shared.first_of(odd), shared.first_of(zero)) == (1, "unknown", 0)
    assert shared.suspect(spacings)[:2].all()


def test_groups_of_different_widths_count_from_their_own_power_of_ten():
    plain = draw(30, 3)
    groups = [serials + 10 ** (4 + group % 3) for group, serials in enumerate(plain)]
    shared = read_shared_numbering(summarise(groups))
    assert [shared.first_of(serials) for serials in groups[:3]] == [10_001, 100_001, 1_000_001]
    assert shared.covered(summarise(groups)).tolist() == [serials[-1] for serials in plain]


def test_nothing_is_detected_unless_asked():
    spacings = summarise([5 * serials + 100_000 for serials in draw(40, 6)])
    shared = read_shared_numbering(spacings, detect=False)
    assert (shared.first, shared.step) == (1, 1)
    assert not shared.suspect(spacings).any()


@pytest.mark.parametrize(("first", "step"), [(None, 1), ("unknown", 1), (None, 7), (1, 1)])
def test_a_group_that_is_not_suspect_needs_only_its_summary(first, step):
    rng = np.random.default_rng(3)
    # Powers of uniform numbers give every degree of unevenness, so that many lie near the bar.
    groups = [
        step
        * np.unique((10**5 * rng.random(rng.integers(2, 25)) ** rng.uniform(1, 6)).astype(int) + 1)
        for _ in range(400)
    ]
    groups = [serials for serials in groups if len(serials) > 1]
    spacings = summarise(groups)
    shared = read_shared_numbering(spacings, first, step)
    suspect, covered = shared.suspect(spacings), shared.covered(spacings)
    assert 20 < suspect.sum() < 300
    for group in np.flatnonzero(~suspect):
        serials = hc.Serials(groups[group], first=shared.first_of(groups[group]), step=step)
        alone = hc.estimate(serials).numbering.likelihood
        assert (alone.draws, alone.covered) == ((serials.seen,), covered[group])
        assert alone.open_ends == shared.open_ends


def test_few_clean_groups_are_suspect():
    spacings = summarise(draw(5000, 4))
    assert read_shared_numbering(spacings).suspect(spacings).mean() < 0.003
