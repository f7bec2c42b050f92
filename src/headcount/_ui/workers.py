"""Work is done in other processes, so that it can be ended at any moment and holds up no tab."""

import logging
import multiprocessing
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from logging.handlers import QueueHandler
from multiprocessing import resource_tracker
from pathlib import Path
from queue import Empty, LifoQueue
from types import SimpleNamespace
from typing import Any

from headcount._core.progress import progress

Message = dict[str, Any]

_KEPT = 2
"""Idle workers. One answers a keystroke while the other still draws the picture for the last."""
_BEAT_SECONDS = 0.4


class Workers:
    """Processes that have run `warm_up`, and keep their working copies under `folder`."""

    def __init__(self, folder: Path, warm_up: Callable[[], Message], most_seconds: float) -> None:
        self._folder, self._warm_up, self._most_seconds = folder, warm_up, most_seconds
        # The last to have worked comes first, since it still has the answer for its picture.
        self._idle: LifoQueue[tuple[Any, Any]] = LifoQueue()
        self._starting = threading.Lock()
        # Waiting for a busy worker pays for about as long as it takes to start and warm another.
        self._patience = 5.0
        self._add(_KEPT)

    def run(self, job: Callable[[], Message]) -> Iterator[Message]:
        """Yield the job's progress, and then what it returns. Closing the iterator cancels it."""
        try:
            process, pipe = self._idle.get(timeout=self._patience)
        except Empty:
            self._add(1)
            yield {"stage": "Starting"}
            process, pipe = self._idle.get()
        start, stage, result = time.monotonic(), "Working", None
        failure = f"This takes more than {self._most_seconds:g} s, the page's limit."
        try:
            pipe.send(job)
            while result is None and time.monotonic() < start + self._most_seconds:
                if pipe.poll(_BEAT_SECONDS):
                    text, result = pipe.recv()
                    stage = text or stage
                if result is None and (seconds := time.monotonic() - start) > _BEAT_SECONDS:
                    yield {"stage": f"{stage} ({seconds:.0f} s)"}
        except (EOFError, OSError):
            failure = "The work ended early, perhaps for lack of memory."
        finally:
            free = result is not None or _finishes(pipe, self._patience)
            if free and self._idle.qsize() < _KEPT:
                self._idle.put((process, pipe))
            else:
                process.kill()
                process.join()
                shutil.rmtree(self._folder / process.name, ignore_errors=True)
                self._add(self._idle.qsize() < _KEPT)
        yield result or {"error": f"{failure} Use the command line, or a sample of the data."}

    def close(self) -> None:
        """End every worker, whatever it is doing, and let no other start."""
        self._starting.acquire()
        for process in multiprocessing.active_children():
            process.kill()
            process.join()

    def _add(self, count: int) -> None:
        threading.Thread(target=self._start, args=[count], daemon=True).start()

    def _start(self, count: int) -> None:
        context = multiprocessing.get_context("spawn")  # Forking is not safe among threads.
        if sys.platform != "win32":
            # Ctrl-C goes to the workers too, which inherit this mask before Python starts in them.
            resource_tracker.ensure_running()  # Its own start would clear the mask.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        for _ in range(count):
            (pipe, theirs), start = context.Pipe(), time.monotonic()
            with self._starting, theirs:
                process = context.Process(target=_work, args=[theirs, self._folder], daemon=True)
                process.start()
                pipe.send(self._warm_up)
            _finishes(pipe, self._most_seconds)
            self._patience = 2 * (time.monotonic() - start)
            self._idle.put((process, pipe))


def _finishes(pipe: Any, seconds: float) -> bool:
    """Wait so long for the end of a job whose result nobody wants."""
    deadline = time.monotonic() + seconds
    with suppress(EOFError, OSError):
        while (left := deadline - time.monotonic()) > 0 and pipe.poll(left):
            if pipe.recv()[1] is not None:
                return True
    return False


def _work(pipe: Any, folder: Path) -> None:
    """Send pairs of a stage or a result, for one job after another, until the server has gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    stages = SimpleNamespace(put_nowait=lambda record: pipe.send((record.message, None)))
    progress.addHandler(QueueHandler(stages))
    progress.setLevel(logging.INFO)
    with suppress(EOFError, OSError):
        tempfile.tempdir = str(folder / multiprocessing.current_process().name)
        Path(tempfile.tempdir).mkdir()
        while True:
            pipe.send((None, pipe.recv()()))
