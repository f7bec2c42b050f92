"""The options for a table of repeats, which the functions and the requests share."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypedDict

from headcount._request.declaration import Option

Layout = Literal["items", "counts", "frequencies", "matrix", "incidence"]
KindsIn = Literal["rows", "columns"]


class TableOptions(TypedDict, total=False):
    """What the columns hold, where their names do not tell."""

    count: Annotated[
        str | None,
        Option("Column of counts or, among frequencies, of numbers of kinds.", column=True),
    ]
    layout: Annotated[Layout | None, Option("What the rows of the table are.")]
    kinds_in: Annotated[KindsIn | None, Option("Where a matrix has its kinds.")]
    matrix_columns: Annotated[
        Sequence[str], Option("Column of a matrix, if not all that hold counts.", column=True)
    ]
    ignore_case: Annotated[bool, Option("Take The and the for one kind.")]
