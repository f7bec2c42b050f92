"""Production over time, in words."""

import calendar
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from headcount._core.results import Columns
from headcount._core.spelling import option
from headcount._core.wording import counted, listed, number, percent
from headcount._distributions.discrete import Discrete
from headcount._output.answer import Answer, Picture, Section, draw, explain
from headcount._output.headline import Headline, headline, likely_range, rounding
from headcount._rate.model.calendar import dated, mean_days, period_name, written
from headcount._rate.model.pace import MOST_OF_A_YEAR
from headcount._rate.model.production import FINER, PARTLY, Rate, Rates
from headcount._rate.pictures import label_text

_CAPTION = "The numbers issued in each period, above the counter with the serials that were seen."
_ASSUMED = "Numbers were issued in order. Cancelled orders count, and so do small skips."
_CHECKED = "Looked for a step, a jump, a restart, a second counter, late dates and mistyped rows."
_MOST_NAMED, _MOST_COMPARED = 5, 100
# A season is worth a sentence if its busiest month is this many times its quietest.
_NOTABLE_SEASON = 1.3


@explain.register
def _explain_rate(rate: Rate, prob: float) -> Answer:
    sections = [
        Section("Table", _about_the_table(rate, set(rate["basis"]))),
        Section("Trend", _trend(rate)),
        Section("Seen", [_seen(rate), _issued(rate), *_left_out(rate.left_out), *rate.notes]),
        Section("Noticed", _noticed(rate)),
        Section("Checked", [_CHECKED] * rate.sightings.detect, detail=True),
        Section("Classical", [_straight_line(rate)], detail=True),
        Section("Assumed", [_ASSUMED]),
    ]
    facts = {"every": rate.every, "prob": rate.prob, **_facts(rate), "left_out": rate.left_out}
    pictures = [Picture(_CAPTION, partial(draw, rate))]
    return Answer(_lately(rate), sections, facts, rate, pictures, shown=_shown(rate, rate))


@explain.register
def _explain_rates(rates: Rates, prob: float) -> Answer:
    groups = {label_text(label): rate for label, rate in rates.groups.items()}
    first = next(iter(groups.values()))
    noticed = [
        f"{name}: {' '.join(sentences)}"
        for name, rate in groups.items()
        if (sentences := _noticed(rate))
    ]
    paces = [" ".join([f"{name}: {_lately(rate)}", *_trend(rate)]) for name, rate in groups.items()]
    refused = [f"{label_text(label)}: {reason}" for label, reason in rates.refused.items()]
    seen = counted(sum(rate.sightings.serials.size for rate in groups.values()), "serial")
    sections = [
        Section("Table", _about_the_table(first, set(rates["basis"]))),
        Section("Trend", paces, detail=len(groups) > _MOST_NAMED),
        Section("Seen", [f"{seen}.", *_left_out(rates.left_out), *first.notes]),
        Section("Noticed", [*noticed, *_rising_together(groups)]),
        Section("No rate", refused),
        Section("Assumed", ["Each group has a counter of its own.", _ASSUMED]),
    ]
    facts = {
        "every": first.every,
        "prob": first.prob,
        "groups": [{"label": label, **_facts(rate)} for label, rate in rates.groups.items()],
        "refused": [{"label": label, "reason": reason} for label, reason in rates.refused.items()],
        "left_out": rates.left_out,
    }
    after = f" issued each {first.every}, for {counted(len(groups), 'group')}."
    title = Headline(f"Numbers{after}", "The ", after)
    pictures = [Picture(_CAPTION, partial(draw, rates))]
    return Answer(title, sections, facts, rates, pictures, shown=_shown(rates, first))


