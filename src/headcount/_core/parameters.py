"""A model's parameters stand in one table, which its calculation and its description both read."""

from dataclasses import field, fields
from typing import Any, NamedTuple, TypeVar

Value = TypeVar("Value")


class Parameter(NamedTuple):
    """One row of such a table."""

    name: str
    value: Any
    meaning: str
    source: str


def parameter(value: Value, meaning: str, source: str) -> Value:
    """Declare a field of a frozen dataclass, with what it means and where its value comes from."""
    return field(default=value, metadata={"meaning": meaning, "source": source})


def parameters_of(table: Any) -> list[Parameter]:
    """Return the rows of a dataclass whose fields are each a `parameter`."""
    return [
        Parameter(each.name, getattr(table, each.name), **each.metadata) for each in fields(table)
    ]
