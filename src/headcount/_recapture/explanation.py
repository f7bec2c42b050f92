"""The models behind a count from recaptures or removals, their fit, and tables of sites."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount._core.errors import InputError
from headcount._core.results import Columns, Table
from headcount._core.wording import listed, number, percent
from headcount._inference.groups import as_columns
from headcount._inference.posterior import Posterior, Reading
from headcount._output.answer import Answer, Picture, Section, draw, explain, explain_evidence
from headcount._output.figures import GREY, Axes, Style, label_numbers
from headcount._output.headline import Headline, headline
from headcount._output.rows import draw_rows
from headcount._recapture.api.catches import NOTABLE_DISPERSION, Catches
from headcount._recapture.api.groups import RecaptureGroups
from headcount._recapture.api.recaptures import Recaptures

_OF_READINGS = "model", "probability", "median", "low", "high"
_CLOSURE_SIGNS: dict[str | None, str] = {
    "departures": "those caught longer ago turn up less often. The count is then of all who were "
    "ever there.",
    "arrivals": "some seem to have arrived late. Animals that learn to like the traps give the "
    "same sign.",
}


@explain_evidence.register(Catches)
def _explain_models(factor: Catches, posterior: Posterior, prob: float) -> Answer:
    readings = posterior.readings_of(factor) if posterior.factors[1:] else posterior.readings
    rows = [
        (each.model.name, each.probability, each.posterior.median(), *each.posterior.interval(prob))
        for each in readings
    ]
    fit = _explain_fit(factor, readings[0]) if factor.testable else Answer("")
    sign = _CLOSURE_SIGNS.get(factor.closure) if isinstance(factor, Recaptures) else None
    doubt = "If the occasions follow each other in time, the population may not be closed:"
    sections = [Section("Warning", [doubt, sign] if sign else []), *fit.sections]
    facts = {"readings": Columns(as_columns(_OF_READINGS, rows)), **fit.facts}
    with suppress(InputError):  # The prior may rule the textbook's model out.
        interval = (alone := posterior.with_factor(factor, factor.textbook)).interval(prob)
        facts["textbook"] = {"median": alone.median(), "low": interval.low, "high": interval.high}
        sentence = headline(interval, lead="If all were equally easy to catch, about")
        if factor.doubt or not factor.equal_catchability:
            # From three occasions on, the classical estimates say as much.
            sections.append(Section("Textbook", [str(sentence)], detail=factor.testable))
    return Answer("", sections, facts, pictures=fit.pictures)


def _explain_fit(factor: Catches, reading: Reading) -> Answer:
    """Set the counts seen against those that the most probable model expects."""
    model, check = factor.averaged[reading.model.name], factor.fit_check
    seen, fitted, _, _ = model.expected(float(reading.posterior.median() - factor.seen))
    what, axis = "Catches", "pass"
    if isinstance(factor, Recaptures):
        histories = factor.captures.histories
        what, axis = ("Individuals", "times caught") if histories else ("Recaptures", "occasion")
    places = {axis.replace(" ", "_"): np.arange(seen.size) + 1}
    table = Columns({**places, "seen": seen.astype(int), "fitted": fitted})
    observed, expected = (listed([f"{n:,.0f}" for n in each.tolist()]) for each in (seen, fitted))
    counts = f"{what} by {axis} were {observed}, where the likeliest model expects {expected}."
    wider = (
        f"The counts fit poorly, so the range is about {check.dispersion**0.5:.1f} times as wide."
    )
    poor = check.dispersion > NOTABLE_DISPERSION
    caption = f"The counts seen, and those fitted by the most probable model: {model.name}."
    return Answer(
        "",
        [Section("Fit", [*[wider] * (poor and check.fits), counts], detail=not poor)],
        {"fit": table},
        pictures=[Picture(caption, partial(_draw_fit, table, what, axis), kind="fit")],
    )


def _draw_fit(table: Table, what: str, axis: str, ax: Axes, style: Style) -> None:
    places, seen, fitted = table.columns.values()
    ax.bar(places, seen, color=style.color, alpha=0.6, label="Seen")
    ax.plot(places, fitted, "o", color=GREY, label="Fitted")
    ax.set(xlabel=axis.capitalize(), ylabel=what)
    ax.locator_params(axis="x", integer=True)
    label_numbers(ax.yaxis)
    ax.legend()


class _ModelsOf(Table):
    """The groups' models, which are slow to weigh, and so wait until they are shown."""

    def __init__(self, groups: RecaptureGroups) -> None:
        self._groups = groups

    @property
    def columns(self) -> Mapping[str, NDArray[Any]]:
        return self._groups.models.columns if self._groups.models else {"model": np.array([])}


def _range_of(groups: RecaptureGroups) -> Headline:
    """Name the smallest estimate and the largest."""
    medians, cells = groups["median"], groups.labels.values()
    if not np.ma.count(medians):
        return Headline("No group's count can be estimated: the notes say why.", quantity="count")
    least, most = (
        f"{number(medians[at])} ({', '.join(str(each[at]) for each in cells)})"
        for at in (medians.argmin(), medians.argmax())
    )
    start = f"The estimates run from {least} to {most}"
    end = f", with {percent(groups.prob)} ranges below."
    return Headline(start + end, f"{start} ", end, "count")


@explain.register(RecaptureGroups)
def _explain_groups(groups: RecaptureGroups, prob: float) -> Answer:
    account = groups.account
    picture = Picture("The estimate for each group.", partial(draw, groups))
    return Answer(
        _range_of(groups),
        [Section("Seen", account.seen), Section("Assumed", account.assumed)],
        {"groups": len(groups), "prob": groups.prob},
        table=groups,
        pictures=[picture] if np.ma.count(groups["median"]) else [],
        questions=account.questions,
        models=_ModelsOf(groups),
        methods=[*account.seen, *account.methods],
        count_of_row=groups.estimate_of,
    )


@draw.register(RecaptureGroups)
def _draw_groups(groups: RecaptureGroups, ax: Axes, style: Style) -> None:
    draw_rows(groups, groups.labels, groups.prob, ax, style, "Count")
