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
    assert estimate(draw(5000, 4)).evidence.averaged.sum() < 5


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
    assert run(*arguments).stdout.count("(all)") == 1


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


def test_labels_that_head_their_rows_are_a_question(tmp_path):
    (path := tmp_path / "models.csv").write_text(
        "model,serial\nA,3\n,9\n,21\n,40\nB,7\n,88\n,310\n"
    )
    with pytest.raises(hc.Question, match="stand for the rows below") as asked:
        hc.estimate_groups(path, by="model")
    down, apart = (hc.estimate_groups(path, by="model", **c.options) for c in asked.value.choices)
    assert (down["seen"].tolist(), apart["seen"].tolist()) == ([4, 3], [1, 1, 5])


@pytest.mark.parametrize(
    "serials",
    [[19, 40, 42, 60, 504], [30, 60, 90], [203, 217, 250], [25, 47, 55, 105, 115], [9208], [0, 7]],
)
@pytest.mark.parametrize("stated", [{}, {"replace": True}, {"gaps": True}, {"detect": False}])
def test_a_table_of_one_group_is_the_series_alone(serials, stated):
    table = hc.estimate_groups(
        {"serial": serials}, **stated | {"first": 0} if 0 in serials else stated
    )
    alone = hc.estimate(hc.Serials(serials, **stated | {"first": 0} if 0 in serials else stated))
    for rows, count in (table, alone), (table.in_use, alone.in_use):
        (row,) = rows
        assert (row["low"], row["median"], row["high"]) == (*count.ppf([0.05, 0.5, 0.95]),)
        assert rows.total.interval() == count.interval()


def test_averaged_rows_are_their_posteriors():
    groups = draw(12, 6)
    groups = [
        each + 91_237 * at if at % 2 else np.append(each, 30_011) for at, each in enumerate(groups)
    ]
    result = estimate(groups)
    for table in result, result.in_use:
        for row in table:
            count = table.posterior(row["group"])
            assert (row["low"], row["median"], row["high"]) == (*count.ppf([0.05, 0.5, 0.95]),)
    assert result.in_use.posterior(3).median() == result.posterior(3).in_use.median()


def test_the_learnt_weights_are_the_shares_of_the_numberings():
    groups = [each + 91_237 * at * (at % 4 == 0) for at, each in enumerate(draw(200, 10))]
    found = {row["model"]: row["probability"] for row in estimate(groups).models}
    assert (found["plain"], found["late start"]) == pytest.approx((0.75, 0.25), abs=0.04)


@pytest.mark.parametrize("count", [100, 3000])
def test_the_share_in_use_does_not_average_out(count):
    result = estimate(draw(count, 5))
    issued, in_use = result.total, result.in_use.total
    assert in_use.ppf(0.05) < 0.9 * issued.ppf(0.05)
    assert in_use.ppf(0.95) == pytest.approx(issued.ppf(0.95), rel=0.03)
    assert result.to_dict()["in_use"]["median"] == in_use.median()
    assert "columns" not in vars(result.in_use) or count < 500


def test_the_total_of_many_messy_groups_holds():
    rng = np.random.default_rng(7)
    sizes = rng.integers(500, 5000, 600)
    groups = [rng.choice(size, 6, replace=False) + rng.integers(10**5, 10**7) for size in sizes]
    assert holds(estimate(groups).total, sizes.sum())
