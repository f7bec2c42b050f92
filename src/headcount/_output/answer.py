"""The answer: a result put into words, numbers and pictures, ready for any renderer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import singledispatch
from typing import Any

from headcount._core.questions import Question
from headcount._core.results import Facts, Result, Table
from headcount._core.version import VERSION
from headcount._distributions.base import Distribution
from headcount._inference.evidence import Evidence
from headcount._inference.posterior import Posterior
from headcount._output.figures import Axes, Style, add_title, axis_name
from headcount._output.headline import Headline

COUNT_KEYS: Facts = dict.fromkeys(
    "median mean mode mass guess expected_loss missed prior cut_off sensitivity conflict".split()  # noqa: SIM905
)
"""The keys that the answer for one count has even where it is a bound, or they do not apply."""


@dataclass(frozen=True)
class Section:
    """A labelled part of an answer, such as "Seen" or "Assumed", in whole sentences."""

    title: str
    sentences: Sequence[str]
    table: Table | None = None
    """Shown in the report alone."""
    detail: bool = False
    """Whether to leave the whole section to the verbose answer, the report and the JSON."""


@dataclass(frozen=True)
class Picture:
    """A captioned drawing, made only when a renderer wants it."""

    caption: str
    draw: Callable[[Axes, Style], object]
    kind: str = ""
    """The name under which a posterior's `plot` offers it."""


@dataclass(frozen=True)
class Answer:
    """Everything there is to say about one result. All of its text is plain, never markup."""

    headline: Headline | str
    sections: Sequence[Section] = ()
    facts: Facts = field(default_factory=dict)
    """The same content for programs: the object that ``--json`` prints, less the table's rows."""
    table: Table | None = None
    pictures: Sequence[Picture] = ()
    """The main picture first."""
    call: str = ""
    """The Python call that gives the result again, where one can be written out."""
    shown: Table | None = None
    """What people see in place of `table`, if that differs from what programs get."""
    lead: Sequence[Headline | str] = ()
    """The sentences that follow the headline directly, such as a second figure."""
    questions: Sequence[Question] = ()
    """What the user could say to settle a doubt."""
    models: Table | None = None
    """The models that were averaged."""
    methods: Sequence[str] = ()
    """The data, the models, their priors and their sources, as a paper would state them."""
    result: Result | None = None
    """What is being explained."""
    count: Distribution[Any] | None = None
    """The count, or the total of a table, that a value can be put on."""
    count_of_row: Callable[[int], Distribution[Any] | None] | None = None
    """The same for each row of the table that has one."""
    unit: str = ""
    """The user's name for what is counted, in the plural."""
    title: str = ""
    """The user's title."""

    @property
    def first_sentence(self) -> str:
        """The headline, with the user's unit in it."""
        return self.opening[0]

    @property
    def opening(self) -> list[str]:
        """The headline and the sentences that follow it, with the user's unit in them."""
        return [
            f"{each.before}{self.unit}{each.after}"
            if self.unit and isinstance(each, Headline) and each.before
            else str(each)
            for each in (self.headline, *self.lead)
        ]

    @property
    def paragraph(self) -> str:
        """The methods as one paragraph, which ends with the version."""
        return " ".join([*self.methods, f"The calculation was made with headcount {VERSION}."])

    @property
    def printed(self) -> Table | None:
        """The table that people see."""
        return self.table if self.shown is None else self.shown

    def draw(self, ax: Axes, index: int = 0, *, titled: bool = False) -> None:
        """Draw one of the pictures in the user's words."""
        self.pictures[index].draw(ax, Style(axis=axis_name(self.unit)))
        if titled and self.title:
            add_title(ax, self.title)


@singledispatch
def explain(result: Result, prob: float) -> Answer:
    """Put a result into words. Each kind of result registers its own."""
    raise NotImplementedError(f"no explanation is registered for {type(result).__name__}")


@explain.register
def _explain_table(table: Table, prob: float) -> Answer:
    return Answer("", table=table)


@singledispatch
def draw(result: Result, ax: Axes, style: Style) -> None:
    """Draw a result's main picture. Each kind of result registers its own."""
    raise NotImplementedError(f"no picture is registered for {type(result).__name__}")


@singledispatch
def explain_evidence(factor: Evidence, posterior: Posterior, prob: float) -> Answer:
    """Return the sections, facts and pictures that one factor adds to a posterior's answer."""
    return Answer("")
