"""The request for hits among random ids."""

from typing import Annotated

from headcount._core.results import Result
from headcount._output.answer import Answer
from headcount._probes.model import Probes
from headcount._request import options
from headcount._request.data import Data
from headcount._request.declaration import Example, Option, request


@request(
    have="Hits among random ids",
    want="How many ids are in use",
    typed="Three counts: the hits, the tries, and the possible ids, as in 2^64.",
    examples=[Example("12 hits in a million tries of 32-bit ids", "12 1e6 2^32")],
)
def probes(
    data: Data,
    *,
    distinct: Annotated[bool, Option("No id was tried twice.")] = False,
    prior: options.Prior = "power:1",
    upper: options.Upper = None,
    interval: options.Interval = "equal-tailed",
    prob: float,
) -> Result | Answer:
    """Estimate how many ids are in use, from the hits among random tries.

    Examples:
      headcount probes 12 1e6 2^32
      headcount probes 40 5000 36^6 --prior between:1e6:1e8
    """
    belief = options.read_prior(data, prior, upper)
    return options.estimate_or_bound(data, read_probes(data, distinct), belief, prob, interval)


def read_probes(data: Data, distinct: bool = False) -> Probes:
    """Read the three typed counts."""
    hits, tries, space = options.counts(data.words, "hits", "tries", "space")
    return data.call(Probes, hits, tries, space, replace=not distinct)
