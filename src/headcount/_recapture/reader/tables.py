"""Captures as Python values, files or frames, in whichever of the usual arrangements they come.

Wide: a column of marks for each occasion, or one of patterns such as 0101, perhaps with counts.
Long: a row for each capture, with its identifier and its occasion. Lists: a column of identifiers
for each occasion. Counts: a Schnabel table, or three counts for each site.
"""

import os
import re
import reprlib
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Set
from contextlib import suppress
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from headcount._core.errors import InputError, whole_number
from headcount._core.questions import Choice, Question
from headcount._core.spelling import option
from headcount._recapture.model.captures import Captures
from headcount._recapture.reader import histories
from headcount._recapture.reader.counts import arrange_recaptures, sampled_counts
from headcount._recapture.reader.formats import open_captures
from headcount._recapture.reader.histories import ID, from_lists, from_marks, read_patterns, typed
from headcount._recapture.reader.occasions import SEASON, in_order, read_days, seasons, span
from headcount._recapture.reader.studies import (
    SEASON_NAME,
    SITE_NAME,
    CatchTable,
    ModelOptions,
    Read,
    among,
    is_named,
)
from headcount._tables.labels import label_key
from headcount._tables.messages import names_listed, shown
from headcount._tables.options import ReadOptions
from headcount._tables.roles import Role, candidates
from headcount._tables.sources import Rows, Source, open_source

_SECR_NAME = "occ(asion)?"
OCCASION = Role(
    "occasions",
    "occasions",
    f"(?!year)({histories.TIME_NAME})|{_SECR_NAME}|event|sample|list|source|reviewer",
    plausible=lambda cells: 1 < len(set(cells)) < len(cells),
)
_TALLY_NAME = f"{histories.COUNT.names}|times(seen|caught|captured)?|catch|caught|removed"
_LISTS = Role("occasions", "lists", several=True)
_DATE_NAME, _YEAR = "date|(date)?time|timestamp", re.compile(r"(19|20)\d\d")
_CLOCK = re.compile(
    r"\d\d?[:h]\d\d([:m.]\d+)*s?\s*([ap]\.?m\b\.?|h\b)?|\s\d\d?(\.\d\d| ?[ap]m)$", re.I
)
_SEASONS = "The captures are from {} seasons, and a population changes between seasons."
_CLOSED = Choice("One population, without any turnover", {"closed": True})
_FEWEST_LONE, _LONE_SHARE = 10, 0.6
"""With more occasions than this, and than this share of the captures, they are rather times."""
_OF_LISTS = {"exact_ids", "closed", "join_labels", "keep_labels", *ModelOptions.__annotations__}
_FORMS = (
    "Give a row of 0s and 1s for each individual, or a list of identifiers for each occasion. "
    "For three counts, use Recaptures.from_counts(marked, caught, recaptured)."
)


def read_captures(data: Any, options: Mapping[str, Any]) -> Captures:
    """Read the one study in `data`."""
    if isinstance(data, list | tuple) and data and all(map(_is_file, data)):
        if data[1:]:
            return read_lists([_identifiers(each, options) for each in data], options)
        data = data[0]
    if isinstance(data, Mapping) and all(isinstance(each, Iterable) for each in data.values()):
        is_table = any(is_named(str(name), histories.ROLE_NAME) for name in data)
        if not (is_table or options.keys() - _OF_LISTS or _are_marks(data.values())):
            return read_lists(data.values(), options)
    elif not (_is_file(data) or isinstance(data, str | Source) or hasattr(type(data), "columns")):
        return _read_values(data, options)
    return capture_table(data, options).study()


def read_lists(lists: Iterable[Any], options: Mapping[str, Any]) -> Captures:
    """Read one collection of identifiers for each occasion."""
    rows = _rows(lists)
    if not any(isinstance(row, str) for row in rows):
        with suppress(TypeError):  # Raised by identifiers that cannot be hashed.
            return from_lists(
                rows, options.get("exact_ids"), open_source({}, **among(ReadOptions, options))
            )
    raise InputError(f"{reprlib.repr(rows)} are not lists of numbers or texts. {_FORMS}")


