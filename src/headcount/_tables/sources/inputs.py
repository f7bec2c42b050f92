"""Keeping a command from writing over a file that it reads, however either is named."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from io import UnsupportedOperation
from pathlib import Path
from typing import IO, Any

from headcount._core.errors import InputError

_outputs: ContextVar[tuple[Path, ...]] = ContextVar("outputs", default=())


@contextmanager
def about_to_write(paths: Iterable[Path]) -> Iterator[None]:
    """Refuse, within the block, to take data from any of `paths`."""
    outside = _outputs.set(tuple(filter(os.path.exists, paths)))
    try:
        yield
    finally:
        _outputs.reset(outside)


def check_not_output(file: IO[Any]) -> None:
    """Refuse to take data from an open file that is about to be replaced."""
    for path in _outputs.get():
        with suppress(UnsupportedOperation, AttributeError):  # A stream in memory is no file.
            if os.path.samestat(os.fstat(file.fileno()), path.stat()):
                raise InputError(f"{path} is read by this command. Write to another name.")
