"""The request for a plan."""

from typing import Annotated, Any, Unpack

from headcount._core.results import Result
from headcount._distributions.priors import DEFAULT_PRIOR
from headcount._inference.evidence import Evidence
from headcount._plan import api as planning
from headcount._probes.request import read_probes
from headcount._recapture.reader.studies import ExactIds
from headcount._recapture.request import EqualCatchability, read_recaptures
from headcount._repeats import request as repeats
from headcount._repeats.reader.layout import TableOptions
from headcount._request import options
from headcount._request.data import Data
from headcount._request.declaration import Example, Option, request
from headcount._serials.api.estimate import estimate
from headcount._serials.api.serials import Serials
from headcount._serials.reader.formats import SerialFormat
from headcount._serials.reader.samples import typed_serials


@request(
    have="A precision to reach",
    want="How much to collect",
    typed="What was seen so far, if anything: serials or counts.",
    files="A table of what was seen so far.",
    examples=[Example("From three serials to a width of 20%", "30 60 90", {"width": ["20%"]})],
)
def plan(
    data: Data,
    *,
    width: Annotated[
        str | None, Option("Wanted (high - low) / median: 0.2 or 20%.", "", "SHARE", usual=True)
    ] = None,
    kinds: Annotated[int | None, Option("Or the kinds to see.")] = None,
    novelty: Annotated[
        str | None, Option("Or the chance of a new kind to fall to.", "", "SHARE")
    ] = None,
    using: Annotated[
        planning.Method | None, Option("Kind of evidence; serials by default.", usual=True)
    ] = None,
    about: Annotated[int | None, Option("A guess at the count.", usual=True)] = None,
    marked: Annotated[int | None, Option("Already marked.")] = None,
    space: Annotated[int | None, Option("Possible ids.")] = None,
    unknown_first: Annotated[bool, Option("The first serial number is unknown.")] = False,
    column: Annotated[str | None, Option("Column of serials or kinds.", column=True)] = None,
    pattern: options.Pattern = None,
    exact_ids: ExactIds = None,
    equal_catchability: EqualCatchability = False,
    fraction: repeats.Fraction = None,
    divide_by: repeats.DivideBy = None,
    chance: Annotated[str, Option("How sure to be of reaching the goal.", "", "SHARE")] = "0.9",
    prior: options.Prior = "power:1",
    upper: options.Upper = None,
    prob: float,
    **table: Unpack[TableOptions],
) -> Result:
    """Tell how much evidence it takes for an interval of a given width, or another goal.

    Examples:
      headcount plan --width 20%
      headcount plan --width 20% 30 60 90
      headcount plan --width 50% --using recaptures --about 2000
      headcount plan --width 10% --using probes 12 1e6 2^32
      headcount plan --novelty 1% crashes.csv
    """
    belief = options.read_prior(data, prior, upper)
    given: planning.Given = belief
    if data.words or data.files:
        seen: Evidence
        if using == "repeats" or kinds is not None or novelty or fraction:
            model = {"fraction": fraction, "divide_by": divide_by}
            seen = repeats.read_repeats(data, column, table, model)
        elif using == "recaptures" or marked:
            seen = read_recaptures(data, exact_ids=exact_ids, equal_catchability=equal_catchability)
        elif using == "probes" or space:
            seen = read_probes(data)
        else:
            seen = _read_serials(data, column, pattern, unknown_first)
        given = seen if belief == DEFAULT_PRIOR else data.call(estimate, seen, prior=belief)
    return data.call(
        planning.plan,
        width,
        given,
        kinds=kinds,
        novelty=novelty,
        using=using,
        about=about,
        marked=marked,
        space=space,
        unknown_first=unknown_first,
        equal_catchability=equal_catchability,
        prob=prob,
        chance=chance,
    )


def _read_serials(data: Data, column: str | None, pattern: str | None, unknown: bool) -> Serials:
    stated: dict[str, Any] = {"pattern": pattern, "first": "unknown" if unknown else None}
    if data.files:
        return data.call(Serials.from_file, data.source, column=column, **stated)
    return data.call(Serials, typed_serials(data.words, SerialFormat(pattern, 10)), **stated)
