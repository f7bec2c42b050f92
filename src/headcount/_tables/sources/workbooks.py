"""A sheet of a workbook, as it looks on the screen."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._core.wording import counted
from headcount._tables.cells import as_text
from headcount._tables.options import ReadOptions
from headcount._tables.sources.base import SAMPLE_ROWS
from headcount._tables.sources.files import File
from headcount._tables.sources.header import has_digit
from headcount._tables.sources.looks import Looks, inspect_workbook
from headcount._tables.sources.sheets import Sheet, make_sheet

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

# A workbook is read whole, and takes some twenty times its size in memory.
MAX_MEGABYTES = 100
# A spreadsheet keeps 15 digits of a number, and turns the rest into zeros.
_EXACT_BELOW = 1e15
# The stream that holds a locked .xlsx file (MS-OFFCRYPTO).
_LOCKED = "EncryptedPackage".encode("utf-16-le")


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
        plain, looks, is_ods = inspect_workbook(content)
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
