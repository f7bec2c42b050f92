"""Text files: delimited tables, tables drawn with rules or spaces, lone columns and lists."""

import csv
import os
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice

from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._tables.lists import WITH_THOUSANDS, AmbiguousListError, split_line
from headcount._tables.messages import shown
from headcount._tables.options import ReadOptions
from headcount._tables.sources.base import SAMPLE_ROWS
from headcount._tables.sources.engine import MAX_LINE_BYTES, Csv, Dialect
from headcount._tables.sources.files import CHUNK_BYTES, File
from headcount._tables.sources.header import FIELD, USUAL_NAME, Header, Record, has_digit
from headcount._tables.sources.sheets import TAIL_ROWS, Sheet, header_of, make_sheet

# ASCII's unit separator, which no one types. With it, each line is one cell.
_NO_SEPARATOR = "\x1f"
_NAMED = {"tab": "\t", "\\t": "\t", " ": "space", "none": _NO_SEPARATOR}
_SEPARATOR = re.compile("[,;\t|]")
_RULE = re.compile(r"[-=+|: ]*(--|==|\|:?-|-:?\|)[-=+|: ]*")
_QUOTED = r'"((?:[^"\\]|\\.)*)"'
_SPACE_AFTER_QUOTE = re.compile(r'(?<=[^\s,;|]") +(?=[,;\t|\r\n]|$)')
_LOOSE_QUOTE = re.compile(rb'"(?:(?<=[,;\t|\n ] ")| +[,;\t|\r\n])')
# So much of the start of each line shows the separator, and so much of the end any total.
_JUDGED, _TAIL_BYTES = 5000, 1 << 14

Split = Callable[[str], list[str]]
Layouts = dict[str, tuple[str, Header]]
"""The separator and the header of the files that start with a header, under that line."""


def text_sheet(file: File, options: ReadOptions, layouts: Layouts) -> Sheet:
    """Read a UTF-8 file. The `layouts` save judging each of many files that are alike."""
    with file.open_text() as text:
        if (first := text.readline()) in layouts:
            return delimited_sheet(file, options, *layouts[first])
        lines = list(islice(filter(None, map(str.strip, chain([first], text))), SAMPLE_ROWS))
    given = _NAMED.get(stated := options.get("separator", ""), stated)
    if given == "list" or (not given and _is_list(lines, file.name)):
        split = re.compile(r"[^\s,;|]+").findall if given else partial(split_line, where=file.name)
        items = [(row, [item]) for row, cells in _split(file, split) for item in cells]
        header = Header(["column 1"], 0 if has_digit(first) else 1)
        return make_sheet(file.name, lambda: items, options, header)._replace(suspects=())
    if cut := _at_spaces if given == "space" else None if given else _drawn_table(lines):
        header = header_of(file.name, _split(file, cut), options, expected=True, row_names=True)
        return make_sheet(file.name, partial(_split, file, cut), options, header)
    separator = given or _separator([line[:_JUDGED] for line in lines], file.name)
    if len(separator) != 1 or separator in '"\r\n':
        raise InputError(f"{given!r} is no separator. Give a character, tab, space, none or list.")
    sheet = delimited_sheet(file, options, separator)
    if sheet.header.above == 1:
        layouts[first] = separator, sheet.header
    return sheet


def delimited_sheet(
    file: File, options: ReadOptions, separator: str, header: Header | None = None
) -> Sheet:
    """Read a UTF-8 file whose separator is known."""
    for chunk in file.chunks() if file.size >= MAX_LINE_BYTES else ():
        end = chunk[chunk.rfind(b"\n", 0, CHUNK_BYTES) + 1 :]
        if any(len(line) >= MAX_LINE_BYTES for line in end.splitlines()):
            raise InputError(f"{file.name} has a row of more than 2 MB, which is the limit.")
    records, tail = partial(_records, file, separator), None
    if file.size > _TAIL_BYTES:
        with file.path.open("rb") as stream:
            stream.seek(-_TAIL_BYTES, os.SEEK_END)
            lines = stream.read().decode(errors="replace").splitlines()[1:]
        tail = _parsed(lines[-TAIL_ROWS:], separator, strict=False)
    elif header is None:  # The rows of a lone small file are kept, but not those of many.
        records = partial(iter, list(records()))
    if header is None:
        expected = file.name.lower().endswith((".csv", ".tsv"))
        as_r = separator == "\t" or file.start.startswith(b'"')
        header = header_of(file.name, records(), options, expected=expected, row_names=as_r)
    remarks = [f"{file.name} was read as {file.encoding}."] if file.encoding else []
    sheet = make_sheet(file.name, records, options, header, tail)
    return sheet._replace(as_csv=partial(_as_csv, file, separator, header), remarks=remarks)


