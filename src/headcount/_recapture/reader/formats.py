"""The files of Program MARK and of secr, which are known by their content."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from headcount._core.arrays import Floats
from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._recapture.reader.occasions import CALENDAR_NAME, look_like_dates
from headcount._recapture.reader.studies import among
from headcount._tables.messages import shown
from headcount._tables.options import ReadOptions
from headcount._tables.sources import Source, open_source
from headcount._tables.sources.frames import open_dict

Cells = dict[str, list[Any]]

ENCOUNTERS = "encounter history"
"""The column of a MARK file's histories, whose occasions are times."""
_MARK_COMMENT = re.compile(r"/\*.*?(\*/|$)|//[^\n]*", re.DOTALL)
_RECORD = re.compile(r"[01.]{2,}(\s+-?\d*\.?\d+(e[-+]?\d+)?)+\s*", re.IGNORECASE)
_MOST_LEFT_OUT = 0.1
"""Users leave a record out by setting its counts to 0, but not more than this share of them."""
_SECR_FIELD = re.compile(r'"[^"]*"|[^\s,]+')
_SECR_HEADER = re.compile(r"^(# *|\A)session\s+\S*id\s+occ.*", re.IGNORECASE | re.MULTILINE)
_SECR_OCCASION = re.compile(r"-?[1-9]\d{0,3}")


def open_captures(data: Any, options: Mapping[str, Any]) -> Source:
    """Open a table, or the table that a file in one of these formats stands for."""
    source = open_source(data, **among(ReadOptions, options))
    text, name = source.text or "", source.name
    if records := _read_inp(text, name, options):
        return open_dict(records, name, source.options)
    if captures := _read_secr(text, name, options.get("secr")):
        source = open_dict(captures, name, source.options)
        source.guessed["captures, taken in secr's order,"] = list(captures)
    return source


def _read_inp(text: str, name: str, options: Mapping[str, Any]) -> Cells | None:
    """Return the columns of histories, groups and counts, or None if the text is not MARK's.

    A record is a history, its count in each group, any covariates, and a semicolon. A negative
    count is of individuals lost on capture, and a dot an occasion that was not sampled.
    """
    first, ended, _ = (text := _MARK_COMMENT.sub(" ", text).strip()).partition(";")
    if not ((text and name.lower().endswith(".inp")) or (ended and _RECORD.fullmatch(first))):
        return None
    lines = list(filter(None, map(str.strip, text.split(";" if ended else "\n"))))
    records = [line.split() for line in lines]
    for at, line in enumerate(lines):
        if not _RECORD.fullmatch(line) or len(records[at]) != len(records[0]):
            raise InputError(
                f"Record {at + 1} of {name} is {shown(line)}. Write a history of 0s and 1s, "
                "a count for each group, and a semicolon."
            )
    histories = [record[0] for record in records]
    values = np.array([record[1:] for record in records], dtype=float)
    counts = values[:, : options.get("groups") or _groups(values, len(set(histories)), name)]
    if (bad := np.flatnonzero((counts % 1).any(axis=1))).size:
        raise InputError(f"Record {bad[0] + 1} of {name} has a count that is a fraction. Check it.")
    rows, groups = np.nonzero(counts)
    unsampled = {histories[row].replace("1", "0") for row in rows}
    if len(unsampled) > 1 and any("." in each for each in unsampled) and not options.get("dots"):
        raise Question(
            f"Dots in {name} mark occasions on which only some individuals could be caught, which "
            "the models do not allow for. Should they count as misses?",
            [Choice("Yes", {"dots": True})],
        )
    return {
        ENCOUNTERS: [histories[row].replace(".", "0") for row in rows],
        "group": (groups + 1).tolist(),
        "freq": counts[rows, groups].astype(int).tolist(),
    }


def _groups(values: Floats, histories: int, name: str) -> int:
    """Return how many of the columns are groups. The format does not say."""
    most = max(int(np.logical_and.accumulate((values % 1 == 0).all(axis=0)).sum()), 1)
    sizes, repeated = np.abs(values[:, :most]).cumsum(axis=1), histories < len(values)
    # A file that lists each history once has no use for covariates, unless few animals share one.
    individual = repeated | ((sizes == 1).mean(axis=0) > 1 / 2)
    possible = individual & ((sizes == 0).mean(axis=0) <= _MOST_LEFT_OUT * repeated)
    counts = [*(np.flatnonzero(possible[:-1]) + 1).tolist(), most]
    if not counts[1:] or (repeated and (sizes[:, counts[0] - 1] == 1).all()):
        return int(counts[0])
    raise Question(
        f"After each history, {name} has columns that may be counts of groups or covariates. "
        "How many groups are there?",
        [Choice(f"{n}, with {sizes[:, n - 1].sum():,.0f} animals", {"groups": n}) for n in counts],
    )


def _read_secr(text: str, name: str, stated: bool | None) -> Cells | None:
    """Return the columns of a capture file without a header, or None if the text is none.

    As in `read.capthist`, they are known by position, and what follows # is ignored.
    """
    rows = []
    for line in _SECR_HEADER.sub("", text).splitlines():
        if fields := _SECR_FIELD.findall(line.partition("#")[0]):
            if stated is False or len(fields) < 4 or not _SECR_OCCASION.fullmatch(fields[2]):
                return None
            rows.append([field.strip('"') for field in fields])
    if not rows:
        return None
    sessions, individuals, occasions, *others = map(list, zip(*rows, strict=False))
    if not stated and (len(set(occasions)) < 2 or 2 * len(set(sessions)) > len(rows)):
        return None
    proven = _may_be_occasions(occasions) and not any(map(_may_be_occasions, [sessions, *others]))
    if not (stated or _SECR_HEADER.search(text) or (proven and not look_like_dates(individuals))):
        raise Question(
            f"{name} has no header. Are its first columns the session, the individual and the "
            "occasion, as in secr?",
            [Choice("Yes", {"secr": True}), Choice("No", {"secr": False})],
        )
    return {"Session": sessions, "ID": individuals, "Occasion": occasions}


def _may_be_occasions(cells: Sequence[str]) -> bool:
    """Tell whether there are several dates, weekdays, or numbers from 1 with few gaps."""
    texts = {cell.lstrip("-").lower() for cell in cells}
    if all(map(_SECR_OCCASION.fullmatch, texts)) and max(map(int, texts)) <= 2 * len(texts):
        return len(texts) > 1
    return len(texts) > 1 and (look_like_dates(texts) or all(map(CALENDAR_NAME.fullmatch, texts)))
