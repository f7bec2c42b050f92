"""The options that several requests have, and the reading of their texts."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

import headcount
from headcount._core.errors import InputError, blaming, real_number, whole_from_text
from headcount._core.results import IntervalKind, Result
from headcount._core.spelling import option
from headcount._distributions.priors import BoundedPrior, LogNormal, PowerLaw, Uniform
from headcount._inference.evidence import Evidence
from headcount._output.answer import Answer
from headcount._output.explanation.posterior import explain_posterior
from headcount._request.data import Data
from headcount._request.declaration import Option

Prior = Annotated[
    str,
    Option(
        "power:EXPONENT, uniform, between:LOW:HIGH (90% sure of that range), or "
        "fit:FILE[:COLUMN] (fitted to the sizes of similar populations).",
        usual=True,
        suggestions={
            "power:1": "Any size is plausible",
            "uniform": "Flat, up to a bound",
            "between:100:1000": "90% sure of this range",
        },
    ),
]
Upper = Annotated[int | None, Option("Greatest possible count.", "Upper bound")]
Interval = Annotated[IntervalKind, Option("Kind of interval; hdi is the shortest.")]
Models = Annotated[
    Sequence[str],
    Option("Prior weight of a model.", "Models' weights", "NAME=WEIGHT", flag="--model"),
]
SerialColumn = Annotated[
    str | None,
    Option("Column of serials, if several could be.", "Serials", column=True, keyword="serial"),
]
Pattern = Annotated[
    str | None, Option("Regular expression with a group named serial, and perhaps one named group.")
]
Base = Annotated[int, Option("Base of the counter: 10, 16 or 36.")]
Step = Annotated[int | None, Option("Difference between successive numbers.", usual=True)]
SkipUnreadable = Annotated[bool, Option("Count unreadable values and go on.")]
DayFirst = Annotated[
    bool | None, Option("Whether 03/04/2024 is the third of April.", negation="--month-first")
]
By = Annotated[Sequence[str], Option("Column that names the group.", "Group", column=True)]


def counts(words: Sequence[str], *names: str) -> list[int]:
    """Read one whole number for each of two or three `names`."""
    if len(words) != len(names):
        many = "two" if len(names) == 2 else "three"
        raise InputError(
            f"{' '.join(words)!r} is not {many} counts. Give {', '.join(names[:-1])} and "
            f"{names[-1]}, in that order."
        )
    return list(map(whole_from_text, words, map(str.capitalize, names)))


def read_models(texts: Sequence[str]) -> dict[str, float] | None:
    """Read the weights of models, each written as NAME=WEIGHT."""
    pairs = (text.rpartition("=") for text in texts)
    return {name: real_number(text, f"The weight of {name!r}") for name, _, text in pairs} or None


def read_prior(data: Data, text: str, upper: int | None) -> BoundedPrior:
    """Return the prior that a text and an upper bound name."""
    with blaming("prior"):
        return replace(_unbounded_prior(data, text), upper=upper)


def _unbounded_prior(data: Data, text: str) -> BoundedPrior:
    match text.split(":"):
        case ["uniform"]:
            return Uniform()
        case ["power", alpha]:
            return PowerLaw(real_number(alpha, "The prior's exponent"))
        case ["between", low, high]:
            return LogNormal.between(whole_from_text(low, "LOW"), whole_from_text(high, "HIGH"))
        case ["fit", *parts] if parts and data.local:
            from headcount._distributions.fitting import fit_prior
            from headcount._tables.sizes import read_sizes

            # The colon of a Windows drive belongs to the name of the file.
            named = len(parts) > 1 and not re.search(r"[/\\]", parts[-1])
            file, column = ":".join(parts[: len(parts) - named]), parts[-1] if named else None
            return fit_prior(read_sizes(file, column))
    raise InputError(
        f"The prior {text!r} is unknown here. Use power:1, uniform, between:LOW:HIGH or, on the "
        f"command line, fit:FILE. Give a bound with {option('upper')}."
    )


def estimate_or_bound(
    data: Data,
    evidence: Evidence,
    prior: BoundedPrior,
    prob: float,
    interval: IntervalKind,
    costs: tuple[float, float] | None = None,
) -> Result | Answer:
    """Give the estimate or, if nothing was found and the prior has no scale either, the bound."""
    if not prior.proper and (bound := data.call(evidence.bound, prob)):
        return bound
    posterior = data.call(headcount.estimate, evidence, prior=prior)
    return explain_posterior(posterior, prob, interval, costs)
