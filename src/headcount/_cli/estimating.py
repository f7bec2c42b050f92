"""From one kind of evidence and the shared options to an answer."""

from headcount._cli import options
from headcount._core.results import Result
from headcount._distributions.priors import BoundedPrior
from headcount._inference.evidence import Evidence
from headcount._inference.posterior import combine
from headcount._output.answer import Answer
from headcount._output.explanation.posterior import explain_posterior


def estimate_or_bound(
    evidence: Evidence, prior: BoundedPrior, prob: float, interval: options.IntervalChoice
) -> Result | Answer:
    """Give the estimate or, if nothing was found and the prior has no scale either, the bound."""
    if (bound := evidence.bound(prob)) and not prior.proper:
        return bound
    return explain_posterior(combine(prior, (evidence,)), prob, interval.value)
