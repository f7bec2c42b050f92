"""How a table holds its studies, one or several, and the options that say so."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Generic, Literal, TypedDict, TypeVar

from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._core.spelling import option
from headcount._recapture.model.captures import Captures
from headcount._recapture.model.removal import Passes
from headcount._recapture.reader.occasions import SEASON, seasons, whole_dates
from headcount._request.declaration import Option
from headcount._tables.cells import as_text, read_count
from headcount._tables.labels import label_key, read_labels
from headcount._tables.messages import names_listed
from headcount._tables.names import name_key
from headcount._tables.options import ReadOptions
from headcount._tables.roles import BY, Role, filled, numbers_rows, resolve
from headcount._tables.sources import Rows, open_source

Column = partial(Option, column=True)
ExactIds = Annotated[
    bool | None, Option("V-002 and v2 are two individuals.", "Exact ids", negation="--loose-ids")
]
Study = TypeVar("Study", bound=Captures | Passes)
Read = Callable[[Rows], Study]

_ROW, _SERIES = "row", "series"
"""Labels that need no column: a row's number, and the name of columns side by side."""
SEASON_NAME = "sess(ion)?|year|yr|season|period"
SITE_NAME = (
    f"(site|station|reach|stream|river|lake|pond|plot|species|group)(id|name)?|{SEASON_NAME}"
)
_DATE_PARTS = "day|night|date", "month", "year|yr"
_MOST_CHOICES = 20


class StudyOptions(TypedDict, total=False):
    """What may be said of any table of catches."""

    only: Annotated[Sequence[str], Option("Use only rows with this label.", "", "COLUMN=VALUE")]
    ignore: Annotated[Sequence[str], Column("Column to leave out.")]
    day_first: Annotated[bool | None, Option("03/04 is in April.", negation="--month-first")]


class CaptureOptions(StudyOptions, total=False):
    """What may be said of captures."""

    occasions: Annotated[
        Sequence[str],
        Column("Column of one occasion, of patterns, or of each row's.", flag="--occasion"),
    ]
    identifier: Annotated[str | None, Column("Column of the individuals.", "Id", flag="--id")]
    count: Annotated[str | None, Column("Column of how many share each history.")]
    exact_ids: ExactIds
    closed: Annotated[bool, "State that none arrived or left, whatever the data suggest."]
    marked: Annotated[str | None, Column("Column of first samples, or of marks at large.")]
    caught: Annotated[str | None, Column("Column of the numbers caught.")]
    recaptured: Annotated[str | None, Column("Column of how many of those bore marks.")]
    unmarked: Annotated[str | None, Column("Column of how many bore none.")]
    released: Annotated[str | None, Column("Column of how many went back with marks.")]
    deaths: Annotated[str | None, Column("Column of how many died on capture.")]
    groups: Annotated[int | None, "How many columns of a MARK file are groups."]
    dots: Annotated[bool, "Count each dot in a MARK history as a miss."]
    secr: Annotated[bool | None, "Read a log without a header in secr's order."]
    times: Annotated[Literal["days", "occasions"] | None, "What times of capture stand for."]


class PassOptions(StudyOptions, total=False):
    """What may be said of removals."""

    column: Annotated[Sequence[str] | None, Column("Column of the catches.", "Catches")]
    passes: Annotated[Sequence[str], Column("Column of one pass.", "Pass", flag="--pass")]
    effort: Annotated[str | None, "Effort of each pass, such as 2,1,1.5; for a file, its columns."]


class ModelOptions(TypedDict, total=False):
    """Which models to average."""

    equal_catchability: bool
    models: Mapping[str, float] | None


class AllCaptureOptions(CaptureOptions, ModelOptions, ReadOptions, total=False):
    """The keyword arguments of `Recaptures`."""


class AllPassOptions(PassOptions, ModelOptions, ReadOptions, total=False):
    """Those of `Removals.from_file`."""


