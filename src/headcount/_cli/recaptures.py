"""``headcount recapture`` and ``headcount probes``."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from headcount._api.estimate import estimate
from headcount._api.recaptures import Recaptures
from headcount._cli import options
from headcount._common.errors import InputError
from headcount._common.results import Result
from headcount._distributions.priors import BoundedPrior
from headcount._evidence.base import Evidence
from headcount._evidence.probes import Probes
from headcount._presentation.answer import Answer
from headcount._presentation.posterior import explain_posterior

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
    return _answer(evidence, belief, prob, interval)


def read_recaptures(words: list[str], **reading: Any) -> Recaptures:
    """Take the words for three counts or, unless all are numbers, for the names of files."""
    if all(_NUMBER.fullmatch(word) for word in words):
        return Recaptures.from_counts(*three_counts(words, "marked, caught and recaptured"))
    return Recaptures(list(map(Path, words)) if len(words) > 1 else words[0], **reading)


def three_counts(words: list[str], names: str) -> tuple[int, int, int]:
    """Read exactly three whole numbers, which `names` lists."""
    if len(words) != 3:
        raise InputError(f"{' '.join(words)!r} is not three counts. Give {names}, in that order.")
    first, second, third = map(options.whole, words)
    return first, second, third


def probes(
    hits: Annotated[int, typer.Argument(parser=options.whole, help="Ids that were in use.")],
    tries: Annotated[int, typer.Argument(parser=options.whole, help="Ids tried at random.")],
    space: Annotated[int, typer.Argument(parser=options.whole, help="Possible ids, as in 2^64.")],
    *,
    distinct: Annotated[bool, typer.Option("--distinct", help="No id was tried twice.")] = False,
    prior: options.PriorOption = "power:1",
    upper: options.UpperOption = None,
    interval: options.IntervalOption = options.IntervalChoice.EQUAL_TAILED,
    prob: float,
) -> Result | Answer:
    """Estimate how many ids are in use, from the hits among random tries.

    \b
    Examples:
      headcount probes 12 1e6 2^32
      headcount probes 40 5000 36^6 --prior between:1e6:1e8
    """  # noqa: D301
    evidence = Probes(hits, tries, space, replace=not distinct)
    return _answer(evidence, options.read_prior(prior, upper), prob, interval)


def _answer(
    evidence: Evidence, prior: BoundedPrior, prob: float, interval: options.IntervalChoice
) -> Result | Answer:
    """Give the estimate or, if nothing was found and the prior has no scale either, the bound."""
    if (bound := evidence.bound(prob)) and not prior.proper:
        return bound
    return explain_posterior(estimate(evidence, prior=prior), prob, interval.value)
