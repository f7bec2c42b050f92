"""``headcount probes``."""

from typing import Annotated

import typer

from headcount._cli import options
from headcount._cli.estimating import estimate_or_bound
from headcount._core.results import Result
from headcount._output.answer import Answer
from headcount._probes.model import Probes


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
    return estimate_or_bound(evidence, options.read_prior(prior, upper), prob, interval)
