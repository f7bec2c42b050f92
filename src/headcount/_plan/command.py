"""``headcount plan``."""

from enum import StrEnum
from typing import Annotated

import typer

from headcount._cli import options
from headcount._core.errors import InputError
from headcount._core.evidence import Evidence
from headcount._core.results import Result
from headcount._distributions.priors import DEFAULT_PRIOR
from headcount._plan import api as planning
from headcount._probes.model import Probes
from headcount._recapture.command import ExactIdsOption, read_recaptures
from headcount._serials.api.estimate import estimate
from headcount._serials.api.serials import Serials
from headcount._serials.model.sample import First
from headcount._serials.reader.samples import read_series
from headcount._tables.messages import names_listed


class MethodChoice(StrEnum):
    """The kinds of evidence that can be planned."""

    SERIALS = "serials"
    RECAPTURES = "recaptures"
    PROBES = "probes"


def plan(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SEEN",
            help="What was seen so far, as for the command of that kind: serials, three counts "
            "or files.",
        ),
    ] = None,
    *,
    width: Annotated[
        str, typer.Option(metavar="SHARE", help="Wanted (high - low) / median: 0.2 or 20%.")
    ],
    using: Annotated[
        MethodChoice | None, typer.Option(help="Kind of evidence; serials by default.")
    ] = None,
    about: Annotated[
        int | None, typer.Option(parser=options.whole, metavar="N", help="A guess at the count.")
    ] = None,
    marked: Annotated[
        int | None, typer.Option(parser=options.whole, metavar="N", help="Already marked.")
    ] = None,
    space: Annotated[
        int | None, typer.Option(parser=options.whole, metavar="N", help="Possible ids.")
    ] = None,
    unknown_first: Annotated[
        bool, typer.Option("--unknown-first", help="The first serial number is unknown.")
    ] = False,
    column: options.ColumnOption = None,
    pattern: options.PatternOption = None,
    exact_ids: ExactIdsOption = None,
    chance: Annotated[
        str, typer.Option(metavar="SHARE", help="How sure to be of reaching the width.")
    ] = "0.9",
    prior: options.PriorOption = "power:1",
    upper: options.UpperOption = None,
    prob: float,
) -> Result:
    """Tell how much evidence it takes for an interval of a given width.

    \b
    Examples:
      headcount plan --width 20%
      headcount plan --width 20% 30 60 90
      headcount plan --width 50% --using recaptures --about 2000
      headcount plan --width 10% --using probes 12 1e6 2^32
    """  # noqa: D301
    belief = options.read_prior(prior, upper)
    seen: list[Evidence] = []
    if words and (using is MethodChoice.RECAPTURES or marked):
        seen.append(read_recaptures(words, exact_ids=exact_ids))
    elif words and (using is MethodChoice.PROBES or space):
        seen.append(Probes(*options.three_counts(words, "hits, tries and space")))
    elif words:
        first: First = "unknown" if unknown_first else None
        series = read_series(options.read_data(words), column=column, pattern=pattern)
        if len(series) > 1:
            raise InputError(f"There are several series: {names_listed(series)}. Give just one.")
        seen += [Serials(sample, first=first) for sample in series.values()]
    given: object = belief
    if seen:
        given = seen[0] if belief == DEFAULT_PRIOR else estimate(*seen, prior=belief)
    return planning.plan(
        width,
        given,
        using=using.value if using else None,
        about=about,
        marked=marked,
        space=space,
        unknown_first=unknown_first,
        prob=prob,
        chance=chance,
    )
