"""Keeping linear algebra on one thread."""

from collections.abc import Callable
from functools import cache, wraps
from typing import ParamSpec, TypeVar

from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

Arguments = ParamSpec("Arguments")
Returned = TypeVar("Returned")

# Finding the libraries takes milliseconds, and limiting them microseconds.
_controller = cache(ThreadpoolController)


def one_blas_thread(function: Callable[Arguments, Returned]) -> Callable[Arguments, Returned]:
    """Make a function run its linear algebra on one thread.

    Small matrices gain nothing from more. On a busy machine the threads spin while they wait for
    each other, which can make a call thirty times slower.
    """

    @wraps(function)
    def limited(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Returned:
        with _controller().limit(limits=1, user_api="blas"):
            return function(*args, **kwargs)

    return limited
