"""``headcount rate``."""

from typing import Annotated

import typer

from headcount._cli import options
from headcount._core.results import Result
from headcount._rate import api
from headcount._rate.model.calendar import Period


def rate(
    files: Annotated[
        list[str], typer.Argument(help="Files of serials with dates, or - for standard input.")
    ],
    *,
    column: options.ColumnOption = None,
    date: Annotated[str | None, typer.Option(help="Column of dates, if several could be.")] = None,
    every: Annotated[
        Period | None,
        typer.Option(help="Length of each period: a month, unless dates are coarser."),
    ] = None,
    by: options.ByOption = None,
    forecast: Annotated[int, typer.Option(metavar="N", help="Periods to add after the data.")] = 0,
    late: Annotated[
        bool | None,
        typer.Option("--late/--exact-dates", help="Whether dates may be later than the issue."),
    ] = None,
    last_serials: Annotated[
        bool,
        typer.Option("--last-serials", help="Each row is the last serial of its year or month."),
    ] = False,
    day_first: options.DayFirstOption = None,
    pattern: options.PatternOption = None,
    step: options.StepOption = None,
    base: options.BaseOption = 10,
    detect: Annotated[
        bool,
        typer.Option(help="Look for a step, a jump, a restart, a second counter or a bad end row."),
    ] = True,
    skip_unreadable: options.SkipOption = False,
    prob: float,
) -> Result:
    """Estimate how many numbers were issued in each period, from serial numbers with dates.

    \b
    Examples:
      headcount rate orders.csv
      headcount rate orders.csv --every quarter --forecast 2 --plot orders.png
      headcount rate cars.xlsx --column vin --date delivered --late --by model
      headcount rate makers_table.csv --last-serials
    """  # noqa: D301
    return api.rate(
        files,
        serial=column,
        date=date,
        every=every,
        prob=prob,
        by=by,
        forecast=forecast,
        late=late,
        last_serials=last_serials,
        day_first=day_first,
        pattern=pattern,
        step=step,
        base=base,
        detect=detect,
        skip_unreadable=skip_unreadable,
    )