def _rising_together(groups: dict[str, Rate]) -> list[str]:
    """Name groups whose serials alternate in one rising order, as invoices and credit notes may."""
    rows: list[tuple[float, int, str]] = []
    for name, rate in groups.items():
        seen = rate.sightings
        some = seen.kept[:: 1 + seen.kept.size // _MOST_COMPARED]
        rows += zip(seen.middles[some], seen.serials[some], [name] * some.size, strict=True)
    rows.sort()
    rising = all(a[1] < b[1] for a, b in pairwise(rows))
    if not rising or sum(a[2] != b[2] for a, b in pairwise(rows)) <= len(groups):
        return []
    return [
        f"The serials of {listed(list(groups), _MOST_NAMED)} rise together. If they share one "
        "counter, each group's figures are for all of it, so do not add them up."
    ]


def _shown(table: Rate | Rates, rate: Rate) -> Columns:
    periods = [period_name(start, rate.every) for start in table["period"]]
    growth = ["" if each is None else f"{each:+z,.0%}" for each in table["growth"].tolist()]
    return Columns({**table.columns, "period": periods, "growth": growth})


def _facts(rate: Rate) -> dict[str, Any]:
    sightings = rate.sightings
    readings = [
        {
            "probability": each.probability,
            "step": each.step,
            "late": each.late,
            "mistyped": each.serials[each.mistyped],
        }
        for each in rate.readings
    ]
    return {
        "issued": rate.issued,
        "total": _figures(rate.total, rate.prob),
        "lately": _figures(rate.lately, rate.prob),
        "trend": None if rate.trend is None else _figures(rate.trend, rate.prob),
        "trend_every": rate.trend_every,
        "season": rate.season,
        "seen": sightings.serials.size,
        **{name: readings[0][name] for name in ("step", "late", "mistyped")},
        "jumps": [
            {"from": sightings.serials[a], "to": sightings.serials[b], "probability": chance}
            for a, b, chance in sightings.jumps
        ],
        "readings": readings,
    }


def _figures(quantity: Discrete[Any], prob: float) -> dict[str, float]:
    low, high = quantity.interval(prob)
    return {"median": quantity.median(), "low": low, "high": high}


def _lately(rate: Rate) -> Headline:
    interval = rate.lately.interval(rate.prob)
    return headline(interval, "numbers", after=f"a {rate.every}", lead="Lately about")


def _issued(rate: Rate) -> str:
    sightings, interval = rate.sightings, rate.total.interval(rate.prob)
    first, last = map(written, sightings.dates[sightings.kept[[0, -1]]])
    between = "the serials dated " * sightings.late + "the ends of " * sightings.last_serials
    when = f"issued between {between}{first} and {last}"
    if first == last:
        when = f"issued from the first row to the last, on {first}"
    if interval.low == interval.high:
        return f"{counted(rate.issued, 'number was', 'numbers were')} {when}."
    return f"About {rounding(interval)(rate.issued)} were {when}: {likely_range(interval)}."


def _straight_line(rate: Rate) -> str:
    anchors = rate.sightings._anchors
    slope = np.ptp(anchors.position) / np.ptp(anchors.time) * mean_days(rate.every)
    return f"The line from the first serial to the last rises by {number(slope)} a {rate.every}."


def _about_the_table(rate: Rate, bases: set[str]) -> list[str]:
    every = rate.every
    notes = {
        FINER: f"The dates are too coarse to tell one {every} from the next, so how their counts "
        "differ is assumed, and not seen.",
        PARTLY: f"A {PARTLY} {every} reaches beyond the data, and its figures are still for the "
        f"whole {every}.",
        "forecast": "A forecast lets any growth or decline fade, and repeats any season seen.",
    }
    return [
        f"Each {every}'s count is {percent(rate.prob)} likely to lie from low to high.",
        *(note for basis, note in notes.items() if basis in bases),
    ]


def _trend(rate: Rate) -> list[str]:
    sentences, season = [], rate.season
    if rate.trend is not None:
        median, low, high = _figures(rate.trend, rate.prob).values()
        verdict = "Growing" if low > 0 else "Shrinking" if high < 0 else "No clear change"
        digits = 1 if abs(median) >= 0.01 else 2
        usual, least, most = (f"{share:+z,.{digits}%}" for share in (median, low, high))
        interval = f" ({percent(rate.prob)} interval {least} to {most})" * (least != most)
        sentences.append(f"{verdict}: on average {usual} a {rate.trend_every}{interval}.")
    seen_through = np.ptp(rate.sightings._anchors.time) >= MOST_OF_A_YEAR
    if seen_through and season.max() > _NOTABLE_SEASON * season.min():
        busiest = calendar.month_name[int(season.argmax()) + 1]
        sentences.append(f"There is a season: {busiest} runs at {season.max():.1f} times the mean.")
    return sentences


def _seen(rate: Rate) -> str:
    seen, repeats = counted(rate.sightings.serials.size, "serial"), rate.sightings.repeats
    return (
        f"{seen}, each at its earliest date ({counted(repeats, 'repeat')})."
        if repeats
        else f"{seen}."
    )


def _left_out(rows: int) -> list[str]:
    return [f"Left out, for want of a serial or a date: {counted(rows, 'row')}."] if rows else []


def _noticed(rate: Rate) -> list[str]:
    """Say what the most probable reading makes of the rows, and how sure each part of it is."""
    best, sentences = rate.sightings, []

    def row(index: int) -> str:
        masked = bool(best.below[index] or best.above[index])
        return "about " * masked + dated(best.serials[index], best.dates[index])

    def odds(chance: float) -> str:
        return f" ({chance:.0%} likely)" if chance < 0.95 else ""

    for step in sorted({each.step for each in rate.readings} - {1}):
        chance = sum(each.probability for each in rate.readings if each.step == step)
        settle = f" {option('step', step)} or {option('step', 1)} settles it." * bool(odds(chance))
        verb = "go" if chance > 0.5 else "may go"
        sentences.append(f"The numbers {verb} up in steps of {number(step)}{odds(chance)}.{settle}")
    if jumps := [f"{row(a)} to {row(b)}{odds(p)}" for a, b, p in best.jumps if p > 0.05]:
        verb = "jumped" if max(p for _, _, p in best.jumps) > 0.5 else "may have jumped"
        sentences.append(
            f"The counter {verb} from {listed(jumps, _MOST_NAMED)}. A block that it "
            f"skipped is not counted. If every number was issued, use {option('detect', False)}."
        )
    if best.late:
        chance = sum(each.probability for each in rate.readings if each.late)
        sentences.append(
            f"The dates are late{odds(chance)}, with {counted(best.overtaken, 'serial')} out of "
            "order, so each is taken as an upper bound on when its number was issued. A delay that "
            "all of them share cannot be seen, and would move the whole table. If the rows "
            f"are instead from several counters, tell those apart with {option('by')}."
        )
    if best.mistyped.size:
        rows = listed([row(index) for index in best.mistyped], _MOST_NAMED)
        sentences.append(
            f"Set aside as probably mistyped, because the other rows disagree: {rows}."
        )
    if best.dates.dtype == "datetime64[M]" and not best.last_serials:
        sentences.append("Some dates have no day, so only the months are used.")
    if best.like_a_table and not best.last_serials:
        sentences.append(
            f"If each row is its period's last serial, use {option('last_serials', True)}."
        )
    return sentences
