"""The request for serial numbers with dates."""

from collections.abc import Sequence
from typing import Annotated, Any, TypedDict, Unpack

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


class _Options(TypedDict, total=False):
    last: Annotated[
        str | None,
        Option("Column of each date's last serial, beside its first.", "Last serials", column=True),
    ]
    late: Annotated[
        bool | None, Option("Dates may be later than the issue.", negation="--exact-dates")
    ]
    jumps: Annotated[bool | None, "The counter skipped a block of numbers."]
    restarts: Annotated[bool | None, "The counter started afresh."]
    counters: Annotated[int | None, "Counters that run side by side."]
    last_serials: Annotated[bool | None, "Each row is the last serial of its year or month."]
    first_serials: Annotated[bool, "Each row is the first serial of its year or month."]
    day_first: options.DayFirst
    year_first: Annotated[bool | None, "Whether 25-01-15 is in 2025."]
    pattern: options.Pattern
    step: options.Step
    skip_unreadable: options.SkipUnreadable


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
    by: options.By = (),
    every: Annotated[
        Period | None,
        Option("Length of each period: a month, unless dates are coarser.", usual=True),
    ] = None,
    when: Annotated[
        Sequence[str], Option("A serial to date.", "Serials to date", "SERIAL", usual=True)
    ] = (),
    forecast: Annotated[int, Option("Periods to add after the data.", usual=True)] = 0,
    base: options.Base = 10,
    detect: Annotated[
        bool, "Look for a step, a jump, a restart, a second counter or a bad end row."
    ] = True,
    prob: float,
    **given: Unpack[_Options],
) -> Result:
    """Estimate how many numbers were issued in each period, from serial numbers with dates.

    Examples:
      headcount rate orders.csv
      headcount rate orders.csv --every quarter --forecast 2 --plot orders.png
      headcount rate cars.xlsx --column vin --date delivered --late --by model
      headcount rate makers_table.csv --last-serials --when 48213
    """
    named: dict[str, Any] = dict(given, serial=column, date=date, by=by or None, every=every)
    named |= {"when": when, "forecast": forecast, "base": base, "detect": detect}
    return data.call(api.rate, data.source, prob=prob, **named)
