"""Serials that do not simply rise: restarts, blocks taken ahead, and several counters at once.

An arrangement gives each row a place on a counter that does rise. Its evidence is the density of
the serials, given their dates. The longest rising chain of places has that of `jumps`. The other
rows have that of `order`.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from headcount._core.arrays import Bools, Floats, Ints
from headcount._core.errors import InputError
from headcount._core.questions import Choice, Question
from headcount._rate.model.anchors import Anchors
from headcount._rate.model.calendar import days
from headcount._rate.model.jumps import LOG_RANGE, log_evidence
from headcount._rate.model.numbering import Numbering, swap
from headcount._rate.model.order import Strays, longest_chain
from headcount._rate.model.priors import PRIORS, log_beta
from headcount._rate.model.rows import Rows
from headcount._tables.dates import Spans

# The evidence is that of so many rows at most, and so many restarts or blocks are looked for.
_MOST_ROWS, _MOST_CUTS = 250, 8
# A counter's age at its first row is log-uniform from a month to thirty years.
_LOG_AGES = math.log(math.log(360))
# The chance that a counter restarts not from 1, but from any number below the first that is seen.
_OTHER_START = 0.1
# Serials beyond this leave no room for restarts within 64-bit integers.
_LARGEST = 10**12
_REFITS = 8


class Stated(NamedTuple):
    """What the user has said about a counter. None leaves it to the data."""

    step: int | None = None
    late: bool | None = None
    jumps: bool | None = None
    restarts: bool | None = None
    detect: bool = True
    last_serials: bool = False
    counters: int | None = None


class Arrangement(NamedTuple):
    """A numbering, the place that it gives each row, and its log posterior but for a constant."""

    numbering: Numbering
    places: Ints
    log_posterior: float = 0.0


def arranged(rows: Rows, stated: Stated) -> list[Arrangement]:
    """Return the arrangements that the rows allow, or ask if they are not from one counter."""
    found = [_weighed(rows, Numbering(), rows.serials)]
    if (stated.detect or stated.restarts) and rows.serials.max() <= _LARGEST:
        found += [
            *_by_the_calendar(rows),
            *_restarts(rows, found[0]),
            *_blocks_ahead(rows, found[0]),
        ]
    if (rows.serials[1:] < rows.serials[:-1]).any():
        late, none = _scattered(rows)
        if stated.late is not False:
            found[0] = found[0]._replace(log_posterior=np.logaddexp(found[0].log_posterior, late))
        _check_one_counter(rows, stated, found, none)
    wanted = [each for each in found if each.numbering.restarts == stated.restarts]
    return [each for each in wanted or found if np.isfinite(each.log_posterior)] or found[:1]


def _check_one_counter(rows: Rows, stated: Stated, found: list[Arrangement], none: float) -> None:
    log_posterior = max(each.log_posterior for each in found)
    if stated.counters or stated.last_serials or stated.restarts or log_posterior == -np.inf:
        return
    if found[0].log_posterior == -np.inf and stated.restarts is None:
        raise Question(
            "The serials do not rise with their dates. Did the counter start afresh?",
            [Choice("It started from 1 with each period of the calendar", {"restarts": True})],
        )
    two = _two_counters(rows)[0] if stated.detect else -np.inf
    if none > max(log_posterior, two) and stated.late is None:
        raise Question(
            "The serials do not rise with their dates. Are there several counters?",
            [Choice("One counter, with dates that are much later than the issue", {"late": True})],
        )
    if two > log_posterior:
        count = len(side_by_side(rows))
        raise Question(
            "The serials seem to come from several counters that run side by side. How many?",
            [
                Choice(f"{count} counters", {"counters": count}),
                Choice("One counter, with late or mistyped dates", {"counters": 1}),
            ],
        )


def _weighed(rows: Rows, numbering: Numbering, places: Ints, log_prior: float = 0) -> Arrangement:
    """Return an arrangement with its evidence."""
    some = _thinned(len(rows))
    rows, sample = rows[some], places[some]
    start = 0 if numbering.calendar else _log_start(rows)
    return Arrangement(numbering, places, log_prior + start + _log_density(rows, numbering, sample))


def _restarts(rows: Rows, best: Arrangement) -> Iterator[Arrangement]:
    """Restart at every deep fall, or at one fall after another for as long as that helps."""
    serials, cuts = rows.serials, np.zeros(0, np.int64)
    deep = 1 + np.flatnonzero(2 * serials[1:] < serials[:-1] + serials.min())
    if 1 < deep.size < min(len(rows), _MOST_ROWS) / 2:
        yield _restarted(rows, deep)
    while cuts.size < _MOST_CUTS and (cut := _worst_fall(best.places)):
        yield (tried := _restarted(rows, cuts := np.union1d(cuts, [cut])))
        if tried.log_posterior < best.log_posterior:
            return
        best = tried


def _scattered(rows: Rows) -> tuple[float, float]:
    """Return the log posteriors of normal scatter about a curve that rises, and about any other.

    The first is one counter whose dates are too late to leave a chain. The curve is a polynomial,
    under Zellner's g-prior.
    """
    some = rows[_thinned(len(rows))]
    size, y = len(some), (some.serials - some.serials[0]).astype(float)
    basis, triangle = np.linalg.qr(_powers(some))
    effects, total = (y @ basis * np.sign(np.diag(triangle)))[1:], max(size * y.var(), 1)
    unexplained = (1 - np.cumsum(effects**2) / total).clip(0)
    g, degree = size * np.geomspace(1, 1e4, 5)[:, None], np.arange(1, effects.size + 1)
    odds = ((size - 1 - degree) * np.log1p(g) - (size - 1) * np.log1p(g * unexplained)) / 2
    curve = float(np.logaddexp.reduce(odds, axis=None)) - math.log(odds.size)
    level = math.lgamma((size - 1) / 2) - (size - 1) / 2 * math.log(math.pi * total)
    level += _log_start(rows) - LOG_RANGE - math.log(4 * size) / 2
    if effects[0] > 0:
        return level + curve, level + math.log(PRIORS.disorder)
    return -np.inf, level + max(curve, 0) + math.log(PRIORS.disorder)


def _two_counters(rows: Rows) -> tuple[float, Bools]:
    """Return the log posterior of two counters at once, and the rows of the lower one.

    The rows are sorted by fitting two polynomials, and giving each row to the nearer, in turn.
    """
    some, serials = _thinned(len(rows)), (rows.serials - rows.serials[0]).astype(float)
    powers = _powers(rows)
    x, y = powers[some], serials[some]

    def fitted(part: Bools) -> Floats:
        return np.asarray(np.linalg.lstsq(x[part], y[part])[0])

    def nearer(curves: Floats, x: Floats, y: Floats) -> Bools:
        return np.asarray(np.abs(y[:, None] - x @ curves).argmin(axis=1) == 0)

    rest = y - x @ fitted(y == y)
    starts = [rest < level for level in np.quantile(rest, [0.25, 0.5, 0.75])]
    fits = []
    for part in [*starts, (rest < 0) ^ (x[:, 1] < 0)]:
        for _ in range(_REFITS):
            curves = np.column_stack([fitted(part), fitted(~part)])
            if (part == (part := nearer(curves, x, y))).all():
                break
        fits.append((np.abs(y[:, None] - x @ curves).min(axis=1).sum(), curves))
    curves = min(fits, key=lambda fit: fit[0])[1]
    lower = nearer(curves[:, np.argsort(curves[0])], powers, serials)
    parts = [rows[some[lower[some] == side]] for side in (True, False)]
    if min(np.unique(part.middles).size for part in parts) < 3:
        return -np.inf, lower
    log_prior = math.log(PRIORS.second) + log_beta(*(1 + len(part) for part in parts))
    # The second counter starts anywhere in the range of the two.
    log_prior += _log_start(rows) - math.log(float(np.ptp(serials)))
    return log_prior + sum(_log_density(each, Numbering(), each.serials) for each in parts), lower


def side_by_side(rows: Rows, count: int | None = None) -> list[Rows]:
    """Split the rows into so many counters, or into as many as they show."""
    parts = [rows]
    while len(parts) < (count or _MOST_CUTS):
        splits = [_two_counters(part) for part in parts]
        whole = [max(_weighed(p, Numbering(), p.serials)[2], _scattered(p)[0]) for p in parts]
        odds = [two - one for (two, _), one in zip(splits, whole, strict=True)]
        if max(odds) == -np.inf and count:
            raise InputError(f"The rows are too few for {count} counters, at three dates each.")
        if max(odds) < 0 and parts[1:] and not count:
            break
        part, lower = parts[at := int(np.argmax(odds))], splits[at][1]
        parts[at : at + 1] = part[np.flatnonzero(lower)], part[np.flatnonzero(~lower)]
    return parts


def charted(first: Ints, last: Ints, spans: Spans, step: int) -> tuple[Rows, Arrangement]:
    """Turn a chart of each date's first and last serial into the last serial of each date.

    Numbers that lie between two ranges were skipped, unless dates lie between them too.
    """
    order = np.lexsort((first, spans.end))
    first, last, start, end = first[order] - step, last[order], spans.start[order], spans.end[order]
    apart = np.append(True, start[1:] > end[:-1])
    skips = np.append(0, first[1:] - last[:-1])
    shifts = np.cumsum(np.where(apart & (skips > 0), 0, skips))
    starts = first - shifts + step
    starts[apart] -= np.maximum(skips, 0)[apart]
    closing = np.append(end[1:] > end[:-1], True)
    serials = np.append(first[apart], last[closing])
    places = serials - np.append(shifts[apart], shifts[closing])
    dates = np.append((start - (end - start))[apart], start[closing])
    ends = np.append(start[apart], end[closing])
    rows = Rows.of(serials, None, Spans(dates, ends), closing=True)
    return rows, Arrangement(Numbering(starts, shifts), places[np.argsort(ends)])


def _thinned(size: int) -> Ints:
    return np.linspace(0, size - 1, min(size, _MOST_ROWS)).round().astype(np.int64)


def _powers(rows: Rows) -> Floats:
    """Return Legendre polynomials of the rows' times, to a degree that so many rows can bear."""
    time = 2 * (rows.middles - rows.middles[0]) / np.ptp(rows.middles) - 1
    return np.polynomial.legendre.legvander(time, min(1 + len(rows) // 16, 5))


def _log_start(rows: Rows) -> float:
    return -math.log(max(float(rows.serials[0]), 1)) - _LOG_AGES


def _log_density(rows: Rows, numbering: Numbering, places: Ints) -> float:
    order = np.lexsort((places, rows.middles))
    rows, places = rows[order], places[order]
    distinct = np.sort(np.unique(places, return_index=True)[1])
    origin = 0 if numbering.room else places.min()
    position = (places - origin).astype(np.int64 if numbering.room else float)
    chain = distinct[longest_chain(position[distinct], rows.middles[distinct])]
    anchors = Anchors.of(position[chain], rows[chain]).restarting(numbering, leading=True)
    if anchors.hidden.all():
        return -np.inf
    density = log_evidence(anchors) - float(np.log(anchors.rank).sum())
    if numbering.restarts and not numbering.calendar:
        counts = np.diff(anchors.bridged().position)
        after, scale = anchors.number[1:][anchors.hidden], counts[anchors.hidden] / 2
        least = float(rows.serials[chain[0]])
        from_one = (1 - _OTHER_START) * np.exp(-after / scale) / scale
        other = _OTHER_START * np.exp(-(after - least).clip(0) / scale) / (least + scale)
        density += float(np.log(from_one + other + 1e-300).sum())

    # A serial that comes again is any one of the others.
    repeats = len(rows) - distinct.size
    density += log_beta(1 + repeats, 1 + distinct.size) - repeats * math.log(distinct.size)
    density += math.log(1 + len(rows))
    others = np.setdiff1d(distinct, chain)
    strays = Strays(position[others], rows[others], anchors)
    return density + float(np.logaddexp(strays.if_exact, strays.if_late))


def _by_the_calendar(rows: Rows) -> Iterator[Arrangement]:
    """Yield the counters that restart from 1 with each year, each month and each day."""
    starts = np.floor(rows.middles).astype("datetime64[D]")
    for unit, odds in zip("YMD", PRIORS.calendar, strict=True):
        periods = starts.astype(f"datetime64[{unit}]")
        cuts = 1 + np.flatnonzero(periods[1:] != periods[:-1])
        if cuts.size and 0 < 2 * rows.width.max() < np.diff(days(periods[0] + np.arange(2)))[0]:
            yield _weighed(rows, *_numbered_afresh(rows, cuts, unit), math.log(odds))


def _restarted(rows: Rows, cuts: Ints) -> Arrangement:
    size = min(len(rows), _MOST_ROWS)
    log_prior = math.log(PRIORS.restart) + log_beta(cuts.size + 1, max(size - cuts.size, 1))
    return _weighed(
        rows, *_numbered_afresh(rows, cuts, None), log_prior + math.log(size / cuts.size)
    )


def _numbered_afresh(rows: Rows, cuts: Ints, calendar: str | None) -> tuple[Numbering, Ints]:
    """Restart before each of the `cuts`. A period's last serial leaves no count hidden after it."""
    exact = (rows.width[cuts] == 0) & (rows.ends[cuts - 1] == rows.dates[cuts])
    room = 10 ** (1 + len(str(rows.serials.max() * (1 + int(exact.sum())))))
    offsets = [0]
    for last, known in zip(rows.serials[cuts - 1].tolist(), exact, strict=True):
        offsets.append(offsets[-1] + last if known else (offsets[-1] // room + 1) * room)
    shifts = -np.array(offsets)
    places = rows.serials - shifts[np.searchsorted(cuts, np.arange(len(rows)), side="right")]
    return Numbering(np.append(False, exact) - shifts, shifts, room, calendar), places


def _blocks_ahead(rows: Rows, best: Arrangement) -> Iterator[Arrangement]:
    """Move back one block after another, for as long as that helps."""
    step = int(np.gcd.reduce(np.diff(rows.serials)))
    cost = math.log(PRIORS.ahead / min(len(rows), _MOST_ROWS) ** 2)
    for count in range(1, _MOST_CUTS):
        order = np.lexsort((best.places, rows.middles))
        if not (rows.width.any() and (cut := _worst_fall(best.places[order]))):
            return
        # In order of place, the rows after the cut should follow the rest. Find where they lead.
        by_place = np.argsort(best.places[order], kind="stable")
        walk = np.append(0, np.cumsum(np.where(by_place >= cut, 1, -1)))
        rise, fall = (each - np.minimum.accumulate(each) for each in (walk, walk[::-1]))
        second = int((rise * fall[::-1]).argmax())
        ranks = np.array([walk[: second + 1].argmin(), second, second + walk[second:].argmin()])
        if not 0 < ranks[0] < second < ranks[2] - 1:
            return
        places = best.places[order][by_place]
        places = np.append(
            places, places[-1] + 2 * step * (1 + np.ptp(places) // step // len(rows))
        )
        ends = places[ranks] - (places[ranks] - places[ranks - 1]) // (2 * step) * step
        tried = _weighed(
            rows, best.numbering.swapped(*ends), swap(best.places, *ends), count * cost
        )
        yield tried
        if tried.log_posterior < best.log_posterior:
            return
        best = tried


def _worst_fall(places: Ints) -> int:
    """Return the row before which a cut has the most inversions across it, or 0 if none has any."""
    crossing = np.cumsum(np.argsort(np.argsort(places, kind="stable")) - np.arange(places.size))
    return 1 + int(crossing.argmax()) if crossing.any() else 0
