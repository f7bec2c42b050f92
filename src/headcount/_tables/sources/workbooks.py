"""A sheet of a workbook, as it looks on the screen.

Calamine reads the values. It gives neither number formats nor hidden rows, skips a formula that
has no stored value, and allocates the whole rectangle up to the farthest cell, so those are seen
to in the XML of an .xlsx or .ods file.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import partial
from io import BytesIO
from itertools import product
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError, fromstring
from zipfile import BadZipFile, ZipFile

import python_calamine as calamine

from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._core.wording import counted
from headcount._tables.cells import as_text
from headcount._tables.options import ReadOptions
from headcount._tables.sources.base import SAMPLE_ROWS
from headcount._tables.sources.files import File
from headcount._tables.sources.header import has_digit
from headcount._tables.sources.sheets import Sheet, header_of, make_sheet

# A workbook is read whole, and takes some twenty times its size in memory.
MAX_MEGABYTES = 100
# A spreadsheet keeps 15 digits of a number, and turns the rest into zeros.
_EXACT_BELOW = 1e15
# The stream that holds a locked .xlsx file (MS-OFFCRYPTO), and the records BOF and FilePass that
# open a locked .xls file (MS-XLS).
_LOCKED = "EncryptedPackage".encode("utf-16-le") + rb"|\x09\x08\x10\0(?s:.{16}|.{20})\x2f\0"
_FILLED_CELL = rb'<c r="([A-Z]+)(\d+)"([^>]*)(?<!/)>'
_HIDDEN_ROW = rb'<row(?=[^>]* hidden="(?:1|true)")[^>]* r="(\d+)"'
_UNCOMPUTED = rb'(<c r="\w+")(?![^>]* t="str")[^>]*><f\b([^>]*/>|[^<]*</f>)(<v ?/>|<v></v>)?</c>'
_BUILT_IN_FORMATS = {"17": "mmm-yy"}
_TOKEN = re.compile(r'"[^"]*"|\[[^]]*]|\\.|.')
# A number that shows a prefix or leading zeros is a code, unlike one with a currency or a unit.
_CODE = re.compile(r"[^\W\d_][\w /#-]*\d|\d+[/-][\d/-]+|0\d[\w /-]*")
# A sheet may span this many cells, or a hundred for each that is filled.
_SMALL_AREA = 1_000_000
_MOST_STRAYS = 10

Position = tuple[int, int]
"""A cell's row and column, from 0."""
Format = Callable[[Any], str | None]
"""Gives a value as its cell shows it, where that says more than the value does."""


class Looks(NamedTuple):
    """A sheet's formats and hidden rows, its merges if calamine lacks them, and any lost cells."""

    formats: Mapping[Position, Format] = {}
    hidden: Sequence[int] = ()
    merged: Sequence[tuple[Position, Position]] | None = None
    strays: bool = False


def workbook_sheet(file: File, options: ReadOptions) -> Sheet:
    """Read the sheet that was asked for, or else the only visible one with data."""
    name = file.name
    try:
        workbook, seen = _open(file)
        found, titles = _choose(workbook, seen, options.get("sheet", file.sheet), name)
    except calamine.PasswordError:
        raise InputError(f"{name} is locked with a password. Save it without one.") from None
    except (calamine.CalamineError, BadZipFile, ParseError, KeyError) as error:
        raise InputError(f"Cannot read {name} as a workbook: {error}. Check it.") from None
    rows, merged = _cells(found, looks := seen.get(found.name, Looks()))
    header = header_of(name, enumerate(rows, 1), options, expected=True, row_names=False)
    width, remarks, questions = len(header.names), [], []
    if looks.strays or any(any(cells[width:]) for cells in rows[header.above :]):
        remarks.append(f"Cells outside the table in {name} were left out.")
    if not seen:
        remarks.append(
            f"Hidden rows and number formats are not seen in {name}. If it has any, such as "
            "prefixes or dates shown as months, save it as .xlsx."
        )
    left_out = {row: "part of a merged cell" for row in merged if row > header.above}
    hidden = [row for row in looks.hidden if header.above < row <= len(rows) and any(rows[row - 1])]
    if options.get("hidden_rows") == "skip":
        left_out |= dict.fromkeys(hidden, "hidden")
    elif hidden and "hidden_rows" not in options:
        text = f"{name} has {counted(len(hidden), 'hidden row')}, read with the others."
        choices = [Choice("Leave out hidden rows", {"hidden_rows": "skip"})]
        questions.append(Question(text, [*choices, Choice("Keep them", {"hidden_rows": "keep"})]))
    table = [(number, cells[:width]) for number, cells in enumerate(rows, 1)]
    sheet = make_sheet(name, lambda: table, options, header, left_out=left_out)
    return sheet._replace(titles=titles, remarks=remarks, questions=questions)


