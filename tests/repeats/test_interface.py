"""Every way to give repeats, and what the command says of them."""

import json
from collections import Counter

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import headcount as hc

ITEMS = ["wren"] * 4 + ["robin"] * 2 + ["owl"] * 2 + ["jay", "rook", "none"]
FREQUENCIES = {1: 3, 2: 2, 4: 1}
COUNTS = "wren,3\nrobin,2\nowl,2\njay,1\nrook,1\nnone,1\nkite,0\nwren,1\n"


@pytest.fixture
def table(tmp_path):
    def write(text):
        (path := tmp_path / "sample.csv").write_text(text)
        return str(path)

    return write


@pytest.mark.parametrize(
    "repeats",
    [
        lambda: hc.Repeats([4, 2, 2, 1, 1, 1, 0]),
        lambda: hc.Repeats(np.array([4.0, 2, 2, 1, 1, 1])),
        lambda: hc.Repeats(Counter(ITEMS)),
        lambda: hc.Repeats(pd.Series(ITEMS).value_counts()),
        lambda: hc.Repeats.from_frequencies({0: 9, 3: 0, **FREQUENCIES}),
        lambda: hc.Repeats.from_items(iter([*ITEMS, None, float("nan")])),
        lambda: hc.Repeats.from_items(pl.Series([*ITEMS, None])),
    ],
)
def test_values_give_their_frequencies(repeats):
    assert repeats().frequencies == FREQUENCIES


@pytest.mark.parametrize(
    "engine",
    [
        dict,
        pd.DataFrame,
        lambda columns: pd.DataFrame(columns, dtype="category"),
        pl.DataFrame,
        pl.LazyFrame,
        pa.table,
        lambda columns: duckdb.from_arrow(pa.table(columns)),
    ],
)
def test_every_engine_counts_alike(engine):
    birds = {"bird": [*ITEMS[1:], " wren ", None, "NA"], "site": ["North", "north"] * 6 + ["South"]}
    assert hc.Repeats.from_file(engine(birds), column="bird").frequencies == FREQUENCIES
    groups = hc.repeats_groups(engine(birds), "site")
    assert [(row["site"], row["draws"], row["seen"]) for row in groups] == [
        ("North", 11, 6),
        ("South", 0, 0),
    ]


@pytest.mark.parametrize("engine", [dict, pd.DataFrame, pl.DataFrame, pa.table])
def test_accents_written_apart_from_their_letters_make_no_new_kind(engine):
    words = ["plain"] * 300 + ["caf\u00e9", "cafe\u0301 ", "Vi\u1ec7t", "Vie\u0323\u0302t"]
    assert hc.Repeats.from_file(engine({"word": words})).frequencies == {2: 2, 300: 1}
    assert hc.Repeats.from_items(words[-2:]).frequencies == {2: 1}
    counts = {"word": words[-4:], "count": [1, 2, 3, 4]}
    assert hc.Repeats.from_file(engine(counts)).frequencies == {3: 1, 7: 1}


def test_numbers_and_nan_in_a_frame():
    frame = pl.DataFrame({"user_id": [1.0, 1.0, 2.0, float("nan"), None]})
    assert hc.Repeats.from_file(frame).frequencies == {1: 1, 2: 1}


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("bird\n" + "\n".join(ITEMS), {}),
        ("\n".join(ITEMS), {}),
        ("row,bird\n" + "".join(f"{at},{each}\n" for at, each in enumerate(ITEMS)), {}),
        ("day,species\n" + "".join(f"Monday,{each}\n" for each in ITEMS), {}),
        ("bird\nWren\n" + "\n".join(ITEMS[1:]), {"ignore_case": True}),
        ("n,bird\n" + "".join(f"{at},{each}\n" for at, each in enumerate(ITEMS)), {}),
        ("bird,count\n" + COUNTS, {}),
        ("bird,count\n" + COUNTS, {"column": "bird"}),
        ("bird,count\n" + COUNTS + "Total,11\n", {}),
        ("bird,plot\n" + COUNTS, {"count": "plot"}),
        ("bird,plot\n" + COUNTS, {"layout": "counts"}),
        ("user_id,n\n1,4\n2,2\n3,2\n4,1\n5,1\n6,1\n", {}),
        ("abundance\n4\n2\n2\n1\n1\n1\n", {}),
        ("4\n2\n2\n1\n1\n1\n", {"layout": "counts"}),
        ("1\n1\n1\n1\n2\n2\n3\n3\n4\n5\n6\n", {"layout": "items"}),
        ("times_seen,kinds\n1,3\n2,2\n4,1\n", {}),
        ("species,times seen\n3,1\n2,2\n1,4\n", {}),
        ("occurrences,items\n1,3\n2,2\n4,1\n", {}),
        ("times,species,percent\n1,3,50\n2,2,33\n4,1,17\n", {}),
        ("count,n_users,share\n1,3,0.5\n2,2,0.33\n4,1,0.17\n", {}),
        ("plot,species\n" + "".join(f"{1 + at % 2},{n}\n" for at, n in enumerate(ITEMS)), {}),
        ("count,frequency\n1,3\n2,2\n4,1\n", {}),
        ("1,3\n2,2\n4,1\n", {"layout": "frequencies"}),
        ("\n".join(f"bug {len(set(ITEMS[: at + 1]))}" for at in range(len(ITEMS))), {}),
    ],
)
def test_each_layout_of_a_file(table, text, options):
    assert hc.Repeats.from_file(table(text), **options).frequencies == FREQUENCIES


