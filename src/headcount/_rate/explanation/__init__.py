"""Production over time, in words."""

import calendar
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from headcount._core.parameters import parameters_of
from headcount._core.results import Columns
from headcount._core.wording import counted, listed, number, percent
from headcount._distributions.base import Distribution
from headcount._output.answer import Answer, Picture, Section, draw, explain
from headcount._output.headline import Headline, headline, likely_range, rounding
from headcount._rate.api.production import FINER, PARTLY, Rate
from headcount._rate.api.rates import Rates, label_text
from headcount._rate.explanation.notices import MOST_NAMED, dated, dates, jumps, noticed, questions
from headcount._rate.model.calendar import Period, mean_days, period_name
from headcount._rate.model.dating import Dating
from headcount._rate.model.priors import PRIORS
from headcount._rate.pictures import CAPTION

_ASSUMED = "Numbers were issued in order, and each one counts, whether or not anything bears it."
_CHECKED = "Looked for a step, a jump, a restart, a second counter, late dates and mistyped rows."
_METHOD = (
    "The log of the rate was a Gaussian process (Rasmussen and Williams 2006) with a trend, a "
    "drift, weekly and yearly cycles and bursts, fitted to the gaps between serials. The numbers "
    "in each gap were shared out over time by a gamma process. Restarts, skipped blocks, a "
    "step, mistyped rows and late dates were averaged over by their posterior probabilities."
)
# A season is worth a sentence if its busiest month is this many times its quietest.
_NOTABLE_SEASON = 1.3
# The days in which a quarter of the year comes round twice.
_TELLS_THE_SEASON = 456


@explain.register
def _explain_rate(rate: Rate, prob: float) -> Answer:
    sections = [
        Section("Trend", list(_trend(rate))),
        Section("Table", _about_the_table(rate, set(rate["basis"]))),
        Section("Seen", [_seen(rate), _issued(rate), *_left_out(rate.left_out), *rate.notes]),
        Section("Noticed", list(noticed(rate))),
        Section("Checked", [_CHECKED] * rate.setting.stated.detect, detail=True),
        Section("Classical", [_straight_line(rate)], detail=True),
        Section("Assumed", [_ASSUMED]),
    ]
    return _answer(rate, _latest(rate), sections, _facts(rate), [rate])


@explain.register
def _explain_rates(rates: Rates, prob: float) -> Answer:
    groups = {label_text(label): rate for label, rate in rates.groups.items()}
    first = next(iter(groups.values()))
    notices = [
        f"{name}: {text}" for name, rate in groups.items() if (text := " ".join(noticed(rate)))
    ]
    if rates.rise_together:
        notices.append(
            f"The serials of {listed(list(groups), MOST_NAMED)} rise together. If they share one "
            "counter, each group's figures are for all of it, so do not add them up."
        )
    paces = [
        " ".join([f"{name}: {_latest(rate)}", *_trend(rate)][:2]) for name, rate in groups.items()
    ]
    seen = counted(sum(rate.sightings.serials.size for rate in groups.values()), "serial")
    sections = [
        Section("Latest", paces, detail=len(groups) > MOST_NAMED),
        Section("Table", _about_the_table(first, set(rates["basis"]))),
        Section("Seen", [f"{seen}.", *_left_out(rates.left_out), *first.notes]),
        Section("Noticed", notices),
        Section("No rate", [f"{label_text(label)}: {why}" for label, why in rates.refused.items()]),
        Section("Assumed", ["Each group has a counter of its own.", _ASSUMED]),
    ]
    facts = {
        "total": _figures(rates.total, rates.prob),
        "groups": [{"label": label, **_facts(rate)} for label, rate in rates.groups.items()],
        "refused": [{"label": label, "reason": reason} for label, reason in rates.refused.items()],
    }
    many = counted(len(groups), "counter")
    after = f" issued each {first.every}, for {many}."
    title = Headline(f"Numbers{after}", "The ", after, "numbers in all")
    if rates.total is not None:
        after = f"from {many}, between the first and last serials seen"
        title = _counted(rates.total, rates.prob, after, title.quantity)
    return _answer(rates, title, sections, facts, list(groups.values()))


@explain.register
def _explain_dating(dating: Dating, prob: float) -> Answer:
    return Answer(dated(dating, prob), facts={"when": dates([dating], prob)}, methods=[_METHOD])


def _answer(
    result: Rate | Rates,
    title: Headline,
    sections: list[Section],
    facts: dict[str, Any],
    rates: list[Rate],
) -> Answer:
    """Add what the answers for one counter and for several have in common."""
    setting, datings = result.setting, result.date_of(result.setting.when)
    facts = {"every": setting.every, "prob": setting.prob, **facts, "left_out": setting.left_out}
    asked = {repr(each.choices): each for rate in rates[::-1] for each in questions(rate)}
    seen = counted(sum(rate.sightings.serials.size for rate in rates), "dated serial")
    priors = "; ".join(f"{each.meaning}: {each.value}" for each in parameters_of(PRIORS))
    return Answer(
        title,
        sections,
        facts | {"when": dates(datings, setting.prob)},
        result,
        [Picture(CAPTION, partial(draw, result))],
        shown=_shown(result, setting.every),
        lead=[dated(each, setting.prob) for each in datings],
        questions=[*setting.questions, *asked.values()],
        methods=[
            f"The count in each {setting.every} was estimated from {seen}.",
            _METHOD,
            f"The priors were these ({priors}).",
            f"Intervals are equal-tailed, from {len(rates[0].paths()):,} seeded draws.",
        ],
        count=result.total,
        count_of_row=result.count_of_row,
    )


