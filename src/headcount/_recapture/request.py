"""The requests for recaptures and for removals."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

from headcount._core.errors import InputError, real_number, whole_from_text
from headcount._core.results import Result
from headcount._core.spelling import option
from headcount._output.answer import Answer
from headcount._recapture.api.groups import estimate_each
from headcount._recapture.api.recaptures import Recaptures
from headcount._recapture.api.removals import Removals
from headcount._recapture.reader.counts import tally_pair
from headcount._recapture.reader.passes import read_passes
from headcount._recapture.reader.tables import Choices, read_captures
from headcount._recapture.reader.values import tally_captures
from headcount._request import options
from headcount._request.data import Data
from headcount._request.declaration import Example, Option, request

ExactIds = Annotated[
    bool | None, Option("V-002 and v2 are two individuals.", "Exact ids", negation="--loose-ids")
]
EqualCatchability = Annotated[
    bool, Option("Assume that all are equally easy to catch.", usual=True)
]


@request(
    have="Catches, reviews or lists that overlap",
    want="How many were missed",
    typed="Three counts: marked, caught and recaptured.",
    files="One table of all captures, or a file of identifiers for each occasion.",
    examples=[Example("23 bears marked, 19 caught, 4 of them marked", "23 19 4")],
)
def recapture(
    data: Data,
    *,
    occasions: Annotated[
        Sequence[str],
        Option(
            "Column of one occasion; or the one column that holds patterns such as 0101, or the "
            "occasion of each row.",
            "Occasion",
            flag="--occasion",
            column=True,
        ),
    ] = (),
    identifier: Annotated[
        str | None, Option("Column that names the individual.", "Id", flag="--id", column=True)
    ] = None,
    count: Annotated[
        str | None, Option("Column of how many individuals share each history.", column=True)
    ] = None,
    exact_ids: ExactIds = None,
    by: options.By = (),
    equal_catchability: EqualCatchability = False,
    closed: Annotated[bool, Option("State that none arrived or left, and skip the test.")] = False,
    prior: options.Prior = "power:1",
    upper: options.Upper = None,
    interval: options.Interval = "equal-tailed",
    prob: float,
) -> Result | Answer:
    """Estimate how many there are, from how often the same ones turn up.

    Examples:
      headcount recapture 23 19 4
      headcount recapture histories.csv
      headcount recapture lakes.csv --by lake
      headcount recapture monday.txt tuesday.txt wednesday.txt
    """
    belief = options.read_prior(data, prior, upper)
    choices = Choices(occasions, identifier, count, exact_ids)
    evidence = partial(Recaptures, equal_catchability=equal_catchability, closed=closed)
    if len(data.files) != 1:
        _refuse_groups(by)
        found = read_recaptures(data, choices, equal_catchability, closed)
        return options.estimate_or_bound(data, found, belief, prob, interval)
    studies = read_captures(data.files[0], choices, by)
    if by or len(studies.each) > 1:
        return estimate_each(studies, evidence, belief, prob, interval)
    return options.estimate_or_bound(data, evidence(studies.only("--by")), belief, prob, interval)


def read_recaptures(data: Data, choices: Choices, equal: bool, closed: bool = False) -> Recaptures:
    """Read three typed counts, or files."""
    files = list(map(Path, data.names)) if data.files[1:] else data.names
    return Recaptures(
        tally_captures(files if files[1:] else files[0], choices)
        if files
        else tally_pair(*options.counts(data.words, "marked", "caught", "recaptured")),
        equal_catchability=equal,
        closed=closed,
    )


@request(
    have="Catches that are not put back",
    want="How many there were, and how many remain",
    typed="The catch of each pass, such as 180 115 94.",
    files="A table of the catches.",
    examples=[Example("Three passes through a stream", "180 115 94", {"unit": ["fish"]})],
)
def removal(
    data: Data,
    *,
    effort: Annotated[
        str | None, Option("Effort of each pass, such as 2,1,1.5; for a file, its column.")
    ] = None,
    column: Annotated[str | None, Option("Column of the catches.", "Catches", column=True)] = None,
    by: options.By = (),
    equal_catchability: EqualCatchability = False,
    prior: options.Prior = "power:1",
    upper: options.Upper = None,
    interval: options.Interval = "equal-tailed",
    prob: float,
) -> Result | Answer:
    """Estimate how many there were, from catches that are not put back.

    Examples:
      headcount removal 180 115 94
      headcount removal 180 60 94 --effort 2,1,2
      headcount removal passes.csv --by stream
    """
    belief = options.read_prior(data, prior, upper)
    evidence = partial(Removals, equal_catchability=equal_catchability)
    if not data.files:
        _refuse_groups(by)
        efforts = [real_number(each, "An effort") for each in effort.split(",")] if effort else None
        catches = list(map(whole_from_text, data.words))
        found = data.call(Removals, catches, efforts, equal_catchability=equal_catchability)
        return options.estimate_or_bound(data, found, belief, prob, interval)
    studies = read_passes(data.source, column, effort, by)
    if by or len(studies.each) > 1:
        return estimate_each(studies, evidence, belief, prob, interval)
    return options.estimate_or_bound(data, evidence(studies.only("--by")), belief, prob, interval)


def _refuse_groups(by: Sequence[str]) -> None:
    if by:
        raise InputError(f"{option('by')} names a column, so it needs one table. Give one file.")
