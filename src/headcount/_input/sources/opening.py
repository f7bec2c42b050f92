"""From whatever the user gave as data to a source."""

import glob
import gzip
import os
import re
import shutil
import sys
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

from headcount._common.errors import InputError
from headcount._input.sources.base import Source
from headcount._input.sources.engine import scratch_path
from headcount._input.sources.frames import FrameSource, open_parquet
from headcount._input.sources.records import RecordSource, Sheet
from headcount._input.sources.structured import dict_sheet, json_sheet, workbook_sheet
from headcount._input.sources.text import text_sheet

# From this size, DuckDB's speed is worth more than Python's tolerance of odd files.
LARGE_BYTES = 1 << 20
_PARQUET = b"PAR1"
_GZIP = b"\x1f\x8b"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*[{"]|\[\s*\n)')
_SHEET = re.compile(r"(.+\.(?:xls[xmb]?|ods))#([^/]+)", re.IGNORECASE)


def open_source(data: Any) -> Source:
    """Open a path, a glob, ``-`` for standard input, a dict of columns or a table.

    A file's format is told from its content, so that it does not matter what it is called.
    """
    if isinstance(data, Source):
        return data
    if isinstance(data, Mapping):
        return RecordSource([dict_sheet(data)], "the table")
    if not isinstance(data, str | os.PathLike):
        return FrameSource(data)
    name = "standard input" if data == "-" else os.fspath(data)
    target, title = sheet.groups() if (sheet := _SHEET.fullmatch(name)) else (name, None)
    try:
        files = {name: _copy(sys.stdin.buffer)} if data == "-" else _matches(target)
        files = {label: _unpacked(path) for label, path in files.items()}
        if all(_start(path).startswith(_PARQUET) for path in files.values()):
            return open_parquet(list(files.values()), name)
        large = sum(path.stat().st_size for path in files.values()) >= LARGE_BYTES
        sheets = [_sheet(path, label, title, large) for label, path in files.items()]
        return RecordSource(sheets, name)
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {name}: {cause}. Check the file.") from None


def _matches(name: str) -> dict[str, Path]:
    path = Path(name).expanduser()
    if path.is_dir():
        raise InputError(f"{name} is a folder. Name a file, or several, as in '{path / '*.csv'}'.")
    if path.exists():
        return {name: path}
    matches = sorted(glob.glob(str(path), recursive=True))  # noqa: PTH207 (it may be absolute)
    if files := {match: Path(match) for match in matches if Path(match).is_file()}:
        return files
    remedy = "Download it first" if "://" in name else "Check the name and the folder"
    raise InputError(f"There is no file {name!r}. {remedy}.")


def _start(path: Path, size: int = 256) -> bytes:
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


def _sheet(path: Path, name: str, title: str | None, large: bool) -> Sheet:
    if _start(path).startswith(_WORKBOOKS):
        return workbook_sheet(path, name, title)
    path = _as_utf8(path, name)
    return (json_sheet if _JSON.match(_start(path)) else text_sheet)(path, name, large=large)


def _as_utf8(path: Path, name: str) -> Path:
    """Return the file itself if it is UTF-8, or else a copy that is."""
    from charset_normalizer import from_bytes

    if (part := _first_part_not_utf8(path)) is None:
        return path
    # A few accents among numbers fit many encodings, of which Excel's Western one is the likeliest.
    matches = from_bytes(part)
    match = next((each for each in matches if "cp1252" in each.could_be_from_charset), None)
    if match is None and (match := matches.best()) is None:
        raise InputError(f"{name} is not text, a workbook or Parquet. Save it as CSV in UTF-8.")
    copy = scratch_path()
    with path.open(encoding=match.encoding) as old, copy.open("w", encoding="utf-8") as new:
        shutil.copyfileobj(old, new)
    return copy


def _first_part_not_utf8(path: Path) -> bytes | None:
    with path.open("rb") as file:
        while part := file.read(LARGE_BYTES):
            if b"\0" in part:
                return part
            part += file.readline()
            if not part.isascii() and part.decode(errors="ignore").encode() != part:
                return part
    return None
