"""A table that could mean two things is a question, and one of its choices gives the study."""

import json

import numpy as np
import pytest

import headcount as hc

RNG = np.random.default_rng(4)
CAUGHT = {year: RNG.random((40, 3)) < 0.5 for year in (2021, 2022)}
LOG = [
    (f"T{tag}", year, night + 1)
    for year, caught in CAUGHT.items()
    for night, tag in zip(*np.nonzero(caught.T), strict=True)
]
NIGHTS = CAUGHT[2021].sum(axis=0).tolist()
WIDE = "a,1,1,0\nb,0,1,1\nc,1,0,0\nd,0,0,1\n"


def lines(header, form, rows=LOG):
    texts = (form.format(*row, minute=at % 60) for at, row in enumerate(rows))
    return "\n".join([header, *texts]) + "\n"


def catches(evidence):
    return list(evidence.account().facts["catches"])


def answers(function, data, options=None, depth=0):
    """Yield what each path through the questions ends in. No path may go on for long."""
    assert depth < 5
    try:
        yield function(data, **(options or {}))
    except hc.Question as question:
        for choice in question.choices:
            yield from answers(function, data, {**(options or {}), **choice.options}, depth + 1)


RECAPTURES = {
    "a trait": ("id,d1,d2,d3,tame\n" + WIDE.replace("\n", ",1\n"), [2, 2, 2]),
    "an id that is a site": ("id,d1,d2,d3\n" + 2 * WIDE.replace("c,1,0", "c,1,1"), [4, 6, 4]),
    "an id in two rows": ("id,d1,d2,d3\n" + WIDE.replace("d,", "c,"), [2, 2, 2]),
    "counts": ("a,b,patients\n1,0,20\n0,1,31\n1,1,9\n", [29, 40]),
    "toe codes": ("id,night\n1-2,1\n7,1\n12,2\n7,2\n12,1\n", [3, 2]),
    "case": ("code,day\naXb,1\nAxb,1\naXb,2\n", [2, 1]),
    "untagged": ("tag,day\nV1,1\nV1,2\nuntagged,2\nuntagged,2\n", [1, 3]),
    "a blank": ("name,day\nann,1\nbo,\nann,2\ncy,2\n", [1, 2]),
    "no date": ("name,date\nann,2025-01-02\nann,2025-01-03\nbo,soon\nbo,2025-01-03\n", [1, 2]),
    "day or month": ("name,date\nann,1/2/2025\nbo,2/1/2025\nann,2/1/2025\n", [2, 1]),
    "covariates": ("100 3 1;\n110 2 0;\n100 1 0;\n011 2 1;\n", [6, 4, 2]),
    "a record left out": ("110 1 23;\n" * 6 + "011 1 25;\n" * 5 + "110 0 22;\n", [6, 11, 5]),
    "dots": ("101 3;\n1.0 2;\n011 2;\n", [5, 2, 5]),
    "secr or not": ("A,ann,1,2\nA,bo,1,1\nA,ann,2,1\nA,cy,2,2\nA,di,2,1\n", [2, 3]),
    "lakes": ("lake,marked,caught,recaptured\nA,60,50,15\nB,9,7,2\n", [9, 7]),
    "other words": ("lake,vorher,nachher,beide\nA,60,50,15\n", [60, 50]),
    "two series": ("lake,day,caught,recaptured\nA,1,9,0\nA,2,9,2\nB,1,8,0\nB,2,9,3\n", [8, 9]),
    "two runs": ("lake,caught,recaptured\nA,9,0\nA,9,2\nB,8,0\nB,9,3\n", [8, 9]),
    "dated columns": ("2021-06-01,2021-06-02,2022-06-01,2022-06-02\n1,1,0,1\n0,1,1,1\n", [1, 2]),
    "symbols": ("M,n,m\n60,50,15\n", [60, 50]),
    "spaces": (WIDE.replace(",", " "), [2, 2, 2]),
    "years": (lines("tag,year,night", "{},{},{}"), NIGHTS),
    "years by another name": (lines("tag,Jahr,night", "{},{},{}"), NIGHTS),
    "tags that restart": (lines("tag,site,night", "{},S{},{}"), NIGHTS),
    "field seasons": (lines("tag,field season,night", "{},summer {},{}"), NIGHTS),
    "capture dates": (lines("tag,night,capture_date", "{0},{2},{1}-06-0{2}"), NIGHTS),
    "dates in two years": (lines("tag,date", "{},{}-06-0{}"), NIGHTS),
    "dates beside nights": (lines("tag,date,night", "{0},{1}-06-0{2},{2}"), NIGHTS),
    "times": (lines("tag,time", "{0},nuit {2} 21h{minute:02}", LOG[: sum(NIGHTS)]), NIGHTS),
}
REMOVALS = {
    "other words": ("site,eins,zwei,drei\nA,64,21,8\n", [64, 21, 8]),
    "a length beside passes": ("site,length,eins,zwei\nA,100,64,21\nB,80,30,9\n", [30, 9]),
    "species side by side": ("site,trout1,trout2,eel1,eel2\nA,64,21,30,9\n", [30, 9]),
    "species after passes": ("pass1_dace,pass2_dace,pass1_eel,pass2_eel\n64,21,30,9\n", [30, 9]),
    "a column for each species": ("pass,trout,eel\n1,64,30\n2,21,9\n", [30, 9]),
    "a row for each animal": ("pass,weight\n1,20.5\n1,31.5\n2,17.5\n", [2, 1]),
    "sites": ("site,pass,catch\nA,1,64\nB,1,30\nA,2,21\nB,2,9\n", [30, 9]),
    "seasons": (
        "date,catch\n2021-06-01,64\n2021-06-02,21\n2022-06-01,30\n2022-06-02,9\n",
        [30, 9],
    ),
}
CASES = {f"recapture: {name}": (hc.Recaptures, *case) for name, case in RECAPTURES.items()} | {
    f"removal: {name}": (hc.Removals.from_file, *case) for name, case in REMOVALS.items()
}


