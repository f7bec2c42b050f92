"""What was noticed about a counter, what is still in doubt, and when a serial was issued."""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any

import numpy as np

from headcount._core.questions import Choice, Question
from headcount._core.wording import counted, listed, number, percent
from headcount._rate.api.production import Rate
from headcount._rate.model.calendar import Period, mean_days, period_name, unit_of
from headcount._rate.model.dating import Dating
from headcount._rate.model.sightings import Sightings

MOST_NAMED = 5
# A reading is worth a sentence if it can move the end of a 90% interval.
_DOUBT = 0.05
_UNITS: dict[str, Period] = {"D": "day", "M": "month", "Y": "year"}
# What each option states about a reading.
_HOLDS: dict[str, Callable[[Sightings], object]] = {
    "jumps": lambda each: each.jumps,
    "restarts": lambda each: each.numbering.restarts,
    "step": lambda each: each.step > 1,
    "late": lambda each: each.late,
}


def jumps(rate: Rate) -> dict[tuple[int, int, str], float]:
    """Return the probability of each jump, by the serials on its two sides and its words."""
    chances: dict[tuple[int, int, str], float] = {}
    for each in rate.readings:
        for a, b in each.jumps:
            key = each.serials[a], each.serials[b], f"{each.rows.named(a)} to {each.rows.named(b)}"
            chances[key] = chances.get(key, 0) + each.probability
    return chances


def noticed(rate: Rate) -> Iterator[str]:
    """Say what the readings make of the rows, and how sure each part of that is."""
    best = rate.sightings
    if seen := _likeliest(rate, "step"):
        yield _sentence(f"The numbers go up in steps of {number(seen.step)}", _chance(rate, "step"))
    if seen := _likeliest(rate, "restarts"):
        firsts = np.searchsorted(seen.places[seen.kept[:-1]], seen.numbering.starts[1:])
        rows = listed(list(map(seen.rows.named, np.unique(seen.kept[firsts]))), MOST_NAMED)
        when = f"each {_UNITS[unit]}" if (unit := seen.numbering.calendar) else f"before {rows}"
        yield _sentence(f"The counter started afresh {when}", _chance(rate, "restarts"))
    if ahead := [f"about {low} to {high}" for low, high in best.numbering.ahead]:
        yield f"Taken ahead of the counter, and counted when taken: {listed(ahead, MOST_NAMED)}."
    for (_, _, where), chance in list(jumps(rate).items())[:MOST_NAMED]:
        if chance > _DOUBT:
            yield _sentence(f"The counter jumped from {where}", chance)
    if _likeliest(rate, "jumps"):
        yield "A block that it skipped is not counted."
    if best.late:
        late = f"The dates are late, with {counted(best.overtaken, 'serial')} out of order"
        yield _sentence(late, _chance(rate, "late"))
        yield "Each is taken as an upper bound. A delay that all of them share cannot be seen."
    if size := best.mistyped.size:
        named = [*map(best.rows.named, best.mistyped[:MOST_NAMED]), *[""] * (size - MOST_NAMED)]
        yield f"Set aside as probably mistyped: {listed(named, MOST_NAMED)}."


def questions(rate: Rate) -> Iterator[Question]:
    """Ask about each doubt that the intervals carry."""
    stated, step = rate.setting.stated, (_likeliest(rate, "step") or rate.sightings).step
    for name, text, yes, no in (
        ("jumps", "Did the counter skip a block? If not, that was a real rush.", True, False),
        ("restarts", "Did the counter start afresh?", True, False),
        ("step", f"Do the numbers go up in steps of {number(step)}?", step, 1),
        ("late", "Can a date be later than the issue?", True, False),
    ):
        # Only the user can know that a huge rush was real, so that is asked however unlikely.
        chance, sure = _chance(rate, name), 2 if name == "jumps" else 1 - _DOUBT
        if getattr(stated, name) is None and _DOUBT < chance < sure:
            choices = [Choice("Yes", {name: yes}), Choice("No", {name: no})]
            yield Question(text, choices if chance > 0.5 else choices[::-1])
    if rate.sightings.like_a_table and not (stated.last_serials or stated.late):
        unit = unit_of(rate.setting.table.precision)
        ends = [Choice(f"The {end}", {f"{end}_serials": True}) for end in ("last", "first")]
        yield Question(f"Is each row the last serial of its {unit}, or the first?", ends)


def dated(dating: Dating, prob: float) -> str:
    """Say when a serial was issued."""
    if dating.skipped >= 1 - _DOUBT:
        return f"{dating.serial} is in a block that the counter skipped {_date(dating, prob)}."
    every = [_date(each, prob) for each in dating.alternatives or [dating]]
    more = f", or at {len(every) - MOST_NAMED} later dates" * (len(every) > MOST_NAMED)
    verb = "would have been" if dating.extrapolated else "was"
    return f"{dating.serial} {verb} issued {', or '.join(every[:MOST_NAMED])}{more}."


def dates(datings: list[Dating], prob: float) -> list[dict[str, Any]]:
    """Return each date of each serial, for programs."""
    return [
        {"serial": each.serial, "median": each.median().isoformat()}
        | {end: moment.isoformat() for end, moment in each.interval(prob)._asdict().items()}
        | {name: getattr(each, name) for name in ("extrapolated", "skipped", "group")}
        for dating in datings
        for each in dating.alternatives or [dating]
    ]


def _date(dating: Dating, prob: float) -> str:
    """Write a date no more finely than the data's, nor in a unit that its interval holds thrice."""
    low, high = dating.interval(prob)
    units = [unit for unit in _UNITS.values() if 3 * mean_days(unit) <= (high - low).days]
    unit = max(
        units if dating.unit == "second" else [*units, dating.unit], key=mean_days, default=None
    )

    def write(moment: datetime) -> str:
        return period_name(np.datetime64(moment), unit) if unit else f"{moment:%Y-%m-%d %H:%M}"

    median, first, last = map(write, (dating.median(), low, high))
    remarks = [f"counter {dating.group}"] * bool(dating.group)
    remarks += [f"{percent(prob)} likely from {first} to {last}"] * (first != last)
    remarks += ["extrapolated beyond the data"] * dating.extrapolated
    if _DOUBT < dating.skipped < 1 - _DOUBT:
        remarks.append(f"{dating.skipped:.0%} likely to have been skipped")
    where = f"{'on' if unit in ('day', None) else 'in'} {median}"
    return where + f" ({'; '.join(remarks)})" * bool(remarks)


def _chance(rate: Rate, name: str) -> float:
    return sum(each.probability for each in rate.readings if _HOLDS[name](each))


def _likeliest(rate: Rate, name: str) -> Sightings | None:
    return next(filter(_HOLDS[name], rate.readings)) if _chance(rate, name) > _DOUBT else None


def _sentence(text: str, chance: float) -> str:
    doubted = f"It is {chance:.0%} likely that t{text[1:]}."
    return doubted if chance < 1 - _DOUBT else f"{text}."
