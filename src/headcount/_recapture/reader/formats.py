"""The files of Program MARK and of secr, which are known by their content."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from headcount._core.arrays import Floats
from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._tables.messages import shown

Cells = dict[str, list[Any]]

_MARK_COMMENT = re.compile(r"/\*.*?(\*/|$)|//[^\n]*", re.DOTALL)
_RECORD = re.compile(r"[01]{2,}(\s+-?\d*\.?\d+(e[-+]?\d+)?)+\s*", re.IGNORECASE)
_MOST_LEFT_OUT = 0.1
"""Users leave a record out by setting its counts to 0, but not more than this share of them."""
_SECR_FIELD = re.compile(r'"[^"]*"|[^\s,]+')
_SECR_HEADER = re.compile(r"\Asession +\S+ +occ.*", re.IGNORECASE)
_SECR_OCCASION = re.compile(r"-?[1-9]\d{0,3}")


def read_inp(text: str, name: str, options: Mapping[str, Any]) -> Cells | None:
    """Return the columns ch, group and freq, or None if the text is not MARK's.

    A record is a history, its count in each group, any covariates, and a semicolon.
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
    if (bad := np.flatnonzero(((counts < 0) | (counts % 1 != 0)).any(axis=1))).size:
        raise InputError(
            f"Record {bad[0] + 1} of {name} has a count that is negative or a fraction. Give "
            "losses on capture in a Schnabel table."
        )
    rows, groups = np.nonzero(counts)
    freq = counts[rows, groups].astype(int).tolist()
    return {"ch": [histories[row] for row in rows], "group": (groups + 1).tolist(), "freq": freq}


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


def read_secr(text: str) -> Cells | None:
    """Return the columns of a capture file without a header, or None if the text is none.

    As in `read.capthist`, they are known by position, and what follows # is ignored.
    """
    rows = []
    for line in _SECR_HEADER.sub("", text).splitlines():
        if fields := _SECR_FIELD.findall(line.partition("#")[0]):
            if len(fields) < 4 or not _SECR_OCCASION.fullmatch(fields[2]):
                return None
            rows.append([field.strip('"') for field in fields[:3]])
    sessions, individuals, occasions = map(list, zip(*rows or [[""] * 3], strict=True))
    if len(set(occasions)) < 2 or 2 * len(set(sessions)) > len(rows):
        return None
    return {"Session": sessions, "ID": individuals, "Occasion": occasions}
