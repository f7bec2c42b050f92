"""One table, however it is held, gets one answer from each command."""

import csv
import datetime as dt
import json
import sys
from unittest.mock import Mock
from zoneinfo import ZoneInfo

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import headcount
from headcount._tables.sources import base, open_source

ROWS = 40
CITIES = ["Köln", "Ko\u0308ln", "KÖLN ", "Straße", "STRASSE", "São  Paulo", "NA", None]
ZONES = ["Asia/Tokyo", "America/New_York", "Asia/Kolkata"]
PATTERN = r"(?P<group>\w+)-(?P<serial>\d+)"
COMMANDS = {
    "long ids": ["serials", "--column", "long"],
    "prefixes": ["serials", "--column", "code", "--pattern", PATTERN],
    "groups": ["serials", "--column", "order", "--by", "city"],
    "rate": ["rate", "--column", "order", "--date", "seen", "--every", "day"],
    "recapture": ["recapture", "--id", "animal", "--occasion", "seen"],
    "removal": ["removal", "--column", "hits"],
    "repeats": ["repeats", "--column", "animal"],
    "repeated ids": ["repeats", "--column", "long"],
    "proportion": ["proportion", "--successes", "hits", "--trials", "tries", "--by", "city"],
}


def random_table(seed):
    """Return columns with accents, ids beyond a float, blanks, and times near local midnight."""
    rng = np.random.default_rng(seed)

    def picked(choices):
        return [choices[index] for index in rng.integers(len(choices), size=ROWS)]

    def with_blanks(cells):
        return [None if rng.random() < 0.1 else cell for cell in cells]

    start = dt.datetime(2024, 5, 1, 0, 1, tzinfo=ZoneInfo(ZONES[seed % len(ZONES)]))
    hours = sorted(picked([0, 7, 23, 24, 31, 47, 48, 55, 71]))
    return {
        "city": picked(CITIES),
        "long": with_blanks(picked((10**17 + rng.integers(1, 500, 30)).tolist())),
        "code": with_blanks(picked([f"{a}-{b}" for a in ("ÖL", "ÄL") for b in (30, 77, 701)])),
        "order": with_blanks(rng.integers(1, 40, ROWS).cumsum().tolist()),
        "seen": [start + dt.timedelta(hours=hour, minutes=at) for at, hour in enumerate(hours)],
        "animal": picked([f"{a}{b}" for a in ("É", "E\u0301", "Ø") for b in range(1, 9)]),
        "hits": sorted(picked(range(20)), reverse=True),
        "tries": picked(range(20, 2000)),
    }


