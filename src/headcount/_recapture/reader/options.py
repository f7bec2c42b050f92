"""The options of the functions that read tables of catches, which the requests share."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Annotated, Any, Literal, TypedDict

from headcount._request.declaration import Option
from headcount._tables.options import ReadOptions

Column = partial(Option, column=True)
ExactIds = Annotated[
    bool | None, Option("V-002 and v2 are two individuals.", "Exact ids", negation="--loose-ids")
]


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
