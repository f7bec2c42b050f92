"""Counters as they really are: with jumps, seasons, coarse dates, masks and published totals."""

from pathlib import Path

import numpy as np
import pytest

import headcount as hc
from headcount._rate.model.series import join_series

CASES = Path(__file__).parent / "cases"
MONTHS = np.arange("2021-01", "2024-01", dtype="datetime64[M]")
MONTH_ENDS = (MONTHS + np.timedelta64(1, "M")).astype("datetime64[D]") - np.timedelta64(1, "D")


def fit(serials, dates, **options):
    return hc.rate({"serial": serials, "date": dates}, **options)


def monthly_counts(seed=0):
    return np.random.default_rng(seed).normal(1000, 50, MONTHS.size).astype(int)


def test_a_skipped_block_is_not_production():
    table = hc.rate(CASES / "block_jump.csv", every="year")
    assert table.issued == pytest.approx(171 + 171 + 10, abs=10)
    assert table["median"] == pytest.approx(30, abs=5)
    assert "jumped from 1175 in 2005 to 4004 in 2006" in " ".join(table.summary().split())
    assert 1125 < table.at("2005").median() < 1175
    assert 4024 < table.at("2007").median() < 4035
    assert hc.rate(CASES / "block_jump.csv", detect=False).issued == 4175 - 1004


@pytest.mark.parametrize("months", [10, 10**9])
@pytest.mark.parametrize("row", [1, 20, -2])
def test_a_jump_of_any_size_is_taken_out_wherever_it_is(months, row):
    serials = 5000 + np.cumsum(monthly_counts())
    plain = serials[-1] - serials[0]
    serials[row:] += 1003 * months
    # A first row that far from the rest is set aside, and takes its month with it.
    issued = fit(serials, MONTH_ENDS, pattern=r"(?P<serial>\d+)").issued
    assert issued == pytest.approx(plain, abs=1100 if row == 1 else 200)


def test_the_interval_spans_a_jump_and_a_burst_where_either_could_be():
    counts = monthly_counts()
    counts[17] = 5300
    table = fit(5000 + np.cumsum(counts), MONTH_ENDS)
    assert table["low"][17] < 1300
    assert table["high"][17] > 5000
    assert table.total.interval().high == counts[1:].sum()


def test_a_jump_and_a_typo_among_years():
    rng = np.random.default_rng(0)
    built = np.sort(rng.choice(600, 150, replace=False))
    serials, years = built + np.where(built < 200, 501, 4801), 1996 + built // 40
    serials[-15] += 3000
    table = fit(serials, years.astype(str))
    assert table.every == "year"
    assert table.sightings.serials[table.sightings.mistyped].tolist() == [serials[-15]]
    assert table.issued == pytest.approx(np.ptp(built), abs=15)
    assert table["median"].max() < 60


def test_rows_that_come_in_clumps_are_no_sign_of_jumps():
    serials = (np.cumsum(monthly_counts())[:, None] + np.arange(5)).ravel()
    assert fit(serials, np.repeat(MONTH_ENDS, 5)).total.support() == (np.ptp(serials),) * 2


def test_milestones_are_not_a_step():
    assert hc.rate(CASES / "milestones.csv", every="year", date="year").issued == 600_000
    serials = 10_000 * np.cumsum(np.random.default_rng(0).integers(20, 60, 40))
    assert fit(serials, np.arange(1950, 1990).astype(str)).issued == np.ptp(serials)
    assert fit([100, 420, 700, 990], MONTH_ENDS[:4]).total.support() == (890, 890)
    even = fit(1000 + 900 * np.arange(6), np.arange(1962, 1974, 2).astype(str))
    assert even.total.support() == (4500, 4500)


@pytest.mark.parametrize(
    "data",
    [
        CASES / "one_morning.csv",
        {"order": [1000, 51_003], "date": ["2024-01-01 09:30", "2024-01-01 11:30"]},
    ],
)
def test_the_headline_from_a_few_hours_is_as_wide_as_the_table(data):
    table = hc.rate(data)
    assert tuple(table.lately.interval()) == pytest.approx((*table["low"], *table["high"]), abs=1)


def test_years_cannot_give_quarters_and_may_overlap():
    rng = np.random.default_rng(0)
    serials = np.sort(rng.choice(400_000, 600, replace=False))
    years = 2016 + (serials + rng.normal(0, 6000, 600)).clip(0, 399_999).astype(int) // 100_000
    table = fit(serials, years.astype(str), every="quarter")
    assert set(table["basis"]) <= {"finer than dates", "partly extrapolated"}
    assert table.sightings.mistyped.size == 0
    assert (table["high"] > 1.3 * table["low"]).all()


