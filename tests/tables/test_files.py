"""Files as people save them give the clean file's serials, or a message with the cause."""

import gzip
import io
import subprocess
import sys

import duckdb
import openpyxl
import pytest

from headcount import InputError, estimate, estimate_groups
from headcount._serials.reader import frames as serial_frames
from headcount._tables.sources import base, open_source
from headcount._tables.sources.engine import to_lists
from reading import read_series

SERIALS = [30, 600, 1204]
TABLE = "tank,town\n30,Zürich\n1204,Köln\n600,Genève\n"


@pytest.fixture(params=["small", "large"])
def save(request, tmp_path, monkeypatch):
    """Write a file, whose serials are read by Python or, as a large one's are, by DuckDB."""
    if request.param == "large":
        monkeypatch.setattr(base, "LARGE_BYTES", 0)

    def save(content, name="seen.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def serials(data, **options):
    [sample] = read_series(data, **options).values()
    return sample.values.tolist()


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


FILES = {
    "plain": TABLE,
    **{f"separated by {mark!r}": TABLE.replace(",", mark) for mark in [";", "\t", "|", ", "]},
    **{f"ended by {end!r}": TABLE.replace("\n", end) for end in ["\r\n", "\r", ",\n", "\n\n"]},
    **{name: TABLE.encode(name) for name in ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"]},
    "mixed line ends": TABLE.replace("\n", "\r\n", 2),
    "gzip": gzip.compress(TABLE.encode(), mtime=0),
    "title": "Tanks seen in 1944\n\n" + TABLE,
    "padded title": "Tanks,\n,\n" + TABLE,
    "title of two lines": '"Tanks\nseen",\n' + TABLE,
    "export details": "Exported,2024-01-05\nBy,Depot\n\n" + TABLE,
    "separator line": "sep=;\n" + TABLE.replace(",", ";"),
    "total": TABLE + "Total,3\n",
    "separator rows": TABLE + ",\n,\n",
    "short rows": "tank,town\n30\n1204,Köln\n600\n",
    "quotes": '"tank","note"\n"30","a, b"\n"1,204","two\nlines"\n"600",""""\n',
    "space before quotes": 'town, tank\nA, 30\nB, "1,204"\nC, 600\n',
    "spaces around quotes": 'town,tank\nA,30\nB,  "1,204" \n"C" ,600\n',
    "decimal commas": "tank;Preis\n30,00;10,50\n1204,00;10,50\n600,00;10,50\n",
    "a very long cell": TABLE.replace("Köln", "x" * 200_000),
    "Markdown": "| tank | town |\n| :-- | :-: |\n| 30 | A |\n| 1,204 | B |\n| 600 | C |\n",
    "psql": " tank | town\n------+------\n   30 | A\n 1204 | B\n  600 | C\n(3 rows)\n",
    "psql with nulls": " a | tank\n---+-----\n A | 30\n   | 1204\n C | 600\n(3 Zeilen)\n",
    "decimal commas in one column": "serial\n30,00\n1204,00\n600,00\n",
    "header of two rows": "Seen,Place\n" + TABLE.replace("tank", "serial"),
    "heading over some columns": ",Place\n" + TABLE,
    "psql with one column": " tank\n------\n   30\n 1204\n  600\n(3 rows)\n",
    "MySQL": "+------+\n| tank |\n+------+\n|   30 |\n| 1204 |\n|  600 |\n+------+\n",
    "spaces": "# seen in 1944\n# serial crew town\n30 5 A\n1204  4 B\n600 5 C\n",
    "units": TABLE.replace("town\n", "town\n-,(nearest)\n"),
    "a currency among the units": "tank,paid\n-,$\n30,1.5\n1204,2.5\n600,9.99\n",
    "JSON with a last comma": '{"tank": 30,}\n{"tank": 1204}\n{"tank": 600}\n',
    "byte order mark, no header": "\ufeff30,Zürich\n1204,Köln\n600,Genève\n",
    "byte order mark, quoted title": '\ufeff"Tanks\nseen",\n' + TABLE,
    "byte order mark, JSON": '\ufeff{"tank": 30}\n{"tank": 1204}\n{"tank": 600}\n',
    "byte order mark, quotes": '\ufeff"30","a,b"\n"1204","c"\n"600","d"\n',
    "no header": "30,Zürich\n1204,Köln\n600,Genève\n",
    "index without a name": ",serial\n0,30\n1,1204\n2,600\n",
    "dates, prices": "on,tank,paid\n2023-05-01,30,9.99\n5/2/23,600,$1.50\n2023/05/03,1204,2.5\n",
    "list": "30\n1204\n600",
    "list with prefixes": "INV-001204\nINV-000030\ninv 600\n",
    "list under a title": "Tanks we saw\nchassis\n30\n1204\n600\n",
    "list under a comment": "# Source: depot\ntank\n30\n1204\n600\n",
    "list under a title with a year": "Register 2024\n30\n1204\n600\n",
    "list that starts with a word": "Serial No. 1204\n30\n600\n",
    "numbered name": "col1\n30\n1204\n600\n",
    "thousands": "tank\n30\n1,204\n600\n",
    "thousands first": "1,204\n30\n600\n",
    "one line": "30 1204  600\n",
    "one line with commas": "30,1204,600",
    "one line with thousands": "30 1,204 600",
    "one line with prefixes": "INV 30, INV 1,204, INV 600,",
    "details with a number": "Rows,3\n\n" + TABLE.replace("tank", "serial"),
    "wrapped line": "30 1204\n600\n",
    "wrapped line with prefixes": "A30 A1204\nA600\n",
    "wrapped line with commas": "30, 1204,\n600\n",
    "JSON Lines": '{"tank": 30}\n\n{"tank": "1,204", "town": "Köln"}\n{"tank": 600.0}\n',
    "JSON objects": '[\n{"tank": 30},\n{"tank": 1204},\n{"tank": 600}\n]',
    "JSON numbers": "[30, 1204, 600]",
    "JSON numbers on lines": "[\n 30,\n 1204,\n 600\n]",
}


@pytest.mark.parametrize("name", FILES)
def test_forms_of_one_file(save, name):
    assert serials(save(FILES[name])) == SERIALS


@pytest.mark.parametrize(
    ("encoding", "towns"),
    [
        *((name, ["Zürich", "Köln", "Genève"]) for name in ("utf-8", "utf-16", "cp1252")),
        ("cp1250", ["Łódź", "Kraków", "Gdańsk", "Poznań"]),
        ("cp1251", ["Москва", "Казань", "Нижний Новгород", "Екатеринбург", "Новосибирск"]),
        ("gbk", ["北京", "上海", "广州"]),
        ("cp932", ["東京", "大阪"]),
        ("utf-8", ["Köln", "charset=cp1251"]),
    ],
)
def test_text_keeps_its_accents(save, encoding, towns):
    text = "tank,town\n" + "".join(f"30,{town}\n" for town in towns)
    assert open_source(save(text.encode(encoding))).fetch("town")["town"] == towns


def test_an_encoding_can_be_named(save):
    path = save("tank,town\n30,Å\n".encode("mac_roman"))
    assert open_source(path, encoding="mac_roman").fetch("town")["town"] == ["Å"]
    assert "was read as" in open_source(path).remarks()[0]
    with pytest.raises(InputError, match="cannot be read as utf-8"):
        open_source(path, encoding="utf-8")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "nothing in"),
        ("tank\n", "no serials in column 'tank'"),
        ("tank,town\n", "no rows"),
        ("Title\n\ntank,town\n30,A\n\nsixty,B\n", r"'sixty' \(row 6 of .*seen.csv\)"),
        ("tank\nunknown\n30\n60\n", r"'unknown' \(row 2"),
        ("tank\n30\n--\n60\n", r"'--' \(row 3"),
        ("id,hull\n30,7\n60,2\n", "Which column"),
        ("name,town\nA,B\n", "No column"),
        ("1,204\n2,317\n", "one number or several"),
        ("120,450\n", "one number or several"),
        ("serials\n30, 60, 90\n", "Row 2 .* more cells"),
        ("crew,tank\n1,lost\n2,lost\n1,30\n", "Which column"),
        ("tank,town\n30,A\n60,B\n1,204,C\n", "Row 4 .* more cells"),
        ('tank,town\n30,"A\n60,B\n', "quotes"),
        ("tank,crew\n1.23457E+17,5\n1.23458E+17,2\n", "Which column"),
        ('{"tank": 30}\n{"tank": \n', "as JSON: .*line [23]"),
        ('// seen, "so far"\n{"tank": 30}\n', "as JSON: .*unexpected character"),
        (b"PAR1 cut short", "Cannot read"),
        (b"PK\x03\x04 cut short", "as a workbook"),
        (gzip.compress(TABLE.encode(), mtime=0)[:20], "Cannot read"),
        (bytes(range(256)) * 4, "not text"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_messages(save, content, cause):
    with pytest.raises(InputError, match=cause):
        read_series(save(content))


@pytest.mark.parametrize("last", ["1,204,C\n", '60,"B\n90,C\n'])
def test_damage_far_below_the_header_loses_no_row(save, last):
    with pytest.raises(InputError, match=r"[Rr]ow 302 of"):
        read_series(save("tank,town\n" + "30,A\n" * 300 + last))


def test_a_damaged_row_is_named_in_estimates_by_group(tmp_path):
    (path := tmp_path / "a.csv").write_text("tank,town\n" + "30,A\n" * 300 + "1,204,C\n")
    with pytest.raises(InputError, match="Row 302 of"):
        estimate_groups(path, by="town")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("head", ["", "tank,note|", '"Tanks\nseen",||tank,note|'])
def test_line_breaks_within_cells(save, head, end):
    path = save((head + '30,"two\nlines"|600,a|1204,b|').replace("|", end))
    assert list(to_lists(open_source(path).frame()).values()) == [
        ["30", "600", "1204"],
        ["two\nlines", "a", "b"],
    ]


def test_the_lines_of_a_log_stay_whole(save):
    lines = [f"overflow in func_{at} src/a.c:{at}" for at in (5, 7, 12)]
    assert open_source(save("\n".join(lines), "fuzz.log")).sample == {"column 1": lines}


def test_a_first_value_of_another_series_is_not_taken_for_a_header(save):
    assert list(read_series(save("A1204\nA7\n30\n60\n90\n"))) == ["", "A"]
    with pytest.raises(InputError, match=r"'A1204' \(row 1"):
        read_series(save("A1204\n30\n60\n"))


def test_a_first_value_without_digits_is_not_taken_for_a_header(save):
    assert serials(save("FF\n1A\n2B\n"), base=16) == [0x1A, 0x2B, 0xFF]


def test_blanks_repeats_and_skipped_values_are_counted(save):
    path = save("tank,town\n30,A\n,B\n30,C\nlost,D\n60,E\n")
    sample = read_series(path, skip_unreadable=True)[""]
    assert (sample.seen, sample.blanks, sample.repeats, sample.skipped) == (2, 1, 1, 1)


@pytest.mark.parametrize("serial", [123456789012345678, 89014103211118510721])
@pytest.mark.parametrize("form", ["id,x\n{},a\n,b\n", '{{"id": {}}}\n{{"id": null}}\n'])
def test_long_ids_stay_exact(save, form, serial):
    assert serials(save(form.format(serial))) == [serial]


def test_column_names(save):
    path = save(" Tank No. ,count,Count\n30,1,2\n")
    assert serials(path, column="tank_no") == [30]
    with pytest.raises(InputError, match=r"no column 'hull'. Which holds the serials"):
        read_series(path, column="hull")


def test_several_files(save, tmp_path):
    paths = save("tank,town\n30,A\n", "a.csv"), save("Town;Tank\nB;600\nC;1204\n", "b [1].csv")
    assert serials(tmp_path / "*.csv") == serials(paths) == SERIALS
    save("tank,town\nlost,D\n30,E\n", "c.csv")
    with pytest.raises(InputError, match=r"row 2 of .*c\.csv"):
        read_series(tmp_path / "*.csv")
    save("hull\n30\n", "d.csv")
    with pytest.raises(InputError, match="Choose files that agree"):
        read_series(tmp_path / "*.csv")


def test_a_name_with_glob_characters_is_one_file(save):
    save("tank\n7\n", "it's 1.csv")
    assert serials(save(TABLE, "it's [1].csv")) == SERIALS


def test_parquet(tmp_path):
    for part, values in enumerate(["30, 600", "1204, NULL"]):
        duckdb.sql(f"SELECT unnest([{values}]) AS tank").to_parquet(f"{tmp_path}/{part}.parquet")
    sample = read_series(tmp_path / "*.parquet")[""]
    assert (sample.values.tolist(), sample.blanks) == (SERIALS, 1)


def test_workbooks(tmp_path):
    rows = [[], [None, "Tanks"], [None, "no", "town"], *([None, each, "A"] for each in SERIALS)]
    path = workbook(tmp_path / "a.xlsx", About=[["Notes on this file"]], Seen=rows)
    assert serials(path) == SERIALS
    assert open_source(path).fetch("no").numbers == [4, 5, 6]
    path = workbook(tmp_path / "b.xlsx", May=rows, June=[[7]])
    assert serials(f"{path}#june") == [7]
    with pytest.raises(InputError, match=r"several sheets"):
        read_series(path)


def test_a_long_number_that_a_spreadsheet_rounded_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"row 2 .* formatted as text"):
        read_series(workbook(tmp_path / "a.xlsx", Seen=[["id"], [1.23456789012345e17]]))


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TABLE.encode("utf-16"))))
    assert serials("-") == SERIALS


