"""What groups learn of their numbering from each other, and the sums that carry its doubt."""

import json

import numpy as np
import pytest

import headcount as hc


def estimate(groups, **options):
    names = [name for name, serials in enumerate(groups) for _ in serials]
    return hc.estimate_groups(
        {"group": names, "serial": np.concatenate(groups)}, by="group", **options
    )


def draw(count, seen, seed=0):
    rng = np.random.default_rng(seed)
    return [
        np.sort(rng.choice(rng.integers(200, 900), seen, replace=False)) + 1 for _ in range(count)
    ]


def holds(distribution, truth):
    low, high = distribution.interval()
    return low <= truth <= high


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
    shared = estimate(
        [renumber(serials, group) for group, serials in enumerate(draw(40, 2))]
    ).numbering
    assert (shared.first, shared.step) == (first, step)


def test_a_group_that_refutes_the_common_start_keeps_its_own():
    result = estimate([draw(1, 12)[0] + 734_519, np.array([0, 40, 300]), *draw(500, 12)])
    assert result.numbering.first == 1
    assert result["high"][0] < 1500
    assert result.posterior(1).numbering.first in {0, None}


def test_groups_of_different_widths_count_from_their_own_power_of_ten():
    plain = draw(30, 3)
    result = estimate([serials + 10 ** (4 + group % 3) for group, serials in enumerate(plain)])
    expected = estimate(plain, detect=False)["median"]
    assert np.mean(result["median"] == expected) > 0.8


def test_nothing_is_detected_unless_asked():
    result = estimate([5 * serials + 100_000 for serials in draw(40, 6)], detect=False)
    assert (result.numbering.first, result.numbering.step, result.notes) == (1, 1, {})


def test_few_clean_groups_are_read_in_full():
    assert len(estimate(draw(5000, 4)).evidence.averaged) < 5


def test_a_departure_is_believed_sooner_where_it_is_common():
    doubtful = np.array([19, 40, 42, 60, 400])
    with_strays = [np.append(serials, 20 * serials[-1]) for serials in draw(30, 4)]
    among_clean, among_strays = (
        estimate([doubtful, *each]) for each in (draw(300, 5), with_strays)
    )
    assert among_clean["low"][0] >= 400
    assert among_strays["median"][0] < 150


def test_the_total_carries_the_doubt_about_a_stray():
    kept = np.array([190, 400, 420, 600])
    doubtful, sure = (estimate([each, *draw(2, 4)]).total for each in (np.append(kept, 4040), kept))
    assert doubtful.interval().low < sure.median()
    assert doubtful.sf(5000) > 2 * sure.sf(5000)


def test_rows_with_many_serials_allow_for_the_last_number_as_single_estimates_do():
    groups = draw(20, 60)
    result = estimate(groups)
    assert result["low"].tolist() == result["highest"].tolist()
    assert result["median"][0] == hc.estimate(groups[0]).median() == result.posterior(0).median()


def test_masked_serials_count_in_their_group():
    serials = {
        "a": ["412", "1310", "19xx", "2xxx"],
        "b": ["700", "1500", "2100"],
        "c": ["1xxx", "3xxx"],
    }
    rows = [(name, serial) for name, each in serials.items() for serial in each]
    result = hc.estimate_groups(
        dict(zip(("model", "serial"), zip(*rows, strict=True), strict=True)), by="model"
    )
    assert result["seen"].tolist() == [4, 3, 2]
    assert result["median"][0] == pytest.approx(hc.estimate(serials["a"]).median(), rel=0.05)
    assert result["high"][2] > 4000


VARIANTS = [f"KA-{n:03d}" for n in (31, 74, 102, 139)] + [
    f"KB-{n}" for n in (188, 236, 291, 340, 377, 421, 468, 489)
]


def test_prefixes_that_carry_on_share_a_counter():
    assert holds(hc.estimate_groups({"serial": VARIANTS}).total, 500)
    stated = hc.estimate_groups({"serial": VARIANTS}, shared_counter=True).total
    assert stated.median() == hc.estimate([int(each[3:]) for each in VARIANTS]).median()
    assert hc.estimate_groups({"serial": VARIANTS}, shared_counter=False).total.median() > 600


@pytest.mark.parametrize(("shared", "seen"), [(True, (40, 6)), (False, (12, 12)), (False, (30, 8))])
def test_totals_of_two_prefixes_are_covered(shared, seen):
    rng, held = np.random.default_rng(0), []
    for _ in range(15):
        sizes = rng.integers(500, 3000, 2)
        if shared:
            parts = np.split(rng.choice(sizes[0], sum(seen), replace=False), seen[:1])
        else:
            parts = [rng.choice(n, k, replace=False) for n, k in zip(sizes, seen, strict=True)]
        serials = [
            f"{name}-{n + 1}" for name, part in zip(("INV", "CN"), parts, strict=True) for n in part
        ]
        held.append(
            holds(
                hc.estimate_groups({"serial": serials}).total, sizes[0] if shared else sizes.sum()
            )
        )
    assert np.mean(held) >= 0.8


