"""The request for one sample with repeats in it."""

from collections.abc import Sequence
from typing import Annotated, Any

from headcount._core.errors import InputError, whole_from_text
from headcount._core.results import Result
from headcount._core.spelling import option
from headcount._distributions.priors import DEFAULT_PRIOR
from headcount._output.answer import Answer
from headcount._repeats.api.groups import repeats_groups
from headcount._repeats.api.repeats import DEFAULT_TIMES, Repeats, RepeatsOptions
from headcount._repeats.explanation import explain_repeats
from headcount._repeats.reader import roles
from headcount._repeats.reader.matrix import KindsIn
from headcount._request import options
from headcount._request.data import Data
from headcount._request.declaration import Example, Option, request

Fraction = Annotated[
    str | None, Option("Share of all items sampled: 0.01 or 1%.", "", "SHARE", usual=True)
]
CountColumn = Annotated[
    str | None, Option("Column of counts or, among frequencies, of numbers of kinds.", column=True)
]
TableLayout = Annotated[roles.Layout | None, Option("What the rows of the table are.")]
Orientation = Annotated[KindsIn | None, Option("Where a matrix has its kinds.")]
DivideBy = Annotated[int | None, Option("Factor by which the counts were scaled up.", metavar="K")]
IgnoreCase = Annotated[bool, Option("Take The and the for one kind.")]

_SITES = "species,marsh,wood\nwren,14,0\nowl,2,3\njay,1,11\nrook,4,1\nkite,1,1\ntit,2,2\ndove,1,0"


@request(
    have="One sample in which some things turn up again",
    want="How many kinds there are",
    typed="The count of each kind, such as 9 5 3 2 2 1 1 1 1.",
    files="A table of items, of kinds with counts, of frequencies, or of kinds by site.",
    roles=[[roles.KIND], [roles.KIND, roles.COUNT], [roles.TIMES, roles.HOW_MANY]],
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
    count: CountColumn = None,
    layout: TableLayout = None,
    kinds_in: Orientation = None,
    matrix_columns: Annotated[
        Sequence[str], Option("Column of a matrix, if not all that hold counts.", column=True)
    ] = (),
    ignore_case: IgnoreCase = False,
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
) -> Result | Answer:
    """Estimate how many kinds there are, from how often each turns up in one sample.

    Examples:
      headcount repeats 9 5 3 2 2 1 1 1 1
      headcount repeats crashes.csv --column stack --times 10
      headcount repeats log.parquet --column user --fraction 1% --by country
    """
    belief = options.read_prior(data, prior, upper)
    grouped = by or layout == "matrix"
    if belief != DEFAULT_PRIOR and (grouped or times is not None):
        raise InputError(
            f"{option('prior')} and {option('upper')} are for the total of one sample. Leave them "
            f"out, or {option('by' if by else 'layout' if grouped else 'times')}."
        )
    table: dict[str, Any] = {
        "column": column,
        "count": count,
        "layout": layout,
        "kinds_in": kinds_in,
        "matrix_columns": matrix_columns,
        "ignore_case": ignore_case,
    }
    model: RepeatsOptions = {
        "fraction": fraction,
        "equal_abundance": equal_abundance,
        "models": options.read_models(models),
        "divide_by": divide_by,
    }
    if not grouped:
        return explain_repeats(read_repeats(data, table, model), prob, times, belief)
    times = DEFAULT_TIMES if times is None else times
    return data.call(repeats_groups, data.source, by, **table, **model, times=times, prob=prob)


def read_repeats(data: Data, table: dict[str, Any], model: RepeatsOptions) -> Repeats:
    """Read files with the options in `table`, or else typed items or typed counts."""
    if data.files or table["layout"] not in (None, "items", "counts"):
        return data.call(Repeats.from_file, data.source, **table, **model)
    if table["layout"] == "items":
        items = list(map(str.lower, data.words)) if table["ignore_case"] else data.words
        return data.call(Repeats.from_items, items, **model)
    return data.call(Repeats, list(map(whole_from_text, data.words)), **model)
