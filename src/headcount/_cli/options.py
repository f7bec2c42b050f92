"""Options that several commands have, and the reading of ``--prior``."""

import os
import re
from dataclasses import replace
from decimal import Context, Decimal
from enum import StrEnum
from typing import Annotated

import typer

import headcount
from headcount._core.errors import LARGEST, InputError, real_number
from headcount._distributions.priors import BoundedPrior, LogNormal, PowerLaw, Uniform
from headcount._tables.sizes import read_sizes
from headcount._tables.sources import Source, open_source

_FILE_NAME = re.compile(r"^-$|\.(csv|tsv|txt|parquet|xls[xmb]?|ods|n?d?jsonl?|gz)(#.*)?$", re.I)


def whole(text: str) -> int:
    """Read a whole number as people type it: 1000000, 1,000,000, 1e6 or 2^64."""
    base, _, exponent = str(text).replace("**", "^").partition("^")
    if re.fullmatch(r"\d{1,3}(,\d{3})+", base):
        base = base.replace(",", "")
    try:
        value = Decimal(base)
        if exponent:
            value = Context(prec=len(str(LARGEST))).power(value, Decimal(exponent))
        if abs(value) <= LARGEST and value == value.to_integral_value():
            return int(value)
    except ArithmeticError:
        pass
    raise typer.BadParameter(
        f"{text!r} is not a whole number up to {LARGEST:.0e}. Write one like 5000 or 2^64."
    )


def three_counts(words: list[str], names: str) -> tuple[int, int, int]:
    """Read exactly three whole numbers, which `names` lists."""
    if len(words) != 3:
        raise InputError(f"{' '.join(words)!r} is not three counts. Give {names}, in that order.")
    first, second, third = map(whole, words)
    return first, second, third


class IntervalChoice(StrEnum):
    """The kinds of interval."""

    EQUAL_TAILED = "equal-tailed"
    HDI = "hdi"
    UPPER = "upper"


PriorOption = Annotated[
    str,
    typer.Option(
        "--prior",
        metavar="PRIOR",
        help="power:EXPONENT, uniform, between:LOW:HIGH (90% sure of that range), or "
        "fit:FILE[:COLUMN] (fitted to the sizes of similar populations).",
    ),
]
UpperOption = Annotated[
    int | None, typer.Option("--upper", parser=whole, metavar="N", help="Greatest possible count.")
]
IntervalOption = Annotated[
    IntervalChoice, typer.Option("--interval", help="Kind of interval; hdi is the shortest.")
]
CostsOption = Annotated[
    str | None,
    typer.Option(
        "--costs", metavar="HIGH:LOW", help="What each unit too high, and each too low, would cost."
    ),
]
ColumnOption = Annotated[
    str | None, typer.Option("--column", help="Column of serials, if several could be.")
]
PatternOption = Annotated[
    str | None,
    typer.Option(
        "--pattern",
        help="Regular expression with a group named serial, and perhaps one named group.",
    ),
]
BaseOption = Annotated[int, typer.Option("--base", help="Base of the counter: 10, 16 or 36.")]
StepOption = Annotated[
    int | None,
    typer.Option(
        "--step", parser=whole, metavar="N", help="Difference between successive numbers."
    ),
]
SkipOption = Annotated[
    bool, typer.Option("--skip-unreadable", help="Count unreadable values and go on.")
]
DayFirstOption = Annotated[
    bool | None, typer.Option("--day-first/--month-first", help="How to read 03/04/2024.")
]
ByOption = Annotated[
    list[str] | None, typer.Option("--by", help="Column that names the group; may be repeated.")
]


def read_data(words: list[str]) -> Source | list[str]:
    """Open the files that the words name or, if they name none, return them as typed serials."""
    lone_name = len(words) == 1 and (not re.search(r"\d", words[0]) or os.path.exists(words[0]))  # noqa: PTH110
    if lone_name or any(map(_FILE_NAME.search, words)):
        return open_source(words if len(words) > 1 else words[0])
    return words


def read_costs(text: str | None) -> tuple[float, float] | None:
    """Return the costs of a unit too high and of a unit too low."""
    if text is None:
        return None
    if text.count(":") != 1:
        raise InputError(f"--costs is {text!r}. Give two costs as HIGH:LOW, such as 1:19.")
    high, low = (real_number(cost, "A cost in --costs") for cost in text.split(":"))
    return high, low


def read_prior(text: str, upper: int | None) -> BoundedPrior:
    """Return the prior that ``--prior`` and ``--upper`` name."""
    prior: BoundedPrior
    match text.split(":"):
        case ["uniform"]:
            prior = Uniform()
        case ["power", alpha]:
            prior = PowerLaw(real_number(alpha, "The exponent of --prior"))
        case ["between", low, high]:
            prior = LogNormal.between(whole(low), whole(high))
        case ["fit", *parts] if parts:
            # The colon of a Windows drive belongs to the name of the file.
            named = len(parts) > 1 and not re.search(r"[/\\]", parts[-1])
            file, column = ":".join(parts[: len(parts) - named]), parts[-1] if named else None
            prior = headcount.fit_prior(read_sizes(file, column))
        case _:
            raise InputError(
                f"--prior is {text!r}, which is unknown. Use power:1, uniform, between:LOW:HIGH or "
                "fit:FILE, and --upper for a bound."
            )
    return replace(prior, upper=upper)
