"""Planning a study."""

import math
from collections.abc import Iterable
from typing import Any, Literal, TypeAlias, get_args

from headcount._core.errors import (
    InputError,
    check_choice,
    probability,
    real_or_percent,
    whole_number,
)
from headcount._core.spelling import option, spelled
from headcount._core.wording import number, percent
from headcount._distributions.conversion import PriorLike, as_prior
from headcount._distributions.discrete import Discrete
from headcount._distributions.priors import DEFAULT_PRIOR, PowerLaw
from headcount._inference.evidence import Evidence
from headcount._inference.posterior import Posterior, Prior, combine
from headcount._plan.model import studies
from headcount._plan.model.discovery import DiscoveryPlan
from headcount._plan.model.plan import Plan
from headcount._probes.model import Probes
from headcount._recapture.api.recaptures import Recaptures
from headcount._repeats.api.repeats import Repeats
from headcount._serials.api.estimate import estimate

Method = Literal["serials", "recaptures", "probes", "repeats"]
Given: TypeAlias = Evidence | Iterable[int | str] | PriorLike | None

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
    prob, chance = probability(prob), _chance(chance)
    if width is not None and kinds is None and novelty is None:
        share = _share(width)
        study = _study(given, using, about, marked, space, unknown_first, equal_catchability)
        return Plan(study, share, prob, chance)
    if width is not None or (kinds is None and novelty is None):
        raise InputError(
            f"A plan takes one goal. Give {option('width')} or else, for repeats, "
            f"{option('kinds')} or {option('novelty')}"
            f"{spelled(python=', with the sample as given=', command='')}."
        )
    kinds = None if kinds is None else whole_number(kinds, "kinds", least=1)
    novelty = None if novelty is None else probability(novelty, "novelty")
    repeats = _repeats_in(given)
    study = studies.RepeatStudy(
        prior=DEFAULT_PRIOR, now=None, belief=None, repeats=repeats, resolution=1000
    )
    return DiscoveryPlan(study, math.inf, prob, chance, repeats, kinds, novelty)


def _chance(chance: float | str) -> float:
    if (share := probability(chance, "chance")) < 0.5:
        raise InputError(f"chance is {share:g}, so the plan would mostly fail. Give 0.5 or more.")
    return share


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


def _knowledge(given: Given) -> tuple[Prior, Posterior | None]:
    """Return the prior, and what is known of the count so far, if anything."""
    if isinstance(given, Evidence | Iterable) and not hasattr(given, "items"):
        given = estimate(given)
    prior = DEFAULT_PRIOR if given is None else as_prior(given)
    if isinstance(prior, Posterior):
        return prior.prior, prior
    return prior, combine(prior, ()) if prior.proper else None


def _guess(about: int, now: Posterior | None) -> Discrete:
    about = whole_number(about, "about", least=1)
    low, high = now.interval(_CREDIBLE) if now else (about, about)
    if not low <= about <= high:
        raise InputError(
            f"about is {number(about)}, but what is known so far puts the count between "
            f"{number(low)} and {number(high)}, {percent(_CREDIBLE)} surely. Leave out one of them."
        )
    return Discrete([about])


def _study(
    given: Given,
    using: Method | None,
    about: int | None,
    marked: int | None,
    space: int | None,
    unknown_first: bool,
    equal: bool,
) -> studies.Study:
    # A search that found nothing cannot predict the next, but it leaves marks or names a space.
    match given:
        case Recaptures(recaptures=0, seen=seen, equal_catchability=textbook):
            given, marked, equal = None, marked or seen, equal or textbook
        case (
            Probes(hits=0, space=ids)
            | Posterior(evidence=[Probes(hits=0, space=ids)], prior=PowerLaw())
        ):
            given, space = None, space or ids
    prior, now = _knowledge(given)
    belief = now if about is None else _guess(about, now)
    shared: dict[str, Any] = {"prior": prior, "now": now, "belief": belief}

    latest: Method = "serials"
    old_marked = old_space = None
    for evidence in now.evidence if now else ():
        latest = "serials"
        if isinstance(evidence, Recaptures):
            latest, old_marked = "recaptures", evidence.seen
            equal = equal or evidence.equal_catchability
        elif isinstance(evidence, Probes):
            latest, old_space = "probes", evidence.space
        elif isinstance(evidence, Repeats):
            latest = "repeats"
    using = using or ("probes" if space else "recaptures" if marked else latest)
    check_choice(using, "using", get_args(Method))
    marked = old_marked if marked is None else whole_number(marked, "marked", least=1)
    space = old_space if space is None else whole_number(space, "space", least=1)

    if using == "serials":
        return studies.SerialStudy(**shared, open_ends=2 if unknown_first else 1)
    if using == "repeats":
        if about is not None:
            raise InputError(f"Repeats are planned from their sample. Leave out {option('about')}.")
        return studies.RepeatStudy(**shared, repeats=_repeats_in(now))
    if using == "recaptures":
        _check_at_most(marked, "marked", belief.support()[1] if belief else None, "the count")
        kind = studies.CatchStudy if belief else studies.RecaptureQuota
        return kind(**shared, marked=marked, equal_catchability=equal)
    if belief is None:
        return studies.HitQuota(**shared)
    if space is None:
        raise InputError(f"The number of possible ids is missing. Give it as {option('space')}.")
    _check_at_most(belief.median(), "The count", space, "the space")
    return studies.ProbeStudy(**shared, space=space)


def _check_at_most(value: float | None, name: str, limit: float | None, limit_name: str) -> None:
    if value and limit and value > limit:
        raise InputError(f"{name} is {value:,}, more than {limit_name} of {limit:,}. Check both.")
