"""The first sentence, real events, makers' charts, and the dates of serials."""

import csv
import datetime as dt
import json
from pathlib import Path

import numpy as np
import pytest

import headcount as hc

CASES = Path(__file__).parent / "cases"
YEARS = ["1931", "1932", "1933", "1934"]


def case(name, **options):
    return hc.rate(CASES / f"{name}.csv", **options)


def words(result):
    return " ".join(result.summary().split())


def holds(quantity, truth):
    low, high = quantity.interval()
    return low <= truth <= high


@pytest.fixture(scope="module")
def receipts():
    return case("receipts", every="quarter")


@pytest.mark.parametrize(("first", "months"), [(0, 18), (0, 12), (6, 6), (10, 8)])
def test_a_flat_shop_with_a_season_is_not_growing(first, months):
    with (CASES / "flat_with_season.csv").open(newline="") as file:
        dates, orders = np.transpose(list(csv.reader(file))[1 + 2 * first :][: 2 * months])
    shop = hc.rate({"date": dates, "order": orders})
    assert holds(shop.trend, 0)
    assert "No clear change" in words(shop)
    assert ("too short" in words(shop)) == (months < 15)


def test_the_headline_is_the_latest_period_with_its_growth_on_a_year_earlier(receipts):
    answer, last = receipts.to_dict(), list(receipts)[-1]
    assert "in 2025 Q4" in answer["answer"]
    assert f"{last['year_on_year']:+.0%}" in answer["answer"]
    assert answer["headline"]["median"] == last["median"] == pytest.approx(156_300, rel=0.01)
    growth = receipts.growth("2024 Q4", "2025 Q4").interval()
    assert (last["year_on_year_low"], last["year_on_year_high"]) == pytest.approx(tuple(growth))


def test_one_a_month_is_not_none():
    slow = case("lately_zero")
    assert slow.lately.median() == slow.to_dict()["headline"]["median"] == 1


def test_periods_are_combined_by_their_joint_draws(receipts):
    paths = receipts.paths()
    spring, summer = (receipts.between(each, each) for each in ("2025 Q2", "2025 Q3"))
    assert (spring + summer).interval() == receipts.between("2025 Q2", "2025 Q3").interval()
    assert (summer - spring).std() == pytest.approx(np.std(paths[:, 6] - paths[:, 5]))
    assert (summer / spring).mean() == pytest.approx(np.mean(paths[:, 6] / paths[:, 5]))
    rest = receipts.between("2024-06-03", "2024-09-17") - receipts.between(
        "2024-06-03", "2024-09-17"
    )
    assert rest.support() == (0, 0)


def test_a_restart_in_a_table_of_last_serials_is_counted_across():
    maker = case("restart_overtakes", last_serials=True)
    assert maker["median"][11:16].tolist() == [4610, 5998, 6527, 9399, 9750]
    assert maker.total.support() == (461_298, 461_298)
    assert [each.median().year for each in maker.date_of(5000).alternatives] == [1955, 1964]


def test_a_yearly_restart_is_found_even_where_the_serials_rise():
    assert case("yearly_restart")["median"] == pytest.approx(500, rel=0.1)
    dates = np.array(["2023-02-01", "2023-03-20", "2024-07-01", "2024-11-15"], "datetime64[D]")
    day = (dates - dates.astype("datetime64[Y]")).astype(int)
    shop = hc.rate({"order": 20 * day + [3, -8, 30, 11], "date": dates})
    assert holds(shop.total, 20 * np.ptp(dates).astype(int))
    assert 0 < shop.at("2024-01-20").median() < 600


def test_a_rush_that_could_be_a_jump_is_held_and_asked_about():
    shop = case("black_friday")
    assert holds(shop.total, 8067)
    totals = {
        each.label: case("black_friday", **each.options).issued
        for each in shop.questions[0].choices
    }
    assert totals == {"No": 8067, "Yes": pytest.approx(6050, abs=100)}


def test_two_counters_are_asked_about_and_then_added():
    with pytest.raises(hc.Question, match="side by side") as asked:
        case("two_counters")
    two, one = (case("two_counters", **choice.options) for choice in asked.value.choices)
    assert two.total.median() == pytest.approx(3900, rel=0.05)
    assert two.posterior(2).sightings.serials.tolist() == [72, 455, 753, 1450, 1545, 1733]
    assert one.issued < 2000


