"""From a table to the frequencies of its kinds: how many were seen once, twice and so on."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

from headcount._core.arrays import TableLike
from headcount._core.errors import InputError, check_choice
from headcount._core.questions import Choice, Question
from headcount._core.wording import counted
from headcount._repeats.model.frequencies import Frequencies
from headcount._repeats.reader.layout import (
    COUNT,
    KIND,
    Columns,
    Layout,
    TableOptions,
    are_counts,
    find_columns,
    find_layout,
    split_lines,
)
from headcount._repeats.reader.matrix import Label, read_matrix
from headcount._tables.cells import BLANK_WORDS, as_text, whole_numbers
from headcount._tables.labels import Labels, read_labels
from headcount._tables.roles import BY, filled, resolve, unused_numbers
from headcount._tables.sources import Source, open_source
from headcount._tables.sources.engine import to_lists

if TYPE_CHECKING:
    from narwhals import LazyFrame

# Combining accents, and the voicing marks of Japanese.
_MARKS = "[\u0300-\u036f\u3099\u309a]"


class Samples(NamedTuple):
    """The sample of each group, by its labels in the columns `by`, and what to say of the table."""

    by: list[str]
    groups: dict[tuple[Label, ...], Frequencies]
    notes: list[str]
    questions: list[Question]


class _Rows(NamedTuple):
    """In each row, so many `kinds` with these `labels` were seen so many `times`."""

    labels: list[Labels]
    times: Sequence[int]
    kinds: Sequence[int]
    blank: int = 0


def read_samples(
    data: TableLike, by: Sequence[str] | None, column: str | None, options: TableOptions
) -> Samples:
    """Read a table as `Repeats.from_file` describes, as one sample if `by` is None."""
    reading: dict[str, Any] = dict(options)
    count, layout, kinds_in, matrix_columns, ignore_case = (
        reading.pop(name, None) for name in TableOptions.__annotations__
    )
    source = open_source(data, **reading)
    source = source if count or by else split_lines(source, column, layout)
    counts, split = replace(COUNT, wide=None), by is not None
    given = {role: name for role, name in {BY: by, KIND: column, counts: count}.items() if name}
    found = resolve(source, given)
    by, column, count = found.all(BY), found.get(KIND), found.get(counts)
    free = [each for each in source.columns if each not in by]
    layout = layout or find_layout(source, free, column, count)
    check_choice(layout, "layout", get_args(Layout))
    if layout in ("matrix", "incidence"):
        by, samples, notes = read_matrix(
            source, by, column, matrix_columns or (), kinds_in, layout == "incidence", split
        )
        return Samples(by, samples, [*source.remarks(), *notes], source.questions)

    roles = find_columns(source, layout, by, column, count)
    read = _count_items if source.large and roles.times is None else _read_counts
    rows = read(source, roles, by, ignore_case)
    groups: defaultdict[tuple[int, ...], Counter[int]] = defaultdict(Counter)
    codes = (each.codes for each in rows.labels)
    for times, kinds, *group in zip(rows.times, rows.kinds, *codes, strict=True):
        own = groups[tuple(group)]
        if times and kinds:
            own[times] += kinds
    if not any(groups.values()):
        raise InputError(f"There are no items in {source.name}. Check the data and the column.")

    notes = [*source.remarks(), *(note for each in rows.labels for note in each.notes)]
    unread = [each for each in free if each not in roles and are_counts(filled(source, each))]
    notes += unused_numbers(source, unread)
    if rows.blank:
        notes.append(f"Left out: {counted(rows.blank, 'item')} of no kind.")
    names = set(map(str, filled(source, roles.kind))) if roles.kind and not ignore_case else set()
    if len(set(map(str.lower, names))) < len(names):
        choice = Choice("Yes", {"ignore_case": True})
        source.questions.append(Question("Are kinds that differ only in case one?", [choice]))

    samples = {}
    for key, own in sorted(groups.items()):
        label = tuple(each.values[at] for each, at in zip(rows.labels, key, strict=True))
        if own or any(part is not None for part in label):
            samples[label] = Frequencies(own)
    return Samples(by, samples, notes, source.questions)


def _count_items(source: Source, roles: Columns, by: Sequence[str], ignore_case: bool) -> _Rows:
    """Count in the table's own engine, from which only the frequencies come back.

    Tidying every row would double the time, so that is done in a second pass, if the first one
    shows spaces around a kind, accents apart from their letters, or two spellings of a label.
    """
    import narwhals as nw

    keys = {f"by{at}": nw.col(name).cast(nw.String).fill_null("") for at, name in enumerate(by)}
    frame, kind = source.frame().select(kind=nw.col(str(roles.kind)), **keys), nw.col("kind")
    blank, untidy, dtype = kind.is_null(), nw.lit(False), frame.collect_schema()["kind"]
    if dtype in (nw.String, nw.Categorical, nw.Enum, nw.Object):
        frame = frame.with_columns(kind.cast(nw.String))
        blank |= kind.is_in(sorted(BLANK_WORDS))
        untidy = kind.str.contains(f"^ | $|{_MARKS}")
        if ignore_case:
            frame = frame.with_columns(kind=nw.when(~blank).then(kind.str.to_lowercase()))
    elif dtype.is_float():
        blank |= kind.is_nan()

    def count(items: LazyFrame[Any]) -> tuple[dict[str, list[Any]], list[Labels]]:
        kinds = items.group_by("kind", *keys).agg(times=nw.len())
        marked = kinds.with_columns(blank=blank.fill_null(True), untidy=untidy.fill_null(False))
        found = to_lists(marked.group_by("times", "blank", "untidy", *keys).agg(kinds=nw.len()))
        return found, [
            read_labels(found[key], name, source) for key, name in zip(keys, by, strict=True)
        ]

    (found, labels), respelled = count(frame), {}
    for key, (values, codes, _) in zip(keys, labels, strict=True):
        usual = {text: as_text(values[code]) for text, code in zip(found[key], codes, strict=True)}
        if len(values) < len(usual):
            respelled[key] = nw.col(key).replace_strict(usual, default="", return_dtype=nw.String)
    if any(found["untidy"]):
        frame = _tidied(frame)
    if any(found["untidy"]) or respelled:
        found, joined = count(frame.with_columns(**respelled) if respelled else frame)
        labels = [new._replace(notes=old.notes) for old, new in zip(labels, joined, strict=True)]
    rows = list(zip(found["times"], found["kinds"], found["blank"], strict=True))
    kinds = [0 if blank else kinds for _, kinds, blank in rows]
    return _Rows(labels, found["times"], kinds, sum(t * k for t, k, blank in rows if blank))


def _tidied(frame: LazyFrame[Any]) -> LazyFrame[Any]:
    """Strip the kinds and compose their accents (NFC), for which the engines share no function."""
    import narwhals as nw

    kind = nw.col("kind")
    texts = to_lists(frame.select(kind).filter(kind.str.contains(_MARKS)).unique())["kind"]
    for letter in sorted(set(re.findall(f".{_MARKS}+", "\n".join(texts))), key=len, reverse=True):
        if (composed := unicodedata.normalize("NFC", letter)) != letter:
            frame = frame.with_columns(kind.str.replace_all(letter, composed, literal=True))
    return frame.with_columns(kind.str.strip_chars(" "))


def _read_counts(source: Source, roles: Columns, by: Sequence[str], ignore_case: bool) -> _Rows:
    """Read the rows in Python. The counts of rows that name the same kind add up."""
    rows = source.fetch(*filter(None, roles), *by)
    labels = [read_labels(rows[name], name, source) for name in by]
    times = whole_numbers(rows, roles.times).tolist() if roles.times else [1] * len(rows)
    if roles.kinds:
        return _Rows(labels, times, whole_numbers(rows, roles.kinds).tolist())
    blank = 0 if roles.times else rows.blank
    if roles.kind:
        first_row: dict[tuple[object, ...], int] = {}
        cells = zip(map(as_text, rows[roles.kind]), *(each.codes for each in labels), strict=True)
        for row, (name, *group) in enumerate(cells):
            count, times[row] = times[row], 0
            if name in BLANK_WORDS:
                blank += count
            else:
                key = unicodedata.normalize("NFC", name.lower() if ignore_case else name), *group
                times[first_row.setdefault(key, row)] += count
    return _Rows(labels, times, [1] * len(times), blank)