def test_missing_files(tmp_path):
    with pytest.raises(InputError, match="There is no file"):
        open_source(tmp_path / "missing.csv")
    with pytest.raises(InputError, match="is a folder"):
        open_source(tmp_path)


def test_limits(monkeypatch):
    monkeypatch.setattr(base, "MAX_FETCHED_ROWS", 10)
    monkeypatch.setattr(serial_frames, "MAX_SERIALS", 20)
    endless = duckdb.connect().sql("SELECT range AS id FROM range(1000000000000)")
    with pytest.raises(InputError, match="more than 10 rows"):
        open_source(endless).fetch("id")
    with pytest.raises(InputError, match="more than 20 rows"):
        read_series(endless)


def test_files_need_no_frame_library_and_leave_nothing_behind(tmp_path):
    (tmp_path / "a.csv").write_text(TABLE + "30,A\n" * 300_000, encoding="utf-8")
    duckdb.sql("SELECT 'A-7' AS id").to_parquet(str(tmp_path / "b.parquet"))
    code = f"""
import os, sys, tempfile
sys.modules.update(pandas=None, polars=None, pyarrow=None)
import headcount as hc
os.chdir({str(tmp_path)!r}); tempfile.tempdir = {str(tmp_path)!r}
print(hc.Serials.from_file("a.csv"), hc.Serials.from_file("b.parquet"))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout == "Serials([30, 600, 1204]) Serials([7])\n", done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "b.parquet"]


def test_a_month_of_arxiv_ids(shared):
    pattern = r"(?P<group>\d{4})\.(?P<serial>\d{4,5})"
    month = read_series(shared / "data/arxiv_citations.csv", pattern=pattern)["2305"]
    assert (month.seen, estimate(month).median()) == (23, 19_100)


@pytest.mark.parametrize("note", ["a\0b", "\x1b[31mred\x1b[0m", "\x1b[31mred!\x1b[0m"])
def test_control_characters_do_not_change_the_encoding(save, note):
    source = open_source(save(f"serial,note\n30,{note}\n60,c\n"))
    assert source.fetch("serial")["serial"] == ["30", "60"]
