"""``headcount serials``."""

from typing import Annotated, Any

import typer

import headcount
from headcount._cli import options
from headcount._core.errors import InputError
from headcount._core.results import Result
from headcount._output.answer import Answer
from headcount._output.explanation.posterior import explain_posterior
from headcount._serials.api.serials import Serials
from headcount._serials.model.sample import First
from headcount._serials.reader.formats import SerialFormat
from headcount._serials.reader.samples import read_series, typed_serials


def serials(
    words: Annotated[
        list[str],
        typer.Argument(metavar="SERIALS|FILE", help="Serials, a file, or - for standard input."),
    ],
    *,
    column: options.ColumnOption = None,
    pattern: options.PatternOption = None,
    base: options.BaseOption = 10,
    skip_unreadable: options.SkipOption = False,
    first: Annotated[
        list[str] | None,
        typer.Option(
            metavar="N|unknown|LABEL=N",
            help="First number of the series. With a prefix or label, it may be repeated.",
        ),
    ] = None,
    step: options.StepOption = None,
    gaps: Annotated[
        bool | None, typer.Option(help="Whether numbers come in blocks, with unused ones between.")
    ] = None,
    detect: Annotated[
        bool, typer.Option(help="Allow for a late start, a step, strays, blocks and clumps.")
    ] = True,
    replace: Annotated[
        bool, typer.Option("--replace", help="Count a repeated serial as a fresh sighting.")
    ] = False,
    prior: options.PriorOption = "power:1",
    upper: options.UpperOption = None,
    interval: options.IntervalOption = options.IntervalChoice.EQUAL_TAILED,
    by: options.ByOption = None,
    shared_counter: Annotated[
        bool | None, typer.Option(help="Whether the prefixes of the serials share one counter.")
    ] = None,
    pool: Annotated[bool, typer.Option("--pool", help="Learn the prior from the groups.")] = False,
    trend: Annotated[
        str | None, typer.Option(help="Column along which sizes drift smoothly; implies --pool.")
    ] = None,
    day_first: options.DayFirstOption = None,
    costs: options.CostsOption = None,
    prob: float,
) -> Result | Answer:
    """Estimate how many numbers were issued, from serial numbers that were seen.

    \b
    Examples:
      headcount serials 30 60 90
      headcount serials cameras.xlsx --column serial --report cameras.html
      headcount serials orders.csv --column order --by month --trend month
    """  # noqa: D301
    belief = options.read_prior(prior, upper)
    data = options.read_data(words)
    if isinstance(data, list) and (column or by or trend):
        raise InputError("--column, --by and --trend name columns of a file. Give a file, or -.")
    reading: dict[str, Any] = {
        "first": _firsts(first or []),
        "step": step,
        "gaps": gaps,
        "detect": detect,
        "replace": replace,
    }
    form: dict[str, Any] = {"pattern": pattern, "base": base, "skip_unreadable": skip_unreadable}
    if isinstance(data, list) or not (by or pool or trend):
        sample, *other_series = read_series(data, column=column, **form).values()
        if not (other_series or pool or isinstance(reading["first"], dict)):
            posterior = headcount.estimate(Serials(sample, **reading), prior=belief)
            return explain_posterior(posterior, prob, interval.value, options.read_costs(costs))
    if costs or interval != options.IntervalChoice.EQUAL_TAILED:
        raise InputError("--interval and --costs are for one series, not a table. Leave them out.")
    return headcount.estimate_groups(
        {"serial": typed_serials(data, SerialFormat(pattern, base))}
        if isinstance(data, list)
        else data,
        serial=column,
        by=by,
        prior=belief,
        pool=pool,
        shared_counter=shared_counter,
        trend=trend,
        day_first=day_first,
        prob=prob,
        **reading,
        **form,
    )


def _firsts(texts: list[str]) -> First | dict[str, First]:
    """Read one first number for all series, or one for each of some labels."""
    firsts: dict[str, First] = {}
    for text in texts:
        label, _, value = text.rpartition("=")
        firsts[label] = "unknown" if value.lower() == "unknown" else options.whole(value)
    if "" in firsts and len(texts) > 1:
        raise InputError(
            "--first is given more than once. Name each series, as in --first KA=1001."
        )
    return firsts.get("", firsts or None)
