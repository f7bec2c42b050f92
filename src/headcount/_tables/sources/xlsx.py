"""What calamine would miss or choke on in an .xlsx file, taken from the file's XML (ECMA-376).

It does not give number formats, it skips a formula that has no stored value, and it allocates
the whole rectangle up to the farthest cell.
"""

import re
from io import BytesIO
from typing import NamedTuple
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile, is_zipfile

from headcount._core.errors import InputError

Position = tuple[int, int]
"""A cell's row and column, from 0."""

_FILLED_CELL = rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)>'
_UNCOMPUTED = re.compile(
    rb'(<c r="\w+")(?![^>]* t="str")[^>]*><f\b(?:[^>]*/>|[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_RELATION = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_BUILT_IN_FORMATS = {"17": "mmm-yy"}
# A sheet may span this many cells, or a hundred for each that is filled.
_SMALL_AREA = 1_000_000
_MOST_STRAYS = 10


class Details(NamedTuple):
    """How much of 2025-01-31 shows in cells formatted as a year or a month; cells removed."""

    date_lengths: dict[Position, int]
    strays: int


def inspect_xlsx(content: bytes) -> tuple[BytesIO, dict[str, Details]]:
    """Return the workbook for calamine, and each sheet's details. Other formats pass unchanged."""
    if not is_zipfile(BytesIO(content)):
        return BytesIO(content), {}
    archive = ZipFile(BytesIO(content))
    if "xl/workbook.xml" not in archive.namelist():
        return BytesIO(content), {}
    relations = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    parts = {each.get("Id"): each.attrib["Target"].removeprefix("/xl/") for each in relations}
    styles, details, edited = _date_styles(archive), {}, {}
    for sheet in fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        if (part := f"xl/{parts.get(sheet.get(_RELATION))}") not in archive.namelist():
            continue
        xml, strays = _without_strays(original := archive.read(part), sheet.attrib["name"])
        if b"<f" in xml:
            xml = _UNCOMPUTED.sub(rb'\1 t="str"><v>#UNCALCULATED!</v></c>', xml)
        lengths = {
            _position(*cell): length
            for style, length in styles.items()
            for cell in re.findall(
                rb'<c r="([A-Z]+)(\d+)"[^>]* s="%d"[^>]*(?<!/)><[fv]' % style, xml
            )
        }
        details[sheet.attrib["name"]] = Details(lengths, strays)
        if xml != original:
            edited[part] = xml
    if not edited:
        return BytesIO(content), details
    with ZipFile(copy := BytesIO(), "w") as new:
        for part in archive.namelist():
            new.writestr(part, edited.get(part) or archive.read(part))
    return BytesIO(copy.getvalue()), details


def _date_styles(archive: ZipFile) -> dict[int, int]:
    """Return the styles that show a year and no day, with the length of such a date in ISO form."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    root = fromstring(archive.read("xl/styles.xml"))
    codes = _BUILT_IN_FORMATS | {
        each.attrib["numFmtId"]: each.attrib["formatCode"] for each in root.iterfind(".//{*}numFmt")
    }
    lengths = {}
    for index, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
        code = re.sub(r'"[^"]*"|\[[^]]*]|\\.', "", codes.get(style.get("numFmtId", ""), "")).lower()
        if "y" in code and "d" not in code:
            lengths[index] = len("2025-01" if "m" in code else "2025")
    return lengths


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
