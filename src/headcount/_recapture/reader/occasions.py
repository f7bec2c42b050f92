"""The order of the occasions in time, their seasons, and how long they span."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from string import digits
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.arrays import Ints
from headcount._core.errors import InputError
from headcount._core.questions import Question
from headcount._tables.cells import as_text, read_count
from headcount._tables.labels import label_key

SEASON = "season"
"""The label that gaps in the dates give to each row, unless a column has this name."""
CALENDAR_NAME = re.compile(
    "(mon)(?:day)?|(tue)(?:s|sday)?|(wed)(?:nesday)?|(thu)(?:rs?|rsday)?|(fri)(?:day)?|"
    "(sat)(?:urday)?|(sun)(?:day)?|(jan)(?:uary)?|(feb)(?:ruary)?|(mar)(?:ch)?|(apr)(?:il)?|(may)|"
    "(june?)|(july?)|(aug)(?:ust)?|(sep)(?:t|tember)?|(oct)(?:ober)?|(nov)(?:ember)?|(dec)(?:ember)?"
)
"""A weekday or a month. The index of the group that matches gives their order."""
_DATE_LIKE = re.compile(r"\d{5}|\d{4}\D+\d|\d\D+\d{4}|\d\D+\d+\D+\d|^(19|20)\d\d$")
_WEEKDAYS, _LEAP_YEAR = 7, 2000
_SEASON_GAP, _SEASON_RATIO = 45, 5
"""A season ends with a gap of more days than this, and so many times the shorter gaps."""


def look_like_dates(texts: Collection[str]) -> bool:
    """Tell whether most texts have the digits of a date."""
    return 2 * sum(bool(_DATE_LIKE.search(text)) for text in texts) > len(texts)


def whole_dates(days: Sequence[Any], months: Sequence[Any], years: Sequence[Any]) -> list[str]:
    """Join the parts of dates. Without `years`, January follows a December."""
    names = (CALENDAR_NAME.fullmatch(as_text(month).lower()) for month in months)
    numbers = [
        (name.lastindex or 0) - _WEEKDAYS if name else read_count(month) or 0
        for name, month in zip(names, months, strict=True)
    ]
    winter = {1, 12} <= {*numbers}
    years = years or [_LEAP_YEAR - (winter and month > 6) for month in numbers]
    return ["-".join(map(as_text, parts)) for parts in zip(years, numbers, days, strict=True)]


def read_days(
    cells: Sequence[object], options: Mapping[str, Any], *, partly: bool = False
) -> NDArray[np.datetime64] | None:
    """Return each cell's calendar day, or None unless all are dates or, if `partly`, most.

    It does not matter whether the day or the month comes first, unless the order depends on it.
    Otherwise the study is taken to be the shorter of the two.
    """
    distinct, places = np.unique(list(map(as_text, cells)), return_inverse=True)
    if not look_like_dates(distinct):
        return None
    from headcount._tables.dates import read_dates

    found = []
    for day_first in [options["day_first"]] if "day_first" in options else [True, False]:
        with suppress(InputError):  # Most are unreadable.
            dates = read_dates(distinct.tolist(), day_first=day_first, skip_unreadable=True)
            found.append(dates.astype("datetime64[D]"))
    fewest = min((np.isnat(days).sum() for days in found), default=0) * partly
    found = [days for days in found if np.isnat(days).sum() == fewest]
    if found and (found[0].argsort(stable=True) != found[-1].argsort(stable=True)).any():
        read_dates(distinct.tolist(), skip_unreadable=True)  # It asks which comes first.
    return min(found, key=np.ptp)[places] if found else None


def seasons(cells: Sequence[object], options: Mapping[str, Any]) -> list[str]:
    """Name each cell's season by its first day. Cells that are not dates make one season."""
    if (days := read_days(cells, options)) is None or (distinct := np.unique(days)).size < 2:
        return [""] * len(cells)
    gaps = np.diff(distinct).astype(int)
    long = gaps > max(_SEASON_GAP, _SEASON_RATIO * np.quantile(gaps, 0.25, method="lower"))
    starts = distinct[np.append(True, long)]
    return list(map(str, starts[np.searchsorted(starts, days, side="right") - 1]))


def span(cells: Sequence[object], options: Mapping[str, Any]) -> int:
    """Return the days from the first of the cells to the last, or 0 if they are not dates."""
    cells = [re.sub(r"^[A-Za-z_ ]+(?=\d{4}$)", "", as_text(cell)) for cell in set(cells)]
    with suppress(Question):
        if (days := read_days(cells, options)) is not None:
            return int(np.ptp(days).astype(int))
    return 0


def in_order(moments: Sequence[str]) -> Ints:
    """Put named occasions in order: by their numbers, as they follow each other, or by name."""
    keys = {moment: _natural_order(moment) for moment in set(moments)}
    names = [name for name, _ in groupby(keys[moment] for moment in moments)]
    if len(set(names)) < len(names) or len({name.rstrip(digits) for _, name in names}) == 1:
        names = sorted(set(names))
    places = {name: place for place, name in enumerate(names)}
    return np.array([places[keys[moment]] for moment in moments])


def _natural_order(moment: str) -> tuple[int, str]:
    match = CALENDAR_NAME.fullmatch(name := label_key(moment))
    return (match and match.lastindex) or 0, re.sub(r"\d+", lambda run: run[0].zfill(40), name)