def _is_list(lines: list[str], name: str) -> bool:
    """Tell whether the file is serials side by side, with no header: 30 60 90, or 30, 60, 90."""
    if len(lines) == 1:
        try:
            return all(map(has_digit, split_line(lines[0], name)))
        except AmbiguousListError:
            raise _one_or_several(lines[0], name, "list") from None
    items = [re.findall(r"[^\s,;]+", line) for line in lines]
    shapes = {re.sub(r"\d+", "0", item) for line in items for item in line}
    if len(shapes) != 1 or "0" not in min(shapes):
        return False
    uneven = len(set(map(len, items))) > 1
    # Lines of equal length would be a table, and so might any that end without their separator.
    if all(line.endswith((",", ";")) for line in lines[:-1]):
        return (uneven or lines[-1][-1] not in ",;") and (", " in lines[0] or len(items[0]) > 3)
    return uneven and not _are_grouped(lines) and not any(map(_SEPARATOR.search, lines))


def _are_grouped(lines: list[str]) -> bool:
    return all(re.fullmatch(r"\d{1,3}( \d{3})*|\d+", line) for line in lines)


def _one_or_several(line: str, name: str, separator: str) -> Question:
    return Question(
        f"{shown(line)} in {name} could be one number or several. Which is it?",
        [Choice("One", {"separator": "none"}), Choice("Several", {"separator": separator})],
    )


def _drawn_table(lines: list[str]) -> Split | None:
    """Return what splits a line, if the columns are set out with rules and bars or with spaces."""
    rules = [at for at, line in enumerate(lines[:10]) if _RULE.fullmatch(line)]
    lines = [line for line in lines if not _RULE.fullmatch(line)]
    if rules and (header := next((line for line in lines if "|" in line), None)):
        # Without a border, as in psql, a bar at the start of a line follows an empty cell.
        border = "|" if header.startswith("|") else ""
        return lambda line: re.split(r"(?<!\\)\|", line.removeprefix(border).removesuffix(border))
    if _is_spaced(lines):
        return _at_spaces
    lone = rules and rules[0] < 2 and not any(map(_SEPARATOR.search, lines))
    return (lambda line: [line]) if lone else None


def _at_spaces(line: str) -> list[str]:
    return list(map("".join, re.findall(rf"{_QUOTED}|(\S+)", line.removeprefix("#"))))


def _is_spaced(lines: list[str]) -> bool:
    """Tell whether spaces part columns: of numbers, or under names, which may be a comment."""
    start = next((at for at, line in enumerate(lines) if not line.startswith("#")), 0)
    header, *body = lines[max(start - 1, 0) :] or [""]
    names, rows = _at_spaces(header), list(map(_at_spaces, body))
    if {len(row) - len(names) for row in rows} not in ({0}, {1}) or len(rows[0]) < 2:
        return False
    if re.fullmatch(f"({_QUOTED} *)+", header):  # As R writes names.
        return True
    if any(map(_SEPARATOR.search, body)) or len(names) < 2 or _are_grouped(body):
        return False
    if all(re.fullmatch(r"[\d. ]+", line) for line in lines):
        # The groups of digits in one long number would have the same lengths in every line.
        return len({tuple(map(len, line.split())) for line in lines}) > 1 or "  " in header
    # "Serial number" over INV 30 is one column, and so is a heading over 1 May 2024.
    if USUAL_NAME.fullmatch(header) or re.fullmatch(r"\w+\.? [^\W\d]+ \d{4}", body[0]):
        return False
    # A line that is built like others below it, as in a log, is no header.
    shape, *shapes = (re.sub(r"\d", "", line) for line in (header, *body))
    named = shape not in shapes and not re.search(r"\d\d|(^|\s)\d", header)
    numeric = sum(all(map(has_digit, cells)) for cells in zip(*rows, strict=True))
    evident = (header.startswith("#") and len(names) > 2) or any(map(FIELD.fullmatch, names[1:]))
    return named and numeric >= (1 if evident else 2)


