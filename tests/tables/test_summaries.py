"""Numbered headers and summaries are no data, and neither labels nor columns go astray unsaid."""

import json
import random

import pytest

import headcount as hc

BIRDS = "wren,4,2,1\nowl,1,0,0\nrobin,7,9,3\njay,0,1,1\ntit,0,0,1\nrook,2,0,0\n"
MATRIX = {"layout": "matrix", "kinds_in": "rows"}
PAGES = ["home,1200,70", "blog,1180,91", "sale,340,6"]


def first_choice(read, table, **options):
    with pytest.raises(hc.Question) as asked:
        read(table.encode(), **options)
    return read(table.encode(), **options | asked.value.choices[0].options)


def items_and_kinds(repeats):
    frequencies = dict(repeats.frequencies)
    return sum(times * kinds for times, kinds in frequencies.items()), sum(frequencies.values())


@pytest.mark.parametrize(
    "header",
    [
        "species,2021,2022,2023",
        "species,1,2,3",
        "Art,2023,2019,2015",
        "Art,2024-01,2024-02,2024-03",
        ",1,2,3",
        "Birds of the marsh\n\nspecies,2021,2022,2023",
    ],
)
def test_a_header_of_numbers_is_no_data(header):
    repeats = hc.Repeats.from_file(f"{header}\n{BIRDS}".encode(), **MATRIX)
    assert items_and_kinds(repeats) == (32, 6)


def test_a_detail_among_the_rows_is_no_header():
    table = "serial\n412\nDate,2024-05-01\n1877\n935\n58\n"
    serials = first_choice(hc.Serials.from_file, table, separator=",")
    assert serials.values.tolist() == [58, 412, 935, 1877]


def test_years_are_a_header_wherever_the_names_stand():
    rows = [row.split(",") for row in f"Art,2021,2022,2023\n{BIRDS}".split()]
    last = "\n".join(",".join([*counts, name]) for name, *counts in rows)
    assert items_and_kinds(hc.Repeats.from_file(last.encode(), **MATRIX)) == (32, 6)
    bare = "\n".join(",".join(counts) for _, *counts in rows)
    assert items_and_kinds(first_choice(hc.Repeats.from_file, bare, **MATRIX)) == (32, 6)


def test_rising_numbers_may_be_a_header():
    repeats = first_choice(hc.Repeats.from_file, f"Art,10,20,50\n{BIRDS}", **MATRIX)
    assert items_and_kinds(repeats) == (32, 6)
    assert items_and_kinds(hc.Repeats.from_file(BIRDS.encode(), **MATRIX)) == (32, 6)


def test_passes_may_be_named_by_numbers(run):
    done = run("removal", "-", "--json", stdin="site,1,2,3\nA,60,25,9\nB,40,12,5\nC,30,10,3\n")
    named = run(
        "removal", "-", "--json", stdin="site,pass1,pass2,pass3\nA,60,25,9\nB,40,12,5\nC,30,10,3\n"
    )
    assert done.exit_code == 0
    assert json.loads(done.stdout)["headline"] == json.loads(named.stdout)["headline"]


@pytest.mark.parametrize("place", range(4))
@pytest.mark.parametrize("label", ["All pages", "World"])
def test_a_total_is_found_wherever_it_stands(place, label):
    rows = ["page,trials,successes", *PAGES[:place], f"{label},2720,167", *PAGES[place:]]
    table = first_choice(hc.proportion_groups, "\n".join(rows))
    assert table["trials"].tolist() == [1200, 1180, 340]


def test_a_total_above_a_long_table_is_found():
    counts = random.Random(0).choices(range(1, 50), k=3000)
    rows = "".join(f"kind {at},{count}\n" for at, count in enumerate(counts))
    repeats = first_choice(hc.Repeats.from_file, f"species,count\nWorld,{sum(counts)}\n{rows}")
    assert items_and_kinds(repeats) == (sum(counts), 3000)


@pytest.mark.parametrize("skipped", [{}, {"skip_rows": [7]}])
def test_a_count_below_a_total_is_no_kind(skipped):
    table = "species,count\nwren,14\nowl,1\njay,2\nrook,7\ntit,1\n"
    table += "Total individuals,25\nTotal species,5\n"
    assert items_and_kinds(first_choice(hc.Repeats.from_file, table, **skipped)) == (25, 5)


@pytest.mark.parametrize("rows", ["Richness,4,3,4\n", "Total,14,12,6\nRichness,4,3,4\n"])
def test_a_row_of_richness_is_no_kind(rows):
    table = f"species,a,b,c\n{BIRDS}{rows}"
    assert items_and_kinds(first_choice(hc.Repeats.from_file, table, **MATRIX)) == (32, 6)
    kept = hc.Repeats.from_file(table.encode(), keep_rows=table.count("\n"), **MATRIX)
    assert items_and_kinds(kept) == (43, 7)


@pytest.mark.parametrize(
    "ends", [["S", 4, 3, 2], ["N", 17, 14, 16], ["N,S", "17,4", "14,3", "16,2"]]
)
def test_a_summary_column_is_no_kind(ends):
    table = "plot,oak,beech,maple,lime,elm,{}\nP1,12,3,1,0,1,{}\nP2,4,9,0,1,0,{}\nP3,0,14,2,0,0,{}"
    repeats = first_choice(hc.Repeats.from_file, table.format(*ends), layout="matrix")
    assert items_and_kinds(repeats) == (47, 5)


@pytest.mark.parametrize("variant", ["Mk 2", "Mark II", "Mark 2", "Mk II?"])
def test_a_label_in_other_words_is_a_question(variant):
    models = ["Mk I"] * 5 + ["Mk II"] * 5 + [variant] * 2
    table = "model,serial\n" + "".join(f"{at},{97 + 31 * n}\n" for n, at in enumerate(models))
    groups = first_choice(hc.estimate_groups, table, by="model")
    assert groups["seen"].tolist() == [5, 7]


@pytest.mark.parametrize("label", ["North\0", "\x1b[1;31mNorth\x1b[0m"], ids=ascii)
def test_control_codes_make_no_new_group(label):
    table = {"works": ["North", label, "South"], "serial": [30, 60, 95]}
    assert hc.estimate_groups(table, by="works")["highest"].tolist() == [60, 95]


@pytest.mark.parametrize(
    ("command", "table", "said"),
    [
        ("serials", "serial,also seen\n412,1290\n733,\n980,2502\n", "'also seen' were not used"),
        (
            "proportion --successes cured_men --trials n_men",
            "group,cured_men,n_men,cured_women,n_women\nA,12,50,20,60\nB,15,52,25,61\n",
            "'cured_women' and 'n_women' were not used",
        ),
        (
            "proportion",
            "region,clinic,positive,tested\nNorth,A,12,251\nSouth,C,14,153\nSouth,D,16,350\n",
            "(South, D) to 0.095 (South, C)",
        ),
        ("repeats", "Art;Anzahl\nAmsel;14\nStar;1\nElster;2\nMeise;1\n", "18 items of 4 kinds"),
        ("repeats", "species,number\nwren,3\nowl,1\nwren,4\njay,2\n", "10 items of 3 kinds"),
    ],
)
def test_the_answer_accounts_for_the_columns(run, command, table, said):
    assert said in " ".join(run(*command.split(), "-", stdin=table).output.split())
