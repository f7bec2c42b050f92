"""Workbooks, JSON and dicts of columns, whose cells arrive already apart."""

import json
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from headcount._core.errors import InputError
from headcount._tables.cells import is_blank
from headcount._tables.messages import names_listed
from headcount._tables.sources.base import SAMPLE_ROWS
from headcount._tables.sources.engine import sql_path
from headcount._tables.sources.header import Header, Record, column_names
from headcount._tables.sources.records import Sheet, header_of, text_columns

# These formats are read whole, and take some twenty times their size in memory.
MAX_MEGABYTES = 100
# A spreadsheet keeps 15 digits of a number, and turns the rest into zeros.
_SPREADSHEET_EXACT_BELOW = 1e15
# Numbers stay as they were written, so that none passes through a float.
_JSON = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)


def workbook_sheet(path: Path, name: str, title: str | None) -> Sheet:
    """Read the sheet called `title`, or else the only visible one with data."""
    import python_calamine as calamine

    _check_size(path, name)
    try:
        with path.open("rb") as file:
            workbook = calamine.CalamineWorkbook.from_filelike(file)
        visible = calamine.SheetVisibleEnum.Visible
        titles = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == visible]
        if title is not None:
            titles = [each for each in workbook.sheet_names if each.casefold() == title.casefold()]
        sheets = [workbook.get_sheet_by_name(each, load_merged_cells=False) for each in titles]
    except calamine.CalamineError as error:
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
    rows = filled[0].to_python(skip_empty_area=False) if filled else []
    records = [(number, list(map(_text, row))) for number, row in enumerate(rows, 1)]
    return Sheet(name, header_of(records, name), lambda: records)


def dict_sheet(columns: Mapping[Any, Any]) -> Sheet:
    """Read a dict that maps each name to a list of cells."""
    try:
        rows = list(zip(*columns.values(), strict=True))
    except (TypeError, ValueError):
        raise InputError(
            "The columns of data differ in length. Give lists of one length."
        ) from None
    records = [(number, list(map(_text, row))) for number, row in enumerate(rows, 1)]
    header = Header(column_names([str(name) for name in columns], len(columns)), 0)
    return Sheet("the table", header, lambda: records)


def json_sheet(path: Path, name: str, *, large: bool) -> Sheet:
    """Read objects, one to a line or all in one array. The first rows supply the columns."""
    head = islice(_objects(path, name), SAMPLE_ROWS)
    keys = list(dict.fromkeys(key for _, row in head for key in row))
    header = Header(column_names(keys, len(keys)), 0)

    def records() -> Iterator[Record]:
        return ((at, [_text(row.get(key)) for key in keys]) for at, row in _objects(path, name))

    query = f"FROM read_json({sql_path(path)}, {text_columns(keys)}, hive_partitioning=false)"
    return Sheet(name, header, records, query if large and header.names == keys else None)


def _objects(path: Path, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    with path.open(encoding="utf-8-sig") as file:
        is_array = file.read(SAMPLE_ROWS).lstrip().startswith("[")
        if is_array:
            _check_size(path, name)
        file.seek(0)
        for number, line in enumerate([file.read()] if is_array else file, 1):
            try:
                value = _JSON.decode(line) if line.strip() else {}
            except json.JSONDecodeError as error:
                raise InputError(
                    f"Line {number + error.lineno - 1} of {name} is not JSON: {error.msg}. "
                    "Write one object to a line, or one array of objects, without comments."
                ) from None
            rows: Iterable[tuple[int, Any]] = enumerate(value, 1) if is_array else [(number, value)]
            yield from ((at, row if isinstance(row, dict) else {"value": row}) for at, row in rows)


def _is_notes(rows: list[list[Any]]) -> bool:
    """Tell whether a sheet is mostly sentences, and has no number."""
    cells = [cell for row in rows for cell in row if cell != ""]
    if not all(isinstance(cell, str) for cell in cells):
        return False
    return 2 * sum(len(cell.split()) > 2 for cell in cells) >= len(cells)


def _check_size(path: Path, name: str) -> None:
    if (megabytes := path.stat().st_size / 1e6) > MAX_MEGABYTES:
        raise InputError(
            f"{name} has {megabytes:,.0f} MB, but a workbook or a JSON array may have "
            f"{MAX_MEGABYTES} at most. Save it as CSV, Parquet or JSON Lines."
        )


def _text(cell: object) -> str:
    """Write a cell as a CSV file would hold it."""
    if not isinstance(cell, str) and is_blank(cell):
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell)) if abs(cell) < _SPREADSHEET_EXACT_BELOW else f"{cell:.14E}"
    return str(cell).strip()