@pytest.mark.parametrize(
    "line", ["{n:7} {kind}", "{n:7} {at}00", "{n:7} in {kind}(a, b)", "{kind} {n}", "{kind}: {n}"]
)
def test_lines_that_were_counted(table, line):
    counts = enumerate(Counter(ITEMS).items(), 1)
    path = table("".join(line.format(at=at, kind=kind, n=n) + "\n" for at, (kind, n) in counts))
    assert hc.Repeats.from_file(path, layout="counts").frequencies == FREQUENCIES


@pytest.mark.parametrize("copies", [1, 30_000])
def test_small_and_large_files_count_alike(table, copies):
    rows = "".join(f"a,{each}\n" for each in [*ITEMS[1:], " Wren ", "", "NA"])
    path = table("site,kind\n" + rows * copies)
    repeats = hc.Repeats.from_file(path, ignore_case=True, divide_by=copies)
    assert repeats.frequencies == FREQUENCIES
    assert f"Left out: {2 * copies:,} items of no kind." in repeats.account().seen


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("4\n2\n2\n1\n1\n1\n", "several ways"),
        ("bird,plot\nwren,4\nowl,1\njay,1\n", "several ways"),
        ("size,count\n1,3\n2,2\n4,1\n", "several ways"),
        ("1,3\n2,2\n4,1\n", "several ways"),
        ("     40 wren\n     20 owl\n     10 jay\n", "A kind and its count"),
        ("wren 4\nowl 2\njay 1\n", "A kind and its count"),
        ("4 f(a, b)\n2 g(a, b)\n1 h(a, b)\n", "A kind and its count"),
        ("".join(f"10:{at:02} saw {each}\n" for at, each in enumerate(ITEMS)), "a log"),
        ("bird,site\nwren,a\nwren,b\n", "Which column"),
        ("bird,count\nwren,4\nowl,1.5\njay,1\n", "'1.5' in row 3"),
        ("bird,count\nwren,0\n", "no items"),
    ],
)
def test_doubtful_files_are_refused(table, text, message):
    with pytest.raises(hc.InputError, match=message):
        hc.Repeats.from_file(table(text))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hc.Repeats([]), "0 items"),
        (lambda: hc.Repeats([1, -2]), "too small"),
        (lambda: hc.Repeats([1.5]), "fraction"),
        (lambda: hc.Repeats(["wren"]), "not a finite number"),
        (lambda: hc.Repeats("birds.csv"), "from_file"),
        (lambda: hc.Repeats([[1, 2]]), "flat list"),
        (lambda: hc.Repeats.from_frequencies([60, 20]), "mapping"),
        (lambda: hc.Repeats([2], fraction=5), "1% is 0.01"),
        (lambda: hc.Repeats([2], fraction=0), "no share"),
        (lambda: hc.Repeats([2]).extrapolate(0.5), "times=0.5"),
    ],
)
def test_bad_arguments_are_refused(call, message):
    with pytest.raises(hc.InputError, match=message):
        call()


@pytest.mark.parametrize("empty", "amz")
@pytest.mark.parametrize("column", [{"count": [3, 1, 2, 0]}, {"species": ["x", "y", "x", None]}])
def test_a_group_in_which_nothing_was_seen_keeps_its_row(empty, column):
    table = hc.repeats_groups({"plot": [*"fff", empty], **column}, "plot")
    assert {row["plot"]: row["seen"] > 0 for row in table} == {"f": True, empty: False}
    assert table.refused == {empty: "Nothing was seen."}


