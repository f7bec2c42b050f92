"""Working copies of the user's data, which last no longer than the source that needs them."""

import os
import shutil
import signal
import tempfile
import threading
import weakref
from contextlib import suppress
from pathlib import Path

# These end Python without running its exit handlers.
_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

# By process, since a forked worker must not remove what its parent still reads.
_temporary: dict[int, set[Path]] = {}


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
