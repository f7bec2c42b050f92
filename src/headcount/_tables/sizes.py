"""Reading the known sizes of similar populations."""

from typing import Any

from headcount._core.arrays import Ints
from headcount._core.errors import InputError
from headcount._tables.cells import read_count, whole_numbers
from headcount._tables.messages import names_listed
from headcount._tables.roles import Role, candidates, numbers_rows
from headcount._tables.sources import open_source

_SIZES = Role(
    "prior",
    "sizes",
    # A damaged cell must not hand the choice to another column; it is reported with its row.
    plausible=lambda cells: 2 * sum(read_count(cell) is not None for cell in cells) > len(cells),
    # Row numbers and many codes of one length are identifiers.
    unlikely=lambda name, cells: (
        numbers_rows(cells)
        or (len(set(cells)) == len(cells) >= 100 and len({len(str(cell)) for cell in cells}) <= 2)
    ),
)


def read_sizes(data: Any, column: str | None) -> Ints:
    """Return the named column, or else the only one of whole numbers that are not identifiers."""
    source = open_source(data)
    columns = [source.column(column)] if column else candidates(source, _SIZES) or source.columns
    try:
        if len(columns) > 1:
            raise InputError(f"Choose with fit:FILE:COLUMN from: {names_listed(columns)}.")
        return whole_numbers(source.fetch(*columns), columns[0])
    except InputError as error:  # The choices of a question would apply to the other table.
        raise InputError(f"In the sizes for the prior: {getattr(error, 'text', error)}") from None
