"""What a tab's state comes to: the HTML of a screen, a picture, or a file to take away."""

import io
import re
from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import Any

import jinja2

from headcount._core.errors import InputError, check_choice
from headcount._core.questions import Question
from headcount._core.wording import number
from headcount._lesson.lesson import Lesson
from headcount._output.answer import Answer
from headcount._output.cells import excerpt
from headcount._output.figures import picture_bytes
from headcount._output.handover import ENDINGS, file_bytes
from headcount._output.text import as_markdown
from headcount._request.data import Data
from headcount._request.declaration import load
from headcount._request.job import Job, all_options
from headcount._ui.table import OFFERED, TableView, suggested
from headcount._ui.workers import Message

_TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("headcount._ui"), autoescape=True)
_TEMPLATES.filters.update(number=number, excerpt=excerpt, markdown=as_markdown)
_TEMPLATES.globals.update(requests=OFFERED, all_options=all_options, endings=ENDINGS)


@dataclass(frozen=True)
class State:
    """What a tab has been told, and what it asks for. The script keeps it."""

    screen: str = "start"
    request: str = ""
    text: str = ""
    key: str | None = None
    name: str | None = None
    options: Mapping[str, list[str]] = field(default_factory=dict)
    start: int = 0
    """The first row to show of the table."""
    picture: int | None = None
    narrow: bool = False
    download: tuple[str, str] | None = None
    """The kind of file to take away, and its ending."""


_latest: dict[str, tuple[Job, Answer]] = {}
"""This worker's last answer, for its pictures and files. A worker does one job at a time."""


def respond(given: Mapping[str, Any], file: Path | None) -> Message:
    """Return what a tab asks for, or the error and the option that it concerns."""
    try:
        state = State(**given)
        texts = {name: each for name, each in state.options.items() if each}
        if state.screen == "lesson":
            return {"html": render("lesson", lesson=Lesson(texts))}
        with _data(state, file) as data:
            if state.screen == "start":
                return {"html": render("start", data=data, suggested=suggested(data))}
            return _respond(state, Job(load(state.request), data, texts), file)
    except InputError as error:
        return {"error": str(error), "field": error.option}
    except Exception as error:
        return {"error": f"headcount failed with {error!r}. Please report it."}


def warm_up() -> Message:
    """Load the code that nearly every visit needs."""
    return respond({"screen": "answer", "request": "serials", "text": "30 60 90"}, None)


def _data(state: State, file: Path | None) -> Data:
    """Return one line as typed values, and anything else as a file that is open in memory."""
    if not state.key and not re.search(r"[\t\n]", state.text.strip()):
        return Data(state.text.split())
    if state.key and not (file and file.exists()):
        raise InputError(f"{state.name} is no longer here. Choose the file again.")
    stream = io.BytesIO(file.read_bytes() if file else state.text.encode())
    stream.name = PureWindowsPath(state.name or "pasted.txt").name
    return Data(files=[stream])


def _respond(state: State, job: Job, file: Path | None) -> Message:
    if not (job.data.words or job.data.files or job.texts):
        return {"html": render("work", job=job)}
    answer, error = None, None
    key = repr([state.request, state.text, job.texts, file, file and file.stat().st_mtime])
    try:
        # Only a new run opens the table, since no working copy outlives its run.
        if key not in _latest or state.screen == "table":
            _latest.clear()
            _latest[key] = job, job.answer()
        job, answer = _latest[key]
    except InputError as refusal:
        error = refusal
    if answer and state.picture is not None:
        draw = partial(answer.draw, index=state.picture)
        return {"data": b64encode(picture_bytes(draw, narrow=state.narrow)).decode()}
    if answer and state.download:
        kind, ending = state.download
        check_choice(ending, "The ending", ENDINGS[kind])
        stem = re.sub(r"\W+", "-", answer.title or answer.unit)[:60].strip("-") or "headcount"
        content = file_bytes(answer, kind, ending, str(job))
        return {"data": b64encode(content).decode(), "name": stem + ending}
    table = None
    with suppress(InputError):  # The error has said why there are no rows to show.
        if state.screen == "table" and job.data.files:
            table = TableView(job, job.data.source, state.start)
    html = render("work", job=job, state=state, answer=answer, error=error, table=table)
    if error is None or isinstance(error, Question):
        return {"html": html}
    return {"html": html, "error": str(error), "field": error.option}


def render(name: str, **values: Any) -> str:
    """Fill in one of the templates."""
    return _TEMPLATES.get_template(f"{name}.html").render(values)