def _identifiers(file: Any, options: Mapping[str, Any]) -> list[Hashable]:
    (column,) = (table := CatchTable[Captures](file, options)).take(ID)
    return table.source.fetch(column)[column]


def _is_file(value: object) -> bool:
    is_name = isinstance(value, str) and not value.replace(" ", "").isdecimal()
    return is_name or isinstance(value, os.PathLike | bytes) or hasattr(value, "read")


def _read_values(values: Any, options: Mapping[str, Any]) -> Captures:
    """Read rows of marks, a mapping from patterns to counts, or lists of identifiers."""
    if isinstance(values, np.ndarray) and values.ndim == 2:
        is_plain = np.isin(values, (0, 1)).all()
        return from_marks(values == 1 if is_plain else read_patterns(values.tolist()))
    if isinstance(values, Mapping):
        counts = [whole_number(count, f"The count of {key!r}") for key, count in values.items()]
        return from_marks(read_patterns(_rows(values)), np.array(counts, dtype=object))
    rows = _rows(values)
    return from_marks(read_patterns(rows)) if _are_marks(rows) else read_lists(rows, options)


def _are_marks(rows: Iterable[Any]) -> bool:
    """Tell whether most cells are marks, so that one stray value is an error and not an id."""
    rows = _rows(rows)
    if any(isinstance(row, Set) for row in rows):
        return False
    cells = [cell for row in rows for cell in row]
    marks = sum(histories.was_caught(cell) is not None for cell in cells)
    return 2 * marks > len(cells) or not cells


def _rows(values: Any) -> list[Any]:
    try:
        return [row if isinstance(row, str | Set) else list(row) for row in values]
    except TypeError:
        raise InputError(f"histories is {reprlib.repr(values)}. {_FORMS}") from None


def capture_table(data: Any, options: Mapping[str, Any]) -> CatchTable[Captures]:
    """Find how a table holds its captures. Columns not named are told by names and contents."""
    table = CatchTable[Captures](open_captures(data, options), options)
    table.reads = {"": arrange_recaptures(table) or _arrange(table)}
    return table


def _arrange(table: CatchTable[Captures]) -> Read[Captures]:
    source, options = table.source, table.options
    for role in (role for role in (ID, histories.COUNT) if role.option in options):
        table.take(role)
    occasions = list(map(source.column, table.listed("occasions"))) or _find_occasions(table)
    if occasions[1:] and not (options.get("occasions") or options.get("closed")):
        _check_one_season(occasions, seasons(occasions, options))
    if occasions[1:] and not any(histories.holds_marks(source, name) for name in occasions):
        table.take(_LISTS, occasions)
        exact, days = options.get("exact_ids"), span(occasions, options)
        return lambda rows: replace(
            from_lists([rows[at] for at in occasions], exact, source, occasions[0]), days=days
        )
    if occasions[1:] or histories.holds_patterns(source, occasions[0]):
        read = histories.arrange_histories(table, occasions)
        return _in_one_season(table, read, table.named(SEASON_NAME))
    return _arrange_long(table, *table.take(replace(OCCASION, several=True), occasions))


def _check_one_season(columns: list[str], starts: list[str]) -> None:
    each = {day: [*compress(columns, np.equal(starts, day))] for day in starts}
    choices = [Choice(f"Only {day} on", {"occasions": each[day]}) for day in each if each[day][1:]]
    if choices and len(each) > 1:
        raise Question(f"{_SEASONS.format(len(each))} Which is meant?", [*choices, _CLOSED])


