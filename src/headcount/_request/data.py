"""What a request is given: typed values, or files and the way to read them."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import IO, TYPE_CHECKING, Any, NamedTuple, ParamSpec, TypeVar

from headcount._core.errors import InputError

if TYPE_CHECKING:
    from headcount._tables.sources import Source

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")


class _Call(NamedTuple):
    function: Callable[..., Any]
    arguments: Sequence[Any]
    keywords: Mapping[str, Any]
    value: Any


class Data(ExitStack):
    """Typed `words` or `files`, never both. As a context, it ends the life of working copies.

    Attributes
    ----------
    files
        Paths, or open files.
    local
        Whether options may name files too. That is for the user's own command line alone.
    reading
        How to read the files. A request's options set it.
    opened
        The `source`, once the request has asked for it.
    """

    def __init__(
        self,
        words: Sequence[str] = (),
        files: Sequence[str | IO[bytes]] = (),
        *,
        local: bool = False,
    ) -> None:
        super().__init__()
        self.words, self.files, self.local = list(words), list(files), local
        self.reading: dict[str, Any] = {}
        self.opened: Source | None = None
        self._calls: list[_Call] = []

    @property
    def source(self) -> Source:
        """The files as one table."""
        from headcount._tables.sources import open_source

        if not self.files:
            raise InputError("This needs a table with columns. Give a file.")
        if self.opened is None:
            self.opened = self.enter_context(open_source(self.files, **self.reading))
        return self.opened

    def read_with(self, reading: dict[str, Any]) -> None:
        """Begin a run, which reads the files afresh with these options."""
        self.close()
        self.reading, self.opened, self._calls = reading, None, []

    def call(
        self,
        function: Callable[Arguments, Value],
        /,
        *arguments: Arguments.args,
        **keywords: Arguments.kwargs,
    ) -> Value:
        """Call a public function, and remember the call for `python`."""
        value = function(*arguments, **keywords)
        if value is not None:
            self._calls.append(_Call(function, arguments, keywords, value))
        return value

    @property
    def names(self) -> list[str]:
        """What the user calls the files."""
        return [each if isinstance(each, str) else each.name for each in self.files]

    def python(self) -> str:
        """Write the last call as Python, with the calls that made its arguments inside it."""
        return self._written(self._calls[-1].value)

    def _written(self, value: object) -> str:
        if value is self.files or (value is self.opened and value is not None):
            return repr(self.names if self.names[1:] else self.names[0])
        if not (call := next((each for each in self._calls if each.value is value), None)):
            return ("hc." if type(value).__module__.startswith("headcount") else "") + repr(value)
        parameters = inspect.signature(call.function).parameters
        stated = {
            name: each
            for name, each in call.keywords.items()
            if name not in parameters or each not in (parameters[name].default, (), [])
        }
        if any(each is self.opened for each in call.arguments if each is not None):
            stated |= self.reading
        parts = [*map(self._written, call.arguments)]
        parts += [f"{name}={self._written(each)}" for name, each in stated.items()]
        if inspect.ismethod(call.function) and not isinstance(call.function.__self__, type):
            name = f"{self._written(call.function.__self__)}.{call.function.__name__}"
        else:
            name = f"hc.{call.function.__qualname__}"
        return f"{name}({', '.join(parts)})"
