"""From names, globs, bytes and streams to plain files that can be read more than once."""

from __future__ import annotations

import codecs
import glob
import gzip
import io
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import IO, Any

from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._tables.scratch import Scratch, check_not_output
from headcount._tables.sources.engine import MAX_LINE_BYTES

CHUNK_BYTES = 1 << 20
_START_BYTES = 4096
_GZIP = b"\x1f\x8b"
_SHEET = re.compile(r"(.+\.(?:xls[xmb]?|ods))#([^/]+)", re.IGNORECASE)


@dataclass(frozen=True)
class File:
    """Bytes on disk or in memory, what the user calls them, and the sheet named after a #.

    Once a file is `decoded` it is in UTF-8, and `encoding` is any other that was detected.
    """

    name: str
    content: Path | bytes
    start: bytes
    size: int
    sheet: str | None = None
    encoding: str | None = None

    def open(self) -> IO[bytes]:
        """Open the bytes."""
        content = self.content
        return io.BytesIO(content) if isinstance(content, bytes) else content.open("rb")

    def open_text(self, newline: str | None = None, encoding: str = "utf-8-sig") -> IO[str]:
        """Open the text."""
        return io.TextIOWrapper(self.open(), encoding, newline=newline)

    def chunks(self) -> Iterator[bytes]:
        """Yield the bytes, many whole lines at a time."""
        with self.open() as file:
            while chunk := file.read(min(CHUNK_BYTES, self.size)):
                yield chunk + file.readline(MAX_LINE_BYTES)

    def path(self, scratch: Scratch) -> Path:
        """Return where the bytes are on disk, writing them there if need be."""
        if isinstance(self.content, Path):
            return self.content
        (path := scratch.path()).write_bytes(self.content)
        return path


def name_of(data: Any) -> str:
    """Return what messages call a file."""
    if isinstance(data, str | os.PathLike):
        return "standard input" if data == "-" else os.fspath(data)
    name = getattr(data, "name", None)
    return name if name and isinstance(name, str) else "the file"


def find_files(data: Any, scratch: Scratch) -> list[File]:
    """Return the files that a name, a glob, ``-``, some bytes or an open file stands for."""
    name = name_of(data)
    if isinstance(data, bytes | bytearray):
        return [_from_stream(io.BytesIO(data), name, scratch)]
    if not isinstance(data, str | os.PathLike):
        return [_from_stream(data, name, scratch)]
    if data == "-":
        if sys.stdin is None:
            raise InputError("Standard input is closed. Name a file, or pipe one in.")
        return [_from_stream(sys.stdin.buffer, name, scratch)]
    name, sheet = match.groups() if (match := _SHEET.fullmatch(name)) else (name, None)
    target = os.path.expanduser(name)  # noqa: PTH111 (Path raises for an unknown user)
    if Path(target).is_dir():
        raise InputError(f"{name} is a folder. Name a file, or several: '{Path(name, '*.csv')}'.")
    if Path(target).exists():
        return [replace(from_path(Path(target), name, scratch), sheet=sheet)]
    matches = sorted(glob.glob(target, recursive=True))  # noqa: PTH207 (it may be absolute)
    if names := list(filter(os.path.isfile, matches)):
        return [replace(from_path(Path(each), each, scratch), sheet=sheet) for each in names]
    remedy = "Download it first" if "://" in name else "Check the name and the folder"
    raise InputError(f"There is no file {name!r}. {remedy}.")


def from_path(path: Path, name: str, scratch: Scratch) -> File:
    """Return the file at `path`, or a copy of it if it is a pipe or is packed."""
    with path.open("rb") as stream:
        check_not_output(stream)
        if not stream.seekable():
            return _copied(stream, name, scratch)
        file = File(name, path, stream.read(_START_BYTES), stream.seek(0, os.SEEK_END))
    return _unpacked(file, scratch)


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
        with file.open_text("", encoding or "") as text:
            return replace(_copied(text, file.name, scratch), encoding=found)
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
    decoder = codecs.getincrementaldecoder("utf-8")()
    for chunk in file.chunks():
        try:
            chunk.isascii() or decoder.decode(chunk, final=len(chunk) < CHUNK_BYTES)
        except UnicodeError:
            return chunk
    return b""


def _from_stream(stream: IO[Any], name: str, scratch: Scratch) -> File:
    """Copy an open file, and leave it where it was, so that it can be read again."""
    check_not_output(stream)
    start = stream.tell() if getattr(stream, "seekable", bool)() else None
    file = _copied(stream, name, scratch)
    if start is not None:
        stream.seek(start)
    return file


def _copied(stream: IO[Any] | gzip.GzipFile, name: str, scratch: Scratch) -> File:
    """Copy a stream into memory or, if it is long, to disk. Text becomes UTF-8."""
    # One call to the system at a time lets a signal through while a pipe stalls.
    reads = iter(lambda: getattr(stream, "read1", stream.read)(CHUNK_BYTES) or None, None)
    parts = (each.encode(errors="replace") if isinstance(each, str) else each for each in reads)
    held = bytearray()
    for part in parts:
        if len(held := held + part) >= CHUNK_BYTES:
            break
    else:
        return _unpacked(File(name, bytes(held), bytes(held[:_START_BYTES]), len(held)), scratch)
    with (path := scratch.path()).open("wb") as copy:
        copy.writelines(chain([held], parts))
    return from_path(path, name, scratch)


def _unpacked(file: File, scratch: Scratch) -> File:
    if not file.start.startswith(_GZIP):
        return file
    with file.open() as stream, gzip.open(stream) as packed:
        return _copied(packed, file.name, scratch)
