"""Options as their reader would write them: arguments in Python, and flags under the command."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

_flags: ContextVar[Mapping[str, Sequence[str]] | None] = ContextVar("flags", default=None)

_PARAMETERS = {"serial": "column"}
"""The arguments that a command's function names otherwise."""


@contextmanager
def as_command(flags: Mapping[str, Sequence[str]]) -> Iterator[None]:
    """Write messages for a command, given each parameter's flag and then any that negates it."""
    outside = _flags.set(flags)
    try:
        yield
    finally:
        _flags.reset(outside)


def spelled(*, python: str, command: str) -> str:
    """Return the wording for the interface in use, where the two differ by more than a name."""
    return python if _flags.get() is None else command


def option(name: str, value: object = None) -> str:
    """Write an option, given by Python's `name` for it, with its `value` if there is one.

    Examples
    --------
    >>> option("first", "unknown"), option("day_first", False), option("upper")
    ("first='unknown'", 'day_first=False', 'upper=')
    >>> with as_command({"day_first": ["--day-first", "--month-first"]}):
    ...     option("day_first", False), option("serial", "No. 1")
    ('--month-first', "--column 'No. 1'")
    """
    if (flags := _flags.get()) is None:
        return f"{name}={'' if value is None else repr(value)}"
    name = name if name in flags else _PARAMETERS.get(name, name)
    flag, *negations = flags.get(name, [f"--{name.replace('_', '-')}"])
    if value is False:
        return negations[-1] if negations else f"no {flag}"
    return flag if value is None or value is True else f"{flag} {shlex.quote(str(value))}"


def likely_range_prior() -> str:
    """Write the option that states a likely range as the prior."""
    return spelled(python="prior=LogNormal.between(low, high)", command="--prior between:LOW:HIGH")


def upper_bound() -> str:
    """Write the option that gives the prior an upper bound."""
    return spelled(python="prior=PowerLaw(1, upper=N)", command="--upper N")
