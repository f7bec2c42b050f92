"""Production over time, in words."""

from functools import partial
from typing import Any

from headcount._core.wording import counted, listed, number, percent
from headcount._distributions.discrete import Discrete
from headcount._output.answer import Answer, Picture, Section, draw, explain
from headcount._rate.model.calendar import written
from headcount._rate.model.production import PARTLY, Rate, Rates
from headcount._rate.model.sightings import Sightings
from headcount._rate.pictures import label_text

_CAPTION = "The counter with the serials that were seen, above the numbers issued in each period."
_ASSUMED = "Every number was issued, in order. Skipped numbers and cancelled orders count too."
_MOST_NAMED = 5


@explain.register
def _explain_rate(rate: Rate, prob: float) -> Answer:
    sections = [
        Section("Table", _about_the_table(rate, set(rate["basis"]))),
        Section("Trend", _trend(rate)),
        Section("Seen", [_seen(rate), _issued(rate), *_left_out(rate.left_out)]),
        Section("Noticed", _noticed(rate.sightings)),
        Section("Assumed", [_ASSUMED]),
    ]
    facts = {"every": rate.every, "prob": rate.prob, **_facts(rate), "left_out": rate.left_out}
    return Answer(_lately(rate), sections, facts, rate, [Picture(_CAPTION, partial(draw, rate))])


@explain.register
def _explain_rates(rates: Rates, prob: float) -> Answer:
    first = next(iter(rates.groups.values()))
    noticed = [
        f"{label_text(label)}: {' '.join(sentences)}"
        for label, rate in rates.groups.items()
        if (sentences := _noticed(rate.sightings))
    ]
    paces = [
        " ".join([f"{label_text(label)}: {_lately(rate)}", *_trend(rate)])
        for label, rate in rates.groups.items()
    ]
    refused = [f"{label_text(label)}: {reason}" for label, reason in rates.refused.items()]
    seen = counted(sum(rate.sightings.serials.size for rate in rates.groups.values()), "serial")
    sections = [
        Section("Table", _about_the_table(first, set(rates["basis"]))),
        Section("Trend", paces),
        Section("Seen", [f"{seen} in column {first.column!r}.", *_left_out(rates.left_out)]),
        Section("Noticed", noticed),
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
    headline = f"Numbers issued each {first.every}, for {counted(len(rates.groups), 'group')}."
    return Answer(headline, sections, facts, rates, [Picture(_CAPTION, partial(draw, rates))])


def _facts(rate: Rate) -> dict[str, Any]:
    sightings = rate.sightings
    return {
        "issued": rate.issued,
        "lately": _figures(rate.lately, rate.prob),
        "trend": None if rate.trend is None else _figures(rate.trend, rate.prob),
        "trend_every": rate.trend_every,
        "seen": sightings.serials.size,
        "step": sightings.step,
        "late": sightings.late,
        "mistyped": sightings.serials[sightings.slips],
    }


def _figures(quantity: Discrete, prob: float) -> dict[str, float]:
    low, high = quantity.interval(prob)
    return {"median": quantity.median(), "low": low, "high": high}


def _with_interval(figures: list[str], unit: str, prob: float) -> str:
    median, low, high = figures
    interval = f" ({percent(prob)} interval {low} to {high})" if low != high else ""
    return f"{median} {unit}{interval}"


def _lately(rate: Rate) -> str:
    counts = _figures(rate.lately, rate.prob).values()
    figures = [f"{count:.2g}" if count < 10 else number(round(count)) for count in counts]
    return f"Lately about {_with_interval(figures, f'numbers a {rate.every}', rate.prob)}."


def _issued(rate: Rate) -> str:
    first, last = map(written, rate.sightings.dates[rate.sightings.kept[[0, -1]]])
    when = f"between {first} and {last}"
    if rate.sightings.late:
        when = f"between the serials dated {first} and {last}"
    return f"{counted(rate.issued, 'number was', 'numbers were')} issued {when}."


def _about_the_table(rate: Rate, bases: set[str]) -> list[str]:
    every = rate.every
    sentences = [f"Each {every}'s count is {percent(rate.prob)} likely to lie from low to high."]
    if PARTLY in bases:
        sentences.append(
            f"A {PARTLY} {every} reaches beyond the data, and its figures are still for the whole "
            f"{every}."
        )
    if "forecast" in bases:
        sentences.append("A forecast lets any growth or decline fade, and foresees no season.")
    return sentences


def _trend(rate: Rate) -> list[str]:
    if rate.trend is None:
        return []
    median, low, high = _figures(rate.trend, rate.prob).values()
    verdict = "Growing" if low > 0 else "Shrinking" if high < 0 else "No clear change"
    digits = 1 if abs(median) >= 0.01 else 2
    figures = [f"{share:+z,.{digits}%}" for share in (median, low, high)]
    growth = _with_interval(figures, f"a {rate.trend_every}", rate.prob)
    return [f"{verdict}: on average {growth}."]


def _seen(rate: Rate) -> str:
    sightings = rate.sightings
    seen = f"{counted(sightings.serials.size, 'serial')} in column {rate.column!r}"
    if sightings.repeats:
        return f"{seen}, each at its earliest date ({counted(sightings.repeats, 'repeat')})."
    return f"{seen}."


def _left_out(rows: int) -> list[str]:
    return [f"Left out, for want of a serial or a date: {counted(rows, 'row')}."] if rows else []


def _noticed(sightings: Sightings) -> list[str]:
    sentences = []
    if sightings.step > 1:
        sentences.append(f"The numbers go up in steps of {number(sightings.step)}.")
    if sightings.dates.dtype == "datetime64[M]":
        sentences.append("Some dates have no day, so only the months are used.")
    if sightings.late:
        sentences.append(
            f"The dates are late ({counted(sightings.overtaken, 'serial')} out of order), so each "
            "is taken as an upper bound on when its number was issued. A delay that all of them "
            "share cannot be seen, and would move the whole table."
        )
    if sightings.slips.size:
        slips = [
            f"{sightings.serials[i]} on {written(sightings.dates[i])}" for i in sightings.slips
        ]
        sentences.append(
            f"Set aside as probably mistyped, because the other rows disagree: "
            f"{listed(slips, _MOST_NAMED)}."
        )
    return sentences
