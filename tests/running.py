"""The command line, run in this process."""

import io
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple
from unittest.mock import patch

from headcount._cli import app


class Outcome(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str

    @property
    def output(self):
        return self.stdout + self.stderr


def run_command(*arguments, stdin=None):
    given = stdin.encode() if isinstance(stdin, str) else stdin or b""
    with (
        patch("sys.stdin", io.TextIOWrapper(io.BytesIO(given))),
        redirect_stdout(io.StringIO()) as out,
        redirect_stderr(io.StringIO()) as err,
    ):
        try:
            code = app.run(list(map(str, arguments)))
        except SystemExit as ending:
            code = ending.code
    return Outcome(code, out.getvalue(), err.getvalue())
