"""``headcount plan``."""

from typing import Annotated

import typer

from headcount._cli import options
from headcount._core.errors import InputError
from headcount._core.results import Result
from headcount._distributions.priors import DEFAULT_PRIOR
from headcount._inference.evidence import Evidence
from headcount._plan import api as planning
from headcount._probes.model import Probes
from headcount._recapture.command import EqualOption, ExactIdsOption, read_recaptures
from headcount._recapture.reader.tables import Choices
from headcount._repeats import command as repeats
from headcount._serials.api.estimate import estimate
from headcount._serials.api.serials import Serials
from headcount._serials.model.sample import First
from headcount._serials.reader.samples import read_series
from headcount._tables.messages import names_listed


def plan(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SEEN",
            help="What was seen so far, as for the command of that kind: serials, counts or files.",
        ),
    ] = None,
    *,
    width: Annotated[
        str | None, typer.Option(metavar="SHARE", help="Wanted (high - low) / median: 0.2 or 20%.")
    ] = None,
    kinds: Annotated[
        int | None, typer.Option(parser=options.whole, metavar="N", help="Or the kinds to see.")
    ] = None,
    novelty: Annotated[
        str | None, typer.Option(metavar="SHARE", help="Or the chance of a new kind to fall to.")
    ] = None,
    using: Annotated[
        planning.Method | None, typer.Option(help="Kind of evidence; serials by default.")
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
    equal_catchability: EqualOption = False,
    fraction: repeats.FractionOption = None,
    count: repeats.CountOption = None,
    layout: repeats.LayoutOption = None,
    ignore_case: repeats.IgnoreCaseOption = False,
    chance: Annotated[
        str, typer.Option(metavar="SHARE", help="How sure to be of reaching the goal.")
    ] = "0.9",
    prior: options.PriorOption = "power:1",
    upper: options.UpperOption = None,
    prob: float,
) -> Result:
    """Tell how much evidence it takes for an interval of a given width, or another goal.

    \b
    Examples:
      headcount plan --width 20%
      headcount plan --width 20% 30 60 90
      headcount plan --width 50% --using recaptures --about 2000
      headcount plan --width 10% --using probes 12 1e6 2^32
      headcount plan --novelty 1% crashes.csv
    """  # noqa: D301
    belief = options.read_prior(prior, upper)
    seen: list[Evidence] = []
    if words and (using == "repeats" or kinds is not None or novelty or fraction):
        seen.append(repeats.read_repeats(words, column, count, layout, ignore_case, fraction))
    elif words and (using == "recaptures" or marked):
        seen.append(read_recaptures(words, Choices(exact=exact_ids), equal_catchability))
    elif words and (using == "probes" or space):
        seen.append(Probes(*options.three_counts(words, "hits, tries and space")))
    elif words:
        first: First = "unknown" if unknown_first else None
        series = read_series(options.read_data(words), column=column, pattern=pattern)
        if len(series) > 1:
            raise InputError(f"There are several series: {names_listed(series)}. Give just one.")
        seen += [Serials(sample, first=first) for sample in series.values()]
    given: planning.Given = belief
    if seen:
        given = seen[0] if belief == DEFAULT_PRIOR else estimate(*seen, prior=belief)
    return planning.plan(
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
