"""Text files: delimited tables, tables drawn with rules or spaces, lone columns and lists."""

import csv
import os
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

from headcount._core.errors import InputError
from headcount._tables.lists import WITH_THOUSANDS, split_line
from headcount._tables.messages import shown
from headcount._tables.sources.base import SAMPLE_ROWS
from headcount._tables.sources.engine import MAX_LINE_BYTES, csv_options, sql_name
from headcount._tables.sources.header import USUAL_NAME, Header, Record, column_names
from headcount._tables.sources.sheets import FILES, TAIL_ROWS, Sheet, header_of, is_all_data
from headcount._tables.sources.totals import mentions_total

# ASCII's unit separator, which no one types. With it, each line is one cell.
_NO_SEPARATOR = "\x1f"
_SEPARATOR = re.compile("[,;\t|]")
_WITH_ZEROS = re.compile(r"\d+,00?")
_WITH_REMARK = re.compile(r"[^,;\t|\"]+[,;] [^\W\d].*")
_RULE = re.compile(r"[-=+|: ]*(--|==|\|:?-|-:?\|)[-=+|: ]*")
_SPACE_AFTER_QUOTE = re.compile(r'(?<=[^\s,;|]") +(?=[,;\t|\r\n]|$)')
_LOOSE_QUOTE = re.compile(rb'"(?:(?<=[,;\t|\n ] ")| +[,;\t|\r\n])')
_CHUNK_BYTES = 1 << 20
_TAIL_BYTES = 1 << 14
_FEW_ROWS = 8


def chunks(path: Path) -> Iterator[bytes]:
    """Yield a file's bytes, many whole lines at a time."""
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            yield chunk + file.readline(MAX_LINE_BYTES)


def text_sheet(path: Path, name: str, layouts: dict[str, tuple[str, Header]]) -> Sheet:
    """Read a UTF-8 file.

    `layouts` holds the separator and header of the files read so far, under the first line where
    that was the header. It saves finding them again in each of many files.
    """
    with path.open(encoding="utf-8-sig") as file:
        if (first := file.readline()) in layouts:
            return delimited_sheet(path, name, *layouts[first])
        lines = list(islice(filter(None, map(str.strip, chain([first], file))), SAMPLE_ROWS))
    expected = name.lower().endswith((".csv", ".tsv"))
    if _is_list(lines, name):
        return Sheet(name, Header(column_names([], 1), 0), partial(_list_records, path, name))
    if split := _drawn_table(lines):
        records = partial(_split_records, path, split)
        return Sheet(name, header_of(records(), name), records).without_totals()
    separator = _NO_SEPARATOR if _is_lone_column(lines, name) else _separator(lines)
    header = header_of(_records(path, separator, name), name, expected=expected)
    if header.above == 1:
        layouts[first] = separator, header
    return delimited_sheet(path, name, separator, header)


def delimited_sheet(path: Path, name: str, separator: str, header: Header) -> Sheet:
    """Read a UTF-8 file whose separator and header are known."""
    records = partial(_records, path, separator, name)
    sheet = Sheet(name, header, records, _query(path, separator, header), path)
    with path.open(encoding="utf-8-sig") as file:
        start = list(islice(file, header.above, header.above + SAMPLE_ROWS))
    end = _last_lines(path) if len(start) == SAMPLE_ROWS else start
    # This glance spares parsing the head of each of many files.
    last = _parsed(end[-_FEW_ROWS:], separator, strict=False)
    if is_all_data([], last) and not mentions_total("".join(start)):
        return sheet
    return sheet.without_totals(_parsed(end[-TAIL_ROWS:], separator, strict=False))


def _last_lines(path: Path) -> list[str]:
    with path.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
        return file.read().decode(errors="replace").splitlines()[1:]


def _is_list(lines: list[str], name: str) -> bool:
    """Tell whether the file is serials side by side, with no header: 30 60 90, or 30, 60, 90."""
    if len(lines) == 1:
        return all(re.search(r"\d", item) for item in split_line(lines[0], name))
    # Lines of equal length would be a table, and so might any lines with a separator.
    spaced = all(re.fullmatch(r"[\d ]+", line) for line in lines)
    grouped = all(re.fullmatch(r"\d{1,3}( \d{3})*|\d+", line) for line in lines)
    return spaced and not grouped and len({len(line.split()) for line in lines}) > 1


def _drawn_table(lines: list[str]) -> Callable[[str], list[str]] | None:
    """Return what splits a line, if the columns are set out with rules and bars or with spaces."""
    rules = [at for at, line in enumerate(lines[:10]) if _RULE.fullmatch(line)]
    lines = [line for line in lines if not _RULE.fullmatch(line)]
    if rules and (header := next((line for line in lines if "|" in line), None)):
        # Without a border, as in psql, a bar at the start of a line follows an empty cell.
        border = "|" if header.startswith("|") else ""
        return lambda line: re.split(r"(?<!\\)\|", line.removeprefix(border).removesuffix(border))
    if _is_spaced(lines):
        return lambda line: line.removeprefix("#").split()
    lone = rules and rules[0] < 2 and not any(map(_SEPARATOR.search, lines))
    return (lambda line: [line]) if lone else None


