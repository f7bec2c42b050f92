"""Serial numbers as evidence, read from numbers, text or a column."""

import re
from collections.abc import Iterable
from typing import Any

from headcount._common.errors import InputError
from headcount._evidence.serials import First, SerialSample
from headcount._input.columns import serial_column
from headcount._input.serial_format import SerialFormat
from headcount._input.serial_frames import fetch_series
from headcount._input.serial_values import are_plain_integers, read_serials, split_lists
from headcount._input.sources import open_source

Pattern = str | re.Pattern[str] | None


class Serials(SerialSample):
    r"""One independent sample of serial numbers from one series.

    Parameters
    ----------
    values
        A list, array or series of whole numbers or of text. Text may have a prefix, a suffix,
        padding and thousands separators. Blanks are counted and left out.
    replace
        Whether the same item could be drawn twice. If not, a serial listed twice counts once.
    first
        The first number issued, or ``"unknown"``. By default 1, unless detection finds otherwise.
    step
        The difference between consecutive numbers. By default 1, unless detection finds otherwise.
    pattern
        A regular expression whose group ``serial`` picks the counter out of each value. A group
        named ``group``, if there is one, picks out the series.
    detect
        Whether to look for a late start, a step, stray values and separate blocks.
    base
        10, or 16 or 36 for counters that use letters as digits.
    skip_unreadable
        Whether to count and leave out values that are no serials, instead of refusing them.

    Raises
    ------
    InputError
        If there is no serial, a value is unreadable, or the values belong to several series.

    Examples
    --------
    >>> Serials(["INV-0030", "inv 60", "", "INV-1,204"])
    Serials([30, 60, 1204])
    >>> Serials(["5YJ3E1EA1HF000642", "5YJ3E1EA3HF003560"], pattern=r"(?P<serial>\d{6})$").highest
    3560
    """

    def __init__(
        self,
        values: Iterable[Any],
        *,
        replace: bool = False,
        first: First = None,
        step: int | None = None,
        pattern: Pattern = None,
        detect: bool = True,
        base: int = 10,
        skip_unreadable: bool = False,
    ) -> None:
        if pattern is None and base == 10 and are_plain_integers(values):
            super().__init__(values, replace=replace, first=first, step=step, detect=detect)
            return
        read = read_serials(values, SerialFormat(pattern, base), skip_unreadable=skip_unreadable)
        super().__init__(
            read.one_series(),
            replace=replace,
            first=first,
            step=step,
            detect=detect,
            label=max(read.labels or [""]),
            blanks=read.blanks,
            skipped=read.skipped,
        )


def read_series(
    data: Any,
    *,
    column: str | None = None,
    pattern: Pattern = None,
    base: int = 10,
    skip_unreadable: bool = False,
    **model: Any,
) -> dict[str, SerialSample]:
    """Return a sample for each series in `data`, by label.

    `data` is a list of typed words, or anything with columns. `model` holds the other arguments of
    `Serials`. Blanks and skipped values belong to no series, so every sample reports them all.

    >>> read_series(["A30,", "a60", "B7"])["A"]
    Serials([30, 60])
    """
    form = SerialFormat(pattern, base)
    if isinstance(data, list):
        words = split_lists(data) if form.is_default else data
        series, blanks, skipped = read_serials(words, form, skip_unreadable=skip_unreadable).split()
        where = "the list"
    else:
        source = open_source(data)
        column = serial_column(source, column, form)
        series, blanks, skipped = fetch_series(source, column, form, skip_unreadable)
        where = f"column {column!r} of {source.name}"
    if not series:
        found = f", only {skipped:,} unreadable" if skipped else ""
        raise InputError(f"There are no serials in {where}{found}. Give at least one.")
    return {
        label: SerialSample(serials, label=label, blanks=blanks, skipped=skipped, **model)
        for label, serials in series.items()
    }
