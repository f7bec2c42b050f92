"""Work is done in other processes, so that it can be ended at any moment and holds up no tab."""

import logging
import multiprocessing
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from logging.handlers import QueueHandler
from pathlib import Path
from queue import Empty, PriorityQueue
from types import SimpleNamespace
from typing import Any

from headcount._core.progress import progress

Message = dict[str, Any]
Job = Callable[[], Message]

MOST_SECONDS = 300
_KEPT = 2
"""Idle workers. One answers a keystroke while the other still draws the picture for the last."""
_BEAT_SECONDS = 0.4
_GRACE_SECONDS = 1.5
"""Abandoned work may go on for about as long as it takes to start another worker."""


@dataclass(order=True)
class _Worker:
    age: float
    """The least for the worker last given a job, which still has the answer for its picture."""
    process: Any = field(compare=False)
    pipe: Any = field(compare=False)
    folder: str = field(compare=False)

    def finishes(self, seconds: float) -> bool:
        """Wait for the end of a job that nobody wants any more."""
        deadline = time.monotonic() + seconds
        with suppress(EOFError, OSError):
            while self.pipe.poll(deadline - time.monotonic()):
                if not isinstance(self.pipe.recv(), str):
                    return True
        return False

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        shutil.rmtree(self.folder, ignore_errors=True)


class Workers:
    """Processes that have run `warm_up`, and keep their working copies under `folder`."""

    def __init__(self, folder: Path, warm_up: Job, most_seconds: float = MOST_SECONDS) -> None:
        self._folder, self._warm_up, self._most_seconds = folder, warm_up, most_seconds
        self._idle: PriorityQueue[_Worker] = PriorityQueue()
        self._starting, self._closed = threading.Lock(), False
        self._add(_KEPT)

    def run(self, job: Job) -> Iterator[Message]:
        """Yield the job's progress, and then what it returns. Closing the iterator cancels it."""
        try:
            worker = self._idle.get(timeout=_GRACE_SECONDS)
        except Empty:
            yield {"stage": "Starting"}
            self._add(1)
            worker = self._idle.get()
        start, stage, result = time.monotonic(), "Working", None
        worker.age, beat = -start, start + _BEAT_SECONDS
        try:
            worker.pipe.send(job)
            while result is None and time.monotonic() < start + self._most_seconds:
                if not worker.pipe.poll(beat - time.monotonic()):
                    yield {"stage": f"{stage} ({beat - start:.0f} s)"}
                    beat += _BEAT_SECONDS
                elif isinstance(received := worker.pipe.recv(), str):
                    stage = received
                else:
                    result = received
            failure = f"This takes more than {self._most_seconds:g} seconds, the page's limit."
        except (EOFError, OSError):
            failure = "The work ended early, perhaps for lack of memory."
        finally:
            if result is not None or worker.finishes(_GRACE_SECONDS):
                self._keep(worker)
            else:
                worker.stop()
                self._add(1)
        yield result or {"error": f"{failure} Use the command line, or a sample of the data."}

    def close(self) -> None:
        """End every worker, whatever it is doing."""
        with self._starting:
            self._closed = True
        for process in multiprocessing.active_children():
            process.kill()
            process.join()

    def _keep(self, worker: _Worker) -> None:
        if self._idle.qsize() < _KEPT:
            self._idle.put(worker)
        else:
            worker.stop()

    def _add(self, count: int) -> None:
        threading.Thread(target=self._start, args=[count], daemon=True).start()

    def _start(self, count: int) -> None:
        context = multiprocessing.get_context("spawn")  # Forking is not safe among threads.
        for _ in range(count):
            with self._starting:
                if self._closed:
                    return
                (ours, theirs), folder = context.Pipe(), tempfile.mkdtemp(dir=self._folder)
                process = context.Process(target=_work, args=[theirs, folder], daemon=True)
                process.start()
            theirs.close()
            with suppress(EOFError, OSError):
                ours.send(self._warm_up)
                while isinstance(ours.recv(), str):
                    pass
            self._keep(_Worker(0, process, ours, folder))


def _work(pipe: Any, folder: str) -> None:
    """Send each job's stages as text, and then its result, until the server has gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tempfile.tempdir = folder
    stages = SimpleNamespace(put_nowait=lambda record: pipe.send(record.message))
    progress.addHandler(QueueHandler(stages))
    progress.setLevel(logging.INFO)
    with suppress(EOFError, OSError):
        while True:
            pipe.send(pipe.recv()())
