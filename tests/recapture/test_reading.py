"""Every layout of one study gives the same captures, and what cannot be read is refused."""

import io
import json
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest

import headcount as hc
from headcount._recapture.request import recapture
from headcount._request.data import Data

PATTERNS = ["100", "100", "010", "001", "001", "110", "011", "111"]
ROWS = [list(map(int, pattern)) for pattern in PATTERNS]
NAMES = ["ann", "bo", "cy", "di", "ed", "flo", "gus", "hal"]
DAYS = ["day1", "day2", "day3"]
WEEKDAYS = dict(zip(DAYS, ["Wed", "Thu", "Fri"], strict=True))
LISTS = [[name for name, row in zip(NAMES, ROWS, strict=True) if row[at]] for at in range(3)]
WIDE = {"name": NAMES, **dict(zip(DAYS, zip(*ROWS, strict=True), strict=True))}
LONG = [(name, day) for day, names in zip(DAYS, LISTS, strict=True) for name in names]


def assert_is_the_study(evidence):
    captures = evidence.captures
    assert (captures.catches, captures.recaptures) == ([4, 4, 4], [0, 2, 2])
    assert captures.frequencies.tolist() == [5, 2, 1]


def table(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]) + "\n"


def wide(extra="", cell=lambda row: [], marks=(0, 1)):
    rows = (
        [name, *(marks[at] for at in row), *cell(row)]
        for name, row in zip(NAMES, ROWS, strict=True)
    )
    return table("name,day1,day2,day3" + extra, rows)


@pytest.fixture
def saved(tmp_path):
    def save(text, name="study.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "data",
    [
        ROWS,
        [*ROWS, [0, 0, 0]],
        np.array(ROWS),
        np.array(ROWS, dtype=bool),
        np.array(ROWS, dtype=float),
        PATTERNS,
        Counter(PATTERNS),
        Counter(map(tuple, ROWS)),
        LISTS,
        list(map(set, LISTS)),
        [[*names, names[0], None] for names in LISTS],
        dict(zip(DAYS, LISTS, strict=True)),
        WIDE,
        pd.DataFrame(WIDE),
        pd.DataFrame(ROWS),
        pl.DataFrame(WIDE).lazy(),
        pd.DataFrame(LONG, columns=["name", "day"]),
        pd.Series(PATTERNS),
    ],
)
def test_python_values(data):
    assert_is_the_study(hc.Recaptures(data))