@pytest.mark.parametrize("years", [1, 3])
def test_a_tripled_december_is_expected_again(years):
    counts = monthly_counts() * np.where(np.arange(36) % 12 == 11, 3, 1)
    rows = slice(0, 12 * years + 9 * (years < 3))
    table = fit(5000 + np.cumsum(counts)[rows], MONTH_ENDS[rows])
    december, march = (table.between(*[f"{2021 + years}-{month}"] * 2) for month in ("12", "03"))
    assert december.interval().low < 3000 < december.interval().high
    assert march.median() == pytest.approx(1000, rel=0.15)
    assert "December runs at" in " ".join(table.summary().split())


def test_a_steady_counter_has_no_season():
    assert fit(np.cumsum(monthly_counts()), MONTH_ENDS).season == pytest.approx(1, abs=0.03)


def test_last_serials_give_exact_counts_even_of_none():
    counts = monthly_counts()
    counts[9] = 0
    serials = 5000 + np.cumsum(counts)
    table = fit(serials, MONTHS.astype(str), last_serials=True)
    assert table["low"].tolist() == table["high"].tolist() == counts[1:].tolist()
    assert set(table["basis"]) == {"spanned"}
    assert table.at("2022-01").support() == (serials[11],) * 2
    with pytest.raises(hc.InputError, match="cannot both be the last serial of 2021"):
        fit(serials, MONTHS.astype("datetime64[Y]").astype(str), last_serials=True)


@pytest.mark.parametrize(("share", "samples"), [(0.5, 16), (1, 3)])
def test_masked_serials_are_ranges(share, samples):
    rng, hits = np.random.default_rng(1), []
    for _ in range(samples):
        counter = 12_000 + np.cumsum(rng.poisson(40 * rng.gamma(10, 0.1, 366)))
        days = np.sort(rng.choice(366, 30, replace=False))
        typed = [f"{n // 1000}xxx" if rng.random() < share else str(n) for n in counter[days]]
        table = fit(typed, np.datetime64("2024-01-01") + days.astype("timedelta64[D]"))
        ends = (table.edges - np.datetime64("2024-01-02")).astype(int).clip(0, 365)
        truth = np.diff(counter[ends])
        hits.extend(((table["low"] <= truth) & (truth <= table["high"]))[1:-1])
        assert table.issued == pytest.approx(np.ptp(counter[days]), abs=700)
        assert table.sightings.mistyped.size == 0
    assert np.mean(hits) >= 0.85


def test_a_long_table_adds_up_to_the_counter():
    table = hc.rate(CASES / "five_years.csv", every="day")
    # The first and the last day also hold numbers from outside the data.
    assert (table.paths()[:, 1:-1].sum(axis=1) <= table.issued).all()
    assert (table.paths().sum(axis=1) > table.issued).all()


def test_prefixes_that_follow_on_are_one_counter_and_others_are_not():
    dates = ["2020-02-01", "2020-10-01", "2021-03-01", "2021-11-01"]
    assert fit(["A-110", "A-520", "B-760", "B-1207"], dates).issued == 1097
    assert list(fit(["A-110", "A-520", "B-60", "B-507"], dates).groups) == ["A", "B"]
    assert list(fit(["A-110", "B-520", "A-760", "B-1207"], dates).groups) == ["A", "B"]


@pytest.mark.parametrize("rows", [18, 30])
def test_months_that_each_restart_the_counter_are_not_joined(rows):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        months, day = np.sort(rng.integers(12, size=rows)), rng.integers(28, size=rows)
        series = [np.flatnonzero(months == each) for each in np.unique(months)]
        assert len(join_series(series, 25 * day, 30.0 * months + day)) == len(series)


def invoices(unit, rows, seed=0, busy=None):
    """Three years at 20 a day, numbered afresh in each `unit`. Also return every invoice's day."""
    rng = np.random.default_rng(seed)
    daily = rng.poisson(rng.gamma(busy, 20 / busy, 1095) if busy else 20, 1095)
    issued = np.repeat(np.arange("2021", "2024", dtype="datetime64[D]"), daily)
    codes = issued.astype(f"datetime64[{unit}]")
    numbers = np.arange(issued.size) - np.searchsorted(codes, codes) + 1
    seen = np.sort(rng.choice(issued.size, rows, replace=False))
    serials = [f"INV-{codes[row]}-{numbers[row]:04}" for row in seen]
    return serials, issued[seen], issued