@pytest.mark.parametrize("name", CASES)
def test_every_choice_leads_to_an_answer_and_one_to_the_study(name):
    function, text, expected = CASES[name]
    with pytest.raises(hc.Question):
        function(text.encode())

    def quick(data, **options):
        return function(data, equal_catchability=True, **options)

    assert expected in list(map(catches, answers(quick, text.encode())))


@pytest.mark.parametrize("name", CASES)
def test_the_command_takes_each_choice(run, tmp_path, name):
    (path := tmp_path / "study.csv").write_text(CASES[name][1])
    pending = [[name.partition(":")[0], path, "--json", "--equal-catchability"]]
    while pending:
        words = pending.pop()
        assert len(words) < 30
        result = run(*words)
        choices = json.loads(result.stdout).get("choices")
        assert choices or result.exit_code == 0
        pending += [[*words, *choice["flags"]] for choice in choices or ()]


@pytest.mark.parametrize("form", ["S,{0},2{1},{2}", "S,{0},{1},2021-06-0{2}", "{2},{0},{1},A"])
def test_a_log_without_a_header_is_not_taken_for_secrs(form):
    rows = [(tag, 1 + int(tag[1:]) % 4, night) for tag, year, night in LOG if year == 2021]
    text = lines("", form, rows).lstrip().encode()
    with pytest.raises(hc.Question, match="as in secr") as asked:
        hc.Recaptures(text)
    assert asked.value.choices[1].options == {"secr": False}
    when = "column 1" if form.endswith("A") else "column 4"
    assert catches(hc.Recaptures(text, secr=False, identifier="column 2", occasions=when)) == NIGHTS


def test_seasons_are_offered_an_estimate_each():
    text = lines("tag,year,night", "{},{},{}").encode()
    groups = next(answers(hc.recapture_groups, text))
    assert groups["year"].tolist() == [2021, 2022]
    assert groups["seen"].tolist() == [each.any(axis=1).sum() for each in CAUGHT.values()]
    assert groups.total is None
    assert hc.Recaptures(text, closed=True).occasions == 6


def test_two_samples_a_year_apart_say_what_they_assume():
    evidence = hc.Recaptures(lines("tag,year,night", "{},{},{}").encode(), occasions="year")
    assert "no turnover in a year" in evidence.account().assumed[0]


def test_lists_in_python_take_the_choices_about_spellings():
    def from_lists(lists, **options):
        return hc.Recaptures.from_lists(*lists, **options)

    lists = {"May": ["1-2", "7"], "June": ["12", "7"]}
    for function, data in (hc.Recaptures, lists), (from_lists, lists.values()):
        assert sorted(each.seen for each in answers(function, data)) == [2, 3]


def test_a_year_of_birth_does_not_part_the_nights():
    rows = [(tag, 2015 + int(tag[1:]) % 2, night) for tag, year, night in LOG if year == 2021]
    text = lines("tag,birth year,night", "{},{},{}", rows).encode()
    assert NIGHTS in map(catches, answers(hc.Recaptures, text))


def test_columns_that_go_unused_are_named():
    passes = hc.Removals.from_file(b"week,catch,boats\n1,50,4\n2,31,6\n").passes
    assert "Not used: 'boats'." in passes.notes
    (note,) = hc.Recaptures(b"species,tag,day\nvole,1,1\nvole,1,2\nshrew,2,2\n").captures.notes
    assert "by='species'" in note


def test_efforts_side_by_side():
    text = b"site,pass1,pass2,pass3,effort1,effort2,effort3\nA,64,21,,30,20,\n"
    assert repr(hc.Removals.from_file(text)) == "Removals([64, 21], [30.0, 20.0])"


def test_a_misspelt_option_is_an_error():
    with pytest.raises(TypeError, match="ocasions"):
        hc.Recaptures(["10", "11"], ocasions="day")


def test_any_column_that_parts_an_individuals_captures_on_one_night_is_asked_about():
    tags, years, nights = zip(*LOG, strict=True)
    log = {"tag": tags, "night": nights, "grid": [f"Wood {year % 10}" for year in years]}
    with pytest.raises(hc.Question) as asked:
        hc.Recaptures(log)
    assert list(hc.Recaptures(log, **asked.value.choices[0].options).captures.catches) == NIGHTS


def test_a_few_hours_of_each_night_are_not_taken_for_occasions():
    rows = [(tag, night) for tag, year, night in LOG if year == 2021]
    times = [f"June {night} at {at % 4 + 4}am" for at, (_, night) in enumerate(rows)]
    log = {"tag": [tag for tag, _ in rows], "date": times}
    with pytest.raises(hc.Question) as asked:
        hc.Recaptures(log)
    assert list(hc.Recaptures(log, **asked.value.choices[0].options).captures.catches) == NIGHTS
