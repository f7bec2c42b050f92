"""A private folder for working copies of the user's data, which does not outlive the process."""

import os
import shutil
import signal
import tempfile
import threading
from functools import cache
from pathlib import Path

ENDING_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
"""The signals that by default end Python without running its exit handlers."""

_folders: dict[int, Path] = {}


def scratch_path() -> Path:
    """Return an unused path in this process's folder."""
    return _folder(os.getpid()) / os.urandom(8).hex()


@cache
def _folder(process: int) -> Path:
    from multiprocessing.util import Finalize

    # Unlike atexit, this also runs when a worker of multiprocessing ends.
    Finalize(None, _remove_folder, exitpriority=0)
    if threading.current_thread() is threading.main_thread():
        for number in ENDING_SIGNALS:
            if signal.getsignal(number) is signal.SIG_DFL:
                signal.signal(number, _remove_folder_and_end)
    return _folders.setdefault(process, Path(tempfile.mkdtemp(prefix="headcount-")))


def _remove_folder() -> None:
    if folder := _folders.get(os.getpid()):
        shutil.rmtree(folder, ignore_errors=True)


def _remove_folder_and_end(number: int, frame: object) -> None:
    _remove_folder()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
