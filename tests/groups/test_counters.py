"""One counter or several: the evidence, the total, the rows and the question."""

import json
import math

import numpy as np
import pytest
from scipy import special

import headcount as hc
from headcount._groups.model import counters, evidence
from headcount._groups.model.pooling import Summaries
from headcount._groups.model.priors import PRIORS


def holds(distribution, truth):
    low, high = distribution.interval()
    return low <= truth <= high


def table(samples, **options):
    rows = [(label, int(serial)) for label, serials in samples.items() for serial in serials]
    data = dict(zip(("label", "serial"), map(list, zip(*rows, strict=True)), strict=True))
    return hc.estimate_groups(data, by="label", **options)


@pytest.mark.parametrize("highest", [(900, 1000), (300, 5000), (99_000, 100_000)])
def test_the_density_of_two_sizes_equals_a_plain_integral(highest):
    """The difference of two log sizes is normal, with twice the variance of one."""
    rng, seen = np.random.default_rng(0), np.array([4, 12])
    logs = np.log(highest) + rng.exponential(1 / seen, (400_000, 2))
    spread = PRIORS.spread * (1 / rng.beta(1, 2, len(logs)) - 1)
    density = np.exp(-(np.diff(logs)[:, 0] ** 2) / (4 * spread**2)) / (2 * np.pi**0.5 * spread)
    found = counters.log_alike(Summaries(seen, np.array(highest), 1, True).approximation())
    assert found == pytest.approx(math.log(density.mean()), abs=0.05)


@pytest.mark.parametrize(
    ("serials", "truth"),
    [
        (
            "KA5842 KB4414 KC16063 KA12258 KB1165 KC3413 KA14901 KB11867 KC10302 KA13033 KB7304 "
            "KC13736 KA10298 KB3839 KC7261",
            18_064,
        ),
        ("8815A 17339A 11462 4673 12506 356 12280 15812 8981 15081", 17_550),
        ("KA-031 KA-074 KA-102 KA-139 KB-188 KB-236 KB-291 KB-340 KB-421 KB-489", 500),
    ],
)
def test_prefixes_on_one_counter_are_held_and_asked_about(serials, truth):
    data = {"serial": serials.split()}
    result = hc.estimate_groups(data)
    assert holds(result.total, truth) or result.total.cdf(1.1 * truth) > 0.2
    (question,) = result.questions
    totals = {}
    for choice in question.choices:
        settled = hc.estimate_groups(data, **choice.options)
        assert not settled.questions
        totals[choice.options["shared_counter"]] = settled.total
    numbers = [int("".join(filter(str.isdigit, each))) for each in serials.split()]
    assert totals[True].interval() == hc.estimate(numbers).interval()
    assert holds(totals[True], truth)
    assert totals[False].median() > totals[True].median()


@pytest.mark.parametrize(
    ("months", "truth"),
    [
        ([[173], [389], [831], [1296], [1620], [1959]], 2032),
        ([[424, 955], [2146, 2365], [2930, 3425]], 3878),
        ([[100_000 + 500 * month + 37 * (month % 5)] for month in range(12)], 6000),
    ],
)
def test_a_running_counter_is_counted_once(months, truth):
    result = table({f"2024-{at + 1:02}": serials for at, serials in enumerate(months)})
    assert holds(result.total, truth)
    assert result["median"].sum() == pytest.approx(truth, rel=0.25)
    assert result.questions[0].choices[0].options == {"shared_counter": True}


def test_a_stretch_of_a_running_counter_ends_between_two_serials():
    runs = {"a": range(7, 400, 23), "b": range(511, 900, 31), "c": range(920, 1500, 29)}
    result = table(runs, shared_counter=True, step=1)
    # The serials of a end at 398, and those of b run from 511 to 883.
    assert result.posterior("a").ppf([0.1, 0.9]) == pytest.approx([409, 499], abs=8)
    assert result.posterior("b").mean() == pytest.approx(373 + 112 / 2 + 36 / 2, abs=3)


def test_a_variants_row_is_its_share():
    rng = np.random.default_rng(1)
    serials = np.split(rng.choice(17_000, 60, replace=False) + 100_001, [35, 57])
    samples = dict(zip(("silver", "black", "gilt"), serials, strict=True))
    stated = table(samples, shared_counter=True)
    expected = stated.total.median() * special.betaincinv(4, 59, [0.05, 0.5, 0.95])
    assert stated.posterior("gilt").ppf([0.05, 0.5, 0.95]) == pytest.approx(expected, rel=0.06)
    assert stated["mean"].sum() == pytest.approx(stated.total.mean(), rel=0.02)
    assert holds(table(samples).total, 17_000)
    assert holds(stated.in_use.posterior("gilt"), 850)


def test_a_stated_counter_is_not_held_to_the_step_of_its_labels():
    samples = {"odd": range(1, 400, 14), "even": [*range(2, 300, 22), 390]}
    total = table(samples, shared_counter=True).total
    assert total.interval() == hc.estimate([*samples["odd"], *samples["even"]]).interval()


