"""Which assumptions were checked, and which one the answer depends on most."""

from collections.abc import Sequence
from dataclasses import dataclass

from headcount._core.posterior import Reading
from headcount._core.rounding import Rounding
from headcount._core.wording import listed

_PLAUSIBLE = 0.05
"""A less probable model is no alternative worth naming."""
_NEGLIGIBLE = 1.05
"""Estimates within this factor of each other are as good as the same."""


@dataclass(frozen=True)
class Check:
    """What became of one assumption."""

    assumption: str
    """A noun phrase, such as "the prior"."""
    estimates: Sequence[float] = ()
    """The medians under the alternatives that were tried, if any were."""
    tested: bool = True
    """False for an assumption on which these data have nothing to say."""


def check_readings(assumption: str, readings: Sequence[Reading]) -> Check:
    """Return the check that averaging over `readings`, the most probable first, amounts to."""
    plausible = [readings[0], *(each for each in readings[1:] if each.probability >= _PLAUSIBLE)]
    return Check(assumption, [each.posterior.median() for each in plausible])


def describe_checks(checks: Sequence[Check], write: Rounding) -> list[str]:
    """Name the assumptions, and the one whose alternatives move the estimate furthest.

    >>> checks = [Check("the prior", [106, 126]), Check("the start", [76])]
    >>> describe_checks(checks, Rounding(113, 91, 242))
    ['The prior and the start. The answer depends most on the start (76 to 113).']
    """
    ranges: dict[str, list[float]] = {}
    for check in checks:
        if check.tested:
            ranges.setdefault(check.assumption, [write.median]).extend(check.estimates)
    names = listed(list(ranges))
    untested = dict.fromkeys(check.assumption for check in checks if not check.tested)
    sentences = [f"Only {names}{'' if untested else ', not what is assumed above'}."] * len(ranges)
    if len(ranges) > 1:
        chief = max(ranges, key=lambda name: _spread(ranges[name]))
        low, high = write(min(ranges[chief])), write(max(ranges[chief]))
        finding = f"The answer depends most on {chief} ({low} to {high})."
        if _spread(ranges[chief]) < _NEGLIGIBLE or low == high:
            finding = f"{'Neither' if len(ranges) == 2 else 'None'} moves the answer much."
        sentences = [f"{names[0].upper()}{names[1:]}. {finding}"]
    if untested:
        sentences.append(f"Not checked: {listed(list(untested))}.")
    return sentences


def _spread(estimates: Sequence[float]) -> float:
    """Return the ratio of the largest to the smallest, which may be 0."""
    return (max(estimates) or 1) / (min(estimates) or min(max(estimates), 1) / 2 or 1)