def _is_spaced(lines: list[str]) -> bool:
    """Tell whether a line of names, perhaps the last comment, stands over as many values."""
    start = next((at for at, line in enumerate(lines) if not line.startswith("#")), 0)
    header, *body = lines[max(start - 1, 0) :] or [""]
    names, rows = header.removeprefix("#").split(), [line.split() for line in body]
    if any(map(_SEPARATOR.search, body)) or {*map(len, rows)} != {len(names)}:
        return False
    # "Serial number" over 1 204 or INV 30 is one column, and so is a heading over 1 May 2024.
    numeric = sum(
        all(re.search(r"\d", cell) for cell in cells) for cells in zip(*rows, strict=True)
    )
    one_value = all(re.fullmatch(r"\d{1,3}( \d{3})+|\w+\.? \w+ \d{4}", line) for line in body)
    named = not any(name[0].isdigit() for name in names) and not USUAL_NAME.fullmatch(header)
    # A line that is built like others below it, as in a log, is no header.
    shape, *shapes = (re.sub(r"\d", "", line) for line in (header, *body))
    named = named and shape not in shapes
    least = 1 if header.startswith("#") and len(names) > 2 else 2
    return named and not one_value and numeric >= least and not re.search(r"\d\d", header)


def _is_lone_column(lines: list[str], name: str) -> bool:
    """Tell whether each line is one value, any commas being for thousands or for decimals."""
    separated = [line for line in lines if _SEPARATOR.search(line)]
    if USUAL_NAME.fullmatch("".join(lines[:1])) and all(map(_WITH_ZEROS.fullmatch, separated)):
        return True
    # Under a lone name, a few lines such as "1311; mint" have a remark, not a further cell.
    if 2 * len(separated) < len(lines) and USUAL_NAME.fullmatch(lines[0]):
        separated = [line for line in separated if not _WITH_REMARK.fullmatch(line)]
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


def _separator(lines: list[str]) -> str:
    """Return the separator that gives the most lines one number of cells. Commas lose a tie.

    The sniffers of DuckDB and of `csv` both split a file with decimal commas at those commas.
    """

    def agreeing(separator: str) -> int:
        widths = Counter(len(cells) for _, cells in _parsed(lines, separator, strict=False))
        return max((rows for width, rows in widths.items() if width > 1), default=0)

    return max("\t;|,", key=agreeing)


def _list_records(path: Path, name: str) -> Iterator[Record]:
    lines = _split_records(path, partial(split_line, where=name))
    return ((number, [item]) for number, items in lines for item in items)


def _split_records(path: Path, split: Callable[[str], list[str]]) -> Iterator[Record]:
    with path.open(encoding="utf-8-sig") as file:
        for number, line in enumerate(map(str.strip, file), 1):
            if line and not _RULE.fullmatch(line):
                yield number, list(map(str.strip, split(line)))


def _parsed(lines: Iterable[str], separator: str, *, strict: bool) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    lines = (_SPACE_AFTER_QUOTE.sub("", line) if '" ' in line else line for line in lines)
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    return enumerate(([*map(str.strip, cells)] for cells in rows), 1)


def _records(path: Path, separator: str, name: str) -> Iterator[Record]:
    number = 0
    with path.open(encoding="utf-8-sig", newline="") as file:
        try:
            for number, cells in _parsed(file, separator, strict=True):
                yield number, cells
        except csv.Error as error:
            raise InputError(
                f"Cannot read row {number + 1} of {name}: {error}. Check the quotes there."
            ) from None
        except UnicodeError:
            raise InputError(f"{name} mixes encodings. Save it again, in UTF-8.") from None


def _query(path: Path, separator: str, header: Header) -> str | None:
    """Return the query for the body, if the file has one kind of line end and no loose quotes."""
    quotes, ends, chunk = 0, set(), b""
    for chunk in chunks(path):
        if b"\r" in chunk:
            paired = chunk.count(b"\r") == chunk.count(b"\r\n") == chunk.count(b"\n")
            ends.add(r"\r\n" if paired else "")
        elif b"\n" in chunk:
            ends.add(r"\n")
        if b'"' in chunk:
            # After a byte order mark, DuckDB misses a quote when it skips the first rows.
            if chunk.startswith(BOM_UTF8 + b'"') and chunk.partition(b"\n")[0].count(b'"') % 2:
                return None
            quotes += chunk.count(b'"')
            if (b' "' in chunk or b'" ' in chunk) and _LOOSE_QUOTE.search(chunk):
                return None
    width = len(header.names)
    # DuckDB would count empty rows at the end as blanks.
    last = chunk.removesuffix(b"\n").rpartition(b"\n")[2].removesuffix(b"\r")
    padded = not last.strip(b' \t,;|"') and (last or width == 1)
    if quotes % 2 or len(ends) != 1 or "" in ends or padded:
        return None
    cells = ", ".join(
        f"nullif(trim(c{at}), '') AS {sql_name(name)}" for at, name in enumerate(header.names)
    )
    # Quotes may hide a line end, and then DuckDB cannot pad short rows in parallel.
    return (
        f"SELECT {cells} FROM read_csv({FILES}, "
        f"{csv_options([f'c{at}' for at in range(width + 1)], separator, ends.pop())}, "
        f"skip={header.above}, null_padding=true, parallel={not quotes}) "
        f"WHERE CASE WHEN c{width} IS NULL OR trim(c{width}) = '' THEN true "
        f"ELSE error('a row has more cells than the header has names: ' || concat_ws(', ', c0, "
        f"c{width})) END"
    )
