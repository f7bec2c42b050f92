"""Progress on standard error, for work that lasts long enough to make someone wonder."""

import logging
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from headcount._core.progress import progress
from headcount._core.wording import printable

_QUIET_SECONDS = 2.0
# A terminal's line is rewritten in place. A log keeps every line, so it gets few.
_TERMINAL_SECONDS, _LOG_SECONDS = 0.5, 10.0
_CLEAR_LINE = "\r\x1b[K"


class _LatestStage(logging.Handler):
    stage = "Working"

    def emit(self, record: logging.LogRecord) -> None:
        self.stage = printable(record.getMessage())


@contextmanager
def showing_progress(after: float = _QUIET_SECONDS) -> Iterator[None]:
    """Show the current stage and the time taken, once `after` seconds have passed."""
    latest, finished, start = _LatestStage(), threading.Event(), time.monotonic()
    stream, level = sys.stderr, progress.level
    terminal = stream.isatty()

    def report() -> None:
        pause = after
        while not finished.wait(pause):
            line = f"{latest.stage} ({time.monotonic() - start:.0f} s)"
            stream.write(_CLEAR_LINE + line if terminal else line + "\n")
            stream.flush()
            pause = _TERMINAL_SECONDS if terminal else _LOG_SECONDS
        if terminal and time.monotonic() - start >= after:
            stream.write(_CLEAR_LINE)

    # A query does not return to Python until it is done, so only a thread can keep time.
    reporter = threading.Thread(target=report, daemon=True)
    progress.addHandler(latest)
    progress.setLevel(logging.INFO)
    reporter.start()
    try:
        yield
    finally:
        finished.set()
        reporter.join()
        progress.removeHandler(latest)
        progress.setLevel(level)
