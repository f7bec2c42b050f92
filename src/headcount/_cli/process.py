"""The command as a process: whatever ends it, it cleans up and shows no traceback."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from io import TextIOWrapper
from typing import NoReturn

from headcount._core.wording import printable
from headcount._tables.scratch import clean_up_and_end


@contextmanager
def ending_cleanly() -> Iterator[None]:
    """End at once on Ctrl-C, and with one line on a failure. ``python -X dev`` shows its trace."""
    # Pictures only go to files, and a notebook's shell names a backend that may not be installed.
    os.environ["MPLBACKEND"] = "agg"
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, clean_up_and_end)
    try:
        yield
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        _fail(error)


def _fail(error: Exception) -> NoReturn:
    if isinstance(error, OSError):
        message = f"{error.strerror or error}. Check where the output goes."
    elif isinstance(error, MemoryError):
        message = "There is not enough memory. Take a random sample of the data."
    else:
        message = f"headcount failed with {error!r}. Please report it, with the command."
    if not isinstance(error, BrokenPipeError):  # A reader such as `head` has seen enough.
        with suppress(OSError):
            print(f"Error: {printable(message)}", file=sys.stderr)
    # Otherwise Python would try again at exit to write what a full disk refused.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    sys.exit(2 if isinstance(error, OSError) else 1)