def _latest(rate: Rate) -> Headline:
    """Name the latest period with its count, and its growth on the year before if that is seen."""
    row, count = rate.latest, rate.count_of_row(rate.latest)
    name = period_name(rate["period"][row], rate.every)
    where = {"day": f"on {name}", "week": f"in the week of {name}"}.get(rate.every, f"in {name}")
    title = _counted(count, rate.prob, where, f"numbers {where}")
    growth = [rate[f"year_on_year{end}"][row] for end in ("", "_low", "_high")]
    if growth[0] is np.ma.masked:
        return title
    more = f" That is {_growth(*growth)} on a year earlier."
    return replace(title, usual=title.usual + more, after=title.after + more)


def _counted(count: Distribution[Any], prob: float, where: str, quantity: str) -> Headline:
    title = headline(count.interval(prob), "numbers", after=where, quantity=quantity)
    if title.low != title.high:
        return title
    exact, after = count.median(), f" {where}."
    usual = counted(exact, "number") + after
    return replace(title, usual=usual, before=f"{number(exact)} ", after=after)


def _growth(median: float, low: float, high: float, digits: int = 0) -> str:
    usual, least, most = (f"{share:+z,.{digits}%}" for share in (median, low, high))
    return usual + f" ({least} to {most})" * (least != most)


def _shown(table: Rate | Rates, every: Period) -> Columns:
    columns: dict[str, Any] = {
        **table.columns,
        "period": [period_name(start, every) for start in table["period"]],
    }
    for name in ("growth", "year_on_year"):
        figures = zip(
            *(np.ma.array(columns.pop(name + end)).tolist() for end in ("", "_low", "_high")),
            strict=True,
        )
        if name == "growth" or every != "year":
            texts = ["" if each[0] is None else _growth(*each) for each in figures]
            columns[name.replace("_", " ")] = texts
    return Columns(columns)


def _facts(rate: Rate) -> dict[str, Any]:
    serials = rate.sightings.serials
    readings = [
        {
            "probability": each.probability,
            "step": each.step,
            "late": each.late,
            "mistyped": each.serials[each.mistyped],
            "jumps": len(each.jumps),
            "restarts": each.numbering.restarts,
        }
        for each in rate.readings
    ]
    return {
        "issued": rate.issued,
        **{name: _figures(getattr(rate, name), rate.prob) for name in ("total", "lately", "trend")},
        "latest": rate["period"][rate.latest],
        "trend_every": rate.trend_every,
        "season": rate.season,
        "seen": serials.size,
        **{name: readings[0][name] for name in ("step", "late", "mistyped", "restarts")},
        "jumps": [
            {"from": before, "to": after, "probability": chance}
            for (before, after, _), chance in jumps(rate).items()
        ],
        "readings": readings,
    }


def _figures(quantity: Distribution[Any] | None, prob: float) -> dict[str, float] | None:
    if quantity is None:
        return None
    low, high = quantity.interval(prob)
    return {"median": quantity.median(), "low": low, "high": high}


def _issued(rate: Rate) -> str:
    sightings, interval = rate.sightings, rate.total.interval(rate.prob)
    first, last = map(sightings.rows.date, sightings.kept[[0, -1]])
    between = "the serials dated " * sightings.late
    between += "the ends of " * rate.setting.stated.last_serials
    when = f"issued between {between}{first} and {last}"
    if first == last:
        when = f"issued from the first row to the last, on {first}"
    if interval.low == interval.high:
        return f"{counted(rate.issued, 'number was', 'numbers were')} {when}."
    return f"About {rounding(interval)(rate.issued)} were {when}: {likely_range(interval)}."


def _straight_line(rate: Rate) -> str:
    anchors = rate.sightings.anchors.bridged()
    slope = np.ptp(anchors.position) / np.ptp(anchors.time) * mean_days(rate.every)
    return f"The line from the first serial to the last rises by {number(slope)} a {rate.every}."


def _about_the_table(rate: Rate, bases: set[str]) -> list[str]:
    every = rate.every
    notes = {
        FINER: f"The dates are too coarse to tell one {every} from the next, so how their counts "
        "differ is assumed, and not seen.",
        PARTLY: f"A {PARTLY} {every} reaches beyond the data, and is still counted whole.",
        "forecast": "A forecast lets any growth or decline fade, and repeats any season seen.",
    }
    return [
        f"Each range is {percent(rate.prob)} likely to hold its figure.",
        *(note for basis, note in notes.items() if basis in bases),
    ]


def _trend(rate: Rate) -> Iterator[str]:
    season, span = rate.season, rate.span[1] - rate.span[0]
    if figures := _figures(rate.trend, rate.prob):
        median, low, high = figures.values()
        digits = 1 if high - low >= 0.005 else 2
        low, high = round(low, digits + 2), round(high, digits + 2)
        verdict = "Growing" if low > 0 else "Shrinking" if high < 0 else "No clear change"
        yield f"{verdict}: on average {_growth(median, low, high, digits)} a {rate.trend_every}."
        if span < _TELLS_THE_SEASON:
            yield "The data are too short to tell that from a season, which the range allows for."
    if span >= mean_days("quarter") * 3 and season.max() > _NOTABLE_SEASON * season.min():
        busiest = calendar.month_name[int(season.argmax()) + 1]
        yield f"The trend leaves out a season: {busiest} runs at {season.max():.1f} times the mean."


def _seen(rate: Rate) -> str:
    seen = counted(rate.sightings.serials.size, "serial")
    if rate.repeats > 0:
        return f"{seen}, each at its earliest date ({counted(rate.repeats, 'repeat')})."
    return f"{seen}."


def _left_out(rows: int) -> list[str]:
    return [f"Left out, for want of a serial or a date: {counted(rows, 'row')}."] if rows else []
