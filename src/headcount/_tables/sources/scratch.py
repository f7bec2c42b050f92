"""Working copies of the user's data, which do not outlive the process."""

import os
import shutil
import signal
import tempfile
import threading
from collections import defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path

# These end Python without running its exit handlers.
_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

# By process, since a forked worker must not remove what its parent still reads.
_temporary: defaultdict[int, list[Path]] = defaultdict(list)


def scratch_path() -> Path:
    """Return an unused path in this process's private folder."""
    return _folder(os.getpid()) / os.urandom(8).hex()


def remove_at_exit(path: Path) -> Path:
    """Have a file or folder removed when this process ends, even by a signal, and return it."""
    from multiprocessing.util import Finalize

    if not _temporary[os.getpid()]:
        # Unlike atexit, this also runs when a worker of multiprocessing ends.
        Finalize(None, _remove_all, exitpriority=0)
    if threading.current_thread() is threading.main_thread():
        for number in _SIGNALS:
            if signal.getsignal(number) is signal.SIG_DFL:
                signal.signal(number, clean_up_and_end)
    _temporary[os.getpid()].append(path)
    return path


def clean_up_and_end(number: int, frame: object) -> None:
    """Handle a signal. Raising SystemExit instead would leave a DuckDB query running."""
    _remove_all()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)


@cache
def _folder(process: int) -> Path:
    # It is listed before it exists, so that no signal can come between.
    folder = remove_at_exit(Path(tempfile.gettempdir(), f"headcount-{os.urandom(8).hex()}"))
    folder.mkdir(mode=0o700)
    return folder


def _remove_all() -> None:
    for path in _temporary[os.getpid()]:
        with suppress(OSError):
            (shutil.rmtree if path.is_dir() else Path.unlink)(path)
