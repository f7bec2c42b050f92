"""The options of the functions that read tables of catches, which the requests share."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Annotated, Any, Literal, TypedDict

from headcount._request.declaration import Option
from headcount._tables.options import ReadOptions

_Column = partial(Option, column=True)
ExactIds = Annotated[
    bool | None, Option("V-002 and v2 are two individuals.", "Exact ids", negation="--loose-ids")
]


class StudyOptions(TypedDict, total=False):
    """What may be said of any table of catches."""

    only: Annotated[Sequence[str], Option("Use only rows with this label.", "", "COLUMN=VALUE")]
    ignore: Annotated[Sequence[str], _Column("Column to leave out.")]
    day_first: Annotated[bool | None, Option("03/04 is in April.", negation="--month-first")]


class CaptureOptions(StudyOptions, total=False):
    """What may be said of captures."""

    occasions: Annotated[
        Sequence[str],
        _Column("Column of one occasion, of patterns, or of each row's.", flag="--occasion"),
    ]
    identifier: Annotated[str | None, _Column("Column of the individuals.", "Id", flag="--id")]
    count: Annotated[str | None, _Column("Column of how many share each history.")]
    marked: Annotated[str | None, _Column("Column of first samples, or of marks at large.")]
    caught: Annotated[str | None, _Column("Column of the numbers caught.")]
    recaptured: Annotated[str | None, _Column("Column of how many of those bore marks.")]
    unmarked: Annotated[str | None, _Column("Column of how many bore none.")]
    released: Annotated[str | None, _Column("Column of how many went back with marks.")]
    deaths: Annotated[str | None, _Column("Column of how many died on capture.")]
    groups: Annotated[int | None, "How many columns of a MARK file are groups."]
    times: Annotated[Literal["days", "occasions"] | None, "What times of capture stand for."]
    exact_ids: ExactIds
    closed: Annotated[bool, "State that none arrived or left, whatever the data suggest."]


class PassOptions(StudyOptions, total=False):
    """What may be said of removals."""

    column: Annotated[Sequence[str] | None, _Column("Column of the catches.", "Catches")]
    passes: Annotated[Sequence[str], _Column("Column of one pass.", "Pass", flag="--pass")]
    effort: Annotated[str | None, "Effort of each pass, such as 2,1,1.5; for a file, its columns."]


class AllCaptureOptions(CaptureOptions, ReadOptions, total=False):
    """Those with the options for reading any table."""


class AllPassOptions(PassOptions, ReadOptions, total=False):
    """Likewise."""


def stated(
    kind: Any, options: Mapping[str, Any], by: str | Sequence[str] | None = None
) -> dict[str, Any]:
    """Return those of the options that are set, which must be keys of `kind`."""
    if unknown := options.keys() - kind.__optional_keys__:
        raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
    given = {**options, "by": by}.items()
    return {name: each for name, each in given if each is not None and each not in ((), [])}
