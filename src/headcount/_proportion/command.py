"""``headcount proportion``."""

from typing import Annotated

import typer

from headcount._cli import options
from headcount._core.errors import InputError, real_number
from headcount._core.results import Result
from headcount._distributions.beta import Beta
from headcount._output.answer import Answer
from headcount._proportion import api
from headcount._proportion.explanation import explain_proportion
from headcount._tables.sources import Source


def proportion(
    words: Annotated[
        list[str],
        typer.Argument(
            metavar="SUCCESSES TRIALS|FILE",
            help="Two counts, a file with one row per group, or - for standard input.",
        ),
    ],
    *,
    successes: Annotated[str | None, typer.Option(help="Column of successes.")] = None,
    trials: Annotated[str | None, typer.Option(help="Column of trials.")] = None,
    failures: Annotated[str | None, typer.Option(help="Column of failures, if no trials.")] = None,
    by: options.ByOption = None,
    pool: Annotated[
        bool, typer.Option("--pool", help="Learn the prior from the groups, if they are alike.")
    ] = False,
    prior: Annotated[
        str, typer.Option("--prior", metavar="PRIOR", help="uniform, jeffreys or beta:A:B.")
    ] = "uniform",
    interval: options.IntervalOption = options.IntervalChoice.EQUAL_TAILED,
    prob: float,
) -> Result | Answer:
    """Estimate a proportion from successes in trials.

    \b
    Examples:
      headcount proportion 140 250
      headcount proportion 0 300 --interval hdi
      headcount proportion pages.csv --successes orders --trials visits --pool
    """  # noqa: D301
    belief = _read_prior(prior)
    if isinstance(data := options.read_data(words), Source):
        return api.proportion_groups(
            data,
            successes=successes,
            trials=trials,
            failures=failures,
            by=by,
            prior=belief,
            pool=pool,
            prob=prob,
            kind=interval.value,
        )
    if len(words) != 2 or successes or trials or failures or by:
        raise InputError(
            f"{' '.join(words)!r} is not what this command takes. Give two counts, such as "
            "140 250, or a file; --successes, --trials and --by name the columns of a file."
        )
    hits, tries = map(options.whole, words)
    posterior = api.proportion(hits, tries, prior=belief, pool=pool)
    return explain_proportion(posterior, prob, interval.value)


def _read_prior(text: str) -> Beta:
    match text.lower().split(":"):
        case ["uniform"]:
            return Beta(1, 1)
        case ["jeffreys"]:
            return Beta(0.5, 0.5)
        case ["beta", a, b]:
            return Beta(real_number(a, "A in --prior"), real_number(b, "B in --prior"))
    raise InputError(f"--prior is {text!r}, which is unknown. Use uniform, jeffreys or beta:A:B.")
