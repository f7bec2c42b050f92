"""The request for one sample with repeats in it."""

from typing import Annotated

from headcount._core.errors import InputError, whole_from_text
from headcount._core.results import Result
from headcount._core.spelling import option
from headcount._distributions.priors import DEFAULT_PRIOR
from headcount._output.answer import Answer
from headcount._repeats.api.groups import repeats_groups
from headcount._repeats.api.repeats import DEFAULT_TIMES, Repeats
from headcount._repeats.explanation import explain_repeats
from headcount._repeats.reader.roles import Layout
from headcount._request import options
from headcount._request.data import Data
from headcount._request.declaration import Example, Option, request

Fraction = Annotated[
    str | None, Option("Share of all items sampled: 0.01 or 1%.", "", "SHARE", usual=True)
]
CountColumn = Annotated[
    str | None, Option("Column of counts or, among frequencies, of numbers of kinds.", column=True)
]
TableLayout = Annotated[Layout | None, Option("What the rows of the table are.")]
IgnoreCase = Annotated[bool, Option("Take The and the for one kind.")]


@request(
    have="One sample in which some things turn up again",
    want="How many kinds there are",
    typed="The count of each kind, such as 9 5 3 2 2 1 1 1 1.",
    files="A table of items, of kinds with counts, or of how many kinds were seen how often.",
    examples=[Example("Birds of nine species", "9 5 3 2 2 1 1 1 1", {"unit": ["species"]})],
)
def repeats(
    data: Data,
    *,
    column: Annotated[
        str | None,
        Option("Column of kinds or, among frequencies, of times seen.", "Kinds", column=True),
    ] = None,
    count: CountColumn = None,
    layout: TableLayout = None,
    ignore_case: IgnoreCase = False,
    by: options.By = (),
    fraction: Fraction = None,
    times: Annotated[
        float | None, Option("Give the kinds at K times the sample.", "", "K", usual=True)
    ] = None,
    prior: options.Prior = "power:1",
    upper: options.Upper = None,
    prob: float,
) -> Result | Answer:
    """Estimate how many kinds there are, from how often each turns up in one sample.

    Examples:
      headcount repeats 9 5 3 2 2 1 1 1 1
      headcount repeats crashes.csv --column stack --times 10
      headcount repeats log.parquet --column user --fraction 1% --by country
    """
    belief = options.read_prior(data, prior, upper)
    if belief != DEFAULT_PRIOR and (by or times is not None):
        raise InputError(
            f"{option('prior')} and {option('upper')} are for the total of one sample. Leave them "
            f"out, or {option('by' if by else 'times')}."
        )
    if not by:
        evidence = read_repeats(data, column, count, layout, ignore_case, fraction)
        return explain_repeats(evidence, prob, times, belief)
    return data.call(
        repeats_groups,
        data.source,
        by,
        column=column,
        count=count,
        layout=layout,
        ignore_case=ignore_case,
        fraction=fraction,
        times=DEFAULT_TIMES if times is None else times,
        prob=prob,
    )


def read_repeats(
    data: Data,
    column: str | None,
    count: str | None,
    layout: Layout | None,
    ignore_case: bool,
    fraction: str | None,
) -> Repeats:
    """Read files, typed items or typed counts."""
    if data.files:
        return data.call(
            Repeats.from_file,
            data.source,
            column=column,
            count=count,
            layout=layout,
            ignore_case=ignore_case,
            fraction=fraction,
        )
    if layout == "items":
        items = list(map(str.lower, data.words)) if ignore_case else data.words
        return data.call(Repeats.from_items, items, fraction=fraction)
    return data.call(Repeats, list(map(whole_from_text, data.words)), fraction=fraction)