def test_some_prefixes_may_share_a_counter_beside_one_that_does_not():
    rng = np.random.default_rng(0)
    invoices, credits = np.split(rng.choice(9000, 80, replace=False) + 1, [60])
    samples = {"INV": invoices, "CN": credits, "Q": rng.choice(700, 20, replace=False) + 1}
    data = {"serial": [f"{prefix}-{n}" for prefix, each in samples.items() for n in each]}
    result = hc.estimate_groups(data)
    assert holds(result.total, 9700)
    (question,) = result.questions
    assert "shared by CN" in str(question)
    settled = hc.estimate_groups(data, shared_counter=True)
    assert settled.total.median() == pytest.approx(9700, rel=0.03)
    assert settled.posterior("Q").median() == hc.estimate(samples["Q"]).median()


def test_groups_too_large_to_compare_are_asked_about(monkeypatch):
    monkeypatch.setattr(evidence, "MOST_SERIALS", 50)
    serials = np.random.default_rng(0).choice(9000, 120, replace=False) + 1
    samples = {"A": serials[:60], "B": serials[60:]}
    (question,) = table(samples).questions
    assert holds(table(samples, **question.choices[1].options).total, 9000)


def test_a_row_in_doubt_allows_for_its_share_and_for_a_counter_of_its_own():
    result = table({"A": [313, 921, 1487, 2652, 3014], "B": [158, 1106, 1803, 2409, 2955]})
    assert all(holds(result.posterior("A"), size) for size in (1650, 3300))


def test_variants_of_an_edition_of_a_thousand_are_no_full_batches():
    serials = np.random.default_rng(0).choice(1000, 30, replace=False) + 1
    result = table(dict(zip(("red", "blue", "gold"), np.split(serials, [15, 25]), strict=True)))
    assert holds(result.total, 1000)
    assert result.questions


def test_two_peaks_are_named_in_the_first_sentence():
    result = table({"A": [313, 921, 1487, 2652, 3014], "B": [158, 1106, 1803, 2409, 2955]})
    answer = result.to_dict()
    assert "share one" in result.summary().split("\n\n")[0]
    assert not 4000 < answer["headline"]["median"] < 6000
    assert answer["headline"]["low"] < 3500 < 6500 < answer["headline"]["high"]


@pytest.mark.parametrize("kind", ["mixed", "separate"])
def test_totals_are_covered(kind):
    rng, chances = np.random.default_rng(0), []
    for _ in range(12):
        sizes = rng.integers(2000, 9000, 3) if kind == "separate" else [rng.integers(2000, 9000)]
        drawn = [rng.choice(size, 18 // len(sizes), replace=False) + 1 for size in sizes]
        samples = dict(zip("ABC", np.split(np.concatenate(drawn), 3), strict=True))
        chances.append(table(samples).total.cdf(sum(sizes)))
    assert np.mean([0.05 <= each <= 0.95 for each in chances]) >= 0.75


def test_series_of_plainly_different_sizes_raise_no_question():
    result = table({"A": [30, 60, 90, 71, 12], "B": [700, 4100, 2300, 5200, 3333]})
    assert not result.sharings
    assert not result.questions


def test_the_same_numbers_under_two_prefixes_are_two_counters():
    serials = [f"{prefix}{n}" for prefix in "AB" for n in (123, 340, 517, 781, 990)]
    assert hc.estimate_groups({"serial": serials}).total.interval().low >= 1980


def test_many_labels_of_one_size_are_told_from_one_counter_by_their_repeats():
    rng, labels = np.random.default_rng(2), np.repeat(np.arange(700), 4)
    apart = hc.estimate_groups({"g": labels, "serial": rng.integers(1, 70_000, 2800)}, by="g")
    assert apart.total.median() == pytest.approx(700 * 70_000, rel=0.05)
    one = hc.estimate_groups({"g": labels, "serial": rng.choice(70_000, 2800, False) + 1}, by="g")
    assert one.total.median() == pytest.approx(70_000, rel=0.01)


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


def test_each_model_has_its_own_prefixes_weighed(run, tmp_path):
    rows = [("x", f"P{n}") for n in (31, 74, 102, 139)]
    rows += [("x", f"Q{n}") for n in (188, 236, 291, 340, 377, 421, 468, 489)]
    rows += [("y", f"R{n}") for n in (12, 55, 71, 98, 33)]
    rows += [("y", f"S{n}") for n in (40, 2100, 1507, 3900, 5203, 4444)]
    (path := tmp_path / "register.csv").write_text(
        "\n".join(map(",".join, [("model", "serial"), *rows]))
    )
    answer = json.loads(run("serials", path, "--by", "model", "--json").stdout)
    assert [each["rows"] for each in answer["shared_counters"]] == [[0, 1]]
    x, y = answer["subtotals"]
    assert x["low"] <= 500 <= x["high"]
    assert y["low"] >= 5203 + 98
