"""The request for successes in trials."""

from typing import Annotated

from headcount._core.errors import InputError, real_number
from headcount._core.results import Result
from headcount._distributions.beta import Beta
from headcount._output.answer import Answer
from headcount._proportion import api, reader
from headcount._proportion.explanation import explain_proportion
from headcount._request import options
from headcount._request.data import Data
from headcount._request.declaration import Example, Option, request

_PAGES = "page,successes,trials\nhome,70,1200\nblog,6,340\nsale,6,85"


@request(
    have="Successes in trials",
    want="The proportion",
    typed="Two counts: successes and trials.",
    files="A table with one row for each group, or for each trial.",
    roles=[[reader.SUCCESSES, reader.TRIALS], [reader.SUCCESSES, reader.FAILURES]],
    examples=[Example("140 heads in 250 tosses", "140 250"), Example("Three web pages", _PAGES)],
)
def proportion(
    data: Data,
    *,
    successes: Annotated[str | None, Option("Column of successes.", column=True)] = None,
    trials: Annotated[str | None, Option("Column of trials.", column=True)] = None,
    failures: Annotated[
        str | None, Option("Column of failures, if no trials.", column=True)
    ] = None,
    outcome: Annotated[
        str | None, Option("Column of 1 and 0, if each row is one trial.", column=True)
    ] = None,
    by: options.By = (),
    pool: Annotated[bool, Option("Learn the prior from the groups, if they are alike.")] = False,
    prior: Annotated[str, Option("uniform, jeffreys or beta:A:B.", usual=True)] = "uniform",
    interval: options.Interval = "equal-tailed",
    prob: float,
) -> Result | Answer:
    """Estimate a proportion from successes in trials.

    Examples:
      headcount proportion 140 250
      headcount proportion 0 300 --interval hdi
      headcount proportion pages.csv --successes orders --trials visits --pool
    """
    belief = _read_prior(prior)
    if data.files or successes or trials or failures or outcome or by:
        return data.call(
            api.proportion_groups,
            data.source,
            successes=successes,
            trials=trials,
            failures=failures,
            outcome=outcome,
            by=by or None,
            prior=belief,
            pool=pool,
            prob=prob,
            kind=interval,
        )
    hits, tries = options.counts(data.words, "successes", "trials")
    posterior = data.call(api.proportion, hits, tries, prior=belief, pool=pool)
    return explain_proportion(posterior, prob, interval)


def _read_prior(text: str) -> Beta:
    match text.lower().split(":"):
        case ["uniform"]:
            return Beta(1, 1)
        case ["jeffreys"]:
            return Beta(0.5, 0.5)
        case ["beta", a, b]:
            return Beta(real_number(a, "The prior's A"), real_number(b, "The prior's B"))
    raise InputError(f"The prior {text!r} is unknown. Use uniform, jeffreys or beta:A:B.")