def _open(file: File) -> tuple[calamine.CalamineWorkbook, dict[str, Looks]]:
    """Return the workbook, and the looks of each sheet if it is of XML."""
    if (megabytes := file.size / 1e6) > MAX_MEGABYTES:
        raise InputError(
            f"{file.name} has {megabytes:,.0f} MB, but a workbook may have {MAX_MEGABYTES} at "
            "most. Save it as CSV or Parquet."
        )
    content = file.path.read_bytes()
    archive = ZipFile(BytesIO(content)) if content.startswith(b"PK") else None
    parts = {part: archive.read(part) for part in archive.namelist()} if archive else {}
    manifest, looks = parts.get("META-INF/manifest.xml", b""), {}
    if b"encryption-data" in manifest or (not archive and re.search(_LOCKED, content)):
        raise calamine.PasswordError
    if "xl/workbook.xml" in parts:
        looks = _mend_xlsx(parts)
        with ZipFile(mended := BytesIO(), "w") as archive:
            for part in parts.items():
                archive.writestr(*part)
        content = mended.getvalue()
    elif "content.xml" in parts:
        tables = fromstring(parts["content.xml"]).iterfind(".//{*}table")
        looks = {_own(table)["name"]: _ods_looks(table) for table in tables}
    return calamine.CalamineWorkbook.from_filelike(BytesIO(content)), looks


