"""The options of the functions that read tables of catches, which the requests share."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Annotated, Any, Literal, TypedDict

from headcount._request.declaration import Option
from headcount._tables.options import ReadOptions

Column = partial(Option, column=True)


class StudyOptions(TypedDict, total=False):
    """What may be said of any table of catches."""

    only: Annotated[Sequence[str], Option("Use only rows with this label.", "", "COLUMN=VALUE")]
    ignore: Annotated[Sequence[str], Column("Column to leave out.")]
    day_first: Annotated[bool | None, Option("03/04 is in April.", negation="--month-first")]


class CaptureOptions(StudyOptions, total=False):
    """What may be said of captures, besides the named parameters of `Recaptures`."""

    marked: Annotated[str | None, Column("Column of first samples, or of marks at large.")]
    caught: Annotated[str | None, Column("Column of the numbers caught.")]
    recaptured: Annotated[str | None, Column("Column of how many of those bore marks.")]
    unmarked: Annotated[str | None, Column("Column of how many bore none.")]
    released: Annotated[str | None, Column("Column of how many went back with marks.")]
    deaths: Annotated[str | None, Column("Column of how many died on capture.")]
    groups: Annotated[int | None, "How many columns of a MARK file are groups."]
    times: Annotated[Literal["days", "occasions"] | None, "What times of capture stand for."]


class AllCaptureOptions(CaptureOptions, ReadOptions, total=False):
    """Those with the options for reading any table."""


class AllPassOptions(StudyOptions, ReadOptions, total=False):
    """Likewise for removals."""

    passes: Sequence[str]


def stated(kind: Any, options: Mapping[str, Any], **named: Any) -> dict[str, Any]:
    """Return those that are set of the `named` options and the others, which `kind` must have."""
    if unknown := options.keys() - kind.__optional_keys__:
        raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
    given = {**options, **named}.items()
    return {name: each for name, each in given if each is not None and each not in ((), [])}
