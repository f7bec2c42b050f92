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
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from headcount._core.errors import InputError
from headcount._core.wording import listed
from headcount._tables.sources.base import Source
from headcount._tables.sources.engine import scratch_path
from headcount._tables.sources.frames import FrameSource, open_parquet
from headcount._tables.sources.records import RecordSource, Sheet
from headcount._tables.sources.structured import dict_sheet, json_sheet, workbook_sheet
from headcount._tables.sources.text import text_sheet

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

# From this size, DuckDB's speed is worth more than Python's tolerance of odd files.
LARGE_BYTES = 1 << 20
_PART_BYTES = 1 << 20
_PARQUET = b"PAR1"
_GZIP = b"\x1f\x8b"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = re.compile(rb'(\xef\xbb\xbf)?(\s*(#|//).*\n)*\s*(\{\s*"|\[\s*[{"]|\[\s*\n)')
_CONTROL = re.compile("[\0-\x08]")
_SHEET = re.compile(r"(.+\.(?:xls[xmb]?|ods))#([^/]+)", re.IGNORECASE)


class _File(NamedTuple):
    """Where the plain bytes are, what the user calls them, and which sheet was asked for."""

    path: Path
    name: str
    title: str | None = None


def open_source(data: Any) -> Source:
    """Open one or more paths or globs, ``-`` for standard input, a dict of columns or a table.

    A file's format is told from its content, so that it does not matter what it is called.
    """
    if isinstance(data, Source):
        return data
    if isinstance(data, Mapping):
        return RecordSource([dict_sheet(data)], "the table")
    paths = data if isinstance(data, list | tuple) and data else [data]
    if not all(isinstance(path, str | os.PathLike) for path in paths):
        return FrameSource(data)
    names = ["standard input" if path == "-" else os.fspath(path) for path in paths]
    name = listed(names, most=2)
    try:
        files = [file for path in paths for file in _files(os.fspath(path))]
        if all(_start(file.path).startswith(_PARQUET) for file in files):
            return open_parquet([file.path for file in files], name)
        large = sum(file.path.stat().st_size for file in files) >= LARGE_BYTES
        return RecordSource([_sheet(file, large) for file in files], name, large=large)
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {name}: {cause}. Check the file.") from None


def _files(name: str) -> list[_File]:
    if name == "-":
        return [_File(_unpacked(_copy(sys.stdin.buffer)), "standard input")]
    name, title = sheet.groups() if (sheet := _SHEET.fullmatch(name)) else (name, None)
    target = os.path.expanduser(name)  # noqa: PTH111 (Path raises for an unknown user)
    if Path(target).is_dir():
        raise InputError(f"{name} is a folder. Name a file, or several: '{Path(name, '*.csv')}'.")
    if Path(target).exists():
        return [_File(_unpacked(Path(target)), name, title)]
    matches = sorted(glob.glob(target, recursive=True))  # noqa: PTH207 (it may be absolute)
    if files := [match for match in matches if Path(match).is_file()]:
        return [_File(_unpacked(Path(file)), file, title) for file in files]
    remedy = "Download it first" if "://" in name else "Check the name and the folder"
    raise InputError(f"There is no file {name!r}. {remedy}.")


def _start(path: Path, size: int = 4096) -> bytes:
    with path.open("rb") as file:
        return file.read(size)


def _copy(stream: IO[Any] | gzip.GzipFile) -> Path:
    path = scratch_path()
    with path.open("wb") as file:
        shutil.copyfileobj(stream, file)
    return path


def _unpacked(path: Path) -> Path:
    """Return a plain file, which can be read twice, in place of a pipe or a gzip file."""
    if not path.is_file():
        with path.open("rb") as pipe:
            path = _copy(pipe)
    if _start(path).startswith(_GZIP):
        with gzip.open(path) as packed:
            return _copy(packed)
    return path


def _sheet(file: _File, large: bool) -> Sheet:
    path, name, title = file
    if _start(path).startswith(_WORKBOOKS):
        return workbook_sheet(path, name, title)
    path = _as_utf8(path, name)
    return (json_sheet if _JSON.match(_start(path)) else text_sheet)(path, name, large=large)


def _as_utf8(path: Path, name: str) -> Path:
    """Return the file itself if it is UTF-8, or else a copy that is."""
    from charset_normalizer import from_bytes

    # A few accents among numbers look odd in any encoding, so none is ruled out for its looks.
    match = max(from_bytes(_telling_part(path), threshold=math.inf), key=_usual, default=None)
    if match is None or not _is_text(match):
        raise InputError(f"{name} is not text, a workbook or Parquet. Save it as CSV in UTF-8.")
    if {"ascii", "utf_8"} & set(match.could_be_from_charset):
        return path
    copy = scratch_path()
    with path.open(encoding=match.encoding) as old, copy.open("w", encoding="utf-8") as new:
        shutil.copyfileobj(old, new)
    return copy


def _is_text(match: CharsetMatch) -> bool:
    """Tell text, which may hold a stray NUL, from binary data and from UTF-16 read as bytes."""
    text = str(match)
    return len(_CONTROL.findall(text)) <= max(2, len(text) // 100)


def _usual(match: CharsetMatch) -> tuple[bool, ...]:
    """Prefer UTF-8, and then what Excel writes in the West, among the encodings that fit."""
    western = "cp1252" in match.could_be_from_charset and match.chaos < 0.5
    return _is_text(match), "utf_8" in match.could_be_from_charset, western


def _telling_part(path: Path) -> bytes:
    """Return whole lines from the first stretch that is more than ASCII, or else the start."""
    with path.open("rb") as file:
        parts = iter(partial(file.read, _PART_BYTES), b"")
        part = next((part for part in parts if not part.isascii()), b"")
        return part + file.readline() if part and b"\0" not in part else part or _start(path)
