"""A feature's request is a function whose annotations declare its options."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib import import_module
from types import MappingProxyType, UnionType
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Literal,
    NamedTuple,
    Union,
    Unpack,
    get_args,
    get_origin,
)

from headcount._core.errors import blaming, check_choice, real_number, whole_from_text
from headcount._core.results import Result
from headcount._features import REQUESTS
from headcount._output.answer import Answer

if TYPE_CHECKING:
    from headcount._tables.roles import Role

Texts = Mapping[str, Sequence[str]]
"""Options as they are typed: the texts of each one that is given, by its name."""
YES, NO = "yes", "no"
"""The texts of a switch."""

_PARSERS: dict[object, Callable[[str, str], Any]] = {
    bool: lambda text, name: text == YES,
    int: whole_from_text,
    float: real_number,
}


@dataclass(frozen=True)
class Option:
    """One option of a request. Its name, type and default are those of the parameter."""

    help: str
    label: str = ""
    """What a form calls it, if not its name."""
    metavar: str = ""
    flag: str = ""
    """Its flag, if that is not made from its name."""
    negation: str = ""
    """The flag that turns a switch off, if that is not made from its name."""
    usual: bool = False
    """Whether most users need it, so that a form shows it at once."""
    column: bool = False
    """Whether it names a column."""
    keyword: str = ""
    """Another name that it has in some Python function."""
    suggestions: Mapping[str, str] = field(default_factory=dict, hash=False)
    """Texts that a form may offer, each with what it means."""
    name: str = ""
    kind: Any = str
    default: Any = None
    many: bool = False
    choices: Sequence[str] = ()

    def declared(self, name: str, kind: Any, default: Any) -> Option:
        """Complete the option from its parameter."""
        if get_origin(kind) in (Union, UnionType):
            kind = get_args(kind)[0]
        if many := get_origin(kind) in (list, Sequence):
            kind = get_args(kind)[0]
        dashed = name.replace("_", "-")
        return replace(
            self,
            label=self.label or name.replace("_", " ").capitalize(),
            flag=self.flag or f"--{dashed}",
            negation=self.negation or (f"--no-{dashed}" if kind is bool else ""),
            name=name,
            kind=kind,
            default=default,
            many=many,
            choices=get_args(kind) if get_origin(kind) is Literal else (),
        )

    def parse(self, texts: Sequence[str]) -> Any:
        """Return the value that the texts stand for. If it takes one, the last counts."""
        values = []
        with blaming(self.name):
            for text in dict.fromkeys(texts) if self.many else texts[-1:]:
                if allowed := (YES, NO) if self.kind is bool else self.choices:
                    check_choice(text, self.flag, allowed)
                parser = _PARSERS.get(self.kind)
                values.append(parser(text, self.flag) if parser else text)
        return values if self.many else values[0]

    def words(self, texts: Sequence[str]) -> list[str]:
        """Return the words that give these texts to the command."""
        if self.kind is bool:
            return [self.negation if texts and texts[-1] == NO else self.flag]
        # A text that starts with a dash would be taken for a flag.
        pairs = (
            [f"{self.flag}={each}"] if each[:1] == "-" else [self.flag, each] for each in texts
        )
        return [word for pair in pairs for word in pair] or [self.flag]


def options_in(hints: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Option]:
    """Return the options among annotations. A sentence of help may stand for an `Option`."""
    found = {}
    for name, hint in hints.items():
        if get_origin(hint) is Annotated:
            kind, given = get_args(hint)
            declared = Option(given) if isinstance(given, str) else given
            default = defaults.get(name, False if kind is bool else None)
            found[name] = declared.declared(name, kind, default)
    return found


def options_of(function: Callable[..., object]) -> dict[str, Option]:
    """Return the options that a function declares, as parameters or in a `TypedDict` of them."""
    hints = inspect.get_annotations(function, eval_str=True)
    for hint in list(hints.values()):
        if getattr(hint, "__origin__", None) is Unpack:
            hints |= get_args(hint)[0].__annotations__
    return options_in(hints, function.__kwdefaults__ or {})


class Example(NamedTuple):
    """Something to try: values on one line or a table, as a user would paste it."""

    title: str
    text: str
    options: Texts = MappingProxyType({})


@dataclass(frozen=True)
class Request:
    """What a feature takes, and how it runs.

    Attributes
    ----------
    have, want
        What the user has, and what it tells.
    typed, files
        What may be typed in place of a file, and what a file holds. Each is empty if there is none.
    roles
        Each set of columns that it can work from.
    run
        Takes a `Data`, then its options by keyword, and `prob`. It only
        parses them, and calls the public functions. Its docstring is the command's help.
    """

    have: str
    want: str
    examples: Sequence[Example]
    run: Callable[..., Result | Answer] = field(repr=False)
    typed: str = ""
    files: str = ""
    roles: Sequence[Sequence[Role]] = ()

    @property
    def name(self) -> str:
        """The name of the command."""
        return self.run.__name__

    @cached_property
    def own_options(self) -> dict[str, Option]:
        """The options that `run` declares."""
        return options_of(self.run)


def request(**attributes: Any) -> Callable[[Callable[..., Result | Answer]], Request]:
    """Declare the function that follows as a `Request` with these other attributes."""
    return lambda run: Request(run=run, **attributes)


def load(name: str) -> Request:
    """Return the request with this name."""
    check_choice(name, "The job", REQUESTS)
    found: Request = getattr(import_module(REQUESTS[name]), name)
    return found
