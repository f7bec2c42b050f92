"""``headcount recapture``."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from headcount._cli import options
from headcount._cli.estimating import estimate_or_bound
from headcount._core.results import Result
from headcount._output.answer import Answer
from headcount._recapture.api import Recaptures

_NUMBER = re.compile(r"-?\d[\d,.e^*+]*")

ExactIdsOption = Annotated[
    bool | None,
    typer.Option(
        "--exact-ids/--loose-ids", help="Whether V-002 and v2 are two individuals or one."
    ),
]


def recapture(
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="MARKED CAUGHT RECAPTURED|FILES",
            help="Three counts, one file of all captures, or a file of identifiers per occasion.",
        ),
    ],
    *,
    occasion: Annotated[
        list[str] | None,
        typer.Option(
            help="Column of one occasion, repeated for each; or the one column that holds "
            "patterns such as 0101, or the occasion of each row."
        ),
    ] = None,
    identifier: Annotated[
        str | None, typer.Option("--id", help="Column that names the individual.")
    ] = None,
    count: Annotated[
        str | None, typer.Option(help="Column of how many individuals share each history.")
    ] = None,
    exact_ids: ExactIdsOption = None,
    equal_catchability: Annotated[
        bool, typer.Option("--equal-catchability", help="Assume all are equally easy to catch.")
    ] = False,
    prior: options.PriorOption = "power:1",
    upper: options.UpperOption = None,
    interval: options.IntervalOption = options.IntervalChoice.EQUAL_TAILED,
    prob: float,
) -> Result | Answer:
    """Estimate how many there are, from how often the same ones turn up.

    \b
    Examples:
      headcount recapture 23 19 4
      headcount recapture histories.csv
      headcount recapture monday.txt tuesday.txt wednesday.txt
    """  # noqa: D301
    belief = options.read_prior(prior, upper)
    evidence = read_recaptures(
        words,
        equal_catchability=equal_catchability,
        occasions=occasion or (),
        identifier=identifier,
        count=count,
        exact_ids=exact_ids,
    )
    return estimate_or_bound(evidence, belief, prob, interval)


def read_recaptures(words: list[str], **reading: Any) -> Recaptures:
    """Take the words for three counts or, unless all are numbers, for the names of files."""
    if all(_NUMBER.fullmatch(word) for word in words):
        return Recaptures.from_counts(*options.three_counts(words, "marked, caught and recaptured"))
    return Recaptures(list(map(Path, words)) if len(words) > 1 else words[0], **reading)
