"""Labels, counts, trends, words, pictures and the command."""

import json
import time
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import headcount as hc
from headcount._cli.progress import showing_progress
from headcount._core.parameters import parameters_of
from headcount._core.progress import progress
from headcount._groups.model.priors import PRIORS


@pytest.fixture
def csv(tmp_path):
    def write(text):
        path = tmp_path / "serials.csv"
        path.write_text(text)
        return path

    return write


def growing(months=24, seed=0):
    rng = np.random.default_rng(seed)
    month = np.repeat(np.arange(months), 3)
    sizes = (1000 * 8 ** (month / months)).astype(int)
    day = (np.datetime64("2020-01") + (month % 1200).astype("m8[M]")).astype("datetime64[D]")
    return pl.DataFrame({"month": month, "day": day, "serial": rng.integers(1, sizes + 1)})


def test_the_columns_are_the_labels_and_the_figures(csv):
    result = hc.estimate_groups(csv("Plant,Serial\nA,30\nA,60\nA,90\nB,7\n"), by="plant")
    assert list(result.columns) == ["Plant", "seen", "highest", "median", "mean", "low", "high"]


def test_a_guessed_column_is_named(csv):
    path = csv("plant,buyer,Order no\nA,Ann,30\nB,Bo,60\n")
    assert "The serials are in column 'Order no'." in hc.estimate_groups(path, by="plant").summary()


def test_spellings_of_one_label_are_one_group(csv):
    groups = hc.estimate_groups(csv("model,serial\nMk I,120\nMK  I,530\nMk II,7\n"), by="model")
    assert [(row["model"], row["seen"]) for row in groups] == [("Mk I", 2), ("Mk II", 1)]
    assert "In column 'model', 'MK I' was read as 'Mk I'." in groups.remarks


def test_written_months_are_in_the_order_of_time(csv):
    path = csv("month,serial\nApr 2025,30\nDec 2024,60\nFeb 2025,20\n")
    for data in path, pl.read_csv(path):
        assert hc.estimate_groups(data, by="month")["highest"].tolist() == [60, 20, 30]


def test_a_trend_of_lone_dates_names_no_groups(csv):
    with pytest.raises(hc.InputError, match="Name the groups with by="):
        hc.estimate_groups(csv("day,serial\n2025-01-05,30\n2025-01-09,60\n"), trend="day")


def test_prefixes_are_never_merged(csv):
    path = csv("shop,serial\n1,A-30\n1,a-60\n1,B-900\n2,A-40\n")
    rows = [
        (row["shop"], row["series"], row["seen"]) for row in hc.estimate_groups(path, by="shop")
    ]
    assert rows == [(1, "A", 2), (1, "B", 1), (2, "A", 1)]
    rows = [(row["group"], row["seen"]) for row in hc.estimate_groups(path)]
    assert rows == [("A", 3), ("B", 1)]


@pytest.mark.parametrize("by", [None, "group"])
def test_the_patterns_group_names_the_rows(csv, by):
    path = csv("id\narXiv:0704.0031\n0704.0900\n2010.01230\n")
    result = hc.estimate_groups(path, by=by, pattern=r"(?P<group>\d{4})\.(?P<serial>\d+)")
    assert [(row["group"], row["highest"]) for row in result] == [("0704", 900), ("2010", 1230)]


def test_a_files_labels_sort_as_numbers_only_if_none_is_changed_by_that(csv):
    assert hc.estimate_groups(csv("g,serial\n10,5\n2,6\n"), by="g")["g"].tolist() == [2, 10]
    assert hc.estimate_groups(csv("g,serial\n02,5\n2,6\n"), by="g")["g"].tolist() == ["02", "2"]


def test_a_label_cannot_hide_a_figure():
    result = hc.estimate_groups({"median": ["a", "b"], "serial": [5, 6]}, by="median")
    assert result["median (group)"].tolist() == ["a", "b"]
    assert result["highest"].tolist() == [5, 6]


def test_no_row_vanishes(csv, run):
    path = csv("g,serial\na,X30\na,X30\na,\nb,torn\nb,\n,X7\n,\nc,X9\n")
    with pytest.raises(hc.InputError, match=r"'torn' \(row 5 of"):
        hc.estimate_groups(path, by="g")
    answer = json.loads(run("serials", path, "--by", "g", "--skip-unreadable", "--json").stdout)
    assert (answer["repeats"], answer["blanks"], answer["skipped"]) == (1, 3, 1)
    seen = {row["g"]: row["seen"] for row in answer["rows"]}
    assert seen == {"a": 1, "b": 0, "c": 1, None: 1}
    assert answer["rows"][1]["note"] == "It has no readable serials."


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "shop"}, "no column 'shop'"),
        ({"by": "serial", "serial": "serial"}, "both as the groups and as the serials"),
        ({"by": "g", "serial": "empty"}, "no serials in column 'empty'"),
        ({"by": "g", "trend": "g"}, r"'a' \(in the trend column 'g'\)"),
        ({"by": "g", "trend": "empty"}, "'empty' is blank"),
        ({"by": "g", "prob": 90}, "prob is 90"),
        ({"by": "g", "step": 0}, "step is 0"),
        ({"by": "g", "first": 10**30}, "first is 1000"),
        ({"by": "g", "prior": "flat"}, "not a distribution"),
    ],
)
def test_bad_input_is_named(csv, options, message):
    with pytest.raises(hc.InputError, match=message):
        hc.estimate_groups(csv("g,serial,empty\na,30,\nb,60,\n"), **options)


