"""From names, globs, bytes and streams to plain files that can be read more than once."""

import glob
import gzip
import io
import os
import re
import sys
from codecs import getincrementaldecoder
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._tables.scratch import Scratch, check_not_output
from headcount._tables.sources.engine import MAX_LINE_BYTES

CHUNK_BYTES = 1 << 20
_START_BYTES = 4096
_GZIP, _ZIP, _COMPOUND_FILE = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SHEET = re.compile(r"(.+\.(?:xls[xmb]?|ods))#([^/]+)", re.IGNORECASE)


class File(NamedTuple):
    """A file or its working copy, what the user calls it, and the sheet named after a #.

    Once a file is `decoded` it is in UTF-8, and `encoding` is any other that was detected.
    """

    name: str
    path: Path
    start: bytes
    size: int
    sheet: str | None = None
    encoding: str | None = None

    @property
    def is_workbook(self) -> bool:
        return self.start.startswith((_ZIP, _COMPOUND_FILE))

    def open_text(self, newline: str | None = None) -> IO[str]:
        """Open the text of a `decoded` file."""
        return self.path.open(encoding="utf-8-sig", newline=newline)

    def chunks(self) -> Iterator[bytes]:
        """Yield the bytes, many whole lines at a time."""
        with self.path.open("rb") as file:
            while chunk := file.read(min(CHUNK_BYTES, self.size)):
                yield chunk + file.readline(MAX_LINE_BYTES)


def name_of(data: Any) -> str:
    """Return what messages call a file."""
    if isinstance(data, str | os.PathLike):
        return "standard input" if data == "-" else os.fspath(data)
    name = getattr(data, "name", None)
    return name if name and isinstance(name, str) else "the file"


def find_files(data: Any, scratch: Scratch) -> list[File]:
    """Return the files that a name, a glob, ``-``, some bytes or an open file stands for."""
    name = name_of(data)
    if data == "-" and (data := getattr(sys.stdin, "buffer", None)) is None:
        raise InputError("Standard input is closed. Name a file, or pipe one in.")
    if not isinstance(data, str | os.PathLike):
        stream = io.BytesIO(data) if isinstance(data, bytes | bytearray) else data
        return [_copied(stream, name, scratch)]
    name, sheet = match.groups() if (match := _SHEET.fullmatch(name)) else (name, None)
    target = os.path.expanduser(name)  # noqa: PTH111 (Path raises for an unknown user)
    if Path(target).is_dir():
        raise InputError(f"{name} is a folder. Name a file, or several: '{Path(name, '*.csv')}'.")
    if Path(target).exists():
        return [from_path(Path(target), name, scratch)._replace(sheet=sheet)]
    matches = sorted(glob.glob(target, recursive=True))  # noqa: PTH207 (it may be absolute)
    if names := list(filter(os.path.isfile, matches)):
        return [from_path(Path(each), each, scratch)._replace(sheet=sheet) for each in names]
    remedy = "Download it first" if "://" in name else "Check the name and the folder"
    raise InputError(f"There is no file {name!r}. {remedy}.")


def from_path(path: Path, name: str, scratch: Scratch) -> File:
    """Return the file at `path`, or a copy of it if it is a pipe or is packed."""
    with path.open("rb") as stream:
        check_not_output(stream)
        if not stream.seekable():
            return _copied(stream, name, scratch)
        file = File(name, path, stream.read(_START_BYTES), stream.seek(0, os.SEEK_END))
    if not file.start.startswith(_GZIP):
        return file
    with gzip.open(path) as packed:
        return _copied(packed, name, scratch)


def decoded(file: File, encoding: str | None, scratch: Scratch) -> File:
    """Return a text file in UTF-8. If it is in no known `encoding`, chardet names that."""
    found = None
    if encoding is None:
        if not (part := _not_utf8(file)):
            return file
        import chardet

        encoding = found = chardet.detect(part, max_bytes=len(part))["encoding"]
        if found is None:
            raise InputError(f"{file.name} is not text, a workbook or Parquet. Save it as CSV.")
    try:
        with file.path.open(encoding=encoding, newline="") as text:
            return _copied(text, file.name, scratch)._replace(encoding=found)
    except (LookupError, UnicodeError):
        raise Question(
            f"{file.name} cannot be read as {encoding}. Which encoding is it in?",
            [Choice("Western European", {"encoding": "latin-1"})],
        ) from None


def _not_utf8(file: File) -> bytes:
    """Return the first part of a file that is not UTF-8, if there is one."""
    # A NUL is valid UTF-8, but many of them mean UTF-16 or no text at all.
    if file.start.count(0) > len(file.start) / 10:
        return file.start
    decoder = getincrementaldecoder("utf-8")()
    for chunk in file.chunks():
        try:
            chunk.isascii() or decoder.decode(chunk, final=len(chunk) < CHUNK_BYTES)
        except UnicodeError:
            return chunk
    return b""


def _copied(stream: Any, name: str, scratch: Scratch) -> File:
    """Copy an open file, and leave it where it was if that is possible. Text becomes UTF-8."""
    check_not_output(stream)
    start = stream.tell() if getattr(stream, "seekable", bool)() else None
    with (path := scratch.path()).open("wb") as copy:
        # One call to the system at a time lets a signal through while a pipe stalls.
        while part := getattr(stream, "read1", stream.read)(CHUNK_BYTES):
            copy.write(part.encode(errors="replace") if isinstance(part, str) else part)
    if start is not None:
        stream.seek(start)
    return from_path(path, name, scratch)