def every_form(table, folder):
    """Yield the table in each form, by name."""
    # A workbook holds neither zones nor more than 15 digits, so people keep those as text.
    texts = table | {
        name: [cell and str(cell) for cell in table[name]] for name in ("seen", "long")
    }
    rows = [list(texts), *zip(*texts.values(), strict=True)]
    for name, padding in [("small.csv", 0), ("large.csv", base.LARGE_BYTES // ROWS)]:
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            padded = ([*row, "x" * padding] for row in rows[1:])
            csv.writer(file).writerows([[*rows[0], "padding"], *padded] if padding else rows)
        yield name, folder / name
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(folder / "book.xlsx")
    yield "workbook", folder / "book.xlsx"
    objects = (dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True))
    (folder / "lines.jsonl").write_text("\n".join(json.dumps(row, default=str) for row in objects))
    yield "JSON Lines", folder / "lines.jsonl"
    arrow = pa.table(table)
    pq.write_table(arrow, folder / "table.parquet")
    yield "Parquet", folder / "table.parquet"
    yield "dict", table
    yield "Arrow", arrow
    yield "Polars", pl.from_arrow(arrow)
    yield "pandas", arrow.to_pandas().assign(long=pd.array(table["long"], dtype="Int64"))


@pytest.fixture
def answer(run, monkeypatch, tmp_path):
    """Run a command with `data`, which may be a frame, in place of the file that it names."""
    run("--help")  # Loads every command, as the next line does the library.
    [getattr(headcount, name) for name in headcount.__all__]
    features = [each for name, each in sys.modules.items() if name.startswith("headcount._")]
    users = [module for module in features if "open_source" in vars(module)]

    def answer(command, data):
        opener = Mock(return_value=open_source(data))
        for module in users:
            monkeypatch.setattr(module, "open_source", opener)
        done = run(command[0], tmp_path / "small.csv", *command[1:], "--json")
        assert opener.called
        return json.loads(done.stdout) if done.exit_code == 0 else done.output

    return answer


@pytest.mark.parametrize("job", COMMANDS)
def test_every_form_gives_one_answer(job, answer, tmp_path):
    table = random_table(seed=list(COMMANDS).index(job))
    answers = {name: answer(COMMANDS[job], data) for name, data in every_form(table, tmp_path)}
    expected = answers["small.csv"]
    assert isinstance(expected, dict), expected
    for name, found in answers.items():
        assert found == expected, name


@pytest.mark.parametrize(
    ("command", "table", "column"),
    [
        ("serials", "town,chassis|A,412|B,877|C,935|Total,3", "chassis"),
        ("rate", "no,sold|412,2024-01-05|877,2024-02-20|935,2024-03-01|3,Total", "sold"),
        ("recapture", "id,mon,tue,wed|a,1,0,1|b,0,1,1|c,1,1,0|Total,2,2,2", "tue"),
        ("removal", "pass,trout|1,180|2,115|3,94|Total,389", "trout"),
        ("repeats", "species,count|oak,9|ash,1|elm,2|Total,12", "species"),
        ("proportion", "page,hits,tries|a,1,9|b,2,7|c,4,8|Total,7,24", "tries"),
    ],
)
def test_every_answer_names_its_columns_and_a_row_left_out(run, command, table, column):
    words = " ".join(run(command, "-", stdin=table.replace("|", "\n")).output.split())
    assert repr(column) in words
    assert "Row 5 of standard input was left out as a total." in words


@pytest.mark.parametrize(
    ("command", "header"),
    [(["serials"], "city,serial"), (["repeats"], "city,count"), (["removal"], "city,catch")],
)
def test_commands_join_the_same_spellings(run, command, header):
    rows = zip(["Köln", "Bonn", "KO\u0308LN", "bonn "], [90, 70, 4, 1], strict=True)
    table = header + "".join(f"\n{city},{number}" for city, number in rows)
    words = " ".join(run(*command, "-", "--by", "city", stdin=table).output.split())
    assert "'KÖLN' was read as 'Köln', and 1 other spelling likewise." in words


def test_a_full_stop_makes_no_new_group():
    table = {"works": ["North", "North.", "South"], "serial": [30, 60, 95]}
    assert headcount.estimate_groups(table, by="works")["highest"].tolist() == [60, 95]


def test_the_break_between_words_makes_no_new_group():
    models = ["Mk II", "Mk-II", "Mk. II", "MKII", "AB-C", "A-BC", "1-11", "11-1", "111", "1.11"]
    table = {"model": models, "serial": range(1, 11)}
    groups = headcount.estimate_groups(table, by="model", keep_labels=["model"])
    seen = dict(zip(groups["model"], groups["seen"], strict=True))
    assert seen == {"Mk II": 4} | dict.fromkeys(models[4:], 1)


def test_a_remark_after_a_separator_is_no_cell_in_a_lone_column(tmp_path):
    path = tmp_path / "register.csv"
    path.write_text("Serial\n412\n1311; mint\n935\n1877, boxed\n2203\n58\n")
    assert headcount.Serials.from_file(path).values.tolist() == [58, 412, 935, 1311, 1877, 2203]


def test_proportions_are_read_from_several_files(run, tmp_path):
    for name, row in [("a.csv", "home,3,17"), ("b.csv", "home,4,26")]:
        (tmp_path / name).write_text(f"page,hits,misses\n{row}\n")
    done = run("proportion", *tmp_path.iterdir(), "--by", "page")
    assert "7 successes in 50 trials" in done.output


def test_counts_whose_sum_would_overflow_are_refused():
    with pytest.raises(headcount.InputError, match=r"below 1e\+14"):
        headcount.proportion_groups({"successes": [9 * 10**18], "failures": [9 * 10**18]})
