"""One request with its data and options, from which comes an answer or a question."""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any

from headcount._core.errors import InputError, blaming, probability
from headcount._core.questions import Choice
from headcount._core.results import Result
from headcount._core.spelling import as_command
from headcount._core.wording import number, percent
from headcount._output import presenter
from headcount._output.answer import Answer
from headcount._output.headline import Headline
from headcount._request.data import Data
from headcount._request.declaration import NO, YES, Option, Request, Texts, options_in, options_of
from headcount._tables.options import ReadOptions


def _present(
    result: Result | Answer,
    *,
    prob: Annotated[
        str, Option("Probability of the interval.", "Probability", "P", usual=True)
    ] = "0.9",
    unit: Annotated[str | None, Option("What is counted, such as tanks.", usual=True)] = None,
    title: Annotated[str | None, Option("A title for the answer.", usual=True)] = None,
    above: Annotated[
        float | None,
        Option("Give the chance of more than this.", "Chance of more than", usual=True),
    ] = None,
    value: Annotated[
        str | None,
        Option(
            "What one is worth: 55, or 45:65 for a 90% range.", "Value of one", "PRICE", usual=True
        ),
    ] = None,
) -> Answer:
    answer = presenter.answer(result, probability(prob), unit, title)
    if value is not None:
        from headcount._output.worth import read_value, with_worth

        with blaming("value"):
            answer = with_worth(answer, read_value(value), probability(prob))
    return answer if above is None else _with_chance(answer, above)


def _with_chance(answer: Answer, above: float) -> Answer:
    """Add the chance that each figure of the first sentences is more than `above`."""
    chances = {
        each.quantity: float(each.distribution.sf(above))
        for each in (answer.headline, *answer.lead)
        if isinstance(each, Headline) and each.distribution is not None
    }
    if not chances:
        with blaming("above"):
            raise InputError("This answer has no single estimate to give a chance for.")
    parts = [percent(p) + f" ({name})" * (len(chances) > 1) for name, p in chances.items()]
    count = number(int(above) if above.is_integer() else above)
    sentence = f"The chance of more than {count} is {' and '.join(parts)}."
    return replace(answer, lead=[*answer.lead, sentence], facts={**answer.facts, "above": chances})


_SHARED = options_of(_present)
_READING = options_in(ReadOptions.__annotations__, {})


@dataclass(frozen=True)
class Job:
    """A request, with what it is given. Both fronts make one, and show what comes of it."""

    request: Request
    data: Data
    texts: Texts

    def answer(self) -> Answer:
        """Run the request. This raises a `Question` or another `InputError` if it has no answer."""
        shared = self._values(_SHARED)
        own = self._values(self.request.own_options)
        self.data.read_with(self._values(_READING) if self.data.files else {})
        with as_command(self.flags):
            return _present(self.request.run(self.data, prob=self._prob, **own), **shared)

    def choose(self, choice: Choice) -> "Job":
        """Return the job as a choice amends it."""
        return replace(self, texts={**self.texts, **self._texts(choice.options)})

    def flags(self, values: Mapping[str, object]) -> list[str]:
        """Return the words that give these options to the command, by their names in Python."""
        if len(values) > 1:  # A message names an option without a value, and a choice drops it.
            values = {name: value for name, value in values.items() if value is not None}
        return self._words(self._texts(values))

    def command(self) -> list[str]:
        """Return the words of the command that gives the same answer."""
        given = self.data.words or self.data.names
        stated = {name: texts for name, texts in self.texts.items() if texts}
        return ["headcount", self.request.name, *given, *self._words(stated)]

    def python(self) -> str:
        """Return the Python that gives the same answer, once `answer` has given one."""
        words = self._values(_SHARED)
        arguments = [repr(self._prob)] * ("prob" in words)
        arguments += [f"{name}={words[name]!r}" for name in ("unit", "title") if name in words]
        lines = [f"result = {self.data.python()}", f"print(result.summary({', '.join(arguments)}))"]
        return "\n".join(["import headcount as hc", "", *lines])

    def __str__(self) -> str:
        return shlex.join(self.command())

    @property
    def _prob(self) -> float:
        with blaming("prob"):
            return probability(self.texts.get("prob", ["0.9"])[-1], "The probability")

    def _values(self, options: Mapping[str, Option]) -> dict[str, Any]:
        given = (name for name in options if self.texts.get(name))
        return {name: options[name].parse(self.texts[name]) for name in given}

    def _texts(self, values: Mapping[str, object]) -> dict[str, list[str]]:
        names = {each.keyword: name for name, each in self.request.own_options.items()}
        return {names.get(name, name): _as_texts(value) for name, value in values.items()}

    def _words(self, texts: Texts) -> list[str]:
        known = all_options(self.request)
        words = []
        for name, given in texts.items():
            # A message may name an option of another command.
            switch = bool if given and given[0] in (YES, NO) else str
            words += (known.get(name) or Option("").declared(name, switch, None)).words(given)
        return words


def all_options(request: Request) -> dict[str, Option]:
    """Return a request's own options, those for reading its files, and those that all share."""
    reading = _READING if request.files else {}
    return request.own_options | reading | _SHARED


def _as_texts(value: object) -> list[str]:
    if isinstance(value, bool):
        return [YES if value else NO]
    if isinstance(value, Mapping):
        return [f"{key}={each}" for key, each in value.items()]
    if isinstance(value, Iterable) and not isinstance(value, str):
        return list(map(str, value))
    return [] if value is None else [str(value)]
