"""Care of the user's data: working copies do not last, and no input is written over."""

import os
import shutil
import signal
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from io import UnsupportedOperation
from pathlib import Path
from typing import IO, Any

from headcount._core.errors import InputError

# These end Python without running its exit handlers.
_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

# By process, since a forked worker must not remove what its parent still reads.
_temporary: dict[int, set[Path]] = {}
_outputs: ContextVar[tuple[Path, ...]] = ContextVar("outputs", default=())


class Scratch:
    """A private folder, made when first needed, and removed when this is closed or collected."""

    def __init__(self) -> None:
        self._folder: Path | None = None

    def path(self) -> Path:
        """Return an unused path in the folder."""
        if self._folder is None:
            # It is listed before it exists, so that no signal can come between.
            name = f"headcount-{os.urandom(8).hex()}"
            self._folder = remove_at_exit(Path(tempfile.gettempdir(), name))
            weakref.finalize(self, _remove, self._folder)
            self._folder.mkdir(mode=0o700)
        return self._folder / os.urandom(8).hex()

    def close(self) -> None:
        """Remove the folder now."""
        if self._folder:
            _remove(self._folder)
        self._folder = None


def remove_at_exit(path: Path) -> Path:
    """Have a file or folder removed when this process ends, even by a signal, and return it."""
    from multiprocessing.util import Finalize

    if os.getpid() not in _temporary:
        # Unlike atexit, this also runs when a worker of multiprocessing ends.
        Finalize(None, _remove_all, exitpriority=0)
    if threading.current_thread() is threading.main_thread():
        for number in _SIGNALS:
            if signal.getsignal(number) is signal.SIG_DFL:
                signal.signal(number, clean_up_and_end)
    _temporary.setdefault(os.getpid(), set()).add(path)
    return path


def clean_up_and_end(number: int, frame: object) -> None:
    """Handle a signal. Raising SystemExit instead would leave a DuckDB query running."""
    _remove_all()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def _remove(path: Path) -> None:
    if path in (own := _temporary.get(os.getpid(), set())):
        with suppress(OSError):
            (shutil.rmtree if path.is_dir() else Path.unlink)(path)
        own.discard(path)


def _remove_all() -> None:
    for path in list(_temporary.get(os.getpid(), ())):
        _remove(path)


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