def test_a_missing_group_is_named():
    with pytest.raises(hc.InputError, match=r"no group 'z'.*posterior\('a'\)"):
        hc.estimate_groups({"g": ["a"], "serial": [5]}, by="g").posterior("z")


def test_a_table_without_any_estimate_is_an_error():
    data = {"g": ["a", "b"], "serial": [500, 600]}
    with pytest.raises(hc.InputError, match=r"No group has an answer.*upper bound"):
        hc.estimate_groups(data, by="g", prior=hc.Uniform(upper=100), pool=True)


def test_a_rare_label_that_is_nearly_a_common_one_is_a_question(csv):
    rows = [f"Seamaster,{n}" for n in (120, 530, 911, 1400, 1733, 2050)] + ["Seamster,1620"]
    path = csv("\n".join(["model,serial", *rows]))
    with pytest.raises(hc.Question) as asked:
        hc.estimate_groups(path, by="model")
    same, different = (
        hc.estimate_groups(path, by="model", **c.options) for c in asked.value.choices
    )
    assert (same["seen"].tolist(), different["seen"].tolist()) == ([7], [6, 1])


def test_the_manual_and_the_methods_give_the_parameters_of_the_code():
    page = (Path(__file__).parents[2] / "docs/models/groups.md").read_text("utf-8")
    methods = hc.estimate_groups(growing(6), serial="serial", by="month").methods()
    for name, value, meaning, source in parameters_of(PRIORS):
        assert f"| `{name}` | {value:g} | {meaning} | {source} |" in page
        assert f"{name.replace('_', ' ')} {value:g}" in methods


@pytest.mark.parametrize("spelling", ["%Y-%m", "%b %Y", "%d/%m/%Y"])
def test_a_trend_does_not_depend_on_how_dates_are_written(spelling):
    frame = growing()
    expected = hc.estimate_groups(frame, serial="serial", by="month", trend="day")
    written = frame.with_columns(pl.col("day").dt.strftime(spelling))
    result = hc.estimate_groups(written, serial="serial", by="month", trend="day", day_first=True)
    assert list(result) == list(expected)


def test_a_trend_implies_pooling_and_beats_estimating_alone():
    frame, truth = growing(60), 1000 * 8 ** (np.arange(60) / 60)
    alone = hc.estimate_groups(frame, serial="serial", by="month")
    along = hc.estimate_groups(frame, serial="serial", trend="month")
    errors = [np.abs(np.log(each["median"] / truth)).mean() for each in (along, alone)]
    assert errors[0] < errors[1] / 2
    assert "sizes rise" in " ".join(along.summary().split())


def test_a_group_lies_midway_between_its_dates_and_needs_one():
    data = {"g": list("aabbc"), "year": [1, 3, 4, None, None], "serial": [5, 9, 7, 12, 4]}
    result = hc.estimate_groups(data, by="g", trend="year")
    assert result.trend.positions[:2].tolist() == [2, 4]
    assert result.notes == {2: "Its year is blank."}


@pytest.mark.parametrize(("count", "trend"), [(5, None), (400, None), (30, "day"), (400, "month")])
def test_the_picture_shows_the_rows(count, trend):
    result = hc.estimate_groups(growing(count), serial="serial", by="month", trend=trend)
    ax = result.plot()
    medians = ax.lines[0].get_xdata() if count == 5 else ax.lines[0].get_ydata()
    assert len(medians) == min(count, 300)
    assert set(medians) <= set(result["median"].tolist())
    assert f"{count} groups" in ax.get_title(loc="left")


def test_labels_stay_text(csv, run, tmp_path):
    path = csv("$\\bad{$,serial\n=1+1,30\n$\\frac{$,60\n<script>,90\n")
    files = {option: tmp_path / name for option, name in FILES.items()}
    done = run("serials", path, "--by", "$\\bad{$", *(x for item in files.items() for x in item))
    assert done.exit_code == 0
    assert "\n'=1+1," in files["--output"].read_text()
    assert "<script>" not in files["--report"].read_text()
    assert files["--plot"].read_bytes().startswith(b"\x89PNG")


FILES = {"--output": "out.csv", "--plot": "out.png", "--report": "out.html"}


def test_only_long_work_shows_progress(capsys):
    with showing_progress():
        progress.info("Reading quickly")
    assert capsys.readouterr().err == ""
    shown = ""
    with showing_progress(after=0.01):
        while not shown:
            progress.info("Reading slowly")
            time.sleep(0.01)
            out, shown = capsys.readouterr()
    assert (out, shown[:16]) == ("", "Reading slowly (")