def test_each_row_of_groups_is_that_group_alone():
    samples = {"a": [9, 5, 2, 2, 1, 1], "b": [1, 1, 1, 1]}
    rows = {"plot": [*"aaaaaa", *"bbbb"], "count": [*samples["a"], *samples["b"]]}
    first, second = hc.repeats_groups(rows, "plot", times=3)
    alone = hc.Repeats(samples["a"])
    assert (first["low"], first["high"]) == tuple(hc.estimate(alone).interval())
    assert hc.repeats_groups(rows, "plot", fraction=0.5).times == 2
    assert (
        hc.repeats_groups(rows, "plot").summary().startswith(f"About {first['median']} (a) kinds")
    )
    assert first["later"] == alone.extrapolate(3).median()
    assert (second["low"], second["median"]) == (hc.Repeats(samples["b"]).bound().low, None)


@pytest.mark.parametrize(
    ("counts", "headline", "remark"),
    [
        ([1] * 60 + [2] * 10 + [9], "kinds at 10 times the sample", "too rare to show"),
        ([1] * 60 + [2] * 90 + [3] * 80 + [4] * 40, "kinds in all", "Chao1 290"),
        ([1] * 12, "There are at least 33 kinds", "could be far larger"),
        ([1] * 12, "There are at least 33 kinds", "12 items of 12 kinds"),
        ([50], "About 1 kind", "1 kind: 0 seen once"),
        ([1] * 60 + [2] * 90 + [3] * 80 + [5] * 90, "No model fits", "Chao1 340"),
        ([95, 100, 105, 98, 102, 100], "About 6 kinds in all", "none remain"),
    ],
)
def test_the_answer_leads_with_what_is_determined(counts, headline, remark):
    first, rest = hc.Repeats(counts).summary().split("\n", 1)
    assert headline in first
    assert remark in " ".join(rest.split())


def test_the_command_gives_what_python_does(run, table):
    path, repeats = table("bird\n" + "\n".join(ITEMS)), hc.Repeats.from_items(ITEMS, fraction=0.1)
    facts = json.loads(run("repeats", path, "--fraction", "10%", "--times", "3", "--json").stdout)
    assert facts["median"] == hc.estimate(repeats).median() == facts["missed"]["median"] + 6
    assert facts["extrapolation"]["median"] == repeats.extrapolate(3).median()
    assert facts["novelty"]["mean"] == repeats.novelty.mean()
    assert facts["classical"]["chao1"] == 6 + 9 / 4


def test_an_extrapolation_cannot_contradict_an_upper_bound(run):
    assert "Leave them out, or --times" in run("repeats", 3, 1, "--times", 9, "--upper", 2).stderr


def test_pictures_show_the_sample():
    from matplotlib.figure import Figure

    repeats = hc.Repeats.from_items(ITEMS)
    curve = repeats.plot(Figure().add_subplot()).lines[0]
    assert curve.get_xydata()[[0, -1]].tolist() == [[0, 0], [11, 6]]
    bars = hc.estimate(repeats).plot(Figure().add_subplot(), kind="counts").patches
    assert [bar.get_height() for bar in bars] == [3, 2, 0, 1, 0]


def answers(function, *arguments, taken=(), **options):
    """Yield every result that some choices lead to."""
    try:
        yield options, function(*arguments, **options)
        return
    except hc.Question as question:
        choices = [choice.options for choice in question.choices]
    for chosen in choices:
        assert chosen not in taken
        yield from answers(function, *arguments, taken=(*taken, chosen), **{**options, **chosen})


SITES = "marsh,wood\nwren,3,1\nrobin,2,\nowl,1,1\njay,0,1\nrook,1,0\nkite,1,0\n"
TURNED = "wren,robin,owl,jay,rook,kite\nmarsh,3,2,1,0,1,1\nwood,1,0,1,1,0,0\n"
WITH_SUMS = (
    "all,marsh,wood\nwren,4,3,1\nrobin,2,2,0\nowl,2,1,1\njay,1,0,1\nrook,1,1,0\nkite,1,1,0\n"
)
R_TABLE = '"marsh" "wood"\n"wren" 3 1\n"robin" 2 0\n"owl" 1 1\n"jay" 0 1\n"rook" 1 0\n"kite" 1 0\n'


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("species," + SITES, {}),
        ("species," + WITH_SUMS, {}),
        ("site," + TURNED, {}),
        ("marsh,wood,taxon\n3,1,wren\n2,0,robin\n1,1,owl\n0,1,\n1,0,\n1,0,kite\n", {}),
        ("bird," + SITES, {"kinds_in": "rows"}),
        ("," + TURNED, {"kinds_in": "columns"}),
        (R_TABLE, {"kinds_in": "rows"}),
    ],
)
def test_a_matrix_gives_each_site_and_all_together(table, text, options):
    rows = hc.repeats_groups(table(text), layout="matrix", **options)
    found = [list(row.values())[:3] for row in rows]
    assert found == [["marsh", 8, 5], ["wood", 3, 3], ["all together", 11, 6]]
    assert rows.posterior("marsh").median() == hc.estimate(hc.Repeats([3, 2, 1, 1, 1])).median()
    assert rows.to_dict()["headline"]["median"] == rows["median"][-1]
    whole = hc.Repeats.from_file(table(text), layout="matrix", **options)
    assert whole.frequencies == FREQUENCIES
    with pytest.raises(hc.Question):
        hc.Repeats.from_file(table(text))


