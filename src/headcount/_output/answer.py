"""The answer: a result put into words, numbers and pictures, ready for any renderer."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import singledispatch
from typing import TYPE_CHECKING, Any

from headcount._core.results import Result, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Section:
    """A labelled part of an answer, such as "Seen" or "Assumed", in whole sentences."""

    title: str
    sentences: Sequence[str]
    table: Table | None = None
    """Shown in the report alone."""
    detail: bool = False
    """Whether to leave the whole section to the report and the JSON."""


@dataclass(frozen=True)
class Picture:
    """A captioned drawing, made only when a renderer wants it."""

    caption: str
    draw: Callable[[Axes], object]


@dataclass(frozen=True)
class Answer:
    """Everything there is to say about one result. All of its text is plain, never markup."""

    headline: str
    sections: Sequence[Section] = ()
    facts: Mapping[str, Any] = field(default_factory=dict)
    """The same content for programs: the object that ``--json`` prints, less the table's rows."""
    table: Table | None = None
    pictures: Sequence[Picture] = ()
    """The main picture first."""
    call: str = ""
    """The Python call that gives the result again, where one can be written out."""


@singledispatch
def explain(result: Result, prob: float) -> Answer:
    """Put a result into words. Each kind of result registers its own."""
    raise NotImplementedError(f"no explanation is registered for {type(result).__name__}")


@explain.register
def _explain_table(table: Table, prob: float) -> Answer:
    return Answer("", table=table)


@singledispatch
def draw(result: Result, ax: Axes, **options: Any) -> None:
    """Draw a result's main picture. Each kind of result registers its own."""
    raise NotImplementedError(f"no picture is registered for {type(result).__name__}")
