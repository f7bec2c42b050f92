"""Putting the occasions of a list of captures in the order of time."""

import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from string import digits

import numpy as np

from headcount._core.arrays import Ints
from headcount._core.errors import InputError
from headcount._recapture.reader.identifiers import folded
from headcount._tables.dates import read_dates
from headcount._tables.messages import shown

CALENDAR_NAME = re.compile(
    "(mon)(?:day)?|(tue)(?:s|sday)?|(wed)(?:nesday)?|(thu)(?:rs?|rsday)?|(fri)(?:day)?|"
    "(sat)(?:urday)?|(sun)(?:day)?|(jan)(?:uary)?|(feb)(?:ruary)?|(mar)(?:ch)?|(apr)(?:il)?|(may)|"
    "(june?)|(july?)|(aug)(?:ust)?|(sep)(?:t|tember)?|(oct)(?:ober)?|(nov)(?:ember)?|(dec)(?:ember)?"
)
"""A weekday or a month. The index of the group that matches gives their order."""
_DATE_LIKE = re.compile(r"\d{5}|\d{4}\D+\d|\d\D+\d{4}|\d\D+\d+\D+\d")
_DIGITS = re.compile(r"\d+")


def as_days(moments: Sequence[str]) -> Ints | None:
    """Return the rank of each moment's calendar day, or None if they are no dates.

    It does not matter whether the day or the month comes first, unless the order depends on it.
    """
    distinct, places = np.unique(moments, return_inverse=True)
    readings = []
    for day_first in (True, False) if any(map(_DATE_LIKE.search, distinct)) else ():
        with suppress(InputError):
            dates = read_dates(distinct.tolist(), day_first=day_first, skip_unreadable=True)
            readings.append(dates.astype("datetime64[D]"))
    if not (readings := [days for days in readings if not np.isnat(days).all()]):
        return None
    orders = [
        np.unique(days, return_inverse=True)[1] for days in readings if not np.isnat(days).any()
    ]
    if not orders:
        bad = str(distinct[min(map(np.isnat, readings), key=np.sum)][0])
        raise InputError(f"{shown(bad)} is no date, unlike the other occasions. Correct it.")
    if (orders[0] != orders[-1]).any():
        raise InputError(
            f"In dates such as {shown(moments[0])} the day or the month may come first, and the "
            "order of the occasions depends on which. Write them like 2024-05-01."
        )
    return orders[0][places]


def in_order(moments: Sequence[str]) -> Ints:
    """Put named occasions in order: by their numbers, as they follow each other, or by name."""
    keys = {moment: folded(moment) for moment in set(moments)}
    names = [name for name, _ in groupby(keys[moment] for moment in moments)]
    if len(set(names)) < len(names) or len({name.rstrip(digits) for name in names}) == 1:
        names = sorted(set(names), key=_natural_order)
    places = {name: place for place, name in enumerate(names)}
    return np.array([places[keys[moment]] for moment in moments])


def _natural_order(name: str) -> tuple[int, str]:
    match = CALENDAR_NAME.fullmatch(name)
    return (match and match.lastindex) or 0, _DIGITS.sub(lambda run: run[0].zfill(40), name)
