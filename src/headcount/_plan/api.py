"""Planning a study."""

import math
from collections.abc import Iterable
from typing import Literal, TypeAlias, get_args

from headcount._core.errors import (
    InputError,
    check_choice,
    probability,
    real_or_percent,
    whole_number,
)
from headcount._core.spelling import option, spelled
from headcount._core.wording import number, percent
from headcount._distributions.discrete import Discrete
from headcount._distributions.priors import DEFAULT_PRIOR, PowerLaw, PriorLike, as_prior
from headcount._inference.evidence import Evidence
from headcount._inference.posterior import Posterior, combine
from headcount._plan.model import studies
from headcount._plan.model.plan import DiscoveryPlan, Plan
from headcount._probes.model import Probes
from headcount._recapture.api.recaptures import Recaptures
from headcount._repeats.api import Repeats
from headcount._serials.api.estimate import estimate

Method = Literal["serials", "recaptures", "probes", "repeats"]
Given: TypeAlias = Evidence | Iterable[int | str] | PriorLike | None

_KINDS: dict[Method, type] = {"recaptures": Recaptures, "probes": Probes, "repeats": Repeats}
_NARROWEST = 1e-5
_CREDIBLE = 0.999
"""A guess outside the interval of this probability contradicts what is known."""


def plan(
    width: float | str | None = None,
    given: Given = None,
    *,
    kinds: int | None = None,
    novelty: float | str | None = None,
    using: Method | None = None,
    about: int | None = None,
    marked: int | None = None,
    space: int | None = None,
    unknown_first: bool = False,
    equal_catchability: bool = False,
    prob: float = 0.9,
    chance: float | str = 0.9,
) -> Plan:
    """Tell how much more evidence it takes for an interval of a given width, or another goal.

    Parameters
    ----------
    width
        The wanted (high - low) / median. 0.2, or ``"20%"``, is about 10% either way.
    given
        What has been seen so far, or its posterior, or a prior. By default nothing is known.
    kinds, novelty
        For `Repeats`, goals in place of a width: to have seen so many kinds, or that the chance of
        the next item being new falls so low.
    using
        The kind of evidence to gather. By default that of the last evidence given, or serials.
    about
        A guess at the count. Without one, and with nothing given, the plan is a number of
        recaptures or of hits to wait for, not a number of individuals to catch or of ids to try.
    marked
        How many individuals already bear marks. By default all that were seen in the recaptures
        given; if there are none, the plan is for two samples of equal size.
    space
        The number of possible ids. By default that of the probes given.
    unknown_first
        Whether the first serial number is unknown, if no serials are given.
    equal_catchability
        Whether planned recaptures will be read by the textbook model, as they are if those given
        were. Otherwise two samples give a narrow interval only by catching most individuals.
    prob
        The probability of the interval.
    chance
        How sure to be of reaching the goal.

    Raises
    ------
    InputError
        If no study of this kind can reach the goal.

    Examples
    --------
    >>> from headcount import estimate
    >>> plan(0.2).size, plan(0.2, estimate([30, 60, 90])).size
    (16, 13)
    >>> plan(0.5, using="recaptures", equal_catchability=True).size
    46
    """
    prob, chance = probability(prob), probability(chance, "chance")
    if chance < 0.5:
        raise InputError(f"chance is {chance:g}, so the plan would mostly fail. Give 0.5 or more.")
    if (width is None) == (kinds is None and novelty is None):
        raise InputError(
            f"A plan takes one goal. Give {option('width')} or else, for repeats, "
            f"{option('kinds')} or {option('novelty')}"
            f"{spelled(python=', with the sample as given=', command='')}."
        )
    if width is None:
        kinds = None if kinds is None else whole_number(kinds, "kinds", least=1)
        novelty = None if novelty is None else probability(novelty, "novelty")
        known, sample = studies.Knowledge(DEFAULT_PRIOR), _repeats_in(given)
        study = studies.repeats(known, sample, resolution=1000)
        return DiscoveryPlan(known, study, math.inf, prob, chance, sample, kinds, novelty)

    # A search that found nothing cannot predict the next, but it leaves marks or names a space.
    match given:
        case Recaptures(recaptures=0, seen=seen, equal_catchability=textbook):
            given, marked, equal_catchability = None, marked or seen, equal_catchability or textbook
        case (
            Probes(hits=0, space=ids)
            | Posterior(evidence=[Probes(hits=0, space=ids)], prior=PowerLaw())
        ):
            given, space = None, space or ids
    share, known = _share(width), _knowledge(given, about)
    marked = None if marked is None else whole_number(marked, "marked", least=1)
    space = None if space is None else whole_number(space, "space", least=1)
    latest = known.now.evidence[::-1] if known.now else ()
    like_last = (name for name in _KINDS if latest and isinstance(latest[0], _KINDS[name]))
    using = using or ("probes" if space else "recaptures" if marked else next(like_last, "serials"))
    check_choice(using, "using", get_args(Method))
    if using == "serials":
        study = studies.serials(known, unknown_first)
    elif using == "recaptures":
        catches = [each for each in latest if isinstance(each, Recaptures)]
        equal = equal_catchability or any(each.equal_catchability for each in catches)
        study = studies.recaptures(known, marked or (catches[0].seen if catches else None), equal)
    elif using == "probes":
        spaces = (each.space for each in latest if isinstance(each, Probes))
        study = studies.probes(known, space or next(spaces, None))
    elif about is None:
        study = studies.repeats(known, _repeats_in(known.now))
    else:
        raise InputError(f"Repeats are planned from their sample. Leave out {option('about')}.")
    return Plan(known, study, share, prob, chance)


def _repeats_in(given: Given) -> Repeats:
    """Return the sample of repeats that is to grow, which is the last one given."""
    for evidence in reversed(given.evidence if isinstance(given, Posterior) else [given]):
        if isinstance(evidence, Repeats):
            return evidence
    raise InputError("This plan needs a sample of repeats to go on from. Give what was seen.")


def _share(width: float | str) -> float:
    """Read a width. A bare 5 is refused, because it more likely means 5% than 500%."""
    share = real_or_percent(width, "width")
    if share < _NARROWEST or (share > 1 and not str(width).endswith("%")):
        raise InputError(
            f"width is {width}. Give a share of the estimate from {_NARROWEST:g} to 1, or a "
            "percentage with its sign: 0.2 is 20%, or about 10% either way."
        )
    return share


def _knowledge(given: Given, about: int | None) -> studies.Knowledge:
    """Return what is known so far. A guess at the count takes its place in predicting outcomes."""
    if isinstance(given, Evidence | Iterable) and not hasattr(given, "items"):
        given = estimate(given)
    prior = DEFAULT_PRIOR if given is None else as_prior(given)
    now = prior if isinstance(prior, Posterior) else combine(prior, ()) if prior.proper else None
    if now:
        prior = now.prior
    if about is None:
        return studies.Knowledge(prior, now, now)
    about = whole_number(about, "about", least=1)
    low, high = now.interval(_CREDIBLE) if now else (about, about)
    if not low <= about <= high:
        raise InputError(
            f"about is {number(about)}, but what is known so far puts the count between "
            f"{number(low)} and {number(high)}, {percent(_CREDIBLE)} surely. Leave out one of them."
        )
    return studies.Knowledge(prior, now, Discrete([about]))
