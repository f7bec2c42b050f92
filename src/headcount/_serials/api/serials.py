"""Serial numbers as evidence, read from numbers, text or a column."""

import re
from collections.abc import Iterable
from typing import Any, Self

from headcount._core.errors import InputError
from headcount._serials.model.sample import First, SerialSample
from headcount._serials.reader.columns import kind_column, serial_column
from headcount._serials.reader.frames import fetch_series
from headcount._serials.reader.grammar import SerialFormat
from headcount._serials.reader.values import Series, are_plain_integers, read_serials, split_lists
from headcount._tables.sources import Source, open_source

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
        label, serials = read.split().only()
        super().__init__(
            serials,
            replace=replace,
            first=first,
            step=step,
            detect=detect,
            label=label,
            blanks=read.blanks,
            skipped=read.skipped,
        )

    @classmethod
    def from_file(
        cls,
        data: Any,
        *,
        column: str | None = None,
        replace: bool = False,
        first: First = None,
        step: int | None = None,
        pattern: Pattern = None,
        detect: bool = True,
        base: int = 10,
        skip_unreadable: bool = False,
    ) -> Self:
        """Read one series from a file, as the command line does.

        Parameters
        ----------
        data
            A path or glob, or any table that `estimate_groups` takes.
        column
            The column of serials. It may be left out if only one is plausible.
        replace, first, step, pattern, detect, base, skip_unreadable
            As for `Serials`.

        Examples
        --------
        >>> Serials.from_file({"year": [1950, 1951], "body": ["No. 30", "60"]})
        Serials([30, 60])
        """
        form = SerialFormat(pattern, base)
        series, origin = _read_column(open_source(data), column, form, skip_unreadable)
        label, serials = series.only()
        sample = cls.__new__(cls)
        SerialSample.__init__(
            sample,
            serials,
            replace=replace,
            first=first,
            step=step,
            detect=detect,
            label=label,
            blanks=series.blanks,
            skipped=series.skipped,
            **origin,
        )
        return sample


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
        series = read_serials(
            split_lists(data, form), form, skip_unreadable=skip_unreadable
        ).split()
        _check_any(series, "the list")
    else:
        series, origin = _read_column(open_source(data), column, form, skip_unreadable)
        model |= origin
    return {
        label: SerialSample(
            serials, label=label, blanks=series.blanks, skipped=series.skipped, **model
        )
        for label, serials in series.serials.items()
    }


def _read_column(
    source: Source, name: str | None, form: SerialFormat, skip_unreadable: bool
) -> tuple[Series, dict[str, Any]]:
    """Return the serials, and the arguments with which a sample says where it came from."""
    column = serial_column(source, name, form)
    series = fetch_series(source, column, form, skip_unreadable)
    _check_any(series, f"column {column!r} of {source.name}")
    chosen = column if name is None and len(source.columns) > 1 else None
    return series, {"column": chosen, "kinds": kind_column(source, column)}


def _check_any(series: Series, where: str) -> None:
    if not series.serials:
        raise InputError(f"There are no serials in {where}. Give at least one.")
