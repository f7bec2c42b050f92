"""Where results find their words and pictures.

Those stand in higher layers, which the base does not import. The package names them here.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any, Protocol, cast

modules: dict[str, str] = {}
"""The module that serves as the "presenter", and the one that explains each feature's folder."""


class Presenter(Protocol):
    """The services behind the methods of every result."""

    summary: Callable[..., str]
    to_dict: Callable[..., dict[str, Any]]
    answer: Callable[..., Any]
    html: Callable[..., str]
    plot: Callable[..., Any]
    report: Callable[..., None]
    write: Callable[..., None]


def presenter() -> Presenter:
    """Return the presenter, which is imported on first use."""
    return cast(Presenter, import_module(modules["presenter"]))


def load_explanations(subject: object) -> None:
    """Have each feature that `subject` has a class from register its words and pictures."""
    for kind in type(subject).__mro__:
        if module := modules.get(".".join(kind.__module__.split(".")[:2])):
            import_module(module)