def _choose(
    workbook: calamine.CalamineWorkbook, looks: Mapping[str, Looks], title: str | None, file: str
) -> tuple[calamine.CalamineSheet, list[str]]:
    """Return the sheet to read, and the titles of it and of the other visible sheets."""
    tables = [s for s in workbook.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    visible = [s.name for s in tables if s.visible == calamine.SheetVisibleEnum.Visible]
    named = [s.name for s in tables if title and s.name.casefold() == str(title).casefold()]
    sheets = [
        workbook.get_sheet_by_name(each, load_merged_cells=looks.get(each, Looks()).merged is None)
        for each in named or visible
    ]
    filled = [sheet for sheet in sheets if sheet.height]
    filled = [each for each in filled if not _is_notes(each.to_python(nrows=SAMPLE_ROWS))] or filled
    if not filled:
        raise InputError(f"There is nothing in {file}. Check that it was saved in full.")
    if filled[1:] or (title and not named):
        problem = f"no sheet {title!r}" if title else "data on several sheets"
        choices = [Choice(sheet.name, {"sheet": sheet.name}) for sheet in filled]
        raise Question(f"{file} has {problem}. Which should be read?", choices)
    return filled[0], list(dict.fromkeys([filled[0].name, *visible]))


def _is_notes(rows: list[list[Any]]) -> bool:
    """Tell whether a sheet is mostly sentences, and has no number."""
    cells = [cell for row in rows for cell in row if cell != ""]
    is_text = all(isinstance(cell, str) for cell in cells)
    return is_text and 2 * sum(len(cell.split()) > 2 for cell in cells) >= len(cells)


def _cells(sheet: calamine.CalamineSheet, looks: Looks) -> tuple[list[list[str]], set[int]]:
    """Return the cells as text, and the rows whose only numbers are merged with those above."""
    values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [list(map(_text, row)) for row in values]
    for (row, column), show in looks.formats.items():
        if row < len(rows) and column < len(rows[row]):
            rows[row][column] = show(values[row][column]) or rows[row][column]
    merged, spans = set(), sheet.merged_cell_ranges if looks.merged is None else looks.merged
    # A merged cell labels all its rows. It stays in one column, or a title would be a header.
    for (top, column), (bottom, _) in sorted(spans, key=lambda span: -span[0][1]):
        for number, cells in enumerate(rows[top + 1 : bottom + 1], top + 2):
            if any(cells) and column < len(cells):
                # A number is a label, such as a year, only if it leads a row or its other numbers.
                leads = not any(cells[:column]) or any(map(has_digit, cells[column:]))
                if leads or not isinstance(values[top][column], float | int):
                    cells[column] = rows[top][column]
                elif not any(isinstance(each, float | int) for each in values[number - 1]):
                    merged.add(number)
    return rows, merged


def _text(cell: object) -> str:
    if isinstance(cell, float) and abs(cell) >= _EXACT_BELOW:
        return f"{cell:.14E}"
    return as_text(getattr(cell, "value", cell))  # An error cell has a value such as #REF!.


def _own(element: Element) -> dict[str, str]:
    """Return attributes without their namespaces, which differ in a strict .xlsx file."""
    return {name.rpartition("}")[2]: value for name, value in element.items()}


def _ods_looks(table: Element) -> Looks:
    """Find the looks of an OpenDocument table, whose cells hold the text that they show."""
    formats, hidden, merged, top = dict[Position, Format](), list[int](), [], 0
    for row in table.iterfind(".//{*}table-row"):
        rows, column = range(top, top + int(_own(row).get("number-rows-repeated", 1))), 0
        for cell in row:
            own = _own(cell)
            columns = range(column, column + int(own.get("number-columns-repeated", 1)))
            if show := _ods_format(own, "".join(next(cell.iterfind("{*}p"), cell).itertext())):
                formats |= dict.fromkeys(product(rows, columns), show)
            if spanned := int(own.get("number-rows-spanned", 0)):
                merged.append(((top, column), (top + spanned - 1, column)))
            column = columns.stop
        if _own(row).get("visibility", "visible") != "visible" and any(row.itertext()):
            hidden += [each + 1 for each in rows]
        top = rows.stop
    return Looks(formats, hidden, merged)


def _ods_format(own: Mapping[str, str], text: str) -> Format | None:
    if day := own.get("date-value"):
        fields = [each.lstrip("0") for each in re.findall(r"\d+|[^\W\d]+", text)]
        # In 25-Mar the number may be the day, whatever the year.
        has_year = day[:4] in fields or (day[2:4] in text and day[8:10].lstrip("0") not in fields)
        return partial(_period, bool(fields[1:])) if has_year and not fields[2:] else None
    return (lambda _: text) if "value" in own and _CODE.fullmatch(text) else None


def _mend_xlsx(parts: dict[str, bytes]) -> dict[str, Looks]:
    """Edit the `parts` that calamine would misread, and return each sheet's looks."""
    relations = fromstring(parts["xl/_rels/workbook.xml.rels"])
    targets = {each.get("Id"): each.attrib["Target"].removeprefix("/xl/") for each in relations}
    styles, looks = _formats(fromstring(parts.get("xl/styles.xml", "<none/>"))), {}
    for sheet in map(_own, fromstring(parts["xl/workbook.xml"]).iterfind(".//{*}sheet")):
        if (part := f"xl/{targets.get(sheet.get('id'))}") not in parts:
            continue
        xml = _without_strays(parts[part], sheet["name"])
        formats = {
            _position(letters, row): styles[style[1]]
            for letters, row, rest in (re.findall(_FILLED_CELL, xml) if styles else ())
            if (style := re.search(rb' s="(\d+)"', rest)) and style[1] in styles
        }
        hidden = list(map(int, re.findall(_HIDDEN_ROW, xml))) if b"hidden=" in xml else []
        looks[sheet["name"]] = Looks(formats, hidden, strays=xml != parts[part])
        marked = rb'\1 t="str"><v>#UNCALCULATED!</v></c>'
        parts[part] = re.sub(_UNCOMPUTED, marked, xml) if b"<f" in xml else xml
    return looks


def _formats(styles: Element) -> dict[bytes, Format]:
    """Return the styles that show a year and no day, or a number as a code."""
    own = {each.get("numFmtId"): each.get("formatCode") for each in styles.iterfind(".//{*}numFmt")}
    formats: dict[bytes, Format] = {}
    for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
        code = ((_BUILT_IN_FORMATS | own).get(style.get("numFmtId")) or "").partition(";")[0]
        tokens = [each for each in _TOKEN.findall(code.replace("General", "#")) if each[0] != "["]
        signs = {each.lower() for each in tokens if len(each) == 1}
        if "y" in signs and "d" not in signs:
            formats[b"%d" % index] = partial(_period, "m" in signs)
        elif signs & {"0", "#"} and _code(tokens, 1.0):
            formats[b"%d" % index] = partial(_code, tokens)
    return formats


def _period(has_month: bool, value: object) -> str | None:
    return format(value, "%Y-%m" if has_month else "%Y") if isinstance(value, date) else None


def _code(tokens: list[str], value: object) -> str | None:
    """Put a whole number's digits in the places of a format, from the right.

    Examples
    --------
    >>> _code(['"A-"', "0", "0", "0"], 45.0), _code(["0", '" kg"'], 45.0)
    ('A-045', None)
    """
    if not (isinstance(value, float | int) and 0 <= value < _EXACT_BELOW and value == int(value)):
        return None
    places = [at for at, token in enumerate(tokens) if token in ("0", "#")]
    digits, shown = str(int(value)), [each.strip('"').removeprefix("\\") for each in tokens]
    for at in reversed(places):
        taken = digits if at == places[0] else digits[-1:]
        shown[at], digits = taken or tokens[at].strip("#"), digits[:-1]
    padded = "00" in "".join(tokens) and re.fullmatch(r"[\w /-]+", "".join(shown))
    return "".join(shown) if padded or _CODE.fullmatch("".join(shown)) else None


def _without_strays(xml: bytes, title: str) -> bytes:
    """Remove the few cells that make a sheet's rectangle vast."""
    cells = [cell[:2] for cell in re.findall(_FILLED_CELL, xml)]
    limit = max(_SMALL_AREA, 100 * len(cells))
    for _ in range(_MOST_STRAYS + 1):
        last = max({letters for letters, _ in cells}, key=lambda at: (len(at), at), default=b"A")
        bottom, right = _position(last, cells[-1][1] if cells else b"1")
        if (bottom + 1) * (right + 1) <= limit:
            return xml
        # Cells stand in the order of their rows. The stray is the lowest or the farthest right.
        far_down = bottom > 2 * int(cells[-_MOST_STRAYS - 1 :][0][1]) + 1000
        cells.remove(stray := cells[-1] if far_down else next(at for at in cells if at[0] == last))
        xml = re.sub(rb'(?s)<c r="%b%b".*?</c>' % stray, b"", xml, count=1)
    raise InputError(f"Sheet {title!r} has cells far from its table. Delete them, or save as CSV.")


def _position(letters: bytes, row: bytes) -> Position:
    column = sum((letter - ord("A") + 1) * 26**at for at, letter in enumerate(reversed(letters)))
    return int(row) - 1, column - 1
