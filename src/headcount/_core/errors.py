"""The error that bad input raises, and the checks that many arguments share."""

import math
import operator
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from decimal import Context, Decimal
from typing import Any

LARGEST = 10**100
"""The limit on whole numbers. Sums run on far beyond it, and their squares still fit a float."""


class InputError(ValueError):
    """Input that cannot give an answer. The message names the value, the cause and the remedy."""

    option: str | None = None
    """The option whose value is at fault, where that is known."""


@contextmanager
def blaming(option: str) -> Iterator[None]:
    """Put any `InputError` within the block down to one option."""
    try:
        yield
    except InputError as error:
        error.option = option
        raise


def real_number(value: Any, name: str) -> float:
    """Return `value` as a finite float. In text, commas may part the thousands."""
    try:
        number = float(_without_commas(value) if isinstance(value, str) else value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{name} is {value!r}, which is not a finite number. Give a number.")
    return number


def whole_number(value: Any, name: str, *, least: int = 0) -> int:
    """Return `value` as an int of at least `least`. Whole floats such as ``1e6`` are accepted."""
    try:
        number = operator.index(value)
    except TypeError:
        if not (real := real_number(value, name)).is_integer():
            raise InputError(f"{name} is {value}, a fraction. Give a whole number.") from None
        number = int(real)
    if abs(number) > LARGEST:
        raise InputError(f"{name} is beyond {LARGEST:.0e}, which is the limit. Give less.")
    if number < least:
        raise InputError(f"{name} is {number}, which is too small. Give {least} or more.")
    return number


def whole_from_text(text: str, name: str = "A count") -> int:
    """Read a whole number as people type it: 1000000, 1,000,000, 1e6 or 2^64."""
    base, _, exponent = text.replace("**", "^").partition("^")
    with suppress(ArithmeticError):
        value = Decimal(_without_commas(base))
        if exponent:
            value = Context(prec=len(str(LARGEST))).power(value, Decimal(exponent))
        if abs(value) <= LARGEST and value == value.to_integral_value():
            return int(value)
    raise InputError(
        f"{name} is {text!r}, which is not a whole number up to {LARGEST:.0e}. Write one like 5000 "
        "or 2^64."
    )


def _without_commas(text: str) -> str:
    return text.replace(",", "") if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+(\.\d+)?", text) else text


def real_or_percent(value: Any, name: str) -> float:
    """Return `value` as a finite float, with text such as ``"95%"`` read as 0.95."""
    if isinstance(value, str) and value.endswith("%"):
        return real_number(value[:-1], name) / 100
    return real_number(value, name)


def probability(value: Any, name: str = "prob") -> float:
    """Return `value`, which may be text such as ``"95%"``, as a float between 0 and 1."""
    number = real_or_percent(value, name)
    if not 0 < number < 1:
        raise InputError(
            f"{name} is {number:g}, but a probability lies between 0 and 1. For 90%, give 0.9."
        )
    return number


def check_choice(value: object, name: str, choices: Collection[str]) -> None:
    """Refuse a `value` that is not among `choices`."""
    if value not in choices:
        raise InputError(
            f"{name} is {value!r}, which is unknown. Use one of: {', '.join(choices)}."
        )