def stated(kind: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options that are set, all of which `kind` must have."""
    if unknown := options.keys() - kind.__optional_keys__:
        raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
    return {name: each for name, each in options.items() if each not in (None, (), [])}


def among(kind: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """Return those of the options that `kind` has."""
    return {name: each for name, each in options.items() if name in kind.__optional_keys__}


class SeveralStudies(Question):
    """A table holds several populations, or may if it is not `certain`. Each choice takes one."""

    by: list[str]
    certain = False

    def with_each(self) -> Question:
        """Return the question as a function asks it that can estimate them all."""
        each = Choice(f"One estimate for each {self.by[-1]}", {"by": self.by})
        return Question(self.text, [each, *self.choices])


class CatchTable(Generic[Study]):
    """A table, the user's options for it, and what has been found out about it.

    Attributes
    ----------
    free
        The columns that have no use yet, and so are not read.
    by
        The labels that tell separate populations apart, whether or not the user names them.
    row_is_site
        Whether each row is a whole study.
    date
        The column whose dates may show several seasons.
    reads
        What makes a study of some rows. There are several where named series stand side by side.
    """

    def __init__(self, data: Any, options: Mapping[str, Any]) -> None:
        self.source, self.options = open_source(data, **among(ReadOptions, options)), options
        self.notes: list[str] = []
        self.reads: Mapping[str, Read[Study]] = {}
        self.date: str | None = None
        self.row_is_site = False
        pairs = (each.partition("=") for each in self.listed("only"))
        self._only = {self._label(name): label_key(value) for name, _, value in pairs}
        self.by = list(dict.fromkeys([*map(self._label, self.listed("by")), *self._only]))
        ignored = set(map(self.source.column, self.listed("ignore"))) - {*self.by}
        self._columns = [name for name in self.source.columns if name not in ignored]
        self.free = [name for name in self._columns if name not in self.by]
        # Beside a month, the numbers of a day are read as part of a date.
        self._day, self._month, self._year = (self.named(at) or "" for at in _DATE_PARTS)
        days = filled(self.source, self._day) if self._day and self._month else []
        self._dated = bool(days) and all(read_count(day) in range(1, 32) for day in days)
        self.use(self._month if self._dated else None)

    def _label(self, name: str) -> str:
        virtual = name in {SEASON, _ROW, _SERIES}.difference(map(name_key, self.source.columns))
        return name if virtual else resolve(self.source, {BY: name})[BY]

    def listed(self, name: str) -> list[str]:
        """Return an option that takes several values, of which one may stand alone."""
        given = self.options.get(name, ())
        return [given] if isinstance(given, str) else list(given)

    def all_named(self, names: str) -> list[str]:
        """Return the free columns whose names match."""
        return [name for name in self.free if is_named(name, names)]

    def named(self, names: str) -> str | None:
        """Return the free column whose name matches, if there is just one."""
        found = self.all_named(names)
        return found[0] if len(found) == 1 else None

    def counts(self, columns: Iterable[str]) -> list[str]:
        """Return those of `columns` that hold whole numbers, other than labels of the rows."""
        cells = {at: filled(self.source, at) for at in columns if not is_named(at, SITE_NAME)}
        return [at for at in cells if are_counts(cells[at]) and not numbers_rows(cells[at])]

    def take(self, role: Role, found: str | Sequence[str] | None = None) -> list[str]:
        """Use the columns that the user gave a role, or else those `found`, or else ask.

        The answer names those that neither the user nor their own names chose.
        """
        given, taken = self.options.get(role.option), {*self.source.columns} - {*self.free}
        columns = resolve(self.source, {role: given or found}, taken).all(role)
        self.source.guessed.pop(role.what, None)
        if not given and not all(is_named(name, role.names) for name in columns):
            self.source.guessed[role.what] = columns
        return self.use(*columns)

    def use(self, *columns: str | None) -> list[str]:
        """Mark columns as to be read, and return those that exist."""
        self.free = [name for name in self.free if name not in columns]
        return list(filter(None, columns))

    def ignoring(self, label: str, *columns: str) -> Choice:
        """Return the choice that leaves columns out."""
        return Choice(label, {"ignore": [*self.listed("ignore"), *sorted(columns)]})

    def several(
        self, sign: str, by: list[str], labels: Iterable[Iterable[object]], *others: Choice
    ) -> SeveralStudies:
        """Return the question of which population is meant, among these `labels` of `by`."""
        choices = []
        for label in list(dict.fromkeys(tuple(map(as_text, at)) for at in labels))[:_MOST_CHOICES]:
            only = [*self.listed("only"), *map("=".join, zip(by, label, strict=True))]
            choices.append(Choice(f"Only {', '.join(label)}", {"only": only}))
        question = SeveralStudies(f"{sign} What should be estimated?", [*choices, *others])
        question.by = [*self.listed("by"), *by]
        return question

    def tell_rows_apart(self, *columns: str) -> bool:
        """Tell whether no two of the first rows agree in `columns` and those of `by`."""
        cells = filter(None, map(self.source.sample.get, [*self.by, *columns]))
        return set(Counter(zip(*cells, strict=True)).values()) == {1}

    def one_site_in_each_row(self) -> None:
        """Label the rows by as few of the free columns as tell them apart."""
        self.row_is_site = True
        while self.free and not self.tell_rows_apart():
            self.by += self.use(self.free[0])

    def studies(self) -> dict[tuple[object, ...], Callable[[], Study]]:
        """Divide the rows among the sites, and return what reads each. `by` names their labels."""
        rows = self.source.fetch(*(name for name in self._columns if name not in self.free))
        if self._dated and self._day in rows.columns:
            years = rows.columns.get(self._year, [])
            rows[self._day][:] = whole_dates(rows[self._day], rows[self._month], years)
        if self.date and SEASON not in rows.columns:
            rows.columns = {**rows.columns, SEASON: seasons(rows[self.date], self.options)}
        labels: dict[str, Sequence[object]] = {}
        for name in filter(rows.columns.__contains__, self.by):
            values, codes, said = read_labels(rows[name], name, self.source)
            labels[name], self.notes = [values[code] for code in codes], [*self.notes, *said]
        alike = max(len(set(zip(*labels.values(), strict=True))), 1) < len(rows)
        if (alike and self.row_is_site) or _ROW in self.by:
            labels.setdefault(_ROW, rows.numbers)
        self.by, members = [*labels, *[_SERIES] * (len(self.reads) > 1)], defaultdict(list)
        for index, *label in zip(range(len(rows)), *labels.values(), strict=True):
            for series in self.reads:
                members[*label, series].append(index)
        found: dict[tuple[object, ...], Callable[[], Study]] = {
            label[: len(self.by)]: partial(self.reads[str(label[-1])], rows.subset(indices))
            for label, indices in members.items()
            if self._is_wanted(label)
        }
        if not found:
            which = f" with {names_listed(self.listed('only'))}" * bool(self._only)
            raise InputError(f"There are no captures{which} in {self.source.name}. Check the data.")
        self.notes += [*self.source.remarks(), *(f"Only {each}." for each in self.listed("only"))]
        for name in (at for at in self._columns if at not in {*self.by, *self.source.roles}):
            is_site = is_named(name, SITE_NAME) and not self.row_is_site
            if is_site and len(set(filled(self.source, name))) > 1:
                self.notes.append(f"Every {name} counts together; {option('by', name)} parts them.")
        return found

    def _is_wanted(self, values: Sequence[object]) -> bool:
        label = dict(zip(self.by, values, strict=False))
        return all(label_key(as_text(label.get(at))) == key for at, key in self._only.items())

    def study(self) -> Study:
        """Read the one study, or ask which is meant."""
        if len(found := self.studies()) > 1:
            sign = f"There are {len(found):,} populations, told apart by {names_listed(self.by)}."
            question = self.several(sign, self.by, found)
            question.certain = True
            raise question
        (study,) = (read() for read in found.values())
        return replace(study, notes=[*self.notes, *study.notes], questions=self.source.questions)


def is_named(column: str, names: str) -> bool:
    """Tell whether a column's name, without case and punctuation, matches an expression."""
    return bool(re.fullmatch(names, name_key(column)))


def are_counts(cells: list[Any]) -> bool:
    """Tell whether there are cells, and all are whole numbers."""
    return bool(cells) and None not in map(read_count, cells)
