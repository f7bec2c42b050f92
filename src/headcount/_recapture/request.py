"""The requests for recaptures and for removals."""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, Unpack

from headcount._core.errors import InputError, real_number, whole_from_text
from headcount._core.results import IntervalKind, Result
from headcount._core.spelling import option
from headcount._distributions.priors import BoundedPrior
from headcount._inference.evidence import Evidence
from headcount._output.answer import Answer
from headcount._recapture.api.groups import recapture_groups, removal_groups
from headcount._recapture.api.recaptures import Recaptures
from headcount._recapture.api.removals import Removals
from headcount._recapture.reader.counts import AGAIN, CATCHES, CAUGHT, PASSES
from headcount._recapture.reader.formats import open_captures
from headcount._recapture.reader.histories import ID, MARKS
from headcount._recapture.reader.studies import (
    CaptureOptions,
    ModelOptions,
    PassOptions,
    SeveralStudies,
    among,
)
from headcount._recapture.reader.tables import OCCASION
from headcount._request import options
from headcount._request.data import Data
from headcount._request.declaration import Example, Option, request

EqualCatchability = Annotated[
    bool, Option("Assume that all are equally easy to catch.", usual=True)
]


@request(
    have="Catches, reviews or lists that overlap",
    want="How many were missed",
    typed="Three counts: marked, caught and recaptured.",
    files="One table of all captures, or a file of identifiers for each occasion.",
    roles=[[MARKS], [ID, OCCASION], [CAUGHT, AGAIN]],
    examples=[
        Example("23 bears marked, 19 caught, 4 of them marked", "23 19 4"),
        Example("Four days of trapping", "day,caught,recaptured\n1,40,0\n2,45,6\n3,38,10\n4,50,17"),
    ],
)
def recapture(
    data: Data,
    *,
    by: options.By = (),
    equal_catchability: EqualCatchability = False,
    models: options.Models = (),
    prior: options.Prior = "power:1",
    upper: options.Upper = None,
    interval: options.Interval = "equal-tailed",
    prob: float,
    **table: Unpack[CaptureOptions],
) -> Result | Answer:
    """Estimate how many there are, from how often the same ones turn up.

    Examples:
      headcount recapture 23 19 4
      headcount recapture histories.csv
      headcount recapture lakes.csv --by lake
      headcount recapture monday.txt tuesday.txt wednesday.txt
    """
    named = _named(table, equal_catchability, models)
    belief = options.read_prior(data, prior, upper)
    if len(data.files) == 1:  # The page shows the table that a file of MARK or secr stands for.
        data.opened = open_captures(data.source, table)
    return _answer(data, read_recaptures, recapture_groups, by, named, belief, prob, interval)


def read_recaptures(data: Data, **named: Any) -> Recaptures:
    """Read three typed counts, one table, or a file for each occasion."""
    if data.files[1:]:
        return data.call(Recaptures, data.files, **named, **data.reading)
    if data.files:
        return data.call(Recaptures, data.source, **named)
    counts = options.counts(data.words, "marked", "caught", "recaptured")
    return data.call(Recaptures.from_counts, *counts, **among(ModelOptions, named))


@request(
    have="Catches that are not put back",
    want="How many there were, and how many remain",
    typed="The catch of each pass, such as 180 115 94.",
    files="A table of the catches.",
    roles=[[CATCHES], [PASSES]],
    examples=[
        Example("Three passes through a stream", "180 115 94", {"unit": ["fish"]}),
        Example("Two streams", "stream,pass1,pass2,pass3\nAlder,64,21,8\nBirch,90,33,10"),
    ],
)
def removal(
    data: Data,
    *,
    by: options.By = (),
    equal_catchability: EqualCatchability = False,
    models: options.Models = (),
    prior: options.Prior = "power:1",
    upper: options.Upper = None,
    interval: options.Interval = "equal-tailed",
    prob: float,
    **table: Unpack[PassOptions],
) -> Result | Answer:
    """Estimate how many there were, from catches that are not put back.

    Examples:
      headcount removal 180 115 94
      headcount removal 180 60 94 --effort 2,1,2
      headcount removal passes.csv --by stream
    """
    named = _named(table, equal_catchability, models)
    belief = options.read_prior(data, prior, upper)
    return _answer(data, _read_removals, removal_groups, by, named, belief, prob, interval)


def _read_removals(data: Data, **named: Any) -> Removals:
    if data.files:
        return data.call(Removals.from_file, data.source, **named)
    texts = named["effort"].split(",") if "effort" in named else []
    efforts = [real_number(each, "An effort") for each in texts] or None
    return data.call(
        Removals, list(map(whole_from_text, data.words)), efforts, **among(ModelOptions, named)
    )


def _named(table: Mapping[str, Any], equal: bool, models: Sequence[str]) -> dict[str, Any]:
    given = {"equal_catchability": equal, "models": options.read_models(models)}
    return {**table, **{name: each for name, each in given.items() if each}}


def _answer(
    data: Data,
    read: Callable[..., Evidence],
    each: Callable[..., Result],
    by: Sequence[str],
    named: dict[str, Any],
    prior: BoundedPrior,
    prob: float,
    interval: IntervalKind,
) -> Result | Answer:
    """Answer for one study or, if the user or the table says that there are several, for each."""
    if not by:
        try:
            return options.estimate_or_bound(data, read(data, **named), prior, prob, interval)
        except SeveralStudies as question:
            if not question.certain:
                raise question.with_each() from None
    if not data.files or (data.files[1:] and read is read_recaptures):
        raise InputError(f"{option('by')} names a column, so it needs one table. Give one file.")
    return data.call(each, data.source, by=by, prior=prior, prob=prob, interval=interval, **named)