@pytest.mark.parametrize(
    ("head", "first", "second"),
    [("pond", "3", "7"), ("site,year", "a,2021", "b,2021"), ("pond,height", "12,340", "15,95")],
)
def test_numbers_that_describe_the_rows_are_not_taken_for_counts(table, head, first, second):
    path = table(f"{head}," + TURNED.replace("marsh", first).replace("wood", second))
    options, repeats = next(
        answers(hc.Repeats.from_file, path, layout="matrix", kinds_in="columns")
    )
    assert options.keys() & {"column", "matrix_columns"}
    assert repeats.frequencies == FREQUENCIES


@pytest.mark.parametrize("layout", ["matrix", "incidence"])
def test_a_list_is_not_taken_for_a_matrix_of_one_kind(table, layout):
    path = table("site,species,count\n" + "".join(f"a,{row}\n" for row in COUNTS.split()))
    [(_, repeats)] = answers(hc.Repeats.from_file, path, layout=layout)
    assert repeats.frequencies == FREQUENCIES


def test_sites_add_up_by_a_label_and_other_numbers_can_be_left_out():
    plots = {
        "plot": [1, 2, 3],
        "soil": [*"aab"],
        "height": [70, 90, 80],
        "oak": [2, 1, 0],
        "ash": [0, 1, 5],
    }
    rows = hc.repeats_groups(plots, "soil", layout="matrix", matrix_columns=["oak", "ash"])
    assert [(row["draws"], row["seen"]) for row in rows] == [(4, 2), (5, 1), (9, 2)]


@pytest.mark.parametrize(("yes", "no"), [("1", "0"), ("x", ""), ("TRUE", "FALSE"), ("7", "0")])
def test_presence_in_units(table, yes, no):
    present = np.array([[1, 1, 1, 0, 0, 1], [1, 0, 0, 1, 0, 0], [1, 1, 0, 0, 1, 0]])
    rows = (f"k{at}," + ",".join(np.where(each, yes, no)) for at, each in enumerate(present.T))
    read = hc.Repeats.from_file(table("taxon,a,b,c\n" + "\n".join(rows)), layout="incidence")
    for repeats in read, hc.Repeats.from_incidence(pd.DataFrame(present)):
        assert (repeats.units, repeats.frequencies) == (3, {1: 4, 2: 1, 3: 1})
    assert read.to_dict()["classical"]["chao2"] == pytest.approx(6 + 2 / 3 * 4**2 / 2)


@pytest.mark.parametrize(
    "text",
    [
        "bird," + SITES.replace("2,\n", "2,0\n"),
        "size\tall\tclean\n1\t40\t3\n2\t25\t2\n4\t12\t1\n",
        "size,all,clean,share\n1,40,3,0.1\n2,25,2,0.08\n4,12,1,0.08\n",
        "species,caught\n" + COUNTS,
        "1    3\n2    2\n4    1\n",
        "100\n50\n50\n25\n25\n25\n",
        "".join(f"10:{at:02} saw {each}\n" for at, each in enumerate(ITEMS)),
    ],
)
def test_every_choice_leads_to_an_answer_and_some_to_the_right_one(table, text):
    found = [each.frequencies for _, each in answers(hc.Repeats.from_file, table(text))]
    assert FREQUENCIES in found


def test_numbers_that_go_unread_are_named(table):
    for _, repeats in answers(
        hc.Repeats.from_file, table("species," + SITES.replace("2,\n", "2,0\n"))
    ):
        said = " ".join(
            [*repeats.account().seen, *(each.text for each in repeats.account().questions)]
        )
        assert "'marsh'" in said
        assert "'wood'" in said


