"""Options as their reader would write them: arguments in Python, and flags under the command."""

import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

Speller = Callable[[Mapping[str, object]], list[str]]
"""Turns options, by their names in Python, into the words of a command."""

_speller: ContextVar[Speller | None] = ContextVar("speller", default=None)


@contextmanager
def as_command(speller: Speller) -> Iterator[None]:
    """Write messages for a command, within the block."""
    outside = _speller.set(speller)
    try:
        yield
    finally:
        _speller.reset(outside)


def spelled(*, python: str, command: str) -> str:
    """Return the wording for the interface in use, where the two differ by more than a name."""
    return python if _speller.get() is None else command


def flags(values: Mapping[str, object]) -> list[str]:
    """Return the words that give these options to the command in use, if there is one."""
    return speller(values) if (speller := _speller.get()) else []


def options(values: Mapping[str, object]) -> str:
    """Write options, given by Python's names for them. A value of None is left open."""
    given = (f"{name}={'' if value is None else repr(value)}" for name, value in values.items())
    return shlex.join(flags(values)) or ", ".join(given)


def option(name: str, value: object = None) -> str:
    """Write one option, with its `value` if there is one.

    >>> option("first", "unknown"), option("day_first", False), option("upper")
    ("first='unknown'", 'day_first=False', 'upper=')
    """
    return options({name: value})


def likely_range_prior() -> str:
    """Write the option that states a likely range as the prior."""
    return spelled(python="prior=LogNormal.between(low, high)", command="--prior between:LOW:HIGH")


def upper_bound() -> str:
    """Write the option that gives the prior an upper bound."""
    return spelled(python="prior=PowerLaw(1, upper=N)", command="--upper N")
