"""Which assumptions were checked, and which one the answer depends on most."""

from collections.abc import Sequence
from dataclasses import dataclass

from headcount._core.rounding import Rounding
from headcount._core.wording import listed
from headcount._inference.posterior import Posterior, Reading
from headcount._inference.sensitivity import NOTABLE_RATIO, Sensitivity, sensitivity_of

_PLAUSIBLE = 0.05


@dataclass(frozen=True)
class Check:
    """What became of one assumption."""

    assumption: str
    """A noun phrase, such as "the prior"."""
    estimates: Sequence[float] = ()
    """The medians under the alternatives that were tried, if any were."""
    tested: bool = True
    """False for an assumption on which these data have nothing to say."""


def plausible(readings: Sequence[Reading]) -> list[Reading]:
    """Return those of `readings`, the most probable first, that are worth naming."""
    return [readings[0], *(each for each in readings[1:] if each.probability >= _PLAUSIBLE)]


def check_readings(assumption: str, readings: Sequence[Reading]) -> Check:
    """Return the check that averaging over `readings` amounts to."""
    return Check(assumption, [each.posterior.median() for each in plausible(readings)])


def check_prior(posterior: Posterior, table: Sensitivity) -> Check:
    """Return the check on the prior, which `table` varies.

    Where models disagree, a prior moves the estimate mostly by favouring one of them. That is put
    down to the models, unless the prior matters more even within the most probable one.
    """
    if table.decided_by != "data" and len(readings := posterior.readings) > 1:
        within = sensitivity_of(readings[0].posterior, table.prob).median_range
        if _spread(check_readings("", readings).estimates) > max(_spread(within), NOTABLE_RATIO):
            return Check("the prior")
    return Check("the prior", table.median_range)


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
    untested = " or ".join(dict.fromkeys(each.assumption for each in checks if not each.tested))
    if len(ranges) < 2:
        return [f"Only {name}, not {untested or 'what is assumed above'}." for name in ranges]
    names, chief = listed(list(ranges)), max(ranges, key=lambda name: _spread(ranges[name]))
    if untested and _spread(ranges[chief]) <= NOTABLE_RATIO:
        finding = f"what is unchecked: {untested}"
    else:
        names += f", but not {untested}" if untested else ""
        ends = dict.fromkeys(write(end(ranges[chief])) for end in (min, max))
        finding = f"{chief} ({' to '.join(ends)})"
    return [f"{names[0].upper()}{names[1:]}. The answer depends most on {finding}."]


def _spread(estimates: Sequence[float]) -> float:
    """Return the ratio of the largest to the smallest, which may be 0."""
    return (max(estimates) or 1) / (min(estimates) or min(max(estimates), 1) / 2 or 1)
