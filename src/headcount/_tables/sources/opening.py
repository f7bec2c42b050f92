"""From whatever the user gave as data to a source. Each format's reader is loaded on first use."""

from __future__ import annotations

import os
import re
import zlib
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, Any, Unpack

from headcount._core.errors import InputError
from headcount._core.wording import listed
from headcount._tables.cells import as_text
from headcount._tables.names import stem
from headcount._tables.options import ReadOptions, checked
from headcount._tables.scratch import Scratch
from headcount._tables.sources.base import Source

if TYPE_CHECKING:
    from headcount._tables.sources.files import File
    from headcount._tables.sources.sheets import Sheet

_PARQUET = b"PAR1"
_JSON = rb'(\xef\xbb\xbf)?(\s*(#|//).*\n)*+\s*(\{\s*"|\[\s*[{"]|\[\s*\n)'


def open_source(data: Any, **reading: Unpack[ReadOptions]) -> Source:
    """Open paths or globs, ``-`` for standard input, bytes, open files, a dict or a frame.

    A file's format is told from its content, so that it does not matter what it is called. A
    source is returned as it is, with the options that it was opened with.
    """
    from headcount._tables.sources.frames import open_dict, open_frame

    options = checked(reading)
    if isinstance(data, Source):
        return data
    given = data if isinstance(data, list | tuple) and data else [data]
    if isinstance(data, Mapping):
        source = open_dict(data, options=options)
    elif all(map(_is_file, given)):
        source = _open_files(given, options)
    else:
        source = open_frame(data, "the table", options)
    return _reshaped(source) if {"side_by_side", "fill_down"} & options.keys() else source


def _is_file(data: object) -> bool:
    named = isinstance(data, str | os.PathLike | bytes | bytearray)
    # A frame may have a column called read, and a wrapped file borrows the method.
    return named or (not hasattr(type(data), "columns") and hasattr(data, "read"))


def _open_files(given: Sequence[Any], options: ReadOptions) -> Source:
    from headcount._tables.sources.files import decoded, find_files, name_of
    from headcount._tables.sources.frames import open_parquet
    from headcount._tables.sources.text import Layouts, text_sheet

    name, scratch, layouts = listed(list(map(name_of, given)), most=2), Scratch(), Layouts()
    try:
        files = [file for each in given for file in find_files(each, scratch)]
        if all(file.start.startswith(_PARQUET) for file in files):
            return open_parquet([file.path for file in files], name, options, scratch)
        encoding = options.get("encoding")
        files = [file if file.is_workbook else decoded(file, encoding, scratch) for file in files]
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {name}: {cause}. Check the file.") from None

    def sheet(file: File) -> Sheet:
        if file.is_workbook:
            from headcount._tables.sources.workbooks import workbook_sheet

            return workbook_sheet(file, options)
        if re.match(_JSON, file.start):
            from headcount._tables.sources.json_files import json_sheet

            return json_sheet(file, options, scratch)
        return text_sheet(file, options, layouts)

    return Source(name, lambda: list(map(sheet, files)), options, scratch, files)


def _reshaped(source: Source) -> Source:
    """Fill down the columns that the options name, and stack the blocks that stand side by side.

    A column is in a block if its name recurs once for each. The others belong to every block.
    """
    from headcount._tables.sources.header import Header
    from headcount._tables.sources.sheets import Sheet

    count, rows = source.options.get("side_by_side") or 1, source.fetch(*source.columns)
    for name in map(source.column, source.options.get("fill_down", [])):
        rows[name][:] = accumulate(rows[name], lambda above, cell: above if cell is None else cell)
    kin = {name: [at for at in source.columns if stem(at) == stem(name)] for name in source.columns}
    own = [name for name, others in kin.items() if len(others) == count and name == others[0]]
    if count > 1 and not own:
        raise InputError(f"No name recurs {count} times among the columns of {source.name}.")
    names = [name for name in source.columns if name in own or len(kin[name]) != count]
    records = []
    for block in range(count):
        cells = {name: rows[kin[name][block] if name in own else name] for name in names}
        for at, number in enumerate(rows.numbers):
            if count == 1 or any(cells[name][at] is not None for name in own):
                records.append((number, [as_text(cells[name][at]) for name in names]))
    header, remarks = Header(names, 0), source.remarks()
    sheet = Sheet(source.name, header, lambda: records, remarks=remarks, questions=source.questions)
    return Source(source.name, lambda: [sheet], source.options)
