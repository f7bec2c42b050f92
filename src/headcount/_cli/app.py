"""The ``headcount`` command: a thin front over the requests."""

import json
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress

from headcount._cli import parser
from headcount._cli.progress import showing_progress
from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._core.spelling import as_command
from headcount._core.wording import printable
from headcount._features import REQUESTS
from headcount._output import strict_json
from headcount._output.answer import Answer
from headcount._output.handover import ENDINGS, destination, write_files
from headcount._output.text import as_text, question_text
from headcount._request.data import Data
from headcount._request.declaration import YES, Request, load
from headcount._request.job import Job
from headcount._tables.scratch import about_to_write

_MOST_ROWS = 1000
_FILE_NAME = re.compile(r"^-$|\.([ct]sv|txt|inp|parquet|xls[xmb]?|ods|n?d?jsonl?|gz)(#.*)?$", re.I)


def run(arguments: Sequence[str]) -> int:
    """Run the command line, loading only the command that is asked for. Return the exit code."""
    name, *rest = arguments or [""]
    try:
        if name == "ui":
            _serve(rest)
            return 0
        if name not in REQUESTS:
            parser.choose_command(arguments)
        words, texts = parser.parse(request := load(name), rest)
        with _data(request, words) as data, as_command((job := Job(request, data, texts)).flags):
            return _answer(job)
    except InputError as error:
        return _refuse(error, "--json" in arguments)


def _serve(arguments: Sequence[str]) -> None:
    given = parser.parse_ui(arguments)
    from headcount._ui.server import serve

    serve(given.file, given.port, not given.no_browser)


def _data(request: Request, words: list[str]) -> Data:
    """Take the words for the names of files if they look it or exist, and else for typed values."""
    lone_name = len(words) == 1 and not re.search(r"\d", words[0])
    exist = all(map(os.path.exists, words)) and not (words[1:] and all(map(str.isdigit, words)))
    named = not request.typed or lone_name or exist or any(map(_FILE_NAME.search, words))
    return Data(files=words, local=True) if request.files and named else Data(words, local=True)


def _answer(job: Job) -> int:
    """Print the answer, after asking whatever stands in its way if someone is there to reply."""
    as_json, verbose = (job.texts.get(name, [""])[-1] == YES for name in ("json", "verbose"))
    given = {kind: job.texts[kind][-1] for kind in ENDINGS if kind in job.texts}
    paths = {kind: destination(path, ENDINGS[kind]) for kind, path in given.items()}
    first, answer = job, None
    while not isinstance(answer, Answer):
        try:
            with about_to_write(paths.values()), showing_progress():
                answer = job.answer()
                write_files(answer, paths, str(job))
        except Question as question:
            if as_json or "-" in job.data.files or not (choice := _ask(question)):
                return _refuse(question, as_json)
            job = job.choose(choice)
    print(strict_json.as_json(answer) if as_json else as_text(answer, _MOST_ROWS, verbose=verbose))
    if job is not first:
        print(f"\nNext time: {printable(str(job))}", file=sys.stderr)
    return 0


def _ask(question: Question) -> Choice | None:
    """Return the user's choice, or None if there is no terminal or no reply."""
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr)):
        return None
    numbered = {str(number): each for number, each in enumerate(question.choices, 1)}
    lines = (f"  {number}. {each.label}" for number, each in numbered.items())
    print(*map(printable, [question.text, *lines]), sep="\n", file=sys.stderr)
    with suppress(EOFError):
        while True:
            print(f"Choose 1 to {len(numbered)}: ", end="", file=sys.stderr, flush=True)
            if choice := numbered.get(input().strip()):
                return choice
    return None


def _refuse(error: InputError, as_json: bool) -> int:
    if isinstance(error, Question):
        text, choices = error.text, strict_json.choices(error)
        print(question_text(error, "Error: "), file=sys.stderr)
    else:
        text, choices = str(error), []
        print(f"Error: {printable(text)}", file=sys.stderr)
    if as_json:
        print(json.dumps({"schema": strict_json.SCHEMA, "error": text, "choices": choices}))
    return 2
