"""Options as their reader would write them: arguments in Python, and flags under the command."""

import shlex
from contextvars import ContextVar

as_command: ContextVar[bool] = ContextVar("as_command", default=False)
"""Whether messages are being written for the command line."""


def spelled(*, python: str, command: str) -> str:
    """Return the wording for the interface in use, where the two differ by more than a name."""
    return command if as_command.get() else python


def option(name: str, value: object = None) -> str:
    """Write an option, with its `value` if one is given.

    Examples
    --------
    >>> option("first", "unknown"), option("detect", False), option("upper")
    ("first='unknown'", 'detect=False', 'upper=')
    """
    if not as_command.get():
        return f"{name}={'' if value is None else repr(value)}"
    flag = name.replace("_", "-")
    if value is None or isinstance(value, bool):
        return f"--no-{flag}" if value is False else f"--{flag}"
    return f"--{flag} {shlex.quote(str(value))}"
