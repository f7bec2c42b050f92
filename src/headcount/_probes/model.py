"""Random tries in a space of ids."""

import math
from dataclasses import KW_ONLY, dataclass

import numpy as np

from headcount._core.arrays import Floats
from headcount._core.errors import InputError, whole_number
from headcount._core.rounding import Rounding
from headcount._core.wording import counted, number
from headcount._inference.bound import Bound
from headcount._inference.evidence import Account, Evidence
from headcount._numerics.special import log_binomial, log_hypergeometric, normal_reach

_FALSE_REFUSALS = 1e-6
_ORDER = "Give the counts in this order: hits, tries, space."


@dataclass(frozen=True)
class Probes(Evidence):
    """Hits among ids that were tried at random, as evidence of how many ids are in use.

    Each try hits with probability N / space, so the hits are binomial. The ids in use may lie
    anywhere, as long as the tries are spread evenly.

    Parameters
    ----------
    hits, tries
        How many of the ids tried were in use, and how many were tried.
    space
        The number of possible ids, up to 1e100.
    replace
        False if no id was tried twice, which makes the hits hypergeometric. That matters only
        when the tries cover a good part of the space.

    Examples
    --------
    >>> from headcount import estimate
    >>> estimate(Probes(hits=12, tries=10**6, space=2**32))
    <Posterior: median 50,115, 90% interval 29,739 to 78,200>
    >>> Probes(hits=0, tries=10**6, space=2**32).bound(0.95)
    <Bound: at most 12,866, with 95% confidence>
    """

    hits: int
    tries: int
    space: int
    _: KW_ONLY
    replace: bool = True

    noun = "the probes"

    def __post_init__(self) -> None:
        hits, tries = whole_number(self.hits, "hits"), whole_number(self.tries, "tries", least=1)
        space = whole_number(self.space, "space", least=1)
        if hits > tries:
            raise InputError(
                f"hits is {number(hits)}, more than the {number(tries)} tried. {_ORDER}"
            )
        # With replacement, all of the hits may be one id, and all of the misses another.
        most_distinct = 1 if self.replace else tries
        lower, upper = min(hits, most_distinct), space - min(tries - hits, most_distinct)
        vars(self).update(hits=hits, tries=tries, space=space, lower=lower, upper=upper)
        vars(self).update(individuals=None if self.replace else hits)
        if lower > upper or (tries > space and not self._some_count_fits(lower, upper)):
            raise InputError(
                f"A space of {counted(space, 'id')} is too small: no count would give "
                f"{counted(hits, 'hit')} in {counted(tries, 'try', 'tries')}. {_ORDER}"
            )

    def _some_count_fits(self, lower: int, upper: int) -> bool:
        """Tell whether the hit rate is credibly a whole number of ids divided by the space.

        Of the tries + 1 outcomes, those refused have a chance below `_FALSE_REFUSALS` together.
        """
        below = max(self.hits * self.space // self.tries, lower)
        best = self.log_shape(below, np.array([0.0, min(upper - below, 1)])).max()
        return bool(best >= math.log(_FALSE_REFUSALS / (self.tries + 1)))

    def log_likelihood(self, n: Floats) -> Floats:
        return self.log_shape(0, n)

    def log_shape(self, origin: int, offset: Floats) -> Floats:
        misses = self.tries - self.hits
        hit, missed = (0, 0) if self.replace else (self.hits, misses)
        used = np.maximum(float(origin - hit) + offset, 0.0)
        free = np.maximum(float(self.space - origin - missed) - offset, 0.0)
        if self.replace:
            return log_binomial(self.hits, misses, used / self.space, free / self.space)
        return log_hypergeometric(self.hits, misses, used, free)

    def bound(self, prob: float = 0.9) -> Bound | None:
        return None if self.hits else Bound.from_above(self, prob)

    def account(self) -> Account:
        estimate = self.hits * self.space / self.tries
        error = estimate * math.sqrt((1 - self.hits / self.tries) / max(self.hits, 1))
        reach = normal_reach(0.9) * error
        write = Rounding(round(estimate), estimate - reach, estimate + reach)
        repeats = "an id may have been tried twice" if self.replace else "none was tried twice"
        return Account(
            seen=[
                f"{counted(self.hits, 'hit')} in {counted(self.tries, 'try', 'tries')} among "
                f"{number(self.space)} possible ids."
            ],
            assumed=[f"Every id was equally likely to be tried, and {repeats}."],
            classical=[f"The hit rate times the space is {write(round(estimate))}."]
            if self.hits
            else [],
            facts={"hits": self.hits, "tries": self.tries, "space": self.space},
            methods=[
                "The hits were modelled as "
                f"{'binomial' if self.replace else 'hypergeometric'}, each try finding one of the "
                "ids in use with the probability of their share of the space."
            ],
        )
