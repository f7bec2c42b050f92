"""From whatever the user gave as data to a source."""

from __future__ import annotations

import glob
import gzip
import math
import os
import re
import shutil
import sys
import zlib
from codecs import BOM_UTF8
from collections.abc import Mapping
from itertools import filterfalse
from pathlib import Path
from typing import IO, Any, NamedTuple, Unpack

from headcount._core.errors import InputError
from headcount._core.wording import listed
from headcount._tables.options import ReadOptions
from headcount._tables.sources.base import Source
from headcount._tables.sources.frames import open_dict, open_frame
from headcount._tables.sources.header import Header
from headcount._tables.sources.inputs import check_not_output
from headcount._tables.sources.json_files import json_sheet
from headcount._tables.sources.parquet import open_parquet
from headcount._tables.sources.records import RecordSource
from headcount._tables.sources.scratch import scratch_path
from headcount._tables.sources.sheets import Sheet
from headcount._tables.sources.text import chunks, text_sheet
from headcount._tables.sources.workbooks import workbook_sheet

_START_BYTES = 4096
# What spreadsheets save in. Given every encoding, the detector picks rare ones for short files.
_WIDE = ["utf_16", "utf_16_le", "utf_16_be"]
_WESTERN = ["utf_16", "cp1252"]
_ANY_SCRIPT = [*_WESTERN, "cp1251", "cp1253", "cp932", "gbk", "cp949"]
_PARQUET = b"PAR1"
_GZIP = b"\x1f\x8b"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = re.compile(rb'(\s*(#|//).*\n)*+\s*(\{\s*"|\[\s*[{"]|\[\s*\n)')
_SHEET = re.compile(r"(.+\.(?:xls[xmb]?|ods))#([^/]+)", re.IGNORECASE)


class _File(NamedTuple):
    """Where the plain bytes are, their start, what the user calls them, and the sheet asked for."""

    path: Path
    start: bytes
    name: str
    title: str | None = None


def open_source(data: Any, **reading: Unpack[ReadOptions]) -> Source:
    """Open one or more paths or globs, ``-`` for standard input, a dict of columns or a table.

    A file's format is told from its content, so that it does not matter what it is called.
    """
    if isinstance(data, Source):
        return data
    source = _open(data)
    source.options = reading
    return source


def _open(data: Any) -> Source:
    if isinstance(data, Mapping):
        return open_dict(data)
    paths = data if isinstance(data, list | tuple) and data else [data]
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        return open_frame(data)
    names = ["standard input" if path == "-" else os.fspath(path) for path in paths]
    name = listed(names, most=2)
    try:
        files = [file for path in paths for file in _files(os.fspath(path))]
        if all(file.start.startswith(_PARQUET) for file in files):
            return open_parquet([file.path for file in files], name)
        layouts: dict[str, tuple[str, Header]] = {}
        size = sum(file.path.stat().st_size for file in files)
        return RecordSource([_sheet(file, layouts) for file in files], name, size)
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {name}: {cause}. Check the file.") from None


def _files(name: str) -> list[_File]:
    if name == "-":
        if sys.stdin is None:
            raise InputError("Standard input is closed. Name a file, or pipe one in.")
        check_not_output(sys.stdin)
        return [_File(*_unpacked(_copy(sys.stdin.buffer)), "standard input")]
    name, title = sheet.groups() if (sheet := _SHEET.fullmatch(name)) else (name, None)
    target = os.path.expanduser(name)  # noqa: PTH111 (Path raises for an unknown user)
    if Path(target).is_dir():
        raise InputError(f"{name} is a folder. Name a file, or several: '{Path(name, '*.csv')}'.")
    if Path(target).exists():
        return [_File(*_unpacked(Path(target)), name, title)]
    matches = sorted(glob.glob(target, recursive=True))  # noqa: PTH207 (it may be absolute)
    if files := [match for match in matches if Path(match).is_file()]:
        return [_File(*_unpacked(Path(file)), file, title) for file in files]
    remedy = "Download it first" if "://" in name else "Check the name and the folder"
    raise InputError(f"There is no file {name!r}. {remedy}.")


def _copy(stream: IO[Any] | gzip.GzipFile) -> Path:
    path = scratch_path()
    with path.open("wb") as file:
        shutil.copyfileobj(stream, file)
    return path


def _unpacked(path: Path) -> tuple[Path, bytes]:
    """Return a plain file that can be read twice, in place of a pipe or gzip, and its start."""
    with path.open("rb") as file:
        check_not_output(file)
        if not file.seekable():
            return _unpacked(_copy(file))
        start = file.read(_START_BYTES)
    if start.startswith(_GZIP):
        with gzip.open(path) as packed:
            return _unpacked(_copy(packed))
    return path, start


def _sheet(file: _File, layouts: dict[str, tuple[str, Header]]) -> Sheet:
    path, start, name, title = file
    if start.startswith(_WORKBOOKS):
        return workbook_sheet(path, name, title)
    if encoding := _other_encoding(file):
        path, start = _unpacked(_as_utf8(path, encoding))
    if _JSON.match(start.removeprefix(BOM_UTF8)):
        return json_sheet(_as_utf8(path, "utf-8-sig") if start.startswith(BOM_UTF8) else path, name)
    return text_sheet(path, name, layouts)


def _is_utf8(part: bytes) -> bool:
    return part.isascii() or part.decode(errors="ignore").encode() == part


def _as_utf8(path: Path, encoding: str) -> Path:
    copy = scratch_path()
    with path.open(encoding=encoding) as old, copy.open("w", encoding="utf-8") as new:
        shutil.copyfileobj(old, new)
    return copy


def _other_encoding(file: _File) -> str | None:
    """Return the encoding of a file that is not UTF-8."""
    # A NUL is valid UTF-8, but many of them mean UTF-16 or no text at all.
    if file.start.count(0) > len(file.start) / 10:
        part, candidates = file.start, _WIDE
    elif part := next(filterfalse(_is_utf8, chunks(file.path)), b""):
        # Western accents stand among ASCII letters, and the letters of other scripts side by side.
        candidates = _ANY_SCRIPT if re.search(rb"[\x80-\xff]{3}", part) else _WESTERN
    else:
        return None
    from charset_normalizer import from_bytes

    # A few accents among numbers look odd in any encoding, so none is ruled out for its looks.
    found = from_bytes(
        part, cp_isolation=candidates, threshold=math.inf, preemptive_behaviour=False
    )
    if (best := found.best()) is None:
        raise InputError(f"{file.name} is not text, a workbook or Parquet. Save it as UTF-8 CSV.")
    return best.encoding