def _find_occasions(table: CatchTable[Captures]) -> list[str]:
    """Return the columns of marks; or that of patterns or of occasions; or those of lists."""
    source, free = table.source, table.free
    if not any(source.sample.values()):
        raise InputError(f"There are no captures in {source.name}. Check the data.")
    named = table.all_named(OCCASION.names)
    named = [name for name in named if not is_named(name, "time")] or named
    ids = source.sample.get(table.options.get("identifier") or table.named(ID.names) or "", [])
    # Where each capture has a row, columns of 0s and 1s are traits.
    if not (named and len(set(ids)) < len(ids)) and (marks := histories.mark_columns(table)):
        return marks
    if column := table.named(histories.HISTORY_NAME) or table.named(_SECR_NAME):
        return [column]
    others = [at for at in candidates(source, OCCASION, free) if not is_named(at, ID.names)]
    # A session or a year is the occasion only if no other column could number the occasions.
    if not named and (season := table.named(SEASON_NAME)):
        named = [*table.counts(others), season] if free[2:] else [season]
    patterns = [name for name in free if histories.holds_patterns(source, name)]
    counts = table.counts(free)[-3:]
    if not (ids or patterns or counts[2:]) and (tallies := table.all_named(_TALLY_NAME)):
        raise InputError(
            f"Column {tallies[0]!r} of {source.name} holds counts, but none holds recaptures. Name "
            f"that with {option('recaptured')}, or estimate from removals or repeats."
        )
    if len(named := named or patterns) == 1:
        return named
    if not named and _are_lists(table):
        return free
    others.sort(key=lambda name: len(set(source.sample[name])))
    choices = [Choice(name, {"occasions": [name]}) for name in named or others]
    if counts[2:] and (sampled_counts(table, counts) >= sampled_counts(table, counts[2:])).all():
        label = f"None: {names_listed(counts)} are the marked, caught and recaptured"
        roles = dict(zip(["marked", "caught", "recaptured"], counts, strict=True))
        choices.append(Choice(label, roles))
    if not free[1:] and "separator" not in source.options:
        choices = [Choice("Spaces part the columns", {"separator": "space"})]
    if not choices:
        raise InputError(
            f"{source.name} has no column of occasions, nor two of 0s and 1s. Give one file for "
            f"each occasion, or choose with {option('occasions')} from: {names_listed(free)}."
        )
    raise Question(f"Which column of {source.name} holds the occasions?", choices)


def _are_lists(table: CatchTable[Captures]) -> bool:
    """Tell whether no column repeats a value, and each shares some with another."""
    lists = [list(filter(None, map(typed, table.source.fetch(at)[at]))) for at in table.free]
    keys = [{re.sub("[ 0]", "", label_key(cell)) for cell in cells} for cells in lists]
    times = Counter(key for each in keys for key in each)
    is_shared = all(any(times[key] > 1 for key in each) for each in keys if each)
    return is_shared and all(len(set(cells)) == len(cells) for cells in lists)


def _in_one_season(
    table: CatchTable[Captures], read: Read[Captures], season: str | None, *within: str
) -> Read[Captures]:
    """Ask before counting together several seasons, if they have several occasions `within`."""
    table.use(season)
    # Another column of years or of dates may as well say when each individual was born.
    column = table.date if season == SEASON else season
    is_plain = not column or column in within or is_named(column, f"{SEASON_NAME}|{_DATE_NAME}")
    other = [] if is_plain else [table.ignoring(f"{column} is not of the capture", str(column))]

    def read_one_season(rows: Rows) -> Captures:
        if season and not table.options.get("closed"):
            occasions = rows[within[0]] if within else range(len(rows))
            count, labels = len(set(rows[season])), zip(sorted(rows[season], key=str))
            if 1 < count < len(set(zip(rows[season], occasions, strict=True))):
                raise table.several(_SEASONS.format(count), [season], labels, _CLOSED, *other)
        return read(rows)

    return read_one_season


