"""Rows against single estimates and plain sums."""

from fractions import Fraction
from itertools import accumulate
from math import perm

import numpy as np
import polars as pl
import pytest

import headcount as hc

FIGURES = "median", "mean", "low", "high"


def table(groups):
    return pl.DataFrame(
        [(name, int(serial)) for name, serials in groups.items() for serial in serials],
        schema=["group", "serial"],
        orient="row",
    )


def simulated(count=30, seen=(1, 12), first=1, step=1, seed=0):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(200, 5000, count)
    return {
        name: first + step * rng.choice(size, rng.integers(*seen), replace=False)
        for name, size in enumerate(sizes)
    }


def figures(posterior, prob=0.9):
    return posterior.median(), pytest.approx(posterior.mean(), rel=1e-9), *posterior.interval(prob)


def assert_rows_are_single_estimates(result, groups, **model):
    assert len(result) == len(groups)
    for row in result:
        serials = hc.Serials(groups[row["group"]], **model | {"detect": False})
        posterior = result.posterior(row["group"])
        assert (row["seen"], row["highest"]) == (serials.seen, max(groups[row["group"]]))
        assert tuple(row[name] for name in FIGURES) == figures(posterior, result.prob)
        if is_plain(posterior):
            single = hc.estimate(serials, prior=result.prior)
            assert tuple(row[name] for name in FIGURES) == figures(single, result.prob)
    assert np.mean([is_plain(result.posterior(name)) for name in groups]) >= 0.7


def is_plain(posterior):
    (_, model), *others = posterior.factors[0].models()
    return not others and not model.numbering.strays and model.numbering.kind == "even"


def test_a_row_equals_a_plain_sum():
    [row] = hc.estimate_groups(table({"a": [30, 60, 90]}), by="group", prior=hc.Uniform(upper=500))
    weights = {n: Fraction(1, perm(n, 3)) for n in range(90, 501)}
    total = sum(weights.values())
    below = dict(zip(weights, accumulate(weights.values()), strict=True))
    for name, level in ("low", 0.05), ("median", 0.5), ("high", 0.95):
        assert row[name] == min(n for n in weights if below[n] >= level * total)
    assert row["mean"] == pytest.approx(float(sum(n * w for n, w in weights.items()) / total))


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize(
    "prior",
    [
        hc.PowerLaw(1),
        hc.PowerLaw(2.5, lower=1000),
        hc.Uniform(upper=20_000),
        hc.LogNormal.between(200, 5000),
        hc.Discrete([1000, 5000, 8000]),
    ],
    ids=repr,
)
def test_rows_equal_single_estimates(prior, replace):
    groups = {name: [*serials, serials[0]] for name, serials in simulated(15).items()}
    result = hc.estimate_groups(table(groups), by="group", prior=prior, replace=replace, prob=0.8)
    assert_rows_are_single_estimates(result, groups, first=1, step=1, replace=replace)


def test_many_small_groups_equal_single_estimates():
    rng = np.random.default_rng(1)
    groups = {name: rng.choice(40, 2, replace=False) + 1 for name in range(150)}
    result = hc.estimate_groups(table(groups), by="group")
    assert_rows_are_single_estimates(result, groups, first=1, step=1)


def test_an_extreme_probability_is_still_exact():
    groups = simulated(4, seen=(3, 6))
    result = hc.estimate_groups(table(groups), by="group", prob=1 - 1e-9)
    assert_rows_are_single_estimates(result, groups, first=1, step=1)


def test_long_serials_keep_every_digit():
    rng = np.random.default_rng(2)
    groups = {name: rng.integers(1, 10**18, 300) | 1 << name for name in (0, 1)}
    result = hc.estimate_groups(table(groups), by="group", detect=False)
    assert result["median"].dtype == np.int64
    assert_rows_are_single_estimates(result, groups, detect=False)


def test_a_count_beyond_64_bits_does_not_wrap():
    [row] = hc.estimate_groups(table({"a": [10**18]}), by="group")
    assert row["high"] == pytest.approx(2e19)


