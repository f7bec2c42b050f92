import csv

import numpy as np
import pytest

import headcount as hc
from contract import Contract

START = np.datetime64("2024-01-01", "s")
HOUR = np.arange(366 * 24)


def simulate(hourly, rows, rng):
    """Return some serials of a Poisson counter, their times, and the counter at any dates."""
    hours = np.repeat(HOUR, rng.poisson(hourly, HOUR.size))
    issued = np.sort(START + (3600 * hours + rng.integers(3600, size=hours.size)).astype("m8[s]"))
    serials = np.sort(rng.choice(issued.size, rows, replace=False))
    return serials + 5000, issued[serials], lambda dates: np.searchsorted(issued, dates) + 4999


def fit(serials, dates, **options):
    return hc.rate({"serial": serials, "date": dates}, **options)


def covered(table, counter):
    truth = np.diff(counter(table.edges))
    return ((table["low"] <= truth) & (truth <= table["high"]))[table["basis"] == "spanned"]


def noisy_days(rng):
    return np.repeat(rng.gamma(5, 0.2, 366), 24)


@pytest.fixture(scope="module")
def shop():
    serials, dates, _ = simulate(4, 20, np.random.default_rng(0))
    return fit(serials, dates, forecast=3)


class TestDistributions(Contract):
    @pytest.fixture(params=["between", "at", "growth"])
    def distribution(self, request, shop):
        dates = ["2024-03-10", "2024-08-01"][: 1 if request.param == "at" else 2]
        return getattr(shop, request.param)(*dates)


def test_two_serials_give_the_count_between_them():
    pair = fit([1000, 51_000], ["2024-01-01 09:30", "2024-03-01 17:10"])
    assert pair.issued == 50_000
    assert pair.between("2024-01-01 09:30", "2024-03-01 17:10").support() == (50_000, 50_000)
    assert pair.at("2024-01-01 09:30").support() == (1000, 1000)
    assert pair["median"][1] == pytest.approx(50_000 * 29 / 60.32, rel=0.02)
    assert pair["basis"].tolist() == ["partly extrapolated", "spanned", "partly extrapolated"]


def test_a_census_gives_exact_counts():
    dates = np.sort(
        np.datetime64("2024-01-01")
        + np.random.default_rng(0).integers(182, size=900).astype("m8[D]")
    )
    table = fit(np.arange(900), dates)
    counts = np.unique(dates.astype("datetime64[M]"), return_counts=True)[1].tolist()
    for column in ("low", "high", "seen"):
        assert table[column][1:-1].tolist() == counts[1:-1]


def test_paths_never_fall_and_stop_at_zero(shop):
    serials = shop.serials(np.linspace(19_000, 21_000, 60))
    assert (np.diff(serials, axis=0) >= 0).all()
    assert serials.min() == 0


def test_the_table_and_the_distributions_agree(shop):
    may = shop.between("2024-05-01", "1 June 2024")
    row = next(row for row in shop if row["period"].month == 5)
    low, high = may.interval()
    assert row["median"] == may.median()
    # The table drops one end if the rest still hold the probability.
    assert (row["low"], row["high"]) in [(low, high), (low + 1, high), (low, high - 1)]
    assert may.cdf(row["high"]) - may.cdf(row["low"] - 1) >= 0.9


def test_intervals_of_small_counts_hold_enough_and_have_no_end_to_spare():
    table = fit(*simulate(0.03, 60, np.random.default_rng(0))[:2])
    for start, end, row in zip(table.edges, table.edges[1:], table, strict=False):
        count, low, high = table.between(start, end), row["low"], row["high"]
        held = count.cdf(high) - count.cdf(low - 1)
        assert 0.9 <= held < 0.901 + min(count.pmf([low, high]))


