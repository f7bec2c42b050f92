"""Care of the user's data: working copies do not last, and no input is written over."""

import os
import shutil
import signal
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from io import UnsupportedOperation
from pathlib import Path
from typing import IO, Any

from headcount._core.errors import InputError

# These end Python without running its exit handlers.
_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

_TOKEN = os.urandom(8).hex()
_outputs: ContextVar[tuple[Path, ...]] = ContextVar("outputs", default=())


class Scratch:
    """A private folder, made when first needed.

    It is removed when this is closed or collected, or when the process ends, even by a signal.
    """

    def __init__(self) -> None:
        self._folder: str | None = None
        self.close: Callable[[], object] = lambda: None

    def path(self) -> Path:
        """Return an unused path in the folder."""
        from multiprocessing.util import Finalize

        if self._folder is None or not Path(self._folder).exists():
            for number in _SIGNALS if threading.current_thread() is threading.main_thread() else ():
                if signal.getsignal(number) is signal.SIG_DFL:
                    signal.signal(number, clean_up_and_end)
            self._folder = tempfile.mkdtemp(prefix=_own_prefix())
            # Unlike weakref's finalizer, this runs when a worker of multiprocessing ends, and it
            # does not let a forked one remove what its parent still reads.
            self.close = Finalize(self, shutil.rmtree, (self._folder, True), exitpriority=0)
        return Path(self._folder, os.urandom(8).hex())


def clean_up_and_end(number: int, frame: object) -> None:
    """Handle a signal. Raising SystemExit instead would leave a DuckDB query running."""
    for folder in Path(tempfile.tempdir).glob(f"{_own_prefix()}*") if tempfile.tempdir else ():
        shutil.rmtree(folder, ignore_errors=True)
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


def _own_prefix() -> str:
    """Tell this process's folders from a fork's, and from those of its number in a container."""
    return f"headcount-{_TOKEN}-{os.getpid()}-"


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
