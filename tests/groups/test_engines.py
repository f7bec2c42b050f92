"""The same table from every engine, and summaries that match a plain loop."""

import math
import re
import subprocess
import sys
from collections import defaultdict

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow.csv
import pyarrow.parquet
import pytest

import headcount as hc
from headcount._groups.reader.grouped import GroupedTable
from headcount._serials.reader.formats import SerialFormat
from headcount._tables.sources import base, open_source

ENGINES = {
    "pandas": lambda table: table.to_pandas(types_mapper=pd.ArrowDtype),
    "polars": pl.from_arrow,
    "lazy polars": lambda table: pl.from_arrow(table).lazy(),
    "duckdb": lambda table: duckdb.connect().from_arrow(table),
}


@pytest.mark.parametrize("engine", ENGINES)
def test_engines_agree(untidy, job, engine):
    expected = list(hc.estimate_groups(untidy, **job))
    assert list(hc.estimate_groups(ENGINES[engine](untidy), **job)) == expected


@pytest.mark.parametrize("large", [False, True])
def test_files_and_globs_agree_with_frames(untidy, job, large, tmp_path, monkeypatch):
    monkeypatch.setattr(base, "LARGE_BYTES", 0 if large else 2**20)
    for part, rows in enumerate([untidy[:100], untidy[100:]]):
        pyarrow.parquet.write_table(rows, tmp_path / f"{part}.parquet")
        pyarrow.csv.write_csv(rows, tmp_path / f"{part}.csv")
    expected = list(hc.estimate_groups(untidy, **job))
    assert list(hc.estimate_groups(tmp_path / "*.parquet", **job)) == expected
    as_text = [row | {"month": str(row["month"])} if row.get("month") else row for row in expected]
    assert list(hc.estimate_groups(tmp_path / "*.csv", **job)) == as_text


def test_summaries_match_a_plain_loop(untidy):
    expected = defaultdict(list)
    for row in untidy.to_pylist():
        if row["number"] is not None:
            expected[row["shop"], row["month"]].append(row["number"])
    table = GroupedTable(
        open_source(untidy.drop_null()),
        "number",
        SerialFormat(),
        ["shop", "month"],
        along=None,
        step=1,
        skip_unreadable=False,
    )
    labels = list(zip(*(cells.tolist() for cells in table.labels.values()), strict=True))
    assert labels == sorted(label for label in expected if None not in label)
    for index, label in enumerate(labels):
        distinct = sorted(set(expected[label]))
        gaps = np.diff(distinct)
        seen, lowest, highest, widest, log_gaps = (each[index] for each in table.spacings)
        assert (seen, lowest, highest) == (len(distinct), distinct[0], distinct[-1])
        assert (table.listed[index], widest) == (len(expected[label]), max(gaps))
        assert log_gaps == pytest.approx(sum(map(math.log, gaps)))
        assert table.spacings.divisor[index] % math.gcd(*gaps) == 0
    fetched = table.serials(np.array([7, 0]))
    assert list(map(list, fetched)) == [sorted(expected[labels[index]]) for index in (7, 0)]


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (pd.Categorical(["b", "a", None], categories=["b", "a", "unused"]), ["a", "b", None]),
        (pd.PeriodIndex(["2024-02", "2024-01", None], freq="M"), ["2024-01", "2024-02", None]),
        ([2024, 2023, None], [2023, 2024, None]),
        ([2.5, 0.5, np.nan], [0.5, 2.5, None]),
        (pd.array([True, False, None]), [False, True, None]),
        (pd.Series(["b", "a", None], dtype=object), ["a", "b", None]),
        (pd.Series(["b", 1, None], dtype=object), ["1", "b", None]),
        (
            pd.to_datetime(["2024-02-01", "2024-01-01", None]).tz_localize("Asia/Tokyo"),
            [pd.Timestamp("2024-01-01"), pd.Timestamp("2024-02-01"), None],
        ),
    ],
)
def test_labels_of_every_kind(labels, expected):
    frame = pd.DataFrame({"key": labels, "serial": [20, 10, 30]})
    result = hc.estimate_groups(frame, by="key", shared_counter=False)
    assert result["key"].tolist() == expected
    assert [result.posterior(label).support()[0] for label in expected] == [10, 20, 30]


@pytest.mark.parametrize("scale", [1, 10**14])
def test_a_frame_of_integers_agrees_with_the_engine(untidy, scale, monkeypatch):
    frame = pl.from_arrow(untidy.drop_null()).select(
        "shop", month=pl.col("month").dt.month() - 2, number=pl.col("number") % 9000 * scale
    )
    job = {"serial": "number", "by": ["shop", "month"], "trend": "month"}
    expected = list(hc.estimate_groups(frame, **job))
    monkeypatch.setattr("headcount._groups.reader.engine.MAX_FETCHED_ROWS", 1)
    assert list(hc.estimate_groups(frame, **job)) == expected


def test_a_small_file_starts_no_engine(tmp_path):
    (path := tmp_path / "serials.csv").write_text("plant,serial\nA,30\nA,60\nA,90\nB,7\n")
    program = (
        "import sys, headcount; headcount.estimate_groups(sys.argv[1], by='plant').summary()\n"
        "print({'duckdb', 'narwhals', 'scipy'} & sys.modules.keys())"
    )
    done = subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True)
    assert done.stdout.strip() == "set()", done.stderr


@pytest.mark.parametrize("skip", [False, True])
@pytest.mark.parametrize("odd", ["A9xx", "Edited 24", "60", "torn", "A" + "9" * 20])
def test_python_and_the_engine_agree_on_untidy_cells(odd, skip):
    data = {
        "shop": ["North", "north ", "North", "North", "South", "South", None, "South"],
        "serial": ["A30", "a-90 (boxed)", odd, "A1xx", "A45", "A700", "A8", None],
    }

    def outcome(table):
        try:
            result = hc.estimate_groups(table, by="shop", skip_unreadable=skip)
        except hc.InputError as error:
            return re.sub(r"row \d", "", str(error))
        return list(result), result.remarks, result.evidence.groups.row_counts

    assert outcome(data) == outcome(pl.DataFrame(data))


def test_nan_and_null_are_one_blank_label():
    frame = pl.DataFrame({"key": [0.5, None, math.nan], "serial": [1, 2, 3]})
    assert hc.estimate_groups(frame, by="key")["seen"].tolist() == [1, 2]


def test_rows_that_change_between_readings_are_refused(untidy, tmp_path):
    path = tmp_path / "rows.parquet"
    pyarrow.parquet.write_table(untidy, path)
    options = {"along": None, "step": 1, "skip_unreadable": False}
    table = GroupedTable(open_source(path), "number", SerialFormat(), ["shop"], **options)
    pyarrow.parquet.write_table(untidy[:50], path)
    with pytest.raises(hc.InputError, match="changed between two readings"):
        table.serials(np.array([0]))


def test_files_and_polars_need_neither_pandas_nor_pyarrow(tmp_path):
    path = tmp_path / "serials.csv"
    path.write_text("plant,serial\nA,30\nA,60\nA,90\n,7\n")
    program = (
        "import sys; sys.modules.update(pandas=None, pyarrow=None); import headcount, polars\n"
        "for data in sys.argv[1], polars.read_csv(sys.argv[1]):\n"
        "    print(headcount.estimate_groups(data, by='plant')['median'][0])"
    )
    done = subprocess.run([sys.executable, "-c", program, path], capture_output=True, text=True)
    assert done.stdout.split() == ["113", "113"], done.stderr
