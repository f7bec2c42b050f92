"""From whatever the user gave as data to a source. Each format's reader is loaded on first use."""

from __future__ import annotations

import os
import re
import zlib
from codecs import BOM_UTF8
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

from headcount._core.errors import InputError
from headcount._core.wording import listed
from headcount._tables.options import ReadOptions, checked
from headcount._tables.scratch import Scratch

if TYPE_CHECKING:
    from headcount._tables.sources.base import Source
    from headcount._tables.sources.files import File
    from headcount._tables.sources.header import Header
    from headcount._tables.sources.sheets import Sheet

_PARQUET = b"PAR1"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = rb'(\s*(#|//).*\n)*+\s*(\{\s*"|\[\s*[{"]|\[\s*\n)'


def open_source(data: Any, **reading: Unpack[ReadOptions]) -> Source:
    """Open paths or globs, ``-`` for standard input, bytes, open files, a dict or a frame.

    A file's format is told from its content, so that it does not matter what it is called. A
    source is returned as it is, with the options that it was opened with.
    """
    from headcount._tables.sources import base, frames, records

    options = checked(reading)
    if isinstance(data, base.Source):
        return data
    given = data if isinstance(data, list | tuple) and data else [data]
    if isinstance(data, Mapping):
        source = frames.open_dict(data, options=options)
    elif all(map(_is_file, given)):
        source = _open_files(given, options)
    else:
        source = frames.open_frame(data, "the table", options)
    return records.reshaped(source) if {"side_by_side", "fill_down"} & options.keys() else source


def _is_file(data: object) -> bool:
    named = isinstance(data, str | os.PathLike | bytes | bytearray)
    # A frame may have a column called read, and a wrapped file borrows the method.
    return named or (not hasattr(type(data), "columns") and hasattr(data, "read"))


def _open_files(given: Sequence[Any], options: ReadOptions) -> Source:
    from headcount._tables.sources.files import decoded, find_files, name_of
    from headcount._tables.sources.frames import open_parquet
    from headcount._tables.sources.records import RecordSource

    name, scratch = listed(list(map(name_of, given)), most=2), Scratch()
    try:
        files = [file for each in given for file in find_files(each, scratch)]
        if all(file.start.startswith(_PARQUET) for file in files):
            return open_parquet(files, name, options, scratch)
        files = [
            file if _is_workbook(file) else decoded(file, options.get("encoding"), scratch)
            for file in files
        ]
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {name}: {cause}. Check the file.") from None
    sheet = partial(_sheet, options, scratch, {})
    size, text = sum(file.size for file in files), None if _is_workbook(files[0]) else files[0]
    return RecordSource(lambda: list(map(sheet, files)), name, options, scratch, size, text)


def _is_workbook(file: File) -> bool:
    return file.start.startswith(_WORKBOOKS)


def _sheet(
    options: ReadOptions, scratch: Scratch, layouts: dict[str, tuple[str, Header]], file: File
) -> Sheet:
    if _is_workbook(file):
        from headcount._tables.sources.workbooks import workbook_sheet

        return workbook_sheet(file, options)
    if re.match(_JSON, file.start.removeprefix(BOM_UTF8)):
        from headcount._tables.sources.json_files import json_sheet

        return json_sheet(file, options, scratch)
    from headcount._tables.sources.text import text_sheet

    return text_sheet(file, options, layouts)
