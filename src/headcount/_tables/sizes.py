"""Reading the known sizes of similar populations."""

import re
from typing import Any

from headcount._core.arrays import Ints
from headcount._tables.cells import whole_numbers
from headcount._tables.columns import choose_column, numbers_rows
from headcount._tables.sources import open_source

_COUNT = re.compile(r"\d[\d,.' ]*([eE]\+\d+)?")


def read_sizes(data: Any, column: str | None) -> Ints:
    """Return the named column, or else the only one of whole numbers that are not identifiers."""
    source = open_source(data)
    numeric = [name for name, cells in source.sample.items() if _are_counts(cells)]
    identifiers = [name for name in numeric if _are_identifiers(source.sample[name])]
    column = choose_column(
        source,
        column,
        what="sizes",
        option="fit:FILE:COLUMN",
        plausible=_are_counts,
        exclude=identifiers if identifiers != numeric else (),
    )
    return whole_numbers(source.fetch(column), column)


def _are_counts(cells: list[Any]) -> bool:
    # A damaged cell must not hand the choice to another column; it is reported with its row.
    return 2 * sum(bool(_COUNT.fullmatch(str(cell))) for cell in cells) > len(cells)


def _are_identifiers(cells: list[Any]) -> bool:
    """Tell whether the cells number the rows, or are many distinct codes of much one length."""
    if numbers_rows(cells):
        return True
    texts = list(map(str, cells))
    lengths = [len(text) for text in texts]
    usual = max(map(lengths.count, set(lengths)))
    return len(set(texts)) == len(texts) >= 100 and usual >= 0.8 * len(texts)
