"""A sheet of a workbook, as it looks on the screen.

Calamine reads the values. It gives neither number formats nor hidden rows, skips a formula that
has no stored value, and allocates the whole rectangle up to the farthest cell, so those are seen
to in the XML of an .xlsx or .ods file.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from io import BytesIO
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import Element, ParseError, fromstring
from zipfile import BadZipFile, ZipFile, is_zipfile

from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._core.wording import counted
from headcount._tables.cells import as_text
from headcount._tables.options import ReadOptions
from headcount._tables.sources.base import SAMPLE_ROWS
from headcount._tables.sources.files import File
from headcount._tables.sources.header import has_digit
from headcount._tables.sources.sheets import Sheet, make_sheet

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

# A workbook is read whole, and takes some twenty times its size in memory.
MAX_MEGABYTES = 100
# A spreadsheet keeps 15 digits of a number, and turns the rest into zeros.
_EXACT_BELOW = 1e15
# The stream that holds a locked .xlsx file (MS-OFFCRYPTO).
_LOCKED = "EncryptedPackage".encode("utf-16-le")

Position = tuple[int, int]
"""A cell's row and column, from 0."""
Format = Callable[[object], str | None]
"""Gives a value as its cell shows it, where that says more than the value does."""

_FILLED_CELL = rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)>'
_HIDDEN_ROW = rb'<row(?=[^>]* hidden="(?:1|true)")[^>]* r="(\d+)"'
_UNCOMPUTED = re.compile(
    rb'(<c r="\w+")(?![^>]* t="str")[^>]*><f\b(?:[^>]*/>|[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_BUILT_IN_FORMATS = {"17": "mmm-yy"}
_TOKEN = re.compile(r'"[^"]*"|\[[^]]*]|\\.|.')
# A number that shows a prefix or leading zeros is a code, unlike one with a currency or a unit.
_CODE = re.compile(r"[^\W\d_][\w /#-]*\d|\d+[/-][\d/-]+|0\d[\w /-]*")
# A sheet may span this many cells, or a hundred for each that is filled.
_SMALL_AREA = 1_000_000
_MOST_STRAYS = 10


@dataclass
class Looks:
    """A sheet's formats, hidden rows, merges (top, column, bottom), and cells that were removed."""

    formats: dict[Position, Format] = field(default_factory=dict)
    hidden: list[int] = field(default_factory=list)
    merged: list[tuple[int, int, int]] = field(default_factory=list)
    strays: int = 0


def workbook_sheet(file: File, options: ReadOptions) -> Sheet:
    """Read the sheet that was asked for, or else the only visible one with data."""
    found, looks, titles = _open(file, options.get("sheet", file.sheet))
    rows, merged = _cells(found, looks)
    records = list(enumerate(rows, 1))
    hidden = sorted(row for row in looks.hidden if row <= len(rows) and any(rows[row - 1]))
    header = make_sheet(file.name, lambda: records[: 2 * SAMPLE_ROWS], options).header
    width = len(header.names)
    strays = looks.strays or any(any(cells[width:]) for cells in rows[header.above :])
    remarks = [f"Cells outside the table in {file.name} were left out."] if strays else []
    table = [(number, cells[:width]) for number, cells in records]
    left_out = {row: "part of a merged cell" for row in merged if row > header.above}
    hidden, questions = [row for row in hidden if row > header.above], []
    if options.get("hidden_rows") == "skip":
        left_out |= dict.fromkeys(hidden, "hidden")
    elif hidden and "hidden_rows" not in options:
        text = f"{file.name} has {counted(len(hidden), 'hidden row')}, read with the others."
        choices = [Choice("Leave out hidden rows", {"hidden_rows": "skip"})]
        questions.append(Question(text, [*choices, Choice("Keep them", {"hidden_rows": "keep"})]))
    sheet = make_sheet(file.name, lambda: table, options, header, left_out=left_out)
    return replace(sheet, titles=titles, remarks=remarks, questions=questions)


def _open(file: File, title: str | None) -> tuple[CalamineSheet, Looks, list[str]]:
    """Return a sheet, how it looks, and the names of it and of the other sheets."""
    import python_calamine as calamine

    if (megabytes := file.size / 1e6) > MAX_MEGABYTES:
        raise InputError(
            f"{file.name} has {megabytes:,.0f} MB, but a workbook may have {MAX_MEGABYTES} at "
            "most. Save it as CSV or Parquet."
        )
    with file.open() as stream:
        content = stream.read()
    try:
        if _LOCKED in content:
            raise calamine.PasswordError
        plain, looks, is_ods = _inspect(content)
        workbook = calamine.CalamineWorkbook.from_filelike(plain)
        tables = [s for s in workbook.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        visible = [s.name for s in tables if s.visible == calamine.SheetVisibleEnum.Visible]
        named = [s.name for s in tables if s.name.casefold() == str(title).casefold()]
        named = named if title is not None else []
        sheets = [
            workbook.get_sheet_by_name(each, load_merged_cells=not is_ods)
            for each in named or visible
        ]
    except calamine.PasswordError:
        raise InputError(f"{file.name} is locked with a password. Save it without one.") from None
    except (calamine.CalamineError, BadZipFile, ParseError, KeyError) as error:
        raise InputError(f"Cannot read {file.name} as a workbook: {error}. Check it.") from None
    filled = [sheet for sheet in sheets if sheet.height]
    filled = [each for each in filled if not _is_notes(each.to_python(nrows=SAMPLE_ROWS))] or filled
    if not filled:
        raise InputError(f"There is nothing in {file.name}. Check that it was saved in full.")
    if filled[1:] or (title is not None and not named):
        problem = "data on several sheets" if title is None else f"no sheet {title!r}"
        choices = [Choice(sheet.name, {"sheet": sheet.name}) for sheet in filled]
        raise Question(f"{file.name} has {problem}. Which should be read?", choices)
    [sheet] = filled
    found = looks.get(sheet.name, Looks())
    if not is_ods:
        found.merged += [(top, at, end) for (top, at), (end, _) in sheet.merged_cell_ranges]
    return sheet, found, list(dict.fromkeys([sheet.name, *visible]))


def _cells(sheet: CalamineSheet, looks: Looks) -> tuple[list[list[str]], set[int]]:
    """Return the cells as text, and the rows whose only numbers are merged with those above."""
    values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [list(map(_text, row)) for row in values]
    for (row, column), show in looks.formats.items():
        if row < len(rows) and column < len(rows[row]):
            rows[row][column] = show(values[row][column]) or rows[row][column]
    merged = set()
    # A merged cell labels all its rows. It stays in one column, or a title would be a header.
    for top, column, bottom in sorted(looks.merged, key=lambda each: -each[1]):
        for number, cells in enumerate(rows[top + 1 : bottom + 1], top + 2):
            if any(cells) and column < len(cells):
                # A number is a label, such as a year, only if it leads a row or its other numbers.
                leads = not any(cells[:column]) or any(map(has_digit, cells[column:]))
                if leads or not isinstance(values[top][column], float):
                    cells[column] = rows[top][column]
                elif not any(isinstance(each, float) for each in values[number - 1]):
                    merged.add(number)
    return rows, merged


def _text(cell: object) -> str:
    if isinstance(cell, float) and abs(cell) >= _EXACT_BELOW:
        return f"{cell:.14E}"
    return as_text(getattr(cell, "value", cell))  # An error cell has a value such as #REF!.


def _is_notes(rows: list[list[Any]]) -> bool:
    """Tell whether a sheet is mostly sentences, and has no number."""
    cells = [cell for row in rows for cell in row if cell != ""]
    if not all(isinstance(cell, str) for cell in cells):
        return False
    return 2 * sum(len(cell.split()) > 2 for cell in cells) >= len(cells)


def _inspect(content: bytes) -> tuple[BytesIO, dict[str, Looks], bool]:
    """Return the workbook for calamine, each sheet's looks, and whether it is OpenDocument."""
    archive = ZipFile(BytesIO(content)) if is_zipfile(BytesIO(content)) else None
    if archive and "xl/workbook.xml" in archive.namelist():
        looks, edited = _inspect_xlsx(archive)
        if edited:
            with ZipFile(copy := BytesIO(), "w") as new:
                for part in archive.namelist():
                    new.writestr(part, edited.get(part) or archive.read(part))
        return BytesIO(copy.getvalue() if edited else content), looks, False
    if archive and "content.xml" in archive.namelist():
        if b"encryption-data" in archive.read("META-INF/manifest.xml"):
            return BytesIO(content), {}, True
        tables = fromstring(archive.read("content.xml")).iterfind(".//{*}table")
        return BytesIO(content), {_own(each)["name"]: _ods_looks(each) for each in tables}, True
    return BytesIO(content), {}, False


def _own(element: Element) -> dict[str, str]:
    """Return attributes without their namespaces, which differ in a strict .xlsx file."""
    return {name.rpartition("}")[2]: value for name, value in element.items()}


def _ods_looks(table: Element) -> Looks:
    looks, top = Looks(), 0
    for row in table.iterfind(".//{*}table-row"):
        rows, column = range(top, top + int(_own(row).get("number-rows-repeated", 1))), 0
        for cell in row:
            own, text = _own(cell), "".join(cell.itertext()).strip()
            columns = range(column, column + int(own.get("number-columns-repeated", 1)))
            if "value" in own and _CODE.fullmatch(text):
                show = partial(_shown_as, text)
                looks.formats |= {(each, at): show for each in rows for at in columns}
            if "number-rows-spanned" in own:
                looks.merged.append((top, column, top + int(own["number-rows-spanned"]) - 1))
            column = columns.stop
        if _own(row).get("visibility", "visible") != "visible" and any(row.itertext()):
            looks.hidden += [each + 1 for each in rows]
        top = rows.stop
    return looks


def _shown_as(text: str, value: object) -> str:
    return text


def _inspect_xlsx(archive: ZipFile) -> tuple[dict[str, Looks], dict[str, bytes]]:
    """Return each sheet's looks, and the new content of the parts that calamine would misread."""
    relations = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    parts = {each.get("Id"): each.attrib["Target"].removeprefix("/xl/") for each in relations}
    styles, looks, edited = _formats(archive), {}, {}
    for sheet in map(_own, fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")):
        if (part := f"xl/{parts.get(sheet.get('id'))}") not in archive.namelist():
            continue
        xml, strays = _without_strays(original := archive.read(part), sheet["name"])
        if b"<f" in xml:
            xml = _UNCOMPUTED.sub(rb'\1 t="str"><v>#UNCALCULATED!</v></c>', xml)
        styled = rb'<c r="([A-Z]+)(\d+)"[^>]* s="(\d+)"[^>]*(?<!/)><[fv]'
        formats = {
            _position(letters, row): styles[int(style)]
            for letters, row, style in (re.findall(styled, xml) if styles else ())
            if int(style) in styles
        }
        hidden = list(map(int, re.findall(_HIDDEN_ROW, xml))) if b"hidden=" in xml else []
        looks[sheet["name"]] = Looks(formats, hidden, [], strays)
        if xml != original:
            edited[part] = xml
    return looks, edited


def _formats(archive: ZipFile) -> dict[int, Format]:
    """Return the styles that show a year and no day, or a number as a code."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    root = fromstring(archive.read("xl/styles.xml"))
    codes = _BUILT_IN_FORMATS | {
        each.attrib["numFmtId"]: each.attrib["formatCode"] for each in root.iterfind(".//{*}numFmt")
    }
    formats: dict[int, Format] = {}
    for index, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
        code = codes.get(style.get("numFmtId", ""), "").partition(";")[0]
        tokens = [each for each in _TOKEN.findall(code.replace("General", "#")) if each[0] != "["]
        signs = {each.lower() for each in tokens if len(each) == 1}
        if "y" in signs and "d" not in signs:
            formats[index] = partial(_period, len("2025-01" if "m" in signs else "2025"))
        elif signs & {"0", "#"} and _code(tokens, 1.0):
            formats[index] = partial(_code, tokens)
    return formats


def _period(length: int, value: object) -> str | None:
    return value.isoformat()[:length] if isinstance(value, date) else None


def _code(tokens: list[str], value: object) -> str | None:
    """Put a whole number's digits in the places of a format, from the right.

    Examples
    --------
    >>> _code(['"A-"', "0", "0", "0"], 45.0), _code(["0", '" kg"'], 45.0)
    ('A-045', None)
    """
    if not (isinstance(value, float | int) and 0 <= value < 1e15 and value == int(value)):
        return None
    places = [at for at, token in enumerate(tokens) if token in ("0", "#")]
    digits, shown = str(int(value)), [each.strip('"').removeprefix("\\") for each in tokens]
    for at in reversed(places):
        taken = digits if at == places[0] else digits[-1:]
        shown[at], digits = taken or tokens[at].strip("#"), digits[:-1]
    padded = "00" in "".join(tokens) and re.fullmatch(r"[\w /-]+", "".join(shown))
    return "".join(shown) if padded or _CODE.fullmatch("".join(shown)) else None


def _without_strays(xml: bytes, title: str) -> tuple[bytes, int]:
    """Remove the few cells that make a sheet's rectangle vast, and count them."""
    cells = re.findall(_FILLED_CELL, xml)
    limit = max(_SMALL_AREA, 100 * len(cells))
    for strays in range(_MOST_STRAYS + 1):
        last = max(
            (letters for letters, _ in cells), key=lambda each: (len(each), each), default=b"A"
        )
        bottom, right = _position(last, cells[-1][1] if cells else b"1")
        if (bottom + 1) * (right + 1) <= limit:
            return xml, strays
        # Cells stand in the order of their rows. The stray is the lowest or the farthest right.
        far_down = bottom > 2 * int(cells[max(len(cells) - _MOST_STRAYS - 1, 0)][1]) + 1000
        stray = cells[-1] if far_down else next(cell for cell in cells if cell[0] == last)
        cells.remove(stray)
        xml = re.sub(rb'<c r="%b%b".*?</c>' % stray, b"", xml, count=1, flags=re.DOTALL)
    raise InputError(f"Sheet {title!r} has cells far from its table. Delete them, or save as CSV.")


def _position(letters: bytes, row: bytes) -> Position:
    column = 0
    for letter in letters:
        column = 26 * column + letter - ord("A") + 1
    return int(row) - 1, column - 1
