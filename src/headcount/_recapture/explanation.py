"""The models behind a count from recaptures or removals, their fit, and tables of sites."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, cast

import numpy as np

from headcount._core.errors import InputError
from headcount._core.results import Columns, Table
from headcount._core.wording import counted, listed, number, percent
from headcount._inference.posterior import Posterior, Reading
from headcount._output.answer import Answer, Picture, Section, draw, explain, explain_evidence
from headcount._output.checks import Check, check_readings, plausible
from headcount._output.figures import GREY, Style, label_numbers
from headcount._output.headline import Headline, headline
from headcount._output.rows import draw_rows
from headcount._recapture.api.groups import RecaptureGroups
from headcount._recapture.api.recaptures import Recaptures
from headcount._recapture.api.removals import Removals
from headcount._recapture.model.base import CaptureModel

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CLOSURE_SIGNS: dict[str | None, str] = {
    "departures": "those caught longer ago turn up less often. The count is then of all who were "
    "ever there.",
    "arrivals": "some seem to have arrived late. Animals that learn to like the traps give the "
    "same sign.",
}


@explain_evidence.register(Recaptures)
@explain_evidence.register(Removals)
def _explain_models(factor: Recaptures | Removals, posterior: Posterior, prob: float) -> Answer:
    readings = posterior.readings_of(factor)
    models = _models_table(readings, prob)
    textbook = _explain_textbook(factor, posterior, prob)
    # Two samples fit every model alike, so their weights and fitted counts say nothing.
    testable = isinstance(factor, Removals) or factor.occasions > 2
    averaged = testable and len(readings) > 1
    weights = listed([f"{each.model.name} {each.probability:.0%}" for each in plausible(readings)])
    fit = _explain_fit(factor, readings[0]) if testable else Answer("")
    closure = factor.closure if isinstance(factor, Recaptures) else None
    doubt = "If the occasions follow each other in time, the population may not be closed:"
    return Answer(
        "",
        [
            Section("Warning", [doubt, sign] if (sign := _CLOSURE_SIGNS.get(closure)) else []),
            Section("Models", [f"{weights.capitalize()}."], models, detail=not averaged),
            *fit.sections,
            *(textbook.sections if len(readings) > 1 else ()),
        ],
        {"readings": models, **textbook.facts, **fit.facts},
        pictures=fit.pictures,
        checks=[
            check_readings("the model", readings) if averaged else Check("catchability", (), False),
            Check("closure", tested=closure is not None),
        ],
    )


def _models_table(readings: list[Reading], prob: float) -> Table:
    intervals = [each.posterior.interval(prob) for each in readings]
    return Columns(
        {
            "model": [each.model.name for each in readings],
            "probability": [each.probability for each in readings],
            "median": [each.posterior.median() for each in readings],
            "low": [each.low for each in intervals],
            "high": [each.high for each in intervals],
        }
    )


def _explain_textbook(factor: Recaptures | Removals, posterior: Posterior, prob: float) -> Answer:
    """Give the answer under equal catchability."""
    try:
        interval = (alone := posterior.with_factor(factor, factor._textbook)).interval(prob)
    except InputError:
        return Answer("", facts={"textbook": None})
    sentence = headline(interval, lead="If all were equally easy to catch, about")
    # From three occasions on, the weights and the classical estimates say as much.
    detail = isinstance(factor, Recaptures) and factor.occasions > 2
    return Answer(
        "",
        [Section("Textbook", [str(sentence)], detail=detail)],
        {"textbook": {"median": alone.median(), "low": interval.low, "high": interval.high}},
    )


def _explain_fit(factor: Recaptures | Removals, reading: Reading) -> Answer:
    """Set the counts seen against those that the most probable model expects."""
    model = cast("CaptureModel", reading.model)
    fitted = model.fitted(float(reading.posterior.median() - factor.seen))
    if isinstance(factor, Removals):
        what, axis, seen = "Catches", "pass", np.array(factor._passes.catches)
    elif (frequencies := factor._tally.frequencies) is None:
        what, axis, seen = "Recaptures", "occasion", np.array(factor._textbook.tally.recaptures)
    else:
        what, axis = "Individuals", "times caught"
        # The last class takes in all who were caught more often.
        last = min(fitted.size, np.flatnonzero(frequencies)[-1] + 2)
        seen, fitted = (np.add.reduceat(each, range(last)) for each in (frequencies, fitted))
    places = {axis.replace(" ", "_"): np.arange(seen.size) + 1}
    table = Columns({**places, "seen": seen.astype(int), "fitted": fitted})
    observed, expected = (
        listed([number(round(count)) for count in each.tolist()]) for each in (seen, fitted)
    )
    return Answer(
        "",
        [Section("Fit", [f"{what} by {axis}: {observed}.", f"Fitted: {expected}."])],
        {"fit": table},
        pictures=[
            Picture(
                f"The counts seen, and those fitted by the most probable model: {model.name}.",
                partial(_draw_fit, table, what, axis),
                kind="fit",
            )
        ],
    )


def _draw_fit(table: Table, what: str, axis: str, ax: Axes, style: Style) -> None:
    places, seen, fitted = table.columns.values()
    ax.bar(places, seen, color=style.color, alpha=0.6, label="Seen")
    ax.plot(places, fitted, "o", color=GREY, label="Fitted")
    ax.set(xlabel=axis.capitalize(), ylabel=what)
    ax.locator_params(axis="x", integer=True)
    label_numbers(ax.yaxis)
    ax.legend()


@explain.register(RecaptureGroups)
def _explain_groups(groups: RecaptureGroups, prob: float) -> Answer:
    rest = f" in {counted(len(groups), 'group')}, with {percent(groups.prob)} intervals."
    picture = Picture("The estimate for each group.", partial(draw, groups))
    return Answer(
        Headline(f"The individuals{rest}", "The ", rest),
        [Section("Seen", groups.notes), Section("Assumed", groups.assumed)],
        {"groups": len(groups), "prob": groups.prob},
        table=groups,
        pictures=[picture] if np.ma.count(groups["median"]) else [],
    )


@draw.register(RecaptureGroups)
def _draw_groups(groups: RecaptureGroups, ax: Axes, style: Style) -> None:
    draw_rows(groups, groups.labels, groups.prob, ax, style, "Count")
