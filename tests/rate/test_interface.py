import json
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import headcount as hc

RECEIPTS = Path(__file__).parents[2] / "examples" / "receipts_simulated.csv"
PAIR = {"order": [100, 700], "placed": ["2024-02-14", "2024-04-02"]}
SHOPS = {
    "shop": ["shop 10", "shop 10", "$x^$", "shop 2", "Shop  2"],
    "order": [100, 700, 5, 40, 90],
    "placed": ["2024-02-14", "2024-04-02", "2024-02-14", "2024-02-14", "2024-03-02"],
}


@pytest.fixture(scope="module")
def receipts():
    return hc.rate(RECEIPTS)


def test_frames_and_shuffled_rows_give_the_same_table(receipts):
    for frame in (pd.read_csv(RECEIPTS, parse_dates=["date"])[::-1], pl.read_csv(RECEIPTS)):
        assert list(hc.rate(frame, serial="order", date="date")) == list(receipts)


@pytest.mark.parametrize("unit", ["ms", "us", "ns"])
@pytest.mark.parametrize(("zone", "in_utc"), [(None, 10), ("America/New_York", 15)])
def test_timestamps_are_found_in_every_kind_of_table(unit, zone, in_utc, tmp_path):
    times = pd.to_datetime(["2024-01-05 10:20:01.123456789", "2024-02-29 10:30:02.0", None])
    frame = pd.DataFrame({"order": [1, 500, 900], "at": times.as_unit(unit).tz_localize(zone)})
    frame.to_parquet(path := tmp_path / "orders.parquet")
    for data in (frame, pl.from_pandas(frame), pa.table(frame), duckdb.from_df(frame), path):
        table = hc.rate(data)
        # A DuckDB relation has no zone of its own, and is read in UTC.
        hour = in_utc if isinstance(data, duckdb.DuckDBPyRelation) else 10
        dates = table.sightings.dates.astype(str).tolist()
        assert dates == [f"2024-01-05T{hour}:20:01", f"2024-02-29T{hour}:30:02"]
        assert table.left_out == 1


@pytest.mark.parametrize(
    ("every", "first", "rows"),
    [
        ("day", "2024-02-14", 49),
        ("week", "2024-02-12", 8),
        ("quarter", "2024-01-01", 2),
        ("year", "2024-01-01", 1),
    ],
)
def test_periods_are_named_by_their_first_day(every, first, rows):
    table = hc.rate(PAIR, every=every)
    assert (str(table["period"][0]), len(table)) == (first, rows)


def test_a_step_divides_the_counts_but_not_the_serials():
    table = hc.rate(PAIR, step=50)
    assert table.issued == 12
    assert (table.at("2024-03-10").values % 50 == 0).all()


def test_serials_beyond_64_bits_are_counted_exactly():
    assert hc.rate({**PAIR, "order": [10**25 + 100, 10**25 + 700]}).issued == 600


def test_groups_are_fitted_apart_and_a_lone_row_is_reported():
    shops = hc.rate(SHOPS, by="shop")
    assert shops["shop"].tolist() == ["Shop 2"] * 2 + ["shop 10"] * 3
    assert list(shops.groups["shop 10"]) == list(hc.rate(PAIR))
    assert "needs two serials" in shops.refused["$x^$"]
    assert "$x^$" in shops.summary()
    assert "shop 10: About 3" in " ".join(shops.summary().split())


def test_a_pattern_separates_a_counter_that_restarts_each_year():
    invoices = {
        "invoice": ["2023/10", "2023/500", "2024/20", "2024/800"],
        "date": ["2023-01-15", "2023-12-01", "2024-01-20", "2024-11-01"],
    }
    years = hc.rate(invoices, pattern=r"(?P<group>\d+)/(?P<serial>\d+)", every="year")
    assert {label: each.issued for label, each in years.groups.items()} == {
        "2023": 490,
        "2024": 780,
    }