def test_a_column_that_tells_counters_apart_is_offered_first():
    days = np.datetime64("2024-01-01") + np.arange(0, 300, 15).astype("timedelta64[D]")
    orders = 1000 + np.arange(20) * np.resize([151, 263], 20) + np.arange(20) % 7
    with pytest.raises(hc.Question) as asked:
        hc.rate({"order": orders, "date": days, "till": ["left", "right"] * 10})
    assert asked.value.choices[0].options == {"by": ["till"]}


def test_a_block_taken_ahead_makes_no_rows_late():
    # A hundred a year, and in 1995 a gift of 2,000 that was numbered from 1,001.
    serials = np.r_[1:501, 1001:3001, 501:1001, 3001:3501]
    years = np.r_[1990 + np.arange(500) // 100, [1995] * 2000, 1996 + np.arange(1000) // 100]
    museum = hc.rate({"serial": serials[::7], "year": years[::7]})
    assert not museum.sightings.late
    assert museum["median"][1:-1] == pytest.approx([100] * 4 + [2000] + [100] * 9, rel=0.15)
    assert [each.median().year for each in museum.date_of([750, 2000])] == [1998, 1995]


def test_rows_dated_early_among_late_ones_do_not_move_a_whole_year():
    serials = np.arange(2000)
    years = 1990 + serials // 200
    years[[190, 395, 580, 790, 1185, 1390, 1570]] += 1
    years[[330, 720, 1150, 1510, 1740]] -= 1
    museum = hc.rate({"serial": serials + 1000, "year": years}, late=True)
    assert museum["median"][1:-1] == pytest.approx(200, rel=0.1)


def test_the_tate_in_2002(shared):
    with (shared / "data" / "dated_counters.csv").open(newline="") as file:
        rows = [row[1:] for row in csv.reader(file) if row[0] == "tate_t"]
    tate = hc.rate(dict(zip(("serial", "year"), np.transpose(rows), strict=True)))
    assert holds(tate.between(2002, 2002), 119)


@pytest.mark.parametrize(
    "columns",
    [
        {"serials": ["1 to 840", "841 to 2115", "2116 to 3020", "5001 to 6460"]},
        {"numbers": ["0001-0840", "0841-2115", "2116-3020", "5001-6460"]},
        {"numbers": ["1 - 840", "1 - 1,275", "1 - 905", "1 - 1,460"]},
        {"First": [1, 841, 2116, 5001], "Last": [840, 2115, 3020, 6460]},
        {
            "Serial from": ["A1", "A841", "A2116", "A5001"],
            "To": ["A840", "A2115", "A3020", "A6460"],
        },
    ],
)
def test_a_chart_of_first_and_last_serials_is_exact(columns):
    chart = hc.rate({"year": YEARS, **columns})
    assert chart["low"].tolist() == chart["high"].tolist() == [840, 1275, 905, 1460]
    assert chart.date_of(900).interval().low.year == 1932


def test_a_chart_may_lack_a_year_and_skip_a_block():
    chart = hc.rate(
        {"year": [1931, 1933, 1934], "serials": ["1 to 840", "2116 to 3020", "5001 to 6460"]}
    )
    assert chart["median"].tolist() == [840, 1275, 905, 1460]
    assert chart.date_of(4000).skipped == 1
    assert "4000 is in a block that the counter skipped" in words(chart.date_of(4000))


def test_a_chart_in_two_blocks_of_columns_is_read_whole():
    with pytest.raises(hc.Question) as asked:
        case("side_by_side", last_serials=True)
    assert (
        case("side_by_side", last_serials=True, **asked.value.choices[0].options).issued == 48_900
    )


def test_a_customer_called_all_star_is_no_total():
    assert case("all_star").sightings.serials.tolist() == [1204, 1877, 2530, 4301]


def test_each_date_keeps_its_own_precision():
    vague, exact = (case(name, step=1) for name in ("circa", "one_full_date"))
    assert vague.issued == exact.issued == 6300
    assert vague.date_of(3900).median().year == 1960
    assert exact.at("1962-06-14").support()[1] < 6100 <= exact.at("1962-06-15").support()[0]


def test_a_serial_is_dated_as_the_counter_passes_it(receipts):
    low, high = receipts.date_of("#1,580,000").interval()
    assert receipts.at(low).sf(1_580_000 - 1) == pytest.approx(0.05, abs=0.04)
    assert receipts.at(high).sf(1_580_000 - 1) == pytest.approx(0.95, abs=0.04)
    seen, beyond, before = receipts.date_of([1441610, 2_100_000, "1200000"])
    assert seen.interval() == (dt.datetime(2024, 10, 17), dt.datetime(2024, 10, 17, 23, 59, 59))
    assert (seen.extrapolated, beyond.extrapolated, before.extrapolated) == (False, True, True)
    assert before.median() < dt.datetime(2024, 3, 5) < dt.datetime(2025, 12, 22) < beyond.median()


@pytest.mark.parametrize("serials", ["abc", -5, [1_500_000, "soon", "#1600000"]])
def test_what_is_no_serial_is_not_dated(receipts, serials):
    with pytest.raises(hc.InputError, match=r"cannot be dated.*like '#1245047'"):
        receipts.date_of(serials)


def test_dates_of_unseen_serials_are_held_nine_times_in_ten():
    rng, held = np.random.default_rng(0), []
    for _ in range(8):
        daily = rng.poisson(50 * rng.gamma(2, 0.5, 365))
        days = np.repeat(np.arange("2023", "2024", dtype="datetime64[D]"), daily)
        seen, asked = (rng.choice(days.size, size, replace=False) for size in (25, 100))
        datings = hc.rate({"serial": seen, "date": days[seen]}).date_of(asked)
        held += [
            holds(each, day)
            for each, day in zip(datings, days[asked].astype("M8[s]").tolist(), strict=True)
        ]
    assert 0.85 <= np.mean(held) <= 0.98


def test_a_jump_skips_serials_and_a_prefix_chooses_its_counter():
    assert case("block_jump").date_of(2500).skipped > 0.95
    dates = ["2020-02-01", "2020-10-01", "2021-03-01", "2021-11-01"]
    both = hc.rate({"serial": ["A-110", "A-520", "B-60", "B-507"], "date": dates})
    assert both.date_of("B-300").median().year == 2021
    assert [each.group for each in both.date_of(300).alternatives] == ["A", "B"]
    coded = hc.rate({"serial": ["20-110", "20-920", "21-160", "21-1007"], "date": dates})
    assert [each.median().year for each in coded.date_of(["20-500", "21-500"])] == [2020, 2021]
    with pytest.raises(hc.InputError, match="has a prefix"):
        both.date_of("C-300")


def test_the_command_dates_serials_no_more_finely_than_the_data(run):
    command = "rate", CASES / "block_jump.csv", "--when", "1100", "--when", "9000"
    assert "1100 was issued in 200" in run(*command).stdout
    inside, beyond = json.loads(run(*command, "--json").stdout)["when"]
    assert inside["serial"] == "1100"
    assert inside["low"] <= inside["median"] <= inside["high"] < beyond["low"]
    assert beyond["extrapolated"]


@pytest.mark.parametrize(
    ("name", "serials", "options"),
    [
        ("Last serial", [0, 840, 2115, 3020], {}),
        ("First serial", [None, 1, 841, 2116, 3021], {}),
        ("serial", [None, 1, 841, 2116, 3021], {"first_serials": True}),
        ("serials", [None, "A1001-A1840", "A1841-A3115", "A3116-A4020"], {}),
        ("serials", [None, "1001-840", "1841-3115", "3116-4020", "4021 onwards"], {}),
    ],
)
def test_a_chart_is_exact_however_it_gives_the_ends_of_its_years(name, serials, options):
    years = [str(1950 + at) for at in range(len(serials))]
    chart = hc.rate({"year": years, name: serials}, **options)
    assert chart["period"].astype("M8[Y]").astype(str).tolist() == ["1951", "1952", "1953"]
    assert chart["low"].tolist() == chart["high"].tolist() == [840, 1275, 905]


def test_a_chart_dates_a_serial_under_any_of_its_prefixes():
    ends = {"from": ["A1", "A843", "B1", "B1951"], "to": ["A842", "A1117", "B1950", "B2333"]}
    assert hc.rate({"year": YEARS, **ends}).date_of("B2000").median().year == 1934


def test_a_range_of_years_does_not_carry_the_headline_to_its_end():
    made = {"made": ["1958", "early 1961", "14 Feb 1963", "about 1964"]}
    assert " in 1964: " in words(hc.rate({"serial": [1100, 5200, 7700, 9000], **made}))


def test_the_items_in_each_order_are_not_taken_for_its_number():
    days = [f"2024-03-{day:02}" for day in range(1, 13)]
    shop = hc.rate({"day": days, "ref": [1000 + 37 * at**2 for at in range(12)], "n": [1, 3] * 6})
    assert shop.column == "ref"
