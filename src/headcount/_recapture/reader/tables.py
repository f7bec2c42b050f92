"""Captures in files and frames, in whichever of the usual arrangements they come.

Wide: a column of marks for each occasion, or one of patterns such as 0101, perhaps with counts.
Long: a row for each capture, with its identifier and its occasion. Lists: a column of identifiers
for each occasion. Counts: a Schnabel table, or three counts for each site.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._core.spelling import option, spelled
from headcount._recapture.model.captures import Captures
from headcount._recapture.reader import histories
from headcount._recapture.reader.counts import arrange_recaptures, holds_recaptures
from headcount._recapture.reader.formats import read_inp, read_secr
from headcount._recapture.reader.histories import COUNT, ID, MARKS, TIME_NAME
from headcount._recapture.reader.identifiers import from_lists, typed
from headcount._recapture.reader.occasions import in_order, read_days, seasons, span
from headcount._recapture.reader.studies import (
    SEASON,
    SEASON_NAME,
    CatchTable,
    Read,
    is_named,
    open_table,
)
from headcount._tables.labels import label_key
from headcount._tables.messages import names_listed, shown
from headcount._tables.roles import Role, candidates
from headcount._tables.sources import Rows
from headcount._tables.sources.frames import open_dict

_SECR_NAME = "occ(asion)?"
OCCASION = Role(
    "occasions",
    "occasions",
    f"(?!year)({TIME_NAME})|{_SECR_NAME}|event|sample|list|source|reviewer",
    plausible=lambda cells: 1 < len(set(cells)) < len(cells),
)
_LISTS = Role("occasions", "lists", several=True)
_CLOCK = re.compile(r"\d\d?[:h]\d\d([:m.]\d+)*s?\s*([ap]\.?m\b\.?|h\b)?|\s\d\d?\.\d\d$", re.I)
_SEASONS = "There are {} {}s, and a population changes between them."
_CLOSED = Choice("One population, without any turnover", {"closed": True})
_FEWEST_LONE, _LONE_SHARE = 10, 0.6
"""With more occasions than this, and than this share of the captures, they are rather times."""


def capture_table(data: Any, options: Mapping[str, Any]) -> CatchTable[Captures]:
    """Find how a table holds its captures. Columns not named are told by names and contents."""
    source = open_table(data, options)
    records = read_inp(source.text or "", source.name, options)
    if columns := records or read_secr(source.text or ""):
        source = open_dict(columns, source.name, {**source.options, "skip_rows": []})
    table = CatchTable[Captures](source, options)
    if records:
        if "group" in table.free and len(set(records["group"])) > 1:
            table.notes.append(f"The groups count together; {option('by', 'group')} parts them.")
        read = histories.arrange_histories(table, table.use("ch"), "freq", timed=True)
    else:
        read = arrange_recaptures(table) if holds_recaptures(table) else _arrange(table)
    table.reads = {"": read}
    return table


def _arrange(table: CatchTable[Captures]) -> Read[Captures]:
    source, options = table.source, table.options
    for role in (role for role in (ID, COUNT) if role.option in options):
        table.take(role)
    occasions = table.take(MARKS, table.listed("occasions") or _find_occasions(table))
    if occasions[1:] and not options.keys() & {"occasions", "closed"}:
        _check_one_season(occasions, seasons(occasions, options))
    if occasions[1:] and not any(histories.holds_marks(source, name) for name in occasions):
        table.notes.append(f"Lists: {names_listed(table.take(_LISTS, occasions))}.")
        exact, days = options.get("exact_ids"), span(occasions, options)
        return lambda rows: replace(
            from_lists([rows[at] for at in occasions], exact, (source, occasions[0])), days=days
        )
    if occasions[1:] or histories.holds_patterns(source, occasions[0]):
        return _in_one_season(table, histories.arrange_histories(table, occasions))
    return _in_one_season(table, _arrange_long(table, occasions[0]), occasions[0])


def _check_one_season(columns: list[str], starts: list[str]) -> None:
    each = {day: [*compress(columns, np.equal(starts, day))] for day in starts}
    choices = [Choice(f"Only {day} on", {"occasions": each[day]}) for day in each if each[day][1:]]
    if choices and len(each) > 1:
        raise Question(f"{_SEASONS.format(len(each), SEASON)} Which is meant?", [*choices, _CLOSED])


def _find_occasions(table: CatchTable[Captures]) -> list[str]:
    """Return the columns of marks; or that of patterns or of occasions; or those of lists."""
    source, free = table.source, table.free
    if not any(source.sample.values()):
        raise InputError(f"There are no captures in {source.name}. Check the data.")
    named = [name for name in free if is_named(name, OCCASION.names)]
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
        named = [season, *table.counts(others)] if free[2:] else [season]
    if len(named := named or [at for at in free if histories.holds_patterns(source, at)]) == 1:
        return named
    if len(counts := table.counts(free)[-3:]) < 3 and not named:
        _refuse_counts(table, f"{COUNT.names}|times(seen|caught|captured)?", "repeats", "Repeats")
    if not named and _are_lists(table):
        return free
    others.sort(key=lambda name: len(set(source.sample[name])))
    choices = [Choice(name, {"occasions": [name]}) for name in named or others]
    if len(counts) == 3:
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


def _refuse_counts(table: CatchTable[Captures], names: str, job: str, evidence: str) -> None:
    for name in (name for name in table.free if is_named(name, names)):
        route = spelled(python=f"{evidence}.from_file", command=f"headcount {job}")
        raise InputError(
            f"Column {name!r} of {table.source.name} holds counts, but none holds recaptures. Name "
            f"that with {option('recaptured')}, or use {route}."
        )


def _are_lists(table: CatchTable[Captures]) -> bool:
    """Tell whether no column repeats a value, and each shares some with another."""
    lists = [list(filter(None, map(typed, table.source.fetch(at)[at]))) for at in table.free]
    keys = [{re.sub("[ 0]", "", label_key(cell)) for cell in cells} for cells in lists]
    times = Counter(key for each in keys for key in each)
    is_shared = all(any(times[key] > 1 for key in each) for each in keys if each)
    return is_shared and all(len(set(cells)) == len(cells) for cells in lists)


def _in_one_season(
    table: CatchTable[Captures], read: Read[Captures], occasion: str | None = None
) -> Read[Captures]:
    """Ask before counting together several seasons that could each give an estimate."""
    table.date = occasion and (table.named("date|(date)?time|timestamp") or occasion)
    season = table.named(SEASON_NAME) or (SEASON if occasion else None)
    table.use(table.named(SEASON_NAME), table.date)

    def read_one_season(rows: Rows) -> Captures:
        count = len(set(rows[season])) if season and not table.options.get("closed") else 0
        if season and count > 1:
            within = rows[occasion] if occasion else range(len(rows))
            if len(set(zip(rows[season], within, strict=True))) > count:
                sign, labels = _SEASONS.format(count, season.lower()), sorted(rows[season], key=str)
                raise table.several(sign, [season], zip(labels), _CLOSED)
        return read(rows)

    return read_one_season


def _arrange_long(table: CatchTable[Captures], occasion: str) -> Read[Captures]:
    options, is_secr = table.options, is_named(occasion, _SECR_NAME)
    # In secr's files each session is a population.
    table.sites = table.use(table.named("sess(ion)?")) if is_secr else []
    if not (named := options.get("identifier") or table.named(ID.names)):
        _refuse_counts(table, f"{COUNT.names}|catch|caught|removed", "removal", "Removals")
    (identifier,) = table.take(ID, named)
    table.source.guessed.pop(ID.what, None)
    table.notes.append(f"Each row is a capture of {shown(identifier)} on {shown(occasion)}.")
    season = table.named(SEASON_NAME) or SEASON

    def read(rows: Rows) -> Captures:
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
        if max(_FEWEST_LONE, _LONE_SHARE * len(rows)) < distinct.size and "times" not in options:
            raise _times_or_occasions(occasion, moments)
        lists: list[list[Any]] = [[] for _ in distinct]
        for place, individual in zip(places.tolist(), rows[identifier], strict=True):
            lists[place].append(individual)
        captures = from_lists(lists, options.get("exact_ids"), (table.source, identifier))
        merged = days is not None and len(lists) < len(set(moments))
        return replace(
            captures.with_losses(places[dead]) if any(dead) else captures,
            notes=[*["Each day is one occasion."] * merged, *captures.notes],
            timed=is_named(occasion, TIME_NAME) or bool(table.sites) or days is not None,
            days=span(moments, options) or span(rows[season], options),
        )

    return read


def _times_or_occasions(occasion: str, moments: list[str]) -> Question:
    days = len({_CLOCK.sub("", text).strip() for text in moments})
    merged = Choice(f"The {days} days, without the time of day", {"times": "days"})
    each = Choice("Each is an occasion of its own", {"times": "occasions"})
    return Question(
        f"Nearly every capture has its own value in column {occasion!r}, such as "
        f"{shown(moments[0])}. What are the occasions?",
        [merged, each] if 1 < days < len(set(moments)) else [each],
    )