@pytest.mark.parametrize(("unit", "rows"), [("Y", 12), ("Y", 60), ("M", 60)])
def test_numbers_that_start_afresh_with_each_date_code_are_one_counter(unit, rows):
    held = []
    for seed in range(3):
        serials, dates, issued = invoices(unit, rows, seed)
        table = fit(serials, dates)
        truth = np.diff(np.searchsorted(issued, table.edges))
        held.extend((table["low"] <= truth) & (truth <= table["high"]))
        assert table["median"] == pytest.approx(20 * 30.4, rel=0.25)
        between = np.sum((dates[0] <= issued) & (issued < dates[-1]))
        assert table.issued == pytest.approx(between, rel=0.08)
    assert np.mean(held) > 0.8
    assert np.ptp(table.total.interval()[:2]) > 0
    assert "starts afresh" in " ".join(table.summary().split())


def test_a_typo_under_a_date_code_adds_nothing():
    serials, dates, _ = invoices("Y", 40)
    plain = fit(serials, dates).issued
    serials[np.searchsorted(dates, np.datetime64("2022-01-01")) - 1] += "7"
    assert fit(serials, dates).issued == pytest.approx(plain, rel=0.05)


def test_each_shop_restarts_on_its_own_and_codes_at_once_stay_apart():
    (one, first, _), (two, second, _) = invoices("Y", 15), invoices("Y", 15, seed=1)
    data = {"serial": one + two, "date": [*first, *second], "shop": ["a"] * 15 + ["b"] * 15}
    assert list(hc.rate(data, by="shop").groups) == ["a", "b"]
    dates = ["2021-02-01", "2021-03-01", "2021-10-01", "2021-11-01"]
    assert list(fit(["21-110", "22-60", "21-760", "22-507"], dates).groups) == ["21", "22"]


def test_prefixes_that_alternate_on_one_counter_are_not_to_be_added():
    serials = 5000 + np.cumsum(monthly_counts())
    prefixes = np.resize(["INV", "INV", "CN"], serials.size)
    for offset, warned in ((0, True), (70_000, False)):
        texts = np.char.add(prefixes, (serials + offset * (prefixes == "CN")).astype(str))
        assert ("rise together" in " ".join(fit(texts, MONTH_ENDS).summary().split())) == warned


@pytest.mark.parametrize(("unit", "offset"), [(50, 0), (500, 1), (100, -1)])
def test_the_rounded_serials_of_a_table_are_not_a_step(unit, offset):
    serials = offset + unit * np.cumsum(np.random.default_rng(0).integers(25, 45, 12))
    assert fit(serials, np.arange(1950, 1962).astype(str)).issued == np.ptp(serials)


def test_a_column_of_months_is_not_taken_for_the_serials():
    data = {"no": [1203, 2877, 4410], "year": [2021, 2022, 2023], "month": [3, 11, 7]}
    assert hc.rate(data).issued == 4410 - 1203


@pytest.mark.parametrize(
    ("parts", "dates"),
    [
        (
            {"year": ["2021.0", "2022.0", "2023.0"], "month": ["3.0", "11.0", "7.0"]},
            ["2021-03", "2022-11", "2023-07"],
        ),
        ({"month": [3, 11, 7]}, ["2021-03", "2022-11", "2023-07"]),
        (
            {"Month": ["Mar", "November", "Jul"], "Day": [5, 30, 1]},
            ["2021-03-05", "2022-11-30", "2023-07-01"],
        ),
        ({"month": [3, 11, 7], "day": ["Mon", "Tue", "Fri"]}, ["2021-03", "2022-11", "2023-07"]),
    ],
)
def test_columns_of_years_months_and_days_are_one_date(parts, dates):
    data = {"no": [1203, 2877, 4410], "year": [2021, 2022, 2023], **parts}
    assert list(hc.rate(data)) == list(fit(data["no"], dates))
    assert hc.rate(data, date="year").every == "year"


def test_the_total_across_monthly_restarts_is_held_when_some_days_are_busier():
    held = []
    for seed in range(20):
        serials, dates, issued = invoices("M", 40, seed, busy=5)
        low, high = fit(serials, dates).total.interval(0.95)
        held.append(low <= np.sum((dates[0] <= issued) & (issued < dates[-1])) <= high)
    assert np.mean(held) >= 0.85
