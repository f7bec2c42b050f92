"""A sheet of a workbook, as it looks on the screen."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from headcount._core.errors import InputError
from headcount._tables.cells import as_text
from headcount._tables.messages import names_listed
from headcount._tables.sources.base import SAMPLE_ROWS
from headcount._tables.sources.sheets import Sheet, header_of
from headcount._tables.sources.xlsx import Position, inspect_xlsx

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

# A workbook is read whole, and takes some twenty times its size in memory.
MAX_MEGABYTES = 100
# A spreadsheet keeps 15 digits of a number, and turns the rest into zeros.
_EXACT_BELOW = 1e15
_FAR_ROWS = 20


def workbook_sheet(path: Path, name: str, title: str | None) -> Sheet:
    """Read the sheet called `title`, or else the only visible one with data."""
    import python_calamine as calamine

    if (megabytes := path.stat().st_size / 1e6) > MAX_MEGABYTES:
        raise InputError(
            f"{name} has {megabytes:,.0f} MB, but a workbook may have {MAX_MEGABYTES} at most. "
            "Save it as CSV or Parquet."
        )
    try:
        content, details = inspect_xlsx(path.read_bytes())
        workbook = calamine.CalamineWorkbook.from_filelike(content)
        visible = calamine.SheetVisibleEnum.Visible
        titles = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == visible]
        if title is not None:
            titles = [each for each in workbook.sheet_names if each.casefold() == title.casefold()]
        sheets = [workbook.get_sheet_by_name(each, load_merged_cells=True) for each in titles]
    except (calamine.CalamineError, BadZipFile, ParseError, KeyError) as error:
        raise InputError(f"Cannot read {name} as a workbook: {error}. Save it as CSV.") from None
    filled = [sheet for sheet in sheets if sheet.height]
    filled = [each for each in filled if not _is_notes(each.to_python(nrows=SAMPLE_ROWS))] or filled
    if len(filled) > 1 or not titles:
        choices = [sheet.name for sheet in filled] or workbook.sheet_names
        problem = "data on several sheets" if filled else f"no sheet {title!r}"
        raise InputError(
            f"{name} has {problem}. Name one of "
            f"{names_listed(choices)} after a #, as in '{path.name}#{choices[0]}'."
        )
    date_lengths, strays = details.get(filled[0].name, ({}, 0)) if filled else ({}, 0)
    records = list(enumerate(_cells(filled[0], date_lengths) if filled else [], 1))
    # The last filled row is a stray if many more empty rows lie above it than the table has.
    *above, last = [0, *(number for number, cells in records if any(cells))]
    if above[2:] and last - above[-1] > _FAR_ROWS + len(above):
        records, strays = records[: above[-1]], strays + 1
    header = header_of(records, name)
    width = len(header.names)
    strays += sum(any(cells[width:]) for _, cells in records[header.above :])
    left_out = [f"Cells outside the table in {name} were left out."] if strays else []
    records = [(number, cells[:width]) for number, cells in records]
    return Sheet(name, header, lambda: records, left_out=left_out).without_totals()


def _cells(sheet: CalamineSheet, date_lengths: Mapping[Position, int]) -> list[list[str]]:
    from python_calamine import MergedCellsNotSupported

    values = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows = [list(map(_text, row)) for row in values]
    for (row, column), length in date_lengths.items():
        if isinstance(values[row][column], date):
            rows[row][column] = rows[row][column][:length]
    try:
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        merged = []
    # A merged cell labels all its rows. It stays in one column, or a title would be a header.
    for (top, column), (bottom, _) in merged:
        for cells in rows[top + 1 : bottom + 1]:
            if any(cells) and column < len(cells):
                cells[column] = rows[top][column]
    return rows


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
