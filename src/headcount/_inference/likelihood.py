"""Evidence given as the user's own function."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from headcount._core.arrays import Bools, Floats, apply
from headcount._core.errors import InputError, whole_number
from headcount._inference.evidence import Account, Evidence


class Likelihood(Evidence):
    """Any evidence, as the log probability of what was seen for each hypothesis.

    Parameters
    ----------
    log_likelihood
        Takes an array of hypotheses, as floats, and returns their log likelihoods, with ``-inf``
        for the impossible ones. Under a prior for a count it only ever sees whole numbers.
    lower
        The least hypothesis that is possible. If not given, counts start at 1, and every value of a
        `Discrete` prior is possible, fractions included.

    Examples
    --------
    Which coin gave 7 heads and 3 tails?

    >>> from headcount import Discrete, estimate
    >>> tosses = Likelihood(lambda p: 7 * np.log(p) + 3 * np.log(1 - p))
    >>> estimate(tosses, prior=Discrete([0.25, 0.5, 0.75])).mode()
    0.75
    """

    smooth = False

    def __init__(
        self, log_likelihood: Callable[[Floats], ArrayLike], *, lower: int | None = None
    ) -> None:
        if not callable(log_likelihood):
            raise InputError(
                f"log_likelihood is {log_likelihood!r}. Give a function of the hypothesis."
            )
        self._function, self._bounded = log_likelihood, lower is not None
        self.lower = 1 if lower is None else whole_number(lower, "lower")

    def log_likelihood(self, n: Floats) -> Floats:
        return apply(self._function, n)

    def check(self, hypotheses: Floats) -> None:
        logs = self.log_likelihood(hypotheses)
        if logs.size and 0 <= logs.min() < logs.max() <= 1:
            raise InputError(
                "The function's values all lie between 0 and 1, as a likelihood's do, but it must "
                "give the log likelihood. Wrap it in np.log or, if it is a logarithm, subtract 1."
            )

    def allows(self, n: Floats) -> Bools:
        return super().allows(n) if self._bounded else np.ones(n.shape, dtype=bool)

    def __repr__(self) -> str:
        name = getattr(self._function, "__name__", "function")
        return f"Likelihood({name}{f', lower={self.lower}' * self._bounded})"

    def account(self) -> Account:
        return Account(seen=["Evidence given as a likelihood function."])