def _arrange_long(table: CatchTable[Captures], occasion: str) -> Read[Captures]:
    options, sample, is_secr = table.options, table.source.sample, is_named(occasion, _SECR_NAME)
    # In secr's files each session is a population.
    table.by += (sessions := table.use(table.named("sess(ion)?")) if is_secr else [])
    (identifier,) = table.take(ID, table.named(ID.names))
    years = (at for at in table.free if all(map(_YEAR.fullmatch, map(typed, sample[at]))))
    season = table.named(SEASON_NAME) or table.named(f".*({SEASON_NAME})") or next(years, SEASON)
    (table.date,) = table.use(table.named(_DATE_NAME) or table.named(".*date.*") or occasion)
    few = {at for at in table.free if len(set(sample[at])) <= _FEWEST_LONE}
    few -= {*table.all_named(OCCASION.names)}
    sites = [at for at in table.free if at != season and (at in few or is_named(at, SITE_NAME))]
    table.use(*sites)

    def read(rows: Rows) -> Captures:
        captured = list(zip(rows[identifier], rows[occasion], rows[season], strict=True))
        for at in sites:
            twice = len(set(zip(captured, rows[at], strict=True))) - len(set(captured))
            # Under another name it may be a trap or a trait, which now and then differ too.
            visits = Counter(site for site, _ in set(zip(rows[at], rows[occasion], strict=True)))
            is_site = is_named(at, SITE_NAME) or (twice**2 > len(rows) and 1 not in visits.values())
            if twice and is_site:
                sign = f"An identifier is in more than one {at} at once, as if each has its own."
                raise table.several(sign, [at], zip(rows[at]), table.ignoring("All together", at))
        texts = {cell: typed(cell) for cell in set(rows[occasion])}
        if options.get("times") == "days":
            texts = {cell: _CLOCK.sub("", text).strip() for cell, text in texts.items()}
        # There too, a negative occasion marks a death on capture.
        dead = [is_secr and texts[cell][:1] == "-" for cell in rows[occasion]]
        moments = [texts[cell][died:] for cell, died in zip(rows[occasion], dead, strict=True)]
        days = read_days(moments, options, partly=True)
        if (bad := np.flatnonzero(np.equal(moments, "") if days is None else np.isnat(days))).size:
            text = f"Column {occasion!r} has no occasion that can be read in {rows.place(bad[0])}."
            raise Question(text, [Choice("Leave such rows out", rows.skipping(bad.tolist()))])
        places = in_order(moments) if days is None else days.astype(int)
        places += in_order(list(map(str, rows[season]))) * len(rows) * (days is None)
        distinct, places = np.unique(places, return_inverse=True)
        lone = max(_FEWEST_LONE, _LONE_SHARE * len(rows)) < distinct.size
        if "times" not in options and (
            lone or 1 < len(_days(moments)) < distinct.size > _FEWEST_LONE
        ):
            raise _times_or_occasions(occasion, moments)
        lists: list[list[Any]] = [[] for _ in distinct]
        for place, individual in zip(places.tolist(), rows[identifier], strict=True):
            lists[place].append(individual)
        captures = from_lists(lists, options.get("exact_ids"), table.source, identifier)
        captures = captures.with_losses(places[dead]) if any(dead) else captures
        merged = days is not None and len(lists) < len(set(moments))
        return replace(
            captures,
            notes=[*["Each day is one occasion."] * merged, *captures.notes],
            timed=is_named(occasion, histories.TIME_NAME) or bool(sessions) or days is not None,
            days=span(moments, options) or span(rows[season], options),
        )

    return _in_one_season(table, read, season, occasion)


def _days(moments: list[str]) -> set[str]:
    return {_CLOCK.sub("", text).strip() for text in set(moments)}


def _times_or_occasions(occasion: str, moments: list[str]) -> Question:
    days = len(_days(moments))
    merged = Choice(f"The {days} days, without the time of day", {"times": "days"})
    each = Choice("Each is an occasion of its own", {"times": "occasions"})
    return Question(
        f"Column {occasion!r} has {len(set(moments)):,} different values, such as "
        f"{shown(moments[0])}. What are the occasions?",
        [merged, each] if 1 < days < len(set(moments)) else [each],
    )
