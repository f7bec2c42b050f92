"""The request for serial numbers with dates."""

from collections.abc import Sequence
from typing import Annotated

from headcount._core.results import Result
from headcount._rate import api
from headcount._rate.model.calendar import Period
from headcount._rate.reader import YEARS
from headcount._request import options
from headcount._request.data import Data
from headcount._request.declaration import Example, Option, request
from headcount._serials.reader.columns import SERIALS

_RECEIPTS = (
    "order,date\n10412,2025-01-06\n11185,2025-02-11\n11840,2025-03-09\n12901,2025-04-21\n"
    "13640,2025-05-18\n14777,2025-06-25\n15690,2025-07-23\n16802,2025-08-27"
)


@request(
    have="Order numbers with dates",
    want="How many a month, and the growth",
    files="A table of serials with dates.",
    roles=[[YEARS, SERIALS]],
    examples=[Example("Receipts from one shop", _RECEIPTS, {"unit": ["orders"]})],
)
def rate(
    data: Data,
    *,
    column: options.SerialColumn = None,
    date: Annotated[
        str | None, Option("Column of dates, if several could be.", "Dates", column=True)
    ] = None,
    last: Annotated[
        str | None,
        Option("Column of each date's last serial, beside its first.", "Last serials", column=True),
    ] = None,
    by: options.By = (),
    every: Annotated[
        Period | None,
        Option("Length of each period: a month, unless dates are coarser.", usual=True),
    ] = None,
    forecast: Annotated[int, Option("Periods to add after the data.", usual=True)] = 0,
    when: Annotated[
        Sequence[str], Option("A serial to date.", "Serials to date", "SERIAL", usual=True)
    ] = (),
    late: Annotated[
        bool | None, Option("Dates may be later than the issue.", negation="--exact-dates")
    ] = None,
    jumps: Annotated[bool | None, Option("The counter skipped a block of numbers.")] = None,
    restarts: Annotated[bool | None, Option("The counter started afresh.")] = None,
    counters: Annotated[int | None, Option("Counters that run side by side.")] = None,
    last_serials: Annotated[
        bool, Option("Each row is the last serial of its year or month.")
    ] = False,
    day_first: options.DayFirst = None,
    year_first: Annotated[bool | None, Option("Whether 25-01-15 is in 2025.")] = None,
    pattern: options.Pattern = None,
    step: options.Step = None,
    base: options.Base = 10,
    detect: Annotated[
        bool, Option("Look for a step, a jump, a restart, a second counter or a bad end row.")
    ] = True,
    skip_unreadable: options.SkipUnreadable = False,
    prob: float,
) -> Result:
    """Estimate how many numbers were issued in each period, from serial numbers with dates.

    Examples:
      headcount rate orders.csv
      headcount rate orders.csv --every quarter --forecast 2 --plot orders.png
      headcount rate cars.xlsx --column vin --date delivered --late --by model
      headcount rate makers_table.csv --last-serials --when 48213
    """
    return data.call(
        api.rate,
        data.source,
        serial=column,
        date=date,
        last=last,
        every=every,
        prob=prob,
        by=by or None,
        forecast=forecast,
        when=when,
        late=late,
        jumps=jumps,
        restarts=restarts,
        counters=counters,
        last_serials=last_serials,
        day_first=day_first,
        year_first=year_first,
        pattern=pattern,
        step=step,
        base=base,
        detect=detect,
        skip_unreadable=skip_unreadable,
    )
