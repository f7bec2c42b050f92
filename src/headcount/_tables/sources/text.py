"""Text files: delimited tables, lone columns and lists of numbers."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from headcount._core.errors import InputError
from headcount._tables.lists import WITH_THOUSANDS, split_line
from headcount._tables.messages import shown
from headcount._tables.sources.base import SAMPLE_ROWS
from headcount._tables.sources.engine import (
    connect,
    reading_errors,
    scratch_path,
    sql_name,
    sql_path,
    sql_text,
)
from headcount._tables.sources.header import Header, Record, column_names
from headcount._tables.sources.records import TOTAL, Sheet, csv_options, header_of

# ASCII's unit separator, which no one types. With it, each line is one cell.
_NO_SEPARATOR = "\x1f"
_SEPARATOR = re.compile("[,;\t|]")
_CHUNK = 1 << 20


def text_sheet(path: Path, name: str, *, large: bool) -> Sheet:
    """Read a UTF-8 file. DuckDB scans it directly if it is `large`."""
    with path.open(encoding="utf-8-sig") as file:
        lines = list(islice(filter(None, map(str.strip, file)), SAMPLE_ROWS))
    if _is_list(lines, name):
        return Sheet(name, Header(column_names([], 1), 0), partial(_list_records, path, name))
    separator = _NO_SEPARATOR if _is_lone_column(lines, name) else _sniff(lines, name)
    records = partial(_records, path, separator, name)
    header = header_of(records(), name, expected=name.lower().endswith((".csv", ".tsv")))
    return Sheet(name, header, records, _query(path, separator, header) if large else None)


def _is_list(lines: list[str], name: str) -> bool:
    """Tell whether the file is serials side by side, with no header: 30 60 90, or 30, 60, 90."""
    if len(lines) == 1:
        return all(re.search(r"\d", item) for item in split_line(lines[0], name))
    # Lines of equal length would be a table, and so might any lines with a separator.
    spaced = all(re.fullmatch(r"[\d ]+", line) for line in lines)
    grouped = all(re.fullmatch(r"\d{1,3}( \d{3})*|\d+", line) for line in lines)
    return spaced and not grouped and len({len(line.split()) for line in lines}) > 1


def _is_lone_column(lines: list[str], name: str) -> bool:
    """Tell whether each line is one value, its commas, if any, separating thousands."""
    separated = [line for line in lines if _SEPARATOR.search(line)]
    if not all(map(WITH_THOUSANDS.fullmatch, separated)):
        return False
    # A line without commas, or a group such as 045, shows that these are not cells.
    alike = len({line.count(",") for line in lines}) == 1
    if separated and alike and not any(re.search(r",0\d\d", line) for line in lines):
        raise InputError(
            f"{shown(lines[0])} in {name} could be one number or a row of several. "
            "Add a first line that names the column or the columns."
        )
    return True


def _sniff(lines: list[str], name: str) -> str:
    sample = scratch_path()
    sample.write_text("\n".join(lines) + "\n", encoding="utf-8")
    with reading_errors(name):
        [(separator,)] = (
            connect()
            .sql(
                f"SELECT Delimiter FROM sniff_csv({sql_path(sample)}, null_padding=true, "
                "all_varchar=true, header=false, comment='')"
            )
            .fetchall()
        )
    sample.unlink()
    return str(separator)


def _list_records(path: Path, name: str) -> Iterator[Record]:
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            yield from ((number, [item.strip()]) for item in split_line(line.strip(), name))


def _records(path: Path, separator: str, name: str) -> Iterator[Record]:
    number = 0
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for number, cells in enumerate(rows, 1):
                yield number, list(map(str.strip, cells))
        except csv.Error as error:
            raise InputError(
                f"Cannot read row {number + 1} of {name}: {error}. Check the quotes there."
            ) from None
        except UnicodeError:
            raise InputError(f"{name} mixes encodings. Save it again, in UTF-8.") from None


def _query(path: Path, separator: str, header: Header) -> str | None:
    """Return the query that reads the same cells as `Sheet.body`, if DuckDB can be trusted to."""
    with path.open("rb") as file:
        first_line = file.read(_CHUNK).splitlines()[0]
        file.seek(0)
        quotes = sum(chunk.count(b'"') for chunk in iter(partial(file.read, _CHUNK), b""))
    # DuckDB drops the rows after an unclosed quote without a word, and takes the first line end
    # for the file's kind even if it is in quotes.
    if quotes % 2 or first_line.count(b'"') % 2:
        return None
    # Quotes may hide a line end, and then DuckDB cannot pad short rows in parallel.
    quoted = quotes > 0
    width = len(header.names)
    cells = ", ".join(
        f"nullif(trim(c{at}), '') AS {sql_name(name)}" for at, name in enumerate(header.names)
    )
    not_total = f"NOT regexp_matches(coalesce(c0, ''), {sql_text(TOTAL)})" if width > 1 else "true"
    return (
        f"SELECT {cells} FROM read_csv({sql_path(path)}, "
        f"{csv_options((f'c{at}' for at in range(width + 1)), separator)}, skip={header.above}, "
        f"null_padding=true, strict_mode={quoted}, parallel={not quoted}) "
        f"WHERE CASE WHEN c{width} IS NULL OR trim(c{width}) = '' THEN {not_total} "
        f"ELSE error('a row has more cells than the header has names: ' || concat_ws(', ', c0, "
        f"c{width})) END"
    )
