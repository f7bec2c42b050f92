"""The first sentence of an answer, rounded as its interval warrants."""

from dataclasses import dataclass
from typing import Any

from headcount._core.rounding import Rounding
from headcount._core.wording import percent
from headcount._distributions.base import Distribution, Interval
from headcount._inference.posterior import Posterior


@dataclass(frozen=True)
class Headline:
    """A sentence with a place for the user's name for what is counted.

    Attributes
    ----------
    usual
        The sentence if there is no such name.
    before, after
        The text on each side of the name, if the sentence has a place for it.
    quantity, median, low, high
        For programs: what the sentence estimates, and those of its figures that it has.
    distribution
        Where the figures come from.
    """

    usual: str
    before: str = ""
    after: str = ""
    quantity: str = ""
    median: float | None = None
    low: float | None = None
    high: float | None = None
    distribution: Distribution[Any] | None = None

    def __str__(self) -> str:
        return self.usual


def headline(
    interval: Interval[Any],
    noun: str = "",
    *,
    after: str = "",
    lead: str = "About",
    quantity: str = "",
) -> Headline:
    """Give the median and its interval. The user's unit takes the place of `noun`.

    Programs know the figure as `quantity`, or else by those words.

    >>> from headcount import estimate
    >>> print(headline(estimate([3000, 6000, 9000]).interval(), "tanks", after="in all"))
    About 11,000 tanks in all: 90% likely between 9,200 and 24,000.
    """
    write = rounding(interval)
    start = f"{lead} {write(write.median)}"
    end = f"{after and ' '}{after}: {likely_range(interval)}."
    quantity = quantity or f"{noun} {after}".strip() or "value"
    figures = write.median, interval.low, interval.high, interval.distribution
    return Headline(f"{start}{noun and ' '}{noun}{end}", f"{start} ", end, quantity, *figures)


def likely_range(interval: Interval[Any]) -> str:
    """Say where the truth lies, as in "90% likely between 91 and 242"."""
    low, high = map(rounding(interval), interval)
    where = f"to be exactly {low}" if interval.low == interval.high else f"between {low} and {high}"
    remark = " (the shortest such range)" if interval.kind == "hdi" else ""
    return f"{percent(interval.prob)} likely {where}{remark}"


def rounding(interval: Interval[Any]) -> Rounding:
    """Return the function that writes figures of the distribution behind `interval`."""
    distribution = interval.distribution
    limits = list(distribution.support())
    if isinstance(distribution, Posterior):
        limits += {model.lower for each in distribution.factors for _, model in each.models()}
    return Rounding(distribution.median(), *interval, limits)
