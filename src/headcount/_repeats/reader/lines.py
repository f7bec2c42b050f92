"""Lines of text that hold more than a kind: its count, as from uniq -c, or a whole log entry."""

import re

from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._repeats.reader.options import Layout
from headcount._tables.cells import as_text
from headcount._tables.messages import shown
from headcount._tables.sources import Source
from headcount._tables.sources.frames import open_dict

_COUNTED = r"(?P<count>\d+)(?: +|$)(?P<kind>.*)", r"(?P<kind>.*) (?P<count>\d+)"
_NEARLY_ALL = 0.9


def split_lines(source: Source, column: str | None, layout: Layout | None) -> Source:
    """Part counts from kinds, or ask if the lines differ so much that they are hardly kinds."""
    first, *others = source.columns
    if layout not in (None, "counts") or ((others or column) and first != "column 1"):
        return source
    lines = _joined(list(source.sample.values()))
    spaced = sum(" " in as_text(cell) for cell in source.sample[first])
    if 2 * spaced <= len(lines) or (others and any(re.search(r",\d+$", each) for each in lines)):
        return source
    pattern = next((p for p in _COUNTED if all(re.fullmatch(p, each) for each in lines)), None)
    if pattern and layout:
        rows = source.fetch(*source.columns)
        found = [re.fullmatch(pattern, line) for line in _joined(list(rows.columns.values()))]
        if None in found:
            raise InputError(f"There is no count in {rows.place(found.index(None))}. Add one.")
        parts = {part: [each[part] for each in found if each] for part in ("kind", "count")}
        return open_dict(parts, source.name)
    numbered = {line for line in lines if re.search(r"\d", line)}
    if len(numbered) > _NEARLY_ALL * len(lines) and (pattern or not others):
        choices = [Choice("A kind and its count", {"layout": "counts"})] * bool(pattern)
        if len({len(line.split()) for line in lines}) == 1 and "separator" not in source.options:
            choices.append(Choice("An entry of a log, in several fields", {"separator": "space"}))
        raise Question(
            f"The lines of {source.name}, such as {shown(lines[-1])}, hardly ever repeat, as in a "
            "log from which the field that names the kind has yet to be cut. What is each line?",
            [*choices, Choice("The name of a kind", {"layout": "items"})],
        )
    return source


def _joined(columns: list[list[object]]) -> list[str]:
    """Undo the split at any commas within the kinds."""
    rows = zip(*columns, strict=True)
    return [",".join(map(as_text, row)).rstrip(",") for row in rows if any(row)]