def test_two_neighbours_are_no_tiny_series():
    groups = simulated() | {99: [3437, 3438]}
    result = hc.estimate_groups(table(groups), by="group")
    assert (result.numbering.first, result.numbering.step) == (1, 1)
    assert result.posterior(99).median() > 3438
    assert result.posterior(99).sf(3438) > 2 * hc.estimate([3437, 3438]).sf(3438)
    assert hc.estimate_groups(table(groups), by="group", pool=True).posterior(99).median() > 3438


def test_a_step_that_no_group_could_show_alone_is_found():
    groups = simulated(seen=(2, 4), first=3, step=5)
    result = hc.estimate_groups(table(groups), by="group")
    assert result.numbering.step == 5
    assert_rows_are_single_estimates(result, groups, first=3, step=5)
    assert "in steps of 5" in result.summary()


def test_a_step_is_checked_against_every_gap():
    # The widest gap and the span are even, but most of the others are not.
    gaps = [4, 30, *[7, 9, 12, 15] * 10, 11]
    result = hc.estimate_groups(table({"a": np.cumsum([8, *gaps, 13])}), by="group")
    assert result.numbering.step == 1


@pytest.mark.parametrize("count", [3, 30])
def test_a_lone_serial_off_the_step_is_set_aside(count):
    groups = simulated(count, seen=(15, 20), first=7, step=10)
    clean = hc.estimate_groups(table(groups), by="group")
    typo = np.sort(groups[1])[7] + 3
    result = hc.estimate_groups(table(groups | {1: [*groups[1], typo]}), by="group")
    assert result.numbering.step == 10
    assert result.notes == {1: f"{typo} set aside."}
    assert result["median"].tolist() == clean["median"].tolist()


def test_unknown_starts_are_found_and_a_lone_serial_gets_its_reason():
    groups = {
        name: serials + 137_519 * (name + 1) for name, serials in simulated(seen=(2, 5)).items()
    }
    result = hc.estimate_groups(table(groups), by="group")
    assert result.numbering.first == "unknown"
    assert result["median"].max() < 100_000
    # Unless it is stated, a late start leaves room for blocks, as it does in a series alone.
    alone = [hc.estimate(serials).median() for serials in groups.values()]
    assert np.mean(np.abs(result["median"] / alone - 1) < 0.1) >= 0.7
    stated = hc.estimate_groups(table(groups), by="group", first="unknown")
    assert_rows_are_single_estimates(stated, groups, first="unknown", step=1)

    *others, lone = more = hc.estimate_groups(table(groups | {99: [777_777]}), by="group")
    assert list(more.refused) == [99]
    assert more.total.median() == result.total.median()
    assert (lone["seen"], lone["median"]) == (1, None)
    assert "One serial with an unknown start" in lone["note"]
    assert [row["median"] for row in others] == result["median"].tolist()


@pytest.mark.parametrize("first", [1001, "unknown"])
def test_a_groups_posterior_updates_under_the_shared_numbering(first):
    groups = simulated(seen=(3, 6), first=1001)
    posterior = hc.estimate_groups(table(groups), by="group", first=first).posterior(0)
    more = hc.Serials([1100, 6500], detect=False)
    together = hc.estimate(hc.Serials(groups[0], first=first, detect=False), more)
    assert figures(together) == (
        posterior.update(more).median(),
        posterior.update(more).mean(),
        *posterior.update(more).interval(),
    )


def test_redraws_of_one_serial_equal_a_single_estimate():
    clumps = [start + offset for start in (1000, 4000, 9000, 12_000) for offset in range(6)]
    groups = {"one": [5000] * 4, "clumps": clumps * 2}
    model = {"first": "unknown", "step": 1, "replace": True}
    one = hc.estimate_groups(table(groups), by="group", **model).posterior("one")
    assert one.median() == hc.estimate(hc.Serials(groups["one"], **model)).median()


def test_groups_that_plainly_start_at_one_keep_that_among_late_starts():
    groups = {"A": [120, 455, 610, 899, 1010, 77], "C": [73551, 73711, 74044, 73608], "P": [13]}
    result = hc.estimate_groups(table(groups), by="group")
    plain, late, lone = result["median"]
    assert (plain, lone) == (hc.estimate(groups["A"]).median(), hc.estimate(groups["P"]).median())
    assert late == pytest.approx(hc.estimate(groups["C"]).median(), rel=0.1)


