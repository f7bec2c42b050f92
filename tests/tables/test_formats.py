"""Every format that the manual names, written by a library other than the one that reads it."""

import datetime as dt
import gc
import gzip
import io
import shutil
import subprocess
import sys
import tempfile
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import odf.opendocument
import odf.table
import odf.text
import openpyxl
import openpyxl.chart
import pandas as pd
import pytest
import xlwt

import headcount as hc
from headcount._tables.sources import open_source

FILES = Path(__file__).parent / "files"
TABLE = pd.DataFrame({"serial": [30, 600, 1204], "town": ["Zürich", "Köln", "Genève"]})


def xls(path):
    sheet = (book := xlwt.Workbook()).add_sheet("Seen")
    for row, cells in enumerate([TABLE.columns, *TABLE.to_numpy()]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(str(path))


def with_chart_sheet(path):
    TABLE.to_excel(content := io.BytesIO(), index=False, engine="openpyxl")
    book, chart = openpyxl.load_workbook(content), openpyxl.chart.BarChart()
    chart.add_data(openpyxl.chart.Reference(book.active, 1, 2, 1, 4))
    book.create_chartsheet("Chart", 0).add_chart(chart)
    book.save(path)


def excel(engine):
    def write(path):
        TABLE.to_excel(content := io.BytesIO(), index=False, engine=engine)
        path.write_bytes(content.getvalue())

    return write


def saved(name):
    return lambda path: shutil.copy(FILES / name, path)


WRITERS = {
    "CSV": lambda path: TABLE.to_csv(path, index=False),
    "TSV in UTF-16": lambda path: TABLE.to_csv(path, sep="\t", encoding="utf-16"),
    "gzip": lambda path: TABLE.to_csv(path, sep=";", compression="gzip"),
    "between spaces": lambda path: path.write_text(TABLE.assign(crew=5).to_string(index=False)),
    "write.table from R": saved("write_table.txt"),
    "write.table from R, tabs": saved("write_table_tabs.txt"),
    "write.table from R, no quotes": saved("write_table_bare.txt"),
    "write.table": lambda path: TABLE.set_axis(["1", "2", "3"]).to_csv(
        path, sep=" ", quoting=2, index_label=False
    ),
    "write.table, tabs": lambda path: TABLE.set_axis(["a", "b", "c"]).to_csv(
        path, sep="\t", index_label=False
    ),
    "JSON": lambda path: TABLE.to_json(path, orient="records"),
    "JSON Lines": lambda path: TABLE.to_json(path, orient="records", lines=True),
    "Parquet": TABLE.to_parquet,
    "xlsx": excel("xlsxwriter"),
    "ods": excel("odf"),
    "xls": xls,
    "chart sheet": with_chart_sheet,
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_format_is_told_from_its_content(name, tmp_path):
    WRITERS[name](path := tmp_path / "file")
    with path.open("rb") as file:
        for data in path, path.read_bytes(), file, file:
            rows = open_source(data).fetch("serial", "town")
            assert list(map(int, rows["serial"])) == [30, 600, 1204]
            assert rows["town"] == TABLE["town"].tolist()


def test_an_open_file_is_called_by_its_name_which_is_never_a_path():
    file = io.StringIO("serial\n30\n60\nlost\n")
    file.name = __file__
    with pytest.raises(hc.Question, match=r"row 4 of .*test_formats\.py"):
        hc.Serials.from_file(file)


def test_a_strict_workbook_keeps_its_formats():
    sheet = openpyxl.Workbook().active
    sheet.append(["date"])
    sheet.append([dt.date(2025, 3, 1)])
    sheet["A2"].number_format = "mmm-yy"
    sheet.parent.save(usual := io.BytesIO())
    with zipfile.ZipFile(usual) as old, zipfile.ZipFile(strict := io.BytesIO(), "w") as new:
        for part in old.namelist():
            xml = old.read(part)
            for name in (b"officeDocument/%brelationships", b"spreadsheetml/%bmain"):
                transitional = b"schemas.openxmlformats.org/" + name % b"2006/"
                xml = xml.replace(transitional, b"purl.oclc.org/ooxml/" + name % b"")
            new.writestr(part, xml)
    assert open_source(strict.getvalue()).sample == {"date": ["2025-03"]}


def test_a_strict_workbook_from_elsewhere_has_months():
    sample = open_source(FILES / "months_strict.xlsx").sample
    assert sample["date"] == [f"2024-{month:02}" for month in range(1, 9)]


@pytest.mark.parametrize("name", ["looks.ods", "looks.xlsx"])
def test_what_libreoffice_saves_is_read_as_it_looks(name):
    assert open_source(FILES / name, hidden_rows="skip").sample == {
        "model": ["Pro", "Pro", "Mini"],
        "serial": ["A-0030", "A-0060", "A-0412"],
        "built": ["2025-03", "2025-04", "2025-06"],
        "sold": ["2025-03-25", "2025-04-02", "2025-07-01"],
    }


def test_merged_counts_in_an_old_workbook_count_once():
    table = hc.proportion_groups(FILES / "merged_counts.xls")
    assert (sum(table["successes"]), sum(table["trials"])) == (76, 1540)


def test_the_answer_says_what_is_not_seen_in_an_old_workbook(tmp_path):
    for name, warned in ("xls", True), ("xlsx", False), ("ods", False):
        WRITERS[name](path := tmp_path / name)
        seen = " ".join(hc.Serials.from_file(path).account().seen)
        assert ("Hidden rows and number formats are not seen" in seen) == warned


@pytest.mark.parametrize(
    ("shown", "read"),
    [("Mar 25", "2025-03"), ("03/2025", "2025-03"), ("2025", "2025"), ("1 Mar", "2025-03-01")],
)
def test_a_date_in_opendocument_has_the_precision_that_it_shows(shown, read):
    book, table = odf.opendocument.OpenDocumentSpreadsheet(), odf.table.Table(name="Seen")
    book.spreadsheet.addElement(table)
    table.addElement(row := odf.table.TableRow())
    row.addElement(cell := odf.table.TableCell(valuetype="date", datevalue="2025-03-01"))
    cell.addElement(odf.text.P(text=shown))
    book.write(content := io.BytesIO())
    assert open_source(content.getvalue()).sample == {"column 1": [read]}


def test_opendocument_is_read_as_it_looks():
    book, table = odf.opendocument.OpenDocumentSpreadsheet(), odf.table.Table(name="Seen")
    book.spreadsheet.addElement(table)

    def cell(text, **attributes):
        made = odf.table.TableCell(**{"valuetype": "string"} | attributes)
        made.addElement(odf.text.P(text=text))
        return made

    def code(number):
        return cell(f"A-{number:04}", valuetype="float", value=number)

    for cells, visibility in [
        ([cell("model"), cell("serial")], "visible"),
        ([cell("Pro", numberrowsspanned=2), code(30)], "visible"),
        ([odf.table.CoveredTableCell(), code(60)], "visible"),
        ([cell("Mini"), code(95)], "collapse"),
    ]:
        table.addElement(row := odf.table.TableRow(visibility=visibility))
        for each in cells:
            row.addElement(each)
    book.write(content := io.BytesIO())
    source = open_source(content.getvalue(), hidden_rows="skip")
    assert source.sample == {"model": ["Pro", "Pro"], "serial": ["A-0030", "A-0060"]}


@pytest.mark.parametrize("name", ["locked.xlsx", "locked.xls", "locked.ods"])
def test_a_locked_workbook_is_called_that(name):
    with pytest.raises(hc.InputError, match="locked with a password"):
        hc.Serials.from_file(FILES / name)


@pytest.mark.parametrize("rows", [3, 300_000])
def test_a_row_past_the_limit_is_refused(rows):
    content = "serial,model\n" + "30,A\n" * rows + f"60,{'x' * 2_100_000}\n90,B\n"
    for read in hc.Serials.from_file, lambda data: hc.estimate_groups(data, by="model"):
        with pytest.raises(hc.InputError, match="more than 2 MB"):
            read(content.encode())


def test_working_copies_last_as_long_as_their_source(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    content = gzip.compress(b"serial\n" + b"30\n" * 400_000)
    with open_source(content) as source:
        assert list(tmp_path.glob("*/*"))
    assert not list(tmp_path.iterdir())
    source = open_source(content)
    assert source.sample["serial"][0] == "30"
    del source
    gc.collect()
    assert not list(tmp_path.iterdir())


def test_threads_share_nothing():
    def highest(top):
        return hc.Serials.from_file(f"serial\n30\n60\n{top}\n".encode()).highest

    assert list(ThreadPoolExecutor(4).map(highest, range(1000, 1040))) == list(range(1000, 1040))


def test_a_small_file_needs_no_engine(tmp_path):
    for name in "CSV", "JSON", "JSON Lines", "ods", "xlsx":
        WRITERS[name](tmp_path / name)
    code = """
import sys, headcount
[headcount.Serials.from_file(path) for path in sys.argv[1:]]
assert not {"duckdb", "narwhals", "chardet"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code, *tmp_path.iterdir()], check=True)
