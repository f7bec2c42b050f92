"""The request for serial numbers."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any

import headcount
from headcount._core.errors import InputError, real_number, whole_from_text
from headcount._core.results import Result
from headcount._core.spelling import option
from headcount._core.wording import listed
from headcount._output.answer import Answer
from headcount._request import options
from headcount._request.data import Data
from headcount._request.declaration import Example, Option, request
from headcount._serials.api.serials import Serials
from headcount._serials.model.sample import First
from headcount._serials.reader.columns import SERIALS
from headcount._serials.reader.formats import SerialFormat
from headcount._serials.reader.samples import SeveralSeriesError, typed_serials

_CAMERAS = (
    "model,serial\nStandard,412\nStandard,1873\nStandard,2650\nStandard,3301\nStandard,977\n"
    "De Luxe,88\nDe Luxe,305\nDe Luxe,517\nDe Luxe,642"
)


@request(
    have="Serial numbers of a finished series",
    want="How many were issued, in all or for each model",
    typed="Serials, such as 30 60 90.",
    files="A table with a column of serials.",
    roles=[[SERIALS]],
    examples=[
        Example("Three tanks", "30 60 90", {"unit": ["tanks"]}),
        Example("A register of two camera models", _CAMERAS, {"by": ["model"]}),
    ],
)
def serials(
    data: Data,
    *,
    column: options.SerialColumn = None,
    by: options.By = (),
    first: Annotated[
        Sequence[str],
        Option(
            "First number of the series: a number, unknown, or LABEL=N.",
            "First number",
            "N",
            usual=True,
        ),
    ] = (),
    step: options.Step = None,
    gaps: Annotated[
        bool | None,
        Option("Numbers come in blocks, with unused ones between.", "Comes in blocks", usual=True),
    ] = None,
    detect: Annotated[
        bool,
        Option(
            "Allow for a late start, a step, strays, blocks and clumps.",
            "Check the numbering",
            usual=True,
        ),
    ] = True,
    models: options.Models = (),
    replace: Annotated[bool, Option("Count a repeated serial as a fresh sighting.")] = False,
    seen: Annotated[int | None, Option("In place of serials: how many were seen.")] = None,
    highest: Annotated[int | None, Option("In place of serials: the highest of them.")] = None,
    pattern: options.Pattern = None,
    base: options.Base = 10,
    skip_unreadable: options.SkipUnreadable = False,
    shared_counter: Annotated[bool | None, Option("The groups share one counter.")] = None,
    pool: Annotated[bool, Option("Learn the prior from the groups.")] = False,
    trend: Annotated[
        str | None, Option("Column along which sizes drift smoothly; implies pooling.", column=True)
    ] = None,
    day_first: options.DayFirst = None,
    prior: options.Prior = "power:1",
    upper: options.Upper = None,
    interval: options.Interval = "equal-tailed",
    costs: Annotated[
        str | None, Option("What each unit too high, and each too low, costs.", "", "HIGH:LOW")
    ] = None,
    prob: float,
) -> Result | Answer:
    """Estimate how many numbers were issued, from serial numbers that were seen.

    Examples:
      headcount serials 30 60 90
      headcount serials --seen 23 --highest 12955
      headcount serials cameras.xlsx --column serial --report cameras.html
      headcount serials orders.csv --column order --by month --trend month
    """
    belief = options.read_prior(data, prior, upper)
    if not data.files and (column or by or trend):
        raise InputError(f"{option('column')}, {option('by')} and {option('trend')} need a file.")
    stated: dict[str, Any] = {"first": _firsts(first), "step": step, "gaps": gaps, "detect": detect}
    stated["replace"] = replace
    form: dict[str, Any] = {"pattern": pattern, "base": base, "skip_unreadable": skip_unreadable}
    given: Any = (
        data.source if data.files else typed_serials(data.words, SerialFormat(pattern, base))
    )
    evidence, grouped = None, by or pool or trend or isinstance(stated["first"], dict)
    if seen is not None or highest is not None:
        if given or seen is None or highest is None or first or step or gaps or models:
            raise InputError(
                f"A summary is {option('seen')} and {option('highest')}, of numbers that run 1, 2, "
                "3. Give both, with no serials and no other numbering."
            )
        evidence = data.call(Serials.from_summary, seen, highest, replace=replace)
    elif not grouped:
        make: Any = Serials.from_file if data.files else Serials
        named = {"column": column} if data.files else {}
        with suppress(SeveralSeriesError):
            weights = options.read_models(models)
            evidence = data.call(make, given, **named, **stated, models=weights, **form)
    if evidence:
        return options.estimate_or_bound(data, evidence, belief, prob, interval, _costs(costs))
    if costs or models or interval != "equal-tailed":
        alone = listed([option("interval"), option("costs"), option("models")])
        raise InputError(f"{alone} are for one series alone.")
    return data.call(
        headcount.estimate_groups,
        data.source if data.files else {"serial": given},
        serial=column,
        by=by or None,
        prior=belief,
        pool=pool,
        shared_counter=shared_counter,
        trend=trend,
        day_first=day_first,
        prob=prob,
        **stated,
        **form,
    )


def _firsts(texts: Sequence[str]) -> First | dict[str, First]:
    """Read one first number for all series, or one for each of some labels."""
    firsts: dict[str, First] = {}
    for text in texts:
        label, _, value = text.rpartition("=")
        unknown = value.lower() == "unknown"
        firsts[label] = "unknown" if unknown else whole_from_text(value, "The first number")
    if "" in firsts and len(texts) > 1:
        raise InputError(
            f"There are several first numbers. Name each series: {option('first', 'KA=1001')}."
        )
    return firsts.get("", firsts or None)


def _costs(text: str | None) -> tuple[float, float] | None:
    """Read the costs of a unit too high and of a unit too low."""
    if text is None:
        return None
    if text.count(":") != 1:
        raise InputError(f"The costs are {text!r}. Give two as HIGH:LOW, such as 1:19.")
    high, low = (real_number(cost, "A cost") for cost in text.split(":"))
    return high, low
