"""What DuckDB and the frame libraries would round, shift, pad or refuse."""

import json
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import headcount as hc
from headcount._tables.sources import base, open_source

LONG = [10**17 + 1, 10**17 + 2, 10**17 + 7]


def serials(data, **options):
    return hc.Serials.from_file(data, **options).values.tolist()


@pytest.mark.parametrize("kind", ["HUGEINT", "DECIMAL(38,0)", "DECIMAL(25,3)"])
def test_wide_numbers_stay_exact(kind):
    relation = duckdb.sql(f"SELECT unnest({LONG})::{kind} AS id")
    assert serials(relation) == LONG
    assert open_source(relation).fetch("id")["id"] == list(map(str, LONG))


def test_unusual_types_and_names_of_columns():
    numbers = [30, 60, 95]
    for table in [
        pl.DataFrame({"id": pl.Series(numbers, dtype=pl.Int128)}),
        pl.DataFrame({"id": [Decimal(f"{each}.000") for each in numbers]}),
        pa.table({"id": pa.array([Decimal(f"{each}.000") for each in numbers])}),
        pa.table({"id": np.array(numbers, dtype=np.float16)}),
        pd.DataFrame({"id": np.array(numbers, dtype=np.float16)}),
        pd.DataFrame({"id": [Decimal(f"{each}.000") for each in numbers]}),
        pd.DataFrame({("tank", "id"): numbers}),
        {"id": pa.array(numbers)},
    ]:
        assert serials(table) == numbers
        assert hc.estimate_groups(table)["highest"].tolist() == [95]
    assert hc.Serials(pl.Series(numbers, dtype=pl.Int128)).values.tolist() == numbers


def test_a_folder_supplies_a_column_but_replaces_none(tmp_path):
    (folder := tmp_path / "plant=all").mkdir()
    pq.write_table(pa.table({"plant": ["A"], "id": [30]}), folder / "own.parquet")
    pq.write_table(pa.table({"id": [30]}), folder / "none.parquet")
    assert open_source(folder / "own.parquet").sample["plant"] == ["A"]
    assert open_source(folder / "none.parquet").sample["plant"] == ["all"]


def test_parquet_files_must_agree_in_names_but_not_in_types(tmp_path):
    pq.write_table(pa.table({"id": [2**24 + 1]}), tmp_path / "a.parquet")
    pq.write_table(pa.table({"ID": pa.array([30], pa.float32())}), tmp_path / "b.parquet")
    assert serials(tmp_path / "*.parquet") == [30, 2**24 + 1]
    pq.write_table(pa.table({"id": [7], "town": ["A"]}), tmp_path / "c.parquet")
    with pytest.raises(hc.InputError, match="Choose files that agree"):
        open_source(tmp_path / "*.parquet")


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "-03:30"])
def test_parquet_times_keep_their_clock(tmp_path, zone):
    times = pd.to_datetime(["2024-05-01 08:00", "2024-05-01 23:00"]).tz_localize(zone)
    pd.DataFrame({"at": times}).to_parquet(path := tmp_path / "a.parquet")
    assert open_source(path).sample["at"] == times.tz_localize(None).tolist()


def test_times_do_not_follow_the_zone_of_the_session():
    connection = duckdb.connect()
    connection.execute("SET TimeZone = 'America/Lima'")
    relation = connection.sql("SELECT TIMESTAMPTZ '2024-05-01 01:00:00+00' AS seen")
    assert str(open_source(relation).sample["seen"][0]) == "2024-05-01 01:00:00"


@pytest.mark.parametrize("large_bytes", [0, base.LARGE_BYTES], ids=["DuckDB", "Python"])
def test_inner_objects_of_json_become_columns(tmp_path, monkeypatch, large_bytes):
    monkeypatch.setattr(base, "LARGE_BYTES", large_bytes)
    rows = [{"case": {"serial": each, "tags": ["a1"]}} for each in (30, 60)] + [{"case": None}]
    for content in (rows, {"count": 3, "data": rows}):
        (path := tmp_path / "a.json").write_text(json.dumps(content))
        assert open_source(path).columns == ["case.serial"]
        assert serials(path, column="serial") == [30, 60]
    path.write_text(json.dumps({"lost": [{"id": 7}], "seen": rows}))
    with pytest.raises(hc.Question, match="several arrays") as asked:
        serials(path)
    assert [serials(path, **each.options) for each in asked.value.choices] == [[7], [30, 60]]
