"""What only the user can settle is asked, with choices."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from headcount._core.errors import InputError
from headcount._core.spelling import options


@dataclass(frozen=True)
class Choice:
    """One answer to a `Question`.

    Attributes
    ----------
    label
        The answer, in a few words.
    options
        The keyword arguments to add to the call that asked. Each replaces any that was given.
    """

    label: str
    options: Mapping[str, Any]

    def __str__(self) -> str:
        return f"{self.label}: {options(self.options)}"


class Question(InputError):  # noqa: N818 (it is not always raised)
    """Something that only the user can settle.

    It is raised where there is no answer without it. Where it would only settle a doubt that the
    answer already carries, it is among the result's `questions`.

    Attributes
    ----------
    text
        What was found, and the question.
    choices
        The possible answers.

    Examples
    --------
    >>> print(Question("Is 03/04 in April?", [Choice("Yes", {"day_first": True})]))
    Is 03/04 in April?
      Yes: day_first=True
    """

    def __init__(self, text: str, choices: Iterable[Choice]) -> None:
        self.text, self.choices = text, tuple(choices)
        super().__init__(self.text, self.choices)

    def __str__(self) -> str:
        return "\n  ".join([self.text, *map(str, self.choices)])
