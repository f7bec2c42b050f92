"""The options of every function that reads a table."""

from typing import Annotated, Literal, TypedDict


class ReadOptions(TypedDict, total=False):
    """How to read a table, where that is not evident. Most arrive as the choice of a `Question`."""

    encoding: Annotated[str, "The encoding of a text file, such as cp1252."]
    sheet: Annotated[str, "The sheet of a workbook, or the key of the array in a JSON object."]
    separator: Annotated[str, "What parts the cells of a line: a character, tab, space or none."]
    header_row: Annotated[int, "The row that names the columns, or 0 if none does."]
    side_by_side: Annotated[int, "Read so many equal blocks of columns one below another."]
    skip_rows: Annotated[list[str], "Rows to leave out, such as 12, 12-15 or june.csv:12."]
    keep_rows: Annotated[list[str], "Rows that are data, though they look like totals or notes."]
    hidden_rows: Annotated[Literal["keep", "skip"], "What to do with a workbook's hidden rows."]
    join_labels: Annotated[
        list[str], "Labels that are one, as WRONG=RIGHT, or a column whose similar labels all are."
    ]
    keep_labels: Annotated[
        list[str], "Labels to keep apart from similar ones, or a column whose labels all are."
    ]