def test_the_same_numbers_under_two_prefixes_are_two_counters():
    serials = [f"{prefix}{n}" for prefix in "AB" for n in (123, 340, 517, 781, 990)]
    assert hc.estimate_groups({"serial": serials}).total.interval().low >= 1980


def test_subtotals_add_up_the_series_of_each_label(run, tmp_path):
    series = dict(zip("PQRS", draw(4, 15, seed=3), strict=True))
    series["Q"] *= 7
    series["Q"] += np.arange(15)
    rows = [
        f"{'x' if name in 'PQR' else 'y'},{name}{n}" for name, each in series.items() for n in each
    ]
    (path := tmp_path / "register.csv").write_text("\n".join(["model,serial", *rows]))
    result = hc.estimate_groups(path, by="model", shared_counter=False)
    x, y = subtotals = result.subtotals("Model")
    draws = sum(result.posterior("x", name).sample(20_000, rng=ord(name)) for name in "PQR")
    assert (x["groups"], x["seen"]) == (3, 45)
    assert x["median"] == pytest.approx(np.median(draws), rel=0.03)
    assert y["median"] == result["median"][3] == subtotals.posterior("y").median()
    arguments = "serials", path, "--by", "model", "--no-shared-counter"
    assert json.loads(run(*arguments, "--json").stdout)["subtotals"][0]["median"] == x["median"]
    assert run(*arguments).stdout.splitlines()[3].split()[:2] == ["x", "(all)"]


def test_months_without_a_serial_are_named_and_with_a_trend_counted():
    rng = np.random.default_rng(0)
    months = [f"2023-{month:02d}" for month in (1, 2, 3, 5, 6, 9, 10, 11, 12) for _ in range(6)]
    table = {"month": months, "serial": rng.integers(1, 801, len(months))}
    alone, along = hc.estimate_groups(table, by="month"), hc.estimate_groups(table, trend="month")
    assert alone.missing_months.astype(str).tolist() == ["2023-04", "2023-07", "2023-08"]
    assert "No serial comes from 3 months" in " ".join(alone.summary().split())
    assert holds(alone.total, 9 * 800)
    assert holds(along.total, 12 * 800)


def test_a_start_can_be_stated_for_each_series(run):
    serials = ["A1290", "A1590", "A1890", "B5030", "B5060", "B5090"]
    result = hc.estimate_groups({"serial": serials}, first={"a": 1001, "B": 5001})
    assert result["median"].tolist() == [hc.estimate([290, 590, 890]).median(), 113]
    rows = json.loads(
        run("serials", *serials, "--first", "A=1001", "--first", "B=5001", "--json").stdout
    )["rows"]
    assert [row["median"] for row in rows] == result["median"].tolist()
    with pytest.raises(hc.InputError, match="no group has that prefix"):
        hc.estimate_groups({"serial": serials}, first={"C": 1})


def test_a_shared_counter_counts_in_the_steps_of_its_rows():
    """Together, and only together, these serials suggest steps of 15."""
    result = hc.estimate_groups({"serial": ["A30", "A45", "B60", "B75"]}, shared_counter=True)
    plain = hc.estimate(hc.Serials([30, 45, 60, 75], step=1))
    assert result.total.median() == pytest.approx(plain.median(), abs=1)
    assert result.total.median() > 75


@pytest.mark.parametrize(("batch", "letters", "seen"), [(9999, 7, 25), (999, 15, 45)])
def test_letters_that_each_hold_a_full_batch_add_up(batch, letters, seen):
    ratios = []
    for seed in range(5):
        issued = np.random.default_rng(seed).choice(batch * letters, seen, replace=False)
        serials = [f"{chr(65 + each // batch)}{each % batch + 1}" for each in issued]
        ratios.append(hc.estimate_groups({"serial": serials}).total.median() / (batch * letters))
    assert ratios == pytest.approx([1] * 5, rel=0.25)


def test_many_thin_series_do_not_share_a_counter_by_chance():
    for seed in range(5):
        rng = np.random.default_rng(seed)
        sizes = dict(zip("ABCDEFGHJKLM", rng.integers(800, 5000, 12), strict=True))
        serials = [f"{name}{each + 1}" for name in sizes for each in rng.choice(sizes[name], 3)]
        total = hc.estimate_groups({"serial": serials}).total
        assert total.median() == pytest.approx(sum(sizes.values()), rel=0.3)


def test_models_that_overlap_are_said_to_be_counted_apart():
    data = {"model": list("ABABAB"), "serial": [31, 74, 202, 339, 488, 536]}
    assert "If they share one" in " ".join(hc.estimate_groups(data, by="model").summary().split())


def test_labels_that_head_their_rows_are_refused():
    data = {"model": ["A", None, None, None, "B", None, None], "serial": [3, 9, 21, 40, 7, 88, 310]}
    with pytest.raises(hc.InputError, match="stand for the rows below"):
        hc.estimate_groups(data, by="model")
