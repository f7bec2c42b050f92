"""The options of every function that reads a table."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, TypedDict, cast

from headcount._core.errors import check_choice, whole_number


class ReadOptions(TypedDict, total=False):
    """How to read a table, where that is not evident. Most arrive as the choice of a `Question`."""

    encoding: Annotated[str, "The encoding of a text file, such as cp1252."]
    sheet: Annotated[str, "The sheet of a workbook, or the key of the array in a JSON object."]
    separator: Annotated[str, "What parts the cells: a character, tab, space, none or list."]
    header_row: Annotated[int, "The row that names the columns, or 0 if none does."]
    side_by_side: Annotated[int, "Read so many blocks of like-named columns as one."]
    fill_down: Annotated[list[str], "Columns in which a blank cell repeats the one above."]
    skip_rows: Annotated[list[str], "Rows to leave out, such as 12, 12-15 or june.csv:12."]
    keep_rows: Annotated[list[str], "Rows that are data, though they look like totals or notes."]
    hidden_rows: Annotated[Literal["keep", "skip"], "What to do with a workbook's hidden rows."]
    join_labels: Annotated[
        list[str], "Labels that are one, as WRONG=RIGHT, or a column whose similar labels all are."
    ]
    keep_labels: Annotated[
        list[str], "Labels to keep apart from similar ones, or a column whose labels all are."
    ]


def checked(reading: Mapping[str, Any]) -> ReadOptions:
    """Return the options that are set. Where a list is due, one value or numbers will do."""
    if unknown := reading.keys() - ReadOptions.__optional_keys__:
        raise TypeError(f"got an unexpected keyword argument {min(unknown)!r}")
    options = {name: value for name, value in reading.items() if value is not None}
    for name, value in options.items():
        if (kind := ReadOptions.__annotations__[name].__origin__) is int:
            options[name] = whole_number(value, name)
        elif kind == list[str]:
            options[name] = list(map(str, [value] if isinstance(value, str | int) else value))
    check_choice(options.get("hidden_rows", "keep"), "hidden_rows", ("keep", "skip"))
    return cast(ReadOptions, options)
