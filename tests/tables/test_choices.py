"""What is judged from a whole column or table: odd labels, skipping, and the column itself."""

import duckdb
import pandas as pd
import polars as pl
import pytest

from headcount import InputError, Serials, estimate, estimate_groups
from reading import read_series


@pytest.fixture(
    params=["list", "engine", "groups in DuckDB", "groups in Polars", "groups in pandas"]
)
def highest(request):
    """Give the highest serial of each series and the count skipped, by each route that reads."""

    def highest(values, **options):
        if request.param.startswith("groups"):
            table = {
                "DuckDB": lambda columns: duckdb.connect().from_df(pd.DataFrame(columns)),
                "Polars": pl.DataFrame,
                "pandas": pd.DataFrame,
            }[request.param.split()[-1]]({"id": values})
            groups = estimate_groups(table, **options)
            return groups["highest"].tolist(), groups.evidence.groups.row_counts.skipped
        data = values if request.param == "list" else pl.DataFrame({"id": values})
        samples = list(read_series(data, **options).values())
        return [sample.highest for sample in samples], samples[0].skipped

    return highest


@pytest.mark.parametrize(
    "values",
    [
        ["120", "455", "l300"],
        ["120", "455", "1300-1310"],
        ["A120", "A455", "Updated 2024"],
        ["A120", "A455", "900"],
    ],
    ids=str,
)
def test_a_lone_odd_label_is_unreadable(highest, values):
    with pytest.raises(InputError, match=rf"'{values[2]}' \((item|row) 3.* unlike the other"):
        highest(values)
    assert highest(values, skip_unreadable=True) == ([455], 1)


def test_a_series_that_was_seen_once_keeps_its_row(highest):
    assert highest(["A120", "P13", "A455"]) == ([455, 13], 0)


def test_most_values_are_never_skipped(highest):
    with pytest.raises(InputError, match="3 of the 5 values are unreadable"):
        highest(["30", "lost", "worn", "~7", "60"], skip_unreadable=True)


def test_a_named_group_may_have_a_label_of_its_own():
    table = {"model": ["I", "I", "Prototype"], "id": ["120", "455", "P13"]}
    assert estimate_groups(table, by="model")["highest"].tolist() == [455, 13]
    for model in ["I", None]:
        with pytest.raises(InputError, match=r"'P13' \(row 3"):
            estimate_groups(table | {"model": ["I", "I", model]}, by="model")


@pytest.mark.parametrize(
    "other",
    [
        {"Built": [1950, 1951, 1960]},
        {"Qty": [3, 1, 3]},
        {"S/N": [1, 2, 3]},
        {"Notes": ["50mm lens", None, "bought 2021"]},
    ],
    ids=str,
)
def test_other_numbers_are_never_taken_for_the_serials(other):
    sample = Serials.from_file(other | {"Chassis": [30, 60, 90]})
    assert "The serials are in column 'Chassis'." in sample.account().seen
    for rest in [{"Model": ["A", "A", "B"]}, {"Number": [None] * 3}]:
        with pytest.raises(InputError, match="Which column"):
            Serials.from_file(other | rest)


def test_numbers_that_resemble_years_are_read_if_they_are_named_or_alone():
    years = [1950, 1951, 1960]
    for table, column in [
        ({"Built": years}, None),
        ({"Order no": years, "Town": ["A", "B", "C"]}, None),
        ({"Year": years, "Chassis": [30, 60, 90]}, "year"),
    ]:
        assert Serials.from_file(table, column=column).highest == 1960


def test_a_column_of_kinds_is_pointed_out():
    def seen(models):
        return " ".join(Serials.from_file({"Car type": models, "id": [9, 4, 7, 5]}).account().seen)

    assert "separately, use estimate_groups with by='Car type'." in seen(list("AABB"))
    assert "by=" not in seen(list("AAaA")) + seen(list("ABCD"))


def test_python_is_told_how_to_read_a_file(tmp_path):
    (path := tmp_path / "seen.csv").write_text("id\n30\n60\n90\n")
    for name in (path, str(path)):
        with pytest.raises(InputError, match=r"Serials\.from_file"):
            estimate(name)
        assert estimate(Serials.from_file(name)).median() == 113
    with pytest.raises(InputError, match=r"2 series.*estimate_groups"):
        Serials.from_file({"id": ["A30", "B60"]})


def test_a_typed_negative_number_is_no_option(run):
    assert "'-60' is negative" in run("serials", 30, -60, 90).output
    assert "No such option: --colum" in run("serials", 30, "--colum").output


def test_typed_words_stay_whole_under_a_pattern(run):
    words = ["A 30,1", "A 60,2", "B 7,1", "B 9,2"]
    done = run("serials", *words, "--pattern", r"(?P<group>.) (?P<serial>\d+)")
    assert "in 2 groups" in done.output
