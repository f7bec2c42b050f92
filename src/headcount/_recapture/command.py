"""``headcount recapture`` and ``headcount removal``."""

import re
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from headcount._cli import options
from headcount._cli.estimating import estimate_or_bound
from headcount._core.errors import InputError, real_number
from headcount._core.results import Result
from headcount._output.answer import Answer
from headcount._recapture.api.groups import estimate_each
from headcount._recapture.api.recaptures import Recaptures
from headcount._recapture.api.removals import Removals
from headcount._recapture.reader.counts import tally_pair
from headcount._recapture.reader.passes import read_passes
from headcount._recapture.reader.tables import Choices, read_captures
from headcount._recapture.reader.values import tally_captures

_NUMBER = re.compile(r"-?\d[\d,.e^*+]*")

ExactIdsOption = Annotated[
    bool | None,
    typer.Option(
        "--exact-ids/--loose-ids", help="Whether V-002 and v2 are two individuals or one."
    ),
]
EqualOption = Annotated[
    bool, typer.Option("--equal-catchability", help="Assume that all are equally easy to catch.")
]
ClosedOption = Annotated[
    bool, typer.Option("--closed", help="State that none arrived or left, and skip the test.")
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
    occasions: Annotated[
        list[str] | None,
        typer.Option(
            "--occasion",
            help="Column of one occasion, repeated for each; or the one column that holds "
            "patterns such as 0101, or the occasion of each row.",
        ),
    ] = None,
    identifier: Annotated[
        str | None, typer.Option("--id", help="Column that names the individual.")
    ] = None,
    count: Annotated[
        str | None, typer.Option(help="Column of how many individuals share each history.")
    ] = None,
    exact_ids: ExactIdsOption = None,
    by: options.ByOption = None,
    equal_catchability: EqualOption = False,
    closed: ClosedOption = False,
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
      headcount recapture lakes.csv --by lake
      headcount recapture monday.txt tuesday.txt wednesday.txt
    """  # noqa: D301
    belief = options.read_prior(prior, upper)
    choices = Choices(occasions or (), identifier, count, exact_ids)
    evidence = partial(Recaptures, equal_catchability=equal_catchability, closed=closed)
    if len(words) > 1 or _are_numbers(words):
        _refuse_groups(by)
        found = read_recaptures(words, choices, equal_catchability, closed)
        return estimate_or_bound(found, belief, prob, interval)
    studies = read_captures(words[0], choices, by or ())
    if by or len(studies.each) > 1:
        return estimate_each(studies, evidence, belief, prob, interval.value)
    return estimate_or_bound(evidence(studies.only("--by")), belief, prob, interval)


def read_recaptures(
    words: list[str], choices: Choices, equal: bool, closed: bool = False
) -> Recaptures:
    """Take the words for three counts or, unless all are numbers, for the names of files."""
    return Recaptures(
        tally_pair(*options.three_counts(words, "marked, caught and recaptured"))
        if _are_numbers(words)
        else tally_captures(list(map(Path, words)) if len(words) > 1 else words[0], choices),
        equal_catchability=equal,
        closed=closed,
    )


def removal(
    words: Annotated[
        list[str],
        typer.Argument(metavar="CATCHES|FILE", help="The catch of each pass, or a table of them."),
    ],
    *,
    effort: Annotated[
        str | None,
        typer.Option(help="Effort of each pass, such as 2,1,1.5; for a file, its column."),
    ] = None,
    column: Annotated[str | None, typer.Option(help="Column of the catches.")] = None,
    by: options.ByOption = None,
    equal_catchability: EqualOption = False,
    prior: options.PriorOption = "power:1",
    upper: options.UpperOption = None,
    interval: options.IntervalOption = options.IntervalChoice.EQUAL_TAILED,
    prob: float,
) -> Result | Answer:
    """Estimate how many there were, from catches that are not put back.

    \b
    Examples:
      headcount removal 180 115 94
      headcount removal 180 60 94 --effort 2,1,2
      headcount removal passes.csv --by stream
    """  # noqa: D301
    belief = options.read_prior(prior, upper)
    evidence = partial(Removals, equal_catchability=equal_catchability)
    if _are_numbers(words):
        _refuse_groups(by)
        efforts = [real_number(each, "An effort") for each in effort.split(",")] if effort else None
        found = evidence(list(map(options.whole, words)), efforts)
        return estimate_or_bound(found, belief, prob, interval)
    studies = read_passes(words, column, effort, by or ())
    if by or len(studies.each) > 1:
        return estimate_each(studies, evidence, belief, prob, interval.value)
    return estimate_or_bound(evidence(studies.only("--by")), belief, prob, interval)


def _are_numbers(words: list[str]) -> bool:
    return all(_NUMBER.fullmatch(word) for word in words)


def _refuse_groups(by: list[str] | None) -> None:
    if by:
        raise InputError("--by names a column, so it needs one table. Give a single file.")
