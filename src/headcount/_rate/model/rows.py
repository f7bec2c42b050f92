"""Dated serials, each known as well as its own digits, its date and its neighbours allow."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from headcount._core.arrays import Floats, Ints
from headcount._rate.model.calendar import Dates, days, written
from headcount._tables.dates import Spans


@dataclass(frozen=True)
class Rows:
    """Serials in order of time.

    Attributes
    ----------
    serials
        A masked serial is given as a likely value, and may be up to `below` less or `above` more.
    dates, ends
        The stretch of time that each date names.
    opens, width
        The window in which each was issued, in days since 1970.
    """

    serials: Ints
    below: Ints
    above: Ints
    dates: Dates
    ends: Dates
    opens: Floats
    width: Floats

    @classmethod
    def of(cls, least: Ints, greatest: Ints | None, spans: Spans, *, closing: bool = False) -> Rows:
        """Sort the rows, less exact copies. A `closing` serial stands at the end of its date."""
        opens, closes = days(spans.start), days(spans.end)
        opens, closes = (closes, closes) if closing else _narrowed(least, opens, closes)
        order = np.lexsort((least, opens + closes))
        serials, below, above = least.copy(), *np.zeros((2, least.size), np.int64)
        if greatest is not None:
            serials[order], below[order], above[order] = _imputed(least[order], greatest[order])
            order = np.lexsort((serials, opens + closes))
        new = (np.diff(serials[order]) != 0) | (np.diff(opens[order]) != 0)
        return cls(serials, below, above, *spans, opens, closes - opens)[
            order[np.append(True, new)]
        ]

    def __len__(self) -> int:
        return self.serials.size

    def __getitem__(self, rows: Ints) -> Rows:
        return Rows(*(column[rows] for column in vars(self).values()))

    @property
    def closes(self) -> Floats:
        """The end of each row's window."""
        return self.opens + self.width

    @property
    def closing(self) -> bool:
        """Whether each row is the last serial of its date."""
        return not self.width.any()

    @property
    def middles(self) -> Floats:
        """When each row was most likely issued, by its date alone."""
        return self.opens + self.width / 2

    def date(self, row: int) -> str:
        """Write a row's date, as in "2024-03-25" or "1958 to 1960"."""
        return written(self.dates[row], self.ends[row])

    def named(self, row: int) -> str:
        """Write a serial with its date, as in "412 on 2024-03-25" or "about 19500 in 2024"."""
        about = "about " * bool(self.below[row] or self.above[row])
        within = days(self.ends[row]) - days(self.dates[row]) > 1
        return f"{about}{self.serials[row]} {'in' if within else 'on'} {self.date(row)}"


def _narrowed(serials: Ints, opens: Floats, closes: Floats) -> tuple[Floats, Floats]:
    """Put each coarse date between those of the next lower and higher serials with finer ones.

    Examples
    --------
    >>> _narrowed(np.array([10, 20, 30]), np.array([4.0, 0, 8]), np.array([5.0, 30, 9]))
    (array([4. , 4.5, 8. ]), array([5. , 8.5, 9. ]))
    """
    # Ranges of years may overlap one another, so each has a turn of its own.
    size = np.round(np.log(closes - opens) * 2)
    turn = size * 1e7 + opens * (closes - opens > 366)
    if not np.ptp(turn):
        return opens, closes
    opens, closes, by_serial = opens.copy(), closes.copy(), np.argsort(serials, kind="stable")
    for each in np.unique(turn)[1:]:
        rows, finer = np.flatnonzero(turn == each), by_serial[turn[by_serial] < each]
        following = np.searchsorted(serials[finer], serials[rows])
        middles = np.concatenate([[-np.inf], (opens + closes)[finer] / 2, [np.inf]])
        first = np.maximum(opens[rows], middles[following])
        last = np.minimum(closes[rows], middles[following + 1])
        opens[rows], closes[rows] = np.where(
            first < last, [first, last], [opens[rows], closes[rows]]
        )
        # Between two rows of one date, it has that date.
        rows, twins = rows[first == last], finer[following[first == last].clip(max=finer.size - 1)]
        opens[rows], closes[rows] = opens[twins], closes[twins]
    return opens, closes


def _imputed(least: Ints, greatest: Ints) -> tuple[Ints, Ints, Ints]:
    """Return a likely serial for each row, and how far below and above it the true one may lie.

    The rows are in order of date. An exact serial before or after a masked one narrows its range,
    and the rows that share a range are spread over it as sorted uniform draws would be.

    Examples
    --------
    >>> _imputed(np.array([19000, 19000, 19301]), np.array([19999, 19999, 19301]))[0]
    array([19100, 19200, 19301])
    """
    masked, exact = np.flatnonzero(least < greatest), np.flatnonzero(least == greatest)
    low, high = least[masked], greatest[masked]
    neighbours = np.concatenate([[-1], least[exact], [-1]])
    before, after = (neighbours[np.searchsorted(exact, masked) + side] for side in (0, 1))
    low = np.where((low <= before) & (before < high), before + 1, low)
    high = np.where((low < after) & (after <= high), after - 1, high)

    order = np.lexsort((high, low))
    masked, low, high = masked[order], low[order], high[order]
    new = np.append(True, (low[1:] != low[:-1]) | (high[1:] != high[:-1]))[: masked.size]
    shared = np.cumsum(new) - 1
    rank = np.arange(masked.size) - np.flatnonzero(new)[shared] + 1
    serials, (below, above) = least.copy(), np.zeros((2, least.size), np.int64)
    below[masked] = (high - low) * rank // (np.bincount(shared)[shared] + 1)
    above[masked] = high - low - below[masked]
    serials[masked] = low + below[masked]
    return serials, below, above