@pytest.mark.parametrize(
    "text",
    [
        wide(),
        wide(marks=("", "x")),
        wide(marks=("FALSE", "TRUE")),
        wide(marks=("no", "Yes")).replace(",", ";"),
        wide(marks=("0.0", "1.00")),
        wide(",n", lambda row: [sum(row)]),
        wide(",weight", lambda row: [20 + row[0]]),
        table("a,b,c,count", ([*key, count] for key, count in Counter(PATTERNS).items())),
        table("ch,freq", [*Counter(PATTERNS).items(), ("000", "NA")]),
        table("ch,freq", Counter(PATTERNS).items()),
        table("name,history", zip(NAMES, PATTERNS, strict=True)),
        table("name,day", LONG[::-1]),
        table("PIT,day,species", ((*row, "trout") for row in LONG)),
        table("first,second,third", zip(*LISTS, strict=True)),
        "\n".join(PATTERNS),
        "\n".join(map(" ".join, PATTERNS)),
        table("tag,day", ((name, WEEKDAYS[day]) for name, day in sorted(LONG))),
        table("tag,day", ((name, f"{int(day[-1]) + 28}/01/2025") for name, day in LONG[::-1])),
        table("Session,ID,Occasion,Trap", (("spring", name, day[-1], "T1") for name, day in LONG)),
        "# Voles\n# Session ID Occasion Detector\n"
        + "".join(f"spring {name} {day[-1]} east\n" for name, day in LONG),
        "# Spring grid\n"
        + "".join(f"A\t{name}\t{day[-1]}\tA9\t1 # tag, lost\n" for name, day in LONG),
        table("tag,night,adult,male", ((*row, at % 2, at // 2 % 2) for at, row in enumerate(LONG))),
        table("fish,event", ((name, day[-1]) for name, day in LONG)),
        "".join(f"{each} {at % 2} {1 - at % 2};\n" for at, each in enumerate(PATTERNS)),
        "".join(f"spring {name} {day[-1]} A9\n" for name, day in LONG),
        "".join(f"1\t{NAMES.index(name) + 1}\t{day[-1]}\t20\t40\n" for name, day in LONG),
    ],
)
def test_files(saved, text):
    assert_is_the_study(hc.Recaptures(saved(text)))


@pytest.mark.parametrize(
    "records",
    [
        "/* two\nlines */ 100 2;\n010 1;\n/* 7 */ 001 2 ;\n110 1; 011 1;\n111 1;\n101 0;\n",
        "100 1 1;\n010 0 1;\n001 2 0;\n110 1 0;\n011 0 1;\n111 1 0;\n",
        "".join(f"{each} {at % 2} {1 - at % 2} 2{at}.5 3;\n" for at, each in enumerate(PATTERNS)),
        "1.00 2;\n0.10 1;\n0.01 2;\n1.10 1;\n0.11 1;\n1.11 1;\n",
        "100 2\n010 1 // seen twice?\n001 2\n110 1\n011 1\n111 1\n",
    ],
)
def test_mark_files(saved, records):
    assert_is_the_study(hc.Recaptures(saved(records, "study.inp")))


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ("101 1;\n110 1.5;", "Record 2 .* fraction"),
        ("101 1;\n1x0 1;", "Record 2"),
        ("101 1;\n110 1\n011 1;", "Record 2"),
        ("", "nothing in"),
    ],
)
def test_bad_mark_files_are_refused(saved, records, message):
    with pytest.raises(hc.InputError, match=message):
        hc.Recaptures(saved(records, "study.inp"))


@pytest.mark.parametrize(
    ("header", "last"),
    [
        ("day,caught,recaptured,released", [38, 45, 30, 50]),
        ("t,Number caught,Recaps,Deaths", [2, 0, 8, 0]),
        ("t,C,R,M", [0, 38, 77, 97]),
        ("day,caught,recaptures,newly marked", [38, 39, 20, 33]),
    ],
)
def test_schnabel_tables(saved, header, last):
    rows = zip([1, 2, 3, 4], [40, 45, 38, 50], [0, 6, 10, 17], last, strict=True)
    evidence = hc.Recaptures(saved(table(header, rows)))
    assert (evidence.seen, evidence.captures.marked) == (140, [0, 38, 77, 97])


@pytest.mark.parametrize(
    "text",
    [
        "day,caught,recaptured\n1,40,\n2,45,6\n3,38,10\nTotal,123,16\n",
        "day,No. caught,No. of recaptures,% recaptured\n1,40,0,0\n2,45,6,13\n3,38,10,26\n",
        "day,caught,recaptured\n3,38,10\n1,40,0\n2,45,6\n",
        "date,caught,recaptured\n2025-06-02,38,10\n2025-05-30,40,0\n2025-05-31,45,6\n",
        "t,C,R,M\n2,45,6,40\n3,38,10,79\n",
        "sample,n,m,R\n1,40,0,40\n2,45,6,45\n3,38,10,38\n",
        "day,caught,marked,unmarked\n1,40,0,40\n2,45,6,39\n3,38,10,28\n",
        "day,unmarked,recaptured\n30,40,-\n31,39,6\n1,28,10\n",
    ],
)
def test_schnabel_tables_as_they_are_kept(saved, text):
    captures = hc.Recaptures(saved(text)).captures
    assert (captures.catches, captures.recaptures) == ([40, 45, 38], [0, 6, 10])


@pytest.mark.parametrize(
    "header", ["marked,caught,recaptured", "M,C,R", "n1,n2,m", "n1,n2,m2", "mark,catch,recap"]
)
def test_three_counts_under_their_usual_names(saved, header):
    assert repr(hc.Recaptures(saved(f"{header}\n60,50,15\n"))).endswith("from_counts(60, 50, 15)")


def test_a_last_name_is_data_but_a_note_below_marks_is_not(saved):
    lists = "hospital,registry\nAnn Lee,Bo Chan\nBo Chan,Cy Dunn\nCy Dunn,Di Eve\nMary Ann Smith,\n"
    assert hc.Recaptures(saved(lists)).captures.catches == [4, 3]
    marks = table("day1,day2,day3", ROWS) + "Trapped in the north field,,\n"
    assert_is_the_study(hc.Recaptures(saved(marks)))


def test_open_files_and_other_encodings():
    records = "".join(f"{pattern} {count};\n" for pattern, count in Counter(PATTERNS).items())
    assert_is_the_study(hc.Recaptures(records.encode("utf-16")))
    assert_is_the_study(hc.Recaptures(io.StringIO(wide())))
    assert_is_the_study(hc.Recaptures([io.BytesIO("\n".join(each).encode()) for each in LISTS]))


def test_a_negative_occasion_in_secr_is_a_death(saved):
    rows = "".join(
        f"A {name} {'-' * ((name, day) == ('cy', 'day2'))}{day[-1]} T\n" for name, day in LONG
    )
    assert hc.Recaptures(saved(rows)).captures.marked == [0, 4, 5]


@pytest.mark.parametrize("form", ["{} {};", "{},{}"])
def test_a_negative_count_in_mark_is_a_loss_on_capture(form):
    records = [("1000", 5), ("1000", -2), ("1010", -1), ("0010", 4), ("1011", 3), ("0001", 2)]
    lines = ["ch,freq"] * ("," in form) + [form.format(*each) for each in records]
    captures = hc.Recaptures("\n".join(lines).encode()).captures
    assert (captures.catches, captures.recaptures) == ([11, 8, 5], [0, 4, 3])
    assert captures.releases == [9, 7, 5]


@pytest.mark.parametrize(
    ("header", "dates"),
    [
        ("month,day", ["6,30", "7,1", "7,2"]),
        ("month,day", ["June,3", "July,1", "July,3"]),
        ("month,night", ["6,30", "7,1", "7,2"]),
        ("day,month", ["31,12", "1,1", "2,1"]),
        ("year,month,day", ["2025,6,30", "2025,7,1", "2025,7,2"]),
    ],
)
def test_a_month_and_a_day_make_a_date(saved, header, dates):
    rows = [(name, dates[int(day[-1]) - 1]) for name, day in sorted([*LONG, ("ivy", "day1")])]
    assert hc.Recaptures(saved(table(f"tag,{header}", rows))).captures.catches == [5, 4, 4]
    counts = [(dates[2], 38, 10), (dates[0], 40, 0), (dates[1], 45, 6)]
    schnabel = hc.Recaptures(saved(table(f"{header},caught,recaptured", counts)))
    assert schnabel.captures.catches == [40, 45, 38]


def test_the_columns_of_a_mark_file_have_roles(saved):
    path = saved("/* voles */\n" + "".join(f"{each} 1;\n" for each in PATTERNS), "study.inp")
    with Data(files=[str(path)]) as data:
        recapture.run(data, prob=0.9, equal_catchability=True)
        roles = {name: role.option for name, role in data.source.roles.items()}
    assert roles == {"encounter history": "occasions", "freq": "count"}


def test_one_file_for_each_occasion(saved, run):
    files = [saved("\n".join(names), f"{day}.txt") for day, names in zip(DAYS, LISTS, strict=True)]
    assert_is_the_study(hc.Recaptures(files))
    assert json.loads(run("recapture", *files, "--json").stdout)["catches"] == [4, 4, 4]


@pytest.mark.parametrize(
    "moment",
    [
        "2025-05-0{day} 0{hour}:4{hour}",
        "2025-05-0{day}T0{hour}:15:00+10:00",
        "{day}/5/2025 {hour}:30 AM",
        "May {day}, 2025, {hour}:30",
        "4577{day}.{hour}5",
        "171{day}00{hour}000",
    ],
)
def test_times_of_day_are_grouped_by_day(saved, moment):
    rows = [(name, moment.format(day=day[-1], hour=at % 9)) for at, (name, day) in enumerate(LONG)]
    frame = pd.DataFrame(rows, columns=["name", "date"])
    evidence = hc.Recaptures(saved(frame.to_csv(index=False)))
    assert_is_the_study(evidence)
    assert "Each day is one occasion." in evidence.captures.notes


def test_timestamps_in_a_frame_are_grouped_by_day():
    rows = [(name, pd.Timestamp(2025, 5, int(day[-1]), at)) for at, (name, day) in enumerate(LONG)]
    assert_is_the_study(hc.Recaptures(pd.DataFrame(rows, columns=["name", "date"])))


@pytest.mark.parametrize(
    "spellings",
    [
        ("V00{}", "v-{}", " V 0{}."),
        ("{}", "00{}", "{}.0"),
        ("100{}", "100{}.", "#100{}"),
        ("Mary Ann {}", "mary-ann {}", "MARYANN{}"),
    ],
)
def test_identifiers_match_however_they_are_typed(saved, spellings):
    lists = [
        [spelling.format(NAMES.index(name)) for name in names]
        for spelling, names in zip(spellings, LISTS, strict=True)
    ]
    columns = pd.DataFrame(dict(zip(["first", "second", "third"], lists, strict=True)))
    for evidence in (
        hc.Recaptures.from_lists(*lists),
        hc.Recaptures(saved(columns.to_csv(index=False))),
    ):
        assert_is_the_study(evidence)
        assert "Matched despite" in evidence.captures.notes[-1]


@pytest.mark.parametrize(
    "pair",
    [
        ("1-11", "11-1"),
        ("RG-B", "R-GB"),
        ("01a2", "1a02"),
        (1.05, 1.5),
        (-5, 5),
        ("C++", "C"),
        ((1, -2), (1, 2)),
        (2**63, 2**63 + 1),
    ],
)
def test_different_identifiers_stay_apart(pair):
    assert hc.Recaptures.from_lists(pair[:1], pair[1:]).recaptures == 0


def test_numbers_match_their_text_and_padding_matches_nothing():
    evidence = hc.Recaptures.from_lists([1, 2, 3.0, 4, "NA"], ["1", "2", "5", np.int8(3), "NA"])
    assert repr(evidence) == "Recaptures.from_counts(4, 4, 3)"


def test_a_tag_typed_twice_on_one_occasion_is_a_repeat():
    assert hc.Recaptures.from_lists(["V002", "v2", "V003"], ["V-2"]).captures.catches == [2, 1]


@pytest.mark.parametrize(("flag", "catches"), [("--exact-ids", [3, 2]), ("--loose-ids", [2, 2])])
def test_doubtful_spellings_can_be_settled(saved, run, flag, catches):
    files = saved("id\naXb\nAxb\nqRs\n", "one.csv"), saved("id\naXb\nzzZ\n", "two.csv")
    assert json.loads(run("recapture", *files, flag, "--json").stdout)["catches"] == catches


def test_three_bare_counts_point_to_from_counts():
    with pytest.raises(hc.InputError, match="from_counts"):
        hc.Recaptures(23, 19, 4)


def test_a_trait_is_not_taken_for_another_list():
    marks = np.random.default_rng(1).random((500, 4)) < 0.3
    lists = ["hospital", "lab", "clinic", "died"]
    everyone = pd.DataFrame(marks, columns=lists)
    # As a fourth list it finds cases of its own, but a trait is known only for those on a list.
    assert hc.Recaptures(everyone, closed=True).seen == marks.any(axis=1).sum()
    cases = everyone[marks[:, :3].any(axis=1)]
    with pytest.raises(hc.InputError, match=r"'died' an occasion, or a trait"):
        hc.Recaptures(cases)
    assert hc.Recaptures(cases, occasions=lists, closed=True).occasions == 4
    assert hc.Recaptures(cases.assign(hospital=True), closed=True).occasions == 4


def test_columns_can_be_named(saved):
    assert_is_the_study(hc.Recaptures(saved(wide(",sex", lambda row: row[:1])), occasions=DAYS))
    long = saved(table("who,when,where", ((*row, "pond") for row in LONG)))
    assert_is_the_study(hc.Recaptures(long, occasions="when", identifier="who"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (wide().replace("cy,0,1", "cy,0,2"), "'2' in column 'day2', row 4"),
        (wide().replace("cy,0,1", "cy,0,"), "a blank in column 'day2', row 4"),
        ("a,b,c\n1,0,2\n0,1,3\n1,1,0\n1,0,0\n0,1,1\n", "'2' in column 'c', row 2"),
        ("a,b,count\n1,0,\n0,1,\n1,1,\n", "'count' has a blank"),
        ("marked,caught,recaptured\n", "no captures"),
        ("ch\n101\n11\n110\n", "leading zeros"),
        ("ch\n101\n1\n110\n", "Found 1 mark in row 3"),
        ("name,day\nann,1\nbo,1\n", "1 occasion"),
        ("times_seen,freq\n1,60\n2,20\n3,5\n4,1\n", "repeats"),
        ("marked,caught,recaptured\n9,7,8\n", "7 were caught, 8 recaptured"),
        ("marked,caught,recaptured\n20,30,0\n10,40,4\n", "2 populations"),
        ("day,caught\n1,40\n2,25\n3,14\n", "'caught' .* holds counts.*removals"),
        ("colour,size\nred,3\nred,4\n", "no column of occasions"),
    ],
)
def test_doubtful_files_are_refused(saved, text, message):
    with pytest.raises(hc.InputError, match=message):
        hc.Recaptures(saved(text))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([23, 19, 4], "from_counts"),
        (None, "from_counts"),
        ([], "no capture histories"),
        ([[1, 0, 1], [0, 2, 1]], "'2' in history 2"),
        (np.array([[1, 0], [np.nan, 1], [0, 1]]), "a blank in history 2"),
        (np.array([[2, 3, 0], [4, 2, 1], [3, 2, 5]]), "'2' in history 1"),
        ([[1, 0, 1], [0, 1]], "2 marks in history 2"),
        ({"10": 3, "11": -1}, "The count of '11'"),
        ({"10": 10**30, "11": 1}, "add up to more"),
        ([[[1], [2]], [[2], [3]]], "not lists of numbers or texts"),
    ],
)
def test_bad_values_are_refused(data, message):
    with pytest.raises(hc.InputError, match=message):
        hc.Recaptures(data)