def test_a_mistyped_row_changes_nothing_but_the_notes(receipts, run):
    result = run(
        "rate", "-", "--json", stdin=RECEIPTS.read_text() + "#150000,2025-05-02\n,2025-01-01\n"
    )
    answer = json.loads(result.stdout)
    assert [row["median"] for row in answer["rows"]] == receipts["median"].tolist()
    assert (answer["mistyped"], answer["left_out"]) == ([150000], 1)
    assert "150000 on 2025-05-02" in answer["notes"]["Noticed"][0]


def test_the_command_says_that_dates_are_late(run):
    assert "upper bound" in " ".join(run("rate", RECEIPTS, "--late").stdout.split())


def test_the_picture_has_the_counts_above_the_counter_and_names_every_mark():
    receipts = hc.rate(RECEIPTS, forecast=2)
    counts, counter = receipts.plot().child_axes
    assert counts.get_position().y0 > counter.get_position().y1
    named = {text.get_text() for text in counts.get_legend().get_texts()}
    assert named >= {"forecast", "90% interval", "median", "seen"}
    assert named == {each.get_label() for each in (*counts.patches, *counts.lines, *counter.lines)}
    seen = next(line for line in counter.lines if line.get_label() == "seen")
    assert seen.get_ydata().tolist() == receipts.sightings.serials.tolist()
    assert "month" in counts.get_ylabel()


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (PAIR, {"every": "fortnight"}, "every is 'fortnight'"),
        (PAIR, {"forecast": -1}, "forecast is -1"),
        (PAIR, {"forecast": 10**30}, "the limit is 20,000"),
        (PAIR, {"prob": 0.9999}, "too far out"),
        (PAIR, {"step": 10**30}, "more than the serials differ"),
        ({"order": [1, 2]}, {}, "only the column 'order'"),
        ({**PAIR, "order": [700, 100]}, {}, "do not rise"),
        ({**PAIR, "order": [700, 100]}, {"restarts": False}, "needs two serials"),
        ({**PAIR, "placed": ["2024-02-14"] * 2}, {}, "needs two serials with different dates"),
        ({**PAIR, "placed": ["2024-02-14", "soon"]}, {}, r"'soon' \(row 2"),
        ({**PAIR, "paid": PAIR["placed"]}, {}, "Which column .* holds the dates"),
    ],
)
def test_bad_input_is_refused_by_name(data, options, cause):
    with pytest.raises(hc.InputError, match=cause):
        hc.rate(data, **options)


def test_a_span_that_runs_backwards_is_refused(receipts):
    with pytest.raises(hc.InputError, match="Swap them"):
        receipts.between("2025-06-01", "2025-05-01")


def test_quarters_are_printed_by_name_and_saved_as_dates(run):
    printed = run("rate", RECEIPTS, "--every", "quarter").stdout
    rows = json.loads(run("rate", RECEIPTS, "--every", "quarter", "--json").stdout)["rows"]
    assert (rows[2]["period"], rows[0]["growth"]) == ("2025-07-01", None)
    line = next(line for line in printed.splitlines() if line.startswith("2025 Q3"))
    assert line.endswith(
        "{growth:+.0%} ({growth_low:+.0%} to {growth_high:+.0%})".format(**rows[2])
    )
    assert rows[2]["growth"] == pytest.approx(rows[2]["median"] / rows[1]["median"] - 1, abs=0.01)


def test_a_quarter_can_be_named_in_a_question(receipts):
    paths = receipts.paths()
    second, third = paths[:, 3:6].sum(axis=1), paths[:, 6:9].sum(axis=1)
    assert receipts.between("2025 Q2", "2025 Q2").mean() == pytest.approx(second.mean())
    assert receipts.growth("2025 Q2", "Q3 2025").mean() == pytest.approx(
        np.mean(third / second) - 1
    )


def test_several_files_are_one_table(receipts, run, tmp_path):
    header, *rows = RECEIPTS.read_text().splitlines()
    files = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for index, file in enumerate(files):
        file.write_text("\n".join([header, *rows[index::2]]))
    assert json.loads(run("rate", *files, "--json").stdout)["issued"] == receipts.issued