def test_the_lowest_of_scattered_starts_are_not_taken_for_one():
    rng = np.random.default_rng(6)
    sizes, group = rng.integers(500, 5000, 1000), np.repeat(np.arange(1000), 3)
    serial = rng.integers(1, sizes)[group] + rng.integers(sizes[group])
    result = hc.estimate_groups(pl.DataFrame({"group": group, "serial": serial}), by="group")
    assert ((result["low"] <= sizes) & (sizes <= result["high"])).mean() > 0.87


def test_an_odd_group_is_named():
    rng = np.random.default_rng(4)
    groups = {name: rng.choice(60 if name == 9 else 5000, 8) + 1 for name in range(20)}
    result = hc.estimate_groups(table(groups), by="group", pool=True)
    assert result.notes == {9: "Its size is unlike the other groups'."}


def test_strays_and_blocks_are_found_within_a_group():
    rng = np.random.default_rng(3)
    groups = simulated(seen=(10, 20))
    groups[5] = [*rng.choice(400, 15) + 1, 950_000]
    groups[8] = np.concatenate([start + rng.choice(900, 12) for start in (1, 300_001, 700_001)])
    result = hc.estimate_groups(table(groups), by="group")
    assert {row: note.split(" (")[0].rstrip(".") for row, note in result.notes.items()} == {
        5: "950000 set aside",
        8: "3 blocks",
    }
    assert result["high"][[5, 8]].max() < 10_000
    assert_rows_are_single_estimates(result, groups, first=1, step=1)
    assert hc.estimate_groups(table(groups), by="group", detect=False)["median"][5] > 950_000


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        ({"prior": hc.Uniform(upper=100)}, "upper bound, 100"),
        ({"prior": hc.Uniform(upper=100), "pool": True}, "upper bound, 100"),
        ({"first": 10, "detect": False}, "7 is below the first number"),
        ({"step": 10, "detect": False}, "not a whole number of steps"),
    ],
)
def test_a_group_without_an_estimate_gets_its_reason_and_the_rest_go_on(model, reason):
    groups = {"a": [30, 60, 90], "b": [7, 400], "c": [20, 50]}
    result = hc.estimate_groups(table(groups), by="group", **model)
    a, b, c = result
    assert [b[name] for name in FIGURES] == [None] * 4
    assert reason in b["note"]
    assert a["median"] > c["median"] > 0
    with pytest.raises(hc.InputError, match=reason):
        result.posterior("b")
    assert "in 2 of 3 groups" in result.summary()


def test_a_pooled_row_comes_from_its_posterior():
    result = hc.estimate_groups(table(simulated(12)), by="group", pool=True)
    for row in result:
        posterior = result.posterior(row["group"])
        expected = posterior.median(), posterior.mean(), *posterior.interval()
        assert [row[name] for name in FIGURES] == pytest.approx(expected, rel=2e-3)


def test_the_total_is_pooled_and_waits_until_it_is_asked_for():
    data = table(simulated(40, seen=(3, 4)))
    alone, pooled = (hc.estimate_groups(data, by="group", pool=pool) for pool in (False, True))
    assert not {"total", "pool"} & vars(alone).keys()
    assert alone.total.median() == pooled.total.median()
    assert alone["highest"].sum() < alone.total.median() < alone["mean"].sum()


def test_one_group_has_nothing_to_pool():
    result = hc.estimate_groups(table({"a": [30, 60, 90]}), by="group", pool=True)
    assert result["median"].tolist() == [113]
    assert tuple(result.total.interval()) == (91, 242)


def test_real_months_equal_their_single_estimates(shared):
    frame = pl.read_csv(shared / "data" / "arxiv_citations.csv").rename({"month": "group"})
    groups = dict(frame.group_by("group").agg("serial").iter_rows())
    result = hc.estimate_groups(frame, serial="serial", by="group")
    assert_rows_are_single_estimates(result, groups, first=1, step=1)
