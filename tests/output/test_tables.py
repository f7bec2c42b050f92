import csv
import datetime
import json
import math
from pathlib import Path

import numpy as np
import openpyxl
import polars as pl
import pytest
from markdown_it import MarkdownIt

from headcount import InputError
from headcount._core.results import Columns

LABELS = ["=1+1", "@SUM(A1)", "-5", 'a,"b"\nc']
TABLE = Columns(
    {
        "=name": np.array(LABELS, dtype=object),
        "period": np.arange("2024-01", "2024-05", dtype="datetime64[M]").astype("datetime64[D]"),
        "median": np.ma.array([999_999_999_999_999_989, 2, 3, 4], mask=[0, 0, 0, 1]),
        "mean": [0.1, math.inf, 3.0, 4.0],
    }
)
MEDIANS = [999_999_999_999_999_989, 2, 3, None]


def test_formulas_stay_text_in_a_spreadsheet(tmp_path):
    for name, delimiter in (("t.csv", ","), ("t.TSV", "\t")):
        TABLE.write(tmp_path / name)
        with (tmp_path / name).open(newline="") as file:
            header, *rows = csv.reader(file, delimiter=delimiter)
        assert header == ["'=name", "period", "median", "mean"]
        assert [row[0] for row in rows] == ["'=1+1", "'@SUM(A1)", "-5", 'a,"b"\nc']
        assert rows[0][1:] == ["2024-01-01", "999999999999999989", "0.1"]


def test_parquet_and_frames_keep_every_value(tmp_path):
    TABLE.write(tmp_path / "it's.parquet")
    for frame in (pl.read_parquet(tmp_path / "it's.parquet"), TABLE.to_polars()):
        assert frame["=name"].to_list() == LABELS
        assert frame["median"].to_list() == MEDIANS
        assert frame["period"][1] == datetime.date(2024, 2, 1)
        assert frame["mean"][1] == math.inf
    assert pl.from_pandas(TABLE.to_pandas())["median"].to_list() == MEDIANS


def test_a_workbook_has_numbers_dates_and_plain_text(tmp_path):
    TABLE.write(tmp_path / "t.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    names, periods, medians, means = sheet.iter_cols(values_only=True)
    assert names == ("=name", *LABELS)
    assert {cell.data_type for cell in sheet["A"]} == {"s"}
    assert periods[2] == datetime.datetime(2024, 2, 1)
    assert medians[1:] == ("999999999999999989", 2, 3, None)
    assert means[1:] == (0.1, None, 3, 4)


def test_a_workbook_keeps_what_excel_or_its_writer_would_change(tmp_path):
    texts = ["<r><t>x</t></r>", "{=A1}", "http://example.com", "007"]
    days = np.array(["1887-05-01", "1900-02-01"] * 2, dtype="datetime64[D]")
    Columns({"text": texts, "day": days}).write(tmp_path / "t.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
    assert [cell.value for cell in sheet["A"][1:]] == texts
    assert not any(cell.hyperlink for cell in sheet["A"])
    assert [cell.value for cell in sheet["B"][1:3]] == ["1887-05-01", "1900-02-01"]
    with pytest.raises(InputError, match="more than Excel can hold"):
        Columns({"text": ["x" * 40_000]}).write(tmp_path / "t.xlsx")


def test_markdown_renders_as_the_text_that_went_in(tmp_path):
    texts = ["a|b", "*x* _y_ `z`", "<b>&amp;", "![a](b)", "C:\\|", "~~$1$~~", "snake_case"]
    Columns({"#": texts, "n": [10**18 - 11] * 7}).write(tmp_path / "t.md")
    tokens = MarkdownIt("js-default", {"html": True}).parse((tmp_path / "t.md").read_text())
    cells = [[(c.type, c.content) for c in each.children] for each in tokens if each.children]
    assert cells[::2] == [[("text", text)] for text in ["#", *texts]]
    assert cells[3] == [("text", "999999999999999989")]


def test_json_is_strict(tmp_path):
    TABLE.write(tmp_path / "t.json")
    rows = json.loads((tmp_path / "t.json").read_text())["rows"]
    assert rows[1] == {"=name": "@SUM(A1)", "period": "2024-02-01", "median": 2, "mean": None}


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    def fill_the_disk(draft, content):
        draft.write_text("half a")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    (tmp_path / "t.csv").write_text("old")
    with pytest.raises(InputError, match="No space left"):
        TABLE.write(tmp_path / "t.csv")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("t.csv", "old")]


def test_a_private_file_stays_private(tmp_path):
    (tmp_path / "t.csv").touch(mode=0o600)
    TABLE.write(tmp_path / "t.csv")
    assert (tmp_path / "t.csv").stat().st_mode & 0o777 == 0o600


def test_printing_is_short_and_cannot_steer_the_terminal():
    table = Columns({"year": range(2000, 2100), "name": ["\x1b[2J"] * 100, "seen": [1234] * 100})
    lines = repr(table).splitlines()
    assert lines[1].split() == ["2000", r"\x1b[2J", "1,234"]
    assert "first 40 of 100 rows" in lines[-1]