def test_a_forecast_expects_the_rushes_of_the_past():
    rushes = np.isin(HOUR // (24 * 10), [7, 16, 23])
    calm, uneven = (
        np.ptp(
            fit(*simulate(hourly, 60, np.random.default_rng(3))[:2])
            .between("2025-01", "2025-01")
            .interval()
        )
        for hourly in (4, 4 + 12 * rushes)
    )
    assert uneven > calm + 1500


def test_a_month_is_not_spanned_by_a_date_that_may_be_that_late():
    serials, dates = (
        [100, 3200, 6100, 9200],
        ["2024-01-01", "2024-02-01", "2024-03-01", "2024-04-02"],
    )
    assert fit(serials, dates)["basis"][2] == "spanned"
    assert fit(serials, dates, late=True)["basis"][2] == "partly extrapolated"


def test_forecasts_are_marked_and_widen(shop):
    assert shop["basis"][-4:].tolist() == [
        "partly extrapolated",
        "forecast",
        "forecast",
        "forecast",
    ]
    months = (("2025-01-01", "2025-01-29"), ("2025-04-01", "2025-04-29"), ("2026-01", "2026-01-29"))
    widths = [np.ptp(shop.between(*month).interval()) for month in months]
    assert widths == sorted(widths)


def test_growth_finds_a_doubling():
    serials, dates, counter = simulate(4 * 2 ** (HOUR / 24 / 182), 60, np.random.default_rng(1))
    table = fit(serials, dates)
    march, _, september = np.diff(
        counter(np.array(["2024-03", "2024-04", "2024-09", "2024-10"], "M8"))
    )
    growth = table.growth("March 2024", "2024-09-17")
    assert growth.median() == pytest.approx(september / march - 1, abs=0.1)
    assert table.trend.median() == pytest.approx(2 ** (30.44 / 182) - 1, abs=0.005)


def test_steady_growth_is_stated_by_the_month_and_carried_forward():
    serials, dates, _ = simulate(1.08 ** (HOUR / 730.5), 20, np.random.default_rng(1))
    table = fit(serials, dates, forecast=4)
    assert table.trend.median() == pytest.approx(0.08, abs=0.01)
    assert table.lately.median() == pytest.approx(730.5 * 1.08**10.3, rel=0.07)
    assert table["median"][-1] > 1.15 * table["median"][-5]
    assert table.summary().startswith("About 1,")


def test_growth_is_not_compounded_beyond_the_data():
    table = fit([100, 400, 900], ["2024-01-01", "2024-02-01", "2024-03-10"], every="year")
    assert table.trend_every == "month"
    assert fit([1, 90], ["2024-01-01 09:10", "2024-01-01 17:20"]).trend is None


def test_a_month_or_a_year_is_included_whole(shop):
    for named, days in [
        (("2024-04", "June 2024"), ("2024-04-01", "2024-07-01")),
        (("2024-04-10", "2024-04"), ("2024-04-10", "2024-05-01")),
        ((2024, "2024"), ("2024-01-01", "2025-01-01")),
    ]:
        assert shop.between(*named).interval() == shop.between(*days).interval()


def test_growth_from_nothing_is_refused():
    with pytest.raises(hc.InputError, match="nothing was issued in the month of 2024-02"):
        fit([7, 8], ["2024-01-10", "2024-03-10"]).growth("2024-02", "2024-03")


def test_a_closed_weekend_is_learnt():
    serials, dates, _ = simulate(10 * (HOUR // 24 % 7 < 5), 100, np.random.default_rng(2))
    table = fit(serials, dates)
    assert table.between("2024-06-08", "2024-06-10").median() < 48
    assert table.between("2024-06-10", "2024-06-12").median() == pytest.approx(480, rel=0.2)


@pytest.mark.parametrize("rows", [20, 100])
def test_daily_counts_hold_the_truth_where_a_shop_closes(rows):
    rng, hits = np.random.default_rng(2), []
    for closed in [(5, 6), (6,), (4, 5), (0,)] * 2:
        serials, dates, counter = simulate(3 * ~np.isin(HOUR // 24 % 7, closed), rows, rng)
        hits.extend(covered(fit(serials, dates.astype("M8[D]"), every="day"), counter))
    assert np.mean(hits) >= 0.85


@pytest.mark.parametrize(("weekend", "rows"), [(0.2, 30), (0.03, 100)])
def test_daily_counts_hold_the_truth_where_weekends_are_quiet(weekend, rows):
    rng, hits = np.random.default_rng(2), []
    for _ in range(6):
        hourly = 4 * np.where(HOUR // 24 % 7 < 5, 1, weekend)
        serials, dates, counter = simulate(hourly, rows, rng)
        hits.extend(covered(fit(serials, dates.astype("M8[D]"), every="day"), counter))
    assert np.mean(hits) >= 0.85


def test_the_last_serials_of_weekdays_leave_saturday_quiet():
    days = np.arange("2024-01-01", "2024-03-01", dtype="M8[D]")
    days = days[np.is_busday(days)]
    serials = np.cumsum(np.random.default_rng(0).poisson(50, days.size))
    saturday = fit(serials, days, last_serials=True).between("2024-02-03", "2024-02-04")
    assert saturday.interval().low == 0
    assert saturday.median() < 10


def test_a_customer_who_orders_on_weekdays_does_not_close_the_weekend():
    serials, dates, counter = simulate(3, 40, np.random.default_rng(2))
    weekdays = np.is_busday(days := dates.astype("M8[D]"))
    assert covered(fit(serials[weekdays], days[weekdays], every="day"), counter).mean() > 0.87


def test_one_jump_does_not_widen_the_other_months():
    serials, dates, _ = simulate(4, 40, np.random.default_rng(3))
    jumped = serials + 20_000 * (dates > np.datetime64("2024-10-15"))
    plain, wide = (
        np.ptp(fit(each, dates).between("2024-04", "2024-04").interval())
        for each in (serials, jumped)
    )
    assert wide < 1.5 * plain


def test_dates_stated_to_be_late_move_the_counter_ahead():
    serials, dates, _ = simulate(4, 10, np.random.default_rng(4))
    counter = fit(serials, dates, late=True).at(dates[5])
    assert counter.support()[0] >= serials[5]
    assert counter.median() > serials[5]


@pytest.mark.parametrize(
    ("hourly", "rows", "unit", "lag"),
    [
        (lambda rng: 0.05, 30, "s", 0),
        (lambda rng: 4 * noisy_days(rng), 12, "D", 0),
        (lambda rng: 10 ** (HOUR / HOUR.size) * noisy_days(rng), 30, "m", 0),
        (lambda rng: 4 * noisy_days(rng), 40, "D", 10),
        (lambda rng: 10 ** (HOUR / HOUR.size) * noisy_days(rng), 12, "D", 45),
    ],
    ids=["tiny", "a dozen receipts", "growing tenfold", "late", "a dozen deliveries"],
)
def test_intervals_hold_the_truth_about_nine_times_in_ten(hourly, rows, unit, lag):
    rng, hits = np.random.default_rng(5), []
    for _ in range(8):
        serials, dates, counter = simulate(hourly(rng), rows, rng)
        dates += rng.exponential(lag * 86400, rows).astype("m8[s]")
        seen = dates < np.datetime64("2025")
        hits.extend(covered(fit(serials[seen], dates[seen].astype(f"M8[{unit}]")), counter))
    assert 0.82 <= np.mean(hits) <= 0.98


def test_lags_are_smoothed_better_than_by_joining_the_promptest_rows():
    rng, errors = np.random.default_rng(7), []
    for _ in range(4):
        serials, dates, counter = simulate(4, 100, rng)
        table = fit(serials, dates + rng.exponential(5 * 86400, 100).astype("m8[s]"))
        seen, edges = table.sightings, table.edges[1:12].astype("datetime64[s]")
        times = seen.dates[seen.kept].astype(float)
        joined = np.diff(np.interp(edges.astype(float), times, seen.serials[seen.kept]))
        errors.append(np.abs([table["median"][1:11], joined] - np.diff(counter(edges))).sum(axis=1))
    ours, theirs = np.sum(errors, axis=0)
    assert ours < 0.8 * theirs


def test_many_rows_a_day_are_covered_too():
    rng = np.random.default_rng(6)
    serials, dates, counter = simulate(40 * noisy_days(rng), 5000, rng)
    assert covered(fit(serials, dates.astype("datetime64[D]"), every="week"), counter).mean() > 0.82


def test_hacker_news_from_thirty_rows(shared):
    with (shared / "data" / "hn_ids.csv").open(newline="") as file:
        ids, times, typed = np.transpose(list(csv.reader(file))[1:])
    ids, times = ids.astype(int), times.astype("datetime64[s]").astype(float)
    rng, errors = np.random.default_rng(0), []
    for _ in range(6):
        rows = rng.choice(ids.size, 30, replace=False)
        table = fit(ids[rows], typed[rows])
        truth = np.diff(np.interp(table.edges.astype("datetime64[s]").astype(float), times, ids))
        errors.extend(np.abs(table["median"] / truth - 1, where=truth > 0, out=0 * truth)[1:-1])
    assert np.mean(errors) < 0.02
