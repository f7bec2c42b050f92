"""``headcount repeats``."""

from typing import Annotated

import typer

from headcount._cli import options
from headcount._core.errors import InputError
from headcount._core.results import Result
from headcount._distributions.priors import DEFAULT_PRIOR
from headcount._output.answer import Answer
from headcount._repeats.api.groups import repeats_groups
from headcount._repeats.api.repeats import DEFAULT_TIMES, Repeats
from headcount._repeats.explanation import explain_repeats
from headcount._repeats.reader.roles import Layout

FractionOption = Annotated[
    str | None, typer.Option(metavar="SHARE", help="Share of all items sampled: 0.01 or 1%.")
]
CountOption = Annotated[
    str | None, typer.Option(help="Column of counts or, among frequencies, of numbers of kinds.")
]
LayoutOption = Annotated[Layout | None, typer.Option(help="What the rows of the table are.")]
IgnoreCaseOption = Annotated[
    bool, typer.Option("--ignore-case", help="Take The and the for one kind.")
]


def repeats(
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="FILES|COUNTS",
            help="A table of items, of kinds with counts, or of how many kinds were seen how "
            "often; or the count of each kind.",
        ),
    ],
    *,
    column: Annotated[
        str | None, typer.Option(help="Column of kinds or, among frequencies, of times seen.")
    ] = None,
    count: CountOption = None,
    layout: LayoutOption = None,
    ignore_case: IgnoreCaseOption = False,
    by: options.ByOption = None,
    fraction: FractionOption = None,
    times: Annotated[
        float | None, typer.Option(metavar="K", help="Give the kinds at K times the sample.")
    ] = None,
    prior: options.PriorOption = "power:1",
    upper: options.UpperOption = None,
    prob: float,
) -> Result | Answer:
    """Estimate how many kinds there are, from how often each turns up in one sample.

    \b
    Examples:
      headcount repeats 9 5 3 2 2 1 1 1 1
      headcount repeats crashes.csv --column stack --times 10
      headcount repeats log.parquet --column user --fraction 1% --by country
    """  # noqa: D301
    belief = options.read_prior(prior, upper)
    if belief != DEFAULT_PRIOR and (by or times is not None):
        raise InputError(
            "--prior and --upper are for the total of one sample. Leave them out, or "
            f"{'--by' if by else '--times'}."
        )
    if not by:
        evidence = read_repeats(words, column, count, layout, ignore_case, fraction)
        return explain_repeats(evidence, prob, times, belief)
    return repeats_groups(
        words,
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
    words: list[str],
    column: str | None,
    count: str | None,
    layout: Layout | None,
    ignore_case: bool,
    fraction: str | None,
) -> Repeats:
    """Read the files that the words name or, if they name none, take them for counts."""
    data = options.read_data(words)
    if isinstance(data, list) and layout == "items":
        return Repeats.from_items(map(str.lower, data) if ignore_case else data, fraction=fraction)
    if isinstance(data, list):
        return Repeats(map(options.whole, data), fraction=fraction)
    return Repeats.from_file(
        data, column=column, count=count, layout=layout, ignore_case=ignore_case, fraction=fraction
    )
