"""The request for one sample with repeats in it."""

from typing import Annotated, Any, Unpack

from headcount._core.errors import InputError, whole_from_text
from headcount._core.results import Result
from headcount._core.spelling import option
from headcount._distributions.priors import DEFAULT_PRIOR
from headcount._output.answer import Answer
from headcount._repeats.api import Repeats
from headcount._repeats.api.groups import repeats_groups
from headcount._repeats.explanation import explain_repeats
from headcount._repeats.reader.layout import COUNT, HOW_MANY, KIND, TIMES, TableOptions
from headcount._request import options
from headcount._request.data import Data
from headcount._request.declaration import Example, Option, request

Fraction = Annotated[
    str | None, Option("Share of all items sampled: 0.01 or 1%.", "", "SHARE", usual=True)
]
DivideBy = Annotated[int | None, Option("Factor by which the counts were scaled up.", metavar="K")]

_SITES = "species,marsh,wood\nwren,14,0\nowl,2,3\njay,1,11\nrook,4,1\nkite,1,1\ntit,2,2\ndove,1,0"


@request(
    have="One sample in which some things turn up again",
    want="How many kinds there are",
    typed="The count of each kind, such as 9 5 3 2 2 1 1 1 1.",
    files="A table of items, of kinds with counts, of frequencies, or of kinds by site.",
    roles=[[KIND], [KIND, COUNT], [TIMES, HOW_MANY]],
    examples=[
        Example("Birds of nine species", "9 5 3 2 2 1 1 1 1", {"unit": ["species"]}),
        Example("Birds at two sites", _SITES, {"layout": ["matrix"]}),
    ],
)
def repeats(
    data: Data,
    *,
    column: Annotated[
        str | None,
        Option("Column of kinds or, among frequencies, of times seen.", "Kinds", column=True),
    ] = None,
    divide_by: DivideBy = None,
    by: options.By = (),
    fraction: Fraction = None,
    times: Annotated[
        float | None, Option("Give the kinds at K times the sample.", "", "K", usual=True)
    ] = None,
    equal_abundance: Annotated[
        bool, Option("All kinds are equally common, as random ids are.", "Equally common kinds")
    ] = False,
    models: options.Models = (),
    prior: options.Prior = "power:1",
    upper: options.Upper = None,
    prob: float,
    **table: Unpack[TableOptions],
) -> Result | Answer:
    """Estimate how many kinds there are, from how often each turns up in one sample.

    Examples:
      headcount repeats 9 5 3 2 2 1 1 1 1
      headcount repeats crashes.csv --column stack --times 10
      headcount repeats log.parquet --column user --fraction 1% --by country
    """
    belief = options.read_prior(data, prior, upper)
    grouped = by or table.get("layout") == "matrix"
    if belief != DEFAULT_PRIOR and (grouped or times is not None):
        raise InputError(
            f"{option('prior')} and {option('upper')} are for the total of one sample. Leave them "
            f"out, or {option('by' if by else 'layout' if grouped else 'times')}."
        )
    model = {
        "fraction": fraction,
        "equal_abundance": equal_abundance,
        "models": options.read_models(models),
        "divide_by": divide_by,
        "times": times,
    }
    if not grouped:
        return explain_repeats(read_repeats(data, column, table, model), prob, belief)
    given = _given({**table, **model, "column": column})
    return data.call(repeats_groups, data.source, by, prob=prob, **given)


def read_repeats(
    data: Data, column: str | None, table: TableOptions, model: dict[str, Any]
) -> Repeats:
    """Read files, typed items or typed counts. `model` has keyword arguments for `Repeats`."""
    if data.files or table.get("layout") not in (None, "items", "counts"):
        return data.call(
            Repeats.from_file, data.source, column=column, **_given({**table, **model})
        )
    if table.get("layout") == "items":
        items = list(map(str.lower, data.words)) if table.get("ignore_case") else data.words
        return data.call(Repeats.from_items, items, **_given(model))
    return data.call(Repeats, list(map(whole_from_text, data.words)), **model)


def _given(keywords: dict[str, Any]) -> dict[str, Any]:
    return {name: each for name, each in keywords.items() if each is not None and each is not False}