def test_counts_with_a_common_factor_are_a_question():
    found = answers(hc.Repeats, [100, 50, 50, 25, 25, 25])
    assert [each.frequencies for _, each in found] == [FREQUENCIES, {25: 3, 50: 2, 100: 1}]
    assert hc.Repeats([4, 2, 2]).questions == []
    assert hc.Repeats([2] * 40).questions[0].choices[0].options == {"divide_by": 2}
    sites = {"site": [*"aaabbb"], "count": [100, 50, 25, 50, 25, 25]}
    assert next(answers(hc.repeats_groups, sites, "site"))[1]["draws"].tolist() == [7, 4]


def test_the_json_always_has_the_same_keys_and_leads_with_the_first_sentence():
    samples = [1] * 12, [9, 5, 3, 2, 2, 1, 1, 1, 1], [95, 100, 105], [1] * 60 + [2] * 90 + [5] * 90
    bound, later, total, misfit = (hc.Repeats(each).to_dict() for each in samples)
    assert set(bound) == set(later) == set(total) == set(misfit)
    assert (bound["headline"]["low"], bound["headline"]["high"]) == (bound["low"], None)
    assert later["headline"]["median"] == later["extrapolation"]["median"] != later["median"]
    assert total["headline"]["median"] == total["median"] == 3
    assert (misfit["headline"]["median"], misfit["fit_check"]["fits"]) == (None, False)


def test_a_height_after_the_counts_of_a_matrix_is_asked_about():
    plots = {"plot": ["a", "b"], "oak": [5, 1], "ash": [1, 2], "elm": [0, 1], "height": [410, 980]}
    with pytest.raises(hc.Question, match="'height'") as asked:
        hc.Repeats.from_file(plots, layout="matrix", kinds_in="columns")
    options = asked.value.choices[0].options
    repeats = hc.Repeats.from_file(plots, layout="matrix", kinds_in="columns", **options)
    assert (repeats.draws, repeats.seen) == (10, 3)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("species,caught\n" + COUNTS, {"column": "species"}),
        ("species,caught\nwren,1\njay,1\nrook,1\ntit,1\nowl,2\nkite,2\nwren,3\n", {}),
        ("species,caught\nwren,2\nowl,2\nwren,2\njay,1\nrook,1\ntit,1\nkite,2\n", {}),
        ("species," + SITES.replace("marsh,wood", "N,S").replace("2,\n", "2,0\n"), {}),
    ],
)
def test_numbers_that_may_be_counts_are_asked_about(table, text, options):
    with pytest.raises(hc.Question):
        hc.Repeats.from_file(table(text), **options)
    _, first = next(answers(hc.Repeats.from_file, table(text), **options))
    assert first.frequencies == FREQUENCIES


def test_large_numbers_beside_the_kinds_of_each_site_are_asked_about(table):
    path = table("site,species,reads\na,wren,41\na,owl,97\nb,wren,16\nb,jay,30\n")
    _, first = next(answers(hc.Repeats.from_file, path, column="species"))
    assert first.frequencies == {30: 1, 57: 1, 97: 1}


def test_the_usual_numbers_of_a_log_need_no_question(table):
    rows = (f"{1 + at // 4},{at % 5},{200 + 7 * at % 5},{n}\n" for at, n in enumerate(ITEMS))
    path = table("week,hour,status,bird\n" + "".join(rows))
    assert hc.Repeats.from_file(path, column="bird").frequencies == FREQUENCIES


@pytest.mark.parametrize("flags", [[], ["--times", 5000], ["--equal-abundance", "--times", 5000]])
@pytest.mark.parametrize("counts", ["14 9 6 4 3 2 2 1 1 1 1", "4 3 3 3 2 2 2 2 1 1 1 1 1 1 1 1"])
def test_more_sampling_shows_no_more_kinds_than_there_are(run, counts, flags):
    facts = json.loads(run("repeats", *counts.split(), *flags, "--json").stdout)
    assert facts["extrapolation"]["median"] <= facts["median"]


def test_no_site_has_more_kinds_than_all_together():
    sites = {"species": [*"abcdefgh"], "N": [9, 1, 1, 1, 1, 1, 1, 0], "S": [8, 5, 4, 3, 2, 2, 0, 1]}
    rows = hc.repeats_groups(sites, layout="matrix")
    assert rows.posterior("N").median() > rows["median"][-1]
    for name in "later", "later_low", "later_high", "median", "low", "high":
        assert rows[name].max() == rows[name][-1]
    assert (rows["later"] <= rows["median"]).all()
