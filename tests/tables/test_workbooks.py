"""A workbook is read as it looks on the screen."""

import datetime as dt

import openpyxl
import pytest

from headcount import InputError, Serials
from headcount._tables.sources import open_source


@pytest.fixture
def sheet():
    sheet = openpyxl.Workbook().active
    for row in [["factory", "serial"], ["North", 30], [None, 60], ["South", 95]]:
        sheet.append(row)
    return sheet


@pytest.fixture
def saved(sheet, tmp_path):
    def saved():
        sheet.parent.save(path := tmp_path / "a.xlsx")
        return open_source(path)

    return saved


def test_a_merged_cell_labels_all_its_rows(sheet, saved):
    assert saved().sample["factory"] == ["North", None, "South"]
    sheet.merge_cells("A2:A3")
    assert saved().sample["factory"] == ["North", "North", "South"]


def test_a_merged_title_is_no_header(sheet, saved):
    sheet.insert_rows(1, 2)
    sheet["A1"] = "Tanks"
    sheet.merge_cells("A1:B2")
    assert saved().columns == ["factory", "serial"]


def test_a_header_may_have_two_rows(sheet, saved):
    sheet.insert_rows(1)
    sheet["A1"], sheet["B1"] = "factory", "Chassis"
    sheet.merge_cells("A1:A2")
    assert saved().sample == {"factory": ["North", None, "South"], "serial": ["30", "60", "95"]}


@pytest.mark.parametrize(
    ("style", "text"),
    [
        ("mmm-yy", "2025-03"),
        ('[$-407]mmmm "de" yyyy', "2025-03"),
        ("yyyy", "2025"),
        ("dd/mm/yy", "2025-03-01"),
    ],
)
def test_a_date_has_the_precision_of_its_format(sheet, saved, style, text):
    sheet["C1"], sheet["C2"] = "date", dt.date(2025, 3, 1)
    sheet["C2"].number_format = style
    assert saved().sample["date"][0] == text


@pytest.mark.parametrize(("cell", "shown"), [("#REF!", "#REF!"), ("=B2*2", "#UNCALCULATED!")])
def test_a_cell_without_a_value_is_no_blank(sheet, saved, cell, shown):
    sheet["B3"] = cell
    with pytest.raises(InputError, match=rf"'{shown}' \(row 3"):
        Serials.from_file(saved())


@pytest.mark.parametrize("cell", ["XFD1048576", "Z1048576", "B1048576", "H3", "K40"])
@pytest.mark.parametrize("value", ["see the other list", 7])
def test_a_stray_cell_is_left_out_and_said_to_be(sheet, saved, cell, value):
    sheet[cell] = value
    source = saved()
    assert source.sample == {"factory": ["North", None, "South"], "serial": ["30", "60", "95"]}
    assert "left out" in source.remarks()[0]


@pytest.mark.parametrize(
    ("style", "text"),
    [
        ('"A-"0000', "A-0060"),
        (r"\B0", "B60"),
        ("00000", "00060"),
        ('"No. "General', "60"),
        ('0" kg"', "60"),
        ('"$"#,##0.00', "60"),
        ("0.00%", "60"),
    ],
)
def test_a_number_has_the_prefix_and_zeros_of_its_format(sheet, saved, style, text):
    sheet["B3"].number_format = style
    assert saved().sample["serial"][1] == text


def test_a_merged_count_is_counted_once_but_a_merged_year_labels_each_row(sheet, saved):
    sheet["A2"], sheet["A3"] = 2020, None
    sheet.merge_cells("A2:A3")
    assert saved().fetch("factory", "serial")["factory"] == ["2020", "2020", "South"]
    sheet.unmerge_cells("A2:A3")
    sheet["A2"], sheet["A3"] = "North", "North (old)"
    sheet.merge_cells("B2:B3")
    assert saved().fetch("factory", "serial")["serial"] == ["30", "95"]


def test_hidden_rows_are_read_with_a_choice_to_leave_them_out(sheet, saved, tmp_path):
    sheet.row_dimensions[4].hidden = True
    source = saved()
    assert source.fetch("serial")["serial"] == ["30", "60", "95"]
    [question] = source.questions
    source = open_source(tmp_path / "a.xlsx", **question.choices[0].options)
    assert (source.fetch("serial")["serial"], source.questions) == (["30", "60"], [])
    assert [(row.number, row.cells) for row in source.left_out] == [(4, ["South", "95"])]
