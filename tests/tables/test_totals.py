"""Totals and notes are left out, and said to be. Rows that only resemble them are data."""

from contextlib import suppress

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pytest

from headcount import Question
from headcount._tables.sources import open_source

PAGES = "page,trials,successes\nhome,1200,70\nsearch,340,6\nsale,85,6\nblog,2100,70\n"
TANKS = "factory,serial\nNorth,412\nNorth,877\nNorth,935\n"
LIST = "serial\n412\n1877\n935\n2203\n"


@pytest.fixture
def opened(tmp_path):
    def opened(text, **reading):
        (path := tmp_path / "a.csv").write_text(text, encoding="utf-8")
        source = open_source(path, **reading)
        return source, source.fetch(*source.columns)

    return opened


@pytest.mark.parametrize(
    ("data", "extra"),
    [
        *((PAGES, f"{label},3725,152\n") for label in ("Sum", "Total ", "合計", "")),
        (PAGES, 'Total,"3,725",152\nAverage,931,38\n'),
        (PAGES, "Total,3725,152\n\nSource: our logs, May, 2024\n"),
        (PAGES, "* Robots were not counted\n"),
        (TANKS, "North Count,3\nGrand Count,3\n"),
        (LIST, "5427\n"),
        (TANKS, "\nNotes\nAll seen in May\n"),
        (TANKS, "\nQuelle: Archiv\nStand 12.03.2024\n"),
        (TANKS, "\n1) read from a photograph\n"),
        (TANKS, "注\uff1a档案\n"),
        (LIST, "Total: 4\n"),
        (TANKS, "Total,\n"),
        (LIST, "\nLast updated 2024 by Ann\n"),
        ("serial,price\n30,1.10\n60,2.25\n", "Total,3.35\n"),
        ("species\noak\nash\nelm\n", "\nSource: survey of 2024\n"),
        ("a,serial\n" + "".join(f"x,{7 * each}\n" for each in range(3000)), "Total,3000\n"),
    ],
    ids=lambda text: ascii(text[:24]),
)
def test_rows_under_the_data_are_left_out_and_named(opened, data, extra):
    clean, expected = opened(data)
    source, rows = opened(data + extra)
    assert (rows.columns, rows.blank, clean.left_out) == (expected.columns, 0, [])
    last = (data + extra).count("\n")
    assert f" {last} of " in source.remarks()[-1]


@pytest.mark.parametrize(
    "text",
    [
        "serial\n30\n60\n90\n",
        "serial\n100\n200\n300\n600\n",
        "serial\n5\n9\n2\n",
        "serial\n30\n600\nSerial No. 1204\n",
        "serial\nAB-30\nAB-600\nAB-1204 in its box\n",
        "shop,serial\nShop 1,AB-30\nShop 2,AB-60\nOld town shop,AB-95\n",
        TANKS + "Total,77\n",
        TANKS + "Total,3\nTotal,140\n",
        TANKS + "North East,7\n",
        "page,trials,successes\na,10,5\nb,10,5\nc,20,10\n",
        "word,times\nthe,50\nof,30\nall,2\nsome,1\n",
        "a,b\n1,0\n0,1\n1,1\n",
        ",serial\n0,30\n1,50\n2,7\n3,11\n",
        "species\nwren\nrobin\ngreat spotted woodpecker\n",
        "species,remark\nwren,young\nrobin,\ngreat spotted woodpecker,\nwren,\n",
        "species,count\nwren,5000\nrobin,300\njay,20\nowl,3\n",
        "brand,trials,successes\nTotal,100,31\nShell,50,7\nBP,50,3\n",
        "species,count\nwren,4\nrobin,9\ngreat spotted woodpecker,2\n",
    ],
    ids=lambda text: ascii(text[-24:]),
)
def test_rows_that_resemble_totals_or_notes_are_data(opened, text):
    source, rows = opened(text)
    assert (len(rows), source.left_out) == (text.count("\n") - 1, [])


def test_a_sum_in_the_middle_is_left_out(opened):
    assert opened(PAGES + "Total,3725,152\ngifts,40,2\n")[1].numbers == [2, 3, 4, 5, 7]


def test_subtotals_need_no_label(opened):
    text = "farm,trials,hits\nN,412,3\nN,877,9\n,1289,12\nS,555,2\nS,91,7\n,646,9\n"
    assert opened(text)[1].numbers == [2, 3, 5, 6]


@pytest.mark.parametrize("rows", [3, 1000])
def test_a_total_may_stand_above_its_rows(opened, rows):
    body = "".join(f"p{at},{3 + at * at}\n" for at in range(rows))
    source, found = opened(f"page,n\nTotal,{sum(3 + at * at for at in range(rows))}\n{body}")
    assert found.numbers == list(range(3, rows + 3))
    assert [row.number for row in source.left_out] == [2]


@pytest.mark.parametrize(
    "text",
    [
        PAGES + "Total,3700,150\n",
        PAGES + "Kopā,3725,152\n",
        "serial\n12\n30\n77\n5\n124\n",
        TANKS + "South,1200\nSkaits,4\n",
        TANKS + "South,1200\n,4\n",
        "brand,sold\nBP,9\nShell,412\nTotal,877\nTotal,935\nTotal,2233\n",
        "brand,trials,successes\nShell,50,7\nBP,50,3\nEsso,50,3\nAral,50,4\nTotal,200,31\n",
    ],
)
def test_a_row_that_may_be_a_total_is_asked_about(opened, text):
    with pytest.raises(Question, match=r"Row 6 .* may be a total") as asked:
        opened(text)
    assert [len(opened(text, **each.options)[1]) for each in asked.value.choices] == [4, 5]


def test_random_samples_lose_no_row():
    rng = np.random.default_rng(0)
    for _ in range(2000):
        serials = rng.integers(1, 10 ** rng.integers(1, 5), rng.integers(2, 8))
        with suppress(Question):
            assert len(open_source({"serial": serials.tolist()}).fetch("serial")) == len(serials)


@pytest.mark.parametrize("rows", [4, 1000])
def test_the_margin_of_a_frame_is_left_out(rows, tmp_path):
    frame = pd.DataFrame({"page": [f"p{at}" for at in range(rows)], "n": 3 + np.arange(rows) ** 2})
    frame.loc[rows] = "All", frame["n"].sum()
    frame.to_parquet(parquet := tmp_path / "a.parquet")
    frame.to_json(json := tmp_path / "a.json", orient="records")
    for data in frame, parquet, json, pl.from_pandas(frame).lazy(), duckdb.from_df(frame):
        assert len(open_source(data).fetch("n")) == rows