def _separator(lines: list[str], name: str) -> str:
    """Return the separator that gives the most lines one number of cells. Commas lose a tie.

    The sniffers of DuckDB and of `csv` both split a file with decimal commas at those commas.
    """
    if all(WITH_THOUSANDS.fullmatch(line) for line in lines if _SEPARATOR.search(line)):
        # A line without commas, or a group such as 045, shows that these are not cells.
        commas = {line.count(",") for line in lines}
        if len(commas) == 1 and 0 not in commas and not re.search(r",0\d\d", " ".join(lines)):
            raise _one_or_several(lines[0], name, ",")
        return _NO_SEPARATOR
    # Under a lone name, 30,00 has a decimal comma, and "1311; mint" has a remark.
    single = r"[^,;\t|]*|\d+,00?|[^,;\t|]+[,;] [^\W\d].*"
    if USUAL_NAME.fullmatch(lines[0]) and all(re.fullmatch(single, line) for line in lines):
        return _NO_SEPARATOR

    def agreeing(separator: str) -> int:
        widths = Counter(len(cells) for _, cells in _parsed(lines, separator, strict=False))
        return max((rows for width, rows in widths.items() if width > 1), default=0)

    return max("\t;|,", key=agreeing)


def _split(file: File, split: Split) -> Iterator[Record]:
    with file.open_text() as text:
        for number, line in enumerate(map(str.strip, text), 1):
            if line and not _RULE.fullmatch(line):
                yield number, list(map(str.strip, split(line)))


def _parsed(lines: Iterable[str], separator: str, *, strict: bool) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_BYTES))
    lines = (_SPACE_AFTER_QUOTE.sub("", line) if '" ' in line else line for line in lines)
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    return enumerate(([*map(str.strip, cells)] for cells in rows), 1)


def _records(file: File, separator: str) -> Iterator[Record]:
    number = 0
    with file.open_text(newline="") as text:
        try:
            for number, cells in _parsed(text, separator, strict=True):
                yield number, cells
        except csv.Error as error:
            raise InputError(
                f"Cannot read row {number + 1} of {file.name}: {error}. Check the quotes there."
            ) from None


def _as_csv(file: File, separator: str, header: Header) -> Csv | None:
    """Describe the file for DuckDB, if it has one kind of line end and no loose quotes."""
    quotes, ends, chunk = 0, set(), b""
    for chunk in file.chunks():
        if b"\r" in chunk:
            paired = chunk.count(b"\r") == chunk.count(b"\r\n") == chunk.count(b"\n")
            ends.add(r"\r\n" if paired else "")
        elif b"\n" in chunk:
            ends.add(r"\n")
        if b'"' in chunk:
            quotes += chunk.count(b'"')
            if (b' "' in chunk or b'" ' in chunk) and _LOOSE_QUOTE.search(chunk):
                return None
    # After a byte order mark, DuckDB misses a quote when it skips the first rows.
    first = file.start.partition(b"\n")[0]
    missed = first.startswith(BOM_UTF8 + b'"') and first.count(b'"') % 2
    # It would also count empty rows at the end as blanks.
    last = chunk.removesuffix(b"\n").rpartition(b"\n")[2].removesuffix(b"\r")
    padded = not last.strip(b' \t,;|"') and (last or not header.names[1:])
    if quotes % 2 or len(ends) != 1 or "" in ends or missed or padded:
        return None
    return Csv(file.path, Dialect(header.names, separator, ends.pop(), header.above, quotes > 0))
